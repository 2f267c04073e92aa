//! What is due and by when, for every kind of spec.
//!
//! A deadline is reported once, by whichever comes first: a tick that is past it, or the late end of what it bounds.
//!
//! ```text
//! time     event             with `{<= 2 s}` on `quote`
//! 0 s      call quote        a deadline is set for 2 s
//! 2.01 s   tick              it has passed: a violation, with the stack of the thread that is late
//! 2.5 s    return of quote   it is settled, and found to have been reported
//! ```
//!
//! Its owner decides by the times alone whether it was late, so no verdict depends on whether the host ticks. The exception
//! is a stay in a state that may end unseen: that is late only if its [`Occupant`] is found there afterwards.

use std::collections::BTreeMap;
use std::sync::Arc;

use base::code::Code;
use base::event::{Context, Event, Object, PlaceId, ThreadId, Time};
use base::names::SpecId;
use base::types::MethodId;
use compile::duration::{Bounds, show};
use compile::state::VertexId;
use hashbrown::HashMap;
use parking_lot::Mutex;
use report::Data;

use super::{Details, FindingKey, FindingKind, Step};

/// When an event happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub time: Time,
    paused: u64,
    elsewhere: u64,
    thread: ThreadId,
}

/// How the time since a [`Stamp`] compares with its bounds, each with the nanoseconds that were counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    Within,
    Late(u64),
    Early(u64),
    /// It is late only with the time for which the host held other threads up.
    Unsure,
}

/// What the owner of a deadline keeps. It must be [settled](Step::settle) or [cancelled](Step::cancel).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Deadline {
    pub due: Time,
    number: u64,
}

/// The deadline that passes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NextDeadline {
    /// An [`Event::Tick`] with any later time reports it.
    pub time: Time,
    /// The thread that set it. At that tick, a question for the stack is about this thread.
    pub thread: ThreadId,
}

/// An object that may leave a state unseen, and that state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Occupant {
    pub object: Object,
    pub state: VertexId,
}

#[derive(Clone)]
struct Entry {
    occupant: Option<Occupant>,
    key: FindingKey,
    since: Time,
    message: Arc<str>,
    /// The rest of what a finding says, as it was when the deadline was set.
    details: Details,
    thread: ThreadId,
    place: Option<PlaceId>,
}

#[derive(Clone, Default)]
struct Queue {
    due: BTreeMap<Deadline, Entry>,
    /// Those that a tick has reported, and that their owners still have.
    reported: HashMap<Deadline, FindingKey>,
    count: u64,
}

#[derive(Default)]
pub(crate) struct Deadlines(Mutex<Queue>);

impl Clone for Deadlines {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().clone()))
    }
}

impl Deadlines {
    pub fn next(&self) -> Option<NextDeadline> {
        let queue = self.0.lock();
        queue.due.first_key_value().map(|(deadline, entry)| NextDeadline { time: deadline.due, thread: entry.thread })
    }

    fn take_passed(&self, now: Time) -> Option<(Deadline, Entry)> {
        let mut queue = self.0.lock();
        let (&deadline, _) = queue.passed(now).find(|(_, entry)| entry.occupant.is_none())?;
        let entry = queue.due.remove(&deadline)?;
        queue.reported.insert(deadline, entry.key);
        Some((deadline, entry))
    }

    fn first_occupied(&self, now: Time) -> Option<(Deadline, SpecId, Occupant)> {
        self.0.lock().passed(now).find_map(|(&deadline, entry)| Some((deadline, entry.key.spec, entry.occupant?)))
    }
}

impl Queue {
    fn passed(&self, now: Time) -> impl Iterator<Item = (&Deadline, &Entry)> {
        self.due.iter().take_while(move |(deadline, _)| deadline.due < now)
    }
}

impl Stamp {
    pub fn of(context: &Context) -> Option<Self> {
        let Context { paused, elsewhere, thread, .. } = *context;
        context.time.map(|time| Self { time, paused, elsewhere, thread })
    }

