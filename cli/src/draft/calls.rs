//! Gathers the calls beneath a method from a run.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, ensure};
use seqwatch_core::trace::Moment;
use seqwatch_core::{Call, Datum, Event, MethodKind, ObjectId, Origin, PlaceId, Sender, TypeId, TypeKind, ValueKind};

use super::queries::is_query;
use super::run::{Run, Types, only, parameters, simple, stack_of};
use super::subject::Subject;

/// How many calls a draft learns from. It is checked against all.
const SAMPLE: usize = 200_000;

/// How many levels of calls are kept beneath the method.
const DEPTH: usize = 64;

/// A call that ended, with the calls that its receiver made to others meanwhile.
pub struct Seen {
    /// The qualified name that the receiver's lifeline would have.
    pub ty: String,
    /// `None` for a static method.
    pub object: Option<ObjectId>,
    pub name: String,
    /// The simple names of the parameters' types.
    pub parameters: Vec<String>,
    /// Only those types tell it from another method.
    pub is_overloaded: bool,
    pub result_type: String,
    pub arguments: Vec<Datum>,
    pub result: Datum,
    /// The qualified name of the exception that it ended in.
    pub thrown: Option<String>,
    pub place: Option<PlaceId>,
    pub is_direct: bool,
    /// It only asks something, and so do the calls beneath it.
    pub is_query: bool,
    pub calls: Vec<Seen>,
}

impl Seen {
    /// Its type and its name.
    pub fn method(&self) -> (String, String) {
        (self.ty.clone(), self.name.clone())
    }

    /// What tells the method from others of its name.
    pub fn overload(&self) -> (usize, &[String]) {
        (self.parameters.len(), if self.is_overloaded { &self.parameters } else { &[] })
    }
}

struct Open {
    seen: Seen,
    receiver: TypeId,
    is_subject: bool,
    /// The receiver called itself, or the call is not to be drawn, so its calls go to the call around it.
    is_inner: bool,
    /// It runs a framework's code, or a framework has made it.
    is_foreign: bool,
}

/// Each time that the subject was called, and returned or threw.
pub fn gather(run: &Run, subject: &Subject) -> Result<Vec<Seen>> {
    let (mut found, mut meant, mut overloads, mut room) = (Vec::new(), BTreeSet::new(), BTreeSet::new(), SAMPLE);
    let mut threads = HashMap::<_, Vec<Option<Open>>>::new();
    run.read(|trace, moment, types| {
        let stack = stack_of(&mut threads, trace, moment);
        match moment.event() {
            Event::Call(call) => {
                let receiver = call.receiver.map_or(call.method.owner, |object| object.ty);
                let is_meant = types.method(call.method).name == subject.method;
                let named = is_meant.then(|| types.named(receiver, &subject.ty)).flatten();
                let named = named.filter(|_| !types.is_opaque(receiver, call.method));
                let named = named.filter(|_| {
                    let parameters = parameters(types.method(call.method));
                    overloads.insert(format!("{}({})", subject.method, parameters.join(", ")));
                    subject.parameters.as_ref().is_none_or(|written| *written == parameters)
                });
                let around = stack
                    .last()
                    .and_then(Option::as_ref)
                    .filter(|_| stack.iter().rev().take(DEPTH).flatten().count() < DEPTH);
                let mut open = (room > 0 && (named.is_some() || around.is_some()))
                    .then(|| begin(&call, moment, receiver, around, types));
                if let (Some(open), Some(named)) = (&mut open, named) {
                    (open.is_subject, open.seen.ty) = (true, types.decl(named).name.clone());
                    meant.insert(open.seen.ty.clone());
                }
                room -= usize::from(open.is_some());
                stack.push(open);
            }
            event @ (Event::Return(_) | Event::Throw(_)) => {
                let Some(Some(Open { mut seen, is_subject, is_inner, .. })) = stack.pop() else { return };
                let is_suspended = event == Event::Throw(Datum::Null);
                match event {
                    Event::Return(result) => {
                        if let (Datum::Object(made), "new") = (&result, &*seen.name) {
                            seen.object = Some(made.id);
                        }
                        seen.result = result;
                    }
                    Event::Throw(Datum::Object(exception)) => seen.thrown = Some(types.nameable(exception.ty)),
                    _ => {}
                }
                seen.is_query &= seen.thrown.is_none() && seen.calls.iter().all(|call| call.is_query);
                match stack.last_mut() {
                    _ if is_subject => found.extend((!is_suspended && room > 0).then_some(seen)),
                    Some(Some(around)) if is_inner => around.seen.calls.append(&mut seen.calls),
                    Some(Some(around)) => around.seen.calls.push(seen),
                    _ => {}
                }
            }
            Event::ThreadEnd => drop(threads.remove(&(trace, moment.thread))),
            _ => {}
        }
    })?;
    let listed = Vec::from_iter(overloads).join(" and ");
    ensure!(!meant.is_empty() || listed.is_empty(), "the trace has no call of {subject}, only of {listed}");
    only(&subject.ty, meant, &format!("call of {subject}"))?;
    ensure!(!found.is_empty(), "no call of {subject} ended within {SAMPLE} calls beneath it");
    ensure!(
        found.iter().all(|seen: &Seen| seen.overload() == found[0].overload()),
        "the trace has calls of {listed}; give --method the parameters of one"
    );
    Ok(found)
}

