//! Tells the expressions that treat all numbers and texts alike.

use syntax::expression::Comparison;

use crate::operation::Universal;
use crate::tree::{Kind, Node};
use crate::{Expr, Value};

impl Expr {
    /// Whether it asks of a number, a text or an object only which others it equals. Its value then stays the same if
    /// those are consistently replaced by others of their kind.
    pub fn only_compares(&self) -> bool {
        only_compares(&self.root)
    }
}

fn only_compares(node: &Node) -> bool {
    match &node.kind {
        Kind::Slot(_) | Kind::Constant(Value::Bool(_) | Value::Null) => true,
        Kind::Not(operand) => only_compares(operand),
        Kind::Logic(_, operands) | Kind::Compare(Comparison::Equal | Comparison::Unequal, operands) => {
            operands.iter().all(only_compares)
        }
        Kind::Universal(Universal::IsUndefined, operands) => operands.iter().all(only_compares),
        _ => false,
    }
}
