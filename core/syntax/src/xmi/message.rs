//! What a message of a model is: its ends, its arrow and its label.

use super::element::Element;
use super::notation::{self, Expression};
use crate::model::sequence::Arrow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Call,
    AsynchronousCall,
    Signal,
    Creation,
    Deletion,
    Reply,
}

impl Sort {
    /// UML 1 has the sort in the message's action.
    pub fn of(message: Element<'_>) -> Self {
        let action = message.get("action");
        match action.map_or(message.word("messageSort"), Element::kind) {
            "asynchCall" => Self::AsynchronousCall,
            "asynchSignal" | "SendAction" => Self::Signal,
            "createMessage" | "CreateAction" => Self::Creation,
            "deleteMessage" | "DestroyAction" => Self::Deletion,
            "reply" | "ReturnAction" => Self::Reply,
            _ if action.is_some_and(|action| action.word("isAsynchronous") == "true") => Self::AsynchronousCall,
            _ => Self::Call,
        }
    }

    pub fn arrow(self) -> Arrow {
        match self {
            Self::AsynchronousCall | Self::Signal => Arrow::Asynchronous,
            Self::Reply => Arrow::Dashed,
            Self::Call | Self::Creation | Self::Deletion => Arrow::Solid,
        }
    }
}

/// The lifelines of the sender and the receiver. A gate, or the end of a lost or found message, has none.
pub(super) fn ends(message: Element<'_>) -> [Option<Element<'_>>; 2] {
    [("sendEvent", "sender"), ("receiveEvent", "receiver")].map(|(event, role)| {
        let covered = || {
            message
                .get(event)
                .and_then(|event| event.get("covered").or(Some(event).filter(|it| it.kind() == "Lifeline")))
        };
        message.get(role).or_else(covered)
    })
}

/// `receiver` is the type of the lifeline that the message goes to.
pub(super) fn label<'x>(message: Element<'x>, sort: Sort, receiver: Option<Element<'x>>) -> String {
    let action = message.get("action");
    let script = action.and_then(Expression::of).map(|script| script.text.text);
    let written = script.as_deref().unwrap_or(message.name());
    let arguments = message.all("argument").chain(action.into_iter().flat_map(|action| action.all("actualArgument")));
    let slots: Vec<_> = arguments.map(|argument| Expression::of(argument).and_then(|value| value.slot())).collect();
    if sort == Sort::Reply {
        return slots.into_iter().flatten().next().map_or_else(|| written.into(), |slot| format!("returns {slot}"));
    }
    if notation::has_notation(written) || matches!(sort, Sort::Signal | Sort::Deletion) {
        return written.into();
    }
    let (prefix, name) =
        written.strip_prefix("<<indirect>>").map_or(("", written), |name| ("<<indirect>> ", name.trim()));
    // UML 2 before 2.4 names the operation in the event.
    let events = ["receiveEvent", "sendEvent"].into_iter().filter_map(|end| message.get(end)?.get("event"));
    let referred =
        message.get("signature").or_else(|| action.into_iter().chain(events).find_map(|it| it.get("operation")));
    let operation =
        referred.filter(|it| it.kind() == "Operation").or_else(|| notation::operation_named(receiver?, name));
    let slot = |index: usize, _: &str| slots.get(index).cloned().flatten();
    let call = match (operation, sort) {
        (Some(operation), Sort::Creation) => notation::call(operation, "new", slot),
        (Some(operation), _) => notation::call(operation, operation.name(), slot),
        (None, Sort::Creation) if name.starts_with("new(") => name.into(),
        (None, Sort::Creation) if slots.is_empty() => "new(..)".into(),
        (None, _) if sort == Sort::Creation || (notation::is_name(name) && slots.iter().any(Option::is_some)) => {
            let arguments: Vec<_> = slots.iter().map(|slot| slot.as_deref().unwrap_or("_")).collect();
            format!("{}({})", if sort == Sort::Creation { "new" } else { name }, arguments.join(", "))
        }
        (None, _) => name.into(),
    };
    format!("{prefix}{call}")
}
