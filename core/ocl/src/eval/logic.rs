//! OCL's logic, in which `false and x` is false whatever `x` is, and so is `x and false`.

use super::walk::invalid;
use super::{Evaluated, Run};
use crate::operation::Logic;
use crate::tree::Node;
use crate::{FaultKind, Value};

/// True, false or null.
pub(super) type Truth = Evaluated<Option<bool>>;

/// Joins two operands of which neither decided. What is not recorded might have, so it outweighs `invalid`.
pub(super) fn undecided(first: Truth, second: Truth) -> Truth {
    match (first, second) {
        (Err(first), Err(second)) => Err(if second.kind() > first.kind() { second } else { first }),
        (Err(fault), _) | (_, Err(fault)) => Err(fault),
        (Ok(first), Ok(second)) => Ok(first.and(second)),
    }
}

pub(super) fn is_cut_off<T>(result: &Evaluated<T>) -> bool {
    result.as_ref().is_err_and(|fault| fault.kind() == FaultKind::Limit)
}

pub(super) fn truth_value(truth: Truth) -> Evaluated {
    truth.map(|truth| truth.map_or(Value::Null, Value::Bool))
}

impl Run<'_> {
    #[inline]
    pub fn truth(&mut self, node: &Node) -> Truth {
        match self.value(node)? {
            Value::Bool(truth) => Ok(Some(truth)),
            Value::Null => Ok(None),
            other => Err(self.unfit(node, &other, "true or false")),
        }
    }

    #[inline]
    pub fn condition(&mut self, node: &Node) -> Evaluated<bool> {
        self.truth(node)?.ok_or_else(|| invalid(node, "is null, not true or false"))
    }

    #[inline(never)]
    pub fn not(&mut self, operand: &Node) -> Evaluated {
        truth_value(self.truth(operand).map(|truth| truth.map(|truth| !truth)))
    }

    #[inline(never)]
    pub fn logic(&mut self, operator: Logic, [left, right]: &[Node; 2]) -> Evaluated {
        // The value of each operand that decides the result. The right one's is also that result.
        let (by_left, by_right) = match operator {
            Logic::And => (false, false),
            Logic::Or => (true, true),
            Logic::Implies => (false, true),
            Logic::Xor => return self.xor(left, right),
        };
        let before = self.mark();
        let first = self.truth(left);
        if matches!(first, Ok(Some(truth)) if truth == by_left) {
            return Ok(by_right.into());
        } else if is_cut_off(&first) {
            return truth_value(first);
        }
        let between = self.mark();
        let second = self.truth(right);
        if matches!(second, Ok(Some(truth)) if truth == by_right) {
            self.forget(before..between);
            return Ok(by_right.into());
        }
        truth_value(undecided(first, second))
    }

    #[inline(never)]
    fn xor(&mut self, left: &Node, right: &Node) -> Evaluated {
        let (first, second) = (self.truth(left)?, self.truth(right)?);
        truth_value(Ok(first.zip(second).map(|(first, second)| first != second)))
    }

    #[inline(never)]
    pub fn choose(&mut self, [condition, then, otherwise]: &[Node; 3]) -> Evaluated {
        let branch = if self.condition(condition)? { then } else { otherwise };
        self.value(branch)
    }
}
