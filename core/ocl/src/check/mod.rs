//! Checks expressions against the declared types, as far as those are known.
//!
//! It refuses only what is certainly wrong. Where a type is `Object` or a type variable, that part is left to the
//! run-time type. Where it is not declared yet, the check is made again once it is.

mod library;
mod lookup;
mod members;
mod sort;

use std::cell::RefCell;
use std::sync::atomic::Ordering;

use base::diagnostic::{Diagnostic, Help};
use base::names::SpecId;
use base::problems::{Problem, Problems};
use base::source::Span;
use base::types::TypeId;

use self::sort::Sort;
use super::operation::{Arithmetic, Comparison};
use super::tree::{Action, Binding, Inputs, Kind, Node};
use super::{Block, CollectionKind, Expr, Slot, Type};
use crate::Resolver;
use crate::deferred::{Known, Subject};

impl Resolver {
    /// Checks the `def`s of a newly declared type, and the expressions that were waiting for it.
    pub fn link(&self, ty: TypeId) -> Problems {
        if self.find(&self.decl(ty).name) != Some(ty) {
            self.has_namesakes.store(true, Ordering::Relaxed);
        }
        let own = self.by_context.of(&self.ty(ty).named).into_iter();
        let mut problems = Vec::from_iter(own.flat_map(|index| check_definition(self, index, ty)));
        for check in self.deferred.take(&self.decl(ty).name) {
            problems.extend(match &check.subject {
                Subject::Expr(expr) => expr.check(self, &check.known()),
                Subject::Block(block) => block.check(self, &check.known()),
                Subject::Definition(index, ty) => check_definition(self, *index, *ty),
            });
        }
        problems
    }
}

