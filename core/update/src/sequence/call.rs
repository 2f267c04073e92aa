//! Finds what has become of one call: it has another name, other arguments or another receiver, is made by a helper, or is gone.
//!
//! Each call that the run made in the arrow's place, and that is not drawn, is a candidate. Its cost adds up what would
//! have to have changed, and what speaks against it. One that costs more than [`REMOVAL`] is just some other call.

use base::names::simple_name;
use base::types::MethodKind;
use syntax::call::CallLabel;

use super::evidence::{Scene, fits, siblings};
use super::plot::{ArrowId, Plot};
use super::{Offer, block, lifeline};
use crate::arguments::{self, allows};
use crate::document::{Document, Refusal, occurrences, part};
use crate::likeness::likeness;
use crate::patient::{Patient, Step};
use crate::run::{Call, ClassId, is_query};

const SMALL: u32 = 2;
const LARGE: u32 = 4;
const REMOVAL: u32 = 10;
/// How many dearer candidates are kept in reserve.
const OTHERS: usize = 6;

struct Candidate<'a> {
    call: &'a Call,
    /// Its receiver, if that is not the drawn one.
    moved_to: Option<ClassId>,
    is_indirect: bool,
    cost: u32,
    is_sure: bool,
}

struct Search<'a, 'p> {
    plot: &'a Plot<'p>,
    id: ArrowId,
    patient: &'a Patient<'a>,
    scene: Scene<'a>,
    orders: Vec<Vec<&'a Call>>,
    siblings: Vec<ArrowId>,
}

pub(super) fn is_only_removal(steps: &[Step]) -> bool {
    !steps.is_empty() && steps.iter().all(|step| step.takes_out > 0)
}

pub(super) fn replace(plot: &Plot<'_>, id: ArrowId, patient: &Patient<'_>) -> Offer {
    let scene = Scene::of(plot, id, patient.run);
    let search = Search { plot, id, patient, orders: scene.orders(), scene, siblings: siblings(plot, id) };
    let arrow = &plot.arrows[id];
    if plot.is_forbidden(id) {
        return Err("the run cannot show what a forbidden call is called now");
    }
    // No test may have taken the branch that the example shows. It is only known to be gone if nothing makes the call.
    let is_ever_made = || patient.run.all().any(|call| fits(plot, id, call, patient.run));
    if patient.first.is_example() && !arrow.is_stale() && (arrow.line.is_in_code != Some(false) || is_ever_made()) {
        return Ok(Vec::new());
    }
    let candidates = search.candidates();
    let least = candidates.iter().map(|it| it.cost).min().unwrap_or(u32::MAX);
    let removal = search.removal(&candidates);
    if least > REMOVAL || (least == REMOVAL && removal.is_err()) {
        return removal.map(|step| vec![step]);
    }
    let mut steps = Vec::from_iter(removal.ok().filter(|_| least == REMOVAL));
    for candidate in candidates.iter().filter(|it| it.cost == least) {
        steps.extend(search.edits(candidate)?);
    }
    // The run may speak against the likeliest name, as when a method much like the old one was there all along.
    let mut others =
        Vec::from_iter(candidates.iter().filter(|it| arrow.is_stale() && (least + 1..=REMOVAL).contains(&it.cost)));
    others.sort_by_key(|it| it.cost);
    steps.extend(others.into_iter().take(OTHERS).flat_map(|it| search.edits(it)).flatten());
    Ok(steps)
}

