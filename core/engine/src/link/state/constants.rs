//! For lint, compares the states of machines with the constants of their classes' enums.

use base::diagnostic::Diagnostic;
use base::problems::{Problem, Problems};
use base::table::TypeTable;
use base::types::{Origin, TypeId, TypeKind};
use compile::state::{Machine, StateField, Unbound, VertexKind};

use super::field::{Member, is_getter};
use crate::link::Linkage;

pub(crate) fn compare_constants(linkage: &Linkage) -> Problems {
    let (types, machines) = (&linkage.types, &linkage.compiled().machines);
    let differences = machines.0.iter().filter_map(|it| differences(it, it.field.as_ref()?, types)).flatten();
    differences.chain(machines.1.iter().filter_map(|it| suggestion(it, types))).map(Problem::Advice).collect()
}

/// The member's enum, and the names of its constants.
fn constants(member: Member, types: &TypeTable) -> Option<(TypeId, Vec<&str>)> {
    let ty = types.find(&member.value_type(types).name).filter(|&ty| types.decl(ty).kind == TypeKind::Enum)?;
    let decl = types.decl(ty);
    Some((
        ty,
        decl.fields
            .iter()
            .filter(|it| it.is_static && !it.is_beside_constants && it.ty.name == decl.name)
            .map(|it| &*it.name)
            .collect(),
    ))
}

fn differences(machine: &Machine, field: &StateField, types: &TypeTable) -> Option<Vec<Diagnostic>> {
    let (ty, constants) = constants(Member::of(field, types, types.bound(machine.roles[0].ty)?)?, types)?;
    let name = types.type_label(ty);
    let undrawn = constants.iter().filter(|it| field.states.find(it).is_none()).map(|constant| {
        let help = String::from("an object that has it is a violation");
        Diagnostic::warning(field.span, format!("the constant `{name}.{constant}` is no drawn state")).with_help(help)
    });
    let is_unused = |&id: &usize| constants.iter().all(|it| field.states.find(it) != Some(id));
    let states = field.states.all().into_iter().filter(is_unused).map(|id| &machine.chart.vertices[id]);
    let unused = states.filter(|it| it.kind == VertexKind::State && it.regions.is_empty()).map(|state| {
        let help = format!("it has {}", constants.join(", "));
        Diagnostic::warning(state.span, format!("the state `{}` is no constant of `{name}`", state.name))
            .with_help(help)
    });
    Some(undrawn.chain(unused).collect())
}

/// An enum matches if each of its constants is a state.
fn suggestion(machine: &Unbound, types: &TypeTable) -> Option<Diagnostic> {
    let context = types.bound(machine.context)?;
    let fields = types.fields(context).filter(|(_, it)| !it.is_static);
    let fields = fields.map(|(id, it)| (id.owner, Member::Field(id), it.name.clone()));
    let getters = types.methods(context).filter(|(_, it)| is_getter(it));
    let getters = getters.map(|(id, it)| (id.owner, Member::Getter(id), format!("{}()", it.name)));
    let mut own = fields.chain(getters).filter(|&(owner, ..)| types.decl(owner).origin != Origin::Platform);
    own.find_map(|(_, member, name)| {
        let (ty, constants) = constants(member, types)?;
        (constants.len() > 1 && constants.iter().all(|it| machine.states.find(it).is_some())).then(|| {
            let message = format!("the constants of `{}` are states of this machine", types.type_label(ty));
            let help = format!("to check every change of state, whatever its label, add `seqwatch: state-is {name}`");
            Diagnostic::note(machine.span, message).with_help(help)
        })
    })
}
