//! The names that an expression may use, as the spec around it declares them.

use base::names::{Imports, NameId, SpecId};
use base::source::Text;
use hashbrown::HashMap;

use crate::Type;

/// A variable's place among the values that the caller keeps.
pub type Slot = usize;

#[derive(Clone, Debug)]
pub struct Scope {
    pub spec: SpecId,
    pub imports: Imports,
    /// The class of `self`. Bare names reach its static members, also where there is no `self`.
    pub context: Option<NameId>,
    /// Whether `@pre` and `oclIsNew` may be used.
    pub allows_pre: bool,
    /// Gives no warning about a query that writes a field or takes a lock.
    pub trusts_queries: bool,
    pub(crate) variables: Vec<SlotInfo>,
    pub(crate) this: Option<Slot>,
    pub(crate) functions: Vec<String>,
    pub(crate) duration: Option<Slot>,
    by_name: HashMap<String, Slot>,
}

#[derive(Clone, Debug)]
pub struct SlotInfo {
    pub name: String,
    pub ty: Option<Type>,
    /// It has no value yet when the call starts.
    pub at_exit: bool,
    /// Its type in a signature, which may be a generic parameter and so is resolved only if `oclIsNew` needs it.
    pub signed: Option<Text>,
}

impl Scope {
    pub fn new(spec: SpecId, imports: Imports) -> Self {
        Self {
            spec,
            imports,
            context: None,
            allows_pre: false,
            trusts_queries: false,
            variables: Vec::new(),
            this: None,
            functions: Vec::new(),
            duration: None,
            by_name: HashMap::new(),
        }
    }

    /// Takes the next slot. A name that is declared again hides the earlier one.
    pub fn declare(&mut self, name: &str, ty: Option<Type>) -> Slot {
        self.variables.push(SlotInfo { name: name.into(), ty, at_exit: false, signed: None });
        self.alias(name, self.slot_count() - 1);
        self.slot_count() - 1
    }

    /// Declares `self`, whose members bare names mean.
    pub fn declare_self(&mut self) -> Slot {
        let slot = self.declare("self", None);
        self.by_name.entry_ref("this").or_insert(slot);
        *self.this.insert(slot)
    }

    /// Declares a variable that `@pre` cannot apply to, such as `result`.
    pub fn declare_at_exit(&mut self, name: &str, ty: Option<Type>) -> Slot {
        let slot = self.declare(name, ty);
        self.variables[slot].at_exit = true;
        slot
    }

    /// Lets expressions bound `duration`. It takes three slots: the nanoseconds that count against an upper bound,
    /// the most that may do so, and those that count towards a lower one.
    pub fn declare_duration(&mut self) {
        let slots = [(); 3].map(|()| self.declare_at_exit("the call's duration", None));
        self.duration = Some(slots[0]);
    }

    /// Says how a signature writes the variable's type.
    pub fn sign(&mut self, slot: Slot, ty: Option<&Text>) {
        self.variables[slot].signed = ty.cloned();
    }

    pub fn alias(&mut self, name: &str, slot: Slot) {
        self.by_name.insert(name.into(), slot);
    }

    /// Declares a function whose arguments are bare words, and gives its number for [`Functions`](super::Functions).
    pub fn declare_function(&mut self, name: &str) -> usize {
        self.functions.push(name.into());
        self.functions.len() - 1
    }

    pub fn slot(&self, name: &str) -> Option<Slot> {
        self.by_name.get(name).copied()
    }

    pub fn name(&self, slot: Slot) -> &str {
        &self.variables[slot].name
    }

    pub fn slot_count(&self) -> usize {
        self.variables.len()
    }

    pub(crate) fn slot_type(&self, slot: Slot) -> Option<Type> {
        if self.this == Some(slot) { self.context.map(Type::Class) } else { self.variables[slot].ty.clone() }
    }
}
