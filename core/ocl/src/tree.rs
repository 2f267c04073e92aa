//! Compiled expressions and statements: variables are numbered and operations chosen. Members are still names, since
//! what they mean depends on the receiver's type.

use std::sync::Arc;

use base::names::{NameId, SpecId};
use base::source::Span;
use regex_lite::Regex;
use syntax::expression::Words;

use crate::operation::{Arithmetic, Comparison, Logic, Loop, Operation, Scalar, Universal};
use crate::{CollectionKind, MemberSite, Slot, Type, Value};

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub root: Node,
    pub(crate) is_condition: bool,
    pub(crate) captures: Vec<Capture>,
    pub(crate) inputs: Inputs,
}

/// What an expression or a block takes from its scope.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub spec: SpecId,
    /// Sorted.
    pub reads: Vec<Slot>,
    /// The declared type of each slot in `reads`.
    pub types: Vec<Option<Type>>,
    pub asks_host: bool,
    pub asks_beneath: bool,
}

impl Expr {
    pub fn reads(&self) -> &[Slot] {
        &self.inputs.reads
    }

    pub fn has_pre(&self) -> bool {
        !self.captures.is_empty()
    }

    /// How many values [`Env::capture`](super::Env::capture) takes.
    pub fn captures(&self) -> usize {
        self.captures.iter().map(Capture::cells).sum()
    }

    /// Whether it reads a member or a collection. One that does not may still compare two objects.
    pub fn asks_host(&self) -> bool {
        self.inputs.asks_host
    }

    /// Whether it has a `beneath` of its own. One in a `def` that it uses does not count.
    pub fn asks_beneath(&self) -> bool {
        self.inputs.asks_beneath
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub words: Words,
    pub kind: Kind,
}

impl Node {
    pub(crate) fn as_type(&self) -> Option<&Type> {
        if let Kind::Constant(Value::Type(ty)) = &self.kind { Some(ty) } else { None }
    }

