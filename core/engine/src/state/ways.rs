//! Follows calls through a set of configurations.

use base::host::Host;
use compile::state::{Cause, Machine, TransitionId, VertexId};
use hashbrown::HashSet;
use ocl::Env;
use smallvec::SmallVec;

use crate::link::Linkage;
use crate::stepper::{CallOutcome, Choices, Configuration, Offer, Reaction, Stepper, Stop, Trail};

/// One way in which a call may have gone.
#[derive(Clone)]
pub(super) struct Way {
    pub now: Configuration,
    /// One for each end of the call at which it moved.
    pub trails: Vec<Trail>,
    taken: SmallVec<[TransitionId; 2]>,
    pub waits: bool,
    is_deferred: bool,
    /// The call is a violation if it went this way.
    pub is_wrong: bool,
    /// Nothing had to be assumed but the configuration that it began in.
    pub is_sure: bool,
}

impl Way {
    pub fn new(now: Configuration) -> Self {
        let (trails, taken, waits, is_deferred, is_wrong) = Default::default();
        Self { now, trails, taken, waits, is_deferred, is_wrong, is_sure: true }
    }
}

/// Its methods give `None` where there are more configurations than the limit `alternatives` allows.
pub(super) struct Follower<'a> {
    pub machine: &'a Machine,
    pub linkage: &'a Linkage,
    pub host: &'a mut dyn Host,
}

