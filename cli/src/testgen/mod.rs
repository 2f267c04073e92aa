//! `seqwatch testgen`: concurrent tests from a state machine.

mod junit;
mod listing;
mod run;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use explore::{Model, Refusal, Suite};
use seqwatch_core::report::{Severity, Verdict};
use seqwatch_core::{Program, Report};
use seqwatch_host::class_path::{self, Classes};
use seqwatch_host::outputs::{self, write_if_asked};
use serde_json::{Value, json};

use crate::java::Header;
use crate::options::Reading;
use crate::terminal;
use junit::TestClass;

#[derive(Args)]
pub struct Testgen {
    #[command(flatten)]
    reading: Reading,
    /// Write JUnit 5 tests under this source root
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Put the tests in this package, instead of that of the class under test
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    /// Compile and run the tests, with the JDK of JAVA_HOME or PATH
    #[arg(long)]
    run: bool,
    /// The class folders and jars of the class under test
    #[arg(long, value_name = "PATH")]
    classpath: Option<OsString>,
    /// Take only this sequence, as in 'p1.put(0); c1.get()', and list every outcome that it may have
    #[arg(long, value_name = "STEPS")]
    calls: Option<String>,
    /// Fail a test when a call neither ends nor waits for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=86_400))]
    timeout: u32,
    /// Write the report, the tests and their traces as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Files or folders with state machines that have `threads`
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<String>,
}

/// The report, and the fields that go into its JSON besides.
struct Findings {
    report: Report,
    generated: Vec<Value>,
    traces: Option<Value>,
}

