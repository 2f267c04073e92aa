//! The line with the classes that were at hand when a run's diagrams were read.

use std::collections::BTreeSet;

use base::table::{Outline, Survey};
use serde::{Deserialize, Serialize};

use super::declaration::TypeLine;
use super::is_default;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SurveyLine {
    survey: BTreeSet<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    classes: Vec<WireOutline>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireOutline {
    class: TypeLine,
    #[serde(default, skip_serializing_if = "is_default")]
    calls: Option<BTreeSet<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    calls_super: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    only_reads: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    chooses: BTreeSet<String>,
}

impl SurveyLine {
    pub fn new(survey: &Survey) -> Self {
        let write = |outline: &Outline| WireOutline {
            class: TypeLine::new(&outline.decl, outline.supertypes.clone()),
            calls: outline.calls.clone(),
            calls_super: outline.calls_super.clone(),
            only_reads: outline.only_reads.clone(),
            chooses: outline.chooses.clone(),
        };
        Self { survey: survey.names.clone(), classes: survey.outlines.values().map(write).collect() }
    }

    pub fn read(self) -> Result<Survey, String> {
        let mut survey = Survey::of(self.survey);
        for WireOutline { mut class, calls, calls_super, only_reads, chooses } in self.classes {
            let supertypes = std::mem::take(&mut class.extends);
            let mut outline = Outline::new(class.read(|name| Err(name.into()))?, supertypes);
            (outline.calls, outline.calls_super, outline.only_reads, outline.chooses) =
                (calls, calls_super, only_reads, chooses);
            survey.add(outline);
        }
        Ok(survey)
    }
}
