//! One tick of a test's clock: a call starts, and the monitor runs until every thread is done or waits.

use std::cell::Cell;
use std::rc::Rc;

use compile::state::generation::FUNCTIONS;
use hashbrown::HashSet;
use ocl::{Env, Expr, FaultKind, Functions, Value};

use crate::Result;
use crate::calls::CallId;
use crate::model::Model;
use crate::monitor::{State, Status, Turn};
use crate::moves::Move;

/// What a test does at the start of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Action {
    pub thread: usize,
    /// The call to start. Without one, the thread is interrupted.
    pub call: Option<CallId>,
}

/// One way that a tick may go.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Run {
    pub state: State,
    /// The calls that ended, by thread.
    pub ended: Vec<(usize, Rc<Move>)>,
    /// The machine's own conditions that were true on the way, sorted.
    pub met: Vec<usize>,
}

impl Model<'_> {
    /// Every way that a JVM may run the tick. There is none if in some way the machine refuses a call.
    pub(crate) fn tick(&mut self, state: &State, action: Action) -> Result<Vec<Run>> {
        let mut first = Run { state: state.clone(), ended: Vec::new(), met: Vec::new() };
        self.note_conditions(&mut first)?;
        match (action.call, state.threads[action.thread]) {
            (Some(call), Status::Idle) => first.state.lock_request(action.thread, call),
            (None, Status::Waiting(_)) => first.state.notify(action.thread),
            _ => return Ok(Vec::new()),
        }
        // When every transition wakes everybody, it cannot matter who went back to waiting before it.
        let may_skip = !self.notifies && self.machine.generation.conditions.is_empty();
        let (mut due, mut seen, mut runs) = (vec![first], HashSet::new(), Vec::new());
        while let Some(mut run) = due.pop() {
            self.note_conditions(&mut run)?;
            let is_interrupted = action.call.is_none() && seen.is_empty();
            if !seen.insert(run.clone()) {
                continue;
            }
            let mut next = Vec::new();
            for thread in run.state.blocked() {
                let turns = self.turns(&run.state, thread, is_interrupted)?;
                if turns.is_empty() {
                    return Ok(Vec::new());
                }
                next.extend(turns.into_iter().map(|turn| (thread, turn)));
            }
            if may_skip && next.iter().any(|(_, turn)| turn.ended.is_some()) {
                next.retain(|(_, turn)| turn.ended.is_some());
            } else if may_skip {
                next.truncate(1);
            }
            if next.is_empty() {
                runs.push(run);
            } else {
                due.extend(next.into_iter().rev().map(|(thread, turn)| run.then(thread, turn)));
            }
        }
        Ok(runs)
    }

    fn note_conditions(&mut self, run: &mut Run) -> Result<()> {
        for (at, (_, condition)) in self.machine.generation.conditions.iter().enumerate() {
            if let Err(place) = run.met.binary_search(&at)
                && self.holds(condition, &run.state)?
            {
                run.met.insert(place, at);
            }
        }
        Ok(())
    }

    /// Whether a test may end here.
    pub(crate) fn is_exit(&mut self, state: &State) -> Result<bool> {
        let mut is_exit = state.waiting().next().is_none();
        for condition in &self.machine.generation.exit {
            is_exit = is_exit && self.holds(condition, state)?;
        }
        Ok(is_exit)
    }

    /// A condition that is only `invalid` here, as `items->first() = 1` is with no items, does not hold.
    fn holds(&mut self, condition: &Expr, state: &State) -> Result<bool> {
        let roles = self.roles.iter().map(|(role, threads)| (role.role.as_str(), &state.threads[threads.clone()]));
        let counts = Counts { roles: roles.collect(), is_misused: false.into() };
        let mut env = Env::new(&self.linkage, &mut self.objects).with_functions(&counts);
        match env.test(condition, &self.configurations[state.at].values) {
            Err(fault) if fault.is_mistake() || counts.is_misused.get() || fault.kind() != FaultKind::Invalid => {
                Err(self.faulted(&fault))
            }
            other => Ok(other.unwrap_or(false)),
        }
    }
}

impl Run {
    fn then(&self, thread: usize, Turn { mut after, ended }: Turn) -> Self {
        after.last = ended.as_ref().and_then(|ended| ended.arrows).unwrap_or(after.last);
        let mut next = Self { state: after, ended: self.ended.clone(), met: self.met.clone() };
        next.ended.extend(ended.map(|ended| (thread, ended)));
        next.ended.sort_unstable_by_key(|&(thread, _)| thread);
        next
    }
}

/// Gives `waiting(Role)` and `blocked(Role)` their meaning. With no role, they count every thread.
struct Counts<'a> {
    roles: Vec<(&'a str, &'a [Status])>,
    is_misused: Cell<bool>,
}

impl Functions for Counts<'_> {
    fn call(&self, function: usize, words: &[String]) -> std::result::Result<Value, String> {
        let names = || self.roles.iter().map(|&(role, _)| role);
        if let Some(word) = words.iter().find(|word| !names().any(|role| role == *word)) {
            self.is_misused.set(true);
            return Err(format!("there is no role `{word}`, only {}", Vec::from_iter(names()).join(", ")));
        }
        let meant = self.roles.iter().filter(|(role, _)| words.is_empty() || words.iter().any(|word| word == role));
        let counts = |status: &&Status| {
            matches!((FUNCTIONS[function], status), ("waiting", Status::Waiting(_)) | ("blocked", Status::Blocked(_)))
        };
        Ok(meant.flat_map(|(_, threads)| *threads).filter(counts).count().into())
    }
}
