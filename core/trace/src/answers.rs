//! The questions of one event with their answers, found by object, member and arguments.

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;

use base::event::{Datum, Object, Width};
use base::host::{Answer, Question};
use base::types::{FieldId, MethodId, TypeId};
use engine::{Linkage, inspect};
use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::{Array, SmallVec};

/// Up to this many answers, a search is quicker than a table.
const FEW: usize = 16;

/// A [`Question`] that owns its parts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Asked {
    Field(Option<Object>, FieldId),
    Query(Datum, MethodId, Vec<Datum>),
    Equals(Object, Object),
    Hash(Object),
    /// With the number of values at which the host could stop.
    Contents(Object, usize),
    Instances(TypeId, usize),
    Type(String),
    Caller,
    Stack,
    ThreadName,
    Test,
    Expected,
    Mocked,
    Copied(Object),
    Kept(Vec<Datum>),
}

impl Asked {
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(crate) fn new(question: &Question<'_>) -> Self {
        match *question {
            Question::Field { object, field } => Self::Field(object, field),
            Question::Query { receiver, method, arguments } => Self::Query(receiver.clone(), method, arguments.into()),
            Question::Equals(left, right) => Self::Equals(left, right),
            Question::Hash(object) => Self::Hash(object),
            Question::Contents { object, limit } => Self::Contents(object, limit),
            Question::Instances { ty, limit } => Self::Instances(ty, limit),
            Question::Type(name) => Self::Type(name.into()),
            Question::Caller => Self::Caller,
            Question::Stack => Self::Stack,
            Question::ThreadName => Self::ThreadName,
            Question::Test => Self::Test,
            Question::Expected => Self::Expected,
            Question::Mocked => Self::Mocked,
            Question::Copied(object) => Self::Copied(object),
            Question::Kept(objects) => Self::Kept(objects.into()),
            Question::Recall(_) => unreachable!("a host that records borrows no instance"),
            _ => crate::unstored(),
        }
    }

    pub fn question(&self) -> Question<'_> {
        match *self {
            Self::Field(object, field) => Question::Field { object, field },
            Self::Query(ref receiver, method, ref arguments) => Question::Query { receiver, method, arguments },
            Self::Equals(left, right) => Question::Equals(left, right),
            Self::Hash(object) => Question::Hash(object),
            Self::Contents(object, limit) => Question::Contents { object, limit },
            Self::Instances(ty, limit) => Question::Instances { ty, limit },
            Self::Type(ref name) => Question::Type(name),
            Self::Caller => Question::Caller,
            Self::Stack => Question::Stack,
            Self::ThreadName => Question::ThreadName,
            Self::Test => Question::Test,
            Self::Expected => Question::Expected,
            Self::Mocked => Question::Mocked,
            Self::Copied(object) => Question::Copied(object),
            Self::Kept(ref objects) => Question::Kept(objects),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// Most events have one or two, and then take no memory of their own.
    list: SmallVec<[(Asked, Answer); 2]>,
    /// Positions in the list, once it is long: a `forAll` asks about every element of a collection.
    index: Option<Box<(DefaultHashBuilder, HashTable<usize>)>>,
}

impl PartialEq for Answers {
    fn eq(&self, other: &Self) -> bool {
        self.list.len() == other.list.len() && self.list.iter().all(|entry| other.list.contains(entry))
    }
}

impl FromIterator<(Asked, Answer)> for Answers {
    fn from_iter<I: IntoIterator<Item = (Asked, Answer)>>(entries: I) -> Self {
        let mut answers = Self { list: SmallVec::from_iter(entries), index: None };
        answers.update_index();
        answers
    }
}

impl Answers {
    /// In the order asked.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &(Asked, Answer)> {
        self.list.iter()
    }

    /// The answer to this question, or to one that comes to the same: a query may go by any method that resolves to
    /// the same code, and a number from a spec has no size of its own.
    pub fn get(&self, question: &Question<'_>, linkage: &Linkage) -> Option<&Answer> {
        self.position(question, linkage).map(|at| self.at(at))
    }

