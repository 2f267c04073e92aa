//! Decides ahead of any run the conditions that only test one object's class.

use base::types::TypeId;

use crate::operation::{Logic, Universal};
use crate::tree::{Kind, Node};
use crate::{Expr, Resolver, Slot, Type};

impl Expr {
    /// Its value whenever the slot holds an object of exactly this class, if nothing else has a say.
    pub fn by_class(&self, slot: Slot, class: TypeId, resolver: &Resolver) -> Option<bool> {
        decide(&self.root, slot, class, resolver)
    }
}

fn decide(node: &Node, slot: Slot, class: TypeId, resolver: &Resolver) -> Option<bool> {
    let inner = |node| decide(node, slot, class, resolver);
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
                (Universal::IsTypeOf, Type::Class(name)) => Some(resolver.ty(class).named.contains(name)),
                (Universal::IsKindOf, &Type::Class(name)) => Some(resolver.covers(name, class)),
                _ => None,
            }
        }
        _ => None,
    }
}
