//! PlantUML's sequence diagrams.

use base::source::{Span, Text};
use hashbrown::HashMap;

use super::arrow::{self, ArrowLine, Participant, Shaft};
use super::{group, styling};
use crate::interaction::{Ends, InteractionBuilder, warn_of_two_heads};
use crate::lines::{Lines, left_open};
use crate::markup::{self, Label};
use crate::model::sequence::{Arrow, Interaction, Interval, Item, LifelineId, Operator};
use crate::scanner::{Scanner, is_only};

const SHAPES: [&str; 8] = ["participant", "actor", "boundary", "control", "entity", "queue", "database", "collections"];
const KEYWORDS: [&str; 12] = [
    "participant",
    "actor",
    "activate",
    "deactivate",
    "create",
    "return",
    "note",
    "loop",
    "group",
    "else",
    "end",
    "alt",
];

pub(super) fn read(lines: &mut Lines<'_>, nesting: usize) -> Interaction {
    let mut reader = Reader {
        lines,
        diagram: InteractionBuilder::new(nesting),
        last: None,
        activating: Vec::new(),
        bars: HashMap::new(),
        autoactivate: false,
    };
    while let Some(line) = reader.lines.next() {
        if reader.line(line).is_none() {
            reader.lines.reject(line, "a PlantUML sequence diagram", &KEYWORDS);
        }
    }
    reader.diagram.finish(left_open, &mut reader.lines.diagnostics)
}

struct Reader<'r, 'a> {
    lines: &'r mut Lines<'a>,
    diagram: InteractionBuilder,
    last: Option<Ends>,
    /// The messages that started the open activation bars, which is what `return` answers.
    activating: Vec<Ends>,
    /// How many bars are open on each lifeline.
    bars: HashMap<LifelineId, usize>,
    autoactivate: bool,
}

impl Reader<'_, '_> {
    /// Like the methods for each kind of line, gives `None` for a line that it does not know.
    fn line(&mut self, line: &Text) -> Option<()> {
        let mut scanner = Scanner::new(line);
        let is_level = scanner.eat("&");
        if self.interval(scanner, line.span).is_some() {
            return Some(());
        }
        if let Some(arrow) = arrow::parse(scanner).filter(|arrow| !is_keyword_before_arrow(arrow)) {
            if is_level && arrow.label.text.contains('(') {
                let help = "put messages that may come in any order in a `par`";
                self.lines.warn(line.span, "a message after `&` is still due after the one above it", help);
            }
            self.arrow(arrow, line.span);
            return Some(());
        }
        if styling::skip(line, self.lines) || is_drawn_only(line) {
            return Some(());
        }
        self.declaration(scanner, line)
            .or_else(|| self.life_event(scanner))
            .or_else(|| self.fragment(scanner, line.span))
            .or_else(|| self.reply(scanner, line.span))
            .or_else(|| self.note(scanner, line))
            .or_else(|| self.reference(scanner, line))
    }

    fn mention(&mut self, participant: &Participant) -> LifelineId {
        self.diagram.mention(participant.alias.as_str(), || markup::plantuml_head(&participant.head))
    }

    fn lifelines(&mut self, scanner: &mut Scanner<'_>) -> Option<Vec<LifelineId>> {
        let mut named = vec![arrow::participant(scanner)?];
        while scanner.eat(",") {
            named.push(arrow::participant(scanner)?);
        }
        Some(named.iter().map(|participant| self.mention(participant)).collect())
    }

    fn arrow(&mut self, line: ArrowLine, span: Span) {
        let ArrowLine { first, second, others, shaft, activation, anchors, label } = line;
        self.diagram.anchors = if shaft.is_hidden { Vec::new() } else { anchors };
        let [first, second] = [first, second].map(|end| end.map(|participant| self.mention(&participant)));
        let (from, to) = if shaft.is_reversed { (second, first) } else { (first, second) };
        let label = markup::plantuml_message(&label);
        if shaft.has_two_heads {
            warn_of_two_heads(&label.text, span, self.lines);
        }
        if let (Some(to), true) = (to, activation.text.starts_with('*')) {
            self.diagram.create(to);
        }
        self.last = Some((from, to));
        if others.is_empty() && !shaft.is_hidden {
            self.diagram.message((from, to), shaft.arrow, shaft.is_lost, label, span);
        } else if !shaft.is_hidden {
            let receivers = to.into_iter().chain(others.iter().map(|other| self.mention(other))).collect();
            self.multicast(from, receivers, &shaft, &label, span);
        }
        let automatic = if shaft.arrow == Arrow::Dashed { "--" } else { "++" };
        let is_automatic = self.autoactivate && activation.text.is_empty() && !shaft.has_cross;
        for sign in if is_automatic { automatic } else { activation.as_str() }.bytes().step_by(2) {
            match (sign, from.or(to), to.or(from)) {
                (b'+', _, Some(to)) => self.activate(to),
                (b'-', Some(from), _) => self.deactivate(from),
                (b'!', _, Some(to)) => self.destroy(to),
                _ => {}
            }
        }
    }

