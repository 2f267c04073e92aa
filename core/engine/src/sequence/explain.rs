//! Words a scenario's failure: what was due, what happened, and what led there.

use base::event::{CROWDED, Call};
use base::names::SpecId;
use base::source::Span;
use compile::sequence::graph::{Kind, MessageId, NodeId, Polarity, Specs};
use ocl::{Env, Explanation, Expr, Value};
use report::{Binding, Code, Data, MAKE_EXAMPLE, Note};

use super::alternative::{Alternative, Doubt, InstanceId, Mode};
use super::bounds;
use super::history::Happened;
use super::matcher::{Compared, Failure, Limit};
use super::scenario::{Conclusion, Scenario};
use crate::frame::{CallNumber, Details, Exit, FindingKey, FindingKind, Frame, Step, Timing, blame_unknown, falsehood};
use crate::link::Linkage;

const CHOICE_HELP: [&str; 2] = [
    "if it shows one run, add `seqwatch: example` to it, or list it in the setting `examples`",
    "`seqwatch: when …` says which calls it is about, and `seqwatch: rule` that it is about all",
];

/// The event at which a scenario is judged.
#[derive(Clone, Copy)]
pub(super) enum Occasion<'a> {
    /// With its number.
    Call(&'a Call<'a>, CallNumber),
    Exit(&'a Frame, Exit<'a>),
    Other,
}

/// Files a failure as the scenario's verdict.
pub(super) fn report(
    scenario: &Scenario,
    failure: &Failure,
    alt: Option<&Alternative>,
    occasion: Occasion<'_>,
    step: &mut Step<'_>,
) -> Conclusion {
    let linkage = step.linkage;
    let specs = &linkage.compiled().sequences;
    let explainer = Explainer::new(scenario, alt, occasion, step);
    if alt.is_some_and(|alt| is_of_another_class(failure, alt, linkage)) {
        return Conclusion::Dropped;
    }
    let due = match failure {
        Failure::Missing(due) | Failure::Unclean(due) => Some(*due),
        Failure::Unexpected(fitted) if !explainer.is_forbidden(*fitted) => explainer.due(),
        _ => None,
    };
    if let Some(&Kind::Call(message)) = due.map(|due| &specs.nodes[due].kind)
        && blames_type(message, specs.diagrams[scenario.diagram].spec, step)
    {
        return Conclusion::Unchecked;
    }
    if let Some(&Kind::Call(message)) = due.map(|due| &specs.nodes[due].kind)
        && specs.messages[message].is_choice
    {
        let (spec, made) = (specs.diagrams[scenario.diagram].spec, &specs.messages[message]);
        step.find(
            FindingKey::new(FindingKind::Inconclusive, spec, specs.nodes[made.node].span, Code::Undecided),
            |_| Details {
                message: "the sender makes this object only for some inputs, and the diagram does not say which".into(),
                notes: Vec::from_iter(note("help", CHOICE_HELP.map(String::from).into())),
                ..Details::default()
            },
        );
        return Conclusion::Unchecked;
    }
    // What a mock returns is no fault of the program.
    let is_excused = failure.is_violation()
        && !matches!(failure, Failure::Duration(..))
        && matches!(occasion, Occasion::Exit(frame, _) if linkage.dispatch(frame.dispatch).sequence.is_opaque);
    let may_be_hidden = scenario.round.mocks.may_hide && due.is_some();
    let (kind, ending) = match failure {
        _ if is_excused || may_be_hidden => (FindingKind::Inconclusive, Conclusion::Unchecked),
        _ if failure.is_violation() => (FindingKind::Violation, Conclusion::Violated),
        _ if failure.is_error() => (FindingKind::Error, Conclusion::Unchecked),
        _ => (FindingKind::Inconclusive, Conclusion::Unchecked),
    };
    if let Some((key, details)) =
        scenario.suspect.as_deref().filter(|_| due.is_some() && kind == FindingKind::Violation)
    {
        step.find(*key, |_| details.clone());
        return ending;
    }
    let key = explainer.key(kind, failure);
    let key = if is_excused || may_be_hidden { key.excused_by(Code::Mocked) } else { key };
    step.find(key, |step| {
        let mut details = explainer.describe(failure, &mut Env::new(linkage, step.host));
        details.message.extend(is_excused.then_some(", but a mock or an excluded class answered the call"));
        details.message.extend((may_be_hidden && !is_excused).then_some(", but a mock may have stood in its way"));
        details
    });
    ending
}

