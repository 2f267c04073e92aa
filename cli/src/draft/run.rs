//! A recorded run, read as many times as drafting needs.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use base::names::abbreviates;
use seqwatch_core::trace::{Moment, Record};
use seqwatch_core::{
    Compiler, Event, Linkage, MethodDecl, MethodId, MethodKind, Origin, Program, Report, ThreadId, TypeDecl, TypeId,
    TypeKind,
};
use seqwatch_host::replay::Traces;
use seqwatch_host::trace_files;
use seqwatch_host::trace_input::{Silent, TraceInput};

pub struct Run {
    /// One trace for each JVM.
    traces: Traces,
}

/// The types that one trace has declared so far.
pub struct Types(Linkage);

impl Run {
    pub fn new(first: &Path) -> Result<Self> {
        ensure!(first.is_file(), "{} is not a file; a draft reads its trace several times", first.display());
        let files: Vec<_> = [first.into()].into_iter().chain(trace_files::further(first)).collect();
        Ok(Self { traces: Traces::new(files) })
    }

    /// Hands over each event with the number of its trace. Ids mean nothing across traces.
    pub fn read(&self, mut take: impl FnMut(usize, &Moment, &Types)) -> Result<()> {
        for (number, file) in self.traces.files.iter().enumerate() {
            let mut types = Types::new(&[]);
            TraceInput::open(file, &Silent)?.records(|record| {
                match record {
                    Record::Scope(scope) => types = Types::new(&scope.watch),
                    Record::Type(decl) => drop(types.0.declare(decl.clone())),
                    Record::Event(moment) => take(number, moment, &types),
                    _ => {}
                }
                Ok(ControlFlow::Continue(()))
            })?;
        }
        Ok(())
    }

    pub fn check(&self, program: &Arc<Program>) -> Result<Report> {
        Ok(self.traces.check(program, &Silent)?.0)
    }
}

impl Types {
    fn new(watch: &[String]) -> Self {
        Self(Linkage::new(Arc::new(Compiler::default().watch(watch).compile(&[]))))
    }

    /// Whether it is a call on the JDK that the trace has only for the sake of some spec.
    pub fn is_incidental(&self, ty: TypeId, method: MethodId) -> bool {
        self.decl(ty).origin == Origin::Platform && self.0.watch(ty, method).is_none()
    }

    pub fn is_watched(&self, ty: TypeId) -> bool {
        self.0.records(ty)
    }

    pub fn decl(&self, ty: TypeId) -> &TypeDecl {
        self.0.declaration(ty).expect("the decoder lets no undeclared type through")
    }

    /// Whether a mock answers the call.
    pub fn is_opaque(&self, ty: TypeId, method: MethodId) -> bool {
        self.0.is_opaque(ty, method)
    }

    pub fn method(&self, method: MethodId) -> &MethodDecl {
        &self.decl(method.owner).methods[method.index as usize]
    }

    /// Whether the type has another method of that name, with as many parameters if `as_many` is set.
    pub fn has_overload(&self, ty: TypeId, method: &MethodDecl, as_many: bool) -> bool {
        let is_overload = |other: &MethodDecl| {
            let (own, others) = (&method.parameters, &other.parameters);
            // An override may put a class in the place of a generic parameter.
            let differs = own.iter().zip(others).any(|(own, other)| own.name != other.name && other.variable.is_none());
            other.forwards_to.is_none() && if own.len() == others.len() { differs } else { !as_many }
        };
        let decl = self.decl(ty);
        let mut parents = decl.supertypes.iter().filter(|_| method.kind != MethodKind::Constructor);
        decl.methods.iter().any(|other| other.name == method.name && is_overload(other))
            || parents.any(|&parent| self.has_overload(parent, method, as_many))
    }

    pub fn is_subtype(&self, ty: TypeId, supertype: TypeId) -> bool {
        self.0.is_subtype(ty, supertype)
    }

    /// The type itself or the supertype that the user's word means.
    pub fn named(&self, ty: TypeId, word: &str) -> Option<TypeId> {
        let fits = abbreviates(word, &self.decl(ty).name);
        fits.then_some(ty).or_else(|| self.decl(ty).supertypes.iter().find_map(|&parent| self.named(parent, word)))
    }

    /// The qualified name of the type or, if a spec could not name it, of the nearest supertype that it could.
    pub fn nameable(&self, ty: TypeId) -> String {
        let decl = self.decl(ty);
        let is_plain =
            |part: &str| part.starts_with(char::is_alphabetic) && part.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_generated =
            matches!(decl.kind, TypeKind::Lambda | TypeKind::Proxy) || !decl.name.split(['.', '$']).all(is_plain);
        let own = decl.supertypes.iter().find(|&&parent| self.decl(parent).origin != Origin::Platform);
        match own.or(decl.supertypes.last()).filter(|_| is_generated) {
            Some(&parent) => self.nameable(parent),
            None => decl.name.clone(),
        }
    }
}

/// What is kept for the open calls of the event's thread. Calls that suspend have first gone to their new thread.
pub fn stack_of<'a, T>(
    threads: &'a mut HashMap<(usize, ThreadId), Vec<T>>,
    trace: usize,
    moment: &Moment,
) -> &'a mut Vec<T> {
    if let Event::Suspend { calls, thread } = moment.event() {
        let stack = threads.entry((trace, moment.thread)).or_default();
        let moved = stack.split_off(stack.len().saturating_sub(calls));
        threads.insert((trace, thread), moved);
    }
    threads.entry((trace, moment.thread)).or_default()
}

pub fn simple(name: &str) -> &str {
    name.rsplit(['.', '$']).next().unwrap_or(name)
}

/// The simple names of the parameters' types.
pub fn parameters(method: &MethodDecl) -> Vec<String> {
    method.parameters.iter().map(|parameter| simple(&parameter.name).into()).collect()
}

/// The one of those that the user's word meant.
pub fn only(word: &str, mut meant: BTreeSet<String>, what: &str) -> Result<String> {
    match meant.pop_first() {
        None => {
            bail!("the trace has no {what}; record it with --watch, or run `seqwatch draft TRACE` to see what it has")
        }
        Some(first) if meant.is_empty() => Ok(first),
        Some(first) => bail!("`{word}` could mean {first} or {}", Vec::from_iter(meant).join(" or ")),
    }
}

/// The imports that let a diagram use the simple names of these types, where those are distinct.
pub fn imports(types: &BTreeSet<&str>) -> BTreeSet<String> {
    let packages =
        types.iter().filter(|&&name| written(name, types) == simple(name)).filter_map(|name| name.rsplit_once('.'));
    packages
        .filter(|(package, name)| name.contains('$') || !["java.lang", "java.util"].contains(package))
        .map(|(package, name)| match name.rsplit_once('$') {
            Some((outer, _)) => format!("import {package}.{}.*", outer.replace('$', ".")),
            None => format!("import {package}.*"),
        })
        .collect()
}

pub fn written(name: &str, among: &BTreeSet<&str>) -> String {
    let is_distinct = among.iter().all(|other| *other == name || simple(other) != simple(name));
    if is_distinct { simple(name).into() } else { name.replace('$', ".") }
}
