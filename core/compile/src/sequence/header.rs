//! What a diagram declares: lifelines, parameters, variables and ignored calls.

use base::diagnostic::Diagnostic;
use base::names::SpecId;
use base::nearest::suggest;
use base::source::Text;
use ocl::{Expr, Scope, Slot, Type};
use syntax::call::{self, CallLabel, Outcome, is_name, split};

use super::graph::{Diagram, Ignored, Lifeline, Lifelines, Start};
use super::label::flatten;
use super::reading::{Head, Interaction, Item, Meaning};
use crate::directive::{Directives, Variable, declarations};
use crate::{Builder, Signature};

/// A diagram without its body, and the names that its expressions see.
pub(super) fn declare(
    spec: SpecId,
    interaction: &Interaction,
    heads: &[Head],
    directives: &Directives,
    builder: &mut Builder,
) -> (Diagram, Scope) {
    let mut scope = Scope::new(spec, directives.imports.clone());
    let lifelines = lifelines(interaction, heads, &mut scope, builder);
    let border = scope.declare("[", None);
    let mut parameters = Vec::new();
    for text in directives.all("params") {
        for parameter in declarations(text, &mut builder.diagnostics) {
            if let Some(initial) = &parameter.initial {
                builder.diagnostics.push(Diagnostic::error(initial.span, "a parameter has no default value"));
            }
            let lifeline = scope.slot(parameter.name.as_str()).filter(|&slot| slot < border);
            parameters.push(lifeline.unwrap_or_else(|| variable(&parameter, &mut scope, builder)));
        }
    }
    let mut initial = Vec::new();
    for declared in &directives.variables {
        let value = declared.initial.as_ref().and_then(|text| expression(text, &scope, builder));
        let slot = variable(declared, &mut scope, builder);
        initial.extend(value.map(|value| (slot, value)));
    }
    for name in stored(interaction) {
        if scope.slot(name.as_str()).is_none() {
            scope.declare(name.as_str(), None);
        }
    }
    let positions: Vec<Slot> = (0..lifelines.len()).filter(|&id| interaction.lifelines[id].by_position).collect();
    let entries = directives.all("ignore").flat_map(|text| split(text, ","));
    let ignored = entries.filter_map(|entry| ignored(&entry, &lifelines, builder)).collect();
    let start = if parameters.is_empty() && positions.is_empty() { Start::Itself } else { Start::OnDemand };
    let diagram = Diagram {
        spec,
        start,
        is_example: false,
        may_be_example: false,
        origin: base::types::Origin::Platform,
        when: None,
        stale: Vec::new(),
        unread: Vec::new(),
        lifelines,
        variables: Vec::new(),
        border,
        initial,
        parameters,
        positions,
        result: None,
        ignored,
        loops: 0,
        nodes: 0..0,
        messages: 0..0,
        guards: 0..0,
        finallys: 0..0,
        constraints: 0..0,
        uses: Vec::new(),
        first: Vec::new(),
        sketch: Vec::new(),
    };
    (diagram, scope)
}

pub(super) fn expression(text: &Text, scope: &Scope, builder: &mut Builder) -> Option<Expr> {
    let syntax = ocl::parse_expression(text, builder.limits.nesting).map_err(|error| builder.diagnostics.push(error));
    ocl::compile(&syntax.ok()?, scope, builder.unit())
}

fn lifelines(interaction: &Interaction, heads: &[Head], scope: &mut Scope, builder: &mut Builder) -> Vec<Lifeline> {
    let mut lifelines = Vec::new();
    for (drawn, head) in interaction.lifelines.iter().zip(heads) {
        let imports = head.import.as_ref().map_or(scope.imports.clone(), |import| scope.imports.with(import));
        let ty = head.ty.as_ref().map(|ty| builder.names.intern(ty.as_str(), &imports, scope.spec, ty.span));
        let role = head.role.as_ref().map_or(&drawn.alias, |role| &role.text).clone();
        let is_taken = scope.slot(&role).is_some();
        if let (true, Some(role)) = (is_taken, &head.role) {
            let message = format!("two lifelines have the role `{}`, and expressions see the first", role.text);
            builder.diagnostics.push(Diagnostic::warning(role.span, message));
        }
        // In `Clock.now()`, the name is the class even if a lifeline has no other.
        let is_visible = is_name(&role) && !is_taken && head.ty.as_ref().is_none_or(|ty| ty.text != role);
        let class = ty.filter(|&ty| !builder.names.get(ty).is_pattern()).map(Type::Class);
        scope.declare(if is_visible { &role } else { "[" }, class);
        lifelines.push(Lifeline { role, ty });
    }
    lifelines
}

fn variable(declared: &Variable, scope: &mut Scope, builder: &mut Builder) -> Slot {
    let Variable { name, ty, .. } = declared;
    if scope.slot(name.as_str()).is_some() {
        let message = format!("`{}` is already a role or a parameter", name.text);
        builder.diagnostics.push(Diagnostic::error(name.span, message));
    }
    let syntax = ty.as_ref().map(|ty| ocl::parse_type(ty, builder.limits.nesting));
    let syntax = syntax.and_then(|parsed| parsed.map_err(|error| builder.diagnostics.push(error)).ok());
    let ty = syntax.map(|syntax| ocl::compile_type(&syntax, scope, builder.unit()));
    scope.declare(name.as_str(), ty)
}

/// The names after `?`. They are declared ahead, so that a loop's guard can read what its body stores.
fn stored(interaction: &Interaction) -> Vec<Text> {
    let mut slots = Vec::new();
    for item in flatten(&interaction.items) {
        let (call, outcome) = match item {
            Item::Message(message) => match &message.meaning {
                Meaning::Call(call) => (Some(call.label.clone()), None),
                _ => (None, Outcome::parse(&message.label)),
            },
            Item::Ref { label, .. } => (CallLabel::parse(label), None),
            _ => continue,
        };
        let (arguments, outcome) = call.map_or((Vec::new(), outcome), |call| (call.arguments, call.outcome));
        slots.extend(arguments.into_iter().map(|argument| argument.slot));
        if let Some(Outcome::Returns(slot)) = outcome {
            slots.push(slot);
        }
    }
    slots.into_iter().filter_map(|slot| if let call::Wanted::Store(name) = slot { Some(name) } else { None }).collect()
}

fn ignored(entry: &Text, lifelines: &[Lifeline], builder: &mut Builder) -> Option<Ignored> {
    let is_plain = |call: &CallLabel| {
        call.outcome.is_none() && call.arguments.iter().all(|argument| argument.slot == call::Wanted::Any)
    };
    let Some((role, call)) =
        CallLabel::parse(entry).filter(is_plain).and_then(|call| Some((call.qualifier.clone()?, call)))
    else {
        let help = String::from("as in `ignore tx.active(), log._(..)`");
        let error = Diagnostic::error(entry.span, "`ignore` takes calls on roles, without `=`, `?` or an outcome");
        builder.diagnostics.push(error.with_help(help));
        return None;
    };
    let typed = || lifelines.iter().enumerate().filter(|(_, lifeline)| lifeline.ty.is_some());
    let receivers: Lifelines = typed().filter(|(_, lifeline)| lifeline.role == role.text).map(|(id, _)| id).collect();
    if receivers == Lifelines::NONE {
        let help = suggest(role.as_str(), typed().map(|(_, lifeline)| lifeline.role.as_str()));
        builder
            .diagnostics
            .push(Diagnostic::error(role.span, format!("there is no role `{}`", role.text)).with_help(help));
    }
    Some(Ignored { receivers, signature: Signature::drawn(&call) })
}