/// A violation, worded but not filed.
pub(super) fn word_violation(
    scenario: &Scenario,
    failure: &Failure,
    alt: &Alternative,
    occasion: Occasion<'_>,
    step: &mut Step<'_>,
) -> (FindingKey, Details) {
    let linkage = step.linkage;
    let explainer = Explainer::new(scenario, Some(alt), occasion, step);
    (explainer.key(FindingKind::Violation, failure), explainer.describe(failure, &mut Env::new(linkage, step.host)))
}

/// What happened in place of the arrow that was due.
pub(super) fn what_came(
    scenario: &Scenario,
    failure: &Failure,
    alt: &Alternative,
    occasion: Occasion<'_>,
    step: &mut Step<'_>,
) -> String {
    let linkage = step.linkage;
    let explainer = Explainer::new(scenario, Some(alt), occasion, step);
    match failure {
        Failure::Missing(_) => explainer.event(),
        Failure::Fault(fault) => fault.redacted_message().into(),
        _ => explainer.headline(failure, &mut Env::new(linkage, step.host), &mut Details::default()).0,
    }
}

/// Whether the arrow that was due goes from a class to its subclass, and the sender is an object of another subclass.
/// The diagram of a template method is drawn for one of them, and says nothing of the others.
pub(super) fn is_of_another_class(failure: &Failure, alt: &Alternative, linkage: &Linkage) -> bool {
    let specs = &linkage.compiled().sequences;
    matches!(failure, Failure::Missing(_) | Failure::Unexpected(_))
        && alt.leaves().map(|strand| &alt.strands[strand]).any(|strand| {
            let Kind::Call(message) = specs.nodes[strand.node].kind else { return false };
            let message = &specs.messages[message];
            let sender = message
                .from
                .filter(|_| message.is_template)
                .and_then(|from| alt.slots(strand.instance)[from].as_object());
            let receiver = specs.diagrams[message.diagram].lifelines[message.to].ty;
            sender.zip(receiver).is_some_and(|(sender, ty)| !linkage.types.covers(ty, sender.ty))
        })
}

/// Files an error, not a violation, if a message that did not come is to a type that does not exist.
pub(super) fn blames_type(message: MessageId, spec: SpecId, step: &mut Step<'_>) -> bool {
    let specs = &step.linkage.compiled().sequences;
    let message = &specs.messages[message];
    let details =
        specs.diagrams[message.diagram].lifelines[message.to].ty.and_then(|ty| blame_unknown(step.linkage, ty));
    let key = FindingKey::new(FindingKind::Error, spec, specs.nodes[message.node].span, Code::UnknownType);
    details.map(|details| step.find(key, |_| details)).is_some()
}

pub(super) fn note(title: &str, lines: Vec<String>) -> Option<Note> {
    (!lines.is_empty()).then(|| Note::new(title, lines))
}

/// An instance's lifelines, and its variables, as far as they are set.
pub(super) fn bindings(specs: &Specs, alt: &Alternative, instance: InstanceId, env: &mut Env<'_>) -> [Vec<Binding>; 2] {
    let (diagram, slots) = (&specs.diagrams[alt.instances[instance].diagram], alt.slots(instance));
    let lifelines = diagram.lifelines.iter().map(|lifeline| &lifeline.role).zip(slots);
    let variables = diagram.variables.iter().zip(slots).skip(diagram.lifelines.len());
    let variables = variables.filter_map(|(variable, value)| Some((variable.name.as_ref()?, value)));
    [Vec::from_iter(lifelines), variables.collect()].map(|named| {
        let set = named.into_iter().filter(|(_, value)| **value != Value::Null);
        set.map(|(name, value)| (name.clone(), env.show(value)).into()).collect()
    })
}

