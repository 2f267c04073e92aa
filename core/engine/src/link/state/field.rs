//! Finds the member that `state-is` names, and says what each call means to such a machine.

use std::collections::BTreeSet;

use base::diagnostic::Diagnostic;
use base::nearest::suggest;
use base::problems::{Problem, Problems};
use base::table::TypeTable;
use base::types::{FieldId, MethodDecl, MethodId, MethodKind, Origin, TypeId, TypeRef, ValueKind};
use compile::Compiled;
use compile::state::{Code, Guard, Machine, Source, StateField, TransitionId};
use ocl::Known;

use super::{Part, only_static, selects};
use crate::link::Linkage;

/// Where an object has its state.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Member {
    Field(FieldId),
    Getter(MethodId),
}

/// How much of an object's changes the host reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sight {
    /// Every store, with its value.
    Stores,
    /// The state is in a holder. It is read around calls, and after each that may have changed the holder.
    Holder,
    /// The state is read around calls. In the middle of one it may mean nothing.
    Calls,
}

/// What a call has to do with the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// It is about to become the argument.
    Store,
    /// A holder may just have changed.
    Aftermath,
    Call,
}

/// What a call means to a machine with `state-is`.
#[derive(Debug)]
pub(crate) struct FieldPart {
    pub member: Member,
    pub sight: Sight,
    pub access: Access,
    /// The transitions whose guards name what the class does not have.
    pub prose_guards: Vec<TransitionId>,
}

impl Member {
    pub fn of(field: &StateField, types: &TypeTable, ty: TypeId) -> Option<Self> {
        let stored = types.fields(ty).find(|(_, it)| !field.is_call && !it.is_static && it.name == field.name);
        stored.map(|(id, _)| Self::Field(id)).or_else(|| {
            let named = |name: &String| types.methods(ty).find(|(_, it)| it.name == *name && is_getter(it));
            field.getters().iter().find_map(named).map(|(id, _)| Self::Getter(types.resolve(ty, id)))
        })
    }

    /// The type of its values, which is what a holder holds.
    pub fn value_type(self, types: &TypeTable) -> &TypeRef {
        let declared = self.declared_type(types);
        declared.arguments.first().filter(|_| is_holder(declared, types)).unwrap_or(declared)
    }

    fn declared_type(self, types: &TypeTable) -> &TypeRef {
        match self {
            Self::Field(id) => &types.field(id).ty,
            Self::Getter(id) => &types.method(id).result,
        }
    }

    /// The assignment that stands for its every change, if the host has declared one.
    fn assignment(self, types: &TypeTable) -> Option<MethodId> {
        let (owner, name) = match self {
            Self::Field(id) => (id.owner, &types.field(id).name),
            Self::Getter(id) => (id.owner, &types.method(id).name),
        };
        let decl = types.decl(owner);
        // The assignment of a field `status` says nothing of a method `status()`.
        let is_shadowed = matches!(self, Self::Getter(_)) && decl.fields.iter().any(|it| it.name == *name);
        let index = decl.methods.iter().position(|it| !is_shadowed && it.assigned() == Some(name))?;
        Some(MethodId { owner, index: index as u32 })
    }
}

pub(super) fn is_getter(method: &MethodDecl) -> bool {
    let is_query = method.parameters.is_empty() && method.result.kind != ValueKind::Void;
    is_query && method.kind == MethodKind::Instance && method.is_nameable()
}

fn is_holder(ty: &TypeRef, types: &TypeTable) -> bool {
    types.platform().is_mutable_value(&ty.name)
}

pub(crate) fn state_members(program: &Compiled) -> BTreeSet<String> {
    program.machines.0.iter().filter_map(|machine| machine.field.as_ref()).flat_map(StateField::getters).collect()
}

/// Checks a machine against the type that its context names. A label that does not fit the type is prose.
pub(super) fn link(machine: &Machine, field: &StateField, linkage: &Linkage, ty: TypeId, problems: &mut Problems) {
    problems.extend(why_no_state(field, &linkage.types, ty).map(|fault| Problem::Refusal(machine.spec, fault)));
    let as_prose = |what: &str, mut fault: Diagnostic| {
        fault.message = format!("this {what} is prose, since {}", fault.message);
        Problem::Advice(Diagnostic::unchecked(fault.span, fault.message).with_help(fault.help))
    };
    for trigger in &machine.triggers {
        let fault = trigger.signature.missing(&linkage.types, ty).or_else(|| only_static(trigger, linkage, ty));
        problems.extend(fault.map(|fault| as_prose("label", fault)));
    }
    let guards = machine.chart.transitions.iter().filter_map(|it| test_of(&it.guard));
    for (code, _) in machine.code() {
        let is_guard = matches!(code, Code::Expr(expr) if guards.clone().any(|guard| std::ptr::eq(guard, expr)));
        problems.extend(code.check(&linkage.resolver, &[(0, Known::Type(ty))]).into_iter().map(|found| match found {
            Problem::Refusal(_, fault) if is_guard => as_prose("guard", fault),
            other => other,
        }));
    }
}

