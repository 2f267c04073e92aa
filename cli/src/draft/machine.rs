//! Draws the lives of a class's objects as one state machine.
//!
//! An enum field that changes holds the state. Without one, states are told apart by the boolean and enum fields that change, if those decide where each call leads.
//! Otherwise a state stands for the call that led to it, and states that allow the same calls are one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, ensure};
use seqwatch_core::{Datum, Event, MethodDecl, ObjectId};

use super::changes::Changes;
use super::flags::{Flags, capital, constants, flags};
use super::queries::is_query;
use super::run::{Run, imports, only, simple, stack_of};
use super::{Format, Sketch};

/// The most states that a reader takes in at a glance.
const STATES: usize = 8;

/// How many open calls on objects of the class are looked at with each event.
const NESTED: usize = 8;

/// A method's name, and whether the call threw.
type Trigger = (String, bool);

/// From a state on a trigger to a state. No trigger is the initial transition.
type Transitions<S> = BTreeSet<(Option<(S, Trigger)>, S)>;

pub struct Machine {
    class: String,
    /// Until that way has failed.
    changes: Option<Changes>,
    by_flags: Transitions<Flags>,
    /// A state is the last method that returned.
    by_call: Transitions<String>,
    /// The methods that only look at the object, or set one of its properties.
    queries: BTreeSet<String>,
    /// How many ways to tell states apart have failed.
    given_up: usize,
    omissions: Vec<String>,
}

/// An outermost call on an object of the class, with the object's flags at its start.
type Open = Option<(Option<ObjectId>, String, Flags)>;

impl Machine {
    pub fn new(run: &Run, word: &str) -> Result<Self> {
        let word = &word.replace("::", ".").replace('$', ".");
        let (mut by_flags, mut by_call, mut queries, mut meant) =
            <(Transitions<_>, Transitions<_>, BTreeSet<_>, BTreeSet<_>)>::default();
        let (mut threads, mut last_calls) = (HashMap::<_, Vec<Open>>::new(), HashMap::new());
        let (constants, mut changes) = (constants(run)?, Changes::default());
        run.read(|trace, moment, types| {
            let flags = |receiver| flags(receiver, moment, types, |object| constants.get(&(trace, object)));
            let stack = stack_of(&mut threads, trace, moment);
            // A call may pass through a state that is gone again when it returns.
            for (object, name) in
                stack.iter().flatten().filter_map(|(object, name, _)| Some(((*object)?, name))).take(NESTED)
            {
                changes.note((trace, object), &flags(Some(object)), Some(name));
            }
            match moment.event() {
                Event::Call(call) => {
                    let (method, object) = (types.method(call.method), call.receiver.map(|object| object.id));
                    let class = types.named(call.receiver.map_or(call.method.owner, |object| object.ty), word);
                    meant.extend(class.map(|class| types.decl(class).name.clone()));
                    let is_inner =
                        call.chained || stack.iter().flatten().any(|(own, ..)| own.is_some() && *own == object);
                    let counts = class.is_some()
                        && !is_inner
                        && !method.is_private
                        && (object.is_some() || method.name == "new");
                    queries.extend((counts && (is_query(method) || is_setter(method))).then(|| method.name.clone()));
                    object
                        .filter(|_| counts)
                        .into_iter()
                        .for_each(|object| changes.note((trace, object), &flags(Some(object)), None));
                    stack.push(counts.then(|| (object, method.name.clone(), flags(object))));
                }
                Event::Constructing(made) => {
                    let constructor = stack.iter_mut().flatten().rfind(|(own, ..)| own.is_none());
                    constructor
                        .into_iter()
                        .filter(|_| types.named(made.ty, word).is_some())
                        .for_each(|open| open.0 = Some(made.id));
                }
                event @ (Event::Return(_) | Event::Throw(_)) => {
                    let Some(Some((object, name, before))) = stack.pop() else { return };
                    let trigger = (name.clone(), matches!(event, Event::Throw(_)));
                    let made = if let (Event::Return(Datum::Object(made)), "new") = (&event, &*name) {
                        Some(made.id)
                    } else {
                        None
                    };
                    let after = flags(made.or(object));
                    made.or(object).into_iter().for_each(|object| changes.note((trace, object), &after, Some(&name)));
                    if name == "new" {
                        by_flags.extend((!trigger.1).then_some((None, after)));
                        return;
                    }
                    by_flags.insert((Some((before, trigger.clone())), after));
                    if !queries.contains(&name) {
                        let last: &mut String = last_calls.entry((trace, object)).or_default();
                        let from = if trigger.1 { last.clone() } else { std::mem::replace(last, name) };
                        by_call.insert((Some((from, trigger)), last.clone()));
                    }
                }
                Event::Collected(object) => {
                    last_calls.remove(&(trace, Some(object)));
                    changes.forget((trace, object));
                }
                _ => {}
            }
        })?;
        let class = only(word, meant, &format!("object of {word}"))?;
        ensure!(by_flags.iter().any(|(from, _)| from.is_some()), "the trace has no call on an object of {word}");
        by_call.insert((None, String::new()));
        Ok(Self { class, changes: Some(changes), by_flags, by_call, queries, given_up: 0, omissions: Vec::new() })
    }

