//! What a trace holds, whichever encoding it came in.

use std::sync::Arc;

use base::event::{CallId, Context, Datum, Event, ObjectId, PlaceId, ScopeId, TaskId, ThreadId, Time};
use base::host::Answer;
use base::plan::Plan;
use base::table::Survey;
use base::types::{Origin, TypeDecl, TypeId};

use smallvec::SmallVec;

use crate::{Answers, Asked};

pub(crate) type Arguments = SmallVec<[Datum; 2]>;

/// One entry of a trace. Types and places are numbered from 0 in the order of their records.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(
    clippy::large_enum_variant,
    reason = "nearly every record is an event, and a box would cost each an allocation"
)]
pub enum Record {
    /// Says that only some calls were watched. A trace without it claims to hold every call that matters.
    Scope(Scope),
    /// The classes that the run's diagrams were read with.
    Survey(Arc<Survey>),
    Type(Arc<TypeDecl>),
    /// See [`Linkage::expect`](engine::Linkage::expect).
    Expect(String, Origin),
    Place(String),
    /// What was watched of a type, in a trace with a [`Scope`]. A type without this record was not watched.
    Watched(TypeId, Plan),
    /// See [`Linkage::cannot_watch`](engine::Linkage::cannot_watch).
    CannotWatch(TypeId, String),
    /// The host or the monitor failed, so events may be missing. See [`Monitor::fault`](engine::Monitor::fault).
    Fault(String),
    Event(Moment),
    /// The trace is whole.
    End,
}

impl Record {
    /// An event for a decoder to overwrite.
    #[inline]
    pub(crate) fn blank() -> Self {
        Self::Event(Moment::bare(Context::default(), Event::Tick, Arguments::new()))
    }

    /// Gives a call the place that its line named as text.
    pub(crate) fn set_place(&mut self, place: PlaceId) {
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
    /// Methods are declared with their annotations.
    pub annotations: bool,
    /// The tasks that were handed on in its calls were followed.
    pub tasks: bool,
}

/// An event, with what the host said about the program at the time.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    /// These eight are its [`Context`], spelt out since `thread` is part of the API.
    pub thread: ThreadId,
    pub time: Option<Time>,
    pub paused: u64,
    pub elsewhere: u64,
    pub task: Option<TaskId>,
    pub call: Option<CallId>,
    pub parent: Option<CallId>,
    pub scope: Option<ScopeId>,
    /// A call's arguments are kept beside it, since an event only borrows them.
    pub(crate) bare: Event<'static>,
    pub(crate) arguments: Arguments,
    pub answers: Answers,
    /// What [`Host::overlapped`](base::host::Host::overlapped) said, each time that it was asked.
    pub overlapped: Vec<(ObjectId, bool)>,
}

impl Moment {
    #[inline]
    pub fn new(context: impl Into<Context>, event: &Event<'_>) -> Self {
        Self::bare(context.into(), event.with_arguments(&[]), event.arguments().into())
    }

    #[inline]
    fn bare(context: Context, bare: Event<'static>, arguments: Arguments) -> Self {
        let Context { thread, time, paused, elsewhere, task, call, parent, scope, .. } = context;
        Self {
            thread,
            time,
            paused,
            elsewhere,
            task,
            call,
            parent,
            scope,
            bare,
            arguments,
            answers: Answers::default(),
            overlapped: Vec::new(),
        }
    }

    #[inline]
    pub fn context(&self) -> Context {
        let mut context = Context::from(self.thread);
        (context.time, context.call, context.parent, context.scope) = (self.time, self.call, self.parent, self.scope);
        (context.paused, context.elsewhere, context.task) = (self.paused, self.elsewhere, self.task);
        context
    }

    #[inline]
    pub fn event(&self) -> Event<'_> {
        match &self.bare {
            Event::Call(call) => Event::Call(call.with_arguments(&self.arguments)),
            other => other.with_arguments(&self.arguments),
        }
    }

    /// For a call, the class whose code has made it, if that is known.
    pub fn caller(&self) -> Option<TypeId> {
        let Event::Call(call) = &self.bare else { return None };
        call.sender.ty().or_else(|| {
            self.answers.iter().find_map(|entry| match entry {
                (Asked::Caller, Answer::Type(ty)) => Some(*ty),
                _ => None,
            })
        })
    }

    /// The arguments, the result or the exception.
    #[inline]
    pub(crate) fn values(&self) -> &[Datum] {
        match &self.bare {
            Event::Return(value) | Event::Throw(value) => std::slice::from_ref(value),
            _ => &self.arguments,
        }
    }

    pub(crate) fn values_mut(&mut self) -> &mut [Datum] {
        match &mut self.bare {
            Event::Return(value) | Event::Throw(value) => std::slice::from_mut(value),
            _ => &mut self.arguments,
        }
    }
}
