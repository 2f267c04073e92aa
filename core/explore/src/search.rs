//! Finds, for each condition, a shortest sequence that meets it and then reaches the exit.
//!
//! A test is fixed before the JVM chooses who gets the lock, so the search runs over the sets of states that a sequence
//! may have led to. It is A*, guided by the distances in the [`Graph`].

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use hashbrown::HashMap;

use crate::Result;
use crate::conditions::Condition;
use crate::graph::{Advance, Graph};
use crate::model::Model;
use crate::monitor::{State, Status};
use crate::tick::Action;

/// How many sets of states are tried on the way to the exit from one.
const LONGEST_COMPLETION: usize = 2000;

/// A set of states with no regard to which thread is which: their ids in the graph, and how many threads of each role
/// are sure to be idle.
type Key = (Vec<u32>, Vec<usize>);

struct Successor {
    action: Action,
    advance: Advance,
    key: Key,
    distance: usize,
}

/// The least length of a whole sequence, the least that is left of it, the node, and its states.
type Candidate = (usize, usize, usize, Vec<State>);

/// The sets of states that are yet to be expanded, the most promising first.
#[derive(Default)]
struct Frontier {
    /// Each node's parent, and the action that leads from it.
    nodes: Vec<(usize, Option<Action>)>,
    heap: BinaryHeap<Reverse<Candidate>>,
    depths: HashMap<Key, usize>,
}

impl Frontier {
    fn new(states: Vec<State>, distance: usize) -> Self {
        Self { nodes: [(0, None)].into(), heap: [Reverse((distance, distance, 0, states))].into(), ..Self::default() }
    }

    fn add(&mut self, parent: usize, depth: usize, next: Successor) {
        let known = self.depths.entry(next.key).or_insert(usize::MAX);
        if depth < *known {
            *known = depth;
            self.heap.push(Reverse((depth + next.distance, next.distance, self.nodes.len(), next.advance.states)));
            self.nodes.push((parent, Some(next.action)));
        }
    }

    fn path(&self, node: usize) -> Vec<Action> {
        let nodes = std::iter::successors(Some(self.nodes[node]), |&(parent, _)| Some(self.nodes[parent]));
        let mut path: Vec<Action> = nodes.map_while(|(_, action)| action).collect();
        path.reverse();
        path
    }
}

pub(crate) struct Search<'a, 'p> {
    model: &'a mut Model<'p>,
    graph: &'a Graph,
    /// States expanded so far, which the limit `states` bounds.
    work: usize,
    completions: HashMap<Vec<State>, Option<Vec<Action>>>,
    pub best: BTreeMap<Condition, Vec<Action>>,
    pub is_cut_short: bool,
}

impl<'a, 'p> Search<'a, 'p> {
    pub fn run(model: &'a mut Model<'p>, graph: &'a Graph) -> Result<Self> {
        let (completions, best) = Default::default();
        let mut search = Self { model, graph, work: 0, completions, best, is_cut_short: false };
        let Some(distance) = graph.distances[0] else { return Ok(search) };
        let mut frontier = Frontier::new([graph.states[0].clone()].into(), distance);
        let mut longest = usize::MAX;
        while let Some(Reverse((length, left, node, states))) = frontier.heap.pop() {
            if length >= longest {
                break;
            }
            if search.work >= search.model.program.limits.states {
                search.is_cut_short = true;
                break;
            }
            let depth = length - left + 1;
            for next in search.successors(&states)? {
                if search.improve(|| frontier.path(node), depth, &next)? && search.best.len() >= graph.possible.len() {
                    longest = search.best.values().map(Vec::len).max().unwrap_or(0);
                }
                frontier.add(node, depth, next);
            }
        }
        Ok(search)
    }

    /// Keeps the sequence through `next` for each condition that it meets sooner than any so far.
    fn improve(&mut self, path: impl Fn() -> Vec<Action>, depth: usize, next: &Successor) -> Result<bool> {
        let beats =
            |best: &BTreeMap<_, Vec<_>>, condition, length| best.get(condition).is_none_or(|it| length < it.len());
        if !next.advance.met.iter().any(|condition| beats(&self.best, condition, depth + next.distance)) {
            return Ok(false);
        }
        let Some(rest) = self.complete(&next.advance.states, next.distance)? else { return Ok(false) };
        let sequence: Vec<Action> = path().into_iter().chain([next.action]).chain(rest).collect();
        if self.model.write(&sequence)?.is_none() {
            return Ok(false);
        }
        for condition in &next.advance.met {
            if beats(&self.best, condition, sequence.len()) {
                self.best.insert(*condition, sequence.clone());
            }
        }
        Ok(true)
    }

    fn complete(&mut self, start: &[State], distance: usize) -> Result<Option<Vec<Action>>> {
        if let Some(known) = self.completions.get(start) {
            return Ok(known.clone());
        }
        let (mut frontier, mut found) = (Frontier::new(start.into(), distance), None);
        for _ in 0..LONGEST_COMPLETION {
            let Some(Reverse((length, left, node, states))) = frontier.heap.pop() else { break };
            if left == 0 {
                found = Some(frontier.path(node));
                break;
            }
            self.successors(&states)?.into_iter().for_each(|next| frontier.add(node, length - left + 1, next));
        }
        self.completions.insert(start.into(), found.clone());
        Ok(found)
    }

    /// Leaves out the actions after which the exit may be out of reach.
    fn successors(&mut self, states: &[State]) -> Result<Vec<Successor>> {
        self.work += states.len();
        let mut successors = Vec::new();
        for action in self.model.actions(states)? {
            let Some(advance) = self.model.act(states, action)? else { continue };
            if let Some((key, distance)) = self.place(&advance.states) {
                successors.push(Successor { action, advance, key, distance });
            }
        }
        Ok(successors)
    }

    fn place(&self, states: &[State]) -> Option<(Key, usize)> {
        let find = |state: &State| self.graph.states.find(&self.model.canonical(state.clone()));
        let mut ids: Vec<u32> = states.iter().map(find).collect::<Option<_>>()?;
        ids.sort_unstable();
        ids.dedup();
        let distance = ids.iter().try_fold(0, |most, &id| Some(self.graph.distances[id as usize]?.max(most)))?;
        let is_idle = |&thread: &usize| states.iter().all(|state| state.threads[thread] == Status::Idle);
        let idle = self.model.roles.iter().map(|(_, threads)| threads.clone().filter(is_idle).count());
        Some(((ids, idle.collect()), distance))
    }
}
