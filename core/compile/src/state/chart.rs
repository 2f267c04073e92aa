//! The states and arrows of a machine, and the ways to walk them.

use std::iter::successors;

use base::source::Span;
use ocl::{Block, Expr};

use crate::ElementId;
use crate::duration::Bounds;

pub use syntax::model::state::{RegionId, VertexId, VertexKind};

pub type TransitionId = usize;

#[derive(Debug, Default)]
pub struct Chart {
    pub vertices: Vec<Vertex>,
    pub regions: Vec<Region>,
    /// The regions of the machine itself.
    pub top: Vec<RegionId>,
    pub transitions: Vec<Transition>,
}

#[derive(Debug, Default)]
pub struct Region {
    pub state: Option<VertexId>,
    pub members: Vec<VertexId>,
    pub initial: Option<VertexId>,
    /// Where a configuration keeps the state that was active last, if a history needs it.
    pub memory: Option<usize>,
    /// `must-end-in` names a state somewhere inside.
    pub has_end: bool,
}

#[derive(Debug)]
pub struct Vertex {
    pub name: String,
    pub kind: VertexKind,
    pub region: RegionId,
    pub span: Span,
    /// False for the states that forks and joins imply.
    pub is_drawn: bool,
    /// An instance can stay here between calls. Besides states, that is any vertex that a trigger leads out of.
    pub rests: bool,
    /// `must-end-in` names it.
    pub is_end: bool,
    pub regions: Vec<RegionId>,
    pub incoming: Vec<TransitionId>,
    pub outgoing: Vec<TransitionId>,
    /// The outgoing transitions that need no call, in the order that they are tried.
    pub automatic: Vec<TransitionId>,
    pub invariants: Vec<Expr>,
    /// How long each stay in it may last.
    pub durations: Vec<Bounds>,
    pub entry: Vec<Block>,
    pub exit: Vec<Block>,
    pub element: Option<ElementId>,
}

/// What makes a transition fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Call,
    /// Its source has been reached or has completed.
    Automatic,
    /// Something that cannot be watched, so it may have happened at any time.
    Prose,
    /// A bare arrow to the machine's own final state, which only says that an object's life may end here.
    EndOfLife,
    /// `m() / defer`, which is kept as a transition that never fires.
    Deferral,
}

#[derive(Debug, Default)]
pub enum Guard {
    #[default]
    None,
    Else,
    Test(Expr),
    /// Prose that decides between transitions.
    Undecidable(Span),
}

impl Guard {
    /// Transitions are tried in rising rank.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Test(_) => 0,
            Self::Undecidable(_) => 1,
            Self::None => 2,
            Self::Else => 3,
        }
    }
}

#[derive(Debug)]
pub struct Transition {
    pub from: VertexId,
    pub to: VertexId,
    pub span: Span,
    pub cause: Cause,
    /// Written inside the state's box, so it neither leaves nor enters the state.
    pub is_internal: bool,
    /// The innermost region that holds both ends. `None` is the whole machine.
    pub scope: Option<RegionId>,
    pub guard: Guard,
    pub effect: Option<Block>,
    pub element: Option<ElementId>,
    /// The transitions that can come just before, sorted, each with the element of that pair.
    pub pairs: Vec<(TransitionId, ElementId)>,
}

impl Chart {
    pub fn add_vertex(&mut self, name: String, kind: VertexKind, region: RegionId, span: Span) -> VertexId {
        let id = self.vertices.len();
        self.regions[region].members.push(id);
        self.vertices.push(Vertex {
            name,
            kind,
            region,
            span,
            is_drawn: false,
            rests: matches!(kind, VertexKind::State | VertexKind::Final),
            is_end: false,
            regions: Vec::new(),
            incoming: Vec::new(),
            outgoing: Vec::new(),
            automatic: Vec::new(),
            invariants: Vec::new(),
            durations: Vec::new(),
            entry: Vec::new(),
            exit: Vec::new(),
            element: None,
        });
        id
    }

    pub fn add_transition(&mut self, from: VertexId, to: VertexId, span: Span, cause: Cause) -> TransitionId {
        let id = self.transitions.len();
        self.vertices[from].outgoing.push(id);
        self.vertices[to].incoming.push(id);
        let (is_internal, scope, guard, effect, element, pairs) = Default::default();
        self.transitions.push(Transition { from, to, span, cause, is_internal, scope, guard, effect, element, pairs });
        id
    }

