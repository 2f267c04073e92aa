//! Finds the instance that an event belongs to, and advances it.

use base::event::{Call, TaskId};
use compile::activity::diagram::Diagram;
use compile::term::Term;
use smallvec::SmallVec;

use super::advance::{self, End, difference, outcome};
use super::instance::Instance;
use super::table::{InstanceId, Shared};
use super::{Local, Open, verdict};
use crate::frame::{CallNumber, Exit, Frame, Step};
use crate::link::activity::Concern;
use crate::link::senders::is_within_platform;

/// The work on one event.
pub(super) struct Delivery<'a, 's> {
    pub local: &'a mut Local,
    pub shared: &'a Shared,
    pub step: &'a mut Step<'s>,
}

/// How well a call's arguments suit an instance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    /// A check could not be evaluated.
    Unknown,
    /// There is no `=` check.
    Unchecked,
    Checked,
}

impl<'s> Delivery<'_, 's> {
    fn diagram(&self, index: usize) -> &'s Diagram {
        &self.step.linkage.compiled().activities.0[index]
    }

    pub fn call(&mut self, frame: &Frame, call: &Call<'_>) {
        let is_put_off = call.chained && call.receiver.is_some();
        for concern in
            self.step.linkage.dispatch(frame.dispatch).activity.0.iter().filter(|_| !call.chained || is_put_off)
        {
            let diagram = self.diagram(concern.diagram);
            if !self.step.work_on(diagram.spec) {
                continue;
            }
            let own = self
                .local
                .open
                .iter()
                .rfind(|open| open.is_context && open.instance.diagram == concern.diagram)
                .copied();
            let is_platforms = is_within_platform(self.step.linkage, call, self.step.host);
            let cause = self.causes().into_iter().find(|id| id.diagram == concern.diagram);
            if let Some((instance, optional)) = self.owner(concern, call, cause) {
                let optional = optional || is_platforms;
                let id = (self.step.lane(), frame.number);
                self.update(instance, |instance, step| {
                    // The proxy's call and the task's are one action, and either may be seen first.
                    let optional = optional || is_put_off || (instance.has_put_off && step.task().is_some());
                    instance.has_put_off |= is_put_off;
                    advance::start(diagram, instance, &concern.actions, (call, id), optional, step)
                });
                self.local.open.push(Open {
                    instance,
                    frame: *frame,
                    lane: id.0,
                    is_context: false,
                    is_inherited: false,
                });
            }
            // One overload of the context method that hands on to another starts no second instance.
            let hands_on =
                own.is_some_and(|own| own.frame.receiver == frame.receiver && own.frame.method != frame.method);
            if concern.is_context && !hands_on && !is_platforms {
                self.begin(concern.diagram, frame, call);
            }
        }
    }

    /// The instances that the thread is in: those that began in its innermost task, then the task's, then those around it.
    /// Of each diagram it gives the first.
    fn causes(&self) -> SmallVec<[InstanceId; 2]> {
        let (contexts, entered) =
            (self.local.open.iter().rev().filter(|open| open.is_context), self.local.tasks.last());
        // The thread may be in a task in which it has made no call yet.
        let named = self.step.task().filter(|&task| entered.is_none_or(|last| last.0 != task));
        let (task, since) = named.map(|task| (task, CallNumber::MAX)).or(entered.copied()).unzip();
        let handed = task.and_then(|task| self.shared.tasks.of(task.0).get(&task).cloned());
        let inner = contexts.clone().take_while(|open| Some(open.frame.number) >= since).map(|open| open.instance);
        let mut causes = SmallVec::<[InstanceId; 2]>::new();
        for id in inner.chain(handed.into_iter().flatten()).chain(contexts.map(|open| open.instance)) {
            if causes.iter().all(|known| known.diagram != id.diagram) {
                causes.push(id);
            }
        }
        causes
    }

    pub fn hand_on(&mut self, task: TaskId) {
        let causes = self.causes();
        for &id in &causes {
            self.update(id, |instance, _| {
                instance.has_tasks = true;
                Ok(())
            });
        }
        if !causes.is_empty() {
            self.shared.tasks.of(task.0).insert(task, causes.into_vec());
        }
    }

    fn begin(&mut self, index: usize, frame: &Frame, call: &Call<'_>) {
        let diagram = self.diagram(index);
        let id = InstanceId { diagram: index, thread: self.step.lane(), serial: self.local.started };
        match advance::begin(diagram, call, self.step) {
            Ok(Some(instance)) => {
                instance.objects().into_iter().for_each(|object| self.step.host.pin(object));
                self.shared.add(id, instance);
            }
            Ok(_) => {}
            Err(fault) => {
                let charge = verdict::charge(diagram, None, &End::Fault(fault), self.step);
                verdict::file(diagram, charge, self.step);
            }
        }
        // With no instance behind it, this still keeps the actions beneath from an outer instance.
        self.local.started += 1;
        self.local.open.push(Open {
            instance: id,
            frame: *frame,
            lane: id.thread,
            is_context: true,
            is_inherited: false,
        });
    }

    /// The instance that a call belongs to, and whether it may as well be none of its actions.
    fn owner(&mut self, concern: &Concern, call: &Call<'_>, own: Option<InstanceId>) -> Option<(InstanceId, bool)> {
        if concern.actions.is_empty() {
            return None;
        }
        // A thread that waits for a task may run another instance's meanwhile, so failed checks look further.
        let own_fit = own.map(|own| self.fit(own, concern, call));
        // A task may outlast its instance, and then do the work of others.
        let is_orphan = own_fit == Some(None) && self.local.open.iter().all(|open| Some(open.instance) != own);
        let own = own.filter(|_| !is_orphan);
        if own.is_some() && own_fit != Some(Some(Fit::No)) {
            return own.map(|own| (own, false));
        }
        // One that has outlived its call only for the sake of its tasks takes nothing from others.
        let outlives_call = self.diagram(concern.diagram).outlives_call;
        let mut open = self.shared.open(concern.diagram);
        open.retain(|id| outlives_call || self.shared.get(*id).is_some_and(|(_, it)| !it.outlives));
        let open = open.into_iter();

        let fits = open.filter_map(|id| Some((id, self.fit(id, concern, call).filter(|&fit| fit != Fit::No)?)));
        let mut fits: SmallVec<[_; 4]> = fits.collect();
        if is_orphan {
            fits.retain(|&mut (id, fit)| {
                fit == Fit::Checked || self.shared.get(id).is_some_and(|(_, it)| !it.has_tasks)
            });
        }
        let best = fits.iter().map(|&(_, fit)| fit).max();
        fits.retain(|(_, fit)| Some(*fit) == best);
        match (&fits[..], own) {
            (&[(id, Fit::Checked)], _) | (_, Some(id)) => Some((id, false)),
            (&[(id, Fit::Unchecked)], _) => Some((id, true)),
            _ => {
                for (id, _) in fits {
                    self.update(id, |instance, _| {
                        instance.may_have_missed = true;
                        Ok(())
                    });
                }
                None
            }
        }
    }

    /// `None` if the instance has ended.
    fn fit(&mut self, id: InstanceId, concern: &Concern, call: &Call<'_>) -> Option<Fit> {
        let (diagram, (_, instance)) = (self.diagram(id.diagram), self.shared.get(id)?);
        let patterns = concern.actions.iter().map(|&action| &diagram.actions[action].call.arguments);
        let pairs = patterns.flat_map(|terms| instance.alternatives.iter().map(move |reading| (terms, reading)));
        let fits = pairs.map(|(terms, reading)| match difference(terms, call.arguments, reading, self.step) {
            Ok(Some(_)) => Fit::No,
            Ok(None) if terms.iter().any(|term| matches!(term, Term::Equals(_))) => Fit::Checked,
            Ok(None) => Fit::Unchecked,
            Err(_) => Fit::Unknown,
        });
        fits.max()
    }

    pub fn exit(&mut self, frame: &Frame, exit: Exit<'_>) {
        while let Some(open) = self.local.open.pop_if(|open| open.frame.number >= frame.number) {
            let (diagram, id) = (self.diagram(open.instance.diagram), (open.lane, open.frame.number));
            self.update(open.instance, |instance, step| {
                if open.is_context {
                    leave(diagram, instance, exit, step)?;
                } else {
                    advance::complete(diagram, instance, id, exit, step)?;
                }
                let is_idle = || instance.alternatives.iter().all(|reading| reading.running.is_empty());
                if instance.outlives && is_idle() && advance::due(diagram, instance, step).is_empty() {
                    // A guard may yet change, so only a good end is final before the run is over.
                    let mut ended = instance.clone();
                    if let held @ End::Held(_) = advance::finish(diagram, &mut ended, step) {
                        *instance = ended;
                        return Err(held);
                    }
                }
                Ok(())
            });
            let limit = self.step.linkage.compiled().limits.scenarios;
            if open.is_context
                && let Some(oldest) = self.shared.surplus(open.instance, limit)
            {
                self.update(oldest, |instance, step| {
                    Err(held_or(advance::finish(diagram, instance, step), End::Limit("scenarios")))
                });
            }
        }
    }

    pub fn end_thread(&mut self) {
        while let Some(open) = self.local.open.pop_if(|open| !open.is_inherited) {
            self.update(open.instance, |_, _| Err(End::Cut));
        }
    }

    pub fn end_run(&mut self) {
        for index in 0..self.step.linkage.compiled().activities.0.len() {
            let diagram = self.diagram(index);
            for id in self.shared.open(index) {
                self.update(id, |instance, step| {
                    Err(if instance.outlives { advance::finish(diagram, instance, step) } else { End::Cut })
                });
            }
        }
    }

    /// Applies `change` to an instance, if it is still open. It is tried again if another thread comes between.
    fn update(&mut self, id: InstanceId, change: impl Fn(&mut Instance, &mut Step<'s>) -> Result<(), End<'s>>) {
        let diagram = self.diagram(id.diagram);
        let is_enabled = self.step.work_on(diagram.spec);
        while let Some((version, mut instance)) = self.shared.get(id) {
            let held = instance.objects();
            if id.thread == self.step.lane() && !instance.outlives {
                instance.note_mocks(self.step);
            }
            let end = if is_enabled { change(&mut instance, self.step).err() } else { Some(End::Cut) };
            let charge = end
                .as_ref()
                .filter(|_| is_enabled)
                .map(|end| verdict::charge(diagram, Some(&instance), end, self.step));

            let wanted = if end.is_some() { SmallVec::new() } else { instance.objects() };
            let gained = || wanted.iter().copied().filter(|object| !held.contains(object));
            gained().for_each(|object| self.step.host.pin(object));
            let (next, ended) = if end.is_some() { (None, Some(instance)) } else { (Some(instance), None) };
            if !self.shared.commit(id, version, next) {
                gained().for_each(|object| self.step.host.unpin(object));
                continue;
            }
            held.iter().filter(|object| !wanted.contains(object)).for_each(|&object| self.step.host.unpin(object));
            if let (Some(charge), Some(instance)) = (charge, ended) {
                let reading = if let Some(End::Held(reading)) = end { reading } else { 0 };
                instance.alternatives[reading].count(diagram, charge.is_none(), self.step);
                verdict::file(diagram, charge, self.step);
            }
            return;
        }
    }
}

/// The context method ends.
fn leave<'a>(
    diagram: &'a Diagram,
    instance: &mut Instance,
    exit: Exit<'_>,
    step: &mut Step<'_>,
) -> Result<(), End<'a>> {
    let mut failure = None;
    let mut left = instance.alternatives.clone();

    left.retain(|at| {
        let checked = outcome(&diagram.context, exit, at, step);
        checked.map_err(|end| failure = failure.take().or(Some(end))).is_ok()
    });
    match failure {
        Some(threw @ End::Threw(..)) => return Err(held_or(advance::finish(diagram, instance, step), threw)),
        Some(failure) if left.is_empty() => return Err(failure),
        _ => instance.alternatives = left,
    }
    instance.outlives = diagram.outlives_call;
    if !instance.outlives {
        match advance::finish(diagram, instance, step) {
            // Its tasks may yet do what is missing.
            End::NoToken(_) if instance.has_tasks => instance.outlives = true,
            end => return Err(end),
        }
    }
    Ok(())
}

fn held_or<'a>(end: End<'a>, otherwise: End<'a>) -> End<'a> {
    if matches!(end, End::Held(_)) { end } else { otherwise }
}
