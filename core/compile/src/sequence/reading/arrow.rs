//! Decides what one arrow is, from its label, its ends' classes and the calls that are open above it.

use base::diagnostic::Diagnostic;
use base::names::simple_name;
use base::types::Origin;
use report::Code;
use syntax::call::CallLabel;
use syntax::model::sequence::{Arrow, LifelineId, Message};

use super::classes::Class;
use super::wording::{Form, Wording, parameter_type};
use super::{Call, Meaning, Reader};
use crate::Signature;

/// Where an arrow stands among the others.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    /// It goes back along an open call, so it may be that call's return.
    pub goes_back: bool,
    /// No arrow above touches its receiver.
    pub is_first_to_receiver: bool,
}

impl<'a> Reader<'a> {
    /// What the arrow is, unless it is a return or prose.
    pub(super) fn interpret(&mut self, message: &Message, wording: &Wording, setting: Setting) -> Option<Meaning> {
        let to = message.to.filter(|&to| self.heads[to].ty.is_some() && !message.is_cancelled)?;
        let is_dashed = message.arrow == Arrow::Dashed;
        if let (true, Form::Call { call, is_undecorated: true }) = (is_dashed, &wording.form)
            && call.name.text == "bind"
        {
            let open = message.label.text.find("bind").and_then(|at| Some(at + message.label.text[at..].find('(')?))?;
            let close = message.label.text.rfind(')')?;
            return Some(Meaning::Bind(message.label.slice(open + 1..close).trim()));
        }
        if wording.has_unread_annotation() {
            let error = Diagnostic::error(message.label.span, "this annotation cannot choose among the methods");
            return Some(Meaning::Stale(
                error.with_help(String::from("write it without values, right before the pattern")),
            ));
        }
        if let Some(creation) = self.creation(message, to, wording, setting) {
            return creation.into_meaning();
        }
        let calls: Vec<&CallLabel> =
            wording.candidates().iter().filter(|call| self.is_for(call, message, to)).collect();
        let class = self.classes_of[to].clone();
        let known = |call: &&CallLabel| class.as_ref().is_some_and(|class| class.has_method(call.name.as_str()));
        if is_dashed && setting.goes_back {
            if let (Form::Call { .. }, Some(call)) = (&wording.form, calls.into_iter().find(known)) {
                let both = format!("this arrow may be the return of the open call, or a call of `{}`", call.name.text);
                self.hesitate(message, both, "it is read as the return; draw a call as a solid arrow");
            }
            return None;
        }
        match (&wording.form, &class) {
            (&Form::Call { is_undecorated, .. }, Some(class)) => {
                let call = *calls.first()?;
                let is_sure = if is_dashed {
                    is_undecorated && is_camel_case(call.name.as_str())
                } else {
                    is_undecorated || !setting.goes_back
                };
                self.call_on(class, call.clone(), message, wording, is_sure)
            }
            // Without the class, only a label that can be nothing else is a call.
            (&Form::Call { is_undecorated, .. }, None) => {
                let call = calls.first().filter(|call| is_undecorated && !is_dashed || !call.names_a_class())?;
                let is_call = (is_undecorated && !is_dashed) || !setting.goes_back;
                is_call.then(|| self.call_without_class((*call).clone(), to, message, wording))
            }
            (Form::Calls(_) | Form::Names { .. }, Some(class)) => {
                let mut known: Vec<&CallLabel> = calls.iter().copied().filter(known).collect();
                known.dedup_by_key(|call| &call.name.text);
                match (&known[..], &wording.form) {
                    ([one, other, ..], Form::Calls(_)) => {
                        let both =
                            format!("this label may be a call of `{}` or of `{}`", one.name.text, other.name.text);
                        self.hesitate(message, both, "it is read as prose; give each call an arrow of its own");
                        None
                    }
                    ([call, ..], form) => {
                        self.walk.bare_methods += usize::from(matches!(form, Form::Names { .. }));
                        self.call_on(class, (*call).clone(), message, wording, false)
                    }
                    ([], &Form::Names { is_alone, .. }) if !is_dashed => {
                        self.missing_name(class, calls.last()?, is_alone, message, wording, setting)
                    }
                    _ => None,
                }
            }
            (Form::Mentions(mentioned), Some(class)) => {
                let call = mentioned.iter().find(|call| class.has_method(call.name.as_str()))?;
                let both = format!("this label may be prose, or a call of `{}`", call.name.text);
                self.hesitate(message, both, "it is read as prose; to check the call, start the label with it");
                None
            }
            (Form::Names { .. }, None) if !is_dashed => {
                let name = &calls.last()?.name;
                if self.is_no_class[to] && is_camel_case(name.as_str()) && !setting.goes_back {
                    let ty = self.heads[to].ty.as_ref()?.as_str();
                    let message = format!("there is no class `{ty}`, so `{}` is not checked", name.text);
                    self.walk.remarks.push(Diagnostic::unchecked(name.span, message));
                }
                self.walk.unread.push((self.heads[to].ty.clone()?, name.clone()));
                None
            }
            _ => None,
        }
    }

