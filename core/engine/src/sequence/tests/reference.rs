//! Compares the monitor with a matcher that tries every reading of a whole run.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use base::event::{Datum, Event};
use report::Verdict;

use super::generate::{Guard, Happening, Item, Place, Random, Slot, draw, plain};
use super::{A, B, C, World, int};

/// How many calls have been read, the value of `v`, and whether a `break` is under way.
type Point = (usize, i64, bool);

/// The calls of one sender that fit an arrow, each with its place among them all.
struct Reader<'a> {
    calls: Vec<(usize, &'a Happening)>,
    /// The places before which `p` and then `q` were called.
    forbidden: &'a BTreeSet<usize>,
    /// Some reading has got through all the calls.
    is_viable: Cell<bool>,
}

impl<'a> Reader<'a> {
    fn new(calls: Vec<(usize, &'a Happening)>, forbidden: &'a BTreeSet<usize>) -> Self {
        Self { is_viable: Cell::new(calls.is_empty()), calls, forbidden }
    }

    fn of(run: &'a [Happening], forbidden: &'a BTreeSet<usize>) -> Self {
        Self::new(run.iter().filter(|call| matches!(call.method, "x" | "y")).enumerate().collect(), forbidden)
    }

    /// The values that `v` can have once the items have explained every call.
    fn read_all(&self, items: &[Item], v: i64) -> Vec<i64> {
        let ends = self.items(items, (0, v, false), false).into_iter();
        ends.filter(|&(at, ..)| at == self.calls.len()).map(|(_, v, _)| v).collect()
    }

    fn items(&self, items: &[Item], start: Point, in_loop: bool) -> BTreeSet<Point> {
        items.iter().fold([start].into(), |points: BTreeSet<Point>, item| {
            let step = |point: Point| if point.2 { [point].into() } else { self.item(item, point, in_loop) };
            points.into_iter().flat_map(step).collect()
        })
    }

    /// Outside a loop, a `break` goes no further than the end of the operand.
    fn operand(&self, guard: Guard, items: &[Item], start: Point, in_loop: bool) -> BTreeSet<Point> {
        let ends = self.items(items, start, in_loop).into_iter().map(|(at, v, breaks)| (at, v, breaks && in_loop));
        ends.filter(|_| guard.is_none_or(|number| number == start.1)).collect()
    }

    fn item(&self, item: &Item, start @ (at, v, _): Point, in_loop: bool) -> BTreeSet<Point> {
        let skip = |guard: &Guard| (*guard != Some(v)).then_some(start);
        let guarded = |guard: Guard, items: &[Item]| {
            if guard.is_some_and(|number| number != v) {
                BTreeSet::new()
            } else {
                self.operand(guard, items, start, in_loop)
            }
        };
        match item {
            Item::Call(arrow) => {
                let meets = |slot, value, v| match slot {
                    Some(Slot::Equals(number)) => value == number,
                    Some(Slot::EqualsV) => value == v,
                    _ => true,
                };
                let fits = |(_, call): &&(usize, &Happening)| {
                    (call.to, call.method) == (arrow.to, arrow.method) && meets(Some(arrow.argument), call.argument, v)
                };
                let Some((_, call)) = self.calls.get(at).filter(fits) else { return BTreeSet::new() };
                let values = Reader::of(&call.beneath, self.forbidden).read_all(&arrow.beneath, v).into_iter();
                let values = values.filter(|&v| meets(arrow.result, call.result, v));
                let stored = |v| if arrow.result == Some(Slot::StoreV) { call.result } else { v };
                let ends: BTreeSet<Point> = values.map(|v| (at + 1, stored(v), false)).collect();
                self.is_viable.set(self.is_viable.get() || (!ends.is_empty() && at + 1 == self.calls.len()));
                ends
            }
            Item::Alt(operands) => {
                let (mut ends, mut has_true) = (BTreeSet::new(), false);
                for (guard, items) in operands {
                    if guard.is_some() || !has_true {
                        ends.extend(guarded(*guard, items));
                    }
                    has_true |= *guard == Some(v);
                }
                ends.extend((!has_true && operands.iter().all(|(guard, _)| guard.is_some())).then_some(start));
                ends
            }
            Item::Opt(guard, items) => guarded(*guard, items).into_iter().chain(skip(guard)).collect(),
            Item::Break(guard, items) => {
                guarded(*guard, items).into_iter().map(|(at, v, _)| (at, v, true)).chain(skip(guard)).collect()
            }
            Item::Loop(least, most, guard, items) => {
                let (mut ends, mut points) = (BTreeSet::new(), BTreeSet::from([start]));
                for rounds in 0..=most.unwrap_or(least + self.calls.len() + 1) {
                    ends.extend(
                        points.iter().filter(|point| point.2 || rounds >= *least).map(|&(at, v, _)| (at, v, false)),
                    );
                    points.retain(|&(_, v, breaks)| {
                        !breaks && guard.is_none_or(|number| number == v) && Some(rounds) != *most
                    });
                    points = points.into_iter().flat_map(|point| self.operand(*guard, items, point, true)).collect();
                }
                ends
            }
            Item::Par(left, right) => {
                let is_shared_out = |end: &usize| {
                    (0..1u32 << (end - at)).any(|sides| {
                        [(0, left), (1, right)].into_iter().all(|(side, items)| {
                            let own = (at..*end).filter(|index| sides >> (index - at) & 1 == side);
                            !Reader::new(own.map(|index| self.calls[index]).collect(), self.forbidden)
                                .read_all(items, v)
                                .is_empty()
                        })
                    })
                };
                (at..=self.calls.len()).filter(is_shared_out).map(|end| (end, v, false)).collect()
            }
            Item::Critical(items) => {
                let is_unbroken =
                    |&(end, ..): &Point| self.calls[at..end].windows(2).all(|pair| pair[0].0 + 1 == pair[1].0);
                self.operand(None, items, start, false).into_iter().filter(is_unbroken).collect()
            }
            Item::Group(items) => self.operand(None, items, start, in_loop),
            Item::Ref(items) => {
                self.operand(None, items, start, false).into_iter().map(|(at, ..)| (at, v, false)).collect()
            }
            Item::Neg => (!self.forbidden.contains(&at)).then_some(start).into_iter().collect(),
        }
    }
}

/// `f` is the call of the `finally`. If it is made at all, it is the last.
fn expected(items: &[Item], run: &[Happening], has_finally: bool, throws: bool) -> Verdict {
    let gaps = run.split(|call| matches!(call.method, "x" | "y")).enumerate();
    let is_forbidden = |gap: &[Happening]| {
        let mut methods = gap.iter().filter(|call| call.to == 'c').map(|call| call.method);
        methods.any(|method| method == "p") && methods.any(|method| method == "q")
    };
    let forbidden = gaps.filter(|(_, gap)| is_forbidden(gap)).map(|(at, _)| at).collect();
    let reader = Reader::of(run, &forbidden);
    let is_whole = !reader.read_all(items, 0).is_empty();
    let is_clean = !has_finally || run.last().is_some_and(|call| call.method == "f");
    match (throws, is_clean) {
        (false, true) if is_whole => Verdict::Held,
        (true, true) if reader.is_viable.get() => Verdict::Inconclusive,
        _ => Verdict::Violated,
    }
}

fn play(world: &mut World, run: &[Happening]) {
    for call in run {
        world.enter(if call.to == 'b' { B } else { C }, call.method, int(call.argument));
        play(world, &call.beneath);
        world.leave(int(call.result));
    }
}

#[test]
fn agrees_with_a_naive_matcher() {
    let mut verdicts = BTreeMap::<Verdict, usize>::new();
    let mut disagreements = Vec::new();
    for seed in 0..600 {
        let (mut random, is_plain) = (Random(seed), seed % 4 == 0);
        let has_finally = is_plain && seed % 8 == 0;
        let items = random.items(Place { is_plain, may_break: !has_finally, ..Place::default() });
        let text = draw(&items, has_finally);
        let linkage = World::link(&text, &["alternatives=5000"]);
        for _ in 0..12 {
            let (mut run, throws) = (random.walk(&items), is_plain && random.below(2) == 0);
            random.disturb(&mut run);
            run.truncate(if throws { random.below(8) } else { 7 });
            run.extend((has_finally && random.below(5) > 0).then(|| plain('c', "f")));
            let mut world = World::on(linkage.clone());
            world.enter(A, "run", Datum::Object(B));
            world.enter(A, "z", Datum::Object(C));
            world.leave(Datum::Null);
            play(&mut world, &run);
            world.feed(&if throws { Event::Throw(Datum::Unknown) } else { Event::Return(Datum::Null) });
            let (report, wanted) = (world.finish(), expected(&items, &run, has_finally, throws));
            let findings = (&report.violations.first().map(|found| &found.message), &report.diagnostics);
            if report.specs[0].verdict != Some(wanted) {
                let run = format!("{run:?}").replace("Happening ", "").replace(", beneath: []", "");
                disagreements
                    .push(format!("seed {seed}, throws {throws}: {wanted:?} expected\n{text}{run}\n{findings:?}"));
                break;
            }
            assert_eq!((report.specs[0].checks, world.host.held()), (Some(1), Vec::new()), "seed {seed}");
            *verdicts.entry(wanted).or_default() += 1;
        }
    }
    disagreements.sort_by_key(String::len);
    assert!(
        disagreements.is_empty(),
        "{} in all\n{}",
        disagreements.len(),
        disagreements[..disagreements.len().min(5)].join("\n\n")
    );
    assert!(verdicts.len() == 3 && verdicts.values().all(|&count| count > 200), "{verdicts:?}");
}
