//! Compiles one clause, with the variables that its kind may see.

use base::diagnostic::Diagnostic;
use base::names::{NameId, SpecId};
use base::source::{Span, Text};
use ocl::{Expr, Scope, Slot, Type};
use report::ElementKind;
use syntax::model::contract::{self as model, ClauseKind, Subject};

use crate::duration::Bounds;
use crate::{Builder, ElementId};

pub const SELF: Slot = 0;
/// `result` or `exception`.
pub const OUTCOME: Slot = 1;
pub const FIRST_PARAMETER: Slot = 2;

#[derive(Debug)]
pub struct Clause {
    pub spec: SpecId,
    pub element: ElementId,
    /// What a finding points at.
    pub span: Span,
    /// What messages call it: "precondition `hasRoom`".
    pub title: String,
    pub when: When,
    pub test: Test,
    pub message: Option<Expr>,
    /// It may speak of the object's state, which another thread can change under it.
    pub reads_state: bool,
    pub skips_invalid: bool,
    /// Its user did not write it and gets no warning about it, so it must not risk a deadlock.
    pub is_bundled: bool,
    /// As a precondition it must hold by itself, and is no alternative to those of other types.
    pub is_rule: bool,
    /// It bounds `duration`, and so reads the three slots after the parameters.
    pub is_timed: bool,
    /// It is false once this has passed, however the call ends.
    pub deadline: Option<Bounds>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// From the end of construction on, around every outermost call.
    Always,
    Built,
    Entry,
    Return,
    Throw(NameId),
}

#[derive(Debug)]
pub enum Test {
    Holds(Expr),
    /// The program's value is the one that the spec computes.
    Equals {
        actual: Expr,
        expected: Expr,
    },
}

impl Clause {
    /// The expression that was written.
    pub fn expr(&self) -> &Expr {
        let (Test::Holds(expr) | Test::Equals { expected: expr, .. }) = &self.test;
        expr
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let actual = if let Test::Equals { actual, .. } = &self.test { Some(actual) } else { None };
        [Some(self.expr()), actual, self.message.as_ref()].into_iter().flatten()
    }

    pub fn reads(&self, slot: Slot) -> bool {
        self.exprs().any(|expr| expr.reads().contains(&slot))
    }
}

