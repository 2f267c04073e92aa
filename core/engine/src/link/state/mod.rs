//! Joins machines to declared types: what must exist, what to watch, and what each call means to each machine.

mod audience;
mod bystander;
mod constants;
mod field;
mod guesses;
mod lowering;
mod postponement;

pub use audience::Audience;
pub(crate) use audience::{audience, machines_look_into};
pub(crate) use constants::compare_constants;
pub(crate) use field::{Access, FieldPart, Member, Sight, state_members};
pub(crate) use lowering::{has_machine_for_each, lowering, may_lend};
pub use postponement::Postponement;
pub(crate) use postponement::postponement;

use base::diagnostic::Diagnostic;
use base::names::{NameId, SpecId};
use base::plan::{Plan, Reach};
use base::problems::{Problem, Problems};
use base::source::Text;
use base::types::{MethodId, MethodKind, Origin, TypeId, TypeKind};
use compile::Compiled;
use compile::state::{Cause, Machine, Mentions, Source, TransitionId, Trigger, TriggerId, bits};
use compile::term::{Outcome, Term};
use ocl::Known;

use self::bystander::is_bystander;
use self::guesses::guesses;
use crate::link::{Linkage, Watch};

/// What to do at a call of one method on one type of receiver.
#[derive(Debug)]
pub(crate) struct Dispatch {
    pub(crate) parts: Vec<Part>,
}

impl Dispatch {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Whether the call can change an instance that exists.
    pub fn moves(&self) -> bool {
        self.parts.iter().any(Part::moves)
    }
}

/// What the call means to one machine.
#[derive(Debug, Default)]
pub(crate) struct Part {
    pub machine: usize,
    /// Those that instances take.
    pub triggers: Vec<TriggerId>,
    pub mentions: Mentions,
    /// Those that create an instance.
    pub creators: Vec<TriggerId>,
    pub creating: Mentions,
    /// Of those, the ones that an instance refuses if it exists already, since no other transition names the method.
    pub restarts: Mentions,
    /// The mentions whose objects are not all known at entry.
    pub with_result: Mentions,
    /// The mentions that create or extend an instance only once the outcome is known.
    pub with_outcome: Mentions,
    /// Its one mention, if that is of the receiver alone and the call creates and copies nothing. Most calls are so.
    pub only_receiver: Option<usize>,
    /// It may meet an instance for the first time at its end.
    pub is_late: bool,
    /// A constructor, whose object starts its instance when it returns.
    pub constructs: bool,
    /// A constructor of a class that a framework might load with stored data.
    pub may_be_loaded: bool,
    /// The machine names a type of the platform, whose own calls then never create or violate.
    pub is_platform: bool,
    pub influence: Influence,
    /// Its entry and end are seen inside the lock of the instance's one object.
    pub is_locked: bool,
    /// It leads to one and the same state from wherever it is allowed.
    pub resets: bool,
    /// The transitions that might not be the ones that it took, since prose leads to others.
    pub guesses: Vec<TransitionId>,
    /// Where the call has the objects whose instances it may touch, unless it may touch those of others too.
    pub sources: Option<Vec<Source>>,
    /// For a machine with `state-is`.
    pub field: Option<FieldPart>,
}

/// How much it matters in which order a call and those that overlap it take effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Influence {
    /// It changes nothing that the machine sees.
    #[default]
    None,
    /// It changes no instance, but may change the fields that guards and invariants read.
    Fields,
    /// It moves instances, and calls with this same first trigger do so alike.
    Alike(TriggerId),
    /// Where it moves an instance depends on values.
    Values,
}

