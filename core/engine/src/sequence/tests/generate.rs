//! Random diagrams, and runs that follow them more or less.

use super::{HEADS, diagram};

/// A guard is `v = number`.
pub(super) type Guard = Option<i64>;

#[derive(Clone, Debug)]
pub(super) enum Item {
    Call(Arrow),
    Alt(Vec<(Guard, Vec<Item>)>),
    Opt(Guard, Vec<Item>),
    Loop(usize, Option<usize>, Guard, Vec<Item>),
    Break(Guard, Vec<Item>),
    Par(Vec<Item>, Vec<Item>),
    Critical(Vec<Item>),
    Group(Vec<Item>),
    /// Its `v` starts as the caller's.
    Ref(Vec<Item>),
    /// `p`, and then `q`.
    Neg,
}

#[derive(Clone, Debug)]
pub(super) struct Arrow {
    pub to: char,
    pub method: &'static str,
    pub argument: Slot,
    /// `None` if the return is not drawn.
    pub result: Option<Slot>,
    pub beneath: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slot {
    Any,
    Equals(i64),
    EqualsV,
    StoreV,
}

/// A call in a run.
#[derive(Clone, Debug)]
pub(super) struct Happening {
    pub to: char,
    pub method: &'static str,
    pub argument: i64,
    pub result: i64,
    pub beneath: Vec<Happening>,
}

/// Where items are being made.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub depth: usize,
    pub is_beneath_b: bool,
    pub is_in_par: bool,
    pub may_break: bool,
    /// The run may end in an exception, which the reference follows only through plain fragments.
    pub is_plain: bool,
}

pub(super) struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn bit(&mut self) -> i64 {
        self.below(2) as i64
    }

    fn guard(&mut self) -> Guard {
        (self.below(2) == 0).then(|| self.bit())
    }

    pub fn items(&mut self, place: Place) -> Vec<Item> {
        (0..1 + self.below(2)).map(|_| self.item(place)).collect()
    }

    fn item(&mut self, place: Place) -> Item {
        let inner = Place { depth: place.depth + 1, may_break: true, ..place };
        let is_simple = place.is_beneath_b || place.is_in_par || place.is_plain;
        match if place.depth >= 3 { usize::MAX } else { self.below(11 + 6 * place.depth) } {
            0 | 9 => Item::Alt(vec![(self.guard(), self.items(inner)), (self.guard(), self.items(inner))]),
            1 => Item::Opt(self.guard(), self.items(inner)),
            2 => {
                let least = self.below(3);
                let most = (self.below(2) == 0).then(|| least + self.below(2));
                Item::Loop(least, most, self.guard(), self.items(inner))
            }
            3 if place.may_break => Item::Break(self.guard(), self.items(inner)),
            4 if !place.is_plain => {
                let inner = Place { is_in_par: true, ..inner };
                Item::Par(self.items(inner), self.items(inner))
            }
            5 | 10 if place.is_in_par => Item::Critical(self.items(inner)),
            6 => Item::Group(self.items(inner)),
            7 if !place.is_beneath_b => Item::Ref(self.items(inner)),
            8 if !is_simple => Item::Neg,
            _ => Item::Call(self.arrow(place)),
        }
    }

    fn arrow(&mut self, place: Place) -> Arrow {
        let to = if place.is_beneath_b || self.below(2) == 0 { 'c' } else { 'b' };
        let inner = Place { depth: place.depth + 1, is_beneath_b: true, may_break: false, ..place };
        let beneath = if to == 'b' && self.below(3) == 0 { self.items(inner) } else { Vec::new() };
        // A store happens only where no guard is between its arrival and its check.
        let may_store = beneath.is_empty() && !place.is_in_par;
        let results = [None, None, Some(Slot::Any), Some(Slot::EqualsV), may_store.then_some(Slot::StoreV)];
        let argument = [Slot::Any, Slot::Any, Slot::Equals(self.bit()), Slot::EqualsV][self.below(4)];
        Arrow { to, method: ["x", "y"][self.below(2)], argument, result: results[self.below(5)], beneath }
    }

    /// Calls in the order of the items, with no regard for guards and little for values.
    pub fn walk(&mut self, items: &[Item]) -> Vec<Happening> {
        let mut run = Vec::new();
        for item in items {
            match item {
                Item::Call(arrow) => {
                    let mut value = |slot| match slot {
                        Some(Slot::Equals(number)) => number,
                        Some(Slot::EqualsV) => i64::from(self.below(5) == 0),
                        _ => self.bit(),
                    };
                    let (argument, result) = (value(Some(arrow.argument)), value(arrow.result));
                    let beneath = self.walk(&arrow.beneath);
                    run.push(Happening { to: arrow.to, method: arrow.method, argument, result, beneath });
                }
                Item::Alt(operands) => {
                    let (_, chosen) = &operands[self.below(operands.len())];
                    run.extend(self.walk(chosen));
                }
                Item::Opt(..) | Item::Break(..) if self.below(2) == 0 => {}
                Item::Break(_, body) => return [run, self.walk(body)].concat(),
                Item::Loop(least, _, _, body) => (0..least + self.below(2)).for_each(|_| run.extend(self.walk(body))),
                Item::Par(left, right) => {
                    let mut both = [self.walk(left), self.walk(right)];
                    while both.iter().any(|side| !side.is_empty()) {
                        let side = &mut both[self.below(2)];
                        run.extend(side.drain(..side.len().min(1)));
                    }
                }
                Item::Opt(_, body) | Item::Critical(body) | Item::Group(body) | Item::Ref(body) => {
                    run.extend(self.walk(body))
                }
                Item::Neg => {
                    run.extend(["p", "q"].into_iter().filter(|_| self.below(3) > 0).map(|method| plain('c', method)))
                }
            }
        }
        run
    }

    pub fn disturb(&mut self, run: &mut Vec<Happening>) {
        let at = self.below(run.len() + 1);
        match self.below(8) {
            0 => run.insert(at, plain(['b', 'c'][self.below(2)], ["x", "y", "z", "p", "q"][self.below(5)])),
            1 if at < run.len() => drop(run.remove(at)),
            2 if at + 1 < run.len() => run.swap(at, at + 1),
            3 if at < run.len() && run[at].to == 'b' && matches!(run[at].method, "x" | "y") => {
                self.disturb(&mut run[at].beneath);
                run[at].beneath.retain(|call| call.to == 'c');
            }
            _ => {}
        }
    }
}

