//! Gives each call that overlaps others of its thread a stack of its own, a *lane*.
//!
//! Monitors work on calls that nest. With ids, they need not. Say that `load` starts two fetches and waits for both:
//!
//! ```text
//! event                      the thread's own stack    a lane
//! call 1, load               load
//! call 2, fetch, parent 1    load fetch                                its parent is innermost, so it nests
//! call 3, fetch, parent 1    load fetch                (load) fetch    its parent is not
//! return of 2                load                      (load) fetch
//! return of 3                load                                      the lane ends
//! ```
//!
//! A lane starts with a copy of the frames around its first call. To contracts, machines and activities it is another
//! thread, so two calls on one object overlap just as those of two threads do. Scenarios stay with the thread on which
//! the first cause began, and its lanes borrow them, so that a diagram sees `load` with both its fetches.
//!
//! If a call ends while calls above it are open, each of those moves to a lane of its own first.

use std::collections::BTreeMap;

use base::event::{CallId, Context, Event, ScopeId, ThreadId};
use base::host::Host;
use hashbrown::HashMap;

use super::{Monitor, ThreadMonitor};
use crate::frame::{CallNumber, Kind, Step};

/// How many of the frames around its first call a lane has. A long chain of causes would cost its length squared.
const INHERITED: usize = 64;

/// It stays empty for a host that names no call and no scope.
#[derive(Clone, Default)]
pub(super) struct Lanes {
    /// The open calls that have an id, a scope or a lane, by the thread that they began on.
    open: BTreeMap<(ThreadId, CallNumber), Routed>,
    named: HashMap<CallId, (ThreadId, CallNumber)>,
    /// How many lanes there have been.
    count: u64,
}

#[derive(Clone, Copy)]
struct Routed {
    thread: ThreadId,
    number: CallNumber,
    /// Its thread, if it is on that thread's own stack.
    lane: ThreadId,
    id: Option<CallId>,
    scope: Option<ScopeId>,
}

impl Lanes {
    #[inline]
    pub fn has_part_in(&self, context: &Context) -> bool {
        self.count > 0
            || !self.open.is_empty()
            || context.call.is_some()
            || context.parent.is_some()
            || context.scope.is_some()
    }

    fn get(&self, id: CallId) -> Option<Routed> {
        self.open.get(self.named.get(&id)?).copied()
    }

    fn last_of(&self, thread: ThreadId) -> Option<Routed> {
        self.open.range((thread, 0)..=(thread, CallNumber::MAX)).next_back().map(|(_, &call)| call)
    }

    fn add(&mut self, call: Routed) {
        self.named.extend(call.id.map(|id| (id, (call.thread, call.number))));
        self.open.insert((call.thread, call.number), call);
    }

    fn remove(&mut self, call: Routed) {
        self.open.remove(&(call.thread, call.number));
        call.id.iter().for_each(|id| _ = self.named.remove(id));
    }
}

impl Monitor {
    /// Says why [`feed`](Self::feed) would pass the event over: it names a call that is not open, or starts one that is.
    pub fn can_feed(&self, context: &Context, event: &Event<'_>) -> Result<(), String> {
        base::event::check_call_id(context, event, |id| self.lanes.named.contains_key(&id))
    }

    #[inline(never)]
    pub(super) fn route(&mut self, context: Context, event: &Event<'_>, host: &mut dyn Host) {
        let thread = context.thread;
        let subject = context.call.map_or_else(|| self.latest(thread), |id| self.lanes.get(id));
        match (event, subject) {
            _ if self.can_feed(&context, event).is_err() => {}
            (Event::Call(_), _) => self.start(context, event, host),
            (Event::Return(_) | Event::Throw(_), Some(call)) => {
                while self.innermost(call.lane) > Some(call.number) {
                    self.move_innermost(call.thread, call.lane, host);
                }
                self.lanes.remove(call);
                self.feed_lane(call.lane, context, call.scope, event, host);
                self.end_if_idle(call, context, host);
            }
            (Event::Constructing(_) | Event::Waiting | Event::Woke, Some(call)) => {
                while self.innermost(call.lane) > Some(call.number) {
                    self.move_innermost(call.thread, call.lane, host);
                }
                self.feed_lane(call.lane, context, call.scope, event, host);
            }
            (Event::ThreadEnd, _) => {
                while let Some(call) = self.lanes.last_of(thread) {
                    self.lanes.remove(call);
                    if call.lane != thread && self.threads.contains_key(&call.lane) {
                        self.feed_stack(call.lane, context, event, host);
                    }
                }
                self.feed_stack(thread, context, event, host);
            }
            _ => self.feed_lane(thread, context, None, event, host),
        }
    }

    fn innermost(&self, lane: ThreadId) -> Option<CallNumber> {
        self.threads.get(&lane)?.frames.last().map(|frame| frame.number)
    }

    /// The open call that began last on the thread.
    fn latest(&self, thread: ThreadId) -> Option<Routed> {
        let plain = self.innermost(thread).map(|number| Routed { thread, number, lane: thread, id: None, scope: None });
        plain.into_iter().chain(self.lanes.last_of(thread)).max_by_key(|call| call.number)
    }

