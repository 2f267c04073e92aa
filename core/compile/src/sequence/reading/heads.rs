//! Finds the class that each lifeline stands for.
//!
//! A head such as `"Order\nService" as svc <<Bean>>` can be spelt `OrderService`, `Order`, `Service`, `Svc` or `Bean`,
//! and several classes may have each name. A class of the program that the head names outright is meant, whatever the
//! arrows say, since it may have lost the drawn methods. Any other class must have one of them: a library has many
//! a `Client` and `Server` that the diagram is not about.

use std::cmp::Reverse;

use base::names::{Imports, Rank, dotted};
use base::source::Text;
use base::types::Origin;
use syntax::call::{after, is_name, is_name_part, is_type};
use syntax::model::sequence::Lifeline;

use super::classes::{Class, Classes};
use super::wording::Wording;

/// How many lines of a head are tried one by one.
const LINES: usize = 8;

/// `role: Type`. An outsider has no type: an actor, a head that is prose, or a name that is no class.
#[derive(Clone, Default)]
pub struct Head {
    pub role: Option<Text>,
    pub ty: Option<Text>,
    /// The import under which `ty` means the class that was chosen for it, where it would mean another without.
    pub import: Option<String>,
}

/// A way to read a head as a type's name.
pub(super) struct Spelling {
    pub ty: Text,
    /// The head says so outright.
    is_direct: bool,
}

/// A class that a lifeline may stand for.
pub(super) struct Choice<'a> {
    pub class: Class<'a>,
    ty: Text,
    /// How many of the arrows to the lifeline name a method of the class.
    pub evidence: usize,
    /// The least is the best.
    merit: (u8, Reverse<usize>, usize, Option<Rank>),
    /// The name means this class by the notation's own rules.
    pub is_usual: bool,
    /// The diagram spells out its package.
    pub is_certain: bool,
}

impl Head {
    /// Reads `role: Type`, `:Type` or `Type`, and nothing else.
    pub fn plain(lifeline: &Lifeline) -> Self {
        let (role, ty) = split_role(&lifeline.head);
        let generic = ty.text.find('<').filter(|_| ty.text.ends_with('>'));
        let ty = ty.slice(0..generic.unwrap_or(ty.text.len())).trim();
        if role.as_ref().is_some_and(|role| !is_name(role.as_str())) || !is_type(ty.as_str()) {
            return Self::default();
        }
        Self { role, ty: Some(ty).filter(|_| !lifeline.is_actor), import: None }
    }

    pub(super) fn of(lifeline: &Lifeline, choice: &Choice<'_>) -> Self {
        let role = split_role(&lifeline.head).0.filter(|role| is_name(role.as_str()));
        // For `Map.Entry` it is `Map` that is imported.
        let (qualified, written) = (dotted(choice.class.name()), dotted(choice.ty.as_str()));
        let nested = written.find('.').map_or(0, |at| written.len() - at);
        let import = (!choice.is_usual).then(|| qualified[..qualified.len() - nested].into());
        Self { role, ty: Some(choice.ty.clone()), import }
    }

    pub fn is_pattern(&self) -> bool {
        self.ty.as_ref().is_some_and(|ty| ty.text.contains(['*', '@']))
    }
}

fn split_role(head: &Text) -> (Option<Text>, Text) {
    let head = head.trim();
    let colon = head.text.find(':').filter(|&at| !head.text[at..].starts_with("::"));
    let role = colon.map(|at| head.slice(0..at).trim()).filter(|role| !role.text.is_empty());
    (role, after(&head, colon.map_or(0, |at| at + 1)))
}

/// The likeliest first.
pub(super) fn spellings(lifeline: &Lifeline) -> Vec<Spelling> {
    let (plain, mut all) = (Head::plain(lifeline), Vec::<Spelling>::new());
    if lifeline.is_actor || plain.is_pattern() {
        return all;
    }
    let shown = split_role(&lifeline.head).1;
    // `{Name}Controller` is a blank to fill in.
    if shown.text.split('}').skip(1).any(|rest| rest.starts_with(is_name_part)) {
        return all;
    }
    let mut add = |text: &str, is_direct| {
        if is_type(text) && !text.contains(['*', '@']) && all.iter().all(|known| known.ty.text != text) {
            let at = shown.text.find(text).map_or(shown.span, |at| shown.span_of(at..at + text.len()));
            all.push(Spelling { ty: Text::new(text, at), is_direct });
        }
    };
    let cleaned = without_remarks(shown.as_str());
    let lines: Vec<&str> = cleaned.lines().map(str::trim).filter(|line| !line.is_empty()).take(LINES).collect();
    let words: Vec<&str> = lines.iter().flat_map(|line| line.split_whitespace()).collect();
    let is_class_like = |word: &str| is_type(word) && word.contains(char::is_uppercase);
    add(&lines.concat(), true);
    let named: Vec<&str> = lines.iter().copied().filter(|line| is_class_like(line)).collect();
    named.iter().for_each(|line| add(line, named.len() == 1));
    let is_role = lines.len() == 1 && lines[0].starts_with(char::is_lowercase);
    lifeline.stereotypes.iter().for_each(|stereotype| add(without_remarks(stereotype.as_str()).trim(), is_role));
    add(&words.iter().map(|word| capitalised(word)).collect::<String>(), false);
    if let [only] = words.iter().copied().filter(|word| is_class_like(word)).collect::<Vec<_>>()[..] {
        // `Ledger instance`, `Primary_Ledger` and `Ledger2`.
        [
            only,
            only.rsplit('_').next().unwrap_or(only),
            only.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_'),
        ]
        .into_iter()
        .for_each(|name| add(name, false));
    }
    if let [word] = words[..] {
        // `UI` for `Ui`.
        add(&capitalised(&word.to_lowercase()), false);
    }
    if is_class_like(&lifeline.alias) && lifeline.alias.starts_with(char::is_uppercase) {
        add(&lifeline.alias, false);
    }
    all
}

