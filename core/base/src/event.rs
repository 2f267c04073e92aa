//! What a host tells the monitor.

use std::sync::Arc;

use crate::types::{MethodId, TypeId};

pub use crate::types::{Object, ObjectId};

/// Chosen by the host, and never used for a second thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ThreadId(pub u64);

/// Chosen by the host, and not used for a second call while the first is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CallId(pub u64);

/// Chosen by the host, and not used for a second scope while the first is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(pub u64);

/// Chosen by the host, and not used for a second task until the first is [dropped](Event::DropTask).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TaskId(pub u64);

/// Nanoseconds since a moment that the host chooses. The core has no clock of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Time(pub u64);

/// Where and when an event happened. A [`ThreadId`] alone will do for a host whose calls nest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Context {
    pub thread: ThreadId,
    /// By a clock that stands still while the host holds the program up, to check it or at a debugger's stop.
    pub time: Option<Time>,
    /// For how many nanoseconds that clock has stood still so far. They count towards a lower bound, and no upper one.
    pub paused: u64,
    /// How much of that it stood still for other threads alone. This thread may have waited for them or not, so an upper
    /// bound that holds only without that time is inconclusive.
    pub elsewhere: u64,

    /// For the start of a call and for [`Event::HandOn`], the task that the thread is running. Without it, that is the task
    /// of the call around it. One that was never handed on belongs to nothing.
    pub task: Option<TaskId>,
    /// The call that the event starts, ends or is part of. Without it, that is the thread's latest call that is open.
    pub call: Option<CallId>,
    /// For the start of a call, the call that caused it, on any thread. Without it, that is the thread's latest call
    /// that is open. If it names none that is open, the call is beneath no other.
    pub parent: Option<CallId>,
    /// The scope that the event's findings belong to, and those of the calls beneath it.
    pub scope: Option<ScopeId>,
}

/// How a finding words the doubt that [`Context::elsewhere`] leaves.
pub const CROWDED: &str = "it is late only with the time that seqwatch spent on other threads";

impl From<ThreadId> for Context {
    #[inline]
    fn from(thread: ThreadId) -> Self {
        Self { thread, ..Self::default() }
    }
}

/// A line of the watched program, from `Linkage::declare_place`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PlaceId(pub u32);

/// The size that a number had in the program. Specs ignore it, but a number that is passed back to a query keeps it,
/// because a map with `Long` keys does not find an `Integer`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Width {
    /// Written or computed in a spec: the host picks the size.
    #[default]
    Any,
    Bits8,
    Bits16,
    Bits32,
    Bits64,
}

/// A value of the watched program.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// A value that the host left out: the watch plan did not ask for it, or a recording lacks it.
    Unknown,
    /// Also the result of a method without one.
    Null,
    Bool(bool),
    Int(i64, Width),
    Real(f64, Width),
    /// A code unit or code point. Specs see a string of one character.
    Char(u32),
    Str(Arc<str>),
    Object(Object),
}

/// Whose code made a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sender {
    /// The call was not seen where it was made. The monitor asks [`Question::Caller`](crate::host::Question::Caller) if it
    /// matters.
    #[default]
    Unknown,
    Object(Object),
    /// Code of this type that runs without an object: a static method, or a lambda that captures none.
    Type(TypeId),
}

impl Sender {
    /// The type whose code it is, if that is known.
    #[inline]
    pub fn ty(self) -> Option<TypeId> {
        match self {
            Self::Unknown => None,
            Self::Object(object) => Some(object.ty),
            Self::Type(ty) => Some(ty),
        }
    }
}

/// The start of a call.
///
/// The host reports one call once: an override that passes it to its supertype's method, a bridge, and a proxy that
/// forwards it all continue the same call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Call<'a> {
    /// The method that runs or, where the receiver has no code of its own (a lambda, a mock), the one it implements.
    pub method: MethodId,
    /// `None` for static methods and constructors.
    pub receiver: Option<Object>,
    /// One for each parameter.
    pub arguments: &'a [Datum],
    pub sender: Sender,
    /// The static type of the receiver where the call was made.
    pub declared: Option<TypeId>,
    /// Where the call was made.
    pub place: Option<PlaceId>,
    /// A constructor that another constructor of the same object called, or a proxy's call that a task is to make on the target.
    pub chained: bool,
}

impl<'a> Call<'a> {
    #[inline]
    pub fn new(method: MethodId, receiver: Option<Object>, arguments: &'a [Datum]) -> Self {
        Self { method, receiver, arguments, sender: Sender::Unknown, declared: None, place: None, chained: false }
    }

    /// The same call, with its arguments borrowed from elsewhere.
    #[inline]
    pub fn with_arguments<'b>(&self, arguments: &'b [Datum]) -> Call<'b> {
        let Self { method, receiver, arguments: _, sender, declared, place, chained } = *self;
        Call { method, receiver, arguments, sender, declared, place, chained }
    }

    /// The type that decides which specs apply: the receiver's, or else the method's owner.
    #[inline]
    pub fn target(&self) -> TypeId {
        self.receiver.map_or(self.method.owner, |receiver| receiver.ty)
    }
}

