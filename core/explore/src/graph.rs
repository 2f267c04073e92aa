//! The states that ticks lead to, how far each is from the exit, and the conditions that can be met on the way.

use std::collections::{BTreeSet, VecDeque};

use crate::Result;
use crate::conditions::Condition;
use crate::interner::Interner;
use crate::model::Model;
use crate::monitor::{State, Status};
use crate::tick::Action;

pub(crate) struct Graph {
    /// Canonical, and in each every thread is idle or waits.
    pub states: Interner<State>,
    /// By state, the ticks that an observer of the JVM's choices needs to reach the exit. No fixed sequence is shorter.
    pub distances: Vec<Option<usize>>,
    /// The conditions that some tick meets.
    pub met: BTreeSet<Condition>,
    /// Of those, the ones after which the exit can still be reached.
    pub possible: BTreeSet<Condition>,
    pub limit: Option<(&'static str, usize)>,
}

struct Edge {
    from: u32,
    /// How many of the states that it may lead to have no distance yet.
    open: usize,
    met: Vec<Condition>,
}

/// Where an action may lead from any of some states, and the conditions that it is sure to meet.
pub(crate) struct Advance {
    pub states: Vec<State>,
    pub met: Vec<Condition>,
}

impl Model<'_> {
    /// What a test can do without knowing which of the states it is in. One idle thread stands for its role.
    pub(crate) fn actions(&mut self, states: &[State]) -> Result<Vec<Action>> {
        let mut actions = Vec::new();
        for role in 0..self.roles.len() {
            let mut threads = self.roles[role].1.clone();
            let Some(thread) = threads.find(|&it| states.iter().all(|state| state.threads[it] == Status::Idle)) else {
                continue;
            };
            let mut calls = self.offered(states[0].at, role)?.to_vec();
            for state in &states[1..] {
                let offered = self.offered(state.at, role)?;
                calls.retain(|call| offered.contains(call));
            }
            actions.extend(calls.into_iter().map(|call| Action { thread, call: Some(call) }));
        }
        let waiting = states[0].waiting().filter(|&(_, call)| {
            let call = self.call(call);
            self.can_interrupt(&call.method, call.arguments.len())
        });
        actions.extend(waiting.map(|(thread, _)| Action { thread, call: None }));
        Ok(actions)
    }

    /// Gives `None` if in some state the action is not allowed, or may run into a flaw of the model.
    pub(crate) fn act(&mut self, states: &[State], action: Action) -> Result<Option<Advance>> {
        let (mut next, mut met) = (Vec::new(), Vec::new());
        for state in states {
            let runs = self.tick(state, action)?;
            if runs.is_empty() {
                return Ok(None);
            }
            met.push(self.met(state, action, &runs));
            for run in runs {
                if self.forgotten(&run.state)?.is_some() {
                    return Ok(None);
                }
                next.push(run.state);
            }
        }
        next.sort_unstable();
        next.dedup();
        Ok(Some(Advance { states: next, met: met.into_iter().reduce(super::conditions::common).unwrap_or_default() }))
    }

    pub(crate) fn graph(&mut self) -> Result<Graph> {
        let (mut states, mut limit) = (Interner::default(), None);
        states.intern(self.first_state()?);
        let (mut depths, mut edges, mut arriving) = (vec![0], Vec::new(), vec![Vec::new()]);
        let (mut distances, mut due) = (Vec::new(), VecDeque::new());
        while distances.len() < states.len() {
            let from = distances.len() as u32;
            let (state, depth) = ([states[from].clone()], depths[from as usize]);
            distances.push(self.is_exit(&state[0])?.then_some(0));
            due.extend(distances[from as usize].map(|distance| (from, distance)));
            for action in self.actions(&state)? {
                let Some(Advance { states: targets, met }) = self.act(&state, action)? else { continue };
                let open = targets.len();
                for target in targets.into_iter().map(|target| self.canonical(target)) {
                    let beyond = self.limit_met(states.len(), depth, target.at);
                    let Some(to) = (if beyond.is_some() { states.find(&target) } else { Some(states.intern(target)) })
                    else {
                        limit = limit.or(beyond);
                        continue;
                    };
                    depths.resize(states.len(), depth + 1);
                    arriving.resize(states.len(), Vec::new());
                    arriving[to as usize].push(edges.len());
                }
                edges.push(Edge { from, open, met });
            }
        }
        while let Some((to, distance)) = due.pop_front() {
            for &id in &arriving[to as usize] {
                let edge = &mut edges[id];
                edge.open -= 1;
                if edge.open == 0 && distances[edge.from as usize].is_none() {
                    distances[edge.from as usize] = Some(distance + 1);
                    due.push_back((edge.from, distance + 1));
                }
            }
        }
        let (mut met, mut possible) = (BTreeSet::new(), BTreeSet::new());
        for edge in &edges {
            met.extend(&edge.met);
            possible.extend(edge.met.iter().filter(|_| edge.open == 0));
        }
        Ok(Graph { states, distances, met, possible, limit })
    }
}
