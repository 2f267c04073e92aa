//! The asynchronous messages that one diagram's scenarios are waiting for, on whichever thread they come.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use base::event::{Object, ThreadId};
use compile::sequence::graph::{MessageId, Specs};
use compile::term::Term;
use ocl::Value;

use super::history::History;

/// A scenario and its parts on other threads go by the thread and serial number of the first.
pub(super) type GroupId = (ThreadId, u64);

/// The digest of values that only the host can compare.
const ANY: u64 = 0;

/// An asynchronous message that is due.
#[derive(Clone)]
pub(super) struct PendingMessage {
    pub serial: u64,
    pub message: MessageId,
    /// The scenario's variables when it became due.
    pub values: Vec<Value>,
}

/// What a scenario tells the board.
#[derive(Clone)]
pub(super) enum Change {
    /// It is about to post its first pending message, from the thread and the test of these names. The flag says
    /// that it began with an example's very literals.
    Open(Arc<str>, Option<Arc<str>>, bool),
    /// Some alternative has sent the message.
    Post(ThreadId, PendingMessage),
    /// Every alternative has.
    Confirm(ThreadId, u64),
    /// None that is still alive has.
    Withdraw(ThreadId, u64),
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
    message: MessageId,
    digest: u64,
    pub priority: Priority,
}

#[derive(Clone)]
pub(super) struct Posting {
    pub group: GroupId,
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
}

/// What a change means for a scenario's verdict.
pub(super) enum Effect {
    None,
    Held,
    OverLimit,
}

#[derive(Clone, Default)]
pub(super) struct Board {
    posted: u64,
    queue: BTreeMap<Key, Posting>,
    keys: BTreeMap<(GroupId, ThreadId, u64), Key>,
    groups: BTreeMap<GroupId, Group>,
    /// The calls that no pending message was waiting for, by the [`fingerprint`] of their values, each with its thread.
    strays: BTreeMap<(MessageId, u64), ThreadId>,
}

impl PendingMessage {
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
    pub fn note_stray(&mut self, call: (MessageId, u64), thread: ThreadId, limit: usize) {
        if self.strays.len() >= limit {
            self.strays.pop_first();
        }
        self.strays.insert(call, thread);
    }

    /// Whether another thread made the call that a posting waits for, at a time when nothing was waiting for it.
    pub fn came_early(&self, specs: &Specs, Posting { thread, pending, .. }: &Posting) -> bool {
        let values = fingerprint(specs, pending.message, |_, slot| pending.values[slot].clone());
        self.strays.get(&(pending.message, values)).is_some_and(|caller| caller != thread)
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
                _ = self.groups.insert(group, Group { thread, test, is_exact, history: None, running: 1 })
            }
            Change::Post(_, pending) if !self.groups.contains_key(&group) => dropped.push(Arc::new(pending)),
            Change::Post(_, pending) if self.queue.len() >= limit => {
                dropped.push(Arc::new(pending));
                self.remove(group, dropped);
                return Effect::OverLimit;
            }
            Change::Post(thread, pending) => {
                self.posted += 1;
                let digest = digest(specs, pending.message, |_, slot| pending.values[slot].clone());
                let key = Key {
                    message: pending.message,
                    digest,
                    priority: Priority { is_tentative: true, number: self.posted },
                };
                self.keys.insert((group, thread, pending.serial), key);
                self.queue.insert(key, Posting { group, thread, pending: Arc::new(pending) });
            }
            Change::Confirm(thread, serial) => {
                if let Some(key) = self.keys.get_mut(&(group, thread, serial))
                    && let Some(posting) = self.queue.remove(key)
                {
                    key.priority.is_tentative = false;
                    self.queue.insert(*key, posting);
                }
            }
            Change::Withdraw(thread, serial) => {
                let key = self.keys.remove(&(group, thread, serial));
                dropped.extend(key.and_then(|key| self.queue.remove(&key)).map(|posting| posting.pending));
            }
            Change::Held(history) => {
                let is_awaiting = self.keys_of(group).next().is_some();
                let Some(open) = self.groups.get_mut(&group) else { return Effect::None };
                open.running -= 1;
                open.history = history.or(open.history.take());
                if open.running == 0 && !is_awaiting {
                    self.groups.remove(&group);
                    return Effect::Held;
                }
            }
            Change::Failed => drop(self.remove(group, dropped)),
        }
        Effect::None
    }

    /// The first pending message past `after` that a call of the message with this digest can be.
    pub fn next(&self, message: MessageId, digest: u64, after: Option<Priority>) -> Option<(Key, Posting)> {
        let key = |digest, priority| Key { message, digest, priority };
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
                .filter(|(next, _)| next.message == message)
                .map(|(next, _)| next.digest),
            _ => (known == ANY).then_some(digest),
        };
        let heads = std::iter::successors(Some(ANY), following).filter_map(head);
        heads.min_by_key(|(key, _)| key.priority).map(|(key, posting)| (*key, posting.clone()))
    }

    /// Takes a pending message for a part that starts to run, unless another thread was quicker.
    pub fn take(&mut self, posting: &Posting) -> bool {
        let Some(key) = self.keys.remove(&(posting.group, posting.thread, posting.pending.serial)) else {
            return false;
        };
        self.queue.remove(&key);
        self.groups.entry(posting.group).and_modify(|group| group.running += 1);
        true
    }

    /// Takes some scenario that is still waiting, with the first message that it waits for.
    pub fn pop(&mut self, dropped: &mut Vec<Arc<PendingMessage>>) -> Option<(Group, Posting)> {
        let (&(group, ..), key) = self.keys.first_key_value()?;
        let posting = self.queue.get(key)?.clone();
        Some((self.remove(group, dropped)?, posting))
    }

    fn keys_of(&self, group: GroupId) -> impl Iterator<Item = (GroupId, ThreadId, u64)> + '_ {
        self.keys.range((group, ThreadId(0), 0)..=(group, ThreadId(u64::MAX), u64::MAX)).map(|(id, _)| *id)
    }

    fn remove(&mut self, group: GroupId, dropped: &mut Vec<Arc<PendingMessage>>) -> Option<Group> {
        for id in Vec::from_iter(self.keys_of(group)) {
            dropped
                .extend(self.keys.remove(&id).and_then(|key| self.queue.remove(&key)).map(|posting| posting.pending));
        }
        self.groups.remove(&group)
    }
}
