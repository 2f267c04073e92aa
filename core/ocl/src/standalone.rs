//! Evaluates one expression outside any spec: with no program behind it, or on a stopped one.

use std::sync::Arc;

use base::diagnostic::Diagnostic;
use base::event::Datum;
use base::host::{Answer, Host, Question};
use base::limits::Limits;
use base::names::{Imports, SpecId, TypeNames};
use base::platform::{Java, Platform};
use base::source::{Files, Span, Text};
use base::table::{Selection, TypeTable};
use base::types::TypeId;
use report::Cause;

use crate::{Env, Expr, FaultKind, Library, Resolver, Scope, Unit, Value, compile, parse_expression};

/// What came of [`evaluate`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The value as an OCL literal, which may be `invalid`. There is none after an error.
    pub literal: Option<String>,
    /// The value, if it is one that a program can have.
    pub datum: Option<Datum>,
    /// The errors, or a note of why the value is `invalid`.
    pub diagnostics: Vec<report::Diagnostic>,
}

struct NoProgram;

impl Host for NoProgram {
    fn ask(&mut self, _question: &Question<'_>) -> Answer {
        Answer::Failed("OCL has no such thing, and there is no program to ask".into())
    }
}

/// A host that declares types to the run's table as it answers, which the expression's own must keep up with.
struct Following<'a> {
    host: &'a mut dyn Host,
    run: &'a TypeTable,
    own: &'a Resolver,
}

impl Following<'_> {
    fn catch_up(&self) {
        while let Some(ty) = self.run.get(TypeId(self.own.ids().len() as u32)) {
            self.own.link(self.own.declare(ty.decl.clone(), &mut Vec::new()));
        }
    }
}

impl Host for Following<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        let answer = self.host.ask(question);
        self.catch_up();
        answer
    }

    fn has_stack_left(&self) -> Option<bool> {
        self.host.has_stack_left()
    }
}

/// Evaluates an OCL expression that refers to no program.
pub fn evaluate(expression: &str, limits: Limits) -> Evaluation {
    match Prepared::new(expression, limits, &Java, |_| {}) {
        Ok(prepared) => prepared.run(&[], &mut NoProgram),
        Err(refusal) => refusal,
    }
}

/// Evaluates an OCL expression on the objects of a run.
pub fn evaluate_in(
    run: &Resolver,
    expression: &str,
    this: Option<&Datum>,
    variables: &[(&str, Datum)],
    host: &mut dyn Host,
) -> Evaluation {
    let declare = |scope: &mut Scope| {
        variables.iter().for_each(|(name, _)| _ = scope.declare(name, None));
        this.iter().for_each(|_| _ = scope.declare_self());
    };
    let prepared = match Prepared::new(expression, run.limits.clone(), run.platform(), declare) {
        Ok(prepared) => prepared,
        Err(refusal) => return refusal,
    };
    let slots: Vec<Value> = variables.iter().map(|(_, value)| value).chain(this).map(Value::from).collect();
    let mut host = Following { host, run, own: &prepared.resolver };
    host.catch_up();
    prepared.run(&slots, &mut host)
}

struct Prepared {
    expr: Expr,
    files: Files,
    resolver: Resolver,
}

impl Prepared {
    fn new(
        expression: &str,
        limits: Limits,
        platform: &'static dyn Platform,
        declare: impl FnOnce(&mut Scope),
    ) -> Result<Self, Evaluation> {
        let (mut files, mut diagnostics, mut library) = <(Files, Vec<_>, Library)>::default();
        let span = Span::new(files.add("expression".into(), expression.into()), 0..expression.len());
        let (mut names, mut scope) = (TypeNames::new(platform), Scope::new(SpecId(0), Imports::default()));
        declare(&mut scope);
        let syntax = parse_expression(&Text::new(expression, span), limits.nesting).map_err(|it| diagnostics.push(it));
        let unit = Unit { limits: &limits, diagnostics: &mut diagnostics, names: &mut names, library: &mut library };
        let Some(expr) = syntax.ok().and_then(|syntax| compile(&syntax, &scope, unit)) else {
            diagnostics.sort_by_key(|found| found.span);
            let diagnostics = diagnostics.iter().map(|found| report::Diagnostic::of_spec(found, &files)).collect();
            return Err(Evaluation { literal: None, datum: None, diagnostics });
        };
        let types = Arc::new(TypeTable::new(Arc::new(names), Selection::default()));
        Ok(Self { expr, files, resolver: Resolver::new(types, Arc::new(library), limits) })
    }

    fn run(&self, slots: &[Value], host: &mut dyn Host) -> Evaluation {
        let mut env = Env::new(&self.resolver, host);
        let fault = match env.evaluate(&self.expr, slots) {
            Ok(value) => {
                let literal = Some(env.literal(&value));
                return Evaluation { literal, datum: value.to_datum(), diagnostics: Vec::new() };
            }
            Err(fault) => fault,
        };
        let is_value = fault.kind() == FaultKind::Invalid;
        let found = if is_value { Diagnostic::note } else { Diagnostic::error }(fault.span(), fault.message());
        let mut diagnostic = report::Diagnostic::of_spec(&found.with_help(fault.help().map(String::from)), &self.files);
        diagnostic.cause = Cause::Check;
        let literal = is_value.then(|| env.literal(&Value::Fault(fault)));
        Evaluation { literal, datum: None, diagnostics: [diagnostic].into() }
    }
}
