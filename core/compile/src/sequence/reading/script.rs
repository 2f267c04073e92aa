//! A diagram's reading, for a tool that edits the diagram: what each arrow means, beside the words as they are written.

use base::platform::Platform;
use base::source::Text;
use base::table::Survey;
use syntax::call::CallLabel;
use syntax::model::sequence::{self as drawn, Fragment, Item, Lifeline, Operand};
use syntax::model::{Body, Diagram};

use super::wording::Wording;
use super::{Classes, Head, Meaning, Message, Trust};
use crate::directive::Directives;
use crate::sequence::{durations, rounds};

pub type Script = (Vec<Part>, Vec<Item<Line>>);

/// A lifeline.
pub struct Part {
    pub drawn: Lifeline,
    /// The type that its head names, whether or not there is one.
    pub ty: Option<Text>,
    /// The qualified name of that type, if it is at hand.
    pub class: Option<String>,
    /// What expressions call it.
    pub role: String,
}

/// An arrow. It is dashed if it is a return or a binding, however it was drawn.
pub struct Line {
    pub drawn: drawn::Message,
    pub sense: Sense,
    /// The call that its label has or may have, as it is written.
    pub label: Option<CallLabel>,
    /// The method, which is `new` for a creation. It is empty if the label names none.
    pub name: String,
    pub is_indirect: bool,
    /// Whether the sender's code has a call of that name, if that is known.
    pub is_in_code: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Call,
    /// A call of a method or on a class that is not there.
    Stale,
    /// It passes the open call on within one object.
    Continuation,
    Bind,
    /// A return, or prose.
    Other,
}

pub(crate) fn read(
    diagram: &Diagram,
    (survey, platform): (&Survey, &'static dyn Platform),
    is_optional: bool,
) -> Option<Script> {
    let Body::Sequence(interaction) = &diagram.body else { return None };
    let directives = Directives::read(diagram, &mut Vec::new());
    let (classes, trust) = (Classes::new(survey, platform), Trust { is_optional, has_every_class: false });
    let reading = super::read(&durations::take(interaction).0, &directives, &classes, trust);
    let known = reading.heads.into_iter().zip(reading.class_names);
    let parts = Vec::from_iter(interaction.lifelines.iter().zip(known).map(|(drawn, (head, class))| Part {
        drawn: drawn.clone(),
        role: head.role.map_or(drawn.alias.clone(), |role| role.text),
        ty: head.ty.or_else(|| Head::plain(drawn).ty),
        class,
    }));
    let items = lines(reading.interaction.items, &|message| line(message, &parts, &classes));
    Some((parts, items))
}

/// Whether the label of a loop bounds its rounds.
pub fn is_bound(label: &Text) -> bool {
    rounds::bounds(label).is_some()
}

fn lines(items: Vec<Item<Message>>, line: &dyn Fn(Message) -> Line) -> Vec<Item<Line>> {
    let operand = |it: Operand<Message>| Operand { label: it.label, span: it.span, items: lines(it.items, line) };
    let item = |item| match item {
        Item::Message(message) => Item::Message(line(message)),
        Item::Fragment(Fragment { operator, operands }) => {
            Item::Fragment(Fragment { operator, operands: operands.into_iter().map(operand).collect() })
        }
        Item::Ref { over, label, span } => Item::Ref { over, label, span },
        Item::Note { over, text, span } => Item::Note { over, text, span },
        Item::Activate(lifeline) => Item::Activate(lifeline),
        Item::Deactivate(lifeline) => Item::Deactivate(lifeline),
    };
    items.into_iter().map(item).collect()
}

fn line(Message { drawn, meaning }: Message, parts: &[Part], classes: &Classes<'_>) -> Line {
    let wording = Wording::read(&drawn.label);
    let called = if let Meaning::Call(call) = &meaning { Some(call.label.name.as_str()) } else { None };
    let is_called = |label: &&CallLabel| called.is_some_and(|name| label.name.text.eq_ignore_ascii_case(name));
    let label = wording.candidates().iter().find(is_called).or(wording.candidates().last()).cloned();
    let is_class = |label: &CallLabel| {
        let class = drawn.to.and_then(|to| parts[to].ty.as_ref());
        class.is_some_and(|class| class.text == label.name.text) || drawn.label.text.trim_start().starts_with("new ")
    };
    let name = match (called, &label) {
        (Some(name), _) => name,
        _ if wording.says_create || label.as_ref().is_some_and(is_class) => "new",
        (None, label) => label.as_ref().map_or("", |label| label.name.as_str()),
    };
    let sense = match meaning {
        Meaning::Call(_) => Sense::Call,
        Meaning::Stale(_) => Sense::Stale,
        Meaning::Continuation => Sense::Continuation,
        Meaning::Bind(_) => Sense::Bind,
        Meaning::WayBack | Meaning::Cancelled | Meaning::Other => Sense::Other,
    };
    let sender = drawn.from.and_then(|from| classes.get(parts[from].class.as_ref()?));
    let is_in_code =
        sender.filter(|class| name != "new" && !class.outline().is_abstract()).and_then(|class| class.calls(name));
    let name = if drawn.is_cancelled { String::new() } else { name.into() };
    Line { drawn, sense, label, name, is_indirect: wording.is_indirect, is_in_code }
}
