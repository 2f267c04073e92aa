//! The console's variables, and expressions over them and the frame's.

use seqwatch_core::report::Severity;
use seqwatch_core::{Datum, Evaluation, Event, Host};
use seqwatch_host::console::mentions;

use super::{Variable, Visit};
use crate::jvm::Result;

impl Visit<'_, '_, '_> {
    fn evaluate(&mut self, expression: &str) -> Result<Evaluation> {
        let (mut text, mut copied, mut values) = (String::new(), 0, Vec::new());
        let locals = self.local_names();
        for word in mentions(expression) {
            let name = &expression[word.clone()];
            let value = match name.strip_prefix('@') {
                Some(local) => self.local(local)?,
                None if name.starts_with('$') => self.value(name)?,
                None if name != "this" && locals.iter().any(|local| local == name) => self.local(name)?,
                None => continue,
            };
            values.push((name, value));
            // OCL can spell any name in this way.
            text += &format!("{}_'{name}'", &expression[copied..word.start]);
            copied = word.end;
        }
        let this = self.local("this").ok();
        let linkage = &self.agent.classes.linkage;
        let evaluation = linkage.evaluate(&(text + &expression[copied..]), this.as_ref(), &values, self.host);
        let is_invalid = evaluation.literal.as_deref().is_none_or(|literal| literal == "invalid");
        match evaluation.diagnostics.iter().find(|found| found.severity != Severity::Warning).filter(|_| is_invalid) {
            Some(fault) => {
                let help = fault.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
                Err(format!("cannot evaluate `{expression}`: {}{help}", fault.message).into())
            }
            None => Ok(evaluation),
        }
    }

    /// A string is shown bare, as a message.
    pub(super) fn show(&mut self, expression: &str) -> Result<String> {
        let evaluation = self.evaluate(expression)?;
        Ok(match evaluation.datum {
            Some(Datum::Str(text)) => text.to_string(),
            _ => evaluation.literal.unwrap_or_default(),
        })
    }

    pub(super) fn datum(&mut self, expression: &str) -> Result<Datum> {
        // A rule may keep a local at every call, and evaluating costs time for each class that is loaded.
        let is_word = |name: &&str| name.chars().all(|next| next.is_alphanumeric() || next == '_');
        if let Some(local) = expression.strip_prefix('@').filter(is_word) {
            return self.local(local);
        }
        let datum = self.evaluate(expression)?.datum;
        Ok(datum.ok_or_else(|| format!("`{expression}` is no object, string, number or Boolean of the program"))?)
    }

    fn value(&self, name: &str) -> Result<Datum, String> {
        match self.session.variables.get(name) {
            Some(Variable::Value(value)) => Ok(value.clone()),
            Some(Variable::Monitor(_)) => Err(format!("`{name}` is a monitor; write `{name}.display()`")),
            None => Err(format!("`{name}` has no value yet")),
        }
    }

    pub(super) fn assign(&mut self, name: &str, variable: Variable) {
        if let Variable::Value(Datum::Object(object)) = &variable {
            self.host.pin(object.id);
        }
        self.forget(name);
        self.session.variables.insert(name.into(), variable);
    }

    /// Gives whether there was such a variable.
    pub(super) fn forget(&mut self, name: &str) -> bool {
        match self.session.variables.remove(name) {
            Some(Variable::Value(Datum::Object(object))) => self.host.unpin(object.id),
            Some(Variable::Monitor(handle)) => {
                drop(self.agent.checker.feed(self.checked, &Event::Disarm(handle), self.host))
            }
            Some(Variable::Value(_)) => {}
            None => return false,
        }
        true
    }
}
