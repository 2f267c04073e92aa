//! Finds the arrows that allow a change from one state to another, whatever their labels and guards.
//!
//! ```text
//! state Active {
//!   [*] --> Packing
//!   Packing --> Sent
//! }
//! New --> paid
//! paid --> Active : [yes]      where `paid` is a choice
//! Active --> Cancelled
//!
//! change               route
//! New to Packing       New -> paid, paid -> Active, [*] -> Packing
//! Sent to Cancelled    Active -> Cancelled
//! New to Sent          none, since it would pass through a state
//! ```

use super::chart::{Chart, TransitionId, VertexId, VertexKind};

impl Chart {
    /// The arrows with which a change from the state can begin, those of inner states first.
    pub fn departures(&self, state: VertexId) -> impl Iterator<Item = TransitionId> {
        let initials = self.vertices[state].regions.iter().filter_map(|&region| self.regions[region].initial);
        let arrows = initials.chain(self.lineage(state)).flat_map(|source| &self.vertices[source].outgoing);
        arrows.copied().filter(|&id| !self.transitions[id].is_internal)
    }

    /// The arrows from `first` on that lead to the state `goal`, or with none to the machine's final state.
    pub fn route(&self, first: TransitionId, goal: Option<VertexId>) -> Option<Vec<TransitionId>> {
        // Each arrow that was reached, with the position of the one before it.
        let mut reached: Vec<(TransitionId, Option<usize>)> = vec![(first, None)];
        let mut next = 0;
        while let Some(&(arrow, _)) = reached.get(next) {
            let at = self.transitions[arrow].to;
            if self.arrives(at, goal) {
                let back = std::iter::successors(Some(next), |&later| reached[later].1);
                let mut route = Vec::from_iter(back.map(|position| reached[position].0));
                route.reverse();
                return Some(route);
            }
            for &onward in self.passed_through(at).into_iter().flat_map(|vertex| &self.vertices[vertex].outgoing) {
                if !self.transitions[onward].is_internal && reached.iter().all(|&(known, _)| known != onward) {
                    reached.push((onward, Some(next)));
                }
            }
            next += 1;
        }
        None
    }

    fn arrives(&self, at: VertexId, goal: Option<VertexId>) -> bool {
        let vertex = &self.vertices[at];
        let Some(goal) = goal else { return vertex.kind == VertexKind::Final && self.parent(at).is_none() };
        let is_open = |&region: &usize| self.regions[region].initial.is_none() && self.encloses(Some(region), goal);
        match vertex.kind {
            VertexKind::ShallowHistory | VertexKind::DeepHistory => self.encloses(Some(vertex.region), goal),
            _ => at == goal || vertex.regions.iter().any(is_open),
        }
    }

    /// The vertex whose arrows go on from this one without a state between.
    fn passed_through(&self, at: VertexId) -> Option<VertexId> {
        match self.vertices[at].kind {
            VertexKind::State => self.vertices[at].regions.first().and_then(|&region| self.regions[region].initial),
            VertexKind::Final => self.parent(at),
            _ => Some(at),
        }
    }
}
