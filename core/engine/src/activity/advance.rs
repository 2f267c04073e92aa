//! What the start or the end of a call does to an instance. Nothing here changes shared state.

use base::event::{Call, Datum};
use base::source::Span;
use compile::activity::diagram::{Diagram, GuardId, Pattern};
use compile::activity::graph::{EdgeId, Exhausted, Goal, Route, Search};
use compile::term::{Match, Outcome, Term};
use ocl::{Env, Fault, Value};
use smallvec::{SmallVec, smallvec};

use super::instance::{Alternative, Instance, RunningCall};
use crate::frame::{Exit, Step};

type Routes = SmallVec<[(Route, Option<Fault>); 1]>;

/// Why an instance cannot go on.
#[derive(Clone, Debug)]
pub(super) enum End<'a> {
    /// This reading came to a final node.
    Held(usize),
    /// No token can get to any of these actions, or with none, to an end.
    NoToken(&'a [usize]),
    /// An argument or a result differs from the value that is written at the span.
    Differs {
        call: &'a Pattern,
        expected: Expected,
        actual: Value,
        is_result: bool,
    },
    /// The action returned where an exception is drawn.
    Returned(&'a Pattern),
    /// The call ended in an exception that is not drawn.
    Threw(&'a Pattern, Value),
    Fault(Fault),
    /// The limit of this name was passed.
    Limit(&'static str),
    /// The thread or the run ended during a call.
    Cut,
}

impl From<Exhausted> for End<'_> {
    fn from(_: Exhausted) -> Self {
        End::Limit("steps")
    }
}

/// A value, and where it is written.
type Expected = (Value, Span);

type Readings = SmallVec<[Alternative; 1]>;

/// The values of the guards that one search has evaluated.
pub(super) type Evaluated = SmallVec<[(GuardId, Result<bool, Fault>); 4]>;

/// Whether an edge's guards let a token through, and if not, which one stops it.
pub(super) enum Passage {
    Open,
    Closed(GuardId, bool),
    Unknown(Fault),
}

pub(super) fn begin(diagram: &Diagram, call: &Call<'_>, step: &mut Step<'_>) -> Result<Option<Instance>, Fault> {
    let (running, on_arrival, doubt, trail) = Default::default();
    let values = smallvec![Value::Null; diagram.variables.len()];
    let mut first = Alternative { tokens: diagram.graph.start.clone(), running, values, on_arrival, doubt, trail };
    first.values[0] = call.receiver.map_or(Value::Null, Value::from);
    store(&diagram.context.arguments, call.arguments, &mut first);
    for (slot, expr) in &diagram.initial_values {
        if !diagram.context.arguments.iter().any(|term| matches!(term, Term::Store(stored, _) if stored == slot)) {
            first.values[*slot] = Env::new(step.linkage, step.host).evaluate(expr, &first.values)?;
        }
    }
    if difference(&diagram.context.arguments, call.arguments, &first, step)?.is_some() {
        return Ok(None);
    }
    arrive(diagram, diagram.guards_after(None), &mut first, step);
    let (outlives, may_have_missed, has_met_mock, history) = Default::default();
    let (alternatives, mocked_calls, place) = (smallvec![first], step.mocked_calls(), call.place);
    Ok(Some(Instance {
        alternatives,
        outlives,
        has_tasks: false,
        has_put_off: false,
        may_have_missed,
        mocked_calls,
        has_met_mock,
        place,
        history,
    }))
}

/// A call starts that fits each of `actions`. If it is `optional`, it need not be any of them.
pub(super) fn start<'a>(
    diagram: &'a Diagram,
    instance: &mut Instance,
    actions: &'a [usize],
    (call, id): (&Call<'_>, RunningCall),
    optional: bool,
    step: &mut Step<'_>,
) -> Result<(), End<'a>> {
    let (mut next, mut failure, mut taken) = (Readings::new(), None, None);
    for before in &instance.alternatives {
        // Recursion, or one overload that hands on to another.
        let continues = before.running.iter().any(|(action, (thread, _))| *thread == id.0 && actions.contains(action));
        for &action in actions.iter().filter(|_| !continues) {
            let pattern = &diagram.actions[action].call;
            for (route, doubt) in routes(diagram, Goal::Node(diagram.actions[action].node), before, step)? {
                let mut after = moved(before, route, doubt);
                match difference(&pattern.arguments, call.arguments, before, step) {
                    Ok(Some((expected, actual))) => {
                        failure.get_or_insert(End::Differs { call: pattern, expected, actual, is_result: false });
                        break;
                    }
                    Ok(None) => {}
                    Err(fault) => after.doubt = after.doubt.or(Some(fault)),
                }
                store(&pattern.arguments, call.arguments, &mut after);
                after.running.push((action, id));
                taken.get_or_insert(action);
                next.push(after);
            }
        }
        next.extend((continues || optional).then(|| before.clone()));
    }
    settle(instance, next, failure.unwrap_or(End::NoToken(actions)), step)?;
    taken.into_iter().for_each(|action| instance.remember(action, call.place));
    Ok(())
}

/// A call ends that may be a running action.
pub(super) fn complete<'a>(
    diagram: &'a Diagram,
    instance: &mut Instance,
    id: RunningCall,
    exit: Exit<'_>,
    step: &mut Step<'_>,
) -> Result<(), End<'a>> {
    let (mut next, mut failure) = (Readings::new(), None);
    for before in &instance.alternatives {
        let mut after = before.clone();
        if let Some(at) = after.running.iter().position(|&(_, running)| running == id) {
            let action = &diagram.actions[after.running.remove(at).0];
            if let Err(end) = outcome(&action.call, exit, &mut after, step) {
                // An exception that one reading does not draw leaves the matter open, whatever the others say.
                failure = if matches!(end, End::Threw(..)) { Some(end) } else { failure.or(Some(end)) };
                continue;
            }
            after.tokens.extend_from_slice(&diagram.graph.nodes[action.node].outgoing);
            after.tokens.sort_unstable();
            arrive(diagram, diagram.guards_after(Some(action)), &mut after, step);
        }
        next.push(after);
    }
    settle(instance, next, failure.unwrap_or(End::Cut), step)
}

