//! Translates `x.name`, `x.name()` and `x->size()` into readings.
//!
//! What a name means depends on the class of `x`, which only a run can tell. So a reading has a case for each class that
//! the evaluator has met at that place, and the host gives up on any other. `owner.getAge() >= 18` becomes:
//!
//! ```text
//! reading 0    the field `owner` of the receiver
//! reading 1    of reading 0, `Person.getAge()` if it is a `Person`, and `Minor.getAge()` if it is a `Minor`
//! formula      not (unless(reading 0 is null, reading 1) < 18)
//! ```

use std::sync::atomic::Ordering::Relaxed;

use base::names::NameId;
use base::platform::Builtin;
use base::types::{MethodKind, TypeId, TypeKind, TypeRef};

use super::{Gives, Inputs, Term, Translator, apply, compare, constant};
use crate::filter::{Function, Getter, Input, Op, Reading, Sort, Way};
use crate::member::{self, Member, View};
use crate::operation::{Comparison, Operation, Scalar};
use crate::tree::{Access, Captured, Kind, Node, Receiver};
use crate::{CollectionKind, Resolver, Value};

/// More cases than this would cost about what the evaluator does.
const MOST_CASES: usize = 8;
/// The evaluator has a limit on how deep `def`s call each other, and it counts several levels for some calls.
const MOST_DEFINITIONS: usize = 4;

/// Where a host has a reference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    input: Input,
    /// What it was read from. If that is null, the reference is null too, but the expression has no value.
    source: Option<Input>,
    declared: Declared,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Declared {
    Text,
    Array,
    /// The type is `None` until the host has declared it.
    Class(Option<TypeId>),
}

/// The term, if `source` is not null.
fn given(source: Option<Input>, term: Term) -> Term {
    let Some(source) = source.filter(|&source| source != Input::Receiver) else { return term };
    let gives = term.1;
    apply(Function::Unless, [Term(vec![Op::Read(source, Sort::Reference)], Gives::Truth), term], gives)
}

fn place(term: &Term) -> Option<Place> {
    if let Gives::Reference(place) = term.1 { place } else { None }
}

fn type_of(resolver: &Resolver, getter: Getter) -> &TypeRef {
    match getter {
        Getter::Field(field) => &resolver.field(field).ty,
        Getter::Query(method) => &resolver.method(method).result,
    }
}

fn is_static(resolver: &Resolver, getter: Getter) -> bool {
    match getter {
        Getter::Field(field) => resolver.field(field).is_static,
        Getter::Query(method) => resolver.method(method).kind == MethodKind::Static,
    }
}

