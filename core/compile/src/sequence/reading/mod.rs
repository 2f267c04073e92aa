//! Reads a sequence diagram as a Java engineer does, with the classes at hand.
//!
//! ```text
//! Client -> Shop : order          a call, since `Shop` has the method. `Client` is no class, so anyone may make it
//! Shop -> Ledger : bookSale       stale, since it looks like a method and `Ledger` has none of that name
//! Ledger -> Shop : done           the return of the arrow above
//! Shop -> Shop : think it over    prose
//! ```
//!
//! The [`wording`] of each label gives candidates, [`heads`] picks a class for each lifeline, and a [`walk`] down the
//! diagram settles each [`arrow`]. What has no class at hand is read by its text alone: a call needs its brackets.

mod arrow;
mod classes;
mod creation;
mod heads;
mod outsiders;
pub mod script;
#[cfg(test)]
mod tests;
mod walk;
mod wording;

use std::collections::BTreeSet;
use std::ops::Deref;

use base::diagnostic::Diagnostic;
use base::names::{Imports, simple_name};
use base::source::{Span, Text};
use base::types::{Origin, TypeKind};
use report::Code;
use syntax::call::{Argument, CallLabel};
use syntax::model::sequence::{self as drawn, Arrow, LifelineId};

use self::classes::Class;
use self::walk::{Sequel, Walk};
use self::wording::{Form, Wording};
use super::label::flatten;
use crate::directive::Directives;

pub(crate) use classes::Classes;
pub(super) use heads::Head;

pub(super) type Interaction = drawn::Interaction<Message>;
pub(super) type Item = drawn::Item<Message>;
pub(super) type Fragment = drawn::Fragment<Message>;
pub(super) type Operand = drawn::Operand<Message>;

/// An arrow with what it means. It is dashed if it is a return or a binding, however it was drawn.
pub(super) struct Message {
    drawn: drawn::Message,
    pub meaning: Meaning,
}

pub(super) enum Meaning {
    Call(Box<Call>),
    Bind(Text),
    /// It passes the open call on to another lifeline of the same object.
    Continuation,
    /// It reads as a call of a method that is not there.
    Stale(Diagnostic),
    /// A solid arrow back, after which the caller goes on: the call has returned, or calls back.
    WayBack,
    /// It is struck through, or lost.
    Cancelled,
    /// A return, or prose.
    Other,
}

pub(super) struct Call {
    pub label: CallLabel,
    /// The arguments as drawn, which `label` lacks if it stands for every overload.
    pub written: Vec<Argument>,
    pub remark: Text,
    pub is_indirect: bool,
    pub creation: Creation,
    /// The lifeline's own type lacks the method, and that is known to be right.
    pub is_verified: bool,
    /// A class calls a method that it has itself on a lifeline of its subclass, so both are probably one object.
    pub is_template: bool,
    /// It only asks something, so making it once more changes nothing.
    pub is_query: bool,
    /// It creates one of several classes that its sender chooses among.
    pub is_choice: bool,
    /// What the receiver's class is, if it is at hand.
    pub receiver: Option<(Origin, TypeKind)>,
}

pub(super) enum Creation {
    /// It is no creation, or calls a constructor of the lifeline's own type.
    AsLabelled,
    /// Only the arrow says that it is one, and not how it is done. A factory may well do it.
    Any,
    /// `new Sub(…)`, with the qualified name of that class if it is at hand.
    Of(Text, Option<String>),
}

/// A diagram, read.
pub(super) struct Reading {
    pub interaction: Interaction,
    pub heads: Vec<Head>,
    /// For each lifeline, the qualified name of its class, if that is at hand.
    class_names: Vec<Option<String>>,
    /// How many lifelines have their class at hand, and how many arrows the implementation that they need.
    pub classes: usize,
    /// Whose those are: the program's if any is, and the platform's if all are.
    pub origin: Origin,
    pub remarks: Vec<Diagnostic>,
    /// The labels that those say can be read in two ways.
    pub ambiguous: BTreeSet<Span>,
    /// The names without brackets that were sent to a class which is not at hand, each after that class's name.
    pub unread: Vec<(Text, Text)>,
    /// The interfaces and abstract classes whose implementations may change the reading.
    pub lacking: Vec<String>,
    /// The simple names of the classes that may change the reading.
    pub wanted: BTreeSet<String>,
    /// Other classes than those at hand may make calls of its prose.
    pub may_have_calls: bool,
}

