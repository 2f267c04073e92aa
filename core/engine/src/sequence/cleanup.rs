//! Exceptions that are not drawn, and `finally` out of its place.

use base::event::Datum;
use compile::sequence::graph::{FinallyId, Kind, Lifelines, NodeId};
use ocl::Value;
use report::Code;

use super::alternative::{Activation, Alternative, InstanceId, Mode, StrandId, Task};
use super::fit::Seen;
use super::matcher::{Failure, Matcher};
use crate::frame::{CallNumber, Details, Exit, FindingKey, FindingKind};

/// A `finally` that has still to run.
#[derive(Clone, Copy)]
struct Owed {
    finally: FinallyId,
    strand: StrandId,
    instance: InstanceId,
    /// Where it would start: in its middle, if the strand is there.
    start: NodeId,
    /// The number of the call that it is part of.
    owner: Option<CallNumber>,
    /// The diagram's own way leads past it.
    is_skipped: bool,
}

impl Matcher<'_, '_> {
    /// Ends the innermost call of an alternative, minding every `finally`.
    pub fn unwind(&mut self, mut alt: Alternative, exit: Exit<'_>) {
        let Some(&call) = alt.open.last() else { return self.keep(alt) };
        let (mode, throws) = (alt.status.mode, matches!(exit, Exit::Throw(_)));
        if mode == Mode::Normal && alt.status.detour.is_none() && (!throws || self.may_throw(&alt, &call, exit)) {
            return self.leave(alt, exit);
        }
        if let (Mode::Early(finally, owner), false) = (mode, throws)
            && owner == call.number
        {
            return self.lose(Failure::Early(finally), alt);
        }
        if let Some(detour) = alt.status.detour {
            if !alt.descends(call.strand, detour) {
                return match self.due_beneath(&alt) {
                    Some(due) => self.lose(Failure::Unclean(due), alt),
                    None => self.close(alt, exit),
                };
            }
            if !throws || self.draws(&alt, exit) {
                return self.leave(alt, exit);
            }
            alt.remove_strand(detour);
        } else if (throws || matches!(mode, Mode::Thrown(_))) && !matches!(exit, Exit::Throw(Datum::Null)) {
            // A coroutine that has only suspended may yet come to its `finally`.
            let owed = self.owed(&alt).find(|owed| owed.owner == Some(call.number) && self.is_bound(&alt, owed));
            if let Some(owed) = owed {
                for next in self.detour(alt, &owed) {
                    if next.is_forbidden() { self.discard(next) } else { self.unwind(next, exit) }
                }
                return;
            }
            self.warn_of_unbound(&alt, call.number);
        }
        if self.draws(&alt, exit) {
            alt.status.mode =
                if matches!(mode, Mode::Early(_, owner) if owner < call.number) { mode } else { Mode::Normal };
            return self.leave(alt, exit);
        }
        if let Exit::Throw(exception) = exit {
            if mode == Mode::Normal {
                self.propagate(&alt, exception);
            }
            self.give_up(&mut alt, &call);
        }
        match self.pass_undrawn(&mut alt, &call) {
            Ok(()) => self.close(alt, exit),
            Err(failure) => self.lose(failure, alt),
        }
    }

    /// Whether the exception ends the first call as well as a return would. A diagram that starts with a pattern cannot draw
    /// the exceptions of all its methods. If it asks for nothing more, as one that only sets limits never does, a handler
    /// that refuses a request has been checked in full.
    fn may_throw(&self, alt: &Alternative, call: &Activation, exit: Exit<'_>) -> bool {
        let message = &self.specs.messages[call.message];
        let diagram = &self.specs.diagrams[message.diagram];
        let asks_more = |node: NodeId| {
            use Kind::{Block, Invariant, Post, Ref, Return};
            matches!(self.specs.nodes[node].kind, Return(_) | Post(_) | Invariant(_) | Block(..) | Ref(_))
        };
        message.signature.is_pattern()
            && alt.open.len() == 1
            && !matches!(exit, Exit::Throw(Datum::Null))
            && diagram.first.contains(&call.message)
            && !diagram.is_example
            && message.outcome.is_none()
            && diagram.guards.is_empty()
            && diagram.finallys.is_empty()
            && !diagram.nodes.clone().any(asks_more)
            && self.due_beneath(alt).is_none()
    }

    /// A lifeline that only a `finally` uses may be an object that the exception kept from being made, or one that was
    /// there all along. Only the diagram's author can say which.
    fn warn_of_unbound(&mut self, alt: &Alternative, number: CallNumber) {
        let specs = self.specs;
        let unbound = self.owed(alt).filter(|owed| owed.owner == Some(number)).find_map(|owed| {
            let (finally, slots) = (&specs.finallys[owed.finally], alt.slots(owed.instance));
            let is_unbound = |&id: &usize| finally.introduces.has(id) && slots[id] == Value::Null;
            let lifeline = (0..slots.len().min(Lifelines::MOST)).find(is_unbound)?;
            Some((&specs.diagrams[alt.instances[owed.instance].diagram], finally, lifeline))
        });
        let Some((diagram, finally, lifeline)) = unbound else { return };
        let (role, span) = (&diagram.lifelines[lifeline].role, specs.nodes[finally.nodes.start].span);
        self.step.find(FindingKey::new(FindingKind::Warning, diagram.spec, span, Code::UnboundLifeline), |_| Details {
            message: format!(
                "an exception passed this `finally` unchecked, since nothing above it says which object `{role}` is"
            ),
            label: Some(format!("bind `{role}` before the calls that may throw, with `bind(…)` or `?{role}`")),
            ..Details::default()
        });
    }

