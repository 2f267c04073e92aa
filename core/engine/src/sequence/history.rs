//! A scenario's last few calls, for the report of a violation.

use std::borrow::Cow;
use std::collections::VecDeque;

use base::event::{Call, Datum, Object, PlaceId};
use base::types::{MethodId, MethodKind};
use compile::duration::Bounds;
use compile::sequence::graph::{ConstraintId, Kind, MessageId, Specs};
use compile::term::{Outcome, Term};
use ocl::{Env, Value};

use crate::frame::{CallNumber, Exit, method_label};
use crate::link::Linkage;

const KEPT: usize = 8;

/// The first call, and the latest ones. Its storage is reused.
#[derive(Clone, Default)]
pub(super) struct History {
    calls: VecDeque<Happened>,
    /// How many of them belong to this scenario.
    length: usize,
    dropped: u64,
    /// A mock answered a call after the scenario had sent an asynchronous message.
    pub has_met_mock: bool,
}

#[derive(Clone)]
pub(super) struct Happened {
    /// `None` for a call that is no arrow's.
    message: Option<MessageId>,
    indent: usize,
    number: CallNumber,
    pub method: MethodId,
    receiver: Option<Object>,
    arguments: Vec<Datum>,
    pub place: Option<PlaceId>,
    /// The result or exception, and whether it was thrown.
    end: Option<(Datum, bool)>,
}

impl Happened {
    pub fn new(call: &Call<'_>, number: CallNumber, mut arguments: Vec<Datum>) -> Self {
        arguments.clear();
        arguments.extend_from_slice(call.arguments);
        let &Call { method, receiver, place, .. } = call;
        Self { message: None, indent: 0, number, method, receiver, arguments, place, end: None }
    }

    pub fn into_storage(self) -> Vec<Datum> {
        self.arguments
    }

    /// `TextBox#2.getText()`.
    pub fn show(&self, linkage: &Linkage, env: &mut Env<'_>) -> String {
        let mut show =
            |datum: &Datum| if *datum == Datum::Unknown { "_".into() } else { env.show(&Value::from(datum)) };
        let arguments = Vec::from_iter(self.arguments.iter().map(&mut show)).join(", ");
        let (method, owner) = (linkage.types.method(self.method), linkage.types.type_label(self.method.owner));
        match self.receiver {
            Some(receiver) => format!("{}.{}({arguments})", linkage.types.object_label(receiver), method.name),
            None if method.kind == MethodKind::Constructor => format!("new {owner}({arguments})"),
            None => format!("{owner}.{}({arguments})", method.name),
        }
    }
}

impl History {
    pub fn clear(&mut self) {
        (self.length, self.dropped) = (0, 0);
    }

    pub fn first(&self) -> Option<&Happened> {
        self.calls.iter().take(self.length).next()
    }

    /// The first call's arrow and method, if that arrow is a pattern. The diagram is then a rule for many methods, and
    /// one that breaks it is no repeat of another that does.
    pub fn chosen(&self, specs: &Specs) -> Option<(MessageId, MethodId)> {
        let first = self.first()?;
        first.message.filter(|&id| specs.messages[id].signature.is_pattern()).map(|id| (id, first.method))
    }

    /// The bounds in the words of this scenario, which names the method where the diagram has a pattern.
    pub fn bounds<'a>(&self, id: ConstraintId, linkage: &'a Linkage) -> Cow<'a, Bounds> {
        let specs = &linkage.compiled().sequences;
        let bounds = &specs.constraints[id].bounds;
        self.chosen(specs).map_or(Cow::Borrowed(bounds), |(message, method)| {
            Cow::Owned(bounds.naming(&specs.arrow(message), &method_label(linkage, method)))
        })
    }

    pub fn call(&mut self, call: &Call<'_>, number: CallNumber, (message, indent): (MessageId, usize)) {
        let reused = if self.length == KEPT {
            (self.length, self.dropped) = (KEPT - 1, self.dropped + 1);
            self.calls.remove(1).map(|old| old.arguments)
        } else {
            self.calls.get_mut(self.length).map(|old| std::mem::take(&mut old.arguments))
        };
        let happened =
            Happened { message: Some(message), indent, ..Happened::new(call, number, reused.unwrap_or_default()) };
        match self.calls.get_mut(self.length) {
            Some(old) => *old = happened,
            None => self.calls.push_back(happened),
        }
        self.length += 1;
    }

    pub fn exit(&mut self, number: CallNumber, exit: Exit<'_>) {
        if let Some(call) =
            self.calls.range_mut(..self.length).rfind(|call| call.number == number && call.end.is_none())
        {
            call.end = Some(match exit {
                Exit::Return(value) => (value.clone(), false),
                Exit::Throw(exception) => (exception.clone(), true),
            });
        }
    }

    /// A line for each call: what happened, the variables that it set, and where it was made.
    pub fn lines(&self, linkage: &Linkage, env: &mut Env<'_>) -> Vec<String> {
        let mut rows = Vec::new();
        for call in self.calls.iter().take(self.length) {
            let mut text = format!("{}{}", "  ".repeat(call.indent.min(KEPT)), call.show(linkage, env));
            let is_void = linkage.types.method(call.method).result.kind == base::types::ValueKind::Void;
            match &call.end {
                Some((exception, true)) => text += &format!(" threw {}", env.show(&exception.into())),
                Some((made @ Datum::Object(_), _)) if is_void => text += &format!(" made {}", env.show(&made.into())),
                Some((value, _)) if !is_void && *value != Datum::Unknown => {
                    text += &format!(" returned {}", env.show(&value.into()));
                }
                _ => {}
            }
            let has_returned = matches!(call.end, Some((_, false)));
            let stored = call.message.map(|message| stored(&linkage.compiled().sequences, message, has_returned));
            let stored = stored.filter(|names| !names.is_empty()).map(|names| format!("\u{2192} {}", names.join(", ")));
            let place = call.place.and_then(|place| linkage.place(place)).map(|place| format!("at {place}"));
            rows.push([text, stored.unwrap_or_default(), place.unwrap_or_default()]);
        }
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60);
        let (first, second) = (width(0), width(1));
        let gap = if second == 0 { "" } else { "   " };
        let line = |[text, stored, place]: &[String; 3]| {
            format!("{text:first$}{gap}{stored:second$}   {place}").trim_end().into()
        };
        let mut lines: Vec<String> = rows.iter().map(line).collect();
        if self.dropped > 0 {
            lines.insert(1, format!("  \u{2026} {} more", self.dropped));
        }
        lines
    }
}

/// The variables that a message stores into.
fn stored(specs: &Specs, id: MessageId, has_returned: bool) -> Vec<&str> {
    let message = &specs.messages[id];
    let drawn = if let Kind::Return(reply) = &specs.nodes[message.until].kind { Some(&reply.expected) } else { None };
    let results = drawn.into_iter().chain(&message.outcome).filter_map(|expected| match expected {
        Outcome::Returns(check) if has_returned => Some(check),
        _ => None,
    });
    let name = |check: &Term| match check {
        Term::Store(slot, _) => specs.diagrams[message.diagram].variables[*slot].name.as_deref(),
        _ => None,
    };
    message.arguments.iter().chain(results).filter_map(name).collect()
}
