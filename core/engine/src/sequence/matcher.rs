//! What every step of matching works with, and what it leaves for the scenario to decide.

use std::sync::Arc;

use base::event::{ObjectId, ThreadId};
use base::source::Span;
use compile::sequence::graph::{ConstraintId, DiagramId, FinallyId, GuardId, LifelineId, MessageId, NodeId, Specs};
use compile::term::{Match, Term};
use hashbrown::{HashMap, HashSet};
use ocl::{Effect, Env, Explanation, Expr, Fault, FaultKind, Slot, Value};

use super::alternative::{Alternative, Doubt, InstanceId, Reading};
use super::board::{Change, GroupId, PendingMessage};
use crate::frame::{Step, Timing};

pub(super) struct Matcher<'m, 's> {
    pub specs: &'s Specs,
    pub step: &'m mut Step<'s>,
    pub spare: &'m mut Spare,
    pub round: &'m mut Round,
}

/// A thread's storage for reuse.
#[derive(Clone, Default)]
pub(super) struct Spare {
    pub alternatives: Vec<Alternative>,
    /// The alternatives that are still on their way to their next events.
    pub moving: Vec<Alternative>,
    pub effects: Vec<Effect>,
    /// How many scenarios the thread has begun.
    pub scenarios: u64,
    /// For the event's shared phase.
    pub changes: Vec<(DiagramId, GroupId, Change)>,
    pub thread_name: Option<Arc<str>>,
}

/// What one event has made of a scenario's alternatives. The scenario may still be spared it.
#[derive(Clone, Default)]
pub(super) struct Round {
    pub survivors: Vec<Alternative>,
    pub losses: Vec<(Failure, Alternative)>,
    /// The `neg`s that the event has completed, by their tags.
    pub completed: Vec<(u64, NodeId, Alternative)>,
    /// The tags of the `neg`s that it has taken a step in.
    pub advanced: Vec<u64>,
    /// The asynchronous messages that some alternative has made due.
    pub posted: Vec<PendingMessage>,
    /// The arrow that the event is, and how many drawn calls are around it.
    pub matched: Option<(MessageId, usize)>,
    /// The same for a call that was only counted as a loop's round, after an exception that is not drawn.
    pub counted: Option<(MessageId, usize)>,
    /// An arrow was due for the event, whatever its checks said.
    pub was_due: bool,
    /// A failure that no alternative survives.
    pub fatal: Option<Failure>,
    /// A variable has changed that may hold objects which will be asked about.
    pub has_stored: bool,
    /// The event is one of a task of the scenario, on another thread than that of its calls.
    pub is_foreign: bool,
    /// The rest lasts from event to event. This says that some readings have been set to ignore tasks.
    pub has_doubled: bool,
    /// Numbers its `neg`s and asynchronous messages.
    serial: u64,
    pub mocks: Mocks,
    /// By a loop's node, the objects on which its first call has been made.
    pub receivers: HashMap<NodeId, HashSet<ObjectId>>,
}

/// What a scenario knows of the mocks on its thread.
#[derive(Clone, Copy, Default)]
pub(super) struct Mocks {
    /// How many calls they had answered at its last event.
    pub answered: Option<i64>,
    /// The thread of that event.
    pub thread: ThreadId,
    /// One has answered since the scenario sent its first asynchronous message.
    pub came_after_post: bool,
    /// One may have stood in the way of a call, and no alternative allows for that.
    pub may_hide: bool,
}

/// Why an alternative is not the right reading.
#[derive(Clone)]
pub(super) enum Failure {
    /// A call returned while this node was due beneath it.
    Missing(NodeId),
    /// A call came that fits this arrow, which was not due.
    Unexpected(MessageId),
    /// A call returned normally after starting a `finally` early.
    Early(FinallyId),
    /// An exception left a call while this node of a `finally` was due.
    Unclean(NodeId),
    Value {
        span: Span,
        of: Compared,
        expected: Value,
        got: Value,
    },
    /// A call returned where an exception is drawn.
    NoException(Span),
    Guard(GuardId, InstanceId),
    Passed(GuardId, InstanceId),
    Invariant(NodeId, InstanceId),
    Assertion(Span, Explanation),
    Forbidden(NodeId),
    Fault(Fault),
    /// Two lifelines of an instance would be the same object.
    Aliased {
        span: Span,
        instance: InstanceId,
        lifelines: [LifelineId; 2],
    },
    /// A passed-over guard is true, and whether it was on arrival is not recorded.
    Unsure(GuardId),
    /// An exception that is not drawn was met at this node.
    Thrown(NodeId),
    /// A part of the diagram lies, or may lie, beneath a call that a mock answered.
    Mocked,
    Limit(Limit),
    /// The thread ended while this node was due.
    Unfinished(NodeId),
    /// The call of this node was still open when the call above it ended.
    Outlasted(NodeId),
    /// A task made this call while the call above it was still open.
    Raced(MessageId),
    Duration(ConstraintId, Timing),
    Doubt(Doubt),
}

#[derive(Clone, Copy)]
pub(super) enum Compared {
    Argument(MessageId),
    Result(MessageId),
    Ref,
}

