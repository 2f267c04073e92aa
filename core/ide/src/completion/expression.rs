//! Offers the members, variables and operations that can come next in an expression.

use base::source::FileId;
use ocl::Named;
use syntax::call::is_name_part;

use super::nesting::Nesting;
use super::{Completions, Cursor, Offer, OfferKind, clauses, variables};
use crate::names::Names;
use crate::{Analysis, glossary, spelling};

/// The words that can start an operand, and those that can follow one.
const LEADING: [&str; 6] = ["true", "false", "null", "not", "if", "let"];
const FOLLOWING: [&str; 11] = ["and", "or", "xor", "implies", "div", "mod", "then", "elseif", "else", "endif", "in"];
/// The words of statements after which an operand comes.
const STATEMENTS: [&str; 3] = ["assert", "print", "do"];

impl Cursor<'_> {
    /// `expression` is the expression so far, and `site` all of its site so far.
    pub(super) fn in_expression(&self, expression: &str, site: &str, file: FileId, names: &Names) -> Completions {
        let (nesting, before) = (Nesting::of(expression), expression.trim_end());
        let keywords =
            |words: &[&str]| Vec::from_iter(words.iter().map(|&word| Offer::new(word, OfferKind::Keyword, None)));
        let entries =
            |entries: &'static [glossary::Entry]| entries.iter().map(|it| Offer::of_entry(it, OfferKind::Operation));
        let last = &before[before.trim_end_matches(is_name_part).len()..];
        let is_keyword = last != "endif" && [&LEADING[3..], &FOLLOWING, &STATEMENTS].concat().contains(&last);
        if nesting.quote.is_some()
            || nesting.is_in_comment
            || last == "let"
            || self.typed.starts_with(|c: char| c.is_ascii_digit())
        {
            Completions::default()
        } else if before.ends_with("->") {
            self.offer(entries(glossary::OF_COLLECTIONS))
        } else if before.ends_with('@') {
            self.offer(keywords(&["pre"]))
        } else if takes_type(before) {
            self.types(&names.imports, keywords(&["Integer", "Real", "String", "Boolean"]))
        } else if before.ends_with(|c| is_name_part(c) || ")}'\"".contains(c)) && !is_keyword {
            let starts_line = self.line().trim().is_empty() && self.is_in_ocl();
            self.offer(clauses().filter(|_| starts_line).chain(keywords(&FOLLOWING)))
        } else if before.ends_with('.') || before.ends_with("::") {
            let (mut members, is_static) = self.members(site, file);
            if is_static {
                members.push(Offer {
                    text: "allInstances()".into(),
                    ..Offer::new("allInstances", OfferKind::Operation, None)
                });
            } else if members.is_empty() && self.qualifier().is_some_and(|it| names.variable(it).is_none()) {
                let types = self.types(&names.imports, Vec::new());
                if !types.offers.is_empty() {
                    return types;
                }
            }
            self.offer(members.into_iter().chain(entries(glossary::UNIVERSAL).filter(|_| !is_static)))
        } else {
            let locals = nesting.variables().map(|name| Offer::new(name, OfferKind::Variable, None));
            let mut offers = Vec::from_iter(locals.chain(variables(names).map(|(_, offer)| offer)));
            offers.extend(self.members(site, file).0.into_iter().chain(keywords(&LEADING)));
            if self.typed.starts_with(char::is_uppercase) {
                return self.types(&names.imports, offers);
            }
            Completions { is_partial: self.typed.is_empty(), ..self.offer(offers) }
        }
    }

    /// Those of what the check takes to be the receiver, and whether that is a class.
    fn members(&self, site: &str, file: FileId) -> (Vec<Offer>, bool) {
        let closers = Nesting::of(site).closers();
        // A call with too few arguments would be stale, and its expressions unchecked.
        let more = closers.strip_suffix(')').map_or(closers.clone(), |inner| format!("{inner}, ..)"));
        let mut endings = vec![("", true), (closers.as_str(), true), (&closers, false), (&more, false)];
        endings.dedup();
        let Some((analysis, lookup)) = self.analyse(file, &endings) else { return (Vec::new(), false) };
        let choices = lookup.choices(analysis.types()).into_iter();
        let mut offers = Vec::from_iter(choices.filter_map(|named| self.member(&analysis, named)));
        let mut seen = std::collections::BTreeSet::new();
        offers.retain(|it| {
            seen.insert((
                it.text.clone(),
                it.detail.clone().filter(|_| it.takes_arguments && it.kind == OfferKind::Method),
            ))
        });
        (offers, lookup.is_static())
    }

    fn member(&self, analysis: &Analysis, named: Named) -> Option<Offer> {
        let types = analysis.types();
        let called = |offer: Offer, takes_arguments: bool| Offer {
            text: if takes_arguments { offer.text } else { offer.text + "()" },
            takes_arguments,
            ..offer
        };
        Some(match named {
            Named::Field(id) => Offer::new(
                &types.field(id).name,
                OfferKind::Field,
                Some(spelling::field(types.decl(id.owner), types.field(id))),
            ),
            Named::Method(id) => {
                called(self.method(types.decl(id.owner), types.method(id)).0, !types.method(id).parameters.is_empty())
            }
            Named::Definition(at) => {
                let definition = &analysis.compiled().library.definitions[at];
                let offer = |kind| Offer::new(&definition.name, kind, Some("def".into()));
                definition
                    .parameters
                    .as_ref()
                    .map_or(offer(OfferKind::Field), |all| called(offer(OfferKind::Method), !all.is_empty()))
            }
            Named::Operation(name) => {
                Offer::of_entry(&glossary::find(glossary::OF_SCALARS, name)?, OfferKind::Operation)
            }
            Named::Part(name) => Offer::new(name, OfferKind::Field, None),
        })
    }
}

/// Whether a type follows: in a declaration, or as the argument of an operation that takes one.
fn takes_type(before: &str) -> bool {
    // A package may have been typed already.
    let before = if before.ends_with('.') {
        before.trim_end_matches(|c| is_name_part(c) || c == '.').trim_end()
    } else {
        before
    };
    let operation = before.strip_suffix('(').map(|call| &call[call.trim_end_matches(is_name_part).len()..]);
    let mut entries = glossary::UNIVERSAL.iter().chain(glossary::OF_COLLECTIONS);
    operation.is_some_and(|name| {
        entries.any(|(written, _)| written.strip_prefix(name).is_some_and(|rest| rest.starts_with("(T)")))
    }) || (before.ends_with(':') && !before.ends_with("::"))
}
