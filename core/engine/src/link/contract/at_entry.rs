//! Answers the questions of a `Call` that is fed late from what its filter read when the call began.

use base::event::{Datum, Object};
use base::host::{Answer, Question};
use base::types::Shape;
use ocl::filter::{Filter, Getter, Input, Way};

use crate::link::Linkage;

/// The values of a call that a filter has kept back.
pub struct AtEntry<'a> {
    pub receiver: Option<Object>,
    pub arguments: &'a [Datum],
    /// One for each reading of the filter's snapshot.
    pub snapshot: &'a [Datum],
}

impl AtEntry<'_> {
    pub fn object(&self, input: Input) -> Option<Object> {
        let datum = match input {
            Input::Receiver => return self.receiver,
            Input::Argument(index) => self.arguments.get(index)?,
            Input::Kept(index) => self.snapshot.get(index)?,
            Input::Result | Input::Fresh(_) => return None,
        };
        if let Datum::Object(object) = datum { Some(*object) } else { None }
    }

    /// `None` for a question that the filter did not put. Its answer has not changed, or cannot make a clause fail.
    pub fn answer(&self, filter: &Filter, question: &Question<'_>, linkage: &Linkage) -> Option<Answer> {
        let (asked, subject) = match *question {
            Question::Field { object, field } => (Getter::Field(field), object),
            Question::Query { receiver: &Datum::Object(it), method, arguments: [] } => {
                (Getter::Query(method), Some(it))
            }
            Question::Query { receiver: Datum::Null, method, arguments: [] } => (Getter::Query(method), None),
            Question::Contents { object, .. } => return self.contents(filter, object, linkage),
            _ => return None,
        };
        let at = filter.snapshot.iter().position(|reading| match &reading.way {
            Way::Own(getter) => *getter == asked && subject == self.receiver,
            Way::Static(getter) => *getter == asked,
            Way::ByClass { of, cases } => {
                subject == self.object(*of) && subject.is_some_and(|it| cases.contains(&(it.ty, asked)))
            }
            _ => false,
        })?;
        self.snapshot.get(at).cloned().map(Answer::Value)
    }

    /// A clause that has a filter only counts the elements, so nulls stand in for them.
    fn contents(&self, filter: &Filter, object: Object, linkage: &Linkage) -> Option<Answer> {
        let is_size = |way: &Way| matches!(*way, Way::Size { of, .. } if self.object(of) == Some(object));
        let at = filter.snapshot.iter().position(|reading| is_size(&reading.way))?;
        let Datum::Int(size, _) = *self.snapshot.get(at)? else { return None };
        let width = if linkage.types.ty(object.ty).shape == Some(Shape::Map) { 2 } else { 1 };
        Some(Answer::Values(vec![Datum::Null; width * usize::try_from(size).ok()?]))
    }
}
