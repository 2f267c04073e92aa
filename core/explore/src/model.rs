//! A state machine with its threads, and the tables that every exploration of it shares.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use base::diagnostic::Diagnostic;
use base::source::Span;
use compile::state::Machine;
use compile::state::generation::Threads;
use compile::term::{Outcome, Term};
use compile::{Compiled, Program};
use engine::Linkage;
use engine::stepper::{Configuration, Stepper, Stop, Trail};
use hashbrown::{HashMap, HashSet};
use ocl::{Fault, FaultKind, Value};
use report::{Cause, Code, Location, Note, Violation};

use crate::calls::{Call, CallId};
use crate::interner::Interner;
use crate::moves::{Arrow, Attempt, Fate};
use crate::objects::Objects;
use crate::{Refusal, Result};

/// A set of threads is a `u32`.
const MOST_THREADS: usize = 32;

/// A variable with fewer values than this is not what makes a model large.
const MANY_VALUES: usize = 16;

pub(crate) type ConfigurationId = u32;

/// What generated Java needs to know of the object under test.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The name of the spec.
    pub name: String,
    /// Where the spec starts.
    pub location: Location,
    /// The type after `context`.
    pub context: String,
    /// Java that builds the object.
    pub expression: Option<String>,
    pub imports: Vec<String>,
    pub has_threads: bool,
    /// The `must-end-in` directive.
    pub must_end: Option<Location>,
}

pub struct Model<'p> {
    pub(crate) program: &'p Compiled,
    pub(crate) machine: &'p Machine,
    pub(crate) linkage: Linkage,
    pub(crate) objects: Objects,
    /// Each role, with the numbers of its threads.
    pub(crate) roles: Vec<(&'p Threads, Range<usize>)>,
    /// Some effect says `notify` or `notifyAll`, so no transition wakes a thread unless it says so.
    pub(crate) notifies: bool,
    pub(crate) stores_results: bool,
    pub(crate) configurations: Interner<Configuration>,
    pub(crate) calls: Interner<Call>,
    pub(crate) arrows: Interner<Vec<Arrow>>,
    pub(crate) fates: HashMap<Attempt, Fate>,
    pub(crate) offers: HashMap<(ConfigurationId, usize), Rc<[CallId]>>,
    /// The invariants met so far that the variables alone do not decide.
    pub(crate) undecided: Vec<Span>,
}

impl<'p> Model<'p> {
    /// One for each state machine of the program.
    pub fn all(program: &'p Arc<Program>) -> Vec<Self> {
        Compiled::of(program).machines.0.iter().map(|machine| Self::new(program, machine)).collect()
    }

