//! Compiles a bound on `duration`.

use syntax::duration::Bound;
use syntax::expression::{Comparison, Syntax};

use super::Compiler;
use crate::tree::{Kind, Node};

impl Compiler<'_> {
    /// A bound is an upper one if a slow call makes the whole false, as in `duration > 1 s implies result.isStale`.
    pub(super) fn duration(&mut self, syntax: &Syntax, comparison: Comparison, bound: &Bound) -> Kind {
        let Some(running) = self.scope.duration else {
            return self.refuse(syntax.span, "a call's `duration` can only be used in a postcondition", None);
        };
        if self.is_variable("duration") {
            let message = "`duration` is a variable here, and with a unit it is the time that the call took";
            return self.refuse(syntax.span, message, String::from("give the variable another name"));
        }
        let is_upper = matches!(comparison, Comparison::Less | Comparison::AtMost) != self.is_negated;
        let slots = if is_upper { [running, running + 1] } else { [running + 2; 2] };
        self.slots_read.extend(slots);
        let nanoseconds = if is_upper { self.unit.limits.stretch(bound.nanoseconds) } else { bound.nanoseconds };
        Kind::Duration(slots, comparison, nanoseconds)
    }

    pub(super) fn negated(&mut self, syntax: &Syntax) -> Node {
        self.is_negated ^= true;
        let node = self.node(syntax);
        self.is_negated ^= true;
        node
    }
}
