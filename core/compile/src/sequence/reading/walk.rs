//! Goes down a diagram with the calls that are open, to tell returns from calls and a call from its continuation.

use std::collections::BTreeSet;

use base::diagnostic::Diagnostic;
use base::source::Text;
use syntax::call::Outcome;
use syntax::model::sequence::{self as drawn, Arrow, Fragment, LifelineId, Operand, Operator};

use super::arrow::Setting;
use super::wording::{Form, Wording, says_callback};
use super::{Item, Meaning, Message, Reader};

/// How many nested calls are kept in mind. It keeps huge diagrams linear.
const REMEMBERED: usize = 256;

/// Where a walk down a diagram is, and what it has found.
#[derive(Default)]
pub(super) struct Walk {
    /// The number of the next message.
    next: usize,
    open: Vec<Open>,
    touched: BTreeSet<LifelineId>,
    /// The lifelines that have made a call.
    pub callers: BTreeSet<LifelineId>,
    /// The names that were an argument or a result.
    pub values: BTreeSet<String>,
    /// How many names without brackets are methods, and how many are plain verbs and no methods.
    pub bare_methods: usize,
    pub bare_verbs: usize,
    /// How many arrows name a method that only an implementation of their lifeline has.
    pub implementations: usize,
    pub remarks: Vec<Diagnostic>,
    pub unread: Vec<(Text, Text)>,
    pub lacking: Vec<String>,
}

/// A solid arrow that nothing has answered yet.
#[derive(Clone)]
struct Open {
    from: Option<LifelineId>,
    to: LifelineId,
    /// The method, if it is a call.
    name: Option<String>,
    /// Its receiver has sent something since.
    has_sent: bool,
    /// It was drawn dashed, so dashes mean no return here.
    is_dashed: bool,
}

/// What is drawn between an arrow and the next, and who sends that.
#[derive(Clone, Default)]
pub(super) struct Sequel {
    pub activated: Vec<LifelineId>,
    pub deactivated: Vec<LifelineId>,
    pub next_sender: Option<LifelineId>,
}