/// A note for each of those lists.
pub(super) fn state(bindings: &[Vec<Binding>; 2]) -> impl Iterator<Item = Note> {
    ["lifelines", "variables"].into_iter().zip(bindings).filter(|(_, list)| !list.is_empty()).map(|(title, list)| {
        let pairs = Vec::from_iter(list.iter().map(|Binding { name, value }| format!("{name} = {value}")));
        Note::new(title, [pairs.join(", ")])
    })
}

pub(super) fn limit(linkage: &Linkage, limit: Limit) -> String {
    let limits = &linkage.compiled().limits;
    let (what, name, number) = match limit {
        Limit::Alternatives => ("alternatives are alive in a scenario", "alternatives", limits.alternatives),
        Limit::Scenarios => ("scenarios are open on a thread", "scenarios", limits.scenarios),
        Limit::Refs => ("`ref`s are open in a scenario", "scenarios", limits.scenarios),
        Limit::Undecided => {
            return "too many asynchronous messages are due in only some readings of the diagram".into();
        }
        Limit::Patience => return "a query of the diagram kept another thread of the scenario waiting too long".into(),
        Limit::Awaited => ("asynchronous messages are due", "awaited", limits.awaited),
    };
    format!("more {what} than the limit `{name}` ({number}) allows")
}

struct Explainer<'a> {
    linkage: &'a Linkage,
    specs: &'a Specs,
    scenario: &'a Scenario,
    alt: Option<&'a Alternative>,
    occasion: Occasion<'a>,
    names_parent: bool,
}

impl<'a> Explainer<'a> {
    fn new<'s: 'a>(
        scenario: &'a Scenario,
        alt: Option<&'a Alternative>,
        occasion: Occasion<'a>,
        step: &Step<'s>,
    ) -> Self {
        let (linkage, names_parent) = (step.linkage, step.ledger.context.parent.is_some());
        Self { linkage, specs: &linkage.compiled().sequences, scenario, alt, occasion, names_parent }
    }

    fn key(&self, kind: FindingKind, failure: &Failure) -> FindingKey {
        let (span, code) = self.place(failure);
        let key = FindingKey::new(kind, self.specs.diagrams[self.scenario.diagram].spec, span, code);
        let key = match self.occasion {
            // The same violation may be found at a tick.
            _ if matches!(failure, Failure::Duration(..)) => key,
            Occasion::Call(call, _) if kind == FindingKind::Violation => key.at(call.method, call.place),
            Occasion::Exit(frame, _) if kind == FindingKind::Violation => key.at(frame.method, None),
            _ => key,
        };
        let chosen = self.scenario.history.chosen(self.specs).filter(|_| kind == FindingKind::Violation);
        chosen.map_or(key, |(_, method)| key.at(method, key.place))
    }