    fn interval(&mut self, mut scanner: Scanner<'_>, span: Span) -> Option<()> {
        let start = arrow::anchor(&mut scanner)?;
        scanner.eat("<->").then_some(())?;
        let ends = [start, arrow::anchor(&mut scanner)?];
        scanner.eat(":");
        self.diagram.intervals.push(Interval { ends, label: markup::plantuml(&scanner.rest()), span });
        Some(())
    }

    /// One arrow to several receivers says nothing of their order.
    fn multicast(&mut self, from: Option<LifelineId>, to: Vec<LifelineId>, shaft: &Shaft, label: &Label, span: Span) {
        let unlabelled = label.text.slice(0..0);
        if let Err(error) = self.diagram.open(Operator::Par, unlabelled.clone(), span) {
            return self.lines.give_up(error);
        }
        for (index, to) in to.into_iter().enumerate() {
            if index > 0 {
                self.lines.check(self.diagram.divide("&", unlabelled.clone(), span));
            }
            self.diagram.message((from, Some(to)), shaft.arrow, shaft.is_lost, label.clone(), span);
        }
        self.lines.check(self.diagram.close(span));
    }

    fn activate(&mut self, id: LifelineId) {
        self.activating.extend(self.last);
        *self.bars.entry(id).or_default() += 1;
        self.diagram.push(Item::Activate(id));
    }

    fn deactivate(&mut self, id: LifelineId) {
        self.activating.pop();
        self.bars.entry(id).and_modify(|open| *open = open.saturating_sub(1));
        self.diagram.push(Item::Deactivate(id));
    }

    /// The cross ends a bar, but PlantUML still lets `return` answer the message that started it.
    fn destroy(&mut self, id: LifelineId) {
        if self.bars.remove(&id).is_some_and(|open| open > 0) {
            self.diagram.push(Item::Deactivate(id));
        }
    }

    fn declaration(&mut self, mut scanner: Scanner<'_>, line: &Text) -> Option<()> {
        let is_created = scanner.keyword("create");
        let shape = scanner.attempt(|scanner| scanner.keyword_in(&SHAPES).filter(|_| !scanner.is_done()));
        if shape.is_none() && !is_created {
            return None;
        }
        let mut participant = arrow::participant(&mut scanner)?;
        if scanner.keyword("as") {
            participant.alias = styling::code(&mut scanner)?;
        }
        let mut stereotypes = stereotypes(&mut scanner);
        let order = if scanner.keyword("order") { order(&mut scanner)? } else { 0 };
        stereotypes.extend(self::stereotypes(&mut scanner));
        if scanner.peek() == "[" {
            participant.head = self.lines.block(line, "]", |line| line.text == "]");
        } else if !scanner.is_done() {
            return None;
        }
        let is_known = self.diagram.find(participant.alias.as_str()).is_some();
        let id = self.mention(&participant);
        let lifeline = self.diagram.lifeline(id);
        if !is_known {
            lifeline.is_actor = shape == Some("actor");
            stereotypes.iter().for_each(|words| self.diagram.add_stereotype(id, words));
        } else if participant.head.text != participant.alias.text && lifeline.head.text == lifeline.alias {
            let message = "this declaration comes after the lifeline's first use, so its head is not drawn or checked";
            self.lines.warn(line.span, message, "move it above the first line that names the lifeline");
        }
        if is_created {
            self.diagram.create(id);
        }
        if !(is_known && is_created) {
            self.diagram.place(id, order);
        }
        Some(())
    }

    fn life_event(&mut self, mut scanner: Scanner<'_>) -> Option<()> {
        if scanner.keyword("autoactivate") {
            self.autoactivate = scanner.keyword_in(&["on", "off"])? == "on";
            return Some(());
        }
        let keyword = scanner.keyword_in(&["activate", "deactivate", "destroy"]);
        if keyword == Some("deactivate") && scanner.is_done() {
            if let Some(id) = self.activating.last().and_then(|&(from, to)| to.or(from)) {
                self.deactivate(id);
            }
            return Some(());
        }
        let participant = arrow::participant(&mut scanner)?;
        let event = keyword.or_else(|| scanner.one_of(&["++", "--"]))?;
        styling::skip_decorations(&mut scanner);
        let id = scanner.is_done().then(|| self.mention(&participant))?;
        match event {
            "activate" | "++" => self.activate(id),
            "deactivate" | "--" => self.deactivate(id),
            _ => self.destroy(id),
        }
        Some(())
    }