    /// Whether what stands before the method's name, if anything, can be the receiver.
    fn is_for(&self, call: &CallLabel, message: &Message, to: LifelineId) -> bool {
        let Some(qualifier) = call.qualifier.as_ref().map(|qualifier| simple_name(qualifier.as_str())) else {
            return true;
        };
        let names = |id: LifelineId| {
            let head = &self.heads[id];
            let known = head.role.iter().chain(&head.ty).map(|name| simple_name(name.as_str()));
            known.chain([self.drawn.lifelines[id].alias.as_str()]).any(|name| name.eq_ignore_ascii_case(qualifier))
        };
        // On an arrow to another lifeline, a variable is the sender's name for the receiver. On an arrow to the
        // sender itself it is some object that has no lifeline.
        let is_variable = qualifier.starts_with(|c: char| !c.is_uppercase()) && message.from != Some(to);
        let has_method = self.classes_of[to].as_ref().is_some_and(|class| class.has_method(call.name.as_str()));
        names(to)
            || ["this", "super", "self"].contains(&qualifier)
            || (is_variable && has_method && !(0..self.heads.len()).any(names))
    }

    /// A call on a class at hand. If the method is not there it is stale, provided that it `is_sure` to be a call.
    pub(super) fn call_on(
        &mut self,
        class: &Class<'a>,
        mut call: CallLabel,
        message: &Message,
        wording: &Wording,
        is_sure: bool,
    ) -> Option<Meaning> {
        let literals = call.clone();
        // A label often starts with a capital, as a sentence does.
        let lowered = lowered(call.name.as_str());
        if !class.has_method(call.name.as_str()) && class.has_method(&lowered) {
            call.name.text = lowered;
        }
        let found = call.name.text == "_" || fit(&mut call, class);
        // A lifeline of an interface is often drawn with what its implementation does.
        let is_below = !found && self.classes.implementations(class).any(|below| fit(&mut call, &below));
        self.walk.implementations += usize::from(is_below);
        if found || is_below || !class.is_whole {
            let mut meaning = self.call(call, message, wording);
            if let Meaning::Call(call) = &mut meaning {
                (call.is_verified, call.written) = (is_below, literals.arguments);
            }
            return Some(meaning);
        }
        let is_named = class.has_method(call.name.as_str());
        (is_sure || is_named).then(|| self.stale(class, &call)).flatten()
    }

    /// A call to a lifeline that is no class is an error when it is due. A diagram that is stale anyway lists it with
    /// the rest, so that a baseline can accept all of it. So does one in which that lifeline has called as an outsider,
    /// since as a missing class it would keep every scenario from starting.
    pub(super) fn call_without_class(
        &self,
        call: CallLabel,
        to: LifelineId,
        message: &Message,
        wording: &Wording,
    ) -> Meaning {
        let is_listed = self.is_stale || self.walk.callers.contains(&to);
        match self.heads[to].ty.as_ref().filter(|_| self.is_no_class[to] && is_listed) {
            Some(ty) => {
                let missing = Diagnostic::error(call.name.span, format!("there is no class `{}`", ty.text));
                Meaning::Stale(missing.with_code(Code::Stale))
            }
            None => self.call(call, message, wording),
        }
    }

