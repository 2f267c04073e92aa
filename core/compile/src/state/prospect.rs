//! What can still happen to an instance over several objects.
//!
//! A long-lived collection meets any number of iterators. Their instances must go when the iterators do, and must cost
//! its calls nothing once those calls no longer matter to them. Both are worked out here, erring on the side of keeping.

use hashbrown::HashMap;
use ocl::Value;

use super::chart::{Cause, Chart, Guard, RegionId, Vertex, VertexId, VertexKind};
use super::machine::{Machine, Mentions, Roles, Trigger};
use crate::term::{Outcome, Term};

#[derive(Debug, Default)]
pub struct Prospects {
    /// By vertex, the mentions whose calls neither change nor violate an instance there.
    pub idle: Vec<Mentions>,
    /// By the set of roles whose objects are gone.
    pub after_loss: Vec<Outlook>,
    /// Instances that differ only in the object of this role can be stepped as one by the calls that do not mention it.
    pub crowd_role: Option<usize>,
}

#[derive(Debug)]
pub struct Outlook {
    /// By vertex, whether the calls that remain possible can lead to a finding.
    pub can_fail: Vec<bool>,
    /// By vertex, whether they can lead to a state that `must-end-in` allows.
    pub can_end: Vec<bool>,
}

impl Prospects {
    pub(super) fn new(machine: &Machine) -> Self {
        if machine.roles.len() < 2 {
            return Self::default();
        }
        let chart = &machine.chart;
        let gaps = gaps(machine);
        let mut busy = vec![0; chart.vertices.len()];
        for trigger in ordinary(machine) {
            let has_checks = !chart.vertices[trigger.source].invariants.is_empty();
            if has_checks || !machine.is_inert(trigger) || matches!(trigger.outcome, Some(Outcome::Throws(_))) {
                busy[trigger.source] |= 1 << trigger.mention;
            }
        }
        let idle = |vertex| !chart.lineage(vertex).fold(gaps[vertex], |all: Mentions, around| all | busy[around]);
        let after_loss = (0..1 << machine.roles.len()).map(|gone| Outlook::new(machine, &gaps, gone)).collect();
        let crowd_role = (0..machine.roles.len()).rev().find(|&role| forms_crowds(machine, &gaps, role));
        Self { idle: (0..chart.vertices.len()).map(idle).collect(), after_loss, crowd_role }
    }
}

/// Whether the calls that do not mention the role only ever move an instance, in a way that does not depend on its object.
fn forms_crowds(machine: &Machine, gaps: &[Mentions], role: usize) -> bool {
    let chart = &machine.chart;
    let mut triggers = ordinary(machine).filter(|trigger| machine.mentions[trigger.mention].roles >> role & 1 == 0);
    let mentions = triggers.clone().fold(0, |all: Mentions, trigger| all | 1 << trigger.mention);
    let takes_all = |(vertex, gaps): (&Vertex, &Mentions)| {
        !vertex.rests
            || matches!(vertex.kind, VertexKind::Initial | VertexKind::Final)
            || !vertex.regions.is_empty()
            || gaps & mentions == 0
    };
    let only_moves = |trigger: &Trigger| {
        let transition = &chart.transitions[trigger.transition];
        let target = &chart.vertices[transition.to];
        let is_quiet = |id: VertexId| {
            let state = &chart.vertices[id];
            state.invariants.is_empty() && state.entry.is_empty() && state.exit.is_empty() && state.automatic.is_empty()
        };
        let is_simple = |id: VertexId| chart.vertices[id].regions.is_empty() && chart.lineage(id).all(is_quiet);
        !matches!(&transition.guard, Guard::Test(guard) if guard.reads().contains(&role))
            && !trigger.patterns().any(|it| matches!(it, Term::Equals(value) if value.reads().contains(&role)))
            && !matches!(trigger.outcome, Some(Outcome::Throws(_)))
            && transition.effect.is_none()
            && target.kind == VertexKind::State
            && is_simple(transition.from)
            && is_simple(transition.to)
    };
    mentions != 0
        && machine.must_end.is_none()
        && !machine.has_prose
        && !machine.is_timed
        && machine.indexes.len() <= u64::BITS as usize
        && chart.regions.iter().all(|region| region.state.is_none_or(|it| chart.vertices[it].regions.len() == 1))
        && chart.top.len() == 1
        && chart.vertices.iter().zip(gaps).all(takes_all)
        && triggers.all(only_moves)
}

fn ordinary(machine: &Machine) -> impl Iterator<Item = &Trigger> + Clone {
    machine.triggers.iter().filter(|trigger| !trigger.creates)
}

