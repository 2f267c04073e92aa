//! A Java monitor around the machine: who owns the lock, who is blocked on it, and who waits to be notified.
//!
//! The six events are those of the paper's table 1. Nothing that another thread does while the lock is held can be
//! told from its doing so just afterwards, so only the states between two turns with the lock are kept.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use crate::Result;
use crate::calls::CallId;
use crate::model::{ConfigurationId, Model};
use crate::moves::{Arrow, Attempt, Fate, Move};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Status {
    Idle,
    Blocked(CallId),
    Owner(CallId),
    Waiting(CallId),
}

impl Status {
    pub fn call(self) -> Option<CallId> {
        match self {
            Self::Idle => None,
            Self::Blocked(call) | Self::Owner(call) | Self::Waiting(call) => Some(call),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct State {
    pub at: ConfigurationId,
    /// The arrows of the latest move, in [`Model::arrows`]. Only ticks keep it up.
    pub last: u32,
    pub threads: SmallVec<[Status; 8]>,
}

impl State {
    pub fn lock_request(&mut self, thread: usize, call: CallId) {
        debug_assert_eq!(self.threads[thread], Status::Idle);
        self.threads[thread] = Status::Blocked(call);
    }

    fn give_lock(&mut self, thread: usize) {
        debug_assert!(!self.threads.iter().any(|status| matches!(status, Status::Owner(_))));
        self.change(thread, Status::Owner);
    }

    fn ask_to_wait(&mut self, owner: usize) {
        self.change(owner, Status::Waiting);
    }

    /// An interrupt does the same to its thread.
    pub fn notify(&mut self, waiter: usize) {
        self.change(waiter, Status::Blocked);
    }

    fn notify_all(&mut self) {
        for status in &mut self.threads {
            if let Status::Waiting(call) = *status {
                *status = Status::Blocked(call);
            }
        }
    }

    fn lock_release(&mut self, owner: usize) {
        self.threads[owner] = Status::Idle;
    }

    fn change(&mut self, thread: usize, to: fn(CallId) -> Status) {
        self.threads[thread] = self.threads[thread].call().map_or(Status::Idle, to);
    }

    pub fn blocked(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.threads.len()).filter(|&thread| matches!(self.threads[thread], Status::Blocked(_)))
    }

    pub fn waiting(&self) -> impl Iterator<Item = (usize, CallId)> + Clone {
        let threads = self.threads.iter().enumerate();
        threads.filter_map(
            |(thread, status)| if let Status::Waiting(call) = *status { Some((thread, call)) } else { None },
        )
    }
}

/// One thread's time with the lock.
pub(crate) struct Turn {
    pub after: State,
    /// There is none if the thread was asked to wait.
    pub ended: Option<Rc<Move>>,
}

impl Model<'_> {
    pub(crate) fn first_state(&mut self) -> Result<State> {
        self.require_threads()?;
        let count = self.roles.last().map_or(0, |(_, threads)| threads.end);
        let at = self.start()?;
        Ok(State { at, last: self.arrows.intern(vec![Arrow::Start]), threads: smallvec![Status::Idle; count] })
    }

    /// The threads of a role are alike, so of the states that differ only in their order this one stands for all.
    pub(crate) fn canonical(&self, mut state: State) -> State {
        self.roles.iter().for_each(|(_, threads)| state.threads[threads.clone()].sort_unstable());
        state
    }

    pub(crate) fn attempt_in(&self, state: &State, call: CallId) -> Attempt {
        self.attempt(state.at, call, state.threads.iter().filter_map(|status| status.call()))
    }

    /// Gives a blocked thread the lock, and lists what may come of it. Nothing does if the machine refuses its call.
    pub(crate) fn turns(&mut self, state: &State, thread: usize, is_interrupted: bool) -> Result<Vec<Turn>> {
        let Status::Blocked(call) = state.threads[thread] else { return Ok(Vec::new()) };
        let mut locked = state.clone();
        locked.give_lock(thread);
        let moves = match self.fate(Attempt { is_interrupted, ..self.attempt_in(state, call) })? {
            Fate::Refused => return Ok(Vec::new()),
            Fate::Waits => {
                locked.ask_to_wait(thread);
                return Ok(vec![Turn { after: locked, ended: None }]);
            }
            Fate::Ends(moves) => moves,
        };
        let mut turns = Vec::new();
        for ended in moves.iter() {
            let mut after = State { at: ended.to, ..locked.clone() };
            if ended.notifies_all {
                after.notify_all();
            }
            let mut choices = vec![after];
            for _ in 0..ended.notifies.min(choices[0].waiting().count()) {
                choices = choices.iter().flat_map(notified_one).collect();
                choices.sort_unstable();
                choices.dedup();
            }
            for mut after in choices {
                after.lock_release(thread);
                turns.push(Turn { after, ended: Some(ended.clone()) });
            }
        }
        Ok(turns)
    }

    /// A thread that could go on, but waits with nobody left on the way to notify it.
    pub(crate) fn forgotten(&mut self, state: &State) -> Result<Option<(usize, CallId)>> {
        if self.notifies && state.blocked().next().is_none() {
            for (thread, call) in state.waiting() {
                if let Fate::Ends(_) = self.fate(self.attempt_in(state, call))? {
                    return Ok(Some((thread, call)));
                }
            }
        }
        Ok(None)
    }
}

fn notified_one(state: &State) -> impl Iterator<Item = State> {
    state.waiting().map(|(waiter, _)| {
        let mut next = state.clone();
        next.notify(waiter);
        next
    })
}
