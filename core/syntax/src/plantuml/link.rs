//! The arrows, bars and notes that PlantUML's state and activity diagrams have in common.

use base::source::Text;

use super::styling;
use crate::lines::Lines;
use crate::markup;
use crate::scanner::Scanner;

const DIRECTIONS: [&str; 12] = ["left", "right", "up", "down", "le", "ri", "do", "l", "r", "u", "d", "*"];

pub(super) struct Shaft {
    pub is_reversed: bool,
    pub is_hidden: bool,
}

/// An arrow such as `-->`, `<-`, `-down->` or `-[#red,bold]left->`, whose line is drawn with `strokes`.
pub(super) fn shaft(scanner: &mut Scanner<'_>, strokes: &[char]) -> Option<Shaft> {
    scanner.attempt(|scanner| {
        let is_reversed = scanner.eat("<");
        let (mut has_stroke, mut is_hidden) = (false, false);
        let mut is_first = !is_reversed;
        while std::mem::take(&mut is_first) || !scanner.at_blank() {
            // After the last stroke of a reversed arrow comes a name, which may start like a direction.
            let goes_on = |scanner: &Scanner<'_>| scanner.ahead().starts_with(['-', '.', '>']);
            let style = |scanner: &mut Scanner<'_>| {
                let style = scanner.between("[", "]")?;
                (!is_reversed || goes_on(scanner)).then_some(style)
            };
            let direction = |scanner: &mut Scanner<'_>| {
                scanner.one_of(&DIRECTIONS)?;
                (goes_on(scanner) || scanner.ahead().starts_with("[#") || !is_reversed).then_some(())
            };
            if scanner.run(|c| strokes.contains(&c)).is_some() {
                has_stroke = true;
            } else if !has_stroke && !is_reversed {
                return None;
            } else if let Some(style) = scanner.attempt(style) {
                is_hidden |= style.text.to_ascii_lowercase().contains("hidden");
            } else if scanner.attempt(direction).is_none() {
                break;
            }
        }
        (has_stroke && is_reversed != scanner.eat(">")).then_some(Shaft { is_reversed, is_hidden })
    })
}

/// The name in `===name===`.
pub(super) fn bar(scanner: &mut Scanner<'_>) -> Option<Text> {
    scanner.attempt(|scanner| {
        let signs = |scanner: &mut Scanner<'_>| scanner.run(|c| c == '=').filter(|signs| signs.text.len() > 1);
        signs(scanner)?;
        let name = styling::code(scanner)?;
        signs(scanner).map(|_| name)
    })
}

pub(super) struct Note {
    /// What arrows call a floating note.
    pub name: Option<Text>,
    pub text: Text,
}

/// A note on a node or an arrow, or a floating one.
pub(super) fn note(mut scanner: Scanner<'_>, line: &Text, lines: &mut Lines<'_>) -> Option<Note> {
    scanner.keyword_in(&["note", "floating note"])?;
    let quoted = scanner.quoted();
    let name = if scanner.keyword("as") { Some(styling::code(&mut scanner)?) } else { None };
    scanner.keyword_in(&["left", "right", "top", "bottom"]);
    if scanner.keyword_in(&["on link", "of link"]).is_none() && scanner.keyword("of") {
        scanner.quoted().or_else(|| styling::code(&mut scanner))?;
    }
    let text = quoted.or_else(|| styling::note_text(scanner, line, lines))?;
    Some(Note { name, text: markup::plantuml(&text) })
}