impl Outlook {
    fn new(machine: &Machine, gaps: &[Mentions], gone: Roles) -> Self {
        let chart = &machine.chart;
        let possible = machine.mentions.iter().enumerate().filter(|(_, mention)| mention.roles & gone == 0);
        let possible = possible.fold(0, |all: Mentions, (id, _)| all | 1 << id);
        let mut can_fire: Vec<bool> =
            chart.transitions.iter().map(|it| it.cause == Cause::Automatic || it.cause == Cause::Prose).collect();
        ordinary(machine).for_each(|trigger| can_fire[trigger.transition] |= possible >> trigger.mention & 1 == 1);

        let mut before = vec![Vec::new(); chart.vertices.len()];
        let mut risky = Vec::new();
        for (transition, _) in chart.transitions.iter().zip(can_fire).filter(|&(_, can_fire)| can_fire) {
            before[transition.to].push(transition.from);
            let runs_checks = |state: VertexId| {
                let state = &chart.vertices[state];
                !(state.invariants.is_empty() && state.entry.is_empty() && state.exit.is_empty())
            };
            if transition.effect.is_some()
                || chart.lineage(transition.from).chain(chart.lineage(transition.to)).any(runs_checks)
            {
                risky.push(transition.from);
            }
        }
        let mut ends = Vec::new();
        for (id, vertex) in chart.vertices.iter().enumerate() {
            let is_history = matches!(vertex.kind, VertexKind::ShallowHistory | VertexKind::DeepHistory);
            let restored = (0..if is_history { chart.vertices.len() } else { 0 })
                .filter(|&it| chart.encloses(Some(vertex.region), it));
            chart.implied(id).chain(restored).for_each(|next| before[next].push(id));
            let is_over = vertex.kind == VertexKind::Final && chart.parent(id).is_none();
            let may_end =
                is_over || machine.must_end.is_none() || chart.lineage(id).any(|it| chart.vertices[it].is_end);
            let is_leaf = vertex.rests && vertex.regions.is_empty();
            ends.extend(may_end.then_some(id));
            risky.extend((is_leaf && !is_over && (!may_end || gaps[id] & possible != 0)).then_some(id));
        }
        let leading_to = |goals: Vec<VertexId>| chart.flood(goals.into_iter(), |vertex| before[vertex].iter().copied());
        Self { can_fail: leading_to(risky), can_end: leading_to(ends) }
    }
}

/// Which of a call's results a vertex has a transition for, whatever the arguments and variables.
const ON_TRUE: u8 = 1;
const ON_FALSE: u8 = 2;

/// By vertex, the mentions with a call that might find no transition there.
fn gaps(machine: &Machine) -> Vec<Mentions> {
    let chart = &machine.chart;
    let key = |trigger: &Trigger, call: String| (trigger.mention, trigger.owner, call);
    let mut accepted: HashMap<_, HashMap<VertexId, u8>> = HashMap::new();
    for trigger in ordinary(machine) {
        let by_vertex = accepted.entry(key(trigger, format!("{}", trigger.signature))).or_default();
        *by_vertex.entry(trigger.source).or_default() |= results(chart, trigger);
    }
    let mut gaps = vec![0; chart.vertices.len()];
    for ((mention, owner, call), exact) in &accepted {
        let name = call.split('(').next().unwrap_or_default();
        let wider = [format!("{name}(..)"), "_(..)".into()].map(|call| accepted.get(&(*mention, *owner, call)));
        let mut takes = vec![false; chart.vertices.len()];
        for by_vertex in wider.into_iter().flatten().chain([exact]) {
            by_vertex.iter().for_each(|(&vertex, &results)| takes[vertex] |= results == ON_TRUE | ON_FALSE);
        }
        if !spread(chart, &chart.top, &mut takes) {
            for (vertex, gaps) in gaps.iter_mut().enumerate() {
                *gaps |= Mentions::from(!chart.lineage(vertex).any(|around| takes[around])) << mention;
            }
        }
    }
    gaps
}

fn results(chart: &Chart, trigger: &Trigger) -> u8 {
    let transition = &chart.transitions[trigger.transition];
    let compares = |pattern: &Term| matches!(pattern, Term::Is(..) | Term::Equals(_));
    let is_open = matches!(transition.guard, Guard::None | Guard::Else) && transition.cause == Cause::Call;
    match &trigger.outcome {
        _ if !is_open || trigger.arguments.iter().any(compares) => 0,
        Some(Outcome::Returns(Term::Is(Value::Bool(true), _))) => ON_TRUE,
        Some(Outcome::Returns(Term::Is(Value::Bool(false), _))) => ON_FALSE,
        Some(Outcome::Returns(pattern)) if compares(pattern) => 0,
        Some(Outcome::Throws(_)) => 0,
        _ => ON_TRUE | ON_FALSE,
    }
}

/// Marks each composite state that has a region whose every state takes the call, and says whether `regions` has one.
fn spread(chart: &Chart, regions: &[RegionId], takes: &mut [bool]) -> bool {
    let mut any = false;
    for &region in regions {
        let mut all = true;
        for &member in &chart.regions[region].members {
            let vertex = &chart.vertices[member];
            takes[member] |= spread(chart, &vertex.regions, takes);
            all &= takes[member] || !vertex.rests;
        }
        any |= all;
    }
    any
}
