//! Gives objects their roles, so that the calls of different executions can be compared.

use std::collections::{BTreeMap, BTreeSet};

use seqwatch_core::ObjectId;

use super::calls::Seen;

/// A type with more objects than this in one execution gets one lifeline for them all.
const LIFELINES_OF_A_TYPE: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Role {
    pub ty: String,
    /// Which object of the type it is, or `None` for the class.
    pub number: Option<usize>,
}

/// The calls that one arrow stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrow {
    /// The arrow that it lies beneath.
    pub parent: Option<usize>,
    pub to: Role,
    pub name: String,
    pub arity: usize,
}

/// A call, with the index of its arrow.
pub struct Message<'a> {
    pub arrow: usize,
    pub seen: &'a Seen,
    pub beneath: Vec<Message<'a>>,
}

#[derive(Default)]
pub struct Scenarios<'a> {
    /// In the order first seen, each with its first call. The first is the drafted method.
    pub arrows: Vec<(Arrow, &'a Seen)>,
    pub executions: Vec<Message<'a>>,
    index: BTreeMap<Arrow, usize>,
}

/// The methods that a draft leaves out, as their type and name.
pub type LeftOut = BTreeSet<(String, String)>;

/// By type, the objects in the order that they were met.
type Cast<'a> = BTreeMap<&'a str, Vec<ObjectId>>;

impl<'a> Scenarios<'a> {
    pub fn new(executions: &'a [Seen], depth: usize, left_out: &LeftOut) -> Self {
        let overload = executions.first().map(|first| first.arguments.len());
        let executions = executions.iter().filter(|seen| Some(seen.arguments.len()) == overload);
        let mut casts: Vec<(&Seen, Cast<'_>)> = executions.map(|seen| (seen, Cast::new())).collect();
        let mut sizes = BTreeMap::<&str, BTreeSet<usize>>::new();
        for (seen, cast) in &mut casts {
            meet(seen, depth, left_out, cast, &mut BTreeSet::new());
            cast.iter().for_each(|(ty, objects)| sizes.entry(ty).or_default().extend([objects.len()]));
        }
        let mut scenarios = Self::default();
        for (seen, cast) in &casts {
            let role = |seen: &Seen| {
                let known = cast
                    .iter()
                    .find_map(|(ty, objects)| Some((*ty, objects.iter().position(|&id| Some(id) == seen.object)?)));
                let Some((ty, number)) = known else {
                    return Role { ty: seen.ty.clone(), number: seen.object.map(|_| 1) };
                };
                let is_fixed = sizes[ty].len() == 1 && cast[ty].len() <= LIFELINES_OF_A_TYPE;
                // The drafted method's receiver is never one of a crowd.
                let crowd = usize::from(ty == casts[0].0.ty && number > 0);
                Role { ty: ty.into(), number: Some(if is_fixed { number } else { crowd }) }
            };
            let message = scenarios.message(seen, None, depth, left_out, &role);
            scenarios.executions.push(message);
        }
        scenarios
    }

    fn message(
        &mut self,
        seen: &'a Seen,
        parent: Option<usize>,
        depth: usize,
        left_out: &LeftOut,
        role: &dyn Fn(&Seen) -> Role,
    ) -> Message<'a> {
        let key = Arrow { parent, to: role(seen), name: seen.name.clone(), arity: seen.arguments.len() };
        let arrow = *self.index.entry(key.clone()).or_insert(self.arrows.len());
        if arrow == self.arrows.len() {
            self.arrows.push((key, seen));
        }
        let beneath =
            drawn(seen, depth, left_out).map(|call| self.message(call, Some(arrow), depth - 1, left_out, role));
        Message { arrow, seen, beneath: beneath.collect() }
    }
}

fn drawn<'a>(seen: &'a Seen, depth: usize, left_out: &LeftOut) -> impl Iterator<Item = &'a Seen> {
    // What a constructor does is seldom part of the story.
    let calls = seen.calls.iter().filter(move |_| depth > 0 && seen.name != "new");
    calls.filter(|call| !left_out.iter().any(|(ty, name)| *ty == call.ty && *name == call.name))
}

fn meet<'a>(seen: &'a Seen, depth: usize, left_out: &LeftOut, cast: &mut Cast<'a>, met: &mut BTreeSet<ObjectId>) {
    if let Some(object) = seen.object.filter(|&object| met.insert(object)) {
        cast.entry(&seen.ty).or_default().push(object);
    }
    drawn(seen, depth, left_out).for_each(|call| meet(call, depth - 1, left_out, cast, met));
}
