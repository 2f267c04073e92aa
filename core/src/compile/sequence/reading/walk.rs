//! Goes down a diagram with the calls that are open, to tell returns from calls and a call from its continuation.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::arrow::Setting;
use super::wording::{Wording, says_callback};
use super::{Item, Meaning, Message, Reader};
use crate::compile::call::Outcome;
use crate::model::sequence::{self as drawn, Arrow, Fragment, LifelineId, Operand};
use crate::source::Text;

/// How many nested calls are kept in mind. It keeps huge diagrams linear.
const REMEMBERED: usize = 256;

/// A solid arrow that nothing has answered yet.
#[derive(Clone)]
pub(super) struct Open {
    from: Option<LifelineId>,
    to: LifelineId,
    /// The method, if it is a call.
    name: Option<String>,
    /// Its receiver has sent something since.
    has_sent: bool,
}

/// What is drawn between an arrow and the next, and who sends that.
#[derive(Clone, Default)]
pub(super) struct Sequel {
    pub activated: Vec<LifelineId>,
    pub deactivated: Vec<LifelineId>,
    pub sender: Option<LifelineId>,
}

impl Reader<'_> {
    pub(super) fn items(&mut self, items: &[drawn::Item]) -> Vec<Item> {
        items.iter().map(|item| self.item(item)).collect()
    }

    fn item(&mut self, item: &drawn::Item) -> Item {
        match item {
            drawn::Item::Message(message) => self.message(message),
            drawn::Item::Fragment(Fragment { operator, operands }) => {
                let (before, mut after) = (self.open.clone(), None);
                let read = |operand: &Operand| {
                    self.open.clone_from(&before);
                    let items = self.items(&operand.items);
                    // A return that only some operands draw leaves the call open for the arrows below.
                    after = Some(
                        after
                            .take()
                            .filter(|open: &Vec<Open>| open.len() > self.open.len())
                            .unwrap_or_else(|| self.open.clone()),
                    );
                    Operand { label: operand.label.clone(), span: operand.span, items }
                };
                let operands = operands.iter().map(read).collect();
                self.open = after.filter(|open| open.len() >= before.len()).unwrap_or(before);
                Item::Fragment(Fragment { operator: *operator, operands })
            }
            drawn::Item::Ref { over, label, span } => {
                Item::Ref { over: over.clone(), label: label.clone(), span: *span }
            }
            drawn::Item::Note { over, text, span } => {
                Item::Note { over: over.clone(), text: text.clone(), span: *span }
            }
            drawn::Item::Activate(lifeline) => Item::Activate(*lifeline),
            drawn::Item::Deactivate(lifeline) => Item::Deactivate(*lifeline),
        }
    }

    fn message(&mut self, drawn: &drawn::Message) -> Item {
        let (wording, sequel) = &self.arrows[self.next];
        self.next += 1;
        let (from, to) = (self.end(drawn.from), self.end(drawn.to));
        let answered = self.open.iter().rposition(|open| Some(open.to) == from && open.from == to);
        let is_self = from == to;
        // A return may skip a level, and an arrow that starts a bar is a call wherever it points.
        let is_caller =
            || self.open.iter().any(|open| open.from == to) && self.open.iter().any(|open| Some(open.to) == from);
        let starts_bar = to.is_some_and(|to| sequel.activated.contains(&to));
        let goes_back = if drawn.arrow == Arrow::Dashed {
            answered.is_some() || (!is_self && is_caller())
        } else {
            answered.is_some() && !is_self && !starts_bar
        };
        let is_first_to_receiver = drawn.to.is_some_and(|to| !self.is_touched[to] && !is_self);
        drawn.from.iter().chain(&drawn.to).for_each(|&end| self.is_touched[end] = true);

        let mut message = Message { drawn: drawn.clone(), meaning: Meaning::Other };
        if let Some(meaning) = self.interpret(drawn, wording, Setting { goes_back, is_first_to_receiver }) {
            message.meaning = meaning;
            if drawn.arrow == Arrow::Dashed && !matches!(message.meaning, Meaning::Bind(_)) {
                message.drawn.arrow = Arrow::Solid;
            }
        } else if drawn.is_cancelled {
            message.meaning = Meaning::Cancelled;
        } else if let Some(at) = answered.filter(|_| drawn.arrow == Arrow::Solid && !starts_bar) {
            self.read_as_return(&mut message, at, sequel);
        }
        let is_back = message.drawn.arrow == Arrow::Dashed || matches!(message.meaning, Meaning::WayBack);
        match (answered, to) {
            _ if matches!(message.meaning, Meaning::Cancelled | Meaning::Bind(_)) => {}
            (Some(at), _) if is_back => self.open.truncate(at),
            (_, Some(to)) if !is_back => self.open_call(&mut message, from, to),
            _ => {}
        }
        wrap(message, wording)
    }

    /// `None` for the border and for an actor, which stand for the same callers.
    fn end(&self, lifeline: Option<LifelineId>) -> Option<LifelineId> {
        lifeline.filter(|&lifeline| !self.drawn.lifelines[lifeline].is_actor)
    }

    /// A solid arrow that names no method and goes back along an open call is its return, unless the call goes on.
    /// Where the caller sends next, the arrow may as well be the way back to a lambda, and both are allowed.
    fn read_as_return(&self, message: &mut Message, answered: usize, sequel: &Sequel) {
        let (from, to) = (self.end(message.from), self.end(message.to));
        let ends_bar = from.is_some_and(|from| sequel.deactivated.contains(&from));
        let is_return = if from == to {
            ends_bar && message.label.text.is_empty()
        } else if ends_bar || Outcome::parse(&message.label).is_some() {
            true
        } else if sequel.sender == from {
            false
        } else if sequel.sender != to || to.is_none() {
            true
        } else if self.open[..answered].iter().any(|open| Some(open.to) == to && open.name.is_some()) {
            message.meaning = Meaning::WayBack;
            false
        } else {
            !says_callback(message.label.as_str())
        };
        if is_return {
            message.drawn.arrow = Arrow::Dashed;
        }
    }

    fn open_call(&mut self, message: &mut Message, from: Option<LifelineId>, to: LifelineId) {
        let kept = self.open.iter().rposition(|open| Some(open.to) == from).map_or(0, |at| at + 1);
        self.open.truncate(kept);
        let name = if let Meaning::Call(call) = &message.meaning { Some(call.label.name.text.clone()) } else { None };
        if message.arrow == Arrow::Solid
            && self.open.last().is_some_and(|open| open.name == name && self.continues(open, to))
        {
            message.meaning = Meaning::Continuation;
        }
        self.open.last_mut().into_iter().for_each(|open| open.has_sent = true);
        if self.open.len() >= REMEMBERED {
            self.open.remove(1);
        }
        self.open.push(Open { from, to, name, has_sent: false });
    }

    /// Whether an arrow with the name of the open call only passes that call on within one object: down to the class
    /// that implements it, or up to the code that is inherited or called with `super`.
    fn continues(&self, open: &Open, to: LifelineId) -> bool {
        let (Some(name), Some(sender), Some(receiver)) = (&open.name, &self.classes_of[open.to], &self.classes_of[to])
        else {
            return false;
        };
        if receiver.is_below(sender) {
            let are_two_objects = self.heads[open.to].role.is_some() && self.heads[to].role.is_some();
            !open.has_sent
                && name != "new"
                && (!are_two_objects || sender.overloads(name).all(|method| method.is_abstract))
        } else {
            sender.is_below(receiver) && (name == "new" || sender.passes_up(name, receiver))
        }
    }
}

/// Puts a call whose label has a condition or a repetition in the fragment that says the same.
fn wrap(message: Message, wording: &Wording) -> Item {
    let Some(operator) = wording.fragment.filter(|_| matches!(message.meaning, Meaning::Call(_))) else {
        return Item::Message(message);
    };
    let (label, span) = (Text::new("", message.span), message.span);
    Item::Fragment(Fragment { operator, operands: vec![Operand { label, span, items: vec![Item::Message(message)] }] })
}
