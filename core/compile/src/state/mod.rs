//! Compiles a state diagram into a [`Machine`].

mod behavior;
mod chart;
mod context;
mod coverage;
mod draft;
mod field;
mod fork;
pub mod generation;
mod label;
mod lint;
mod machine;
mod mention;
mod prospect;
mod route;
mod stay;
mod trigger;

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::names::SpecId;
use base::source::{Span, Text};
use report::{Severity, SpecKind};
use syntax::call::{CallLabel, is_type};
use syntax::model::{Body, Diagram, state as model};

use self::draft::Draft;
use self::generation::Generation;
use self::prospect::Prospects;
use super::Builder;
use super::directive::Directives;

pub use chart::{Cause, Chart, Guard, RegionId, Transition, TransitionId, Vertex, VertexId, VertexKind};
pub use field::{StateField, StateNames, Unbound};
pub use machine::{Code, Exempt, Machine, Mentions, Roles, Trigger, TriggerId, bits};
pub use mention::{Index, Source};

/// The compiled specs of this kind.
#[derive(Debug, Default)]
pub struct Specs(pub Vec<Machine>, pub Vec<Unbound>);

/// `optional` says for each diagram whether it may have nothing to check.
pub(crate) fn compile(diagrams: &[Diagram], optional: &[bool], builder: &mut Builder) -> Specs {
    let mut unbound = Vec::new();
    let machines = diagrams.iter().zip(optional).filter_map(|(diagram, &optional)| match &diagram.body {
        Body::State(drawn) => machine(diagram, drawn, optional, &mut unbound, builder),
        _ => None,
    });
    Specs(machines.collect(), unbound)
}

/// The calls that a label has as its triggers.
pub fn calls_in(label: &Text) -> Vec<CallLabel> {
    let label = label::Label::read(label, Limits::default().nesting, &mut Vec::new());
    label.calls.into_iter().map(|(call, _)| call).collect()
}

/// Gives `None` for a diagram that has errors or nothing to check.
fn machine(
    diagram: &Diagram,
    drawn: &model::Machine,
    optional: bool,
    unbound: &mut Vec<Unbound>,
    builder: &mut Builder,
) -> Option<Machine> {
    let before = builder.diagnostics.len();
    let directives = Directives::read(diagram, &mut builder.diagnostics);
    let (nesting, mut remarks) = (builder.limits.nesting, Vec::new());
    let field = StateField::read(drawn, &directives, &mut builder.diagnostics);
    let mut draft = Draft::new(drawn, &directives, nesting, &mut remarks);
    fork::add_waiting_states(&mut draft);
    fork::add_regions(&mut draft.chart);
    if (0..draft.chart.vertices.len()).any(|vertex| draft.chart.lineage(vertex).nth(nesting + 1).is_some()) {
        let message = format!("forks are nested deeper than the limit `nesting` ({nesting})");
        builder.diagnostics.push(Diagnostic::error(diagram.span, message));
        return None;
    }
    remarks.extend(lint::check(&draft, diagram.span, &builder.files));

    let context = directives.all("context").next();
    let has_checks = !draft.checked.is_empty()
        || !draft.invariants.is_empty()
        || !draft.durations.is_empty()
        || draft.is_field
        || directives.all("must-end-in").next().is_some();
    let (cause, help) = match context {
        Some(_) => (
            "the machine has only prose",
            "a trigger is a call, as in `Open --> Closed : close()`; or name the state's field with `seqwatch: state-is`",
        ),
        None => ("the machine has no `context`", "name the watched type in a comment: `seqwatch: context Type`"),
    };
    let context = context.filter(|_| has_checks);
    if context.is_none() {
        if !builder.nothing_to_check(diagram, optional, cause, help) {
            return None;
        }
        // It is only a drawing, so nothing in it can go wrong in a run.
        remarks.iter_mut().for_each(|remark| remark.severity = Severity::Warning);
    }
    let spec = builder.add_spec(directives.name.clone(), SpecKind::State, diagram.span);
    let machine = context.and_then(|context| assemble(&mut draft, context, field, &directives, spec, builder));
    if let Some(context) = directives.all("context").next().filter(|it| !draft.is_field && is_type(it.as_str())) {
        let name = builder.names.intern(context.as_str(), &directives.imports, spec, context.span);
        unbound.push(Unbound { context: name, span: context.span, states: StateNames::new(drawn) });
    }
    builder.diagnostics.append(&mut remarks);
    draft.prose.sort();
    draft.checked.sort();
    // A transition whose guard is prose is in both lists.
    let is_apart = |prose: &&Span| {
        let above = draft.checked
            [..draft.checked.partition_point(|checked| (checked.file, checked.start) <= (prose.file, prose.start))]
            .last();
        above.is_none_or(|checked| checked.file != prose.file || checked.end < prose.end)
    };
    let spec = builder.spec(spec);
    spec.drawn = draft.prose.iter().filter(is_apart).count();
    draft.checked.into_iter().for_each(|span| spec.check(span));
    spec.prose = draft.prose;
    machine.filter(|_| !builder.diagnostics[before..].iter().any(Diagnostic::is_error))
}