    /// The transitions between named states, with the invariant of each state.
    fn of_flags(&self) -> Option<(Transitions<String>, BTreeMap<String, String>)> {
        let moves = || self.by_flags.iter().filter_map(|(from, to)| Some((&from.as_ref()?.0, to)));
        let changes = moves()
            .flat_map(|(from, to)| to.iter().filter(|(name, value)| from.get(*name).is_some_and(|old| old != *value)));
        let changing: BTreeSet<&String> = changes.map(|(name, _)| name).collect();
        let mut invariants = BTreeMap::new();
        let mut state = |flags: &Flags| {
            let values = changing.iter().map(|&name| Some((name, flags.get(name)?))).collect::<Option<Vec<_>>>()?;
            let name: String = values.iter().map(|(name, flag)| flag.word(name)).collect();
            let terms = values.iter().filter_map(|(name, flag)| flag.term(name));
            invariants.insert(name.clone(), Vec::from_iter(terms).join(" and "));
            Some(name)
        };
        let mut named = Transitions::new();
        for (from, to) in &self.by_flags {
            let from = if let Some((from, trigger)) = from { Some((state(from)?, trigger.clone())) } else { None };
            named.insert((from, state(to)?));
        }
        let starts: BTreeSet<_> = named.iter().map(|(from, _)| from).collect();
        let is_usable =
            starts.len() == named.len() && starts.contains(&None) && (2..=STATES).contains(&invariants.len());
        is_usable.then_some((named, invariants))
    }

    fn of_calls(&self) -> Option<Transitions<String>> {
        let allowed = |state: &String| -> BTreeSet<&Trigger> {
            self.by_call
                .iter()
                .filter_map(|(from, _)| from.as_ref())
                .filter(|(from, _)| from == state)
                .map(|(_, trigger)| trigger)
                .collect()
        };
        let mut names = BTreeMap::new();
        let mut name = |state: &String| {
            let fresh = || if state.is_empty() { "New".into() } else { format!("After{}", capital(state)) };
            names.entry(allowed(state)).or_insert_with(fresh).clone()
        };
        let named = self
            .by_call
            .iter()
            .map(|(from, to)| (from.as_ref().map(|(from, trigger)| (name(from), trigger.clone())), name(to)));
        let named: Transitions<String> = named.collect();
        (named.len() > 1 && names.len() <= STATES).then_some(named)
    }

    /// One state that allows every call that was seen.
    fn of_nothing(&self) -> Transitions<String> {
        let triggers =
            self.by_flags.iter().map(|(from, _)| from.as_ref().map(|(_, trigger)| ("Live".into(), trigger.clone())));
        triggers.chain([None]).map(|from| (from, "Live".into())).collect()
    }
}

/// The order in which a binder or a test fills in a bean says nothing of its life.
fn is_setter(method: &MethodDecl) -> bool {
    method.parameters.len() == 1
        && method.name.strip_prefix("set").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

impl Sketch for Machine {
    fn lines(&mut self, format: Format) -> Vec<String> {
        let by_flags = self.of_flags().filter(|_| self.given_up == 0);
        let by_calls = || Some((self.of_calls().filter(|_| self.given_up < 2)?, BTreeMap::new()));
        let (transitions, mut invariants) =
            by_flags.or_else(by_calls).unwrap_or_else(|| (self.of_nothing(), BTreeMap::new()));
        invariants.retain(|_, invariant| !invariant.is_empty());
        let mut lines = format.opening("stateDiagram-v2", simple(&self.class));
        lines.extend(imports(&[&*self.class].into()).iter().map(|import| format.directive(import)));
        lines.push(format.directive(&format!("context {}", simple(&self.class))));
        if let Some(changes) = self.changes.as_ref().and_then(|changes| changes.lines(format)) {
            return [lines, changes].concat();
        }
        let moves =
            || transitions.iter().filter_map(|(from, to)| from.as_ref().map(|(from, trigger)| (from, trigger, to)));
        // A query that changes no state would only say where the run happened to ask it.
        let is_idle = |name: &String| {
            self.queries.contains(name) && moves().all(|(from, own, to)| own.0 != *name || (from == to && !own.1))
        };
        let keeps_idle = moves().all(|(_, (name, _), _)| is_idle(name));
        let mut arrows = BTreeMap::<_, Vec<String>>::new();
        for (from, (name, threw), to) in moves().filter(|(_, (name, _), _)| keeps_idle || !is_idle(name)) {
            let ever_throws = moves().any(|(_, other, _)| other.0 == *name && other.1);
            let outcome = if *threw {
                " throws"
            } else if ever_throws {
                " returns"
            } else {
                ""
            };
            arrows.entry((from, to)).or_default().push(format!("{name}(..){outcome}"));
        }
        if arrows.keys().all(|(from, to)| from == to) {
            lines.push(format.comment("The run shows only one state, so this cannot fail."));
        }
        let mut order: Vec<&String> = transitions.iter().filter(|(from, _)| from.is_none()).map(|(_, to)| to).collect();
        lines.extend(order.iter().map(|first| format!("[*] --> {first}")));
        for at in 0.. {
            let Some(&state) = order.get(at) else { break };
            for ((from, to), triggers) in arrows.iter().filter(|((from, _), _)| *from == state) {
                lines.push(format!("{from} --> {to} : {}", triggers.join(", ")));
                order.extend((!order.contains(to)).then_some(*to));
            }
        }
        // Mermaid shows a state's description in place of its name, unless it has two.
        let titles = invariants
            .keys()
            .filter(|_| format == Format::Mermaid)
            .map(|state| format!("state \"{state}\" as {state}"));
        lines.extend(titles.chain(invariants.iter().map(|(state, invariant)| format!("{state} : {{{invariant}}}"))));
        lines
    }

    fn loosen(&mut self, _line: usize, _called: Option<&str>, why: &str) -> bool {
        self.omissions.push(format!("a way to tell states apart: {why}"));
        if self.changes.take().is_some_and(|changes| changes.lines(Format::Plantuml).is_some()) {
            return true;
        }
        self.given_up += 1;
        self.given_up <= 2
    }

    fn omissions(&self) -> &[String] {
        &self.omissions
    }
}
