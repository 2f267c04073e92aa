//! The asynchronous messages that one diagram's scenarios are waiting for, on whichever thread they come.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::Arc;

use base::event::{Object, ThreadId};
use base::types::ObjectId;
use compile::sequence::graph::{MessageId, Specs};
use compile::term::Term;
use ocl::Value;

use super::history::History;
use super::scenario;
use super::timers::Timer;
use crate::frame::Deadline;

/// A scenario and its parts on other threads go by the key of the first.
pub(super) type GroupId = scenario::Key;

/// How many of a scenario's messages are looked at to find one that must come first. It keeps a long loop linear.
const RIVALS: usize = 256;

/// The digest of values that only the host can compare.
const ANY: u64 = 0;

/// An asynchronous message that is due.
#[derive(Clone)]
pub(super) struct PendingMessage {
    pub serial: u64,
    pub message: MessageId,
    /// The scenario's variables when it became due.
    pub values: Vec<Value>,
    pub timers: Vec<Timer>,
    pub deadline: Option<Deadline>,
}

/// What a scenario tells the board.
#[derive(Clone)]
pub(super) enum Change {
    /// It is about to post its first pending message, from the thread and the test of these names. The flag says
    /// that it began with an example's very literals.
    Open(Arc<str>, Option<Arc<str>>, bool),
    /// It has handed a task on.
    HandedOn,
    /// Some alternative of this part has sent the message, on this thread.
    Post(scenario::Key, ThreadId, PendingMessage),
    /// Every alternative has.
    Confirm(scenario::Key, u64),
    /// None that is still alive has.
    Withdraw(scenario::Key, u64),
    /// A part has come to its end.
    Held(Option<History>),
    Failed,
}

/// Among the pending messages that a call can be, the confirmed come first, and then the oldest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Priority {
    is_tentative: bool,
    number: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    /// Each posting is in the queue twice: among those of all scenarios, and among its own.
    among: Option<GroupId>,
    message: MessageId,
    digest: u64,
    pub priority: Priority,
}

#[derive(Clone)]
pub(super) struct Posting {
    pub group: GroupId,
    part: scenario::Key,
    pub thread: ThreadId,
    pub pending: Arc<PendingMessage>,
}

#[derive(Clone)]
pub(super) struct Group {
    pub thread: Arc<str>,
    pub test: Option<Arc<str>>,
    pub is_exact: bool,
    pub history: Option<History>,
    /// The parts that are running on some thread.
    running: usize,
    has_tasks: bool,
    /// A message in a `strict` that was given a call which may have been another scenario's.
    guessed: Option<MessageId>,
}

/// What a change means for a scenario's verdict.
pub(super) enum Effect {
    None,
    Held,
    /// It would have held, but the order of this message is not known.
    Guessed(MessageId),
    OverLimit,
}

#[derive(Clone, Default)]
pub(super) struct Board {
    posted: u64,
    queue: BTreeMap<Key, Posting>,
    keys: BTreeMap<(GroupId, scenario::Key, u64), Key>,
    /// The scenarios that have ended in a failure, while their tasks may still run.
    failed: BTreeSet<GroupId>,
    groups: BTreeMap<GroupId, Group>,
    /// Each with its thread.
    strays: BTreeMap<Stray, ThreadId>,
}

/// A call that no pending message was waiting for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stray {
    pub message: MessageId,
    /// Their [`fingerprint`].
    pub values: u64,
    pub receiver: Option<ObjectId>,
    /// The scenario whose task made it.
    pub cause: Option<GroupId>,
}

impl PendingMessage {
    /// The object that the call must go to, if its lifeline has one yet.
    pub fn receiver(&self, specs: &Specs) -> Option<ObjectId> {
        self.values[specs.messages[self.message].to].as_object().map(|object| object.id)
    }

    /// The objects that may be asked about when the call comes.
    pub fn for_each_object(&self, specs: &Specs, visit: &mut dyn FnMut(Object)) {
        let variables = specs.diagrams[specs.messages[self.message].diagram].variables.iter().zip(&self.values);
        variables.filter(|(variable, _)| variable.is_read).for_each(|(_, value)| value.for_each_object(visit));
    }
}

