//! Mends a state machine: its class and its triggers after a rename, and then the transitions that it lacks.

use std::sync::Arc;

use base::names::{abbreviates, simple_name};
use base::source::{Span, Text};
use base::types::{MethodDecl, MethodKind, Origin, TypeDecl, TypeKind};
use compile::Compiled;
use compile::state::{StateNames, calls_in};
use report::{Code, Violation};
use syntax::call::{CallLabel, Wanted, is_type, split};
use syntax::model::state::{Machine, Transition, VertexKind};
use syntax::model::{Body, Diagram};

use crate::arguments::{self, allows};
use crate::document::{Document, MACRO, Refusal};
use crate::likeness::likeness;
use crate::patient::{Patient, Step};
use crate::run::{ClassId, is_query};
use crate::standing::Standing;

/// How many new names are tried for one trigger, and how many sets of them for a machine.
const NAMES: usize = 4;
const SETS: usize = 32;
/// How many transitions are added, and how many states a machine may have for that.
const TRANSITIONS: usize = 8;
const STATES: usize = 32;
/// From this cost on, a new name has nothing in common with the old.
const UNLIKE: u32 = 3;

/// A trigger, in the line that has it.
struct Trigger {
    label: CallLabel,
    line: Span,
    /// The type of its receiver, as it is written.
    ty: Text,
    /// It has a guard, or compares an argument.
    is_guarded: bool,
}

pub(crate) fn mend(patient: &mut Patient<'_>) {
    with_machine(patient, rename_class);
    with_machine(patient, rename_triggers);
    let renamed = patient.now.clone();
    for _ in 0..TRANSITIONS {
        if !patient.standing().is_false() || with_machine(patient, add_transition) != Some(true) {
            break;
        }
    }
    if patient.now.texts != renamed.texts && !patient.standing().is_true() {
        patient.now = renamed;
    }
}

fn with_machine<T>(patient: &mut Patient<'_>, work: fn(&mut Patient<'_>, &Diagram, &Machine) -> T) -> Option<T> {
    let program = patient.now.program.clone();
    let diagram = patient.diagram(&program)?;
    let Body::State(machine) = &diagram.body else { return None };
    Some(work(patient, diagram, machine))
}

/// Each role with its type. The one object of `context Type` has no name.
fn roles(diagram: &Diagram) -> Vec<(Option<String>, Text)> {
    let role = |text: Text| match text.text.split_once(':') {
        Some((name, _)) if !is_type(text.as_str()) => {
            (Some(name.trim().into()), syntax::call::after(&text, name.len() + 1))
        }
        _ => (None, text),
    };
    diagram.directive("context").iter().flat_map(|context| split(context, ",")).map(role).collect()
}

fn triggers(diagram: &Diagram, machine: &Machine) -> Vec<Trigger> {
    let roles = roles(diagram);
    let inside = machine.vertices.iter().flat_map(|vertex| &vertex.descriptions).map(|text| (text, text.span));
    let mut all = Vec::new();
    for (text, line) in machine.transitions.iter().map(|it| (&it.label, it.span)).chain(inside) {
        for label in calls_in(text).into_iter().filter(|it| !it.is_pattern() && it.name.text != "_") {
            let qualifier = label.qualifier.as_ref().map(|it| it.text.clone());
            let Some((_, ty)) = roles.iter().find(|(role, _)| *role == qualifier) else { continue };
            let compares = label.arguments.iter().any(|it| matches!(it.slot, Wanted::Equals(_)));
            all.push(Trigger { label, line, ty: ty.clone(), is_guarded: compares || text.text.contains('[') });
        }
    }
    all
}

/// The class's own and inherited methods.
fn methods<'a>(patient: &Patient<'a>, class: ClassId) -> impl Iterator<Item = &'a MethodDecl> + use<'a> {
    patient.run.ancestors(class).flat_map(|decl| &decl.methods).filter(|method| method.is_nameable())
}

fn class_named(patient: &Patient<'_>, written: &str) -> Option<ClassId> {
    (0..patient.run.classes.len()).find(|&class| abbreviates(written, patient.run.name(class)))
}