    /// Takes the call as the start of a `finally` out of its place, if it can be.
    pub fn start_cleaning(&mut self, alt: &Alternative, seen: &Seen<'_>, is_ignored: bool) -> bool {
        if alt.status.detour.is_some() || self.specs.finallys.is_empty() {
            return false;
        }
        let is_normal = alt.status.mode == Mode::Normal;
        let candidates: smallvec::SmallVec<[Owed; 2]> = self.owed(alt).collect();
        candidates.iter().any(|owed| {
            if is_normal && owed.start != self.specs.finallys[owed.finally].nodes.start {
                return false;
            }
            let mut copy = self.spare.copy(alt);
            let ends_here = self.reply(alt).is_some() && alt.open.last().map(|call| call.number) == owed.owner;
            if is_normal && !is_ignored && !owed.is_skipped && !ends_here {
                copy.status.mode =
                    owed.owner.map_or(Mode::Thrown(owed.start), |owner| Mode::Early(owed.finally, owner));
            }
            let (losses, mut was_due) = (self.round.losses.len(), false);
            let starts = self.detour(copy, owed);
            self.spare.alternatives.extend(self.round.losses.drain(losses..).map(|(_, lost)| lost));
            for start in starts {
                was_due |= start.status.detour.is_some() && !start.is_forbidden() && self.advance(&start, seen);
                self.discard(start);
            }
            was_due
        })
    }

    fn detour(&mut self, mut alt: Alternative, owed: &Owed) -> Vec<Alternative> {
        let strand = alt.add_strand(owed.strand, owed.instance, owed.start);
        alt.status.detour = Some(strand);
        alt.add_duty(strand, Task::Cleaned(owed.finally));
        self.settled(alt)
    }

    /// Stops checking all but `finally`. One that the exception comes from counts as run.
    fn give_up(&self, alt: &mut Alternative, call: &Activation) {
        let node = self.specs.messages[call.message].node;
        if !matches!(alt.status.mode, Mode::Thrown(_)) {
            alt.status.mode = Mode::Thrown(node);
        }
        let finallys = self.specs.diagrams[alt.instances[call.instance].diagram].finallys.clone();
        let around = |node: NodeId| finallys.clone().filter(move |&id| self.specs.finallys[id].nodes.contains(&node));
        alt.duties.retain(|duty| match duty.task {
            Task::Skipped(_) | Task::Cleaned(_) => true,
            Task::Passed(guard, _) => around(self.specs.guards[guard].operand).next().is_some(),
            _ => false,
        });
        for finally in around(node) {
            alt.duties.push(super::alternative::Duty {
                strand: 0,
                instance: call.instance,
                task: Task::Cleaned(finally),
            });
        }
    }

    /// Innermost first.
    fn owed<'v>(&'v self, alt: &'v Alternative) -> impl Iterator<Item = Owed> + 'v {
        let positions =
            alt.leaves().flat_map(move |strand| alt.positions(strand).map(move |position| (strand, position)));
        positions.flat_map(move |(strand, (instance, node))| {
            let has = move |task| alt.duties.iter().any(|duty| duty.instance == instance && duty.task == task);
            self.specs.diagrams[alt.instances[instance].diagram].finallys.clone().filter_map(move |id| {
                let (finally, is_skipped) = (&self.specs.finallys[id], has(Task::Skipped(id)));
                let is_inside = finally.nodes.contains(&node) && instance == alt.strands[strand].instance;
                let is_ahead = (finally.scope..finally.nodes.start).contains(&node);
                let calls = alt.visible(strand).filter(|call| self.is_on(alt, call, instance, finally.senders));
                ((is_inside || is_ahead || is_skipped) && !has(Task::Cleaned(id))).then(|| Owed {
                    finally: id,
                    strand,
                    instance,
                    start: if is_inside { node } else { finally.nodes.start },
                    owner: calls
                        .clone()
                        .filter(|call| call.instance == instance)
                        .last()
                        .or(calls.clone().next())
                        .map(|call| call.number),
                    is_skipped,
                })
            })
        })
    }

    /// Whether the `finally` has the objects that it needs. A lifeline that gets only static calls has its class.
    fn is_bound(&self, alt: &Alternative, owed: &Owed) -> bool {
        let finally = &self.specs.finallys[owed.finally];
        let mut needed =
            alt.slots(owed.instance).iter().enumerate().take(Lifelines::MOST).filter(|&(id, _)| finally.needs.has(id));
        let diagram = alt.instances[owed.instance].diagram;
        needed.all(|(id, value)| {
            *value != Value::Null || crate::link::sequence::is_class(self.step.linkage, diagram, id, &finally.nodes)
        })
    }
}
