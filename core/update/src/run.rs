//! Who called whom in a run, without values or objects. Calls with the same calls beneath them are kept once, so a
//! loop of a million rounds takes the room of one.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::event::{Call as CallEvent, Datum, Event, ThreadId};

use base::names::{abbreviates, fits_name, simple_name};
use base::types::{MethodDecl, MethodId, MethodKind, Origin, TypeDecl, TypeId, TypeKind, ValueKind};
use compile::Program;
use engine::Linkage;
use hashbrown::{HashMap, HashSet};
use trace::{Moment, Record};

/// How many calls, counted once in each different call around them, a run may have. That is about 200 MB.
const ROOM: usize = 10_000_000;

pub(crate) type ClassId = usize;
pub(crate) type CallId = u32;

pub(crate) struct Class {
    pub decl: Arc<TypeDecl>,
    /// Itself first.
    pub ancestors: Vec<ClassId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub receiver: ClassId,
    /// The type that the caller knew the receiver by.
    pub declared: Option<ClassId>,
    /// The class that declares it, and its position there.
    pub method: (ClassId, usize),
    pub sender: Option<ClassId>,
    /// It has returned, and from real code and not a mock.
    pub is_complete: bool,
    /// Each once, in the order first made.
    pub beneath: Vec<CallId>,
}

/// The calls of all the JVMs of a run.
#[derive(Default)]
pub struct Run {
    pub(crate) classes: Vec<Class>,
    pub(crate) calls: Vec<Arc<Call>>,
    /// The patterns of the classes whose every call is here.
    watch: Vec<String>,
    /// There was no room for all its calls.
    pub is_partial: bool,
}

/// Makes a [`Run`] of the records of its traces.
pub struct RunReader {
    run: Run,
    class_ids: HashMap<String, ClassId>,
    call_ids: HashMap<Arc<Call>, CallId>,
    used: usize,
    /// The present trace's types.
    linkage: Linkage,
    classes: Vec<ClassId>,
    open: HashMap<ThreadId, Vec<(Call, HashSet<CallId>)>>,
}

fn no_types() -> Linkage {
    Linkage::new(Arc::new(Program::compile(&[])))
}

impl Default for RunReader {
    fn default() -> Self {
        let (run, class_ids, call_ids, used, classes, open) = Default::default();
        Self { run, class_ids, call_ids, used, linkage: no_types(), classes, open }
    }
}

impl RunReader {
    pub fn note(&mut self, record: &Record) {
        match record {
            Record::Scope(scope) => self.run.watch.extend(scope.watch.iter().cloned()),
            Record::Type(decl) => self.declare(decl),
            Record::Event(moment) => self.note_event(moment),
            _ => {}
        }
    }

    /// Calls that are still open are dropped, since it is not known what else they would have done.
    pub fn end_trace(&mut self) {
        (self.linkage, self.classes, self.open) = (no_types(), Vec::new(), HashMap::new());
    }

    pub fn finish(self) -> Run {
        self.run
    }

    fn declare(&mut self, decl: &Arc<TypeDecl>) {
        self.linkage.declare(decl.clone());
        let next = self.run.classes.len();
        let known = self.class_ids.get(&decl.name).copied();
        let id = known.filter(|&id| self.run.classes[id].decl.methods == decl.methods).unwrap_or(next);
        if id == next {
            let above = decl.supertypes.iter().flat_map(|it| &self.run.classes[self.classes[it.0 as usize]].ancestors);
            let mut seen = BTreeSet::new();
            let ancestors = [id].into_iter().chain(above.copied().filter(|&it| seen.insert(it))).collect();
            self.run.classes.push(Class { decl: decl.clone(), ancestors });
            self.class_ids.insert(decl.name.clone(), id);
        }
        self.classes.push(id);
    }

    fn note_event(&mut self, moment: &Moment) {
        match moment.event() {
            Event::Call(call) => {
                let begun = self.begin(&call, moment);
                self.open.entry(moment.thread).or_default().push((begun, HashSet::new()));
            }
            Event::Return(_) => self.end(moment.thread, true),
            Event::Throw(Datum::Null) => self.end(moment.thread, true),
            Event::Throw(_) => self.end(moment.thread, false),
            Event::Suspend { calls, thread } => {
                let stack = self.open.entry(moment.thread).or_default();
                let moved = stack.split_off(stack.len().saturating_sub(calls));
                self.open.insert(thread, moved);
            }
            Event::ThreadEnd => drop(self.open.remove(&moment.thread)),
            _ => {}
        }
    }

