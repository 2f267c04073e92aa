//! Looks at where a monitor stands, for a picture of it. Nothing here changes the monitor or asks the program.

use alloc::string::String;
use alloc::vec::Vec;

use super::findings::Ledger;
use super::reached::Reached;
use super::{Monitor, Step};
use crate::compile::ElementId;
use crate::event::{ObjectId, ThreadId};
use crate::host::NoHost;
use crate::program::SpecId;
use crate::source::Span;

/// Something that is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spot {
    /// What a sequence diagram has at this place.
    Line(Span),
    /// A machine's vertex or an activity's node.
    Node(usize),
    Edge(usize),
}

/// One scenario of a sequence diagram, or one instance of an activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScenarioId {
    pub spec: SpecId,
    pub thread: ThreadId,
    pub serial: u64,
}

/// One scenario, `ref` or instance.
#[derive(Clone, Debug)]
pub(crate) struct Glance {
    pub spec: SpecId,
    /// Tells it from the others of its spec, from one event to the next.
    pub identity: (u64, u64, usize),
    /// What stands for the start of the thread's innermost call, and for its end.
    pub call: Vec<Spot>,
    pub exit: Vec<Spot>,
    /// Calls and `ref`s that are under way, and active states.
    pub active: Vec<Spot>,
    pub next: Vec<Spot>,
    pub passed: Vec<Spot>,
    pub bindings: Vec<(String, String)>,
}

impl Glance {
    pub(super) fn new(spec: SpecId, identity: (u64, u64, usize)) -> Self {
        let (call, exit, active, next, passed, bindings) = Default::default();
        Self { spec, identity, call, exit, active, next, passed, bindings }
    }
}

/// How often each element has been reached.
pub(crate) struct Counts(Reached);

impl Counts {
    pub fn of(&self, element: ElementId) -> u64 {
        self.0.get(element)
    }
}

impl Monitor {
    /// What is open on the thread, innermost first, and for each machine the instances of the first of `objects` that
    /// has any.
    pub(crate) fn glance(&self, thread: ThreadId, objects: &[ObjectId]) -> Vec<Glance> {
        let (mut glances, mut ledger) = (Vec::new(), Ledger::new(thread));
        let (host, fresh) = (&mut NoHost, self.new_thread(thread));
        let step = &mut Step::new(&self.linkage, host, &mut ledger);
        let local = self.threads.get(&thread).map_or(&fresh, |open| &**open);
        let depth = local.frames.len().checked_sub(1);
        local.sequences.glance(depth, step, &mut glances);
        local.activities.glance(&self.activities, depth, step, &mut glances);
        self.machines.glance(objects, step, &mut glances);
        glances
    }

    /// Lists the thread's scenarios, each with whether one of its calls is open.
    pub(crate) fn scenarios(&self, thread: ThreadId, into: &mut Vec<(ScenarioId, bool)>) {
        if let Some(local) = self.threads.get(&thread) {
            local.sequences.scenarios(thread, self.linkage.program(), into);
            local.activities.scenarios(self.linkage.program(), into);
        }
    }

    pub(crate) fn counts(&self) -> Counts {
        let mut reached = self.findings.lock().reached.clone();
        self.threads.values().for_each(|thread| reached.add(&thread.ledger.reached));
        Counts(reached)
    }

    /// About how many threads, scenarios and instances it holds, which is what a clone costs.
    pub(crate) fn population(&self) -> usize {
        let threads = self.threads.values().map(|thread| 1 + thread.sequences.population());
        let activities = (0..self.linkage.program().activities.0.len()).map(|id| self.activities.population(id));
        threads.chain(activities).sum::<usize>() + self.machines.population()
    }
}
