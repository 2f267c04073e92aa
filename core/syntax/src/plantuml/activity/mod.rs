//! PlantUML's activity diagrams in the current syntax, which is written as nested blocks.

mod action;
mod blocks;
pub(super) mod legacy;
mod statement;

use self::blocks::Blocks;
use self::statement::Statement;
use super::{link, styling};
use crate::lines::Lines;
use crate::model::activity::Activity;
use crate::scanner::Scanner;

const KEYWORDS: [&str; 13] = [
    "start",
    "stop",
    "else",
    "elseif",
    "endif",
    "while",
    "endwhile",
    "repeat",
    "switch",
    "endswitch",
    "fork",
    "split",
    "partition",
];

/// Gives `None` if there is not one node.
pub(super) fn read(lines: &mut Lines<'_>, nesting: usize) -> Option<Activity> {
    let mut blocks = Blocks::new(nesting);
    while let Some(line) = lines.next() {
        if styling::skip(line, lines) || link::note(Scanner::new(line), line, lines).is_some() {
            continue;
        }
        match Statement::parse(line, lines) {
            Some(statement) if statement.opens_block() && blocks.is_full() => lines.give_up(blocks.abandon(line.span)),
            Some(statement) => lines.check(blocks.add(statement, line.span)),
            None => lines.reject(line, "a PlantUML activity diagram", &KEYWORDS),
        }
    }
    Some(blocks.finish(&mut lines.diagnostics)).filter(|activity| !activity.nodes.is_empty())
}
