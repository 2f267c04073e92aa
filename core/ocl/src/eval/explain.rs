//! Says why a condition failed: which part of it, and the values that mattered.
//!
//! The expression is evaluated once more with a trail. Each operand leaves its value there, and whatever turns out not
//! to matter, such as the elements that passed a `forAll`, is taken off again.

use std::ops::Range;

use base::source::Span;
use syntax::expression::Words;

use super::dissect::Parts;
use super::{Env, Evaluated, Run, Work};
use crate::operation::{Logic, Loop, Universal};
use crate::tree::{Kind, Node};
use crate::{Expr, Value};

/// The most facts that are shown.
const FACTS: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// The part that failed.
    pub span: Span,
    /// What came of that part: `3 < 3 is false`.
    pub label: String,
    /// `size()` with `3`, in the order of evaluation.
    pub values: Vec<(String, String)>,
}

impl Explanation {
    /// Each value as `size() = 3`.
    pub fn facts(&self) -> Vec<String> {
        self.values.iter().map(|(part, value)| format!("{part} = {value}")).collect()
    }
}

enum Subject {
    Part(Words),
    Named(String),
}

type Comparing = (&'static str, (Value, Value));

#[derive(Default)]
pub(super) struct Trail {
    facts: Vec<(Subject, Value)>,
    /// The operands of the comparison that has just been made.
    pub compared: Option<(Value, Value)>,
    /// The last part that was false of itself, with its operator and operands if it compares.
    culprit: Option<(Span, Option<Comparing>)>,
    pub parts: Option<Parts>,
}

impl Env<'_> {
    /// Evaluates the expression again, so the host is asked again.
    pub fn explain(&mut self, expr: &Expr, slots: &[Value]) -> Explanation {
        self.run(slots, &mut Work::default()).explain(&expr.root)
    }
}

impl Run<'_> {
    pub fn explain(&mut self, root: &Node) -> Explanation {
        self.offer_parts(root);
        self.host.begin_expression();
        self.work.steps = 0;
        self.work.trail = Some(Box::default());
        let outcome = self.value(root);
        let trail = self.work.trail.take().unwrap_or_default();
        self.work.steps = 0;
        let (span, label) = match (outcome, trail.culprit) {
            (Err(fault), _) => (fault.span(), fault.message().into()),
            (Ok(Value::Bool(false)), Some((span, Some((symbol, (a, b)))))) => {
                (span, format!("{} {symbol} {} is false", self.show(&a), self.show(&b)))
            }
            (Ok(Value::Bool(false)), Some((span, None))) => (span, "this is false".into()),
            (Ok(Value::Bool(true)), _) => (root.span, "this was true when it was evaluated again".into()),
            (Ok(value), _) => (root.span, format!("this is {}", self.show(&value))),
        };
        let mut facts = Vec::new();
        // In a recursion the last facts are those nearest to the failure.
        for (subject, value) in &trail.facts[trail.facts.len().saturating_sub(2 * FACTS)..] {
            let fact = match subject {
                Subject::Part(words) => (words.to_string(), self.show(value)),
                Subject::Named(name) => (name.clone(), self.show(value)),
            };
            if !facts.contains(&fact) {
                facts.push(fact);
            }
        }
        facts.drain(..facts.len().saturating_sub(FACTS));
        Explanation { span, label, values: facts }
    }

    #[inline(never)]
    pub fn traced(&mut self, node: &Node) -> Evaluated {
        if self.parts().is_some() {
            return self.dissected(node);
        }
        let value = self.untraced(node)?;
        if let Some(trail) = &mut self.work.trail {
            trail.record(node, &value);
        }
        Ok(value)
    }

    /// Where the trail has got to.
    #[inline]
    pub fn mark(&self) -> usize {
        self.work.trail.as_ref().map_or(0, |trail| trail.facts.len())
    }

    #[inline]
    pub fn forget(&mut self, between: Range<usize>) {
        if let Some(trail) = &mut self.work.trail {
            trail.facts.drain(between);
        }
    }

    /// Adds a fact that no part of the expression stands for.
    #[inline]
    pub fn note(&mut self, name: &str, value: &Value) {
        if let Some(trail) = &mut self.work.trail {
            trail.facts.push((Subject::Named(name.to_string()), value.clone()));
        }
    }
}

impl Trail {
    #[inline(never)]
    fn record(&mut self, node: &Node, value: &Value) {
        let compared = self.compared.take();
        // These are false because the part that they evaluated last is.
        let passes_on = match &node.kind {
            Kind::Logic(operator, _) => matches!(operator, Logic::And | Logic::Implies),
            Kind::Loop(iteration) => iteration.kind == Loop::ForAll,
            other => matches!(other, Kind::If(_) | Kind::Let(..)),
        };
        if *value == Value::Bool(false) && !passes_on {
            let symbol = if let Kind::Compare(operator, _) = node.kind { Some(operator.symbol()) } else { None };
            self.culprit = Some((node.span, symbol.zip(compared)));
        }
        let tells = match &node.kind {
            Kind::Constant(_) | Kind::Collection(..) | Kind::Tuple(..) | Kind::Elements(_) | Kind::Negate(_) => false,
            Kind::Not(_) | Kind::Logic(..) | Kind::Compare(..) | Kind::Universal(Universal::AsType, _) => false,
            Kind::If(_) | Kind::Let(..) | Kind::Duration(..) => false,
            _ => !passes_on,
        };
        if tells {
            self.facts.push((Subject::Part(node.words.clone()), value.clone()));
        }
    }
}
