//! The line of an event.

use std::collections::BTreeMap;

use base::event::{
    Call, CallId, Context, Event, ObjectId, PlaceId, ScopeId, Sender, TaskId, ThreadId, Time, check_call_id,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::answer::{AnswerLine, read_own, write_own};
use super::value::{read_value, read_values, write_value, write_values};
use super::{is_default, present};
use crate::Moment;
use crate::catalog::Catalog;

/// The thread of a line that names none.
const FIRST_THREAD: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct EventLine {
    #[serde(skip_serializing_if = "is_default")]
    call: Option<String>,
    #[serde(rename = "return", deserialize_with = "present", skip_serializing_if = "is_default")]
    result: Option<Value>,
    #[serde(deserialize_with = "present", skip_serializing_if = "is_default")]
    throw: Option<Value>,
    #[serde(skip_serializing_if = "is_default")]
    constructing: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    collected: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    event: Option<Plain>,
    #[serde(skip_serializing_if = "is_default")]
    arm: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    open: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    close: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    hand_on: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    drop_task: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    suspend: Option<usize>,
    /// The thread that suspended calls go on as.
    #[serde(rename = "as", skip_serializing_if = "is_default")]
    new_thread: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    handle: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    disarm: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    on: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    args: Vec<Value>,
    #[serde(skip_serializing_if = "is_default")]
    from: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    declared: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    at: Option<Place>,
    #[serde(skip_serializing_if = "is_default")]
    chained: bool,
    #[serde(skip_serializing_if = "is_default")]
    thread: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    id: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    parent: Option<u64>,
    #[serde(rename = "in", skip_serializing_if = "is_default")]
    scope: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    time: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    paused: u64,
    #[serde(skip_serializing_if = "is_default")]
    elsewhere: u64,

    #[serde(skip_serializing_if = "is_default")]
    task: Option<u64>,
    /// Fields and queries of the object that the event is about.
    #[serde(rename = "self", skip_serializing_if = "is_default")]
    own: BTreeMap<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    answers: Vec<AnswerLine>,
    #[serde(skip_serializing_if = "is_default")]
    overlapped: Vec<(u64, bool)>,
}

/// The events that carry nothing.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Plain {
    Waiting,
    Woke,
    ThreadEnd,
    RunEnd,
    Tick,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "\"at\" takes the text or the number of a place")]
enum Place {
    Text(String),
    Number(u32),
}

#[deny(clippy::wildcard_enum_match_arm)]
impl EventLine {
    pub fn new(moment: &Moment, catalog: &Catalog) -> Self {
        let mut line = Self::default();
        match &moment.event() {
            Event::Call(call) => line = Self::of_call(call, catalog),
            Event::Return(value) => line.result = Some(write_value(value, catalog)),
            Event::Throw(value) => line.throw = Some(write_value(value, catalog)),
            Event::Constructing(object) => line.constructing = Some(catalog.write_object(*object)),
            Event::Collected(object) => line.collected = Some(object.0),
            Event::Arm { handle, diagram, arguments } => {
                (line.arm, line.handle) = (Some(diagram.as_ref().into()), Some(*handle));
                line.args = write_values(arguments, catalog);
            }
            Event::Disarm(handle) => line.disarm = Some(*handle),
            Event::OpenScope { scope, name } => (line.open, line.handle) = (Some(name.as_ref().into()), Some(scope.0)),
            Event::CloseScope(scope) => line.close = Some(scope.0),
            Event::HandOn(task) => line.hand_on = Some(task.0),
            Event::DropTask(task) => line.drop_task = Some(task.0),
            Event::Suspend { calls, thread } => (line.suspend, line.new_thread) = (Some(*calls), Some(thread.0)),
            Event::Tick => line.event = Some(Plain::Tick),
            Event::Waiting => line.event = Some(Plain::Waiting),
            Event::Woke => line.event = Some(Plain::Woke),
            Event::ThreadEnd => line.event = Some(Plain::ThreadEnd),
            Event::RunEnd => line.event = Some(Plain::RunEnd),
            _ => crate::unstored(),
        }
        line.thread = Some(moment.thread.0).filter(|&thread| thread != FIRST_THREAD);
        let Context { time, call, parent, scope, .. } = moment.context();
        (line.id, line.parent) = (call.map(|id| id.0), parent.map(|id| id.0));
        (line.scope, line.time) = (scope.map(|id| id.0), time.map(|time| time.0));
        (line.paused, line.elsewhere, line.task) = (moment.paused, moment.elsewhere, moment.task.map(|id| id.0));
        let subject = catalog.subject(&moment.context(), &moment.bare);
        for (at, (asked, answer)) in moment.answers.iter().enumerate() {
            let is_first = |_: &_| moment.answers.other_reading(at).is_none_or(|other| at < other);
            match write_own(asked, answer, subject, catalog).filter(is_first) {
                Some(entry) => line.own.extend([entry]),
                None => line.answers.push(AnswerLine::new(asked, answer, catalog)),
            }
        }
        line.overlapped = moment.overlapped.iter().map(|&(object, saw)| (object.0, saw)).collect();
        line
    }

    fn of_call(call: &Call<'_>, catalog: &Catalog) -> Self {
        let within = call.receiver.map(|receiver| receiver.ty);
        Self {
            call: Some(catalog.write_method(call.method, within, Some(call.arguments.len()))),
            on: call.receiver.map(|receiver| catalog.write_object(receiver)),
            args: write_values(call.arguments, catalog),
            from: match call.sender {
                Sender::Unknown => None,
                Sender::Object(object) => Some(catalog.write_object(object)),
                Sender::Type(ty) => Some(catalog.write_type(ty)),
                _ => crate::unstored(),
            },
            declared: call.declared.map(|ty| catalog.write_type(ty)),
            at: call.place.map(|place| match catalog.place(place) {
                text if catalog.place_named(text) == Some(place) => Place::Text(text.into()),
                _ => Place::Number(place.0),
            }),
            chained: call.chained,
            ..Self::default()
        }
    }

