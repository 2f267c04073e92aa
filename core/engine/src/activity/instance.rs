//! The state of one pass through an activity.

use base::event::{ObjectId, PlaceId, ThreadId};
use compile::activity::diagram::{Diagram, GuardId};
use compile::activity::graph::{EdgeId, Tokens};
use ocl::{Fault, Value};
use smallvec::SmallVec;

use crate::frame::{CallNumber, Step};

/// How many of its last actions an instance remembers.
const HISTORY: usize = 8;

/// An open call, by the lane that it began on and its number.
pub(super) type RunningCall = (ThreadId, CallNumber);

#[derive(Clone, Debug)]
pub(super) struct Instance {
    /// Every reading of the calls so far that the diagram allows. At least one.
    pub alternatives: SmallVec<[Alternative; 1]>,
    /// The context method has returned.
    pub outlives: bool,
    /// It has handed work on, so it knows its own calls on other threads.
    pub has_tasks: bool,
    /// A proxy has taken an action and handed it to a task, whose call on the target is no second one.
    pub has_put_off: bool,

    /// A call on another thread could have been this instance's or another's, and was given to neither.
    pub may_have_missed: bool,
    /// How many calls mocks had answered on its own thread at its last event there.
    pub mocked_calls: i64,
    /// A mock has answered a call while an action was due, which might have been made beneath that call.
    pub has_met_mock: bool,
    /// Where the context method was called.
    pub place: Option<PlaceId>,
    pub history: SmallVec<[(u32, Option<PlaceId>); HISTORY]>,
}

#[derive(Clone, Debug)]
pub(super) struct Alternative {
    pub tokens: Tokens,
    /// The actions that have taken a token and not returned.
    pub running: SmallVec<[(usize, RunningCall); 2]>,
    pub values: SmallVec<[Value; 4]>,
    /// The values that guards had when a token last came before them.
    pub on_arrival: SmallVec<[(GuardId, bool); 2]>,
    /// A guard or check on the way could not be evaluated, so this reading proves nothing.
    pub doubt: Option<Fault>,
    /// How often each edge was passed, sorted.
    pub trail: SmallVec<[(EdgeId, u32); 16]>,
}

impl Alternative {
    pub fn pass(&mut self, edge: EdgeId) {
        match self.trail.binary_search_by_key(&edge, |&(edge, _)| edge) {
            Ok(at) => self.trail[at].1 = self.trail[at].1.saturating_add(1),
            Err(at) => self.trail.insert(at, (edge, 1)),
        }
    }

    pub fn has_future_of(&self, other: &Self) -> bool {
        (&self.tokens, &self.running, &self.values, &self.on_arrival)
            == (&other.tokens, &other.running, &other.values, &other.on_arrival)
    }

    /// Counts what this reading passed and, if it came to an end, the paths that it took.
    pub fn count(&self, diagram: &Diagram, ended: bool, step: &mut Step<'_>) {
        for &(edge, times) in &self.trail {
            let action = match diagram.graph.nodes[diagram.graph.target(edge)].role {
                compile::activity::graph::Role::Action(action) => Some(diagram.actions[action].element),
                _ => None,
            };
            for element in action.into_iter().chain(diagram.edge_elements[edge as usize]) {
                step.reach_times(element, times.into());
            }
        }
        let mut open = SmallVec::<[usize; 8]>::from_iter(ended.then_some(0));
        while let Some(path) = open.pop().and_then(|at| diagram.paths.get(at)) {
            path.element.into_iter().for_each(|element| step.reach(element));
            let passed = |edge: &EdgeId| self.trail.binary_search_by_key(edge, |&(edge, _)| edge).is_ok();
            open.extend(path.next.iter().filter(|(edge, _)| passed(edge)).map(|&(_, next)| next));
        }
    }
}

impl Instance {
    /// For an event of the instance's own thread. What a mock answers during an action is part of that action.
    pub fn note_mocks(&mut self, step: &mut Step<'_>) {
        let (now, thread) = (step.mocked_calls(), step.lane());
        let is_idle = |reading: &Alternative| reading.running.iter().all(|&(_, (running, _))| running != thread);
        self.has_met_mock |=
            std::mem::replace(&mut self.mocked_calls, now) != now && self.alternatives.iter().any(is_idle);
    }

    pub fn remember(&mut self, action: usize, place: Option<PlaceId>) {
        // What was due has come, unless another branch still waits.
        self.has_met_mock &= self.alternatives.iter().any(|reading| !reading.tokens.is_empty());
        if self.history.len() == HISTORY {
            self.history.remove(0);
        }
        self.history.push((action as u32, place));
    }

    /// The objects that later events may ask about, sorted, each once.
    pub fn objects(&self) -> SmallVec<[ObjectId; 8]> {
        let mut objects = SmallVec::<[ObjectId; 8]>::new();
        for value in self.alternatives.iter().flat_map(|alternative| &alternative.values) {
            value.for_each_object(&mut |object| objects.push(object.id));
        }
        objects.sort_unstable();
        objects.dedup();
        objects
    }
}
