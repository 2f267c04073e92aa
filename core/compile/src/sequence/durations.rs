//! Compiles duration constraints: on a message, on a return, and between two anchors.
//!
//! A constraint is taken off its label before the label is read, so that `quote() {<= 2 s}` is a call like any other.
//! Once the graph is built, it is tied to the nodes at which its time starts and stops.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use base::diagnostic::Diagnostic;
use base::nearest::suggest;
use base::source::{Span, Text};
use syntax::duration::Duration;
use syntax::model::sequence::{self as drawn, Interval, Item};

use super::body::Body;
use super::graph::{Constraint, Kind, NodeId, Specs, Stop};
use super::label::flatten;
use super::reading::Message;
use crate::lookalike;

/// The constraints of a diagram's arrows, by each arrow's line.
pub(super) type Written = BTreeMap<Span, Result<Duration, Diagnostic>>;

/// Where an arrow that is checked has come to lie in the graph.
pub(super) struct Point {
    pub line: Span,
    pub anchors: Vec<String>,
    /// Its call, its return, or for an asynchronous message the node where it becomes due.
    pub node: NodeId,
    /// For a return, the calls that it answers.
    pub calls: Vec<NodeId>,
}

/// The diagram without the constraints on its arrows, and those.
pub(super) fn take(interaction: &drawn::Interaction) -> (Cow<'_, drawn::Interaction>, Written) {
    fn strip(items: &mut [Item], written: &mut Written) {
        for item in items {
            match item {
                Item::Message(message) if let Some((label, bound)) = Duration::split_off(&message.label) => {
                    message.label = label;
                    written.insert(message.span, bound);
                }
                Item::Fragment(fragment) => fragment.operands.iter_mut().for_each(|it| strip(&mut it.items, written)),
                _ => {}
            }
        }
    }
    let is_bounded = |item: &Item| matches!(item, Item::Message(it) if Duration::split_off(&it.label).is_some());
    let (mut bare, mut written) = (Cow::Borrowed(interaction), Written::new());
    if flatten(&interaction.items).into_iter().any(is_bounded) {
        strip(&mut bare.to_mut().items, &mut written);
    }
    (bare, written)
}

/// Whether the diagram bounds any time, which is notation that a picture for people seldom has.
pub(super) fn has_any(written: &Written, intervals: &[Interval]) -> bool {
    written.values().any(Result::is_ok) || intervals.iter().any(|it| Duration::split_off(&it.label).is_some())
}

impl Body<'_, '_> {
    /// Notes that the arrow is the node that is added next. What must not happen takes no time.
    pub fn mark(&mut self, message: &Message, calls: Vec<NodeId>) {
        if !self.is_forbidden() {
            self.points.push(Point { line: message.span, anchors: message.anchors.clone(), node: self.here(), calls });
        }
    }

    pub fn compile_durations(&mut self, written: &Written) {
        let points = std::mem::take(&mut self.points);
        let mut unchecked = BTreeSet::from_iter(written.keys());
        for (point, bound) in points.iter().filter_map(|point| Some((point, written.get(&point.line)?))) {
            unchecked.remove(&point.line);
            match bound {
                Ok(bound) => self.bound_arrow(point, bound),
                Err(error) => self.report(error.clone()),
            }
        }
        for bound in unchecked.into_iter().filter_map(|line| written[line].as_ref().ok()) {
            let help = String::from("only a call or a return that must happen can have a bound");
            self.report(Diagnostic::unchecked(bound.span, "this duration is not checked").with_help(help));
        }
        let anchors = points.iter().flat_map(|point| point.anchors.iter().map(move |name| (name.as_str(), point)));
        let anchors = BTreeMap::from_iter(anchors);
        for interval in &self.interaction.intervals {
            match Duration::split_off(&interval.label).map(|(_, bound)| bound) {
                None => self.builder.diagnostics.extend(lookalike::duration(&interval.label)),
                Some(bound) => {
                    let problem = bound.and_then(|bound| self.bound_interval(interval, &bound, &anchors)).err();
                    self.builder.diagnostics.extend(problem);
                }
            }
        }
    }

