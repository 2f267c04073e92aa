//! Numbers the parts of a spec whose use is counted for coverage.

use base::diagnostic::Diagnostic;
use base::names::SpecId;
use base::source::Span;
use report::ElementKind;

use crate::Builder;

/// Ids count up in the order that elements are added, so a run of elements can be kept as its first id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ElementId(pub u32);

#[derive(Clone, Debug)]
pub struct Element {
    pub spec: SpecId,
    pub kind: ElementKind,
    pub span: Span,
    pub label: String,
}

impl Builder {
    /// Adds something that a run can reach. `label` is what the report calls it: `Open -> Closed : close()`.
    pub fn element(&mut self, spec: SpecId, kind: ElementKind, span: Span, label: &str) -> ElementId {
        let label = label.split_whitespace().collect::<Vec<_>>().join(" ");
        self.elements.push(Element { spec, kind, span, label });
        ElementId(self.elements.len() as u32 - 1)
    }

    /// Whether `count` combinations of elements, such as pairs or paths, are few enough to be elements themselves.
    pub fn has_room_for(&mut self, spec: SpecId, kind: ElementKind, count: usize) -> bool {
        let limit = self.limits.combinations;
        let fits = count <= self.room_for_combinations();
        if !fits {
            let (most, whose) =
                if self.is_crowded() { (self.crowd(), " elements in all the specs") } else { (limit, "") };
            let message = format!("coverage leaves out the {}: there are more than {most}{whose}", kind.plural());
            let help = String::from("the limit `combinations` sets the number");
            let span = self.spec(spec).span;
            self.diagnostics.push(Diagnostic::note(span, message).with_help(help));
        }
        fits
    }

    /// A few lines can have thousands of combinations, so there is also a bound on those of all diagrams together.
    pub fn room_for_combinations(&self) -> usize {
        if self.is_crowded() { 0 } else { self.limits.combinations }
    }

    fn is_crowded(&self) -> bool {
        self.elements.len() > self.crowd()
    }

    fn crowd(&self) -> usize {
        self.limits.combinations.saturating_mul(20).max(200_000)
    }
}
