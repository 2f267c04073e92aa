//! What a call does to the machine once it has the lock.

use std::rc::Rc;

use compile::state::{TransitionId, TriggerId};
use engine::stepper::{CallOutcome, Configuration, Offer, Reaction, Stepper, Stop, Trail};
use ocl::{Effect, Env, Value};

use crate::Result;
use crate::calls::CallId;
use crate::model::{ConfigurationId, Model};
use crate::objects::add_handles;

/// A transition as a test tells it from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Arrow {
    Start,
    Trigger(TriggerId),
    Automatic(TransitionId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Attempt {
    pub at: ConfigurationId,
    pub call: CallId,
    /// The handle for a result that the machine stores.
    pub fresh: u32,
    pub is_interrupted: bool,
}

#[derive(Clone)]
pub(crate) enum Fate {
    /// The machine does not allow the call here, so no test makes it.
    Refused,
    Waits,
    /// In one of these ways.
    Ends(Rc<[Rc<Move>]>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Move {
    pub to: ConfigurationId,
    pub expected: Expected,
    /// In [`Model::arrows`]. There are none if the call took no transition.
    pub arrows: Option<u32>,
    pub notifies_all: bool,
    pub notifies: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expected {
    Anything,
    /// Anything, and the machine keeps it under this handle.
    Fresh(u32),
    Value(Value),
    Throws(Option<String>),
}

/// A call on its way through the machine.
#[derive(Clone)]
pub(crate) struct Progress {
    pub now: Configuration,
    pub triggers: Vec<TriggerId>,
    pub arguments: Vec<Value>,
    taken: Vec<TransitionId>,
    arrows: Vec<Arrow>,
    entered: Vec<usize>,
    effects: Vec<Effect>,
}

impl Model<'_> {
    /// `pending` are the calls of other threads, whose handles are in use too.
    pub(crate) fn attempt(&self, at: ConfigurationId, call: CallId, pending: impl Iterator<Item = CallId>) -> Attempt {
        let mut used = Vec::new();
        if self.stores_results {
            let arguments = pending.chain([call]).flat_map(|call| &self.call(call).arguments);
            add_handles(self.configurations[at].values.iter().chain(arguments), &mut used);
        }
        let fresh = (0..).find(|handle| !used.contains(handle)).unwrap_or_default();
        Attempt { at, call, fresh, is_interrupted: false }
    }

    pub(crate) fn fate(&mut self, attempt: Attempt) -> Result<Fate> {
        if let Some(known) = self.fates.get(&attempt) {
            return Ok(known.clone());
        }
        let fate = self.work_out(attempt)?;
        self.fates.insert(attempt, fate.clone());
        Ok(fate)
    }

    fn work_out(&mut self, attempt: Attempt) -> Result<Fate> {
        let call = self.call(attempt.call);
        let (triggers, arguments) = (self.triggers_of(call), call.arguments.clone());
        let (taken, arrows, entered, effects) = Default::default();
        let now = self.configurations[attempt.at].clone();
        let mut progress = Progress { now, triggers, arguments, taken, arrows, entered, effects };
        let unmoved = |expected| Move { to: attempt.at, expected, arrows: None, notifies_all: false, notifies: 0 };
        let ends = |only: Move| Fate::Ends([Rc::new(only)].into());
        if progress.triggers.is_empty() {
            return Ok(ends(unmoved(Expected::Anything)));
        }
        let reaction = self.advance(&mut progress, None)?;
        if reaction == Reaction::Refused {
            return Ok(Fate::Refused);
        }
        let mut moves = Vec::new();
        if reaction != (Reaction::Moved { waits: false }) {
            moves = self.endings(&mut progress, attempt)?;
        }
        if moves.is_empty() && matches!(reaction, Reaction::Moved { .. }) {
            moves.extend(self.finish(progress, Expected::Anything));
        }
        Ok(match reaction {
            _ if !moves.is_empty() => Fate::Ends(moves.into_iter().map(Rc::new).collect()),
            _ if attempt.is_interrupted => ends(unmoved(Expected::Throws(self.interruption().map(Into::into)))),
            Reaction::Blocks => Fate::Waits,
            _ => Fate::Refused,
        })
    }

    /// Offers the call at its entry, or at its end.
    pub(crate) fn advance(&mut self, progress: &mut Progress, ending: Option<&CallOutcome>) -> Result<Reaction> {
        let (machine, mut trail) = (self.machine, Trail::default());
        let Progress { now, triggers, arguments, taken, .. } = progress;
        let offer = Offer { triggers, mentions: !0, arguments, ending, is_untried: false, taken };
        let reaction = match Stepper::new(machine, &self.linkage, &mut self.objects, now, &mut trail).take(&offer) {
            Ok(reaction) if trail.failed_assertions.is_empty() => reaction,
            Ok(_) | Err(Stop::NoBranch(_)) => return Ok(Reaction::Refused),
            Err(stop) => return Err(self.stopped(stop)),
        };
        progress.taken.extend(trail.triggers.iter().map(|&id| machine.triggers[id].transition));
        progress.arrows.extend(trail.triggers.iter().map(|&id| Arrow::Trigger(id)));
        let automatic = trail.transitions.iter().filter(|&&id| self.is_automatic_arrow(id));
        progress.arrows.extend(automatic.map(|&id| Arrow::Automatic(id)));
        progress.entered.extend(trail.entered);
        progress.effects.extend(trail.effects);
        Ok(reaction)
    }

    /// There is no move into a state whose invariant the variables alone make false.
    pub(crate) fn finish(&mut self, progress: Progress, expected: Expected) -> Option<Move> {
        let Progress { now, arrows, entered, effects, .. } = progress;
        let chart = &self.machine.chart;
        let states = entered.iter().flat_map(|&state| chart.lineage(state)).filter(|&it| now.is_active(chart, it));
        let mut env = Env::new(&self.linkage, &mut self.objects);
        for invariant in states.flat_map(|it| &chart.vertices[it].invariants) {
            match env.test(invariant, &now.values) {
                Ok(false) => return None,
                Err(_) if !self.undecided.contains(&invariant.span) => self.undecided.push(invariant.span),
                _ => {}
            }
        }
        Some(Move {
            to: self.configurations.intern(now),
            expected,
            arrows: Some(self.arrows.intern(arrows)),
            notifies_all: !self.notifies || effects.contains(&Effect::Notify { all: true }),
            notifies: effects.iter().filter(|effect| **effect == Effect::Notify { all: false }).count(),
        })
    }
}
