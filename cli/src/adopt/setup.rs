//! Works out the settings under which a repository's diagrams are checked as they are drawn.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use compile::Compiled;
use seqwatch_core::report::{Code, Diagnostic, Location, Severity, SpecReport};
use seqwatch_core::{Program, Report};
use seqwatch_host::Specs;
use seqwatch_host::baseline::Baseline;
use seqwatch_host::java_source::JavaSources;
use seqwatch_host::project::Project;
use syntax::model::Body;

use super::additions::SettingsFile;
use super::enums;
use super::screen::Screen;
use crate::terminal;
use crate::trial::Trial;
use crate::update::Workshop;

pub struct Setup<'a> {
    settings: &'a SettingsFile,
    /// With the additions.
    pub specs: Specs,
    pub screen: Screen,
    /// Where each sequence diagram starts.
    sequences: Vec<Location>,
    /// The files that do not compile, or with its line the diagram that does not.
    faulty: Vec<(String, Option<usize>)>,
}

fn compile(specs: &Specs) -> Result<Program> {
    specs.compile().map_err(|message| anyhow!(message))
}

fn errors(program: &Program) -> Vec<Diagnostic> {
    Vec::from_iter(program.report().diagnostics.into_iter().filter(|it| it.severity == Severity::Error))
}

/// The user's files that have a diagram which could be checked or, with `is_any`, any spec or fault.
fn spec_files(program: &Program, is_any: bool) -> BTreeSet<String> {
    let (Compiled { drawings, files, .. }, report) = (Compiled::of(program), program.report());
    let diagrams = drawings.iter().flat_map(|it| &it.models.diagrams).map(|it| files.name(it.span.file).to_owned());
    let faults = report.diagnostics.into_iter().filter(|it| it.severity == Severity::Error).map(|it| it.location.file);
    let others = report.specs.into_iter().map(|spec| spec.file).chain(faults).filter(|_| is_any);
    diagrams.chain(others).filter(|file| !base::source::is_bundled(file)).collect()
}

impl<'a> Setup<'a> {
    /// Searches the repository, unless the specs have diagrams already.
    pub fn find(mut specs: Specs, settings: &'a SettingsFile) -> Result<Self> {
        if specs.names.is_empty() || spec_files(&compile(&specs)?, false).is_empty() {
            let from_here = |word: &str| settings.folder.join(word).to_string_lossy().into_owned();
            let all = Specs { names: vec![from_here(".")], ..specs.clone() }.compile();
            let files = all.map(|program| spec_files(&program, true)).unwrap_or_default();
            ensure!(
                !files.is_empty(),
                "the repository has no sequence, state or activity diagram; `seqwatch draft` writes a first"
            );
            // A file that is named outright must have something to check, so only folders are.
            let top = |file: &String| settings.word(file).split_once('/').map_or(".".into(), |(top, _)| top.to_owned());
            let mut folders = BTreeSet::from_iter(files.iter().map(top));
            if folders.contains(".") || folders.contains("") {
                folders = [".".into()].into();
            }
            specs.names.extend(folders.iter().map(|folder| from_here(folder)));
        }
        Ok(Self { settings, specs, screen: Screen::default(), sequences: Vec::new(), faulty: Vec::new() })
    }