impl Testgen {
    pub fn execute(self) -> Result<u8> {
        outputs::vet(&Vec::from_iter(&self.json), &self.reading.specs(&self.specs)?, &[])?;
        let program = Arc::new(self.compile()?);
        let report = match self.class_path() {
            Some(class_path) if !program.has_errors() => class_path::link(self.compile()?, &class_path)?,
            _ => program.report(),
        };
        terminal::show_diagnostics(&report.diagnostics);
        let mut findings = Findings { report, generated: Vec::new(), traces: None };
        if findings.report.diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error) {
            self.generate_all(&program, &mut findings)?;
        }
        let Findings { report, generated, traces } = findings;
        write_if_asked(&self.json, || {
            let mut all = serde_json::to_value(&report)?;
            all["generated"] = json!(generated);
            traces.into_iter().for_each(|traces| all["traces"] = traces);
            Ok(format!("{all:#}\n"))
        })?;
        Ok(report.exit_status(false).unwrap_or(0))
    }

    fn compile(&self) -> Result<Program> {
        self.reading.specs(&self.specs)?.compile().map_err(|message| anyhow!(message))
    }

    /// A class of the JDK can be tested with no class path.
    fn class_path(&self) -> Option<OsString> {
        self.classpath.clone().or(self.run.then(|| ".".into()))
    }

    fn generate_all(&self, program: &Arc<Program>, findings: &mut Findings) -> Result<()> {
        let mut models = Model::all(program);
        if models.len() > 1 {
            models.retain(|model| model.subject().has_threads);
        }
        ensure!(!models.is_empty(), "there is no state machine with `threads` in {}", self.specs.join(", "));
        ensure!(models.len() == 1 || self.calls.is_none(), "--calls needs one machine, and there are {}", models.len());
        let mut names = Vec::from_iter(models.iter().map(|model| crate::java::class_name(&model.subject().name)));
        names.sort();
        if let (Some([name, _]), Some(_)) = (names.windows(2).find(|pair| pair[0] == pair[1]), &self.out) {
            bail!("the tests of two machines would both be called {name}: give one a `name`");
        }
        let mut specs = Vec::new();
        for model in &mut models {
            let subject = model.subject();
            let own = findings.report.specs.iter().find(|spec| {
                (&spec.name, &spec.file, spec.line) == (&subject.name, &subject.location.file, subject.location.line)
            });
            let mut spec = own.context("the machine is not in the report")?.clone();
            let before = (findings.report.violations.len(), findings.report.diagnostics.len());
            let passed = self.generate(model, findings)?;
            if self.run {
                let errors = &findings.report.diagnostics[before.1..];
                spec.verdict = Some(match findings.report.violations.len() - before.0 {
                    1.. => Verdict::Violated,
                    _ if errors.iter().any(|it| it.severity == Severity::Error) => Verdict::Error,
                    _ => Verdict::Held,
                });
                (spec.checks, spec.inconclusive, spec.checked, spec.prose) = (Some(passed as u64), Some(0), None, None);
            }
            specs.push(spec);
        }
        findings.report.specs = specs;
        if self.run {
            terminal::show(&findings.report.render_summary(terminal::style()));
        }
        Ok(())
    }

    /// Gives the number of tests that ran.
    fn generate(&self, model: &mut Model<'_>, findings: &mut Findings) -> Result<usize> {
        let subject = model.subject();
        let expression = subject.expression.as_deref().map(|text| text.trim_end_matches([';', ' ']));
        if expression.is_none() && subject.has_threads && (self.run || self.out.is_some()) {
            bail!(
                "{} has no `subject`: say how to build the object, as in `seqwatch: subject new Buffer(2)`",
                subject.name
            );
        }
        let (suite, is_partial) = match self.explore(model, findings) {
            Ok(explored) => explored,
            Err(refusal) => {
                findings.diagnose([*refusal]);
                return Ok(0);
            }
        };
        findings.diagnose(model.unchecked());
        let Some(expression) = expression.filter(|_| self.run || self.out.is_some()) else {
            let text = if self.calls.is_some() { suite.tests[0].table() } else { listing::tables(&suite) };
            // A reader that has seen enough may close the pipe.
            let _ = std::io::stdout().write_all(text.as_bytes());
            return Ok(0);
        };
        let classes = self.class_path().map(|entries| Classes::open(&entries)).transpose()?;
        let code = junit::names_used(expression, &suite.tests);
        let header = Header::new(&subject.context, &subject.imports, &code, classes.as_ref())?;
        let header = header.in_package(self.package.as_ref())?;
        let class = TestClass {
            subject: &subject,
            expression,
            header,
            tests: &suite.tests,
            is_partial,
            patience: self.timeout,
        };
        for (path, text) in
            self.out.iter().flat_map(|out| class.files(true).into_iter().map(|it| (out.join(it.0), it.1)))
        {
            write_if_asked(&Some(path.clone()), || Ok(text))?;
            terminal::show(&format!("wrote {}\n", path.display()));
        }
        let Some(class_path) = self.class_path().filter(|_| self.run && !suite.tests.is_empty()) else { return Ok(0) };
        let results = run::run(model, &class, &class_path)?;
        let (ran, all) = (results.passed + results.violations.len(), suite.tests.len());
        // They are shortest first, and one fault usually explains them all.
        results.violations.iter().take(1).for_each(|first| terminal::show(&first.render(terminal::style())));
        results
            .violations
            .iter()
            .skip(1)
            .for_each(|other| terminal::show(&format!("also failed: {}\n", other.message)));
        if ran < all {
            terminal::show(&format!("{} of the {all} tests were not run\n", all - ran));
        }
        findings.report.violations.extend(results.violations);
        findings.diagnose(results.error);
        Ok(ran)
    }

    /// The tests, and whether their coverage is partial.
    fn explore(&self, model: &mut Model<'_>, findings: &mut Findings) -> Result<(Suite, bool), Refusal> {
        if let Some(script) = &self.calls {
            let sequence = model.outcomes(script)?;
            findings.traces = Some(listing::traces_json(&sequence));
            return Ok((Suite { tests: vec![sequence], ..Suite::default() }, false));
        }
        let survey = model.survey()?;
        findings.diagnose(survey.warnings);
        survey.flaw.iter().for_each(|flaw| terminal::show(&flaw.render(terminal::style())));
        findings.report.violations.extend(survey.flaw.clone());
        let mut suite = match model.suite() {
            // The flaw is why there can be no tests, and has been shown.
            Err(_) if survey.flaw.is_some() => Suite::default(),
            other => other?,
        };
        let partial = suite.partial.take().or(survey.partial);
        let (name, is_partial) = (model.subject().name, partial.is_some());
        findings.diagnose(suite.warnings.drain(..).chain(partial));
        terminal::show(&listing::summary(&name, survey.states, &suite, is_partial));
        findings.generated.push(listing::suite_json(&name, survey.states, &suite, is_partial));
        Ok((suite, is_partial))
    }
}

impl Findings {
    fn diagnose(&mut self, diagnostics: impl IntoIterator<Item = seqwatch_core::report::Diagnostic>) {
        for diagnostic in diagnostics {
            terminal::show_diagnostics([&diagnostic]);
            self.report.diagnostics.push(diagnostic);
        }
    }
}
