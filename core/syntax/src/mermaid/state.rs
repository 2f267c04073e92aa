//! Mermaid's state diagrams.

use base::source::{Span, Text};

use super::{find_sign, styling, warn_of_undrawn};
use crate::lines::{Lines, unclosed};
use crate::machine::{MachineBuilder, warn_of_checking_note};
use crate::markup;
use crate::model::state::{Machine, VertexId, VertexKind};
use crate::scanner::{Scanner, is_only, is_word};

pub(super) fn read(lines: &mut Lines<'_>, nesting: usize) -> Machine {
    let mut reader = Reader { lines, diagram: MachineBuilder::new(nesting), mentions: 0, declared: None };
    while let Some(line) = reader.lines.next() {
        let mut scanner = Scanner::new(line);
        while !scanner.is_done() && !reader.lines.has_given_up {
            if reader.statement(&mut scanner, line).is_none() {
                reader.lines.reject(line, "a Mermaid state diagram", &["state", "note", "direction", "classDef"]);
                break;
            }
        }
    }
    reader.diagram.finish(unclosed, &mut reader.lines.diagnostics)
}

struct Reader<'r, 'a> {
    lines: &'r mut Lines<'a>,
    diagram: MachineBuilder,
    mentions: usize,
    /// The state that the statement before declared, which a `{` makes composite.
    declared: Option<VertexId>,
}

impl Reader<'_, '_> {
    fn statement(&mut self, scanner: &mut Scanner<'_>, line: &Text) -> Option<()> {
        let declared = self.declared.take();
        if scanner.peek().starts_with("-->") {
            return None;
        }
        if let Some(keyword) = styling(scanner) {
            if !matches!(keyword, "hide" | "scale") {
                warn_of_undrawn(keyword, *scanner, line, self.lines);
            }
            return Some(());
        }
        match scanner.one_of(&["{", "}", "--", ";", "#"]) {
            Some("{") => {
                self.diagram.open(Some(declared?), line.span).unwrap_or_else(|error| self.lines.give_up(error))
            }
            Some("}") => self.lines.check(self.diagram.close(line.span)),
            Some("--") => {
                scanner.run(|c| c == '-');
                self.diagram.divide();
            }
            Some("#") => _ = scanner.rest(),
            Some(_) => {}
            None => {
                let mut after = *scanner;
                let keyword = after.keyword_in(&["state", "note"]);
                let keyword = keyword.filter(|_| after.at_blank() && !after.peek().starts_with(['-', ':']));
                *scanner = if keyword.is_some() { after } else { *scanner };
                match keyword {
                    Some("state") => self.declaration(scanner)?,
                    Some(_) => self.note(scanner, line)?,
                    None => self.transition(scanner, line.span)?,
                }
            }
        }
        Some(())
    }

    /// Mermaid draws a state in the last composite state that mentions it.
    fn mention(&mut self, name: &Text) -> VertexId {
        self.mentions += 1;
        let region = self.diagram.region();
        self.diagram.mention(name, region, if region == 0 { 0 } else { self.mentions })
    }

    fn end(&mut self, name: &Text, unnamed: VertexKind) -> VertexId {
        if name.text == "[*]" {
            self.diagram.unnamed(unnamed, self.diagram.region(), name.span)
        } else {
            self.mention(name)
        }
    }

    /// Also a state on its own, with or without a description.
    fn transition(&mut self, scanner: &mut Scanner<'_>, span: Span) -> Option<()> {
        let first = name(scanner)?;
        let second = if scanner.eat("-->") { Some(name(scanner)?) } else { None };
        let label = self.label(scanner)?;
        let from = self.end(&first, VertexKind::Initial);
        match second.map(|second| self.end(&second, VertexKind::Final)) {
            Some(to) => self.diagram.transition(from, to, label, span),
            None => self.diagram.describe(from, &label),
        }
        Some(())
    }

    /// The words after a colon, or none if the statement ends here.
    fn label(&mut self, scanner: &mut Scanner<'_>) -> Option<Text> {
        if !scanner.eat(":") {
            return (scanner.is_done() || scanner.peek().starts_with(['{', '}', ';'])).then(|| scanner.take(0));
        }
        let mut label = scanner.rest();
        match find_sign(label.as_str(), &[';']) {
            Some(at) if at + 1 == label.text.len() => label = label.slice(0..at),
            Some(at) => {
                let message = "Mermaid ends the label at this `;`, but all of it is checked";
                self.lines.warn(label.span_of(at..at + 1), message, "write `#59;`");
            }
            None => {}
        }
        Some(markup::mermaid_with_escapes(&label))
    }

    fn declaration(&mut self, scanner: &mut Scanner<'_>) -> Option<()> {
        let title = scanner.between("\"", "\"");
        let name = if title.is_none() || scanner.keyword("as") { name(scanner)? } else { return None };
        let kind = match scanner.between("<<", ">>").or_else(|| scanner.between("[[", "]]")) {
            Some(kind) if is_only(&kind, &["choice"]) => Some(VertexKind::Choice),
            Some(kind) if is_only(&kind, &["fork"]) => Some(VertexKind::Fork),
            Some(kind) => Some(is_only(&kind, &["join"]).then_some(VertexKind::Join)?),
            None => None,
        };
        let description = self.label(scanner)?;
        let id = self.mention(&name);
        self.diagram.describe(id, &description);
        let vertex = self.diagram.vertex(id);
        vertex.kind = kind.unwrap_or(vertex.kind);
        vertex.title = title.map(|title| markup::mermaid_with_escapes(&title).text).or(vertex.title.take());
        self.declared = Some(id);
        Some(())
    }

    fn note(&mut self, scanner: &mut Scanner<'_>, line: &Text) -> Option<()> {
        if scanner.between("\"", "\"").is_some() {
            return scanner.keyword("as").then(|| _ = scanner.rest());
        }
        scanner.keyword_in(&["left of", "right of"])?;
        self.mention(&name(scanner)?);
        let is_whole = scanner.eat(":");
        let mut text = scanner.rest();
        if !is_whole {
            text = self.lines.block(line, "end note", |line| is_only(line, &["end note"]));
        }
        warn_of_checking_note(&text, line.span, self.lines);
        Some(())
    }
}

/// A state's name or `[*]`, and any `:::class` after it.
fn name(scanner: &mut Scanner<'_>) -> Option<Text> {
    let ahead = scanner.peek();
    let ends = |&(at, c): &(usize, char)| {
        c.is_whitespace() || ":;{}<>".contains(c) || ["--", "->", "[["].iter().any(|sign| ahead[at..].starts_with(sign))
    };
    let length = ahead.char_indices().find(ends).map_or(ahead.len(), |(at, _)| at);
    let name = (length > 0).then(|| scanner.take(length))?;
    if scanner.eat(":::") {
        scanner.run(is_word)?;
    }
    Some(name)
}
