//! The many ways to draw a creation.

use base::names::simple_name;
use base::source::Text;
use base::types::MethodKind;
use syntax::call::CallLabel;
use syntax::model::sequence::{Arrow, LifelineId, Message};

use super::arrow::Setting;
use super::classes::Class;
use super::wording::{Form, Wording};
use super::{Call, Creation, Meaning, Reader};
use crate::Signature;

/// An arrow that is a creation.
pub(super) enum Created {
    Checked(Meaning),
    /// Of something that is no class at hand, or has no lifeline.
    Prose,
}

impl Created {
    pub fn into_meaning(self) -> Option<Meaning> {
        if let Self::Checked(meaning) = self { Some(meaning) } else { None }
    }
}

impl<'a> Reader<'a> {
    /// `None` if the arrow is no creation.
    pub(super) fn creation(
        &mut self,
        message: &Message,
        to: LifelineId,
        wording: &Wording,
        setting: Setting,
    ) -> Option<Created> {
        let labelled = wording.candidates().last().and_then(|call| {
            self.of_own_class(call, message, wording, setting).or_else(|| self.of_subtype(call, message, wording))
        });
        let mut created = labelled.or_else(|| self.by_arrow(message, to, wording, setting))?;
        if let (Created::Checked(Meaning::Call(call)), Some(from)) = (&mut created, message.from) {
            let ends = self.classes_of[from].as_ref().zip(self.classes_of[to].as_ref());
            call.is_choice = ends.is_some_and(|(sender, made)| sender.chooses(made));
        }
        Some(created)
    }

    /// `new(…)`, `new Ledger(…)`, or just `Ledger`, sent to a `Ledger`.
    fn of_own_class(
        &mut self,
        call: &CallLabel,
        message: &Message,
        wording: &Wording,
        setting: Setting,
    ) -> Option<Created> {
        let (to, is_written) = (message.to?, matches!(wording.form, Form::Call { .. }));
        let is_named = call.name.text == simple_name(self.heads[to].ty.as_ref()?.as_str())
            && (wording.says_create || call.names_a_class());
        // A class's name alone is more often the type of a result.
        let is_result = message.arrow == Arrow::Dashed && setting.goes_back && !wording.says_create;
        let is_meant = says_new(message) || ((is_written || setting.is_first_to_receiver) && !is_result);
        if !((is_named && is_meant) || (is_written && call.name.text == "new")) {
            return None;
        }
        let class = self.classes_of[to].clone();
        if class.is_none() && !is_written {
            return Some(Created::Prose);
        }
        Some(Created::Checked(self.construct(call.clone(), class.as_ref(), message, wording)))
    }

    /// `new PrintJob(…)`, sent to a `Job`.
    fn of_subtype(&mut self, call: &CallLabel, message: &Message, wording: &Wording) -> Option<Created> {
        let (to, is_written) = (message.to?, matches!(wording.form, Form::Call { .. }));
        if !call.names_a_class()
            || self.has_method(to, call)
            || !(says_new(message) || (is_written && wording.says_create))
        {
            return None;
        }
        let class = self.classes_of[to].as_ref();
        let mut named = self.classes.named(call.name.as_str(), self.imports).into_iter().map(|(made, _)| made);
        let made = named.find(|made| class.is_some_and(|class| made.is_below(class)));
        let is_to_itself = message.from == Some(to);
        let may_be_subtype = is_written && class.is_none() && !self.is_no_class[to] && !is_to_itself;
        if made.is_none() && !may_be_subtype {
            return is_to_itself.then_some(Created::Prose);
        }
        let mut meaning = self.construct(call.clone(), made.as_ref(), message, wording);
        if let Meaning::Call(read) = &mut meaning {
            read.creation = Creation::Of(call.name.clone(), made.map(|made| made.name().into()));
        }
        Some(Created::Checked(meaning))
    }

    /// `create`, `**`, `<<create>>` or the word `create`, with a label that names no constructor.
    fn by_arrow(&mut self, message: &Message, to: LifelineId, wording: &Wording, setting: Setting) -> Option<Created> {
        let is_at_hand = self.classes_of[to].is_some();
        let written = if let Form::Call { call, .. } = &wording.form { Some(call) } else { None };
        // The label may be a static factory, or the first call on the new object.
        let is_method = |call: &&CallLabel| self.has_method(to, call) || (!is_at_hand && call.name.text != "create");
        if let Some(call) = written.filter(is_method) {
            let overloads = self.classes_of[to].iter().flat_map(|class| class.overloads(call.name.as_str()));
            let is_on_object = overloads.map(|method| method.kind).any(|kind| kind == MethodKind::Instance);
            if is_on_object && wording.says_create {
                let both = format!("this arrow may be a creation, or a call of `{}`", call.name.text);
                self.hesitate(message, both, "it is read as the call; draw the creation as an arrow of its own");
            }
            return None;
        }
        let is_word =
            |call: &CallLabel| ["create", "creates"].contains(&call.name.as_str()) && !self.has_method(to, call);
        if !(wording.says_create
            || (is_at_hand && setting.is_first_to_receiver && wording.candidates().iter().any(is_word)))
        {
            return None;
        }
        // A class that is not at hand may be no class at all, unless the label is one that a program would have.
        if !is_at_hand && (self.is_no_class[to] || (written.is_none() && message.creates)) {
            return Some(Created::Prose);
        }
        let span = if message.label.text.is_empty() { message.span } else { message.label.span };
        let call = Call { creation: Creation::Any, ..Call::new(CallLabel::bare(&Text::new("new", span))?, wording) };
        Some(Created::Checked(Meaning::Call(call.into())))
    }

    /// A call of a constructor of `class`.
    fn construct(
        &mut self,
        mut call: CallLabel,
        class: Option<&Class<'a>>,
        message: &Message,
        wording: &Wording,
    ) -> Meaning {
        (call.name.text, call.qualifier) = ("new".into(), None);
        let Some(class) = class else {
            return self.call_without_class(call, message.to.unwrap_or_default(), message, wording);
        };
        if class.outline().is_abstract() {
            call.widen();
            return Meaning::Call(Call { is_verified: true, ..Call::new(call, wording) }.into());
        }
        // The compiler gives the constructors of inner classes and enums parameters that nobody draws.
        if class.name().contains('$') && !Signature::drawn(&call).is_among(class.methods().into_iter()) {
            call.widen();
        }
        self.call_on(class, call, message, wording, true).unwrap_or(Meaning::Other)
    }

    fn has_method(&self, to: LifelineId, call: &CallLabel) -> bool {
        self.classes_of[to].as_ref().is_some_and(|class| class.has_method(call.name.as_str()))
    }
}

fn says_new(message: &Message) -> bool {
    message.label.text.split(|c: char| !c.is_alphanumeric()).any(|word| word == "new")
}
