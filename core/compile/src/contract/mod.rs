//! Compiles contracts: each context becomes a spec, and each clause a test with numbered variables.

mod clause;
mod deadline;
mod operation;
mod rules;

use base::diagnostic::Diagnostic;
use base::names::{Imports, NameId, SpecId, dotted, simple_name};
use base::source::{FileId, Text};
use hashbrown::HashMap;
use ocl::Scope;
use report::SpecKind;
use syntax::model::contract::{self as model, Definition, Subject};

use super::Builder;

pub use clause::{Clause, FIRST_PARAMETER, OUTCOME, SELF, Test, When};
pub use operation::Operation;

#[derive(Debug, Default)]
pub struct Specs {
    /// In the order written.
    pub contracts: Vec<Contract>,
    pub clauses: Vec<Clause>,
    /// Indexes into `contracts`, by the name of their context.
    by_context: HashMap<NameId, Vec<usize>>,
    has_clauses: HashMap<SpecId, bool>,
}

#[derive(Debug)]
pub struct Contract {
    pub spec: SpecId,
    pub context: NameId,
    pub except: Vec<NameId>,
    /// Exceptions with a `*`. They are not among the program's names, since it is no fault if no type fits them.
    pub except_like: Vec<String>,
    pub operation: Option<Operation>,
    pub outermost_only: bool,
    /// Its part of [`Specs::clauses`].
    pub clauses: std::ops::Range<usize>,
}

impl Specs {
    /// The contracts whose context is one of `names`, in the order written, with their indexes.
    pub fn on(&self, names: &[NameId]) -> impl Iterator<Item = (usize, &Contract)> + use<'_> {
        let mut found: Vec<usize> =
            names.iter().filter_map(|name| self.by_context.get(name)).flatten().copied().collect();
        found.sort_unstable();
        found.into_iter().map(|index| (index, &self.contracts[index]))
    }

    /// Whether the spec is a context with nothing but definitions, which no run could exercise.
    pub fn only_defines(&self, spec: SpecId) -> bool {
        self.has_clauses.get(&spec) == Some(&false)
    }

    pub fn clauses_of(&self, contract: &Contract) -> &[Clause] {
        &self.clauses[contract.clauses.clone()]
    }
}

pub(crate) fn compile(models: &[model::Contract], builder: &mut Builder) -> Specs {
    let mut specs = Specs::default();
    // A file may come back to a context, and the report should not list it twice.
    let mut ids: HashMap<(FileId, String), SpecId> = HashMap::new();
    let overloads = overloads(models);
    builder.library.defines_beneath =
        models.iter().flat_map(|it| &it.definitions).any(|it| it.signature.name.text == "beneath");
    let (mut asking, mut expressions) = (rules::Asking::default(), Vec::new());
    for model in models {
        if model.clauses.is_empty() && model.definitions.is_empty() {
            builder.diagnostics.push(Diagnostic::warning(model.span, "this context has no clause"));
            continue;
        }
        let name = spec_name(model, overloads.get(&spec_name(model, false)) == Some(&None));
        let key = (model.span.file, format!("{} {name}", model.ty.text));
        let spec = *ids.entry(key).or_insert_with(|| builder.add_spec(name, SpecKind::Contract, model.span));
        crate::digest::add_context(builder.spec(spec), model);
        model.clauses.iter().for_each(|clause| builder.spec(spec).check(clause.span));
        builder.spec(spec).checked += model.definitions.len();
        *specs.has_clauses.entry(spec).or_default() |= !model.clauses.is_empty();

        let imports = Imports::new(model.imports.iter().map(String::as_str));
        let mut intern = |ty: &Text| builder.names.intern(ty.as_str(), &imports, spec, ty.span);
        let (patterns, names): (Vec<&Text>, Vec<&Text>) = model.except.iter().partition(|ty| ty.text.contains('*'));
        let (context, except) = (intern(&model.ty), names.into_iter().map(intern).collect());
        let except_like = patterns.iter().map(|pattern| dotted(pattern.as_str())).collect();
        let mut scope = Scope::new(spec, imports);
        scope.context = Some(context);
        // The platform's contracts ask only what any of its own collections would ask.
        scope.trusts_queries = base::source::is_bundled(builder.files.name(model.span.file));
        for definition in &model.definitions {
            if define(definition, &scope, builder) {
                asking.0.insert(definition.signature.name.as_str());
            }
        }
        let first = specs.clauses.len();
        for written in &model.clauses {
            let Some(clause) = clause::compile(written, model, &scope, builder) else { continue };
            specs.clauses.push(clause);
            expressions.push(&written.expression);
        }
        let operation = match &model.subject {
            Subject::Operation(signature) => Some(Operation::new(&model.ty, signature)),
            Subject::Class | Subject::Property(_) => None,
        };
        let (outermost_only, clauses) = (model.outermost_only, first..specs.clauses.len());
        specs.by_context.entry(context).or_default().push(specs.contracts.len());
        specs.contracts.push(Contract { spec, context, except, except_like, operation, outermost_only, clauses });
    }
    asking.close(models, builder.limits.nesting);
    for (clause, expression) in specs.clauses.iter_mut().zip(expressions) {
        clause.is_rule |= asking.is_used_in(expression, builder.limits.nesting);
    }
    specs
}

