//! A compiled state machine.

use base::names::{NameId, SpecId};
use base::problems::Problems;
use base::source::{Span, Text};
use ocl::{Block, Expr, Known, Resolver, Slot};

use super::chart::{Cause, Chart, Guard, TransitionId, VertexId};
use super::field::StateField;
use super::generation::Generation;
use super::mention::{Index, Mention};
use super::prospect::Prospects;
use crate::Signature;
use crate::term::{Outcome, Term};

/// A bit for each role.
pub type Roles = u8;

/// A bit for each of [`Machine::mentions`].
pub type Mentions = u64;

pub type TriggerId = usize;

#[derive(Debug)]
pub struct Machine {
    pub spec: SpecId,
    pub chart: Chart,
    /// The objects of an instance. They take its first slots, and its variables the rest.
    pub roles: Vec<Role>,
    pub slots: usize,
    /// The name of each slot.
    pub variables: Vec<String>,
    pub initial_values: Vec<(Slot, Expr)>,
    /// The variables that only an assignment declares.
    pub undeclared: Vec<Text>,
    /// The variables that can change after an instance has been created.
    pub changing: Vec<Slot>,
    /// How many regions a history remembers.
    pub memories: usize,
    /// Sorted by source, and then in the order that they are tried.
    pub triggers: Vec<Trigger>,
    pub mentions: Vec<Mention>,
    pub indexes: Vec<Index>,
    /// No trigger creates instances, so every object of the type has one.
    pub is_for_every_object: bool,
    /// Once an instance exists, stepping it evaluates no expression.
    pub is_plain: bool,
    /// An expression may look at the watched objects after an instance has been created.
    pub reads_objects: bool,
    pub has_prose: bool,
    /// With it, the state is read from the object, and the machine does not step.
    pub field: Option<StateField>,
    /// A state has a duration constraint.
    pub is_timed: bool,
    /// The triggers that are one word of prose.
    pub words: Vec<Text>,
    /// The `must-end-in` directive.
    pub must_end: Option<Span>,
    /// That does not bind an object which the program still uses when the run ends.
    pub may_be_kept: bool,
    pub is_bundled: bool,
    /// Code whose calls move instances but never create or violate one.
    pub exempt: Vec<Exempt>,
    pub prospects: Prospects,
    pub generation: Generation,
}

#[derive(Clone, Copy, Debug)]
pub enum Exempt {
    Libraries,
    Type(NameId),
}

#[derive(Debug)]
pub struct Role {
    pub name: String,
    pub ty: NameId,
    /// An object that has this field stands for the object in it.
    pub identity: Option<String>,
}

