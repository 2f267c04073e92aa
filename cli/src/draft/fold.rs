//! Folds sequences into one pattern of loops and alternatives that fits them all.
//!
//! It looks only at which symbol directly follows which, and splits the symbols into groups that never meet, or that
//! always come in one order, or else cuts the sequences into rounds. The idea is that of the inductive process miner.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, PartialEq, Eq)]
pub enum Pattern {
    One(usize),
    Sequence(Vec<Pattern>),
    Alternatives(Vec<Pattern>),
    Optional(Box<Pattern>),
    /// Any number of times.
    Loop(Box<Pattern>),
}

impl Pattern {
    pub fn symbols(&self) -> Vec<usize> {
        match self {
            Self::One(symbol) => vec![*symbol],
            Self::Sequence(parts) | Self::Alternatives(parts) => parts.iter().flat_map(Self::symbols).collect(),
            Self::Optional(part) | Self::Loop(part) => part.symbols(),
        }
    }
}

pub type Log = BTreeSet<Vec<usize>>;

pub fn fold(mut log: Log) -> Pattern {
    if log.remove(&Vec::new()) && !log.is_empty() {
        return match fold(log) {
            repeated @ Pattern::Loop(_) => repeated,
            once => Pattern::Optional(once.into()),
        };
    }
    let symbols: BTreeSet<usize> = log.iter().flatten().copied().collect();
    if log.iter().all(|sequence| sequence.len() == 1) {
        let mut each: Vec<_> = symbols.into_iter().map(Pattern::One).collect();
        return if each.len() > 1 {
            Pattern::Alternatives(each)
        } else {
            each.pop().unwrap_or(Pattern::Sequence(each))
        };
    }
    let later = reachable(&log, &symbols);
    let leads = |from: usize, to: usize| later[&from].contains(&to);
    let apart = groups(&symbols, |a, b| leads(a, b) || leads(b, a));
    if apart.len() > 1 {
        let own =
            |group: &BTreeSet<usize>| log.iter().filter(|sequence| group.contains(&sequence[0])).cloned().collect();
        return Pattern::Alternatives(apart.iter().map(own).map(fold).collect());
    }
    let mut stages = groups(&symbols, |a, b| leads(a, b) == leads(b, a));
    if stages.len() > 1 {
        stages.sort_by_key(|stage| {
            symbols
                .iter()
                .filter(|&&other| !stage.contains(&other) && stage.iter().any(|&own| leads(other, own)))
                .count()
        });
        let part = |stage: &BTreeSet<usize>| {
            log.iter()
                .map(|sequence| sequence.iter().copied().filter(|symbol| stage.contains(symbol)).collect())
                .collect()
        };
        return Pattern::Sequence(stages.iter().map(part).map(fold).collect());
    }
    let firsts: BTreeSet<_> = log.iter().map(|sequence| sequence[0]).collect();
    let lasts: BTreeSet<_> = log.iter().filter_map(|sequence| sequence.last()).collect();
    type Ends<'a> = &'a dyn Fn(&usize, &usize) -> bool;
    let ends_round: [Ends<'_>; 2] = [&|a, b| lasts.contains(a) && firsts.contains(b), &|_, b| firsts.contains(b)];
    let cut = |ends: Ends<'_>| -> Log {
        log.iter().flat_map(|sequence| sequence.chunk_by(|a, b| !ends(a, b))).map(Vec::from).collect()
    };
    let rounds = ends_round.into_iter().map(cut).find(|rounds| *rounds != log).unwrap_or_else(|| cut(&|_, _| true));
    match fold(rounds) {
        repeated @ Pattern::Loop(_) => repeated,
        round => Pattern::Loop(round.into()),
    }
}

/// For each symbol, those that a chain of direct successions leads to.
fn reachable(log: &Log, symbols: &BTreeSet<usize>) -> BTreeMap<usize, BTreeSet<usize>> {
    let pairs: BTreeSet<_> =
        log.iter().flat_map(|sequence| sequence.windows(2)).map(|pair| (pair[0], pair[1])).collect();
    let from = |start| {
        let (mut found, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(at) = open.pop() {
            open.extend(pairs.range((at, 0)..(at + 1, 0)).map(|&(_, next)| next).filter(|&next| found.insert(next)));
        }
        found
    };
    symbols.iter().map(|&symbol| (symbol, from(symbol))).collect()
}

/// The smallest groups that keep related symbols together.
fn groups(symbols: &BTreeSet<usize>, related: impl Fn(usize, usize) -> bool) -> Vec<BTreeSet<usize>> {
    let mut groups = Vec::<BTreeSet<usize>>::new();
    for &symbol in symbols {
        let joined = groups.extract_if(.., |group| group.iter().any(|&other| related(symbol, other)));
        let joined = joined.flatten().chain([symbol]).collect();
        groups.push(joined);
    }
    groups.sort();
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(pattern: &Pattern) -> String {
        let all = |parts: &[Pattern]| parts.iter().map(shown).collect::<Vec<_>>();
        match pattern {
            Pattern::One(symbol) => char::from(*symbol as u8).into(),
            Pattern::Sequence(parts) => all(parts).concat(),
            Pattern::Alternatives(parts) => format!("({})", all(parts).join("|")),
            Pattern::Optional(part) => format!("[{}]", shown(part)),
            Pattern::Loop(part) => format!("{{{}}}", shown(part)),
        }
    }

    #[test]
    fn finds_loops_options_and_alternatives() {
        for (log, expected) in [
            (&["cab"][..], "cab"),
            (&["abd", "acd"], "a(b|c)d"),
            (&["ad", "abcd"], "a[b][c]d"),
            (&["abcbcd", "abcd"], "a{bc}d"),
            (&["abcbbcd"], "a{{b}c}d"),
            (&["ab", "ba"], "{(a|b)}"),
            (&["", "aa"], "{a}"),
            (&[""], ""),
        ] {
            let log = log.iter().map(|word| word.bytes().map(usize::from).collect()).collect();
            assert_eq!(shown(&fold(log)), expected);
        }
    }
}
