//! Follows the scenarios of sequence diagrams.
//!
//! A [scenario](scenario::Scenario) belongs to a thread, and holds every [alternative](alternative::Alternative) that
//! explains its events so far. Between events each alternative rests at the nodes that can come next, so an event costs
//! what those nodes cost, however long the run has been. Only asynchronous messages, armed diagrams and the
//! scenarios that hand [tasks] on are shared.
//!
//! In this diagram nothing says whether the `opt` is taken, so the scenario follows both ways until a call decides:
//!
//! ```text
//! [-> Till : checkout()
//! opt
//!   Till -> Cart : discount()
//! end
//! Till -> Cart : close()
//!
//! event                 alternative A              alternative B
//! call checkout         rests at `discount`        rests at `close`
//! call close            lost: `close` is not due   takes it, and binds Cart
//! return of close                                  has only `checkout` open
//! return of checkout                               is complete, so the scenario has held
//! ```
//!
//! Losing an alternative is no fault. The scenario is violated only when an event loses the last one, as it would if
//! `checkout` returned right after its call.

mod alternative;
mod armed;
mod awaited;
mod board;
mod bounds;
mod branches;
mod call;
mod cleanup;
mod display;
mod distribute;
mod duties;
mod effects;
mod example;
mod exit;
mod explain;
mod fit;
mod foreign;
mod history;
mod identity;
mod instances;
mod matcher;
mod nesting;
mod opaque;
mod overlap;
mod prohibitions;
mod scenario;
mod settle;
mod snapshot;
mod tasks;
#[cfg(test)]
mod tests;
mod timers;

use base::event::{Call, Event, Object, ObjectId};
use base::host::Host;
use compile::Compiled;
use compile::sequence::graph::{DiagramId, Start};
use ocl::Env;
use parking_lot::Mutex;

use self::explain::Occasion;
use self::fit::Seen;
use self::matcher::Spare;
use self::scenario::{Boxed, Conclusion};
use crate::frame::sparse::Sparse;
use crate::frame::{CallNumber, Exit, Footprint, Frame, Kind, Step};
use crate::link::sequence::Concern;
use crate::link::{Concerns, Dispatch, Linkage};

/// What threads share.
pub(crate) struct Shared {
    /// By diagram.
    boards: Box<[Mutex<board::Board>]>,
    armed: armed::ArmedDiagrams,
    tasks: tasks::Tasks,
}

impl Clone for Shared {
    fn clone(&self) -> Self {
        Self {
            boards: self.boards.iter().map(|board| Mutex::new(board.lock().clone())).collect(),
            armed: self.armed.clone(),
            tasks: self.tasks.clone(),
        }
    }
}

impl Shared {
    pub fn new(program: &Compiled) -> Self {
        Self {
            boards: program.sequences.diagrams.iter().map(|_| Mutex::default()).collect(),
            armed: Default::default(),
            tasks: Default::default(),
        }
    }

    /// Whether an armed diagram is waiting for its first call.
    pub fn has_armed(&self) -> bool {
        self.armed.has_waiting()
    }

    pub fn display(&self, handle: u64, linkage: &Linkage, host: &mut dyn Host) -> Option<String> {
        self.armed.display(handle, linkage.compiled(), &mut Env::new(linkage, host))
    }
}

/// One thread's state.
#[derive(Clone, Default)]
pub(crate) struct Local {
    /// By diagram.
    open: Sparse<Vec<Boxed>>,
    /// The scenarios that ignore a nested one, each until the call with its number ends. Innermost last.
    suspended: Vec<(CallNumber, Boxed)>,
    /// The open calls that are checks of standing prohibitions, each with its number and whether it has held so far.
    checks: Vec<(CallNumber, DiagramId, bool)>,
    /// The open calls that have begun a scenario of a rule, or taken one up again. Innermost last.
    openers: Vec<(CallNumber, DiagramId)>,
    /// Lanes have fed it, so its calls need not nest. See [`overlap`].
    has_overlap: bool,
    bonds: Vec<tasks::Bond>,
    /// Innermost last.
    entered: Vec<tasks::Entered>,
    /// The call that the current event ends, if that is left to the second phase.
    ended: Option<Frame>,
    retired: Vec<Boxed>,
    spare: Spare,
    /// What armed scenarios have to tell in the shared phase.
    progress: Vec<(u64, armed::Progress)>,
    /// The count of disarmed scenarios when this thread last looked.
    disarmed: usize,
    /// Its calls began before a diagram that is armed now was.
    pub is_catching_up: bool,
}