    /// Binds state diagrams to their enums, and skips the files that do not compile.
    pub fn compile(&mut self, sources: &JavaSources) -> Result<Program> {
        let program = compile(&self.specs)?;
        let Compiled { drawings, files, .. } = Compiled::of(&program);
        let diagrams = || drawings.iter().flat_map(|it| &it.models.diagrams);
        self.sequences =
            diagrams().filter(|it| matches!(it.body, Body::Sequence(_))).map(|it| files.locate(it.span)).collect();
        let drawn = Vec::from_iter(diagrams().map(enums::name_of));
        for enums::Match { name, file, fields } in enums::matches(&program, sources) {
            let [field] = &fields[..] else {
                self.screen.remark(
                    &name,
                    format!("its states fit {}; choose one in the setting `state-is`", fields.join(" and ")),
                );
                continue;
            };
            // In a page, a name may only give the diagram's position, which changes when another is put before it.
            let own = Vec::from_iter(diagrams().filter(|it| files.name(it.span.file) == file));
            let is_only_machine = own.iter().filter(|it| matches!(it.body, Body::State(_))).count() == 1;
            let is_alone =
                drawn.iter().filter(|other| **other == name).count() == 1 && !(own.len() > 1 && is_only_machine);
            let setting = format!("{}={field}", if is_alone { name.clone() } else { self.settings.word(&file) });
            self.screen.remark(&name, format!("its states are the values of {field}"));
            self.specs.state_is.push(setting);
        }
        let mut program = compile(&self.specs)?;
        if program.has_errors() {
            self.skip_faulty(&drawn, &errors(&program))?;
            program = compile(&self.specs)?;
        }
        terminal::show_diagnostics(&errors(&program));
        ensure!(!program.has_errors(), "the specs do not compile, so nothing was checked");
        ensure!(!program.report().specs.is_empty(), "no diagram has anything to check; `seqwatch lint .` says why");
        Ok(program)
    }

    /// Skips each diagram that does not compile by its name or, if that will not do, its file. `names` are those of all.
    fn skip_faulty(&mut self, names: &[String], all: &[Diagnostic]) -> Result<()> {
        let files = self.specs.gather().map_err(|message| anyhow!(message))?;
        for source in &files.specs {
            let alone = |specs: &Specs| specs.compile_from(&files, &[source], &|_| None);
            let program = alone(&self.specs);
            // Alone, it may lack what another file defines.
            let faults = |program: &Program| {
                Vec::from_iter(
                    errors(program).into_iter().filter(|own| all.iter().any(|it| it.location == own.location)),
                )
            };
            let own = faults(&program);
            let Some(first) = own.first() else { continue };
            let Compiled { drawings, files: texts, .. } = Compiled::of(&program);
            let drawn = Vec::from_iter(
                drawings
                    .iter()
                    .flat_map(|it| &it.models.diagrams)
                    .map(|it| (enums::name_of(it), texts.locate(it.span))),
            );
            let owner = |fault: &Diagnostic| {
                drawn.iter().rfind(|(_, at)| at.file == fault.location.file && at.line <= fault.location.line)
            };
            let is_one_of_several =
                |(name, _): &&(String, Location)| drawn.len() > 1 && names.iter().filter(|it| *it == name).count() == 1;
            let mut culprits =
                Vec::from_iter(own.iter().filter_map(|fault| Some((owner(fault).filter(is_one_of_several)?, fault))));
            culprits.dedup_by_key(|(diagram, _)| &diagram.0);
            let mut tried = self.specs.clone();
            tried.skip.extend(culprits.iter().map(|(diagram, _)| diagram.0.clone()));
            if faults(&alone(&tried)).is_empty() {
                for ((name, at), fault) in culprits {
                    self.screen.leave_out(name, &fault.location, &fault.message);
                    self.faulty.push((at.file.clone(), Some(at.line)));
                }
                self.specs = tried;
            } else {
                let file = self.settings.word(source.name());
                self.screen.leave_out(file.rsplit('/').next().unwrap_or_default(), &first.location, &first.message);
                self.faulty.push((source.name().into(), None));
                self.specs.skip.push(file);
            }
        }
        Ok(())
    }

    /// The pattern that means this spec and, if that can be, no other.
    fn pattern(&self, spec: &SpecReport, report: &Report) -> String {
        let is_alone = report.specs.iter().all(|other| other.name != spec.name || other.file == spec.file);
        if is_alone && spec.drawn.is_some() { spec.name.clone() } else { self.settings.word(&spec.file) }
    }

