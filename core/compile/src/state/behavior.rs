//! Compiles a machine's variables, guards, effects and invariants.

use base::diagnostic::Diagnostic;
use base::names::SpecId;
use base::source::{Span, Text};
use hashbrown::HashMap;
use ocl::{Block, Expr, Scope, Type};
use syntax::call::{Outcome, Wanted};
use syntax::expression::{Parser, TokenKind};

use super::chart::{Cause, Chart, Guard, VertexId, VertexKind};
use super::draft::Draft;
use super::generation::condition;
use super::label::{Label, Meaning};
use super::machine::Role;
use crate::Builder;
use crate::directive::Directives;

/// The roles, then every variable, so that an expression sees one wherever it is first set. Also the initial values,
/// and the variables that only an assignment declares.
pub(super) fn declare(
    draft: &Draft,
    roles: &[Role],
    directives: &Directives,
    spec: SpecId,
    builder: &mut Builder,
) -> (Scope, Vec<(ocl::Slot, Expr)>, Vec<Text>) {
    let mut scope = Scope::new(spec, directives.imports.clone());
    scope.trusts_queries = base::source::is_bundled(builder.files.name(builder.specs[spec.0 as usize].span.file));
    if let [only] = roles {
        scope.context = Some(only.ty);
        let slot = scope.declare_self();
        scope.alias(&only.name, slot);
    } else {
        roles.iter().for_each(|role| _ = scope.declare(&role.name, Some(Type::Class(role.ty))));
    }
    let (nesting, mut initial_values) = (builder.limits.nesting, Vec::new());
    for variable in &directives.variables {
        let name = &variable.name;
        if scope.slot(name.as_str()).is_some_and(|slot| slot < roles.len()) {
            builder.diagnostics.push(Diagnostic::error(name.span, format!("`{}` is a role already", name.text)));
        }
        let ty = variable
            .ty
            .as_ref()
            .and_then(|ty| ocl::parse_type(ty, nesting).map_err(|fault| builder.diagnostics.push(fault)).ok());
        let ty = ty.map(|ty| ocl::compile_type(&ty, &scope, builder.unit()));
        let initial = variable.initial.as_ref().and_then(|text| expression(text, &scope, builder));
        let slot = scope.declare(name.as_str(), ty);
        initial_values.extend(initial.map(|initial| (slot, initial)));
    }
    let calls = draft.labels.iter().flat_map(|label| &label.calls).map(|(call, _)| call);
    let slots = calls.flat_map(|call| {
        let result = if let Some(Outcome::Returns(slot)) = &call.outcome { Some(slot) } else { None };
        call.arguments.iter().map(|argument| &argument.slot).chain(result)
    });
    let stored = slots.filter_map(|slot| if let Wanted::Store(name) = slot { Some(name.as_str()) } else { None });
    let actions = draft.entries.iter().chain(&draft.exits).map(|(_, text)| text);
    let effects = draft.labels.iter().filter_map(|label| label.effect.as_ref());
    for name in stored {
        if scope.slot(name).is_none() {
            scope.declare(name, None);
        }
    }
    let mut undeclared = Vec::new();
    for name in actions.chain(effects).flat_map(|text| assigned(text, nesting)) {
        if scope.slot(name.as_str()).is_none() {
            scope.declare(name.as_str(), None);
            undeclared.push(name);
        }
    }
    (scope, initial_values, undeclared)
}

/// The names that stand before `:=`.
pub(super) fn assigned(text: &Text, nesting: usize) -> Vec<Text> {
    let (mut parser, mut names) = (Parser::new(text, nesting), Vec::new());
    while !parser.at_end() {
        let token = parser.advance();
        names.extend((token.kind == TokenKind::Word && parser.at(":=")).then(|| Text::new(token.text, token.span)));
    }
    names
}

pub(super) fn expression(text: &Text, scope: &Scope, builder: &mut Builder) -> Option<Expr> {
    let syntax =
        ocl::parse_expression(text, builder.limits.nesting).map_err(|fault| builder.diagnostics.push(fault)).ok()?;
    ocl::compile(&syntax, scope, builder.unit())
}

