//! The ways that a call may end. A monitor is told the outcome, and here it has to be worked out from the triggers.

use base::diagnostic::Diagnostic;
use compile::state::{Cause, Guard, Transition, TriggerId};
use compile::term::{Outcome, Term};
use engine::stepper::{CallOutcome, Reaction};
use ocl::{Env, Expr, Slot, Value};

use crate::Result;
use crate::model::Model;
use crate::moves::{Attempt, Expected, Move, Progress};

type Candidate = (CallOutcome, Expected);

fn known(value: Value) -> Candidate {
    (CallOutcome::Returned(value.clone()), Expected::Value(value))
}

impl Model<'_> {
    /// Tries each ending that a trigger of an active state speaks of.
    pub(crate) fn endings(&mut self, progress: &mut Progress, attempt: Attempt) -> Result<Vec<Move>> {
        let machine = self.machine;
        let (mut open, mut candidates) = (Vec::new(), Vec::new());
        for &id in &progress.triggers {
            let trigger = &machine.triggers[id];
            if progress.now.is_active(&machine.chart, trigger.source)
                && self.is_interruption(trigger) == attempt.is_interrupted
            {
                let own = self.candidates(id, progress, attempt.fresh)?;
                open.extend((!own.is_empty()).then_some(id));
                candidates.extend(own);
            }
        }
        progress.triggers = open;
        let mut moves = Vec::new();
        for (ending, expected) in candidates {
            let mut progress = progress.clone();
            if let Reaction::Moved { .. } = self.advance(&mut progress, Some(&ending))? {
                moves.extend(self.finish(progress, expected).filter(|next| !moves.contains(next)));
            }
        }
        Ok(moves)
    }

    /// The endings that would enable the trigger. There are none if the arguments or the guard rule it out.
    fn candidates(&mut self, id: TriggerId, call: &Progress, fresh: u32) -> Result<Vec<Candidate>> {
        let trigger = &self.machine.triggers[id];
        let Some(outcome) = &trigger.outcome else { return Ok(Vec::new()) };
        let mut values = call.now.values.to_vec();
        for (pattern, argument) in trigger.arguments.iter().zip(&call.arguments) {
            match pattern {
                Term::Store(slot, _) => values[*slot] = argument.clone(),
                Term::Is(wanted, _) if wanted != argument => return Ok(Vec::new()),
                Term::Equals(expr) => {
                    let wanted = self.evaluate(expr, &values)?;
                    if Env::new(&self.linkage, &mut self.objects).equal(&wanted, argument, expr.span) == Ok(false) {
                        return Ok(Vec::new());
                    }
                }
                _ => {}
            }
        }
        let stored = if let Outcome::Returns(Term::Store(slot, _)) = *outcome { Some(slot) } else { None };
        if let Guard::Test(guard) = &self.machine.chart.transitions[trigger.transition].guard
            && !stored.is_some_and(|slot| guard.reads().contains(&slot))
            && self.evaluate(guard, &values)? == Value::Bool(false)
        {
            return Ok(Vec::new());
        }
        Ok(vec![match outcome {
            Outcome::Returns(Term::Is(value, _)) => known(value.clone()),
            Outcome::Returns(Term::Equals(expr)) => known(self.evaluate(expr, &values)?),
            Outcome::Returns(Term::Store(slot, _)) => return self.results(id, call, (*slot, fresh), values),
            Outcome::Returns(_) => (CallOutcome::Returned(self.objects.handle(fresh)), Expected::Anything),
            Outcome::Throws(name) => {
                let text = name.map(|name| self.program.names.get(name).text.clone());
                (
                    CallOutcome::Threw(self.objects.exception(*name)),
                    Expected::Throws(text.filter(|it| !it.contains('*'))),
                )
            }
        }])
    }

    /// What `returns ?x` may give: an unknown object if that will do, and otherwise those of the machine's own values
    /// that the guard and the assertions accept. If they accept some other value too, the results cannot be listed.
    fn results(
        &mut self,
        id: TriggerId,
        call: &Progress,
        (slot, fresh): (Slot, u32),
        mut values: Vec<Value>,
    ) -> Result<Vec<Candidate>> {
        let mut alone = call.clone();
        alone.triggers = vec![id];
        let accepts = |model: &mut Self, value: &Value| {
            let reaction = model.advance(&mut alone.clone(), Some(&CallOutcome::Returned(value.clone())));
            reaction.map(|reaction| matches!(reaction, Reaction::Moved { .. }))
        };
        let branches_on_it = |transition: &Transition| {
            transition.cause == Cause::Automatic
                && matches!(&transition.guard, Guard::Test(it) if it.reads().contains(&slot))
        };
        let unknown = self.objects.handle(fresh);
        let verdict = accepts(self, &unknown);
        if verdict == Ok(true) && !self.machine.chart.transitions.iter().any(branches_on_it) {
            return Ok(vec![(CallOutcome::Returned(unknown), Expected::Fresh(fresh))]);
        }
        values[slot] = Value::Null;
        let mut held = held_values(values.split_off(1));
        let numbers = held.iter().filter_map(|value| if let Value::Int(n, _) = value { Some(*n) } else { None });
        let near = numbers.flat_map(|n| [n.saturating_sub(1), n.saturating_add(1)]);
        let others = Vec::from_iter(near.chain([i64::MIN, -1, 0, 1, i64::MAX]).map(Value::from).chain(["?".into()]));
        if others.iter().any(|other| !held.contains(other) && accepts(self, other) == Ok(true)) {
            let message = format!("the result `{}` has no finite domain", self.machine.generation.variables[slot]);
            let help = String::from("say what is returned, as in `returns =expression`, or pick it from a variable");
            return Err(Diagnostic::error(self.machine.triggers[id].span, message).with_help(help));
        }
        held.retain(|value| accepts(self, value) == Ok(true));
        if held.is_empty() {
            verdict?;
        }
        Ok(held.into_iter().map(known).collect())
    }

    fn evaluate(&mut self, expr: &Expr, values: &[Value]) -> Result<Value> {
        Env::new(&self.linkage, &mut self.objects).evaluate(expr, values).map_err(|fault| self.faulted(&fault))
    }
}

/// The values and all that is inside them, with null and the Booleans.
fn held_values(mut due: Vec<Value>) -> Vec<Value> {
    let mut held = vec![Value::Null, true.into(), false.into()];
    while let Some(value) = due.pop() {
        if let Value::Collection(all) = &value {
            due.extend(all.items.iter().chain(&all.values).cloned());
        }
        held.extend(Some(value).filter(|value| !held.contains(value)));
    }
    held
}
