//! Diagrams that a debugger or a program has armed with arguments, to run one scenario each.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base::diagnostic::Diagnostic;
use base::event::Datum;
use base::problems::Problem;
use compile::Compiled;
use compile::sequence::graph::DiagramId;
use ocl::{Env, Value};
use parking_lot::Mutex;
use report::Notice;

use super::alternative::Alternative;
use super::explain::Occasion;
use super::fit::Seen;
use super::scenario::{Boxed, Conclusion, Scenario, Source};
use super::{Local, Shared, display};
use crate::frame::Step;
use crate::link::sequence::armable;

#[derive(Default)]
pub(super) struct ArmedDiagrams {
    all: Mutex<BTreeMap<u64, Armed>>,
    /// How many have not started, so that a call need not take the lock to learn that none has.
    waiting: AtomicUsize,
    /// How many have been disarmed so far.
    disarmed: AtomicUsize,
}

#[derive(Clone)]
struct Armed {
    diagram: DiagramId,
    arguments: Arc<[Datum]>,
    /// `None` until its first call.
    progress: Option<Progress>,
}

/// Where an armed scenario has got to. It is kept after the end, to be shown.
#[derive(Clone)]
pub(super) struct Progress {
    alternatives: Vec<Alternative>,
    ending: Option<Conclusion>,
}

impl Clone for ArmedDiagrams {
    fn clone(&self) -> Self {
        let copy = |count: &AtomicUsize| AtomicUsize::new(count.load(Ordering::Acquire));
        Self { all: Mutex::new(self.all.lock().clone()), waiting: copy(&self.waiting), disarmed: copy(&self.disarmed) }
    }
}

impl ArmedDiagrams {
    pub fn arm(&self, handle: u64, diagram: &str, arguments: &[Datum], step: &mut Step<'_>) {
        self.disarm(handle, step);
        let program = step.linkage.compiled();
        match armable(step.linkage, diagram, arguments) {
            Ok(diagram) => {
                objects(arguments).for_each(|object| step.host.pin(object));
                self.all.lock().insert(handle, Armed { diagram, arguments: arguments.into(), progress: None });
                self.waiting.fetch_add(1, Ordering::Release);
            }
            Err(why) => {
                if let Some(spec) = program.specs.iter().find(|spec| spec.name == diagram).or(program.specs.first()) {
                    step.linkage
                        .file([Problem::Advice(Diagnostic::warning(spec.span, format!("nothing was armed: {why}")))]);
                }
            }
        }
    }

    pub fn has_waiting(&self) -> bool {
        self.waiting.load(Ordering::Acquire) > 0
    }

    pub fn disarm(&self, handle: u64, step: &mut Step<'_>) {
        let Some(armed) = self.all.lock().remove(&handle) else { return };
        self.disarmed.fetch_add(1, Ordering::Release);
        if armed.progress.is_none() {
            self.waiting.fetch_sub(1, Ordering::Release);
            objects(&armed.arguments).for_each(|object| step.host.unpin(object));
        }
    }

    pub fn display(&self, handle: u64, program: &Compiled, env: &mut Env<'_>) -> Option<String> {
        let armed = self.all.lock().get(&handle)?.clone();
        let Some(Progress { alternatives, ending }) = armed.progress else {
            let (specs, mut alt) = (&program.sequences, Alternative::default());
            alt.add_instance(specs, armed.diagram, None);
            arguments(program, &armed).for_each(|(slot, value)| alt.slots_mut(0)[slot] = value);
            return Some(display::draw(program, armed.diagram, &[alt], "waiting for its first call", env));
        };
        let status = match ending {
            None | Some(Conclusion::Dropped) => "open",
            Some(Conclusion::Held) => "complete",
            Some(Conclusion::Violated) => "violated",
            Some(Conclusion::Unchecked) => "ended without a verdict",
        };
        Some(display::draw(program, armed.diagram, &alternatives, status, env))
    }

    fn next_waiting(&self, diagram: DiagramId, after: Option<u64>) -> Option<(u64, Armed)> {
        let all = self.all.lock();
        let mut later = all.range(after.map_or(Some(0), |after| after.checked_add(1))?..);
        let found = later.find(|(_, armed)| armed.diagram == diagram && armed.progress.is_none());
        found.map(|(&handle, armed)| (handle, armed.clone()))
    }

