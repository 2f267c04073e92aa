//! Writes the lifelines, arrows and fragments of a sequence diagram.

use std::collections::{BTreeMap, BTreeSet};

use super::Format;
use super::flow::Spot;
use super::fold::{Pattern, fold};
use super::guards::Guards;
use super::roles::Role;
use super::run::{imports, simple, written};
use super::scenario::{Fork, Scenarios};

/// Words of OCL, PlantUML and Mermaid that would not do as the name of a role or a variable.
const RESERVED: &str = "activate actor alt and as box break caller create critical deactivate def destroy else end endif \
    false for group if implies in invalid let link loop not note null opt option or over par participant print receiver \
    rect ref result return self sender signal stop then this title true xor";

const UNGUARDED: &str = "Without a guard, leaving this out cannot fail.";

/// By line, the arrow that it is about, and whether it compares a value.
pub type Claims = BTreeMap<usize, (usize, bool)>;

struct Pen<'a> {
    format: Format,
    scenarios: &'a Scenarios<'a>,
    types: BTreeSet<&'a str>,
    flows: BTreeMap<Spot, Spot>,
    guards: Guards,
    roles: BTreeMap<&'a Role, String>,
    /// The roles that a loop around this point has declared.
    locals: BTreeSet<&'a Role>,
    variables: BTreeMap<Spot, String>,
    taken: BTreeSet<String>,
    lines: Vec<String>,
    claims: Claims,
}

pub fn draw(
    name: &str,
    scenarios: &Scenarios<'_>,
    flows: BTreeMap<Spot, Spot>,
    guards: Guards,
    format: Format,
) -> (Vec<String>, Claims) {
    let arrows = || scenarios.arrows.iter().map(|(arrow, _)| arrow);
    let thrown = scenarios.arrows.iter().filter_map(|(_, seen)| seen.thrown.as_deref());
    let thrown = thrown.chain(scenarios.exits.keys().map(|exit| exit.thrown));
    let types: BTreeSet<&str> = arrows().map(|arrow| &*arrow.to.ty).chain(thrown).collect();
    let mut lines = format.opening("sequenceDiagram", name);
    lines.extend(imports(&types).iter().map(|import| format.directive(import)));
    lines.push("actor caller".into());
    let (roles, locals, variables, taken, claims) = Default::default();
    let mut pen = Pen { format, scenarios, types, flows, guards, roles, locals, variables, taken, lines, claims };
    // A lifeline that is created is declared where that happens, and one that stands for a crowd in its loop.
    let is_created = |role: &Role| arrows().find(|arrow| arrow.to == *role).is_some_and(|arrow| arrow.name == "new");
    let is_crowd = |role: &Role| scenarios.varying.iter().any(|&arrow| scenarios.arrows[arrow].0.to == *role);
    for role in arrows().map(|arrow| &arrow.to).filter(|role| !is_created(role) && !is_crowd(role)) {
        pen.role(role, "", 0);
    }
    pen.arrow(0, "caller", 0);
    (pen.lines, pen.claims)
}

impl Format {
    fn dashed(self, from: &str, to: &str, label: &str) -> String {
        match self {
            Self::Plantuml => format!("{from} --> {to} : {label}"),
            Self::Mermaid => format!("{from}-->>{to}: {label}"),
        }
    }
}

impl<'a> Pen<'a> {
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

    fn is_stored(&self, spot: Spot) -> bool {
        self.flows.values().chain(self.guards.values().map(|guard| &guard.spot)).any(|&source| source == spot)
    }

