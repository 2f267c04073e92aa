//! Follows the scenarios of sequence diagrams.
//!
//! A [scenario](scenario::Scenario) belongs to a thread, and holds every [alternative](alternative::Alternative) that
//! explains its events so far. Between events each alternative rests at the nodes that can come next, so an event costs
//! what those nodes cost, however long the run has been. Only asynchronous messages and armed diagrams are shared.

mod alternative;
mod armed;
mod awaited;
mod board;
mod bounds;
mod branches;
mod call;
mod cleanup;
mod display;
mod duties;
mod effects;
mod example;
mod exit;
mod explain;
mod fit;
mod glance;
mod history;
mod identity;
mod instances;
mod link;
mod matcher;
mod nesting;
mod opaque;
mod scenario;
mod settle;
mod siblings;
#[cfg(test)]
mod tests;

use base::event::{Call, Event, Object};
use base::host::Host;
use compile::Compiled;
use compile::sequence::graph::{DiagramId, Start};
use ocl::Env;
use parking_lot::Mutex;

use self::explain::Occasion;
use self::fit::Seen;
use self::matcher::Spare;
use self::scenario::{Ending, Scenario};
use super::sparse::Sparse;
use super::{Exit, Frame, Step};
use crate::link::Linkage;

pub(crate) use armed::can_arm;
pub(crate) use link::{Dispatch, dispatch, link, plan, reach, sends, stale_arrows};

/// What threads share.
pub(crate) struct Shared {
    /// By diagram.
    boards: Box<[Mutex<board::Board>]>,
    armory: armed::Armory,
}

impl Clone for Shared {
    fn clone(&self) -> Self {
        Self {
            boards: self.boards.iter().map(|board| Mutex::new(board.lock().clone())).collect(),
            armory: self.armory.clone(),
        }
    }
}

impl Shared {
    pub fn new(program: &Compiled) -> Self {
        Self {
            boards: program.sequences.diagrams.iter().map(|_| Mutex::default()).collect(),
            armory: Default::default(),
        }
    }

    pub fn display(&self, handle: u64, linkage: &Linkage, host: &mut dyn Host) -> Option<String> {
        self.armory.display(handle, linkage.compiled(), &mut Env::new(linkage, host))
    }
}

/// One thread's state.
#[derive(Clone, Default)]
pub(crate) struct Local {
    /// By diagram.
    open: Sparse<Vec<Scenario>>,
    /// The scenarios that ignore a nested one, each until the call at its depth ends. Innermost last.
    suspended: Vec<(usize, Scenario)>,
    /// The open calls that are checks of standing prohibitions, each with its depth and whether it has held so far.
    checks: Vec<(usize, DiagramId, bool)>,
    retired: Vec<Scenario>,
    spare: Spare,
    /// What armed scenarios have to tell in the shared phase.
    progress: Vec<(u64, armed::Progress)>,
    /// The count of disarmed scenarios when this thread last looked.
    disarmed: usize,
}

impl Local {
    /// `frames` are the thread's open calls, and this one is the last.
    pub fn call(&mut self, shared: &Shared, frames: &[Frame], call: &Call<'_>, step: &mut Step<'_>) {
        let Some(seen) = seen(frames, call, step.linkage) else { return };
        let specs = &step.linkage.compiled().sequences;
        self.drop_disarmed(shared, step);
        for concern in &seen.dispatch.concerns {
            if !step.work_on(specs.diagrams[concern.diagram].spec) {
                continue;
            }
            if concern.is_check {
                self.checks.push((seen.depth(), concern.diagram, true));
            }
            // A check ends with its first violation, as a scenario does.
            let check = self.checks.iter().rfind(|(_, diagram, _)| *diagram == concern.diagram);
            if concern.is_drawn && check.is_none_or(|&(.., has_held)| has_held) {
                self.distribute(concern, &seen, step);
            }
        }
    }

    pub fn exit(&mut self, shared: &Shared, frame: &Frame, exit: Exit<'_>, step: &mut Step<'_>) {
        let (specs, concerns) =
            (&step.linkage.compiled().sequences, &step.linkage.dispatch(frame.dispatch).sequence.concerns);
        self.drop_disarmed(shared, step);
        // One that has drawn this call as a recursion waits for its end.
        while let Some((_, scenario)) = self.suspended.pop_if(|(depth, _)| *depth == frame.depth) {
            self.open[scenario.diagram].push(scenario);
        }
        for diagram in concerns.iter().map(|concern| concern.diagram) {
            let is_enabled = step.work_on(specs.diagrams[diagram].spec);
            self.sweep(diagram, step, |scenario, local, step| {
                if !is_enabled || scenario.scope == Some(frame.depth) {
                    return Some(Ending::Dropped);
                }
                if scenario.depth != Some(frame.depth) {
                    return None;
                }
                scenario.history.exit(frame.depth, exit);
                let (mut matcher, alternatives) = scenario.matcher(&mut local.spare, step);
                matcher.end_call(alternatives, frame.depth, exit);
                local.commit(scenario, Occasion::Exit(frame, exit), step)
            });
        }
        while let Some((_, diagram, has_held)) = self.checks.pop_if(|(depth, ..)| *depth == frame.depth) {
            if has_held {
                step.pass(specs.diagrams[diagram].spec);
            }
        }
    }