    /// Marks one as started, unless another thread was quicker.
    fn take(&self, handle: u64) -> bool {
        let mut all = self.all.lock();
        let Some(armed) = all.get_mut(&handle).filter(|armed| armed.progress.is_none()) else { return false };
        armed.progress = Some(Progress { alternatives: Vec::new(), ending: None });
        self.waiting.fetch_sub(1, Ordering::Release);
        true
    }
}

impl Local {
    /// Starts every armed scenario that the call can be the first message of.
    pub(super) fn trigger(&mut self, shared: &Shared, diagram: DiagramId, seen: &Seen<'_>, step: &mut Step<'_>) {
        let (program, mut after) = (step.linkage.compiled(), None);
        while shared.armed.has_waiting()
            && let Some((handle, armed)) = shared.armed.next_waiting(diagram, after)
        {
            after = Some(handle);
            let mut scenario = self.new_scenario(diagram, step);
            let start = (diagram, program.sequences.diagrams[diagram].nodes.start);
            scenario.begin(start, arguments(program, &armed), &mut self.spare, step);
            let is_it = self.opens(&mut scenario, seen, step);
            if is_it && shared.armed.take(handle) {
                (scenario.source, scenario.attempt.is_exact) = (Source::Armed(handle), true);
                self.start(scenario, Occasion::Call(seen.call, seen.number()), step);
                objects(&armed.arguments).for_each(|object| step.host.unpin(object));
                continue;
            }

            self.retire(scenario, Conclusion::Dropped, step);
        }
    }

    /// Keeps an armed scenario's position for display, and signals its end.
    pub(super) fn note_progress(&mut self, scenario: &Scenario, ending: Option<Conclusion>, step: &mut Step<'_>) {
        let Source::Armed(handle) = scenario.source else { return };
        let lost = scenario.round.losses.iter().map(|(_, alt)| alt);
        let alternatives =
            if scenario.round.losses.is_empty() { scenario.alternatives.clone() } else { lost.cloned().collect() };
        self.progress.push((handle, Progress { alternatives, ending }));
        let signals: &[&str] = match ending {
            None | Some(Conclusion::Dropped) => &[],
            Some(Conclusion::Violated) => &["error", "end"],
            Some(_) => &["end"],
        };
        signals.iter().for_each(|&signal| step.notify(Notice::Armed { handle, signal: signal.into() }));
    }

    pub(super) fn update_armed(&mut self, shared: &Shared) {
        for (handle, progress) in self.progress.drain(..) {
            shared.armed.all.lock().entry(handle).and_modify(|armed| armed.progress = Some(progress));
        }
    }

    /// Drops the scenarios that any thread has disarmed since this one last looked.
    #[inline]
    pub(super) fn drop_disarmed(&mut self, shared: &Shared, step: &mut Step<'_>) {
        let disarmed = shared.armed.disarmed.load(Ordering::Acquire);
        if std::mem::replace(&mut self.disarmed, disarmed) == disarmed {
            return;
        }
        let is_running = |handle| shared.armed.all.lock().get(&handle).is_some_and(|armed| armed.progress.is_some());
        for diagram in self.open.indices() {
            let is_gone =
                |scenario: &mut Boxed| matches!(scenario.source, Source::Armed(handle) if !is_running(handle));
            for mut scenario in Vec::from_iter(self.open[diagram].extract_if(.., is_gone)) {
                scenario.source = Source::Call;
                self.retire(scenario, Conclusion::Dropped, step);
            }
        }
    }
}

fn arguments<'a>(program: &'a Compiled, armed: &'a Armed) -> impl Iterator<Item = (usize, Value)> + 'a {
    let diagram = &program.sequences.diagrams[armed.diagram];
    diagram.parameters.iter().chain(&diagram.positions).copied().zip(armed.arguments.iter().map(Value::from))
}

fn objects(arguments: &[Datum]) -> impl Iterator<Item = base::event::ObjectId> + '_ {
    arguments.iter().filter_map(|argument| if let Datum::Object(object) = argument { Some(object.id) } else { None })
}
