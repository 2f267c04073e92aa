//! Compares a change of an object's state with the arrows, and moves its instance.

use base::event::{Object, PlaceId};
use base::source::Span;
use compile::state::{Cause, Chart, Machine, TransitionId, VertexId};
use ocl::{Block, Env, Halt};
use report::{Code, Data, REDACTED};

use super::reading::{Reading, Sighting};
use super::{loading, watches};
use crate::frame::{Details, FindingKey, FindingKind};
use crate::link::state::{FieldPart, Sight};
use crate::state::delivery::Delivery;
use crate::state::deviation::{Deviation, DeviationKind};
use crate::state::doubt::Why;
use crate::state::instance::{HISTORY, ThreadName};
use crate::state::table::Handle;
use crate::state::visit::Visit;
use crate::state::words;

/// What it means if a value is not the one that was seen last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Judgement {
    /// The program has given the object its first state.
    Start,
    /// Reflection has stored it.
    Load,
    /// The program has changed it.
    Made,
    /// The program has changed it, perhaps several times.
    Unseen,
    /// A method is still at work, so it counts only if it is drawn.
    Midway,
}

/// A change as reports recall it.
#[derive(Clone)]
pub(in crate::state) struct Change {
    pub from: VertexId,
    pub to: VertexId,
    pub place: Option<PlaceId>,
    pub thread: ThreadName,
}

/// The arrows for a change. One that names an open call comes first, and one that names no call next.
fn route(machine: &Machine, from: VertexId, to: &Reading, called: &[TransitionId]) -> Option<Vec<TransitionId>> {
    let (chart, goal) = match *to {
        Reading::State(state) => (&machine.chart, Some(state)),
        Reading::Null => (&machine.chart, None),
        _ => return None,
    };
    let routes = chart.departures(from).filter_map(|first| chart.route(first, goal));
    routes.min_by_key(|route| (!called.contains(&route[0]), chart.transitions[route[0]].cause == Cause::Call))
}

/// The states that one change can lead to.
pub(super) fn targets(machine: &Machine, arrows: impl Iterator<Item = TransitionId> + Clone) -> Vec<String> {
    let (chart, states) = (&machine.chart, machine.field.iter().flat_map(|field| field.states.all()));
    let leads_to = |&state: &VertexId| arrows.clone().any(|first| chart.route(first, Some(state)).is_some());
    let simple = states.filter(|&state| chart.vertices[state].regions.is_empty());
    simple.filter(leads_to).map(|state| chart.vertices[state].name.clone()).collect()
}

fn can_reach(chart: &Chart, from: VertexId, to: &Reading) -> bool {
    !matches!(*to, Reading::State(to) if !chart.flood([from].into_iter(), |at| chart.successors(at))[to])
}

impl Delivery<'_, '_> {
    /// Reads the state, and acts on it if it is not the one that was seen last.
    pub(super) fn observe(
        &mut self,
        handle: Handle,
        field: &FieldPart,
        judgement: Judgement,
        visits: &mut [Visit],
    ) -> Reading {
        let Some(root) = watches(visits, handle).next() else { return Reading::Unknown };
        let (sighting, last, is_overlapped) = loop {
            let before = self.tracking(handle, |it| it.changes);
            let sighting = self.look(root.object, field);
            match self.tracking(handle, |it| (it.changes, it.last.clone(), root.is_overlapped(it), it.open > 1)) {
                // What was read may be older than what another thread has noted since.
                Some((changes, ..)) if Some(changes) != before => {}
                Some((_, last, _, is_busy)) if field.sight == Sight::Stores => break (sighting, last, is_busy),
                Some((_, last, is_overlapped, _)) => break (sighting, last, is_overlapped),
                None => return Reading::Unknown,
            }
        };
        let found = sighting.reading.clone();
        if let (&Reading::State(state), true) = (&found, self.machine.is_timed && field.sight != Sight::Stores)
            && let Some(instance) = self.shared.table.lock(handle).get(handle)
        {
            instance.confirm_stays(state, self.step);
        }
        let judgement = match judgement {
            Judgement::Load | Judgement::Unseen if is_overlapped && last.reading != Reading::Unknown => {
                Judgement::Midway
            }
            Judgement::Unseen if sighting.holder != last.holder => Judgement::Load,
            other => other,
        };
        match (&last.reading, &found, judgement) {
            (_, Reading::Unknown, Judgement::Midway) => {}
            (_, Reading::Unknown, _) => self.report_unknown(root.object),
            _ if sighting == last => {}
            // The other thread's store is judged by itself, and may not have happened yet.
            (_, _, Judgement::Midway) if field.sight == Sight::Stores => {}
            (_, _, Judgement::Load) | (Reading::Unknown, ..) => {
                self.take_note(handle, sighting, Judgement::Load, visits)
            }
            (old, ..) => self.judge(handle, old, sighting, (judgement, is_overlapped), visits),
        }
        found
    }

