//! What went wrong in a call on an instance, and the words for it.

use base::event::Sender;
use base::source::Span;
use compile::state::{Cause, Machine, TriggerId, VertexId};
use ocl::{Env, Explanation, Fault, Value};
use report::{Blame, Code, Data, Note, REDACTED};

use super::delivery::Delivery;
use super::doubt::Why;
use super::instance::Instance;
use super::overlap::Arrival;
use super::words;
use crate::frame::{Details, FindingKey, FindingKind, falsehood};
use crate::link::state::Part;
use crate::stepper::{CallOutcome, Stop};

#[derive(Clone)]
pub(super) struct Deviation {
    pub kind: DeviationKind,
    /// As it was at the time.
    pub instance: Instance,
}

#[derive(Clone)]
pub(super) enum DeviationKind {
    /// No transition is enabled. With it, why not each that the state has for the call, and who is to blame if known.
    Refused(Vec<(TriggerId, String)>, Option<Blame>),
    Invariant(VertexId, Explanation),
    /// An invariant could not be evaluated.
    Unchecked(Fault),
    Assertion(Span, Explanation),
    Stopped(Stop),
}

impl Deviation {
    /// Whether the call was left without a transition.
    pub fn is_refusal(&self) -> bool {
        matches!(self.kind, DeviationKind::Refused(..) | DeviationKind::Stopped(Stop::NoBranch(_)))
    }

    /// Whether the call or the object was found wrong, and not the spec or what is known.
    pub fn is_violation(&self) -> bool {
        self.is_refusal() || matches!(self.kind, DeviationKind::Invariant(..) | DeviationKind::Assertion(..))
    }

    /// Whether a call that overlapped this one could be its cause, although the instance is in no doubt. Calls that the
    /// instance counts put it in doubt by themselves, unless their order cannot matter.
    pub fn depends_on_order(&self, arrival: Arrival) -> bool {
        !arrival.is_counted() || !matches!(&self.kind, DeviationKind::Refused(reasons, _) if reasons.is_empty())
    }
}

impl Delivery<'_, '_> {
    /// Leaves the call's refusal to an alike call that is still open, or takes over one that was left.
    #[inline]
    pub fn settle_refusal(&self, instance: &mut Instance, deviations: &mut Vec<Deviation>, is_refused: bool) {
        match (is_refused, instance.overlap.settle_refusal(self.part, is_refused, instance.version)) {
            (true, false) => deviations.retain(|deviation| !deviation.is_refusal()),
            (false, true) => {
                // A call that never ended may have been blocked, as it should.
                if self.ending.is_none() {
                    instance.doubt_everything(Why::Overlap);
                }
                deviations
                    .push(Deviation { kind: DeviationKind::Refused(Vec::new(), None), instance: instance.clone() });
            }
            _ => {}
        }
    }

    pub fn is_blameless(&mut self) -> bool {
        // An object that calls itself is inside one of its own methods, so this is not the thread's outermost call.
        matches!(self.call.sender, Sender::Object(sender) if Some(sender) == self.call.frame.receiver)
            || self.is_exempt()
    }

    /// With an `excuse`, the finding is inconclusive.
    pub fn report(&mut self, deviation: &Deviation, excuse: Option<Why>) {
        let (machine, frame, instance) = (self.machine, self.call.frame, &deviation.instance);
        let (kind, span, code) = match &deviation.kind {
            DeviationKind::Refused(reasons, blame) => {
                let span = machine.chart.vertices[self.refusing(instance, reasons)].span;
                (FindingKind::Violation, span, if blame.is_some() { Code::WrongValue } else { Code::RefusedCall })
            }
            DeviationKind::Invariant(_, explanation) => (FindingKind::Violation, explanation.span, Code::Invariant),
            DeviationKind::Assertion(span, _) => (FindingKind::Violation, *span, Code::Assertion),
            DeviationKind::Stopped(Stop::NoBranch(choice)) => {
                (FindingKind::Violation, machine.chart.vertices[*choice].span, Code::NoBranch)
            }
            DeviationKind::Stopped(Stop::Undecided(span)) => (FindingKind::Inconclusive, *span, Code::Undecided),
            DeviationKind::Stopped(Stop::Endless(span)) => (FindingKind::Error, *span, Code::Endless),
            DeviationKind::Stopped(Stop::Fault(fault)) | DeviationKind::Unchecked(fault) => {
                let (kind, code) = FindingKind::of_fault(fault);
                (kind, fault.span(), code)
            }
        };
        if kind == FindingKind::Violation && self.is_blameless() {
            return;
        }
        let excuse = excuse.filter(|_| !matches!(deviation.kind, DeviationKind::Stopped(Stop::Undecided(_))));
        let key = match excuse.is_some() {
            true => FindingKey::new(FindingKind::Inconclusive, machine.spec, span, Code::UncertainState),
            false => FindingKey::new(kind, machine.spec, span, code).at(frame.method, frame.place),
        };
        if matches!(self.ending, Some(CallOutcome::Threw(_))) && self.step.counts_as_expected(&key) {
            return;
        }
        let (part, arguments, ending, thread) = (self.part, self.arguments, self.ending, self.thread);
        self.step.find(key, |step| {
            let (linkage, env) = (step.linkage, &mut Env::new(step.linkage, step.host));
            let arguments: Vec<_> = arguments
                .iter()
                .map(|it| if matches!(it, Value::Unknown) { "_".into() } else { env.show(it) })
                .collect();
            let receiver = frame.receiver.map_or_else(
                || linkage.types.type_label(frame.method.owner).into(),
                |it| linkage.types.object_label(it),
            );
            let method = format!("{receiver}.{}", linkage.types.method(frame.method).name);
            let call = format!("{method}({})", arguments.join(", "));
            let mut details = describe(deviation, machine, part, &call);
            let hidden = if arguments.is_empty() { "" } else { REDACTED };
            let redacted = describe(deviation, machine, part, &format!("{method}({hidden})")).message;
            details.redacted_message = Some(redacted + excuse.map_or("", Why::words));
            details.data = match &deviation.kind {
                DeviationKind::Refused(..) => Data::comparing(words::triggers(&instance.now, machine), call),
                DeviationKind::Invariant(_, why) | DeviationKind::Assertion(_, why) => {
                    falsehood(why.span, why, linkage)
                }
                _ => Data::comparing([], call),
            };
            words::identify(&mut details.data, instance, machine, linkage);
            details.notes.extend(words::background(instance, machine, linkage));
            let others = instance.doubt.as_ref().and_then(|doubt| doubt.states()).filter(|states| states.len() > 1);
            match (excuse, others) {
                (Some(why), _) => details.message += why.words(),
                (None, Some(states)) => details.notes.push(words::possible(states, &machine.chart)),
                (None, None) => {}
            }
            if ending.is_none() {
                // The thread is gone, and the stack with it.
                let place = frame.place.and_then(|place| linkage.place(place));
                (details.thread, details.stack) =
                    (Some(thread.to_string()), Some(place.map(String::from).into_iter().collect()));
            }
            details
        });
    }

