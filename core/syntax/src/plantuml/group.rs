//! What the title of a `group` says of its contents.
//!
//! PlantUML draws the title where an operator stands, so nobody can tell `group opt [paid]` from `opt paid` in the
//! picture. A title such as `Optional steps` tells a reader as much, and to demand those steps would be a false alarm.

use base::source::Text;

use crate::model::sequence::Operator;
use crate::scanner::{Scanner, is_word};

pub(super) const OPERATORS: [(&str, Operator); 7] = [
    ("alt", Operator::Alt),
    ("opt", Operator::Opt),
    ("loop", Operator::Loop),
    ("break", Operator::Break),
    ("par", Operator::Par),
    ("par2", Operator::Par),
    ("critical", Operator::Critical),
];

/// The words that people use for an operator. An `alt` of one operand may be skipped, like an `opt`.
#[rustfmt::skip]
const PHRASES: [(&[&str], Operator); 4] = [
    (&["optional", "optionally", "maybe"], Operator::Opt),
    (&["alternative", "alternatives", "alternatively", "alternate", "option", "either", "if", "only if", "when",
       "only when", "unless", "else", "otherwise", "in case", "on error", "on failure"], Operator::Alt),
    (&["loops", "looping", "repeat", "repeated", "repeatedly", "for each", "for every", "for all", "while", "until",
       "iterate", "retry"], Operator::Loop),
    (&["parallel", "in parallel", "concurrent", "concurrently"], Operator::Par),
];

/// The operator that `group Title [remark]` stands for, and the label of its first operand.
pub(super) fn read(label: Text) -> (Operator, Text) {
    let (title, remark) = match label.text.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
        Some((title, _)) => {
            (label.slice(0..title.len()).trim(), label.slice(title.len() + 1..label.text.len() - 1).trim())
        }
        None => (label.clone(), label.slice(0..0)),
    };
    let has_guard = remark.text.starts_with('{');
    if let Some((operator, words)) = named(&title) {
        let is_in_brackets = words.text.is_empty() || (has_guard && words.text.starts_with(char::is_alphabetic));
        // `Loop 2` is the second loop, and not one of two rounds.
        let is_numbered = title.text.starts_with('L') && words.text.parse::<u32>().is_ok();
        return match (is_in_brackets, is_numbered) {
            (true, _) => (operator, remark),
            (_, true) => (operator, label),
            _ => (operator, named(&label).map_or(words, |(_, rest)| rest)),
        };
    }
    let is_ours = Scanner::new(&title).keyword_in(&["neg", "finally"]).is_some();
    let aside = title.text.rfind('(').map(|at| title.slice(at + 1..title.text.len())).unwrap_or_default();
    let operator = [&title, &remark, &aside].into_iter().find_map(described).filter(|_| !is_ours);
    match operator {
        Some(operator) if has_guard => (operator, remark),
        // All of it is prose, since `Retry [3]` does not promise three rounds.
        Some(operator) => (operator, label),
        None if has_guard => (Operator::Group, label),
        None => (Operator::Group, title),
    }
}

/// The operator whose own keyword comes first, and the words after it.
fn named(title: &Text) -> Option<(Operator, Text)> {
    let mut scanner = Scanner::new(title);
    let &(_, operator) = OPERATORS.iter().find(|(keyword, _)| scanner.keyword(keyword))?;
    // `Break down the order` is a verb. Read as a `break`, it would forbid what follows the group.
    let is_verb = operator == Operator::Break
        && ({ scanner }.keyword_in(&["down", "up", "apart"]).is_some() || title.text.contains(" into "));
    (!is_verb && !is_compound(scanner)).then_some(())?;
    scanner.one_of(&[":", "- "]);
    Some((operator, scanner.rest()))
}

fn described(words: &Text) -> Option<Operator> {
    let by_keyword = named(words).map(|(operator, _)| operator);
    let mut scanner = Scanner::new(words);
    let by_phrase = PHRASES.iter().find(|(phrases, _)| scanner.keyword_in(phrases).is_some());
    let by_phrase = by_phrase.map(|&(_, operator)| operator).filter(|_| !is_compound(scanner));
    by_phrase.or(by_keyword.filter(|operator| !matches!(operator, Operator::Break | Operator::Critical)))
}

/// The word just read goes on, as in `Opt-in` or `loop.run()`.
fn is_compound(scanner: Scanner<'_>) -> bool {
    scanner.ahead().strip_prefix(['-', '.']).is_some_and(|rest| rest.starts_with(is_word))
}
