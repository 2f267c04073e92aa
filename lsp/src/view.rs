//! All that is known of one file: its analysis, with the last run and what the project has to say of it.

use std::fs;
use std::sync::Arc;

use ide::{Analysis, Classes as _, Completions, Finding, LastRun, Level, Position, Unchanged};
use seqwatch_core::report::Code;
use seqwatch_core::{Program, Source};

use crate::documents::{Documents, Included};
use crate::project::{Classes, Project, like};

pub struct View {
    pub project: Arc<Project>,
    pub classes: Classes,
    pub analysis: Analysis,
    pub run: LastRun,
    /// The analysis's and the run's.
    pub findings: Vec<Finding>,
}

impl View {
    pub fn new(project: Arc<Project>, name: &str, documents: &Documents) -> Option<Self> {
        let unit = project.specs.unit(name, documents, false);
        let program = compile(&project, &unit, documents);
        let classes = project.classes(name, documents);
        let analysis = Analysis::new(program, name, &classes)?;
        let mut run = project.run.as_ref().as_ref().map_or_else(LastRun::default, |run| {
            let is_unchanged = |name: &str| {
                fs::metadata(name).and_then(|found| found.modified()).is_ok_and(|time| time <= run.time)
                    && documents.is_saved(name)
            };
            let mut others = unit.iter().map(Source::name).filter(|other| *other != name);
            analysis.last_run(
                &run.report,
                Unchanged { file: is_unchanged(name), rest: !project.is_rebuilt && others.all(is_unchanged) },
            )
        });
        let mut findings = analysis.findings();
        let is_included = !project.specs.includers(name, documents).is_empty();
        findings.retain(|found| !is_included || found.code != Some(Code::Skipped));
        let is_listed = !project.settings.specs.names.is_empty();
        let is_run = !is_listed || is_included || project.specs.takes(name);
        if !is_run {
            // It fails no build, and may well be a sketch.
            findings
                .iter_mut()
                .filter(|found| found.level == Level::Error)
                .for_each(|found| found.level = Level::Warning);
        }
        // A repository without code may have diagrams of anything.
        let wants_classes = is_listed || !project.sources.is_empty() || name.ends_with(".ocl");
        let left_out =
            (!is_run).then(|| "no run checks this file, as `specs` in seqwatch.toml does not name it".into());
        let remark = lack_of_classes(&project, &classes).filter(|_| wants_classes).or(left_out);
        findings.extend(analysis.first_spec().zip(remark).map(|(at, text)| Finding::new(at, Level::Note, None, text)));
        add_run(&mut findings, &mut run);
        findings.sort_by_key(|found| found.range);
        Some(Self { project, classes, analysis, run, findings })
    }
}

pub fn complete(project: &Project, name: &str, at: Position, documents: &Documents) -> Option<Completions> {
    let text = &documents.get(name)?.text;
    let with_text = |text: String, with_all_definitions: bool| {
        let (other, unit) = (Source::new(name, text), project.specs.unit(name, documents, with_all_definitions));
        let unit =
            unit.iter().map(|source| if source.name() == name { like(source, other.clone()) } else { source.clone() });
        let specs = &project.settings.specs;
        let mut includes = Replacing(&other, Included { specs, documents });
        specs.compiler().includes(&mut includes).lenient().compile(&Vec::from_iter(unit))
    };
    let mut diagrams = project.specs.diagrams(documents);
    diagrams.extend(documents.dependencies(name)?.diagrams.iter().map(String::as_str));
    Some(ide::complete((name, text), at, &with_text, &Vec::from_iter(diagrams), &project.classes(name, documents)))
}

/// Gives one included file another text.
struct Replacing<'a>(&'a Source, Included<'a>);

impl seqwatch_core::Includes for Replacing<'_> {
    fn resolve(&mut self, from: &str, path: &str) -> Result<Source, String> {
        self.1.resolve(from, path).map(|found| if found.name() == self.0.name() { self.0.clone() } else { found })
    }
}

fn compile(project: &Project, unit: &[Source], documents: &Documents) -> Program {
    let specs = &project.settings.specs;
    specs.compiler().includes(&mut Included { specs, documents }).lenient().compile(unit)
}

/// Why no name can be checked, if that is so.
pub fn lack_of_classes(project: &Project, classes: &Classes) -> Option<String> {
    const UNBUILT: &str = "names are not checked until the project is built\n\
        no class was found in `target/classes`, in `build/classes`, or by `classpath` in seqwatch.toml";
    match project.built.as_ref() {
        Err(fault) => Some(format!("names are not checked: {fault}")),
        Ok(_) => (!classes.are_built()).then(|| UNBUILT.into()),
    }
}

/// What is wrong with the text is known better now than it was then. But only a run can tell how to mend a stale arrow.
fn add_run(findings: &mut Vec<Finding>, run: &mut LastRun) {
    let live = findings.len();
    let shown = run.findings.drain(..).map(|found| (found, true));
    for (mut found, is_shown) in shown.chain(run.repairs.drain(..).map(|found| (found, false))) {
        let same = findings[..live]
            .iter_mut()
            .find(|it| it.code == found.code && it.range.start.line == found.range.start.line);
        match same.filter(|_| found.code.is_some()) {
            Some(same) => {
                found.fixes.retain(|fix| !same.fixes.iter().any(|known| known.edits == fix.edits));
                same.fixes.append(&mut found.fixes);
            }
            None => findings.extend(is_shown.then_some(found)),
        }
    }
}
