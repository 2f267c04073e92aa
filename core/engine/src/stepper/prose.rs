//! Gives a refused call the benefit of the transitions that are prose, which may have happened unseen.

use compile::state::Cause;

use super::{Configuration, Offer, Reaction, Stepper, Stop, Trail};

/// How many configurations are looked at before giving up.
const MOST_GUESSES: usize = 64;

impl Stepper<'_> {
    /// Follows prose transitions to where the call is allowed, provided that every such way ends alike.
    pub(super) fn take_after_prose(&mut self, offer: &Offer<'_>) -> Result<Reaction, Stop> {
        let chart = &self.machine.chart;
        let (mut refusing, mut next) = (vec![(self.now.clone(), self.trail.clone())], 0);
        let mut found: Option<(Reaction, Configuration, Trail)> = None;
        while let Some((from, trail)) = refusing.get(next).cloned() {
            next += 1;
            let outgoing = from.active(chart).flat_map(|state| &chart.vertices[state].outgoing);
            for &id in outgoing.filter(|&&id| chart.transitions[id].cause == Cause::Prose) {
                let undecided = Stop::Undecided(chart.transitions[id].span);
                (*self.now, *self.trail) = (from.clone(), trail.clone());
                if !self.is_open(id, 0).unwrap_or(true) {
                    continue;
                }
                self.fire(id).and_then(|()| self.settle()).map_err(|_| undecided.clone())?;
                if refusing.iter().any(|(seen, _)| seen == self.now) {
                    continue;
                }
                match (self.take(offer)?, &found) {
                    (Reaction::Refused, _) if refusing.len() < MOST_GUESSES => {
                        refusing.push((self.now.clone(), self.trail.clone()))
                    }
                    (Reaction::Refused, _) => return Err(undecided),
                    (Reaction::Moved { .. }, Some((Reaction::Moved { .. }, other, _))) if other != self.now => {
                        return Err(undecided);
                    }
                    (_, Some((Reaction::Moved { .. }, ..))) => {}
                    (reaction, _) => found = Some((reaction, self.now.clone(), self.trail.clone())),
                }
            }
        }
        let reaction = found.as_ref().map_or(Reaction::Refused, |&(reaction, ..)| reaction);
        (*self.now, *self.trail) = match found {
            Some((Reaction::Moved { .. }, moved, trail)) => (moved, trail),
            _ => refusing.swap_remove(0),
        };
        Ok(reaction)
    }
}
