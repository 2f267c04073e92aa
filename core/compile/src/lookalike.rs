//! Finds prose that looks like a check: a bound on time, or on a loop's rounds.

use base::diagnostic::Diagnostic;
use base::source::Text;

const UNITS: [&str; 16] = [
    "ns",
    "us",
    "\u{b5}s",
    "ms",
    "msec",
    "millis",
    "milliseconds",
    "s",
    "sec",
    "secs",
    "second",
    "seconds",
    "min",
    "minute",
    "minutes",
    "h",
];
const LIMITS: [&str; 14] = [
    "within", "under", "most", "least", "max", "maximum", "minimum", "timeout", "deadline", "after", "than", "up",
    "exactly", "limit",
];
const COUNTS: [&str; 7] = ["times", "attempts", "tries", "retries", "rounds", "iterations", "x"];
const NUMBERS: [&str; 8] = ["once", "twice", "one", "two", "three", "four", "five", "ten"];

/// Warns of `{<= 200 ms}` or `within 2 s`. A time that bounds nothing, as in `sleeps 5 s`, is only prose.
pub(crate) fn duration(text: &Text) -> Option<Diagnostic> {
    let (mut has_time, mut follows_number) = (false, false);
    for word in words(text.as_str()) {
        let unit = word.trim_start_matches(|c: char| c.is_ascii_digit());
        has_time |= (follows_number || unit.len() < word.len()) && is_among(unit, &UNITS);
        follows_number = unit.is_empty();
    }
    let is_bound = text.text.contains(['{', '<', '\u{2264}', '\u{2265}'])
        || text.text.contains(">=")
        || words(text.as_str()).any(|word| is_among(word, &LIMITS));
    (has_time && is_bound).then(|| {
        let help = String::from(
            "a bound stands in braces at the end of a call's or a return's label, or in a state: `{<= 200 ms}`",
        );
        Diagnostic::unchecked(text.span, "this duration is not checked").with_help(help)
    })
}

/// Warns of `loop at most 3 times per host`, which is no bound on the rounds of the loop.
pub(crate) fn loop_bound(label: &Text) -> Option<Diagnostic> {
    let is_number =
        |word: &str| word.trim_matches('x').starts_with(|c: char| c.is_ascii_digit()) || is_among(word, &NUMBERS);
    let is_bound = |word: &str| is_among(word, &LIMITS) || is_among(word, &COUNTS) || is_among(word, &NUMBERS[..2]);
    let is_bounded = words(label.as_str()).any(is_number) && words(label.as_str()).any(is_bound);
    duration(label).or(is_bounded.then(|| {
        Diagnostic::unchecked(label.span, "this bound is in words, so it is not checked")
            .with_help(String::from("write the least and the most rounds as numbers: `loop 0, 3`"))
    }))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}