#[derive(Debug)]
pub struct Trigger {
    pub transition: TransitionId,
    pub source: VertexId,
    /// The type whose method this is: that of the receiver's role, or the one written before the name.
    pub owner: NameId,
    pub has_role_receiver: bool,
    pub signature: Signature,
    pub arguments: Vec<Term>,
    pub outcome: Option<Outcome>,
    /// An index into [`Machine::mentions`].
    pub mention: usize,
    /// It leaves an initial state of the machine itself.
    pub creates: bool,
    /// The machine has one region, and taking the trigger runs no code and only goes from one state to another.
    pub is_bare: bool,
    /// As written, guard included.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Code<'a> {
    Expr(&'a Expr),
    Block(&'a Block),
}

impl<'a> Code<'a> {
    pub fn reads(self) -> &'a [Slot] {
        match self {
            Self::Expr(expr) => expr.reads(),
            Self::Block(block) => block.reads(),
        }
    }

    pub fn asks_host(self) -> bool {
        match self {
            Self::Expr(expr) => expr.asks_host(),
            Self::Block(block) => block.asks_host(),
        }
    }

    /// Refuses the spec if the code names a member that the types declared so far lack.
    pub fn check(self, resolver: &Resolver, known: &[(Slot, Known<'_>)]) -> Problems {
        match self {
            Self::Expr(expr) => expr.check(resolver, known),
            Self::Block(block) => block.check(resolver, known),
        }
    }
}

impl Trigger {
    /// Those of the arguments, then that of the result.
    pub fn patterns(&self) -> impl Iterator<Item = &Term> {
        let result = if let Some(Outcome::Returns(pattern)) = &self.outcome { Some(pattern) } else { None };
        self.arguments.iter().chain(result)
    }

    /// Whether it compares any value.
    pub fn selects(&self) -> bool {
        self.patterns().any(|pattern| matches!(pattern, Term::Is(..) | Term::Equals(_)))
    }

    pub fn stores(&self) -> bool {
        self.patterns().any(|pattern| matches!(pattern, Term::Store(_, _)))
    }
}

impl Machine {
    /// Whether taking the trigger's transition leaves an instance as it was.
    pub fn is_inert(&self, trigger: &Trigger) -> bool {
        !trigger.stores() && self.chart.changes_nothing(&self.chart.transitions[trigger.transition])
    }

    pub(super) fn is_bare(&self, trigger: &Trigger) -> bool {
        let (chart, transition) = (&self.chart, &self.chart.transitions[trigger.transition]);
        let (from, to) = (&chart.vertices[transition.from], &chart.vertices[transition.to]);
        (chart.regions.len(), self.memories, transition.cause) == (1, 0, Cause::Call)
            && trigger.arguments.iter().all(|pattern| matches!(pattern, Term::Any | Term::Role))
            && trigger.patterns().all(|pattern| !matches!(pattern, Term::Store(_, _) | Term::Equals(_)))
            && matches!(transition.guard, Guard::None | Guard::Else)
            && !self.is_timed
            && transition.effect.is_none()
            && from.exit.is_empty()
            && to.rests
            && to.entry.is_empty()
            && to.automatic.is_empty()
            && to.invariants.is_empty()
    }

    /// Every expression and block, and whether it runs only while an instance is created.
    pub fn code(&self) -> impl Iterator<Item = (Code<'_>, bool)> {
        let chart = &self.chart;
        let initial = self.initial_values.iter().map(|(_, value)| (Code::Expr(value), true));
        let states = chart.vertices.iter().flat_map(|state| {
            state.invariants.iter().map(Code::Expr).chain(state.entry.iter().chain(&state.exit).map(Code::Block))
        });
        let transitions = chart.transitions.iter().flat_map(|transition| {
            let guard = if let Guard::Test(guard) = &transition.guard { Some(Code::Expr(guard)) } else { None };
            let creates = chart.initials().any(|initial| initial == transition.from);
            guard.into_iter().chain(transition.effect.as_ref().map(Code::Block)).map(move |code| (code, creates))
        });
        let patterns = self.triggers.iter().flat_map(|trigger| {
            trigger.patterns().filter_map(|pattern| match pattern {
                Term::Equals(expected) => Some((Code::Expr(expected), trigger.creates)),
                _ => None,
            })
        });
        initial.chain(states.map(|code| (code, false))).chain(transitions).chain(patterns)
    }

    pub(super) fn changing_slots(&self) -> Vec<Slot> {
        let mut slots = Vec::new();
        for (code, at_creation) in self.code() {
            if let (Code::Block(block), false) = (code, at_creation) {
                slots.extend(block.writes());
            }
        }
        let patterns = self.triggers.iter().filter(|trigger| !trigger.creates).flat_map(Trigger::patterns);
        slots
            .extend(patterns.filter_map(|pattern| if let Term::Store(slot, _) = *pattern { Some(slot) } else { None }));
        slots.sort_unstable();
        slots.dedup();
        slots
    }
}

/// The positions of the bits that are set.
pub fn bits(set: impl Into<u64>) -> impl Iterator<Item = usize> + Clone {
    let rests = std::iter::successors(Some(set.into()), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
