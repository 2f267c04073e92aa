//! The calls that a role may make in a configuration, with every choice of values.

use std::rc::Rc;

use base::diagnostic::Diagnostic;
use base::names::simple_name;
use base::platform::Builtin;
use compile::state::generation::{Callable, Domain, Values};
use compile::state::{Trigger, TriggerId};
use compile::term::Outcome;
use ocl::{Env, Expr, FaultKind, Value};

use crate::Result;
use crate::model::{ConfigurationId, Model};

/// The choices of arguments for one method in one configuration.
const MOST_CHOICES: usize = 4096;

pub(crate) type CallId = u16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub method: String,
    pub arguments: Vec<Value>,
    /// The Java type of each argument, where one is written.
    pub types: Vec<Option<String>>,
}

impl Call {
    pub fn is_of(&self, callable: &Callable) -> bool {
        self.method == callable.name.text && self.arguments.len() == callable.arguments.len()
    }
}

impl<'p> Model<'p> {
    pub(crate) fn check_domains(&self) -> Result<()> {
        for callable in self.roles.iter().flat_map(|(role, _)| &role.calls) {
            if let Some(domain) = callable.arguments.iter().find(|domain| domain.parts.is_empty()) {
                let message = format!("`{}` of `{}` has no finite domain", domain.text.text, callable.name.text);
                let help = String::from("give its values, as in `0..2` or `{'a', 'b'}`, or a variable of the machine");
                return Err(Diagnostic::error(domain.text.span, message).with_help(help));
            }
            if callable.has_outcome {
                let help = String::from("store a result on a transition, as in `take() returns ?x`, and pass `x` here");
                return Err(Diagnostic::error(callable.name.span, "`threads` takes no outcomes").with_help(help));
            }
        }
        Ok(())
    }

    pub(crate) fn intern_call(&mut self, call: Call) -> Result<CallId> {
        let message = || format!("the threads make more than {} different calls", CallId::MAX);
        CallId::try_from(self.calls.intern(call)).map_err(|_| Diagnostic::error(self.span(), message()))
    }

    pub(crate) fn offered(&mut self, at: ConfigurationId, role: usize) -> Result<Rc<[CallId]>> {
        let callables = &self.roles[role].0.calls;
        let parts = callables.iter().flat_map(|it| &it.arguments).flat_map(|domain| &domain.parts);
        let varies = parts.flat_map(expressions).any(|expr| !expr.reads().is_empty());
        let key = (if varies { at } else { 0 }, role);
        if let Some(known) = self.offers.get(&key) {
            return Ok(known.clone());
        }
        let mut offered = Vec::new();
        for callable in callables {
            for arguments in self.choices(at, callable)? {
                let types = callable.arguments.iter().map(|domain| domain.ty.clone()).collect();
                offered.push(self.intern_call(Call { method: callable.name.text.clone(), arguments, types })?);
            }
        }
        Ok(self.offers.entry(key).or_insert(offered.into()).clone())
    }

    fn choices(&mut self, at: ConfigurationId, callable: &Callable) -> Result<Vec<Vec<Value>>> {
        let mut choices = vec![Vec::new()];
        for domain in &callable.arguments {
            let values = self.values(at, domain)?;
            if choices.len() * values.len() > MOST_CHOICES {
                let message = format!("`{}` has more than {MOST_CHOICES} choices of arguments", callable.name.text);
                let help = String::from("a few values are enough to show a wrong order; `seqwatch drive` tries many");
                return Err(Diagnostic::error(domain.text.span, message).with_help(help));
            }
            let longer = |head: &Vec<Value>, value: &Value| head.iter().chain([value]).cloned().collect();
            choices = choices.iter().flat_map(|head| values.iter().map(|value| longer(head, value))).collect();
        }
        Ok(choices)
    }

