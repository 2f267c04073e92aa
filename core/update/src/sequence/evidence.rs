//! What the run did in the place of an arrow.

use base::types::MethodKind;
use syntax::model::sequence::Arrow as Style;

use super::plot::{ArrowId, Plot};
use crate::arguments::allows;
use crate::patient::Patient;
use crate::run::{Call, Run};

/// In how many different executions the order of calls is looked at.
const ORDERED: usize = 200;

/// The executions of the call that an arrow is drawn beneath.
pub(super) struct Scene<'a> {
    run: &'a Run,
    /// `None` if anyone may make the call, at any time.
    pub executions: Option<Vec<&'a Call>>,
    /// What was called there, at any depth.
    pub calls: Vec<&'a Call>,
}

/// Whether the call is to the arrow's method, whoever makes it.
pub(super) fn fits(plot: &Plot<'_>, id: ArrowId, call: &Call, run: &Run) -> bool {
    let (arrow, method) = (&plot.arrows[id], run.method(call));
    let is_constructor = method.kind == MethodKind::Constructor;
    (method.name == arrow.line.name || base::names::glob(&arrow.line.name, &method.name) || arrow.line.name == "_")
        && (is_constructor || arrow.line.label.as_ref().is_none_or(|label| allows(label, method.parameters.len())))
        && plot.class(arrow.to).is_some_and(|class| run.is_a(call.receiver, class))
}

impl<'a> Scene<'a> {
    pub fn of(plot: &Plot<'_>, id: ArrowId, run: &'a Run) -> Self {
        let arrow = &plot.arrows[id];
        let sender = arrow.from.and_then(|from| plot.parts[from].class.as_deref());
        let Some(sender) = sender.filter(|_| arrow.line.drawn.arrow != Style::Asynchronous) else {
            return Self { run, executions: None, calls: run.all().collect() };
        };
        let caller = plot.caller(id).filter(|&it| !plot.arrows[it].is_stale());
        let is_scene = |call: &&Call| match caller {
            Some(caller) => {
                fits(plot, caller, call, run)
                    && (plot.arrows[caller].to != arrow.from || run.is_a(call.receiver, sender))
            }
            None => run.is_a(call.receiver, sender),
        };
        let executions = Vec::from_iter(run.all().filter(is_scene));
        Self { run, calls: run.beneath(executions.iter().copied()), executions: Some(executions) }
    }

    /// Whether some test has gone through the whole of it.
    pub fn is_reached(&self) -> bool {
        self.executions.as_ref().is_none_or(|all| all.iter().any(|call| call.is_complete))
    }

    /// Whether the arrow's sender makes the call itself.
    pub fn is_direct(&self, call: &Call) -> bool {
        let mut last = None;
        self.executions.as_ref().is_none_or(|all| {
            all.iter()
                .filter(|it| last.replace(it.receiver) != Some(it.receiver))
                .any(|it| self.run.is_sent_by(call, it.receiver))
        })
    }

    /// Whether the call counts for the arrow, as it stands.
    pub fn counts(&self, plot: &Plot<'_>, id: ArrowId, call: &Call, at_any_depth: bool) -> bool {
        let line = &plot.arrows[id].line;
        fits(plot, id, call, self.run)
            && (at_any_depth || line.is_indirect || line.name == "new" || self.is_direct(call))
    }

    /// The calls of some executions, each in the order first made.
    pub fn orders(&self) -> Vec<Vec<&'a Call>> {
        let complete = self.executions.iter().flatten().filter(|call| call.is_complete);
        complete.take(ORDERED).map(|&call| self.run.beneath([call])).collect()
    }
}

/// The other calls that the arrow's sender makes beneath the same call.
pub(super) fn siblings(plot: &Plot<'_>, id: ArrowId) -> Vec<ArrowId> {
    let is_sibling = |&other: &ArrowId| {
        other != id && plot.caller(other) == plot.caller(id) && plot.arrows[other].from == plot.arrows[id].from
    };
    plot.calls().filter(is_sibling).filter(|&other| !plot.is_forbidden(other)).collect()
}

/// Whether the run got to where the arrow is due, and never made its call.
pub(super) fn is_missed(plot: &Plot<'_>, id: ArrowId, patient: &Patient<'_>) -> bool {
    let (scene, arrow) = (Scene::of(plot, id, patient.run), &plot.arrows[id]);
    let is_made = |id: ArrowId| scene.calls.iter().any(|call| scene.counts(plot, id, call, patient.first.is_example()));
    if scene.executions.is_none() || !scene.is_reached() || plot.is_forbidden(id) || is_made(id) {
        return false;
    }
    let depth = plot.caller(id).map_or(0, |caller| plot.arrows[caller].path.len());
    let is_elsewhere = || scene.calls.iter().any(|call| patient.run.method(call).name == arrow.line.name);
    plot.fragments_of(id).skip(depth).all(|fragment| fragment.is_due)
        || is_elsewhere()
        || siblings(plot, id).into_iter().any(|other| plot.arrows[other].path == arrow.path && is_made(other))
}