    /// A name without brackets that is no method of the receiver.
    fn missing_name(
        &mut self,
        class: &Class<'a>,
        call: &CallLabel,
        is_alone: bool,
        message: &Message,
        wording: &Wording,
        setting: Setting,
    ) -> Option<Meaning> {
        let name = call.name.as_str();
        if setting.goes_back || call.qualifier.is_some() {
            return None;
        }
        if is_camel_case(&lowered(name)) && class.has_method(&lowered(name)) {
            return self.call_on(class, call.clone(), message, wording, false);
        }
        if is_camel_case(name) && (self.walk.values.contains(name) || class.has_field(name)) {
            let both = format!("`{name}` may be a value, or a method that `{}` lacks", simple_name(class.name()));
            self.hesitate(message, both, "it is read as a value; a call can have brackets");
            return None;
        }
        let is_verb = is_alone && name.chars().all(|c| c.is_ascii_lowercase());
        self.walk.bare_verbs += usize::from(is_verb);
        let is_call = is_camel_case(name) || (is_verb && self.verbs_are_calls);
        (is_call && self.is_about_code && class.is_whole)
            .then(|| self.call_on(class, call.clone(), message, wording, true))
            .flatten()
    }

    fn stale(&mut self, class: &Class<'a>, call: &CallLabel) -> Option<Meaning> {
        if !self.is_about_code && self.is_optional {
            return None;
        }
        if class.outline().is_abstract() && class.origin() != Origin::Platform {
            self.walk.lacking.push(class.name().into());
        }
        let missing = Signature::drawn(call).missing_from(simple_name(class.name()), &class.own_methods())?;
        Some(Meaning::Stale(missing))
    }

    fn call(&self, call: CallLabel, message: &Message, wording: &Wording) -> Meaning {
        let class = |end: Option<LifelineId>| self.classes_of[end?].as_ref();
        let has_role = |end: Option<LifelineId>| end.is_some_and(|end| self.heads[end].role.is_some());
        let is_template = class(message.from).zip(class(message.to)).is_some_and(|(from, to)| {
            to.is_below(from)
                && from.has_method(call.name.as_str())
                && !(has_role(message.from) && has_role(message.to))
        });
        let receiver = class(message.to).map(|class| (class.origin(), class.outline().decl.kind));
        let is_query = class(message.to).is_some_and(|class| class.is_query(call.name.as_str()));
        Meaning::Call(Call { is_template, is_query, receiver, ..Call::new(call, wording) }.into())
    }

    /// Warns of a label that can be read in two ways.
    pub(super) fn hesitate(&mut self, message: &Message, both: String, help: &str) {
        let warning = Diagnostic::warning(message.label.span, both).with_code(Code::Reading);
        self.walk.remarks.push(warning.with_help(String::from(help)));
    }
}

/// Whether the class has the method. The call gains the parameter types that it has in Java's syntax, if an overload
/// has those, and loses the arguments of a method that takes any number.
fn fit(call: &mut CallLabel, class: &Class<'_>) -> bool {
    let methods = class.methods();
    let has = |call: &CallLabel| Signature::drawn(call).is_among(methods.iter().copied());
    let mut typed = call.clone();
    for argument in typed.arguments.iter_mut().filter(|argument| argument.ty.is_none()) {
        argument.ty = parameter_type(&argument.text);
    }
    let takes_more = methods.iter().any(|method| {
        let is_array = method.parameters.last().is_some_and(|last| last.name.ends_with("[]"));
        method.name == call.name.text && is_array && method.parameters.len() <= call.arguments.len() + 1
    });
    let mut widened = call.clone();
    if takes_more || call.arguments.is_empty() && !has(call) {
        widened.widen();
    }
    let found = [typed, call.clone(), widened].into_iter().find(has);
    found.map(|found| *call = found).is_some()
}

pub(super) fn lowered(name: &str) -> String {
    name.chars().take(1).flat_map(char::to_lowercase).chain(name.chars().skip(1)).collect()
}

fn is_camel_case(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase()) && name.is_ascii() && name.contains(char::is_uppercase)
}