struct Reader<'a> {
    drawn: &'a drawn::Interaction,
    classes: &'a Classes<'a>,
    imports: &'a Imports,
    /// Each message's label and sequel, in the order drawn.
    arrows: &'a [(Wording, Sequel)],
    heads: Vec<Head>,
    classes_of: Vec<Option<Class<'a>>>,
    is_no_class: Vec<bool>,
    /// It was only found in a folder.
    is_optional: bool,
    /// A lifeline is a class of the program, or has a drawn method. If none is, names may agree by chance.
    is_about_code: bool,
    /// Plain verbs are this diagram's way to write calls.
    verbs_are_calls: bool,
    /// An earlier walk found a stale arrow.
    is_stale: bool,
    walk: Walk,
}

impl Deref for Message {
    type Target = drawn::Message;

    fn deref(&self) -> &drawn::Message {
        &self.drawn
    }
}

impl Call {
    fn new(label: CallLabel, wording: &Wording) -> Self {
        Self {
            written: label.arguments.clone(),
            label,
            remark: wording.remark.clone(),
            is_indirect: wording.is_indirect,
            creation: Creation::AsLabelled,
            is_verified: false,
            is_template: false,
            is_query: false,
            is_choice: false,
            receiver: None,
        }
    }
}

/// How far the classes at hand can be trusted, and the diagram's author.
#[derive(Clone, Copy)]
pub(super) struct Trust {
    /// The diagram was only found in a folder, and has no directive.
    pub is_optional: bool,
    /// The classes at hand are all that there are, even if the diagram has none of them.
    pub has_every_class: bool,
}

