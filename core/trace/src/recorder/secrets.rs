//! The redacted strings and objects that one thread has met in the calls that are still open.
//!
//! They stay hidden wherever they turn up, so a password does not come back as the argument of a nested call, or as
//! the contents of a `char[]`.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use base::event::{Datum, ObjectId};
use hashbrown::HashSet;

/// How many results are remembered. One long call, such as `main`, may be given any number of them.
const RESULTS: usize = 64;

/// A shorter secret is part of many a text by chance.
const QUOTABLE: usize = 3;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Secret {
    Text(Arc<str>),
    Object(ObjectId),
}

impl Secret {
    fn of(value: &Datum) -> Option<Self> {
        match value {
            Datum::Str(text) => Some(Self::Text(text.clone())),
            Datum::Object(object) => Some(Self::Object(object.id)),
            _ => None,
        }
    }
}

/// Each is kept with the depth of its call, which is 1 for the outermost.
#[derive(Default)]
pub(super) struct Secrets {
    met: BTreeMap<usize, HashSet<Secret>>,
    results: VecDeque<(usize, Secret)>,
}

impl Secrets {
    /// Whether the value is a secret, or a text that quotes one.
    pub fn has(&self, value: &Datum) -> bool {
        let results = || self.results.iter().map(|result| &result.1);
        let is_quoted = |secret: &Secret| match (secret, value) {
            (Secret::Text(secret), Datum::Str(text)) => secret.len() >= QUOTABLE && text.contains(&**secret),
            _ => false,
        };
        Secret::of(value).is_some_and(|secret| {
            self.met.values().any(|all| all.contains(&secret)) || results().any(|result| *result == secret)
        }) || (matches!(value, Datum::Str(_)) && self.met.values().flatten().chain(results()).any(is_quoted))
    }

    pub fn add(&mut self, value: &Datum, depth: usize) {
        if let Some(secret) = Secret::of(value) {
            self.met.entry(depth).or_default().insert(secret);
        }
    }

    pub fn add_result(&mut self, value: &Datum, depth: usize) {
        if let Some(secret) = Secret::of(value) {
            self.results.truncate(RESULTS - 1);
            self.results.push_front((depth, secret));
        }
    }

    /// A copy for the calls beneath this depth, which go on as a thread of their own. What the calls around them have met
    /// stays hidden until the outermost of them ends.
    pub fn beneath(&self, depth: usize) -> Self {
        let moved = |own: usize| own.saturating_sub(depth).max(1);
        let mut met = BTreeMap::<_, HashSet<_>>::new();
        self.met.iter().for_each(|(&own, all)| met.entry(moved(own)).or_default().extend(all.iter().cloned()));
        Self { met, results: self.results.iter().map(|(own, secret)| (moved(*own), secret.clone())).collect() }
    }

    /// Forgets those of the calls that have ended, and says whether any are left.
    pub fn unwind(&mut self, open: usize) -> bool {
        self.met.retain(|depth, _| (1..=open).contains(depth));
        self.results.retain(|&(depth, _)| depth <= open);
        !(self.met.is_empty() && self.results.is_empty())
    }
}
