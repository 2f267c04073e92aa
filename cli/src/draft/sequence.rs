//! Draws the executions of a method as one sequence diagram.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::calls::{self, Seen};
use super::flow::{self, Spot};
use super::fold::{Log, Pattern, fold};
use super::run::{Run, imports, simple, written};
use super::scenario::{LeftOut, Message, Role, Scenarios};
use super::{Format, Sketch};

/// The most arrows that a reader takes in at a glance.
const ARROWS: usize = 20;

/// Words of OCL, PlantUML and Mermaid that would not do as the name of a role or a variable.
const RESERVED: &str = "activate actor alt and as box break caller create critical deactivate def destroy else end endif \
    false for group if implies in invalid let link loop not note null opt option or over par participant print receiver \
    rect ref result return self sender signal stop then this title true xor";

pub struct Diagram {
    executions: Vec<Seen>,
    left_out: LeftOut,
    /// The methods whose values are not compared.
    unchecked: LeftOut,
    /// By line of the last drawing, the method of its arrow, and whether the line compares a value.
    claims: BTreeMap<usize, ((String, String), bool)>,
}

impl Diagram {
    pub fn new(run: &Run, method: &str) -> Result<Self> {
        let (left_out, unchecked, claims) = Default::default();
        Ok(Self { executions: calls::gather(run, method)?, left_out, unchecked, claims })
    }
}

/// As many levels as are short enough to read. If even one is too long, the calls that lead nowhere go.
fn scenarios<'a>(executions: &'a [Seen], left_out: &mut LeftOut) -> Scenarios<'a> {
    let mut deepest = (2..=4).rev().map(|depth| Scenarios::new(executions, depth, left_out));
    deepest.find(|scenarios| scenarios.arrows.len() <= ARROWS).unwrap_or_else(|| {
        let all = Scenarios::new(executions, 1, left_out);
        let mut calls: Vec<&Seen> = all.arrows.iter().skip(1).map(|(_, seen)| *seen).collect();
        calls.sort_by_key(|seen| (seen.calls.is_empty(), seen.result_type != "void"));
        left_out.extend(calls.iter().skip(ARROWS).map(|seen| method_of(seen)));
        Scenarios::new(executions, 1, left_out)
    })
}

fn method_of(seen: &Seen) -> (String, String) {
    (seen.ty.clone(), seen.name.clone())
}

impl Sketch for Diagram {
    fn lines(&mut self, format: Format) -> Vec<String> {
        let scenarios = scenarios(&self.executions, &mut self.left_out);
        let mut flows = flow::flows(&scenarios.executions);
        flows.retain(|(arrow, _), _| !self.unchecked.contains(&method_of(scenarios.arrows[*arrow].1)));
        let first = scenarios.arrows[0].1;
        let mut lines = format.opening("sequenceDiagram", &format!("{}_{}", simple(&first.ty), first.name));
        let types: BTreeSet<&str> = scenarios.arrows.iter().map(|(arrow, _)| &*arrow.to.ty).collect();
        lines.extend(imports(&types).iter().map(|import| format.directive(import)));
        lines.push("actor caller".into());
        let (logs, roles, variables, taken, claims) = Default::default();
        let mut pen = Pen { format, scenarios: &scenarios, types, flows, logs, roles, variables, taken, lines, claims };
        scenarios.executions.iter().for_each(|execution| pen.note(execution));
        // A lifeline that is created is declared where that happens.
        let created = |role: &Role| {
            scenarios.arrows.iter().find(|(arrow, _)| arrow.to == *role).is_some_and(|(arrow, _)| arrow.name == "new")
        };
        scenarios
            .arrows
            .iter()
            .filter(|(arrow, _)| !created(&arrow.to))
            .for_each(|(arrow, _)| drop(pen.role(&arrow.to, "", 0)));
        pen.arrow(0, "caller", 0);
        self.claims = pen.claims;
        pen.lines
    }

    fn loosen(&mut self, line: usize) -> bool {
        let nearest = self.claims.range(line..).next().or(self.claims.last_key_value());
        nearest.is_some_and(|(_, (method, compares))| {
            (*compares && self.unchecked.insert(method.clone())) || self.left_out.insert(method.clone())
        })
    }
}

struct Pen<'a> {
    format: Format,
    scenarios: &'a Scenarios<'a>,
    types: BTreeSet<&'a str>,
    flows: BTreeMap<Spot, Spot>,
    /// By arrow, the sequences of arrows seen beneath it.
    logs: BTreeMap<usize, Log>,
    roles: BTreeMap<&'a Role, String>,
    variables: BTreeMap<Spot, String>,
    taken: BTreeSet<String>,
    lines: Vec<String>,
    claims: BTreeMap<usize, ((String, String), bool)>,
}

