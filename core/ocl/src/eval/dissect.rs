//! Gives the value of every part of an expression that failed, as a tree.

use base::host::{Dissection, Part as Shown};
use syntax::expression::Words;

use super::explain::Trail;
use super::{Evaluated, Run};
use crate::Value;
use crate::tree::{Kind, Node};

/// The most parts that are shown. Recursive `def`s can have any number.
const PARTS: usize = 200;

pub(super) struct Part {
    /// The address of its node.
    node: usize,
    words: Words,
    value: Evaluated,
    times: usize,
    parts: Vec<Part>,
}

/// For each node that is being evaluated, outermost first, its parts so far.
pub(super) struct Parts(Vec<Vec<Part>>);

impl Run<'_> {
    /// Evaluates the expression once more, if the host wants its parts.
    pub(super) fn offer_parts(&mut self, root: &Node) {
        let Self { resolver, captured, functions, slots, .. } = *self;
        let work = &mut *self.work;
        self.host.offer_parts(&mut |host| {
            let mut trail = Box::<Trail>::default();
            trail.parts = Some(Parts(vec![Vec::new()]));
            (work.steps, work.trail) = (0, Some(trail));
            let mut run = Run { resolver, host, captured, functions, slots, work };
            // The outcome is in the tree.
            let _ = run.value(root);
            let roots = run.parts().and_then(Vec::pop).unwrap_or_default();
            (run.work.steps, run.work.trail) = (0, None);
            let mut parts = Vec::new();
            run.list_parts(&roots, 0, &mut parts);
            Dissection { span: root.span, parts }
        });
    }

    pub(super) fn parts(&mut self) -> Option<&mut Vec<Vec<Part>>> {
        Some(&mut self.work.trail.as_mut()?.parts.as_mut()?.0)
    }

    #[inline(never)]
    pub(super) fn dissected(&mut self, node: &Node) -> Evaluated {
        self.parts().into_iter().for_each(|open| open.push(Vec::new()));
        let value = self.untraced(node);
        let parts = self.parts().and_then(Vec::pop).unwrap_or_default();
        if let Some(siblings) = self.parts().and_then(|open| open.last_mut())
            && !matches!(node.kind, Kind::Constant(_))
        {
            let address = std::ptr::from_ref(node).addr();
            let earlier = siblings.iter().position(|part| part.node == address).map(|at| siblings.remove(at));
            let times = earlier.map_or(1, |part| part.times + 1);
            siblings.push(Part { node: address, words: node.words.clone(), value: value.clone(), times, parts });
        }
        value
    }

    fn list_parts(&mut self, parts: &[Part], depth: usize, shown: &mut Vec<Shown>) {
        for part in parts {
            if shown.len() == PARTS {
                return;
            }
            let words = part.words.to_string();
            // An implicit `self`, or what stands before `->`, has the words of the part around it.
            if words.is_empty() || shown.last().is_some_and(|around| around.depth + 1 == depth && around.words == words)
            {
                self.list_parts(&part.parts, depth, shown);
                continue;
            }
            let value = part.value.as_ref().map_or_else(|fault| Value::Fault(fault.clone()), Value::clone);
            shown.push(Shown { depth, words, value: self.show(&value), times: part.times });
            self.list_parts(&part.parts, depth + 1, shown);
        }
    }
}
