//! The fields that may hold an object's state: its booleans and enums.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use seqwatch_core::trace::{Asked, Moment};
use seqwatch_core::{Answer, Datum, Event, MethodKind, ObjectId, TypeKind};

use super::run::{Run, Types};

pub type Flags = BTreeMap<String, Flag>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flag {
    Boolean(bool),
    /// The name of an enum's constant.
    Constant(String),
}

impl Flag {
    /// Its part in the name of a state.
    pub fn word(&self, field: &str) -> String {
        match self {
            Self::Boolean(set) => format!("{}{}", if *set { "" } else { "Not" }, capital(field)),
            Self::Constant(name) => name.to_lowercase().split('_').map(capital).collect(),
        }
    }

    /// Its part in the invariant of a state.
    pub fn term(&self, field: &str) -> Option<String> {
        let Self::Boolean(set) = self else { return None };
        Some(format!("{}self.{field}", if *set { "" } else { "not " }))
    }
}

/// By trace and object, the name of each enum constant, which is the first argument of its constructor.
pub fn constants(run: &Run) -> Result<HashMap<(usize, ObjectId), String>> {
    let (mut found, mut coming) = (HashMap::new(), HashMap::new());
    run.read(|trace, moment, types| match moment.event() {
        Event::Call(call) if types.method(call.method).kind == MethodKind::Constructor => {
            if let (TypeKind::Enum, Some(Datum::Str(name))) =
                (types.decl(call.method.owner).kind, call.arguments.first())
            {
                coming.insert((trace, moment.thread), name.to_string());
            }
        }
        Event::Constructing(made) => {
            found.extend(coming.remove(&(trace, moment.thread)).map(|name| ((trace, made.id), name)));
        }
        _ => {}
    })?;
    Ok(found)
}

/// The receiver's flags, as they were recorded with the event.
pub fn flags<'a>(
    receiver: Option<ObjectId>,
    moment: &Moment,
    types: &Types,
    constant: impl Fn(ObjectId) -> Option<&'a String>,
) -> Flags {
    let flags = moment.answers.iter().filter_map(|entry| {
        let (Asked::Field(Some(owner), field), Answer::Value(value)) = entry else { return None };
        receiver.filter(|&receiver| receiver == owner.id)?;
        let flag = match value {
            Datum::Bool(set) => Flag::Boolean(*set),
            Datum::Object(object) => Flag::Constant(constant(object.id)?.clone()),
            _ => return None,
        };
        Some((types.decl(field.owner).fields[field.index as usize].name.clone(), flag))
    });
    flags.collect()
}

pub fn capital(word: &str) -> String {
    let mut letters = word.chars().filter(|c| c.is_alphanumeric());
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
