//! Chooses what the sequence diagram of a method shows.

use std::collections::BTreeMap;

use anyhow::Result;

use super::calls::{self, Seen};
use super::roles::LeftOut;
use super::run::{Run, simple};
use super::scenario::Scenarios;
use super::subject::Subject;
use super::{Format, Sketch, flow, guards, pen, queries};

/// The most arrows that a reader takes in at a glance.
const ARROWS: usize = 20;
/// The most levels of calls that are drawn.
const DEPTH: usize = 4;

pub struct Diagram {
    name: String,
    executions: Vec<Seen>,
    left_out: LeftOut,
    /// The methods whose values are not compared.
    unchecked: LeftOut,
    /// By line of the last drawing, the method of its arrow, and whether the line compares a value.
    claims: BTreeMap<usize, ((String, String), bool)>,
    omissions: Vec<String>,
}

impl Diagram {
    pub fn new(run: &Run, method: &str) -> Result<Self> {
        let subject = Subject::parse(method)?;
        let executions = calls::gather(run, &subject)?;
        let parameters = subject.parameters.iter().flatten().map(|ty| format!("_{}", ty.replace("[]", "s")));
        let name = format!("{}_{}{}", simple(&executions[0].ty), subject.method, String::from_iter(parameters));
        let left_out = queries::idle(&executions, DEPTH);
        let idle = Vec::from_iter(left_out.iter().map(|(ty, name)| format!("{}.{name}", simple(ty)))).join(", ");
        let omissions =
            Vec::from_iter((!idle.is_empty()).then(|| format!("{idle}: no call depends on what these queries give")));
        let (unchecked, claims) = Default::default();
        Ok(Self { name, executions, left_out, unchecked, claims, omissions })
    }

    /// As many levels as are short enough to read. If even one is too long, the calls that lead nowhere go.
    fn fit(&mut self) -> usize {
        let fits = |&depth: &usize| Scenarios::new(&self.executions, depth, &self.left_out).usual_arrows <= ARROWS;
        (2..=DEPTH).rev().find(fits).unwrap_or_else(|| {
            let all = Scenarios::new(&self.executions, 1, &self.left_out);
            let mut calls: Vec<&Seen> = all.arrows[1..all.usual_arrows].iter().map(|(_, seen)| *seen).collect();
            calls.sort_by_key(|seen| (seen.calls.is_empty(), seen.result_type != "void"));
            for seen in calls.iter().skip(ARROWS).filter(|seen| self.left_out.insert(seen.method())) {
                self.omissions.push(format!(
                    "{}.{}: a draft has room for {ARROWS} arrows",
                    simple(&seen.ty),
                    seen.name
                ));
            }
            1
        })
    }
}

impl Sketch for Diagram {
    fn lines(&mut self, format: Format) -> Vec<String> {
        let depth = self.fit();
        let scenarios = Scenarios::new(&self.executions, depth, &self.left_out);
        let method = |arrow: usize| scenarios.arrows[arrow].1.method();
        let mut flows = flow::flows(&scenarios.executions);
        flows.retain(|&(arrow, _), _| !self.unchecked.contains(&method(arrow)));
        let mut guards = guards::guards(&scenarios);
        guards.retain(|_, guard| !self.unchecked.contains(&method(guard.spot.0)));
        let (lines, claims) = pen::draw(&self.name, &scenarios, flows, guards, format);
        self.claims = claims.into_iter().map(|(line, (arrow, compares))| (line, (method(arrow), compares))).collect();
        lines
    }

    fn loosen(&mut self, line: usize, called: Option<&str>, why: &str) -> bool {
        let nearest = self.claims.range(line..).next().or(self.claims.last_key_value());
        // The drafted method cannot go, so a call that came in the place of its return does.
        let subject = self.executions[0].method();
        let intruder = self.claims.iter().find(|(_, (own, _))| *own != subject && Some(&*own.1) == called.map(simple));
        let blamed = intruder.filter(|_| nearest.is_some_and(|(_, (own, _))| *own == subject)).or(nearest);
        let Some((_, (method, compares))) = blamed else { return false };
        let keeps_arrow = *compares && self.unchecked.insert(method.clone());
        let part = if keeps_arrow { "the values of " } else { "" };
        self.omissions.push(format!("{part}{}.{}: {why}", simple(&method.0), method.1));
        keeps_arrow || self.left_out.insert(method.clone())
    }

    fn omissions(&self) -> &[String] {
        &self.omissions
    }
}