    fn new(program: &'p Arc<Program>, machine: &'p Machine) -> Self {
        let (linkage, program) = (Linkage::new(program.clone()), Compiled::of(program));
        let mut count = 0;
        let numbered = |role: &'p Threads| {
            count += role.names.len();
            (role, count - role.names.len()..count)
        };
        let mut outcomes = machine.triggers.iter().filter_map(|trigger| trigger.outcome.as_ref());
        Self {
            program,
            machine,
            objects: Objects::declare(&linkage, machine),
            linkage,
            roles: machine.generation.threads.iter().map(numbered).collect(),
            notifies: machine
                .code()
                .any(|(code, _)| matches!(code, compile::state::Code::Block(block) if block.notifies())),
            stores_results: outcomes.any(|outcome| matches!(outcome, Outcome::Returns(Term::Store(_, _)))),
            configurations: Interner::default(),
            calls: Interner::default(),
            arrows: Interner::default(),
            fates: HashMap::new(),
            offers: HashMap::new(),
            undecided: Vec::new(),
        }
    }

    pub fn subject(&self) -> Subject {
        let (program, generation) = (self.program, &self.machine.generation);
        Subject {
            name: program.spec(self.machine.spec).name.clone(),
            location: program.files.locate(self.span()),
            context: program.names.get(self.machine.roles[0].ty).text.clone(),
            expression: generation.subject.as_ref().map(|text| text.text.clone()),
            imports: generation.imports.all().into(),
            has_threads: !self.roles.is_empty(),
            must_end: self.machine.must_end.map(|span| program.files.locate(span)),
        }
    }

    /// A violation of this machine, with a note for each title and its lines.
    pub fn violation(
        &self,
        code: Code,
        location: Location,
        message: String,
        notes: Vec<(&str, Vec<String>)>,
    ) -> Violation {
        let spec = self.program.spec(self.machine.spec).name.clone();
        let mut violation = Violation::new(code, spec, location, message);
        violation.notes = notes.into_iter().map(|(title, lines)| Note::new(title, lines)).collect();
        violation
    }

    /// A warning for each invariant that exploring has met, and that no generated test can check.
    pub fn unchecked(&self) -> Vec<report::Diagnostic> {
        let warning = |&span: &Span| {
            let help = String::from("to check it too, run the tests under `seqwatch run`, or use `seqwatch drive`");
            Diagnostic::warning(span, "generated tests do not check this invariant").with_help(help)
        };
        self.undecided.iter().map(|span| self.resolve(&warning(span))).collect()
    }

    pub(crate) fn span(&self) -> Span {
        self.program.spec(self.machine.spec).span
    }

    /// Checks what generation needs of the machine, and gives its first configuration.
    pub(crate) fn start(&mut self) -> Result<ConfigurationId> {
        let machine = self.machine;
        if machine.roles.len() > 1 || !machine.is_for_every_object {
            let message = "calls can be generated only for a machine over one object, with no initial trigger";
            return Err(Diagnostic::error(self.span(), message));
        }
        if let Some((role, _)) = self.roles.iter().find(|(_, threads)| threads.end > MOST_THREADS) {
            return Err(Diagnostic::error(role.names[0].span, format!("there are more than {MOST_THREADS} threads")));
        }
        self.check_domains()?;
        let (mut first, mut trail) = (Configuration::new(machine), Trail::default());
        first.values[0] = Value::Unknown;
        let started = Stepper::new(machine, &self.linkage, &mut self.objects, &mut first, &mut trail).start();
        started.map_err(|stop| self.stopped(stop))?;
        Ok(self.configurations.intern(first))
    }

    pub(crate) fn require_threads(&self) -> Result<()> {
        let help = String::from("say who calls what: `seqwatch: threads p1, p2 as Producer : put(0..2)`");
        let missing = Diagnostic::error(self.span(), "the machine has no `threads`").with_help(help);
        if self.roles.is_empty() { Err(missing) } else { Ok(()) }
    }

    pub(crate) fn role_of(&self, thread: usize) -> usize {
        self.roles.partition_point(|(_, threads)| threads.end <= thread)
    }

    pub(crate) fn thread_name(&self, thread: usize) -> &'p str {
        let (role, threads) = &self.roles[self.role_of(thread)];
        role.names[thread - threads.start].as_str()
    }

    pub(crate) fn call(&self, id: CallId) -> &Call {
        &self.calls[id.into()]
    }

    /// The limit, if any, that keeps a search from adding a state to the `count` that it has.
    pub(crate) fn limit_met(&self, count: usize, depth: usize, at: ConfigurationId) -> Option<(&'static str, usize)> {
        let limits = &self.program.limits;
        let all = [
            (count, ("states", limits.states)),
            (at as usize, ("valuations", limits.valuations)),
            (depth, ("sequence-length", limits.sequence_length)),
        ];
        all.into_iter().find(|&(used, (_, most))| used >= most).map(|(_, limit)| limit)
    }

    /// Says that exploring stopped at a limit, and which variable is the likely cause.
    pub(crate) fn partial(&self, (name, most): (&str, usize)) -> report::Diagnostic {
        let distinct =
            |slot: usize| HashSet::<_>::from_iter(self.configurations.items.iter().map(|it| &it.values[slot]));
        let widest = (1..self.machine.slots).rev().map(|slot| (distinct(slot).len(), slot)).max_by_key(|it| it.0);
        let cause = widest.filter(|&(count, _)| count >= MANY_VALUES).map(|(count, slot)| {
            format!("`{}` has taken {count} values: bound it with a guard, ", self.machine.generation.variables[slot])
        });
        let message = format!("coverage is partial: the model goes past the limit `{name}` ({most})");
        let help = format!("{}use fewer threads or values, or raise the limit", cause.unwrap_or_default());
        let mut partial = self.resolve(&Diagnostic::error(self.span(), message).with_help(help));
        partial.cause = Cause::Check;
        partial
    }

    pub(crate) fn faulted(&self, fault: &Fault) -> Diagnostic {
        let help = match fault.kind() {
            FaultKind::NotRecorded => Some("tests come from the model alone: keep what it needs to know in a `var`"),
            _ => fault.help(),
        };
        let why = if fault.kind() == FaultKind::NotRecorded { "it looks into an object" } else { fault.message() };
        Diagnostic::error(fault.span(), format!("the model cannot be explored here: {why}"))
            .with_help(help.map(Into::into))
    }

    pub(crate) fn stopped(&self, stop: Stop) -> Diagnostic {
        match stop {
            Stop::Fault(fault) => self.faulted(&fault),
            Stop::NoBranch(choice) => {
                Diagnostic::error(self.machine.chart.vertices[choice].span, "no branch is enabled")
            }
            Stop::Undecided(span) => Diagnostic::error(span, "the model cannot be explored here: prose decides"),
            Stop::Endless(span) => Diagnostic::error(span, "transitions without a trigger go round for ever"),
        }
    }

    pub(crate) fn resolve(&self, diagnostic: &Diagnostic) -> report::Diagnostic {
        let mut resolved = report::Diagnostic::of_spec(diagnostic, &self.program.files);
        resolved.spec = Some(self.program.spec(self.machine.spec).name.clone());
        resolved
    }

    /// Does work whose faults go to the user.
    pub(crate) fn refusing<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> std::result::Result<T, Refusal> {
        work(self).map_err(|fault| Box::new(self.resolve(&fault)))
    }
}