    fn begin(&self, call: &CallEvent<'_>, moment: &Moment) -> Call {
        let class = |ty: TypeId| self.classes[ty.0 as usize];
        let (MethodId { owner, index }, receiver) = (call.method, call.receiver.map_or(call.method.owner, |it| it.ty));

        Call {
            receiver: class(receiver),
            declared: call.declared.map(class),
            method: (class(owner), index as usize),
            sender: moment.caller().map(class),
            is_complete: !self.linkage.is_opaque(receiver, call.method),
            beneath: Vec::new(),
        }
    }

    fn end(&mut self, thread: ThreadId, has_returned: bool) {
        let Some(stack) = self.open.get_mut(&thread) else { return };
        let Some((mut call, _)) = stack.pop() else { return };
        call.is_complete &= has_returned;
        let id = match self.call_ids.get(&call) {
            Some(&id) => id,
            None if self.used > ROOM => return self.run.is_partial = true,
            None => {
                self.used += 8 + call.beneath.len();
                let (id, call) = (self.run.calls.len() as CallId, Arc::new(call));
                self.call_ids.insert(call.clone(), id);
                self.run.calls.push(call);
                id
            }
        };
        if let Some((around, seen)) = stack.last_mut()
            && seen.insert(id)
        {
            around.beneath.push(id);
        }
    }
}

impl Run {
    pub(crate) fn call(&self, id: CallId) -> &Call {
        &self.calls[id as usize]
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter().map(|call| &**call)
    }

    pub(crate) fn name(&self, class: ClassId) -> &str {
        &self.classes[class].decl.name
    }

    pub(crate) fn method(&self, call: &Call) -> &MethodDecl {
        &self.classes[call.method.0].decl.methods[call.method.1]
    }

    /// Whether the class is the one that is written, or a subtype.
    pub(crate) fn is_a(&self, class: ClassId, written: &str) -> bool {
        self.ancestors(class).any(|it| it.name == written || abbreviates(written, &it.name))
    }

    pub(crate) fn ancestors(&self, class: ClassId) -> impl Iterator<Item = &TypeDecl> {
        self.classes[class].ancestors.iter().map(|&it| &*self.classes[it].decl)
    }

    /// Whether the call is made by the own, inherited or nested code of an object of the class.
    pub(crate) fn is_sent_by(&self, call: &Call, class: ClassId) -> bool {
        call.sender.is_some_and(|sender| {
            let is_inside = |outer: &TypeDecl| self.name(sender).strip_prefix(&outer.name).is_some_and(is_anonymous);
            self.classes[class].ancestors.contains(&sender) || self.ancestors(class).any(is_inside)
        })
    }

    /// Whether every call on the class was recorded, so that one which is missing was not made.
    pub(crate) fn watches(&self, class: &str) -> bool {
        self.watch.iter().any(|pattern| fits_name(pattern, class))
    }

    /// The calls at any depth beneath these, in the order first made.
    pub(crate) fn beneath<'a>(&'a self, calls: impl IntoIterator<Item = &'a Call>) -> Vec<&'a Call> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for call in calls {
            let mut due = Vec::from_iter(call.beneath.iter().rev().copied());
            while let Some(id) = due.pop() {
                if seen.insert(id) {
                    found.push(self.call(id));
                    due.extend(self.call(id).beneath.iter().rev());
                }
            }
        }
        found
    }

    /// The classes that a lifeline could be named after for this call, the likeliest first. An interface of the program's
    /// own says more about the design than the class behind it.
    pub(crate) fn namesakes(&self, call: &Call) -> Vec<ClassId> {
        let is_nameable = |&class: &ClassId| {
            let decl = &self.classes[class].decl;
            let is_named = simple_name(&decl.name).starts_with(char::is_alphabetic);
            is_named && decl.origin != Origin::Platform && !matches!(decl.kind, TypeKind::Lambda | TypeKind::Proxy)
        };
        let own = self.classes[call.receiver].ancestors.iter().copied().find(is_nameable);
        let mut all = Vec::from_iter(call.declared.filter(is_nameable).into_iter().chain(own));
        all.dedup();
        all
    }
}

/// `$1` or `$$Lambda`, after the name of the class that it is written in.
fn is_anonymous(rest: &str) -> bool {
    rest.strip_prefix('$').is_some_and(|name| !name.starts_with(char::is_alphabetic))
}

/// Whether a method seems only to ask something.
pub(crate) fn is_query(method: &MethodDecl) -> bool {
    let gives = method.kind != MethodKind::Constructor && method.result.kind != ValueKind::Void;
    gives && method.parameters.is_empty() && !method.writes_fields
}
