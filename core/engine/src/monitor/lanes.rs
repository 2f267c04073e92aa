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
//! A lane starts with a copy of the frames around its first call. To contracts and activities it is another
//! thread, so two calls on one object overlap just as those of two threads do. Scenarios stay with the thread on which
//! the first cause began, and its lanes borrow them, so that a diagram sees `load` with both its fetches.
//!
//! To a machine, a lane of the same thread is still inside the calls around its first.
//!
//! If a call ends while calls above it are open, each of those moves to a lane of its own first.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use base::event::{CallId, Context, Event, ScopeId, Suspension, ThreadId};
use base::host::Host;
use hashbrown::{HashMap, HashSet};

use super::{Monitor, ThreadMonitor};
use crate::frame::{CallNumber, Frame, Kind, Step};

/// It stays empty for a host that names no call and no scope.
#[derive(Clone, Default)]
pub(super) struct Lanes {
    /// The open calls that have an id, a scope or a lane, by the thread that they began on.
    open: BTreeMap<(ThreadId, CallNumber), Routed>,
    named: HashMap<CallId, (ThreadId, CallNumber)>,
    /// How many lanes there have been.
    count: u64,
    /// By thread, how many lanes borrow its scenarios.
    borrowers: HashMap<ThreadId, usize>,
    /// The threads that have ended while others' lanes borrowed their scenarios. Each stays until the last of those ends.
    lingering: HashSet<ThreadId>,
}

#[derive(Clone, Copy)]
struct Routed {
    thread: ThreadId,
    number: CallNumber,
    /// Its thread, if it is on that thread's own stack.
    lane: ThreadId,
    id: Option<CallId>,
    /// The scope that was named for it, or for a call around it.
    scope: Option<ScopeId>,
    /// The innermost scope that its thread had opened. It is that of the work which the call hands on.
    opened: Option<ScopeId>,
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

    fn of(&self, thread: ThreadId) -> impl DoubleEndedIterator<Item = Routed> {
        self.open.range((thread, 0)..=(thread, CallNumber::MAX)).map(|(_, &call)| call)
    }

    fn last_of(&self, thread: ThreadId) -> Option<Routed> {
        self.of(thread).next_back()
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
    /// Says why [`feed`](Self::feed) would pass the event over: it names a call that is not open, starts one that is, or
    /// suspends calls that cannot.
    pub fn can_feed(&self, context: &Context, event: &Event<'_>) -> Result<(), String> {
        if let Event::Suspend { calls, thread } = *event {
            let open = self.threads.get(&context.thread).map_or(0, |own| own.frames.len() - own.inherited);
            let has_named_call =
                self.lanes.of(context.thread).any(|call| call.id.is_some() || call.lane != call.thread);
            let is_taken = self.threads.get(&thread).is_some_and(|other| !other.frames.is_empty());
            Suspension { open, has_named_call, is_taken }.check(calls, thread)?;
        }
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
            (&Event::Suspend { thread: to, .. }, _) => {
                // What the new thread has had so far, such as a tick, was no call.
                if self.threads.contains_key(&to) {
                    self.end_lane(to, to.into(), host);
                }
                self.feed_lane(thread, context, None, event, host);
                // The calls take their scopes with them.
                while let Some(call) = self.lanes.last_of(thread).filter(|it| Some(it.number) > self.innermost(thread))
                {
                    self.lanes.remove(call);
                    self.lanes.add(Routed { thread: to, lane: to, ..call });
                }
            }
            (Event::ThreadEnd, _) => {
                while let Some(call) = self.lanes.last_of(thread) {
                    self.lanes.remove(call);
                    if call.lane != thread && self.threads.contains_key(&call.lane) {
                        self.end_lane(call.lane, context, host);
                    }
                }
                self.end_lane(thread, context, host);
            }
            _ => self.feed_lane(thread, context, None, event, host),
        }
    }

    fn innermost(&self, lane: ThreadId) -> Option<CallNumber> {
        self.threads.get(&lane)?.frames.last().map(|frame| frame.number)
    }

    /// The open call that began last on the thread.
    fn latest(&self, thread: ThreadId) -> Option<Routed> {
        let plain = self.innermost(thread).map(|number| Routed {
            thread,
            number,
            lane: thread,
            id: None,
            scope: None,
            opened: None,
        });
        plain.into_iter().chain(self.lanes.last_of(thread)).max_by_key(|call| call.number)
    }

