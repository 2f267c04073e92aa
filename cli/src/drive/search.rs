//! Runs inputs until one fails, the goal is reached or the budget is spent, and keeps those that add coverage.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use explore::Literal;
use fastrand::Rng;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use seqwatch_core::Report;

use super::domain::without_runs;
use super::methods::Call;
use super::trial::{self, Ending, Target, Trial};
use crate::terminal;

/// The inputs that are tried in place of a failing one.
const MOST_SHRINKS: usize = 5000;

pub struct Budget {
    pub inputs: usize,
    /// For the search, and then again for shrinking.
    pub time: Duration,
    /// A percentage of the drawn elements.
    pub goal: Option<f64>,
}

pub struct Search {
    /// Of every input that counted and passed.
    pub total: Report,
    pub kept: Vec<Trial>,
    pub failed: Option<Trial>,
    pub tried: usize,
    pub discarded: usize,
    pub threw: usize,
}

impl Search {
    /// Takes the `rows`, or if there are none makes inputs up.
    pub fn run(target: &mut dyn Target, blank: Report, rows: &[Call], seed: u64, budget: &Budget) -> Result<Self> {
        let mut search = Self { total: blank, kept: Vec::new(), failed: None, tried: 0, discarded: 0, threw: 0 };
        let (mut random, mut reached, start) = (Rng::with_seed(seed), HashSet::new(), Instant::now());
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} inputs")?;
        let bar = ProgressBar::new(budget.inputs as u64).with_style(style).with_finish(ProgressFinish::AndClear);
        while search.tried < budget.inputs && start.elapsed() < budget.time && !search.has_reached(budget.goal) {
            let trial = match rows.get(search.tried) {
                Some(row) => target.run(std::slice::from_ref(row))?,
                None => target.explore(&mut random, &search.kept, &search.total)?,
            };
            search.tried += 1;
            bar.inc(1);
            if trial.is_discarded {
                search.discarded += 1;
                continue;
            }
            if trial::failure(&trial.report).is_some() {
                search.failed = Some(trial);
                break;
            }
            search.threw += usize::from(trial.endings.iter().any(|ending| matches!(ending, Ending::Threw(_))));
            search.total.merge(trial.report.clone());
            let before = reached.len();
            reached.extend(trial::reached(&trial.report));
            if reached.len() > before {
                search.kept.push(trial);
                let (drawn, all) = search.total.coverage();
                let ways = Some(reached.len() - drawn).filter(|&ways| ways > 0);
                let ways = ways.map(|ways| format!(", and {ways} ways through them")).unwrap_or_default();
                bar.suspend(|| terminal::show(&format!("input {}: {drawn}/{all} elements{ways}\n", search.tried)));
                bar.set_message(format!("{drawn}/{all} elements"));
            }
        }
        Ok(search)
    }

    pub fn has_reached(&self, goal: Option<f64>) -> bool {
        let (reached, all) = self.total.coverage();
        goal.is_some_and(|goal| reached > 0 && 100.0 * reached as f64 >= goal * all as f64)
    }
}

/// A simplest input near this one that fails the same spec.
pub fn shrink(target: &mut dyn Target, mut failed: Trial, time: Duration) -> Result<Trial> {
    let (start, mut tried) = (Instant::now(), vec![failed.calls.clone()]);
    'simpler: loop {
        for calls in simpler(target, &failed.calls) {
            if tried.len() > MOST_SHRINKS || start.elapsed() > time {
                break 'simpler;
            }
            if tried.contains(&calls) {
                continue;
            }
            let trial = target.run(&calls)?;
            tried.push(calls);
            if !trial.is_discarded && trial::failure(&trial.report) == trial::failure(&failed.report) {
                failed = trial;
                continue 'simpler;
            }
        }
        break;
    }
    Ok(failed)
}

/// The input with fewer calls, and then with one value made simpler.
fn simpler(target: &dyn Target, calls: &[Call]) -> Vec<Vec<Call>> {
    let without = |run: std::ops::Range<usize>| {
        let mut rest = [&calls[..run.start], &calls[run.end..]].concat();
        for value in rest.iter_mut().flat_map(|call| &mut call.values) {
            match value {
                Literal::ResultOf(step) if *step > run.end => *step -= run.len(),
                Literal::ResultOf(step) if *step > run.start => return None,
                _ => {}
            }
        }
        Some(rest).filter(|rest| !rest.is_empty())
    };
    let mut inputs = Vec::from_iter(without_runs(calls.len()).filter_map(without));
    for (step, call) in calls.iter().enumerate() {
        for (at, parameter) in target.methods()[call.method].parameters.iter().enumerate() {
            inputs.extend(parameter.domain.simpler(&call.values[at]).into_iter().map(|value| {
                let mut input = calls.to_vec();
                input[step].values[at] = value;
                input
            }));
        }
    }
    inputs
}
