//! Evaluates one expression outside any spec: with no program behind it, or on a stopped one.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::{Env, Expr, FaultKind, Scope, Value, compile, parse_expression};
use crate::compile::{Builder, Imports, program};
use crate::diagnostic::Diagnostic;
use crate::event::Datum;
use crate::host::{Answer, Host, Question};
use crate::limits::Limits;
use crate::link::Linkage;
use crate::model::Models;
use crate::report::{self, Cause, SpecKind};
use crate::source::{Files, Span, Text};

/// What came of [`evaluate`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The value as an OCL literal, which may be `invalid`. There is none after an error.
    pub literal: Option<String>,
    /// The value, if it is one that a program can have.
    #[doc(hidden)]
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

/// A host that declares types to the run's linkage as it answers, which the expression's own must keep up with.
struct Following<'a> {
    host: &'a mut dyn Host,
    run: &'a Linkage,
    own: &'a Linkage,
}

impl Host for Following<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        let answer = self.host.ask(question);
        self.own.follow(self.run);
        answer
    }

    fn has_stack_left(&self) -> Option<bool> {
        self.host.has_stack_left()
    }
}

impl Linkage {
    /// Evaluates an OCL expression on the objects of a run, as a debugger does.
    #[doc(hidden)]
    pub fn evaluate(
        &self,
        expression: &str,
        this: Option<&Datum>,
        variables: &[(&str, Datum)],
        host: &mut dyn Host,
    ) -> Evaluation {
        let (own, expr) = prepare(expression, self.program().limits.clone(), |scope| {
            for (name, _) in variables {
                scope.declare(name, None);
            }
            if this.is_some() {
                scope.declare_self();
            }
        });
        own.follow(self);
        let slots: Vec<Value> = variables.iter().map(|(_, value)| value).chain(this).map(Value::from).collect();
        run(&own, expr, &slots, &mut Following { host, run: self, own: &own })
    }
}

/// Evaluates an OCL expression that refers to no program.
pub fn evaluate(expression: &str, limits: Limits) -> Evaluation {
    let (linkage, expr) = prepare(expression, limits, |_| {});
    run(&linkage, expr, &[], &mut NoProgram)
}

fn prepare(expression: &str, limits: Limits, declare: impl FnOnce(&mut Scope)) -> (Linkage, Option<Expr>) {
    let mut files = Files::default();
    let span = Span::new(files.add("expression".into(), expression.into()), 0..expression.len());
    let parsed = parse_expression(&Text::new(expression, span), limits.nesting);
    let mut builder = Builder::new(limits, files, Vec::new(), false);
    let mut scope = Scope::new(builder.add_spec("expression".into(), SpecKind::Contract, span), Imports::default());
    declare(&mut scope);
    let syntax = parsed.map_err(|error| builder.diagnostics.push(error));
    let expr = syntax.ok().and_then(|syntax| compile(&syntax, &scope, &mut builder));
    (Linkage::new(Arc::new(program(&Models::default(), &[], &Default::default(), builder))), expr)
}

fn run(linkage: &Linkage, expr: Option<Expr>, slots: &[Value], host: &mut dyn Host) -> Evaluation {
    let Some(expr) = expr else {
        return Evaluation { literal: None, datum: None, diagnostics: linkage.program().report().diagnostics };
    };

    let mut env = Env::new(linkage, host);
    let fault = match env.evaluate(&expr, slots) {
        Ok(value) => {
            return Evaluation { literal: Some(env.literal(&value)), datum: value.to_datum(), diagnostics: Vec::new() };
        }
        Err(fault) => fault,
    };
    let is_value = fault.kind() == FaultKind::Invalid;
    let diagnostic = if is_value { Diagnostic::note } else { Diagnostic::error }(fault.span(), fault.message());
    let mut diagnostic = diagnostic.with_help(fault.help().map(String::from)).resolve(&linkage.program().files);
    diagnostic.cause = Cause::Check;
    Evaluation {
        literal: is_value.then(|| env.literal(&Value::Fault(fault))),
        datum: None,
        diagnostics: [diagnostic].into(),
    }
}
