//! Joins a program to the types of one run.
//!
//! A [`Linkage`] holds one thing for each job: the type table says what a name means, the resolver what a member does,
//! the dispatch table what each monitor has to do at a call, the problem log what is wrong, and the journal in which
//! order the host said what. Linking a type returns its problems, and only this file acts on them.

mod absences;
pub(crate) mod activity;
mod ahead;
mod beneath;
mod by_name;
mod callees;
pub(crate) mod contract;
mod dispatch;
mod lowering;
mod patterns;
pub(crate) mod plan;
mod probes;
mod problems;
pub(crate) mod senders;
pub(crate) mod sequence;
pub(crate) mod state;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base::event::{Datum, PlaceId};
use base::host::Host;
use base::names::SpecId;
use base::problems::{Problem, Problems};
use base::table::TypeTable;
use base::types::{MethodId, Origin, TypeDecl, TypeId};
use compile::{Compiled, Program};
use ocl::{Evaluation, Resolver};
use parking_lot::Mutex;
use report::{Absence, Cause, Code, Diagnostic, Report, Severity};

use self::by_name::ByName;
use self::dispatch::DispatchTable;
use self::problems::ProblemLog;

pub(crate) use dispatch::{Dispatch, DispatchId};
pub use lowering::{Concerns, Lowering, Obstacle};
pub use plan::Watch;
pub use senders::Receivers;

/// Something that the host said. The order matters, since an earlier type may take a name from a later one.
#[derive(Clone, Debug)]
pub enum Declared {
    Type(TypeId),
    Expected(String, Origin),
    Unwatchable(TypeId, String),
    Fault(String),
}

/// A [`Program`] joined to the types of one run. It only grows, and threads share it.
///
/// Ids that this linkage did not give out are a bug in the host, and panic.
pub struct Linkage {
    program: Arc<Program>,
    pub(crate) types: Arc<TypeTable>,
    pub(crate) resolver: Resolver,
    pub(crate) dispatches: DispatchTable,
    pub(crate) by_name: ByName,
    pub(crate) problems: ProblemLog,
    pub(crate) journal: boxcar::Vec<Declared>,
    places: boxcar::Vec<String>,
    /// Held while the host declares something, so that the journal has the order in which it took effect.
    declaring: Mutex<()>,
    /// By spec: it checks nothing more, and its verdict is `error`.
    disabled: Box<[AtomicBool]>,
    has_faulted: AtomicBool,
    /// The program ran before these specs came, so an object that was not seen made may be in any state.
    pub(crate) is_late: bool,
}

impl Linkage {
    pub fn new(program: Arc<Program>) -> Self {
        let compiled = Compiled::of(&program);
        let types = Arc::new(TypeTable::new(compiled.names.clone(), compiled.selection.clone()));
        compiled.survey.named().for_each(|decl| types.expect(&decl.name, decl.origin));
        let mut problems = sequence::stale_arrows(compiled);
        problems.extend(compiled.faults.iter().map(|(spec, fault)| Problem::Refusal(*spec, fault.clone())));
        let linkage = Self {
            resolver: Resolver::new(types.clone(), compiled.library.clone(), compiled.limits.clone()),
            types,
            dispatches: DispatchTable::default(),
            by_name: ByName::new(compiled),
            problems: ProblemLog::default(),
            journal: boxcar::Vec::new(),
            places: boxcar::Vec::new(),
            declaring: Mutex::default(),
            disabled: compiled.specs.iter().map(|spec| AtomicBool::new(spec.is_stopped)).collect(),
            has_faulted: AtomicBool::new(false),
            is_late: false,
            program,
        };
        linkage.file(problems);
        linkage
    }

