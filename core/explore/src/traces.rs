//! Follows a sequence through every choice that a JVM may make, and keeps each outcome whole.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use base::diagnostic::Diagnostic;
use hashbrown::HashSet;
use ocl::{CollectionKind, Value};

use crate::Result;
use crate::calls::CallId;
use crate::model::Model;
use crate::monitor::State;
use crate::moves::Expected;
use crate::objects::handle_number;
use crate::sequence::{Act, Argument, End, Literal, Outcome, Sequence, Step};
use crate::tick::{Action, Run};

/// The ways that a sequence is followed in at once.
pub(crate) const MOST_BRANCHES: usize = 20_000;

/// Steps times traces in one test. A Java method holds 64 KB.
const MOST_ENTRIES: usize = 3000;

/// By handle, the step that returned it and the tick in which it did.
type Births = BTreeMap<u32, (usize, usize)>;

/// One way that the steps so far may have gone.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Branch {
    pub state: State,
    /// By step, the tick in which it ended, how, and the handles that were about then.
    ends: Vec<Option<(usize, Expected, Births)>>,
    births: Births,
}

pub(crate) struct Follower {
    pub branches: Vec<Branch>,
    steps: Vec<Step>,
    /// By thread, its latest call.
    latest: BTreeMap<usize, usize>,
}

/// Why a step cannot be part of a fixed test.
pub(crate) enum Obstacle {
    Refused,
    /// Which result to pass depends on the JVM's choices in a way that a test cannot follow.
    Ambiguous,
    TooMany,
}

impl Follower {
    pub fn new(model: &mut Model<'_>) -> Result<Self> {
        let first = Branch { state: model.first_state()?, ends: Vec::new(), births: Births::new() };
        Ok(Self { branches: vec![first], steps: Vec::new(), latest: BTreeMap::new() })
    }

    pub fn follow(&mut self, model: &mut Model<'_>, action: Action) -> Result<Option<Obstacle>> {
        let act = match action.call {
            Some(call) => model.act_of(call, &mut |handle| self.result(handle))?,
            None => Some(Act::Interrupt),
        };
        let Some(act) = act else { return Ok(Some(Obstacle::Ambiguous)) };
        let step = self.steps.len();
        let (role, threads) = &model.roles[model.role_of(action.thread)];
        let location = model.program.files.locate(role.names[action.thread - threads.start].span);
        self.steps.push(Step { thread: model.thread_name(action.thread).into(), act, location });
        self.latest.extend(action.call.map(|_| (action.thread, step)));
        let (mut next, mut seen) = (Vec::new(), HashSet::new());
        for branch in &self.branches {
            let runs = model.tick(&branch.state, action)?;
            if runs.is_empty() {
                return Ok(Some(Obstacle::Refused));
            }
            for (thread, ended) in runs[0].ended.iter().filter(|_| next.is_empty()) {
                if let Some(&arrow) = ended.arrows.and_then(|id| model.arrows[id].first()) {
                    self.steps[self.latest[thread]].location = model.program.files.locate(model.arrow_span(arrow));
                }
            }
            next.extend(
                runs.into_iter().map(|run| self.after(branch, action, run)).filter(|it| seen.insert(it.clone())),
            );
            if next.len() > MOST_BRANCHES {
                return Ok(Some(Obstacle::TooMany));
            }
        }
        self.branches = next;
        Ok(None)
    }

    fn after(&self, branch: &Branch, action: Action, run: Run) -> Branch {
        let tick = self.steps.len();
        let mut next = Branch { state: run.state, ..branch.clone() };
        next.ends.push(action.call.is_none().then(|| (tick, Expected::Anything, Births::new())));
        for (thread, ended) in &run.ended {
            if let Expected::Fresh(handle) = ended.expected {
                next.births.insert(handle, (self.latest[thread] + 1, tick));
            }
        }
        for (thread, ended) in &run.ended {
            let births = if let Expected::Value(_) = ended.expected { next.births.clone() } else { Births::new() };
            next.ends[self.latest[thread]] = Some((tick, ended.expected.clone(), births));
        }
        next
    }

    /// The handle that a step's result has in every branch.
    pub fn handle_of(&self, step: usize) -> Option<u32> {
        let (&handle, _) = self.branches[0].births.iter().find(|(_, birth)| birth.0 == step)?;
        (self.result(handle) == Some(Literal::ResultOf(step))).then_some(handle)
    }

