//! A compiled activity diagram.

use std::collections::BTreeSet;

use base::names::{NameId, SpecId};
use base::source::Span;
use base::table::TypeTable;
use base::types::{MethodId, TypeId};
use ocl::{Expr, Slot};
use once_cell::race::OnceBox;

use super::graph::{EdgeId, Graph, NodeId, Role};
use crate::term::{Outcome, Term};
use crate::{ElementId, Signature};

#[derive(Debug, Default)]
pub struct Specs(pub Vec<Diagram>);

#[derive(Debug)]
pub struct Diagram {
    pub spec: SpecId,
    pub graph: Graph,
    pub context: Pattern,
    pub outlives_call: bool,
    pub actions: Vec<Action>,
    pub guards: Vec<Guard>,
    /// By edge, the value that each of its guards must have.
    pub conditions: Vec<Vec<(GuardId, bool)>>,
    /// The guards that a token can meet before the first action.
    pub first_guards: OnceBox<Vec<GuardId>>,
    /// By slot. The first is `self`.
    pub variables: Vec<String>,
    pub initial_values: Vec<(Slot, Expr)>,
    /// By edge. One that no run can tell from another is not counted.
    pub edge_elements: Vec<Option<ElementId>>,
    /// A tree whose root is the first entry.
    pub paths: Vec<PathStep>,
}

pub type GuardId = usize;

#[derive(Debug)]
pub struct Guard {
    pub expr: Expr,
    /// For a case of a `switch`: what `expr` is compared with.
    pub subject: Option<Expr>,
}

#[derive(Debug)]
pub struct Action {
    pub node: NodeId,
    pub call: Pattern,
    pub element: ElementId,
    /// The guards that its token can meet before the next action.
    pub next_guards: OnceBox<Vec<GuardId>>,
}

/// The calls that an action or the context stands for.
#[derive(Debug)]
pub struct Pattern {
    pub ty: NameId,
    pub signature: Signature,
    pub arguments: Vec<Term>,
    pub outcome: Outcome,
    /// `Type.method`.
    pub name: String,
    pub span: Span,
}

impl Pattern {
    pub fn selects(&self, types: &TypeTable, ty: TypeId, method: MethodId) -> bool {
        types.covers(self.ty, ty) && self.signature.selects(types, ty, method)
    }

    pub fn result(&self) -> &Term {
        if let Outcome::Returns(term) = &self.outcome { term } else { &Term::Any }
    }
}

impl Diagram {
    /// The guards, sorted, that a token can meet from an action or the start up to the next action. They are found when
    /// a run gets there, since in a row of decisions each action has all the later ones.
    pub fn guards_after<'a>(&'a self, action: Option<&'a Action>) -> &'a [GuardId] {
        let (known, edges) = match action {
            Some(action) => (&action.next_guards, &self.graph.nodes[action.node].outgoing[..]),
            None => (&self.first_guards, &self.graph.start[..]),
        };
        // Only the program's own state can change between two actions without our knowing.
        let is_live = |guard: &Guard| guard.subject.iter().chain([&guard.expr]).any(Expr::asks_host);
        known
            .get_or_init(|| {
                let ahead =
                    self.graph.ahead(edges, |_, role| !self.guards.is_empty() && !matches!(role, Role::Action(_)));
                let ahead = ahead.into_iter().flat_map(|edge| &self.conditions[edge as usize]).map(|&(guard, _)| guard);
                Box::new(Vec::from_iter(ahead.filter(|&guard| is_live(&self.guards[guard])).collect::<BTreeSet<_>>()))
            })
            .as_slice()
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.actions.iter().map(|action| &action.call).chain([&self.context])
    }
}

/// Paths share their beginnings, so that an instance finds the ones it took without trying each.
#[derive(Debug, Default)]
pub struct PathStep {
    /// The path that ends here.
    pub element: Option<ElementId>,
    pub next: Vec<(EdgeId, usize)>,
}
