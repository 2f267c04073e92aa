//! Holds an evaluation to the limits on steps, size and nesting.

use base::limits::Limits;
use base::source::Span;

use super::{Evaluated, Run};
use crate::value::Collection;
use crate::{CollectionKind, Fault, FaultKind, Value};

/// Copying this many elements or bytes is about as much work as one operation.
pub(super) const COPIES_PER_STEP: usize = 16;

/// This much recursion fits in the stack that a host keeps free for any check.
const SHALLOW: usize = 4;
/// The bytes that recursion may take where the host cannot tell what is left: half of a usual main thread's stack.
const ASSUMED_STACK: usize = 4 << 20;

#[cold]
pub(super) fn exceeded(span: Span, what: &str, name: &str, limit: usize) -> Fault {
    Fault::new(FaultKind::Limit, span, format!("{what} than the limit `{name}` of {limit}"))
        .with_help(format!("if it is meant to, raise the limit: `--limit {name}=N`"))
}

impl<'r> Run<'r> {
    pub fn limits(&self) -> &'r Limits {
        &self.resolver.limits
    }

    /// Operations count themselves as they go. This is called wherever their number is not bounded by the text.
    #[inline]
    pub fn spend(&mut self, steps: usize, span: Span) -> Evaluated<()> {
        self.work.steps = self.work.steps.saturating_add(steps).min(usize::MAX / 2);
        let limit = self.limits().steps;
        if self.work.steps > limit { Err(exceeded(span, "this takes more steps", "steps", limit)) } else { Ok(()) }
    }

    /// The limit `recursion` can be raised past what the stack holds, and an overflow would end the host's process.
    pub fn check_stack(&mut self, span: Span) -> Evaluated<()> {
        let here = std::ptr::from_ref(&span).addr();
        if self.work.recursion == 0 {
            self.work.stack_start = here;
        }
        if self.work.recursion < SHALLOW {
            return Ok(());
        }
        let help = match self.host.has_stack_left() {
            Some(false) => "give the thread a larger stack, in Java with `-Xss`, or use `closure` or `iterate`",
            None if self.work.stack_start.abs_diff(here) > ASSUMED_STACK => "use `closure` or `iterate`",
            _ => return Ok(()),
        };
        let fault = Fault::new(FaultKind::Limit, span, "this recurses deeper than the thread's stack allows");
        Err(fault.with_help(Some(help.into())))
    }

    /// Call before a collection grows to `size`.
    pub fn room_for(&self, size: usize, span: Span) -> Evaluated<()> {
        let limit = self.limits().collection_size;
        if size > limit { Err(exceeded(span, "this has more elements", "collection-size", limit)) } else { Ok(()) }
    }

    /// Lets a new collection, tuple or string through if every later walk over it is safe and finite.
    pub fn admit(&mut self, value: Value, span: Span) -> Evaluated {
        let (bulk, limits) = (value.bulk(), self.limits());
        if bulk.depth > limits.nesting {
            return Err(exceeded(span, "this value is nested deeper", "nesting", limits.nesting));
        }
        if bulk.steps > limits.steps {
            return Err(exceeded(span, "this value has more parts", "steps", limits.steps));
        }
        let size = match &value {
            Value::Collection(collection) => collection.items.len(),
            Value::Str(text) => text.len(),
            _ => 0,
        };
        self.room_for(size, span)?;
        self.spend(1 + size / COPIES_PER_STEP, span).map(|()| value)
    }

    /// The caller has seen to it that a set's elements differ.
    pub fn make(&mut self, kind: CollectionKind, items: Vec<Value>, span: Span) -> Evaluated {
        self.admit(Collection::new(kind, items, Vec::new(), None).into(), span)
    }
}