    /// When an upper bound that counts from here is over.
    pub fn due(self, bounds: &Bounds) -> Option<Time> {
        bounds.most.map(|most| Time(self.time.0.saturating_add(most)))
    }

    /// The nanoseconds from here on: without those for which the host held the program up, with those for which it may have
    /// held up only other threads, and with all.
    pub fn times_until(self, end: Self) -> [u64; 3] {
        let (running, paused) = (end.time.0.saturating_sub(self.time.0), end.paused.saturating_sub(self.paused));
        let elsewhere = end.elsewhere.saturating_sub(if end.thread == self.thread { self.elsewhere } else { 0 });
        [0, elsewhere.min(paused), paused].map(|more| running.saturating_add(more))
    }

    /// The time for which the host held the program up is held against neither bound.
    pub fn until(self, end: Self, bounds: &Bounds) -> Timing {
        let [running, longest, real] = self.times_until(end);
        match bounds.most {
            Some(most) if running > most => Timing::Late(running),
            _ if real < bounds.least => Timing::Early(real),
            Some(most) if longest > most => Timing::Unsure,
            _ => Timing::Within,
        }
    }
}

impl Timing {
    /// The code and the words of its violation, if it is one.
    pub fn violation(self, bounds: &Bounds) -> Option<(Code, Details)> {
        let (code, message, allowed, taken) = match self {
            Self::Within | Self::Unsure => return None,
            Self::Late(taken) => (Code::TooLate, &bounds.if_late, format!("at most {}", show(bounds.most?)), taken),
            Self::Early(taken) => (Code::TooEarly, &bounds.if_early, format!("at least {}", show(bounds.least)), taken),
        };
        Some((code, word(message, allowed, show(taken), Details::default())))
    }
}

fn word(message: &str, allowed: String, taken: String, details: Details) -> Details {
    let label = Some(format!("expected {allowed}, took {taken}"));
    let Data { expected, actual, .. } = Data::comparing([allowed], taken);
    let mut data = details.data;
    (data.expected, data.actual) = (expected, actual);
    Details { message: message.into(), label, data, ..details }
}