impl Kind for Local {
    type Shared = Shared;

    #[inline]
    fn is_concerned(dispatch: &Dispatch) -> bool {
        !dispatch.sequence.is_empty()
    }

    #[inline]
    fn call(&mut self, shared: &Shared, frames: &[Frame], call: &Call<'_>, step: &mut Step<'_>) {
        self.enter(shared, frames.last().map_or(0, |frame| frame.number), step);
        if !self.shares() {
            self.match_call(shared, frames, call, step);
        }
    }

    #[inline]
    fn exit(&mut self, shared: &Shared, frame: &Frame, exit: Exit<'_>, step: &mut Step<'_>) {
        while self.openers.pop_if(|(number, _)| !self.has_overlap && *number == frame.number).is_some() {}
        if self.shares() { self.ended = Some(*frame) } else { self.match_exit(shared, frame, exit, step) }
    }

    fn constructing(&mut self, _: &Shared, frames: &[Frame], object: Object, step: &mut Step<'_>) {
        if !self.shares() {
            self.bind_created(frames, object, step);
        }
    }

    fn share(&mut self, shared: &Shared, frames: &[Frame], event: &Event<'_>, step: &mut Step<'_>) {
        match event {
            Event::Call(call) if self.shares() => self.borrow(shared, step, |local, step| {
                local.match_call(shared, frames, call, step);
                local.offer_to_waiting(shared, frames, call, step);
            }),
            Event::Call(call) => self.offer_to_waiting(shared, frames, call, step),
            Event::Return(value) | Event::Throw(value) if let Some(frame) = self.ended.take() => {
                let exit = if matches!(event, Event::Return(_)) { Exit::Return(value) } else { Exit::Throw(value) };
                self.borrow(shared, step, |local, step| local.match_exit(shared, &frame, exit, step));
                self.entered.pop_if(|task| task.number == frame.number);
            }
            &Event::Constructing(object) if self.shares() => {
                self.borrow(shared, step, |local, step| local.bind_created(frames, object, step))
            }
            Event::ThreadEnd if self.shares() => {
                self.reclaim(shared);
                self.end_thread(shared, step);
            }
            Event::HandOn(task) => self.hand_on(shared, *task, frames, step),
            Event::DropTask(task) => shared.tasks.drop_task(*task),
            Event::Arm { handle, diagram, arguments } => shared.armed.arm(*handle, diagram, arguments, step),
            Event::Disarm(handle) => shared.armed.disarm(*handle, step),
            Event::RunEnd => (0..shared.boards.len()).for_each(|diagram| awaited::end_run(shared, diagram, step)),
            _ => {}
        }
        if !self.spare.changes.is_empty() || !self.progress.is_empty() {
            self.update_boards(shared, step);
            self.update_armed(shared);
        }
    }

    fn other(&mut self, shared: &Shared, event: &Event<'_>, step: &mut Step<'_>) {
        if matches!(event, Event::ThreadEnd) && !self.shares() {
            self.end_thread(shared, step);
        }
    }