pub(super) fn read(
    drawn: &drawn::Interaction,
    directives: &Directives,
    classes: &Classes<'_>,
    trust: Trust,
) -> Reading {
    let (messages, mut arrows) = arrows(drawn);
    let count = drawn.lifelines.len();
    let mut received = vec![Vec::new(); count];
    for (message, (wording, _)) in messages.iter().zip(&arrows) {
        let may_be_call =
            message.arrow != Arrow::Dashed || wording.says_create || matches!(wording.form, Form::Call { .. });
        message.to.filter(|_| may_be_call).into_iter().for_each(|to| received[to].push(wording));
    }
    let spellings: Vec<_> = drawn.lifelines.iter().map(heads::spellings).collect();
    let choose = |id: LifelineId| heads::choices(&spellings[id], &received[id], &directives.imports, classes);
    let choices: Vec<_> = (0..count).map(choose).collect();
    let settled: Vec<&str> =
        choices.iter().filter(|all| all.len() == 1).map(|all| all[0].class.name()).take(count.min(256)).collect();
    let mut chosen: Vec<_> = choices.into_iter().map(|all| heads::nearest(all, &settled)).collect();
    let has_own = |origin| {
        chosen
            .iter()
            .flatten()
            .any(|it| it.class.origin() <= origin && (it.evidence > 0 || it.class.origin() == Origin::Program))
    };
    let (has_classes, is_about_code) = (has_own(Origin::Library), has_own(Origin::Platform));
    if !has_classes {
        // The JDK alone does not make a diagram one of Java code, unless the notation's own rules name its class.
        chosen.iter_mut().for_each(|choice| {
            _ = choice.take_if(|choice| choice.class.origin() == Origin::Platform && !choice.is_usual)
        });
    }
    // A diagram without any class at hand may be of classes that another loader has.
    let is_searched = |id: LifelineId| {
        !spellings[id].is_empty() && spellings[id].iter().all(|it| classes.has_looked_for(it.ty.as_str()))
    };
    let is_no_class =
        (0..count).map(|id| chosen[id].is_none() && is_searched(id) && (has_classes || trust.has_every_class));
    let head = |(lifeline, choice): (_, &Option<_>)| {
        choice.as_ref().map_or_else(|| Head::plain(lifeline), |choice| Head::of(lifeline, choice))
    };
    let has_candidates = |id: LifelineId| received[id].iter().any(|it| it.says_create || !it.candidates().is_empty());
    let may_have_calls = (0..count).any(|id| !spellings[id].is_empty() && has_candidates(id));
    for (message, (wording, _)) in messages.iter().zip(&mut arrows) {
        if let Some(class) = message.to.and_then(|to| chosen[to].as_ref()).map(|choice| &choice.class) {
            let knows = |name: &str| {
                class.has_method(&arrow::lowered(name)) || class.has_method(name) || name == simple_name(class.name())
            };
            wording.reconsider(&message.label, knows);
        }
    }
    let mut reader = Reader {
        drawn,
        classes,
        imports: &directives.imports,
        arrows: &arrows,
        heads: drawn.lifelines.iter().zip(&chosen).map(head).collect(),
        classes_of: chosen.iter().map(|choice| choice.as_ref().map(|choice| choice.class.clone())).collect(),
        is_no_class: is_no_class.collect(),
        is_optional: trust.is_optional,
        is_about_code,
        verbs_are_calls: false,
        is_stale: false,
        walk: Walk::default(),
    };
    let mut items = reader.items(&drawn.items);
    // What the whole diagram is like bears on each arrow, so a second walk may know better.
    let verbs_are_calls = (1..=reader.walk.bare_methods).contains(&reader.walk.bare_verbs);
    let is_stale = flatten(&items)
        .into_iter()
        .any(|item| matches!(item, Item::Message(Message { meaning: Meaning::Stale(_), .. })));
    if verbs_are_calls || is_stale {
        reader = Reader { verbs_are_calls, is_stale, walk: Walk::default(), ..reader };
        items = reader.items(&drawn.items);
    }
    let is_certain: Vec<bool> =
        chosen.iter().map(|choice| choice.as_ref().is_some_and(|choice| choice.is_certain)).collect();
    reader.find_outsiders(&items, directives, &is_certain);

    let made = arrows.iter().flat_map(|(wording, _)| wording.candidates()).filter(|call| call.names_a_class());
    let names = spellings.iter().flatten().map(|spelling| &spelling.ty).chain(made.map(|call| &call.name));

    Reading {
        interaction: Interaction { lifelines: drawn.lifelines.clone(), items, intervals: drawn.intervals.clone() },
        classes: chosen.iter().flatten().count() + reader.walk.implementations,
        origin: chosen.iter().flatten().map(|choice| choice.class.origin()).min().unwrap_or(Origin::Platform),
        wanted: names.map(|name| simple_name(name.as_str()).into()).collect(),
        may_have_calls,
        heads: reader.heads,
        class_names: chosen.iter().map(|choice| Some(choice.as_ref()?.class.name().into())).collect(),
        ambiguous: reader.walk.remarks.iter().filter(|it| it.code == Code::Reading).map(|it| it.span).collect(),
        remarks: reader.walk.remarks,
        unread: reader.walk.unread,
        lacking: reader.walk.lacking,
    }
}

/// Every message, and for each its label and what follows it.
fn arrows(drawn: &drawn::Interaction) -> (Vec<&drawn::Message>, Vec<(Wording, Sequel)>) {
    let (mut messages, mut arrows) = (Vec::new(), Vec::<(Wording, Sequel)>::new());
    for item in flatten(&drawn.items) {
        match (item, arrows.last_mut()) {
            (drawn::Item::Message(message), above) => {
                let sender = message.from.filter(|&from| !drawn.lifelines[from].is_actor);
                above.into_iter().for_each(|(_, sequel)| sequel.next_sender = sender);
                let mut wording = Wording::read(&message.label);
                wording.says_create |= message.creates;
                messages.push(message);
                arrows.push((wording, Sequel::default()));
            }
            (drawn::Item::Activate(lifeline), Some((_, sequel))) => sequel.activated.push(*lifeline),
            (drawn::Item::Deactivate(lifeline), Some((_, sequel))) => sequel.deactivated.push(*lifeline),
            _ => {}
        }
    }
    (messages, arrows)
}
