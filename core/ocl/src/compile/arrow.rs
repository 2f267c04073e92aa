//! Compiles what follows `->`: the operations on collections, and the loops.

use std::ops::RangeInclusive;

use base::nearest::suggest;
use base::source::Text;
use syntax::expression::{Form, Iterators, Navigation, Syntax};

use super::pre::Source;
use super::{Compiler, Local, at};
use crate::operation::{Loop, Operation, Universal};
use crate::tree::{Binding, Elements, Iteration, Kind, Node};

impl Compiler<'_> {
    pub(super) fn arrow(&mut self, syntax: &Syntax, step: &Navigation, iterators: &Iterators) -> Kind {
        let (name, arguments) = (&step.name, step.arguments.as_deref().unwrap_or_default());
        if let Some(kind) = Loop::named(&name.text) {
            return self.iteration(kind, step, iterators);
        }
        let is_known = Operation::named(&name.text).is_some() || Universal::named(&name.text).is_some();
        if is_known && *iterators != Iterators::default() {
            return self.refuse(name.span, format!("`{}` takes no variables", name.text), None);
        }
        if let Some(operation) = Operation::named(&name.text) {
            if self.needs_no_copy(operation, step) {
                return self.at_pre(syntax, true, |compiler| compiler.operation(operation, step));
            }
            return self.operation(operation, step);
        }
        if name.text == "allInstances" {
            return self.dot(syntax, step);
        }
        let source = self.elements(&step.source, step.safe);
        match Universal::named(&name.text) {
            Some(operation) => self.universal(operation, source, name, arguments),
            None => {
                let known = Operation::NAMES.iter().chain(Loop::NAMES).chain(Universal::NAMES).copied();
                let help =
                    suggest(&name.text, known).text.map(|it| format!("{it} (a Java method follows `.`, not `->`)"));
                self.refuse(name.span, format!("OCL's collections have no operation `{}`", name.text), help)
            }
        }
    }

    pub(super) fn wrong_arity(&mut self, name: &Text, arity: RangeInclusive<usize>) -> Kind {
        let count = match arity.into_inner() {
            (0, 0) => "no arguments",
            (1, 1) => "one argument",
            (1, 2) => "one argument, or on a map two",
            _ => "two arguments",
        };
        self.refuse(name.span, format!("`{}` takes {count}", name.text), None)
    }

    /// Compiles an expression whose value is taken as a collection.
    pub(super) fn elements(&mut self, syntax: &Syntax, safe: bool) -> Node {
        self.asks_host = true;
        if let (Form::AtPre(operand), false) = (&*syntax.form, self.at_entry) {
            return at(syntax, self.at_pre(syntax, true, |compiler| compiler.elements(operand, safe).kind));
        }
        let mut source = self.node(syntax);
        let declared = match &mut source.kind {
            Kind::Slot(slot) => self.scope.slot_type(*slot),
            Kind::Local(index) => self.locals[*index].ty.clone(),
            Kind::Member(access) => {
                access.plural = !safe;
                None
            }
            _ => None,
        };
        at(syntax, Kind::Elements(Box::new(Elements { source, declared: declared.filter(|_| !safe), safe })))
    }

    fn operation(&mut self, operation: Operation, step: &Navigation) -> Kind {
        let arguments = step.arguments.as_deref().unwrap_or_default();
        let mut operands = Vec::from([self.elements(&step.source, step.safe)]);
        if !operation.arity().contains(&arguments.len()) {
            return self.wrong_arity(&step.name, operation.arity());
        }
        match operation {
            Operation::SelectByKind | Operation::SelectByType => operands.push(self.type_argument(&arguments[0])),
            _ => operands.extend(self.nodes(arguments)),
        }
        Kind::Operation(operation, operands)
    }

    fn iteration(&mut self, kind: Loop, step: &Navigation, iterators: &Iterators) -> Kind {
        let name = &step.name;
        let (source, each) = self.with_source(true, |compiler| compiler.elements(&step.source, step.safe));
        let Some([body]) = step.arguments.as_deref() else {
            let help = format!("write `->{}(x | …)`", name.text);
            return self.refuse(name.span, format!("`{}` takes one expression", name.text), help);
        };
        if !kind.arity().contains(&iterators.variables.len()) {
            return self.refuse(name.span, format!("`{}` takes only one variable", name.text), None);
        }
        if iterators.accumulator.is_some() != (kind == Loop::Iterate) {
            let help = String::from("write `->iterate(x; total = 0 | total + x)`");
            return self.refuse(name.span, "`iterate`, and nothing else, takes an accumulator", help);
        }
        let accumulator = iterators.accumulator.as_ref();
        let start = accumulator.map(|(it, value)| Binding { ty: self.declared_type(it), value: self.node(value) });
        let mut variables: Vec<_> =
            iterators.variables.iter().map(|it| (Some(it.name.text.clone()), self.declared_type(it))).collect();
        if variables.is_empty() {
            variables.push((None, None));
        }
        let outer = self.locals.len();
        let each = if kind == Loop::Closure { Source::unknowable("the elements of a `closure`") } else { each };
        self.locals.extend(variables.iter().cloned().map(|(name, ty)| Local { name, ty, source: each.clone() }));
        let companion = iterators.companion.as_ref().map(|companion| companion.name.text.clone());
        if let Some(variable) = &iterators.companion {
            let ty = self.declared_type(variable);
            self.locals.push(Local { name: companion.clone(), ty, source: Source::companion_of(outer) });
        }
        if let (Some((variable, _)), Some(start)) = (accumulator, &start) {
            let source = Source::unknowable("an accumulator");
            self.locals.push(Local { name: Some(variable.name.text.clone()), ty: start.ty.clone(), source });
        }
        let body = self.node(body);
        self.locals.truncate(outer);
        Kind::Loop(Box::new(Iteration { kind, source, variables, companion, accumulator: start, body }))
    }
}