    fn footprint(&self, shared: &Shared, frames: &[Frame], event: &Event<'_>, linkage: &Linkage) -> Footprint {
        let of_diagram = |diagram: DiagramId| Footprint::spec(linkage.compiled().sequences.diagrams[diagram].spec);
        let receiver = frames.last().and_then(|frame| frame.receiver);
        let of_concern = |concern: &Concern| match (concern.awaited.is_empty(), concern.may_be_first) {
            (true, false) => Footprint::NONE,
            // Any cell will do to keep it in order with the arming of a diagram, which takes them all.
            (true, true) if !shared.armed.has_waiting() => Footprint::object(receiver.map_or(ObjectId(0), |it| it.id)),
            _ => of_diagram(concern.diagram),
        };
        let own = match (event, frames.last()) {
            (Event::Arm { .. } | Event::Disarm(_) | Event::RunEnd, _) => Footprint::ALL,
            (Event::HandOn(_) | Event::ThreadEnd, _) if self.shares() || matches!(event, Event::HandOn(_)) => {
                Footprint::SPECS
            }
            _ if self.shares() => {
                let frame = self.ended.as_ref().or(frames.last());
                let concerns = frame.iter().flat_map(|frame| &linkage.dispatch(frame.dispatch).sequence.concerns);
                concerns.map(|concern| of_diagram(concern.diagram) | of_concern(concern)).collect::<Footprint>()
                    | self.footprint_of_shared(linkage)
            }
            (Event::Call(_), Some(frame)) => {
                linkage.dispatch(frame.dispatch).sequence.concerns.iter().map(of_concern).collect()
            }
            _ => Footprint::NONE,
        };
        self.spare.changes.iter().map(|&(diagram, ..)| of_diagram(diagram)).chain([own]).collect()
    }

    fn suspend(&mut self, to: &mut Self, shared: &Shared, first: CallNumber, step: &mut Step<'_>) {
        self.share_with(to, shared, first, step);
    }
}

impl Local {
    fn match_call(&mut self, shared: &Shared, frames: &[Frame], call: &Call<'_>, step: &mut Step<'_>) {
        let cause = self.entered.last().map(|task| task.cause.clone());
        let Some(mut seen) = seen(frames, call, step.linkage) else { return };
        if let Some(cause) = &cause {
            seen.inherited = &cause.frames;
            self.check_prohibitions(&seen, step);
        }
        let specs = &step.linkage.compiled().sequences;
        self.drop_disarmed(shared, step);
        for concern in &seen.dispatch.concerns {
            if !step.work_on(specs.diagrams[concern.diagram].spec) {
                continue;
            }
            if concern.is_check {
                self.checks.push((seen.number(), concern.diagram, true));
            }
            // A check ends with its first violation, as a scenario does.
            let check = self.checks.iter().rfind(|(_, diagram, _)| *diagram == concern.diagram);
            if concern.is_drawn && check.is_none_or(|&(.., has_held)| has_held) {
                self.distribute(concern, &seen, step);
            }
        }
    }

    fn match_exit(&mut self, shared: &Shared, frame: &Frame, exit: Exit<'_>, step: &mut Step<'_>) {
        let (specs, concerns) =
            (&step.linkage.compiled().sequences, &step.linkage.dispatch(frame.dispatch).sequence.concerns);
        self.drop_disarmed(shared, step);
        if self.has_overlap || self.shares() {
            self.make_innermost(frame.number, concerns, step);
        }
        while self.openers.pop_if(|(number, _)| *number == frame.number).is_some() {}
        // One that has drawn this call as a recursion waits for its end.
        while let Some((_, scenario)) = self.suspended.pop_if(|(number, _)| *number == frame.number) {
            self.open[scenario.diagram].push(scenario);
        }
        for diagram in concerns.iter().map(|concern| concern.diagram) {
            let is_enabled = step.work_on(specs.diagrams[diagram].spec);
            self.sweep(diagram, step, |scenario, local, step| {
                if !is_enabled || scenario.ends_with == Some(frame.number) {
                    return Some(Conclusion::Dropped);
                }
                if scenario.innermost != Some(frame.number) {
                    return None;
                }
                scenario.history.exit(frame.number, exit);
                let (mut matcher, alternatives) = scenario.matcher(&mut local.spare, step);
                matcher.end_call(alternatives, frame.number, exit);
                local.commit(scenario, Occasion::Exit(frame, exit), step)
            });
        }
        while let Some((_, diagram, has_held)) = self.checks.pop_if(|(number, ..)| *number == frame.number) {
            if has_held {
                step.pass(specs.diagrams[diagram].spec);
            }
        }
    }

