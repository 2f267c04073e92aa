//! Counts an instance that has ended, and words what went wrong with it.

use base::source::Span;
use compile::activity::diagram::{Diagram, Guard, GuardId};
use compile::activity::graph::{Goal, Role, Search};
use ocl::Env;
use report::{Binding, Code, Data, Note};

use super::advance::{End, Evaluated, Passage, due, passage};
use super::instance::{Alternative, Instance};
use crate::frame::{Details, FindingKey, FindingKind, Step, blame_unknown};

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
    code: Code,
    excuse: Option<Code>,
    details: Details,
}

impl Charge {
    fn new(kind: FindingKind, span: Span, code: Code, message: String, label: Option<String>) -> Self {
        Self { kind, span, code, excuse: None, details: Details { message, label, ..Details::default() } }
    }

    fn with(mut self, data: Data) -> Self {
        self.details.data = data;
        self
    }
}

/// Puts an end into words. It may ask the host, so it comes before the instance's objects are let go.
pub(super) fn charge(
    diagram: &Diagram,
    instance: Option<&Instance>,
    end: &End<'_>,
    step: &mut Step<'_>,
) -> Option<Charge> {
    use FindingKind::{Inconclusive, Violation};

    let mut env = Env::new(step.linkage, step.host);
    let context = &diagram.context;
    let mut charge = match end {
        End::Held(_) => return None,
        End::NoToken(actions) => without_token(diagram, instance?, actions, step),
        End::Differs { call, expected: (expected, span), actual, is_result } => {
            let wanted = env.show(expected);
            let what = if *is_result { "returned the wrong value" } else { "got the wrong argument" };
            let actual = env.show(actual);
            let label = format!("expected {wanted}, got {actual}");
            Charge::new(Violation, *span, Code::WrongValue, format!("{} {what}", call.name), Some(label))
                .with(Data::comparing([wanted], actual))
        }
        End::Returned(call) => Charge::new(
            Violation,
            call.span,
            Code::MissingException,
            format!("{} returned and did not throw", call.name),
            None,
        )
        .with(Data::comparing([step.linkage.compiled().files.words(call.span)], format!("{} returned", call.name))),
        End::Threw(call, thrown) => {
            let word = |thrown: &str| format!("{} threw {thrown}, which is not drawn", call.name);
            let mut charge =
                Charge::new(Inconclusive, call.span, Code::UndrawnException, word(&env.show(thrown)), None);
            charge.details.redacted_message = Some(word("an exception"));
            charge
        }
        End::Fault(fault) => {
            let (kind, code) = FindingKind::of_fault(fault);
            let details =
                Details { label: fault.help().map(String::from), ..Details::of_fault(fault, |why| why.into()) };
            Charge { kind, span: fault.span(), code, excuse: None, details }
        }
        End::Limit(limit) => {
            let message = format!("an instance was given up at the limit `{limit}`");
            Charge::new(Inconclusive, context.span, Code::Limit, message, None)
        }
        End::Cut => {
            let message = "the thread or the run ended while a call of the activity was open".into();
            Charge::new(Inconclusive, context.span, Code::Unfinished, message, None)
        }
    };
    if charge.kind == Violation && instance.is_some_and(|instance| instance.may_have_missed) {
        (charge.kind, charge.excuse) = (Inconclusive, Some(Code::Undecided));
        let why = "a call on another thread fitted several open instances; an `=` check can tell them apart";
        charge.details.notes.push(Note::new("in doubt", [why.into()]));
    }
    if charge.kind == Violation && matches!(end, End::NoToken(_)) && instance.is_some_and(|it| it.has_met_mock) {
        (charge.kind, charge.excuse) = (Inconclusive, Some(Code::Mocked));
        charge.details.message.push_str(", but a mock may have stood in the way of an action");
    }
    if let Some(instance) = instance {
        add_background(&mut charge.details, diagram, instance, step);
    }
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
        Some(Charge { kind, span, code, excuse, details }) => {
            let key = FindingKey::new(kind, diagram.spec, span, code);
            step.find(excuse.map_or(key, |why| key.excused_by(why)), |_| details);
        }
        None => step.pass(diagram.spec),
    }
}

fn without_token(diagram: &Diagram, instance: &Instance, actions: &[usize], step: &mut Step<'_>) -> Charge {
    for due in due(diagram, instance, step).into_iter().map(|action| &diagram.actions[action].call) {
        if let Some(details) = blame_unknown(step.linkage, due.ty) {
            return Charge { kind: FindingKind::Error, span: due.span, code: Code::UnknownType, excuse: None, details };
        }
    }
    let (event, mut code) = match actions.first() {
        Some(&action) => (format!("{} was called", diagram.actions[action].call.name), Code::UnexpectedCall),
        None if instance.outlives => ("the run ended".into(), Code::MissingCall),
        None => (format!("{} returned", diagram.context.name), Code::MissingCall),
    };
    let goals = actions.iter().map(|&action| Goal::Node(diagram.actions[action].node));
    let goals: Vec<Goal> = goals.chain(actions.is_empty().then_some(Goal::End)).collect();
    let files = &step.linkage.compiled().files;
    let drawn = |action: usize| files.words(diagram.actions[action].call.span);
    let mut data = Data::comparing(due(diagram, instance, step).into_iter().map(drawn), &event);
    let (span, message, label) = match obstacle(diagram, instance, &goals, step) {
        Some(Obstacle::Guard(reading, guard, value)) => {
            let (Guard { expr, subject }, values) = (&diagram.guards[guard], &instance.alternatives[reading].values);
            let mut env = Env::new(step.linkage, step.host);
            let facts: String = match subject.as_ref().and_then(|subject| env.evaluate(subject, values).ok()) {
                Some(subject) => format!(" for {}", env.show(&subject)),
                None => {
                    let explanation = env.explain(expr, values);
                    data.values.extend(explanation.values.iter().cloned().map(Into::into));
                    explanation.facts().iter().map(|fact| format!(", {fact}")).collect()
                }
            };
            code = Code::FalseGuard;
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
    Charge::new(FindingKind::Violation, span, code, message, Some(label)).with(data)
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

/// What could have come next, what came so far, and the variables.
fn add_background(details: &mut Details, diagram: &Diagram, instance: &Instance, step: &mut Step<'_>) {
    let linkage = step.linkage;
    let drawn = |action: usize| linkage.compiled().files.slice(diagram.actions[action].call.span);
    let at = |place: Option<_>| {
        place.and_then(|place| linkage.place(place)).map_or(String::new(), |at| format!(", at {at}"))
    };
    let allowed: Vec<String> = due(diagram, instance, step).into_iter().map(|action| drawn(action).into()).collect();
    let so_far =
        instance.history.iter().map(|&(action, place)| diagram.actions[action as usize].call.name.clone() + &at(place));
    let so_far = [diagram.context.name.clone() + &at(instance.place)].into_iter().chain(so_far);
    let values = diagram.variables.iter().zip(&instance.alternatives[0].values).skip(1);
    details
        .data
        .bindings
        .extend(values.map(|(name, value)| (name.clone(), Env::new(linkage, step.host).show(value)).into()));
    details
        .data
        .instance
        .extend(instance.alternatives[0].values[0].as_object().map(|it| linkage.types.object_label(it)));
    let values = details.data.bindings.iter().map(|Binding { name, value }| format!("{name} = {value}"));
    let notes = [Note::plain("allowed", allowed), Note::new("so far", so_far), Note::new("variables", values)];
    details.notes.extend(notes.into_iter().filter(|note| !note.lines.is_empty()));
}
