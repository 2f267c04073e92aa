//! The labels of a model's transitions, and the type whose operations trigger them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::element::Element;
use super::notation::{self, Expression};

pub(super) struct Labels<'x> {
    /// The type that the machine belongs to.
    owner: Option<Element<'x>>,
    /// The type of the first operation that was a trigger, and whether another's was too.
    called: Option<(Element<'x>, bool)>,
}

impl<'x> Labels<'x> {
    pub fn new(owner: Option<Element<'x>>) -> Self {
        Self { owner, called: None }
    }

    /// The machine's owner, or else the one type whose operations are its triggers.
    pub fn context(&self) -> Option<Element<'x>> {
        self.owner.or(self.called.filter(|&(_, is_ambiguous)| !is_ambiguous).map(|(ty, _)| ty))
    }

    /// `trigger, … [guard] / statements`.
    pub fn transition(&mut self, transition: Element<'x>) -> String {
        let condition = |feature| transition.get(feature).and_then(Expression::of);
        let guard = condition("guard").or_else(|| condition("preCondition")).map(|guard| guard.text.text);
        let guard = guard.filter(|guard| guard != "true").map(|guard| format!(" [{guard}]")).unwrap_or_default();
        let promise = condition("postCondition").filter(|it| it.is_ocl).map(|it| format!("assert {}", it.text.text));
        let effect = transition.get("effect").and_then(notation::statements).or(promise);
        let rest = guard + &effect.map(|effect| format!(" / {effect}")).unwrap_or_default();
        let mut triggers: Vec<_> = transition.all("trigger").map(|trigger| self.trigger(trigger, &rest)).collect();
        triggers.dedup();
        let name = transition.name();
        let leaves_state = transition.get("source").is_some_and(|source| !source.kind().starts_with("Pseudo"));
        if notation::has_notation(name) || (triggers.is_empty() && leaves_state && !is_automatic(name)) {
            triggers = Vec::from([self.named(name, &rest)]);
        }
        let triggers = triggers.join(", ");
        // A name may be the whole label.
        if triggers.contains(" / ") || triggers.ends_with(']') { triggers } else { (triggers + &rest).trim().into() }
    }

    /// `user` is the guard and the effect, whose parameters the trigger stores.
    pub fn trigger(&mut self, trigger: Element<'x>, user: &str) -> String {
        let event = trigger.get("event").unwrap_or(trigger);
        if let Some(name) = [trigger.name(), event.name()].into_iter().find(|name| notation::has_notation(name)) {
            self.note_call(event.get("operation"));
            return name.into();
        }
        if let Some(operation) = event.get("operation") {
            self.note_call(Some(operation));
            return notation::call(operation, operation.name(), notation::stored_for(user));
        }
        let names = [event.get("signal").map_or("", Element::name), event.name(), trigger.name()];
        let name = names.into_iter().find(|name| !name.is_empty());
        match event.kind() {
            "ChangeEvent" => format!("when {}", Expression::of(event).map_or("changed".into(), |it| it.text.text)),
            "TimeEvent" => format!("after {}", name.unwrap_or("a time")),
            "SignalEvent" | "ReceiveSignalEvent" => name.unwrap_or("a signal").into(),
            _ => self.named(name.unwrap_or("an event"), user),
        }
    }

    /// Tools that do not refer to operations still name them.
    fn named(&self, name: &str, user: &str) -> String {
        let operation = self.owner.and_then(|owner| notation::operation_named(owner, name));
        operation.map_or_else(|| name.into(), |operation| notation::call(operation, name, notation::stored_for(user)))
    }

    fn note_call(&mut self, operation: Option<Element<'x>>) {
        if let Some(ty) = operation.and_then(Element::owner) {
            let (first, is_ambiguous) = self.called.get_or_insert((ty, false));
            *is_ambiguous |= first.index != ty.index;
        }
    }
}

/// A name such as `Transition3`, which a tool made up.
fn is_automatic(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_' || c == ' ');
    ["", "t", "transition"].iter().any(|known| stem.eq_ignore_ascii_case(known))
}
