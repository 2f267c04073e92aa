//! Checks a call that labels an arrow: its state must allow it, and it must lead where one of those arrows does.

use compile::state::{Guard, Machine, TransitionId, TriggerId, VertexId};
use compile::term::{Match, Outcome};
use ocl::{Env, Fault, Slot, Value};
use report::{Blame, Code, Data};

use super::Watch;
use super::change::targets;
use super::reading::Reading;
use crate::frame::{Details, FindingKey, FindingKind};
use crate::link::state::FieldPart;
use crate::state::delivery::Delivery;
use crate::state::deviation::{Deviation, DeviationKind};
use crate::state::doubt::Why;
use crate::state::instance::Instance;
use crate::state::table::Handle;
use crate::state::words;
use crate::stepper::CallOutcome;

/// A call that the machine names, as its entry found the object.
#[derive(Clone)]
pub(super) struct Labelled {
    state: VertexId,
    /// Those that are enabled, or that wait for the outcome.
    candidates: Vec<Candidate>,
    /// Why each of the state's other triggers for the call is not enabled.
    reasons: Vec<(TriggerId, String)>,
}

#[derive(Clone)]
struct Candidate {
    trigger: TriggerId,
    /// What its `?x` will store.
    bindings: Vec<(Slot, Value)>,
    /// What kept its guard from being evaluated.
    fault: Option<Fault>,
}

impl Labelled {
    pub fn arrows(&self, machine: &Machine) -> Vec<TransitionId> {
        self.candidates.iter().map(|it| machine.triggers[it.trigger].transition).collect()
    }
}

impl Delivery<'_, '_> {
    /// `None` for a call that no arrow names.
    pub(super) fn offer_label(&mut self, handle: Handle, state: VertexId, field: &FieldPart) -> Option<Labelled> {
        let (machine, part) = (self.machine, self.part);
        part.triggers.first()?;
        let mut labelled = Labelled { state, candidates: Vec::new(), reasons: Vec::new() };
        for source in machine.chart.lineage(state) {
            for &trigger in part.triggers.iter().filter(|&&id| machine.triggers[id].source == source) {
                match machine.triggers[trigger].outcome {
                    Some(_) => labelled.candidates.push(Candidate { trigger, bindings: Vec::new(), fault: None }),
                    None => self.try_trigger(handle, trigger, field, &mut labelled),
                }
            }
        }
        Some(labelled)
    }

    /// Adds the trigger to the candidates or to the reasons.
    fn try_trigger(&mut self, handle: Handle, id: TriggerId, field: &FieldPart, labelled: &mut Labelled) {
        let (machine, trigger) = (self.machine, &self.machine.triggers[id]);
        let Some(mut values) = self.shared.table.lock(handle).get(handle).map(|it| it.now.values.clone()) else {
            return;
        };
        let mut refuse = |reason: String| labelled.reasons.push((id, reason));
        let (linkage, host) = (self.step.linkage, &mut *self.step.host);
        let result = match (&trigger.outcome, self.ending) {
            (Some(Outcome::Returns(pattern)), Some(CallOutcome::Returned(result))) => Some((pattern, result)),
            (Some(Outcome::Throws(ty)), Some(CallOutcome::Threw(thrown)))
                if ty.is_none_or(|ty| thrown.as_object().is_some_and(|it| linkage.types.covers(ty, it.ty))) =>
            {
                None
            }
            (Some(_), Some(CallOutcome::Returned(_))) => return refuse("it returned".into()),
            (Some(_), _) => return refuse("it threw".into()),
            (None, _) => None,
        };
        let mut candidate = Candidate { trigger: id, bindings: Vec::new(), fault: None };
        for (pattern, value) in trigger.arguments.iter().zip(self.arguments).chain(result) {
            match pattern.compare(value, &values, Env::new(linkage, host)) {
                Ok(Match::Binds(slot, _)) => {
                    values[slot] = value.clone();
                    candidate.bindings.push((slot, value.clone()));
                }
                Ok(Match::Differs(expected, _)) if *value != Value::Unknown => {
                    let env = &mut Env::new(linkage, host);
                    return refuse(format!("expected {}, got {}", env.show(&expected), env.show(value)));
                }
                Ok(_) => {}
                Err(fault) => candidate.fault = Some(fault),
            }
        }
        let is_tested = |transition: TransitionId| {
            matches!(machine.chart.transitions[transition].guard, Guard::Test(_))
                && !field.prose_guards.contains(&transition)
        };
        let has_held = |other: &Candidate| {
            let other = (other.fault.is_none(), &machine.triggers[other.trigger]);
            other.0 && is_tested(other.1.transition) && other.1.outcome.is_some() == trigger.outcome.is_some()
        };
        match &machine.chart.transitions[trigger.transition].guard {
            Guard::Test(guard) if is_tested(trigger.transition) => match Env::new(linkage, host).test(guard, &values) {
                Ok(true) => {}
                Ok(false) => {
                    let explanation = Env::new(linkage, host).explain(guard, &values);
                    return refuse([vec![explanation.label.clone()], explanation.facts()].concat().join("; "));
                }
                Err(fault) => candidate.fault = Some(fault),
            },
            Guard::Else if labelled.candidates.iter().any(has_held) => return refuse("another guard holds".into()),
            _ => {}
        }
        labelled.candidates.push(candidate);
    }

