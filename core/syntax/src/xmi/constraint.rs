//! A model's OCL constraints on classes and operations, as contracts.

use std::collections::BTreeMap;

use base::diagnostic::Diagnostic;
use base::source::Text;
use hashbrown::HashMap;

use super::description;
use super::element::{Element, Model};
use super::notation::{self, CLASSIFIERS, Expression};
use crate::model::contract::{Clause, ClauseKind, Contract, Parameter, Signature, Subject};
use crate::scanner::{Scanner, is_word};
use crate::{Reading, ocl};

/// Each kind of clause, as OCL writes it and as a feature of an operation or a stereotype of UML 1.
const KINDS: [(&str, &str, ClauseKind); 4] = [
    ("inv", "invariant", ClauseKind::Invariant),
    ("pre", "precondition", ClauseKind::Precondition),
    ("post", "postcondition", ClauseKind::Postcondition),
    ("body", "bodyCondition", ClauseKind::Body),
];

/// Says whether there were any.
pub(super) fn read<'x>(model: &'x Model<'x>, reading: &mut Reading<'_>) -> bool {
    // The element that lists each constraint, and as what.
    let mut listed: HashMap<usize, (Element<'_>, Option<ClauseKind>)> = HashMap::new();
    for element in model.elements().filter(|element| is_subject(*element)) {
        let features = KINDS.map(|(_, feature, kind)| (feature, Some(kind)));
        for (feature, kind) in [("constraint", None)].into_iter().chain(features) {
            listed.extend(element.all(feature).map(|constraint| (constraint.index, (element, kind.clone()))));
        }
    }
    let mut contracts = BTreeMap::new();
    let mut has_any = false;
    for constraint in model.elements().filter(|element| element.kind() == "Constraint") {
        let (lister, kind) = listed.remove(&constraint.index).unzip();
        let subject = lister
            .or_else(|| constraint.all("constrainedElement").chain(constraint.owner()).find(|it| is_subject(*it)));
        let Some(expression) = Expression::of(constraint) else { continue };
        let is_whole = Scanner::new(&expression.text).keyword_in(&["context", "package"]).is_some();
        let is_whole = is_whole && (expression.is_ocl || expression.text.text.contains(':'));
        // The others are guards and invariants of behaviours, or are about the model itself.
        if !is_whole && (subject.is_none() || constraint.ancestry().any(super::is_behaviour)) {
            continue;
        }
        reading.files.name_element(constraint.whole_span(), description(constraint, "constraint", constraint.name()));
        let (written, name, text) = heading(&expression.text);
        let Some(subject) = subject.filter(|_| !is_whole) else {
            has_any |= ocl::read(&expression.text, reading);
            continue;
        };
        let stereotype = constraint.get("stereotype").map_or("", Element::name);
        let by_stereotype = KINDS.into_iter().find(|(_, name, _)| *name == stereotype).map(|(.., kind)| kind);
        let is_ocl = expression.is_ocl || written.is_some();
        let kind = written.or(kind.flatten()).or(by_stereotype);
        let kind = kind.or((subject.kind() != "Operation").then_some(ClauseKind::Invariant));
        let (true, Some(kind)) = (is_ocl, kind) else {
            let help = if is_ocl { "make it a precondition or a postcondition" } else { "set its language to OCL" };
            let note = Diagnostic::note(constraint.span(), "this constraint is not checked");
            reading.diagnostics.push(note.with_help(String::from(help)));
            continue;
        };
        let subject = if subject.is(&["Property", "Attribute"]) { subject.owner().unwrap_or(subject) } else { subject };
        let name = name.or_else(|| Some(constraint.name().into()).filter(|name: &String| !name.is_empty()));
        let contract = contracts.entry(subject.index).or_insert_with(|| {
            reading
                .files
                .name_element(subject.span(), description(subject, &subject.kind().to_lowercase(), subject.name()));
            context(subject)
        });
        contract.clauses.push(Clause { kind, name, span: constraint.span(), expression: text, message: None });
    }
    has_any |= !contracts.is_empty();
    reading.models.contracts.extend(contracts.into_values());
    has_any
}

fn is_subject(element: Element<'_>) -> bool {
    let is_member = element.is(&["Operation", "Property", "Attribute"]);
    element.is(&CLASSIFIERS) || (is_member && element.owner().is_some_and(|owner| owner.is(&CLASSIFIERS)))
}

/// Takes off an `inv name:` that someone typed before the expression.
fn heading(text: &Text) -> (Option<ClauseKind>, Option<String>, Text) {
    let mut scanner = Scanner::new(text);
    let kind = KINDS.into_iter().find(|(word, ..)| scanner.keyword(word)).map(|(.., kind)| kind);
    let name = scanner.run(is_word).map(|name| name.text);
    if kind.is_some() && scanner.eat(":") { (kind, name, scanner.rest()) } else { (None, None, text.clone()) }
}

fn context(subject: Element<'_>) -> Contract {
    let operation = Some(subject).filter(|subject| subject.kind() == "Operation");
    let ty = operation.and_then(Element::owner).unwrap_or(subject);
    let signature = operation.map(|operation| {
        // A model's types are seldom exactly Java's, so they are used only where they must be.
        let is_overloaded = notation::is_overloaded(operation);
        let parameters = notation::parameters(operation).into_iter().map(|parameter| Parameter {
            name: Some(parameter.name()).filter(|name| notation::is_name(name)).map(|name| operation.label(name)),
            ty: notation::type_name(parameter).filter(|_| is_overloaded).map(|name| operation.label(name)),
        });
        Signature { name: operation.label(operation.name()), parameters: parameters.collect(), ..Signature::default() }
    });
    Contract {
        span: subject.span(),
        imports: Vec::from_iter(notation::import(ty)),
        ty: subject.label(ty.name()),
        subject: signature.map_or(Subject::Class, Subject::Operation),
        ..Contract::default()
    }
}
