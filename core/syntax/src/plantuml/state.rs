//! PlantUML's state diagrams.

use base::source::{Span, Text};
use hashbrown::HashSet;

use super::{link, styling};
use crate::lines::{Lines, left_open};
use crate::machine::{MachineBuilder, warn_of_checking_note};
use crate::markup;
use crate::model::state::{Machine, VertexId, VertexKind};
use crate::scanner::{Scanner, is_only, is_word};

const STEREOTYPES: [(&str, VertexKind); 14] = [
    ("choice", VertexKind::Choice),
    ("fork", VertexKind::Fork),
    ("join", VertexKind::Join),
    ("start", VertexKind::Initial),
    ("end", VertexKind::Final),
    ("history", VertexKind::ShallowHistory),
    ("history*", VertexKind::DeepHistory),
    ("junction", VertexKind::Junction),
    ("entryPoint", VertexKind::Junction),
    ("exitPoint", VertexKind::Junction),
    ("inputPin", VertexKind::Junction),
    ("outputPin", VertexKind::Junction),
    ("expansionInput", VertexKind::Junction),
    ("expansionOutput", VertexKind::Junction),
];

/// PlantUML reads all declarations, then all arrows, then all descriptions. The first of these places a state.
#[derive(Clone, Copy)]
enum Mention {
    Description = 1,
    Arrow,
    Declaration,
}

/// One end of an arrow, as written.
struct End {
    name: Option<Text>,
    /// `[*]`, `[H]`, `[H*]`, or `==` round a bar's name.
    sign: Option<&'static str>,
    kind: Option<VertexKind>,
    span: Span,
}

/// Gives `None` if no line is one that only a state diagram has.
pub(super) fn read(lines: &mut Lines<'_>, nesting: usize) -> Option<Machine> {
    let mut reader = Reader {
        lines,
        diagram: MachineBuilder::new(nesting),
        notes: HashSet::new(),
        bars: Vec::new(),
        dots_nest: true,
        is_state_diagram: false,
    };
    while let Some(line) = reader.lines.next() {
        if reader.line(line).is_none() {
            reader.lines.reject(line, "a PlantUML state diagram", &["state", "note"]);
        }
    }
    let mut machine = reader.diagram.finish(left_open, &mut reader.lines.diagnostics);
    let mut incoming = vec![0; machine.vertices.len()];
    machine.transitions.iter().for_each(|transition| incoming[transition.to] += 1);
    for bar in reader.bars {
        machine.vertices[bar].kind = if incoming[bar] > 1 { VertexKind::Join } else { VertexKind::Fork };
    }
    reader.is_state_diagram.then_some(machine)
}

struct Reader<'r, 'a> {
    lines: &'r mut Lines<'a>,
    diagram: MachineBuilder,
    /// The names of floating notes. An arrow to one is no transition.
    notes: HashSet<String>,
    bars: Vec<VertexId>,
    /// `A.B` is the state `B` inside `A`.
    dots_nest: bool,
    is_state_diagram: bool,
}

impl Reader<'_, '_> {
    fn line(&mut self, line: &Text) -> Option<()> {
        let scanner = Scanner::new(line);
        if is_only(line, &["set separator none", "set namespaceSeparator none"]) {
            self.dots_nest = false;
        }
        self.transition(scanner, line.span)
            .or_else(|| self.declaration(scanner, line.span))
            .or_else(|| styling::skip(line, self.lines).then_some(()))
            .or_else(|| self.block_mark(line))
            .or_else(|| self.note(scanner, line))
            .or_else(|| self.description(scanner))
            .or_else(|| self.aside(scanner, line))
    }

    fn mention(&mut self, name: &Text, mention: Mention) -> VertexId {
        let (mut region, weight) = (self.diagram.region(), mention as usize);
        let is_path = self.dots_nest && name.text.split('.').all(|part| !part.is_empty() && !part.contains(' '));
        let (mut start, mut id) = (0, 0);
        for part in name.text.split(|c| is_path && c == '.') {
            let mut part = name.slice(start..start + part.len());
            let length = part.text.len();
            if start > 0 {
                region = self.diagram.first_region(id);
            }
            // Only a path can make a second state of one name, which is then known by its path.
            if let Some(owner) = self.diagram.owner(region).filter(|_| self.dots_nest) {
                let outer = self.diagram.vertex(owner).name.rsplit('.').next().unwrap_or_default();
                let path = format!("{}.{}", &outer[..outer.floor_char_boundary(256)], part.text);
                let namesake = self.diagram.find(part.as_str()).map(|id| self.diagram.vertex(id).region);
                let is_elsewhere = namesake.is_some_and(|region| self.diagram.owner(region) != Some(owner));
                if (start > 0 && is_elsewhere) || self.diagram.find(&path).is_some() {
                    part.text = path;
                }
            }
            id = self.diagram.mention(&part, region, weight);
            start += length + 1;
        }
        id
    }

    fn transition(&mut self, mut scanner: Scanner<'_>, span: Span) -> Option<()> {
        let first = end(&mut scanner, span)?;
        scanner.one_of(&["x", "o "]);
        let shaft = link::shaft(&mut scanner, &['-'])?;
        scanner.attempt(|scanner| {
            let is_attached = !scanner.at_blank() && scanner.one_of(&["o", "x"]).is_some();
            (is_attached && scanner.at_blank() && !scanner.peek().starts_with(':')).then_some(())
        });
        let second = end(&mut scanner, span)?;
        (scanner.eat(":") || scanner.is_done()).then_some(())?;
        let is_note = |end: &End| end.name.as_ref().is_some_and(|name| self.notes.contains(name.as_str()));
        if is_note(&first) || is_note(&second) {
            return Some(());
        }
        let (first, second) = (self.vertex(first, !shaft.is_reversed), self.vertex(second, shaft.is_reversed));
        let (from, to) = if shaft.is_reversed { (second, first) } else { (first, second) };
        if !shaft.is_hidden {
            self.diagram.transition(from, to, markup::plantuml(&scanner.rest()), span);
        }
        Some(())
    }

