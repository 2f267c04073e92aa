//! Mermaid's sequence diagrams.

use base::source::{Span, Text};

use super::{find_sign, setting};
use crate::interaction::{InteractionBuilder, warn_of_two_heads};
use crate::lines::{self, Lines};
use crate::markup::{self, Label};
use crate::model::sequence::{Arrow, Interaction, Item, LifelineId, Operator};
use crate::scanner::Scanner;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Heads {
    Second,
    First,
    Both,
}

/// Longer arrows come before those that they start with.
#[rustfmt::skip]
const ARROWS: [(&[&str], Arrow, Heads); 8] = [
    (&["<<-->>"], Arrow::Dashed, Heads::Both),
    (&["<<->>"], Arrow::Solid, Heads::Both),
    (&["-->>", "-->", "--x", "--)", "--|\\", "--|/", "--\\\\", "--//"], Arrow::Dashed, Heads::Second),
    (&["->>", "->", "-x", "-|\\", "-|/"], Arrow::Solid, Heads::Second),
    (&["-)", "-\\\\", "-//"], Arrow::Asynchronous, Heads::Second),
    (&["/|--", "\\|--", "//--", "\\\\--"], Arrow::Dashed, Heads::First),
    (&["/|-", "\\|-"], Arrow::Solid, Heads::First),
    (&["//-", "\\\\-"], Arrow::Asynchronous, Heads::First),
];

/// The words that open a block, each with its operator and the word that divides it.
const BLOCKS: [(&str, Option<Operator>, &str); 9] = [
    ("alt", Some(Operator::Alt), "else"),
    ("opt", Some(Operator::Opt), ""),
    ("loop", Some(Operator::Loop), ""),
    ("break", Some(Operator::Break), ""),
    ("par", Some(Operator::Par), "and"),
    ("par_over", Some(Operator::Par), "and"),
    ("critical", Some(Operator::Critical), "option"),
    ("rect", None, ""),
    ("box", None, ""),
];

#[rustfmt::skip]
const KEYWORDS: [&str; 26] = [
    "participant", "actor", "create", "destroy", "activate", "deactivate", "note", "alt", "opt", "loop", "break", "par",
    "par_over", "critical", "rect", "box", "else", "and", "option", "end", "autonumber", "title", "links", "link",
    "properties", "details",
];

struct Block {
    is_fragment: bool,
    divider: &'static str,
    has_options: bool,
    opening: Span,
}

pub(super) fn read(lines: &mut Lines<'_>, nesting: usize) -> Interaction {
    let mut reader = Reader { lines, diagram: InteractionBuilder::new(nesting), open: Vec::new() };
    while let Some(line) = reader.lines.next() {
        reader.line(line);
    }
    let unclosed = reader.open.iter().filter(|block| !block.is_fragment);
    reader.lines.diagnostics.extend(unclosed.map(|block| lines::unclosed(block.opening, "end")));
    reader.diagram.finish(lines::unclosed, &mut reader.lines.diagnostics)
}

struct Reader<'r, 'a> {
    lines: &'r mut Lines<'a>,
    diagram: InteractionBuilder,
    open: Vec<Block>,
}

impl Reader<'_, '_> {
    /// A `;` separates statements, and a `#` starts a comment.
    fn line(&mut self, line: &Text) {
        let mut start = 0;
        while start < line.text.len() && !self.lines.has_given_up {
            let end = find_sign(&line.text[start..], &[';', '#']).map_or(line.text.len(), |at| start + at);
            let statement = line.slice(start..end).trim();
            if !statement.text.is_empty() && self.statement(&statement).is_none() {
                self.lines.reject(&statement, "a Mermaid sequence diagram", &KEYWORDS);
                if let Some(error) = self.lines.diagnostics.last_mut().filter(|_| start > 0) {
                    error.help.text = Some("a `;` ends the statement before it: in a label, write `#59;`".into());
                }
            }
            if line.text[end..].starts_with('#') {
                if statement.text.matches(['(', '{']).count() > statement.text.matches([')', '}']).count() {
                    self.lines.warn(line.span, "Mermaid cuts this label off at the `#`", "write `#35;`");
                }
                return;
            }
            start = end + 1;
        }
    }