fn assemble(
    draft: &mut Draft,
    context: &Text,
    field: Option<StateField>,
    directives: &Directives,
    spec: SpecId,
    builder: &mut Builder,
) -> Option<Machine> {
    let roles = context::roles(context, directives, spec, builder)?;
    if let Some(field) = field.as_ref().filter(|_| roles.len() > 1) {
        let message = "`state-is` is about one object, and this context has several";
        builder.diagnostics.push(Diagnostic::error(field.span, message));
        return None;
    }
    stay::compile(draft, builder);
    let (mut scope, initial_values, undeclared) = behavior::declare(draft, &roles, directives, spec, builder);
    behavior::compile(draft, roles.len(), &mut scope, builder);
    let mut chart = std::mem::take(&mut draft.chart);
    let memories = chart.finish();
    let must_end = context::mark_ends(&mut chart, directives, &mut builder.diagnostics);
    coverage::number(&mut chart, draft, spec, builder);

    let (triggers, mut mentions) = trigger::compile(&chart, &draft.labels, &roles, &scope, builder);
    let creators = triggers.iter().filter(|trigger| trigger.creates);
    let mut created: Vec<Roles> = creators.map(|trigger| mentions[trigger.mention].roles).collect();
    let is_for_every_object = !chart.initials().any(|initial| chart.vertices[initial].rests);
    if is_for_every_object && roles.len() > 1 {
        let message = "a machine over several objects needs a trigger on its initial transition";
        let help = String::from("that call creates an instance, as in `[*] --> Valid : c.iterator() returns ?i`");
        builder.diagnostics.push(Diagnostic::error(context.span, message).with_help(help));
    }
    created.extend(is_for_every_object.then_some(1));
    let ordinary =
        triggers.iter().filter(|trigger| !trigger.creates).fold(0, |all, trigger| all | 1 << trigger.mention);
    let mut machine = Machine {
        spec,
        slots: scope.slot_count(),
        variables: (0..scope.slot_count()).map(|slot| scope.name(slot).into()).collect(),
        indexes: mention::plan_indexes(&mut mentions, ordinary, created.into_iter()),
        has_prose: chart.transitions.iter().any(|transition| transition.cause == Cause::Prose),
        words: draft.labels.iter().flat_map(|label| label.words.iter().cloned()).collect(),
        exempt: context::exempt(directives, spec, builder),
        generation: Generation::read(directives, &scope, builder),
        prospects: Prospects::default(),
        is_plain: false,
        reads_objects: false,
        changing: Vec::new(),
        undeclared,
        field,
        is_timed: chart.vertices.iter().any(|state| !state.durations.is_empty()),
        chart,
        roles,
        initial_values,
        memories,
        triggers,
        mentions,
        is_for_every_object,
        must_end,
        may_be_kept: directives.all("unless-kept").next().is_some(),
        is_bundled: base::source::is_bundled(builder.files.name(context.span.file)),
    };
    let later: Vec<bool> =
        machine.code().filter(|&(_, at_creation)| !at_creation).map(|(code, _)| code.asks_host()).collect();
    (machine.is_plain, machine.reads_objects) = (later.is_empty(), later.contains(&true));
    for id in 0..machine.triggers.len() {
        machine.triggers[id].is_bare = machine.is_bare(&machine.triggers[id]);
    }
    machine.changing = machine.changing_slots();
    builder.diagnostics.extend(lint::early_choices(&machine).filter(|_| !draft.is_field));
    machine.prospects = Prospects::new(&machine);
    Some(machine)
}