fn rename_class(patient: &mut Patient<'_>, diagram: &Diagram, machine: &Machine) {
    let (run, program, triggers) = (patient.run, patient.now.program.clone(), triggers(diagram, machine));
    let is_gone =
        |ty: &Text| class_named(patient, ty.as_str()).is_none() && !patient.workshop.may_have(simple_name(ty.as_str()));
    let Some((_, ty)) = roles(diagram).into_iter().find(|(_, ty)| is_gone(ty)) else { return };
    if ty.span.range().is_empty() {
        return patient.leave(diagram.span, "its class is gone, and the setting `state-is` is what names it");
    }
    let (old, field) = (simple_name(ty.as_str()), diagram.directive("state-is"));
    let step = |class: ClassId| {
        let (decl, new) = (&run.classes[class].decl, simple_name(run.name(class)));
        let own = Vec::from_iter(triggers.iter().filter(|it| it.ty == ty));
        let known =
            own.iter().filter(|it| methods(patient, class).any(|method| method.name == it.label.name.text)).count();
        let has_field = field.as_ref().is_none_or(|name| decl.fields.iter().any(|it| it.name == name.text));
        let is_alike = (known == own.len() && (known > 0 || field.is_some()))
            || (2 * known >= own.len() && likeness(old, new) > 0);
        if decl.origin != Origin::Program || !has_field || !is_alike || !run.all().any(|call| call.receiver == class) {
            return None;
        }
        let mut document = Document::new(&Compiled::of(&program).files);
        diagram.directives.iter().for_each(|text| document.replace_words(text.span, old, new));
        let cost = 3 * (own.len() - known) as u32 + 2 - likeness(old, new);
        patient.step(document, format!("rename the class `{old}` to `{new}`"), cost).ok()
    };
    match Vec::from_iter((0..run.classes.len()).filter_map(step)) {
        none if none.is_empty() => patient.leave(ty.span, "no class of the run has its methods"),
        steps => _ = patient.choose(steps, ty.span, |after| !after.is_true()),
    }
}

/// A method that a stale trigger may have become, and the cost of that.
type Heir<'a> = (u32, ClassId, &'a MethodDecl);

fn heirs<'a>(patient: &Patient<'a>, stale: &Trigger, all: &[Trigger]) -> Vec<Heir<'a>> {
    let (run, label, mut heirs) = (patient.run, &stale.label, Vec::<Heir<'a>>::new());
    for call in run.all().filter(|call| run.is_a(call.receiver, stale.ty.as_str())) {
        let method = run.method(call);
        let is_named = all.iter().any(|it| it.label.name.text == method.name);
        let cost = match likeness(label.name.as_str(), &method.name) {
            _ if method.name == label.name.text => 0,
            _ if is_named || method.kind != MethodKind::Instance || method.is_private || !method.is_nameable() => {
                continue;
            }
            alike => UNLIKE - alike + u32::from(!allows(label, method.parameters.len())) + u32::from(is_query(method)),
        };
        if heirs.iter().all(|(_, _, known)| !known.has_signature_of(method)) {
            heirs.push((cost, call.method.0, method));
        }
    }
    heirs.sort_by_key(|heir| heir.0);
    // The run must not choose a method because a check passes for it.
    let least = heirs.first().map(|heir| heir.0);
    heirs.retain(|heir| !stale.is_guarded || Some(heir.0) == least);
    heirs.truncate(NAMES);
    heirs
}

