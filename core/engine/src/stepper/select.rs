//! Picks the transitions that a call takes: at most one for each region, inner states first.

use compile::state::{Cause, Guard, RegionId, TransitionId, Trigger, TriggerId, VertexId};
use compile::term::{Match, Outcome, Term};
use ocl::{Env, Slot, Value};
use smallvec::SmallVec;

use super::{CallOutcome, Offer, Reaction, Stepper, Stop};

#[derive(Default)]
struct Selection {
    chosen: SmallVec<[TriggerId; 2]>,
    /// What `?x` overwrote, latest last.
    overwritten: SmallVec<[(Slot, Value); 2]>,
    waits: bool,
    blocks: bool,
    /// An active state has a transition for some exception of the call.
    expects_throw: bool,
}

impl Stepper<'_> {
    /// Reacts as drawn, with no regard to prose. Every guard is evaluated before any effect runs.
    pub fn take(&mut self, offer: &Offer<'_>) -> Result<Reaction, Stop> {
        let machine = self.machine;
        let mut selection = Selection::default();
        self.select(&machine.chart.top, offer, &mut selection)?;
        if selection.blocks || selection.chosen.is_empty() {
            self.restore(&mut selection, 0);
            return Ok(match offer.ending {
                None if selection.blocks => Reaction::Blocks,
                None if selection.waits => Reaction::Waits,
                Some(CallOutcome::Threw(_)) if !selection.expects_throw => Reaction::Unmoved,
                _ => Reaction::Refused,
            });
        }
        for id in selection.chosen {
            let Trigger { transition, source, .. } = machine.triggers[id];
            let rival = |&earlier: &TriggerId| self.conflict(machine.triggers[earlier].transition, transition);
            if self.now.is_active(&machine.chart, source) && !self.trail.triggers.iter().any(rival) {
                self.trail.triggers.push(id);
                self.fire(transition)?;
            }
        }
        self.settle()?;
        Ok(Reaction::Moved { waits: selection.waits })
    }

    /// Whether a state in the regions takes or defers the call, which hides it from the states around.
    fn select(&mut self, regions: &[RegionId], offer: &Offer<'_>, selection: &mut Selection) -> Result<bool, Stop> {
        let (machine, mut any) = (self.machine, false);
        for &region in regions {
            let Some(state) = self.now.at(region) else { continue };
            any |= self.select(&machine.chart.vertices[state].regions, offer, selection)?
                || self.select_from(state, offer, selection)?;
        }
        Ok(any)
    }

    fn select_from(&mut self, state: VertexId, offer: &Offer<'_>, selection: &mut Selection) -> Result<bool, Stop> {
        let machine = self.machine;
        let first = offer.triggers.partition_point(|&id| machine.triggers[id].source < state);
        for &id in offer.triggers[first..].iter().take_while(|&&id| machine.triggers[id].source == state) {
            let trigger = &machine.triggers[id];
            if offer.mentions >> trigger.mention & 1 == 0
                || offer.taken.iter().any(|&it| self.conflict(it, trigger.transition))
            {
                continue;
            }
            let defers = machine.chart.transitions[trigger.transition].cause == Cause::Deferral;
            let is_due = match (offer.ending, &trigger.outcome) {
                (None, _) if defers => true,
                (None, outcome) => outcome.is_none() && !machine.mentions[trigger.mention].needs_result(),
                (Some(_), outcome) => !defers && (outcome.is_some() || offer.is_untried),
            };
            selection.waits |= offer.ending.is_none() && !is_due;
            selection.expects_throw |= is_due && matches!(trigger.outcome, Some(Outcome::Throws(_)));
            if !is_due {
                continue;
            }
            let mark = selection.overwritten.len();
            if self.is_enabled(id, offer, selection)? {
                selection.blocks |= defers;
                selection.chosen.push(id);
                return Ok(true);
            }
            self.restore(selection, mark);
        }
        Ok(false)
    }

    fn restore(&mut self, selection: &mut Selection, mark: usize) {
        selection.overwritten.drain(mark..).rev().for_each(|(slot, value)| self.now.values[slot] = value);
    }

    /// Whether one of the two leaves the state that the other starts from.
    fn conflict(&self, a: TransitionId, b: TransitionId) -> bool {
        let chart = &self.machine.chart;
        let (a, b) = (&chart.transitions[a], &chart.transitions[b]);
        chart.encloses(a.scope, b.from) || chart.encloses(b.scope, a.from)
    }

    fn is_enabled(&mut self, id: TriggerId, offer: &Offer<'_>, selection: &mut Selection) -> Result<bool, Stop> {
        let trigger = &self.machine.triggers[id];
        let result = match (&trigger.outcome, offer.ending) {
            (Some(Outcome::Returns(pattern)), Some(CallOutcome::Returned(result))) => Some((pattern, result)),
            (Some(Outcome::Throws(ty)), Some(CallOutcome::Threw(thrown)))
                if ty.is_none_or(|ty| thrown.as_object().is_some_and(|thrown| self.resolver.covers(ty, thrown.ty))) =>
            {
                None
            }
            (Some(_), Some(CallOutcome::Returned(_))) => return Ok(self.refuse(id, |_, _| "it returned".into())),
            (Some(_), Some(CallOutcome::Threw(thrown))) => {
                return Ok(self.refuse(id, |env, _| format!("it threw {}", env.show(thrown))));
            }
            _ => None,
        };
        for (pattern, value) in trigger.arguments.iter().zip(offer.arguments) {
            if !self.matches(id, pattern, value, selection)? {
                return Ok(false);
            }
        }
        if let Some((pattern, value)) = result
            && !self.matches(id, pattern, value, selection)?
        {
            self.trail.has_wrong_result |= self.explains && matches!(self.is_open(trigger.transition, 0), Ok(true));
            return Ok(false);
        }
        let Guard::Test(guard) = &self.machine.chart.transitions[trigger.transition].guard else {
            return self.is_open(trigger.transition, 0);
        };
        Ok(self.is_open(trigger.transition, 0)?
            || self.refuse(id, |env, values| {
                let explanation = env.explain(guard, values);
                [vec![explanation.label.clone()], explanation.facts()].concat().join("; ")
            }))
    }

    fn matches(
        &mut self,
        id: TriggerId,
        pattern: &Term,
        value: &Value,
        selection: &mut Selection,
    ) -> Result<bool, Stop> {
        if let (Term::Is(_, span), Value::Unknown) = (pattern, value) {
            return self.decide(Err(Stop::Undecided(*span)));
        }
        match pattern.compare(value, &self.now.values, Env::new(self.resolver, self.host)) {
            Ok(Match::Fits) => Ok(true),
            Ok(Match::Binds(slot, _)) => {
                selection.overwritten.push((slot, std::mem::replace(&mut self.now.values[slot], value.clone())));
                Ok(true)
            }
            Ok(Match::Differs(expected, _)) => {
                Ok(self.refuse(id, |env, _| format!("expected {}, got {}", env.show(&expected), env.show(value))))
            }
            Err(fault) => self.decide(Err(fault.into())),
        }
    }

    /// Always false. It notes the reason if reasons are wanted.
    fn refuse(&mut self, id: TriggerId, reason: impl FnOnce(&mut Env<'_>, &[Value]) -> String) -> bool {
        if self.explains {
            let reason = reason(&mut Env::new(self.resolver, self.host), &self.now.values);
            self.trail.reasons.push((id, reason));
        }
        false
    }
}
