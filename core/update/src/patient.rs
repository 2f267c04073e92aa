//! One diagram while it is being mended: its text so far, and how that stands with the run.

use std::sync::Arc;

use base::source::{Files, Span};
use compile::{Compiled, Program};
use report::{Fix, Location, SpecReport};
use syntax::model::Diagram;

use crate::document::{Document, Refusal};
use crate::standing::Standing;
use crate::{Mending, Run, Texts, Workshop, edits};

/// One way to go on.
#[derive(Clone)]
pub(crate) struct Step {
    pub description: String,
    pub texts: Texts,
    /// The least is the smallest edit.
    pub cost: u32,
    /// The run leaves no doubt of it, even if no test follows the whole diagram.
    pub is_sure: bool,
    /// It gives an arrow another method, which the run may then show to be the wrong one.
    pub is_renaming: bool,
    /// How many arrows it may take out.
    pub takes_out: usize,
}

/// The diagram after some steps.
#[derive(Clone)]
pub(crate) struct Version {
    pub texts: Texts,
    pub program: Arc<Program>,
    pub descriptions: Vec<String>,
    /// Unless it has yet to be replayed.
    standing: Option<Standing>,
}

pub(crate) struct Patient<'a> {
    pub workshop: &'a dyn Workshop,
    pub run: &'a Run,
    /// Every test has run, so a call that is missing is never made.
    pub is_whole: bool,
    pub now: Version,
    /// Whether it can be compiled without the other files.
    pub stands_alone: bool,
    original: Arc<Files>,
    listed: SpecReport,
    pub first: Standing,
    ties: Vec<Vec<Fix>>,
    left: Vec<(Location, String)>,
}

