//! Compiles sequence diagrams into a [graph] whose paths are the scenarios that they allow.

mod analysis;
mod body;
mod detached;
mod durations;
mod example;
mod flow;
mod fragment;
pub mod graph;
mod header;
mod label;
mod message;
mod reading;
mod reference;
mod rounds;
pub mod sketch;

use std::collections::{BTreeMap, VecDeque};

use base::diagnostic::Diagnostic;
use base::table::Survey;
use ocl::Scope;
use report::{Code, Mode, SpecKind};
use syntax::model::{self, Models};

pub use self::reading::script;

use self::body::{Body, Nature};
use self::flow::Flow;
use self::graph::{DiagramId, Kind, Lifelines, Specs, Start};
use self::reading::{Classes, Reading, Trust};
use super::directive::Directives;
use super::{Builder, Provenance};

/// The diagrams that a `ref` can name.
type Catalogue = BTreeMap<String, Vec<DiagramId>>;

/// A diagram whose header is compiled.
struct Declared<'a> {
    drawn: &'a model::sequence::Interaction,
    directives: &'a Directives,
    reading: Reading,
    durations: durations::Written,
    is_optional: bool,
    is_plain: bool,
}

pub(super) fn compile(models: &Models, provenances: &[Provenance], survey: &Survey, builder: &mut Builder) -> Specs {
    let (first_diagnostic, mut drawn) = (builder.diagnostics.len(), Vec::new());
    for (diagram, &provenance) in models.diagrams.iter().zip(provenances) {
        if let model::Body::Sequence(interaction) = &diagram.body {
            let directives = Directives::read(diagram, &mut builder.diagnostics);
            drawn.push((diagram, provenance, interaction, directives));
        }
    }
    let names: hashbrown::HashSet<&str> = drawn.iter().map(|(.., directives)| directives.name.as_str()).collect();
    let (mut specs, mut catalogue, mut declared) = (Specs::default(), Catalogue::new(), Vec::new());
    let classes = Classes::new(survey, builder.names.platform);
    for (diagram, provenance, interaction, directives) in &drawn {
        let is_optional = provenance.is_in_folder && diagram.directives.is_empty();
        let (bare, durations) = durations::take(interaction);
        let mut reading =
            reading::read(&bare, directives, &classes, Trust { is_optional, has_every_class: builder.lenient });
        let has_checks = |items: &[reading::Item]| label::has_checks(items, |name| names.contains(name));
        let mut nothing_to_check = None;
        if !has_checks(&reading.interaction.items) {
            let (cause, help) = why_all_is_prose(&reading, survey);
            if reading.may_have_calls && !builder.lenient {
                nothing_to_check = Some(builder.lack_of_checks(diagram, provenance.is_in_folder, cause, help));
            } else if !builder.nothing_to_check(diagram, provenance.is_in_folder, cause, help) {
                continue;
            }
            reading.heads.iter_mut().for_each(|head| head.ty = None);
        } else if reading.heads.len() > Lifelines::MOST {
            let message = format!("a diagram can have at most {} lifelines", Lifelines::MOST);
            builder.diagnostics.push(Diagnostic::error(diagram.span, message));
        }
        builder.wanted.extend(std::mem::take(&mut reading.wanted));
        builder.lacking.extend(reading.lacking.drain(..));
        builder.diagnostics.append(&mut reading.remarks);
        let spec = builder.add_spec(directives.name.clone(), SpecKind::Sequence, diagram.span);
        let (mut compiled, scope) = header::declare(spec, &reading.interaction, &reading.heads, directives, builder);
        let mut checked = reading.interaction.items.chunks(1).filter(|item| has_checks(item));
        if compiled.start == Start::Itself && checked.all(|item| label::is_neg(&item[0])) {
            compiled.start = Start::Standing;
        }
        let has_notation =
            label::has_notation(&reading.interaction.items) || durations::has_any(&durations, &interaction.intervals);
        let mode = example::mode(
            (&reading.interaction, has_notation),
            compiled.start,
            directives,
            provenance.is_example,
            builder,
        );
        let is_plain = diagram.directives.is_empty() && !has_notation;
        compiled.is_example = mode == Some(Mode::Example);
        compiled.may_be_example = mode == Some(Mode::Rule) && is_optional && is_plain;
        compiled.origin = reading.origin;
        let unread = reading.unread.drain(..);
        compiled.unread = unread.map(|(ty, name)| (builder.names.number(ty.as_str(), &scope.imports), name)).collect();
        let spec = builder.spec(spec);
        // Without a survey they are only the types that a trace declares.
        spec.classes = if survey.names.is_empty() { 0 } else { reading.classes };
        (spec.mode, spec.nothing_to_check) = (mode, nothing_to_check);
        catalogue.entry(directives.name.clone()).or_default().push(specs.diagrams.len());
        specs.diagrams.push(compiled);
        declared.push((Declared { drawn: interaction, directives, reading, durations, is_optional, is_plain }, scope));
    }
    for (id, (declared, scope)) in declared.into_iter().enumerate() {
        let before = builder.diagnostics.len();
        let scope = build(id, &declared, scope, (&mut specs, &catalogue), builder);
        analysis::finish(&mut specs, id, &scope);
        builder.blame(scope.spec, before);
    }
    analysis::join(&mut specs, builder);
    let remarks = builder.diagnostics[first_diagnostic..].iter_mut().filter(|found| !found.is_error());
    remarks.filter(|remark| remark.code == Code::Advice).for_each(|remark| remark.code = Code::Reading);
    specs
}