    /// Of the innermost active states, the one that has most to do with the call.
    fn refusing(&self, instance: &Instance, reasons: &[(TriggerId, String)]) -> VertexId {
        let (machine, chart) = (self.machine, &self.machine.chart);
        let source = |&id: &TriggerId| machine.triggers[id].source;
        let nearness = |&state: &VertexId| {
            let has_trigger = reasons.iter().any(|(id, _)| chart.lineage(state).any(|around| around == source(id)));
            let shares = |around: VertexId| {
                self.part.triggers.iter().any(|id| chart.encloses(Some(chart.vertices[around].region), source(id)))
            };
            (!has_trigger, chart.lineage(state).position(shares).unwrap_or(usize::MAX))
        };
        instance.now.innermost(chart).min_by_key(nearness).unwrap_or_default()
    }
}

fn describe(deviation: &Deviation, machine: &Machine, part: &Part, call: &str) -> Details {
    let (chart, now) = (&machine.chart, &deviation.instance.now);
    let state = words::state(now, chart);
    let values = |explanation: &Explanation| Note::new("values", explanation.facts());
    let (message, label, note) = match &deviation.kind {
        DeviationKind::Refused(reasons, _) => {
            let defers = |&id: &TriggerId| {
                let trigger = &machine.triggers[id];
                now.is_active(chart, trigger.source) && chart.transitions[trigger.transition].cause == Cause::Deferral
            };
            let should_block = reasons.is_empty() && part.triggers.iter().any(defers);
            let verb = if should_block { "should have blocked" } else { "is not allowed" };
            let lines = reasons.iter().map(|(id, reason)| format!("{}: {reason}", machine.triggers[*id].text));
            let label = format!("allowed here: {}", words::allowed(now, machine));
            (format!("{call} {verb} in {state}"), Some(label), Some(Note::new("not enabled", lines)))
        }
        DeviationKind::Invariant(state, explanation) => {
            let message = format!("the invariant of {} does not hold after {call}", chart.vertices[*state].name);
            (message, Some(explanation.label.clone()), Some(values(explanation)))
        }
        DeviationKind::Assertion(_, explanation) => {
            (format!("an assertion failed at {call}"), Some(explanation.label.clone()), Some(values(explanation)))
        }
        DeviationKind::Stopped(Stop::NoBranch(choice)) => {
            (format!("no branch of {} is enabled after {call} in {state}", chart.vertices[*choice].name), None, None)
        }
        DeviationKind::Stopped(Stop::Undecided(_)) => {
            (format!("where {call} leads from {state} depends on prose, or on a value that is not known"), None, None)
        }
        DeviationKind::Stopped(Stop::Endless(_)) => {
            (format!("transitions without a trigger go round for ever after {call}"), None, None)
        }
        DeviationKind::Stopped(Stop::Fault(fault)) | DeviationKind::Unchecked(fault) => {
            let help = Note::new("help", fault.help().map(String::from));
            (format!("{call} could not be checked in {state}"), Some(fault.message().into()), Some(help))
        }
    };
    Details {
        message,
        label,
        notes: note.filter(|note| !note.lines.is_empty()).into_iter().collect(),
        blame: if let DeviationKind::Refused(_, blame) = deviation.kind { blame } else { None },
        ..Details::default()
    }
}
