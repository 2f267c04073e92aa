//! Reads a sequence that the user gives, `p1.put(0); c1.get(); interrupt c1`, and lists its outcomes.

use base::nearest::suggest;
use base::source::Text;
use compile::state::generation::constant;
use ocl::{Value, evaluate};
use report::{Cause, Diagnostic, Severity};
use syntax::call::{after_word, is_name, split};

use crate::calls::Call;
use crate::model::Model;
use crate::monitor::Status;
use crate::sequence::Sequence;
use crate::tick::Action;
use crate::traces::{Follower, MOST_BRANCHES, Obstacle};
use crate::{Refusal, Result};

/// What is wrong with a step, in the user's words.
type Mistake = String;

impl Model<'_> {
    /// Every outcome that a legal JVM may give the steps.
    pub fn outcomes(&mut self, script: &str) -> std::result::Result<Sequence, Refusal> {
        let outcome = self.refusing(|model| model.follow_script(script))?;
        outcome.map_err(|mistake| Box::new(Diagnostic::new(Severity::Error, Cause::Spec, mistake)))
    }

    fn follow_script(&mut self, script: &str) -> Result<std::result::Result<Sequence, Mistake>> {
        let mut follower = Follower::new(self)?;
        let mut steps = split(&Text::new(script.replace(['\n', '\r'], ";"), self.span()), ";");
        steps.retain(|step| !step.text.is_empty());
        if steps.is_empty() {
            return Ok(Err("there are no calls: write them as in `p1.put(0); c1.get()`".into()));
        }
        for (step, number) in steps.iter().zip(1..) {
            let mistake = match self.read_step(step, &follower) {
                Ok((thread, call)) => {
                    let call = call.map(|call| self.intern_call(call)).transpose()?;
                    match follower.follow(self, Action { thread, call })? {
                        None => continue,
                        Some(Obstacle::Refused) => "the machine may refuse this call, or one that it wakes".into(),
                        Some(Obstacle::Ambiguous) => "which result it passes is up to the JVM".into(),
                        Some(Obstacle::TooMany) => format!("there are more than {MOST_BRANCHES} traces by now"),
                    }
                }
                Err(mistake) => mistake,
            };
            return Ok(Err(format!("step {number}, `{}`: {mistake}", step.text)));
        }
        follower.finish(self).map(Ok)
    }

    fn read_step(&self, step: &Text, follower: &Follower) -> std::result::Result<(usize, Option<Call>), Mistake> {
        let statuses = |thread: usize| follower.branches.iter().map(move |branch| branch.state.threads[thread]);
        if let Some(name) = after_word(step, "interrupt").filter(|name| is_name(name.as_str())) {
            let thread = self.thread_named(name.as_str())?;
            let waits = statuses(thread).all(|status| status != Status::Idle);
            return if waits { Ok((thread, None)) } else { Err(format!("{} may not be waiting", name.text)) };
        }
        let shape = || String::from("a step is `thread.method(values)` or `interrupt thread`");
        let (name, call) = step.text.split_once('.').ok_or_else(shape)?;
        let (method, arguments) = call.strip_suffix(')').and_then(|call| call.split_once('(')).ok_or_else(shape)?;
        let (thread, method) = (self.thread_named(name.trim())?, method.trim());
        if statuses(thread).any(|status| status != Status::Idle) {
            return Err(format!("{name} may still be waiting in its last call"));
        }
        let arguments = split(&Text::new(arguments, step.span), ",");
        let arguments: Vec<Value> = arguments
            .iter()
            .map(|text| self.read_value(text.as_str(), follower))
            .collect::<std::result::Result<_, _>>()?;
        let mut call = Call { method: method.into(), types: vec![None; arguments.len()], arguments };
        let callables = || self.roles.iter().flat_map(|(role, _)| &role.calls);
        if let Some(callable) = callables().find(|callable| call.is_of(callable)) {
            call.types = callable.arguments.iter().map(|domain| domain.ty.clone()).collect();
        } else if !is_name(method) || self.triggers_of(&call).is_empty() {
            let help = suggest(method, callables().map(|it| it.name.as_str()).filter(|&known| known != method));
            let help = help.text.map(|help| format!("; {help}")).unwrap_or_default();
            return Err(format!("the machine has no `{method}` with such arguments{help}"));
        }
        Ok((thread, Some(call)))
    }

    fn thread_named(&self, name: &str) -> std::result::Result<usize, Mistake> {
        let names = Vec::from_iter(self.roles.iter().flat_map(|(role, _)| &role.names).map(Text::as_str));
        let missing = || format!("there is no thread `{name}`, only {}", names.join(", "));
        names.iter().position(|&known| known == name).ok_or_else(missing)
    }

    fn read_value(&self, text: &str, follower: &Follower) -> std::result::Result<Value, Mistake> {
        let text = text.trim_start_matches('=').trim();
        if let Some(step) = text.strip_prefix('#').and_then(|step| step.parse().ok()) {
            let handle = follower.handle_of(step).ok_or(format!("the machine may not hold a result of step {step}"))?;
            return Ok(self.objects.handle(handle));
        }
        if let Some(slot) = self.machine.generation.variables.iter().position(|name| name == text).filter(|&it| it > 0)
        {
            let value = |at: usize| &self.configurations[follower.branches[at].state.at].values[slot];
            let is_sure = (0..follower.branches.len()).all(|at| value(at) == value(0));
            return if is_sure { Ok(value(0).clone()) } else { Err(format!("what `{text}` holds is up to the JVM")) };
        }
        let known = constant(text).and_then(|name| self.objects.constant(&name)).map(Value::from);
        known
            .or_else(|| evaluate(text, self.program.limits.clone()).datum.map(Value::from))
            .ok_or_else(|| format!("`{text}` is not a value"))
    }
}