impl Follower<'_> {
    pub fn limit(&self) -> usize {
        self.linkage.compiled().limits.alternatives.saturating_add(self.machine.chart.vertices.len())
    }

    /// Takes a step from `start` for each answer to what cannot be decided.
    fn each_outcome<T>(
        &mut self,
        start: &Configuration,
        step: impl Fn(&mut Stepper<'_>) -> Result<T, Stop>,
        mut found: impl FnMut(Option<T>, Configuration, Trail, bool),
    ) -> Option<()> {
        let mut choices = Choices::default();
        for _ in 0..self.limit() {
            let (mut now, mut trail) = (start.clone(), Trail::default());
            let stepper = Stepper::new(self.machine, self.linkage, self.host, &mut now, &mut trail);
            let outcome = step(&mut stepper.choosing(&mut choices));
            match outcome {
                Ok(outcome) => found(Some(outcome), now.without_faults(), trail, choices.is_sure()),
                Err(Stop::NoBranch(_)) => found(None, start.clone(), Trail::default(), choices.is_sure()),
                Err(_) => return None,
            }
            if !choices.advance() {
                return Some(());
            }
        }
        None
    }

    /// Offers the entry or the end of a call to each way. It `is_first` if they have not met the call before.
    pub fn offer(&mut self, ways: Vec<Way>, offer: Offer<'_>, is_first: bool) -> Option<Vec<Way>> {
        let (machine, mut next) = (self.machine, Vec::new());
        for way in ways {
            // An instance over several objects ends in its final state, so no call is wrong there.
            let is_over = machine.roles.len() > 1 && way.now.has_completed(&machine.chart, &machine.chart.top);
            if is_over || !(is_first || way.waits) {
                next.push(Way { is_sure: way.is_sure && !is_over, ..way });
                continue;
            }
            let is_untried = is_first || (way.is_deferred && !matches!(offer.ending, Some(CallOutcome::Threw(_))));
            let offer = Offer { is_untried, taken: &way.taken, ..offer };
            let mut starts = vec![way.now.clone()];
            if machine.has_prose && way.taken.is_empty() {
                starts = self.closure(starts, |_| false)?;
            }
            for (at, start) in starts.iter().enumerate() {
                let found = |reaction: Option<Reaction>, now, trail: Trail, is_sure: bool| {
                    let is_refused = reaction.is_none_or(|it| it == Reaction::Refused && way.taken.is_empty());
                    let mut new = Way {
                        now,
                        waits: matches!(
                            reaction,
                            Some(Reaction::Waits | Reaction::Blocks | Reaction::Moved { waits: true })
                        ),
                        is_deferred: reaction == Some(Reaction::Blocks),
                        is_wrong: way.is_wrong || is_refused || !trail.failed_assertions.is_empty(),
                        is_sure: way.is_sure && is_sure && at == 0,
                        ..way.clone()
                    };
                    new.taken.extend(trail.triggers.iter().map(|&id| machine.triggers[id].transition));
                    new.trails.extend(matches!(reaction, Some(Reaction::Moved { .. })).then_some(trail));
                    // Prose is assumed only where it helps.
                    next.extend((at == 0 || !is_refused).then_some(new));
                };
                self.each_outcome(start, |stepper| stepper.take(&offer), found)?;
            }
            if next.len() > self.limit().saturating_mul(4) {
                return None;
            }
        }
        Some(next)
    }

    /// The `starts`, then all that prose and the chosen transitions lead to, in any order and any number of times.
    pub fn closure(
        &mut self,
        starts: Vec<Configuration>,
        is_chosen: impl Fn(TransitionId) -> bool,
    ) -> Option<Vec<Configuration>> {
        let (machine, chart) = (self.machine, &self.machine.chart);
        let (mut all, mut next) = (distinct(starts), 0);
        let mut seen: HashSet<Configuration> = all.iter().cloned().collect();
        while let Some(from) = all.get(next).cloned() {
            next += 1;
            for &id in from.active(chart).flat_map(|state| &chart.vertices[state].outgoing) {
                let cause = chart.transitions[id].cause;
                if cause != Cause::Prose && (cause != Cause::Call || !is_chosen(id)) {
                    continue;
                }
                let found = |_, mut now: Configuration, trail: Trail, _| {
                    // Counting along would never end, so whatever a transition could assign is unknown after it.
                    let is_bare = cause == Cause::Prose && now.values == from.values && trail.transitions.len() == 1;
                    now.values.clone_from(&from.values);
                    let now = if is_bare { now } else { now.without_variables(machine) };
                    all.extend(seen.insert(now.clone()).then_some(now));
                };
                self.each_outcome(&from, |stepper| stepper.force(id), found)?;
            }
            if all.len() > self.limit() {
                return None;
            }
        }
        Some(all)
    }

    /// Every configuration that an instance with the objects of `now` can be in.
    pub fn anywhere(&mut self, now: &Configuration) -> Option<Vec<Configuration>> {
        let (mut blank, mut starts) = (Configuration::new(self.machine), Vec::new());
        blank.values = now.clone().without_variables(self.machine).values;
        let found = |entered: Option<()>, mut start: Configuration, _, _| {
            start.values.clone_from(&blank.values);
            starts.extend(entered.map(|()| start));
        };
        self.each_outcome(&blank, |stepper| stepper.enter_initial_states(), found)?;
        let mut all = self.closure(starts.clone(), |_| true)?;
        // An instance that a trigger has created is past its initial state.
        all.retain(|now| self.machine.is_for_every_object || !starts.contains(now));
        Some(all).filter(|all| !all.is_empty())
    }

    /// Whether the invariants of these states hold, or `None` if that cannot be told.
    pub fn holds(&mut self, now: &Configuration, states: impl Iterator<Item = VertexId>) -> Option<bool> {
        let mut all = Some(true);
        for invariant in states.flat_map(|state| &self.machine.chart.vertices[state].invariants) {
            match Env::new(self.linkage, self.host).test(invariant, &now.values) {
                Ok(true) => {}
                Ok(false) => return Some(false),
                Err(_) => all = None,
            }
        }
        all
    }

    /// At the end of the call, holds each way to the invariants of the states that it entered.
    pub fn check_invariants(&mut self, ways: &mut [Way]) {
        let chart = &self.machine.chart;
        for way in ways.iter_mut().filter(|way| !way.is_wrong) {
            let entered = way.trails.iter().flat_map(|trail| &trail.entered).flat_map(|&state| chart.lineage(state));
            let holds = self.holds(&way.now, entered.filter(|&state| way.now.is_active(chart, state)));
            way.is_wrong = holds == Some(false);
            way.is_sure &= holds.is_some();
        }
    }
}

/// Keeps the order, which reports depend on.
pub(super) fn distinct(all: impl IntoIterator<Item = Configuration>) -> Vec<Configuration> {
    let mut seen = HashSet::new();
    all.into_iter().filter(|now| seen.insert(now.clone())).collect()
}