    /// The program is about to replace `old` with `new`.
    pub(super) fn store(&mut self, handle: Handle, old: &Reading, new: Reading, visits: &mut [Visit]) {
        if let (Reading::Unknown, Some(object)) = (&new, self.call.frame.receiver) {
            self.report_unknown(object);
        }
        self.judge(handle, old, Sighting { reading: new, holder: None }, (Judgement::Made, false), visits);
    }

    fn judge(
        &mut self,
        handle: Handle,
        old: &Reading,
        new: Sighting,
        (judgement, is_overlapped): (Judgement, bool),
        visits: &mut [Visit],
    ) {
        let (machine, Some(object)) = (self.machine, self.call.frame.receiver) else { return };
        if *old == new.reading || new.reading == Reading::Unknown {
            return self.take_note(handle, new, Judgement::Load, visits);
        }
        let called = watches(visits, handle).find_map(|it| it.labelled.as_ref()).map(|it| it.arrows(machine));
        let from_state = |state| route(machine, state, &new.reading, called.as_deref().unwrap_or_default());
        let from = if let Reading::State(state) = *old { Some(state) } else { None };
        let mut found = from.and_then(from_state);
        if found.is_none() && judgement == Judgement::Midway {
            return;
        }
        let is_sampled = self.part.field.as_ref().is_some_and(|field| field.sight == Sight::Calls);
        if found.is_none() && is_sampled {
            let seen = watches(visits, handle).next().map(|root| root.states.clone()).unwrap_or_default();
            // What was seen in the middle of the call may have been no state at all.
            if seen.first().is_some_and(|&first| new.reading == Reading::State(first)) {
                return self.take_note(handle, new, Judgement::Load, visits);
            }
            found = seen.iter().rev().find_map(|&state| from_state(state));
        }

        // A stack is dear, so a drawn change of an object that the program has handled counts as the program's.
        let is_wrong = found.is_none() && (from.is_some() || matches!(new.reading, Reading::Undrawn(_)));
        let may_load = is_wrong || self.tracking(handle, |it| it.is_only_loaded) == Some(true);
        let stack = if may_load { self.step.stack() } else { Vec::new() };
        if loading::is_load(&stack, object, self.step) {
            return self.take_note(handle, new, Judgement::Load, visits);
        }
        let is_unmoved = || self.tracking(handle, |it| it.history.is_empty()) == Some(true);
        if is_wrong && is_unmoved() && loading::is_in_builder(&stack, object, self.step) {
            return self.take_note(handle, new, Judgement::Start, visits);
        }
        if is_wrong && !self.is_exempt_change(&stack, object) {
            let has_path = from.is_some_and(|from| can_reach(&machine.chart, from, &new.reading));
            let excuse = match (&new.reading, judgement) {
                (Reading::Undrawn(_), _) if !(is_overlapped && is_sampled) => None,
                _ if is_overlapped && (has_path || is_sampled) => Some(Why::Overlap.words()),
                (_, Judgement::Unseen) if has_path => Some(", but it may have passed through other states unseen"),
                _ => None,
            };
            self.report_change(handle, (from, &new.reading), excuse, stack);
        }
        watches(visits, handle).for_each(|watch| watch.is_reported |= is_wrong);
        self.take_note(
            handle,
            new.clone(),
            if found.is_some() || is_wrong { Judgement::Made } else { Judgement::Start },
            visits,
        );
        let to = if let Reading::State(state) = new.reading { Some(state) } else { None };
        if let Some((from, to)) = from.zip(to) {
            let change = Change { from, to, place: self.call.frame.place, thread: self.thread.clone() };
            self.tracking(handle, |tracking| {
                tracking.history.drain(..(tracking.history.len() + 1).saturating_sub(HISTORY));
                tracking.history.push(change);
            });
        }
        if let Some((from, route)) = from.zip(found) {
            self.take(handle, (from, to), &route);
        }
    }