    /// The usual question, if the search for it is short.
    #[inline(always)]
    pub(crate) fn of_field(&self, object: Option<Object>, field: FieldId) -> Option<&Answer> {
        let is_it = |asked: &Asked| matches!(*asked, Asked::Field(of, own) if own == field && of == object);
        for (asked, answer) in self.list.get(..FEW).unwrap_or(&self.list) {
            if is_it(asked) {
                return Some(answer);
            }
        }
        None
    }

    pub(crate) fn at(&self, position: usize) -> &Answer {
        &self.list[position].1
    }

    pub(crate) fn position(&self, question: &Question<'_>, linkage: &Linkage) -> Option<usize> {
        let Question::Query { receiver, method, arguments } = *question else {
            return self.find(question, PartialEq::eq).or_else(|| match *question {
                Question::Equals(left, right) => self.find(&Question::Equals(right, left), PartialEq::eq),
                _ => None,
            });
        };
        let same_code = |own: &MethodId, other: &MethodId| {
            let Datum::Object(object) = receiver else { return own == other };
            inspect::types(linkage).overrides(object.ty, *own, *other)
        };
        self.find(question, same_code).or_else(|| {
            let arguments: Vec<Datum> = arguments.iter().map(sized).collect();
            self.find(&Question::Query { receiver: &sized(receiver), method, arguments: &arguments }, same_code)
        })
    }

    /// The position of the first answer.
    pub(crate) fn find(
        &self,
        question: &Question<'_>,
        same_method: impl Fn(&MethodId, &MethodId) -> bool,
    ) -> Option<usize> {
        self.first(question, |&at| settles(&self.list[at], question, &same_method))
    }

    /// The position of another answer to the very query that is answered at `position`.
    pub(crate) fn other_reading(&self, position: usize) -> Option<usize> {
        let question = &self.list[position].0.question();
        let Question::Query { .. } = question else { return None };
        self.first(question, |&at| at != position && settles(&self.list[at], question, PartialEq::eq))
    }

    /// The positions of all the answers to the very query that is answered at `position`, in order.
    pub(crate) fn readings(&self, position: usize) -> Vec<usize> {
        let question = &self.list[position].0.question();
        let fits = |at: &usize| settles(&self.list[*at], question, PartialEq::eq);
        let mut all: Vec<usize> = match self.index.as_deref() {
            Some((hasher, table)) => table.iter_hash(hash(hasher, question)).copied().filter(fits).collect(),
            None => (0..self.list.len()).filter(fits).collect(),
        };
        all.sort_unstable();
        all.dedup();
        all
    }

    pub(crate) fn asked_at(&self, position: usize) -> &Asked {
        &self.list[position].0
    }

    fn first(&self, question: &Question<'_>, fits: impl Fn(&usize) -> bool) -> Option<usize> {
        match self.index.as_deref() {
            Some((hasher, table)) => table.iter_hash(hash(hasher, question)).copied().filter(fits).min(),
            None => (0..self.list.len()).find(fits),
        }
    }

    /// Gives its position.
    pub(crate) fn push(&mut self, asked: Asked, answer: Answer) -> usize {
        self.list.push((asked, answer));
        self.update_index();
        self.list.len() - 1
    }

    /// Sets the answer at a position that is the last so far, or at which an earlier event had one. A replay's events
    /// mostly ask about a field with a whole number, and then only the numbers are written.
    #[inline(always)]
    pub(crate) fn set_whole(&mut self, at: usize, of: Option<Object>, id: FieldId, number: i64, size: Width) {
        if at == self.list.len() {
            return append(&mut self.list, || (Asked::Field(of, id), Answer::Value(Datum::Int(number, size))));
        }
        match &mut self.list[at] {
            (Asked::Field(object, field), Answer::Value(Datum::Int(whole, width))) => {
                (*object, *field, *whole, *width) = (of, id, number, size);
            }
            other => *other = (Asked::Field(of, id), Answer::Value(Datum::Int(number, size))),
        }
    }

    /// The same for any answer.
    pub(crate) fn set(&mut self, at: usize, asked: Asked, answer: Answer) {
        self.list.truncate(at);
        self.list.push((asked, answer));
    }

