//! Turns the shortest sequences into a suite: telling values, no test that others cover, and what was not reached.

use std::collections::{BTreeMap, BTreeSet};

use base::diagnostic::Diagnostic;
use ocl::Value;

use crate::calls::CallId;
use crate::conditions::Condition;
use crate::graph::Graph;
use crate::model::Model;
use crate::monitor::State;
use crate::moves::Arrow;
use crate::search::Search;
use crate::sequence::Sequence;
use crate::tick::Action;
use crate::{Refusal, Result};

/// How many other values are tried for one step.
const MOST_TRIES: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// Shortest first.
    pub tests: Vec<Sequence>,
    /// How many conditions the tests are sure to meet.
    pub covered: usize,
    pub unreached: Vec<Unreached>,
    pub warnings: Vec<report::Diagnostic>,
    /// Set if a limit cut the search short.
    pub partial: Option<report::Diagnostic>,
}

/// A condition that no test meets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreached {
    pub situation: String,
    /// Which threads wait, if that is part of the condition.
    pub waiting: Option<String>,
    pub reason: &'static str,
}

type Test = (Vec<Action>, BTreeSet<Condition>);

impl Model<'_> {
    pub fn suite(&mut self) -> std::result::Result<Suite, Refusal> {
        self.refusing(Self::generate)
    }

    fn generate(&mut self) -> Result<Suite> {
        let graph = self.graph()?;
        let mut suite = Suite { warnings: self.check_calls(&graph)?, ..Suite::default() };
        let Search { best, is_cut_short, .. } = Search::run(self, &graph)?;
        let is_cut_short = is_cut_short && best.len() < graph.possible.len();
        let limit = graph.limit.or(is_cut_short.then_some(("states", self.program.limits.states)));
        if best.is_empty() && limit.is_none() {
            let span = self.machine.generation.exit.first().map_or(self.span(), |exit| exit.span);
            return Err(Diagnostic::error(
                span,
                "no sequence of the threads' calls reaches the exit, with nobody waiting",
            ));
        }
        let mut sequences: Vec<&Vec<Action>> = Vec::new();
        best.values().for_each(|it| sequences.extend(Some(it).filter(|it| !sequences.contains(it))));
        sequences.sort_by_key(|sequence| sequence.len());
        let mut tests = Vec::new();
        for sequence in sequences {
            let met = self.cover(&graph.states[0], sequence)?.unwrap_or_default();
            tests.push((sequence.clone(), met));
        }
        drop_covered(&mut tests);
        let mut covered = BTreeSet::new();
        for mut test in tests {
            self.vary_values(&graph.states[0], &mut test)?;
            let Some(mut sequence) = self.write(&test.0)? else { continue };
            for &condition in test.1.iter().filter(|&&condition| covered.insert(condition)) {
                let (situation, waiting) = self.condition_text(condition);
                sequence.covers.push(situation + &waiting.map(|it| format!(", with {it} waiting")).unwrap_or_default());
            }
            suite.tests.push(sequence);
        }
        self.list_unreached(&graph, &covered, limit.is_some(), &mut suite);
        Ok(Suite { covered: covered.len(), partial: limit.map(|limit| self.partial(limit)), ..suite })
    }

    /// Refuses a method whose arguments never have a value, and warns of one that the machine ignores.
    fn check_calls(&self, graph: &Graph) -> Result<Vec<report::Diagnostic>> {
        let mut warnings = Vec::new();
        for callable in self.roles.iter().flat_map(|(role, _)| &role.calls) {
            let name = &callable.name;
            if graph.limit.is_none() && !self.calls.items.iter().any(|call| call.is_of(callable)) {
                let arguments = Vec::from_iter(callable.arguments.iter().map(|it| it.text.as_str())).join(", ");
                let message = format!("`{}` is never called: there are never values for `{arguments}`", name.text);
                return Err(Diagnostic::error(name.span, message).with_help(String::from("write them as in `0..2`")));
            }
            if self.triggers(name.as_str(), callable.arguments.len()).next().is_none() {
                let message = format!("no transition has this `{}`, so tests only expect it to return", name.text);
                warnings.push(self.resolve(&Diagnostic::warning(name.span, message)));
            }
        }
        Ok(warnings)
    }

    /// The conditions that the sequence is sure to meet, if it is sure to be allowed and to reach the exit.
    fn cover(&mut self, first: &State, sequence: &[Action]) -> Result<Option<BTreeSet<Condition>>> {
        let (mut states, mut met) = (vec![first.clone()], BTreeSet::new());
        for &action in sequence {
            for state in &states {
                let offered = self.offered(state.at, self.role_of(action.thread))?;
                if action.call.is_some_and(|call| !offered.contains(&call)) {
                    return Ok(None);
                }
            }
            let Some(advance) = self.act(&states, action)? else { return Ok(None) };
            states = advance.states;
            met.extend(advance.met);
        }
        for state in &states {
            if !self.is_exit(state)? {
                return Ok(None);
            }
        }
        Ok(Some(met))
    }

    /// Gives each call the values that were used longest ago, where that loses nothing, so that a wrong order shows.
    fn vary_values(&mut self, first: &State, test: &mut Test) -> Result<()> {
        let (mut states, mut used) = (vec![first.clone()], Vec::<Value>::new());
        for step in 0..test.0.len() {
            let Action { thread, call: Some(own) } = test.0[step] else {
                states = self.act(&states, test.0[step])?.map_or(states, |advance| advance.states);
                continue;
            };
            let mut rivals = self.offered(states[0].at, self.role_of(thread))?.to_vec();
            rivals.retain(|&rival| self.call(rival).method == self.call(own).method);
            // Zero comes last among the unused, because a slot that was never written holds it too.
            let staleness = |value: &Value| {
                used.iter().rposition(|it| it == value).map_or(usize::from(*value == 0i64.into()), |at| at + 2)
            };
            rivals.sort_by_cached_key(|&it: &CallId| self.call(it).arguments.iter().map(staleness).sum::<usize>());
            for rival in rivals.into_iter().take_while(|&rival| rival != own).take(MOST_TRIES) {
                let mut varied = test.0.clone();
                varied[step].call = Some(rival);
                if let Some(met) = self.cover(first, &varied)?.filter(|met| met.is_superset(&test.1))
                    && self.write(&varied)?.is_some()
                {
                    *test = (varied, met);
                    break;
                }
            }
            used.extend(test.0[step].call.into_iter().flat_map(|call| self.call(call).arguments.clone()));
            states = self.act(&states, test.0[step])?.map_or(states, |advance| advance.states);
        }
        Ok(())
    }

    fn list_unreached(&self, graph: &Graph, covered: &BTreeSet<Condition>, is_partial: bool, suite: &mut Suite) {
        let reason = |condition: &Condition| match condition {
            _ if is_partial => "not reached within the limit",
            it if graph.possible.contains(it) => "no fixed sequence suits every choice of the JVM",
            it if graph.met.contains(it) => "the exit cannot be reached afterwards",
            _ => "cannot be reached",
        };
        let (arrows, own) = (self.all_arrows(), &self.machine.generation.conditions);
        let taken = arrows[1..].iter().map(|&arrow| (Condition::Taken(arrow), self.arrow_span(arrow)));
        let mut missed = Vec::new();
        for (condition, span) in own.iter().enumerate().map(|(at, it)| (Condition::Own(at), it.1.span)).chain(taken) {
            if !covered.contains(&condition) {
                let message = format!("no test covers this: {}", reason(&condition));
                suite.warnings.push(self.resolve(&Diagnostic::warning(span, message)));
                missed.push(condition);
            }
        }
        let most = self.program.limits.combinations;
        let is_reached = |&&arrow: &&Arrow| arrow == Arrow::Start || covered.contains(&Condition::Taken(arrow));
        let stimuli = self.all_stimuli();
        for (&arrow, &stimulus) in arrows.iter().filter(is_reached).flat_map(|it| stimuli.iter().map(move |s| (it, s)))
        {
            let Some(mixes) = self.all_waiters(stimulus, most).filter(|_| missed.len() <= most) else {
                let message =
                    format!("only some unreached conditions are listed, by the limit `combinations` ({most})");
                suite.warnings.push(self.resolve(&Diagnostic::note(self.span(), message)));
                break;
            };
            let conditions = mixes.into_iter().map(|waiters| Condition::Follows(arrow, stimulus, waiters));
            missed.extend(conditions.filter(|condition| !covered.contains(condition)));
        }
        suite.unreached.extend(missed.iter().map(|condition| {
            let (situation, waiting) = self.condition_text(*condition);
            Unreached { situation, waiting, reason: reason(condition) }
        }));
    }
}

/// Drops, in order, each test whose every condition is met by another that is still there.
fn drop_covered(tests: &mut Vec<Test>) {
    let mut counts = BTreeMap::<Condition, usize>::new();
    tests.iter().flat_map(|(_, met)| met).for_each(|&condition| *counts.entry(condition).or_default() += 1);
    tests.retain(|(_, met)| {
        let is_needed = met.iter().any(|condition| counts[condition] == 1);
        met.iter().filter(|_| !is_needed).for_each(|&condition| *counts.entry(condition).or_default() -= 1);
        is_needed
    });
}