    fn bound_arrow(&mut self, point: &Point, bound: &Duration) {
        let (starts, stop, call, verb) = match &self.specs.nodes[point.node].kind {
            Kind::Post(post) => (vec![point.node], Stop::At(post.call), post.call, "was due for"),
            Kind::Return(_) => (point.calls.clone(), Stop::At(point.node), point.calls[0], "took"),
            _ => (vec![point.node], Stop::EndOfCall, point.node, "took"),
        };
        if let Kind::Call(message) = self.specs.nodes[call].kind {
            let subject = format!("{} {verb}", self.specs.arrow(message));
            self.constrain(starts, stop, bound, &subject);
        }
    }

    fn bound_interval(
        &mut self,
        interval: &Interval,
        bound: &Duration,
        anchors: &BTreeMap<&str, &Point>,
    ) -> Result<(), Diagnostic> {
        let [one, other] = interval.ends.each_ref().map(|name| anchors.get(name.as_str()).ok_or(name));
        let mut ends = [(&interval.ends[0], one), (&interval.ends[1], other)]
            .map(|(name, point)| point.map(|&point| (name, point)).map_err(|name| self.missing_anchor(name)));
        ends.sort_by_key(|end| end.as_ref().ok().map(|(_, point)| point.line));
        let [(first, start), (second, end)] = [ends[0].clone()?, ends[1].clone()?];
        let stop = if let Kind::Post(post) = &self.specs.nodes[end.node].kind { post.call } else { end.node };
        let subject = format!("the time from `{}` to `{}` was", first.text, second.text);
        if start.node == stop || !self.constrain(vec![start.node], Stop::At(stop), bound, &subject) {
            let message = format!("`{}` need not come after `{}`, so this is not checked", second.text, first.text);
            return Err(Diagnostic::unchecked(bound.span, message));
        }
        Ok(())
    }

    fn missing_anchor(&self, name: &Text) -> Diagnostic {
        let arrows = flatten(&self.interaction.items).into_iter();
        let anchors = arrows.flat_map(|item| if let Item::Message(it) = item { &it.anchors[..] } else { &[] });
        let anchors = Vec::from_iter(anchors.map(String::as_str));
        if anchors.contains(&name.as_str()) {
            let message = format!("the arrow at `{}` is not checked, and so neither is this duration", name.text);
            return Diagnostic::unchecked(name.span, message);
        }
        Diagnostic::error(name.span, format!("there is no anchor `{}`", name.text))
            .with_help(suggest(name.as_str(), anchors))
    }

    /// Says whether the stop can come after the start.
    fn constrain(&mut self, starts: Vec<NodeId>, stop: Stop, bound: &Duration, subject: &str) -> bool {
        let (specs, first) = (&*self.specs, self.specs.diagrams[self.id].nodes.start);
        let (mut legs, mut is_certain) = (Vec::new(), true);
        if let Stop::At(mut target) = stop {
            // Back from the stop, through the asynchronous messages that lead to its part of the graph.
            let part_of = |node| {
                (first..node).rfind(|&at| matches!(specs.nodes[at].kind, Kind::End)).map_or(first, |end| end + 1)
            };
            while part_of(target) != part_of(starts[0]) {
                let part = part_of(target);
                let sends = |&at: &NodeId| matches!(&specs.nodes[at].kind, Kind::Post(post) if post.call == part);
                let Some(post) = (first..part).find(sends) else { return false };
                is_certain &= specs.is_inevitable(part, target);
                legs.push(part..=target);
                target = post;
            }
            if target < starts[0] {
                return false;
            }
            is_certain &= starts.iter().all(|&start| specs.is_inevitable(start, target));
            legs.push(starts[0]..=target);
        }
        let bounds = self.builder.bounds(bound, subject);
        self.specs.constraints.push(Constraint { bounds, starts, stop, legs, is_certain });
        true
    }
}

impl Specs {
    /// Whether every way on from a node leads to the target, before it ends or comes back.
    fn is_inevitable(&self, start: NodeId, target: NodeId) -> bool {
        let (mut seen, mut work) = (BTreeSet::new(), vec![start]);
        while let Some(id) = work.pop() {
            if !(start..=target).contains(&id) {
                return false;
            }
            if id != target && seen.insert(id) {
                match &self.nodes[id] {
                    node if let Kind::Fork(operands) = &node.kind => {
                        let own = operands.iter().rfind(|operand| (operand.to..node.next).contains(&target));
                        work.push(own.map_or(node.next, |operand| operand.to));
                    }
                    node if matches!(node.kind, Kind::Neg) => work.push(node.next),
                    _ => work.extend(self.successors(id)),
                }
            }
        }
        true
    }
}
