//! The values that one parameter may take: read from the command line, drawn at random, and made simpler.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use explore::Literal;
use fastrand::Rng;

/// The longest string that may be asked for.
const LONGEST: usize = 100_000;

const PRINTABLE: RangeInclusive<char> = ' '..='~';

#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    Integers(RangeInclusive<i64>),
    Reals(RangeInclusive<f64>),
    Characters(RangeInclusive<char>),
    /// Their lengths and their characters.
    Strings(RangeInclusive<usize>, RangeInclusive<char>),
    /// The simplest first.
    Choice(Vec<Literal>),
}

impl Domain {
    /// Every value of a Java type that has a literal.
    pub fn of_type(name: &str) -> Option<Self> {
        let bits = |bits: u32| Self::Integers(i64::MIN >> (64 - bits)..=i64::MAX >> (64 - bits));
        Some(match name.strip_prefix("java.lang.").unwrap_or(name) {
            "byte" | "Byte" => bits(8),
            "short" | "Short" => bits(16),
            "int" | "Integer" => bits(32),
            "long" | "Long" => bits(64),
            "float" | "Float" | "double" | "Double" => Self::Reals(-1e9..=1e9),
            "char" | "Character" => Self::Characters(PRINTABLE),
            "string" | "String" | "CharSequence" => Self::Strings(0..=12, PRINTABLE),
            "boolean" | "Boolean" => Self::Choice(vec![Literal::Bool(false), Literal::Bool(true)]),
            _ => return None,
        })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let forms = "values are written `1..9`, `0.0..1.0`, `'a'..'z'`, `{1, 'x', RED}`, `string(0..8)`, or as a type";
        Self::read(text.trim()).with_context(|| format!("cannot read the values `{text}` ({forms})"))
    }

    fn read(text: &str) -> Result<Self> {
        if let Some(whole) = Self::of_type(text) {
            return Ok(whole);
        }
        if let Some(list) = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            let values: Vec<Literal> = split(list, ",").into_iter().map(value).collect::<Result<_>>()?;
            ensure!(!values.is_empty(), "there are none");
            return Ok(Self::Choice(values));
        }
        if let Some(parts) = text.strip_prefix("string(").and_then(|rest| rest.strip_suffix(')')) {
            let parts: Vec<Self> = split(parts, ",").into_iter().map(Self::read).collect::<Result<_>>()?;
            let (lengths, characters) = match &parts[..] {
                [Self::Integers(lengths)] => (lengths, PRINTABLE),
                [Self::Integers(lengths), Self::Characters(characters)] => (lengths, characters.clone()),
                _ => bail!("a string takes a range of lengths, and then perhaps one of characters"),
            };
            ensure!(*lengths.start() >= 0 && *lengths.end() <= LONGEST as i64, "a length is from 0 to {LONGEST}");
            return Ok(Self::Strings(*lengths.start() as usize..=*lengths.end() as usize, characters));
        }
        let ends: Vec<Literal> = split(text, "..").into_iter().map(value).collect::<Result<_>>()?;
        let (domain, is_empty) = match &ends[..] {
            [_] => (Self::Choice(ends), false),
            &[Literal::Int(low), Literal::Int(high)] => (Self::Integers(low..=high), low > high),
            [low, high] => match (real(low).zip(real(high)), character(low).zip(character(high))) {
                (Some((low, high)), _) => (Self::Reals(low..=high), low > high),
                (_, Some((low, high))) => (Self::Characters(low..=high), low > high),
                _ => bail!("a range is of numbers or of characters"),
            },
            _ => bail!("a range has two ends"),
        };
        ensure!(!is_empty, "the range is empty");
        Ok(domain)
    }

    /// Faults gather at the ends of a range and around zero, so those come up often.
    pub fn sample(&self, random: &mut Rng) -> Literal {
        match self {
            Self::Integers(range) => {
                let (low, high) = (*range.start(), *range.end());
                let reach = 1 << random.u32(0..12);
                let offset = random.i64(-reach..=reach);
                let near = match random.u8(0..10) {
                    0 => low.saturating_add(random.i64(0..2)),
                    1 => high.saturating_sub(random.i64(0..2)),
                    2..7 => 0.clamp(low, high).saturating_add(offset),
                    _ => random.i64(range.clone()),
                };
                Literal::Int(if range.contains(&near) { near } else { random.i64(range.clone()) })
            }
            Self::Reals(range) => {
                let (low, high, share) = (*range.start(), *range.end(), random.f64());
                let near = match random.u8(0..10) {
                    0 => low,
                    1 => high,
                    2 => f64::from(random.i8(-2..=2)),
                    3..6 => (share - 0.5) * 10f64.powi(random.i32(0..4)),
                    _ => f64::NAN,
                };
                let anywhere = (low * (1.0 - share) + high * share).clamp(low, high);
                Literal::Real(if range.contains(&near) { near } else { anywhere })
            }
            Self::Characters(range) => Literal::Text(random.char(range.clone()).into()),
            Self::Strings(lengths, characters) => {
                let length = random.usize(lengths.clone());
                Literal::Text((0..length).map(|_| random.char(characters.clone())).collect())
            }
            Self::Choice(values) => values[random.usize(0..values.len())].clone(),
        }
    }

    /// Values of the domain that are simpler than this one, the simplest first.
    pub fn simpler(&self, value: &Literal) -> Vec<Literal> {
        let mut simpler = match (self, value) {
            (Self::Integers(range), &Literal::Int(value)) => {
                let gap = i128::from(value) - i128::from(0.clamp(*range.start(), *range.end()));
                let steps = std::iter::successors(Some(gap), |step| Some(step / 2)).take_while(|&step| step != 0);
                steps.map(|step| Literal::Int((i128::from(value) - step) as i64)).collect()
            }
            (Self::Reals(range), &Literal::Real(value)) => {
                let least = 0f64.clamp(*range.start(), *range.end());
                let whole = (0..48).map(|halvings| (value - (value - least) / 2f64.powi(halvings)).trunc());
                let rounded = [10.0, 100.0, 1000.0].map(|scale| (value * scale).round() / scale);
                let rank = |real: f64| (real.to_string().split('.').nth(1).map_or(0, str::len), (real - least).abs());
                let all = [least].into_iter().chain(whole).chain(rounded);
                all.filter(|&it| range.contains(&it) && rank(it) < rank(value)).map(Literal::Real).collect()
            }
            (Self::Characters(range), _) => vec![Literal::Text(plainest(range).into())],
            (Self::Strings(lengths, range), Literal::Text(text)) => {
                let text: Vec<char> = text.chars().collect();
                let shorter = without_runs(text.len()).map(|run| [&text[..run.start], &text[run.end..]].concat());
                let plainer = (0..text.len()).map(|at| [&text[..at], &[plainest(range)], &text[at + 1..]].concat());
                let all = shorter.filter(|it| it.len() >= *lengths.start()).take(200).chain(plainer.take(200));
                all.map(|text| Literal::Text(String::from_iter(text))).collect()
            }
            (Self::Choice(values), _) if values.contains(value) => {
                values.iter().take_while(|&it| it != value).cloned().collect()
            }
            _ => Vec::new(),
        };
        simpler.retain(|other| other != value);
        simpler.dedup();
        simpler
    }

    /// Reads a cell of a data file as a value of this kind, inside the range or not.
    pub fn cell(&self, text: &str) -> Option<Literal> {
        match self {
            Self::Integers(_) => text.trim().parse().ok().map(Literal::Int),
            Self::Reals(_) => text.trim().parse().ok().map(Literal::Real),
            Self::Characters(_) => (text.chars().count() == 1).then(|| Literal::Text(text.into())),
            Self::Strings(..) => Some(Literal::Text(text.into())),
            Self::Choice(values) => values.iter().find(|&it| word(it) == text.trim()).cloned(),
        }
    }

    /// Values that show what kinds the domain holds, and how far it reaches.
    pub fn extremes(&self) -> Vec<Literal> {
        match self {
            Self::Integers(range) => vec![Literal::Int(*range.start()), Literal::Int(*range.end())],
            Self::Reals(range) => vec![Literal::Real(*range.start())],
            Self::Characters(range) => vec![Literal::Text((*range.end()).into())],
            Self::Strings(..) => vec![Literal::Text(String::new())],
            Self::Choice(values) => values.clone(),
        }
    }
}

