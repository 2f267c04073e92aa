//! How reports speak of an instance.

use base::event::PlaceId;
use base::host::NoHost;
use compile::state::{Cause, Chart, Machine, VertexKind};
use ocl::{Env, Value};
use report::{Data, Note};

use super::instance::{Instance, TakenTransition};
use crate::link::Linkage;
use crate::stepper::Configuration;

/// How many of a state's triggers are listed.
const MOST_ALLOWED: usize = 12;

/// `state Idle`, or `states Charging and Locked`.
pub(super) fn state(now: &Configuration, chart: &Chart) -> String {
    if now.active(chart).next().is_some() && now.has_completed(chart, &chart.top) {
        return "its final state".into();
    }

    match &innermost(now, chart)[..] {
        [] => "its initial state".into(),
        [only] => format!("state {only}"),
        [others @ .., last] => format!("states {} and {last}", others.join(", ")),
    }
}

fn innermost(now: &Configuration, chart: &Chart) -> Vec<String> {
    let name = |id: usize| match (chart.vertices[id].kind, chart.parent(id)) {
        (VertexKind::Final, Some(parent)) => format!("{} (completed)", chart.vertices[parent].name),
        _ => chart.vertices[id].name.clone(),
    };
    now.innermost(chart).map(name).collect()
}

/// Adds the instance's objects, states and variables to the facts of a finding. Its objects may be gone, so the host
/// is not asked about them.
pub(super) fn identify(data: &mut Data, instance: &Instance, machine: &Machine, linkage: &Linkage) {
    let (now, host) = (&instance.now, &mut NoHost);
    let objects = (0..machine.roles.len()).filter_map(|role| now.object(role));
    data.instance = objects.map(|object| linkage.types.object_label(object)).collect();
    data.states = innermost(now, &machine.chart);
    let names = machine.roles.iter().map(|role| &role.name).chain(machine.variables.iter().skip(machine.roles.len()));
    let set = names.zip(&now.values).filter(|(_, value)| **value != Value::Null);
    data.bindings = set.map(|(name, value)| (name.clone(), Env::new(linkage, host).show(value)).into()).collect();
}

/// The states that an object was thought to be in, all of which a call was wrong in.
pub(super) fn possible(states: &[Configuration], chart: &Chart) -> Note {
    let mut lines: Vec<String> = states.iter().take(MOST_ALLOWED).map(|now| state(now, chart)).collect();
    lines.dedup();
    Note::new("wrong in each state that it could be in", lines)
}

/// The triggers of the active states, in the order drawn.
pub(super) fn triggers(now: &Configuration, machine: &Machine) -> Vec<String> {
    let chart = &machine.chart;
    let mut triggers: Vec<_> =
        machine.triggers.iter().filter(|it| !it.creates && now.is_active(chart, it.source)).collect();
    triggers.retain(|trigger| chart.transitions[trigger.transition].cause == Cause::Call);
    triggers.sort_by_key(|trigger| (trigger.transition, trigger.span));
    let mut calls: Vec<String> = Vec::new();
    for trigger in triggers {
        if !calls.contains(&trigger.text) {
            calls.push(trigger.text.clone());
        }
    }
    calls
}

/// The same as a list of some length.
pub(super) fn allowed(now: &Configuration, machine: &Machine) -> String {
    let calls = triggers(now, machine);
    match calls.len() {
        0 => "no call".into(),
        1..=MOST_ALLOWED => calls.join(", "),
        all => format!("{} and {} more", calls[..MOST_ALLOWED].join(", "), all - MOST_ALLOWED),
    }
}

/// `Connection#2`, or `ArrayList#1 with Itr#2`.
pub(super) fn objects(instance: &Instance, machine: &Machine, linkage: &Linkage) -> String {
    labels(instance, machine, linkage).join(" with ")
}

pub(super) fn labels(instance: &Instance, machine: &Machine, linkage: &Linkage) -> Vec<String> {
    let objects = (0..machine.roles.len()).filter_map(|role| instance.now.object(role));
    objects.map(|object| linkage.types.object_label(object)).collect()
}

pub(super) fn whereabouts(thread: &str, place: Option<PlaceId>, linkage: &Linkage) -> String {
    let at = place.and_then(|place| linkage.place(place)).map_or(String::new(), |place| format!(", at {place}"));
    format!("thread \"{thread}\"{at}")
}

/// The instance's last transitions.
pub(super) fn background(instance: &Instance, machine: &Machine, linkage: &Linkage) -> Option<Note> {
    let chart = &machine.chart;
    let line = |TakenTransition { trigger, times, place, thread }: &TakenTransition| {
        let trigger = &machine.triggers[*trigger as usize];
        let (from, to) =
            (&chart.vertices[trigger.source].name, &chart.vertices[chart.transitions[trigger.transition].to].name);
        let times = if *times > 1 { format!("{times} times, ") } else { String::new() };
        format!("{from} -> {to} : {}  ({times}{})", trigger.text, whereabouts(thread, *place, linkage))
    };
    let title = format!("last transitions of {}", objects(instance, machine, linkage));
    let unseen = instance.birth.had_calls && instance.history.is_empty();
    let hint =
        unseen.then(|| "none: the machine starts when construction ends, so the constructor's calls took none".into());
    let changes = instance.tracking.iter().flat_map(|tracking| &tracking.history).map(|change| {
        let (from, to) = (&chart.vertices[change.from].name, &chart.vertices[change.to].name);
        format!("{from} -> {to}  ({})", whereabouts(&change.thread, change.place, linkage))
    });
    Some(Note::new(title, instance.history.iter().map(line).chain(changes).chain(hint)))
        .filter(|note| !note.lines.is_empty())
}