fn test_of(guard: &Guard) -> Option<&ocl::Expr> {
    if let Guard::Test(test) = guard { Some(test) } else { None }
}

fn why_no_state(field: &StateField, types: &TypeTable, ty: TypeId) -> Option<Diagnostic> {
    let (name, owner) = (&field.name, types.type_label(ty));
    let Some(member) = Member::of(field, types, ty) else {
        let fields = types.fields(ty).filter(|(_, it)| !field.is_call && !it.is_static).map(|(_, it)| it.name.as_str());
        let getters = types.methods(ty).filter(|(_, it)| is_getter(it)).map(|(_, it)| it.name.as_str());
        let is_static = types.fields(ty).any(|(_, it)| it.is_static && it.name == *name);
        let message = match is_static {
            true => format!("`{name}` is static, so it is not the state of one `{owner}`"),
            false => format!("`{owner}` has no {}getter `{name}`", if field.is_call { "" } else { "field or " }),
        };
        let fault = Diagnostic::error(field.span, message).with_help(suggest(name, fields.chain(getters)));
        return types.is_whole(ty).then_some(fault);
    };
    let values = member.value_type(types);
    let holds_numbers = is_holder(values, types) && ["Integer", "Long"].iter().any(|it| values.name.ends_with(it));
    (holds_numbers || matches!(values.kind, ValueKind::Integer | ValueKind::Real)).then(|| {
        let help = String::from("name a field or getter that gives an enum, a string or a boolean");
        Diagnostic::error(field.span, format!("`{name}` is a number, which names no state")).with_help(help)
    })
}

/// `None` if the call cannot matter.
pub(super) fn part(index: usize, machine: &Machine, linkage: &Linkage, ty: TypeId, method: MethodId) -> Option<Part> {
    let (types, decl) = (&linkage.types, linkage.types.method(method));
    let is_followed = types.covers(machine.roles[0].ty, ty) && !types.is_excluded(ty);
    let member = Member::of(machine.field.as_ref().filter(|_| is_followed)?, types, ty)?;
    let assignment = member.assignment(types);
    let sight = match assignment {
        _ if is_holder(member.declared_type(types), types) => Sight::Holder,
        Some(assignment) if is_holder(&types.method(assignment).parameters[0], types) => Sight::Holder,
        Some(_) => Sight::Stores,
        None => Sight::Calls,
    };
    let access = match (decl.assigned(), sight) {
        (None, _) => Access::Call,
        (Some(_), Sight::Stores) => (assignment == Some(method)).then_some(Access::Store)?,
        (Some(_), _) if is_holder(&decl.parameters[0], types) => Access::Aftermath,
        (Some(_), _) => Access::Call,
    };
    let is_named =
        |&id: &usize| machine.triggers[id].has_role_receiver && selects(&machine.triggers[id], linkage, ty, method);
    let triggers = Vec::from_iter((0..machine.triggers.len()).filter(is_named));

    // An invariant is due when the method that made the change is over.
    let needs_calls = sight != Sight::Stores || machine.chart.vertices.iter().any(|it| !it.invariants.is_empty());
    let may_change = decl.kind == MethodKind::Instance
        && decl.is_nameable()
        && (decl.writes_fields || (sight != Sight::Stores && !decl.is_private))
        && (types.decl(method.owner).origin != Origin::Platform || types.decl(ty).origin == Origin::Platform)
        && !matches!(member, Member::Getter(getter) if getter == method);
    let constructs = decl.kind == MethodKind::Constructor;
    if !constructs && decl.assigned().is_none() && triggers.is_empty() && !(needs_calls && may_change) {
        return None;
    }
    let is_prose = |&id: &TransitionId| {
        let check = |guard: &ocl::Expr| guard.check(&linkage.resolver, &[(0, Known::Type(ty))]);
        let problems = test_of(&machine.chart.transitions[id].guard).map(check).unwrap_or_default();
        problems.iter().any(|it| matches!(it, Problem::Refusal(..)))
    };
    let prose_guards = triggers.iter().map(|&id| machine.triggers[id].transition).filter(is_prose).collect();
    Some(Part {
        machine: index,
        triggers,
        constructs,
        is_platform: types.decl(ty).origin == Origin::Platform,
        sources: Some(vec![if constructs { Source::Result } else { Source::Receiver }]),
        field: Some(FieldPart { member, sight, access, prose_guards }),
        ..Part::default()
    })
}
