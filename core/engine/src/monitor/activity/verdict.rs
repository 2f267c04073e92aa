//! Counts an instance that has ended, and words what went wrong with it.

use base::source::Span;
use compile::activity::diagram::{Diagram, Guard, GuardId};
use compile::activity::graph::{Goal, Role, Search};
use ocl::{Env, FaultKind};
use report::Note;

use super::advance::{End, Evaluated, Passage, due, passage};
use super::instance::{Alternative, Instance};
use crate::monitor::{Details, FindingKey, FindingKind, Step, blame_unknown};

/// What stands between the tokens and a goal.
enum Obstacle {
    /// In this reading, the guard has this value.
    Guard(usize, GuardId, bool),
    Action {
        action: usize,
        is_running: bool,
    },
}

/// The part of a finding that depends on how the instance ended.
pub(super) struct Charge {
    kind: FindingKind,
    span: Span,
    reason: &'static str,
    details: Details,
}

impl Charge {
    fn new(kind: FindingKind, span: Span, reason: &'static str, message: String, label: Option<String>) -> Self {
        Self { kind, span, reason, details: Details { message, label, ..Details::default() } }
    }
}

/// Puts an end into words. It may ask the host, so it comes before the instance's objects are let go.
pub(super) fn charge(
    diagram: &Diagram,
    instance: Option<&Instance>,
    end: &End<'_>,
    step: &mut Step<'_>,
) -> Option<Charge> {
    use FindingKind::{Error, Inconclusive, Violation};
    let values = |reading: usize| instance.map_or(&[][..], |instance| &instance.alternatives[reading].values);
    let mut env = Env::new(step.linkage, step.host);
    let context = &diagram.context;
    let mut charge = match end {
        End::Held(_) => return None,
        End::NoToken(actions) => without_token(diagram, instance?, actions, step),
        End::Differs { reading, call, expected, actual, is_result } => {
            let wanted = env.evaluate(expected, values(*reading)).map(|wanted| env.show(&wanted)).unwrap_or_default();
            let what = if *is_result { "returned the wrong value" } else { "got the wrong argument" };
            let label = format!("expected {wanted}, got {}", env.show(actual));
            Charge::new(Violation, expected.span, "differs", format!("{} {what}", call.name), Some(label))
        }
        End::Returned(call) => {
            Charge::new(Violation, call.span, "returned", format!("{} returned and did not throw", call.name), None)
        }
        End::Threw(call, thrown) => {
            let message = format!("{} threw {}, which is not drawn", call.name, env.show(thrown));
            Charge::new(Inconclusive, call.span, "thrown", message, None)
        }
        End::Fault(fault) => {
            let kind = if fault.kind() == FaultKind::NotRecorded { Inconclusive } else { Error };
            Charge::new(kind, fault.span(), "fault", fault.message().into(), fault.help().map(String::from))
        }
        End::Limit(limit) => {
            let message = format!("an instance was given up at the limit `{limit}`");
            Charge::new(Inconclusive, context.span, limit, message, None)
        }
        End::Cut => {
            let message = "the thread or the run ended while a call of the activity was open".into();
            Charge::new(Inconclusive, context.span, "cut", message, None)
        }
    };
    if charge.kind == Violation && instance.is_some_and(|instance| instance.may_have_missed) {
        charge.kind = Inconclusive;
        let why = "a call on another thread fitted several open instances; an `=` check can tell them apart";
        charge.details.notes.push(Note::new("in doubt", [why.into()]));
    }
    if charge.kind == Violation && matches!(end, End::NoToken(_)) && instance.is_some_and(|it| it.has_met_mock) {
        charge.kind = Inconclusive;
        charge.details.message.push_str(", but a mock may have stood in the way of an action");
    }
    charge.details.notes.extend(instance.into_iter().flat_map(|instance| notes(diagram, instance, step)));
    if matches!(end, End::NoToken([])) && instance.is_some_and(|instance| instance.outlives) {
        // The thread that ends the run has nothing to do with it.
        (charge.details.thread, charge.details.stack) = (Some(String::new()), Some(Vec::new()));
    } else if charge.kind != Inconclusive {
        (charge.details.thread, charge.details.stack) = (Some(step.thread_name()), Some(step.stack()));
    }
    Some(charge)
}

pub(super) fn file(diagram: &Diagram, charge: Option<Charge>, step: &mut Step<'_>) {
    match charge {
        Some(Charge { kind, span, reason, details }) => {
            step.find(FindingKey::new(kind, diagram.spec, span, reason), |_| details);
        }
        None => step.pass(diagram.spec),
    }
}