    /// The call has ended with the object in the state `found`. If it `is_disturbed`, another thread may be the cause.
    pub(super) fn judge_label(
        &mut self,
        handle: Handle,
        (watch, entry): (&Watch, &Labelled),
        (found, is_disturbed): (&Reading, bool),
        field: &FieldPart,
    ) {
        let (machine, chart) = (self.machine, &self.machine.chart);
        let mut labelled = Labelled { candidates: Vec::new(), ..entry.clone() };
        for candidate in &entry.candidates {
            match machine.triggers[candidate.trigger].outcome {
                Some(_) => self.try_trigger(handle, candidate.trigger, field, &mut labelled),
                None => labelled.candidates.push(candidate.clone()),
            }
        }
        // The program may go on from the arrow's target before the call is over.
        let leads_right = |candidate: &&Candidate| {
            let id = machine.triggers[candidate.trigger].transition;
            let leads_to = |state| match chart.transitions[id].is_internal {
                true => state == entry.state,
                false => chart.route(id, Some(state)).is_some(),
            };
            // An arrow to the final state needs no value of its own.
            watch.states.iter().skip(1).any(|&state| leads_to(state))
                || matches!(*found, Reading::State(state) if leads_to(state))
                || chart.route(id, None).is_some()
        };
        let has_thrown = matches!(self.ending, Some(CallOutcome::Threw(_)));
        let taken = labelled.candidates.iter().find(leads_right);
        let is_allowed = !entry.candidates.is_empty();
        if watch.is_reported || (taken.is_none() && is_allowed && (has_thrown || *found == Reading::Unknown)) {
            return;
        }
        if let Some(Candidate { trigger, bindings, fault: None }) = taken {
            return self.complete(handle, (machine.triggers[*trigger].transition, bindings), watch.has_changed);
        }
        let Some(mut instance) = self.shared.table.lock(handle).get(handle).cloned() else { return };
        instance.now.place_at(chart, Some(entry.state));
        let excuse = is_disturbed.then_some(Why::Overlap);
        let kind = match taken.and_then(|it| it.fault.clone()) {
            Some(fault) => DeviationKind::Unchecked(fault),
            None if labelled.candidates.is_empty() => DeviationKind::Refused(labelled.reasons, None),
            None => return self.report_target(&instance, (&labelled, found), excuse),
        };
        // Jackson may fill an object through a setter that the diagram names.
        let stack = self.step.stack();
        if !super::loading::is_load(&stack, watch.object, self.step) {
            self.report(&Deviation { kind, instance }, excuse);
        }
    }

    /// Runs the effect of the call's arrow. If the state has changed, that has been counted.
    fn complete(&mut self, handle: Handle, (id, bindings): (TransitionId, &[(Slot, Value)]), has_changed: bool) {
        let (chart, transition) = (&self.machine.chart, &self.machine.chart.transitions[id]);
        let is_loop = !has_changed && !transition.is_internal && transition.from == transition.to;
        let again = &chart.vertices[transition.to];
        if let Some(instance) = self.shared.table.lock(handle).get(handle) {
            bindings.iter().for_each(|(slot, value)| instance.now.values[*slot] = value.clone());
            instance.version = instance.version.wrapping_add(u32::from(!bindings.is_empty()));
            if is_loop && self.machine.is_timed {
                instance.keep_time(handle, &[transition.to], self.step, &mut self.scratch.chores);
            }
        }
        if !has_changed {
            self.count(handle, &[id]);
        }
        let (exit, entry) = if is_loop { (&again.exit[..], &again.entry[..]) } else { Default::default() };
        self.run_actions(handle, exit.iter().chain(&transition.effect).chain(entry));
    }

    fn report_target(&mut self, instance: &Instance, (labelled, found): (&Labelled, &Reading), excuse: Option<Why>) {
        let stack = self.step.stack();
        let is_load = instance.now.object(0).is_some_and(|object| super::loading::is_load(&stack, object, self.step));
        if is_load || self.is_blameless() {
            return;
        }
        let (machine, chart, frame) = (self.machine, &self.machine.chart, self.call.frame);
        let arrows = labelled.arrows(machine);
        let span = chart.transitions[arrows[0]].span;
        let to = if let Reading::State(state) = *found { &chart.vertices[state].name } else { "no state" };
        let key = FindingKey::new(FindingKind::Violation, machine.spec, span, Code::UndrawnTransition)
            .at(frame.method, frame.place)
            .leading_to(to);
        let key = if excuse.is_some() { key.excused_by(Code::UncertainState) } else { key };
        self.step.find(key, |step| {
            let (object, from) =
                (words::objects(instance, machine, step.linkage), &chart.vertices[labelled.state].name);
            let what = if to == from { format!("left it in {from}") } else { format!("led it from {from} to {to}") };
            let expected = targets(machine, arrows.iter().copied());
            let label = Some(format!("it must lead to {}", expected.join(" or ")));
            let mut data = Data::comparing(expected, to);
            words::identify(&mut data, instance, machine, step.linkage);
            let method = &step.linkage.types.method(frame.method).name;
            Details {
                message: format!("`{method}` of {object} {what}{}", excuse.map_or("", Why::words)),
                notes: words::background(instance, machine, step.linkage).into_iter().collect(),
                blame: Some(Blame::Callee),
                label,
                data,
                ..Details::default()
            }
        });
    }
}