    /// The `T` of `x.oclAsType(T)`.
    pub(crate) fn cast_type(&self) -> Option<&Type> {
        if let Kind::Universal(Universal::AsType, operands) = &self.kind { operands[1].as_type() } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum Kind {
    Constant(Value),
    Slot(Slot),
    /// A variable of a `let`, a loop or a `def`, counted from the outermost.
    Local(usize),
    Captured(Captured),
    Not(Box<Node>),
    Negate(Box<Node>),
    Logic(Logic, Box<[Node; 2]>),
    Compare(Comparison, Box<[Node; 2]>),
    Arithmetic(Arithmetic, Box<[Node; 2]>),
    If(Box<[Node; 3]>),
    /// Each value becomes the next local.
    Let(Vec<Binding>, Box<Node>),
    /// Each item may have a second part: the end of a range, or in a map the key's value.
    Collection(CollectionKind, Vec<(Node, Option<Node>)>),
    Tuple(Arc<[String]>, Vec<Node>),
    Member(Box<Access>),
    /// The source, and then the argument if there is one.
    Universal(Universal, Vec<Node>),
    /// The object, and the instances of its class at entry.
    IsNew(Box<Node>, MemberSite, usize),
    AllInstances(NameId),
    /// What stands before `->`, as a collection.
    Elements(Box<Elements>),
    /// The source, and then the arguments.
    Operation(Operation, Vec<Node>),
    Loop(Box<Iteration>),
    Function(usize, Vec<String>),
    /// An index into the library's, and the class whose own method of that name would have been meant.
    Beneath(usize, Option<NameId>),
    /// Compares the nanoseconds with a bound. The slots have the fewest and the most that they may be.
    Duration([Slot; 2], Comparison, u64),
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub ty: Option<Type>,
    pub value: Node,
}

#[derive(Clone, Debug)]
pub struct Elements {
    pub source: Node,
    /// The declared type of a variable. A null collection is invalid, where any other null is an empty set.
    pub declared: Option<Type>,
    /// Nulls are left out.
    pub safe: bool,
}

/// The loop's locals are its variables, then its companion, then its accumulator.
#[derive(Clone, Debug)]
pub struct Iteration {
    pub kind: Loop,
    pub source: Node,
    /// Each with its name, which an implicit variable lacks.
    pub variables: Vec<(Option<String>, Option<Type>)>,
    pub companion: Option<String>,
    pub accumulator: Option<Binding>,
    pub body: Node,
}

/// A field, a query, a `def`, a tuple's part or an operation of a scalar.
#[derive(Clone, Debug)]
pub struct Access {
    /// The implicit variables of the loops around a bare name, innermost first. They are tried before `receiver`.
    pub implicit: Vec<usize>,
    pub receiver: Receiver,
    pub name: String,
    pub name_span: Span,
    pub arguments: Option<Vec<Node>>,
    pub scalar: Option<Scalar>,
    /// The argument of `matches`, if it is a literal.
    pub pattern: Option<Regex>,
    pub site: MemberSite,
    /// Written `x.Type::name`, which passes over what subtypes define.
    pub qualified: bool,
    /// Written `?.`.
    pub safe: bool,
    /// It stands before `->`.
    pub plural: bool,
    pub trusted: bool,
    /// How deep in its expression it stands.
    pub level: usize,
    /// The cell with its result, if the receiver is `x@pre` and turns out to be a collection that has this member.
    pub taken_at_entry: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Receiver {
    Value(Node),
    /// `self` with its class, whose members come before those of a subclass.
    Own(Option<Node>, Option<NameId>),
    Class(NameId),
    /// Only the implicit variables can have the member.
    None,
}

/// The use of a value that was taken at entry.
#[derive(Clone, Debug)]
pub struct Captured {
    pub cell: usize,
    /// The locals that it depends on. If there are any, the cell holds a table with a row for each of their values.
    pub keys: Vec<usize>,
    pub source: Arc<Node>,
}

/// What to do at entry.
#[derive(Clone, Debug)]
pub enum Capture {
    Value {
        captured: Captured,
        /// How each local around it gets its values, up to the last that it depends on.
        locals: Vec<Binder>,
        /// Whether a collection's contents are wanted, or only the object.
        copies: bool,
    },
    /// `x@pre.m()`: the receiver, and then the result if the receiver is a collection.
    Member(Arc<Node>),
    /// The instances for an `oclIsNew`, and then the slot of `self` if it is being constructed. Where the spec does
    /// not write the class, the static check leaves it at the site.
    Instances { class: Option<NameId>, site: MemberSite, span: Span, this: Option<Slot> },
}

impl Capture {
    pub fn cells(&self) -> usize {
        if matches!(self, Capture::Value { .. }) { 1 } else { 2 }
    }
}

#[derive(Clone, Debug)]
pub enum Binder {
    Unused,
    Value(Arc<Node>),
    Each(Arc<Node>),
    /// The companion of the local before it.
    Companion,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub(crate) actions: Vec<Action>,
    pub(crate) inputs: Inputs,
    pub(crate) writes: Vec<Slot>,
}

impl Block {
    pub fn reads(&self) -> &[Slot] {
        &self.inputs.reads
    }

    pub fn writes(&self) -> &[Slot] {
        &self.writes
    }

    /// Whether it says `notify` or `notifyAll` anywhere.
    pub fn notifies(&self) -> bool {
        fn notifies(action: &Action) -> bool {
            match action {
                Action::If(_, then, otherwise) => then.iter().chain(otherwise).any(notifies),
                Action::For(_, body) => body.iter().any(notifies),
                other => matches!(other, Action::Notify { .. }),
            }
        }
        self.actions.iter().any(notifies)
    }

    /// See [`Expr::asks_host`].
    pub fn asks_host(&self) -> bool {
        self.inputs.asks_host
    }
}

#[derive(Clone, Debug)]
pub enum Action {
    Assign(Slot, Node),
    AssignLocal(usize, Node),
    Let(Binding),
    If(Node, Vec<Action>, Vec<Action>),
    For(Node, Vec<Action>),
    Assert(Node),
    Print(Vec<Node>),
    Signal(String),
    Stop,
    Notify { all: bool },
}

/// A `def`. Its locals are `self` and then its parameters.
#[derive(Debug)]
pub struct Defined {
    pub spec: SpecId,
    pub owner: NameId,
    pub name: String,
    /// An attribute has none, not even an empty list.
    pub parameters: Option<Vec<Option<Type>>>,
    pub result: Option<Type>,
    pub body: Node,
}
