//! The roles and variables of a spec, taken from what is drawn. So they are known also while the spec does not compile.

use compile::Compiled;
use compile::directive::{Directives, declarations};
use syntax::call::{CallLabel, is_name, is_name_part, is_type};
use syntax::model::contract::{ClauseKind, Contract, Signature, Subject};
use syntax::model::{Body, Diagram};

use crate::sites::{self, Owner, Part, Site};

#[derive(Default)]
pub(crate) struct Names {
    pub imports: Vec<String>,
    /// The type whose members need no receiver.
    pub context: Option<String>,
    pub variables: Vec<Variable>,
}

pub(crate) struct Variable {
    pub name: String,
    /// The qualified name of its class if that is settled, and otherwise its type as written.
    pub ty: Option<String>,
    pub is_role: bool,
}

impl Names {
    pub fn at(site: Site<'_>, program: &Compiled) -> Self {
        match site.owner {
            Owner::Diagram(diagram) => Self::of_diagram(diagram, program),
            Owner::Contract(contract) => Self::of_contract(contract, site.part),
        }
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    fn add(&mut self, name: &str, ty: Option<&str>, is_role: bool) {
        if is_name(name) && self.variable(name).is_none() {
            self.variables.push(Variable { name: name.into(), ty: ty.map(String::from), is_role });
        }
    }

    fn of_diagram(diagram: &Diagram, program: &Compiled) -> Self {
        let directives = Directives::read(diagram, &mut Vec::new());
        let mut names = Self { imports: directives.imports.all().into(), ..Self::default() };
        match (&diagram.body, directives.all("context").next()) {
            (Body::Sequence(_), _) => {
                for lifeline in program.script(diagram).into_iter().flat_map(|(lifelines, _)| lifelines) {
                    let written = lifeline.ty.map(|ty| ty.text).filter(|ty| *ty != lifeline.role);
                    // A lifeline that is called like its class has no name in expressions.
                    if let Some(written) = written {
                        names.add(&lifeline.role, Some(&lifeline.class.unwrap_or(written)), true);
                    }
                }
            }
            (Body::State(_), Some(context)) if is_type(context.as_str()) => names.context = Some(context.text.clone()),
            (Body::State(_), Some(context)) => {
                for role in declarations(context, &mut Vec::new()) {
                    names.add(role.name.as_str(), role.ty.as_ref().and_then(|ty| ty.text.split('<').next()), true);
                }
                names.context = if let [only] = &names.variables[..] { only.ty.clone() } else { None };
            }
            (_, context) => {
                names.context = context.and_then(CallLabel::parse).and_then(|call| Some(call.qualifier?.text))
            }
        }
        let parameters = directives.all("params").flat_map(|text| declarations(text, &mut Vec::new()));
        for variable in parameters.chain(directives.variables.iter().cloned()) {
            names.add(variable.name.as_str(), variable.ty.as_ref().map(|ty| ty.as_str()), false);
        }
        for site in sites::all(program.models()).iter().filter(|site| site.owner.span() == diagram.span) {
            set_in(program.files.slice(site.span)).for_each(|name| names.add(name, None, false));
        }
        if let Some(context) = names.context.clone() {
            names.add("self", Some(&context), false);
        } else if matches!(diagram.body, Body::Sequence(_)) {
            ["this", "sender", "receiver"].into_iter().for_each(|name| names.add(name, None, false));
        }
        names
    }

    fn of_contract(contract: &Contract, part: Part<'_>) -> Self {
        let context = contract.ty.as_str();
        let mut names =
            Self { imports: contract.imports.clone(), context: Some(context.into()), variables: Vec::new() };
        match (part, &contract.subject) {
            (Part::Expression(_, Some(definition)), _) => names.add_parameters(&definition.signature),
            (Part::Expression(Some(clause), _), Subject::Operation(signature)) => {
                names.add_parameters(signature);
                match &clause.kind {
                    ClauseKind::Postcondition => {
                        names.add("result", signature.result.as_ref().map(|ty| ty.as_str()), false)
                    }
                    ClauseKind::Throws(ty) => names.add("exception", Some(ty.as_str()), false),
                    _ => {}
                }
            }
            _ => {}
        }
        names.add(contract.self_name.as_ref().map_or("self", |name| name.as_str()), Some(context), false);
        names
    }

    fn add_parameters(&mut self, signature: &Signature) {
        for parameter in &signature.parameters {
            let ty = parameter.ty.as_ref().map(|ty| ty.as_str());
            parameter.name.iter().for_each(|name| self.add(name.as_str(), ty, false));
        }
    }
}

/// The names that a label sets, by `?x` or by `x := …`.
fn set_in(label: &str) -> impl Iterator<Item = &str> {
    let stored = label.split('?').skip(1).filter_map(|rest| rest.split(|c| !is_name_part(c)).next());
    let assigned = label.rsplit(":=").skip(1).filter_map(|head| head.trim_end().rsplit(|c| !is_name_part(c)).next());
    stored.chain(assigned)
}