    fn statement(&mut self, line: &Text) -> Option<()> {
        let mut scanner = Scanner::new(line);
        // A lifeline may be called `end` or `alt-svc`.
        let keyword = scanner.keyword_in(&KEYWORDS).filter(|_| {
            let is_arrow = arrow_at(scanner.peek()).is_some() || scanner.peek().starts_with("()");
            !scanner.ahead().starts_with(['-', '.']) && !is_arrow
        });
        let read = keyword.and_then(|keyword| match keyword {
            "participant" | "actor" => self.declaration(scanner, keyword == "actor").map(drop),
            "create" => {
                let shape = scanner.keyword_in(&["participant", "actor"])?;
                self.declaration(scanner, shape == "actor").map(|id| self.diagram.create(id))
            }
            "activate" => self.lifeline(&scanner.rest()).map(|id| self.diagram.push(Item::Activate(id))),
            "deactivate" => self.lifeline(&scanner.rest()).map(|id| self.diagram.push(Item::Deactivate(id))),
            "note" => self.note(scanner, line.span),
            "end" => scanner.is_done().then(|| self.close(line.span)),
            "destroy" | "autonumber" | "links" | "link" | "properties" | "details" => {
                find_arrow(line.text.split(':').next()?).is_none().then_some(())
            }
            "title" => Some(()),
            _ => {
                self.block(keyword, label(scanner.rest()), line.span);
                Some(())
            }
        });
        read.or_else(|| line.text.starts_with('%').then_some(())).or_else(|| self.message(line))
    }

    fn lifeline(&mut self, name: &Text) -> Option<LifelineId> {
        is_name(name).then(|| self.diagram.mention(name.as_str(), || markup::mermaid(name).text))
    }

    /// `name`, then perhaps `@{ settings }`, then perhaps `as Head`.
    fn declaration(&mut self, mut scanner: Scanner<'_>, is_actor: bool) -> Option<LifelineId> {
        let mut text = scanner.rest();
        if text.text.contains("@{") && !text.text.contains('}') {
            let further = self.lines.soon_through(|line| line.text.contains('}'))?;
            text = lines::run_on(text, further);
        }
        let mut scanner = Scanner::new(&text);
        let lowercase = scanner.peek().to_ascii_lowercase();
        let is_word = |&at: &usize| {
            lowercase[..at].ends_with(char::is_whitespace) && lowercase[at + 2..].starts_with(char::is_whitespace)
        };
        let alias = lowercase.match_indices("as").map(|(at, _)| at).find(is_word);
        let length = alias.into_iter().chain(lowercase.find("@{")).min();
        let name = scanner.take(length.unwrap_or(lowercase.len())).trim();
        let settings = scanner.between("@{", "}").unwrap_or_default();
        let head = if scanner.keyword("as") { Some(scanner.rest()) } else { setting(&settings, "alias") };
        let id = scanner.is_done().then(|| self.lifeline(&name))??;
        self.diagram.lifeline(id).is_actor |=
            is_actor || setting(&settings, "type").is_some_and(|ty| ty.text == "actor");
        head.into_iter().for_each(|head| self.diagram.set_head(id, markup::unquoted(label(head))));
        Some(id)
    }

    fn message(&mut self, line: &Text) -> Option<()> {
        let colon = line.text.find(':').unwrap_or(line.text.len());
        let (at, (length, arrow, heads)) = find_arrow(&line.text[..colon])?;
        let first = line.slice(0..line.text[..at].trim_end().trim_end_matches("()").len()).trim();
        let after = line.slice(at + length..colon);
        let mut scanner = Scanner::new(&after);
        let activation = scanner.one_of(&["+", "-", "()"]);
        let second = Some(scanner.rest()).filter(is_name)?;
        let (first, second) = (self.lifeline(&first)?, self.lifeline(&second)?);
        let (from, to) = if heads == Heads::First { (second, first) } else { (first, second) };
        let label = message_label(line.slice((colon + 1).min(line.text.len())..line.text.len()));
        if heads == Heads::Both {
            warn_of_two_heads(&label.text, line.span, self.lines);
        }
        let is_lost = line.text[..at + length].ends_with(['x', 'X']);
        self.diagram.message((Some(from), Some(to)), arrow, is_lost, label, line.span);
        match activation {
            Some("+") => self.diagram.push(Item::Activate(second)),
            Some("-") => self.diagram.push(Item::Deactivate(first)),
            _ => {}
        }
        Some(())
    }