impl Expr {
    /// What is wrong or doubtful in it. A slot that is not listed has the type that its scope gave it.
    pub fn check(&self, resolver: &Resolver, known: &[(Slot, Known<'_>)]) -> Problems {
        let mut checker = Checker::new(resolver, &self.inputs, known);
        if self.is_condition {
            checker.condition(&self.root)
        } else {
            drop(checker.sort(&self.root))
        }
        resolver.deferred.add(&checker.awaited.take(), self.span, known, || Subject::Expr(self.clone()));
        checker.problems.take()
    }
}

impl Block {
    /// See [`Expr::check`].
    pub fn check(&self, resolver: &Resolver, known: &[(Slot, Known<'_>)]) -> Problems {
        let mut checker = Checker::new(resolver, &self.inputs, known);
        checker.actions(&self.actions);
        let at = checker.first.unwrap_or_default();
        resolver.deferred.add(&checker.awaited.take(), at, known, || Subject::Block(self.clone()));
        checker.problems.take()
    }
}

fn check_definition(resolver: &Resolver, index: usize, ty: TypeId) -> Problems {
    let definition = &resolver.library.definitions[index];
    let mut checker = Checker::empty(resolver, definition.spec);
    checker.locals.push(Sort::class(resolver, ty, Vec::new()));
    checker.locals.extend(definition.parameters.iter().flatten().map(|ty| Sort::written(resolver, ty.as_ref())));
    checker.typed(definition.result.as_ref(), &definition.body);
    resolver.deferred.add(&checker.awaited.take(), definition.body.span, &[], || Subject::Definition(index, ty));
    checker.problems.take()
}

struct Checker<'a> {
    resolver: &'a Resolver,
    spec: SpecId,
    slots: Vec<(Slot, Sort)>,
    locals: Vec<Sort>,
    /// The undeclared classes whose members were wanted.
    awaited: RefCell<Vec<String>>,
    problems: RefCell<Problems>,
    /// The first expression that was checked.
    first: Option<Span>,
}

impl<'a> Checker<'a> {
    fn empty(resolver: &'a Resolver, spec: SpecId) -> Self {
        Self {
            resolver,
            spec,
            slots: Vec::new(),
            locals: Vec::new(),
            awaited: RefCell::default(),
            problems: RefCell::default(),
            first: None,
        }
    }

    /// What can be said of the members of a class that is not declared yet.
    fn await_class(&self, name: &str) -> Sort {
        self.awaited.borrow_mut().push(name.into());
        Sort::Any
    }

    fn new(resolver: &'a Resolver, inputs: &Inputs, known: &[(Slot, Known<'_>)]) -> Self {
        let slots = inputs.reads.iter().zip(&inputs.types).map(|(&slot, written)| {
            let declared = match known.iter().find(|(known, _)| *known == slot) {
                Some((_, Known::Type(ty))) => Sort::class(resolver, *ty, Vec::new()),
                Some((_, Known::Declared(ty))) => Sort::declared(resolver, ty, &|_| Sort::Any),
                None => Sort::Any,
            };
            (slot, if declared == Sort::Any { Sort::written(resolver, written.as_ref()) } else { declared })
        });
        Self { slots: slots.collect(), ..Self::empty(resolver, inputs.spec) }
    }

    fn advise(&self, warning: Diagnostic) {
        self.problems.borrow_mut().push(Problem::Advice(warning));
    }

    /// Gives a sort that raises no further error.
    fn refuse(&self, span: Span, message: String, help: impl Into<Help>) -> Sort {
        self.problems.borrow_mut().push(Problem::Refusal(self.spec, Diagnostic::error(span, message).with_help(help)));
        Sort::Any
    }

    fn expect(&self, node: &Node, sort: &Sort, fits: bool, wanted: &str) {
        if !fits && !matches!(sort, Sort::Any | Sort::Pending(_)) {
            self.refuse(node.span, format!("`{}` is {}, not {wanted}", node.words, sort.describe(self.resolver)), None);
        }
    }

    fn condition(&mut self, node: &Node) {
        let sort = self.sort(node);
        self.expect(node, &sort, sort == Sort::Boolean, "true or false");
    }

    /// The sort of a value that may have its type written beside it.
    fn typed(&mut self, written: Option<&Type>, value: &Node) -> Sort {
        let (sort, declared) = (self.sort(value), Sort::written(self.resolver, written));
        self.expect(value, &sort, !sort.excludes(&declared, self.resolver), &declared.describe(self.resolver));
        if written.is_some() && !sort.refines(&declared) { declared } else { sort }
    }

    fn bind(&mut self, binding: &Binding) {
        let sort = self.typed(binding.ty.as_ref(), &binding.value);
        self.locals.push(sort);
    }

    fn sorts(&mut self, nodes: &[Node]) -> Vec<Sort> {
        nodes.iter().map(|node| self.sort(node)).collect()
    }

    fn sort(&mut self, node: &Node) -> Sort {
        self.first.get_or_insert(node.span);
        match &node.kind {
            Kind::Constant(value) => Sort::of(value),
            Kind::Slot(slot) => {
                let known = self.slots.iter().find(|(known, _)| known == slot);
                self.note_variable(node.span, known.map_or(Sort::Any, |it| it.1.clone()))
            }
            Kind::Local(index) => self.note_variable(node.span, self.locals[*index].clone()),
            Kind::Captured(captured) => self.sort(&captured.source),
            Kind::Not(operand) => {
                self.condition(operand);
                Sort::Boolean
            }
            Kind::Logic(_, operands) => {
                operands.iter().for_each(|operand| self.condition(operand));
                Sort::Boolean
            }
            Kind::Negate(operand) => self.number(operand),
            Kind::Compare(operator, operands) => self.compare(*operator, operands, node),
            Kind::Arithmetic(operator, operands) => self.arithmetic(*operator, operands, node),
            Kind::If(parts) => {
                self.condition(&parts[0]);
                self.sort(&parts[1]).join(self.sort(&parts[2]))
            }
            Kind::Let(bindings, body) => {
                bindings.iter().for_each(|binding| self.bind(binding));
                let sort = self.sort(body);
                self.locals.truncate(self.locals.len() - bindings.len());
                sort
            }
            Kind::Collection(kind, items) => self.literal(*kind, items),
            Kind::Tuple(names, parts) => Sort::Tuple(names.iter().cloned().zip(self.sorts(parts)).collect()).bounded(),
            Kind::Member(access) => self.member(access),
            Kind::Universal(operation, operands) => self.universal(*operation, operands),
            Kind::IsNew(source, site, _) => self.is_new(source, *site),
            Kind::AllInstances(class) => {
                Sort::many(CollectionKind::Set, Sort::written(self.resolver, Some(&Type::Class(*class))))
            }
            Kind::Elements(elements) => self.elements(&elements.source),
            Kind::Operation(operation, operands) => self.operation(*operation, operands),
            Kind::Loop(iteration) => self.iteration(iteration),
            Kind::Function(..) => Sort::Any,
            Kind::Beneath(_, context) => self.beneath(*context, node),
            Kind::Duration(..) => Sort::Boolean,
        }
    }

    fn number(&mut self, node: &Node) -> Sort {
        let sort = self.sort(node);
        self.expect(node, &sort, sort.could_be_number(self.resolver), "a number");
        if matches!(sort, Sort::Integer | Sort::Real) { sort } else { Sort::Any }
    }

    fn compare(&mut self, operator: Comparison, [left, right]: &[Node; 2], node: &Node) -> Sort {
        let (a, b) = (self.sort(left), self.sort(right));
        if a.excludes(&b, self.resolver) {
            let message = format!("this compares {} with {}", a.describe(self.resolver), b.describe(self.resolver));
            if operator.is_equality() {
                let help = String::from("they are never equal");
                self.advise(Diagnostic::warning(node.span, message).with_help(help));
            } else {
                self.refuse(node.span, message, None);
            }
        }
        Sort::Boolean
    }

    fn arithmetic(&mut self, operator: Arithmetic, [left, right]: &[Node; 2], node: &Node) -> Sort {
        let (a, b) = (self.sort(left), self.sort(right));
        let resolver = self.resolver;
        match (operator, &a, &b) {
            (Arithmetic::Add, Sort::String, Sort::String | Sort::Any | Sort::Pending(_))
            | (Arithmetic::Add, Sort::Any | Sort::Pending(_), Sort::String) => Sort::String,
            (Arithmetic::Subtract, _, _) if let Some(all) = a.as_collection(resolver) => all,
            (Arithmetic::Subtract, Sort::Any | Sort::Pending(_), _) => Sort::Any,
            _ if !(a.could_be_number(resolver) && b.could_be_number(resolver)) => {
                let (symbol, has_text) = (operator.symbol(), a == Sort::String || b == Sort::String);
                let message =
                    format!("`{symbol}` does not apply to {} and {}", a.describe(resolver), b.describe(resolver));
                self.refuse(node.span, message, has_text.then(|| "`x.toString()` makes a string".into()))
            }
            (Arithmetic::Divide, _, _) | (_, Sort::Real, _) | (_, _, Sort::Real) => Sort::Real,
            (_, Sort::Integer, Sort::Integer) => Sort::Integer,
            _ => Sort::Any,
        }
    }

    fn actions(&mut self, actions: &[Action]) {
        let outer = self.locals.len();
        for action in actions {
            match action {
                Action::Assign(_, value) => drop(self.sort(value)),
                Action::AssignLocal(index, value) => {
                    self.locals[*index] = self.sort(value).join(self.locals[*index].clone())
                }
                Action::Let(binding) => self.bind(binding),
                Action::If(condition, then, otherwise) => {
                    self.condition(condition);
                    self.actions(then);
                    self.actions(otherwise);
                }
                Action::For(source, body) => {
                    let element = self.sort(source).part(0);
                    self.locals.push(element);
                    self.actions(body);
                    self.locals.pop();
                }
                Action::Assert(condition) => self.condition(condition),
                Action::Print(parts) => drop(self.sorts(parts)),
                Action::Signal(_) | Action::Stop | Action::Notify { .. } => {}
            }
        }
        self.locals.truncate(outer);
    }
}