    fn start(&mut self, context: Context, event: &Event<'_>, host: &mut dyn Host) {
        let thread = context.thread;
        let parent = context.parent.map_or_else(|| self.latest(thread), |id| self.lanes.get(id));
        let lane = match parent {
            Some(parent) if parent.thread == thread && self.innermost(parent.lane) == Some(parent.number) => {
                parent.lane
            }
            Some(parent) => self.fork(parent.lane, parent.number),
            None if self.innermost(thread).is_none() => thread,
            None => self.fork(thread, 0),
        };
        let scope = context.scope.or(parent.and_then(|parent| parent.scope));
        self.feed_lane(lane, context, scope, event, host);
        if context.call.is_some() || scope.is_some() || lane != thread {
            self.lanes.add(Routed { thread, number: self.calls, lane, id: context.call, scope });
        }
    }

    /// Makes a lane beneath the calls of another, up to the one with this number.
    fn fork(&mut self, from: ThreadId, parent: CallNumber) -> ThreadId {
        self.lanes.count += 1;
        // No host counts its threads that high.
        let id = ThreadId(u64::MAX - self.lanes.count);
        let mut lane = self.new_thread(id);
        if let Some(from) = self.threads.get(&from) {
            let around = from.frames.partition_point(|frame| frame.number <= parent);
            lane.frames.extend_from_slice(&from.frames[around.saturating_sub(INHERITED)..around]);
            (lane.inherited, lane.ledger.home) = (lane.frames.len(), from.ledger.home);
            (lane.contracts, lane.sequences) = (from.contracts.fork(parent), from.sequences.fork(parent));
            (lane.machines, lane.activities) = (from.machines.fork(parent), from.activities.fork(parent));
        }
        self.threads.insert(id, Box::new(lane));
        id
    }

    fn move_innermost(&mut self, thread: ThreadId, from: ThreadId, host: &mut dyn Host) {
        let Some(frame) = self.threads.get_mut(&from).and_then(|from| from.frames.pop()) else { return };
        let id = self.fork(from, frame.number - 1);
        let Some(mut lane) = self.threads.remove(&id) else { return };
        if let Some(from) = self.threads.get_mut(&from) {
            let ThreadMonitor { frames, ledger, contracts, sequences, machines, activities, .. } = &mut *lane;
            let step = &mut Step::new(&self.linkage, host, ledger);
            from.contracts.hand_over(contracts, &self.contracts, &frame, step);
            from.sequences.hand_over(sequences, &self.sequences, &frame, step);
            from.machines.hand_over(machines, &self.machines, &frame, step);
            from.activities.hand_over(activities, &self.activities, &frame, step);
            frames.push(frame);
        }
        let plain = Routed { thread, number: frame.number, lane: id, id: None, scope: None };
        self.lanes.open.entry((thread, frame.number)).or_insert(plain).lane = id;
        let home = lane.ledger.home;
        self.threads.insert(id, lane);
        self.threads.entry(home).and_modify(|home| home.sequences.allow_overlap());
    }

    /// Feeds a lane with the scenarios of its home. `scope` is that of the event's call.
    fn feed_lane(
        &mut self,
        lane: ThreadId,
        mut context: Context,
        scope: Option<ScopeId>,
        event: &Event<'_>,
        host: &mut dyn Host,
    ) {
        context.scope = context.scope.or(scope);
        let home = self.threads.get(&lane).map(|lane| lane.ledger.home).filter(|&home| home != lane);
        let mut lender = home.and_then(|home| self.threads.remove_entry(&home));
        self.swap_scenarios(lane, &mut lender);
        // Counts that wait in the lane are not this scope's, and the scope may be closed before the lane is heard of again.
        self.collect_if(context.scope.is_some(), lane);
        self.feed_stack(lane, context, event, host);
        self.collect_if(context.scope.is_some(), lane);
        self.swap_scenarios(lane, &mut lender);
        self.threads.extend(lender);
    }

    fn swap_scenarios(&mut self, lane: ThreadId, home: &mut Option<(ThreadId, Box<ThreadMonitor>)>) {
        if let (Some((_, home)), Some(lane)) = (home, self.threads.get_mut(&lane)) {
            home.sequences.allow_overlap();
            std::mem::swap(&mut home.sequences, &mut lane.sequences);
        }
    }

    fn collect_if(&mut self, is_due: bool, lane: ThreadId) {
        if let Some(lane) = self.threads.get_mut(&lane).filter(|_| is_due) {
            self.register.get_mut().collect(&mut lane.ledger);
        }
    }

    fn end_if_idle(&mut self, call: Routed, context: Context, host: &mut dyn Host) {
        let is_idle = |lane: &ThreadMonitor| lane.frames.len() == lane.inherited;
        if call.lane != call.thread && self.threads.get(&call.lane).is_some_and(|lane| is_idle(lane)) {
            self.feed_stack(call.lane, context, &Event::ThreadEnd, host);
        }
    }
}
