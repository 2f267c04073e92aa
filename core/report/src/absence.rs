//! Finds the specs whose class is gone, as after a rename.
//!
//! `context Journal::book` is never exercised once `Journal` is called `Ledger`, and neither is it if no test reaches
//! `Journal`. A run alone cannot tell these apart, since the class may be in a module that did not run. So each process
//! lists the names that it has no class for, and the host adds what it knows of the project.

use std::collections::{BTreeMap, BTreeSet};

use base::names::simple_name;
use serde::{Deserialize, Serialize};

use crate::{Cause, Code, Diagnostic, Location, Owners, Report, Severity, SpecKind, SpecReport, Verdict};

/// A class that a spec cannot start without, and that one process does not have.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Absence {
    /// The spec's name, file and line.
    pub spec: (String, String, usize),
    pub class: String,
    pub at: Location,
    /// The other classes that a sequence diagram draws calls to.
    pub others: BTreeSet<String>,
}

/// What a host knows of the project around a run. Classes go by their simple names.
pub trait Project {
    /// Whether the class may exist: it is the project's, or one that the project uses.
    fn may_have(&self, class: &str) -> bool;
    fn owns(&self, class: &str) -> bool;
    /// Whether the user named this spec file itself, and not a folder that holds it.
    fn is_named(&self, file: &str) -> bool;
}

impl Report {
    /// Calls stale each unexercised spec that needs a class which none of the run's processes has, and nor does the
    /// project. A sequence diagram in a folder must also have a class of the project, or it may be of whole systems.
    pub fn mark_absent(&mut self, by_process: &[Vec<Absence>], project: &dyn Project) {
        let Some((first, further)) = by_process.split_first() else { return };
        let further = further.iter().map(|list| BTreeMap::from_iter(list.iter().map(|it| ((&it.spec, &it.class), it))));
        let further = Vec::from_iter(further);
        let owners = Owners::new(&self.specs);
        let positions = Vec::from_iter(first.iter().map(|it| owners.at(&it.spec.0, &it.spec.1, it.spec.2)));
        for (absence, positions) in first.iter().zip(positions) {
            let is_idle = |spec: &SpecReport| spec.verdict == Some(Verdict::Unexercised) && !spec.is_bundled();
            let Some(position) = positions.into_iter().find(|&at| is_idle(&self.specs[at])) else { continue };
            let (spec, key) = (&mut self.specs[position], (&absence.spec, &absence.class));
            let same: Option<Vec<&Absence>> = further.iter().map(|list| list.get(&key).copied()).collect();
            let Some(same) = same else { continue };
            let mut others = same.into_iter().chain([absence]).flat_map(|it| &it.others);
            let is_about_code = spec.kind != SpecKind::Sequence
                || project.is_named(&spec.file)
                || others.any(|class| project.owns(class));
            if !is_about_code || project.may_have(simple_name(&absence.class)) {
                continue;
            }
            (spec.verdict, spec.reason, spec.closest) = (Some(Verdict::Error), None, None);
            spec.stale_at.push(absence.at.clone());
            self.diagnostics.push(Diagnostic {
                code: Code::Stale,
                spec: Some(spec.name.clone()),
                location: absence.at.clone(),
                label: Some("it is on no class path, and the project has no source or class file for it".into()),
                help: Some("if it was renamed, rename it here; a class of the JDK may need an import".into()),
                ..Diagnostic::new(Severity::Error, Cause::Spec, format!("there is no class `{}`", absence.class))
            });
        }
    }
}