    fn values(&mut self, at: ConfigurationId, domain: &Domain) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for part in &domain.parts {
            match part {
                Values::Constant(name) => values.extend(self.objects.constant(name).map(Value::from)),
                Values::One(expr) => values.extend(self.value(at, expr)?),
                Values::Each(expr) => match self.value(at, expr)? {
                    Some(Value::Collection(all)) => values.extend(all.items.iter().cloned()),
                    one => values.extend(one),
                },
                Values::Range(low, high) => match (self.value(at, low)?, self.value(at, high)?) {
                    (Some(Value::Int(low, _)), Some(Value::Int(high, _))) => {
                        values.extend((low..=high).take(MOST_CHOICES + 1).map(Value::from));
                    }
                    (None, _) | (_, None) => {}
                    _ => {
                        let message = format!("`{}` has no finite domain: a range is of integers", domain.text.text);
                        return Err(Diagnostic::error(domain.text.span, message));
                    }
                },
            }
        }
        Ok(values)
    }

    /// There is none while the variables that it reads leave it null or invalid.
    fn value(&mut self, at: ConfigurationId, expr: &Expr) -> Result<Option<Value>> {
        let varies = !expr.reads().is_empty();
        match Env::new(&self.linkage, &mut self.objects).evaluate(expr, &self.configurations[at].values) {
            Ok(Value::Null) if varies => Ok(None),
            Ok(value) => Ok(Some(value)),
            Err(fault) if varies && fault.kind() == FaultKind::Invalid && !fault.is_mistake() => Ok(None),
            Err(fault) => Err(self.faulted(&fault)),
        }
    }

    /// The triggers for a method of this name with so many arguments, in the machine's order.
    pub(crate) fn triggers(&self, method: &str, count: usize) -> impl Iterator<Item = (TriggerId, &'p Trigger)> {
        let fits = move |trigger: &Trigger| trigger.signature.written_types(method, count).is_some();
        self.machine.triggers.iter().enumerate().filter(move |(_, it)| it.has_role_receiver && fits(it))
    }

    /// Those of the method's triggers whose written types allow the call's values.
    pub(crate) fn triggers_of(&self, call: &Call) -> Vec<TriggerId> {
        let fits = |trigger: &Trigger| {
            let written = trigger.signature.written_types(&call.method, call.arguments.len()).unwrap_or_default();
            let mut all = written.iter().zip(&call.types).zip(&call.arguments);
            all.all(|((written, given), value)| written.as_ref().is_none_or(|ty| may_be(ty, given.as_deref(), value)))
        };
        self.triggers(&call.method, call.arguments.len()).filter(|(_, it)| fits(it)).map(|(id, _)| id).collect()
    }

    /// Whether only an interrupt makes a call take the trigger.
    pub(crate) fn is_interruption(&self, trigger: &Trigger) -> bool {
        let Some(Outcome::Throws(Some(name))) = trigger.outcome else { return false };
        Some(simple_name(&self.program.names.get(name).text)) == self.interruption()
    }

    /// The simple name of what an interrupted call throws.
    pub(crate) fn interruption(&self) -> Option<&'static str> {
        self.program.names.platform.class(Builtin::Interruption).map(simple_name)
    }

    pub(crate) fn can_interrupt(&self, method: &str, count: usize) -> bool {
        self.triggers(method, count).any(|(_, trigger)| self.is_interruption(trigger))
    }
}

fn expressions(values: &Values) -> impl Iterator<Item = &Expr> {
    let both = match values {
        Values::Range(low, high) => [Some(low), Some(high)],
        Values::One(expr) | Values::Each(expr) => [Some(expr), None],
        Values::Constant(_) => [None, None],
    };
    both.into_iter().flatten()
}

/// Tells overloads apart as far as can be done without the class.
fn may_be(written: &str, given: Option<&str>, value: &Value) -> bool {
    let is_primitive = |ty: &str| ty.chars().all(|c| c.is_ascii_lowercase());
    match (simple_name(written), value) {
        (ty, _) if is_primitive(ty) && given.is_some_and(is_primitive) => given == Some(ty),
        (_, Value::Object(_)) => true,
        (ty, Value::Null) => !is_primitive(ty),
        ("String" | "CharSequence" | "char" | "Character", _) => matches!(value, Value::Str(_) | Value::Char(_)),
        ("boolean" | "Boolean", _) => matches!(value, Value::Bool(_)),
        ("int" | "long" | "short" | "byte" | "Integer" | "Long", _) => matches!(value, Value::Int(..)),
        ("double" | "float" | "Real" | "Double", _) => matches!(value, Value::Int(..) | Value::Real(..)),
        _ => true,
    }
}
