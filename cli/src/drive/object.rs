//! Drives the methods of one class inside a JVM: an input is some calls on a new object.

use std::ffi::OsStr;
use std::fmt::Write;

use anyhow::{Result, bail};
use explore::{Act, Literal};
use seqwatch_core::Report;
use seqwatch_core::report::{Blame, Location, Violation};

use super::jvm::Jvm;
use super::methods::{Call, Method};
use super::trial::{self, Ending, Target, Trial};
use super::wire;
use crate::java::{self, Header, Workshop};
use crate::options::Checking;

const DRIVER: &str = include_str!("SeqwatchDriver.java");

/// What is called, and how.
pub struct Plan {
    pub header: Header,
    pub class: String,
    /// Java that builds the object. There is none if every method is static.
    pub subject: Option<String>,
    pub methods: Vec<Method>,
    /// The `must-end-in` directives about the object. An input that stops short is not the class's fault.
    pub ends: Vec<Location>,
}

pub struct Object<'a> {
    pub plan: Plan,
    checking: &'a Checking,
    patience: u32,
    workshop: Workshop,
    jvm: Option<Jvm>,
}

impl<'a> Object<'a> {
    pub fn new(plan: Plan, class_path: &OsStr, checking: &'a Checking, patience: u32) -> Result<Self> {
        let mut cases = String::new();
        for (number, method) in plan.methods.iter().enumerate() {
            let arguments = method.parameters.iter().enumerate().map(|(at, parameter)| match &parameter.ty {
                Some(ty) => format!("({ty}) values[{at}]"),
                None => format!("cast(values[{at}])"),
            });
            let call = plan.call(method, arguments);
            let body = if method.is_void { format!("{call}; return NOTHING") } else { format!("return {call}") };
            let _ = writeln!(cases, "case {number}: {body};");
        }
        let driver = DRIVER.replace("/* CALLS */", &cases).replacen("/* SUBJECT */", &plan.building().join(""), 1);
        let source = (plan.header.file("SeqwatchDriver"), plan.header.text(&[]) + &driver);
        Ok(Self { workshop: Workshop::compile(&[source], class_path)?, plan, checking, patience, jvm: None })
    }

    /// Builds a new object, and gives a trial with no calls yet.
    pub fn begin(&mut self) -> Result<Trial> {
        let (ending, report) = self.request("new")?;
        if let Ending::Threw(names) = ending {
            bail!("building the subject threw {}", names[0]);
        }
        if let Some(broken) = report.violations.iter().find(|violation| is_callers_fault(violation)) {
            bail!("building the subject breaks a precondition: {}", broken.message);
        }
        Ok(Trial { calls: Vec::new(), endings: Vec::new(), report, is_discarded: false })
    }

    /// Makes one call. There is no report if the call broke a precondition.
    pub fn make(&mut self, call: &Call) -> Result<(Ending, Option<Report>)> {
        let arguments = self.plan.methods[call.method].arguments(&call.values);
        let words = [call.method.to_string()].into_iter().chain(arguments.iter().map(wire::write));
        let (ending, report) = self.request(&Vec::from_iter(words).join(" "))?;
        Ok((ending, Some(report).filter(|report| !report.violations.iter().any(is_callers_fault))))
    }

    fn request(&mut self, line: &str) -> Result<(Ending, Report)> {
        let driver = self.plan.header.qualified("SeqwatchDriver");
        let start = || Jvm::start(&self.workshop, &driver, self.checking, self.patience);
        let mut jvm = self.jvm.take().map_or_else(start, Ok)?;
        let (ending, report) = jvm.request(line)?;
        self.jvm = (ending != Ending::Lost).then_some(jvm);
        Ok((ending, self.excusing(report)))
    }

    fn excusing(&self, mut report: Report) -> Report {
        report.violations.retain(|violation| !self.plan.ends.contains(&violation.location));
        trial::judge(&mut report);
        report
    }
}

/// Whether our own call broke a precondition. One that the program's code breaks is the program's fault.
fn is_callers_fault(violation: &Violation) -> bool {
    let caller = violation.place.as_ref().or(violation.stack.get(1));
    violation.blame == Some(Blame::Caller) && caller.is_some_and(|frame| frame.contains("SeqwatchDriver."))
}

impl Plan {
    fn building(&self) -> Vec<String> {
        Vec::from_iter(self.subject.iter().map(|subject| format!("var subject = {subject};")))
    }

    fn call(&self, method: &Method, arguments: impl Iterator<Item = String>) -> String {
        let receiver = if method.is_static { &self.class } else { "subject" };
        format!("{receiver}.{}({})", method.name, Vec::from_iter(arguments).join(", "))
    }
}

impl Target for Object<'_> {
    fn methods(&self) -> &[Method] {
        &self.plan.methods
    }

    fn run(&mut self, calls: &[Call]) -> Result<Trial> {
        let mut trial = self.begin()?;
        for call in calls {
            if trial.is_discarded || trial::failure(&trial.report).is_some() {
                break;
            }
            let (ending, report) = self.make(call)?;
            trial.is_discarded = report.is_none();
            report.into_iter().for_each(|report| trial.report.merge(report));
            trial.calls.push(call.clone());
            trial.endings.push(ending);
        }
        Ok(trial)
    }

    fn finish(&mut self) -> Result<Option<Report>> {
        Ok(self.jvm.take().map(Jvm::finish).transpose()?.flatten().map(|report| self.excusing(report)))
    }

    fn describe(&self, calls: &[Call]) -> String {
        let text = |call: &Call| {
            let method = &self.plan.methods[call.method];
            Act::Call(method.name.clone(), method.arguments(&call.values)).to_string()
        };
        if calls.is_empty() { "building the subject".into() } else { Vec::from_iter(calls.iter().map(text)).join("; ") }
    }

    fn statements(&self, calls: &[Call], endings: &[Option<&Ending>]) -> Vec<String> {
        let variable = |result: &Literal| result.to_string().replace('#', "result");
        let mut lines = self.plan.building();
        for ((call, ending), step) in calls.iter().zip(endings).zip(1..) {
            let method = &self.plan.methods[call.method];
            let arguments = method.arguments(&call.values);
            let text = self.plan.call(method, arguments.iter().map(|argument| java::argument(argument, &variable)));
            lines.push(match ending {
                _ if calls.iter().any(|call| call.values.contains(&Literal::ResultOf(step))) => {
                    format!("var result{step} = {text};")
                }
                Some(Ending::Returned(Some(result))) if result.value == Literal::Null => format!("assertNull({text});"),
                Some(Ending::Returned(Some(result))) => {
                    format!("assertEquals({}, {text});", java::argument(result, &variable))
                }
                Some(Ending::Threw(names)) if names[0].starts_with("java.") && !names[0].contains('$') => {
                    format!("assertThrows({}.class, () -> {text});", names[0].trim_start_matches("java.lang."))
                }
                // The class may be out of the test's reach.
                Some(Ending::Threw(names)) => {
                    let thrown = format!("assertThrows(Throwable.class, () -> {text})");
                    format!("assertEquals({}, {thrown}.getClass().getName());", java::quoted(&names[0]))
                }
                _ => format!("{text};"),
            });
        }
        lines
    }
}
