//! Gives each spec a digest of what it says, by which an editor tells whether a report is still about it.
//!
//! A digest is made from the models, so places and line ends are not in it, nor comments outside an expression.
//! It covers the diagrams that the spec refers to, and the `def`s in its own file. Those of other files differ with what
//! else a run was given.

use base::source::{FileId, Span, Text};
use hashbrown::HashMap;
use report::{SpecKind, digest};
use syntax::model::contract::{ClauseKind, Contract, Signature, Subject};
use syntax::model::{Diagram, Models};

use crate::Spec;
use crate::sequence::graph;

/// A contract's spec has as many contexts as the file comes back to it.
pub(crate) fn add_context(spec: &mut Spec, contract: &Contract) {
    let flags = format!("{} {}", contract.outermost_only, contract.skips_invalid);
    let mut words = vec![spec.digest.as_str(), &flags, contract.ty.as_str()];
    words.extend(contract.imports.iter().map(String::as_str));
    words.extend(contract.except.iter().chain(&contract.self_name).map(Text::as_str));
    match &contract.subject {
        Subject::Class => {}
        Subject::Operation(signature) => words.extend(of_signature(signature)),
        Subject::Property(name) => words.push(name.as_str()),
    }
    for clause in &contract.clauses {
        let thrown = if let ClauseKind::Throws(ty) = &clause.kind { ty.as_str() } else { "" };
        words.extend([clause.kind.noun(), thrown, clause.expression.as_str()]);
    }
    spec.digest = of_words(words);
}

/// The parts that no reading with classes changes, so they are made once.
#[derive(Debug)]
pub(crate) struct Digests {
    /// By first line.
    diagrams: HashMap<Span, String>,
    definitions: HashMap<FileId, String>,
}

impl Digests {
    pub fn of(models: &Models) -> Self {
        let diagrams = models.diagrams.iter().map(|it| (it.span, of_diagram(it))).collect();
        Self { diagrams, definitions: of_definitions(models) }
    }
}

/// Adds the diagrams, and what each spec depends on.
pub(crate) fn complete(specs: &mut [Spec], digests: &Digests, sequences: &graph::Specs) {
    let own = Vec::from_iter(specs.iter().map(|spec| {
        let diagram = digests.diagrams.get(&spec.span).filter(|_| spec.kind != SpecKind::Contract);
        let parts = [diagram.unwrap_or(&spec.digest)].into_iter().chain(digests.definitions.get(&spec.span.file));
        of_words(parts.map(String::as_str))
    }));
    specs.iter_mut().zip(&own).for_each(|(spec, own)| spec.digest.clone_from(own));
    for diagram in &sequences.diagrams {
        let used = diagram.uses.iter().map(|&id| own[sequences.diagrams[id].spec.0 as usize].as_str());
        specs[diagram.spec.0 as usize].digest = of_words(used);
    }
}

/// It leaves out the first line, since a diagram without a name is named after its place in a page.
fn of_diagram(diagram: &Diagram) -> String {
    of_words(syntax::print::plantuml(diagram).lines().skip(1))
}

fn of_definitions(models: &Models) -> HashMap<FileId, String> {
    let mut by_file = HashMap::<FileId, String>::new();
    for contract in &models.contracts {
        for definition in &contract.definitions {
            let so_far = by_file.entry(contract.span.file).or_default();
            let words = [so_far, contract.ty.as_str(), definition.expression.as_str()];
            *so_far = of_words(words.into_iter().chain(of_signature(&definition.signature)));
        }
    }
    by_file
}

fn of_signature(signature: &Signature) -> impl Iterator<Item = &str> {
    let parameters = signature.parameters.iter().flat_map(|it| [&it.name, &it.ty]).chain([&signature.result]);
    let named = signature.annotations.iter().chain([&signature.name]).map(Text::as_str);
    named.chain(parameters.map(|it| it.as_ref().map_or("_", Text::as_str))).chain(signature.is_open.then_some(".."))
}

fn of_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    digest(&Vec::from_iter(words.into_iter().flat_map(str::lines).map(str::trim)).join("\n"))
}

#[cfg(test)]
mod tests {
    use base::source::Source;

    use crate::Program;

    #[test]
    fn it_matters_which_diagram_each_ref_means() {
        let digest = |[one, other]: [&str; 2]| {
            let text = format!(
                "@startuml main\n[-> Till : pay()\nref over Till : first\nref over Till : second\n@enduml\n\
                @startuml {one}\nTill -> Cart : total()\n@enduml\n@startuml {other}\nTill -> Cart : close()\n@enduml\n"
            );
            Program::compile(&[Source::new("a.puml", text)]).report().specs.remove(0).digest
        };
        assert_ne!(digest(["first", "second"]), digest(["second", "first"]));
    }
}
