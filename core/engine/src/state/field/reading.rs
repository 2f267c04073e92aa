//! Reads an object's state from its field or getter.

use std::sync::Arc;

use base::event::{Datum, Object, ObjectId};
use base::host::{Answer, Question};
use base::types::TypeKind;
use compile::state::{StateField, VertexId};
use hashbrown::HashMap;
use ocl::Value;

use crate::frame::Step;
use crate::link::state::{FieldPart, Member};
use crate::state::delivery::Delivery;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Reading {
    /// The object has not been looked at, or the host could not tell.
    #[default]
    Unknown,
    Null,
    State(VertexId),
    /// A value that is no drawn state, as a report shows it.
    Undrawn(Arc<str>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Sighting {
    pub reading: Reading,
    /// The atomic holder that had it.
    pub holder: Option<ObjectId>,
}

/// The names of the enum constants that a thread has met. Each thread asks for itself, so that a replay finds the
/// answer where it needs it.
#[derive(Clone, Default)]
pub(in crate::state) struct Constants(HashMap<ObjectId, Arc<str>>);

impl Constants {
    fn name(&mut self, object: Object, step: &mut Step<'_>) -> Option<Arc<str>> {
        if let Some(name) = self.0.get(&object.id) {
            return Some(name.clone());
        }
        let types = &step.linkage.types;
        let ancestors = &types.ty(object.ty).ancestors;
        let Some(&owner) = ancestors.iter().find(|&&ty| types.decl(ty).kind == TypeKind::Enum) else {
            // In the State pattern, each state is a class.
            return Some(types.type_label(object.ty).into());
        };
        let mut constants = types.fields(owner).filter(|(_, it)| it.is_static && it.ty.name == types.decl(owner).name);
        let is_it = |answer| matches!(answer, Answer::Value(Datum::Object(found)) if found.id == object.id);
        let (_, field) =
            constants.find(|&(field, _)| is_it(step.host.ask(&Question::Field { object: None, field })))?;
        Some(self.0.entry(object.id).or_insert_with(|| field.name.as_str().into()).clone())
    }
}

fn reading_of(value: &Value, field: &StateField, constants: &mut Constants, step: &mut Step<'_>) -> Reading {
    let undrawn = |text: String| Reading::Undrawn(text.into());
    let named = |name: &str| field.states.find(name).map(Reading::State);
    match value {
        Value::Null => Reading::Null,
        Value::Bool(truth) => field.of_truth(*truth).map_or_else(|| undrawn(truth.to_string()), Reading::State),
        Value::Str(text) => named(text).unwrap_or_else(|| undrawn(format!("'{text}'"))),
        &Value::Char(code) => {
            let letter = char::from_u32(code).unwrap_or_default().to_string();
            named(&letter).unwrap_or_else(|| undrawn(format!("'{letter}'")))
        }
        Value::Int(number, _) => undrawn(number.to_string()),
        &Value::Object(object) => match constants.name(object, step) {
            Some(name) => named(&name).unwrap_or(Reading::Undrawn(name)),
            None => Reading::Unknown,
        },
        _ => Reading::Unknown,
    }
}

pub(super) fn look(
    object: Object,
    member: Member,
    field: &StateField,
    constants: &mut Constants,
    step: &mut Step<'_>,
) -> Sighting {
    let types = &step.linkage.types;
    step.host.begin_expression();
    let mut query = |receiver, method| {
        step.host.ask(&Question::Query { receiver: &Datum::Object(receiver), method, arguments: &[] })
    };
    let mut answer = match member {
        Member::Getter(method) => query(object, method),
        Member::Field(field) => step.host.ask(&Question::Field { object: Some(object), field }),
    };
    let mut holder = None;
    if let Answer::Value(Datum::Object(found)) = answer
        && types.platform().is_mutable_value(&types.decl(found.ty).name)
        && let Some((method, _)) = types.methods(found.ty).find(|(_, it)| it.name == "get" && it.parameters.is_empty())
    {
        answer = step.host.ask(&Question::Query { receiver: &Datum::Object(found), method, arguments: &[] });
        holder = Some(found.id);
    }
    let value = if let Answer::Value(datum) = answer { datum.into() } else { Value::Unknown };
    Sighting { reading: reading_of(&value, field, constants, step), holder }
}

impl Delivery<'_, '_> {
    /// No lock may be held, since a getter is the program's code.
    pub(super) fn look(&mut self, object: Object, part: &FieldPart) -> Sighting {
        let look = |field| look(object, part.member, field, &mut self.scratch.constants, self.step);
        self.machine.field.as_ref().map(look).unwrap_or_default()
    }

    pub(super) fn reading_of(&mut self, value: &Value) -> Reading {
        let read = |field| reading_of(value, field, &mut self.scratch.constants, self.step);
        self.machine.field.as_ref().map(read).unwrap_or_default()
    }
}