    /// What the finding points at, and its code.
    fn place(&self, failure: &Failure) -> (Span, Code) {
        let program = self.linkage.compiled();
        let node = |node: NodeId| self.specs.nodes[node].span;
        let guard = |guard: usize| self.specs.guards[guard].condition.span;
        match failure {
            Failure::Missing(due) => (node(*due), Code::MissingCall),
            Failure::Unexpected(fitted) if self.is_forbidden(*fitted) => {
                (node(self.specs.messages[*fitted].node), Code::ForbiddenCall)
            }
            Failure::Unexpected(fitted) => {
                (node(self.due().unwrap_or(self.specs.messages[*fitted].node)), Code::UnexpectedCall)
            }
            Failure::Early(finally) => {
                (node(self.due().unwrap_or(self.specs.finallys[*finally].nodes.start)), Code::UnexpectedCall)
            }
            Failure::Unclean(due) => (node(*due), Code::MissingCall),
            Failure::Value { span, .. } => {
                let signed = Span { start: span.start.saturating_sub(1), ..*span };
                (if program.files.slice(signed).starts_with('=') { signed } else { *span }, Code::WrongValue)
            }
            Failure::NoException(span) => (*span, Code::MissingException),
            Failure::Guard(id, _) => (guard(*id), Code::FalseGuard),
            Failure::Passed(id, _) => (guard(*id), Code::SkippedBranch),
            Failure::Unsure(id) => (guard(*id), Code::NotRecorded),
            Failure::Invariant(at, _) => (node(*at), Code::Invariant),
            Failure::Assertion(span, _) => (*span, Code::Assertion),
            Failure::Forbidden(at) => (node(*at), Code::ForbiddenCall),
            Failure::Fault(fault) => (fault.span(), FindingKind::of_fault(fault).1),
            Failure::Aliased { span, .. } => (*span, Code::Undecided),
            Failure::Thrown(at) => (node(*at), Code::UndrawnException),
            Failure::Mocked => (node(self.alt.map_or(0, |alt| alt.status.first_skipped)), Code::Mocked),
            Failure::Unfinished(at) | Failure::Outlasted(at) => (node(*at), Code::Unfinished),
            Failure::Raced(message) => (node(self.specs.messages[*message].node), Code::Undecided),
            Failure::Duration(id, Timing::Early(_)) => (self.specs.constraints[*id].bounds.span, Code::TooEarly),
            Failure::Duration(id, _) => (self.specs.constraints[*id].bounds.span, Code::TooLate),
            Failure::Doubt(Doubt::Untimed(id)) => (self.specs.constraints[*id].bounds.span, Code::NotRecorded),
            Failure::Doubt(Doubt::Crowded(id)) => (self.specs.constraints[*id].bounds.span, Code::Undecided),
            Failure::Doubt(Doubt::Ignored(message)) => (node(self.specs.messages[*message].node), Code::Undecided),
            Failure::Limit(_) => (program.spec(self.specs.diagrams[self.scenario.diagram].spec).span, Code::Limit),
        }
    }

    fn describe(&self, failure: &Failure, env: &mut Env<'_>) -> Details {
        let mut details = Details::default();
        let (message, label) = self.headline(failure, env, &mut details);
        let Details { redacted_message, mut notes, mut data, .. } = details;
        if !failure.is_violation() && !failure.is_error() {
            return Details { message, redacted_message, label, ..Details::default() };
        }
        if let Failure::Missing(_) | Failure::Unexpected(_) | Failure::Early(_) | Failure::Unclean(_) = failure {
            let due = self.all_due();
            notes.extend((due.len() > 1).then(|| Note::plain("due", due.iter().map(|&node| self.source(node)))));
            let due = if due.is_empty() { Vec::from_iter(self.due()) } else { due };
            let is_forbidden = matches!(failure, Failure::Unexpected(fitted) if self.is_forbidden(*fitted));
            data.expected = due.into_iter().filter(|_| !is_forbidden).map(|node| self.name(node)).collect();
            notes.extend(self.scenario.indirect.as_ref().and_then(|(message, call)| {
                let place = call.place.and_then(|place| self.linkage.place(place));
                let place = place.map(|place| format!(" at {place}")).unwrap_or_default();
                let line = self.line(self.specs.messages[*message].node);
                let hint = format!("to allow that, start the label on line {line} with `<<indirect>>`");
                note("help", vec![format!("{} was called{place}, but indirectly", call.show(self.linkage, env)), hint])
            }));
        }
        if matches!(failure, Failure::Missing(_)) && self.scenario.has_tasks && self.scenario.out_of_turn.is_none() {
            notes.extend(note(
                "help",
                vec!["a call that a task makes after its scenario's return is drawn with `->>`".into()],
            ));
        }
        data.actual.get_or_insert_with(|| self.event());
        if let Occasion::Call(call, number) = self.occasion {
            let call = Happened::new(call, number, Vec::new());
            let place = call.place.and_then(|place| self.linkage.place(place));
            let place = place.map(|place| format!(" at {place}")).unwrap_or_default();
            notes.extend(note("the call", vec![format!("{}{place}", call.show(self.linkage, env))]));
        }
        notes.extend(note("so far", self.scenario.history.lines(self.linkage, env)));
        let out_of_turn = self.scenario.out_of_turn.iter().map(|call| call.show(self.linkage, env));
        notes.extend(note("out of turn", out_of_turn.collect()));
        if let Some(alt) = self.alt {
            let instance = match failure {
                Failure::Guard(_, instance) | Failure::Passed(_, instance) | Failure::Invariant(_, instance) => {
                    *instance
                }
                _ => alt.strands[alt.strands.len() - 1].instance,
            };
            let bindings = bindings(self.specs, alt, instance, env);
            notes.extend(state(&bindings));
            data.bindings = bindings.concat();
            let refs = std::iter::successors(alt.instances[instance].caller, |&(outer, _)| alt.instances[outer].caller);
            let refs = refs.take(8).map(|(_, node)| self.source(node));
            notes.extend(Some(Note::plain("inside", refs)).filter(|note| !note.lines.is_empty()));
        }
        let diagram = &self.specs.diagrams[self.scenario.diagram];
        if diagram.is_example {
            notes.extend(note("example", vec!["this scenario began with the very values that are drawn".into()]));
        } else if diagram.may_be_example && failure.is_violation() {
            notes.extend(note("help", vec![format!("the diagram is read as a rule. {MAKE_EXAMPLE}")]));
        }
        let within = self.scenario.history.first().map(|call| call.method);
        Details { message, redacted_message, label, notes, data, within, ..Details::default() }
    }

