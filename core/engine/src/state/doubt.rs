//! Keeps the set of states that an object may be in, once its state is not certain.
//!
//! Say that a door is `Open`, and `shut()` and `open()` overlap. Tried in both orders, they leave it `Open` or `Shut`. A
//! later `shut()` is allowed only in `Open`, so the door is then `Shut` for certain, and another `shut()` is a violation.
//!
//! The instance's own configuration goes on as the best guess. It is what reports, coverage and `print` speak of. A call
//! that the guess refuses is a violation only if every state in the set refuses it too.

use std::collections::BTreeSet;

use base::host::NoHost;
use compile::state::{Machine, Mentions, TransitionId, TriggerId};
use hashbrown::HashSet;
use ocl::Value;

use super::delivery::Delivery;
use super::instance::Instance;
use super::visit::Visit;
use super::ways::{Follower, Way, distinct};
use crate::stepper::{CallOutcome, Configuration, Offer};

/// How many overlapping calls are tried in every order. Beyond that, each may have happened any number of times.
const MOST_ORDERED: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Why {
    Overlap,
    Prose,
    Unconstructed,
}

impl Why {
    /// What is added to the message of a finding that it excuses.
    pub fn words(self) -> &'static str {
        match self {
            Self::Overlap => ", but calls on it overlapped and may have taken effect in another order",
            Self::Prose => ", but a transition that is prose may have led it elsewhere",
            Self::Unconstructed => ", but the program did not construct it, so it may be in another state",
        }
    }
}

/// The object is in one of the `states`, or where the calls that are still to be sorted out lead from there.
#[derive(Clone)]
pub(super) struct Doubt {
    pub why: Why,
    /// Empty for any state at all.
    states: Vec<Configuration>,
    /// Each has happened once, in an order that is not known.
    unordered: Vec<Unordered>,
    /// Each may have been taken any number of times.
    repeated: BTreeSet<TransitionId>,
    /// The machine has too many configurations to list.
    is_boundless: bool,
}

#[derive(Clone)]
struct Unordered {
    triggers: Vec<TriggerId>,
    mentions: Mentions,
    arguments: Vec<Value>,
    ending: CallOutcome,
}

/// A call's ways through the set. They count only if no other call comes before it ends.
#[derive(Clone)]
pub(super) struct Narrowing {
    /// The [news](super::overlap::OverlapState::news) of the instance when the call began.
    stamp: u32,
    ways: Vec<Way>,
}

impl Narrowing {
    pub fn waits(&self) -> bool {
        self.ways.iter().any(|way| way.waits)
    }
}

impl Doubt {
    pub fn new(why: Why, states: Vec<Configuration>) -> Box<Self> {
        Box::new(Self { why, states, unordered: Vec::new(), repeated: BTreeSet::new(), is_boundless: false })
    }

    /// The set, unless it is still to be worked out.
    pub fn states(&self) -> Option<&[Configuration]> {
        let is_settled = !self.states.is_empty() && self.unordered.is_empty() && self.repeated.is_empty();
        is_settled.then_some(&self.states)
    }

    fn repeat(&mut self, machine: &Machine, triggers: &[TriggerId]) {
        let earlier = std::mem::take(&mut self.unordered);
        let all = earlier.iter().flat_map(|call| &call.triggers).chain(triggers);
        self.repeated.extend(all.map(|&id| machine.triggers[id].transition));
    }

    /// Works out the set, now that no call is open. The objects have moved on, so no guard can look at them.
    fn sort_out(&mut self, now: &Configuration, follower: &mut Follower<'_>) {
        if self.states().is_some() || self.is_boundless {
            return;
        }
        let (states, calls) = (std::mem::take(&mut self.states), std::mem::take(&mut self.unordered));
        let repeated = std::mem::take(&mut self.repeated);
        let sorted = match (states.is_empty(), repeated.is_empty()) {
            (true, _) => None,
            (_, true) => in_every_order(states, &calls, follower),
            (_, false) => follower.closure(states, |id| repeated.contains(&id)),
        };
        self.states = sorted.or_else(|| follower.anywhere(now)).unwrap_or_default();
        self.is_boundless = self.states.is_empty();
    }
}

fn in_every_order(
    states: Vec<Configuration>,
    calls: &[Unordered],
    follower: &mut Follower<'_>,
) -> Option<Vec<Configuration>> {
    // Each configuration has a bit for the calls that have led to it.
    let mut reached: Vec<(u32, Configuration)> = states.into_iter().map(|now| (0, now)).collect();
    for _ in calls {
        let (mut next, mut seen) = (Vec::new(), HashSet::new());
        for (done, now) in &reached {
            for (at, call) in calls.iter().enumerate().filter(|(at, _)| done >> at & 1 == 0) {
                let Unordered { triggers, mentions, arguments, ending } = call;
                let entry =
                    Offer { triggers, mentions: *mentions, arguments, ending: None, is_untried: true, taken: &[] };
                let ways = follower.offer(vec![Way::new(now.clone())], entry, true)?;
                let ways = follower.offer(ways, Offer { ending: Some(ending), ..entry }, false)?;
                next.extend(ways.into_iter().map(|way| (done | 1 << at, way.now)).filter(|it| seen.insert(it.clone())));
            }
        }
        reached = Some(next).filter(|next| next.len() >> calls.len() <= follower.limit())?;
    }
    Some(distinct(reached.into_iter().map(|(_, now)| now))).filter(|all| all.len() <= follower.limit())
}

