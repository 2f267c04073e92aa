//! The scopes that are open, and which of them an event belongs to.
//!
//! Say that thread 1 opens `adds` and hands work to a pool. What the pool's threads find belongs to `adds`, since no
//! other scope could have caused it. If thread 2 now opens `removes`, each of the two keeps its own findings, and those of
//! the pool belong to neither, unless its events name their scope. A guess would blame the wrong test.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::event::{Context, ScopeId, ThreadId};

use super::Findings;

#[derive(Clone, Default)]
pub(crate) struct Scopes {
    open: BTreeMap<ScopeId, Scope>,
    /// By the thread that opened them, and then in the order opened.
    by_thread: BTreeMap<(ThreadId, u64), ScopeId>,
    /// How many there have been.
    pub opened: u64,
}

#[derive(Clone)]
pub(crate) struct Scope {
    pub name: Arc<str>,
    pub findings: Findings,
    /// How many diagnostics linking had given when it was opened.
    pub earlier_problems: usize,
    position: (ThreadId, u64),
}

impl Scopes {
    /// A scope that is open already stays as it is.
    pub fn open(&mut self, id: ScopeId, name: Arc<str>, thread: ThreadId, earlier_problems: usize) {
        self.open.entry(id).or_insert_with(|| {
            self.opened += 1;
            self.by_thread.insert((thread, self.opened), id);
            Scope { name, findings: Findings::default(), earlier_problems, position: (thread, self.opened) }
        });
    }

    pub fn close(&mut self, id: ScopeId) -> Option<Scope> {
        self.open.remove(&id).inspect(|scope| _ = self.by_thread.remove(&scope.position))
    }

    pub(super) fn innermost_first(&self) -> Vec<ScopeId> {
        self.by_thread.values().rev().copied().collect()
    }

    /// The innermost that the thread has opened.
    pub fn opened_by(&self, thread: ThreadId) -> Option<ScopeId> {
        self.by_thread.range((thread, 0)..=(thread, u64::MAX)).next_back().map(|(_, &id)| id)
    }

    /// The scope of something that the context's thread has done since `since` scopes had been opened.
    pub(super) fn of(&mut self, context: &Context, since: u64) -> Option<&mut Scope> {
        let first_thread = self.by_thread.keys().next().map(|&(thread, _)| thread);
        let only = || {
            let (&(thread, number), &id) = self.by_thread.last_key_value()?;
            (Some(thread) == first_thread && number <= since).then_some(id)
        };
        let id = context.scope.or_else(|| self.opened_by(context.thread)).or_else(only)?;
        self.open.get_mut(&id)
    }
}
