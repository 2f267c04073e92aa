//! Compiles sequence diagrams into a [graph] whose paths are the scenarios that they allow.

mod analysis;
mod body;
mod detached;
mod flow;
mod fragment;
pub(crate) mod graph;
mod header;
mod label;
mod message;
mod reference;
pub(crate) mod sketch;

use alloc::collections::{BTreeMap, VecDeque};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use body::{Body, Nature};
use flow::Flow;
use graph::{DiagramId, Kind, Lifelines, Specs, Start};
use label::Head;

use super::Builder;
use super::call::after_word;
use super::directive::Directives;
use crate::diagnostic::Diagnostic;
use crate::model::sequence::{Interaction, Item, Operator};
use crate::model::{self, Models};
use crate::ocl::Scope;
use crate::report::SpecKind;

/// The diagrams that a `ref` can name.
type Catalogue = BTreeMap<String, Vec<DiagramId>>;

pub(super) fn compile(models: &Models, optional: &[bool], builder: &mut Builder) -> Specs {
    let mut drawn = Vec::new();
    for (diagram, &optional) in models.diagrams.iter().zip(optional) {
        if let model::Body::Sequence(interaction) = &diagram.body {
            let directives = Directives::read(diagram, &header::DIRECTIVES, &mut builder.diagnostics);
            drawn.push((diagram, optional, interaction, directives));
        }
    }
    let names: hashbrown::HashSet<&str> = drawn.iter().map(|(.., directives)| directives.name.as_str()).collect();
    let (mut specs, mut catalogue, mut declared) = (Specs::default(), Catalogue::new(), Vec::new());
    for (diagram, optional, interaction, directives) in &drawn {
        let heads: Vec<Head> = interaction.lifelines.iter().map(Head::read).collect();
        let has_checks = |items: &[Item]| label::has_checks(items, &heads, |name| names.contains(name));
        if !has_checks(&interaction.items) {
            let help = "a message is checked if its label is a call, `name(…)`, and its receiver's head names a type";
            if !builder.nothing_to_check(diagram, *optional, "every message is prose", help) {
                continue;
            }
        } else if heads.len() > Lifelines::MOST {
            let message = format!("a diagram can have at most {} lifelines", Lifelines::MOST);
            builder.diagnostics.push(Diagnostic::error(diagram.span, message));
        }
        let spec = builder.add_spec(directives.name.clone(), SpecKind::Sequence, diagram.span);
        let (mut compiled, scope) = header::declare(spec, interaction, &heads, directives, builder);
        let mut checked = interaction.items.chunks(1).filter(|item| has_checks(item));
        if compiled.start == Start::Itself && checked.all(|item| is_neg(&item[0])) {
            compiled.start = Start::Standing;
        }
        catalogue.entry(directives.name.clone()).or_default().push(specs.diagrams.len());
        specs.diagrams.push(compiled);
        declared.push((*interaction, heads, scope));
    }
    for (id, (interaction, heads, scope)) in declared.into_iter().enumerate() {
        let scope = build(id, interaction, &heads, scope, (&mut specs, &catalogue), builder);
        analysis::finish(&mut specs, id, &scope);
    }
    analysis::join(&mut specs, builder);
    specs
}

fn is_neg(item: &Item) -> bool {
    matches!(item, Item::Fragment(group)
        if group.operator == Operator::Group && after_word(&group.operands[0].label, "neg").is_some())
}

/// Adds a diagram's nodes to the graph, and gives the scope with every variable that they declare.
fn build(
    id: DiagramId,
    interaction: &Interaction,
    heads: &[Head],
    scope: Scope,
    (specs, catalogue): (&mut Specs, &Catalogue),
    builder: &mut Builder,
) -> Scope {
    let counts = |specs: &Specs| [specs.nodes.len(), specs.messages.len(), specs.guards.len(), specs.finallys.len()];
    let (before, span) = (counts(specs), builder.spec(scope.spec).span);
    let (diagram, mut flow) = (&mut specs.diagrams[id], Flow::default());
    diagram.nodes.start = before[0];
    flow.bound = diagram.parameters.iter().copied().filter(|&slot| slot < heads.len()).collect();
    let (part, detached, around, above) = (before[0], VecDeque::new(), Vec::new(), None);
    let mut body =
        Body { builder, specs, catalogue, id, interaction, heads, scope, flow, part, detached, around, above };
    body.enclose(Nature::Plain, |body| body.items(&Vec::from_iter(&interaction.items)));
    body.push(Kind::End, span);
    while let Some(next) = body.detached.pop_front() {
        body.detach(next);
    }
    let Body { scope, .. } = body;
    let (after, diagram) = (counts(specs), &mut specs.diagrams[id]);
    [diagram.nodes, diagram.messages, diagram.guards, diagram.finallys] = [0, 1, 2, 3].map(|at| before[at]..after[at]);
    diagram.sketch = sketch::rows(&interaction.items, &builder.files);
    scope
}
