//! What one line of an activity diagram says, or several lines where a label runs on.

use base::source::Text;

use super::action;
use crate::lines::{Lines, run_on};
use crate::markup;
use crate::model::activity::NodeKind;
use crate::plantuml::styling;
use crate::scanner::Scanner;

/// `(question) is (yes) not (no)`, where `yes` and `no` label the two ways on.
pub(super) struct Test {
    pub question: Text,
    pub yes: Text,
    pub no: Text,
}

pub(super) enum Statement {
    Action(Text),
    /// An initial or a final node.
    Terminal(NodeKind),
    Detach,
    /// The label of the next arrow.
    Arrow(Text),
    Lane {
        name: Text,
        head: Text,
    },
    If(Test),
    ElseIf(Test),
    Else(Text),
    EndIf,
    Switch(Text),
    Case(Text),
    EndSwitch,
    While(Test),
    EndWhile(Text),
    Repeat(Option<Text>),
    RepeatWhile(Test),
    Backward(Text),
    Break,
    /// Also `split`.
    Fork,
    ForkAgain,
    EndFork {
        joins: bool,
    },
    Connector(Text),
    Label(Text),
    Goto(Text),
    /// A partition, a group, or the colour of arrows.
    DrawnOnly,
}

#[rustfmt::skip]
const KEYWORDS: [&str; 41] = [
    "start", "stop", "kill", "detach", "break", "else if", "else", "if", "end if", "switch", "case", "end switch",
    "while end", "while", "end while", "repeat while", "repeat", "backward", "fork again", "split again", "fork end",
    "split end", "end fork", "end split", "end merge", "fork", "split", "label", "goto", "swimlane", "end group",
    "group end", "partition", "package", "rectangle", "card", "group", "link", "nolink", "end", "}",
];

impl Statement {
    pub fn opens_block(&self) -> bool {
        matches!(self, Self::If(_) | Self::Switch(_) | Self::While(_) | Self::Repeat(_) | Self::Fork)
    }

    pub fn parse(line: &Text, lines: &mut Lines<'_>) -> Option<Self> {
        let mut scanner = Scanner::new(line);
        if let Some(statement) = unworded(scanner, line, lines) {
            return Some(statement);
        }
        let is_coloured = scanner.peek().starts_with('#');
        styling::skip_decorations(&mut scanner);
        // `#red:if (…)` is a coloured keyword, and `#red:if;` an action.
        let mut worded = scanner;
        if is_coloured && worded.eat(":") && !line.text.ends_with(';') && takes_colour(worded) {
            scanner = worded;
        }
        if let Some(name) = scanner.between("(", ")") {
            if name.text.chars().count() == 1 && is_over(scanner) {
                return Some(Self::Connector(name));
            }
            // The label of the arrow that comes in.
            { scanner }.keyword_in(&["else if", "backward"])?;
        }
        let keyword = scanner.one_of(&[":", "|"]).or_else(|| scanner.keyword_in(&KEYWORDS))?;
        let bare = |statement| is_over(scanner).then_some(statement);
        match keyword {
            ":" => Some(Self::Action(action::read(scanner.rest(), line, lines))),
            "start" => bare(Self::Terminal(NodeKind::Initial)),
            "stop" => bare(Self::Terminal(NodeKind::Final)),
            "end" => bare(Self::Terminal(NodeKind::FlowFinal)),
            "kill" | "detach" => bare(Self::Detach),
            "break" => bare(Self::Break),
            "end if" => bare(Self::EndIf),
            "end switch" => bare(Self::EndSwitch),
            "fork" | "split" => bare(Self::Fork),
            "fork again" | "split again" => bare(Self::ForkAgain),
            "end merge" => bare(Self::EndFork { joins: false }),
            "end fork" | "fork end" | "end split" | "split end" => end_of_fork(scanner, line, lines),
            "}" | "end group" | "group end" | "nolink" => bare(Self::DrawnOnly),
            "if" => test(scanner, line, lines).map(Self::If),
            "else if" => test(scanner, line, lines).map(Self::ElseIf),
            "while" => test(scanner, line, lines).map(Self::While),
            "repeat while" => optional_test(scanner, line, lines).map(Self::RepeatWhile),
            "switch" => test(scanner, line, lines).map(|test| Self::Switch(test.question)),
            "case" => test(scanner, line, lines).map(|test| Self::Case(test.question)),
            "else" if scanner.keyword("when") => Some(Self::Else(markup::plantuml(&scanner.rest()))),
            "else" => optional_test(scanner, line, lines).map(|test| Self::Else(test.question)),
            "end while" | "while end" => optional_test(scanner, line, lines).map(|test| Self::EndWhile(test.question)),
            "repeat" if scanner.eat(":") => Some(Self::Repeat(Some(action::label(&scanner.rest())))),
            "repeat" => is_over(scanner).then_some(Self::Repeat(None)),
            "backward" => {
                let text = scanner.expect(":").map(|()| scanner.rest())?;
                let outgoing = text.text.rfind(';').filter(|&at| text.text[at + 1..].trim_start().starts_with('('));
                Some(Self::Backward(action::read(
                    text.slice(0..outgoing.map_or(text.text.len(), |at| at + 1)),
                    line,
                    lines,
                )))
            }
            "label" | "goto" => {
                let name = styling::code(&mut scanner).filter(|_| is_over(scanner))?;
                Some(if keyword == "label" { Self::Label(name) } else { Self::Goto(name) })
            }
            "|" | "swimlane" => lane(scanner, keyword == "|"),
            _ => (scanner.at_blank() || scanner.is_done()).then_some(Self::DrawnOnly),
        }
    }
}