/// Checks the machines that name a newly declared type against its members.
pub(crate) fn link(linkage: &Linkage, ty: TypeId, problems: &mut Problems) {
    let program = linkage.compiled();
    let is_meant = |name: NameId| linkage.types.ty(ty).named.contains(&name) && !program.names.get(name).is_pattern();
    for index in linkage.by_name.machines.of(&linkage.types.ty(ty).named) {
        let machine = &program.machines.0[index];
        if let Some(state_field) = &machine.field {
            if is_meant(machine.roles[0].ty) {
                field::link(machine, state_field, linkage, ty, problems);
            }
            continue;
        }
        let triggers = machine.triggers.iter().filter(|trigger| is_meant(trigger.owner));
        for fault in triggers.filter_map(|trigger| {
            trigger.signature.missing(&linkage.types, ty).or_else(|| only_static(trigger, linkage, ty))
        }) {
            problems.push(Problem::Refusal(machine.spec, fault));
        }
        if let [role] = &machine.roles[..]
            && linkage.types.ty(ty).named.contains(&role.ty)
        {
            let faults = machine.undeclared.iter().filter_map(|name| hides_field(name, linkage, ty));
            faults.for_each(|fault| problems.push(Problem::Refusal(machine.spec, fault)));
        }
        for slot in (0..machine.roles.len()).filter(|&slot| is_meant(machine.roles[slot].ty)) {
            machine
                .code()
                .for_each(|(code, _)| problems.extend(code.check(&linkage.resolver, &[(slot, Known::Type(ty))])));
            for word in machine
                .words
                .iter()
                .filter(|word| linkage.types.methods(ty).any(|(_, method)| method.name == word.text))
            {
                let message = format!("`{}` is prose, so it is not checked", word.text);
                problems.push(Problem::Advice(
                    Diagnostic::warning(word.span, message)
                        .with_help(format!("for the method, write `{}(..)`", word.text)),
                ));
            }
        }
    }
}

/// `n := 0` looks as if it set the field `n`, and would make every `n` in the machine mean a variable.
fn hides_field(name: &Text, linkage: &Linkage, ty: TypeId) -> Option<Diagnostic> {
    // What a class inherits from the platform differs from version to version.
    let mut fields = linkage
        .types
        .fields(ty)
        .filter(|(id, _)| id.owner == ty || linkage.types.decl(id.owner).origin != Origin::Platform);
    fields.any(|(_, field)| field.name == name.text).then(|| {
        let (variable, owner) = (&name.text, linkage.types.type_label(ty));
        let message = format!("this assignment declares a variable that hides the field `{variable}` of `{owner}`");
        let help =
            format!("a machine never sets a field; rename the variable, or declare it with `seqwatch: var {variable}`");
        Diagnostic::error(name.span, message).with_help(help)
    })
}

/// A static method has no receiver, so by itself it would never reach an instance.
fn only_static(trigger: &Trigger, linkage: &Linkage, ty: TypeId) -> Option<Diagnostic> {
    let name = trigger.signature.name().filter(|_| trigger.has_role_receiver)?;
    let mut named = linkage.types.methods(ty).filter(|(_, method)| method.name == name);
    named.all(|(_, method)| method.kind == MethodKind::Static).then(|| {
        let help = format!(
            "say which object it is about, as in `{0}.{name}(=self)` or `{0}.{name}(..) returns ?self`",
            linkage.types.type_label(ty)
        );
        Diagnostic::error(trigger.span, format!("`{name}` is static, so it is no call on the machine's object"))
            .with_help(help)
    })
}

/// Only a call site tells who made a call and on which line.
pub(crate) fn reach(program: &Compiled, reach: &mut Reach) {
    reach.state_members = state_members(program);
    for machine in &program.machines.0 {
        let named = machine.triggers.iter().filter(|trigger| trigger.signature.methods().name.is_some());
        named.for_each(|trigger| trigger.signature.add_to(&mut reach.everywhere));
        if machine.is_for_every_object && machine.must_end.is_some() {
            reach.everywhere.names.insert("new".into());
        }
    }
}

pub(crate) fn plan(linkage: &Linkage, ty: TypeId, plan: &mut Plan) {
    let near = linkage.by_name.machines.of(&linkage.types.ty(ty).covered_by);
    let mut triggers = near.into_iter().flat_map(|index| &linkage.compiled().machines.0[index].triggers);
    plan.inside_platform |= linkage.types.decl(ty).origin == Origin::Platform
        && triggers.any(|trigger| !trigger.creates && linkage.types.covers(trigger.owner, ty));
}

