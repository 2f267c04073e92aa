//! Runs statements. They change only variables: anything else comes back to the caller as an effect.

use base::source::Span;

use super::walk::held;
use super::{Env, Explanation, Work};
use crate::tree::{Action, Block, Node};
use crate::{Fault, FaultKind, Value};

/// About how many characters of a value `print` shows.
const PRINTED: usize = 4000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Print(String),
    Signal(String),
    Stop,
    /// An `assert` passed.
    Held,
    Notify {
        all: bool,
    },
}

/// Why a block did not run to its end.
#[derive(Clone, Debug)]
pub enum Halt {
    /// With the span of the `assert`'s expression.
    Assertion(Span, Explanation),
    Fault(Fault),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

struct Execution<'e, 'a> {
    env: &'e mut Env<'a>,
    slots: &'e mut [Value],
    effects: &'e mut Vec<Effect>,
    work: Work,
}

impl Env<'_> {
    /// There must be a slot for each variable of the block's scope.
    pub fn execute(&mut self, block: &Block, slots: &mut [Value], effects: &mut Vec<Effect>) -> Result<(), Halt> {
        Execution { env: self, slots, effects, work: Work::default() }.all(&block.actions)
    }
}

impl Execution<'_, '_> {
    fn all(&mut self, actions: &[Action]) -> Result<(), Halt> {
        let outer = self.work.locals.len();
        actions.iter().try_for_each(|action| self.one(action))?;
        self.work.locals.truncate(outer);
        Ok(())
    }

    /// A variable can hold what was not recorded, which makes only the checks that read it inconclusive.
    fn storable(&mut self, node: &Node) -> Result<Value, Fault> {
        match self.env.run(self.slots, &mut self.work).value(node) {
            Err(fault) if fault.kind() == FaultKind::NotRecorded => Ok(Value::Fault(fault)),
            other => other,
        }
    }

    fn one(&mut self, action: &Action) -> Result<(), Halt> {
        let mut run = self.env.run(self.slots, &mut self.work);
        match action {
            Action::Assign(slot, value) => self.slots[*slot] = self.storable(value)?,
            Action::AssignLocal(index, value) => self.work.locals[*index] = self.storable(value)?,
            Action::Let(binding) => run.bind(binding)?,
            Action::If(condition, then, otherwise) => {
                let branch = if run.condition(condition)? { then } else { otherwise };
                self.all(branch)?;
            }
            Action::For(source, body) => {
                for item in &run.collection(source)?.items {
                    self.env.run(self.slots, &mut self.work).spend(1, source.span)?;
                    self.work.locals.push(item.clone());
                    self.all(body)?;
                    self.work.locals.pop();
                }
            }
            Action::Assert(condition) if run.condition(condition)? => self.effects.push(Effect::Held),
            Action::Assert(condition) => return Err(Halt::Assertion(condition.span, run.explain(condition))),
            Action::Print(parts) => {
                let mut shown: Vec<String> = Vec::new();
                for part in parts {
                    let value = held(run.value(part))?;
                    let text = value
                        .as_text(&mut [0; 4])
                        .map(String::from)
                        .unwrap_or_else(|| run.show_within(&value, PRINTED));
                    run.spend(text.len(), part.span)?;
                    shown.push(text);
                }
                self.effects.push(Effect::Print(shown.join(" ")));
            }
            Action::Signal(name) => self.effects.push(Effect::Signal(name.clone())),
            Action::Stop => self.effects.push(Effect::Stop),
            Action::Notify { all } => self.effects.push(Effect::Notify { all: *all }),
        }
        Ok(())
    }
}