/// How the instance ends if no more actions come.
pub(super) fn finish<'a>(diagram: &'a Diagram, instance: &mut Instance, step: &mut Step<'_>) -> End<'a> {
    let mut end = End::NoToken(&[]);
    for (reading, before) in instance.alternatives.iter_mut().enumerate() {
        let goal = if before.running.is_empty() { Goal::End } else { Goal::Final };
        match routes(diagram, goal, before, step).map(|routes| routes.into_iter().next()) {
            Ok(Some((route, doubt))) => match doubt.or_else(|| before.doubt.clone()) {
                Some(fault) => end = End::Fault(fault),
                None => {
                    *before = moved(before, route, None);
                    return End::Held(reading);
                }
            },
            Ok(None) => {}
            Err(exhausted) => end = exhausted.into(),
        }
    }
    end
}

/// The actions that could start now.
pub(super) fn due(diagram: &Diagram, instance: &Instance, step: &mut Step<'_>) -> SmallVec<[usize; 4]> {
    let mut is_due = |&action: &usize| {
        let goal = Goal::Node(diagram.actions[action].node);
        instance
            .alternatives
            .iter()
            .any(|from| routes(diagram, goal, from, step).is_ok_and(|routes| !routes.is_empty()))
    };
    (0..diagram.actions.len()).filter(&mut is_due).collect()
}

/// The ways to a goal, each with the fault of a guard on it that could not be evaluated. The sure ones come first.
fn routes(diagram: &Diagram, goal: Goal, from: &Alternative, step: &mut Step<'_>) -> Result<Routes, Exhausted> {
    let (steps, mut evaluated) = (step.linkage.compiled().limits.steps, Evaluated::new());
    let mut is_open = |edge| matches!(passage(diagram, edge, from, &mut evaluated, step), Passage::Open);
    let sure = Search::new(&diagram.graph, steps, &mut is_open).routes(goal, &from.tokens)?;
    let mut routes: SmallVec<_> = sure.into_iter().map(|route| (route, None)).collect();
    if evaluated.iter().any(|(_, value)| value.is_err()) {
        let mut may_be_open = |edge| !matches!(passage(diagram, edge, from, &mut evaluated, step), Passage::Closed(..));
        for route in Search::new(&diagram.graph, steps, &mut may_be_open).routes(goal, &from.tokens)? {
            let fault = route.edges.iter().find_map(|&edge| match passage(diagram, edge, from, &mut evaluated, step) {
                Passage::Unknown(fault) => Some(fault),
                _ => None,
            });
            routes.extend(fault.map(|fault| (route, Some(fault))));
        }
    }
    Ok(routes)
}

