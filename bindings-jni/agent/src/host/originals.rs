//! Finds the very string or box that a value came from, since a query may tell it from a copy.
//!
//! To the core these are values without ids. But it shares a string's text and never copies it, so the text's address
//! stands for the string. A box has only its number to go by, so a query is put to each box of that number at hand.
//!
//! The thread holds the originals of its open calls and of the current event. Those that it lets go of are remembered
//! weakly: once one is collected, nothing can tell it from a copy.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, LazyLock, Weak};

use jni::objects::{JObject, WeakRef};
use parking_lot::Mutex;
use seqwatch_core::{Answer, Datum, MethodId};

use super::LiveHost;
use super::arguments::own_box;
use crate::jvm::Result;

/// Up to this many originals, a search is quicker than an index.
const FEW: usize = 16;
/// How many boxes are remembered after the thread has let go of them.
const BOXES_KEPT: usize = 32;
/// How many boxes of one number are tried, from each end of those that are held.
const RIVALS: usize = 2;

/// The strings that the core has kept past their calls, which any thread may ask about.
static KEPT: LazyLock<[Mutex<Kept>; 16]> = LazyLock::new(Default::default);

#[derive(Default)]
struct Kept {
    /// The `Weak` keeps the address from being given to another text.
    by_address: HashMap<usize, (Weak<str>, WeakRef)>,
    /// The size at which to look for texts that the core has dropped.
    purge_at: usize,
}

fn kept(address: usize) -> &'static Mutex<Kept> {
    &KEPT[(address >> 6) % KEPT.len()]
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Text(usize),
    Box(u8, i64),
}

impl Key {
    fn of(datum: &Datum) -> Option<Self> {
        match datum {
            Datum::Str(text) => Some(Self::Text(Arc::as_ptr(text).addr())),
            _ => own_box(datum).map(|(tag, bits)| Self::Box(tag, bits)),
        }
    }
}

struct Original {
    key: Key,
    /// Its index in `SeqwatchSlots`.
    held: i32,
    text: Option<Arc<str>>,
}

/// One thread's.
#[derive(Default)]
pub(super) struct Originals {
    /// Their indices rise.
    all: Vec<Original>,
    /// By key, the positions of the first `indexed`.
    index: HashMap<Key, Vec<usize>>,
    indexed: usize,
    /// So many from the first on need no more remembering.
    remembered: usize,
    boxes: VecDeque<(Key, WeakRef)>,
    /// Which of the boxes of its number each value of the current query gets, and how many there are at most.
    choice: usize,
    choices: usize,
}

impl Originals {
    pub fn add(&mut self, datum: &Datum, held: i32) {
        let text = if let Datum::Str(text) = datum { Some(text.clone()) } else { None };
        self.all.extend(Key::of(datum).map(|key| Original { key, held, text }));
    }

    /// Forgets those that the thread no longer holds, from this index on.
    pub fn release(&mut self, held: i32) {
        while let Some(gone) = self.all.pop_if(|last| last.held >= held) {
            if self.indexed > self.all.len() {
                self.indexed = self.all.len();
                let positions = self.index.get_mut(&gone.key);
                if positions.is_some_and(|positions| positions.pop().is_some() && positions.is_empty()) {
                    self.index.remove(&gone.key);
                }
            }
        }
        self.remembered = self.remembered.min(self.all.len());
    }

    /// Where the thread holds originals of this key, latest first.
    fn find(&mut self, key: Key) -> Vec<i32> {
        if self.all.len() <= FEW {
            return self.all.iter().rev().filter(|it| it.key == key).map(|it| it.held).collect();
        }
        for position in std::mem::replace(&mut self.indexed, self.all.len())..self.all.len() {
            self.index.entry(self.all[position].key).or_default().push(position);
        }
        let positions = self.index.get(&key).map_or(&[][..], Vec::as_slice);
        let ends = positions.iter().rev().take(RIVALS).chain(positions.iter().take(RIVALS));
        ends.map(|&position| self.all[position].held).collect()
    }
}

