//! Puts a clause's failure into words.

use base::types::{MethodKind, TypeId};
use compile::contract::{Clause, Test, When};
use ocl::{FaultKind, Value};
use report::{Blame, Note};

use super::judge::{Doubt, Judge, Moment, Outcome};
use crate::frame::{Details, Step, falsehood};
use crate::link::Linkage;
use crate::link::contract::Check;

impl Judge<'_> {
    /// A violation, or an error.
    pub fn word_failure(&self, check: &Check, outcome: &Outcome, others: &[&Check], step: &mut Step<'_>) -> Details {
        let linkage = step.linkage;
        let clause = self.clause(check, step);
        let (title, method) = (&clause.title, self.method(linkage));
        let mut details = self.explain(check, step);
        details.notes.insert(0, self.call(linkage));
        if let Err(fault) = outcome {
            let Details { message, redacted_message, .. } =
                Details::of_fault(fault, |why| format!("{title} could not be checked: {why}"));
            (details.message, details.redacted_message) = (message, redacted_message);
            details.notes.extend(fault.help().map(|help| Note::new("help", [help.into()])));
            return details;
        }
        details.message = match (clause.when, self.moment) {
            (When::Entry, _) => format!("{title} does not hold in a call of {method}"),
            (_, Moment::Entry) => format!("{title} was already false when a call began"),
            _ => format!("{title} does not hold after {method}"),
        };
        if clause.when != When::Entry && self.moment == Moment::Entry {
            let cause = "not this call, but an earlier one or code that changed the object from outside its methods";
            details.notes.insert(1, Note::plain("broken by", [cause.into()]));
        }
        details.blame = Some(if clause.when == When::Entry { Blame::Caller } else { Blame::Callee });
        let (mut env, slots) = self.env(check, step);
        if let Some(Ok(Value::Str(own))) = clause.message.as_ref().map(|message| env.evaluate(message, slots)) {
            details.notes.insert(0, Note::new("message", [String::from(&*own)]));
        }
        for other in others {
            let clause = self.clause(other, step);
            let (program, label) = (linkage.compiled(), self.explain(other, step).label.unwrap_or_default());
            let (spec, at) = (&program.spec(clause.spec).name, program.files.locate(clause.span));
            let line = format!("{} of {spec} ({}:{}): {label}", clause.title, at.file, at.line);
            details.notes.push(Note::new("nor does", [line]));
        }
        details
    }

    pub fn word_doubt(&self, clause: &Clause, outcome: &Outcome, doubt: Option<Doubt>) -> Details {
        let why = match (outcome, doubt) {
            (Err(fault), _) if fault.kind() == FaultKind::NotRecorded => {
                format!("could not be checked: {}", fault.message())
            }
            (_, Some(Doubt::Precondition)) => "failed, but the call's precondition could not be checked".into(),
            (_, Some(Doubt::Waited)) => "failed after a call beneath this one had waited for other threads".into(),
            (_, Some(Doubt::Neighbour)) => "failed, but another thread called an object that it reads meanwhile".into(),
            _ => "failed while another thread was in a call on the same object, with no lock between them".into(),
        };
        Details { message: format!("{} {why}", clause.title), ..Details::default() }
    }

    /// The warning for a call that only a subtype allows.
    pub fn word_reliance(&self, unmet: &Check, declared: TypeId, met: TypeId, step: &mut Step<'_>) -> Details {
        let linkage = step.linkage;
        let (call, declared, met) =
            (self.method(linkage), linkage.types.type_label(declared), linkage.types.type_label(met));
        let message = format!(
            "this call of {call} is allowed only by the weaker precondition of {met}, but the caller sees it as {declared}"
        );
        Details { message, ..self.explain(unmet, step) }
    }

    /// The label, and the values that mattered.
    fn explain(&self, check: &Check, step: &mut Step<'_>) -> Details {
        let linkage = step.linkage;
        let clause = self.clause(check, step);
        let (mut env, slots) = self.env(check, step);
        let explanation = env.explain(clause.expr(), slots);
        let mut data = falsehood(clause.expr().span, &explanation, linkage);
        data.instance.extend(self.frame.receiver.map(|receiver| linkage.types.object_label(receiver)));
        let mut label = explanation.label.clone();
        let mut notes = Vec::new();
        if let Test::Equals { actual, expected } = &clause.test
            && let (Ok(actual), Ok(expected)) = (env.evaluate(actual, slots), env.evaluate(expected, slots))
        {
            let (expected, actual) = (env.show(&expected), env.show(&actual));
            label = format!("expected {expected}, got {actual}");
            (data.expected, data.actual) = (vec![expected], Some(actual));
        } else if explanation.span != clause.expr().span {
            notes.push(Note::plain("in", [linkage.compiled().files.words(explanation.span)]));
        }
        notes.extend((!explanation.values.is_empty()).then(|| Note::new("where", explanation.facts())));
        Details { label: Some(label), notes, data, ..Details::default() }
    }

    /// A message is the same for every repeat and in every run, so it names the method and leaves objects to the notes.
    fn method(&self, linkage: &Linkage) -> String {
        let (method, owner) =
            (linkage.types.method(self.frame.method), linkage.types.type_label(self.frame.method.owner));
        if method.kind == MethodKind::Constructor { format!("new {owner}") } else { format!("{owner}.{}", method.name) }
    }

    /// `Stack#1.pop threw Empty`.
    fn call(&self, linkage: &Linkage) -> Note {
        let method = linkage.types.method(self.frame.method);
        let call = match self.frame.receiver {
            Some(receiver) if method.kind != MethodKind::Constructor => {
                format!("{}.{}", linkage.types.object_label(receiver), method.name)
            }
            _ => self.method(linkage),
        };
        let end = match self.moment {
            Moment::Entry => "was called".into(),
            Moment::Return => "returned".into(),
            Moment::Throw(thrown) => {
                format!("threw {}", thrown.map_or("an exception", |it| linkage.types.type_label(it.ty)))
            }
        };
        Note::plain("when", [format!("{call} {end}")])
    }
}
