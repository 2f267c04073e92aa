//! What the [`Tier`](crate::tier::Tier) needs of a monitor: to rehearse on one, and to tell the real one of a host's work.

use base::event::{Call, Datum, Event, ThreadId};
use base::host::{Answer, Host, NoHost, Question};
use base::names::SpecId;
use compile::ElementId;

use super::{Monitor, ThreadMonitor};
use crate::state::{self, ThreadName};

/// What a stretch of calls has added to the counts of a report.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Counts {
    passed: Vec<(SpecId, u64)>,
    reached: Vec<(ElementId, u64)>,
}

impl ThreadMonitor {
    /// Its counts, if passed checks and coverage are all that has come of its events.
    pub(crate) fn passes(&self) -> Option<Counts> {
        let ledger = &self.ledger;
        let is_quiet = ledger.notices.is_empty() && ledger.held.is_empty() && ledger.closest.is_empty();
        let tallies = || ledger.tallies.iter().map(|(spec, tally)| (SpecId(spec as u32), tally));
        (is_quiet && tallies().all(|(_, tally)| tally.has_only_passes())).then(|| Counts {
            passed: tallies().map(|(spec, tally)| (spec, tally.passed)).filter(|&(_, times)| times > 0).collect(),
            reached: ledger.reached.iter().collect(),
        })
    }

    /// Says whether the calls that follow began earlier, so that they start no diagram that is armed by now.
    pub fn set_catching_up(&mut self, is_catching_up: bool) {
        self.sequences.is_catching_up = is_catching_up;
    }

    /// A bit for each diagram whose next call may depend on the thread's earlier ones. See [`Concerns`](crate::Concerns).
    pub fn unsettled_diagrams(&self) -> u64 {
        self.sequences.unsettled()
    }
}

struct GivingBack;

impl Host for GivingBack {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        if let Question::Recall(_) = question { Answer::Value(Datum::Bool(false)) } else { Answer::NotRecorded }
    }
}

impl Monitor {
    /// Whether a diagram is armed and waiting, so that a call on any thread may start it.
    pub fn has_armed(&self) -> bool {
        self.sequences.has_armed()
    }

    pub(crate) fn has_no_findings(&self) -> bool {
        self.register.lock().run.found.is_empty()
    }

    /// Notes that these checks are passing, in case the run is killed before a host hands in its counts.
    pub(crate) fn expect(&self, counts: &Counts) {
        let ledger = crate::frame::Ledger::tracked(self.interim.clone());
        counts.passed.iter().for_each(|&(spec, _)| ledger.note_pass(spec, self.linkage.compiled()));
    }

    pub(crate) fn count(&self, thread: &mut ThreadMonitor, counts: &Counts, times: u64) {
        let (mut host, program) = (NoHost, self.linkage.compiled());
        let mut step = crate::frame::Step::new(&self.linkage, &self.deadlines, &mut host, &mut thread.ledger);
        for &(spec, each) in counts.passed.iter().filter(|&&(spec, _)| !self.linkage.is_disabled(spec)) {
            step.pass_filtered(spec, each * times);
        }
        for &(element, each) in &counts.reached {
            if !self.linkage.is_disabled(program.elements[element.0 as usize].spec) {
                step.reach_times(element, each * times);
            }
        }
    }

    /// Feeds the machines the start of a call that another thread is in. See [`state`]'s `loan`.
    pub(crate) fn feed_early(&self, id: ThreadId, name: ThreadName, call: Call<'_>) {
        let mut thread = self.new_tracked_thread(id);
        thread.machines = state::Local::named(name);
        self.feed_thread(&mut thread, &Event::Call(call), &mut GivingBack);
        self.register.lock().collect(&mut thread.ledger);
        self.machines.keep_early(id, thread.machines);
    }
}
