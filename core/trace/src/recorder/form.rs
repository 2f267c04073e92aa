//! What all the calls of one method from one call site have in common, so that a [tape](super::tape) need not repeat it.

use std::sync::Arc;

use base::event::{Call, Context, Datum, Event, Object, ObjectId, PlaceId, Sender, TaskId, ThreadId};
use base::host::Answer;
use base::types::{FieldId, MethodId, TypeId};

use super::tape::{Cursor, Heading, Tape};
use crate::{Asked, Moment};

/// Where a call is made, and what it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    pub method: MethodId,
    /// The receiver's type, unless the method is static.
    pub receiver: Option<TypeId>,
    /// The type whose code makes the call.
    pub caller: TypeId,
    /// See [`Call::declared`].
    pub declared: Option<TypeId>,
    pub place: Option<PlaceId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    pub(super) route: Route,
    pub(super) arity: usize,
    /// Its calls answer [`Asked::Caller`].
    pub(super) tells_caller: bool,
    pub(super) fields: Arc<[FieldId]>,
}

impl Form {
    /// The receiver's fields that each entry ends with.
    pub fn fields(&self) -> &[FieldId] {
        &self.fields
    }

    fn receiver(&self, id: u64) -> Option<Object> {
        self.route.receiver.map(|ty| Object { id: ObjectId(id), ty })
    }

    /// The call without its sender and arguments.
    pub(super) fn call(&self, receiver: u64) -> Call<'static> {
        let mut call = Call::new(self.route.method, self.receiver(receiver), &[]);
        (call.declared, call.place) = (self.route.declared, self.route.place);
        call
    }

    /// Reads the values of an entry.
    pub(super) fn moment(&self, thread: ThreadId, heading: Heading, cursor: &mut Cursor<'_>) -> Moment {
        let mut context = Context::from(thread);
        context.task = (heading.task != 0).then_some(TaskId(heading.task));
        let first @ (kind, ty, id) = cursor.value();
        let mut moment = if heading.is_return {
            Moment::new(context, &Event::Return(cursor.datum(first)))
        } else {
            let mut call = self.call(heading.receiver);
            call.sender = match kind {
                Tape::OBJECT => Sender::Object(Object { id: ObjectId(id), ty }),
                Tape::TYPE => Sender::Type(ty),
                _ => Sender::Type(self.route.caller),
            };
            let arguments = Vec::from_iter((0..self.arity).map(|_| next(cursor)));
            Moment::new(context, &Event::Call(call).with_arguments(&arguments))
        };
        if self.tells_caller && !heading.is_return {
            moment.answers.push(Asked::Caller, Answer::Type(self.route.caller));
        }
        for &field in &*self.fields {
            moment.answers.push(Asked::Field(self.receiver(heading.receiver), field), Answer::Value(next(cursor)));
        }
        moment
    }
}

fn next(cursor: &mut Cursor<'_>) -> Datum {
    let value = cursor.value();
    cursor.datum(value)
}