    /// Says whether the program has run before these specs came, as it has when a debugger loads them.
    #[must_use]
    pub fn late(self, is_late: bool) -> Self {
        Self { is_late, ..self }
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// Adds a type, and checks the specs that name it against its members. Then ask for its [`plan`](Self::plan).
    ///
    /// Two types may have one name, as they do under two class loaders.
    pub fn declare(&self, decl: impl Into<Arc<TypeDecl>>) -> TypeId {
        let (decl, mut problems) = (decl.into(), Problems::new());
        let declaring = self.declaring.lock();
        self.dispatches.add_type(&decl);
        let ty = self.types.declare(decl, &mut problems);
        self.journal.push(Declared::Type(ty));
        self.file(problems);
        drop(declaring);
        self.file(self.link(ty));
        ty
    }

    /// Says that a type exists, declared or not, so that a simple name goes to the type with the best claim rather
    /// than to the first one that is declared.
    pub fn expect(&self, name: &str, origin: Origin) {
        if self.mentions(name) {
            let _declaring = self.declaring.lock();
            self.types.expect(name, origin);
            self.journal.push(Declared::Expected(name.into(), origin));
        }
    }

    /// Says that the host could not watch a type as its plan asks. The specs that concern the type would miss events
    /// and raise false alarms, so they stop, with the verdict `error`. With no such spec, any that is watched at call
    /// sites may be the one, so all stop.
    pub fn cannot_watch(&self, ty: TypeId, reason: &str) {
        self.note(Declared::Unwatchable(ty, reason.into()));
        let uses = self.types.ty(ty).covered_by.iter().flat_map(|&name| &self.types.names.get(name).uses);
        let specs = uses.map(|&(spec, _)| spec).collect();
        self.stop(specs, Code::Unwatched, &format!("{} could not be watched: {reason}", self.types.decl(ty).name));
    }

    /// Declares all that the linkage of other specs has, with the same ids, for a debugger that changes the specs of
    /// a run. Nothing else may have been declared to this one.
    pub fn take_over(&self, other: &Linkage) {
        while let Some(ty) = other.types.get(TypeId(self.types.ids().len() as u32)) {
            self.declare(ty.decl.clone());
        }
        while let Some(place) = other.places.get(self.places.count()) {
            self.declare_place(place.clone());
        }
        for (_, declared) in &other.journal {
            if let Declared::Unwatchable(ty, reason) = declared {
                self.cannot_watch(*ty, reason);
            }
        }
    }

    /// The qualified names, with `.` for every separator, that the specs' names could stand for by their imports. A
    /// host declares or expects those that exist.
    pub fn candidates(&self) -> Vec<String> {
        let plain = self.types.names.iter().filter(|(_, name)| !name.is_pattern());
        let mut candidates: Vec<_> = plain.flat_map(|(_, name)| name.candidates()).map(|(_, name)| name).collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }

    /// Whether a spec mentions a type with the simple name that `name` ends in.
    pub fn mentions(&self, name: &str) -> bool {
        !self.types.names.ending_like(name).is_empty()
    }

    /// Adds a line of the program, written as a stack trace would: `Gateway.admit(Main.java:24)`.
    pub fn declare_place(&self, place: String) -> PlaceId {
        PlaceId(self.places.push(place) as u32)
    }

    pub fn place(&self, place: PlaceId) -> Option<&str> {
        self.places.get(place.0 as usize).map(String::as_str)
    }

    /// The declaration of a type, or `None` for an id that was not given out.
    pub fn declaration(&self, ty: TypeId) -> Option<&Arc<TypeDecl>> {
        self.types.get(ty).map(|ty| &ty.decl)
    }

    /// The first declared type of this qualified name, with any of `.`, `::` and `$` as separators.
    pub fn find(&self, name: &str) -> Option<TypeId> {
        self.types.find(name)
    }

    /// Whether `ty` is `supertype` or inherits from it.
    pub fn is_subtype(&self, ty: TypeId, supertype: TypeId) -> bool {
        self.types.is_subtype(ty, supertype)
    }

    /// The method that runs when `method` is called on a receiver of type `ty`, bridges followed. It is abstract if
    /// no declared type implements it.
    pub fn resolve(&self, ty: TypeId, method: MethodId) -> MethodId {
        self.types.resolve(ty, method)
    }

    /// Whether a call runs no code that a diagram speaks for: the class is excluded, or a mock answers it.
    pub fn is_opaque(&self, ty: TypeId, method: MethodId) -> bool {
        self.types.is_opaque(ty, method)
    }

    /// Evaluates an OCL expression on the objects of the run, as a debugger does.
    pub fn evaluate(
        &self,
        expression: &str,
        this: Option<&Datum>,
        variables: &[(&str, Datum)],
        host: &mut dyn Host,
    ) -> Evaluation {
        ocl::evaluate_in(&self.resolver, expression, this, variables, host)
    }

    /// Like [`Program::can_arm`], but it also refuses an argument that cannot be its lifeline's object.
    pub fn can_arm(&self, diagram: &str, arguments: &[Datum]) -> Result<(), String> {
        sequence::armable(self, diagram, arguments).map(drop)
    }

    /// Checks the specs as far as types allow, for a host that has declared every type that the specs mention.
    ///
    /// A run checks an expression only up to the first type that is not declared yet. Here `declare` is called with
    /// the qualified name of each such type, until the checks get no further. A name that then still means nothing is
    /// an error, for which `simple_names` gives the names that might have been meant.
    pub fn link_ahead(&self, declare: impl FnMut(&str), simple_names: impl Fn() -> BTreeSet<String>) {
        ahead::link_ahead(self, declare, simple_names)
    }

    /// For [`Report::mark_absent`](report::Report::mark_absent), once every process of a run has ended.
    pub fn absences(&self) -> Vec<Absence> {
        absences::absences(self)
    }

    /// The program's [`report`](Program::report), with what linking has found so far.
    pub fn report(&self) -> Report {
        let mut report = self.program.report();
        self.add_problems(&mut report);
        report
    }

    /// What linking has found, in order, leaving out the first `seen`.
    pub fn diagnostics_from(&self, seen: usize) -> Vec<Diagnostic> {
        self.file(self.resolver.take_warnings());
        self.problems.since(seen)
    }
}

/// For the monitors.
impl Linkage {
    #[inline]
    pub(crate) fn compiled(&self) -> &Compiled {
        Compiled::of(&self.program)
    }