/// The text without what is in brackets, annotations, `.java`, and Java's words for kinds of type.
fn without_remarks(text: &str) -> String {
    let (mut depth, mut outside) = (0usize, String::new());
    for c in text.chars() {
        match c {
            '(' | '[' | '{' | '<' | '\u{ab}' | '\u{ff08}' => depth += 1,
            ')' | ']' | '}' | '>' | '\u{bb}' | '\u{ff09}' => depth = depth.saturating_sub(1),
            _ if depth == 0 => outside.push(c),
            _ => {}
        }
    }
    let is_remark = |word: &str| word.starts_with('@') || ["class", "interface", "abstract", "enum"].contains(&word);
    let line = |line: &str| {
        let words = line.split_whitespace().filter(|word| !is_remark(word) && word.contains(is_name_part));
        Vec::from_iter(words.map(|word| word.trim_end_matches(".java").trim_end_matches(".class"))).join(" ")
    };
    Vec::from_iter(outside.lines().map(line)).join("\n")
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The classes that have the best claim to a lifeline, given the labels of the arrows to it.
pub(super) fn choices<'a>(
    spellings: &[Spelling],
    received: &[&Wording],
    imports: &Imports,
    classes: &Classes<'a>,
) -> Vec<Choice<'a>> {
    let mut all = Vec::new();
    for (order, spelling) in spellings.iter().enumerate() {
        let named = classes.named(spelling.ty.as_str(), imports);
        let best = named.iter().filter_map(|(_, rank)| *rank).min();
        let rivals = named.iter().filter(|(_, rank)| *rank == best).count();
        for (class, rank) in named {
            let is_own = class.origin() == Origin::Program;
            let fits = |wording: &&&Wording| {
                wording.candidates().iter().any(|call| class.knows(call)) || (wording.says_create && is_own)
            };
            let evidence = received.iter().filter(fits).count();
            let is_certain = spelling.is_direct && rank.is_some_and(|rank| rank <= Rank::ImportedPackage);
            let tier = match rank {
                _ if is_certain => 0,
                Some(Rank::Implicit) if spelling.is_direct && evidence > 0 => 1,
                Some(_) if spelling.is_direct && is_own => 1,
                Some(_) if evidence > 0 => 2,
                None if evidence > 0 && spelling.is_direct => 3,
                Some(_) if spelling.is_direct => 4,
                _ => continue,
            };
            // An import is an order, so only its rank counts.
            let merit = (tier, Reverse(if is_certain { 0 } else { evidence }), order, rank);
            let is_usual = rank.is_some() && rank == best && rivals == 1;
            all.push(Choice { class, ty: spelling.ty.clone(), evidence, merit, is_usual, is_certain });
        }
    }
    let best = all.iter().map(|choice| choice.merit).min();
    all.retain(|choice| Some(choice.merit) == best);
    all
}

/// Of equally good classes, the one whose package is nearest to those of the diagram's other classes. If that does
/// not tell either, the name is left as it is, and a run says that it is ambiguous.
pub(super) fn nearest<'a>(mut choices: Vec<Choice<'a>>, others: &[&str]) -> Option<Choice<'a>> {
    let shared = |choice: &Choice<'_>| {
        let common = |other: &&str| {
            choice.class.name().split(['.', '$']).zip(other.split(['.', '$'])).take_while(|(a, b)| a == b).count()
        };
        others.iter().map(common).max()
    };
    let best = choices.iter().map(shared).max();
    choices.retain(|choice| Some(shared(choice)) == best);
    let is_tie = choices.len() > 1;
    choices.into_iter().next().map(|choice| Choice { is_usual: choice.is_usual || is_tie, ..choice })
}
