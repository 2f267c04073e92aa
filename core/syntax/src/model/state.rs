//! A state machine as it is drawn.

use base::source::{Span, Text};

/// The tree is kept flat: a vertex names its region, and a region names its state.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// A state may come after the vertices inside it.
    pub vertices: Vec<Vertex>,
    pub regions: Vec<Region>,
    /// In the order written.
    pub transitions: Vec<Transition>,
}

/// An index into [`Machine::vertices`].
pub type VertexId = usize;

/// An index into [`Machine::regions`].
pub type RegionId = usize;

/// No region is empty, and none is nested deeper than the `nesting` limit.
#[derive(Clone, Debug)]
pub struct Region {
    /// `None` for a region of the machine itself, which may have several.
    pub state: Option<VertexId>,
}

#[derive(Clone, Debug)]
pub struct Vertex {
    /// The name that arrows and directives use, or the sign of an unnamed vertex: `[*]`, `[H]` or `[H*]`.
    pub name: String,
    /// What the box shows, if that is not the name.
    pub title: Option<String>,
    pub kind: VertexKind,
    pub region: RegionId,
    /// The first mention outside comments.
    pub span: Span,
    /// One for each line in the box: `{invariant}`, `entry / …`, `exit / …`, `m() / defer`, or prose.
    pub descriptions: Vec<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexKind {
    /// Composite if a region names it.
    State,
    Initial,
    Final,
    Choice,
    /// Also an entry point, an exit point or a pin: a transition passes straight through it.
    Junction,
    Fork,
    Join,
    ShallowHistory,
    DeepHistory,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub from: VertexId,
    pub to: VertexId,
    /// `trigger, … [guard] / statements`, or prose. Trimmed, without styling. It may be empty, or have line breaks.
    pub label: Text,
    /// The whole line.
    pub span: Span,
}