    fn note(&mut self, mut scanner: Scanner<'_>, span: Span) -> Option<()> {
        scanner.keyword_in(&["over", "left of", "right of"])?;
        let names = scanner.until(":")?;
        let mut names = Scanner::new(&names);
        let first = names.until(",");
        let over = first.into_iter().chain([names.rest()]).map(|name| self.lifeline(&name)).collect::<Option<_>>()?;
        self.diagram.push(Item::Note { over, text: label(scanner.rest()), span });
        Some(())
    }

    /// Opens a block, or starts its next operand.
    fn block(&mut self, keyword: &str, label: Text, span: Span) {
        let Some(&(_, operator, divider)) = BLOCKS.iter().find(|(opener, ..)| *opener == keyword) else {
            if self.open.last().is_none_or(|block| block.divider != keyword) {
                let opener = BLOCKS.iter().find(|(.., divider)| *divider == keyword).map_or("", |block| block.0);
                return self.lines.error(span, format!("this `{keyword}` is not directly inside `{opener}`"));
            }
            // The critical part is due. One of the options may follow it, which is an `opt` of several operands.
            if let Some(block) = self.open.last_mut().filter(|block| keyword == "option" && !block.has_options) {
                block.has_options = true;
                self.lines.check(self.diagram.close(span));
                return self.lines.check(self.diagram.open(Operator::Opt, label, span));
            }
            return self.lines.check(self.diagram.divide(keyword, label, span));
        };
        self.open.push(Block { is_fragment: operator.is_some(), divider, has_options: false, opening: span });
        // Mermaid has no `group`.
        let is_group = keyword == "critical" && matches!(label.as_str(), "neg" | "finally" | "strict");
        let operator = operator.map(|operator| if is_group { Operator::Group } else { operator });
        if let Some(Err(error)) = operator.map(|operator| self.diagram.open(operator, label, span)) {
            self.open.clear();
            self.lines.give_up(error);
        }
    }

    fn close(&mut self, span: Span) {
        if self.open.pop().is_none_or(|block| block.is_fragment) {
            self.lines.check(self.diagram.close(span));
        }
    }
}

fn is_name(name: &Text) -> bool {
    !name.text.is_empty() && !name.text.contains(['<', '>', ':', ','])
}

fn label(text: Text) -> Text {
    message_label(text).text
}

fn message_label(text: Text) -> Label {
    let mut scanner = Scanner::new(&text);
    scanner.one_of(&["wrap:", "nowrap:", ":wrap:", ":nowrap:"]);
    markup::mermaid(&scanner.rest())
}

type Shaft = (usize, Arrow, Heads);

fn arrow_at(text: &str) -> Option<Shaft> {
    ARROWS.iter().find_map(|&(forms, arrow, heads)| {
        let is_next = |form: &&&str| text.get(..form.len()).is_some_and(|start| start.eq_ignore_ascii_case(form));
        forms.iter().find(is_next).map(|form| (form.len(), arrow, heads))
    })
}

/// The first arrow and where it stands. A `-x` may also be part of a name, so any other arrow goes first.
fn find_arrow(text: &str) -> Option<(usize, Shaft)> {
    let arrows = || text.match_indices(['-', '<', '/', '\\']).filter_map(|(at, _)| Some((at, arrow_at(&text[at..])?)));
    arrows().find(|&(at, (length, ..))| !text[..at + length].ends_with(['x', 'X'])).or_else(|| arrows().next())
}
