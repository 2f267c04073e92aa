//! The situations that tests should bring about, and what they are called.

use base::source::Span;
use compile::state::generation::Callable;
use compile::state::{Cause, TransitionId};

use crate::model::Model;
use crate::monitor::State;
use crate::moves::Arrow;
use crate::tick::{Action, Run};

/// Two bits for each role: none, one or many of its threads wait.
pub(crate) type Waiters = u64;

const MANY: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Condition {
    /// A `condition` directive.
    Own(usize),
    Taken(Arrow),
    /// The arrow was the last to be taken, and the stimulus comes while these threads wait.
    Follows(Arrow, Stimulus, Waiters),
}

/// A role calls one of its methods, or is interrupted in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Stimulus {
    role: usize,
    method: usize,
    is_interrupt: bool,
}

impl Model<'_> {
    /// The conditions that a tick meets whichever way it runs, sorted.
    pub(crate) fn met(&self, before: &State, action: Action, runs: &[Run]) -> Vec<Condition> {
        let of_run = |run: &Run| -> Vec<Condition> {
            let arrows = run.ended.iter().filter_map(|(_, ended)| ended.arrows).flat_map(|id| &self.arrows[id]);
            arrows.map(|&arrow| Condition::Taken(arrow)).chain(run.met.iter().map(|&at| Condition::Own(at))).collect()
        };
        let mut met = runs.iter().map(of_run).reduce(common).unwrap_or_default();
        let waiting = |role| before.waiting().filter(|&(thread, _)| self.role_of(thread) == role).count().min(MANY);
        let waiters = (0..self.roles.len()).fold(0, |all, role| all | (waiting(role) as Waiters) << (2 * role));
        let role = self.role_of(action.thread);
        if let Some(call) = action.call.or(before.threads[action.thread].call()).map(|call| self.call(call))
            && let Some(method) = self.roles[role].0.calls.iter().position(|it| call.is_of(it))
        {
            let stimulus = Stimulus { role, method, is_interrupt: action.call.is_none() };
            met.extend(self.arrows[before.last].iter().map(|&arrow| Condition::Follows(arrow, stimulus, waiters)));
        }
        met.sort_unstable();
        met.dedup();
        met
    }

    pub(crate) fn is_automatic_arrow(&self, id: TransitionId) -> bool {
        let transition = &self.machine.chart.transitions[id];
        transition.cause == Cause::Automatic && transition.element.is_some()
    }

    /// In the order drawn, after the start.
    pub(crate) fn all_arrows(&self) -> Vec<Arrow> {
        let (triggers, transitions) = (&self.machine.triggers, &self.machine.chart.transitions);
        let called = (0..triggers.len()).filter(|&id| transitions[triggers[id].transition].cause == Cause::Call);
        let automatic = (0..transitions.len()).filter(|&id| self.is_automatic_arrow(id));
        let mut arrows: Vec<Arrow> = called.map(Arrow::Trigger).chain(automatic.map(Arrow::Automatic)).collect();
        arrows.sort_by_key(|&arrow| self.arrow_span(arrow));
        arrows.insert(0, Arrow::Start);
        arrows
    }

    pub(crate) fn all_stimuli(&self) -> Vec<Stimulus> {
        let mut stimuli = Vec::new();
        for (role, (threads, _)) in self.roles.iter().enumerate() {
            for (method, callable) in threads.calls.iter().enumerate() {
                // Values that are written in two goes belong to one method.
                if threads.calls[..method].iter().any(|earlier| is_same_method(earlier, callable)) {
                    continue;
                }
                stimuli.push(Stimulus { role, method, is_interrupt: false });
                let can_interrupt = self.can_interrupt(callable.name.as_str(), callable.arguments.len());
                stimuli.extend(can_interrupt.then_some(Stimulus { role, method, is_interrupt: true }));
            }
        }
        stimuli
    }

    /// Every mix of waiting threads that leaves one for the stimulus, or `None` if there are more than `most`.
    pub(crate) fn all_waiters(&self, stimulus: Stimulus, most: usize) -> Option<Vec<Waiters>> {
        let machine = self.machine;
        let defers = |callable: &Callable| {
            let mut triggers = self.triggers(callable.name.as_str(), callable.arguments.len());
            triggers.any(|(_, it)| machine.chart.transitions[it.transition].cause == Cause::Deferral)
        };
        let mut mixes: Vec<Waiters> = vec![0];
        for (role, (own, _)) in self.roles.iter().enumerate().filter(|(_, (it, _))| it.calls.iter().any(defers)) {
            let is_acting = role == stimulus.role;
            let least = usize::from(is_acting && stimulus.is_interrupt);
            let counts = least..=MANY.min(own.names.len() - usize::from(is_acting && !stimulus.is_interrupt));
            mixes =
                counts.flat_map(|count| mixes.iter().map(move |mix| mix | (count as Waiters) << (2 * role))).collect();
            if mixes.len() > most {
                return None;
            }
        }
        Some(mixes)
    }

    pub(crate) fn arrow_span(&self, arrow: Arrow) -> Span {
        match arrow {
            Arrow::Start => self.span(),
            Arrow::Trigger(id) => self.machine.triggers[id].span,
            Arrow::Automatic(id) => self.machine.chart.transitions[id].span,
        }
    }

    pub(crate) fn arrow_ends(&self, arrow: Arrow) -> String {
        let chart = &self.machine.chart;
        let transition = match arrow {
            Arrow::Start => return "the start".into(),
            Arrow::Trigger(id) => &chart.transitions[self.machine.triggers[id].transition],
            Arrow::Automatic(id) => &chart.transitions[id],
        };
        format!("{} -> {}", chart.vertices[transition.from].name, chart.vertices[transition.to].name)
    }

    fn arrow_text(&self, arrow: Arrow) -> String {
        let Arrow::Trigger(id) = arrow else { return self.arrow_ends(arrow) };
        format!("{} : {}", self.arrow_ends(arrow), self.machine.triggers[id].text)
    }

    /// The situation, and which threads wait in it if that is part of the condition.
    pub(crate) fn condition_text(&self, condition: Condition) -> (String, Option<String>) {
        let (arrow, stimulus, waiters) = match condition {
            Condition::Own(at) => return (format!("condition {}", self.machine.generation.conditions[at].0), None),
            Condition::Taken(arrow) => return (self.arrow_text(arrow), None),
            Condition::Follows(arrow, stimulus, waiters) => (arrow, stimulus, waiters),
        };
        let role = self.roles[stimulus.role].0;
        let interrupted = if stimulus.is_interrupt { " is interrupted" } else { "" };
        let method = role.calls[stimulus.method].name.as_str();
        let counts = self.roles.iter().enumerate().filter_map(|(at, (role, _))| match waiters >> (2 * at) & 3 {
            0 => None,
            count => Some(format!("{} {}", if count == 1 { "one" } else { "many" }, role.role)),
        });
        let counts = counts.reduce(|all, next| format!("{all} and {next}")).unwrap_or_else(|| "none".into());
        (format!("{}, then {}.{method}{interrupted}", self.arrow_text(arrow), role.role), Some(counts))
    }
}

fn is_same_method(a: &Callable, b: &Callable) -> bool {
    a.name.text == b.name.text && a.arguments.len() == b.arguments.len()
}

/// What both have.
pub(crate) fn common(mut some: Vec<Condition>, others: Vec<Condition>) -> Vec<Condition> {
    some.retain(|condition| others.contains(condition));
    some
}
