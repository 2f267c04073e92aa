//! Mends a sequence diagram.
//!
//! First come the edits that the run leaves no doubt of, such as other arguments for the same method. Those stay even if
//! no test follows the diagram. Then come the likeliest edits for the other classes and methods that are gone, which stay
//! if a scenario gets past them. Last, while the run still departs from the diagram, come the calls that have moved or
//! vanished. Those edits stay only if the diagram is true in the end.

mod block;
mod call;
mod evidence;
mod lifeline;
mod order;
mod plot;

use std::collections::BTreeSet;

use base::source::Span;
use compile::Compiled;
use report::Location;

use self::plot::Plot;
use crate::patient::{Patient, Step};

/// How many steps each stage takes at most.
const STEPS: usize = 64;

/// The lifelines and arrows that a stage has taken on.
type Tried = BTreeSet<String>;

/// What the run offers for one fault.
type Offer = Result<Vec<Step>, crate::document::Refusal>;

pub(crate) fn mend(patient: &mut Patient<'_>) {
    take_steps(patient, &mut BTreeSet::new(), |patient, tried| mend_name(patient, tried, true));
    let (mut tried, sure) = (BTreeSet::new(), patient.standing());
    let mut kept = patient.now.clone();
    let mut doubted = take_steps(patient, &mut tried, |patient, tried| mend_name(patient, tried, false));
    let renamed = patient.standing();
    if !renamed.is_stale() && renamed.bears_out_edits_since(&sure) {
        (kept, doubted) = (patient.now.clone(), None);
    }
    if let Some(at) = doubted.or(take_steps(patient, &mut tried, mend_flow)) {
        let last = patient.standing();
        if !last.is_true() || last.is_stale() || !last.keeps_failures_of(&patient.first) {
            patient.give_up(kept, at);
        }
    }
}

/// Goes on while there is a step to try, and says where the first edit was made, if one was.
fn take_steps(
    patient: &mut Patient<'_>,
    tried: &mut Tried,
    step: fn(&mut Patient<'_>, &mut Tried) -> Option<Span>,
) -> Option<Location> {
    let (before, mut first) = (patient.now.descriptions.len(), None);
    for _ in 0..STEPS {
        let files = Compiled::of(&patient.now.program).files.clone();
        let Some(at) = step(patient, tried) else { break };
        first = first.or((patient.now.descriptions.len() > before).then(|| files.locate(at)));
    }
    first
}

/// Of two steps that cost the same, the one after which the run makes the drawn calls.
fn choose(patient: &mut Patient<'_>, offer: Offer, at: Span) -> bool {
    let steps = match offer {
        Ok(steps) => steps,
        Err(why) => {
            patient.leave(at, why);
            return false;
        }
    };
    !steps.is_empty() && patient.choose(steps, at, |after| !after.is_true())
}

/// Whether the cheapest step is one that the run leaves no doubt of, and has no equal.
fn is_sure(offer: &Offer) -> bool {
    let least = offer.iter().flatten().map(|step| step.cost).min();
    let cheapest = Vec::from_iter(offer.iter().flatten().filter(|step| Some(step.cost) == least));
    matches!(cheapest[..], [only] if only.is_sure)
}

/// Takes on the first class or method that is gone and has not been tried, and says where, unless there is none.
fn mend_name(patient: &mut Patient<'_>, tried: &mut Tried, only_sure: bool) -> Option<Span> {
    let program = patient.now.program.clone();
    let plot = Plot::new(&program, patient)?;
    patient.stands_alone = !plot.has_ref;
    for id in plot.calls() {
        let (arrow, to) = (&plot.arrows[id], plot.arrows[id].to.unwrap_or_default());
        let (offer, at) = if lifeline::is_gone(&plot, to, patient) && tried.insert(plot.parts[to].drawn.alias.clone()) {
            (lifeline::rename(&plot, to, patient), plot.parts[to].drawn.head.span)
        } else if arrow.is_stale() && plot.parts[to].class.is_some() && tried.insert(format!("name {}", plot.key(id))) {
            let mut offer = call::replace(&plot, id, patient);
            offer.iter_mut().for_each(|steps| patient.sift(steps));
            (offer, arrow.span)
        } else {
            continue;
        };
        // Taking an arrow out has to wait until the names are settled.
        let is_removal = at == arrow.span && offer.as_ref().is_ok_and(|steps| call::is_only_removal(steps));
        if !is_removal && (!only_sure || is_sure(&offer)) {
            tried.extend((at == arrow.span).then(|| format!("flow {}", plot.key(id))));
            choose(patient, offer, at);
        }
        return Some(at);
    }
    None
}

/// Takes one step toward a diagram that the run follows, and says where, unless there is none to try.
fn mend_flow(patient: &mut Patient<'_>, tried: &mut Tried) -> Option<Span> {
    let (program, is_false) = (patient.now.program.clone(), patient.standing().is_false());
    let plot = Plot::new(&program, patient)?;
    let is_at_fault = |&id: &usize| plot.arrows[id].is_stale() || (is_false && evidence::is_missed(&plot, id, patient));
    for id in plot.calls().filter(is_at_fault).collect::<Vec<_>>() {
        let is_known = plot.arrows[id].to.is_some_and(|to| plot.parts[to].class.is_some());
        if is_known
            && tried.insert(format!("flow {}", plot.key(id)))
            && choose(patient, call::replace(&plot, id, patient), plot.arrows[id].span)
        {
            return Some(plot.arrows[id].span);
        }
    }
    let (at, offer) = order::restore(&plot, patient).filter(|_| is_false)?;
    choose(patient, offer, at).then_some(at)
}