/// The same for equal lists of a message's `=` arguments, unless either is [`ANY`]. It lets a call find its pending message
/// without looking at the others.
pub(super) fn digest(specs: &Specs, message: MessageId, value: impl Fn(usize, usize) -> Value) -> u64 {
    let mix = |digest: u64, word: u64| (digest ^ word).wrapping_mul(0x0100_0000_01b3).rotate_left(23);
    let mut digest = 1;
    for (at, check) in specs.messages[message].arguments.iter().enumerate() {
        let Term::Awaited(slot, _) = check else { continue };
        digest = match value(at, *slot) {
            Value::Int(number, _) => mix(digest, number as u64),
            Value::Bool(truth) => mix(digest, truth.into()),
            Value::Char(code) => mix(digest, code.into()),
            Value::Str(text) => text.chars().fold(digest, |digest, next| mix(digest, next.into())),
            _ => return ANY,
        };
    }
    digest.max(ANY + 1)
}

/// Like a digest, with objects taken by identity.
pub(super) fn fingerprint(specs: &Specs, message: MessageId, value: impl Fn(usize, usize) -> Value) -> u64 {
    digest(specs, message, |at, slot| {
        let value = value(at, slot);
        value.as_object().map_or(value, |object| Value::from(object.id.0 as i64))
    })
}

impl Board {
    pub fn note_stray(&mut self, call: Stray, thread: ThreadId, limit: usize) {
        if self.strays.len() >= limit {
            self.strays.pop_first();
        }
        self.strays.insert(call, thread);
    }

    /// The first of the strays that would have been the pending message.
    fn strays_like(&self, specs: &Specs, pending: &PendingMessage) -> impl Iterator<Item = (&Stray, &ThreadId)> {
        let (message, receiver) = (pending.message, pending.receiver(specs));
        let values = fingerprint(specs, message, |_, slot| pending.values[slot].clone());
        let is_like = move |(it, _): &(&Stray, _)| {
            (it.message, it.values) == (message, values) && (receiver.is_none() || it.receiver == receiver)
        };
        self.strays.range(Stray { message, values, receiver, cause: None }..).take_while(is_like).take(RIVALS)
    }

    /// Whether another thread made the call that a posting waits for, at a time when nothing was waiting for it.
    pub fn came_early(&self, specs: &Specs, Posting { group, thread, pending, .. }: &Posting) -> bool {
        let mut like = self.strays_like(specs, pending);
        like.any(|(stray, caller)| caller != thread && stray.cause.is_none_or(|cause| cause == *group))
    }

    /// Whether another scenario's task made that call when it was not due there, as one that works off a batch does.
    pub fn came_in_batch(&self, specs: &Specs, Posting { pending, .. }: &Posting) -> bool {
        let mut like = self.strays_like(specs, pending);
        specs.messages[pending.message].order.is_none() && like.any(|(stray, _)| stray.cause.is_some())
    }

    /// The pending messages that leave the board go to `dropped`, to be unpinned once it is unlocked.
    pub fn apply(
        &mut self,
        group: GroupId,
        change: Change,
        (specs, limit): (&Specs, usize),
        dropped: &mut Vec<Arc<PendingMessage>>,
    ) -> Effect {
        match change {
            Change::Open(thread, test, is_exact) => {
                _ = self.groups.insert(
                    group,
                    Group { thread, test, is_exact, history: None, running: 1, has_tasks: false, guessed: None },
                )
            }
            Change::HandedOn => _ = self.groups.entry(group).and_modify(|group| group.has_tasks = true),
            Change::Post(.., pending) if !self.groups.contains_key(&group) => dropped.push(Arc::new(pending)),
            Change::Post(.., pending) if self.keys.len() >= limit => {
                dropped.push(Arc::new(pending));
                self.remove(group, dropped);
                return Effect::OverLimit;
            }
            Change::Post(part, thread, pending) => {
                self.posted += 1;
                let digest = digest(specs, pending.message, |_, slot| pending.values[slot].clone());
                let key = Key {
                    among: None,
                    message: pending.message,
                    digest,
                    priority: Priority { is_tentative: true, number: self.posted },
                };
                self.insert(key, Posting { group, part, thread, pending: Arc::new(pending) });
            }
            Change::Confirm(part, serial) => {
                if let Some((mut key, posting)) = self.extract((group, part, serial)) {
                    key.priority.is_tentative = false;
                    self.insert(key, posting);
                }
            }
            Change::Withdraw(part, serial) => {
                dropped.extend(self.extract((group, part, serial)).map(|it| it.1.pending))
            }
            Change::Held(history) => {
                let is_awaiting = self.keys_of(group).next().is_some();
                let Some(open) = self.groups.get_mut(&group) else { return Effect::None };
                open.running -= 1;
                open.history = history.or(open.history.take());
                if open.running == 0 && !is_awaiting {
                    return self.groups.remove(&group).and_then(|it| it.guessed).map_or(Effect::Held, Effect::Guessed);
                }
            }
            Change::Failed => {
                self.remove(group, dropped);
                if self.failed.insert(group) && self.failed.len() > limit {
                    self.failed.pop_first();
                }
            }
        }
        Effect::None
    }