fn why_all_is_prose(reading: &Reading, survey: &Survey) -> (&'static str, &'static str) {
    match reading.classes {
        0 if reading.may_have_calls && survey.is_empty() => (
            "every message is prose",
            "a name without brackets is a call if its class has the method: give `--classpath`",
        ),
        0 if reading.may_have_calls => (
            "no lifeline is a class on the class path",
            "a lifeline's head names its class: `role: Type`, `:Type` or `Type`",
        ),
        _ => ("every message is prose", "a message is checked if it names a method of its receiver's class"),
    }
}

/// Adds a diagram's nodes to the graph, and gives the scope with every variable that they declare.
fn build(
    id: DiagramId,
    declared: &Declared<'_>,
    scope: Scope,
    (specs, catalogue): (&mut Specs, &Catalogue),
    builder: &mut Builder,
) -> Scope {
    let Declared { reading: Reading { interaction, heads, ambiguous, .. }, directives, .. } = declared;
    let counts = |specs: &Specs| {
        [specs.nodes.len(), specs.messages.len(), specs.guards.len(), specs.finallys.len(), specs.constraints.len()]
    };
    let (before, span) = (counts(specs), builder.spec(scope.spec).span);
    let (diagram, mut flow) = (&mut specs.diagrams[id], Flow::default());
    diagram.nodes.start = before[0];
    flow.bound = diagram.parameters.iter().copied().filter(|&slot| slot < heads.len()).collect();
    let (part, detached, around, above) = (before[0], VecDeque::new(), Vec::new(), None);
    let (when, is_optional, is_plain) = (directives.all("when").next(), declared.is_optional, declared.is_plain);
    let mut body = Body {
        builder,
        specs,
        catalogue,
        id,
        interaction,
        heads,
        ambiguous,
        scope,
        flow,
        part,
        detached,
        around,
        above,
        order: None,
        points: Vec::new(),
        when,
        is_optional,
        is_plain,
    };
    body.enclose(Nature::Plain, |body| body.items(&Vec::from_iter(&interaction.items)));
    body.push(Kind::End, span);
    while let Some(next) = body.detached.pop_front() {
        body.detach(next);
    }
    body.compile_when(directives);
    body.compile_durations(&declared.durations);
    let Body { scope, .. } = body;
    let (after, diagram) = (counts(specs), &mut specs.diagrams[id]);
    [diagram.nodes, diagram.messages, diagram.guards, diagram.finallys, diagram.constraints] =
        [0, 1, 2, 3, 4].map(|at| before[at]..after[at]);
    diagram.sketch = sketch::rows(&declared.drawn.items, &builder.files);
    scope
}