    /// The event and, if its place has not been declared, the text of that place.
    pub fn read(self, catalog: &Catalog) -> Result<(Moment, Option<String>), String> {
        let mut context = Context::from(ThreadId(self.thread.unwrap_or(FIRST_THREAD)));
        (context.call, context.parent) = (self.id.map(CallId), self.parent.map(CallId));
        (context.scope, context.time) = (self.scope.map(ScopeId), self.time.map(Time));
        (context.paused, context.elsewhere, context.task) = (self.paused, self.elsewhere, self.task.map(TaskId));
        let mut moment = Moment::new(context, &self.read_event(catalog)?);
        moment.arguments = read_values(&self.args, catalog)?.into();
        check_call_id(&context, &moment.bare, |id| catalog.calls.has(id))?;
        let subject = catalog.subject(&context, &moment.bare);
        let own = self.own.iter().map(|(member, value)| read_own(member, value, subject, catalog));
        let others = self.answers.iter().map(|answer| answer.read(subject, catalog));
        moment.answers = own.chain(others).collect::<Result<_, _>>()?;
        moment.overlapped = self.overlapped.iter().map(|&(object, saw)| (ObjectId(object), saw)).collect();
        match self.at {
            Some(Place::Text(text)) if catalog.place_named(&text).is_none() => Ok((moment, Some(text))),
            _ => Ok((moment, None)),
        }
    }

    fn read_event(&self, catalog: &Catalog) -> Result<Event<'static>, String> {
        let value = |value| read_value(value, catalog);
        let plain = |plain| match plain {
            Plain::Waiting => Event::Waiting,
            Plain::Woke => Event::Woke,
            Plain::ThreadEnd => Event::ThreadEnd,
            Plain::RunEnd => Event::RunEnd,
            Plain::Tick => Event::Tick,
        };
        let kinds = [
            self.call.as_ref().map(|method| self.read_call(method, catalog).map(Event::Call)),
            self.result.as_ref().map(|result| value(result).map(Event::Return)),
            self.throw.as_ref().map(|exception| value(exception).map(Event::Throw)),
            self.constructing.as_ref().map(|object| catalog.read_object(object).map(Event::Constructing)),
            self.collected.map(|id| Ok(Event::Collected(ObjectId(id)))),
            self.event.map(|event| Ok(plain(event))),
            self.arm.as_deref().map(|diagram| {
                let handle = self.handle.ok_or("a line with the key arm needs a handle")?;
                Ok(Event::Arm { handle, diagram: diagram.into(), arguments: &[] })
            }),
            self.disarm.map(|handle| Ok(Event::Disarm(handle))),
            self.open.as_deref().map(|name| {
                Ok(Event::OpenScope {
                    scope: ScopeId(self.handle.ok_or("a line with the key open needs a handle")?),
                    name: name.into(),
                })
            }),
            self.close.map(|scope| Ok(Event::CloseScope(ScopeId(scope)))),
            self.hand_on.map(|task| Ok(Event::HandOn(TaskId(task)))),
            self.drop_task.map(|task| Ok(Event::DropTask(TaskId(task)))),
            self.suspend.map(|calls| {
                let thread = self.new_thread.ok_or("a line with the key suspend needs the key as")?;
                Ok(Event::Suspend { calls, thread: ThreadId(thread) })
            }),
        ];
        if self.new_thread.is_some() && self.suspend.is_none() {
            return Err("only a line with the key suspend has the key as".into());
        }
        let names_more = self.on.is_some() || self.from.is_some() || self.declared.is_some() || self.at.is_some();
        if self.call.is_none() && (names_more || self.chained || (self.arm.is_none() && !self.args.is_empty())) {
            return Err("only a call has the keys on, args, from, declared, at and chained".into());
        }
        only(
            kinds,
            "a line",
            "call, return, throw, constructing, collected, event, arm, disarm, open, close, hand_on, drop_task, suspend, type, place and end",
        )
    }

    fn read_call(&self, method: &str, catalog: &Catalog) -> Result<Call<'static>, String> {
        let receiver = self.on.as_deref().map(|object| catalog.read_object(object)).transpose()?;
        let method = catalog.read_method(method, receiver.map(|receiver| receiver.ty), Some(self.args.len()))?;
        let mut call = Call::new(method, receiver, &[]);
        call.sender = match self.from.as_deref() {
            None => Sender::Unknown,
            Some(object) if object.contains('#') => Sender::Object(catalog.read_object(object)?),
            Some(ty) => Sender::Type(catalog.read_type(ty)?),
        };
        call.declared = self.declared.as_deref().map(|ty| catalog.read_type(ty)).transpose()?;
        call.place = self.at.as_ref().and_then(|place| match place {
            Place::Text(text) => catalog.place_named(text),
            Place::Number(number) => Some(PlaceId(*number)),
        });
        call.chained = self.chained;
        Ok(call)
    }
}

/// The one of several alternatives that is present.
pub(super) fn only<T, const N: usize>(
    alternatives: [Option<Result<T, String>>; N],
    whole: &str,
    keys: &str,
) -> Result<T, String> {
    let mut present = alternatives.into_iter().flatten();
    match (present.next(), present.next()) {
        (Some(found), None) => found,
        _ => Err(format!("{whole} needs exactly one of the keys {keys}")),
    }
}