    /// Works out what depends on the whole shape, and says how many regions a history remembers.
    pub fn finish(&mut self) -> usize {
        for id in 0..self.transitions.len() {
            let Transition { from, to, .. } = self.transitions[id];
            self.transitions[id].scope = self.scope(from, [to].into_iter());
        }
        let has = |region: &Region, kind| region.members.iter().any(|&member| self.vertices[member].kind == kind);
        let deep: Vec<bool> = self.regions.iter().map(|region| has(region, VertexKind::DeepHistory)).collect();
        let is_remembered = |&id: &RegionId| {
            let mut around = self.regions[id].state.into_iter().flat_map(|state| self.lineage(state));
            deep[id]
                || has(&self.regions[id], VertexKind::ShallowHistory)
                || around.any(|it| deep[self.vertices[it].region])
        };
        let remembered: Vec<RegionId> = (0..self.regions.len()).filter(is_remembered).collect();
        let first = self.regions.len();
        remembered.iter().enumerate().for_each(|(at, &region)| self.regions[region].memory = Some(first + at));
        remembered.len()
    }

    pub fn outgoing(&self, vertex: VertexId) -> impl Iterator<Item = &Transition> + Clone {
        self.vertices[vertex].outgoing.iter().map(|&id| &self.transitions[id])
    }

    pub fn incoming(&self, vertex: VertexId) -> impl Iterator<Item = &Transition> + Clone {
        self.vertices[vertex].incoming.iter().map(|&id| &self.transitions[id])
    }

    pub fn parent(&self, vertex: VertexId) -> Option<VertexId> {
        self.regions[self.vertices[vertex].region].state
    }

    /// The vertex, then each state around it.
    pub fn lineage(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> + Clone {
        successors(Some(vertex), |&inner| self.parent(inner))
    }

    /// The vertex itself or the state around it that lies directly in `region`.
    pub fn within(&self, region: RegionId, vertex: VertexId) -> Option<VertexId> {
        self.lineage(vertex).find(|&outer| self.vertices[outer].region == region)
    }

    pub fn encloses(&self, scope: Option<RegionId>, vertex: VertexId) -> bool {
        scope.is_none_or(|region| self.within(region, vertex).is_some())
    }

    /// The innermost region that holds `first` and all the `others`.
    pub fn scope(&self, first: VertexId, others: impl Iterator<Item = VertexId> + Clone) -> Option<RegionId> {
        let mut regions = self.lineage(first).map(|outer| self.vertices[outer].region);
        regions.find(|&region| others.clone().all(|other| self.encloses(Some(region), other)))
    }

    /// Whether the two lie in regions that are active side by side.
    pub fn are_orthogonal(&self, a: VertexId, b: VertexId) -> bool {
        self.scope(a, [b].into_iter()).is_none_or(|region| {
            let outer = self.within(region, a);
            outer == self.within(region, b) && outer != Some(a) && outer != Some(b)
        })
    }

    pub fn initials(&self) -> impl Iterator<Item = VertexId> + Clone {
        self.top.iter().filter_map(|&region| self.regions[region].initial)
    }

    /// Whether firing it leaves every configuration as it was.
    pub fn changes_nothing(&self, transition: &Transition) -> bool {
        let state = &self.vertices[transition.from];
        let is_bare =
            state.regions.is_empty() && state.entry.is_empty() && state.exit.is_empty() && state.automatic.is_empty();
        transition.from == transition.to
            && transition.effect.is_none()
            && (transition.is_internal || (is_bare && state.durations.is_empty()))
    }

    /// What being at a vertex implies, or entering it may: the state around it and the defaults inside it.
    pub fn implied(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> {
        let Vertex { kind, region, regions, .. } = &self.vertices[vertex];
        let is_history = matches!(kind, VertexKind::ShallowHistory | VertexKind::DeepHistory);
        let entered = regions.iter().chain(is_history.then_some(region));
        entered.filter_map(|&region| self.regions[region].initial).chain(self.parent(vertex))
    }

    /// By vertex, whether it is among `starts` or `next` leads to it from them.
    pub fn flood<I: Iterator<Item = VertexId>>(
        &self,
        starts: impl Iterator<Item = VertexId>,
        mut next: impl FnMut(VertexId) -> I,
    ) -> Vec<bool> {
        let mut reached = vec![false; self.vertices.len()];
        let mut due: Vec<VertexId> = starts.collect();
        while let Some(vertex) = due.pop() {
            if !std::mem::replace(&mut reached[vertex], true) {
                due.extend(next(vertex));
            }
        }
        reached
    }

    pub fn successors(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> {
        self.outgoing(vertex).map(|transition| transition.to).chain(self.implied(vertex))
    }
}
