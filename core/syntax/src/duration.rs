//! UML's duration constraints: `{<= 200 ms}`, `{>= 1 s}` and `{0..200 ms}`.

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};

use crate::call::{after, braced};

const UNITS: [(u64, &[&str]); 6] = [
    (1, &["ns", "nanos", "nanosecond", "nanoseconds"]),
    (1_000, &["us", "\u{b5}s", "\u{3bc}s", "micros", "microsecond", "microseconds"]),
    (1_000_000, &["ms", "msec", "millis", "millisecond", "milliseconds"]),
    (1_000_000_000, &["s", "sec", "secs", "second", "seconds"]),
    (60_000_000_000, &["min", "mins", "minute", "minutes"]),
    (3_600_000_000_000, &["h", "hour", "hours"]),
];

/// The help for a bound whose unit is missing or unknown.
pub const KNOWN_UNITS: &str = "the units are ns, us, ms, s, min and h, as in `200 ms`";

/// A constraint as it is written. It has at least one bound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duration {
    pub least: Option<Bound>,
    pub most: Option<Bound>,
    pub span: Span,
}

/// The shortest or the longest time that is allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    pub nanoseconds: u64,
    /// What a finding calls it: `200 ms`.
    pub words: String,
}

/// The nanoseconds in one of a unit.
pub fn unit(word: &str) -> Option<u64> {
    UNITS.iter().find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(word))).map(|&(size, _)| size)
}

/// A time for people to read, in the largest unit up to seconds that leaves a whole part: `2.503 s`.
pub fn show(nanoseconds: u64) -> String {
    let (size, names) = UNITS[..4].iter().rfind(|(size, _)| *size <= nanoseconds).unwrap_or(&UNITS[0]);
    let number = format!("{:.3}", nanoseconds as f64 / *size as f64);
    format!("{} {}", number.trim_end_matches('0').trim_end_matches('.'), names[0])
}

impl Bound {
    /// Reads a number and the word after it.
    pub(crate) fn new(number: &str, unit: &str, span: Span) -> Result<Self, Diagnostic> {
        Amount { number, unit }.bound(span)
    }
}

impl Duration {
    /// Parts a label from the constraint at its end, if it has one.
    pub fn split_off(label: &Text) -> Option<(Text, Result<Self, Diagnostic>)> {
        let open = label.text.rfind('{')?;
        Some((label.slice(0..open).trim(), Self::parse(&after(label, open))?))
    }

    /// Reads `{…}`. It gives `None` for what is not meant as a bound, such as a condition or the multiplicity `{0..*}`.
    pub fn parse(text: &Text) -> Option<Result<Self, Diagnostic>> {
        let (inside, span) = (braced(text)?, text.trim().span);
        let inside = inside.as_str().strip_prefix("duration").unwrap_or(inside.as_str()).trim_start();
        let signed = |signs: &[&str]| signs.iter().find_map(|sign| inside.strip_prefix(sign));
        let (least, most) = match (signed(&["<=", "\u{2264}", "<"]), signed(&[">=", "\u{2265}", ">"])) {
            (Some(most), _) => (None, Some(Amount::parse(most)?)),
            (_, Some(least)) => (Some(Amount::parse(least)?), None),
            _ => {
                let (least, most) = inside.split_once("..")?;
                let (least, most) = (Amount::parse(least)?, most.trim());
                let most = if most == "*" && !least.unit.is_empty() { None } else { Some(Amount::parse(most)?) };
                // In `100..200 ms`, the unit is that of both.
                let unit = most.filter(|_| least.unit.is_empty()).map_or(least.unit, |most| most.unit);
                (Some(Amount { unit, ..least }), most)
            }
        };
        Some(Self::between(least, most, span))
    }

    fn between(least: Option<Amount<'_>>, most: Option<Amount<'_>>, span: Span) -> Result<Self, Diagnostic> {
        let [most, least] = [most, least].map(|amount| amount.map(|amount| amount.bound(span)).transpose());
        match (most?, least?) {
            (Some(most), Some(least)) if most.nanoseconds < least.nanoseconds => {
                Err(Diagnostic::error(span, "this duration's second bound is less than its first"))
            }
            (most, least) => Ok(Self { least, most, span }),
        }
    }
}

/// A number, and the word after it, which may be empty.
#[derive(Clone, Copy)]
struct Amount<'a> {
    number: &'a str,
    unit: &'a str,
}

impl<'a> Amount<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim();
        let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | '_'));
        let (number, unit) = (&text[..text.len() - unit.len()], unit.trim_start());
        let is_amount = number.starts_with(|c: char| c.is_ascii_digit()) && unit.chars().all(char::is_alphabetic);
        is_amount.then_some(Self { number, unit })
    }

    fn bound(self, span: Span) -> Result<Bound, Diagnostic> {
        let Self { number, unit: word } = self;
        let refuse = |message: String, help: &str| Diagnostic::error(span, message).with_help(String::from(help));
        let size = unit(word).ok_or_else(|| match word {
            "" => refuse(format!("the bound `{number}` has no unit of time"), KNOWN_UNITS),
            _ => refuse(format!("`{word}` is no unit of time"), KNOWN_UNITS),
        })?;
        // `1,500` is one and a half to some, and a thousand times that to others.
        let value: f64 = number.replace('_', "").parse().map_err(|_| {
            refuse(format!("`{number}` is no number"), "write a fraction as `1.5`, and thousands as `1500`")
        })?;
        Ok(Bound { nanoseconds: (value * size as f64).round() as u64, words: format!("{number} {word}") })
    }
}

#[cfg(test)]
mod tests {
    use base::source::FileId;

    use super::*;

    fn read(text: &str) -> Option<Result<[Option<u64>; 2], String>> {
        let parsed = Duration::parse(&Text::new(text, Span::new(FileId(0), 0..text.len())))?;
        let bounds = |it: Duration| [it.least, it.most].map(|bound| bound.map(|bound| bound.nanoseconds / 1_000_000));
        Some(parsed.map(bounds).map_err(|error| error.message))
    }

    #[test]
    fn reads_each_way_to_write_a_bound() {
        for text in ["{<= 200 ms}", "{<200ms}", "{ \u{2264} 0.2 s }", "{duration <= 200\u{a0}ms}"] {
            assert_eq!(read(text), Some(Ok([None, Some(200)])), "{text}");
        }
        assert_eq!(read("{100..200 ms}"), Some(Ok([Some(100), Some(200)])));
        assert_eq!(read("{500 ms .. 1.5 s}"), Some(Ok([Some(500), Some(1500)])));
        assert_eq!(read("{1 min..*}"), read("{>= 60 s}"));
        for prose in ["{0..*}", "{x <= 200}", "{<= limit}", "{id}", "{}", "{< 5 per host}"] {
            assert_eq!(read(prose), None, "{prose}");
        }
    }

    #[test]
    fn refuses_a_bound_with_the_cause() {
        for (text, cause) in [
            ("{<= 200}", "`200` has no unit"),
            ("{0..200}", "`200` has no unit"),
            ("{<= 2 fortnights}", "`fortnights` is no unit"),
            ("{<= 1,500 ms}", "`1,500` is no number"),
            ("{2 s..1 s}", "less than its first"),
        ] {
            assert!(read(text).is_some_and(|read| read.is_err_and(|error| error.contains(cause))), "{text}");
        }
    }

    #[test]
    fn shows_a_time_in_a_unit_that_suits_it() {
        assert_eq!([0, 1_500, 200_000_000, 120_000_000_000].map(show), ["0 ns", "1.5 us", "200 ms", "120 s"]);
    }
}
