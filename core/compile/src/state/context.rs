//! Reads the directives that say which objects a machine watches, and how they must end.

use base::diagnostic::Diagnostic;
use base::names::SpecId;
use base::nearest::suggest;
use base::source::{Span, Text};
use syntax::call::{is_name, is_type, split};

use super::chart::{Chart, Vertex, VertexKind};
use super::machine::{Exempt, Role};
use crate::Builder;
use crate::directive::{Directives, declarations};

/// What can still happen to an instance is worked out for every subset of its objects.
const MOST_ROLES: usize = 6;

pub(super) fn roles(context: &Text, directives: &Directives, spec: SpecId, builder: &mut Builder) -> Option<Vec<Role>> {
    if let Some(second) = directives.all("context").nth(1) {
        let help = String::from("a machine over several objects is written `context c: Collection, i: Iterator`");
        builder.diagnostics.push(Diagnostic::error(second.span, "the machine already has a `context`").with_help(help));
    }
    let declared: Vec<(String, Option<Text>)> = if is_type(context.as_str()) {
        [("self".into(), Some(context.clone()))].into()
    } else {
        let roles = declarations(context, &mut builder.diagnostics).into_iter();
        roles.map(|role| (role.name.text, role.ty.filter(|_| role.initial.is_none()))).collect()
    };
    if declared.len() > MOST_ROLES {
        let message = format!("a machine can watch at most {MOST_ROLES} objects together");
        builder.diagnostics.push(Diagnostic::error(context.span, message));
        return None;
    }
    let mut roles = Vec::new();
    for (name, ty) in declared {
        let erased = ty.map(|ty| ty.slice(0..ty.text.find('<').unwrap_or(ty.text.len())));
        let Some(ty) = erased.filter(|ty| is_type(ty.as_str())) else {
            builder
                .diagnostics
                .push(Diagnostic::error(context.span, "a context is `Type`, or `role: Type, role: Type`"));
            return None;
        };
        let ty = builder.names.intern(ty.as_str(), &directives.imports, spec, ty.span);
        roles.push(Role { name, ty, identity: None });
    }
    for text in directives.all("identify") {
        let words: Vec<&str> = text.text.split_whitespace().collect();
        match (&words[..], roles.iter_mut().find(|role| Some(&role.name.as_str()) == words.first())) {
            (&[_, "by", field], Some(role)) if is_name(field) => role.identity = Some(field.into()),
            _ => builder
                .diagnostics
                .push(Diagnostic::error(text.span, "write `identify role by field`, for a role of the context")),
        }
    }
    (!roles.is_empty()).then_some(roles)
}

pub(super) fn exempt(directives: &Directives, spec: SpecId, builder: &mut Builder) -> Vec<Exempt> {
    let mut callers = Vec::new();
    for ty in directives.all("exempt").flat_map(|list| split(list, ",")) {
        if ty.text == "libraries" {
            callers.push(Exempt::Libraries);
        } else if is_type(ty.as_str()) {
            callers.push(Exempt::Type(builder.names.intern(ty.as_str(), &directives.imports, spec, ty.span)));
        } else {
            builder.diagnostics.push(Diagnostic::error(ty.span, "`exempt` takes types, with commas between them"));
        }
    }
    callers
}

/// Marks the states that `must-end-in` names, and gives its place.
pub(super) fn mark_ends(chart: &mut Chart, directives: &Directives, diagnostics: &mut Vec<Diagnostic>) -> Option<Span> {
    for name in directives.all("must-end-in").flat_map(|list| split(list, ",")) {
        let can_end = |vertex: &Vertex| vertex.is_drawn && matches!(vertex.kind, VertexKind::State | VertexKind::Final);
        let wanted = name.text.trim_matches('"');
        let Some(state) = chart.vertices.iter().position(|vertex| can_end(vertex) && vertex.name == wanted) else {
            let known = chart.vertices.iter().filter(|vertex| can_end(vertex)).map(|vertex| vertex.name.as_str());
            let message = format!("there is no state `{wanted}`");
            diagnostics.push(Diagnostic::error(name.span, message).with_help(suggest(wanted, known)));
            continue;
        };
        chart.vertices[state].is_end = true;
        let around: Vec<_> = chart.lineage(state).map(|around| chart.vertices[around].region).collect();
        around.into_iter().for_each(|region| chart.regions[region].has_end = true);
    }
    directives.all("must-end-in").next().map(|text| text.span)
}