    /// How a test names the result that has this handle in every branch.
    fn result(&self, handle: u32) -> Option<Literal> {
        let births: Vec<_> = self.branches.iter().map(|it| it.births.get(&handle).copied()).collect::<Option<_>>()?;
        let (mut steps, tick) = (Vec::from_iter(births.iter().map(|birth| birth.0)), births[0].1);
        steps.sort_unstable();
        steps.dedup();
        if let [only] = steps[..] {
            return Some(Literal::ResultOf(only));
        }
        let singles_out = |(branch, &(own, _)): (&Branch, &(usize, usize))| {
            let ends_then = |step: usize| branch.ends[step - 1].as_ref().is_some_and(|end| end.0 == tick);
            steps.iter().all(|&step| ends_then(step) == (step == own))
        };
        self.branches.iter().zip(&births).all(singles_out).then_some(Literal::ResultAt(tick, steps))
    }

    pub fn finish(self, model: &Model<'_>) -> Result<Sequence> {
        let end = |end: &Option<(usize, Expected, Births)>| {
            let outcome = match end {
                Some((_, Expected::Throws(ty), _)) => Outcome::Throws(ty.clone()),
                Some((_, Expected::Value(value), births)) => {
                    let value =
                        model.literal(value, &mut |it| births.get(&it).map(|birth| Literal::ResultOf(birth.0)))?;
                    value.map_or(Outcome::Unchecked, Outcome::Returns)
                }
                _ => Outcome::Unchecked,
            };
            Ok(End { tick: end.as_ref().map(|end| end.0), outcome })
        };
        let traces = self.branches.iter().map(|branch| branch.ends.iter().map(end).collect());
        let mut traces: Vec<Vec<End>> = traces.collect::<Result<_>>()?;
        traces.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        traces.dedup();
        Ok(Sequence { steps: self.steps, traces, covers: Vec::new() })
    }
}

/// Names the result that a handle stands for, if it can.
pub(crate) type Naming<'a> = &'a mut dyn FnMut(u32) -> Option<Literal>;

impl Model<'_> {
    /// The test that makes these steps, unless it cannot be written down.
    pub(crate) fn write(&mut self, actions: &[Action]) -> Result<Option<Sequence>> {
        let mut follower = Follower::new(self)?;
        for &action in actions {
            if follower.follow(self, action)?.is_some() {
                return Ok(None);
            }
        }
        Ok(Some(follower.finish(self)?).filter(|it| it.traces.len() * it.steps.len() <= MOST_ENTRIES))
    }

    pub(crate) fn act_of(&self, call: CallId, naming: Naming<'_>) -> Result<Option<Act>> {
        let (call, mut arguments) = (self.call(call), Vec::new());
        for (value, ty) in call.arguments.iter().zip(&call.types) {
            let Some(value) = self.literal(value, naming)? else { return Ok(None) };
            arguments.push(Argument { value, ty: ty.clone() });
        }
        Ok(Some(Act::Call(call.method.clone(), arguments)))
    }

    pub(crate) fn call_text(&self, call: CallId) -> String {
        let act = self.act_of(call, &mut |handle| Some(Literal::Constant(format!("result{}", handle + 1))));
        act.ok().flatten().map_or_else(|| format!("{}(..)", self.call(call).method), |act| act.to_string())
    }

    /// Gives `None` if a handle in the value has no name.
    pub(crate) fn literal(&self, value: &Value, naming: Naming<'_>) -> Result<Option<Literal>> {
        Ok(match value {
            Value::Null => Some(Literal::Null),
            Value::Bool(value) => Some(Literal::Bool(*value)),
            Value::Int(value, _) => Some(Literal::Int(*value)),
            Value::Real(value, _) => Some(Literal::Real(*value)),
            Value::Str(text) => Some(Literal::Text(text.to_string())),
            Value::Char(code) => char::from_u32(*code).map(|it| Literal::Text(it.into())),
            Value::Object(object) => match self.objects.constant_name(*object) {
                Some(name) => Some(Literal::Constant(name.into())),
                None => handle_number(*object).and_then(naming),
            },
            Value::Collection(all) if all.kind != CollectionKind::Map => {
                let items = all.items.iter().map(|item| self.literal(item, naming)).collect::<Result<Option<_>>>()?;
                items.map(if all.kind.is_ordered() { Literal::List } else { Literal::Bag })
            }
            _ => {
                let message = "a test cannot pass or expect a map, a tuple, a type, or an integer beyond 64 bits";
                return Err(Diagnostic::error(self.span(), message));
            }
        })
    }
}