impl Step<'_> {
    /// When the current event happened, if the host says.
    #[inline]
    pub fn now(&self) -> Option<Stamp> {
        Stamp::of(&self.ledger.context)
    }

    /// Sets the deadline of an upper bound, if there is one. `details` has any notes and data that its finding should
    /// have, and `place` is where the program began what is bounded.
    /// Where one bound is for many methods, `method` keeps their findings apart.
    pub fn set_deadline(
        &mut self,
        bound: (SpecId, &Bounds),
        since: Stamp,
        start: (Option<MethodId>, Option<PlaceId>),
        details: Details,
    ) -> Option<Deadline> {
        self.set_deadline_for(None, bound, since, start, details)
    }

    /// The same, but with an occupant it is left to [`expire_stays`](Self::expire_stays).
    pub fn set_deadline_for(
        &mut self,
        occupant: Option<Occupant>,
        (spec, bounds): (SpecId, &Bounds),
        since: Stamp,
        (method, place): (Option<MethodId>, Option<PlaceId>),
        details: Details,
    ) -> Option<Deadline> {
        let due = since.due(bounds)?;
        let entry = Entry {
            occupant,
            key: FindingKey { method, ..FindingKey::new(FindingKind::Violation, spec, bounds.span, Code::TooLate) },
            since: since.time,
            message: bounds.if_late.clone(),
            details: Details { thread: Some(self.thread_name()), test: self.test(), ..details },
            thread: self.ledger.context.thread,
            place,
        };
        let mut queue = self.deadlines.0.lock();
        queue.count += 1;
        let deadline = Deadline { due, number: queue.count };
        queue.due.insert(deadline, entry);
        Some(deadline)
    }

    /// Whether the current event is past the deadline.
    #[inline]
    pub fn has_passed(&self, deadline: Deadline) -> bool {
        self.ledger.context.time.is_some_and(|now| deadline.due < now)
    }

    /// Ends a deadline, as what it bounds has ended. It says whether that was late, and has then been counted as a
    /// violation, now or at a tick.
    pub fn settle(&mut self, deadline: Deadline) -> bool {
        self.close(deadline, "")
    }

    /// Like [`settle`](Self::settle), but what it bounds has not ended, so its finding can only say how long that took so far.
    pub fn give_up(&mut self, deadline: Deadline) -> bool {
        self.close(deadline, "more than ")
    }

    fn close(&mut self, deadline: Deadline, prefix: &str) -> bool {
        let mut queue = self.deadlines.0.lock();
        let (entry, reported) = (queue.due.remove(&deadline), queue.reported.remove(&deadline));
        drop(queue);
        self.ledger.overdue.extend(reported);
        let late = entry.filter(|_| self.has_passed(deadline));
        late.map(|entry| self.report_late(deadline, entry, prefix, true)).is_some() || reported.is_some()
    }

    /// Ends a deadline that no longer holds. It says whether a tick has reported it all the same.
    pub fn cancel(&mut self, deadline: Deadline) -> bool {
        let mut queue = self.deadlines.0.lock();
        queue.due.remove(&deadline);
        queue.reported.remove(&deadline).is_some()
    }

    /// Like [`settle`](Self::settle), but only a tick can have shown that it was late.
    pub fn drop_unproven(&mut self, deadline: Deadline) -> bool {
        self.deadlines.0.lock().due.remove(&deadline);
        self.settle(deadline)
    }

    /// Reports the deadlines that have passed, at a tick or at the end of the run.
    #[cold]
    pub(crate) fn expire(&mut self, event: &Event<'_>) {
        let (Some(now), Some(first)) = (self.ledger.context.time, self.deadlines.next()) else { return };
        self.ledger.ticks_for = matches!(event, Event::Tick).then_some(first.thread);
        while let Some((deadline, entry)) = self.deadlines.take_passed(now) {
            let has_stack = self.ledger.ticks_for == Some(entry.thread);
            if self.work_on(entry.key.spec) {
                self.report_late(deadline, entry, "more than ", has_stack);
            }
        }
    }

    /// The same for those with an occupant, in the event's second phase. `doubt` looks at the object, and gives a message
    /// unless it is still in its state.
    #[cold]
    pub(crate) fn expire_stays(&mut self, doubt: impl Fn(&mut Self, SpecId, Occupant) -> Option<String>) {
        let Some(now) = self.ledger.context.time else { return };
        while let Some((deadline, spec, occupant)) = self.deadlines.first_occupied(now) {
            let is_checked = self.work_on(spec);
            let doubt = if is_checked { doubt(self, spec, occupant) } else { None };
            let mut queue = self.deadlines.0.lock();
            // Its owner may have ended it meanwhile.
            let Some(entry) = queue.due.remove(&deadline) else { continue };
            let key = if doubt.is_some() { entry.key.excused_by(Code::UncertainState) } else { entry.key };
            queue.reported.insert(deadline, key);
            drop(queue);
            if let Some(message) = doubt {
                self.find(key, |_| Details { message, thread: None, ..entry.details });
            } else if is_checked {
                let has_stack = self.ledger.ticks_for == Some(entry.thread);
                self.report_late(deadline, entry, "more than ", has_stack);
            }
        }
    }

    fn report_late(&mut self, deadline: Deadline, entry: Entry, prefix: &str, has_stack: bool) {
        let Entry { key, since, message, details, place, .. } = entry;
        self.find(key, |step| {
            let taken = step.ledger.context.time.map_or(0, |now| now.0.saturating_sub(since.0));
            let allowed = format!("at most {}", show(deadline.due.0 - since.0));
            let stack = Some(if has_stack && details.stack.is_none() { step.stack() } else { Vec::new() })
                .filter(|stack| !stack.is_empty());
            let start = || Vec::from_iter(place.and_then(|place| step.linkage.place(place)).map(String::from));
            let stack = Some(stack.unwrap_or_else(start));
            word(&message, allowed, format!("{prefix}{}", show(taken)), Details { stack, ..details })
        });
    }
}
