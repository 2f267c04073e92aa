//! Gathers the calls beneath a method from a run.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use seqwatch_core::{Call, Datum, Event, MethodKind, ObjectId, Sender, TypeId};

use super::run::{Run, Types, only, simple};

/// How many calls a draft learns from. It is checked against all.
const SAMPLE: usize = 200_000;

/// How many levels of calls are kept beneath the method.
const DEPTH: usize = 64;

/// A call that returned, with the calls that its receiver made to others meanwhile.
pub struct Seen {
    /// The qualified name that the receiver's lifeline would have.
    pub ty: String,
    /// `None` for a static method.
    pub object: Option<ObjectId>,
    pub name: String,
    /// The simple names of the parameters' types.
    pub parameters: Vec<String>,
    pub result_type: String,
    pub arguments: Vec<Datum>,
    pub result: Datum,
    pub is_direct: bool,
    pub calls: Vec<Seen>,
}

struct Open {
    seen: Seen,
    receiver: TypeId,
    is_subject: bool,
    /// The receiver called itself, so its calls go to the call around it.
    is_inner: bool,
}

/// Each time that `Type.method` was called and returned.
pub fn gather(run: &Run, subject: &str) -> Result<Vec<Seen>> {
    let subject = subject.split('(').next().unwrap_or(subject).replace("::", ".").replace(['$', '#'], ".");
    let (word, method) = subject.rsplit_once('.').context("--method takes a type and a method, as in Till.checkout")?;
    let (mut found, mut meant, mut room) = (Vec::new(), BTreeSet::new(), SAMPLE);
    let mut threads = HashMap::<_, Vec<Option<Open>>>::new();
    run.read(|trace, moment, types| {
        let stack = threads.entry((trace, moment.thread)).or_default();
        match moment.event() {
            Event::Call(call) => {
                let receiver = call.receiver.map_or(call.method.owner, |object| object.ty);
                let named = (types.method(call.method).name == method).then(|| types.named(receiver, word)).flatten();
                let named = named.filter(|_| !types.is_opaque(receiver, call.method));
                let around = stack
                    .last()
                    .and_then(Option::as_ref)
                    .filter(|_| stack.iter().rev().take(DEPTH).flatten().count() < DEPTH);
                let mut open =
                    (room > 0 && (named.is_some() || around.is_some())).then(|| begin(&call, receiver, around, types));
                if let (Some(open), Some(named)) = (&mut open, named) {
                    (open.is_subject, open.seen.ty) = (true, types.decl(named).name.clone());
                    meant.insert(open.seen.ty.clone());
                }
                room -= usize::from(open.is_some());
                stack.push(open);
            }
            event @ (Event::Return(_) | Event::Throw(_)) => {
                let Some(Some(Open { mut seen, is_subject, is_inner, .. })) = stack.pop() else { return };
                let returned = matches!(event, Event::Return(_));
                if let Event::Return(result) = event {
                    if let (Datum::Object(made), "new") = (&result, &*seen.name) {
                        seen.object = Some(made.id);
                    }
                    seen.result = result;
                }
                match stack.last_mut() {
                    _ if is_subject => found.extend((returned && room > 0).then_some(seen)),
                    Some(Some(around)) if is_inner => around.seen.calls.append(&mut seen.calls),
                    Some(Some(around)) => around.seen.calls.push(seen),
                    _ => {}
                }
            }
            Event::ThreadEnd => drop(threads.remove(&(trace, moment.thread))),
            _ => {}
        }
    })?;
    only(word, meant, &format!("call of {subject}"))?;
    ensure!(!found.is_empty(), "no call of {subject} returned within {SAMPLE} calls beneath it");
    Ok(found)
}

fn begin(call: &Call<'_>, receiver: TypeId, around: Option<&Open>, types: &Types) -> Open {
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
    let is_inner = match method.kind {
        MethodKind::Constructor => call.chained,
        MethodKind::Static => is_own(receiver),
        _ => around.is_some_and(|around| around.seen.object == object),
    };
    // An interface of the program's own says more about the design than the class behind it.
    let declared = call.declared.filter(|&ty| types.decl(ty).origin == seqwatch_core::Origin::Program);
    let seen = Seen {
        ty: types.nameable(declared.unwrap_or(receiver)),
        object,
        name: method.name.clone(),
        parameters: method.parameters.iter().map(|parameter| simple(&parameter.name).into()).collect(),
        result_type: simple(&method.result.name).into(),
        arguments: call.arguments.into(),
        result: Datum::Unknown,
        is_direct,
        calls: Vec::new(),
    };
    let receiver = around.filter(|_| is_inner).map_or(receiver, |around| around.receiver);
    let object = around.filter(|_| is_inner).map_or(seen.object, |around| around.seen.object);
    Open { seen: Seen { object, ..seen }, receiver, is_subject: false, is_inner }
}

/// The methods that call on the most others, and the classes with the most methods called.
pub fn suggest(run: &Run) -> Result<String> {
    const SHOWN: usize = 10;
    let (mut methods, mut classes) = (BTreeMap::<String, BTreeSet<String>>::new(), BTreeMap::<_, BTreeSet<_>>::new());
    let mut threads = HashMap::<_, Vec<(String, String)>>::new();
    run.read(|trace, moment, types| {
        let stack = threads.entry((trace, moment.thread)).or_default();
        match moment.event() {
            Event::Call(call) => {
                let class =
                    types.nameable(call.receiver.map_or(call.method.owner, |object| object.ty)).replace('$', ".");
                let (method, around) = (types.method(call.method), stack.last().cloned());
                let name = format!("{class}.{}", method.name);
                if let Some((_, caller)) = around.as_ref().filter(|(own, _)| *own != class) {
                    methods.entry(caller.clone()).or_default().insert(name.clone());
                }
                if call.receiver.is_some() && !method.is_private {
                    classes.entry(class.clone()).or_default().insert(name.clone());
                }
                let inner = around.filter(|(own, _)| *own == class && (method.is_private || method.is_synthetic));
                stack.push(inner.unwrap_or((class, name)));
            }
            Event::Return(_) | Event::Throw(_) => drop(stack.pop()),
            _ => {}
        }
    })?;
    ensure!(!methods.is_empty() || !classes.is_empty(), "the trace has no call to draw; record it with --watch");
    let mut text = String::new();
    for (option, found, counted) in
        [("--method", methods, "methods that it calls"), ("--class", classes, "methods called")]
    {
        let mut found = Vec::from_iter(found);
        found.sort_by_key(|(_, called)| std::cmp::Reverse(called.len()));
        for (name, called) in found.iter().take(SHOWN) {
            writeln!(text, "{option:8} {name:50}  # {counted}: {}", called.len())?;
        }
    }
    Ok(text)
}
