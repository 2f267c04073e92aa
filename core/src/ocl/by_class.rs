//! Decides ahead of any run the conditions that only test one object's class.

use super::operation::{Logic, Universal};
use super::tree::{Kind, Node};
use super::{Expr, Slot, Type};
use crate::link::Linkage;
use crate::types::TypeId;

impl Expr {
    /// Its value whenever the slot holds an object of exactly this class, if nothing else has a say.
    pub fn by_class(&self, slot: Slot, class: TypeId, linkage: &Linkage) -> Option<bool> {
        decide(&self.root, slot, class, linkage)
    }
}

fn decide(node: &Node, slot: Slot, class: TypeId, linkage: &Linkage) -> Option<bool> {
    let inner = |node| decide(node, slot, class, linkage);
    match &node.kind {
        Kind::Not(operand) => Some(!inner(operand)?),
        Kind::Logic(logic, operands) => {
            let (left, right) = (inner(&operands[0])?, inner(&operands[1])?);
            Some(match logic {
                Logic::And => left && right,
                Logic::Or => left || right,
                Logic::Xor => left != right,
                Logic::Implies => !left || right,
            })
        }
        Kind::Universal(test, operands) if matches!(operands[0].kind, Kind::Slot(tested) if tested == slot) => {
            match (test, operands.get(1)?.as_type()?) {
                (Universal::IsTypeOf, Type::Class(name)) => Some(linkage.ty(class).named.contains(name)),
                (Universal::IsKindOf, &Type::Class(name)) => Some(linkage.covers(name, class)),
                _ => None,
            }
        }
        _ => None,
    }
}
