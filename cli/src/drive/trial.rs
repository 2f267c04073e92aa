//! What came of one input, and what can run inputs.

use anyhow::Result;
use explore::Argument;
use fastrand::Rng;
use seqwatch_core::Report;
use seqwatch_core::report::{Cause, Diagnostic, Severity, SpecReport, Verdict};

use super::methods::{Call, Method};

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// With the value, unless there is none or it is an object.
    Returned(Option<Argument>),
    /// With the names of the exception's class and of its superclasses.
    Threw(Vec<String>),
    /// A program ended with this status.
    Exited(i32),
    /// It hung, or took the JVM with it.
    Lost,
}

#[derive(Clone)]
pub struct Trial {
    pub calls: Vec<Call>,
    /// One for each call.
    pub endings: Vec<Ending>,
    /// What the monitors counted and found for this input alone.
    pub report: Report,
    /// The input broke a precondition or the machine's protocol, so it shows nothing.
    pub is_discarded: bool,
}

pub trait Target {
    fn methods(&self) -> &[Method];

    fn run(&mut self, calls: &[Call]) -> Result<Trial>;

    /// Makes an input up and runs it. `kept` have added coverage, and `total` is all that was reached so far.
    fn explore(&mut self, random: &mut Rng, kept: &[Trial], _total: &Report) -> Result<Trial> {
        let methods = self.methods();
        let method = random.usize(0..methods.len());
        let mut call = Call { method, values: methods[method].sample(random) };
        // An input that got somewhere is the best start for getting further.
        if let Some(earlier) =
            random.choice(kept).map(|it| &it.calls[0]).filter(|it| it.method == method && random.bool())
        {
            let both = call.values.iter_mut().zip(&earlier.values).filter(|_| random.bool());
            both.for_each(|(value, earlier)| *value = earlier.clone());
        }
        self.run(&[call])
    }

    /// Ends what is running, so that the next input starts afresh. Gives what was found only at the end.
    fn finish(&mut self) -> Result<Option<Report>> {
        Ok(None)
    }

    /// What the inputs so far left unchecked, if the counts of a search do not show it.
    fn remark(&self) -> Option<String> {
        None
    }

    /// The input as the user would write it.
    fn describe(&self, calls: &[Call]) -> String;

    /// The statements of a JUnit test that makes the calls, and expects the endings that are given.
    fn statements(&self, calls: &[Call], endings: &[Option<&Ending>]) -> Vec<String>;
}

/// The name of the spec that failed, or an empty one for a fault that is no spec's.
pub fn failure(report: &Report) -> Option<&str> {
    let violated = report.violations.iter().find(|violation| !violation.known).map(|violation| violation.spec.as_str());
    let error = report.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
    violated.or(error.map(|error| error.spec.as_deref().unwrap_or_default()))
}

pub fn error(message: String) -> Diagnostic {
    Diagnostic::new(Severity::Error, Cause::Check, message)
}

/// Makes a scope's report that of an input. The scope's name is the driver's own business.
pub fn settle(report: &mut Report) {
    report.violations.iter_mut().for_each(|found| found.scope = None);
    report.diagnostics.iter_mut().for_each(|found| found.scope = None);
    judge(report);
}

/// Gives each spec the verdict that the report's own findings and counts call for.
pub fn judge(report: &mut Report) {
    let verdict = |spec: &SpecReport| {
        let is_own = |it: &&Diagnostic| it.spec.as_ref() == Some(&spec.name);
        let reasons = [
            (report.violations.iter().any(|violation| violation.spec == spec.name), Verdict::Violated),
            (report.diagnostics.iter().filter(is_own).any(|it| it.severity == Severity::Error), Verdict::Error),
            (spec.checks > spec.inconclusive.or(Some(0)), Verdict::Held),
            (spec.inconclusive > Some(0), Verdict::Inconclusive),
        ];
        reasons.into_iter().find(|&(holds, _)| holds).map_or(Verdict::Unexercised, |(_, verdict)| verdict)
    };
    let verdicts = Vec::from_iter(report.specs.iter().map(verdict));
    report.specs.iter_mut().zip(verdicts).for_each(|(spec, verdict)| spec.verdict = Some(verdict));
}

/// The spec and id of each element that was reached.
pub fn reached(report: &Report) -> impl Iterator<Item = (usize, usize)> {
    let specs = report.specs.iter().enumerate().filter(|(_, spec)| !spec.file.starts_with("jdk:"));
    specs.flat_map(|(at, spec)| spec.coverage.iter().filter(|it| it.count > 0).map(move |element| (at, element.id)))
}
