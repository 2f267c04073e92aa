//! Runs the compiler of each kind of spec, and puts the results together.

use std::sync::Arc;

use base::source::Text;
use base::table::Survey;
use syntax::model::Models;

use crate::builder::{Builder, Provenance};
use crate::digest::Digests;
use crate::{Compiled, activity, contract, digest, lookalike, sequence, state};

/// `provenances` has an entry for each diagram.
pub(crate) fn program(
    models: &Models,
    provenances: &[Provenance],
    digests: &Digests,
    survey: &Survey,
    mut builder: Builder,
) -> Compiled {
    let optional: Vec<bool> = provenances.iter().map(|provenance| provenance.is_in_folder).collect();
    let contracts = contract::compile(&models.contracts, &mut builder);
    let sequences = sequence::compile(models, provenances, survey, &mut builder);
    let machines = state::compile(&models.diagrams, &optional, &mut builder);
    let activities = activity::compile(&models.diagrams, &optional, &mut builder);
    digest::complete(&mut builder.specs, digests, &sequences);
    builder.finish(contracts, sequences, machines, activities)
}

impl Builder {
    fn finish(
        mut self,
        contracts: contract::Specs,
        sequences: sequence::graph::Specs,
        machines: state::Specs,
        activities: activity::Specs,
    ) -> Compiled {
        for &span in self.specs.iter().flat_map(|spec| &spec.prose) {
            self.diagnostics.extend(lookalike::duration(&Text::new(self.files.slice(span), span)));
        }
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        self.diagnostics.dedup();
        let Self { limits, files, diagnostics, specs, names, recorded, library, elements, .. } = self;
        Compiled {
            limits,
            files,
            diagnostics,
            specs,
            elements,
            names: Arc::new(names),
            recorded,
            selection: Default::default(),
            wanted: self.wanted,
            lacking: self.lacking,
            faults: self.faults,
            is_timed: self.is_timed,
            drawings: None,
            survey: Arc::default(),
            library: Arc::new(library),
            contracts,
            sequences,
            machines,
            activities,
        }
    }
}
