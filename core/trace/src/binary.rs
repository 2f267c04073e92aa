//! Records in a frame of a binary trace.
//!
//! These types are the stored format, in postcard, where a variant goes by its position: add variants at the end, and
//! change none. Each record has its length in front, so a later version can tell whether fields follow those below.
#![deny(clippy::wildcard_enum_match_arm)]

pub(crate) mod quick;

use std::sync::Arc;

use base::event::{
    Call, CallId, Context, Datum, Event, Object, ObjectId, PlaceId, ScopeId, Sender, TaskId, ThreadId, Time, Width,
};
use base::host::Answer;
use base::types::{FieldId, MethodId, TypeId};
use serde::{Deserialize, Serialize};

use crate::catalog::Catalog;
use crate::{Asked, Moment, Record, json};

/// An object's id and type.
type Reference = (u64, u32);

/// A type, and a position among its methods or fields.
type Member = (u32, u32);

#[derive(Serialize, Deserialize)]
enum WireRecord<'a> {
    /// Declarations are few and have many optional parts, so they are stored as their JSON line.
    Json(&'a str),
    Event {
        thread: u64,
        event: WireEvent,
        answers: Vec<(WireQuestion, WireAnswer)>,
        overlapped: Vec<(u64, bool)>,
    },
    /// Since version 3, for an event that has more of a context than its thread. Its record follows, without a length.
    Context {
        time: Option<u64>,
        call: Option<u64>,
        parent: Option<u64>,
        scope: Option<u64>,
    },
    /// Since version 4, for the parts of a context that came later. It stands first, and the rest follows without a length.
    LaterContext {
        paused: u64,
        elsewhere: u64,

        task: Option<u64>,
    },
}

#[derive(Serialize, Deserialize)]
enum WireEvent {
    Call {
        method: Member,
        receiver: Option<Reference>,
        arguments: Vec<Value>,
        sender: WireSender,
        declared: Option<u32>,
        place: Option<u32>,
        chained: bool,
    },
    Return(Value),
    Throw(Value),
    Constructing(Reference),
    Waiting,
    Woke,
    ThreadEnd,
    Collected(u64),
    RunEnd,
    Arm(u64, Arc<str>, Vec<Value>),
    Disarm(u64),
    OpenScope(u64, Arc<str>),
    CloseScope(u64),
    HandOn(u64),
    DropTask(u64),
    /// How many calls, and their new thread.
    Suspend(u64, u64),
    Tick,
}

#[derive(Serialize, Deserialize)]
enum WireSender {
    Unknown,
    Object(Reference),
    Type(u32),
}

#[derive(Serialize, Deserialize)]
enum Value {
    Unknown,
    Null,
    Bool(bool),
    /// With its size in bits, or 0 for none.
    Int(i64, u8),
    Real(f64, u8),
    Char(u32),
    Str(Arc<str>),
    Object(Reference),
}

#[derive(Serialize, Deserialize)]
enum WireQuestion {
    Field(Option<Reference>, Member),
    Query(Value, Member, Vec<Value>),
    Equals(Reference, Reference),
    Hash(Reference),
    Contents(Reference, u64),
    Instances(u32, u64),
    Type(String),
    Caller,
    Stack,
    ThreadName,
    Test,
    Expected,
    Mocked,
    Copied(Reference),
    Kept(Vec<Value>),
}

#[derive(Serialize, Deserialize)]
enum WireAnswer {
    Value(Value),
    Values(Vec<Value>),
    Type(u32),
    Failed(String),
    NotRecorded,
    Withheld(String),
}

/// Appends a record, without its length.
pub(crate) fn write(record: &Record, catalog: &Catalog, out: &mut Vec<u8>) {
    let Record::Event(moment) = record else {
        return put(&WireRecord::Json(&json::write(record, catalog)), out);
    };
    let answers = moment.answers.iter().map(|(asked, answer)| (asked.into(), answer.into())).collect();
    let overlapped = moment.overlapped.iter().map(|&(object, saw)| (object.0, saw)).collect();
    let Context { time, paused, elsewhere, task, call, parent, scope, .. } = moment.context();
    if paused > 0 || elsewhere > 0 || task.is_some() {
        put(&WireRecord::LaterContext { paused, elsewhere, task: task.map(|id| id.0) }, out);
    }
    if (time, call, parent, scope) != (None, None, None, None) {
        let (call, parent) = (call.map(|id| id.0), parent.map(|id| id.0));
        put(&WireRecord::Context { time: time.map(|time| time.0), call, parent, scope: scope.map(|id| id.0) }, out);
    }
    put(&WireRecord::Event { thread: moment.thread.0, event: moment.into(), answers, overlapped }, out);
}

