//! Finds what is wrong with the shape of a machine.

use base::diagnostic::Diagnostic;
use base::source::{Files, Span, Text};
use hashbrown::HashMap;
use syntax::call::{CallLabel, Outcome, Wanted};

use super::chart::{Cause, Chart, Guard, VertexId, VertexKind};
use super::draft::Draft;
use super::machine::{Machine, Trigger};
use crate::Signature;

/// Each diagnostic is an error if the machine could not run.
pub(super) fn check(draft: &Draft, diagram: Span, files: &Files) -> Vec<Diagnostic> {
    let chart = &draft.chart;
    let mut found = Vec::new();
    // With `state-is`, the object says where it starts and which arrow it takes.
    if !draft.is_field {
        missing_initials(chart, diagram, &mut found);
        conflicts(draft, files, &mut found);
    }
    let reached = reachable(chart);
    let can_start = chart.initials().next().is_some();
    for (id, vertex) in chart.vertices.iter().enumerate().filter(|(_, vertex)| vertex.is_drawn) {
        let name = &vertex.name;
        let is_outermost = chart.parent(id).is_none_or(|parent| reached[parent] || !chart.vertices[parent].is_drawn);
        let mut warn = |message: String| found.push(Diagnostic::warning(vertex.span, message));
        match vertex.kind {
            VertexKind::State if can_start && !reached[id] && is_outermost => {
                warn(format!("the state `{name}` is unreachable"));
            }
            VertexKind::Join => why_never_joins(chart, id, &reached)
                .into_iter()
                .for_each(|why| warn(format!("the join `{name}` can never fire: {why}"))),
            VertexKind::Fork => stray_branch(chart, id).into_iter().for_each(|branch| {
                warn(format!("the fork `{name}` cannot join: its branch to `{branch}` reaches no join"));
            }),
            _ => {}
        }
        if matches!(vertex.kind, VertexKind::Choice | VertexKind::Fork | VertexKind::Join) && vertex.outgoing.is_empty()
        {
            warn(format!("no transition leaves `{name}`"));
        }
        if vertex.kind == VertexKind::Fork && vertex.rests {
            found.push(Diagnostic::error(
                vertex.span,
                format!("the branches of the fork `{name}` cannot have triggers"),
            ));
        }
    }
    found
}

/// A trigger without an outcome fires at entry, but whoever draws a guard after it mostly means what the call did.
pub(super) fn early_choices(machine: &Machine) -> impl Iterator<Item = Diagnostic> {
    let chart = &machine.chart;
    let is_early = |trigger: &&Trigger| {
        let target = chart.transitions[trigger.transition].to;
        let reads_object = |guard: &Guard| matches!(guard, Guard::Test(test) if test.asks_host());
        let is_choice = chart.vertices[target].kind == VertexKind::Choice;
        let is_simple = chart.vertices[target].kind == VertexKind::State && chart.vertices[target].regions.is_empty();
        let is_at_once = |cause| is_choice || (is_simple && cause == Cause::Automatic);
        trigger.outcome.is_none()
            && !machine.mentions[trigger.mention].needs_result()
            && chart.outgoing(target).any(|branch| is_at_once(branch.cause) && reads_object(&branch.guard))
    };
    machine.triggers.iter().filter(is_early).map(|trigger| {
        let message = "the guards after this trigger see the object as it is before the call";
        let help = String::from(
            "to choose by what the call did, add `returns`; to choose before it, put the guards on the trigger",
        );
        Diagnostic::warning(trigger.span, message).with_help(help)
    })
}

fn missing_initials(chart: &Chart, diagram: Span, found: &mut Vec<Diagnostic>) {
    let help = |region: usize| {
        let states = chart.regions[region].members.iter().map(|&member| &chart.vertices[member]);
        states
            .into_iter()
            .find(|vertex| vertex.kind == VertexKind::State && vertex.is_drawn)
            .map(|state| format!("draw one, as in `[*] --> {}`", state.name))
    };
    let lacks = |region: &usize| chart.regions[*region].initial.is_none();
    if chart.initials().next().is_none() {
        let help = chart.top.first().and_then(|&region| help(region));
        found.push(Diagnostic::error(diagram, "the machine has no initial state").with_help(help));
    } else if let Some(region) = chart.top.iter().copied().find(lacks) {
        found.push(Diagnostic::warning(diagram, "a region has no initial state").with_help(help(region)));
    }
    for (id, state) in chart.vertices.iter().enumerate().filter(|(_, vertex)| vertex.is_drawn) {
        let is_target = chart.incoming(id).any(|transition| !transition.is_internal);
        for region in state.regions.iter().copied().filter(lacks).filter(|_| is_target) {
            let message = format!("`{}` has no initial state, so entering it enters nothing inside", state.name);
            found.push(Diagnostic::warning(state.span, message).with_help(help(region)));
        }
    }
}