/// Adds the values that it needs to `watch`, and the specs that have work at the call to `specs`.
pub(crate) fn dispatch(
    linkage: &Linkage,
    ty: TypeId,
    method: MethodId,
    watch: &mut Watch,
    specs: &mut Vec<SpecId>,
) -> Dispatch {
    let mut parts = Vec::new();
    for index in linkage.by_name.machines.of(&linkage.types.ty(ty).covered_by) {
        let machine = &linkage.compiled().machines.0[index];
        let Some(part) = Part::new(index, machine, linkage, ty, method) else { continue };
        for trigger in part.triggers.iter().chain(&part.creators).map(|&id| &machine.triggers[id]) {
            let wanted = trigger.arguments.iter().enumerate().filter(|(_, pattern)| !matches!(pattern, Term::Any));
            wanted.for_each(|(at, _)| watch.want_argument(at));
            if matches!(&trigger.outcome, Some(Outcome::Returns(pattern)) if !matches!(pattern, Term::Any)) {
                watch.want_result();
            }
        }
        if part.field.as_ref().is_some_and(|field| field.access == Access::Store) {
            watch.want_argument(0);
        }
        specs.push(machine.spec);
        parts.push(part);
    }
    Dispatch { parts }
}

fn selects(trigger: &Trigger, linkage: &Linkage, ty: TypeId, method: MethodId) -> bool {
    let decl = linkage.types.method(method);
    let fits_kind = match decl.kind {
        MethodKind::Instance => {
            trigger.signature.name().is_some() || trigger.signature.is_pattern() || !decl.is_private
        }
        MethodKind::Static => trigger.signature.name().is_some() && !trigger.has_role_receiver,
        _ => trigger.signature.name().is_some(),
    };
    fits_kind && linkage.types.covers(trigger.owner, ty) && trigger.signature.selects(&linkage.types, ty, method)
}

/// Whether the name means a type of the platform that `ty` is or inherits from.
fn means_platform(linkage: &Linkage, name: NameId, ty: TypeId) -> bool {
    let mut ancestors = linkage.types.ty(ty).ancestors.iter().map(|&ancestor| linkage.types.ty(ancestor));
    ancestors.any(|ancestor| ancestor.decl.origin == Origin::Platform && ancestor.named.contains(&name))
}

