//! All that is known of one file: its analysis, with the last run and what the project has to say of it.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use ide::{Analysis, Classes, Completions, Finding, LastRun, Level, Lines, Position};
use seqwatch_core::report::Code;
use seqwatch_core::{Program, Source};

use crate::documents::{Documents, Included};
use crate::project::{Project, like};

pub struct View {
    pub project: Arc<Project>,
    pub analysis: Analysis,
    pub run: LastRun,
    /// The analysis's and the run's.
    pub findings: Vec<Finding>,
}

impl View {
    pub fn new(project: Arc<Project>, name: &str, documents: &Documents) -> Option<Self> {
        let program = compile(&project, &project.specs.unit(name, documents, false), documents);
        let analysis = Analysis::new(program, name, &project.classes())?;
        let mut run = project.run.as_ref().as_ref().map_or_else(LastRun::default, |run| {
            let is_older = fs::metadata(name).and_then(|found| found.modified()).is_ok_and(|time| time <= run.time);
            analysis.last_run(&run.report, is_older && is_saved(name, documents))
        });
        let mut findings = analysis.findings();
        let is_included = !project.specs.includers(name, documents).is_empty();
        findings.retain(|found| !is_included || found.code != Some(Code::Skipped));
        findings.extend(remark(&project, name, is_included, &analysis));
        add_run(&mut findings, std::mem::take(&mut run.findings));
        findings.sort_by_key(|found| found.range);
        Some(Self { project, analysis, run, findings })
    }
}

pub fn complete(project: &Project, name: &str, at: Position, documents: &Documents) -> Option<Completions> {
    let (text, unit) = (&documents.get(name)?.text, project.specs.unit(name, documents, true));
    let with_text = |text: String| {
        let other = Source::new(name, text);
        let unit =
            unit.iter().map(|source| if source.name() == name { like(source, other.clone()) } else { source.clone() });
        let specs = &project.settings.specs;
        let mut includes = Replacing(&other, Included { specs, documents });
        specs.compiler().includes(&mut includes).lenient().compile(&Vec::from_iter(unit))
    };
    let mut diagrams = project.specs.diagrams(documents);
    diagrams.extend(documents.dependencies(name)?.diagrams.iter().map(String::as_str));
    Some(ide::complete((name, text), at, &with_text, &Vec::from_iter(diagrams), &project.classes()))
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

fn is_saved(name: &str, documents: &Documents) -> bool {
    let saved =
        || Lines::new(String::from_utf8_lossy(&fs::read(name).unwrap_or_default()).trim_start_matches('\u{feff}'));
    documents.get(name).is_none_or(|open| Lines::new(&open.text).text().trim_end() == saved().text().trim_end())
}

/// Says at the first spec why less is checked than the user may think.
fn remark(project: &Project, name: &str, is_included: bool, analysis: &Analysis) -> Option<Finding> {
    let specs = &project.settings.specs;
    // The index has a new file only once that is saved, and the project is read again.
    let is_new =
        !project.layout.texts.contains_key(Path::new(name)) && !project.layout.sources.contains_key(Path::new(name));
    let is_in_folder = || specs.names.iter().any(|folder| Path::new(name).starts_with(specs.base.join(folder)));
    let is_run = specs.names.is_empty()
        || is_included
        || project.specs.has(name)
        || ((is_new || name.ends_with(".java")) && is_in_folder());
    let message = match project.built.as_ref() {
        Err(fault) => format!("names are not checked: {fault}"),
        Ok(_) if !project.classes().are_built() && !project.sources.is_empty() => {
            "names are not checked until the project is built\nno class was found in `target/classes`, in `build/classes`, or by `classpath` in seqwatch.toml".into()
        }
        Ok(_) if !is_run => "no run checks this file, as `specs` in seqwatch.toml does not name it".into(),
        Ok(_) => return None,
    };
    Some(Finding::new(analysis.first_spec()?, Level::Note, None, message))
}

/// What is wrong with the text is known better now than it was then. But only a run can tell how to mend a stale arrow.
fn add_run(findings: &mut Vec<Finding>, of_run: Vec<Finding>) {
    let live = findings.len();
    for mut found in of_run {
        let same = findings[..live]
            .iter_mut()
            .find(|it| it.code == found.code && it.range.start.line == found.range.start.line);
        match same.filter(|_| found.code.is_some()) {
            Some(same) => {
                found.fixes.retain(|fix| !same.fixes.iter().any(|known| known.edits == fix.edits));
                same.fixes.append(&mut found.fixes);
            }
            None if found.code == Some(Code::Stale) => {}
            None => findings.push(found),
        }
    }
}