impl<I: Inputs> Translator<'_, I> {
    pub(super) fn this(&self) -> Term {
        let place = Place { input: Input::Receiver, source: None, declared: Declared::Class(Some(self.receiver)) };
        Term(vec![Op::Constant(0)], Gives::Reference(Some(place)))
    }

    pub(super) fn value_at(&self, input: Input, ty: &TypeRef, source: Option<Input>) -> Option<Term> {
        let sort = self.inputs.sort(ty)?;
        let declared = match &ty.name {
            _ if sort != Sort::Reference => None,
            name if self.resolver.platform().is(name, Builtin::String) => Some(Declared::Text),
            name if name.ends_with("[]") => Some(Declared::Array),
            name => Some(Declared::Class(self.resolver.find(name))),
        };
        let place = declared.map(|declared| Place { input, source, declared });
        Some(given(source, Term(vec![Op::Read(input, sort)], Gives::of(sort, place))))
    }

    pub(super) fn captured(&mut self, captured: &Captured) -> Option<Term> {
        let term = self.at_entry(|translator| translator.term(&captured.source))?;
        if let Some(input) = self.inputs.captured(captured.cell) {
            return Some(Term(vec![Op::Read(input, term.1.scalar_sort()?)], term.1));
        }
        if !matches!(term.1, Gives::Reference(_)) {
            return Some(term);
        }
        // The evaluator would copy a collection, and that can fail.
        let place = place(&term).filter(|place| matches!(place.input, Input::Kept(_)))?;
        match place.declared {
            _ if self.is_immutable(place) => Some(term),
            Declared::Class(ty) if ty.is_none_or(|ty| self.resolver.ty(ty).shape.is_none()) => {
                let reading = Reading { way: Way::Uncopied(place.input), sort: Sort::Reference };
                self.inputs.reading(reading, true).map(|_| term)
            }
            _ => None,
        }
    }

    fn at_entry<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.at_pre, true);
        let result = work(self);
        self.at_pre = outer;
        result
    }

    fn is_immutable(&self, place: Place) -> bool {
        let is_enum = |ty| self.resolver.decl(ty).kind == TypeKind::Enum;
        place.declared == Declared::Text || matches!(place.declared, Declared::Class(Some(ty)) if is_enum(ty))
    }

    /// `=` of two references.
    pub(super) fn same(&self, left: &Term, right: &Term) -> Option<Term> {
        let (left, right) = (place(left)?, place(right)?);
        // A call that is fed late would ask `equals` about objects that have changed since its entry.
        if self.at_pre && ![left, right].into_iter().all(|place| self.is_immutable(place)) {
            return None;
        }
        Some(given(left.source, given(right.source, Term(vec![Op::Same(left.input, right.input)], Gives::Truth))))
    }

    pub(super) fn member(&mut self, access: &Access) -> Option<Term> {
        let (source, view) = match &access.receiver {
            _ if !access.implicit.is_empty() || access.qualified => return None,
            Receiver::Value(source) => (source, View::Object),
            Receiver::Own(Some(source), context) => (source, context.map_or(View::Object, View::Within)),
            Receiver::Own(None, Some(class)) | Receiver::Class(class) => return self.on_class(*class, access),
            _ => return None,
        };
        // `items@pre.size()` is asked at entry if `items` is a collection.
        if let (Some(_), Kind::Captured(captured)) = (access.taken_at_entry, &source.kind) {
            let is_collection = |ty| self.resolver.ty(ty).shape.and_then(CollectionKind::of).is_some();
            let met: Vec<_> = member::met(self.resolver, access).collect();
            if met.iter().any(|&ty| is_collection(ty)) {
                let cases = met.into_iter().filter(|&ty| is_collection(ty)).collect();
                return self.at_entry(|translator| {
                    let owner = place(&translator.term(&captured.source)?)?;
                    translator.by_class(owner, cases, access)
                });
            }
        }
        let source = self.term(source)?;
        if source.1 == Gives::Whole {
            return self.on_whole(source, access);
        }
        let owner = place(&source)?;
        let has_no_arguments = access.arguments.as_ref().is_none_or(Vec::is_empty);
        match owner.declared {
            _ if owner.input == Input::Receiver => self.on_self(access, view),
            Declared::Text if has_no_arguments => {
                let length = self.measure(owner, |of, most| Way::Characters { of, most })?;
                match access.scalar? {
                    Scalar::Size | Scalar::Length => Some(length),
                    Scalar::IsEmpty => is_zero(length, Comparison::Equal),
                    _ => None,
                }
            }
            Declared::Array if access.name == "length" && access.arguments.is_none() => {
                self.measure(owner, |of, most| Way::Size { of, most })
            }
            Declared::Class(declared) if matches!(view, View::Object) => {
                let mut cases: Vec<_> = member::met(self.resolver, access).collect();
                // So far the reference may always have been null, or the clause may have been decided without it.
                cases.extend(declared.filter(|_| cases.is_empty()));
                self.by_class(owner, cases, access)
            }
            _ => None,
        }
    }

    /// `x->size()`, `x->isEmpty()` and `x->notEmpty()`.
    pub(super) fn operation(&mut self, operation: Operation, operands: &[Node]) -> Option<Term> {
        let [Node { kind: Kind::Elements(elements), .. }] = operands else { return None };
        let owner = place(&self.term(&elements.source)?)?;
        if elements.safe || owner.declared == Declared::Text || owner.input == Input::Receiver {
            return None;
        }
        let size = self.measure(owner, |of, most| Way::Size { of, most })?;
        match operation {
            Operation::Size => Some(size),
            Operation::IsEmpty => is_zero(size, Comparison::Equal),
            Operation::NotEmpty => is_zero(size, Comparison::Unequal),
            _ => None,
        }
    }

    /// The evaluator reads every element, and past its limits it gives an error. The `n`th such reading of a clause may
    /// take a 2 to the `n`th part of half its steps, and a map takes two for each entry.
    fn measure(&mut self, owner: Place, way: fn(Input, usize) -> Way) -> Option<Term> {
        self.steps_left /= 2;
        let most = (self.steps_left / 2).min(self.resolver.limits.collection_size);
        let input = self.inputs.reading(Reading { way: way(owner.input, most), sort: Sort::Whole }, self.at_pre)?;
        Some(given(Some(owner.input), Term(vec![Op::Read(input, Sort::Whole)], Gives::Whole)))
    }

    fn on_self(&mut self, access: &Access, view: View) -> Option<Term> {
        if let Member::Definition(index) = member::resolved(self.resolver, access, self.receiver, view).member {
            return self.definition(index, access);
        }
        let getter = self.getter(access, self.receiver, view)?;
        let way = if is_static(self.resolver, getter) { Way::Static(getter) } else { Way::Own(getter) };
        self.read(way, getter, None)
    }

    fn on_class(&mut self, class: NameId, access: &Access) -> Option<Term> {
        // Only the host can tell which loader's copy of a class a call sees.
        let ty = self.resolver.bound(class).filter(|_| !self.resolver.has_namesakes.load(Relaxed))?;
        let getter = self.getter(access, ty, View::Class)?;
        self.read(Way::Static(getter), getter, None)
    }

    fn by_class(&mut self, owner: Place, mut types: Vec<TypeId>, access: &Access) -> Option<Term> {
        let resolver = self.resolver;
        types.retain(|&ty| {
            let decl = resolver.decl(ty);
            matches!(decl.kind, TypeKind::Class | TypeKind::Enum) && resolver.platform().scalar(&decl.name).is_none()
        });
        types.sort_unstable();
        let case = |ty| Some((ty, self.getter(access, ty, View::Object).filter(|&it| !is_static(resolver, it))?));
        let mut cases: Vec<_> = types.into_iter().filter_map(case).collect();
        let first = cases.first()?.1;
        cases.retain(|&(_, getter)| type_of(resolver, getter).name == type_of(resolver, first).name);
        cases.truncate(MOST_CASES);
        self.read(Way::ByClass { of: owner.input, cases }, first, Some(owner.input))
    }

    fn read(&mut self, way: Way, getter: Getter, source: Option<Input>) -> Option<Term> {
        let ty = type_of(self.resolver, getter);
        let input = self.inputs.reading(Reading { way, sort: self.inputs.sort(ty)? }, self.at_pre)?;
        self.value_at(input, ty, source)
    }

    fn getter(&self, access: &Access, ty: TypeId, view: View) -> Option<Getter> {
        match member::resolve(self.resolver, access, ty, view) {
            Member::Field(field) => Some(Getter::Field(field)),
            Member::Queries(overloads) if access.arguments.as_ref().is_none_or(Vec::is_empty) => {
                // A query that deserves a warning must get to the evaluator, which gives it.
                let is_harmless =
                    member::doubt(self.resolver, access, self.resolver.resolve(ty, overloads[0])).is_none();
                is_harmless.then_some(Getter::Query(overloads[0]))
            }
            _ => None,
        }
    }

    /// A `def` of the receiver's is written out.
    fn definition(&mut self, index: usize, access: &Access) -> Option<Term> {
        let limits = &self.resolver.limits;
        let has_room = self.definitions < MOST_DEFINITIONS && (self.recursion + access.level + 1) < limits.recursion;
        if !has_room || !self.inputs.allows_sharing() {
            return None;
        }
        let mut locals = vec![self.this()];
        for argument in access.arguments.iter().flatten() {
            locals.push(self.term(argument).filter(|term| term.1 != Gives::Null)?);
        }
        // The evaluator gives up at an argument without a value, even if the body has no use for it.
        let checks: Vec<Term> =
            locals[1..].iter().map(|it| apply(Function::IsUnsure, [it.clone()], Gives::Truth)).collect();
        let outer = (std::mem::replace(&mut self.locals, locals), self.definitions, self.recursion);
        (self.definitions, self.recursion) = (outer.1 + 1, outer.2 + access.level + 1);
        let resolver = self.resolver;
        let body = self.term(&resolver.library.definitions[index].body);
        (self.locals, self.definitions, self.recursion) = outer;
        checks.into_iter().try_fold(body?, |body, check| {
            let gives = body.1;
            gives.is_scalar().then(|| apply(Function::Unless, [check, body], gives))
        })
    }
}

fn is_zero(size: Term, operator: Comparison) -> Option<Term> {
    compare(operator, size, constant(&Value::from(0_i64))?)
}