impl Reader<'_> {
    pub(super) fn items(&mut self, items: &[drawn::Item]) -> Vec<Item> {
        items.iter().map(|item| self.item(item)).collect()
    }

    fn item(&mut self, item: &drawn::Item) -> Item {
        match item {
            drawn::Item::Message(message) => self.message(message),
            drawn::Item::Fragment(Fragment { operator, operands }) => {
                let (before, mut after) = (self.walk.open.clone(), None);
                let read = |operand: &Operand| {
                    self.walk.open.clone_from(&before);
                    let items = self.items(&operand.items);
                    // A return that only some operands draw leaves the call open for the arrows below.
                    after = Some(
                        after
                            .take()
                            .filter(|open: &Vec<Open>| open.len() > self.walk.open.len())
                            .unwrap_or_else(|| self.walk.open.clone()),
                    );
                    Operand { label: operand.label.clone(), span: operand.span, items }
                };
                let operands = operands.iter().map(read).collect();
                self.walk.open = after.filter(|open| open.len() >= before.len()).unwrap_or(before);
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
        let (wording, sequel) = &self.arrows[self.walk.next];
        self.walk.next += 1;
        let (from, to) = (self.end(drawn.from), self.end(drawn.to));
        let answered = self.walk.open.iter().rposition(|open| Some(open.to) == from && open.from == to);
        let is_self = from == to;
        // A return may skip a level, and an arrow that starts a bar is a call wherever it points.
        let is_caller = || {
            self.walk.open.iter().any(|open| open.from == to) && self.walk.open.iter().any(|open| Some(open.to) == from)
        };
        let starts_bar = to.is_some_and(|to| sequel.activated.contains(&to));
        let is_sibling = is_self
            && matches!(wording.form, Form::Call { .. })
            && answered.is_some_and(|at| self.walk.open[at].is_dashed);
        let goes_back = if drawn.arrow == Arrow::Dashed {
            (answered.is_some() && !is_sibling) || (!is_self && is_caller())
        } else {
            answered.is_some() && !is_self && !starts_bar
        };
        let is_first_to_receiver = drawn.to.is_some_and(|to| !self.walk.touched.contains(&to) && !is_self);
        self.walk.touched.extend(drawn.from.iter().chain(&drawn.to));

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
            (Some(at), _) if is_back => self.walk.open.truncate(at),
            (_, Some(to)) if !is_back => self.open_call(&mut message, from, to, drawn.arrow == Arrow::Dashed),
            _ => {}
        }
        if let Meaning::Call(call) = &message.meaning {
            self.walk.callers.extend(from);
            self.walk.values.extend(call.written.iter().flat_map(|it| &it.bare).map(|name| name.text.clone()));
        } else if is_back {
            self.walk.values.insert(drawn.label.text.clone());
        }
        self.wrap(message, wording)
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
        } else if sequel.next_sender == from {
            false
        } else if sequel.next_sender != to || to.is_none() {
            true
        } else if self.walk.open[..answered].iter().any(|open| Some(open.to) == to && open.name.is_some()) {
            message.meaning = Meaning::WayBack;
            false
        } else {
            !says_callback(message.label.as_str())
        };
        if is_return {
            message.drawn.arrow = Arrow::Dashed;
        }
    }

    fn open_call(&mut self, message: &mut Message, from: Option<LifelineId>, to: LifelineId, is_dashed: bool) {
        let kept = self.walk.open.iter().rposition(|open| Some(open.to) == from).map_or(0, |at| at + 1);
        self.walk.open.truncate(kept);
        let name = if let Meaning::Call(call) = &message.meaning { Some(call.label.name.text.clone()) } else { None };
        let same = self.walk.open.last().filter(|open| open.name == name && message.arrow == Arrow::Solid).cloned();
        if same.is_some_and(|open| self.continues(&open, message, to)) {
            message.meaning = Meaning::Continuation;
        }
        self.walk.open.last_mut().into_iter().for_each(|open| open.has_sent = true);
        if self.walk.open.len() >= REMEMBERED {
            self.walk.open.remove(1);
        }
        self.walk.open.push(Open { from, to, name, has_sent: false, is_dashed });
    }

    /// Whether an arrow with the name of the open call only passes that call on within one object: down to the class
    /// that implements it, or up to the code that is inherited or called with `super`.
    fn continues(&mut self, open: &Open, message: &Message, to: LifelineId) -> bool {
        let (Some(name), Some(sender), Some(receiver)) = (&open.name, &self.classes_of[open.to], &self.classes_of[to])
        else {
            return false;
        };
        let goes_down = receiver.is_below(sender) && !open.has_sent && name != "new";
        let goes_up = sender.is_below(receiver) && (name == "new" || sender.passes_up(name, receiver));
        if !(goes_down || goes_up) || self.heads[open.to].role.is_none() || self.heads[to].role.is_none() {
            return goes_down || goes_up;
        }
        // Two roles usually name two objects, as in a decorator or a composite. They are one only where the code says so.
        let is_continued = if goes_down {
            self.walk.lacking.push(sender.name().into());
            let mut others = self.classes.implementations(sender).filter(|it| it.outline().implements(name));
            sender.overloads(name).all(|method| method.is_abstract)
                && others.all(|other| other.name() == receiver.name() || receiver.is_below(&other))
        } else {
            name == "new" || sender.outline().calls_super.contains(name)
        };
        if !is_continued {
            let both = format!("this arrow may pass `{name}` on within one object, or call it on another");
            self.hesitate(message, both, "it is read as another object; for one object, leave a role out of the heads");
        }
        is_continued
    }

    /// Puts a call whose label has a condition or a repetition in the fragment that says the same.
    fn wrap(&mut self, message: Message, wording: &Wording) -> Item {
        let Some(operator) = wording.fragment.filter(|_| matches!(message.meaning, Meaning::Call(_))) else {
            return Item::Message(message);
        };
        let (what, how) =
            if operator == Operator::Loop { ("repetition", "any number of times") } else { ("condition", "or not") };
        let warning = format!("this label's {what} is not checked, so the call may come {how}");
        self.walk.remarks.push(Diagnostic::unchecked(message.label.span, warning));
        let (label, span) = (Text::new("", message.span), message.span);
        Item::Fragment(Fragment {
            operator,
            operands: vec![Operand { label, span, items: vec![Item::Message(message)] }],
        })
    }
}
