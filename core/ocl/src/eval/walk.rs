//! Goes down the tree, and keeps the local variables.

use base::event::CROWDED;
use base::source::Span;
use smallvec::SmallVec;
use syntax::expression::Comparison;

use super::{Evaluated, Run};
use crate::tree::{Binding, Kind, Node};
use crate::{Fault, FaultKind, Value};

pub(super) type Arguments = SmallVec<[Value; 3]>;

/// What a variable holds, unless that is no value. `what` names the variable.
#[inline]
pub(super) fn known(value: &Value, span: Span, what: impl FnOnce() -> String) -> Evaluated {
    match value {
        Value::Int(value, width) => Ok(Value::Int(*value, *width)),
        Value::Object(object) => Ok(Value::Object(*object)),
        Value::Fault(fault) => Err(fault.clone()),
        Value::Unknown => Err(not_recorded(span, &what())),
        _ => Ok(value.clone()),
    }
}

#[cold]
pub(super) fn not_recorded(span: Span, what: &str) -> Fault {
    Fault::new(FaultKind::NotRecorded, span, format!("{what} was not recorded"))
}

/// The fault of a node that has no value. `why` goes on from the node's words.
#[cold]
pub(super) fn invalid(node: &Node, why: impl std::fmt::Display) -> Fault {
    Fault::invalid(node.span, format!("`{}` {why}", node.words))
}

/// Turns a fault into a value for a variable to hold. Only a limit goes on up.
pub(super) fn held(result: Evaluated) -> Evaluated {
    result.or_else(|fault| if fault.kind() == FaultKind::Limit { Err(fault) } else { Ok(Value::Fault(fault)) })
}

impl Run<'_> {
    #[inline]
    pub fn value(&mut self, node: &Node) -> Evaluated {
        if self.work.trail.is_some() { self.traced(node) } else { self.untraced(node) }
    }

    /// Every arm is one call, which keeps this frame small: it is on the program's stack once for each level.
    pub fn untraced(&mut self, node: &Node) -> Evaluated {
        self.work.steps += 1;
        match &node.kind {
            Kind::Constant(value) => read(value, node),
            Kind::Slot(slot) => read(self.slots.get(*slot).unwrap_or(&Value::Unknown), node),
            Kind::Local(index) => read(self.local(*index), node),
            Kind::Captured(captured) => self.recall(captured, node),
            Kind::Not(operand) => self.not(operand),
            Kind::Negate(operand) => self.negate(operand, node),
            Kind::Logic(operator, operands) => self.logic(*operator, operands),
            Kind::Compare(operator, operands) => self.compare(*operator, operands, node),
            Kind::Arithmetic(operator, operands) => self.arithmetic(*operator, operands, node),
            Kind::If(parts) => self.choose(parts),
            Kind::Let(bindings, body) => self.let_in(bindings, body),
            Kind::Collection(kind, items) => self.collection_literal(*kind, items, node),
            Kind::Tuple(names, parts) => self.tuple_literal(names, parts, node),
            Kind::Member(access) => self.member(access, node),
            Kind::Universal(operation, operands) => self.universal(*operation, operands, node),
            Kind::IsNew(source, _, cell) => self.is_new(source, *cell),
            Kind::AllInstances(class) => self.all_instances(*class, node),
            Kind::Elements(elements) => self.elements(elements),
            Kind::Operation(operation, operands) => self.operation(*operation, operands, node),
            Kind::Loop(iteration) => self.iterate(iteration, node),
            Kind::Function(function, words) => self.function(*function, words, node),
            Kind::Beneath(pattern, _) => self.beneath(*pattern, node),
            Kind::Duration(slots, comparison, bound) => self.duration(*slots, *comparison, *bound, node),
        }
    }

    #[inline]
    pub fn local(&self, index: usize) -> &Value {
        &self.work.locals[self.work.base + index]
    }

    pub fn values(&mut self, nodes: &[Node]) -> Evaluated<Arguments> {
        let mut values = Arguments::new();
        for node in nodes {
            values.push(self.value(node)?);
        }
        Ok(values)
    }

    /// Takes away the locals that `work` adds, however it ends.
    #[inline]
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.work.locals.len();
        let result = work(self);
        self.work.locals.truncate(outer);
        result
    }

    pub fn bind(&mut self, binding: &Binding) -> Evaluated<()> {
        let value = held(self.value(&binding.value))?;
        self.work.locals.push(value);
        Ok(())
    }

    #[inline(never)]
    fn let_in(&mut self, bindings: &[Binding], body: &Node) -> Evaluated {
        self.scoped(|run| {
            bindings.iter().try_for_each(|binding| run.bind(binding))?;
            run.value(body)
        })
    }

    #[inline(never)]
    fn function(&mut self, function: usize, words: &[String], node: &Node) -> Evaluated {
        let functions = self.functions.ok_or_else(|| invalid(node, "has no meaning here"))?;
        functions.call(function, words).map_err(|why| Fault::invalid(node.span, why))
    }

    #[inline(never)]
    fn beneath(&mut self, pattern: usize, node: &Node) -> Evaluated {
        self.host.is_beneath(pattern).map(Value::Bool).ok_or_else(|| {
            Fault::new(FaultKind::NotRecorded, node.span, "whether such a call is open here is not known")
        })
    }

    #[inline(never)]
    fn duration(&mut self, slots: [usize; 2], comparison: Comparison, bound: u64, node: &Node) -> Evaluated {
        let [Some(&Value::Int(taken, _)), Some(&Value::Int(longest, _))] = slots.map(|slot| self.slots.get(slot))
        else {
            return Err(not_recorded(node.span, "the call's duration"));
        };
        if self.work.trail.is_some() {
            self.note("duration", &syntax::duration::show(taken.unsigned_abs()).into());
        }
        match [taken, longest].map(|it| comparison.holds(it.unsigned_abs().cmp(&bound))) {
            [holds, other] if holds == other => Ok(Value::Bool(holds)),
            _ => Err(Fault::new(FaultKind::NotRecorded, node.span, CROWDED)),
        }
    }

    /// The fault of an operand whose value is of no use.
    #[cold]
    pub fn unfit(&mut self, operand: &Node, value: &Value, wanted: &str) -> Fault {
        match (&operand.kind, self.show(value)) {
            (Kind::Constant(_), _) => invalid(operand, format_args!("is not {wanted}")),
            (_, shown) => invalid(operand, format_args!("is {shown}, not {wanted}")),
        }
    }
}

#[inline]
pub(super) fn read(value: &Value, node: &Node) -> Evaluated {
    known(value, node.span, || format!("`{}`", node.words))
}
