//! Compiles `ref`, which uses one diagram inside another.

use base::diagnostic::Diagnostic;
use base::nearest::suggest;
use base::source::{Span, Text};
use report::ElementKind;
use syntax::call::{CallLabel, Outcome, after, find_outside, split};

use super::body::Body;
use super::graph::{DiagramId, Kind, LifelineId, Lifelines, Ref};
use super::header::expression;
use crate::term::Term;

impl Body<'_, '_> {
    pub fn reference(&mut self, over: &[LifelineId], label: &Text, span: Span) {
        let label = label.trim();
        let Some(diagram) = self.target(&label) else {
            return self.builder.spec(self.scope.spec).leave(label.span);
        };
        self.builder.spec(self.scope.spec).check(label.span);
        self.focus(over.first().copied(), None, None);
        let open = label.text.find('(').map_or(label.text.len(), |open| open + 1);
        let close = find_outside(&label.text[open..], ")").map(|length| open + length);
        let written = split(&label.slice(open..close.unwrap_or(open)), ",");
        let value = |text: &Text| if text.text.starts_with('=') { after(text, 1) } else { text.clone() };
        let arguments = written.iter().filter_map(|text| expression(&value(text), &self.scope, self.builder)).collect();
        let rest = after(&label, close.map_or(open, |close| close + 1));
        let result = match Outcome::parse(&rest) {
            Some(Outcome::Returns(slot)) => self.term(&slot),
            None if rest.text.is_empty() => Term::Any,
            _ => {
                let message = "a `ref` is `Name(arguments)`, and then at most `returns ?x` or `returns =value`";
                return self.report(Diagnostic::error(label.span, message));
            }
        };
        let target = &self.specs.diagrams[diagram];
        let (name, parameters) = (&self.builder.specs[target.spec.0 as usize].name, target.parameters.len());
        let mut positions: Vec<_> = over.iter().copied().filter(|&id| self.heads[id].ty.is_some()).collect();
        if target.positions.is_empty() {
            positions.clear();
        }
        let mismatch = if written.len() != parameters {
            Some(format!("`{name}` takes {parameters} argument(s), not {}", written.len()))
        } else {
            let (wanted, covered) = (target.positions.len(), positions.len());
            (wanted != covered).then(|| format!("`{name}` has {wanted} position(s), and this `ref` covers {covered}"))
        };
        self.builder.diagnostics.extend(mismatch.map(|message| Diagnostic::error(label.span, message)));
        let covered: Lifelines = over.iter().copied().collect();
        let senders = over.iter().fold(covered, |senders, &id| senders | self.flow.anchors(id));
        let element = self.element(ElementKind::Operand, span, "");
        let node = self.push(Kind::Ref(Ref { diagram, arguments, positions, result, element }), span);
        // What a `ref` holds may be sent from any of the open calls, unless it covers one of them.
        let is_covered = over.iter().any(|&id| self.flow.anchors(id) != Lifelines::NONE);
        self.specs.nodes[node].senders = if is_covered { senders } else { senders | self.flow.receivers() };
        self.specs.nodes[node].within = self.flow.perhaps_returned(covered);
    }

    /// The diagram that a label names, unless it is prose. Of several, it is the nearest: in the same file, or folder.
    fn target(&mut self, label: &Text) -> Option<DiagramId> {
        let name = label.text.split('(').next().unwrap_or_default().trim();
        let named = self.catalogue.get(name).map_or(&[][..], Vec::as_slice);
        let file = |id: DiagramId| self.builder.specs[self.specs.diagrams[id].spec.0 as usize].span.file;
        let path = |id| self.builder.files.name(file(id)).split(['/', '\\']);
        let shared = |id| path(id).zip(path(self.id)).take_while(|(one, other)| one == other).count();
        let most = named.iter().map(|&id| shared(id)).max();
        let nearest: Vec<DiagramId> = named.iter().copied().filter(|&id| Some(shared(id)) == most).collect();
        let report = if self.is_optional { Diagnostic::unchecked } else { Diagnostic::error };
        let problem = match &nearest[..] {
            [only] => return Some(*only),
            [] if CallLabel::parse(label).is_none() => return None,
            [] => {
                let message = format!("there is no sequence diagram `{name}` among the specs");
                let report = if self.builder.lenient { Diagnostic::unchecked } else { report };
                report(label.span, message).with_help(suggest(name, self.catalogue.keys().map(String::as_str)))
            }
            _ => report(label.span, format!("several diagrams are named `{name}`"))
                .with_help(String::from("tell them apart with `seqwatch: name …`")),
        };
        self.report(problem);
        None
    }
}