    /// The message and the label. It adds to the details what only this kind of failure has.
    fn headline(&self, failure: &Failure, env: &mut Env<'_>, details: &mut Details) -> (String, Option<String>) {
        let Details { redacted_message, notes, data, .. } = details;
        let (event, was_due) = (self.event(), Some(String::from("this was due")));
        if let (Failure::Unexpected(fitted), Some(alt)) = (failure, self.alt)
            && let Some(most) = bounds::exceeded(self.specs, alt, *fitted)
        {
            let label = if self.due().is_some() { "this was due" } else { "this was not due" };
            return (format!("{event} once too often: the loop's upper bound is {most}"), Some(label.into()));
        }
        let was_due_after = |due: NodeId| {
            let shortfall = self.alt.and_then(|alt| bounds::shortfall(self.specs, alt, due)).unwrap_or_default();
            format!("{event} while {} was due{shortfall}", self.name(due))
        };
        if let (Failure::Missing(_) | Failure::Unexpected(_), Some(help)) = (failure, self.callback(failure)) {
            let open = self.alt.and_then(|alt| alt.open.last()).map(|call| self.specs.arrow(call.message));
            // A call that names its parent may run beside the open one, and then it is no callback.
            notes.extend(note("help", vec![help]).filter(|_| !self.names_parent));
            return (
                format!("{event} before {} returned", open.unwrap_or_default()),
                Some("this was not due yet".into()),
            );
        }
        let mut explain = |condition: Span, explanation: Explanation| {
            notes.extend(note("values", explanation.facts()));
            *data = falsehood(condition, &explanation, self.linkage);
            Some(explanation.label)
        };
        let mut condition = |condition: &Expr, instance: InstanceId| {
            self.alt.and_then(|alt| explain(condition.span, env.explain(condition, alt.slots(instance))))
        };
        match failure {
            Failure::Missing(due) => (was_due_after(*due), was_due),
            Failure::Unexpected(fitted) if !self.is_forbidden(*fitted) => match self.due() {
                Some(due) if due == self.specs.messages[*fitted].node => {
                    let open = self.alt.and_then(|alt| alt.open.last()).map(|call| self.specs.arrow(call.message));
                    (
                        format!("{event} before {} returned", open.unwrap_or_default()),
                        Some("this was not due yet".into()),
                    )
                }
                Some(due) => (was_due_after(due), was_due),
                None => (format!("{event} out of turn"), Some("this was not due".into())),
            },
            Failure::Unexpected(_) | Failure::Forbidden(_) => {
                (format!("{event}, which must not happen"), Some("this is in a `neg`".into()))
            }
            Failure::Early(_) => {
                let due = self.due().map_or("more".into(), |due| self.name(due));
                (format!("the `finally` started while {due} was due, and then {event} normally"), was_due)
            }
            Failure::Unclean(due) => (format!("{event} while {} in the `finally` was due", self.name(*due)), was_due),
            Failure::Value { of, expected, got, .. } => {
                let message = match of {
                    Compared::Argument(id) => format!("{} got the wrong argument", self.specs.arrow(*id)),
                    Compared::Result(id) => format!("{} returned the wrong value", self.specs.arrow(*id)),
                    Compared::Ref => "a `ref` has the wrong result".into(),
                };
                let (expected, got) = (env.show(expected), env.show(got));
                *data = Data::comparing([expected.clone()], &got);
                (message, Some(format!("expected {expected}, got {got}")))
            }
            Failure::NoException(span) => {
                data.expected.push(self.linkage.compiled().files.words(*span));
                (format!("{event} normally"), Some("an exception was due".into()))
            }
            Failure::Guard(guard, instance) => (
                format!("{event} although its guard is false"),
                condition(&self.specs.guards[*guard].condition, *instance),
            ),
            Failure::Passed(guard, instance) => {
                let guard = &self.specs.guards[*guard];
                condition(&guard.condition, *instance);
                let first = (guard.operand..self.specs.nodes.len()).find(|&node| self.is_event(node));
                let skipped = first.map_or("an operand".into(), |node| self.name(node));
                (data.expected, data.actual) = (vec![skipped.clone()], None);
                (format!("{skipped} was skipped although its guard is true"), Some(format!("true when {event}")))
            }
            Failure::Invariant(node, instance) => {
                let label = match &self.specs.nodes[*node].kind {
                    Kind::Invariant(invariant) => condition(&invariant.condition, *instance),
                    _ => None,
                };
                (format!("a state invariant was false when {event}"), label)
            }
            Failure::Assertion(span, explanation) => {
                (format!("an assertion failed after {event}"), explain(*span, explanation.clone()))
            }
            Failure::Fault(fault) => {
                notes.extend(note("help", fault.help().map(String::from).into_iter().collect()));
                *redacted_message = Some(fault.redacted_message().into());
                (fault.message().into(), None)
            }
            Failure::Aliased { instance, lifelines, .. } => {
                let diagram = self.alt.map_or(self.scenario.diagram, |alt| alt.instances[*instance].diagram);
                let [one, other] = lifelines.map(|id| &self.specs.diagrams[diagram].lifelines[id].role);
                (format!("`{one}` and `{other}` would be the same object"), None)
            }
            Failure::Unsure(_) => ("it is not recorded whether this guard was true on arrival".into(), None),
            Failure::Thrown(node) => (format!("{} ended in an exception that is not drawn", self.name(*node)), None),
            Failure::Mocked if let Some(alt) = self.alt.filter(|alt| alt.status.is_assumed) => {
                let due = self.name(alt.status.first_skipped);
                (format!("{due} did not come, but a mock may have stood in its way"), None)
            }
            Failure::Mocked => ("a mock or an excluded class answered the call above it".into(), None),
            Failure::Unfinished(due) => (format!("the scenario was left open while {} was due", self.name(*due)), None),
            Failure::Outlasted(call) => {
                (format!("{} outlasted its caller, which a diagram cannot draw", self.name(*call)), None)
            }
            Failure::Raced(id) => (
                format!(
                    "a task called {} before the call above it had returned; draw it with `->>`",
                    self.specs.arrow(*id)
                ),
                None,
            ),
            Failure::Duration(id, timing) => {
                let (_, found) = timing.violation(&self.scenario.history.bounds(*id, self.linkage)).unwrap_or_default();
                *data = found.data;
                (found.message, found.label)
            }
            Failure::Doubt(Doubt::Untimed(_)) => {
                ("the events have no times, so this duration could not be checked".into(), None)
            }
            Failure::Doubt(Doubt::Crowded(_)) => (format!("whether this was in time is not known, as {CROWDED}"), None),
            Failure::Doubt(Doubt::Ignored(id)) => {
                let call = self.specs.arrow(*id);
                (
                    format!("a task's call of {call} failed its checks, and it may have been work in the background"),
                    None,
                )
            }
            Failure::Limit(exceeded) => (limit(self.linkage, *exceeded), None),
        }
    }

