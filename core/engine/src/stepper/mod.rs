//! Takes a configuration and a call to the next configuration.
//!
//! A [`Configuration`] is the active states and the variables. A call is an [`Offer`] at its entry, and another at its
//! end if the outcome is to decide. Each gets a [`Reaction`]:
//!
//! ```text
//! ' seqwatch: var tries : Integer = 0
//! [*] --> Locked
//! Locked --> Open : unlock(..) returns =true
//! Locked --> Locked : unlock(..) returns =false / tries := tries + 1
//! Open --> Locked : lock()
//!
//! offer                    reaction    configuration after it
//! entry of unlock(1)       Waits       Locked, tries = 0
//! it has returned false    Moved       Locked, tries = 1
//! entry of lock()          Refused     Locked, tries = 1
//! ```
//!
//! A step selects at most one transition for each region, with every guard evaluated before any effect runs. It then
//! fires them, and goes on through choices and transitions without a trigger until the configuration is at rest.
//!
//! Nothing here knows of threads, tables or reports. What happened on the way is left in a [`Trail`], which whoever
//! steps may act on or throw away.

mod choices;
mod configuration;
mod fire;
mod prose;
mod select;
mod shortcut;

use base::host::Host;
use base::source::Span;
use compile::state::{Machine, Mentions, TransitionId, TriggerId, VertexId};
use ocl::{Effect, Env, Explanation, Fault, Resolver, Value};
use smallvec::SmallVec;

pub use choices::Choices;
pub use configuration::{Configuration, Places};
pub use shortcut::{Shortcut, shortcut};

/// A call, as one instance sees it at its entry or at its end.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    /// The triggers that stand for the method, in the machine's order.
    pub triggers: &'a [TriggerId],
    /// Of those, the ones whose objects are this instance's.
    pub mentions: Mentions,
    pub arguments: &'a [Value],
    /// `None` at entry.
    pub ending: Option<&'a CallOutcome>,
    /// At the end, whether the triggers without an outcome are still to be tried.
    pub is_untried: bool,
    /// The transitions that the call took at entry.
    pub taken: &'a [TransitionId],
}

#[derive(Clone, Debug)]
pub enum CallOutcome {
    Returned(Value),
    Threw(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reaction {
    /// Another region `waits` for the outcome.
    Moved {
        waits: bool,
    },
    /// The outcome will decide.
    Waits,
    /// The state defers the call.
    Blocks,
    /// The call threw, and no transition speaks of exceptions.
    Unmoved,
    Refused,
}

/// Why a step could not be completed. The configuration is then of no use.
#[derive(Clone, Debug)]
pub enum Stop {
    Fault(Fault),
    /// No branch of this choice is enabled.
    NoBranch(VertexId),
    /// Prose, or a value that the host left out, decides what happens here.
    Undecided(Span),
    /// Transitions without triggers go round for ever.
    Endless(Span),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// One for each region that the call moved.
    pub triggers: SmallVec<[TriggerId; 2]>,
    /// Every transition taken, those without a trigger too.
    pub transitions: Vec<TransitionId>,
    /// Also the state of an internal transition.
    pub entered: Vec<VertexId>,
    pub effects: Vec<Effect>,
    pub failed_assertions: Vec<(Span, Explanation)>,
    /// Only when explaining: why each trigger for the call was not enabled.
    pub reasons: Vec<(TriggerId, String)>,
    /// Only when explaining: some trigger would have been enabled by another result.
    pub has_wrong_result: bool,
}

impl Trail {
    fn clear(&mut self) {
        self.triggers.clear();
        self.transitions.clear();
        self.entered.clear();
        self.effects.clear();
        self.failed_assertions.clear();
        self.reasons.clear();
        self.has_wrong_result = false;
    }
}

pub struct Stepper<'a> {
    machine: &'a Machine,
    resolver: &'a Resolver,
    host: &'a mut dyn Host,
    now: &'a mut Configuration,
    trail: &'a mut Trail,
    explains: bool,
    /// Vertices that were entered and must be passed through.
    passing: SmallVec<[VertexId; 4]>,
    /// States that have completed, whose transitions without a trigger are due.
    completed: SmallVec<[VertexId; 4]>,
    /// The branches of junctions that were chosen before any effect ran.
    route: SmallVec<[TransitionId; 4]>,
    /// How many junctions were tried, since backing out of them could take exponential time.
    junctions: usize,
    choices: Option<&'a mut Choices>,
}

impl<'a> Stepper<'a> {
    /// Steps `now` in place, and starts the trail afresh.
    pub fn new(
        machine: &'a Machine,
        types: &'a impl AsRef<Resolver>,
        host: &'a mut dyn Host,
        now: &'a mut Configuration,
        trail: &'a mut Trail,
    ) -> Self {
        trail.clear();
        let (explains, passing, completed, route, junctions, choices) = Default::default();
        Self {
            machine,
            resolver: types.as_ref(),
            host,
            now,
            trail,
            explains,
            passing,
            completed,
            route,
            junctions,
            choices,
        }
    }

    /// Sets the variables and enters the initial states of a [`Configuration::new`] whose roles are set.
    pub fn start(&mut self) -> Result<(), Stop> {
        for (slot, value) in &self.machine.initial_values {
            self.now.values[*slot] = Env::new(self.resolver, self.host).evaluate(value, &self.now.values)?;
        }
        self.enter_initial_states()
    }

    pub fn enter_initial_states(&mut self) -> Result<(), Stop> {
        self.enter(None, &[])?;
        self.settle()
    }

    /// Unless the reaction is [`Reaction::Moved`], the configuration stays as it was.
    pub fn react(&mut self, offer: &Offer<'_>) -> Result<Reaction, Stop> {
        match self.take(offer)? {
            Reaction::Refused if self.machine.has_prose && offer.taken.is_empty() => self.take_after_prose(offer),
            reaction => Ok(reaction),
        }
    }

    /// Fills in [`Trail::reasons`] for a call that was refused.
    pub fn explain(&mut self, offer: &Offer<'_>) {
        self.explains = true;
        _ = self.take(offer);
    }
}