    fn reply(&mut self, mut scanner: Scanner<'_>, span: Span) -> Option<()> {
        scanner.keyword("return").then_some(())?;
        styling::colour(&mut scanner);
        let open = self.activating.last().copied();
        let Some((caller, callee)) = open.or(self.last) else {
            self.lines.error(span, "this `return` has no message to answer");
            return Some(());
        };
        self.last = Some((callee, caller));
        self.diagram.message((callee, caller), Arrow::Dashed, false, markup::plantuml_message(&scanner.rest()), span);
        if let (Some(id), Some(_)) = (callee.or(caller), open) {
            self.deactivate(id);
        }
        Some(())
    }

    fn fragment(&mut self, mut scanner: Scanner<'_>, span: Span) -> Option<()> {
        let divider = scanner.keyword_in(&["else", "also", "end"]);
        let operator = if divider.is_none() { Some(operator(&mut scanner)?) } else { None };
        while styling::colour(&mut scanner) {}
        if !scanner.at_blank() && !scanner.is_done() {
            return None;
        }
        let label = markup::plantuml(&scanner.rest());
        match (operator, divider) {
            (Some(operator), _) => {
                let (operator, label) =
                    if operator == Operator::Group { group::read(label) } else { (operator, label) };
                if let Err(error) = self.diagram.open(operator, label, span) {
                    self.lines.give_up(error);
                }
            }
            (_, Some("end")) => self.lines.check(self.diagram.close(span)),
            _ => self.lines.check(self.diagram.divide("else", label, span)),
        }
        Some(())
    }

    fn note(&mut self, mut scanner: Scanner<'_>, line: &Text) -> Option<()> {
        scanner.eat("/");
        scanner.keyword_in(&["note", "hnote", "rnote"])?;
        styling::skip_decorations(&mut scanner);
        let over = match scanner.keyword_in(&["over", "left", "right", "top", "bottom", "across", "accross"])? {
            "across" | "accross" => self.diagram.outermost(),
            "over" => {
                scanner.keyword("of");
                self.lifelines(&mut scanner)?
            }
            _ => {
                scanner.keyword("of");
                self.lifelines(&mut scanner).unwrap_or_default()
            }
        };
        let text = markup::plantuml(&styling::note_text(scanner, line, self.lines)?);
        self.diagram.push(Item::Note { over, text, span: line.span });
        Some(())
    }

    fn reference(&mut self, mut scanner: Scanner<'_>, line: &Text) -> Option<()> {
        scanner.keyword("ref").then_some(())?;
        styling::colour(&mut scanner);
        scanner.keyword("over").then_some(())?;
        let over = self.lifelines(&mut scanner)?;
        styling::skip_decorations(&mut scanner);
        let label = if scanner.eat(":") {
            scanner.rest()
        } else {
            scanner.is_done().then(|| self.lines.block(line, "end ref", |line| is_only(line, &["end ref", "end"])))?
        };
        self.diagram.push(Item::Ref { over, label: markup::plantuml(&label), span: line.span });
        Some(())
    }
}

/// `return <-` or `else ->` could be an arrow to the border, but nobody means that.
fn is_keyword_before_arrow(arrow: &ArrowLine) -> bool {
    arrow.second.is_none() && arrow.first.as_ref().is_some_and(|first| is_only(&first.alias, &["return", "else"]))
}

fn operator(scanner: &mut Scanner<'_>) -> Option<Operator> {
    let named = group::OPERATORS.iter().find(|(keyword, _)| scanner.keyword(keyword)).map(|&(_, operator)| operator);
    named.or_else(|| scanner.keyword_in(&["group", "partition"]).map(|_| Operator::Group))
}

/// Takes what decorates a declaration, and gives the words of its stereotypes.
fn stereotypes(scanner: &mut Scanner<'_>) -> Vec<Text> {
    let mut found = Vec::new();
    loop {
        styling::decorations(scanner, |words| found.push(markup::plantuml(words)));
        let Some(words) = scanner.between("\u{ab}", "\u{bb}") else { return found };
        found.push(markup::plantuml(&words));
    }
}

fn order(scanner: &mut Scanner<'_>) -> Option<i64> {
    scanner.run(|c| c == '-' || c.is_ascii_digit())?.text.parse().ok()
}

/// Boxes, numbering, pages, dividers, delays and spaces.
fn is_drawn_only(line: &Text) -> bool {
    const WORDS: [&str; 9] =
        ["box", "end box", "autonumber", "newpage", "@newpage", "autonewpage", "ignore newpage", "footbox", "url"];
    let text = line.as_str();
    let is_between = |mark: &str| text.starts_with(mark) && text.ends_with(mark);
    let is_duration = text.starts_with('{') && text.contains("<->");
    let mut scanner = Scanner::new(line);
    let has_word = scanner.keyword_in(&WORDS).is_some() && !scanner.peek().starts_with("->");
    has_word || is_duration || ["==", "...", "\u{2026}", "||"].into_iter().any(is_between)
}
