//! Follows a real object through the machine, call by call, to say which calls it may be given next.
//!
//! While the variables decide everything, the walk is exact. Once a guard has looked into the object, only the active
//! states are known, from what the monitor reports as entered.

use std::collections::BTreeMap;

use base::names::simple_name;
use compile::ElementId;
use compile::state::{Cause, Guard, Trigger, VertexKind};
use compile::term::Term;
use engine::stepper::Configuration;
use ocl::Value;

use crate::Refusal;
use crate::calls::{Call, CallId};
use crate::model::{ConfigurationId, Model};
use crate::moves::{Expected, Fate, Move};
use crate::sequence::{Act, Argument, Literal};

/// Whether the machine allows a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leave {
    /// It is refused, or would block.
    No,
    /// Only the object can tell.
    Perhaps,
    Yes,
}

/// How a real call ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Observed {
    /// With the value, unless it is an object.
    Returned(Option<Literal>),
    /// With the names of the exception's class and of its superclasses.
    Threw(Vec<String>),
}

pub struct Walk<'p> {
    model: Model<'p>,
    first: ConfigurationId,
    at: ConfigurationId,
    is_exact: bool,
    steps: usize,
    /// By handle, the step that returned it.
    births: BTreeMap<u32, usize>,
    /// By the id in reports, each element of the spec.
    elements: Vec<ElementId>,
}

impl<'p> Walk<'p> {
    pub fn new(mut model: Model<'p>) -> Result<Self, Refusal> {
        let first = model.refusing(Model::start)?;
        let own = (0..).zip(&model.program.elements).filter(|(_, element)| element.spec == model.machine.spec);
        let elements = own.map(|(id, _)| ElementId(id)).collect();
        Ok(Self { model, first, at: first, is_exact: true, steps: 0, births: BTreeMap::new(), elements })
    }

    /// Starts with a new object, and forgets the values met so far.
    pub fn restart(&mut self) {
        let model = &mut self.model;
        let first = model.configurations[self.first].clone();
        (model.configurations, model.calls, model.fates, model.offers) = Default::default();
        self.first = model.configurations.intern(first);
        (self.at, self.is_exact, self.steps, self.births) = (self.first, true, 0, BTreeMap::new());
    }

    /// Whether a trigger stands for a method of this name with so many arguments.
    pub fn names(&self, method: &str, count: usize) -> bool {
        self.model.triggers(method, count).any(|(_, trigger)| trigger.signature.name().is_some())
    }

    /// The name and number of arguments of each method in `threads`.
    pub fn declared_methods(&self) -> Vec<(String, usize)> {
        let callables = self.model.roles.iter().flat_map(|(role, _)| &role.calls);
        callables.map(|callable| (callable.name.text.clone(), callable.arguments.len())).collect()
    }

    /// The arguments that `threads` gives a method now.
    pub fn declared_arguments(&mut self, method: &str, count: usize) -> Result<Vec<Vec<Literal>>, Refusal> {
        let (at, births) = (self.at, &self.births);
        self.model.refusing(|model| {
            let mut choices = Vec::new();
            for role in 0..model.roles.len() {
                for &call in model.offered(at, role)?.iter() {
                    let naming = &mut |handle| births.get(&handle).map(|&step| Literal::ResultOf(step));
                    if let Some(Act::Call(name, arguments)) = model.act_of(call, naming)?
                        && (name.as_str(), arguments.len()) == (method, count)
                    {
                        choices.push(arguments.into_iter().map(|argument| argument.value).collect());
                    }
                }
            }
            Ok(choices)
        })
    }

    /// Whether the call is allowed, and the ids in reports of the transitions that it might take.
    pub fn allows(&mut self, method: &str, arguments: &[Argument]) -> (Leave, Vec<usize>) {
        let Some(call) = self.call(method, arguments) else { return (Leave::No, Vec::new()) };
        let (machine, all) = (self.model.machine, self.model.triggers_of(self.model.call(call)));
        let now = &self.model.configurations[self.at];
        let is_active = |it: &&Trigger| machine.chart.lineage(it.source).all(|at| now.is_active(&machine.chart, at));
        let active: Vec<&Trigger> = all.iter().map(|&id| &machine.triggers[id]).filter(is_active).collect();
        let transitions = active.iter().map(|trigger| &machine.chart.transitions[trigger.transition]);
        let is_plain = |trigger: &&Trigger| {
            matches!(machine.chart.transitions[trigger.transition].guard, Guard::None)
                && trigger.arguments.iter().all(|pattern| matches!(pattern, Term::Any | Term::Store(_, _)))
        };
        let leave = match self.fate(call) {
            Some(Fate::Ends(_)) => Leave::Yes,
            Some(_) => Leave::No,
            None if transitions.clone().any(|transition| transition.cause == Cause::Deferral) => Leave::No,
            None if all.is_empty() || active.iter().any(is_plain) => Leave::Yes,
            None if active.is_empty() => Leave::No,
            None => Leave::Perhaps,
        };
        let elements = transitions.filter_map(|transition| self.elements.binary_search(&transition.element?).ok());
        (leave, elements.collect())
    }

