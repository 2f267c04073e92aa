//! XMI, versions 1 and 2: finds a model's interactions, state machines, activities and constraints.
//!
//! What the model says by reference is written out as labels, so that `compile` reads one notation for every format.

mod activity;
mod collaboration;
mod comments;
mod constraint;
mod element;
mod interaction;
mod layout;
mod message;
mod notation;
mod offer;
mod state;
mod trigger;
mod xml;

use std::collections::BTreeSet;

use base::diagnostic::Diagnostic;
use base::source::{Files, Source, Text};
use hashbrown::HashSet;

use self::comments::Comments;
use self::element::{Element, Model};
use self::layout::Layout;
use self::notation::Expression;
use super::Reading;
use super::drawing::Drawing;
use super::scanner::Scanner;
use crate::model::Body;
use crate::model::sequence::{Item, Message};

const MACHINES: [&str; 2] = ["StateMachine", "ProtocolStateMachine"];
const ACTIVITIES: [&str; 3] = ["Activity", "ActivityGraph", "ActivityModel"];

/// How often its own size a file may be read over, beyond the limit `expansion`.
const PASSES: usize = 8;

/// What is gathered while one behaviour is read.
struct Sheet<'r> {
    files: &'r mut Files,
    comments: &'r Comments,
    nesting: usize,
    diagnostics: Vec<Diagnostic>,
    imports: BTreeSet<String>,
    /// What the model implies for a `context` directive.
    context: Option<String>,
}

impl Sheet<'_> {
    /// Lets findings that point at the element say which it is.
    fn name(&mut self, element: Element<'_>, noun: &str, name: &str) {
        self.files.name_element(element.span(), description(element, noun, name));
    }

    fn warn(&mut self, element: Element<'_>, message: &str, help: &str) {
        self.diagnostics.push(Diagnostic::warning(element.span(), message).with_help(String::from(help)));
    }

    /// Says so if the guard or invariant of `element` is only drawn because of its language.
    fn warn_of_language(&mut self, element: Element<'_>, noun: &str, expression: Option<&Expression>) {
        let unchecked = expression.filter(|expression| !expression.text.text.starts_with('{'));
        if let Some(language) = unchecked.and_then(|expression| expression.other_language.as_ref()) {
            let message = format!("this {noun} is not checked, as its language is `{language}`");
            self.warn(element, &message, "write it in OCL, and set its language to OCL");
        }
    }

    fn error(&mut self, element: Element<'_>, message: &str) {
        self.diagnostics.push(Diagnostic::error(element.span(), message));
    }

    /// The type's simple name, whose package the diagram then imports.
    fn use_type<'x>(&mut self, ty: Element<'x>) -> &'x str {
        self.imports.extend(notation::import(ty));
        ty.name()
    }
}

fn description(element: Element<'_>, noun: &str, name: &str) -> String {
    let short = |text: &str| text.chars().take(120).map(|c| if c.is_control() { ' ' } else { c }).collect::<String>();
    let name = if name.is_empty() { String::new() } else { format!(" `{}`", short(name)) };
    let id = if element.id().is_empty() { String::new() } else { format!(" (id {})", short(element.id())) };
    format!("{noun}{name}{id}")
}

/// Whether this is one of a project's many XML files that are no model, by its name and its first bytes.
pub(super) fn is_other_xml(source: &Source) -> bool {
    let letters = source.contents().iter().take(16 << 10).filter(|&&byte| byte != 0);
    let start: Vec<u8> = letters.map(u8::to_ascii_lowercase).collect();
    let has = |word: &str| start.windows(word.len()).any(|window| window == word.as_bytes());
    source.name().to_ascii_lowercase().ends_with(".xml") && !((has("xmlns:xmi") || has("<xmi")) && has("uml"))
}