    /// Advice, if the call that was due next came from inside its sender's previous call, as a callback does.
    fn callback(&self, failure: &Failure) -> Option<String> {
        let due = if let Failure::Missing(due) = failure { *due } else { self.due()? };
        let (Occasion::Call(call, _), &Kind::Call(due)) = (self.occasion, &self.specs.nodes[due].kind) else {
            return None;
        };
        let (due, open) = (&self.specs.messages[due], &self.specs.messages[self.alt?.open.last()?.message]);
        let from =
            due.from.filter(|&from| open.from == Some(from) && open.to != from && open.diagram == due.diagram)?;
        let role = |lifeline: usize| &self.specs.diagrams[due.diagram].lifelines[lifeline].role;
        let help =
            format!("if that is meant, draw the way back above it: `{} -> {} : calls back`", role(open.to), role(from));
        due.signature.selects(&self.linkage.types, call.target(), call.method).then_some(help)
    }

    /// `Authorizer.verify was called`.
    fn event(&self) -> String {
        let (method, receiver, verb) = match self.occasion {
            Occasion::Call(call, _) => (call.method, call.receiver, "was called"),
            Occasion::Exit(frame, Exit::Return(_)) => (frame.method, frame.receiver, "returned"),
            Occasion::Exit(frame, Exit::Throw(_)) => (frame.method, frame.receiver, "threw"),
            Occasion::Other => return "the scenario ended".into(),
        };
        let ty = self.linkage.types.type_label(receiver.map_or(method.owner, |receiver| receiver.ty));
        format!("{ty}.{} {verb}", self.linkage.types.method(method).name)
    }

