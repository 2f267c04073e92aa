//! Notices when calls on one instance overlap.
//!
//! Calls that overlap may take effect in another order than they are seen in. The mistake can show long afterwards, as
//! when two items swap places in a queue, so the instance is then in [doubt](super::doubt).

use crate::link::state::{Influence, Part};

/// The counts are of unlocked calls, then of locked ones. Two locked calls never overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct OverlapState {
    open: [u32; 2],
    begun: [u32; 2],
    /// What the open calls have in common.
    influence: Influence,
    /// The instance's version when the open calls began to overlap.
    quiet_version: u32,
    /// The refusals that calls have left to those still open.
    owed: u32,
    /// One of the calls that overlap has ended already.
    pub has_lapped: bool,
    /// Counts what has been learnt of the instance other than by a call that begins.
    learnt: u32,
}

/// What a call saw as it began.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Arrival {
    was_busy: bool,
    begun: u32,
    /// The instance counts it as open.
    is_counted: bool,
}

/// Of the counts, those of the calls that could run beside this one.
fn rivals(counts: [u32; 2], part: &Part) -> u32 {
    if part.is_locked { counts[0] } else { counts[0].wrapping_add(counts[1]) }
}

impl OverlapState {
    pub fn is_busy(&self) -> bool {
        self.open != [0, 0]
    }

    /// Changes whenever a counted call begins, and whenever the set of possible states does.
    pub fn news(&self) -> u32 {
        self.begun[0].wrapping_add(self.begun[1]).wrapping_add(self.learnt)
    }

    /// Notes that calls have come and gone unseen, which those that are open have overlapped.
    pub fn note_calls(&mut self) {
        self.begun[0] = self.begun[0].wrapping_add(1);
    }

    pub fn note_news(&mut self) {
        self.learnt = self.learnt.wrapping_add(1);
    }

    /// Whether it matters in which order a call that has just begun and those that were open take effect.
    pub fn is_racing(&self, arrival: Arrival) -> bool {
        arrival.was_busy && arrival.is_counted && self.influence == Influence::Values
    }

    pub fn begin(&mut self, part: &Part, version: u32) -> Arrival {
        let (was_busy, is_counted) = (rivals(self.open, part) > 0, part.influence != Influence::None);
        if is_counted {
            self.quiet_version = if self.is_busy() { self.quiet_version } else { version };
            let is_alike = !self.is_busy() || self.influence == part.influence;
            self.influence = if is_alike { part.influence } else { Influence::Values };
            let kind = usize::from(part.is_locked);
            self.open[kind] += 1;
            self.begun[kind] = self.begun[kind].wrapping_add(1);
        }
        Arrival { was_busy, begun: rivals(self.begun, part), is_counted }
    }

    /// For a call whose objects are known only at its end. The instance `has_changed` since the call began.
    pub fn arrive_late(&self, part: &Part, has_changed: bool) -> Arrival {
        let was_busy = rivals(self.open, part) > 0 || (has_changed && rivals(self.begun, part) > 0);
        Arrival { was_busy, begun: rivals(self.begun, part), is_counted: false }
    }

    /// Says whether another call overlapped this one.
    pub fn end(&mut self, part: &Part, arrival: Arrival) -> bool {
        self.open[usize::from(part.is_locked)] -= u32::from(arrival.is_counted);
        self.has_lapped = self.is_busy() && (self.has_lapped || (arrival.is_counted && part.moves()));
        arrival.was_busy || rivals(self.begun, part) != arrival.begun
    }

    /// Whether a call that has just ended counts as refused. Of alike calls, the one that began first took the
    /// transition, but one that ends before it may be the one that took effect. So a refusal goes to the last of them.
    pub fn settle_refusal(&mut self, part: &Part, is_refused: bool, version: u32) -> bool {
        let may_swap = matches!(self.influence, Influence::Alike(_)) && version != self.quiet_version;
        if !part.moves() || (self.owed == 0 && !may_swap) {
            return is_refused;
        }
        let refusals = self.owed + u32::from(is_refused);
        self.owed = refusals.min(rivals(self.open, part));
        refusals > self.owed
    }

    /// Whether a call is open that may move the instance.
    pub fn is_moving(&self) -> bool {
        self.is_busy() && self.influence != Influence::Fields
    }
}

impl Arrival {
    pub fn is_counted(self) -> bool {
        self.is_counted
    }

    pub fn was_busy(self) -> bool {
        self.was_busy
    }
}