/// A join counts as passed once all its sources are reached.
fn reachable(chart: &Chart) -> Vec<bool> {
    let mut awaited: Vec<usize> = chart.vertices.iter().map(|vertex| vertex.incoming.len()).collect();
    chart.flood(chart.initials(), |vertex| {
        let opens = |&to: &VertexId| {
            awaited[to] = awaited[to].saturating_sub(1);
            chart.vertices[to].kind != VertexKind::Join || awaited[to] == 0
        };
        let targets: Vec<_> = chart.outgoing(vertex).map(|transition| transition.to).filter(opens).collect();
        targets.into_iter().chain(chart.implied(vertex))
    })
}

fn why_never_joins(chart: &Chart, join: VertexId, reached: &[bool]) -> Option<String> {
    let sources: Vec<VertexId> = chart.incoming(join).map(|transition| transition.from).collect();
    let name = |source: VertexId| {
        let drawn = chart.incoming(source).next().filter(|_| !chart.vertices[source].is_drawn);
        &chart.vertices[drawn.map_or(source, |transition| transition.from)].name
    };
    let mut pairs = sources.iter().enumerate().flat_map(|(at, &a)| sources[..at].iter().map(move |&b| (b, a)));
    if let Some((a, b)) = pairs.find(|&(a, b)| !chart.are_orthogonal(a, b)) {
        return Some(format!(
            "`{}` and `{}` are never active together, as no fork or regions part them",
            name(a),
            name(b)
        ));
    }
    let lost = sources.iter().find(|&&source| !reached[source])?;
    sources
        .iter()
        .any(|&source| reached[source])
        .then(|| format!("it waits for `{}`, which is unreachable", name(*lost)))
}

/// A branch that reaches no join, though the others do or nothing else ends them.
fn stray_branch(chart: &Chart, fork: VertexId) -> Option<&str> {
    let joins = |&target: &VertexId| {
        let reached = chart.flood([target].into_iter(), |at| chart.successors(at).filter(|&to| to != fork));
        chart.vertices.iter().zip(reached).any(|(vertex, reached)| reached && vertex.kind == VertexKind::Join)
    };
    let (joining, stray): (Vec<_>, Vec<_>) = chart.outgoing(fork).map(|transition| transition.to).partition(joins);
    let &first = stray.first()?;
    let is_left_otherwise = chart.lineage(first).skip(1).any(|around| !chart.vertices[around].outgoing.is_empty());
    (!joining.is_empty() || !is_left_otherwise).then(|| chart.vertices[first].name.as_str())
}

/// Two transitions conflict if they leave one vertex on the same call and nothing tells them apart.
fn conflicts(draft: &Draft, files: &Files, found: &mut Vec<Diagnostic>) {
    let chart = &draft.chart;
    let mut seen: HashMap<_, Vec<(usize, Option<String>)>> = HashMap::new();
    for (id, (transition, label)) in chart.transitions.iter().zip(&draft.labels).enumerate() {
        let (source, target) = (&chart.vertices[transition.from], &chart.vertices[transition.to]);
        let is_parallel = source.kind == VertexKind::Fork || target.kind == VertexKind::Join;
        let triggers: Vec<_> = match transition.cause {
            _ if label.prose_guard().is_some() => continue,
            Cause::Call => label.calls.iter().map(|(call, _)| (words(call), outcome_words(call))).collect(),
            Cause::Automatic if !is_parallel => [(String::new(), None)].into(),
            _ => continue,
        };
        let guard = label.guard.as_ref().map(|guard| squeezed(&guard.text));
        for (call, outcome) in triggers {
            let earlier = seen.entry((transition.from, guard.clone(), call)).or_default();
            // A trigger without an outcome fires at entry, before any outcome is known.
            let clashes = |(other, theirs): &&(usize, Option<String>)| {
                *other != id && (theirs.is_none() || outcome.is_none() || *theirs == outcome)
            };
            if let Some(&(other, _)) = earlier.iter().find(clashes) {
                let line = files.locate(chart.transitions[other].span).line;
                let message =
                    format!("this transition conflicts with the one on line {line}: both leave `{}`", source.name);
                let help = String::from("only one is ever taken; tell them apart with guards, arguments or outcomes");
                found.push(Diagnostic::warning(transition.span, message).with_help(help));
            } else {
                earlier.push((id, outcome));
            }
        }
    }
}

/// The same words for calls that match alike.
fn words(call: &CallLabel) -> String {
    let checks: Vec<String> = call.arguments.iter().map(|argument| check_words(&argument.slot)).collect();
    format!("{}.{} {}", call.qualifier.as_ref().map_or("", Text::as_str), Signature::drawn(call), checks.join(","))
}

fn outcome_words(call: &CallLabel) -> Option<String> {
    call.outcome.as_ref().map(|outcome| match outcome {
        Outcome::Returns(slot) => format!("returns {}", check_words(slot)),
        Outcome::Throws(ty) => format!("throws {}", ty.as_ref().map_or("", Text::as_str)),
    })
}

fn check_words(slot: &Wanted) -> String {
    if let Wanted::Equals(text) = slot { squeezed(text) } else { String::new() }
}

fn squeezed(text: &Text) -> String {
    text.text.split_whitespace().collect()
}
