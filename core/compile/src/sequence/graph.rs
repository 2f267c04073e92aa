//! Sequence diagrams as the monitor walks them: one graph of nodes, numbered in the order drawn.

use std::ops::{BitOr, BitOrAssign, Range, RangeInclusive};

use base::diagnostic::Diagnostic;
use base::names::{NameId, SpecId};
use base::source::{Span, Text};
use ocl::{Block, Expr, Slot};

use super::sketch::Row;
use crate::duration::Bounds;
use crate::term::{Outcome, Term};
use crate::{ElementId, Signature};

pub use super::example::Literal;
pub use syntax::model::sequence::LifelineId;

pub type DiagramId = usize;
pub type NodeId = usize;
pub type MessageId = usize;
pub type GuardId = usize;
pub type FinallyId = usize;
pub type ConstraintId = usize;

/// Every diagram of a program. Ids index these lists, so a `ref` needs no translation.
#[derive(Debug, Default)]
pub struct Specs {
    pub diagrams: Vec<Diagram>,
    pub nodes: Vec<Node>,
    pub messages: Vec<Message>,
    pub guards: Vec<Guard>,
    pub finallys: Vec<Finally>,
    pub constraints: Vec<Constraint>,
}

/// A set of one diagram's lifelines, and perhaps its outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lifelines(u128);

impl Lifelines {
    pub const MOST: usize = 127;
    pub const NONE: Self = Self(0);
    pub const OUTSIDE: Self = Self(1 << Self::MOST);

