//! Looks at where a monitor stands, for a picture of it. Nothing here changes the monitor or asks the program.

use base::event::{ObjectId, ThreadId};
use base::host::NoHost;
use base::names::SpecId;
use base::source::Span;
use compile::ElementId;

use super::findings::Ledger;
use super::reached::Reached;
use super::{Monitor, Step};

/// Something that is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    /// What a sequence diagram has at this place.
    Line(Span),
    /// A machine's vertex or an activity's node.
    Node(usize),
    Edge(usize),
}

/// One scenario of a sequence diagram, or one instance of an activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScenarioId {
    pub spec: SpecId,
    pub thread: ThreadId,
    pub serial: u64,
}

/// One scenario, `ref` or instance.
#[derive(Clone, Debug)]
pub struct Glance {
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
pub struct Counts(Reached);

impl Counts {
    pub fn of(&self, element: ElementId) -> u64 {
        self.0.get(element)
    }
}

/// What is open on the thread, innermost first, and for each machine the instances of the first of `objects` that
/// has any.
pub fn glance(monitor: &Monitor, thread: ThreadId, objects: &[ObjectId]) -> Vec<Glance> {
    let (mut glances, mut ledger) = (Vec::new(), Ledger::new(thread));
    let (host, fresh) = (&mut NoHost, monitor.new_thread(thread));
    let step = &mut Step::new(&monitor.linkage, host, &mut ledger);
    let local = monitor.threads.get(&thread).map_or(&fresh, |open| &**open);
    let depth = local.frames.len().checked_sub(1);
    local.sequences.glance(depth, step, &mut glances);
    local.activities.glance(&monitor.activities, depth, step, &mut glances);
    monitor.machines.glance(objects, step, &mut glances);
    glances
}

/// Lists the thread's scenarios, each with whether one of its calls is open.
pub fn scenarios(monitor: &Monitor, thread: ThreadId, into: &mut Vec<(ScenarioId, bool)>) {
    if let Some(local) = monitor.threads.get(&thread) {
        local.sequences.scenarios(thread, monitor.linkage.compiled(), into);
        local.activities.scenarios(monitor.linkage.compiled(), into);
    }
}

pub fn counts(monitor: &Monitor) -> Counts {
    let mut reached = monitor.findings.lock().reached.clone();
    monitor.threads.values().for_each(|thread| reached.add(&thread.ledger.reached));
    Counts(reached)
}

/// About how many threads, scenarios and instances it holds, which is what a clone costs.
pub fn population(monitor: &Monitor) -> usize {
    let threads = monitor.threads.values().map(|thread| 1 + thread.sequences.population());
    let activities = (0..monitor.linkage.compiled().activities.0.len()).map(|id| monitor.activities.population(id));
    threads.chain(activities).sum::<usize>() + monitor.machines.population()
}
