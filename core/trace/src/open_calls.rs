//! The calls of a trace that have begun and not ended.

use std::collections::{BTreeMap, BTreeSet};

use base::event::{Call, CallId, Context, Event, Object, PlaceId, ScopeId, Suspension, ThreadId};
use base::types::MethodId;

use crate::Moment;

#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenCall {
    pub method: MethodId,
    pub receiver: Option<Object>,
    pub place: Option<PlaceId>,
    pub id: Option<CallId>,
    pub has_parent: bool,
    /// It stays in its thread's list for now, since it ended before a later call.
    pub has_ended: bool,
}

#[derive(Clone, Default)]
struct OfThread {
    /// In the order begun. The last is open.
    calls: Vec<OpenCall>,
    ended: usize,
}

#[derive(Clone, Default)]
pub(crate) struct OpenCalls {
    threads: BTreeMap<ThreadId, OfThread>,
    /// With the position in its thread's list.
    named: BTreeMap<CallId, (ThreadId, usize)>,
    scopes: BTreeSet<ScopeId>,
    /// The call that the last event started or ended.
    pub last: Option<OpenCall>,
}

impl OpenCalls {
    #[inline(always)]
    pub fn follow(&mut self, moment: &Moment) {
        // Nearly every event starts or ends a call without an id, on a thread that has made one before.
        let own = self.threads.get_mut(&moment.thread).filter(|own| moment.call.is_none() && own.ended == 0);
        match (&moment.bare, own) {
            (&Event::Call(Call { method, receiver, place, .. }), Some(own)) => {
                let (id, has_parent, has_ended) = (None, moment.parent.is_some(), false);
                let call = || OpenCall { method, receiver, place, id, has_parent, has_ended };
                engine::plain::push(&mut own.calls, call);
                self.last = Some(call());
            }
            (Event::Return(_) | Event::Throw(_), Some(own))
                if own.calls.last().is_none_or(|call| call.id.is_none()) =>
            {
                self.last = own.calls.pop();
            }
            _ => self.follow_any(moment),
        }
    }

    #[inline(never)]
    fn follow_any(&mut self, moment: &Moment) {
        let (context, bare) = (&moment.context(), &moment.bare);
        self.last = None;
        match *bare {
            Event::Call(Call { method, receiver, place, .. }) => {
                let calls = &mut self.threads.entry(context.thread).or_default().calls;
                if let Some(id) = context.call {
                    self.named.insert(id, (context.thread, calls.len()));
                }
                let (id, has_parent) = (context.call, context.parent.is_some());
                self.last =
                    Some(*calls.push_mut(OpenCall { method, receiver, place, id, has_parent, has_ended: false }));
            }
            Event::Return(_) | Event::Throw(_) => self.last = self.end(context),
            Event::Constructing(object) => {
                if let Some((thread, at)) = self.find(context) {
                    self.threads.entry(thread).or_default().calls[at].receiver = Some(object);
                }
            }
            Event::ThreadEnd => {
                let calls = self.threads.remove(&context.thread).unwrap_or_default().calls;
                calls
                    .iter()
                    .filter(|call| !call.has_ended)
                    .filter_map(|call| call.id)
                    .for_each(|id| _ = self.named.remove(&id));
            }
            Event::Suspend { calls: count, thread } => {
                let calls = &mut self.threads.entry(context.thread).or_default().calls;
                let moved = calls.split_off(calls.len().saturating_sub(count));
                self.threads.insert(thread, OfThread { calls: moved, ended: 0 });
            }
            Event::OpenScope { scope, .. } => _ = self.scopes.insert(scope),
            Event::CloseScope(scope) => _ = self.scopes.remove(&scope),
            _ => {}
        }
    }

    fn find(&self, context: &Context) -> Option<(ThreadId, usize)> {
        let latest = || Some((context.thread, self.of(context.thread).len().checked_sub(1)?));
        context.call.map_or_else(latest, |id| self.named.get(&id).copied())
    }

    fn end(&mut self, context: &Context) -> Option<OpenCall> {
        let (thread, at) = self.find(context)?;
        let OfThread { calls, ended } = self.threads.get_mut(&thread)?;
        let call = calls[at];
        call.id.iter().for_each(|id| _ = self.named.remove(id));
        (calls[at].has_ended, *ended) = (true, *ended + 1);
        while calls.pop_if(|last| last.has_ended).is_some() {
            *ended -= 1;
        }
        // Closing each gap at once would cost the square of the calls that are open.
        if *ended > calls.len() / 2 {
            calls.retain(|call| !call.has_ended);
            *ended = 0;
            self.named.extend(calls.iter().enumerate().filter_map(|(at, call)| Some((call.id?, (thread, at)))));
        }
        Some(call)
    }

    /// The call that an event ends, or is part of.
    pub fn get(&self, context: &Context) -> Option<&OpenCall> {
        self.find(context).map(|(thread, at)| &self.of(thread)[at])
    }

    /// Those that a thread has begun, oldest first.
    pub fn of(&self, thread: ThreadId) -> &[OpenCall] {
        self.threads.get(&thread).map_or(&[], |thread| &thread.calls)
    }

    /// Says why the thread's innermost calls cannot go on as another thread, if they cannot.
    pub fn can_suspend(&self, from: ThreadId, count: usize, to: ThreadId) -> Result<(), String> {
        let open = self.of(from);
        let has_named_call = open.iter().any(|call| call.id.is_some() || call.has_parent);
        Suspension { open: open.len(), has_named_call, is_taken: self.threads.contains_key(&to) }.check(count, to)
    }

    pub fn has(&self, id: CallId) -> bool {
        self.named.contains_key(&id)
    }

    /// How many threads have made a call and not ended, with the open scopes and the open calls that have an id. A monitor
    /// may keep as much for each of those as for a thread.
    pub fn thread_count(&self) -> usize {
        self.threads.len() + self.named.len() + self.scopes.len()
    }
}