    /// A diagram with more than [`MOST`](Self::MOST) lifelines never runs, so the rest may share a bit.
    pub fn of(lifeline: LifelineId) -> Self {
        Self(1 << lifeline.min(Self::MOST - 1))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn has(self, lifeline: LifelineId) -> bool {
        self.meets(Self::of(lifeline))
    }

    pub fn common(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Lifelines {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Lifelines {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<LifelineId> for Lifelines {
    fn from_iter<I: IntoIterator<Item = LifelineId>>(lifelines: I) -> Self {
        lifelines.into_iter().map(Self::of).fold(Self::NONE, Self::bitor)
    }
}

#[derive(Debug)]
pub struct Diagram {
    pub spec: SpecId,
    pub start: Start,
    pub is_example: bool,
    /// It is a rule that was only found in a folder and has no directive, so its author may have drawn one run.
    pub may_be_example: bool,
    /// A call starts a scenario only if this is true of it.
    pub when: Option<Expr>,
    pub stale: Vec<Diagnostic>,
    /// Whose its classes at hand are: the program's if any is, and the platform's if all are.
    pub origin: base::types::Origin,
    /// The names without brackets that were taken for prose because their receiver's class was not at hand.
    pub unread: Vec<(NameId, Text)>,
    /// A lifeline's number is also the slot of its object.
    pub lifelines: Vec<Lifeline>,
    pub variables: Vec<Variable>,
    /// The slot of the caller, for a message from the border.
    pub border: Slot,
    pub initial: Vec<(Slot, Expr)>,
    pub parameters: Vec<Slot>,
    pub positions: Vec<Slot>,
    pub result: Option<Slot>,
    pub ignored: Vec<Ignored>,
    pub loops: usize,
    /// The first is where a scenario starts.
    pub nodes: Range<NodeId>,
    pub messages: Range<MessageId>,
    pub guards: Range<GuardId>,
    pub finallys: Range<FinallyId>,
    pub constraints: Range<ConstraintId>,
    /// Itself, and every diagram that its `ref`s lead to.
    pub uses: Vec<DiagramId>,
    /// The messages that can come first.
    pub first: Vec<MessageId>,
    pub sketch: Vec<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// At any call that can be its first message.
    Itself,
    /// From a `ref`, or once it is armed.
    OnDemand,
    /// It is a standing prohibition.
    Standing,
}

#[derive(Debug)]
pub struct Lifeline {
    /// What expressions and reports call it.
    pub role: String,
    /// `None` for an actor, and for a head that is prose.
    pub ty: Option<NameId>,
}

#[derive(Debug)]
pub struct Variable {
    /// `None` for a slot that the diagram does not name.
    pub name: Option<String>,
    /// An expression reads it, so its objects must outlive the event that stored them.
    pub is_read: bool,
}

/// An entry of the `ignore` directive.
#[derive(Debug)]
pub struct Ignored {
    pub receivers: Lifelines,
    pub signature: Signature,
}

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
    /// For a fragment, what comes after all of it.
    pub next: NodeId,
    /// The lifelines whose calls the next message from here may lie beneath.
    pub senders: Lifelines,
    /// The node is passed over if no call on these is open, as after a return that is drawn inside an `alt`.
    pub within: Lifelines,
}

#[derive(Debug)]
pub enum Kind {
    Call(MessageId),
    Return(Reply),
    /// An asynchronous message becomes due. Its call, and what lies beneath that, are a part of the graph of their own.
    Post(Post),
    Bind(LifelineId, Expr),
    /// The open call goes on in another lifeline, the second, of the same object as the first.
    Continuation(LifelineId, LifelineId),
    Invariant(Invariant),
    /// A block that needs the outcome of the message above it waits for that message's return.
    Block(Block, Option<MessageId>),
    Ref(Ref),
    Choice(Vec<Branch>),
    /// The start of each round.
    Loop(Loop),
    /// With the loop's node.
    LoopEnd(NodeId),
    /// The end of a `break`, with the last node of what it leaves.
    Break(NodeId),
    Fork(Vec<Branch>),
    Join,
    Critical,
    CriticalEnd,
    /// What must not happen starts at the next node.
    Neg,
    NegEnd,
    FinallyEnd(FinallyId),
    Jump,
    End,
}

#[derive(Debug)]
pub struct Message {
    pub diagram: DiagramId,
    pub node: NodeId,
    /// The first node of its part of the graph.
    pub part: NodeId,
    /// `None` is the border.
    pub from: Option<LifelineId>,
    pub to: LifelineId,
    pub origin: Origin,
    /// A call on the sender is drawn around it.
    pub is_nested: bool,
    /// Its receiver, and its sender unless it is nested, may still be free for it to bind.
    pub binds: Lifelines,
    pub is_in_loop: bool,
    /// Where it is due, it may give its lifeline another object: only loops use that, and this round has not yet.
    pub rebinds: bool,
    /// It would, but its lifeline is used again after the loop.
    pub may_move_on: bool,
    /// The innermost loop whose round it can begin.
    pub opens: Option<NodeId>,
    /// Each call of it is one round of that loop, and no round of a loop around that begins with it.
    pub marks_round: bool,
    /// It is a self-call in a fragment, which is how a recursion is drawn.
    pub may_recur: bool,
    pub creates: bool,
    /// The subtype of its lifeline that it creates.
    pub made: Option<NameId>,
    /// A call that fits it out of turn is passed over: it only asks something, or the label does not say who makes it.
    pub may_be_untimely: bool,
    /// It creates one of several classes that its sender chooses among, and the diagram does not say when.
    pub is_choice: bool,
    /// Its lifeline's type need not have the method.
    pub is_verified: bool,
    /// It is due only of a sender that is an object of its receiver's type.
    pub is_template: bool,
    /// Which call sites need a probe for it, besides those of a direct sender.
    pub sites: Sites,
    /// For an example, what is drawn in its arguments.
    pub literals: Vec<(usize, Literal)>,
    pub signature: Signature,
    pub arguments: Vec<Term>,
    /// An outcome that is written after the call rather than on a return.
    pub outcome: Option<Outcome>,
    pub wants_result: bool,
    /// The node where its return or the end of its bar is drawn, or else its own.
    pub until: NodeId,
    pub polarity: Polarity,
    /// It is an asynchronous arrow in a `neg`, so it is also forbidden in the tasks that its sender hands on.
    pub follows_tasks: bool,
    /// For an asynchronous message in a `strict`, its place there.
    pub order: Option<Order>,
    /// The label, for reports.
    pub label: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Anyone,
    Direct(LifelineId),
    Indirect(LifelineId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sites {
    /// The receiver's own code sees the call.
    None,
    /// The receiver may be a lambda.
    ThroughInterfaces,
    /// The receiver may be of the platform.
    Everywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polarity {
    Expected(ElementId),
    /// All of a `neg`.
    Forbidden,
    /// One of several things in a `neg`.
    PartOfForbidden,
}

#[derive(Debug)]
pub struct Reply {
    /// A message that it answers. Any other with the same ends will do.
    pub answers: MessageId,
    pub expected: Outcome,
    /// It is an arrow, not only the end of a bar.
    pub is_drawn: bool,
    pub element: Option<ElementId>,
}

#[derive(Debug)]
pub struct Post {
    /// The node of the call.
    pub call: NodeId,
    pub awaited: Vec<(Slot, Expr)>,
}

#[derive(Debug)]
pub struct Invariant {
    pub over: Lifelines,
    pub condition: Expr,
    /// No later arrow touches its lifelines.
    pub is_last: bool,
}

#[derive(Debug)]
pub struct Ref {
    pub diagram: DiagramId,
    pub arguments: Vec<Expr>,
    pub positions: Vec<LifelineId>,
    pub result: Term,
    pub element: Option<ElementId>,
}

#[derive(Clone, Debug, Default)]
pub struct Branch {
    pub to: NodeId,
    pub guard: Option<GuardId>,
    /// The guards that taking this branch passes over.
    pub passes: Range<usize>,
    pub element: Option<ElementId>,
}

#[derive(Debug)]
pub struct Guard {
    pub condition: Expr,
    /// The first node of its operand.
    pub operand: NodeId,
}

#[derive(Debug)]
pub struct Loop {
    /// Its number among its diagram's loops.
    pub counter: usize,
    pub least: u32,
    pub most: Option<u32>,
    pub body: Branch,
    /// Its [`Kind::LoopEnd`].
    pub end: NodeId,
    /// The lifelines that each round binds afresh.
    pub locals: Lifelines,
    /// A round without a call or a return still does something.
    pub has_effects: bool,
    /// For no round, one and many.
    pub counts: [Option<ElementId>; 3],
}

#[derive(Debug)]
pub struct Finally {
    /// Where the operand that holds it starts.
    pub scope: NodeId,
    /// Its own nodes. The last is its [`Kind::FinallyEnd`].
    pub nodes: Range<NodeId>,
    /// The lifelines whose call it is part of.
    pub senders: Lifelines,
    /// The lifelines that must be bound for it to be due after an exception.
    pub needs: Lifelines,
    /// Those of them that nothing above it binds.
    pub introduces: Lifelines,
}

/// A duration constraint.
#[derive(Debug)]
pub struct Constraint {
    pub bounds: Bounds,
    /// Its time starts at any of these.
    pub starts: Vec<NodeId>,
    pub stop: Stop,
    /// For [`Stop::At`], the nodes at which its time runs, in each part of the graph. All but the stop's own end in the
    /// asynchronous message that takes it further.
    pub legs: Vec<RangeInclusive<NodeId>>,
    /// No choice leads past its stop, so it can be late before that has come.
    pub is_certain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// When the call that started it returns or throws.
    EndOfCall,
    At(NodeId),
}

/// A place in a `strict`.
#[derive(Clone, Debug)]
pub struct Order {
    /// The first node of the outermost.
    pub strict: NodeId,
    /// The part of the graph that sends the message.
    pub sender: NodeId,
    /// Each `par` inside it that is around this place, with the first node of the operand.
    pub operands: Vec<(NodeId, NodeId)>,
}

impl Message {
    /// Whether this asynchronous message must be received before the other, given which of the two became due first.
    pub fn precedes(&self, other: &Self, was_due_first: bool) -> bool {
        let (Some(own), Some(theirs)) = (&self.order, &other.order) else { return false };
        let are_parallel =
            own.operands.iter().zip(&theirs.operands).any(|(own, theirs)| own.0 == theirs.0 && own.1 != theirs.1);
        own.strict == theirs.strict
            && !are_parallel
            && if own.sender == theirs.sender { was_due_first } else { self.label < other.label }
    }

    pub fn sender(&self) -> Option<LifelineId> {
        match self.origin {
            Origin::Anyone => None,
            Origin::Direct(sender) | Origin::Indirect(sender) => Some(sender),
        }
    }

    pub fn ends(&self) -> Lifelines {
        self.from.into_iter().chain([self.to]).collect()
    }
}

impl Specs {
    pub fn type_of(&self, diagram: DiagramId, lifeline: LifelineId) -> Option<NameId> {
        self.diagrams[diagram].lifelines[lifeline].ty
    }

    /// `auth.verify`, or `new receipt`.
    pub fn arrow(&self, message: MessageId) -> String {
        let message = &self.messages[message];
        let role = &self.diagrams[message.diagram].lifelines[message.to].role;
        if message.creates { format!("new {role}") } else { format!("{role}.{}", message.signature.methods()) }
    }

    /// Whether the tasks that are handed on in the diagram's calls can matter to it.
    pub fn follows_tasks(&self, id: DiagramId) -> bool {
        let diagram = &self.diagrams[id];
        self.used_messages(diagram).any(|message| diagram.start != Start::Standing || message.follows_tasks)
    }

    /// The messages of a diagram and of all that it uses.
    pub fn used_messages<'a>(&'a self, diagram: &'a Diagram) -> impl Iterator<Item = &'a Message> {
        diagram.uses.iter().flat_map(|&used| &self.messages[self.diagrams[used].messages.clone()])
    }

    /// Every call that its lifeline's type must have, with the lifeline that receives it.
    pub fn signatures<'a>(&'a self, diagram: &'a Diagram) -> impl Iterator<Item = (LifelineId, &'a Signature)> {
        let drawn = self.messages[diagram.messages.clone()].iter().filter(|message| !message.is_verified);
        let drawn = drawn.map(|message| (message.to, &message.signature));
        drawn.chain(diagram.ignored.iter().flat_map(|ignored| {
            (0..diagram.lifelines.len()).filter(|&id| ignored.receivers.has(id)).map(|id| (id, &ignored.signature))
        }))
    }
}