pub(super) fn plain(to: char, method: &'static str) -> Happening {
    Happening { to, method, argument: 0, result: 0, beneath: Vec::new() }
}

/// The diagram, and after it those that it uses. Its first `opt` makes every `x` and `y` fit some arrow.
pub(super) fn draw(items: &[Item], has_finally: bool) -> String {
    const EVERY_ARROW: &str = "opt {false}\na -> b : x(_)\nb -> c : x(_)\nb -> c : y(_)\na -> b : y(_)\n\
        a -> c : x(_)\na -> c : y(_)\nend\n";
    let mut used = Vec::new();
    let body = lines(items, 'a', &mut used);
    let finally = if has_finally { "group finally\na -> c : f(_)\nend\n" } else { "" };
    let start = "' seqwatch: var v = 0\n[-> a : run(?b)\na -> a : z(?c)\na --> a\n";
    let heads = HEADS.replace('\n', " <<position>>\n");
    let used = used
        .iter()
        .enumerate()
        .map(|(at, body)| format!("@startuml R{at}\n' seqwatch: params v\n{heads}{body}@enduml\n"));
    diagram("Test", &format!("{start}{EVERY_ARROW}{body}{finally}")) + &used.collect::<String>()
}

fn lines(items: &[Item], from: char, used: &mut Vec<String>) -> String {
    let guard = |guard: &Guard| guard.map(|number| format!(" {{v = {number}}}")).unwrap_or_default();
    let slot = |slot: Slot| match slot {
        Slot::Any => "_".into(),
        Slot::Equals(number) => format!("={number}"),
        Slot::EqualsV => "=v".into(),
        Slot::StoreV => String::from("?v"),
    };
    let line = |item: &Item| match item {
        Item::Call(Arrow { to, method, argument, result, beneath }) => {
            let reply = result.map(|result| format!("{to} --> {from} : returns {}\n", slot(result)));
            format!(
                "{from} -> {to} : {method}({})\n{}{}",
                slot(*argument),
                lines(beneath, *to, used),
                reply.unwrap_or_default()
            )
        }
        Item::Alt(operands) => {
            let operands = operands.iter().map(|(test, body)| format!("{}\n{}", guard(test), lines(body, from, used)));
            format!("alt{}end\n", Vec::from_iter(operands).join("else"))
        }
        Item::Opt(test, body) => format!("opt{}\n{}end\n", guard(test), lines(body, from, used)),
        Item::Loop(least, most, test, body) => {
            let most = most.map_or("*".into(), |most| format!("{most}"));
            format!("loop {least}, {most}{}\n{}end\n", guard(test), lines(body, from, used))
        }
        Item::Break(test, body) => format!("break{}\n{}end\n", guard(test), lines(body, from, used)),
        Item::Par(left, right) => format!("par\n{}else\n{}end\n", lines(left, from, used), lines(right, from, used)),
        Item::Critical(body) => format!("critical\n{}end\n", lines(body, from, used)),
        Item::Group(body) => format!("group some\n{}end\n", lines(body, from, used)),
        Item::Ref(body) => {
            let body = lines(body, from, used);
            used.push(body);
            format!("ref over a, b, c : R{}(v)\n", used.len() - 1)
        }
        Item::Neg => "group neg\na -> c : p(_)\na -> c : q(_)\nend\n".into(),
    };
    items.iter().map(line).collect()
}