/// Says whether it has a `beneath`.
fn define(definition: &Definition, scope: &Scope, builder: &mut Builder) -> bool {
    let nesting = builder.limits.nesting;
    let signature = &definition.signature;
    let parse_type = |ty: &Option<Text>| ty.as_ref().map(|ty| ocl::parse_type(ty, nesting)).transpose();
    let parameters =
        signature.parameters.iter().map(|one| Ok((one.name.clone().unwrap_or_default(), parse_type(&one.ty)?)));
    let parameters: Result<Vec<_>, Diagnostic> = parameters.collect();
    match (parameters, parse_type(&signature.result), ocl::parse_clause(&definition.expression, nesting)) {
        (Ok(parameters), Ok(result), Ok(body)) => {
            let parameters = definition.is_operation.then_some(parameters.as_slice());
            let definition =
                ocl::Definition { name: &signature.name, parameters, result: result.as_ref(), body: &body };
            ocl::define(&definition, scope, builder.unit())
        }
        (parameters, result, body) => {
            builder.diagnostics.extend([parameters.err(), result.err(), body.err()].into_iter().flatten());
            false
        }
    }
}

/// By short name, the one full name that has it, or `None` if several do.
fn overloads(models: &[model::Contract]) -> HashMap<String, Option<String>> {
    let mut found = HashMap::new();
    for model in models {
        let full = Some(spec_name(model, true));
        let known = found.entry(spec_name(model, false)).or_insert_with(|| full.clone());
        known.take_if(|known| Some(&*known) != full.as_ref());
    }
    found
}

fn spec_name(model: &model::Contract, with_parameters: bool) -> String {
    let is_pattern = model.ty.text.contains(['*', '@']);
    let ty = if is_pattern { model.ty.as_str() } else { simple_name(model.ty.as_str()) };
    let annotations = if let Subject::Operation(signature) = &model.subject { &signature.annotations[..] } else { &[] };
    let ty = String::from_iter(annotations.iter().map(|annotation| format!("@{} ", annotation.text))) + ty;
    match &model.subject {
        Subject::Class => ty,
        Subject::Operation(signature) if with_parameters => {
            let types = signature.parameters.iter().map(|one| one.ty.as_ref().map_or("_", Text::as_str));
            let types: Vec<&str> = types.chain(signature.is_open.then_some("..")).collect();
            format!("{ty}::{}({})", signature.name.text, types.join(", "))
        }
        Subject::Operation(model::Signature { name, .. }) | Subject::Property(name) => format!("{ty}::{}", name.text),
    }
}