impl Part {
    fn new(index: usize, machine: &Machine, linkage: &Linkage, ty: TypeId, method: MethodId) -> Option<Self> {
        if linkage.types.decl(ty).kind == TypeKind::Proxy {
            return None;
        }
        if machine.field.is_some() {
            return field::part(index, machine, linkage, ty, method);
        }
        let (decl, role) = (linkage.types.method(method), machine.roles[0].ty);
        let mut part = Self { machine: index, ..Self::default() };
        let is_followed = linkage.types.covers(role, ty) && !linkage.types.is_excluded(ty);
        let fits_role = |trigger: &Trigger| !trigger.has_role_receiver || machine.roles.len() > 1 || is_followed;
        for (id, trigger) in
            machine.triggers.iter().enumerate().filter(|(_, it)| fits_role(it) && selects(it, linkage, ty, method))
        {
            let (triggers, mentions) = match trigger.creates {
                true => (&mut part.creators, &mut part.creating),
                false => (&mut part.triggers, &mut part.mentions),
            };
            triggers.push(id);
            *mentions |= 1 << trigger.mention;
            let needs_result = machine.mentions[trigger.mention].needs_result();
            part.with_result |= Mentions::from(needs_result) << trigger.mention;
            part.with_outcome |= Mentions::from(needs_result || trigger.outcome.is_some()) << trigger.mention;
            part.is_platform |= means_platform(linkage, trigger.owner, ty);
        }
        if machine.is_for_every_object && decl.kind == MethodKind::Constructor && is_followed {
            // The platform makes iterators by the million, and starting at first sight mostly comes to the same.
            let starts_matter = machine.must_end.is_some()
                || machine.is_timed
                || machine.reads_objects
                || !machine.initial_values.is_empty();
            part.constructs = starts_matter || linkage.types.decl(ty).origin != Origin::Platform;
            part.is_platform |= linkage.types.decl(ty).origin == Origin::Platform;
            part.may_be_loaded = !means_platform(linkage, role, ty);
        }
        // A call that only gives out the same object again, as `keySet()` does, is no call on that object.
        part.restarts = if part.triggers.is_empty() { part.creating & !part.with_result } else { 0 };
        // A synchronized method of the platform may be seen only from its call site, which is outside the lock.
        let is_synchronized = decl.is_synchronized && linkage.types.decl(method.owner).origin != Origin::Platform;
        let is_own = |&id: &TriggerId| machine.triggers[id].has_role_receiver;
        part.is_locked = is_synchronized && machine.roles.len() == 1 && part.triggers.iter().all(is_own);
        let extends = |mention: usize| machine.mentions[mention].lookups.iter().any(|lookup| lookup.extends);
        part.is_late = (part.mentions & part.with_result) | (part.restarts & part.with_outcome) != 0
            || bits(part.mentions & part.with_outcome).any(extends);
        part.only_receiver = bits(part.mentions).next().filter(|&mention| {
            let [(role, Source::Receiver)] = machine.mentions[mention].parts[..] else { return false };
            let role = &machine.roles[role];
            (part.mentions, part.creating, part.constructs) == (1 << mention, 0, false)
                && !extends(mention)
                && role.identity.is_none()
                && linkage.types.covers(role.ty, ty)
        });
        part.sources = part.sources(machine);
        part.weigh(machine);
        part.guesses = guesses(machine, &part.triggers);
        let has_work = part.constructs || part.mentions | part.creating != 0;
        (has_work && !is_bystander(machine, linkage, ty)).then_some(part)
    }

    /// An instance over several objects is reached through any of them. A call that learns of its object only at its end
    /// asks what has happened to that meanwhile, so its start must be in order with every other call.
    fn sources(&self, machine: &Machine) -> Option<Vec<Source>> {
        let awaits = |trigger: &Trigger| !trigger.creates && machine.mentions[trigger.mention].needs_result();
        let is_apart =
            matches!(&machine.roles[..], [only] if only.identity.is_none()) && !machine.triggers.iter().any(awaits);
        let mentioned = bits(self.mentions | self.creating).flat_map(|mention| &machine.mentions[mention].parts);
        is_apart
            .then(|| mentioned.map(|&(_, source)| source).chain(self.constructs.then_some(Source::Result)).collect())
    }

    fn weigh(&mut self, machine: &Machine) {
        let chart = &machine.chart;
        let mut triggers = self.triggers.iter().map(|&id| &machine.triggers[id]);
        let is_simple = |trigger: &Trigger| trigger.outcome.is_none() && !trigger.selects() && !trigger.stores();
        self.influence = match self.triggers.first() {
            _ if triggers.clone().all(|trigger| machine.is_inert(trigger)) => {
                if machine.reads_objects {
                    Influence::Fields
                } else {
                    Influence::None
                }
            }
            Some(&first) if machine.is_plain && triggers.clone().all(is_simple) => Influence::Alike(first),
            _ => Influence::Values,
        };
        let Some(target) = triggers.clone().next().map(|trigger| chart.transitions[trigger.transition].to) else {
            return;
        };
        let state = &chart.vertices[target];
        let is_settled = state.rests && state.regions.is_empty() && state.automatic.is_empty();
        let stands_alone = chart.top == [state.region] && machine.memories == 0;
        self.resets = is_settled
            && stands_alone
            && triggers.all(|trigger| {
                let transition = &chart.transitions[trigger.transition];
                transition.to == target && transition.cause == Cause::Call
            });
    }

    pub fn moves(&self) -> bool {
        matches!(self.influence, Influence::Alike(_) | Influence::Values)
    }
}
