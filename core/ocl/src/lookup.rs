//! What the check made of a name in an expression, as an editor needs it.

use base::source::Span;
use base::types::{FieldId, MethodId, TypeId};

/// Of a member or a variable.
#[derive(Clone, Debug)]
pub struct Lookup {
    pub span: Span,
    pub is_variable: bool,
    /// What the member is. It is several things if the run has to choose among overloads.
    pub found: Vec<Named>,
    /// The type of its value as OCL writes it, if that is known.
    pub value_type: Option<String>,
    pub class: Option<TypeId>,
    /// Where the member was looked for, in turn.
    pub(crate) searched: Vec<Searched>,
}

#[derive(Clone, Debug)]
pub(crate) struct Searched {
    /// What OCL itself gives such a receiver.
    pub built_in: Vec<Named>,
    pub class: Option<TypeId>,
    pub is_static: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Named {
    Field(FieldId),
    Method(MethodId),
    /// An index into the library's `def`s.
    Definition(usize),
    /// One of OCL's operations on strings and numbers.
    Operation(&'static str),
    /// A tuple's part, or an array's length.
    Part(String),
}

impl Lookup {
    /// Whether it follows the name of a class.
    pub fn is_static(&self) -> bool {
        self.searched.iter().any(|it| it.is_static)
    }
}
