//! Puts the calls of one sender in the order in which every execution made them.

use base::source::Span;

use super::evidence::{Scene, siblings};
use super::plot::{ArrowId, Plot};
use super::{Offer, block};
use crate::document::{Document, Refusal};
use crate::patient::Patient;

/// What moves as a whole: a call, or a fragment with its calls.
struct Unit {
    fragment: Option<usize>,
    calls: Vec<ArrowId>,
    /// In each execution, where it was first made.
    firsts: Vec<Option<usize>>,
}

impl Unit {
    fn precedes(&self, other: &Unit) -> bool {
        let mut both = self.firsts.iter().zip(&other.firsts).filter_map(|(own, other)| own.zip(*other)).peekable();
        both.peek().is_some() && both.all(|(own, other)| own < other)
    }
}

/// The edit for the first place where the order is another.
pub(super) fn restore(plot: &Plot<'_>, patient: &Patient<'_>) -> Option<(Span, Offer)> {
    for id in plot.calls().filter(|&id| !plot.is_forbidden(id)) {
        let mut row = [siblings(plot, id), vec![id]].concat();
        row.sort_unstable();
        // What lies beneath a call on oneself moves with that call.
        row.retain(|&other| plot.arrows[other].within == plot.arrows[id].within);
        let (path, outer) = (&plot.arrows[id].path, plot.caller(id).map_or(0, |it| plot.arrows[it].path.len()));
        for depth in outer..=path.len() {
            let here =
                Vec::from_iter(row.iter().copied().filter(|&it| plot.arrows[it].path.starts_with(&path[..depth])));
            if here.len() < 2 || here[0] != id {
                continue;
            }
            let units = units(plot, &here, depth, patient);
            let order = sorted(&units);
            if let Some(first) = (0..order.len()).find(|&at| order[at] != at) {
                return Some((
                    plot.arrows[units[first].calls[0]].span,
                    permute(plot, &units, &order, patient).map(|it| vec![it]),
                ));
            }
        }
    }
    None
}

fn units(plot: &Plot<'_>, row: &[ArrowId], depth: usize, patient: &Patient<'_>) -> Vec<Unit> {
    let scene = Scene::of(plot, row[0], patient.run);
    let (orders, fragment) = (scene.orders(), |id: ArrowId| plot.arrows[id].path.get(depth).map(|it| it.0));
    // Of a call that is drawn twice, it is not known which arrow came first.
    let is_alone = |&id: &ArrowId| {
        let is_same = |other: ArrowId| {
            (plot.arrows[other].to, &plot.arrows[other].line.name) == (plot.arrows[id].to, &plot.arrows[id].line.name)
        };
        row.iter()
            .all(|&other| other == id || !is_same(other) || (fragment(id).is_some() && fragment(other) == fragment(id)))
    };
    let unit = |calls: &[ArrowId]| {
        let known = Vec::from_iter(calls.iter().copied().filter(is_alone));
        let is_own =
            |call: &&crate::run::Call| known.iter().any(|&id| scene.counts(plot, id, call, patient.first.is_example()));
        let firsts = orders.iter().map(|order| order.iter().position(is_own)).collect();
        Unit { fragment: fragment(calls[0]), calls: calls.into(), firsts }
    };
    row.chunk_by(|&one, &next| fragment(one).is_some() && fragment(one) == fragment(next)).map(unit).collect()
}

/// For each place, the unit that goes there. Those that the run does not order keep their places.
fn sorted(units: &[Unit]) -> Vec<usize> {
    let places = Vec::from_iter((0..units.len()).filter(|&at| units[at].firsts.iter().any(Option::is_some)));
    let (mut order, mut left) = (Vec::from_iter(0..units.len()), places.clone());
    for place in places {
        let is_free = |&own: &usize| !left.iter().any(|&other| units[other].precedes(&units[own]));
        order[place] = left.remove(left.iter().position(is_free).unwrap_or(0));
    }
    order
}

fn permute(
    plot: &Plot<'_>,
    units: &[Unit],
    order: &[usize],
    patient: &Patient<'_>,
) -> Result<crate::patient::Step, Refusal> {
    let mut document = Document::new(plot.files);
    let moved = Vec::from_iter((0..order.len()).filter(|&at| order[at] != at));
    let lines = |at: usize| {
        let own = match units[at].fragment {
            Some(fragment) => block::of_fragment(plot, fragment, &document),
            None => block::of_call(plot, units[at].calls[0], &document),
        };
        own.map(|lines| block::with_comment(plot, lines, &document))
    };
    let spans = moved.iter().map(|&at| Ok((lines(at)?, lines(order[at])?))).collect::<Result<Vec<_>, Refusal>>()?;
    let whole = spans.iter().fold(spans[0].0, |all, it| all.to(it.0));
    let is_passed = |span: &Span| span.file == whole.file && whole.range().contains(&(span.start as usize));
    let is_rule = |it: &&super::plot::Fragment| it.is_neg || plot.files.slice(it.span).contains("finally");
    if plot.landmarks.iter().chain(plot.fragments.iter().filter(is_rule).map(|it| &it.span)).any(is_passed) {
        return Err("the calls come in another order, but moving them would change what is checked between them");
    }
    spans.iter().for_each(|&(place, unit)| document.replace(place, plot.files.slice(unit)));
    let name = |at: usize| &plot.arrows[units[at].calls[0]].line.name;
    patient.step(document, format!("put `{}` before `{}`", name(order[moved[0]]), name(moved[0])), 0)
}