    /// Ends the answers that have been set.
    #[inline(always)]
    pub(crate) fn end_at(&mut self, count: usize) {
        if self.list.len() > count || self.index.is_some() {
            self.list.truncate(count);
            self.index = None;
        }
        self.update_index();
    }

    #[inline(always)]
    fn update_index(&mut self) {
        if self.list.len() > FEW {
            self.extend_index();
        }
    }

    #[inline(never)]
    fn extend_index(&mut self) {
        let (hasher, table) = &mut **self.index.get_or_insert_default();
        let hash_at = |&at: &usize| hash(hasher, &self.list[at].0.question());
        for at in table.len()..self.list.len() {
            table.insert_unique(hash_at(&at), at, hash_at);
        }
    }

    pub(crate) fn take(&mut self) -> Vec<(Asked, Answer)> {
        std::mem::take(self).list.into_vec()
    }
}

/// Makes the item in its place. `push` makes it on the stack, and copying what has just been written stalls the processor.
#[inline(always)]
pub(crate) fn append<A: Array>(all: &mut SmallVec<A>, make: impl FnOnce() -> A::Item) {
    all.extend(std::iter::once_with(make));
}

/// A number without a size takes the size that a plain JSON number has.
fn sized(value: &Datum) -> Datum {
    match *value {
        Datum::Int(number, Width::Any) => Datum::Int(number, plain_width(number)),
        Datum::Real(number, Width::Any) => Datum::Real(number, Width::Bits64),
        _ => value.clone(),
    }
}

pub(crate) fn plain_width(number: i64) -> Width {
    if i32::try_from(number).is_ok() { Width::Bits32 } else { Width::Bits64 }
}

fn settles(
    (asked, answer): &(Asked, Answer),
    question: &Question<'_>,
    same_method: impl Fn(&MethodId, &MethodId) -> bool,
) -> bool {
    // A list that reached its limit may have been cut there, so it does not answer for a higher one.
    let enough = |then: usize, now: usize| now <= then || !matches!(answer, Answer::Values(all) if all.len() >= then);
    match (asked, question) {
        (Asked::Query(own_receiver, own_method, own), Question::Query { receiver, method, arguments }) => {
            identical(own_receiver, receiver)
                && own.len() == arguments.len()
                && own.iter().zip(*arguments).all(|(own, other)| identical(own, other))
                && same_method(own_method, method)
        }
        (Asked::Contents(own, then), Question::Contents { object, limit }) => own == object && enough(*then, *limit),
        (Asked::Instances(own, then), Question::Instances { ty, limit }) => own == ty && enough(*then, *limit),
        _ => asked.question() == *question,
    }
}

/// Unlike `==`, it finds a NaN again, and tells the two zeros apart.
pub(crate) fn identical(left: &Datum, right: &Datum) -> bool {
    match (left, right) {
        (Datum::Real(left, own), Datum::Real(right, other)) => left.to_bits() == right.to_bits() && own == other,
        _ => left == right,
    }
}

/// Leaves out what [`settles`] is lenient about: methods and limits.
fn hash(hasher: &DefaultHashBuilder, question: &Question<'_>) -> u64 {
    let state = &mut hasher.build_hasher();
    discriminant(question).hash(state);
    match *question {
        Question::Field { object, field } => (object, field).hash(state),
        Question::Query { receiver, arguments, .. } => {
            std::iter::once(receiver).chain(arguments).for_each(|value| hash_value(value, state));
        }
        Question::Equals(left, right) => (left, right).hash(state),
        Question::Hash(object) | Question::Copied(object) | Question::Contents { object, .. } => object.hash(state),
        Question::Instances { ty, .. } => ty.hash(state),
        Question::Type(name) => name.hash(state),
        _ => {}
    }
    state.finish()
}

fn hash_value(value: &Datum, state: &mut impl Hasher) {
    match value {
        Datum::Bool(truth) => truth.hash(state),
        Datum::Int(number, _) => number.hash(state),
        Datum::Real(number, _) => number.to_bits().hash(state),
        Datum::Char(code) => code.hash(state),
        Datum::Str(text) => text.hash(state),
        Datum::Object(object) => object.hash(state),
        _ => {}
    }
}
