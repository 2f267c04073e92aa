//! Where a scenario or an instance stands, for a picture of it.

use base::event::ThreadId;
use base::names::SpecId;
use base::source::Span;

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
pub struct Snapshot {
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

impl Snapshot {
    pub(crate) fn new(spec: SpecId, identity: (u64, u64, usize)) -> Self {
        let (call, exit, active, next, passed, bindings) = Default::default();
        Self { spec, identity, call, exit, active, next, passed, bindings }
    }
}
