//! What the monitor may ask of the program that it watches.

use crate::event::{Datum, Object, ObjectId};
use crate::source::Span;
use crate::types::{FieldId, MethodId, TypeId};

/// A live program, a recording, or callbacks in another language.
///
/// Questions are asked on the event's own thread, while the program waits, and with no lock of the monitor held. A
/// host may declare types while it answers. Calls that it makes to answer are not events.
pub trait Host {
    fn ask(&mut self, question: &Question<'_>) -> Answer;

    /// The monitor will ask about this object at a later event, so the host should keep it alive until the matching
    /// [`unpin`](Self::unpin), which may come from another thread. Pins are counted.
    fn pin(&mut self, _object: ObjectId) {}

    fn unpin(&mut self, _object: ObjectId) {}

    /// The questions that follow belong to one evaluation of an expression.
    fn begin_expression(&mut self) {}

    /// Whether the thread's stack has room for an expression to recurse once more, if the host can tell.
    fn has_stack_left(&self) -> Option<bool> {
        None
    }

    /// How careful the host must be with the program's code, for the questions that follow.
    fn set_caution(&mut self, _caution: Caution) {}

    /// A clause has failed, and the monitor `saw` another thread in a call on the object, or did not. Timing decides
    /// that, so a recording keeps it and a replay hands it back.
    fn overlapped(&mut self, _object: ObjectId, saw: bool) -> bool {
        saw
    }

    /// For a `Call` that a filter has kept back, what the monitor's clock of visits said when the call really began.
    fn began(&self) -> Option<u64> {
        None
    }

    /// A clause looks into this object, which is not its receiver. A host that can tell when other threads change such
    /// objects says so in [`overlapped`](Self::overlapped) from now on.
    fn follow(&mut self, _object: Object) {}

    /// Whether a call that fits the program's `beneath` of this number is open around the current one. The monitor
    /// knows, and answers before the question gets to the host, so a host leaves this as it is.
    fn is_beneath(&self, _pattern: usize) -> Option<bool> {
        None
    }

    /// An expression has failed. A host that wants the value of each of its parts gives `dissect` a host to ask.
    fn offer_parts(&mut self, _dissect: &mut dyn FnMut(&mut dyn Host) -> Dissection) {}
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Question<'a> {
    /// A field's [`Value`](Answer::Value). A static field has no object.
    Field { object: Option<Object>, field: FieldId },
    /// The [`Value`](Answer::Value) that a method returns. The receiver is `Null` for a static method, and may be a
    /// string or a number.
    Query { receiver: &'a Datum, method: MethodId, arguments: &'a [Datum] },
    /// Whether two distinct objects are equal in the program's own sense, as a `Bool`.
    Equals(Object, Object),
    /// An `Int` that equal objects share. Only asked to keep operations on large collections linear.
    Hash(Object),
    /// The [`Values`](Answer::Values) in an object that has a [`Shape`](crate::types::Shape). The host may stop at `limit`.
    Contents { object: Object, limit: usize },
    /// The live instances of a type and its subtypes, as [`Values`](Answer::Values). The host may stop at `limit`.
    Instances { ty: TypeId, limit: usize },
    /// The [`Type`](Answer::Type) of this qualified name, which the host declares now if it can. Where several
    /// types have the name, it is the one that the code of the current call would mean.
    Type(&'a str),
    /// The [`Type`](Answer::Type) whose code made the current call.
    Caller,
    /// The thread's stack, innermost frame first, as [`Values`](Answer::Values) that are strings.
    Stack,
    /// The thread's name, as a string.
    ThreadName,
    /// The name of the test that is running, as a string, or `Null` if none is or it cannot be told which.
    Test,
    /// Whether a test expects the exception that the current call is throwing, as a `Bool`. As a call starts, it is
    /// whether a test may expect one.
    Expected,
    /// How many calls mocks have answered on this thread, watched or not, as an `Int`. A call that is starting is not
    /// among them. No answer counts as none.
    Mocked,
    /// Whether the object is a clone or was deserialized, as a `Bool`.
    Copied(Object),
    /// As the run ends, whether the program still uses each of these objects, as [`Values`](Answer::Values) that are
    /// `Bool`s. `Null` is for one that only its own background threads keep alive.
    Kept(&'a [Datum]),
    /// The host must give back the instances that it has borrowed for this object, and then answer `true`. It is
    /// `false` if the event is part of giving them back. A host that borrows none is never asked.
    Recall(Object),
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Answer {
    Value(Datum),
    Values(Vec<Datum>),
    Type(TypeId),
    /// The program threw an exception, or the host cannot answer. The text says why, and the result is `invalid`.
    Failed(String),
    /// The answer is not known, which makes a check inconclusive rather than an error.
    NotRecorded,
    /// Finding the answer could harm the program. The text says how, as "would have to wait for a lock" does. The check
    /// is inconclusive, or left out if it is a bundled clause.
    Withheld(String),
}

/// What a host must not do for an answer. It says [`Answer::Withheld`] instead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Caution {
    /// Wait for a lock.
    #[default]
    NoWaiting,
    /// Anything that the program could notice. Nobody chose a bundled clause's queries with this program in mind.
    Unnoticed,
    /// The same, or read what may change by itself, for the answer is compared with one given at another time.
    Steady,
}

/// A host with no program behind it: only what the events carry is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoHost;

impl Host for NoHost {
    fn ask(&mut self, _question: &Question<'_>) -> Answer {
        Answer::NotRecorded
    }
}

/// An expression's parts, each before those that it is made of.
#[derive(Clone, Debug, Default)]
pub struct Dissection {
    pub span: Span,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub depth: usize,
    pub words: String,
    pub value: String,
    /// How often a loop evaluated it. The value is the last one, which for a `forAll` is where it failed.
    pub times: usize,
}
