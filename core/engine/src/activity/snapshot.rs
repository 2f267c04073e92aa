//! Where the tokens of open activities are.

use compile::Compiled;
use ocl::Env;

use super::{Local, Shared, advance};
use crate::frame::snapshot::{ScenarioId, Snapshot, Spot};
use crate::frame::{CallNumber, Step};

/// The most instances of one diagram that are looked at.
const SHOWN: usize = 4;

impl Local {
    /// The thread's own instances, innermost first, and then those of other threads.
    pub fn snapshot(&self, shared: &Shared, number: Option<CallNumber>, step: &mut Step<'_>, into: &mut Vec<Snapshot>) {
        for (index, diagram) in step.linkage.compiled().activities.0.iter().enumerate() {
            let own = self.open.iter().rev().map(|open| open.instance).filter(|id| id.diagram == index);
            let mut ids = Vec::new();
            for id in own.chain(shared.open(index).into_iter().rev()) {
                if ids.len() < SHOWN && !ids.contains(&id) {
                    ids.push(id);
                }
            }
            for (id, instance) in ids.into_iter().filter_map(|id| Some((id, shared.get(id)?.1))) {
                let mut snapshot = Snapshot::new(diagram.spec, (id.thread.0, id.serial, 0));
                let (node, first) =
                    (|action: usize| Spot::Node(diagram.actions[action].node), &instance.alternatives[0]);
                for &(action, (thread, at)) in instance.alternatives.iter().flat_map(|alt| &alt.running) {
                    snapshot.active.push(node(action));
                    if (thread, Some(at)) == (step.lane(), number) {
                        snapshot.call.push(node(action));
                        snapshot.exit.push(node(action));
                    }
                }
                if self
                    .open
                    .iter()
                    .any(|open| open.instance == id && open.is_context && Some(open.frame.number) == number)
                {
                    snapshot
                        .call
                        .extend(diagram.graph.start.iter().map(|&edge| Spot::Node(diagram.graph.source(edge))));
                    snapshot.exit.extend(first.tokens.iter().map(|&edge| Spot::Edge(edge as usize)));
                }
                snapshot.active.extend(first.tokens.iter().map(|&edge| Spot::Edge(edge as usize)));
                snapshot.next.extend(advance::due(diagram, &instance, step).into_iter().map(node));
                for &(edge, _) in &first.trail {
                    snapshot.passed.extend([Spot::Edge(edge as usize), Spot::Node(diagram.graph.target(edge))]);
                }
                let env = &mut Env::new(step.linkage, step.host);
                let values = diagram.variables.iter().zip(&first.values);
                snapshot.bindings.extend(values.map(|(name, value)| (name.clone(), env.show(value))));
                into.push(snapshot);
            }
        }
    }

    pub fn scenarios(&self, program: &Compiled, into: &mut Vec<(ScenarioId, bool)>) {
        for id in self.open.iter().map(|open| open.instance) {
            let spec = program.activities.0[id.diagram].spec;
            let entry = (ScenarioId { spec, thread: id.thread, serial: id.serial }, true);
            if !into.contains(&entry) {
                into.push(entry);
            }
        }
    }
}

impl Shared {
    pub fn population(&self, diagram: usize) -> usize {
        self.open(diagram).len()
    }
}
