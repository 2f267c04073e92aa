//! Evaluates one expression with no program behind it.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::{Env, FaultKind, Scope, Value, compile, parse_expression};
use crate::compile::{Builder, Imports, program};
use crate::diagnostic::Diagnostic;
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
    /// The errors, or a note of why the value is `invalid`.
    pub diagnostics: Vec<report::Diagnostic>,
}

struct NoProgram;

impl Host for NoProgram {
    fn ask(&mut self, _question: &Question<'_>) -> Answer {
        Answer::Failed("OCL has no such thing, and there is no program to ask".into())
    }
}

/// Evaluates an OCL expression that refers to no program.
pub fn evaluate(expression: &str, limits: Limits) -> Evaluation {
    let mut files = Files::default();
    let span = Span::new(files.add("expression".into(), expression.into()), 0..expression.len());
    let parsed = parse_expression(&Text::new(expression, span), limits.nesting);
    let mut builder = Builder::new(limits, files, Vec::new(), false);
    let scope = Scope::new(builder.add_spec("expression".into(), SpecKind::Contract, span), Imports::default());
    let syntax = parsed.map_err(|error| builder.diagnostics.push(error));
    let expr = syntax.ok().and_then(|syntax| compile(&syntax, &scope, &mut builder));
    let linkage = Linkage::new(Arc::new(program(&Models::default(), &[], builder)));
    let Some(expr) = expr else {
        return Evaluation { literal: None, diagnostics: linkage.program().report().diagnostics };
    };

    let mut host = NoProgram;
    let mut env = Env::new(&linkage, &mut host);
    let fault = match env.evaluate(&expr, &[]) {
        Ok(value) => return Evaluation { literal: Some(env.literal(&value)), diagnostics: Vec::new() },
        Err(fault) => fault,
    };
    let is_value = fault.kind() == FaultKind::Invalid;
    let diagnostic = if is_value { Diagnostic::note } else { Diagnostic::error }(fault.span(), fault.message());
    let mut diagnostic = diagnostic.with_help(fault.help().map(String::from)).resolve(&linkage.program().files);
    diagnostic.cause = Cause::Check;
    Evaluation { literal: is_value.then(|| env.literal(&Value::Fault(fault))), diagnostics: [diagnostic].into() }
}