    /// The call was made. `reached` are the ids in reports of the elements that the monitor counted for it.
    pub fn advance(&mut self, method: &str, arguments: &[Argument], observed: &Observed, reached: &[usize]) {
        self.steps += 1;
        let fate = self.call(method, arguments).and_then(|call| self.fate(call));
        let moves = if let Some(Fate::Ends(moves)) = &fate { &moves[..] } else { &[] };
        let fitting = moves.iter().filter_map(|next| Some((self.fit(next, observed)?, next))).max_by_key(|it| it.0);
        if let Some((_, next)) = fitting {
            self.at = next.to;
            if let Expected::Fresh(handle) = next.expected {
                self.births.insert(handle, self.steps);
            }
        } else if !reached.is_empty() {
            self.is_exact = false;
            self.at = self.model.configurations.intern(self.entering(reached));
        }
    }

    /// Whether `must-end-in` lets the object go now.
    pub fn may_end(&self) -> bool {
        let machine = self.model.machine;
        machine.must_end.is_none() || self.model.configurations[self.at].may_end(&machine.chart)
    }

    fn entering(&self, reached: &[usize]) -> Configuration {
        let (chart, mut now) = (&self.model.machine.chart, self.model.configurations[self.at].clone());
        let is_reached =
            |element: Option<ElementId>| reached.iter().any(|&id| self.elements.get(id) == element.as_ref());
        let taken = || chart.transitions.iter().filter(|it| it.element.is_some() && is_reached(it.element));
        let finals = taken().map(|it| it.to).filter(|&to| chart.vertices[to].kind == VertexKind::Final);
        let states = (0..chart.vertices.len()).filter(|&id| is_reached(chart.vertices[id].element));
        let mut entered: Vec<usize> = states.chain(finals).collect();
        // A state that was also left was only passed through, unless nothing else in its region was entered.
        entered.sort_by_key(|&state| !taken().any(|it| it.from == state));
        entered.into_iter().for_each(|state| now.set(chart.vertices[state].region, Some(state)));
        now
    }

    /// How closely the move describes what happened, if it does.
    fn fit(&self, next: &Move, observed: &Observed) -> Option<u8> {
        match (&next.expected, observed) {
            (Expected::Anything | Expected::Fresh(_), Observed::Returned(_)) => Some(0),
            (Expected::Value(Value::Object(_) | Value::Collection(_)), Observed::Returned(None)) => Some(1),
            (Expected::Value(wanted), Observed::Returned(Some(value))) => (self.value(value)? == *wanted).then_some(2),
            (Expected::Throws(None), Observed::Threw(_)) => Some(0),
            (Expected::Throws(Some(ty)), Observed::Threw(names)) => {
                names.iter().any(|name| simple_name(name) == simple_name(ty)).then_some(1)
            }
            _ => None,
        }
    }

    fn fate(&mut self, call: CallId) -> Option<Fate> {
        let attempt = self.model.attempt(self.at, call, std::iter::empty());
        self.is_exact.then(|| self.model.fate(attempt).ok()).flatten()
    }

    fn call(&mut self, method: &str, arguments: &[Argument]) -> Option<CallId> {
        let types = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let arguments = arguments.iter().map(|argument| self.value(&argument.value)).collect::<Option<_>>()?;
        self.model.intern_call(Call { method: method.into(), arguments, types }).ok()
    }

    fn value(&self, literal: &Literal) -> Option<Value> {
        let objects = &self.model.objects;
        Some(match literal {
            Literal::Null => Value::Null,
            Literal::Bool(value) => (*value).into(),
            Literal::Int(value) => (*value).into(),
            Literal::Real(value) => (*value).into(),
            Literal::Text(text) => text.as_str().into(),
            Literal::Constant(name) => objects.constant(name).map_or_else(|| objects.other_constant(name), Value::from),
            Literal::ResultOf(step) => objects.handle(*self.births.iter().find(|(_, born)| *born == step)?.0),
            Literal::List(_) | Literal::Bag(_) | Literal::ResultAt(..) => Value::Unknown,
        })
    }
}
