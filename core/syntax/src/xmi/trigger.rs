//! The labels of a model's transitions, and the type whose operations trigger them.

use hashbrown::{HashMap, HashSet};

use super::Sheet;
use super::element::Element;
use super::notation::{self, Expression};
use crate::scanner::is_word;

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

    /// `trigger, … [guard] / statements`. `has_rival` says that only a postcondition tells it from another transition.
    pub fn transition(&mut self, transition: Element<'x>, has_rival: bool, sheet: &mut Sheet<'_>) -> String {
        let mut guard = precondition(transition).map(|guard| guard.bracketed());
        let effect = transition.get("effect").and_then(notation::statements);
        if let Some(promise) = postcondition(transition) {
            match self.at_return(transition, &promise, effect.as_deref()) {
                Ok(label) => return label,
                Err((cause, help)) => {
                    sheet.warn(transition, &format!("this transition's postcondition is not checked: {cause}"), help);
                }
            }
            // Taking the first of them would be a guess.
            if has_rival {
                guard = Some("as its postcondition says".into());
            }
        }
        let rest = guard_and_effect(guard.as_deref(), effect.as_deref());
        let triggers = self.triggers(transition, &rest).join(", ");
        if is_whole_label(&triggers) { triggers } else { (triggers + &rest).trim().into() }
    }

    /// A transition that is taken when its call returns, if the postcondition holds. Or else a cause and a help.
    ///
    /// A transition is taken at one moment, so it cannot also test a precondition at the call's entry.
    fn at_return(
        &mut self,
        transition: Element<'x>,
        promise: &Expression,
        effect: Option<&str>,
    ) -> Result<String, (&'static str, &'static str)> {
        const MOVE: &str = "make it a postcondition of the operation, or an invariant of the target state";
        let text = promise.text.as_str();
        if !promise.is_ocl {
            return Err(("it is not in OCL", "set its language to OCL"));
        } else if precondition(transition).is_some() {
            return Err(("the transition is taken at the call's entry, to check its precondition", MOVE));
        } else if text.contains("@pre") {
            return Err(("a state machine has no `@pre`", "make it a postcondition of the operation"));
        }
        let rest = guard_and_effect(Some(text), effect);
        let triggers = self.triggers(transition, &rest);
        if triggers.is_empty() || triggers.iter().any(|call| is_whole_label(call) || !call.contains(')')) {
            return Err(("the trigger is not just a call", MOVE));
        }
        let has_result = text.split(|c| !is_word(c) && c != '.').any(|path| path.split('.').next() == Some("result"));
        let outcome = if has_result { " returns ?result" } else { " returns" };
        let returning = |call: String| if has_outcome(&call) { call } else { call + outcome };
        Ok(triggers.into_iter().map(returning).collect::<Vec<_>>().join(", ") + &rest)
    }

    fn triggers(&mut self, transition: Element<'x>, rest: &str) -> Vec<String> {
        let mut triggers: Vec<_> = transition.all("trigger").map(|trigger| self.trigger(trigger, rest)).collect();
        triggers.dedup();
        let name = transition.name();
        let leaves_state = transition.get("source").is_some_and(|source| !source.kind().starts_with("Pseudo"));
        if notation::has_notation(name) || (triggers.is_empty() && leaves_state && !is_automatic(name)) {
            triggers = Vec::from([self.named(name, rest)]);
        }
        triggers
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

fn precondition(transition: Element<'_>) -> Option<Expression> {
    let written = ["guard", "preCondition"].into_iter().find_map(|feature| Expression::of(transition.get(feature)?));
    written.filter(|guard| guard.text.text != "true")
}

fn postcondition(transition: Element<'_>) -> Option<Expression> {
    Expression::of(transition.get("postCondition")?).filter(|promise| promise.text.text != "true")
}

/// The transitions that leave a state on the same call and precondition as one that leads elsewhere.
pub(super) fn rivals(transitions: &[Element<'_>]) -> HashSet<usize> {
    let mut alike: HashMap<_, Vec<_>> = HashMap::new();
    for &transition in transitions {
        let [source, target] = ["source", "target"].map(|end| transition.get(end).map(|vertex| vertex.index));
        for trigger in transition.all("trigger") {
            let event = trigger.get("event").unwrap_or(trigger);
            let call = event.get("operation").unwrap_or(event).name();
            let guard = precondition(transition).map(|guard| guard.text.text);
            alike.entry((source, call, guard)).or_default().push((transition.index, target));
        }
    }
    let diverging = alike.into_values().filter(|all| all.iter().any(|&(_, target)| target != all[0].1));
    diverging.flatten().map(|(index, _)| index).collect()
}

fn guard_and_effect(guard: Option<&str>, effect: Option<&str>) -> String {
    let guard = guard.map(|guard| format!(" [{guard}]")).unwrap_or_default();
    guard + &effect.map(|effect| format!(" / {effect}")).unwrap_or_default()
}

/// A name may be the whole label.
fn is_whole_label(name: &str) -> bool {
    name.contains(" / ") || name.ends_with(']')
}

fn has_outcome(call: &str) -> bool {
    call.contains(") returns") || call.contains(") throws")
}

/// A name such as `Transition3`, which a tool made up.
fn is_automatic(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_' || c == ' ');
    ["", "t", "transition"].iter().any(|known| stem.eq_ignore_ascii_case(known))
}