    /// The first pending message past `after` that a call of the message with this digest can be, of one scenario or of any.
    pub fn next(
        &self,
        among: Option<GroupId>,
        message: MessageId,
        digest: u64,
        after: Option<Priority>,
    ) -> Option<(Key, Posting)> {
        let key = |digest, priority| Key { among, message, digest, priority };
        let (first, last) =
            (Priority { is_tentative: false, number: 0 }, Priority { is_tentative: true, number: u64::MAX });
        let head = |digest| {
            self.queue
                .range((Bound::Excluded(key(digest, after.unwrap_or(first))), Bound::Included(key(digest, last))))
                .next()
        };
        let following = |&known: &u64| match digest {
            ANY => self
                .queue
                .range(key(known, last)..)
                .next()
                .filter(|(next, _)| (next.among, next.message) == (among, message))
                .map(|(next, _)| next.digest),
            _ => (known == ANY).then_some(digest),
        };
        let heads = std::iter::successors(Some(ANY), following).filter_map(head);
        heads.min_by_key(|(key, _)| key.priority).map(|(key, posting)| (*key, posting.clone()))
    }

    pub fn has_failed(&self, group: GroupId) -> bool {
        self.failed.contains(&group)
    }

    pub fn has_tasks(&self, group: GroupId) -> bool {
        self.groups.get(&group).is_some_and(|group| group.has_tasks)
    }

    pub fn group(&self, group: GroupId) -> Option<Group> {
        self.groups.get(&group).cloned()
    }

    /// A message of the same scenario that is still due, and that a `strict` puts before this one.
    pub fn overtaken(&self, specs: &Specs, key: Key, posting: &Posting) -> Option<MessageId> {
        let own = Some(&specs.messages[key.message]).filter(|message| message.order.is_some())?;
        let rivals = self.keys_of(posting.group).take(RIVALS).map(|id| self.keys[&id]);
        let mut rivals = rivals.filter(|rival| !rival.priority.is_tentative);
        let first = rivals
            .find(|rival| specs.messages[rival.message].precedes(own, rival.priority.number < key.priority.number));
        first.map(|rival| rival.message)
    }

    /// Takes a pending message for a part that starts to run, unless another thread was quicker. `is_guess` says that nothing
    /// ties the call to the scenario, which leaves the order of a `strict` open if others wait too, or the call is early.
    pub fn take(&mut self, specs: &Specs, key: Key, posting: &Posting, is_guess: bool) -> bool {
        let is_open = is_guess
            && specs.messages[key.message].order.is_some()
            && (self.groups.len() > 1 || self.overtaken(specs, key, posting).is_some());
        let is_taken = self.extract((posting.group, posting.part, posting.pending.serial)).is_some();
        if let Some(group) = self.groups.get_mut(&posting.group).filter(|_| is_taken) {
            group.running += 1;
            group.guessed = group.guessed.or(is_open.then_some(key.message));
        }
        is_taken
    }

    fn insert(&mut self, key: Key, posting: Posting) {
        self.keys.insert((posting.group, posting.part, posting.pending.serial), key);
        self.queue.insert(Key { among: Some(posting.group), ..key }, posting.clone());
        self.queue.insert(key, posting);
    }

    fn extract(&mut self, id: (GroupId, scenario::Key, u64)) -> Option<(Key, Posting)> {
        let key = self.keys.remove(&id)?;
        self.queue.remove(&Key { among: Some(id.0), ..key });
        self.queue.remove_entry(&key)
    }

    /// Takes some scenario that is still waiting, with the first message that it waits for.
    pub fn pop(&mut self, dropped: &mut Vec<Arc<PendingMessage>>) -> Option<(Group, Posting)> {
        let (&(group, ..), key) = self.keys.first_key_value()?;
        let posting = self.queue.get(key)?.clone();
        Some((self.remove(group, dropped)?, posting))
    }

    fn keys_of(&self, group: GroupId) -> impl Iterator<Item = (GroupId, scenario::Key, u64)> + '_ {
        self.keys
            .range((group, (ThreadId(0), 0), 0)..=(group, (ThreadId(u64::MAX), u64::MAX), u64::MAX))
            .map(|(id, _)| *id)
    }

    fn remove(&mut self, group: GroupId, dropped: &mut Vec<Arc<PendingMessage>>) -> Option<Group> {
        for id in Vec::from_iter(self.keys_of(group)) {
            dropped.extend(self.extract(id).map(|(_, posting)| posting.pending));
        }
        self.groups.remove(&group)
    }
}