    /// Binds the lifeline that a constructor creates, so that the object's own calls can fit arrows.
    fn bind_created(&mut self, frames: &[Frame], object: Object, step: &mut Step<'_>) {
        let linkage = step.linkage;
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
            for scenario in
                self.open[concern.diagram].iter_mut().filter(|scenario| scenario.innermost >= Some(frame.number))
            {
                for alt in &mut scenario.alternatives {
                    if let Some(message) =
                        alt.open.last().map(|call| &specs.messages[call.message]).filter(|call| call.creates)
                    {
                        scenario.round.has_stored |= exit::created(alt, frame.number, message.to, object);
                    }
                }
            }
        }
    }

    fn end_thread(&mut self, shared: &Shared, step: &mut Step<'_>) {
        self.drop_disarmed(shared, step);
        self.checks.clear();
        self.openers.clear();
        while let Some((_, scenario)) = self.suspended.pop() {
            self.open[scenario.diagram].push(scenario);
        }
        for id in self.open.indices() {
            let diagram = &step.linkage.compiled().sequences.diagrams[id];
            let is_judged = step.work_on(diagram.spec) && diagram.start != Start::Standing;
            self.sweep(id, step, |scenario, local, step| {
                let ending = if is_judged && scenario.is_overdue(step) {
                    Conclusion::Violated
                } else if is_judged && diagram.is_example {
                    scenario.end_example(step)
                } else if is_judged {
                    scenario.conclude(Occasion::Other, &mut local.spare, step)
                } else {
                    Conclusion::Dropped
                };
                local.note_progress(scenario, Some(ending), step);
                Some(ending)
            });
        }
    }

    /// A bit for each diagram whose next call may depend on the thread's earlier ones, or on other threads.
    pub fn unsettled(&self) -> u64 {
        if self.shares() || self.has_overlap {
            return u64::MAX;
        }
        let open = self.open.values().flatten().chain(self.suspended.iter().map(|(_, scenario)| scenario));
        let diagrams = open.map(|scenario| scenario.diagram).chain(self.checks.iter().map(|&(_, diagram, _)| diagram));
        diagrams.fold(0, |all, diagram| all | Concerns::diagram(diagram))
    }

    /// Each open scenario as text.
    pub fn display(&self, shared: &Shared, linkage: &Linkage, host: &mut dyn Host) -> Vec<String> {
        let copies = shared.tasks.copies(self);
        let (program, env) = (linkage.compiled(), &mut Env::new(linkage, host));
        let all =
            self.suspended.iter().map(|(_, scenario)| scenario).chain(self.open.values().flatten()).chain(&copies);
        let shown = all.filter(|scenario| program.sequences.diagrams[scenario.diagram].start != Start::Standing);
        shown.map(|scenario| display::draw(program, scenario.diagram, &scenario.alternatives, "open", env)).collect()
    }

    /// Offers a call to what other threads are waiting for.
    fn offer_to_waiting(&mut self, shared: &Shared, frames: &[Frame], call: &Call<'_>, step: &mut Step<'_>) {
        let cause = self.entered.last().map(|task| task.cause.clone());
        let Some(seen) = &seen(frames, call, step.linkage) else { return };
        for concern in
            seen.dispatch.concerns.iter().filter(|concern| concern.may_be_first || !concern.awaited.is_empty())
        {
            if !step.work_on(step.linkage.compiled().sequences.diagrams[concern.diagram].spec) {
                continue;
            }

            if !concern.awaited.is_empty() && !self.receive(shared, concern, seen, step) && !seen.is_put_off() {
                let mut surplus = Seen::new(call, seen.number(), seen.outer, seen.dispatch);
                (surplus.inherited, surplus.is_unawaited) = (cause.as_ref().map_or(&[][..], |it| &it.frames), true);
                self.check_surplus(concern.diagram, &surplus, step);
            }
            if concern.may_be_first && !self.is_catching_up {
                self.trigger(shared, concern.diagram, seen, step);
            }
        }
    }
}

/// The call, if any diagram cares about it.
#[inline]
fn seen<'a>(frames: &'a [Frame], call: &'a Call<'a>, linkage: &'a Linkage) -> Option<Seen<'a>> {
    let (frame, outer) = frames.split_last()?;
    let dispatch = &linkage.dispatch(frame.dispatch).sequence;
    (!dispatch.concerns.is_empty()).then(|| Seen::new(call, frame.number, outer, dispatch))
}