    /// Puts the instance where its object is. Only what the program has done starts a clock.
    pub(super) fn take_note(&mut self, handle: Handle, mut new: Sighting, judgement: Judgement, visits: &mut [Visit]) {
        let (chart, is_load) = (&self.machine.chart, judgement == Judgement::Load);
        let is_new = self.tracking(handle, |it| it.last.reading != new.reading) == Some(true);
        let object = self.shared.table.lock(handle).get(handle).and_then(|it| it.now.object(0));
        if let (Reading::Undrawn(_), Some(object), true) =
            (&new.reading, object, is_new && judgement != Judgement::Made)
        {
            let stack = self.step.stack();
            if loading::is_load(&stack, object, self.step) || self.is_exempt_change(&stack, object) {
                // It is reported if the program ever finds it so.
                new.reading = Reading::Unknown;
            } else {
                self.report_change(handle, (None, &new.reading), None, stack);
                watches(visits, handle).for_each(|watch| watch.is_reported = true);
            }
        }
        let state = if let Reading::State(state) = new.reading { Some(state) } else { None };
        let mut shard = self.shared.table.lock(handle);
        let Some(instance) = shard.get(handle) else { return };
        let Some(tracking) = &mut instance.tracking else { return };
        tracking.is_only_loaded &= is_load;
        if std::mem::replace(&mut tracking.last, new).reading == tracking.last.reading {
            return;
        }
        tracking.changes = tracking.changes.wrapping_add(1);
        let is_entered = |&around: &VertexId| !is_load && !instance.now.is_active(chart, around);
        let entered = Vec::from_iter(state.into_iter().flat_map(|state| chart.lineage(state)).filter(is_entered));
        instance.now.place_at(chart, state);
        if is_load {
            instance.give_up_stays("the object was loaded again", self.step, &mut self.scratch.chores);
        } else if self.machine.is_timed {
            instance.keep_time(handle, &entered, self.step, &mut self.scratch.chores);
        }
        drop(shard);
        for watch in watches(visits, handle) {
            watch.changes = watch.changes.wrapping_add(1);
            watch.has_changed |= !is_load;
            watch.states.extend(state.filter(|state| !watch.states.contains(state)));
        }
        let around = state.into_iter().flat_map(|state| chart.lineage(state));
        around.filter_map(|state| chart.vertices[state].element).for_each(|element| self.step.reach(element));
        if judgement == Judgement::Start {
            self.run_actions(handle, entered.iter().rev().flat_map(|&state| &chart.vertices[state].entry));
        }
    }

    /// Counts a drawn change, and runs its actions. Those of a call wait for its end.
    fn take(&mut self, handle: Handle, (from, to): (VertexId, Option<VertexId>), route: &[TransitionId]) {
        let chart = &self.machine.chart;
        self.count(handle, route);
        let (old, new) =
            (Vec::from_iter(chart.lineage(from)), Vec::from_iter(to.iter().flat_map(|&to| chart.lineage(to))));
        let exits = old.iter().filter(|state| !new.contains(state)).flat_map(|&state| &chart.vertices[state].exit);
        let arrows = route.iter().map(|&id| &chart.transitions[id]).filter(|it| it.cause != Cause::Call);
        let entered = new.iter().rev().filter(|state| !old.contains(state));
        let entries = entered.flat_map(|&state| &chart.vertices[state].entry);
        self.run_actions(handle, exits.chain(arrows.flat_map(|it| &it.effect)).chain(entries));
    }

    pub(super) fn count(&mut self, handle: Handle, route: &[TransitionId]) {
        let transitions = &self.machine.chart.transitions;
        let before = self.tracking(handle, |it| it.arrow.replace(route[0])).flatten();
        let pair = transitions[route[0]].pairs.iter().find(|pair| Some(pair.0) == before).map(|pair| pair.1);
        route.iter().filter_map(|&id| transitions[id].element).chain(pair).for_each(|it| self.step.reach(it));
        self.step.pass(self.machine.spec);
    }