    #[inline]
    pub(crate) fn is_disabled(&self, spec: SpecId) -> bool {
        self.disabled[spec.0 as usize].load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn dispatch_id(&self, ty: TypeId, method: MethodId) -> DispatchId {
        self.dispatches.id(ty, method, || {
            let (mut watch, mut specs) = (Watch::default(), Vec::new());
            let contract = contract::dispatch(self, ty, method, &mut watch, &mut specs);
            let sequence = sequence::dispatch(self, ty, method, &mut watch, &mut specs);
            let state = state::dispatch(self, ty, method, &mut watch, &mut specs);
            let activity = activity::dispatch(self, ty, method, &mut watch, &mut specs);
            let encloses = beneath::dispatch(self, ty, method, &mut specs);
            Dispatch { watch, specs, encloses, contract, sequence, state, activity }
        })
    }

    #[inline]
    pub(crate) fn dispatch(&self, id: DispatchId) -> &Dispatch {
        self.dispatches.get(id)
    }

    pub(crate) fn dispatch_of(&self, ty: TypeId, method: MethodId) -> &Dispatch {
        self.dispatch(self.dispatch_id(ty, method))
    }

    /// How many diagnostics linking has given.
    pub(crate) fn problem_count(&self) -> usize {
        self.file(self.resolver.take_warnings());
        self.problems.count()
    }

    /// Checks the specs that name a type against its members.
    fn link(&self, ty: TypeId) -> Problems {
        let mut problems = self.resolver.link(ty);
        if !self.types.ty(ty).named.is_empty() {
            contract::link(self, ty, &mut problems);
            sequence::link(self, ty, &mut problems);
            state::link(self, ty, &mut problems);
            activity::link(self, ty, &mut problems);
            beneath::link(self, ty, &mut problems);
        }
        problems
    }

    /// Logs the problems, and disables the specs that they refuse.
    pub(crate) fn file(&self, problems: impl IntoIterator<Item = Problem>) {
        let program = self.compiled();
        for problem in problems {
            let (spec, found) = match &problem {
                Problem::Refusal(spec, found) | Problem::Stale(spec, found) => (Some(*spec), found),
                Problem::Advice(found) => (None, found),
            };
            let is_refusal = matches!(problem, Problem::Refusal(..));
            if let Some(spec) = spec {
                self.disabled[spec.0 as usize].fetch_or(is_refusal, Ordering::Relaxed);
                if !is_refusal || found.code == Code::Stale {
                    self.problems.list_stale(spec, found.span, is_refusal);
                }
            }
            let mut diagnostic = Diagnostic::of_spec(found, &program.files);
            diagnostic.spec = spec.map(|spec| program.spec(spec).name.clone());
            self.problems.add(diagnostic);
        }
    }

    /// Adds what linking has found to a report that has each spec at the index of its id.
    pub(crate) fn add_problems(&self, report: &mut Report) {
        report.diagnostics.extend(self.diagnostics_from(0));
        self.problems.mark_stale(report, self.compiled());
    }

    /// Stops the specs that a failure of ours concerns, or with none given, all. A recording keeps the first failure.
    pub(crate) fn fault(&self, specs: Vec<SpecId>, message: &str) {
        if !self.has_faulted.swap(true, Ordering::Relaxed) {
            self.note(Declared::Fault(message.into()));
        }
        self.stop(specs, Code::InternalError, &format!("seqwatch failed while checking this spec: {message}"));
    }

    fn note(&self, declared: Declared) {
        let _declaring = self.declaring.lock();
        self.journal.push(declared);
    }

    /// Disables specs through no fault of their own, or with none given, all.
    fn stop(&self, mut specs: Vec<SpecId>, code: Code, message: &str) {
        let program = self.compiled();
        if specs.is_empty() {
            specs.extend((0..program.specs.len() as u32).map(SpecId));
        }
        for id in specs {
            self.disabled[id.0 as usize].store(true, Ordering::Relaxed);
            let (spec, mut diagnostic) =
                (program.spec(id), Diagnostic::new(Severity::Error, Cause::Check, message).with_code(code));
            (diagnostic.spec, diagnostic.location) = (Some(spec.name.clone()), program.files.locate(spec.span));
            self.problems.add(diagnostic);
        }
    }
}

impl AsRef<Resolver> for Linkage {
    #[inline]
    fn as_ref(&self) -> &Resolver {
        &self.resolver
    }
}
