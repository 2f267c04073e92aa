//! A machine's run for one object or one set of objects.

use std::sync::Arc;

use base::event::PlaceId;
use compile::state::{Index, Machine, Mentions, Roles, TriggerId, bits};
use smallvec::SmallVec;

use super::crowd::Rank;
use super::doubt::Doubt;
use super::field::Tracking;
use super::overlap::OverlapState;
use super::stay::Stay;
use crate::stepper::{Configuration, Places};

/// How many of its last transitions an instance keeps for reports.
pub(super) const HISTORY: usize = 5;

#[derive(Clone)]
pub(super) struct Instance {
    pub machine: usize,
    pub now: Configuration,
    /// Counts the changes of `now`, so that a step taken without the lock can tell whether it still applies.
    pub version: u32,
    /// The shared clock at the last change.
    pub changed_at: u64,
    pub overlap: OverlapState,
    /// Where it was before the calls that are open now.
    pub quiet_places: Places,
    /// While it has one, `now` is only a guess.
    pub doubt: Option<Box<Doubt>>,
    pub rank: Rank,
    /// The roles whose objects have been collected.
    pub gone: Roles,
    /// A bit for each of the machine's first indexes in which it is set aside.
    pub parked: u64,
    /// A step could not be completed, so nothing more is checked.
    pub is_lost: bool,
    /// A host steps it for now, so `now` and `history` may be out of date. See [`loan`](super::loan).
    pub is_lent: bool,
    /// Oldest first.
    pub history: SmallVec<[TakenTransition; HISTORY]>,
    pub birth: Birth,
    /// For a machine with `state-is`.
    pub tracking: Option<Box<Tracking>>,
    pub stays: Vec<Stay>,
}

/// A thread's name. The pointer is thin, as an instance holds several.
pub(crate) type ThreadName = Arc<String>;

#[derive(Clone)]
pub(super) struct TakenTransition {
    pub trigger: u32,
    /// How often in a row, from the same thread and line.
    pub times: u32,
    pub place: Option<PlaceId>,
    pub thread: ThreadName,
}

/// The call that made the object, or at which it was first seen.
#[derive(Clone)]
pub(super) struct Birth {
    pub thread: ThreadName,
    pub place: Option<PlaceId>,
    /// Only taken if the place is unknown and may have to be reported.
    pub stack: Option<Arc<[String]>>,
    /// Only taken if it may have to be reported.
    pub test: Option<Arc<str>>,
    pub is_first_sight: bool,
    /// Its constructor called a method that would have moved it.
    pub had_calls: bool,
}

/// What lies ahead of an instance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Lives,
    /// Nothing more can be found, so it can go.
    Spent,
    /// It can no longer get to a state that `must-end-in` allows.
    Stranded,
}

impl Instance {
    pub fn new(machine: usize, now: Configuration, birth: Birth) -> Self {
        let (version, changed_at, overlap, gone, parked, is_lost, history) = Default::default();
        let (quiet_places, doubt, rank, is_lent) = Default::default();
        Self {
            machine,
            now,
            version,
            changed_at,
            overlap,
            quiet_places,
            doubt,
            rank,
            gone,
            parked,
            is_lost,
            is_lent,
            history,
            birth,
            tracking: None,
            stays: Vec::new(),
        }
    }

    pub fn remember(&mut self, trigger: TriggerId, place: Option<PlaceId>, thread: &ThreadName) {
        let trigger = trigger as u32;
        match self.history.last_mut() {
            Some(last) if (last.trigger, last.place, &last.thread) == (trigger, place, thread) => {
                last.times = last.times.saturating_add(1);
            }
            _ => {
                let oldest = (self.history.len() == HISTORY).then(|| self.history.remove(0).thread);
                let thread = oldest.filter(|name| Arc::ptr_eq(name, thread)).unwrap_or_else(|| thread.clone());
                self.history.push(TakenTransition { trigger, times: 1, place, thread });
            }
        }
    }

    pub fn remember_all(&mut self, moves: &[TakenTransition]) {
        let forgotten = (self.history.len() + moves.len()).saturating_sub(HISTORY);
        self.history.drain(..forgotten);
        self.history.extend(moves.iter().cloned());
    }

    /// Whether no call that looks in the index could change or violate it.
    pub fn is_idle(&self, machine: &Machine, index: &Index) -> bool {
        let idle = |all: Mentions, state| all & machine.prospects.idle.get(state).copied().unwrap_or(0);
        index.readers != Mentions::MAX
            && index.readers & !self.now.innermost(&machine.chart).fold(Mentions::MAX, idle) == 0
    }

    pub fn fate(&self, machine: &Machine) -> Fate {
        let (chart, has_several) = (&machine.chart, machine.roles.len() > 1);
        if (self.gone == 0 && !has_several) || self.overlap.is_busy() || self.rank != Rank::Alone {
            return Fate::Lives;
        }
        if self.now.has_completed(chart, &chart.top) || (self.is_lost && self.gone != 0) {
            return Fate::Spent;
        }
        if self.gone == 0 {
            return Fate::Lives;
        }
        let may_end = machine.must_end.is_none() || self.now.may_end(chart);
        let left = self.now.bound(machine) & !self.gone;
        if left == 0 {
            return if may_end { Fate::Spent } else { Fate::Stranded };
        }
        if self.could_come_back(machine) {
            return Fate::Lives;
        }
        let out_of_reach = self.out_of_reach(machine, left);
        let can_grow = (left | out_of_reach).count_ones() < machine.roles.len() as u32;
        let outlook = &machine.prospects.after_loss[usize::from(out_of_reach)];
        let mut states = self.now.innermost(chart);
        if !may_end && !can_grow && !states.clone().any(|state| outlook.can_end[state]) {
            Fate::Stranded
        } else if may_end && !states.any(|state| outlook.can_fail[state]) {
            Fate::Spent
        } else {
            Fate::Lives
        }
    }

    /// Whether a call that is still possible could copy it afresh from the instance that it came from.
    fn could_come_back(&self, machine: &Machine) -> bool {
        let bound = self.now.bound(machine);
        machine.mentions.iter().filter(|mention| mention.roles & self.gone == 0).any(|mention| {
            let mut sources = mention.lookups.iter().filter(|lookup| lookup.extends);
            sources.any(|lookup| machine.indexes[lookup.index].bound | mention.roles == bound)
        })
    }

    /// The roles that are gone, and those that no call on the objects that are `left` can bring any more.
    fn out_of_reach(&self, machine: &Machine, left: Roles) -> Roles {
        let possible = machine.mentions.iter().map(|mention| mention.roles).filter(|roles| roles & self.gone == 0);
        let grow =
            |known: Roles, _| possible.clone().filter(|roles| roles & known != 0).fold(known, |all, roles| all | roles);
        let all = ((1u16 << machine.roles.len()) - 1) as Roles;
        all & !bits(all).fold(left, grow)
    }
}