pub(crate) fn put(value: &impl Serialize, out: &mut Vec<u8>) {
    // A vector takes any number of bytes, and every list here knows its length, so this cannot fail.
    *out = postcard::to_extend(value, std::mem::take(out)).unwrap_or_default();
}

/// The first record of `bytes`, and how many bytes it takes with its length.
pub(crate) fn read(bytes: &[u8], catalog: &Catalog) -> Result<(Record, usize), String> {
    let malformed = |_| String::from("the trace is corrupt: a record is malformed");
    let (body, rest) = postcard::take_from_bytes::<&[u8]>(bytes).map_err(malformed)?;
    let (mut context, mut first) = (Context::default(), postcard::take_from_bytes(body).map_err(malformed)?);
    let after_context = |rest| match postcard::take_from_bytes(rest).map_err(malformed)? {
        (WireRecord::Json(_), _) => Err(String::from("the trace is corrupt: a context has no event")),
        next => Ok(next),
    };
    if let (WireRecord::LaterContext { paused, elsewhere, task }, rest) = first {
        (context.paused, context.elsewhere, context.task) = (paused, elsewhere, task.map(TaskId));
        first = after_context(rest)?;
    }
    if let (WireRecord::Context { time, call, parent, scope }, event) = first {
        (context.time, context.scope) = (time.map(Time), scope.map(ScopeId));
        (context.call, context.parent) = (call.map(CallId), parent.map(CallId));
        first = after_context(event)?;
    }
    let record = match first {
        (WireRecord::Json(line), []) => json::read(line.as_bytes(), catalog)?.0,
        (WireRecord::Event { thread, event, answers, overlapped }, []) => {
            context.thread = ThreadId(thread);
            let mut moment = event.into_moment(context);
            moment.answers = answers.into_iter().map(|(asked, answer)| (asked.into(), answer.into())).collect();
            moment.overlapped = overlapped.into_iter().map(|(object, saw)| (ObjectId(object), saw)).collect();
            Record::Event(moment)
        }
        (WireRecord::Context { .. } | WireRecord::LaterContext { .. }, _) => {
            return Err("the trace is corrupt: an event has two contexts".into());
        }
        (_, extra) => return Err(format!("the trace is corrupt: a record has {} bytes too many", extra.len())),
    };
    Ok((record, bytes.len() - rest.len()))
}

fn reference(object: Object) -> Reference {
    (object.id.0, object.ty.0)
}

fn object((id, ty): Reference) -> Object {
    Object { id: ObjectId(id), ty: TypeId(ty) }
}

fn method((owner, index): Member) -> MethodId {
    MethodId { owner: TypeId(owner), index }
}

fn all<A: Into<B>, B>(values: impl IntoIterator<Item = A>) -> Vec<B> {
    values.into_iter().map(Into::into).collect()
}

const WIDTHS: [(Width, u8); 4] = [(Width::Bits8, 8), (Width::Bits16, 16), (Width::Bits32, 32), (Width::Bits64, 64)];

#[inline]
fn width(bits: u8) -> Width {
    match bits {
        8 => Width::Bits8,
        16 => Width::Bits16,
        32 => Width::Bits32,
        64 => Width::Bits64,
        _ => Width::Any,
    }
}