/// A machine with a stale trigger does not run, so all are renamed before any is tried.
fn rename_triggers(patient: &mut Patient<'_>, diagram: &Diagram, machine: &Machine) {
    let all = triggers(diagram, machine);
    let is_stale = |trigger: &&Trigger| {
        let fits = |it: &MethodDecl| it.name == trigger.label.name.text && allows(&trigger.label, it.parameters.len());
        class_named(patient, trigger.ty.as_str()).is_some_and(|class| !methods(patient, class).any(fits))
    };
    let mut stale = Vec::from_iter(all.iter().filter(is_stale));
    stale.sort_by_key(|it| &it.label.name.text);
    let groups = Vec::from_iter(stale.chunk_by(|one, next| one.label.name.text == next.label.name.text));
    let Some(first) = stale.first().map(|it| it.line) else { return };
    let mut sets: Vec<Vec<Heir<'_>>> = vec![Vec::new()];
    for group in &groups {
        let heirs = heirs(patient, group.iter().find(|it| it.is_guarded).unwrap_or(&group[0]), &all);
        if heirs.is_empty() {
            return patient.leave(group[0].line, "the run made no call that could be this one");
        }
        let longer = |set: &Vec<_>| {
            let unused = heirs.iter().filter(|heir| set.iter().all(|other: &Heir<'_>| other.2.name != heir.2.name));
            Vec::from_iter(unused.map(|&heir| [&set[..], &[heir]].concat()))
        };
        sets = sets.iter().flat_map(longer).collect();
        sets.sort_by_key(|set| set.iter().map(|heir| heir.0).sum::<u32>());
        sets.truncate(SETS);
    }
    let (mut true_ones, mut alike) = (Vec::<Step>::new(), Vec::new());
    for set in &sets {
        let step = match renaming(patient, &groups, set) {
            Ok(step) if true_ones.first().is_some_and(|best| best.cost < step.cost) => break,
            Ok(step) => step,
            Err(why) => return patient.leave(first, why),
        };
        let is_true = patient.after(&step).is_some_and(|mut version| patient.replay(&mut version).is_true());
        let is_sure =
            set.iter().all(|heir| heir.0 < UNLIKE - 1) || (sets.len() == 1 && stale.iter().any(|it| it.is_guarded));
        if is_true { true_ones.push(step) } else { alike.extend(is_sure.then_some(Step { is_sure, ..step })) }
    }
    match if true_ones.is_empty() { alike } else { true_ones } {
        none if none.is_empty() => patient.leave(first, "no other name makes the machine true of the run"),
        steps => _ = patient.choose(steps, first, |_| ()),
    }
}

fn renaming(patient: &Patient<'_>, groups: &[&[&Trigger]], heirs: &[Heir<'_>]) -> Result<Step, Refusal> {
    let (mut document, mut words) = (Document::new(&Compiled::of(&patient.now.program).files), Vec::new());
    for (group, &(_, owner, method)) in groups.iter().zip(heirs) {
        let parameters = arguments::parameters(patient.run.name(owner), method, patient.workshop);
        for Trigger { label, line, .. } in *group {
            let name = document.find(&label.name, *line)?;
            document.replace(name, &method.name);
            match arguments::refit(label, name, &parameters, &document)? {
                Some((span, texts)) if texts.len() == 1 => document.replace(span, &texts[0]),
                Some(_) => return Err("its arguments fit the new parameters in several ways"),
                None => {}
            }
        }
        let (old, new) = (&group[0].label.name.text, &method.name);
        words.push(if old == new {
            format!("change the arguments of `{old}`")
        } else {
            format!("rename `{old}` to `{new}`")
        });
    }
    patient.step(document, words.join("; "), heirs.iter().map(|heir| heir.0).sum())
}

/// Adds a transition for the first call or change that lacks one, and says whether it has.
fn add_transition(patient: &mut Patient<'_>, diagram: &Diagram, machine: &Machine) -> bool {
    let (standing, program, all) = (patient.standing(), patient.now.program.clone(), triggers(diagram, machine));
    let files = &Compiled::of(&program).files;
    let state_of = |found: &Violation| {
        let at = (found.location.line, found.location.column);
        machine.vertices.iter().position(|it| files.position(it.span) == at && found.data.states == [it.name.clone()])
    };
    let called = |found: &Violation| found.method.as_deref().map(simple_name).unwrap_or_default().to_owned();
    let has_call = |it: &Transition, name: &str| calls_in(&it.label).iter().any(|call| call.name.text == name);
    // Another transition would let through what a guard, an outcome or an invariant has just refused.
    let is_lack = |found: &Violation| {
        let Some(state) = state_of(found) else { return found.code == Code::WrongEnd };
        let around = std::iter::successors(Some(state), |&it| machine.regions[machine.vertices[it].region].state);
        let mut leaving = around.flat_map(|from| machine.transitions.iter().filter(move |it| it.from == from));
        matches!(found.code, Code::UndrawnTransition | Code::UndrawnState)
            || (found.code == Code::RefusedCall && !leaving.any(|it| has_call(it, &called(found))))
    };
    let lacks = standing.0.violations.iter().find_map(|found| Some((found, state_of(found)?)));
    let Some((found, from)) =
        lacks.filter(|_| standing.0.violations.iter().all(is_lack) && machine.vertices.len() <= STATES)
    else {
        return false;
    };
    let (name, at) = (called(found), machine.vertices[from].span);
    if found.code == Code::UndrawnState {
        let state = new_state(patient, machine, found.data.actual.as_deref().unwrap_or_default());
        return match state.and_then(|state| transition(patient, machine, (from, &state), None)) {
            Ok(step) => patient.choose(vec![step], at, |_| ()),
            Err(why) => {
                patient.leave(at, why);
                false
            }
        };
    }
    let trigger = all.iter().find(|it| it.label.name.text == name).filter(|_| found.code == Code::RefusedCall);
    if trigger.is_some() && all.iter().filter(|it| it.label.name.text == name).all(|it| it.is_guarded) {
        patient.leave(at, "each transition for this call has a guard, which a new one would lack");
        return false;
    }
    let usual = Vec::from_iter(
        machine
            .transitions
            .iter()
            .filter(|it| has_call(it, &name))
            .map(|it| if it.from == it.to { from } else { it.to }),
    );
    let mut steps = Vec::new();
    for (to, vertex) in machine.vertices.iter().enumerate() {
        let is_wanted = trigger.is_some() || found.data.actual.as_ref() == Some(&vertex.name);
        if is_wanted && (vertex.kind == VertexKind::State || usual.contains(&to)) {
            match transition(patient, machine, (from, &vertex.name), trigger) {
                Ok(step) => steps.push((step, usual.contains(&to))),
                Err(why) => patient.leave(at, why),
            }
        }
    }
    let faults = |after: &Standing| {
        (!after.keeps_failures_of(&standing), after.0.violations.iter().map(|it| it.count).sum::<u64>())
    };
    let mut tried =
        Vec::from_iter(steps.into_iter().filter_map(|(step, is_usual)| {
            Some(((faults(&patient.replay(&mut patient.after(&step)?)), !is_usual), step))
        }));
    let least = tried.iter().map(|it| it.0).min().filter(|least| least.0 < faults(&standing));
    tried.retain(|it| Some(it.0) == least);
    !tried.is_empty()
        && patient.choose(tried.into_iter().map(|it| Step { is_sure: true, ..it.1 }).collect(), at, |_| ())
}

/// The name for the state of a constant that an enum has gained, in the style of the others.
fn new_state(patient: &Patient<'_>, machine: &Machine, constant: &str) -> Result<String, Refusal> {
    let states = StateNames::new(machine);
    let mut enums = patient.run.classes.iter().map(|class| &class.decl).filter(|decl| decl.kind == TypeKind::Enum);
    let has_all = |decl: &&Arc<TypeDecl>| {
        let drawn = Vec::from_iter(decl.fields.iter().filter_map(|field| states.find(&field.name)));
        decl.fields.iter().any(|field| field.name == constant) && states.all().iter().all(|state| drawn.contains(state))
    };
    enums
        .find(has_all)
        .ok_or("the value is no new constant beside the drawn ones, so it may be a fault or a new name")?;
    let is_upper = states.all().iter().all(|&state| !machine.vertices[state].name.contains(char::is_lowercase));
    let capitalised = |word: &str| String::from_iter(word.chars().take(1).chain(word.to_lowercase().chars().skip(1)));
    Ok(if is_upper || constant.contains(char::is_lowercase) {
        constant.into()
    } else {
        constant.split('_').map(capitalised).collect()
    })
}

fn transition(
    patient: &Patient<'_>,
    machine: &Machine,
    (from, to): (usize, &str),
    trigger: Option<&Trigger>,
) -> Result<Step, Refusal> {
    let mut document = Document::new(&Compiled::of(&patient.now.program).files);
    let beside = |end: fn(&Transition) -> usize| machine.transitions.iter().rfind(|it| end(it) == from);
    let model = beside(|it| it.from).or(beside(|it| it.to)).ok_or("no transition is drawn at this state")?;
    let written = document.files.slice(model.span);
    if !written.contains(&machine.vertices[from].name) || !written.contains('-') {
        return Err(MACRO);
    }
    let colon = if written.contains(": ") && !written.contains(" : ") { ":" } else { " :" };
    let label = trigger.map(|Trigger { label, .. }| {
        let qualifier = label.qualifier.as_ref().map(|role| format!("{}.", role.text)).unwrap_or_default();
        let arguments = if label.arguments.is_empty() && !label.more { "" } else { ".." };
        format!("{colon} {qualifier}{}({arguments})", label.name.text)
    });
    let line = format!("{} --> {to}{}", machine.vertices[from].name, label.unwrap_or_default());
    document.add_line(model.span, &line);
    patient.step(document, format!("add the transition `{line}`"), 0)
}
