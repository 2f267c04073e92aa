//! The objects that a guard which is written later would ask about: the arguments of the open calls, and the results of
//! the calls that those have made.
//!
//! A guard is checked at the first event of its operand, and not where its variable was set. So the fields of these
//! objects are recorded with every event nearby. That is dear, and so it is done only for the first calls at each place.

use std::sync::atomic::{AtomicU8, Ordering};

use base::event::{Datum, Event, Object, PlaceId, ThreadId};
use base::types::{MethodDecl, MethodId, ValueKind};
use engine::inspect::{self, Shards};
use engine::{Linkage, ThreadMonitor};
use hashbrown::HashMap;

/// How many calls of one method from one place bring their objects along.
const CALLS: u8 = 50;
/// An object stays for this many events, and counts in calls up to this many levels beneath the one that has it.
const EVENTS: u16 = 200;
const LEVELS: usize = 3;
/// The most objects at one event. The latest count.
const OBJECTS: usize = 12;
/// Places that share a counter only get fewer calls.
const COUNTERS: usize = 1 << 16;

struct Member {
    /// Of the call that has it.
    depth: usize,
    /// `None` marks a call whose result is to join.
    object: Option<Object>,
    events_left: u16,
}

impl Member {
    fn is_near(&self, depth: usize) -> bool {
        self.object.is_some() && self.events_left > 0 && depth <= self.depth + LEVELS
    }
}

pub(super) struct Company {
    calls: Box<[AtomicU8]>,
    /// Each thread's, in the order that they joined.
    members: Shards<HashMap<ThreadId, Vec<Member>>>,
}

fn has_objects(method: &MethodDecl) -> bool {
    method.parameters.iter().chain([&method.result]).any(|ty| ty.kind == ValueKind::Object)
}

impl Company {
    pub fn new() -> Self {
        Self { calls: (0..COUNTERS).map(|_| AtomicU8::new(0)).collect(), members: Shards::default() }
    }

    fn counter(&self, method: MethodId, place: Option<PlaceId>) -> &AtomicU8 {
        let parts = [method.owner.0, method.index, place.map_or(0, |place| place.0 + 1)];
        let mixed = parts.into_iter().fold(0, |all: u32, part| (all ^ part).wrapping_mul(0x9e37_79b1).rotate_left(15));
        &self.calls[mixed as usize % COUNTERS]
    }

    /// Whether the next such call would bring its objects along.
    pub fn admits(&self, method: MethodId, place: Option<PlaceId>, linkage: &Linkage) -> bool {
        has_objects(inspect::types(linkage).method(method))
            && self.counter(method, place).load(Ordering::Relaxed) < CALLS
    }

    /// Whether the thread's next event may have company.
    pub fn awaits(&self, thread: &ThreadMonitor) -> bool {
        let (id, depth) = (inspect::context(thread).thread, inspect::depth(thread));
        self.members.of(id.0).get(&id).is_some_and(|all| all.iter().any(|member| member.is_near(depth + 1)))
    }

    /// Takes an event that the monitor has yet to see, and gives the objects whose fields it is to have.
    pub fn at(&self, thread: &ThreadMonitor, event: &Event<'_>, linkage: &Linkage) -> Vec<Object> {
        let (id, open) = (inspect::context(thread).thread, inspect::depth(thread));
        let joining = |depth, value: &Datum| match *value {
            Datum::Object(object) if linkage.records(object.ty) => {
                Some(Member { depth, object: Some(object), events_left: EVENTS })
            }
            _ => None,
        };
        let mut threads = self.members.of(id.0);
        let mut members = threads.remove(&id).unwrap_or_default();
        members.retain(|member| member.depth <= open && member.events_left > 0);
        let (mut depth, mut stays) = (open, open);
        match event {
            Event::Call(call) => {
                (depth, stays) = (open + 1, open + 1);
                if self.admits(call.method, call.place, linkage) {
                    self.counter(call.method, call.place).fetch_add(1, Ordering::Relaxed);
                    members.push(Member { depth, object: None, events_left: EVENTS });
                    members.extend(call.arguments.iter().filter_map(|argument| joining(depth, argument)));
                }
            }
            Event::Return(result) => {
                stays = open.saturating_sub(1);
                let is_admitted = members.iter().any(|member| member.depth == open && member.object.is_none());
                members.extend(joining(stays, result).filter(|_| is_admitted));
            }
            Event::Throw(_) => stays = open.saturating_sub(1),
            Event::ThreadEnd => return Vec::new(),
            _ => depth = usize::MAX,
        }
        let mut objects = Vec::new();
        for member in members.iter_mut().rev().filter(|member| member.is_near(depth)) {
            member.events_left -= 1;
            objects.extend(member.object.filter(|object| objects.len() < OBJECTS && !objects.contains(object)));
        }
        members.retain(|member| (1..=stays).contains(&member.depth));
        if !members.is_empty() {
            threads.insert(id, members);
        }
        objects
    }
}