/// The value as one word of a command line, or one cell of a data file.
pub fn word(value: &Literal) -> String {
    match value {
        Literal::Text(text) => text.clone(),
        Literal::Constant(name) => name.rsplit('.').next().unwrap_or(name).into(),
        other => other.to_string(),
    }
}

/// The runs of items to try leaving out of a list, the longest first.
pub fn without_runs(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let sizes =
        std::iter::successors(Some(length), |&size| Some(if size > 4 { size / 2 } else { size.saturating_sub(1) }));
    sizes.take_while(|&size| size > 0).flat_map(move |size| {
        (0..=length - size).step_by(if size > 4 { size } else { 1 }).map(move |start| start..start + size)
    })
}

fn plainest(range: &RangeInclusive<char>) -> char {
    if range.contains(&'a') { 'a' } else { *range.start() }
}

fn real(value: &Literal) -> Option<f64> {
    match *value {
        Literal::Int(value) => Some(value as f64),
        Literal::Real(value) => Some(value),
        _ => None,
    }
}

fn character(value: &Literal) -> Option<char> {
    if let Literal::Text(text) = value { text.parse().ok() } else { None }
}

/// A bare word is a constant of an enumeration, or for a program just that word.
fn value(text: &str) -> Result<Literal> {
    let quoted = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    let is_name =
        text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    if let Some(inner) = quoted('\'').or(quoted('"')) {
        Ok(Literal::Text(inner.into()))
    } else if let Ok(truth) = text.parse() {
        Ok(Literal::Bool(truth))
    } else if is_name {
        Ok(if text == "null" { Literal::Null } else { Literal::Constant(text.into()) })
    } else if text.contains(['.', 'e']) {
        text.parse().ok().filter(|real: &f64| real.is_finite()).map(Literal::Real).context("it is not a number")
    } else {
        Ok(Literal::Int(text.parse()?))
    }
}

/// The trimmed parts between the separators that stand outside brackets and quotes. Blank text has none.
pub fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth, mut quote) = (Vec::new(), 0, 0, None);
    for (at, c) in text.char_indices() {
        match c {
            _ if quote.is_some() => quote = quote.filter(|&open| open != c),
            '\'' | '"' => quote = Some(c),
            '(' | '{' => depth += 1,
            ')' | '}' => depth -= 1,
            _ if depth == 0 && at >= start && text[at..].starts_with(separator) => {
                parts.push(text[start..at].trim());
                start = at + separator.len();
            }
            _ => {}
        }
    }
    parts.extend(Some(text[start..].trim()).filter(|last| start > 0 || !last.is_empty()));
    parts
}
