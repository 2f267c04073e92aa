//! Takes a check up again when a class that it stopped at is declared.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::{Known, check_definition};
use crate::compile::simple_name;
use crate::link::Linkage;
use crate::ocl::{Block, Expr, Slot};
use crate::source::Span;
use crate::types::{TypeId, TypeRef};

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
pub(in crate::ocl) struct Deferred(Mutex<HashMap<String, Vec<Arc<Check>>>>);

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

    pub(super) fn resume(&self, linkage: &Linkage, declared: TypeId) {
        let checks = self.0.lock().remove(simple_name(&linkage.decl(declared).name));
        for check in checks.into_iter().flatten() {
            let known = check.known.iter().map(|(slot, kept)| match kept {
                Kept::Type(ty) => (*slot, Known::Type(*ty)),
                Kept::Declared(ty) => (*slot, Known::Declared(ty)),
            });
            let known: Vec<_> = known.collect();
            match &check.subject {
                Subject::Expr(expr) => expr.check(linkage, &known),
                Subject::Block(block) => block.check(linkage, &known),
                Subject::Definition(index, ty) => check_definition(linkage, *index, *ty),
            }
        }
    }
}