impl<'a> Search<'a, '_> {
    fn candidates(&self) -> Vec<Candidate<'a>> {
        let mut all = Vec::<Candidate<'a>>::new();
        let (run, arrow) = (self.patient.run, &self.plot.arrows[self.id]);
        let is_own = |call: &&Call| {
            run.method(call).name == arrow.line.name
                && self.plot.class(arrow.to).is_some_and(|it| run.is_a(call.receiver, it))
        };
        // If the class still has the method, only the arguments are stale, and any call of it shows how.
        let mut by_method =
            Vec::from_iter(self.scene.calls.iter().copied().filter(|call| !arrow.is_stale() || is_own(call)));
        if by_method.is_empty() {
            by_method.extend(run.all().filter(is_own).filter(|_| arrow.is_stale()));
        }
        if by_method.is_empty() {
            by_method.clone_from(&self.scene.calls);
        }
        by_method.sort_by_key(|call| (call.method, call.receiver));
        for calls in by_method.chunk_by(|one, next| (one.method, one.receiver) == (next.method, next.receiver)) {
            all.extend(self.candidate(calls));
        }
        all
    }

    /// For the calls of one method on one class.
    fn candidate(&self, calls: &[&'a Call]) -> Option<Candidate<'a>> {
        let (plot, run, arrow) = (self.plot, self.patient.run, &self.plot.arrows[self.id]);
        let (call, method, label) = (calls[0], run.method(calls[0]), arrow.line.label.as_ref()?);
        let (is_at_home, is_renamed) = (run.is_a(call.receiver, plot.class(arrow.to)?), method.name != arrow.line.name);
        let is_creation = method.kind == MethodKind::Constructor;
        if !method.is_nameable()
            || (!is_at_home && (is_renamed || is_creation))
            || (is_renamed && (is_creation || arrow.line.name == "new"))
        {
            return None;
        }
        let is_drawn =
            |other: ArrowId| other != self.id && !plot.arrows[other].is_stale() && fits(plot, other, call, run);
        let is_direct = is_creation || calls.iter().any(|call| self.scene.is_direct(call));
        let others = plot
            .calls()
            .filter(|&other| self.siblings.contains(&other) || !is_direct || self.scene.executions.is_none());
        if (is_renamed || !is_at_home) && others.into_iter().any(is_drawn) {
            return None;
        }
        let alike = if is_renamed { likeness(&arrow.line.name, &method.name) } else { 2 };
        let doubt = if alike == 0 { LARGE } else { SMALL };
        let agree = || {
            arguments::names_agree(
                label,
                &arguments::parameters(run.name(call.method.0), method, self.patient.workshop),
            )
        };
        let has_story = self.has_story(calls);
        let is_anywhere = self.scene.executions.is_none() && has_story != Some(true);
        let costs = [
            (!is_at_home, LARGE),
            (is_renamed, LARGE + 2 - alike),
            (is_renamed && !arrow.is_stale(), LARGE),
            (is_renamed && alike == 0 && arrow.from == arrow.to, SMALL),
            (is_renamed && !agree(), u32::from(!label.arguments.is_empty() && alike > 0)),
            (is_renamed && is_query(method) && !label.arguments.is_empty(), LARGE),
            (!allows(label, method.parameters.len()), doubt),
            (!is_direct && !arrow.line.is_indirect, if is_renamed || !is_at_home { LARGE } else { SMALL }),
            ((is_renamed || !is_at_home) && !self.is_in_place(call), if alike == 0 { LARGE } else { 1 }),
            ((is_renamed || !is_at_home) && has_story == Some(false), LARGE),
            (is_anywhere && (alike == 0 || !is_at_home), REMOVAL),
        ];
        let cost: u32 = costs.into_iter().filter(|it| it.0).map(|it| it.1).sum();
        let cost = cost - u32::from(is_renamed && alike == 0 && arrow.is_stale() && agree());
        let moved_to = if is_at_home { None } else { Some(lifeline::class_for(plot, call, run)?) };
        let is_here = self.scene.calls.iter().any(|it| it.method == call.method);
        let is_indirect = is_here && !is_direct && !arrow.line.is_indirect && !self.patient.first.is_example();
        let is_sure =
            arrow.is_stale() && if is_renamed || !is_at_home { alike == 2 && is_direct && !is_anywhere } else { true };
        Some(Candidate { call, moved_to, is_indirect, cost, is_sure })
    }

    /// Whether the calls made any of those that are drawn beneath the arrow, if there are some.
    fn has_story(&self, calls: &[&'a Call]) -> Option<bool> {
        let (plot, run) = (self.plot, self.patient.run);
        let is_known = |&it: &ArrowId| {
            !plot.arrows[it].is_stale() && plot.arrows[it].to.is_some_and(|to| plot.parts[to].class.is_some())
        };
        let drawn =
            Vec::from_iter(plot.calls().filter(|&it| plot.around(it).any(|outer| outer == self.id)).filter(is_known));
        let is_drawn = |call: &&Call| drawn.iter().any(|&it| run.method(call).name == plot.arrows[it].line.name);
        (!drawn.is_empty()).then(|| run.beneath(calls.iter().copied()).iter().any(is_drawn))
    }

    /// Whether some execution made the call between the arrow's neighbours.
    fn is_in_place(&self, call: &Call) -> bool {
        let (plot, run) = (self.plot, self.patient.run);
        let is_same = |other: &&Call| (other.method, other.receiver) == (call.method, call.receiver);
        self.orders.is_empty()
            || self.orders.iter().any(|order| {
                let first = |&id: &ArrowId| order.iter().position(|other| fits(plot, id, other, run));
                let above = self.siblings.iter().rev().filter(|&&it| it < self.id).find_map(first);
                let below = self.siblings.iter().filter(|&&it| it > self.id).find_map(first);
                let is_between = |at: usize| above.is_none_or(|it| it < at) && below.is_none_or(|it| at < it);
                (0..order.len()).any(|at| is_same(&order[at]) && is_between(at))
            })
    }

    /// There are several if its arguments fit in several ways.
    fn edits(&self, candidate: &Candidate<'_>) -> Offer {
        let (plot, run, arrow) = (self.plot, self.patient.run, &self.plot.arrows[self.id]);
        let (method, old) = (run.method(candidate.call), &arrow.line.name);
        let parameters = arguments::parameters(run.name(candidate.call.method.0), method, self.patient.workshop);
        // A method has the same new name and parameters wherever it is drawn.
        let is_twin = |&other: &ArrowId| {
            let it = &plot.arrows[other];
            let arity = |id: ArrowId| plot.arrows[id].line.label.as_ref().map(|label| label.arguments.len());
            other == self.id
                || (it.is_stale()
                    && candidate.moved_to.is_none()
                    && it.line.name == *old
                    && plot.class(it.to) == plot.class(arrow.to)
                    && (method.name != *old || arity(other) == arity(self.id)))
        };
        let twins = Vec::from_iter(plot.calls().filter(is_twin));
        let (mut steps, mut ways) = (Vec::new(), 1);
        while steps.len() < ways {
            let (mut document, mut words) = (Document::new(plot.files), Vec::new());
            for &twin in &twins {
                let Some(label) = &plot.arrows[twin].line.label else { continue };
                let name = block::word_in_label(plot, twin, &label.name, &document)?;
                if method.name != *old {
                    document.replace(name, &method.name);
                    words.push(format!("rename `{old}` to `{}`", method.name));
                }
                if let Some((span, texts)) = arguments::refit(label, name, &parameters, &document)? {
                    ways = ways.max(texts.len());
                    document.replace(span, &texts[steps.len().min(texts.len() - 1)]);
                    words.push(format!(
                        "change the arguments of `{}`",
                        if old == "new" { label.name.as_str() } else { &method.name }
                    ));
                }
            }
            if method.name != *old {
                self.rename_in_directives(&method.name, &mut document);
            }
            if let Some(class) = candidate.moved_to {
                lifeline::retarget(plot, self.id, run.name(class), &mut document)?;
                words.push(format!("send `{old}` to `{}`", simple_name(run.name(class))));
            }
            if let (true, Some(label)) = (candidate.is_indirect, &arrow.line.label) {
                self.mark_indirect(label, &mut document)?;
                words.push(format!("mark `{}` as indirect", method.name));
            }
            let mut seen = std::collections::BTreeSet::new();
            words.retain(|it| seen.insert(it.clone()));
            if words.is_empty() {
                return Ok(Vec::new());
            }
            steps.push(Step {
                is_sure: candidate.is_sure,
                is_renaming: method.name != *old,
                ..self.patient.step(document, words.join("; "), candidate.cost)?
            });
        }
        Ok(steps)
    }

    fn rename_in_directives(&self, new: &str, document: &mut Document<'_>) {
        let old = &self.plot.arrows[self.id].line.name;
        for directive in self.plot.diagram.directives.iter().filter(|it| it.text.trim().starts_with("ignore")) {
            let text = self.plot.files.slice(directive.span);
            for at in occurrences(text, old).into_iter().filter(|at| text[at + old.len()..].starts_with('(')) {
                document.replace(part(directive.span, at..at + old.len()), new);
            }
        }
    }

    fn mark_indirect(&self, label: &CallLabel, document: &mut Document<'_>) -> Result<(), Refusal> {
        let name = block::word_in_label(self.plot, self.id, &label.name, document)?;
        let start = block::label_start(self.plot, self.id, document)?.min(name.start);
        document.replace(base::source::Span { start, end: start, ..name }, "<<indirect>> ");
        Ok(())
    }

    fn removal(&self, candidates: &[Candidate<'_>]) -> Result<Step, Refusal> {
        let (plot, run, arrow) = (self.plot, self.patient.run, &self.plot.arrows[self.id]);
        if self.scene.executions.is_none() || plot.calls().next() == Some(self.id) {
            return Err("the run made no call that could be this one");
        }
        if !self.scene.is_reached() {
            return Err("no test gets through the call around it");
        }
        if !self.patient.is_whole {
            return Err("the run failed or was cut short, so it cannot show that a call is gone");
        }
        if !arrow.is_stale() && arrow.line.is_in_code == Some(true) {
            return Err("its sender still has this call, but no test makes it here");
        }
        let is_seen = |end| plot.class(end).is_some_and(|class| run.watches(class));
        if !is_seen(arrow.from) || (arrow.is_stale() && !is_seen(arrow.to)) {
            return Err("the trace lacks calls that could be this one; record them with --watch");
        }
        let beneath = Vec::from_iter(plot.beneath(self.id));
        let has_checks = [self.id].iter().chain(&beneath).any(|&it| plot.arrows[it].has_checks(plot.files));
        let arity = arrow.line.label.as_ref().map(|label| label.arguments.len());
        let could_be_it = |call: &&Call| {
            let method = run.method(call);
            let is_drawn = plot.calls().any(|other| fits(plot, other, call, run));
            Some(method.parameters.len()) == arity
                && method.kind != MethodKind::Constructor
                && !is_drawn
                && self.is_in_place(call)
        };
        let mut fragments = [self.id].into_iter().chain(plot.beneath(self.id)).flat_map(|it| plot.fragments_of(it));
        let lines = block::of_call(plot, self.id, &Document::new(plot.files))?;
        let has_landmark =
            plot.landmarks.iter().any(|it| it.file == lines.file && lines.range().contains(&(it.start as usize)));
        if fragments.any(|it| it.is_strict || it.is_neg)
            || has_landmark
            || (has_checks && (!candidates.is_empty() || self.scene.calls.iter().any(could_be_it)))
        {
            return Err("taking the arrow out would take a check with it");
        }
        let is_made = |&it: &ArrowId| {
            plot.calls().any(|call| call == it) && self.scene.calls.iter().any(|call| fits(plot, it, call, run))
        };
        if beneath.iter().any(is_made) {
            return Err("the call is gone, but those beneath it are still made");
        }
        let is_prose = |&it: &ArrowId| plot.arrows[it].is_solid() && !plot.calls().any(|call| call == it);
        if beneath.iter().any(is_prose) || [self.id].iter().chain(&beneath).any(|&it| plot.arrows[it].note.is_some()) {
            return Err("the call is gone, but prose hangs on it");
        }
        let mut document = Document::new(plot.files);
        block::remove(plot, lines, &mut document)?;
        let step = self.patient.step(
            document,
            format!("take out `{}`, which is no longer called", arrow.line.name),
            REMOVAL,
        )?;
        Ok(Step { takes_out: 1 + beneath.len(), ..step })
    }
}
