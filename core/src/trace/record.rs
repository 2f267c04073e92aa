//! What a trace holds, whichever encoding it came in.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::Answers;
use crate::event::{Call, Datum, Event, ObjectId, PlaceId, ThreadId};
use crate::link::Plan;
use crate::types::{Origin, Survey, TypeDecl, TypeId};

/// One entry of a trace. Types and places are numbered from 0 in the order of their records.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Record {
    /// Says that only some calls were watched. A trace without it claims to hold every call that matters.
    Scope(Scope),
    /// The classes that the run's diagrams were read with.
    Survey(Arc<Survey>),
    Type(Arc<TypeDecl>),
    /// See [`Linkage::expect`](crate::Linkage::expect).
    Expect(String, Origin),
    Place(String),
    /// What was watched of a type, in a trace with a [`Scope`]. A type without this record was not watched.
    Watched(TypeId, Plan),
    /// See [`Linkage::cannot_watch`](crate::Linkage::cannot_watch).
    CannotWatch(TypeId, String),
    /// The host or the monitor failed, so events may be missing. See [`Monitor::fault`](crate::Monitor::fault).
    Fault(String),
    Event(Moment),
    /// The trace is whole.
    End,
}

impl Record {
    /// Gives a call the place that its line named as text.
    pub(super) fn set_place(&mut self, place: PlaceId) {
        if let Self::Event(Moment { bare: Event::Call(call), .. }) = self {
            call.place = Some(place);
        }
    }
}

/// What a recording looked out for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scope {
    /// The type names and patterns of its specs. One that means no type of the trace was never met in the run.
    pub names: Vec<String>,
    /// The patterns of the types whose every call was recorded.
    pub watch: Vec<String>,
    /// The patterns of the members whose values were left out.
    pub redact: Vec<String>,
}

/// An event, with what the host said about the program at the time.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    pub thread: ThreadId,
    /// A call's arguments are kept beside it, since an event only borrows them.
    pub(super) bare: Event<'static>,
    pub(super) arguments: Vec<Datum>,
    pub answers: Answers,
    /// What [`Host::overlapped`](crate::Host::overlapped) said, each time that it was asked.
    pub overlapped: Vec<(ObjectId, bool)>,
}

impl Moment {
    pub fn new(thread: ThreadId, event: &Event<'_>) -> Self {
        let mut arguments = Vec::new();
        let bare = match *event {
            Event::Call(ref call) => {
                arguments.extend_from_slice(call.arguments);
                Event::Call(with_arguments(call, &[]))
            }
            Event::Return(ref value) => Event::Return(value.clone()),
            Event::Throw(ref value) => Event::Throw(value.clone()),
            Event::Constructing(object) => Event::Constructing(object),
            Event::Waiting => Event::Waiting,
            Event::Woke => Event::Woke,
            Event::ThreadEnd => Event::ThreadEnd,
            Event::Collected(object) => Event::Collected(object),
            Event::Arm { handle, ref diagram, arguments: given } => {
                arguments.extend_from_slice(given);
                Event::Arm { handle, diagram: diagram.clone(), arguments: &[] }
            }
            Event::Disarm(handle) => Event::Disarm(handle),
            Event::RunEnd => Event::RunEnd,
        };
        Self { thread, bare, arguments, answers: Answers::default(), overlapped: Vec::new() }
    }

    pub fn event(&self) -> Event<'_> {
        match &self.bare {
            Event::Call(call) => Event::Call(with_arguments(call, &self.arguments)),
            Event::Arm { handle, diagram, .. } => {
                Event::Arm { handle: *handle, diagram: diagram.clone(), arguments: &self.arguments }
            }
            other => other.clone(),
        }
    }

    /// The arguments, the result or the exception.
    pub(super) fn values(&self) -> &[Datum] {
        match &self.bare {
            Event::Return(value) | Event::Throw(value) => core::slice::from_ref(value),
            _ => &self.arguments,
        }
    }

    pub(super) fn values_mut(&mut self) -> &mut [Datum] {
        match &mut self.bare {
            Event::Return(value) | Event::Throw(value) => core::slice::from_mut(value),
            _ => &mut self.arguments,
        }
    }
}

fn with_arguments<'a>(call: &Call<'_>, arguments: &'a [Datum]) -> Call<'a> {
    let Call { method, receiver, arguments: _, sender, declared, place, chained } = *call;
    Call { method, receiver, arguments, sender, declared, place, chained }
}
