//! `tier=explain`: says which tier checks each watched method, and why.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use seqwatch_core::tier::Obstacle;
use seqwatch_core::{MethodId, TypeId};

use crate::agent::Agent;
use crate::options::TierUse;
use crate::terminal;

/// A method has a link for each of its call sites.
static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// For all calls of a method on a type.
pub(super) fn method(agent: &Agent, ty: TypeId, method: MethodId, lowered: Result<(), Obstacle>) {
    say(agent, ty, method, || lowered.map_or_else(|why| format!("interpreted, since {why}"), |()| "compiled".into()));
}

/// For those of a compiled method that come in some state.
pub(super) fn refusal(agent: &Agent, ty: TypeId, method: MethodId, why: Obstacle) {
    say(agent, ty, method, || format!("a call falls back, since {why}"));
}

fn say(agent: &Agent, ty: TypeId, method: MethodId, words: impl FnOnce() -> String) {
    if agent.checker.options().tier != TierUse::Explain {
        return;
    }
    let (owner, decl) = (&agent.classes.ty(ty).decl.name, agent.classes.method(method));
    let parameters = Vec::from_iter(decl.parameters.iter().map(|parameter| &*parameter.name)).join(", ");
    let line = format!("tier: {owner}.{}({parameters}): {}\n", decl.name, words());
    if SAID.lock().insert(line.clone()) {
        terminal::show(&line);
    }
}