impl<'a> Patient<'a> {
    pub fn new(
        workshop: &'a dyn Workshop,
        (run, is_whole): (&'a Run, bool),
        program: Arc<Program>,
        listed: SpecReport,
        first: Standing,
    ) -> Self {
        let original = Compiled::of(&program).files.clone();
        let now = Version { texts: Texts::new(), program, descriptions: Vec::new(), standing: Some(first.clone()) };
        let (ties, left) = Default::default();
        let is_whole = is_whole && !run.is_partial;
        Self { workshop, run, is_whole, now, stands_alone: true, original, listed, first, ties, left }
    }

    /// The diagram in a program. No edit comes above its first line.
    pub fn diagram<'p>(&self, program: &'p Program) -> Option<&'p Diagram> {
        let Compiled { drawings, files, .. } = Compiled::of(program);
        let is_it = |it: &&Diagram| {
            files.name(it.span.file) == self.listed.file && files.position(it.span).0 == self.listed.line
        };
        drawings.as_ref()?.models.diagrams.iter().find(is_it)
    }

    pub fn step(&self, document: Document<'_>, description: String, cost: u32) -> Result<Step, Refusal> {
        Ok(Step {
            description,
            texts: document.finish(self.now.texts.clone())?,
            cost,
            is_sure: false,
            is_renaming: false,
            takes_out: 0,
        })
    }

    /// The version that a step leads to, unless that does not compile or has lost an arrow.
    pub fn after(&self, step: &Step) -> Option<Version> {
        let program = self.workshop.read(&step.texts, self.stands_alone.then_some(&self.listed.file));
        let descriptions = [&self.now.descriptions[..], std::slice::from_ref(&step.description)].concat();
        let drawn = |program: &Program| {
            let start = self.diagram(program)?.span;
            Some(Compiled::of(program).specs.iter().find(|spec| spec.span == start).map_or(0, |spec| spec.drawn))
        };
        let keeps_arrows =
            drawn(&program).is_some_and(|after| Some(after + step.takes_out) >= drawn(&self.now.program));
        let compiles = !program.has_errors() && keeps_arrows && step.texts != self.now.texts;
        compiles.then(|| Version { texts: step.texts.clone(), program, descriptions, standing: None })
    }

    pub fn replay(&self, version: &mut Version) -> Standing {
        let check = || Standing::of(&self.workshop.check(&version.program), &self.listed);
        version.standing.get_or_insert_with(check).clone()
    }

    pub fn standing(&mut self) -> Standing {
        let mut now = self.now.clone();
        let standing = self.replay(&mut now);
        self.now = now;
        standing
    }

    /// Drops the renamings after which the run departs from the diagram more often, as far as the cheapest that is left.
    /// If none would be left all stay, since the cause may be another fault, but none is sure.
    pub fn sift(&mut self, steps: &mut Vec<Step>) {
        let now = self.standing();
        if !now.0.specs.iter().any(SpecReport::is_decided) {
            return;
        }
        steps.sort_by_key(|step| step.cost);
        let is_refuted = |step: &Step| {
            step.is_renaming
                && self.after(step).is_none_or(|mut version| self.replay(&mut version).departures() > now.departures())
        };
        match steps.iter().position(|step| !is_refuted(step)) {
            Some(first) => _ = steps.drain(..first),
            None => steps.iter_mut().for_each(|step| step.is_sure = false),
        }
    }

    /// Takes the cheapest step, or of several the one with the least `fault`. If that leaves more than one, they are
    /// shown and none is taken.
    pub fn choose<F: Ord>(&mut self, mut steps: Vec<Step>, at: Span, fault: impl Fn(&Standing) -> F) -> bool {
        steps.sort_by_key(|step| step.cost);
        let mut best = Vec::<Version>::new();
        for equals in steps.chunk_by(|one, next| one.cost == next.cost) {
            for version in equals.iter().filter_map(|step| self.after(step)) {
                best.extend(best.iter().all(|other| other.texts != version.texts).then_some(version));
            }
            if !best.is_empty() {
                break;
            }
        }
        if best.len() > 1 {
            let faults = Vec::from_iter(best.iter_mut().map(|version| fault(&self.replay(version))));
            let least = faults.iter().min();
            best = best.into_iter().zip(&faults).filter(|&(_, own)| Some(own) == least).map(|it| it.0).collect();
        }
        let count = best.len();
        let is_guess = count > 1 && !steps[0].is_sure && best.iter_mut().all(|version| !self.replay(version).is_true());
        match count {
            _ if is_guess => {
                self.leave(at, "several calls of the run could be this one, and none makes the diagram true")
            }
            0 => self.leave(at, "the edit that the run suggests does not compile"),
            1 => self.now = best.remove(0),
            _ => {
                self.ties.push(best.iter().filter_map(|version| self.fix(version)).collect());
                self.leave(at, &format!("{count} edits fit equally"));
            }
        }
        count == 1
    }

    /// Goes back to an earlier version, since the steps after it have not made the diagram true.
    pub fn give_up(&mut self, earlier: Version, at: Location) {
        let guesses = self.now.descriptions[earlier.descriptions.len()..].join("; ");
        self.now = earlier;
        if self.ties.is_empty() {
            self.leave_at(at, &format!("no test follows the diagram after the likeliest edit ({guesses})"));
        }
    }

    pub fn leave(&mut self, at: Span, why: &str) {
        self.leave_at(Compiled::of(&self.now.program).files.locate(at), why);
    }

    fn leave_at(&mut self, at: Location, why: &str) {
        if self.left.iter().all(|(other, _)| other.excerpt != at.excerpt || other.file != at.file) {
            self.left.push((at, why.into()));
        }
    }

    fn fix(&self, version: &Version) -> Option<Fix> {
        let old = |name: &str| self.original.named(name).map(|file| self.original.text(file)).unwrap_or_default();
        let all = Vec::from_iter(version.texts.iter().flat_map(|(name, new)| edits::between(name, old(name), new)));
        (!all.is_empty()).then(|| Fix::new(version.descriptions.join("; "), all))
    }

    pub fn discharge(mut self) -> Option<Mending> {
        let after = self.standing();
        let fix = self.fix(&self.now);
        let before = self.first.0.specs.pop().unwrap_or(self.listed);
        (fix.is_some() || !self.left.is_empty()).then_some(Mending {
            before,
            fix,
            ties: self.ties,
            left: self.left,
            after: after.0,
        })
    }
}
