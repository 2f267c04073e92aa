//! A compiled activity diagram.

use alloc::string::String;
use alloc::vec::Vec;

use super::graph::{EdgeId, Graph, NodeId};
use crate::compile::{ElementId, NameId, Signature};
use crate::link::Linkage;
use crate::ocl::{Expr, Slot};
use crate::program::SpecId;
use crate::source::Span;
use crate::types::{MethodId, TypeId};

#[derive(Debug, Default)]
pub(crate) struct Specs(pub Vec<Diagram>);

#[derive(Debug)]
pub(crate) struct Diagram {
    pub spec: SpecId,
    pub graph: Graph,
    pub context: Pattern,
    pub outlives_call: bool,
    pub actions: Vec<Action>,
    pub guards: Vec<Guard>,
    /// By edge, the value that each of its guards must have.
    pub conditions: Vec<Vec<(GuardId, bool)>>,
    /// The guards that a token can meet before the first action.
    pub first_guards: Vec<GuardId>,
    /// By slot. The first is `self`.
    pub variables: Vec<String>,
    pub initial_values: Vec<(Slot, Expr)>,
    /// By edge. One that no run can tell from another is not counted.
    pub edge_elements: Vec<Option<ElementId>>,
    /// A tree whose root is the first entry.
    pub paths: Vec<PathStep>,
}

pub(crate) type GuardId = usize;

#[derive(Debug)]
pub(crate) struct Guard {
    pub expr: Expr,
    /// For a case of a `switch`: what `expr` is compared with.
    pub subject: Option<Expr>,
}

#[derive(Debug)]
pub(crate) struct Action {
    pub node: NodeId,
    pub call: Pattern,
    pub element: ElementId,
    /// The guards that its token can meet before the next action.
    pub next_guards: Vec<GuardId>,
}

/// The calls that an action or the context stands for.
#[derive(Debug)]
pub(crate) struct Pattern {
    pub ty: NameId,
    pub signature: Signature,
    pub arguments: Vec<Term>,
    pub outcome: Ending,
    /// `Type.method`.
    pub name: String,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Term {
    Any,
    Equals(Expr),
    Store(Slot),
}

#[derive(Debug)]
pub(crate) enum Ending {
    Returns(Term),
    Throws(Option<NameId>),
}

impl Pattern {
    pub fn selects(&self, linkage: &Linkage, ty: TypeId, method: MethodId) -> bool {
        linkage.covers(self.ty, ty) && self.signature.selects(linkage, ty, method)
    }

    pub fn result(&self) -> &Term {
        if let Ending::Returns(term) = &self.outcome { term } else { &Term::Any }
    }
}

impl Diagram {
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.actions.iter().map(|action| &action.call).chain([&self.context])
    }
}

/// Paths share their beginnings, so that an instance finds the ones it took without trying each.
#[derive(Debug, Default)]
pub(crate) struct PathStep {
    /// The path that ends here.
    pub element: Option<ElementId>,
    pub next: Vec<(EdgeId, usize)>,
}
