//! Lowers one clause of a call for the core's own use.

use base::types::{FieldId, MethodDecl, MethodId, TypeId, TypeRef, ValueKind};
use compile::contract::Test;
use ocl::filter::{Getter, Input, Op, Reading, Sort, Way};
use ocl::{Inputs, Lowered, Slot, Translator};

use super::dispatch::{Check, Source};
use super::filter::{checks, input, position, translate};
use crate::link::Linkage;

/// What spares a clause the evaluator.
#[derive(Debug, Default)]
pub(crate) struct Direct {
    pub test: Option<Lowered>,
    /// The receiver's field for each cell of `@pre`, if that is all that the clause takes.
    pub captures: Option<Box<[FieldId]>>,
}

impl Check {
    /// It is worked out at the first call, since most methods that are watched are never called.
    #[inline]
    pub fn direct(&self, linkage: &Linkage, (ty, method): (TypeId, MethodId)) -> &Direct {
        self.direct.get_or_init(|| lower(self, linkage, ty, method).unwrap_or_default())
    }
}

#[cold]
fn lower(check: &Check, linkage: &Linkage, ty: TypeId, method: MethodId) -> Option<Direct> {
    let clause = &linkage.compiled().contracts.clauses[check.clause];
    // A constructor's clauses are the same for the objects of every subclass, whose members may differ.
    let slots = &checks(linkage, ty, method).filter(|checks| !checks.is_constructor)?.layout[check.slots.clone()];
    let mut inputs = OfClause { decl: linkage.types.method(method), slots, readings: Vec::new() };
    let formula = translate(&clause.test, Translator::new(&linkage.resolver, ty, &mut inputs));
    let captured = Translator::new(&linkage.resolver, ty, &mut inputs).captures(clause.expr());
    let field = |formula: &Vec<Op>| match formula[..] {
        [Op::Read(Input::Fresh(index), _)] if let Way::Own(Getter::Field(field)) = inputs.readings[index].way => {
            Some(field)
        }
        _ => None,
    };
    // To a host the two sides of a `body` are two expressions, in each of which a query starts with its first answer.
    let is_one_expression = |test: &Lowered| matches!(clause.test, Test::Holds(_)) || !test.asks_queries();
    Some(Direct {
        test: formula.and_then(|formula| Lowered::new(&formula, &inputs.readings)).filter(is_one_expression),
        captures: captured.and_then(|all| all.iter().map(field).collect()),
    })
}

struct OfClause<'a> {
    decl: &'a MethodDecl,
    slots: &'a [Source],
    readings: Vec<Reading>,
}

impl Inputs for OfClause<'_> {
    fn sort(&self, ty: &TypeRef) -> Option<Sort> {
        match (ty.kind, ty.name.as_str()) {
            (ValueKind::Boolean, _) => Some(Sort::Truth),
            (ValueKind::Integer, _) => Some(Sort::Whole),
            (ValueKind::Real, "float") => Some(Sort::Single),
            (ValueKind::Real, _) => Some(Sort::Double),
            (ValueKind::Object | ValueKind::String, _) => Some(Sort::Reference),
            _ => None,
        }
    }

    fn slot(&self, slot: Slot) -> Option<(Input, Option<&TypeRef>)> {
        let (input, ty) = input(*self.slots.get(slot)?, self.decl)?;
        Some((if input == Input::Receiver { input } else { Input::Argument(slot) }, ty))
    }

    fn reading(&mut self, reading: Reading, _at_pre: bool) -> Option<Input> {
        matches!(reading.way, Way::Own(_)).then(|| Input::Fresh(position(&mut self.readings, reading)))
    }

    fn captured(&self, cell: usize) -> Option<Input> {
        Some(Input::Kept(cell))
    }

    /// The evaluator asks for a `let`'s value once, whether it is used or not.
    fn allows_sharing(&self) -> bool {
        false
    }
}