/// The program decides at some moment between two actions, so a guard's value at either end of that time will do.
pub(super) fn passage(
    diagram: &Diagram,
    edge: EdgeId,
    at: &Alternative,
    evaluated: &mut Evaluated,
    step: &mut Step<'_>,
) -> Passage {
    let mut found = Passage::Open;
    for &(guard, wanted) in
        diagram.conditions[edge as usize].iter().filter(|needed| at.on_arrival.binary_search(needed).is_err())
    {
        let place = evaluated.iter().position(|(known, _)| *known == guard).unwrap_or_else(|| {
            evaluated.push((guard, test(diagram, guard, at, step)));
            evaluated.len() - 1
        });
        match &evaluated[place].1 {
            Ok(value) if *value != wanted => return Passage::Closed(guard, *value),
            Ok(_) => {}
            Err(fault) => found = Passage::Unknown(fault.clone()),
        }
    }
    found
}

fn arrive(diagram: &Diagram, guards: &[GuardId], at: &mut Alternative, step: &mut Step<'_>) {
    at.on_arrival.retain(|(known, _)| guards.binary_search(known).is_err());
    for &guard in guards {
        if let Ok(value) = test(diagram, guard, at, step) {
            at.on_arrival.push((guard, value));
        }
    }
    at.on_arrival.sort_unstable();
}

fn test(diagram: &Diagram, guard: GuardId, at: &Alternative, step: &mut Step<'_>) -> Result<bool, Fault> {
    let (guard, mut env) = (&diagram.guards[guard], Env::new(step.linkage, step.host));
    let Some(subject) = &guard.subject else { return env.test(&guard.expr, &at.values) };
    match (env.evaluate(subject, &at.values)?, env.evaluate(&guard.expr, &at.values)?) {
        (subject, Value::Bool(holds)) if !matches!(subject, Value::Bool(_)) => Ok(holds),
        (subject, case) => env.equal(&subject, &case, guard.expr.span),
    }
}

fn moved(before: &Alternative, route: Route, doubt: Option<Fault>) -> Alternative {
    let mut after = Alternative { tokens: route.tokens, doubt: before.doubt.clone().or(doubt), ..before.clone() };
    route.edges.iter().for_each(|&edge| after.pass(edge));
    after
}

/// Gives the instance the readings that are left, unless none is worth going on with.
fn settle<'a>(instance: &mut Instance, mut next: Readings, failure: End<'a>, step: &Step<'_>) -> Result<(), End<'a>> {
    next.sort_by_key(|reading| reading.doubt.is_some());
    if let Some(fault) = &next.first().ok_or(failure)?.doubt {
        return Err(End::Fault(fault.clone()));
    }
    let mut distinct = Readings::new();
    for reading in next {
        if !distinct.iter().any(|kept| kept.has_future_of(&reading)) {
            distinct.push(reading);
        }
        if distinct.len() > step.linkage.compiled().limits.alternatives {
            return Err(End::Limit("alternatives"));
        }
    }
    instance.alternatives = distinct;
    Ok(())
}

/// Checks how a call ended, and stores its result.
pub(super) fn outcome<'a>(
    call: &'a Pattern,
    exit: Exit<'_>,
    at: &mut Alternative,
    step: &mut Step<'_>,
) -> Result<(), End<'a>> {
    match (&call.outcome, exit) {
        (Outcome::Returns(term), Exit::Return(result)) => {
            let (terms, data) = (std::slice::from_ref(term), std::slice::from_ref(result));
            match difference(terms, data, at, step) {
                Ok(Some((expected, actual))) => {
                    return Err(End::Differs { call, expected, actual, is_result: true });
                }
                Ok(None) => store(terms, data, at),
                Err(fault) => at.doubt = at.doubt.take().or(Some(fault)),
            }
            Ok(())
        }
        (Outcome::Throws(_), Exit::Return(_)) => Err(End::Returned(call)),
        (Outcome::Throws(None), Exit::Throw(_)) => Ok(()),
        (Outcome::Throws(Some(ty)), Exit::Throw(Datum::Object(thrown)))
            if step.linkage.types.covers(*ty, thrown.ty) =>
        {
            Ok(())
        }
        (_, Exit::Throw(thrown)) => Err(End::Threw(call, thrown.into())),
    }
}

/// The first `=` check that fails, with the value that it got.
pub(super) fn difference(
    terms: &[Term],
    data: &[Datum],
    at: &Alternative,
    step: &mut Step<'_>,
) -> Result<Option<(Expected, Value)>, Fault> {
    for (term, actual) in terms.iter().zip(data.iter().map(Value::from)) {
        if let Match::Differs(expected, span) = term.compare(&actual, &at.values, Env::new(step.linkage, step.host))? {
            return Ok(Some(((expected, span), actual)));
        }
    }
    Ok(None)
}

fn store(terms: &[Term], data: &[Datum], into: &mut Alternative) {
    for (term, datum) in terms.iter().zip(data) {
        if let Term::Store(slot, _) = term {
            into.values[*slot] = datum.into();
        }
    }
}
