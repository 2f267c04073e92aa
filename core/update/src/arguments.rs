//! Fits the arguments of a label to a method whose parameters have changed.
//!
//! `book(=item)` becomes `book(=item, copies)` for `book(int item, int copies)`. An argument finds its parameter by name,
//! or else by type and order. One that is checked or stored is never dropped.

use base::names::simple_name;
use base::source::{Span, Text};
use base::types::{MethodDecl, TypeRef, ValueKind};
use syntax::call::{Argument, CallLabel, Wanted, find_outside, is_name, is_name_part, split};

use crate::Workshop;
use crate::document::{Document, MACRO, Refusal, part};
use crate::likeness::likeness;

/// How many ways to place the arguments are looked at.
const PLACINGS: usize = 256;

pub(crate) struct Parameter<'a> {
    /// Unless the source is not at hand.
    name: Option<String>,
    ty: &'a TypeRef,
}

/// For each parameter, the argument that it gets.
type Placing = Vec<Option<usize>>;

pub(crate) fn parameters<'a>(class: &str, method: &'a MethodDecl, workshop: &dyn Workshop) -> Vec<Parameter<'a>> {
    let types = Vec::from_iter(method.parameter_names().map(|name| simple_name(name).to_owned()));
    let mut names = workshop.parameter_names(class, &method.name, &types).into_iter().flatten();
    method.parameters.iter().map(|ty| Parameter { name: names.next(), ty }).collect()
}

/// Whether the label allows that many. `m` and `m()` allow any number.
pub(crate) fn allows(label: &CallLabel, count: usize) -> bool {
    let written = label.arguments.len();
    written == 0 || written == count || (label.more && written < count)
}

