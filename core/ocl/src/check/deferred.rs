//! Takes a check up again when a class that it stopped at is declared.

use std::sync::Arc;

use base::names::simple_name;
use base::problems::Problems;
use base::source::Span;
use base::types::{TypeId, TypeRef};
use hashbrown::HashMap;
use parking_lot::Mutex;

use super::{Known, check_definition};
use crate::{Block, Expr, Resolver, Slot};

pub(super) enum Subject {
    Expr(Expr),
    Block(Block),
    Definition(usize, TypeId),
}

#[derive(PartialEq)]
enum Kept {
    Type(TypeId),
    Declared(TypeRef),
}

struct Check {
    /// With `known`, it tells a repeat from a new check.
    at: Span,
    known: Vec<(Slot, Kept)>,
    subject: Subject,
}

/// By the simple name of the class that they wait for.
#[derive(Default)]
pub(crate) struct Deferred(Mutex<HashMap<String, Vec<Arc<Check>>>>);

impl Deferred {
    pub(super) fn add(
        &self,
        classes: &[String],
        at: Span,
        known: &[(Slot, Known<'_>)],
        subject: impl FnOnce() -> Subject,
    ) {
        if classes.is_empty() {
            return;
        }
        let keep = |&(slot, known): &(Slot, Known<'_>)| match known {
            Known::Type(ty) => (slot, Kept::Type(ty)),
            Known::Declared(ty) => (slot, Kept::Declared(ty.clone())),
        };
        let check = Arc::new(Check { at, known: known.iter().map(keep).collect(), subject: subject() });
        let mut waiting = self.0.lock();
        for class in classes {
            let checks = waiting.entry_ref(simple_name(class)).or_default();
            if !checks.iter().any(|other| other.at == at && other.known == check.known) {
                checks.push(check.clone());
            }
        }
    }

    pub fn resume(&self, resolver: &Resolver, declared: TypeId) -> Problems {
        let mut problems = Problems::new();
        let checks = self.0.lock().remove(simple_name(&resolver.decl(declared).name));
        for check in checks.into_iter().flatten() {
            let known = check.known.iter().map(|(slot, kept)| match kept {
                Kept::Type(ty) => (*slot, Known::Type(*ty)),
                Kept::Declared(ty) => (*slot, Known::Declared(ty)),
            });
            let known: Vec<_> = known.collect();
            problems.extend(match &check.subject {
                Subject::Expr(expr) => expr.check(resolver, &known),
                Subject::Block(block) => block.check(resolver, &known),
                Subject::Definition(index, ty) => check_definition(resolver, *index, *ty),
            });
        }
        problems
    }
}
