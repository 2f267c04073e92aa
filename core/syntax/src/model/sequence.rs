//! A sequence diagram as it is drawn.

use base::source::{Span, Text};

/// `M` is a message as drawn, or with what it was read as.
#[derive(Clone, Debug)]
pub struct Interaction<M = Message> {
    /// From left to right.
    pub lifelines: Vec<Lifeline>,
    pub items: Vec<Item<M>>,
    pub intervals: Vec<Interval>,
}

/// PlantUML's `{start} <-> {end} : label`, which spans the time between two messages.
#[derive(Clone, Debug)]
pub struct Interval {
    /// The names of their anchors.
    pub ends: [Text; 2],
    pub label: Text,
    /// The whole line.
    pub span: Span,
}

/// An index into [`Interaction::lifelines`].
pub type LifelineId = usize;

#[derive(Clone, Debug)]
pub struct Lifeline {
    /// The name that arrows use.
    pub alias: String,
    /// What the head shows, without styling: `role: Type`, `:Type`, `Type`, or anything else. Its lines are parted
    /// by `\n`, which may have blanks beside it. Stereotypes are taken out, unless they are all that it shows.
    pub head: Text,
    /// The words of each `<<stereotype>>` in or after the head, without a spot, other than `position`.
    pub stereotypes: Vec<Text>,
    pub is_actor: bool,
    /// The head carries `<<position>>`.
    pub by_position: bool,
}

#[derive(Clone, Debug)]
pub enum Item<M = Message> {
    Message(M),
    Fragment(Fragment<M>),
    /// `ref over a, b : Name(arguments)`.
    Ref {
        over: Vec<LifelineId>,
        label: Text,
        span: Span,
    },
    /// `over` is empty for a note that hangs on the message above it.
    Note {
        over: Vec<LifelineId>,
        text: Text,
        span: Span,
    },
    /// An activation bar starts on the lifeline, at the message above.
    Activate(LifelineId),
    /// The lifeline's innermost activation bar ends.
    Deactivate(LifelineId),
}

#[derive(Clone, Debug)]
pub struct Message {
    /// `None` is the diagram's border.
    pub from: Option<LifelineId>,
    pub to: Option<LifelineId>,
    pub arrow: Arrow,
    /// The arrow points at the head of a lifeline that it creates.
    pub creates: bool,
    /// The picture says that it does not happen: the arrow ends in a cross, or its call is struck through.
    pub is_cancelled: bool,
    /// Trimmed, without styling. It may be empty.
    pub label: Text,
    /// The names by which an [`Interval`] refers to it.
    pub anchors: Vec<String>,
    /// The whole line.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrow {
    Solid,
    Asynchronous,
    /// A return or a `bind`. The reader works out the ends of a bare `return`.
    Dashed,
}

#[derive(Clone, Debug)]
pub struct Fragment<M = Message> {
    pub operator: Operator,
    /// At least one.
    pub operands: Vec<Operand<M>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Alt,
    Opt,
    Loop,
    Break,
    Par,
    Critical,
    /// `neg`, `finally` and `strict` are groups with that label.
    Group,
}

#[derive(Clone, Debug)]
pub struct Operand<M = Message> {
    /// What follows the keyword: a `{guard}`, a loop's bounds, or prose. It may be empty.
    pub label: Text,
    /// The line that opens the operand.
    pub span: Span,
    pub items: Vec<Item<M>>,
}
