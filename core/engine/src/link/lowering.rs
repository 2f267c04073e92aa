//! Says which calls a host may follow by itself, given tables from the [`Tier`](crate::tier::Tier).

use base::types::{MethodId, TypeId};
use compile::sequence::graph::{DiagramId, Kind, Specs};
use report::SpecKind;

use super::{Linkage, state};

/// Why a call is left to the interpreter, in words for a user.
pub type Obstacle = &'static str;

/// What a host does with a call that it follows by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lowering {
    /// It moves the instances of its receiver.
    Step,
    /// It starts instances for its result.
    Birth,
    /// It is a message of sequence diagrams.
    Message,
}

impl Lowering {
    /// So many have a bit of their own in [`Concerns::machines`].
    pub(crate) const MOST_MACHINES: usize = u64::BITS as usize - 1;
}

/// The machines and the sequence diagrams that watch a call, with a bit for each. Diagrams may share one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Concerns {
    pub machines: u64,
    pub diagrams: u64,
}

impl Concerns {
    pub(crate) fn diagram(id: DiagramId) -> u64 {
        1 << (id % u64::BITS as usize)
    }
}

impl Linkage {
    pub fn concerns(&self, ty: TypeId, method: MethodId) -> Concerns {
        let dispatch = self.dispatch_of(ty, method);
        let machines = dispatch.state.parts.iter().map(|part| 1 << part.machine.min(Lowering::MOST_MACHINES));
        let diagrams = dispatch.sequence.concerns.iter().map(|concern| Concerns::diagram(concern.diagram));
        Concerns { machines: machines.fold(0, |all, it| all | it), diagrams: diagrams.fold(0, |all, it| all | it) }
    }

    /// For a call that machines or diagrams watch. Of any other, it says why it has no [`filter`](Self::filter), if it has none.
    pub fn lowering(&self, ty: TypeId, method: MethodId) -> Result<Lowering, Obstacle> {
        let (dispatch, program) = (self.dispatch_of(ty, method), self.compiled());
        let are_all = |kind| dispatch.specs.iter().all(|&spec| program.spec(spec).kind == kind);
        if dispatch.encloses != 0 {
            Err("a `beneath` names it")
        } else if !dispatch.activity.0.is_empty() {
            Err("an activity watches it")
        } else if dispatch.specs.is_empty() {
            Err("a spec of other methods needs to see its calls")
        } else if let Some(checks) = dispatch.contract.0.as_deref() {
            let has_diagram = !dispatch.state.parts.is_empty() || !dispatch.sequence.concerns.is_empty();
            let has_clauses = checks.invariants.len() + checks.preconditions.len() + checks.postconditions.len() > 0;
            Err(match (has_diagram, has_clauses) {
                (true, true) => "a contract and a diagram both watch it",
                (true, false) => "a diagram watches it, and another method's contract must know of calls on its object",
                (false, _) => "a clause uses what a filter may not",
            })
        } else if are_all(SpecKind::State) {
            state::lowering(self, ty, method)
        } else if are_all(SpecKind::Sequence) {
            let mut used =
                dispatch.sequence.concerns.iter().flat_map(|it| &program.sequences.diagrams[it.diagram].uses);
            used.try_for_each(|&id| only_compares(&program.sequences, id)).map(|()| Lowering::Message)
        } else {
            Err("a machine and a sequence diagram both watch it")
        }
    }
}

/// Whether what the diagram makes of a thread's calls depends only on their order, and on which of their values are equal.
fn only_compares(specs: &Specs, id: DiagramId) -> Result<(), Obstacle> {
    let diagram = &specs.diagrams[id];
    if specs.nodes[diagram.nodes.clone()].iter().any(|node| matches!(node.kind, Kind::Post(_))) {
        Err("the diagram has an asynchronous message")
    } else if !diagram.constraints.is_empty() {
        Err("the diagram has a duration")
    } else if specs.blocks(id).next().is_some()
        || specs.expressions(id).iter().any(|expression| !expression.only_compares())
        || specs.messages[diagram.messages.clone()].iter().any(|message| !message.literals.is_empty())
    {
        Err("the diagram does more with values than compare them with each other")
    } else {
        Ok(())
    }
}