impl From<&Datum> for Value {
    fn from(value: &Datum) -> Self {
        let bits = |width| WIDTHS.iter().find(|known| known.0 == width).map_or(0, |known| known.1);
        match *value {
            Datum::Unknown => Self::Unknown,
            Datum::Null => Self::Null,
            Datum::Bool(truth) => Self::Bool(truth),
            Datum::Int(number, width) => Self::Int(number, bits(width)),
            Datum::Real(number, width) => Self::Real(number, bits(width)),
            Datum::Char(code) => Self::Char(code),
            Datum::Str(ref text) => Self::Str(text.clone()),
            Datum::Object(object) => Self::Object(reference(object)),
            _ => crate::unstored(),
        }
    }
}

impl From<Value> for Datum {
    fn from(value: Value) -> Self {
        match value {
            Value::Unknown => Self::Unknown,
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Bool(truth),
            Value::Int(number, bits) => Self::Int(number, width(bits)),
            Value::Real(number, bits) => Self::Real(number, width(bits)),
            Value::Char(code) => Self::Char(code),
            Value::Str(text) => Self::Str(text),
            Value::Object(reference) => Self::Object(object(reference)),
        }
    }
}

impl From<&Moment> for WireEvent {
    fn from(moment: &Moment) -> Self {
        match &moment.bare {
            Event::Call(call) => Self::Call {
                method: (call.method.owner.0, call.method.index),
                receiver: call.receiver.map(reference),
                arguments: all(&moment.arguments),
                sender: match call.sender {
                    Sender::Unknown => WireSender::Unknown,
                    Sender::Object(object) => WireSender::Object(reference(object)),
                    Sender::Type(ty) => WireSender::Type(ty.0),
                    _ => crate::unstored(),
                },
                declared: call.declared.map(|ty| ty.0),
                place: call.place.map(|place| place.0),
                chained: call.chained,
            },
            Event::Return(value) => Self::Return(value.into()),
            Event::Throw(value) => Self::Throw(value.into()),
            Event::Constructing(object) => Self::Constructing(reference(*object)),
            Event::Waiting => Self::Waiting,
            Event::Woke => Self::Woke,
            Event::ThreadEnd => Self::ThreadEnd,
            Event::Collected(object) => Self::Collected(object.0),
            Event::RunEnd => Self::RunEnd,
            Event::Arm { handle, diagram, .. } => Self::Arm(*handle, diagram.clone(), all(&moment.arguments)),
            Event::Disarm(handle) => Self::Disarm(*handle),
            Event::OpenScope { scope, name } => Self::OpenScope(scope.0, name.clone()),
            Event::CloseScope(scope) => Self::CloseScope(scope.0),
            Event::HandOn(task) => Self::HandOn(task.0),
            Event::DropTask(task) => Self::DropTask(task.0),
            Event::Suspend { calls, thread } => Self::Suspend(*calls as u64, thread.0),
            Event::Tick => Self::Tick,
            _ => crate::unstored(),
        }
    }
}

impl WireEvent {
    #[inline(always)]
    fn into_moment(self, context: Context) -> Moment {
        let mut values = Vec::new();
        let event = match self {
            Self::Call { method: member, receiver, arguments, sender, declared, place, chained } => {
                values = all(arguments);
                let sender = match sender {
                    WireSender::Unknown => Sender::Unknown,
                    WireSender::Object(reference) => Sender::Object(object(reference)),
                    WireSender::Type(ty) => Sender::Type(TypeId(ty)),
                };
                let mut call = Call::new(method(member), receiver.map(object), &[]);
                (call.sender, call.declared, call.place, call.chained) =
                    (sender, declared.map(TypeId), place.map(PlaceId), chained);
                Event::Call(call)
            }
            Self::Return(value) => Event::Return(value.into()),
            Self::Throw(value) => Event::Throw(value.into()),
            Self::Constructing(reference) => Event::Constructing(object(reference)),
            Self::Waiting => Event::Waiting,
            Self::Woke => Event::Woke,
            Self::ThreadEnd => Event::ThreadEnd,
            Self::Collected(id) => Event::Collected(ObjectId(id)),
            Self::RunEnd => Event::RunEnd,
            Self::Arm(handle, diagram, arguments) => {
                values = all(arguments);
                Event::Arm { handle, diagram, arguments: &[] }
            }
            Self::Disarm(handle) => Event::Disarm(handle),
            Self::OpenScope(scope, name) => Event::OpenScope { scope: ScopeId(scope), name },
            Self::CloseScope(scope) => Event::CloseScope(ScopeId(scope)),
            Self::HandOn(task) => Event::HandOn(TaskId(task)),
            Self::DropTask(task) => Event::DropTask(TaskId(task)),
            Self::Suspend(calls, thread) => {
                Event::Suspend { calls: calls.try_into().unwrap_or(usize::MAX), thread: ThreadId(thread) }
            }
            Self::Tick => Event::Tick,
        };
        Moment { arguments: values.into(), ..Moment::new(context, &event) }
    }
}