/// One step of one thread. A `Return` or `Throw` ends the thread's innermost open `Call`, unless its [`Context`] names one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event<'a> {
    Call(Call<'a>),
    /// A constructor returns its object.
    Return(Datum),
    /// The exception, as an object. `Null` is a call whose real end will not be reported, as of a coroutine that the host cannot follow.
    Throw(Datum),
    /// The innermost open call is a constructor, and its object exists from here on.
    Constructing(Object),
    /// The thread is about to wait on a monitor or condition, which gives up its lock.
    Waiting,
    /// The wait is over, and the thread holds the lock again.
    Woke,
    /// The thread has ended, or the run is ending under it.
    ThreadEnd,
    /// The object is gone. Any thread may say so.
    Collected(ObjectId),
    /// Lets a sequence diagram run one scenario, from the next call on any thread that can be its first message. The
    /// arguments are for its parameters, then its positions: see `Program::can_arm`. The
    /// host chooses the handle, and never uses it for a second scenario.
    Arm {
        handle: u64,
        diagram: Arc<str>,
        arguments: &'a [Datum],
    },
    /// Drops an armed scenario without a verdict, or forgets one that has ended.
    Disarm(u64),
    /// Starts a part of the run that gives its own report, such as a test. An event belongs to the scope that its
    /// [`Context`] names, or else to the innermost that its thread has opened. If the thread has none, and only one other
    /// thread has any, it belongs to the innermost of those.
    OpenScope {
        scope: ScopeId,
        name: Arc<str>,
    },
    /// Gives the scope's report as a notice. Any thread may say so, and the end of the run closes those that are left.
    CloseScope(ScopeId),
    /// The thread hands work to an executor, another thread or a coroutine. The task belongs to the scenarios and activities
    /// that the thread is in, and so do the calls whose [`Context`] names it.
    HandOn(TaskId),
    /// The task will not run again. Any thread may say so.
    DropTask(TaskId),
    /// A coroutine suspends. So many of the thread's innermost open calls leave it, and go on as a new thread with this id.
    /// The host gives that id to all further events of those calls and beneath them, wherever they run, and then ends it.
    Suspend {
        calls: usize,
        thread: ThreadId,
    },
    /// Nothing has happened but that time has passed. It reports the deadlines that are over: see `Monitor::next_deadline`.
    Tick,
    /// The last event of a run, after the end of every thread.
    RunEnd,
}

impl<'a> Event<'a> {
    /// Those of a call, or of a diagram that is armed.
    pub fn arguments(&self) -> &'a [Datum] {
        match self {
            Self::Call(Call { arguments, .. }) | Self::Arm { arguments, .. } => arguments,
            _ => &[],
        }
    }

    /// The same event, with its arguments borrowed from elsewhere. That lets a host keep an event.
    pub fn with_arguments<'b>(&self, arguments: &'b [Datum]) -> Event<'b> {
        match *self {
            Self::Call(ref call) => Event::Call(call.with_arguments(arguments)),
            Self::Return(ref value) => Event::Return(value.clone()),
            Self::Throw(ref value) => Event::Throw(value.clone()),
            Self::Constructing(object) => Event::Constructing(object),
            Self::Waiting => Event::Waiting,
            Self::Woke => Event::Woke,
            Self::ThreadEnd => Event::ThreadEnd,
            Self::Collected(object) => Event::Collected(object),
            Self::Arm { handle, ref diagram, .. } => Event::Arm { handle, diagram: diagram.clone(), arguments },
            Self::Disarm(handle) => Event::Disarm(handle),
            Self::OpenScope { scope, ref name } => Event::OpenScope { scope, name: name.clone() },
            Self::CloseScope(scope) => Event::CloseScope(scope),
            Self::HandOn(task) => Event::HandOn(task),
            Self::DropTask(task) => Event::DropTask(task),
            Self::Suspend { calls, thread } => Event::Suspend { calls, thread },
            Self::Tick => Event::Tick,
            Self::RunEnd => Event::RunEnd,
        }
    }
}

/// What decides whether an [`Event::Suspend`] is in order.
pub struct Suspension {
    /// How many calls are open on its thread.
    pub open: usize,
    /// One of those has an id or a parent.
    pub has_named_call: bool,
    /// The thread that they would go on as is there already.
    pub is_taken: bool,
}

impl Suspension {
    /// Says why so many calls cannot go on as this thread, if they cannot.
    pub fn check(self, calls: usize, thread: ThreadId) -> Result<(), String> {
        if self.has_named_call {
            Err("a thread cannot suspend while it has an open call with an id or a parent: end the calls by their ids"
                .into())
        } else if !(1..=self.open).contains(&calls) {
            Err(format!("cannot suspend {calls} of the thread's calls, as it has {} open", self.open))
        } else if self.is_taken {
            Err(format!("suspended calls go on as a new thread, and the thread {} is in use", thread.0))
        } else {
            Ok(())
        }
    }
}

/// Says what is wrong with the ids of calls that come with an event, if anything is.
pub fn check_call_id(context: &Context, event: &Event<'_>, is_open: impl Fn(CallId) -> bool) -> Result<(), String> {
    let is_of_call =
        matches!(event, Event::Return(_) | Event::Throw(_) | Event::Constructing(_) | Event::Waiting | Event::Woke);
    match (event, context.call) {
        (Event::Call(_), Some(id)) if is_open(id) => Err(format!("a call with the id {} is open already", id.0)),
        (Event::Call(_), _) => Ok(()),
        _ if context.parent.is_some() => Err("only the start of a call has a parent".into()),
        (_, Some(_)) if !is_of_call => Err("this event is part of no call, so it has no id".into()),
        (_, Some(id)) if !is_open(id) => Err(format!("no open call has the id {}", id.0)),
        _ => Ok(()),
    }
}
