//! Drives an object along its state machine: each call is one that the machine allows, given what has happened.

use anyhow::{Result, anyhow};
use explore::{Leave, Literal, Observed, Refusal, Walk};
use fastrand::Rng;
use seqwatch_core::Report;
use seqwatch_core::report::{Blame, Style, Violation};

use super::methods::{Call, Method};
use super::object::Object;
use super::trial::{self, Ending, Target, Trial};

/// The most calls that a walk adds to its start, and then again to reach a state that `must-end-in` allows.
const STRIDE: usize = 24;

/// How often values are drawn for a method before it counts as not allowed.
const DRAWS: usize = 20;

pub struct Walker<'a> {
    pub object: Object<'a>,
    pub walk: Walk<'a>,
    /// The machine's place among the specs of a report.
    pub spec: usize,
    /// How many walks have ended at a call that the machine turned out not to allow.
    pub refused: usize,
}

pub fn refused(refusal: Refusal) -> anyhow::Error {
    anyhow!("{}", refusal.render(Style::Plain).trim_start_matches("error: ").trim_end())
}

impl Walker<'_> {
    fn begin(&mut self) -> Result<Trial> {
        self.walk.restart();
        self.object.begin()
    }

    /// Adds a call to the trial, unless it turns out not to be allowed. Says whether the trial can go on.
    fn step(&mut self, trial: &mut Trial, call: Call) -> Result<bool> {
        let method = &self.object.plan.methods[call.method];
        let (name, arguments) = (method.name.clone(), method.arguments(&call.values));
        let (leave, _) = self.walk.allows(&name, &arguments);
        if leave == Leave::No || trial::failure(&trial.report).is_some() {
            return Ok(false);
        }
        let (ending, report) = self.object.make(&call)?;
        let Some(report) = report else { return Ok(false) };
        let reached = Vec::from_iter(trial::reached(&report).filter(|it| it.0 == self.spec).map(|it| it.1));
        let machine = &trial.report.specs[self.spec].name;
        let is_refusal = |it: &Violation| it.spec == *machine && it.blame != Some(Blame::Callee);
        if leave == Leave::Perhaps && reached.is_empty() && report.violations.iter().any(is_refusal) {
            self.refused += 1;
            return Ok(false);
        }
        let observed = match &ending {
            Ending::Threw(names) => Observed::Threw(names.clone()),
            Ending::Returned(Some(result)) => Observed::Returned(Some(result.value.clone())),
            _ => Observed::Returned(None),
        };
        self.walk.advance(&name, &arguments, &observed, &reached);
        trial.report.merge(report);
        trial.calls.push(call);
        trial.endings.push(ending);
        Ok(trial::failure(&trial.report).is_none())
    }

    fn end(&self, trial: Trial) -> Trial {
        let stops_short = trial.calls.is_empty() || !self.walk.may_end();
        Trial { is_discarded: stops_short && trial::failure(&trial.report).is_none(), ..trial }
    }

    /// An allowed call: mostly one that may take a transition for the first time, and often the last method again.
    fn choose(&mut self, random: &mut Rng, trial: &Trial, total: &Report) -> Result<Option<Call>> {
        let is_new = |&id: &usize| [total, &trial.report].iter().all(|it| it.specs[self.spec].coverage[id].count == 0);
        let (mut allowed, mut novel) = (Vec::new(), Vec::new());
        for (number, method) in self.object.plan.methods.iter().enumerate() {
            let mut draws = if method.is_declared {
                self.walk.declared_arguments(&method.name, method.parameters.len()).map_err(refused)?
            } else {
                Vec::from_iter((0..if method.parameters.is_empty() { 1 } else { DRAWS }).map(|_| method.sample(random)))
            };
            random.shuffle(&mut draws);
            for values in draws.into_iter().map(|values| qualified(method, values)) {
                let (leave, transitions) = self.walk.allows(&method.name, &method.arguments(&values));
                if leave != Leave::No {
                    novel.extend(transitions.iter().any(is_new).then_some(allowed.len()));
                    allowed.push(Call { method: number, values });
                    break;
                }
            }
        }
        let again = allowed.iter().position(|call| trial.calls.last().is_some_and(|last| last.method == call.method));
        let preferred = random.choice(novel).filter(|_| random.u8(0..4) > 0).or(again.filter(|_| random.u8(0..3) == 0));
        Ok(preferred.or_else(|| random.choice(0..allowed.len())).map(|at| allowed.swap_remove(at)))
    }
}

/// The spec may name a constant's type by its simple name.
fn qualified(method: &Method, mut values: Vec<Literal>) -> Vec<Literal> {
    for (value, ty) in
        values.iter_mut().zip(&method.parameters).filter_map(|(value, it)| Some((value, it.ty.as_ref()?)))
    {
        if let Literal::Constant(name) = value
            && let Some((owner, field)) = name.rsplit_once('.')
            && ty.ends_with(owner)
        {
            *name = format!("{ty}.{field}");
        }
    }
    values
}

impl Target for Walker<'_> {
    fn methods(&self) -> &[Method] {
        self.object.methods()
    }

    fn run(&mut self, calls: &[Call]) -> Result<Trial> {
        let mut trial = self.begin()?;
        for call in calls {
            if !self.step(&mut trial, call.clone())? {
                break;
            }
        }
        Ok(self.end(trial))
    }

    fn explore(&mut self, random: &mut Rng, kept: &[Trial], total: &Report) -> Result<Trial> {
        let start = random.choice(kept).filter(|_| random.bool()).map_or(&[][..], |trial| &trial.calls);
        let start = &start[..random.usize(0..=start.len())];
        let (mut trial, length) = (self.begin()?, start.len() + random.usize(1..=STRIDE));
        while trial.calls.len() < length || (!self.walk.may_end() && trial.calls.len() < length + STRIDE) {
            let call = match start.get(trial.calls.len()) {
                Some(call) => Some(call.clone()),
                None => self.choose(random, &trial, total)?,
            };
            if !call.map_or(Ok(false), |call| self.step(&mut trial, call))? {
                break;
            }
        }
        Ok(self.end(trial))
    }

    fn finish(&mut self) -> Result<Option<Report>> {
        self.object.finish()
    }

    fn remark(&self) -> Option<String> {
        (self.refused > 0).then(|| format!("{} walks ended at a call that no guard allowed", self.refused))
    }

    fn describe(&self, calls: &[Call]) -> String {
        self.object.describe(calls)
    }

    fn statements(&self, calls: &[Call], endings: &[Option<&Ending>]) -> Vec<String> {
        self.object.statements(calls, endings)
    }
}