    fn name(&self, node: NodeId) -> String {
        match &self.specs.nodes[node].kind {
            Kind::Call(message) => self.specs.arrow(*message),
            Kind::Return(reply) => format!("the return of {}", self.specs.arrow(reply.answers)),
            Kind::Post(post) => self.name(post.call),
            Kind::Ref(_) => format!("the `ref` on line {}", self.line(node)),
            Kind::End => "the return of its call".into(),
            _ => format!("line {}", self.line(node)),
        }
    }

    fn is_event(&self, node: NodeId) -> bool {
        matches!(self.specs.nodes[node].kind, Kind::Call(_) | Kind::Return(_) | Kind::Post(_) | Kind::Ref(_))
    }

    fn is_forbidden(&self, message: MessageId) -> bool {
        self.specs.messages[message].polarity == Polarity::Forbidden
    }

    fn waiting<'v>(&'v self, alt: &'v Alternative) -> impl Iterator<Item = NodeId> + 'v {
        alt.callable().map(|strand| alt.strands[strand].node).filter(|&node| self.is_event(node))
    }

    /// The arrow that the failed alternative was waiting for.
    fn due(&self) -> Option<NodeId> {
        self.alt
            .filter(|alt| !matches!(alt.status.mode, Mode::Thrown(_)) || alt.status.detour.is_some())
            .and_then(|alt| self.waiting(alt).next())
    }

    fn all_due(&self) -> Vec<NodeId> {
        let mut nodes: Vec<_> = self.scenario.round.losses.iter().flat_map(|(_, alt)| self.waiting(alt)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    fn line(&self, node: NodeId) -> usize {
        self.linkage.compiled().files.locate(self.specs.nodes[node].span).line
    }

    fn source(&self, node: NodeId) -> String {
        let location = self.linkage.compiled().files.locate(self.specs.nodes[node].span);
        format!("{}:{}: {}", location.file, location.line, location.excerpt.trim())
    }
}