impl<'a> Pen<'a> {
    fn note(&mut self, message: &Message<'_>) {
        self.logs.entry(message.arrow).or_default().insert(message.beneath.iter().map(|inner| inner.arrow).collect());
        message.beneath.iter().for_each(|inner| self.note(inner));
    }

    fn write(&mut self, depth: usize, line: &str) {
        self.lines.push("  ".repeat(depth) + line);
    }

    fn fresh_name(&mut self, word: &str) -> String {
        let mut letters = word.chars().filter(|c| c.is_alphanumeric());
        let stem: String = letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect();
        let is_reserved = |name: &String| RESERVED.split_whitespace().any(|word| word.eq_ignore_ascii_case(name));
        let mut names = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}{number}") });
        names.find(|name| !is_reserved(name) && self.taken.insert(name.clone())).unwrap_or(stem)
    }

    fn role(&mut self, role: &'a Role, prefix: &str, depth: usize) -> String {
        if !self.roles.contains_key(role) {
            let (name, ty) = (self.fresh_name(simple(&role.ty)), written(&role.ty, &self.types));
            let head = if role.number.is_some() { format!("{name}: {ty}") } else { ty };
            self.write(
                depth,
                &match self.format {
                    Format::Plantuml => format!("{prefix}participant \"{head}\" as {name}"),
                    Format::Mermaid => format!("{prefix}participant {name} as {head}"),
                },
            );
            self.roles.insert(role, name);
        }
        self.roles[role].clone()
    }

    /// `=x` or `?x`, if the value at the spot flows.
    fn value(&mut self, spot: Spot) -> Option<String> {
        let (sign, source) = self.flows.get(&spot).map_or(('?', spot), |&source| ('=', source));
        self.flows.values().find(|&&known| known == source)?;
        if !self.variables.contains_key(&source) {
            let seen = self.scenarios.arrows[source.0].1;
            let is_plain =
                |ty: &str| ty.starts_with(char::is_lowercase) || ["String", "Object", "Integer", "Long"].contains(&ty);
            let word = match source.1 {
                Some(at) if is_plain(&seen.parameters[at]) => "value",
                Some(at) => &seen.parameters[at],
                None if is_plain(&seen.result_type) => {
                    seen.name.strip_prefix("get").filter(|rest| !rest.is_empty()).unwrap_or(&seen.name)
                }
                None => &seen.result_type,
            };
            let name = self.fresh_name(word);
            self.variables.insert(source, name);
        }
        Some(format!("{sign}{}", self.variables[&source]))
    }

    fn arrow(&mut self, index: usize, from: &str, depth: usize) {
        let (arrow, seen) = &self.scenarios.arrows[index];
        let to = self.role(&arrow.to, "create ", depth);
        let arguments =
            (0..arrow.arity).map(|at| self.value((index, Some(at))).unwrap_or_else(|| seen.parameters[at].clone()));
        let arguments = Vec::from_iter(arguments).join(", ");
        let label =
            format!("{}{}({arguments})", if seen.is_direct || index == 0 { "" } else { "<<indirect>> " }, arrow.name);
        let beneath = fold(self.logs.remove(&index).unwrap_or_default());
        let is_open = beneath != Pattern::Sequence(Vec::new())
            || self.flows.iter().any(|(a, b)| [a, b].contains(&&(index, None)));
        self.claims.insert(self.lines.len(), (method_of(seen), label.contains('=')));
        self.write(
            depth,
            &match self.format {
                Format::Plantuml => format!("{from} -> {to}{} : {label}", if is_open { " ++" } else { "" }),
                Format::Mermaid => format!("{from}->>{}{to}: {label}", if is_open { "+" } else { "" }),
            },
        );
        if is_open {
            self.pattern(&beneath, &to, depth);
            let label = self.value((index, None)).map_or("returns".into(), |value| format!("returns {value}"));
            self.claims.insert(self.lines.len(), (method_of(seen), label.contains('=')));
            self.write(
                depth,
                &match self.format {
                    Format::Plantuml => format!("{to} --> {from} -- : {label}"),
                    Format::Mermaid => format!("{to}-->>-{from}: {label}"),
                },
            );
        }
    }

    fn pattern(&mut self, pattern: &Pattern, from: &str, depth: usize) {
        let (keyword, operands) = match pattern {
            Pattern::One(arrow) => return self.arrow(*arrow, from, depth),
            Pattern::Sequence(parts) => return parts.iter().for_each(|part| self.pattern(part, from, depth)),
            Pattern::Alternatives(parts) => ("alt", &parts[..]),
            Pattern::Optional(part) => ("opt", std::slice::from_ref(&**part)),
            Pattern::Loop(part) => ("loop", std::slice::from_ref(&**part)),
        };
        for (at, operand) in operands.iter().enumerate() {
            self.write(depth, if at == 0 { keyword } else { "else" });
            self.pattern(operand, from, depth + 1);
        }
        self.write(depth, "end");
    }
}