/// Whether each argument that is a name is that of a parameter, and there is one.
pub(crate) fn names_agree(label: &CallLabel, parameters: &[Parameter<'_>]) -> bool {
    let mut names = label.arguments.iter().filter_map(name_of).peekable();
    names.peek().is_some() && names.all(|name| parameters.iter().any(|it| it.name.as_deref() == Some(name)))
}

/// The type in `int item` or `item: int`, and its place in the argument.
fn type_of(argument: &Argument) -> Option<(usize, &str)> {
    let text = argument.text.as_str();
    if let Some(ty) = &argument.ty {
        return Some((text.len() - ty.text.len(), ty.as_str()));
    }
    let (ty, name) = text.strip_prefix("final ").unwrap_or(text).rsplit_once(' ')?;
    let is_type = ty.starts_with(char::is_alphabetic) && !ty.split('<').next()?.contains(' ') && ty != "new";
    (is_type && is_name(name)).then(|| (text.len() - name.len() - 1 - ty.len(), ty))
}

fn is_type_of(written: &str, ty: &TypeRef) -> bool {
    let erased = written.split('<').next().unwrap_or(written).replace("...", "[]");
    simple_name(&erased) == simple_name(&ty.name) || ty.variable.is_some()
}

fn name_of(argument: &Argument) -> Option<&str> {
    let text = argument.text.as_str().trim_start_matches(['=', '?']).trim();
    let name = match type_of(argument) {
        Some(_) if argument.ty.is_none() => text.rsplit(' ').next()?,
        _ => text.split([':', '=']).next()?.trim().rsplit('.').next()?,
    };
    Some(name).filter(|name| is_name(name) && *name != "_")
}

fn is_checked(argument: &Argument) -> bool {
    argument.slot != Wanted::Any
}

/// How much speaks for giving the argument to the parameter.
fn evidence(argument: &Argument, parameter: &Parameter<'_>) -> i32 {
    let (text, kind) = (argument.text.as_str().trim_start_matches('='), parameter.ty.kind);
    let by_type = match type_of(argument) {
        Some((_, written)) => Some(is_type_of(written, parameter.ty)),
        None if text.starts_with(['"', '\'']) => Some(kind == ValueKind::String),
        None if text.starts_with(char::is_numeric) => Some(matches!(kind, ValueKind::Integer | ValueKind::Real)),
        None if text == "true" || text == "false" => Some(kind == ValueKind::Boolean),
        None => None,
    };
    let by_name = name_of(argument).or(text.strip_prefix('"')).map_or(0, |name| {
        let known = [parameter.name.as_deref().unwrap_or_default(), simple_name(&parameter.ty.name)];
        let is_short_for = |word: &&str| word.to_lowercase().starts_with(&name.to_lowercase());
        match known.map(|word| likeness(name, word)).into_iter().max() {
            _ if known[0] == name => 8,
            Some(alike @ 1..) => 2 + alike as i32,
            _ => 2 * i32::from(known.iter().any(is_short_for)),
        }
    });
    by_name + by_type.map_or(0, i32::from)
}

/// Adds the ways to give the arguments from `next` on to free parameters from `from` on, in their order.
fn extend(rest: &[usize], from: usize, placing: &mut Placing, all: &mut Vec<Placing>) {
    let free = Vec::from_iter((from..placing.len()).filter(|&slot| placing[slot].is_none()));
    let Some((&argument, others)) = rest.split_first().filter(|_| !free.is_empty()) else {
        return all.push(placing.clone());
    };
    for &slot in free.iter().take(1 + free.len().saturating_sub(rest.len())) {
        if all.len() < PLACINGS {
            placing[slot] = Some(argument);
            extend(others, slot + 1, placing, all);
            placing[slot] = None;
        }
    }
    if rest.len() > free.len() && all.len() < PLACINGS {
        extend(others, from, placing, all);
    }
}

/// The best placings. There are several only if they put a checked argument in different places.
fn placings(arguments: &[Argument], parameters: &[Parameter<'_>]) -> Vec<Placing> {
    let mut named: Placing = vec![None; parameters.len()];
    for (slot, parameter) in parameters.iter().enumerate().filter(|(_, it)| it.name.is_some()) {
        named[slot] = arguments.iter().position(|it| name_of(it) == parameter.name.as_deref());
    }
    let rest = Vec::from_iter((0..arguments.len()).filter(|&at| !named.contains(&Some(at))));
    let mut all = Vec::new();
    extend(&rest, 0, &mut named, &mut all);
    let checked =
        |placing: &Placing| Vec::from_iter(placing.iter().map(|it| it.filter(|&at| is_checked(&arguments[at]))));
    all.retain(|placing| {
        checked(placing).iter().flatten().count() == arguments.iter().filter(|it| is_checked(it)).count()
    });
    let merit = |placing: &Placing| -> i32 {
        placing.iter().zip(parameters).filter_map(|(at, parameter)| Some(evidence(&arguments[(*at)?], parameter))).sum()
    };
    let best = all.iter().map(merit).max();
    let mut seen = Vec::new();
    all.retain(|placing| {
        Some(merit(placing)) == best && !seen.contains(&checked(placing)) && {
            seen.push(checked(placing));
            true
        }
    });
    all
}

/// An argument for a new parameter, in the style of the others.
fn word(parameter: &Parameter<'_>, others: &[Argument]) -> String {
    let ty = simple_name(&parameter.ty.name);
    let is_type_name = |it: &Argument| it.text.text.starts_with(char::is_uppercase) && is_name(it.text.as_str());
    let plain = Vec::from_iter(others.iter().filter(|it| !is_checked(it)));
    let all = |has: &dyn Fn(&Argument) -> bool| !plain.is_empty() && plain.iter().all(|it| has(it));
    match parameter.name.as_deref().filter(|name| !name.contains('$')) {
        Some(name) if all(&|it| it.ty.is_some()) => format!("{name}: {ty}"),
        Some(name) if all(&|it| type_of(it).is_some()) => format!("{ty} {name}"),
        Some(name) if !all(&is_type_name) => name.into(),
        _ if ty.chars().all(is_name_part) => ty.into(),
        _ => "_".into(),
    }
}

/// The span between the brackets that follow a method's name.
fn brackets(name: Span, document: &Document<'_>) -> Result<Span, Refusal> {
    let rest = Span { start: name.end, ..document.lines(name) };
    let text = document.files.slice(rest);
    let open = text.find('(').ok_or(MACRO)? + 1;
    Ok(part(rest, open..open + find_outside(&text[open..], ")").ok_or(MACRO)?))
}

/// The span of the label's arguments, and each text for it that fits the parameters best. It has none if they fit already.
pub(crate) fn refit(
    label: &CallLabel,
    name: Span,
    parameters: &[Parameter<'_>],
    document: &Document<'_>,
) -> Result<Option<(Span, Vec<String>)>, Refusal> {
    let arguments = &label.arguments;
    let misfits = |(argument, parameter): (_, &Parameter<'_>)| {
        type_of(argument).is_some_and(|it| !is_type_of(it.1, parameter.ty))
    };
    if allows(label, parameters.len()) && !arguments.iter().zip(parameters).any(misfits) {
        return Ok(None);
    }
    let span = brackets(name, document)?;
    let written = Text::new(document.files.slice(span), span);
    let pieces = split(&written, ",");
    if pieces.len() != arguments.len() + usize::from(label.more) {
        return Err(MACRO);
    }
    let separator = if pieces.len() > 1 && !written.text.contains(", ") { "," } else { ", " };
    let text = |placing: &Placing| {
        let each = placing.iter().zip(parameters).map(|(at, parameter)| {
            // A name that says nothing of its parameter may have belonged to any.
            let is_chance = |&at: &usize| {
                let argument = &arguments[at];
                let is_guess =
                    !is_checked(argument) && name_of(argument).is_some() && evidence(argument, parameter) == 0;
                is_guess && arguments.len() != parameters.len() && parameter.name.is_some()
            };
            let Some(at) = at.filter(|at| !is_chance(at)) else { return word(parameter, arguments) };
            match type_of(&arguments[at]).filter(|it| !is_type_of(it.1, parameter.ty)) {
                Some((_, old)) => pieces[at].text.replacen(old, simple_name(&parameter.ty.name), 1),
                None => pieces[at].text.clone(),
            }
        });
        Vec::from_iter(each).join(separator)
    };
    let all = Vec::from_iter(placings(arguments, parameters).iter().map(text));
    if all.is_empty() { Err("the edit would drop an argument that is checked") } else { Ok(Some((span, all))) }
}

#[cfg(test)]
mod tests {
    use base::source::Files;

    use super::*;

    fn refitted(label: &str, signature: &str) -> Result<Vec<String>, Refusal> {
        let mut files = Files::default();
        let span = Span::new(files.add("a.puml".into(), label.into()), 0..label.len());
        let label = CallLabel::parse(&Text::new(label, span)).expect("a call");
        let declared = Vec::from_iter(signature.split(", ").filter_map(|it| it.split_once(' ')).map(|(ty, name)| {
            (TypeRef::new(ty, if ty == "String" { ValueKind::String } else { ValueKind::Integer }), name)
        }));
        let parameters = Vec::from_iter(declared.iter().map(|(ty, name)| Parameter { name: Some((*name).into()), ty }));
        Ok(refit(&label, label.name.span, &parameters, &Document::new(&files))?.map(|it| it.1).unwrap_or_default())
    }

    #[test]
    fn arguments_keep_their_words_and_their_style() {
        for (label, signature, expected) in [
            ("book(=item)", "int copies, int item", &["copies, =item"][..]),
            ("book(int item)", "int item, String note", &["int item, String note"]),
            ("book(item: int)", "long item", &["item: long"]),
            ("book(Item,Note)", "Item item, Till till, Note note", &["Item,Till,Note"]),
            ("book(item, note)", "String note", &["note"]),
            ("run(\"go\")", "int times, String line", &["times, \"go\""]),
            ("book(=x)", "int item, int copies", &["=x, copies", "item, =x"]),
            ("parse(id, module)", "String line", &["line"]),
            ("find(\"Team 1\")", "int model, String team", &["model, \"Team 1\""]),
            ("charge(cost)", "String tenant, int amount", &["tenant, amount"]),
            ("book(item)", "int item", &[]),
        ] {
            assert_eq!(refitted(label, signature).expect(label), expected);
        }
        assert!(refitted("book(=item, note)", "String note").is_err());
    }
}