#[derive(Clone, Copy)]
pub(super) enum Limit {
    Alternatives,
    Scenarios,
    Refs,
    Awaited,
    Undecided,
    /// A thread could not wait for a shared scenario any longer.
    Patience,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl Failure {
    pub fn is_error(&self) -> bool {
        matches!(self, Self::Fault(fault) if fault.kind() != FaultKind::NotRecorded)
    }

    /// Whether the alternative is known to be wrong, rather than beyond checking.
    pub fn is_violation(&self) -> bool {
        !matches!(
            self,
            Self::Fault(_)
                | Self::Aliased { .. }
                | Self::Unsure(_)
                | Self::Thrown(_)
                | Self::Mocked
                | Self::Limit(_)
                | Self::Unfinished(_)
                | Self::Outlasted(_)
                | Self::Raced(_)
                | Self::Doubt(_)
        )
    }
}

impl Spare {
    pub fn copy(&mut self, original: &Reading) -> Alternative {
        let mut copy = self.alternatives.pop().unwrap_or_default();
        copy.copy_from(original);
        copy
    }
}

impl Round {
    pub fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    /// Forgets the event.
    pub fn clear(&mut self, spare: &mut Spare) {
        spare.alternatives.append(&mut self.survivors);
        if !self.losses.is_empty() || !self.completed.is_empty() {
            spare.alternatives.extend(self.losses.drain(..).map(|(_, alternative)| alternative));
            spare.alternatives.extend(self.completed.drain(..).map(|(.., alternative)| alternative));
        }
        self.advanced.clear();
        self.posted.clear();
        (self.matched, self.counted, self.was_due, self.fatal) = (None, None, false, None);
    }
}

/// Adds an alternative to a list unless a like one is there, in which case it goes to the spares.
pub(super) fn add_once(list: &mut Vec<Alternative>, alt: Alternative, spares: &mut Vec<Alternative>) {
    match list.iter_mut().find(|known| known.is_like(&alt)) {
        Some(known) => {
            known.absorb(&alt);
            spares.push(alt);
        }
        None => list.push(alt),
    }
}

impl Matcher<'_, '_> {
    pub fn env(&mut self) -> Env<'_> {
        Env::new(self.step.linkage, self.step.host)
    }

    pub fn is_example(&self, alt: &Alternative) -> bool {
        self.specs.diagrams[alt.instances[0].diagram].is_example
    }

    pub fn keep(&mut self, alt: Alternative) {
        if self.round.survivors.len() > self.step.linkage.compiled().limits.alternatives {
            return self.discard(alt);
        }
        add_once(&mut self.round.survivors, alt, &mut self.spare.alternatives);
        if self.round.survivors.len() > self.step.linkage.compiled().limits.alternatives {
            self.round.fatal = Some(Failure::Limit(Limit::Alternatives));
        }
    }

    pub fn discard(&mut self, alt: Alternative) {
        self.spare.alternatives.push(alt);
    }

    /// What must not happen has not happened if it fails, but it may have if it cannot be checked. Past a limit,
    /// no alternative can be trusted.
    pub fn lose(&mut self, failure: Failure, alt: Alternative) {
        if !alt.is_forbidden() && !matches!(failure, Failure::Limit(_)) {
            return self.round.losses.push((failure, alt));
        }
        if !failure.is_violation() && !matches!(failure, Failure::Aliased { .. }) {
            self.round.fatal = Some(failure);
        }
        self.discard(alt);
    }

    pub fn evaluate(&mut self, alt: &Alternative, instance: InstanceId, expr: &Expr) -> Result<Value, Fault> {
        self.env().evaluate(expr, alt.slots(instance))
    }

    /// Sets a variable, or binds a lifeline.
    pub fn store(&mut self, alt: &mut Alternative, instance: InstanceId, slot: Slot, value: Value) {
        self.round.has_stored |= self.specs.diagrams[alt.instances[instance].diagram].variables[slot].is_read;
        alt.slots_mut(instance)[slot] = value;
    }

    /// Fails if the slot is a lifeline whose object another lifeline of its type has too.
    pub fn check_binding(
        &self,
        alt: &Alternative,
        instance: InstanceId,
        slot: Slot,
        span: Span,
    ) -> Result<(), Failure> {
        let lifelines = &self.specs.diagrams[alt.instances[instance].diagram].lifelines;
        let object = lifelines.get(slot).and_then(|lifeline| lifeline.ty).and(alt.slots(instance)[slot].as_object());
        match object.and_then(|object| self.rivals(alt, instance, slot, object.id).next()) {
            Some(other) => Err(Failure::Aliased { span, instance, lifelines: [slot, other] }),
            None => Ok(()),
        }
    }

    /// The lifelines that are bound to an object.
    pub fn holders(
        &self,
        alt: &Alternative,
        instance: InstanceId,
        object: ObjectId,
    ) -> impl Iterator<Item = LifelineId> {
        let all = self.specs.diagrams[alt.instances[instance].diagram].lifelines.iter().zip(alt.slots(instance));
        all.enumerate().filter_map(move |(id, (lifeline, value))| {
            matches!(value, Value::Object(bound) if bound.id == object && lifeline.ty.is_some()).then_some(id)
        })
    }

    /// Compares or stores an argument or a result.
    pub fn apply(
        &mut self,
        alt: &mut Alternative,
        instance: InstanceId,
        check: &Term,
        of: Compared,
        got: impl Into<Value>,
    ) -> Result<(), Failure> {
        if matches!(check, Term::Any) {
            return Ok(());
        }
        let got = got.into();
        match check.compare(&got, alt.slots(instance), self.env())? {
            Match::Fits => Ok(()),
            Match::Differs(expected, span) => Err(Failure::Value { span, of, expected, got }),
            Match::Binds(slot, span) => {
                self.store(alt, instance, slot, got);
                self.check_binding(alt, instance, slot, span)
            }
        }
    }
}