fn without_token(diagram: &Diagram, instance: &Instance, actions: &[usize], step: &mut Step<'_>) -> Charge {
    for due in due(diagram, instance, step).into_iter().map(|action| &diagram.actions[action].call) {
        if let Some(details) = blame_unknown(step.linkage, due.ty) {
            return Charge { kind: FindingKind::Error, span: due.span, reason: "unknown type", details };
        }
    }
    let (event, reason) = match actions.first() {
        Some(&action) => (format!("{} was called", diagram.actions[action].call.name), "early"),
        None if instance.outlives => ("the run ended".into(), "unfinished"),
        None => (format!("{} returned", diagram.context.name), "unfinished"),
    };
    let goals = actions.iter().map(|&action| Goal::Node(diagram.actions[action].node));
    let goals: Vec<Goal> = goals.chain(actions.is_empty().then_some(Goal::End)).collect();
    let (span, message, label) = match obstacle(diagram, instance, &goals, step) {
        Some(Obstacle::Guard(reading, guard, value)) => {
            let (Guard { expr, subject }, values) = (&diagram.guards[guard], &instance.alternatives[reading].values);
            let mut env = Env::new(step.linkage, step.host);
            let facts: String = match subject.as_ref().and_then(|subject| env.evaluate(subject, values).ok()) {
                Some(subject) => format!(" for {}", env.show(&subject)),
                None => env.explain(expr, values).facts.iter().map(|fact| format!(", {fact}")).collect(),
            };
            let message = format!("{event}, but the guard leads elsewhere");
            (expr.span, message, format!("this was {value}{facts}"))
        }
        Some(Obstacle::Action { action, is_running }) => {
            let due = &diagram.actions[action].call;
            let label = if is_running { "this had not returned" } else { "this was due" };
            (due.span, format!("{event} before {}", due.name), label.into())
        }
        None => match actions.first() {
            Some(&action) => {
                (diagram.actions[action].call.span, format!("{event} out of turn"), "no token can come here".into())
            }
            None => (diagram.context.span, format!("{event} before a final node"), "no token can come to one".into()),
        },
    };
    Charge::new(FindingKind::Violation, span, reason, message, Some(label))
}

/// Tries ever looser searches, so that the least that would have had to be different is what gets the blame.
fn obstacle(diagram: &Diagram, instance: &Instance, goals: &[Goal], step: &mut Step<'_>) -> Option<Obstacle> {
    let tries = [(false, false), (true, true), (true, false)].into_iter().flat_map(|(skips, heeds_guards)| {
        let readings = 0..instance.alternatives.len();
        readings.flat_map(move |reading| goals.iter().map(move |&goal| (skips, heeds_guards, reading, goal)))
    });
    let mut first = |(skips, heeds_guards, reading, goal): (bool, bool, usize, Goal)| {
        let from: &Alternative = &instance.alternatives[reading];
        let (steps, mut evaluated) = (step.linkage.compiled().limits.steps, Evaluated::new());
        // A running action gives its token back, and so shows as the action that is due.
        let mut tokens = from.tokens.clone();
        let running = from.running.iter().map(|&(action, _)| &diagram.graph.nodes[diagram.actions[action].node]);
        tokens.extend(running.filter_map(|node| node.incoming.first().copied()));
        tokens.sort_unstable();
        let mut is_open =
            |edge| !heeds_guards || !matches!(passage(diagram, edge, from, &mut evaluated, step), Passage::Closed(..));
        let search = Search::new(&diagram.graph, steps, &mut is_open);
        let route = if skips { search.skipping_actions() } else { search }.routes(goal, &tokens).ok()?.pop()?;
        route.edges.iter().find_map(|&edge| {
            let node = diagram.graph.target(edge);
            match (passage(diagram, edge, from, &mut evaluated, step), diagram.graph.nodes[node].role) {
                (Passage::Closed(guard, value), _) => Some(Obstacle::Guard(reading, guard, value)),
                (_, Role::Action(action)) if goal != Goal::Node(node) => {
                    let is_running = from.running.iter().any(|&(running, _)| running == action);
                    Some(Obstacle::Action { action, is_running })
                }
                _ => None,
            }
        })
    };
    tries.into_iter().find_map(&mut first).or_else(|| match goals {
        // The action lies behind the tokens, so what is due is what stands before the end.
        [Goal::Node(_), ..] => obstacle(diagram, instance, &[Goal::End], step).map(|obstacle| match obstacle {
            Obstacle::Action { action, .. } => Some(Obstacle::Action { action, is_running: false }),
            Obstacle::Guard(..) => None,
        })?,
        _ => None,
    })
}

fn notes(diagram: &Diagram, instance: &Instance, step: &mut Step<'_>) -> Vec<Note> {
    let linkage = step.linkage;
    let drawn = |action: usize| linkage.compiled().files.slice(diagram.actions[action].call.span);
    let at = |place: Option<_>| {
        place.and_then(|place| linkage.place(place)).map_or(String::new(), |at| format!(", at {at}"))
    };
    let allowed: Vec<String> = due(diagram, instance, step).into_iter().map(|action| drawn(action).into()).collect();
    let so_far =
        instance.history.iter().map(|&(action, place)| diagram.actions[action as usize].call.name.clone() + &at(place));
    let so_far = [diagram.context.name.clone() + &at(instance.place)].into_iter().chain(so_far).collect();
    let values = diagram.variables.iter().zip(&instance.alternatives[0].values).skip(1);
    let values = values.map(|(name, value)| format!("{name} = {}", Env::new(linkage, step.host).show(value))).collect();
    let notes = [("allowed", allowed), ("so far", so_far), ("variables", values)];
    notes.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(title, lines)| Note::new(title, lines)).collect()
}
