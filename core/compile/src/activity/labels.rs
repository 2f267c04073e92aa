//! Compiles the calls and guards of an activity diagram.

use base::diagnostic::Diagnostic;
use base::names::{NameId, SpecId, simple_name};
use base::source::Text;
use ocl::{Expr, Scope, Slot};
use syntax::call::{CallLabel, Outcome as WrittenOutcome, Wanted, braced};
use syntax::model::activity::{Activity, NodeKind, lane_type};

use crate::activity::diagram::{Guard, GuardId, Pattern};
use crate::activity::graph::Graph;
use crate::directive::Directives;
use crate::term::{Outcome, Term};
use crate::{Builder, Signature};

pub(super) struct Labels<'a> {
    pub builder: &'a mut Builder,
    scope: Scope,
    context: Text,
}

impl<'a> Labels<'a> {
    /// Declares every variable first, since a loop lets an expression read one that is stored further down.
    pub fn new<'c>(
        spec: SpecId,
        directives: &Directives,
        context: &'c CallLabel,
        calls: impl Iterator<Item = &'c CallLabel>,
        builder: &'a mut Builder,
    ) -> Option<Self> {
        let scope = Scope::new(spec, directives.imports.clone());
        let mut labels = Self { builder, scope, context: context.qualifier.clone()? };
        labels.scope.context = Some(labels.type_name(&labels.context.clone()));
        labels.scope.declare_self();
        for variable in &directives.variables {
            let nesting = labels.builder.limits.nesting;
            let ty = variable.ty.as_ref().and_then(|ty| labels.parsed(ocl::parse_type(ty, nesting)));
            let ty = ty.map(|ty| ocl::compile_type(&ty, &labels.scope, labels.builder.unit()));
            labels.scope.declare(variable.name.as_str(), ty);
        }
        for call in [context].into_iter().chain(calls) {
            let result = if let Some(WrittenOutcome::Returns(result)) = &call.outcome { Some(result) } else { None };
            for written in call.arguments.iter().map(|argument| &argument.slot).chain(result) {
                labels.stored(written);
            }
        }
        Some(labels)
    }

    /// The names of the slots, and the values that `var` directives give.
    pub fn variables(&mut self, directives: &Directives) -> (Vec<String>, Vec<(Slot, Expr)>) {
        let initial = directives.variables.iter().filter_map(|variable| {
            Some((self.scope.slot(variable.name.as_str())?, self.expression(variable.initial.as_ref()?, false)?))
        });
        let initial = initial.collect();
        ((0..self.scope.slot_count()).map(|slot| self.scope.name(slot).into()).collect(), initial)
    }

    pub fn pattern(&mut self, call: &CallLabel, lane: Option<&Text>) -> Pattern {
        let ty = call.qualifier.clone().or_else(|| lane_type(lane?)).unwrap_or_else(|| self.context.clone());
        let outcome = match &call.outcome {
            Some(WrittenOutcome::Returns(result)) => Outcome::Returns(self.term(result)),
            Some(WrittenOutcome::Throws(ty)) => Outcome::Throws(ty.as_ref().map(|ty| self.type_name(ty))),
            None => Outcome::Returns(Term::Any),
        };
        Pattern {
            ty: self.type_name(&ty),
            signature: Signature::drawn(call),
            arguments: call.arguments.iter().map(|argument| self.term(&argument.slot)).collect(),
            outcome,
            name: format!("{}.{}", simple_name(ty.as_str()), Signature::drawn(call).methods()),
            span: call.span,
        }
    }

    /// Every guard, and by edge the values that its guards must have.
    pub fn guards(&mut self, activity: &Activity, graph: &Graph) -> (Vec<Guard>, Vec<Vec<(GuardId, bool)>>) {
        let (mut guards, mut conditions) = (Vec::new(), vec![Vec::new(); graph.edges.len()]);
        for (drawn, node) in activity.nodes.iter().zip(&graph.nodes) {
            let edges = || node.outgoing.iter().map(|&id| (id as usize, &activity.edges[id as usize]));
            let mut add = |expr, subject| {
                guards.push(Guard { expr, subject });
                guards.len() - 1
            };
            let is_question = edges().any(|(_, edge)| edge.answer.is_some());
            let asked = braced(&drawn.label.slice(0..drawn.label.text.trim_end_matches(['?', ' ']).len()));
            if drawn.kind == NodeKind::Decision && asked.is_none() && !drawn.label.text.is_empty() {
                self.prose(&drawn.label);
            }
            let mut head = asked.and_then(|head| self.expression(&head, is_question));
            if let Some(guard) = head.take_if(|_| is_question).map(|question| add(question, None)) {
                edges().for_each(|(id, edge)| conditions[id].extend(edge.answer.map(|answer| (guard, answer))));
            }
            let mut cases = Vec::new();
            for (id, edge) in edges() {
                if let Some(case) = braced(&edge.label).and_then(|case| self.expression(&case, head.is_none())) {
                    cases.push(add(case, head.clone()));
                    conditions[id].extend(cases.last().map(|&guard| (guard, true)));
                }
            }
            let is_else = |label: &Text| {
                ["else", "default", "otherwise"].iter().any(|word| label.text.eq_ignore_ascii_case(word))
            };
            for (id, _) in edges().filter(|(_, edge)| is_else(&edge.label)) {
                conditions[id].extend(cases.iter().map(|&guard| (guard, false)));
            }
            if let Some(head) = head.filter(|_| cases.is_empty()) {
                let help =
                    String::from("label a decision's edges `yes` and `no`, or give each case its value in braces");
                let unused = Diagnostic::unchecked(head.span, "no edge depends on this guard, so it is not checked");
                self.builder.diagnostics.push(unused.with_help(help));
            }
        }
        (guards, conditions)
    }

    /// Lists a decision that is not checked, with a warning if it reads like an expression.
    fn prose(&mut self, label: &Text) {
        self.builder.spec(self.scope.spec).prose.push(label.span);
        if label.text.contains(['{', '=', '<', '>']) {
            let warning = Diagnostic::unchecked(label.span, "this decision is prose, so either branch may be taken");
            self.builder.diagnostics.push(warning.with_help(String::from("a guard is OCL in braces: `{size > 0}`")));
        }
    }

    fn term(&mut self, written: &Wanted) -> Term {
        match written {
            Wanted::Equals(text) => self.expression(text, false).map_or(Term::Any, Term::Equals),
            Wanted::Store(text) => self.stored(written).map_or(Term::Any, |slot| Term::Store(slot, text.span)),
            _ => Term::Any,
        }
    }

    fn stored(&mut self, written: &Wanted) -> Option<Slot> {
        let Wanted::Store(name) = written else { return None };
        Some(self.scope.slot(name.as_str()).unwrap_or_else(|| self.scope.declare(name.as_str(), None)))
    }

    fn expression(&mut self, text: &Text, is_condition: bool) -> Option<Expr> {
        let syntax = self.parsed(ocl::parse_expression(text, self.builder.limits.nesting))?;
        let compile = if is_condition { ocl::compile_condition } else { ocl::compile };
        compile(&syntax, &self.scope, self.builder.unit())
    }

    fn parsed<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.builder.diagnostics.push(error)).ok()
    }

    fn type_name(&mut self, name: &Text) -> NameId {
        self.builder.names.intern(name.as_str(), &self.scope.imports, self.scope.spec, name.span)
    }
}
