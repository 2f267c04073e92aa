//! Compiles the calls on a machine's transitions.

use base::diagnostic::Diagnostic;
use base::names::NameId;
use base::nearest::suggest;
use base::source::Text;
use ocl::{Scope, Value};
use syntax::call::{self, CallLabel, Wanted};

use super::behavior::expression;
use super::chart::{Cause, Chart, Guard, TransitionId, VertexKind};
use super::label::Label;
use super::machine::{Mentions, Role, Trigger};
use super::mention::{Mention, Source};
use crate::term::{Outcome, Term};
use crate::{Builder, Signature};

struct Compiler<'a> {
    chart: &'a Chart,
    roles: &'a [Role],
    scope: &'a Scope,
    builder: &'a mut Builder,
    mentions: Vec<Mention>,
}

pub(super) fn compile(
    chart: &Chart,
    labels: &[Label],
    roles: &[Role],
    scope: &Scope,
    builder: &mut Builder,
) -> (Vec<Trigger>, Vec<Mention>) {
    let mut compiler = Compiler { chart, roles, scope, builder, mentions: Vec::new() };
    let mut triggers = Vec::new();
    for (transition, label) in labels.iter().enumerate() {
        let guard = label.guard_words();
        for (call, text) in &label.calls {
            match compiler.trigger(transition, call, format!("{}{guard}", text.text)) {
                Ok(trigger) => triggers.push(trigger),
                Err(fault) => compiler.builder.diagnostics.push(fault),
            }
        }
    }
    // The more that a trigger says, the earlier it is tried, so that `m(=0)` can stand beside `m(..)`.
    triggers.sort_by_cached_key(|trigger| {
        let transition = &chart.transitions[trigger.transition];
        let is_last = (transition.cause == Cause::Deferral, matches!(transition.guard, Guard::Else));
        let is_vague = matches!(trigger.outcome, Some(Outcome::Throws(None)));
        let is_wide = format!("{}", trigger.signature).ends_with("..)");
        (
            trigger.source,
            is_last,
            (trigger.signature.name().is_none(), !trigger.signature.is_pattern()),
            !trigger.selects(),
            transition.guard.rank(),
            is_vague,
            is_wide,
        )
    });
    (triggers, compiler.mentions)
}

impl Compiler<'_> {
    fn trigger(&mut self, transition: TransitionId, call: &CallLabel, text: String) -> Result<Trigger, Diagnostic> {
        let source = self.chart.transitions[transition].from;
        let creates = self.chart.vertices[source].kind == VertexKind::Initial && self.chart.parent(source).is_none();
        let mut mention = Mention::default();
        let (role, owner) = self.receiver(call)?;
        if let Some(role) = role {
            mention.add(role, if call.name.text == "new" { Source::Result } else { Source::Receiver }, true);
        }
        let arguments = call.arguments.iter().enumerate();
        let arguments =
            arguments.map(|(at, argument)| self.pattern(&argument.slot, Source::Argument(at), &mut mention)).collect();
        let outcome = call.outcome.as_ref().map(|outcome| match outcome {
            call::Outcome::Returns(slot) => Outcome::Returns(self.pattern(slot, Source::Result, &mut mention)),
            call::Outcome::Throws(ty) => Outcome::Throws(ty.as_ref().map(|ty| self.intern(ty))),
        });
        if creates && mention.roles == 0 {
            let help = format!("say which object it creates an instance for, as in `returns ?{}`", self.roles[0].name);
            return Err(Diagnostic::error(call.span, "this initial trigger mentions no role").with_help(help));
        }
        let known = self.mentions.iter().position(|known| *known == mention);
        if known.is_none() && self.mentions.len() == Mentions::BITS as usize {
            let message = format!("the triggers mention roles in more than {} different ways", Mentions::BITS);
            return Err(Diagnostic::error(call.span, message));
        }
        let mention = known.unwrap_or_else(|| {
            self.mentions.push(mention);
            self.mentions.len() - 1
        });
        let (has_role_receiver, signature) = (role.is_some(), Signature::drawn(call));
        Ok(Trigger {
            transition,
            source,
            owner,
            has_role_receiver,
            signature,
            arguments,
            outcome,
            mention,
            creates,
            is_bare: false,
            text,
            span: call.span,
        })
    }

    /// The receiver's role, if it has one, and its type.
    fn receiver(&mut self, call: &CallLabel) -> Result<(Option<usize>, NameId), Diagnostic> {
        let roles = self.roles;
        let Some(qualifier) = &call.qualifier else {
            if let [only] = roles {
                return Ok((Some(0), only.ty));
            }
            let help = format!("write it as in `{}.{}(..)`", roles[0].name, call.name.text);
            return Err(Diagnostic::error(
                call.span,
                "in a machine over several objects, a trigger names its receiver",
            )
            .with_help(help));
        };
        if let Some(role) = self.role(qualifier) {
            return Ok((Some(role), roles[role].ty));
        }
        if qualifier.text.starts_with(char::is_lowercase) && call::is_name(qualifier.as_str()) {
            let help = suggest(qualifier.as_str(), roles.iter().map(|role| role.name.as_str()));
            return Err(
                Diagnostic::error(qualifier.span, format!("there is no role `{}`", qualifier.text)).with_help(help)
            );
        }
        let owner = self.intern(qualifier);
        let slots = call.arguments.iter().map(|argument| &argument.slot);
        let result = if let Some(call::Outcome::Returns(slot)) = &call.outcome { Some(slot) } else { None };
        let names_role =
            |slot: &Wanted| matches!(slot, Wanted::Store(name) | Wanted::Equals(name) if self.role(name).is_some());
        // In a machine over one object, `Reader.read()` is a call on that object if it is a `Reader`.
        let is_own = roles.len() == 1 && !slots.chain(result).any(names_role);
        Ok((is_own.then_some(0), owner))
    }

    fn role(&self, name: &Text) -> Option<usize> {
        self.scope.slot(name.as_str()).filter(|&slot| slot < self.roles.len())
    }

    fn intern(&mut self, ty: &Text) -> NameId {
        self.builder.names.intern(ty.as_str(), &self.scope.imports, self.scope.spec, ty.span)
    }

    fn pattern(&mut self, slot: &Wanted, source: Source, mention: &mut Mention) -> Term {
        let (Wanted::Store(text) | Wanted::Equals(text)) = slot else { return Term::Any };
        let stores = matches!(slot, Wanted::Store(_));
        if let Some(role) = self.role(text).filter(|&role| stores || mention.roles >> role & 1 == 0) {
            mention.add(role, source, stores);
            return Term::Role;
        }
        match text.as_str() {
            name if stores => self.scope.slot(name).map_or(Term::Any, |slot| Term::Store(slot, text.span)),
            "true" | "false" => Term::Is(Value::Bool(text.text == "true"), text.span),
            "null" => Term::Is(Value::Null, text.span),
            _ => expression(text, self.scope, self.builder).map_or(Term::Any, Term::Equals),
        }
    }
}