    /// Lists as examples the plain diagrams that some scenarios follow and others do not, and gives the report then.
    pub fn find_examples(&mut self, trial: &Trial, project: &Project<'_>) -> Result<Report> {
        let (mut report, specs) = (trial.report.clone(), self.specs.clone());
        if report.violations.is_empty() || trial.traces.is_empty() {
            return Ok(report);
        }
        let files = specs.gather().map_err(|message| anyhow!(message))?;
        let workshop = Workshop::new(&specs, &files, project, &trial.traces)?;
        let program = workshop.compile(&|_| None);
        let compiled = Compiled::of(&program);
        let plain = compiled.sequences.diagrams.iter().filter(|diagram| diagram.may_be_example);
        let plain = Vec::from_iter(plain.map(|diagram| compiled.spec_report(compiled.spec(diagram.spec))));
        let is_same = |one: &SpecReport, other: &SpecReport| (&one.file, one.line) == (&other.file, other.line);
        let violated = report.specs.iter().zip(report.findings_by_spec()).filter(|(_, own)| !own.violations.is_empty());
        let mut hopefuls =
            Vec::from_iter(violated.map(|it| it.0.clone()).filter(|it| plain.iter().any(|own| is_same(own, it))));
        let mut tried = specs.clone();
        tried.examples.extend(hopefuls.iter().map(|spec| self.pattern(spec, &report)));
        let mut after = workshop.replay(&Arc::new(compile(&tried)?), Some(&trial.absences))?;
        let is_confirmed =
            |spec: &SpecReport, own: &seqwatch_core::report::Owned<'_>| spec.is_decided() && own.violations.is_empty();
        let confirmed = Vec::from_iter(
            after
                .specs
                .iter()
                .zip(after.findings_by_spec())
                .filter(|(spec, own)| is_confirmed(spec, own))
                .map(|it| it.0.clone()),
        );
        hopefuls.retain(|spec| confirmed.iter().any(|it| is_same(it, spec)));
        let patterns = Vec::from_iter(hopefuls.iter().map(|spec| self.pattern(spec, &report)));
        self.specs.examples.extend(patterns);
        // The other specs keep the verdicts of the run itself.
        retain(&mut report, |spec| hopefuls.iter().all(|it| !is_same(it, spec)));
        retain(&mut after, |spec| hopefuls.iter().any(|it| is_same(it, spec)));
        report.specs.extend(after.specs);
        report.diagnostics.extend(after.diagnostics.into_iter().filter(|found| found.spec.is_some()));
        Ok(report)
    }

    /// Skips the specs that have an error which no baseline can accept, and takes them out of the report.
    pub fn skip_what_fails(&mut self, report: &mut Report) {
        let mut marked = report.clone();
        Baseline::of(report).mark(&mut marked);
        let mut skipped = Vec::new();
        for (spec, own) in marked.specs.iter().zip(marked.findings_by_spec()).filter(|(spec, _)| !spec.is_bundled()) {
            if let Some(error) = own.diagnostics.iter().find(|found| found.severity == Severity::Error && !found.known)
            {
                self.screen.leave_out(&spec.name, &error.location, &error.message);
                skipped.push(self.pattern(spec, &marked));
            }
        }
        retain(report, |spec| {
            !skipped.contains(&self.pattern(spec, &marked)) && !skipped.contains(&self.settings.word(&spec.file))
        });
        let is_own = |at: &Location| {
            self.faulty.iter().any(|(file, line)| *file == at.file && line.is_none_or(|line| line == at.line))
        };
        let idle = report.diagnostics.iter().filter(|found| found.code == Code::Skipped && !is_own(&found.location));
        for found in Vec::from_iter(idle) {
            let why = found.message.trim_start_matches("skipped: ");
            self.screen.pass_over(&found.location, why, self.sequences.contains(&found.location));
        }
        self.specs.skip.extend(skipped);
    }
}

/// Takes the other specs out of the report, with their findings.
fn retain(report: &mut Report, is_kept: impl Fn(&SpecReport) -> bool) {
    let whole = report.clone();
    for (_, own) in whole.specs.iter().zip(whole.findings_by_spec()).filter(|(spec, _)| !is_kept(spec)) {
        report.violations.retain(|found| !own.violations.contains(&found));
        report.diagnostics.retain(|found| !own.diagnostics.contains(&found));
    }
    report.specs.retain(is_kept);
}