fn takes_colour(mut scanner: Scanner<'_>) -> bool {
    let is_connector = scanner.peek().starts_with('(') && scanner.peek().chars().count() == 3;
    let is_keyword = scanner.keyword_in(&["if", "else if", "while", "switch", "repeat"]).is_some();
    is_connector || (is_keyword && (scanner.is_done() || scanner.eat("(")))
}

fn is_over(mut scanner: Scanner<'_>) -> bool {
    scanner.eat(";");
    styling::skip_decorations(&mut scanner);
    scanner.is_done()
}

/// An arrow's label, or an action written as an item of a list.
fn unworded(mut scanner: Scanner<'_>, line: &Text, lines: &mut Lines<'_>) -> Option<Statement> {
    if scanner.eat("->") || scanner.between("-[", "]->").is_some() {
        let mut label = scanner.rest();
        if !label.text.is_empty() && !label.text.ends_with(';') {
            label = run_on(label, lines.through(line, ";", |line| line.text.ends_with(';')));
        }
        let length = label.text.trim_end_matches(';').len();
        return Some(Statement::Arrow(markup::plantuml(&label.slice(0..length))));
    }
    scanner.one_of(&["-", "* "])?;
    let is_item = !line.text.contains("->") && !scanner.ahead().starts_with('-');
    is_item.then(|| Statement::Action(markup::plantuml(&scanner.rest())))
}

fn optional_test(scanner: Scanner<'_>, line: &Text, lines: &mut Lines<'_>) -> Option<Test> {
    let none = || Text::empty_at(line.span);
    if is_over(scanner) { Some(Test { question: none(), yes: none(), no: none() }) } else { test(scanner, line, lines) }
}

fn test(mut scanner: Scanner<'_>, line: &Text, lines: &mut Lines<'_>) -> Option<Test> {
    styling::skip_decorations(&mut scanner);
    let mut text = scanner.rest();
    let mut open = 0usize;
    let mut is_balanced = |line: &Text| {
        open = (open + line.text.matches('(').count()).saturating_sub(line.text.matches(')').count());
        open == 0
    };
    if !is_balanced(&text) && clauses(&text).is_none() {
        text = run_on(text, lines.soon_through(is_balanced)?);
    }
    let mut test = Test { question: Text::default(), yes: Text::empty_at(line.span), no: Text::empty_at(line.span) };
    for (keyword, words) in clauses(&text)? {
        let mut words = Scanner::new(&words);
        // The style of the arrow may come before its label.
        let _ = words.eat("->") || words.between("-[", "]->").is_some();
        *match keyword {
            "" => &mut test.question,
            "not" | "->" => &mut test.no,
            _ => &mut test.yes,
        } = markup::plantuml(&words.rest());
    }
    Some(test)
}

/// Splits `(a) then (b)` and the like. As in PlantUML, a clause ends at the first `)` that a keyword follows.
fn clauses(text: &Text) -> Option<Vec<(&'static str, Text)>> {
    let mut scanner = Scanner::new(text);
    scanner.expect("(")?;
    let offset = |scanner: &Scanner<'_>| text.text.len() - scanner.ahead().len();
    let (mut clauses, mut keyword, mut start) = (vec![], "", offset(&scanner));
    loop {
        scanner.until(")")?;
        let words = start..offset(&scanner) - 1;
        let mut after = scanner;
        let next = after.keyword_in(&["then", "is", "equals", "equal", "not"]);
        let is_last = !after.peek().contains(')') && is_over(after) && next.is_none_or(|next| next == "then");
        let trailing = if next.is_some() { after.keyword("when") } else { is_arrow_after(keyword, &mut after) };
        if !(is_last || trailing || next.is_some() && after.eat("(")) {
            continue;
        }
        clauses.push((keyword, text.slice(words)));
        if trailing {
            let label = after.rest();
            clauses.push((next.unwrap_or("->"), label.slice(0..label.text.trim_end_matches(';').len())));
        }
        if is_last || trailing {
            return Some(clauses);
        }
        (scanner, keyword, start) = (after, next?, offset(&after));
    }
}

/// The `-> label` after `repeat while (…) is (…)`. Inside the question, `)->size()` is OCL.
fn is_arrow_after(keyword: &str, scanner: &mut Scanner<'_>) -> bool {
    (!keyword.is_empty() || scanner.at_blank()) && scanner.eat("->") && !scanner.peek().contains(')')
}

fn end_of_fork(mut scanner: Scanner<'_>, line: &Text, lines: &mut Lines<'_>) -> Option<Statement> {
    let condition = scanner.between("{", "}").map(|condition| condition.text.to_lowercase());
    let joins = condition.as_deref().is_none_or(|condition| condition == "and");
    if !joins && condition.as_deref() != Some("or") {
        lines.warn(line.span, "this join's condition is only drawn, so any one branch may go on", "write `{and}`");
    }
    is_over(scanner).then_some(Statement::EndFork { joins })
}

/// `|#colour|name| head` or `swimlane name as head`.
fn lane(mut scanner: Scanner<'_>, has_bars: bool) -> Option<Statement> {
    let name = if has_bars {
        let first = scanner.until("|")?;
        if first.text.starts_with('#') { scanner.until("|")? } else { first }
    } else {
        styling::colour(&mut scanner);
        scanner.until(" as ").unwrap_or_else(|| scanner.rest())
    };
    let head = markup::plantuml(&scanner.rest());
    (!name.text.is_empty() && !head.text.contains('|')).then_some(Statement::Lane { name, head })
}