fn begin(call: &Call<'_>, moment: &Moment, receiver: TypeId, around: Option<&Open>, types: &Types) -> Open {
    let method = types.method(call.method);
    let object = call.receiver.map(|object| object.id);
    let is_own = |ty| around.is_some_and(|around| types.is_subtype(around.receiver, ty));
    let is_direct = match call.sender {
        Sender::Object(sender) => {
            around.is_some_and(|around| around.seen.object.map_or(is_own(sender.ty), |own| own == sender.id))
        }
        Sender::Type(sender) => is_own(sender),
        _ => true,
    };
    let sender = moment.caller();
    let is_framework = |ty| {
        types.decl(ty).kind == TypeKind::Proxy || (types.decl(ty).origin == Origin::Library && !types.is_watched(ty))
    };
    // A library that is itself watched has lifelines, and a callback is still the receiver's own code.
    let is_foreign = around.is_some_and(|around| {
        let is_own_code = sender.is_some_and(|ty| is_own(ty) && types.decl(ty).kind != TypeKind::Proxy);
        !is_own_code && (around.is_foreign || sender.is_some_and(is_framework))
    });
    let is_proxy = types.decl(receiver).kind == TypeKind::Proxy || types.is_opaque(receiver, call.method);
    // As a sorted set asks `compareTo`.
    let is_asked_by_jdk = around.is_some()
        && method.result.kind != ValueKind::Void
        && !method.writes_fields
        && sender.is_some_and(|ty| types.decl(ty).origin == Origin::Platform && !types.is_watched(ty));
    let is_inner = match method.kind {
        _ if is_foreign || is_asked_by_jdk => true,
        _ if types.is_incidental(receiver, call.method) => around.is_some(),
        // No lifeline could name a class that is anonymous or generated.
        MethodKind::Constructor => call.chained || types.nameable(receiver) != types.decl(receiver).name,
        MethodKind::Static => is_own(receiver),
        _ => around.is_some_and(|around| around.seen.object == object),
    };
    // An interface of the program's own says more about the design than the class behind it.
    let declared = call.declared.filter(|&ty| types.decl(ty).origin == Origin::Program);
    let seen = Seen {
        ty: types.nameable(declared.unwrap_or(receiver)),
        object,
        name: method.name.clone(),
        parameters: parameters(method),
        is_overloaded: types.has_overload(receiver, method, true),
        result_type: simple(&method.result.name).into(),
        arguments: call.arguments.into(),
        result: Datum::Unknown,
        thrown: None,
        place: call.place,
        is_direct,
        is_query: is_query(method) && !is_proxy,
        calls: Vec::new(),
    };
    let receiver = around.filter(|_| is_inner).map_or(receiver, |around| around.receiver);
    let object = around.filter(|_| is_inner).map_or(seen.object, |around| around.seen.object);
    Open {
        seen: Seen { object, ..seen },
        receiver,
        is_subject: false,
        is_inner,
        is_foreign: is_foreign || is_proxy || is_asked_by_jdk,
    }
}
