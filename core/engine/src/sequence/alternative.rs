//! One way to read a scenario's events so far: a position in the graph, with its own variables.

use std::ops::Range;

use base::event::Object;
use base::names::SpecId;
use base::types::TypeId;
use compile::ElementId;
use compile::sequence::graph::{ConstraintId, DiagramId, FinallyId, GuardId, MessageId, NodeId, Specs};
use ocl::Value;
use report::Notice;

use super::timers::Timer;
use crate::frame::CallNumber;

pub(super) type StrandId = usize;
pub(super) type InstanceId = usize;

/// Each event moves it from list to list several times, which a box makes cheap.
pub(super) type Alternative = Box<Reading>;

/// Everything is flat, so that copying one into a spare allocates nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Reading {
    /// The first is the diagram's own. The others are operands of a `par`, or a `finally` out of its place.
    pub strands: Vec<Strand>,
    /// The first is the diagram's own, and the others are `ref`s.
    pub instances: Vec<Instance>,
    pub values: Vec<Value>,
    pub counters: Vec<Counter>,
    /// The drawn calls that have not ended, outermost first.
    pub open: Vec<Activation>,
    pub duties: Vec<Duty>,
    pub timers: Vec<Timer>,
    pub status: Status,
    /// What it has done that counts only if it turns out to be the right reading.
    pub journal: Vec<Entry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Status {
    pub mode: Mode,
    /// The strand that runs a `finally` out of its place. The others wait for it.
    pub detour: Option<StrandId>,
    /// The strand that is in the middle of a `critical`.
    pub exclusive: Option<StrandId>,
    /// Set on one that follows what must not happen.
    pub forbidden: Option<Forbidden>,
    /// It has passed over a node beneath an opaque call.
    pub has_skipped: bool,
    /// The first node that it has passed over so.
    pub first_skipped: NodeId,
    /// The loop that it has left since its last call because the bound allows no more rounds.
    pub spent: Option<NodeId>,
    /// It takes an indirect call for one that a mock stood in the way of, so it cannot confirm the diagram.
    pub is_assumed: bool,
    /// A loop has given another object to a lifeline that is used after it.
    pub has_moved_on: bool,
    /// It takes no call of a task for an arrow. See [`foreign`](super::foreign).
    pub ignores_tasks: bool,
    pub doubt: Option<Doubt>,
}

