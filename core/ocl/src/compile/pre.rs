//! Plans what `@pre` takes when a call starts.
//!
//! As much as can be is evaluated there and then, so `items@pre->size()` keeps a number and not a copy. Under a loop,
//! as in `items->forAll(i | i.price = i.price@pre)`, the loop is run at entry too, and the values go into a table.

use std::collections::BTreeSet;
use std::mem::replace;
use std::sync::Arc;

use base::source::Span;
use syntax::expression::{Form, Navigation, Syntax};

use super::{Compiler, at};
use crate::operation::Operation;
use crate::tree::{Binder, Capture, Captured, Kind, Node, Receiver};
use crate::{Type, compile_type, parse_type};

/// How a local would get its values at entry.
#[derive(Clone)]
pub(super) struct Source {
    /// The error is what stands in the way.
    binder: Result<Binder, String>,
    /// The locals that the binder reads.
    needs: Vec<usize>,
}

impl Source {
    pub fn unknowable(what: &str) -> Self {
        Self { binder: Err(what.into()), needs: Vec::new() }
    }

    pub fn companion_of(local: usize) -> Self {
        Self { binder: Ok(Binder::Companion), needs: vec![local] }
    }
}

impl Compiler<'_> {
    /// Compiles a node, and gives the outer locals that it reads, or else the variable that has no value at entry.
    fn tracking(&mut self, compile: impl FnOnce(&mut Self) -> Node) -> (Node, Result<Vec<usize>, String>) {
        let (slots, locals) = (self.slots_read.len(), self.locals_read.len());
        let node = compile(self);
        let late = self.slots_read[slots..].iter().map(|&slot| &self.scope.variables[slot]).find(|slot| slot.at_exit);
        let outer: BTreeSet<usize> = self.locals_read[locals..].iter().copied().collect();
        let outer = outer.range(..self.locals.len()).copied().collect();
        (node, late.map_or(Ok(outer), |slot| Err(format!("`{}`", slot.name))))
    }

    /// Compiles what a local takes its value from, or `each` of its values.
    pub(super) fn with_source(&mut self, each: bool, compile: impl FnOnce(&mut Self) -> Node) -> (Node, Source) {
        if !self.scope.allows_pre {
            return (compile(self), Source::unknowable("a variable"));
        }
        let (node, needs) = self.tracking(compile);
        let binder = if each { Binder::Each } else { Binder::Value }(Arc::new(node.clone()));
        let source = needs.map_or_else(|late| Source::unknowable(&late), |needs| Source { binder: Ok(binder), needs });
        (node, source)
    }

    /// Has what `compile` gives evaluated at entry. `copies` keeps the contents of a collection.
    pub(super) fn at_pre(&mut self, syntax: &Syntax, copies: bool, compile: impl FnOnce(&mut Self) -> Kind) -> Kind {
        if !self.scope.allows_pre {
            return self.refuse(syntax.span, "`@pre` can only be used in a postcondition", None);
        }
        if replace(&mut self.at_entry, true) {
            return compile(self);
        }
        let (source, keys) = self.tracking(|compiler| at(syntax, compile(compiler)));
        self.at_entry = false;
        match keys.and_then(|keys| Ok((self.binders(&keys)?, keys))) {
            Ok((locals, keys)) => {
                let captured = Captured { cell: self.cells, keys, source: Arc::new(source) };
                self.plan(Capture::Value { captured: captured.clone(), locals, copies });
                Kind::Captured(captured)
            }
            Err(late) => {
                let help = String::from("take a whole collection at entry instead, as in `items@pre->at(result)`");
                self.refuse(syntax.span, format!("this `@pre` depends on {late}, which cannot be known at entry"), help)
            }
        }
    }

    fn plan(&mut self, capture: Capture) {
        self.cells += capture.cells();
        self.captures.push(capture);
    }

    fn binders(&self, keys: &[usize]) -> Result<Vec<Binder>, String> {
        let mut binders = vec![Binder::Unused; keys.last().map_or(0, |last| last + 1)];
        let mut needed: BTreeSet<usize> = keys.iter().copied().collect();
        while let Some(index) = needed.pop_last() {
            let source = &self.locals[index].source;
            binders[index] = source.binder.clone()?;
            needed.extend(&source.needs);
        }
        Ok(binders)
    }

    /// Compiles an operand of which only the identity matters.
    pub(super) fn identity(&mut self, syntax: &Syntax) -> Node {
        match &*syntax.form {
            Form::AtPre(operand) => at(syntax, self.at_pre(syntax, false, |compiler| compiler.kind(operand))),
            _ => self.node(syntax),
        }
    }

    /// Whether the expression has the same value at entry as at exit.
    fn is_steady(&self, syntax: &Syntax) -> bool {
        match &*syntax.form {
            Form::Literal(_) | Form::AtPre(_) => true,
            Form::Name { path, arguments: None, .. } => {
                let slot = self.scope.slot(&path[0].text).filter(|_| self.local_named(&path[0].text).is_none());
                path.len() == 1 && slot.is_some_and(|slot| !self.scope.variables[slot].at_exit)
            }
            Form::Binary(_, left, right) => self.is_steady(left) && self.is_steady(right),
            Form::Negate(operand) => self.is_steady(operand),
            Form::Dot(step) | Form::Arrow(step, _) => step.name.text == "size" && self.follows_pre(step),
            _ => false,
        }
    }

    /// Whether the step is `x@pre.name(…)` or `x@pre->name(…)`, with arguments that are known at entry.
    fn follows_pre(&self, step: &Navigation) -> bool {
        matches!(*step.source.form, Form::AtPre(_))
            && step.arguments.iter().flatten().all(|argument| self.is_steady(argument))
    }

    /// Whether the operation can be done at entry, and gives something smaller than a copy of its source.
    pub(super) fn needs_no_copy(&self, operation: Operation, step: &Navigation) -> bool {
        use Operation::{At, Count, Excludes, First, Includes, IndexOf, IsEmpty, Last, Max, Min, NotEmpty, Size, Sum};
        [Size, IsEmpty, NotEmpty, Includes, Excludes, Count, Max, Min, Sum, At, IndexOf, First, Last]
            .contains(&operation)
            && !self.at_entry
            && self.follows_pre(step)
    }

    /// Compiles `x@pre.m()` so that, if `x` is a collection, the program's `m` is called while it has its old contents.
    pub(super) fn member_at_entry(&mut self, syntax: &Syntax, step: &Navigation) -> Option<Kind> {
        if self.at_entry || !self.follows_pre(step) {
            return None;
        }
        let receiver = self.node(&step.source);
        // Under a loop the receiver is a column of a table, and holds copies.
        let cell = match &receiver.kind {
            Kind::Captured(captured) if captured.keys.is_empty() => Some(captured.cell),
            _ => None,
        };
        let planned = cell.map(|_| self.captures.len() - 1);
        self.cells += usize::from(cell.is_some());
        let locals_read = self.locals_read.len();
        let mut kind = self.access(Receiver::Value(receiver), &step.name, step.arguments.as_deref(), |access| {
            access.safe = step.safe;
        });
        if let (Kind::Member(access), Some(cell), Some(planned)) = (&mut kind, cell, planned) {
            let is_closed = self.locals_read[locals_read..].iter().all(|&local| local >= self.locals.len());
            access.taken_at_entry = is_closed.then_some(cell + 1);
            self.captures[planned] = Capture::Member(Arc::new(at(syntax, kind.clone())));
        }
        Some(kind)
    }

    pub(super) fn is_new(&mut self, source: Node, span: Span) -> Kind {
        if !self.scope.allows_pre || self.at_entry {
            return self.refuse(span, "`oclIsNew` can only be used in a postcondition, and not under `@pre`", None);
        }
        self.asks_host = true;
        let written = match &source.kind {
            Kind::Slot(slot) => self.scope.slot_type(*slot).or_else(|| {
                let written =
                    parse_type(self.scope.variables[*slot].signed.as_ref()?, self.unit.limits.nesting).ok()?;
                Some(compile_type(&written, self.scope, self.unit.reborrow()))
            }),
            Kind::Local(index) => self.locals[*index].ty.clone(),
            _ => source.cast_type().cloned(),
        };
        let class = if let Some(Type::Class(name)) = written { Some(name) } else { None };
        self.unit.library.counted.extend(class);
        let (site, cell) = (self.unit.member_site(), self.cells);
        self.slots_read.extend(self.scope.this);
        self.plan(Capture::Instances { class, site, span, this: self.scope.this });
        Kind::IsNew(source.into(), site, cell)
    }
}