impl Instance {
    pub fn why(&self) -> Option<Why> {
        self.doubt.as_ref().map(|doubt| doubt.why)
    }

    /// Puts the open calls in doubt. Each will tell what it was when it ends.
    pub fn doubt_open_calls(&mut self, machine: &Machine, why: Why) {
        if self.doubt.is_none() {
            let start = self.now.back_at(&self.quiet_places).filter(|_| !self.overlap.has_lapped);
            self.doubt = Some(Doubt::new(why, start.map(|it| it.without_variables(machine)).into_iter().collect()));
        }
    }

    /// From here on it may be in any state.
    pub fn doubt_everything(&mut self, why: Why) {
        if !self.doubt.as_ref().is_some_and(|doubt| doubt.is_boundless) {
            self.doubt = Some(Doubt::new(self.why().unwrap_or(why), Vec::new()));
        }
        self.overlap.note_news();
    }

    /// For a call that has just begun, with no other open.
    pub fn narrowing(&self) -> Option<Box<Narrowing>> {
        let ways = self.doubt.as_ref()?.states()?.iter().cloned().map(Way::new).collect();
        Some(Box::new(Narrowing { stamp: self.overlap.news(), ways }))
    }
}

impl Delivery<'_, '_> {
    pub fn follower(&mut self) -> Follower<'_> {
        Follower { machine: self.machine, linkage: self.step.linkage, host: self.step.host }
    }

    /// Offers the call to every state of the set. No lock may be held.
    #[cold]
    pub fn narrow(&mut self, visit: &mut Visit, mentions: Mentions, is_first: bool) {
        let offer = self.offer_for(mentions);
        visit.narrowing = visit.narrowing.take().and_then(|mut narrowing| {
            narrowing.ways = self.follower().offer(narrowing.ways, offer, is_first)?;
            Some(narrowing)
        });
    }

    #[cold]
    pub fn check_ways(&mut self, visit: &mut Visit) {
        visit.narrowing.iter_mut().for_each(|narrowing| self.follower().check_invariants(&mut narrowing.ways));
    }

    /// Brings the set up to date with a call that has ended, and says whether the call was wrong in every state of it.
    ///
    /// A call that `is_trusted` shows that the object was in a state that allows it. One that threw does not.
    #[cold]
    pub fn reconsider(&mut self, instance: &mut Instance, visit: &mut Visit, is_trusted: bool) -> bool {
        if instance.parked != 0 {
            // It misses the calls that mean nothing to the guess, and those may matter to another state.
            instance.doubt_everything(Why::Overlap);
            return false;
        }
        let Some(mut doubt) = instance.doubt.take() else { return false };
        let narrowing =
            visit.narrowing.take().filter(|it| it.stamp == instance.overlap.news() && self.ending.is_some());
        let is_proven = narrowing.as_ref().is_some_and(|it| it.ways.iter().all(|way| way.is_wrong));
        let mut guess = None;
        if let Some(Narrowing { mut ways, .. }) = narrowing.map(|narrowing| *narrowing) {
            if is_trusted && !is_proven {
                ways.retain(|way| !way.is_wrong);
                if let Some(way) = ways.iter().find(|way| way.is_sure).filter(|_| !visit.deviations.is_empty()) {
                    self.adopt(way, instance, visit);
                    guess = Some(way.now.clone());
                }
            }
            doubt.states = distinct(ways.into_iter().map(|way| way.now));
            instance.overlap.note_news();
        } else if visit.mentions != 0 && (self.part.moves() || visit.has_guessed(self.part)) {
            self.note_unordered(&mut doubt, visit);
            instance.overlap.note_news();
        }
        if doubt.is_boundless && self.part.resets && visit.has_moved() && !visit.was_overlapped {
            doubt = Doubt::new(doubt.why, vec![instance.now.clone().without_variables(self.machine)]);
        }
        if !instance.overlap.is_busy() {
            let mut follower = Follower { machine: self.machine, linkage: self.step.linkage, host: &mut NoHost };
            doubt.sort_out(&instance.now, &mut follower);
        }
        let states = doubt.states().unwrap_or_default();
        let is_ruled_out = || !states.iter().any(|state| state.covers(&instance.now));
        if let Some(guess) = guess.or_else(|| states.first().filter(|_| is_ruled_out()).cloned()) {
            instance.now = guess;
            self.note_change(instance, visit.handle);
        }
        if !matches!(states, [only] if !only.values.contains(&Value::Unknown)) {
            instance.doubt = Some(doubt);
        }
        is_proven
    }

    /// The guess was wrong, and the call went this way.
    fn adopt(&mut self, way: &Way, instance: &mut Instance, visit: &mut Visit) {
        visit.deviations.clear();
        if !visit.has_moved() {
            for trail in &way.trails {
                self.scratch.trail.clone_from(trail);
                self.follow_trail(instance, visit);
            }
        }
    }

    fn note_unordered(&self, doubt: &mut Doubt, visit: &Visit) {
        if doubt.states.is_empty() {
            return;
        }
        let is_listed = doubt.repeated.is_empty() && doubt.unordered.len() < MOST_ORDERED && self.part.with_result == 0;
        match self.ending.filter(|_| is_listed) {
            Some(ending) => doubt.unordered.push(Unordered {
                triggers: self.part.triggers.clone(),
                mentions: visit.mentions,
                arguments: self.arguments.to_vec(),
                ending: ending.clone(),
            }),
            None => doubt.repeat(self.machine, &self.part.triggers),
        }
    }
}