/// Why a reading that comes to its end does not confirm the diagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    /// The events have no times for this constraint.
    Untimed(ConstraintId),
    /// See [`Timing::Unsure`](crate::frame::Timing::Unsure).
    Crowded(ConstraintId),
    /// It has ignored a task's call that failed this message's checks, and its own thread has not made up for it.
    Ignored(MessageId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Mode {
    #[default]
    Normal,
    /// A `finally` has started early, so the call with this number must end in an exception.
    Early(FinallyId, CallNumber),
    /// An exception that is not drawn was met at this node.
    Thrown(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Forbidden {
    /// The alternatives that it rules out have a [`Task::Forbid`] with this number.
    pub tag: u64,
    pub has_begun: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Strand {
    pub node: NodeId,
    pub instance: InstanceId,
    pub parent: Option<StrandId>,
    pub state: State,
    /// How many `critical`s it is in.
    pub critical: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Moving,
    /// It needs an event to go on.
    Resting,
    /// It waits for the operands of its `par`.
    Forked,
    /// It has reached the end of its operand or diagram.
    Done,
    Free,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Instance {
    pub diagram: DiagramId,
    /// The part of the diagram's graph that it runs.
    pub part: NodeId,
    pub values: Range<usize>,
    pub counters: usize,
    /// The instance and the node of the `ref`.
    pub caller: Option<(InstanceId, NodeId)>,
    pub is_live: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Counter {
    /// Stops growing where no bound can tell the difference.
    pub rounds: u32,
    /// The current round has had no event.
    pub is_empty: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Activation {
    pub message: MessageId,
    pub instance: InstanceId,
    pub strand: StrandId,
    /// Of the thread's frame.
    pub number: CallNumber,
    /// The innermost of the scenario's open calls that it runs beneath. Where calls overlap, an open one need not be.
    pub caller: Option<CallNumber>,
    pub receiver: Option<Object>,
    pub ty: TypeId,
    /// A mock answers it, or an excluded class.
    pub is_opaque: bool,
}

/// Something that a later event settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Duty {
    pub strand: StrandId,
    pub instance: InstanceId,
    pub task: Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Task {
    /// The guard of the operand that was entered.
    Guard(GuardId),
    /// A guard that was passed over although it was true, or else (`false`) not recorded.
    Passed(GuardId, bool),
    Invariant(NodeId),
    Forbid(u64),
    /// A `break` has jumped over the `finally`.
    Skipped(FinallyId),
    /// The `finally` has run out of its place.
    Cleaned(FinallyId),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Entry {
    Reach(ElementId),
    /// A `ref` has come to its end.
    Pass(SpecId),
    Notice(Notice),
    /// The asynchronous message with this serial number is due.
    Sent(u64),
}

impl Reading {
    pub fn copy_from(&mut self, other: &Self) {
        self.strands.clone_from(&other.strands);
        self.instances.clone_from(&other.instances);
        self.values.clone_from(&other.values);
        self.counters.clone_from(&other.counters);
        self.open.clone_from(&other.open);
        self.duties.clone_from(&other.duties);
        self.timers.clone_from(&other.timers);
        self.status = other.status;
        self.journal.clone_from(&other.journal);
    }

    /// Whether no event could tell the two apart.
    pub fn is_like(&self, other: &Self) -> bool {
        self.strands == other.strands
            && self.timers == other.timers
            && (self.status, &self.counters, &self.duties) == (other.status, &other.counters, &other.duties)
            && (&self.open, &self.instances, &self.values) == (&other.open, &other.instances, &other.values)
    }

    /// Stands in for a like alternative. A message that only one of them sent is no longer due.
    pub fn absorb(&mut self, other: &Self) {
        self.journal.retain(|entry| !matches!(entry, Entry::Sent(_)) || other.journal.contains(entry));
    }

    pub fn is_finished(&self) -> bool {
        self.open.is_empty() && (self.status.mode != Mode::Normal || self.strands[0].state == State::Done)
    }

    pub fn is_forbidden(&self) -> bool {
        self.status.forbidden.is_some()
    }

    pub fn slots(&self, instance: InstanceId) -> &[Value] {
        &self.values[self.instances[instance].values.clone()]
    }

    pub fn slots_mut(&mut self, instance: InstanceId) -> &mut [Value] {
        &mut self.values[self.instances[instance].values.clone()]
    }

    /// Whether `strand` is `ancestor`, or was forked from it.
    pub fn descends(&self, strand: StrandId, ancestor: StrandId) -> bool {
        std::iter::successors(Some(strand), |&strand| self.strands[strand].parent).any(|found| found == ancestor)
    }

    /// Whether the strand is one that events are matched with.
    pub fn is_leaf(&self, strand: StrandId) -> bool {
        self.strands[strand].state == State::Resting
            && self.status.detour.is_none_or(|detour| self.descends(strand, detour))
    }

    pub fn leaves(&self) -> impl Iterator<Item = StrandId> + '_ {
        (0..self.strands.len()).filter(|&strand| self.is_leaf(strand))
    }

    /// The leaves that no `critical` in another holds up.
    pub fn callable(&self) -> impl Iterator<Item = StrandId> + '_ {
        self.leaves().filter(|&strand| self.status.exclusive.is_none_or(|holder| self.descends(strand, holder)))
    }

    /// The strand's instance with its node, then each instance around that with the node of its `ref`.
    pub fn positions(&self, strand: StrandId) -> impl Iterator<Item = (InstanceId, NodeId)> + '_ {
        let Strand { instance, node, .. } = self.strands[strand];
        std::iter::successors(Some((instance, node)), |&(instance, _)| self.instances[instance].caller)
    }

    /// The open calls that the strand is in, innermost first.
    pub fn visible(&self, strand: StrandId) -> impl Iterator<Item = &Activation> + Clone {
        self.open.iter().rev().filter(move |call| call.strand == strand || self.descends(strand, call.strand))
    }

    pub fn add_strand(&mut self, parent: StrandId, instance: InstanceId, node: NodeId) -> StrandId {
        let strand = Strand { node, instance, parent: Some(parent), state: State::Moving, ..self.strands[parent] };
        let free = self.strands.iter().position(|strand| strand.state == State::Free).unwrap_or(self.strands.len());
        match self.strands.get_mut(free) {
            Some(free) => *free = strand,
            None => self.strands.push(strand),
        }
        free
    }

    /// Ends a strand and those forked from it. Its parent takes over their open calls and their duties.
    pub fn remove_strand(&mut self, strand: StrandId) {
        let Some(parent) = self.strands[strand].parent else { return };
        while let Some(child) = self.strands.iter().position(|child| child.parent == Some(strand)) {
            self.remove_strand(child);
        }
        let owners = self.open.iter_mut().map(|call| &mut call.strand);
        for owner in owners.chain(self.duties.iter_mut().map(|duty| &mut duty.strand)).filter(|owner| **owner == strand)
        {
            *owner = parent;
        }
        self.status.detour.take_if(|detour| *detour == strand);
        self.status.exclusive = self.status.exclusive.map(|holder| if holder == strand { parent } else { holder });
        self.strands[strand] = Strand { node: 0, instance: 0, parent: None, state: State::Free, critical: 0 };
        while self.strands.pop_if(|last| last.state == State::Free).is_some() {}
    }

    /// Adds an instance whose variables are all null.
    pub fn add_instance(&mut self, specs: &Specs, id: DiagramId, caller: Option<(InstanceId, NodeId)>) -> InstanceId {
        if let Some(free) = self.instances.iter().position(|instance| !instance.is_live && instance.diagram == id) {
            (self.instances[free].caller, self.instances[free].is_live) = (caller, true);
            return free;
        }
        let (diagram, counters) = (&specs.diagrams[id], self.counters.len());
        let values = self.values.len()..self.values.len() + diagram.variables.len();
        self.values.resize(values.end, Value::Null);
        self.counters.resize(counters + diagram.loops, Counter::default());
        self.instances.push(Instance {
            diagram: id,
            part: diagram.nodes.start,
            values,
            counters,
            caller,
            is_live: true,
        });
        self.instances.len() - 1
    }

    pub fn remove_instance(&mut self, instance: InstanceId) {
        self.slots_mut(instance).fill(Value::Null);
        self.timers.retain(|timer| !timer.is_of(instance));
        self.duties.retain(|duty| duty.instance != instance || matches!(duty.task, Task::Forbid(_)));
        self.duties.iter_mut().filter(|duty| duty.instance == instance).for_each(|duty| duty.instance = 0);
        (self.instances[instance].caller, self.instances[instance].is_live) = (None, false);
        while let Some(last) = self.instances.pop_if(|last| !last.is_live) {
            self.values.truncate(last.values.start);
            self.counters.truncate(last.counters);
        }
    }

    pub fn add_duty(&mut self, strand: StrandId, task: Task) {
        let duty = Duty { strand, instance: self.strands[strand].instance, task };
        if !self.duties.contains(&duty) {
            self.duties.push(duty);
        }
    }

    pub fn reach(&mut self, element: Option<ElementId>) {
        self.journal.extend(element.map(Entry::Reach));
    }
}