pub(super) fn compile(draft: &mut Draft, roles: usize, scope: &mut Scope, builder: &mut Builder) {
    let Draft { chart, labels, invariants, entries, exits, prose, is_field, .. } = draft;
    let mut action = |text: &Text, builder: &mut Builder| action(text, roles, scope, prose, builder);
    for (state, text) in entries {
        chart.vertices[*state].entry.extend(action(text, builder));
    }
    for (state, text) in exits {
        chart.vertices[*state].exit.extend(action(text, builder));
    }
    for (transition, label) in chart.transitions.iter_mut().zip(&*labels) {
        transition.effect = label.effect.as_ref().and_then(|text| action(text, builder));
    }
    for (state, text) in invariants {
        chart.vertices[*state].invariants.extend(condition(text, scope, builder));
    }
    let contested = contested(chart, labels);
    for (transition, label) in chart.transitions.iter_mut().zip(&*labels) {
        let Some(guard) = &label.guard else { continue };
        let is_contested = || names(label).any(|name| contested.get(&(transition.from, name)) == Some(&None));
        let before = builder.diagnostics.len();
        transition.guard = match &guard.meaning {
            Meaning::Else => Guard::Else,
            Meaning::Test(syntax) => {
                ocl::compile_condition(syntax, scope, builder.unit()).map_or(Guard::None, Guard::Test)
            }
            Meaning::Prose if is_contested() => Guard::Undecidable(guard.text.span),
            Meaning::Prose => Guard::None,
        };
        for fault in builder.diagnostics[before..].iter_mut().filter(|it| *is_field && it.is_error()) {
            let message = "this guard is not OCL, so it is prose and is not checked";
            *fault = Diagnostic::unchecked(guard.text.span, message).with_help(fault.message.clone());
        }
    }
    for id in 0..chart.vertices.len() {
        let mut automatic = chart.vertices[id].outgoing.clone();
        automatic.retain(|&transition| chart.transitions[transition].cause == Cause::Automatic);
        automatic.sort_by_key(|&transition| chart.transitions[transition].guard.rank());
        chart.vertices[id].automatic = automatic;
    }
}

/// The methods that a label names, or one empty name if it has no trigger.
fn names(label: &Label) -> impl Iterator<Item = &str> {
    label.calls.iter().map(|(call, _)| call.name.as_str()).chain(label.calls.is_empty().then_some(""))
}

/// By source and method, the one target that its transitions lead to, or `None` if there are several.
fn contested<'a>(chart: &Chart, labels: &'a [Label]) -> HashMap<(VertexId, &'a str), Option<VertexId>> {
    let mut targets = HashMap::new();
    for (transition, label) in chart.transitions.iter().zip(labels) {
        for name in names(label).filter(|_| chart.vertices[transition.from].kind != VertexKind::Fork) {
            targets.entry((transition.from, name)).or_insert(Some(transition.to)).take_if(|to| *to != transition.to);
        }
    }
    targets
}

/// An action that does not even begin like a statement, such as `log the error`, is prose.
fn action(text: &Text, roles: usize, scope: &mut Scope, prose: &mut Vec<Span>, builder: &mut Builder) -> Option<Block> {
    let nesting = builder.limits.nesting;
    let statements = ocl::parse_statements(text, nesting).map_err(|fault| {
        let first = Parser::new(text, nesting);
        if text.text.contains(":=") || ["assert", "let"].iter().any(|word| first.at(word)) {
            return builder.diagnostics.push(fault);
        }
        prose.push(text.span);
        let help = String::from("a statement is `x := …`, `let`, `if`, `for`, `assert`, `print`, `signal` or `stop`");
        builder
            .diagnostics
            .push(Diagnostic::warning(text.span, "this action is prose, and is not run").with_help(help));
    });
    let block = ocl::compile_block(&statements.ok()?, scope, builder.unit())?;
    if let Some(&role) = block.writes().iter().find(|&&slot| slot < roles) {
        builder
            .diagnostics
            .push(Diagnostic::error(text.span, format!("the role `{}` cannot be assigned", scope.name(role))));
    }
    Some(block)
}