    fn start(&mut self, context: Context, event: &Event<'_>, host: &mut dyn Host) {
        let thread = context.thread;
        let parent = context.parent.map_or_else(|| self.latest(thread), |id| self.lanes.get(id));
        let lane = match parent {
            Some(parent) if parent.thread == thread && self.innermost(parent.lane) == Some(parent.number) => {
                parent.lane
            }
            Some(parent) => self.fork(parent.lane, parent.number, parent.thread == thread),
            None if self.innermost(thread).is_none() => thread,
            None => self.fork(thread, 0, true),
        };
        let handed_on = parent.filter(|parent| parent.lane != lane).and_then(|parent| parent.opened);
        let scope = context.scope.or(parent.and_then(|parent| parent.scope)).or(handed_on);
        self.feed_lane(lane, context, scope, event, host);
        if context.call.is_some() || scope.is_some() || lane != thread {
            let opened = self.register.get_mut().scopes.opened_by(thread);
            self.lanes.add(Routed { thread, number: self.calls, lane, id: context.call, scope, opened });
        }
    }

    /// Makes a lane beneath the calls of another, up to the one with this number.
    fn fork(&mut self, from: ThreadId, parent: CallNumber, is_same_thread: bool) -> ThreadId {
        self.lanes.count += 1;
        // No host counts its threads that high.
        let id = ThreadId(u64::MAX - self.lanes.count);
        let mut lane = self.new_thread(id);
        if let Some(from) = self.threads.get(&from) {
            let around = from.frames.partition_point(|frame| frame.number <= parent);
            lane.frames.extend_from_slice(&from.frames[around.saturating_sub(Frame::INHERITED)..around]);
            (lane.inherited, lane.ledger.home) = (lane.frames.len(), from.ledger.home);
            (lane.contracts, lane.sequences) = (from.contracts.fork(parent), from.sequences.fork(parent));
            lane.activities = from.activities.fork(parent);
            let foreign = if is_same_thread { from.ledger.foreign_frames } else { around };
            lane.ledger.foreign_frames = foreign.saturating_sub(around - lane.inherited);
            // To a machine, another thread's call is a step of its own, whether or not its cause has returned by then.
            if is_same_thread {
                lane.machines = from.machines.fork(parent);
            }
            *self.lanes.borrowers.entry(lane.ledger.home).or_default() += 1;
        }
        self.threads.insert(id, Box::new(lane));
        id
    }

    fn move_innermost(&mut self, thread: ThreadId, from: ThreadId, host: &mut dyn Host) {
        let Some(frame) = self.threads.get_mut(&from).and_then(|from| from.frames.pop()) else { return };
        let id = self.fork(from, frame.number - 1, true);
        let Some(mut lane) = self.threads.remove(&id) else { return };
        if let Some(from) = self.threads.get_mut(&from) {
            let ThreadMonitor { frames, ledger, contracts, sequences, machines, activities, .. } = &mut *lane;
            let step = &mut Step::new(&self.linkage, &self.deadlines, host, ledger);
            from.contracts.hand_over(contracts, &self.contracts, frame.number, step);
            from.sequences.hand_over(sequences, &self.sequences, frame.number, step);
            from.machines.hand_over(machines, &self.machines, frame.number, step);
            from.activities.hand_over(activities, &self.activities, frame.number, step);
            frames.push(frame);
        }
        let plain = Routed { thread, number: frame.number, lane: id, id: None, scope: None, opened: None };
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
            self.end_lane(call.lane, context, host);
        }
    }

    fn end_lane(&mut self, lane: ThreadId, context: Context, host: &mut dyn Host) {
        // A thread may hand work on and end. Its scenarios then go on with that work.
        if self.lanes.borrowers.contains_key(&lane) {
            self.lanes.lingering.insert(lane);
            return;
        }
        let home = self.threads.get(&lane).map(|lane| lane.ledger.home).filter(|&home| home != lane);
        self.feed_stack(lane, context, &Event::ThreadEnd, host);
        let Some(home) = home else { return };
        if let Some(borrowers) = self.lanes.borrowers.get_mut(&home).filter(|borrowers| **borrowers > 1) {
            *borrowers -= 1;
        } else if self.lanes.borrowers.remove(&home).is_some() && self.lanes.lingering.remove(&home) {
            self.end_lane(home, context, host);
        }
    }

    /// Ends every thread and lane.
    pub(crate) fn end_threads(&mut self, host: &mut dyn Host) {
        let mut last = None;
        while let Some(&thread) =
            self.threads.range((last.map_or(Unbounded, Excluded), Unbounded)).next().map(|it| it.0)
        {
            self.feed(thread, &Event::ThreadEnd, host);
            last = Some(thread);
        }
    }
}