impl From<&Asked> for WireQuestion {
    fn from(asked: &Asked) -> Self {
        match *asked {
            Asked::Field(object, field) => Self::Field(object.map(reference), (field.owner.0, field.index)),
            Asked::Query(ref receiver, method, ref arguments) => {
                Self::Query(receiver.into(), (method.owner.0, method.index), all(arguments))
            }
            Asked::Equals(left, right) => Self::Equals(reference(left), reference(right)),
            Asked::Hash(object) => Self::Hash(reference(object)),
            Asked::Contents(object, limit) => Self::Contents(reference(object), limit as u64),
            Asked::Instances(ty, limit) => Self::Instances(ty.0, limit as u64),
            Asked::Type(ref name) => Self::Type(name.clone()),
            Asked::Caller => Self::Caller,
            Asked::Stack => Self::Stack,
            Asked::ThreadName => Self::ThreadName,
            Asked::Test => Self::Test,
            Asked::Expected => Self::Expected,
            Asked::Mocked => Self::Mocked,
            Asked::Copied(object) => Self::Copied(reference(object)),
            Asked::Kept(ref objects) => Self::Kept(all(objects)),
        }
    }
}

impl From<WireQuestion> for Asked {
    fn from(asked: WireQuestion) -> Self {
        let size = |limit| usize::try_from(limit).unwrap_or(usize::MAX);
        match asked {
            WireQuestion::Field(of, (owner, index)) => {
                Self::Field(of.map(object), FieldId { owner: TypeId(owner), index })
            }
            WireQuestion::Query(of, member, arguments) => Self::Query(of.into(), method(member), all(arguments)),
            WireQuestion::Equals(left, right) => Self::Equals(object(left), object(right)),
            WireQuestion::Hash(of) => Self::Hash(object(of)),
            WireQuestion::Contents(of, limit) => Self::Contents(object(of), size(limit)),
            WireQuestion::Instances(ty, limit) => Self::Instances(TypeId(ty), size(limit)),
            WireQuestion::Type(name) => Self::Type(name),
            WireQuestion::Caller => Self::Caller,
            WireQuestion::Stack => Self::Stack,
            WireQuestion::ThreadName => Self::ThreadName,
            WireQuestion::Test => Self::Test,
            WireQuestion::Expected => Self::Expected,
            WireQuestion::Mocked => Self::Mocked,
            WireQuestion::Copied(of) => Self::Copied(object(of)),
            WireQuestion::Kept(objects) => Self::Kept(all(objects)),
        }
    }
}

impl From<&Answer> for WireAnswer {
    fn from(answer: &Answer) -> Self {
        match answer {
            Answer::Value(value) => Self::Value(value.into()),
            Answer::Values(values) => Self::Values(all(values)),
            Answer::Type(ty) => Self::Type(ty.0),
            Answer::Failed(why) => Self::Failed(why.clone()),
            Answer::NotRecorded => Self::NotRecorded,
            Answer::Withheld(why) => Self::Withheld(why.clone()),
            _ => crate::unstored(),
        }
    }
}

impl From<WireAnswer> for Answer {
    fn from(answer: WireAnswer) -> Self {
        match answer {
            WireAnswer::Value(value) => Self::Value(value.into()),
            WireAnswer::Values(values) => Self::Values(all(values)),
            WireAnswer::Type(ty) => Self::Type(TypeId(ty)),
            WireAnswer::Failed(why) => Self::Failed(why),
            WireAnswer::NotRecorded => Self::NotRecorded,
            WireAnswer::Withheld(why) => Self::Withheld(why),
        }
    }
}