    /// They work on a copy of the variables, and run again if another thread has changed those meanwhile.
    pub(super) fn run_actions<'b>(&mut self, handle: Handle, blocks: impl Iterator<Item = &'b Block>) {
        for block in blocks {
            let (instance, effects, halt) = loop {
                let Some(before) = self.shared.table.lock(handle).get(handle).cloned() else { return };
                let (mut values, mut effects) = (before.now.values.clone(), Vec::new());
                let halt = Env::new(self.step.linkage, self.step.host).execute(block, &mut values, &mut effects).err();
                let mut shard = self.shared.table.lock(handle);
                if let Some(instance) = shard.get(handle).filter(|it| it.version == before.version) {
                    (instance.now.values, instance.version) = (values, before.version.wrapping_add(1));
                    break (before, effects, halt);
                }
            };
            crate::state::visit::notify(effects, self.machine, self.step);
            let kind = halt.map(|halt| match halt {
                Halt::Assertion(span, explanation) => DeviationKind::Assertion(span, explanation),
                Halt::Fault(fault) => DeviationKind::Unchecked(fault),
            });
            if let Some(kind) = kind {
                self.report(&Deviation { kind, instance }, None);
            }
        }
    }

    /// Checks the invariants of the state that a call has left the object in.
    pub(super) fn check_state(&mut self, visit: &mut Visit, is_overlapped: bool) {
        let states = self.machine.chart.vertices.iter().zip(0..);
        visit.entered.extend(states.filter(|(state, _)| !state.invariants.is_empty()).map(|(_, id)| id));
        if !visit.entered.is_empty() {
            self.check_invariants(visit);
        }
        for deviation in std::mem::take(&mut visit.deviations) {
            self.report(&deviation, is_overlapped.then_some(Why::Overlap));
        }
    }

    /// The object's own methods make most stores, so it is their caller that `exempt` is about.
    fn is_exempt_change(&mut self, stack: &[String], object: Object) -> bool {
        let may_be = !self.machine.exempt.is_empty() || self.step.linkage.types.excludes_any();
        self.is_exempt() || (may_be && loading::outsider(stack, object, self.step).is_some_and(|ty| self.exempts(ty)))
    }

    fn directive(&self) -> (&str, Span) {
        self.machine.field.as_ref().map_or(("", Span::default()), |field| (&field.name, field.span))
    }

    fn report_unknown(&mut self, object: Object) {
        let stack = self.step.stack();
        // A getter may well throw while its object is being filled.
        if !loading::is_load(&stack, object, self.step) {
            let (name, span) = self.directive();
            let message = format!("the `{name}` of {} could not be read", self.step.linkage.types.object_label(object));
            let key = FindingKey::new(FindingKind::Inconclusive, self.machine.spec, span, Code::NotRecorded);
            self.step.find(key, |_| Details { message, ..Details::default() });
        }
    }

    /// Without a state that it came `from`, the object was found so.
    fn report_change(
        &mut self,
        handle: Handle,
        (from, to): (Option<VertexId>, &Reading),
        excuse: Option<&str>,
        stack: Vec<String>,
    ) {
        let Some(instance) = self.shared.table.lock(handle).get(handle).cloned() else { return };
        let (machine, chart, frame) = (self.machine, &self.machine.chart, self.call.frame);
        let (member, directive) = self.directive();
        let (member, span) = (member.to_owned(), from.map_or(directive, |from| chart.vertices[from].span));
        let (code, value) = match to {
            Reading::State(state) => (Code::UndrawnTransition, chart.vertices[*state].name.clone()),
            Reading::Undrawn(value) => (Code::UndrawnState, value.to_string()),
            _ => (Code::UndrawnState, "null".into()),
        };
        let key = FindingKey::new(FindingKind::Violation, machine.spec, span, code);
        let mut key = key.at(frame.method, frame.place).leading_to(&value);
        // One setter may make every change of its object, so the place of the finding is where that was called.
        if instance.now.object(0).is_some_and(|object| loading::is_in_setter(&stack, object, self.step)) {
            (key.place, key.caller) = (None, Some(crc32fast::hash(stack[1].as_bytes())));
        }
        let key = if excuse.is_some() { key.excused_by(Code::UncertainState) } else { key };
        self.step.find(key, |step| {
            let object = words::objects(&instance, machine, step.linkage);
            let word = |value: &str| {
                let message = match (from.map(|from| &chart.vertices[from].name), code) {
                    (Some(from), Code::UndrawnTransition) => {
                        format!("{object} went from {from} to {value}, which is not drawn")
                    }
                    (Some(from), _) => format!("{object} went from {from} to {value}, which is no drawn state"),
                    (None, _) => format!("the `{member}` of {object} is {value}, which is no drawn state"),
                };
                message + excuse.unwrap_or_default()
            };
            let expected = match from {
                Some(from) => targets(machine, Vec::from_iter(chart.departures(from)).into_iter()),
                None => machine
                    .field
                    .iter()
                    .flat_map(|it| it.states.all())
                    .map(|it| chart.vertices[it].name.clone())
                    .collect(),
            };
            let label = match (from, expected.join(", ")) {
                (Some(_), none) if none.is_empty() => "no arrow leads from here to another state".into(),
                (Some(_), list) => format!("drawn from here: {list}"),
                (None, list) => format!("the states are {list}"),
            };
            let mut data = Data::comparing(expected, &value);
            words::identify(&mut data, &instance, machine, step.linkage);
            data.states = from.map(|from| chart.vertices[from].name.clone()).into_iter().collect();
            Details {
                message: word(&value),
                redacted_message: (code == Code::UndrawnState).then(|| word(REDACTED)),
                label: Some(label),
                notes: words::background(&instance, machine, step.linkage).into_iter().collect(),
                stack: Some(stack),
                data,
                ..Details::default()
            }
        });
    }
}