    fn vertex(&mut self, end: End, is_source: bool) -> VertexId {
        self.is_state_diagram |= end.sign.is_some();
        let named = end.name.map(|name| self.mention(&name, Mention::Arrow));
        let kind = match (end.sign, named) {
            (None | Some("=="), Some(id)) => {
                self.bars.extend(end.sign.map(|_| id));
                end.kind.into_iter().for_each(|kind| self.diagram.vertex(id).kind = kind);
                return id;
            }
            (Some("[H]"), _) => VertexKind::ShallowHistory,
            (Some("[H*]"), _) => VertexKind::DeepHistory,
            _ if is_source => VertexKind::Initial,
            _ => VertexKind::Final,
        };
        let region = named.map_or(self.diagram.region(), |state| self.diagram.first_region(state));
        self.diagram.unnamed(kind, region, end.span)
    }

    fn declaration(&mut self, mut scanner: Scanner<'_>, span: Span) -> Option<()> {
        let is_state = scanner.keyword_in(&["state", "frame"])? == "state";
        let (is_quoted, first) = (scanner.peek().starts_with(|c| !is_word(c)), name(&mut scanner)?);
        let second = if scanner.keyword("as") { Some(name(&mut scanner)?) } else { None };
        let (name, title) = match second {
            Some(second) if is_quoted => (second, Some(first)),
            second => (first, second),
        };
        let kind = stereotyped(&mut scanner);
        let opens = scanner.eat("{") || scanner.keyword("begin");
        let closes = opens && scanner.eat("}");
        (scanner.is_done() || (!opens && scanner.eat(":"))).then_some(())?;
        (is_state || opens).then_some(())?;
        let id = is_state.then(|| self.mention(&name, Mention::Declaration));
        if let Some(id) = id {
            self.is_state_diagram = true;
            let vertex = self.diagram.vertex(id);
            vertex.kind = kind.unwrap_or(vertex.kind);
            vertex.title = title.map(|title| markup::plantuml(&title).text).or(vertex.title.take());
            self.diagram.describe(id, &markup::plantuml(&scanner.rest()));
        }
        if opens
            && !closes
            && let Err(error) = self.diagram.open(id, span)
        {
            self.lines.give_up(error);
        }
        Some(())
    }

    /// The end of a composite state, or the line between two regions.
    fn block_mark(&mut self, line: &Text) -> Option<()> {
        if is_only(line, &["}", "end state"]) {
            self.lines.check(self.diagram.close(line.span));
            return Some(());
        }
        let is_divider = line.text.len() > 1 && ['-', '|'].iter().any(|&sign| line.text.chars().all(|c| c == sign));
        is_divider.then(|| self.diagram.divide())
    }

    fn note(&mut self, scanner: Scanner<'_>, line: &Text) -> Option<()> {
        let note = link::note(scanner, line, self.lines)?;
        self.notes.extend(note.name.map(|name| name.text));
        warn_of_checking_note(&note.text, line.span, self.lines);
        Some(())
    }

    fn description(&mut self, mut scanner: Scanner<'_>) -> Option<()> {
        let name = name(&mut scanner)?;
        scanner.expect(":")?;
        let id = self.mention(&name, Mention::Description);
        self.diagram.describe(id, &markup::plantuml(&scanner.rest()));
        Some(())
    }

    /// Links, tables of data, and the removal of parts from the picture.
    fn aside(&mut self, mut scanner: Scanner<'_>, line: &Text) -> Option<()> {
        match scanner.keyword_in(&["url", "json", "map", "remove", "restore"])? {
            "remove" => self.lines.warn(line.span, "what this removes from the picture is still checked", "delete it"),
            "json" | "map" if line.text.ends_with('{') => self.lines.skip_braces(line),
            _ => {}
        }
        Some(())
    }
}

fn name(scanner: &mut Scanner<'_>) -> Option<Text> {
    scanner.quoted().or_else(|| scanner.run(|c| is_word(c) || c == '.')).filter(|name| !name.text.is_empty())
}

fn end(scanner: &mut Scanner<'_>, line: Span) -> Option<End> {
    if let Some(bar) = link::bar(scanner) {
        return Some(End { span: bar.span, name: Some(bar), sign: Some("=="), kind: None });
    }
    let name = name(scanner);
    let sign = scanner.one_of(if name.is_some() { &["[H]", "[H*]"] } else { &["[*]", "[H]", "[H*]"] });
    (name.is_some() || sign.is_some()).then(|| End { name, sign, kind: stereotyped(scanner), span: line })
}

/// Takes the decorations after a name, and gives the kind of vertex that a stereotype among them stands for.
fn stereotyped(scanner: &mut Scanner<'_>) -> Option<VertexKind> {
    let mut kind = None;
    styling::decorations(scanner, |stereotype| {
        let known = STEREOTYPES.iter().find(|(name, _)| name.eq_ignore_ascii_case(stereotype.as_str()));
        kind = known.map(|&(_, kind)| kind).or(kind);
    });
    kind
}
