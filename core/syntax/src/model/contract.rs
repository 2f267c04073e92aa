//! The constraints on a class, or on one of its operations or properties.

use base::source::{Span, Text};

/// One context. Expressions and types stay text.
#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// What names the context.
    pub span: Span,
    /// Each `a.b.Type` or `a.b.*`. The enclosing package is one of them.
    pub imports: Vec<String>,
    /// A type's name or a pattern.
    pub ty: Text,
    /// The subtypes that are left out.
    pub except: Vec<Text>,
    /// Another name for `self`.
    pub self_name: Option<Text>,
    pub subject: Subject,
    /// Calls that are made while another call on the object is open are not checked.
    pub outermost_only: bool,
    /// A clause that is null or invalid is not counted, where it would be an error.
    pub skips_invalid: bool,
    pub clauses: Vec<Clause>,
    pub definitions: Vec<Definition>,
}

#[derive(Clone, Debug, Default)]
pub enum Subject {
    #[default]
    Class,
    /// A constructor has its type's name, or the name `new`.
    Operation(Signature),
    Property(Text),
}

#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// The annotations that the method must have, without their `@`.
    pub annotations: Vec<Text>,
    pub name: Text,
    pub parameters: Vec<Parameter>,
    /// Any further parameters may follow.
    pub is_open: bool,
    pub result: Option<Text>,
}

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    pub name: Option<Text>,
    /// As Java or OCL writes it: `int[]`, `List<Book>`, `Set(Book)`. `None` is any type.
    pub ty: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub name: Option<String>,
    /// Where the clause begins. A finding points at this line.
    pub span: Span,
    pub expression: Text,
    /// An expression that words a failure.
    pub message: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Invariant,
    Precondition,
    Postcondition,
    /// A postcondition for an exit by an exception of this type.
    Throws(Text),
    /// What the operation returns.
    Body,
    /// What the property holds when its object has been built.
    Initial,
    /// What the property always holds.
    Derived,
}

/// An attribute or operation that exists only for specs.
#[derive(Clone, Debug)]
pub struct Definition {
    pub signature: Signature,
    pub is_operation: bool,
    pub expression: Text,
}

impl ClauseKind {
    /// What messages call it.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Invariant => "invariant",
            Self::Precondition => "precondition",
            Self::Postcondition => "postcondition",
            Self::Throws(_) => "throws clause",
            Self::Body => "body",
            Self::Initial => "initial value",
            Self::Derived => "derivation",
        }
    }
}