impl<'local> LiveHost<'_, 'local> {
    /// If equal boxes give different answers, it is not known which of them the spec means.
    pub(super) fn query_originals(&mut self, on: &Datum, method: MethodId, arguments: &[Datum]) -> Result<Answer> {
        (self.holdings.originals.choice, self.holdings.originals.choices) = (0, 1);
        let first = self.careful_query(on, method, arguments);
        // Taking the answer out of its result and putting it back would cost a tenth of a check.
        if self.holdings.originals.choices <= 1 { first } else { self.try_other_choices(first?, on, method, arguments) }
    }

    #[cold]
    fn try_other_choices(
        &mut self,
        first: Answer,
        on: &Datum,
        method: MethodId,
        arguments: &[Datum],
    ) -> Result<Answer> {
        for choice in 1..self.holdings.originals.choices {
            self.holdings.originals.choice = choice;
            let agree = match (&first, self.careful_query(on, method, arguments)?) {
                // A query may make a new object each time.
                (Answer::Value(Datum::Object(_)), Answer::Value(Datum::Object(_))) => true,
                (Answer::Value(Datum::Real(one, _)), Answer::Value(Datum::Real(other, _))) => {
                    one.to_bits() == other.to_bits()
                }
                (_, withheld @ Answer::Withheld(_)) => return Ok(withheld),
                (Answer::Withheld(_), _) => true,
                (one, other) => *one == other,
            };
            if !agree {
                return Ok(Answer::NotRecorded);
            }
        }
        Ok(first)
    }

    pub(super) fn original_string(&mut self, text: &Arc<str>) -> Result<Option<JObject<'local>>> {
        let address = Arc::as_ptr(text).addr();
        if let Some(&held) = self.holdings.originals.find(Key::Text(address)).first() {
            return self.held(held).map(Some);
        }
        let string = kept(address).lock().by_address.get(&address).map(|(_, string)| string.clone());
        Ok(string.map(|string| string.upgrade_local(&self.jvm.env)).transpose()?.flatten())
    }

    pub(super) fn original_box(&mut self, tag: u8, bits: i64) -> Result<Option<JObject<'local>>> {
        let key = Key::Box(tag, bits);
        let mut rivals: Vec<JObject<'local>> = Vec::new();
        for held in self.holdings.originals.find(key) {
            let found = self.held(held)?;
            if rivals.iter().any(|rival| self.jvm.env.is_same_object(rival, &found).unwrap_or(false)) {
                self.jvm.env.delete_local_ref(found)?;
            } else {
                rivals.push(found);
            }
        }
        let originals = &mut self.holdings.originals;
        if rivals.is_empty() {
            let latest = originals.boxes.iter().rfind(|(known, _)| *known == key);
            return Ok(latest.map(|(_, found)| found.upgrade_local(&self.jvm.env)).transpose()?.flatten());
        }
        originals.choices = originals.choices.max(rivals.len());
        let chosen = rivals.swap_remove(originals.choice % rivals.len());
        rivals.into_iter().try_for_each(|other| self.jvm.env.delete_local_ref(other))?;
        Ok(Some(chosen))
    }

    /// Remembers the originals that the thread is about to let go of, and that the core may still pass to a query. The
    /// thread held `held` objects as the event began, and it lets go of some of those too if the event `ends_call`.
    pub fn end_event(&mut self, held: i32, ends_call: bool) -> Result<()> {
        let originals = &mut self.holdings.originals;
        let count = originals.all.len();
        let first = if ends_call {
            std::mem::replace(&mut originals.remembered, count)
        } else {
            originals.all.partition_point(|it| it.held < held)
        };
        for position in first..count {
            let Original { key, held, ref text } = self.holdings.originals.all[position];
            let text = text.as_ref().filter(|text| Arc::strong_count(text) > 1).map(Arc::downgrade);
            // Boxing a small whole number gives the same box every time.
            let is_shared = matches!(key, Key::Box(tag, -128..=127) if tag != b'F' && tag != b'D');
            if text.is_none() && (matches!(key, Key::Text(_)) || is_shared || position + BOXES_KEPT < count) {
                continue;
            }
            let object = self.held(held)?;
            let weak = self.jvm.env.new_weak_ref(&object)?;
            self.jvm.env.delete_local_ref(object)?;
            let Some(weak) = weak else { continue };
            if let (Key::Text(address), Some(text)) = (key, text) {
                let mut kept = kept(address).lock();
                if kept.by_address.len() > kept.purge_at {
                    kept.by_address.retain(|_, (text, _)| text.strong_count() > 0);
                    kept.purge_at = 2 * kept.by_address.len() + 4;
                }
                kept.by_address.insert(address, (text, weak));
            } else {
                let boxes = &mut self.holdings.originals.boxes;
                if boxes.len() == BOXES_KEPT {
                    boxes.pop_front();
                }
                boxes.push_back((key, weak));
            }
        }
        self.holdings.originals.release(held);
        Ok(())
    }
}
