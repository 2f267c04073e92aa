//! Finds the field that holds the state of a state diagram, by the constants of its enum.

use compile::Compiled;
use compile::state::StateNames;
use seqwatch_core::Program;
use seqwatch_host::java_source::{JavaSources, Type};
use syntax::model::{Body, Diagram};

/// A state diagram that has no directive but its name.
pub struct Match {
    pub name: String,
    pub file: String,
    /// Each `Type.field` that fits it best.
    pub fields: Vec<String>,
}

pub fn name_of(diagram: &Diagram) -> String {
    diagram.directive("name").map_or(diagram.name.clone(), |name| name.text)
}

/// The diagrams without a `context` whose states match an enum.
pub fn matches(program: &Program, sources: &JavaSources) -> Vec<Match> {
    let Compiled { drawings, files, .. } = Compiled::of(program);
    let diagrams = drawings.iter().flat_map(|drawings| &drawings.models.diagrams);
    let unbound = diagrams.filter(|it| it.directive("context").is_none());
    let matched = unbound.filter_map(|diagram| {
        let Body::State(machine) = &diagram.body else { return None };
        let (name, file) = (name_of(diagram), files.name(diagram.span.file).into());
        Some(Match { fields: fields(&StateNames::new(machine), &name, sources), name, file })
    });
    matched.filter(|it| !it.fields.is_empty()).collect()
}

/// In percent, how many of the states and constants together are both. A stale diagram lacks a few.
fn agreement(states: &StateNames, ty: &Type) -> usize {
    let shared = ty.constants.iter().filter(|constant| states.find(constant).is_some()).count();
    if shared < 2 { 0 } else { 100 * shared / (states.all().len() + ty.constants.len() - shared) }
}

fn fields(states: &StateNames, diagram: &str, sources: &JavaSources) -> Vec<String> {
    const LEAST: usize = 60;
    let own = || sources.0.iter().filter(|ty| !ty.is_test);
    let mut all = Vec::new();
    for (kind, agreement) in own().map(|ty| (ty, agreement(states, ty))).filter(|it| it.1 >= LEAST) {
        for holder in own() {
            // An entity's events and views have its state too, but the enum or the diagram is named after the entity.
            let word = holder.simple_name().to_lowercase();
            let names = [&kind.name, diagram].map(|name| name.to_lowercase().contains(&word));
            let merit =
                (agreement, names.iter().filter(|&&it| it).count(), names.contains(&true).then_some(word.len()));
            let typed =
                holder.fields.iter().filter(|field| field.ty == kind.simple_name() && is_meant(kind, holder, sources));
            all.extend(typed.map(|field| (merit, format!("{}.{}", holder.qualified(), field.name))));
        }
    }
    let best = all.iter().map(|it| it.0).max();
    all.into_iter().filter(|it| Some(it.0) == best).map(|it| it.1).collect()
}

/// Whether the enum is the nearest of its name to the class: inside it, or else in its package.
fn is_meant(kind: &Type, holder: &Type, sources: &JavaSources) -> bool {
    let nearness = |ty: &Type| {
        let is_beside = ty.package == holder.package;
        (is_beside && ty.name.starts_with(&format!("{}.", holder.name)), is_beside && !ty.name.contains('.'))
    };
    sources.0.iter().filter(|ty| ty.simple_name() == kind.simple_name()).all(|other| nearness(other) <= nearness(kind))
}