pub(super) fn compile(
    clause: &model::Clause,
    contract: &model::Contract,
    outer: &Scope,
    builder: &mut Builder,
) -> Option<Clause> {
    let spec = outer.spec;
    let when = match &clause.kind {
        ClauseKind::Invariant | ClauseKind::Derived => When::Always,
        ClauseKind::Initial => When::Built,
        ClauseKind::Precondition => When::Entry,
        ClauseKind::Postcondition | ClauseKind::Body => When::Return,
        ClauseKind::Throws(ty) => When::Throw(builder.names.intern(ty.as_str(), &outer.imports, spec, ty.span)),
    };
    if let Some(error) = misplaced(clause, &contract.subject) {
        builder.diagnostics.push(error);
        return None;
    }
    let mut scope = scope(contract, when, outer.clone());
    let mut deadline = None;
    let test = match (&clause.kind, &contract.subject) {
        (ClauseKind::Initial | ClauseKind::Derived, Subject::Property(name)) => {
            let actual = value(&Text::new(format!("self._'{}'", name.text), name.span), &scope, builder);
            Test::Equals { expected: value(&clause.expression, &scope, builder)?, actual: actual? }
        }
        (ClauseKind::Body, _) => match value(&clause.expression, &scope, builder)? {
            // UML writes a body as the condition `result = …`.
            condition if condition.reads().contains(&OUTCOME) => Test::Holds(condition),
            expected => {
                Test::Equals { expected, actual: value(&Text::new(OUTCOME_ALIAS, clause.span), &scope, builder)? }
            }
        },
        _ => {
            let syntax = parse(&clause.expression, builder)?;
            deadline = super::deadline::of(&syntax).filter(|_| when == When::Return);
            Test::Holds(ocl::compile_condition(&syntax, &scope, builder.unit())?)
        }
    };
    scope.allows_pre = false;
    let message = clause.message.as_ref().and_then(|message| value(message, &scope, builder));

    let noun = clause.kind.noun();
    let title = clause.name.as_ref().map_or_else(|| format!("the {noun}"), |name| format!("{noun} `{name}`"));
    let words = String::from(builder.files.slice(clause.span));
    let label = if words.contains(clause.expression.as_str()) { &words } else { &clause.expression.text };
    let element = builder.element(spec, ElementKind::Clause, clause.span, label);
    let head = words.strip_suffix(clause.expression.as_str());
    let span = if head.is_some_and(|head| !head.contains('\n')) { clause.expression.span } else { clause.span };
    let (skips_invalid, is_bundled) = (contract.skips_invalid, outer.trusts_queries);
    let subject = builder.spec(spec).name.replace("::", ".") + " took";
    let deadline = deadline.map(|written| builder.bounds(&written, &subject));
    let mut clause = Clause {
        spec,
        element,
        span,
        title,
        when,
        test,
        message,
        reads_state: false,
        skips_invalid,
        is_bundled,
        is_rule: false,
        is_timed: false,
        deadline,
    };
    if let Subject::Operation(signature) = &contract.subject {
        clause.is_timed = (0..3).any(|nth| clause.reads(FIRST_PARAMETER + signature.parameters.len() + nth));
        builder.is_timed |= clause.is_timed;
    }
    clause.is_rule = super::rules::has_pattern(contract) || clause.expr().asks_beneath();
    clause.reads_state = clause.reads(SELF) && clause.exprs().any(Expr::asks_host);
    Some(clause)
}

/// A name for the outcome that no parameter hides.
const OUTCOME_ALIAS: &str = "$outcome";

fn scope(contract: &model::Contract, when: When, mut scope: Scope) -> Scope {
    scope.declare_self();
    if let Some(name) = &contract.self_name {
        scope.alias(name.as_str(), SELF);
    }
    let Subject::Operation(signature) = &contract.subject else { return scope };
    scope.allows_pre = when != When::Entry;
    match when {
        When::Return => scope.declare_at_exit("result", None),
        When::Throw(name) => scope.declare_at_exit("exception", Some(Type::Class(name))),
        When::Always | When::Built | When::Entry => scope.declare("", None),
    };
    if when == When::Return {
        scope.alias(OUTCOME_ALIAS, OUTCOME);
        scope.sign(OUTCOME, signature.result.as_ref());
    }
    for parameter in &signature.parameters {
        scope.declare(parameter.name.as_ref().map_or("", Text::as_str), None);
    }
    if when != When::Entry {
        scope.declare_duration();
    }
    scope
}

fn misplaced(clause: &model::Clause, subject: &Subject) -> Option<Diagnostic> {
    let (needs, example) = match (&clause.kind, subject) {
        (ClauseKind::Invariant, Subject::Operation(_)) => ("a class", "Type"),
        (ClauseKind::Invariant, _) | (ClauseKind::Initial | ClauseKind::Derived, Subject::Property(_)) => return None,
        (ClauseKind::Initial | ClauseKind::Derived, _) => ("a property", "Type::property : T"),
        (_, Subject::Operation(_)) => return None,
        _ => ("an operation", "Type::operation(…)"),
    };
    let message = format!("this {} needs {needs} as its context", clause.kind.noun());
    Some(Diagnostic::error(clause.span, message).with_help(format!("write `context {example}` before it")))
}

fn parse(text: &Text, builder: &mut Builder) -> Option<ocl::Syntax> {
    ocl::parse_clause(text, builder.limits.nesting).map_err(|error| builder.diagnostics.push(error)).ok()
}

fn value(text: &Text, scope: &Scope, builder: &mut Builder) -> Option<Expr> {
    ocl::compile(&parse(text, builder)?, scope, builder.unit())
}
