//! The type checks that stopped at a class which was not declared yet.

use std::sync::Arc;

use base::names::simple_name;
use base::source::Span;
use base::types::{TypeId, TypeRef};
use hashbrown::HashMap;
use parking_lot::Mutex;

use crate::{Block, Expr, Slot};

/// A variable's type in the program.
#[derive(Clone, Copy, Debug)]
pub enum Known<'a> {
    Type(TypeId),
    Declared(&'a TypeRef),
}

pub(crate) enum Subject {
    Expr(Expr),
    Block(Block),
    Definition(usize, TypeId),
}

#[derive(PartialEq)]
enum Kept {
    Type(TypeId),
    Declared(TypeRef),
}

pub(crate) struct Check {
    /// With `known`, it tells a repeat from a new check.
    at: Span,
    known: Vec<(Slot, Kept)>,
    pub subject: Subject,
}

impl Check {
    pub fn known(&self) -> Vec<(Slot, Known<'_>)> {
        let known = self.known.iter().map(|(slot, kept)| match kept {
            Kept::Type(ty) => (*slot, Known::Type(*ty)),
            Kept::Declared(ty) => (*slot, Known::Declared(ty)),
        });
        known.collect()
    }
}

/// By the simple name of the class that they wait for.
#[derive(Default)]
pub(crate) struct Deferred(Mutex<HashMap<String, Vec<Arc<Check>>>>);

impl Deferred {
    pub fn add(&self, classes: &[String], at: Span, known: &[(Slot, Known<'_>)], subject: impl FnOnce() -> Subject) {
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

    /// The checks that were waiting for a class.
    pub fn take(&self, class: &str) -> Vec<Arc<Check>> {
        self.0.lock().remove(simple_name(class)).unwrap_or_default()
    }
}