    /// Binds the lifeline that a constructor creates, so that the object's own calls can fit arrows.
    pub fn constructing(&mut self, frames: &[Frame], object: Object, linkage: &Linkage) {
        let is_its = |frame: &&Frame| {
            frame.receiver.is_none_or(|receiver| receiver == object)
                && linkage.types.method(frame.method).kind == base::types::MethodKind::Constructor
                && linkage.is_subtype(object.ty, frame.method.owner)
        };
        let Some(frame) = frames.iter().rev().take_while(is_its).find(|frame| frame.method.owner == object.ty) else {
            return;
        };
        let specs = &linkage.compiled().sequences;
        for concern in &linkage.dispatch(frame.dispatch).sequence.concerns {
            for scenario in self.open[concern.diagram].iter_mut().filter(|scenario| scenario.depth == Some(frame.depth))
            {
                for alt in &mut scenario.alternatives {
                    if let Some(message) =
                        alt.open.last().map(|call| &specs.messages[call.message]).filter(|call| call.creates)
                    {
                        scenario.round.has_stored |= exit::created(alt, frame.depth, message.to, object);
                    }
                }
            }
        }
    }

    pub fn end_thread(&mut self, shared: &Shared, step: &mut Step<'_>) {
        self.drop_disarmed(shared, step);
        self.checks.clear();
        while let Some((_, scenario)) = self.suspended.pop() {
            self.open[scenario.diagram].push(scenario);
        }
        for id in self.open.indices() {
            let diagram = &step.linkage.compiled().sequences.diagrams[id];
            let is_judged = step.work_on(diagram.spec) && diagram.start != Start::Standing;
            self.sweep(id, step, |scenario, local, step| {
                let ending = if is_judged && diagram.is_example {
                    scenario.end_example(step)
                } else if is_judged {
                    scenario.conclude(Occasion::Other, &mut local.spare, step)
                } else {
                    Ending::Dropped
                };
                local.note_progress(scenario, Some(ending), step);
                Some(ending)
            });
        }
    }

    /// For a host that keeps order: asks now what `share` will want to know, and changes nothing.
    pub fn rehearse(&mut self, shared: &Shared, frames: &[Frame], event: &Event<'_>, step: &mut Step<'_>) {
        if let Event::Call(call) = event
            && let Some(seen) = seen(frames, call, step.linkage)
        {
            self.hand_over(shared, &seen, true, step);
        }
    }

    /// The event's second phase.
    pub fn share(&mut self, shared: &Shared, frames: &[Frame], event: &Event<'_>, step: &mut Step<'_>) {
        if matches!(event, Event::Arm { .. } | Event::Disarm(_) | Event::RunEnd) {
            step.enter_shared();
        }
        match event {
            Event::Call(call) => {
                if let Some(seen) = seen(frames, call, step.linkage) {
                    self.hand_over(shared, &seen, false, step);
                }
            }
            Event::Arm { handle, diagram, arguments } => shared.armory.arm(*handle, diagram, arguments, step),
            Event::Disarm(handle) => shared.armory.disarm(*handle, step),
            Event::RunEnd => (0..shared.boards.len()).for_each(|diagram| awaited::end_run(shared, diagram, step)),
            _ => {}
        }
        if !self.spare.changes.is_empty() || !self.progress.is_empty() {
            step.enter_shared();
            self.update_boards(shared, step);
            self.update_armory(shared);
        }
    }

    /// Each open scenario as text.
    pub fn display(&self, linkage: &Linkage, host: &mut dyn Host) -> Vec<String> {
        let (program, env) = (linkage.compiled(), &mut Env::new(linkage, host));
        let all = self.suspended.iter().map(|(_, scenario)| scenario).chain(self.open.values().flatten());
        let shown = all.filter(|scenario| program.sequences.diagrams[scenario.diagram].start != Start::Standing);
        shown.map(|scenario| display::draw(program, scenario.diagram, &scenario.alternatives, "open", env)).collect()
    }

    /// Offers a call to what other threads are waiting for.
    fn hand_over(&mut self, shared: &Shared, seen: &Seen<'_>, is_rehearsal: bool, step: &mut Step<'_>) {
        for concern in
            seen.dispatch.concerns.iter().filter(|concern| concern.may_be_first || !concern.awaited.is_empty())
        {
            if !step.work_on(step.linkage.compiled().sequences.diagrams[concern.diagram].spec) {
                continue;
            }
            if !is_rehearsal {
                step.enter_shared();
            }
            if !concern.awaited.is_empty() {
                self.receive(shared, concern, seen, is_rehearsal, step);
            }
            if concern.may_be_first {
                self.trigger(shared, concern.diagram, seen, is_rehearsal, step);
            }
        }
    }
}

/// The call, if any diagram cares about it.
#[inline]
fn seen<'a>(frames: &'a [Frame], call: &'a Call<'a>, linkage: &'a Linkage) -> Option<Seen<'a>> {
    let (frame, outer) = frames.split_last()?;
    let dispatch = &linkage.dispatch(frame.dispatch).sequence;
    (!dispatch.concerns.is_empty()).then(|| Seen::new(call, outer, dispatch))
}