    /// `=x` or `?x`, if the value at the spot flows or decides.
    fn value(&mut self, spot: Spot) -> Option<String> {
        let (sign, source) = self.flows.get(&spot).map_or(('?', spot), |&source| ('=', source));
        self.is_stored(source).then_some(())?;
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

    fn argument(&mut self, index: usize, at: usize) -> String {
        let seen = self.scenarios.arrows[index].1;
        let ty = &seen.parameters[at];
        match self.value((index, Some(at))) {
            Some(value) if seen.is_overloaded && value.starts_with('?') => format!("{value}: {ty}"),
            Some(value) => value,
            None if seen.is_overloaded => format!("arg: {ty}"),
            None => ty.clone(),
        }
    }

    fn throws(&self, exception: &str) -> String {
        format!("throws {}", written(exception, &self.types))
    }

    fn arrow(&mut self, index: usize, from: &str, depth: usize) {
        let (arrow, seen) = &self.scenarios.arrows[index];
        let to = self.role(&arrow.to, if arrow.name == "new" { "create " } else { "" }, depth);
        let arguments = Vec::from_iter((0..seen.parameters.len()).map(|at| self.argument(index, at))).join(", ");
        let mut label =
            format!("{}{}({arguments})", if seen.is_direct || index == 0 { "" } else { "<<indirect>> " }, arrow.name);
        let (beneath, throws) = (self.beneath(index), seen.thrown.as_deref().map(|thrown| self.throws(thrown)));
        let is_open = beneath != Pattern::Sequence(Vec::new())
            || (index == 0 && !self.scenarios.exits.is_empty())
            || self.flows.contains_key(&(index, None))
            || self.is_stored((index, None));
        label.extend(throws.iter().filter(|_| !is_open).map(|throws| format!(" {throws}")));
        self.claims.insert(self.lines.len(), (index, label.contains('=')));
        self.write(
            depth,
            &match self.format {
                Format::Plantuml => format!("{from} -> {to}{} : {label}", if is_open { " ++" } else { "" }),
                Format::Mermaid => format!("{from}->>{}{to}: {label}", if is_open { "+" } else { "" }),
            },
        );
        if is_open {
            if index == 0 {
                self.exits(Fork::After(0), &to, depth);
            }
            self.pattern(&beneath, &to, depth);
            let returns = self.value((index, None)).map_or("returns".into(), |value| format!("returns {value}"));
            let label = throws.unwrap_or(returns);
            self.claims.insert(self.lines.len(), (index, label.contains('=')));
            self.write(
                depth,
                &match self.format {
                    Format::Plantuml => format!("{to} --> {from} -- : {label}"),
                    Format::Mermaid => format!("{to}-->>-{from}: {label}"),
                },
            );
        }
    }

    fn beneath(&self, arrow: usize) -> Pattern {
        fold(self.scenarios.logs.get(&arrow).cloned().unwrap_or_default())
    }

    /// Draws the ways from here to an exception that leaves the drafted method, whose lifeline is `from`.
    fn exits(&mut self, fork: Fork, from: &str, depth: usize) {
        for (exit, log) in self.scenarios.exits.iter().filter(|(exit, _)| exit.fork == fork) {
            // Inside a fragment, a `break` would leave only that.
            self.write(depth, if depth == 0 { "break" } else { "opt" });
            self.pattern(&fold(log.clone()), from, depth + 1);
            self.write(depth + 1, &self.format.dashed(from, "caller", &self.throws(exit.thrown)));
            self.write(depth, "end");
        }
    }

    fn pattern(&mut self, pattern: &Pattern, from: &str, depth: usize) {
        let operands = match pattern {
            Pattern::One(arrow) => {
                self.exits(Fork::Before(*arrow), from, depth);
                self.arrow(*arrow, from, depth);
                return self.exits(Fork::After(*arrow), from, depth);
            }
            Pattern::Sequence(parts) => return parts.iter().for_each(|part| self.pattern(part, from, depth)),
            Pattern::Alternatives(parts) => parts,
            Pattern::Optional(part) => return self.option(part, from, depth),
            Pattern::Loop(round) => return self.repeat(round, from, depth),
        };
        for (at, operand) in operands.iter().enumerate() {
            self.write(depth, if at == 0 { "alt" } else { "else" });
            self.pattern(operand, from, depth + 1);
        }
        self.write(depth, "end");
    }

    fn option(&mut self, operand: &Pattern, from: &str, depth: usize) {
        let guard = self.guards.get(&operand.symbols()).copied();
        match guard.and_then(|guard| Some((guard, self.value(guard.spot)?))) {
            Some((guard, value)) => {
                self.claims.insert(self.lines.len(), (guard.spot.0, true));
                self.write(depth, &format!("opt {{{}}}", guard.text(&value[1..])));
            }
            None => {
                self.write(depth, &self.format.comment(UNGUARDED));
                self.write(depth, "opt");
            }
        }
        self.pattern(operand, from, depth + 1);
        self.write(depth, "end");
    }

    /// A lifeline meets another object in each round only if it is declared inside the loop.
    fn repeat(&mut self, round: &Pattern, from: &str, depth: usize) {
        let (arrows, outer) = (self.arrows_of(round), self.locals.clone());
        let role_of = |arrow: usize| &self.scenarios.arrows[arrow].0.to;
        let varying = arrows.iter().filter(|arrow| self.scenarios.varying.contains(arrow));
        let own: BTreeSet<&Role> = varying.map(|&arrow| role_of(arrow)).filter(|role| !outer.contains(role)).collect();
        let creating = arrows.iter().filter(|&&arrow| self.scenarios.arrows[arrow].0.name == "new");
        let created: BTreeSet<&Role> = creating.map(|&arrow| role_of(arrow)).collect();
        // An earlier lifeline has to let go of its last object, since no two may have the same.
        for earlier in Vec::from_iter(own.iter().filter_map(|role| self.roles.remove(role))) {
            self.write(depth, &self.format.dashed(from, &earlier, "bind(null)"));
        }
        self.write(depth, "loop");
        for role in own.difference(&created) {
            self.role(role, "", depth + 1);
        }
        self.locals.extend(&own);
        self.pattern(round, from, depth + 1);
        self.locals = outer;
        self.write(depth, "end");
    }

    /// The arrows in the pattern and beneath it, except those in loops.
    fn arrows_of(&self, pattern: &Pattern) -> Vec<usize> {
        match pattern {
            Pattern::One(arrow) => [vec![*arrow], self.arrows_of(&self.beneath(*arrow))].concat(),
            Pattern::Sequence(parts) | Pattern::Alternatives(parts) => {
                parts.iter().flat_map(|part| self.arrows_of(part)).collect()
            }
            Pattern::Optional(part) => self.arrows_of(part),
            Pattern::Loop(_) => Vec::new(),
        }
    }
}
