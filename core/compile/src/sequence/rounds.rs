//! A loop's rounds: how many its label allows, and which messages begin one.

use std::collections::BTreeSet;
use std::ops::Range;

use base::source::Text;
use syntax::call::after;

use super::graph::{DiagramId, Kind, Lifelines, MessageId, NodeId, Specs};

const NUMBERS: [&str; 11] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
/// What a number may be followed by, if it counts rounds and not seconds or bytes.
const ROUNDS: [&str; 12] =
    ["times", "time", "x", "attempts", "attempt", "tries", "try", "retries", "retry", "rounds", "iterations", "loops"];
const AT_MOST: [&[&str]; 8] = [
    &["at", "most"],
    &["up", "to"],
    &["max"],
    &["maximum"],
    &["max", "of"],
    &["maximum", "of"],
    &["no", "more", "than"],
    &["not", "more", "than"],
];

/// The least and most rounds of a loop, and the rest of its label. `None` if it is prose.
pub(super) fn bounds(label: &Text) -> Option<(u32, Option<u32>, Text)> {
    let end = label.text.find('{').map_or(label.text.len(), |at| label.text[..at].trim_end_matches('[').len());
    let text = label.text[..end].trim().trim_matches(['(', ')', '[', ']']);
    let (least, most) = in_figures(text).or_else(|| in_words(text))?;
    Some((least, most, after(label, end)))
}

/// `3`, `1, 3`, `2..*` or `3 times`.
fn in_figures(text: &str) -> Option<(u32, Option<u32>)> {
    let numbers = text.strip_suffix("times").or_else(|| text.strip_suffix("time")).unwrap_or(text);
    let (least, most) = numbers.split_once(',').or_else(|| numbers.split_once("..")).unwrap_or((numbers, numbers));
    let most = if most.trim() == "*" { None } else { Some(most.trim().parse().ok()?) };
    Some((least.trim().parse().ok()?, most))
}

/// An upper bound may stand anywhere, as in `until it works, max 3 attempts`. A lower one must be all that the label
/// says, since `at least twice unless it fails` is none.
fn in_words(text: &str) -> Option<(u32, Option<u32>)> {
    let text = text.to_lowercase().replace("twice", "2 times").replace("once", "1 times");
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '.').map(|word| word.trim_matches('.'));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    // Three retries come after a first try.
    let first_try = u32::from(words.iter().any(|word| word.starts_with("retr")));
    let whole = words.strip_prefix(&["repeat"]).unwrap_or(&words);
    let whole = whole.split_last().filter(|(last, _)| ROUNDS.contains(last)).map_or(whole, |(_, rest)| rest);
    let (least, most) = match *whole {
        ["at", "least", least] | ["min" | "minimum", least] => (count(least)?, None),
        ["exactly", both] => (count(both)?, Some(count(both)?)),
        ["between", least, "and", most] | ["at", "least", least, "and", "at", "most", most] => {
            (count(least)?, Some(count(most)?))
        }
        [least, "to", most] if least != "up" && words.len() > 3 => (count(least)?, Some(count(most)?)),
        _ => (0, Some((0..words.len()).find_map(|at| upper_bound(&words[..at], words[at], &words[at + 1..]))?)),
    };
    Some((least, most.map(|most| most.saturating_add(first_try))))
}

fn upper_bound(before: &[&str], number: &str, behind: &[&str]) -> Option<u32> {
    let is_rounds = |word: &&str| ROUNDS.contains(word);
    let rest = behind.split_first().filter(|(noun, _)| is_rounds(noun)).map(|(_, rest)| rest);
    let named = before.split_last().filter(|(noun, _)| is_rounds(noun)).map_or(before, |(_, rest)| rest);
    let is_bound = AT_MOST.iter().any(|words| named.ends_with(words) || rest == Some(words));
    let is_of_each = rest.is_some_and(|rest| rest.iter().any(|word| ["per", "each", "every", "a"].contains(word)));
    let counts_rounds = rest.is_some() || behind.is_empty() || number.ends_with('x');
    count(number).filter(|_| is_bound && counts_rounds && !is_of_each)
}

fn count(word: &str) -> Option<u32> {
    word.trim_end_matches('x')
        .parse()
        .ok()
        .or_else(|| (0..).zip(NUMBERS).find(|(_, name)| *name == word).map(|it| it.0))
}

/// Says of a diagram's messages which begin a round, and which may meet another object in each.
pub(super) fn mark_messages(specs: &mut Specs, id: DiagramId) {
    // An outer loop comes before those inside it.
    for head in specs.diagrams[id].nodes.clone() {
        let Kind::Loop(repeat) = &specs.nodes[head].kind else { continue };
        let openers = first_calls(specs, repeat.body.to..repeat.end);
        for &opener in &openers {
            let message = &mut specs.messages[opener];
            message.marks_round = openers.len() == 1 && message.opens.is_none();
            message.opens = Some(head);
        }
    }
    let messages = &mut specs.messages[specs.diagrams[id].messages.clone()];
    let lasting = messages.iter().filter(|it| !it.is_in_loop).fold(Lifelines::NONE, |all, it| all | it.ends());
    for message in messages.iter_mut().filter(|message| lasting.has(message.to)) {
        message.may_move_on = std::mem::take(&mut message.rebinds);
    }
}

fn first_calls(specs: &Specs, nodes: Range<NodeId>) -> Vec<MessageId> {
    let (mut first, mut seen, mut work) = (Vec::new(), BTreeSet::new(), vec![nodes.start]);
    while let Some(node) = work.pop() {
        match specs.nodes[node].kind {
            Kind::Call(message) => first.push(message),
            Kind::Ref(_) => {}
            Kind::Neg => work.extend(Some(specs.nodes[node].next).filter(|next| nodes.contains(next))),
            _ => work.extend(specs.successors(node).into_iter().filter(|it| nodes.contains(it) && seen.insert(*it))),
        }
    }
    first.sort_unstable();
    first.dedup();
    first
}

#[cfg(test)]
mod tests {
    use super::in_words;

    #[test]
    fn reads_a_bound_in_words_only_if_it_counts_rounds() {
        for label in ["at most 3 times", "Up to three attempts", "max 3", "until ok, max. 3x", "3 tries max"] {
            assert_eq!(in_words(label), Some((0, Some(3))), "{label}");
        }
        assert_eq!(in_words("max retries: 3"), Some((0, Some(4))));
        assert_eq!(in_words("at least twice"), Some((2, None)));
        assert_eq!(in_words("1 to 3 times"), Some((1, Some(3))));
        for label in ["up to 30 s", "max 1.5", "max 3 times per host", "at least once unless empty", "1 to 3"] {
            assert_eq!(in_words(label), None, "{label}");
        }
    }
}
