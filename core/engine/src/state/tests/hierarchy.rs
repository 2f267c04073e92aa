//! Compares stepping with a plain reading of UML, on random machines with composite states, regions and history.

use std::collections::{BTreeMap, BTreeSet};

use base::event::{Datum, Width};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;

use super::{METHODS, Run, object, seeded};

/// The region and the position in it, for each level from the top. The first state of a region is its initial one.
type Path = Vec<(usize, usize)>;

#[derive(Clone, Debug)]
struct Tree(Vec<Vec<Tree>>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Plain,
    Shallow,
    Deep,
}

#[derive(Clone, Debug)]
struct Arrow {
    to: Path,
    way: Way,
    /// The argument must be above this.
    above: i64,
}

#[derive(Debug, Default)]
struct Reference {
    states: BTreeSet<Path>,
    arrows: BTreeMap<(Path, usize), Arrow>,
    active: BTreeSet<Path>,
    /// By state, all that was active inside when it was last left.
    left: BTreeMap<Path, BTreeSet<Path>>,
    printed: Vec<String>,
}

fn name(path: &[(usize, usize)]) -> String {
    path.iter().fold("S".into(), |name, (region, at)| format!("{name}_{region}{at}"))
}

fn child(path: &[(usize, usize)], region: usize, at: usize) -> Path {
    [path, &[(region, at)]].concat()
}

/// The depth of the innermost region that holds both.
fn scope(a: &Path, b: &Path) -> usize {
    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count().min(a.len() - 1).min(b.len() - 1);
    if a[common].0 == b[common].0 { common } else { common - 1 }
}

impl Reference {
    fn draw(&mut self, regions: &[Vec<Tree>], path: &Path, text: &mut String) {
        for (region, states) in regions.iter().enumerate() {
            *text += if region > 0 { "--\n" } else { "" };
            for (at, Tree(inner)) in states.iter().enumerate() {
                let (path, name) = (child(path, region, at), name(&child(path, region, at)));
                *text += &format!("state {name} {{\n");
                self.draw(inner, &path, text);
                *text += &format!("}}\n{name} : entry / print '+{name}'\n{name} : exit / print '-{name}'\n");
                self.states.insert(path);
            }
            *text += &format!("[*] --> {}\n", name(&child(path, region, 0)));
        }
    }

    fn regions(&self, path: &Path) -> usize {
        (0..).take_while(|&region| self.states.contains(&child(path, region, 0))).count()
    }

    fn inner(&self, path: &Path) -> Vec<Path> {
        self.active.iter().filter(|state| state.len() == path.len() + 1 && state.starts_with(path)).cloned().collect()
    }

    fn enter(&mut self, path: Path, targets: &BTreeSet<Path>) {
        self.printed.push(format!("+{}", name(&path)));
        for region in 0..self.regions(&path) {
            let target = targets
                .iter()
                .find(|it| it.starts_with(&path) && it.get(path.len()).is_some_and(|step| step.0 == region));
            self.enter(child(&path, region, target.map_or(0, |target| target[path.len()].1)), targets);
        }
        self.active.insert(path);
    }

    fn exit(&mut self, path: &Path) {
        self.left.insert(path.clone(), self.active.iter().filter(|state| state.starts_with(path)).cloned().collect());
        self.inner(path).iter().for_each(|inner| self.exit(inner));
        self.printed.push(format!("-{}", name(path)));
        self.active.remove(path);
    }

    fn enabled(&self, path: &Path, method: usize, argument: i64) -> Vec<(Path, Arrow)> {
        let inner: Vec<_> = self.inner(path).iter().flat_map(|inner| self.enabled(inner, method, argument)).collect();
        let own = self.arrows.get(&(path.clone(), method)).filter(|arrow| argument > arrow.above && inner.is_empty());
        inner.iter().cloned().chain(own.map(|arrow| (path.clone(), arrow.clone()))).collect()
    }

    fn call(&mut self, method: usize, argument: i64) {
        let enabled = self.enabled(&Path::new(), method, argument);
        if enabled.is_empty() && self.arrows.keys().any(|(_, named)| *named == method) {
            self.printed.push("!".into());
        }
        let mut left: Vec<Path> = Vec::new();
        for (from, Arrow { to, way, .. }) in enabled {
            // A history lies inside its state, so an arrow to it from in there does not leave the state.
            let target = if way == Way::Plain { to.clone() } else { child(&to, 0, 9) };
            let depth = scope(&from, &target);
            let leaving = from[..=depth].to_vec();
            if left.iter().any(|earlier| earlier.starts_with(&leaving) || leaving.starts_with(earlier)) {
                continue;
            }
            let is_inside = depth == to.len();
            if is_inside {
                self.left
                    .insert(to.clone(), self.active.iter().filter(|state| state.starts_with(&to)).cloned().collect());
            }
            self.exit(&leaving);
            self.printed.push(format!("{}>", name(&from)));
            let deepest = [to.len(), to.len() + 1, usize::MAX][way as usize];
            let restored = self.left.get(&to).into_iter().flatten().filter(|state| state.len() <= deepest).cloned();
            let targets: BTreeSet<Path> = restored.chain([to.clone()]).collect();
            let entering = targets.iter().find(|state| state.len() > depth).map(|state| state[..=depth].to_vec());
            self.enter(entering.unwrap(), &targets);
            left.push(leaving);
        }
    }
}

fn trees() -> impl Strategy<Value = Vec<Tree>> {
    vec(Just(Tree(Vec::new())).prop_recursive(3, 12, 3, |inner| vec(vec(inner, 1..4), 1..3).prop_map(Tree)), 1..4)
}

/// UML leaves open in which order regions side by side are entered.
fn with_entries_sorted(mut printed: Vec<String>) -> Vec<String> {
    printed.chunk_by_mut(|a, b| a.starts_with('+') && b.starts_with('+')).for_each(<[_]>::sort);
    printed
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn actions_and_violations_are_those_of_the_reference(
        top in trees(),
        arrows in btree_map((0..60usize, 0..3usize), (0..60usize, 0..5usize, -3..2i64), 1..40),
        calls in vec((0..4usize, 0..3i64), 1..40),
    ) {
        let (mut reference, mut text) = (Reference::default(), "' seqwatch: context A\n".to_string());
        reference.draw(&[top], &Path::new(), &mut text);
        let states: Vec<Path> = reference.states.iter().cloned().collect();
        for ((from, method), (to, way, above)) in arrows {
            let (from, to) = (&states[from % states.len()], states[to % states.len()].clone());
            let way = [Way::Shallow, Way::Deep].get(way).filter(|_| reference.regions(&to) == 1).map_or(Way::Plain, |way| *way);
            let (source, target) = (name(from), name(&to) + ["", "[H]", "[H*]"][way as usize]);
            reference.arrows.entry((from.clone(), method)).or_insert_with(|| {
                text += &format!("{source} --> {target} : {}(?x) [x > {above}] / print '{source}>'\n", METHODS[method]);
                Arrow { to, way, above }
            });
        }
        let mut run = Run::new(&text);
        for (method, argument) in calls {
            if reference.active.is_empty() && reference.arrows.keys().any(|(_, named)| *named == method) {
                reference.enter(child(&[], 0, 0), &BTreeSet::new());
            }
            reference.call(method, argument);
            let printed = run.call(object(0, 0), method, Datum::Int(argument, Width::Any), Datum::Null);
            let expected = std::mem::take(&mut reference.printed);
            prop_assert_eq!(with_entries_sorted(printed), with_entries_sorted(expected), "{}", text);
        }
    }
}