/// The file's diagrams, and whether it has contracts too.
pub(super) fn read(text: &Text, reading: &mut Reading<'_>) -> Result<(Vec<Drawing>, bool), Diagnostic> {
    let xml = xml::parse(text, reading.limits.nesting)?;
    let budget = reading.limits.expansion.saturating_add(text.text.len().saturating_mul(PASSES));
    let model = Model::new(xml.root_element(), text, budget);
    let (layout, comments) = (Layout::new(&xml, &model), Comments::new(&model, reading.diagnostics));
    let submachines: HashSet<_> = model.elements().filter_map(|state| Some(state.get("submachine")?.index)).collect();
    let mut drawings = Vec::new();
    for behaviour in model.elements().filter(|element| is_behaviour(*element)) {
        let is_part = submachines.contains(&behaviour.index)
            || matches!(behaviour.role(), "entry" | "exit" | "doActivity" | "effect");
        if is_part && comments.directives(behaviour).is_empty() {
            continue;
        }
        for page in layout.pages(behaviour) {
            let (files, nesting) = (&mut *reading.files, reading.limits.nesting);
            let (diagnostics, imports) = Default::default();
            let mut sheet = Sheet { files, comments: &comments, nesting, diagnostics, imports, context: None };
            let body = match behaviour.kind() {
                "Interaction" => interaction::read(behaviour, &page, &mut sheet).map(Body::Sequence),
                _ if behaviour.is(&MACHINES) => state::read(behaviour, &mut sheet).map(Body::State),
                _ => activity::read(behaviour, &mut sheet).map(Body::Activity),
            };
            drawings.extend(drawing(behaviour, page.name.unwrap_or(behaviour.name()), body, sheet));
        }
    }
    let has_contracts = constraint::read(&model, reading);
    if model.is_exhausted() {
        let error =
            Diagnostic::error(text.span_of(0..0), format!("the model's references come to more than {budget} bytes"));
        return Err(error.with_help(String::from("the limit `expansion` sets the size")));
    }
    Ok((drawings, has_contracts))
}

fn is_behaviour(element: Element<'_>) -> bool {
    element.kind() == "Interaction" || element.is(&MACHINES) || element.is(&ACTIVITIES)
}

/// A behaviour with nothing in it is only a name, of which models have many.
fn drawing(behaviour: Element<'_>, name: &str, body: Option<Body>, mut sheet: Sheet<'_>) -> Option<Drawing> {
    let written = sheet.comments.directives(behaviour);
    let noun = match &body {
        Some(Body::Sequence(_)) => "interaction",
        Some(Body::State(_)) => "state machine",
        Some(Body::Activity(_)) => "activity",
        None if written.is_empty() && sheet.diagnostics.is_empty() => return None,
        None => "behaviour",
    };
    sheet.name(behaviour, noun, name);
    let has_context = written.iter().any(|directive| Scanner::new(directive).keyword("context"));
    let context = sheet.context.filter(|_| !has_context).map(|context| format!("context {context}"));
    let implied = sheet.imports.iter().map(|import| format!("import {import}")).chain(context);
    // A directive says that the diagram is meant to be checked, which a diagram of prose is not.
    let has_calls = body.as_ref().is_some_and(has_calls);
    let implied = implied.filter(|_| has_calls || !written.is_empty());
    Some(Drawing {
        name: (!name.is_empty()).then(|| name.into()),
        span: behaviour.span(),
        directives: implied.map(|directive| behaviour.label(directive)).chain(written.iter().cloned()).collect(),
        may_have_calls: has_calls,
        body: body.ok_or_else(|| "an empty behaviour".into()),
        diagnostics: sheet.diagnostics,
    })
}

fn has_calls(body: &Body) -> bool {
    fn among(items: &[Item]) -> bool {
        items.iter().any(|item| match item {
            Item::Message(Message { label, .. }) | Item::Ref { label, .. } => is_call(label),
            Item::Fragment(fragment) => fragment.operands.iter().any(|operand| among(&operand.items)),
            _ => false,
        })
    }
    /// A guard or an effect may have brackets too.
    fn is_call(label: &Text) -> bool {
        label.text.split(['[', '/']).next().is_some_and(|start| start.contains('('))
    }
    match body {
        Body::Sequence(interaction) => among(&interaction.items),
        Body::State(machine) => {
            let descriptions = machine.vertices.iter().flat_map(|vertex| &vertex.descriptions);
            machine.transitions.iter().map(|transition| &transition.label).chain(descriptions).any(is_call)
        }
        Body::Activity(activity) => activity.nodes.iter().any(|node| is_call(&node.label)),
    }
}
