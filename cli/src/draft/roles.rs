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

/// The methods that a draft leaves out, as their type and name.
pub type LeftOut = BTreeSet<(String, String)>;

/// The objects of one execution, each with the calls that it got.
type Cast<'a> = Vec<(ObjectId, Vec<&'a Seen>)>;

/// For each execution, the role of each of its objects.
pub fn roles(executions: &[&Seen], depth: usize, left_out: &LeftOut) -> Vec<BTreeMap<ObjectId, Role>> {
    let casts: Vec<_> = executions.iter().map(|seen| casts(seen, depth, left_out)).collect();
    let (mut sizes, mut crowds) = (BTreeMap::new(), BTreeSet::new());
    for (seen, casts) in executions.iter().zip(&casts) {
        for (&ty, cast) in casts {
            // An exception may come before all the objects have been met.
            let is_uneven = seen.thrown.is_none() && *sizes.entry(ty).or_insert(cast.len()) != cast.len();
            let others = &cast[usize::from(ty == seen.ty && seen.object.is_some())..];
            if is_uneven || cast.len() > LIFELINES_OF_A_TYPE || take_turns(others) {
                crowds.insert(ty);
            }
        }
    }
    let role = |seen: &Seen, ty: &str, number: usize| {
        // The drafted method's receiver is never one of a crowd.
        let crowd = usize::from(ty == seen.ty && seen.object.is_some() && number > 0);
        Role { ty: ty.into(), number: Some(if crowds.contains(ty) { crowd } else { number }) }
    };
    let roles = executions.iter().zip(&casts).map(|(seen, casts)| {
        let objects = casts.iter().flat_map(|(ty, cast)| cast.iter().enumerate().map(move |(at, own)| (own.0, ty, at)));
        objects.map(|(object, ty, number)| (object, role(seen, ty, number))).collect()
    });
    roles.collect()
}

/// The calls that a diagram shows beneath this one.
pub fn drawn<'a>(seen: &'a Seen, depth: usize, left_out: &LeftOut) -> impl Iterator<Item = &'a Seen> {
    // What a constructor does is seldom part of the story.
    let calls = seen.calls.iter().filter(move |_| depth > 0 && seen.name != "new");
    calls.filter(|call| !left_out.iter().any(|(ty, name)| *ty == call.ty && *name == call.name))
}

/// By type, in the order that the objects were met.
fn casts<'a>(execution: &'a Seen, depth: usize, left_out: &LeftOut) -> BTreeMap<&'a str, Cast<'a>> {
    let (mut casts, mut met) = (BTreeMap::<&str, Cast<'_>>::new(), BTreeMap::new());
    let mut open = vec![(execution, depth)];
    while let Some((seen, depth)) = open.pop() {
        if let Some(object) = seen.object {
            let (ty, number) = *met.entry(object).or_insert_with(|| {
                let cast = casts.entry(&seen.ty).or_default();
                cast.push((object, Vec::new()));
                (&*seen.ty, cast.len() - 1)
            });
            casts.entry(ty).or_default()[number].1.push(seen);
        }
        open.extend(Vec::from_iter(drawn(seen, depth, left_out)).into_iter().rev().map(|call| (call, depth - 1)));
    }
    casts
}

/// Whether the objects look like the elements of a loop: one call in the code meets them all, and one of them gets
/// every method that any does.
fn take_turns(cast: &[(ObjectId, Vec<&Seen>)]) -> bool {
    let firsts: BTreeSet<_> =
        cast.iter().map(|(_, calls)| (calls[0].place, &calls[0].name, &calls[0].thrown)).collect();
    let methods: Vec<BTreeSet<_>> =
        cast.iter().map(|(_, calls)| calls.iter().map(|call| &call.name).collect()).collect();
    cast.len() > 1 && firsts.len() == 1 && methods.iter().any(|all| methods.iter().all(|own| own.is_subset(all)))
}
