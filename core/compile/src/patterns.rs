//! Says which specs depend on annotations and on the calls around their own, which a host only reports on request.

use std::collections::BTreeSet;

use base::names::{NameId, SpecId};
use ocl::Beneath;

use crate::{Compiled, Program, Signature};

impl Program {
    /// Whether a spec chooses methods by an annotation, or a recording may be checked against one that does. The host
    /// must then declare the annotations of methods.
    pub fn needs_method_annotations(&self) -> bool {
        !self.0.recorded.is_empty() || !self.0.choosing_by_annotation().is_empty()
    }

    /// Whether any annotations matter, and so the annotations on those.
    pub fn needs_annotations(&self) -> bool {
        self.needs_method_annotations() || self.0.names.iter().any(|(_, name)| name.text.starts_with('@'))
    }

    /// Whether a spec looks for methods in every class, so that the heading for `Linkage::may_name` needs their names.
    pub fn needs_method_names(&self) -> bool {
        self.0.library.beneath.iter().any(|beneath| beneath.call.qualifier.is_none())
    }
}

impl Compiled {
    /// Every call that a spec writes or uses, but for those in a `beneath`, with the type that receives it.
    pub fn owned_signatures(&self) -> impl Iterator<Item = (SpecId, Option<NameId>, &Signature)> {
        let contracts = self
            .contracts
            .contracts
            .iter()
            .filter_map(|it| Some((it.spec, Some(it.context), it.operation.as_ref()?.signature())));
        let sequences = self.sequences.diagrams.iter().flat_map(|diagram| {
            let arrows = self
                .sequences
                .used_messages(diagram)
                .map(|it| (self.sequences.type_of(it.diagram, it.to), &it.signature));
            let ignored = diagram.ignored.iter().map(|ignored| (None, &ignored.signature));
            arrows.chain(ignored).map(|(owner, signature)| (diagram.spec, owner, signature))
        });
        let machines = self
            .machines
            .0
            .iter()
            .flat_map(|machine| machine.triggers.iter().map(|it| (machine.spec, Some(it.owner), &it.signature)));
        let activities = self
            .activities
            .0
            .iter()
            .flat_map(|diagram| diagram.patterns().map(|it| (diagram.spec, Some(it.ty), &it.signature)));
        contracts.chain(sequences).chain(machines).chain(activities)
    }

    /// The specs that choose methods by an annotation.
    pub fn choosing_by_annotation(&self) -> BTreeSet<SpecId> {
        let calls = self.owned_signatures().filter(|(_, _, signature)| signature.is_annotated());
        let mut found: BTreeSet<SpecId> = calls.map(|(spec, ..)| spec).collect();
        let annotated = self.library.beneath.iter().filter(|beneath| !beneath.call.annotations.is_empty());
        found.extend(annotated.flat_map(|beneath| self.asking(beneath)));
        found
    }

    /// The specs whose checks may depend on a `beneath`. Any of the user's may use a `def`.
    pub fn asking(&self, beneath: &Beneath) -> BTreeSet<SpecId> {
        let is_users = |&spec: &SpecId| !base::source::is_bundled(self.files.name(self.spec(spec).span.file));
        let through_definition =
            (0..self.specs.len() as u32).map(SpecId).filter(|it| beneath.is_in_definition && is_users(it));
        let mut specs: BTreeSet<SpecId> = beneath.specs.iter().copied().chain(through_definition).collect();
        for diagram in &self.sequences.diagrams {
            if diagram.uses.iter().any(|&used| specs.contains(&self.sequences.diagrams[used].spec)) {
                specs.insert(diagram.spec);
            }
        }
        specs
    }
}
