//! One machine's part in the entry or the end of one call: finds the instances that the call reaches.
//!
//! [`visit`](super::visit) then steps each, and [`deviation`](super::deviation) reports what they ran into.

use base::event::{Datum, Object};
use base::host::{Answer, Question};
use base::types::{Origin, TypeId, TypeKind};
use compile::state::{Exempt, Machine, Mentions, Source, TriggerId, bits};
use ocl::Value;
use smallvec::SmallVec;

use super::crowd::THRONG;
use super::field::Constants;
use super::index::Key;
use super::instance::ThreadName;
use super::stay::Chore;
use super::table::Handle;
use super::visit::Visit;
use super::{OpenCall, Shared};
use crate::frame::{Frame, Step};
use crate::link::state::Part;
use crate::stepper::{CallOutcome, Configuration, Offer, Stepper, Trail};

/// How many instances in a list are visited before those that the call means nothing to are set aside.
const CROWD: usize = 4;

/// Storage that a thread reuses from event to event.
#[derive(Clone, Default)]
pub(super) struct Scratch {
    pub now: Configuration,
    pub trail: Trail,
    pub found: Vec<Handle>,
    pub reached: Vec<Reached>,
    /// The last object that an inner call would have moved.
    pub passed_over: Option<Object>,
    pub chores: Vec<Chore>,
    pub constants: Constants,
}

#[derive(Clone, Copy)]
pub(super) struct Reached {
    pub handle: Handle,
    /// The index where it was found, if that holds many.
    pub crowded: Option<usize>,
}

/// The objects that a call has for the roles of one mention.
pub(super) struct Target {
    pub mention: usize,
    pub objects: SmallVec<[Option<Object>; 3]>,
}

/// The mentions whose objects are those of the instance.
fn agreeing(now: &Configuration, targets: &[Target]) -> Mentions {
    let agrees =
        |target: &&Target| (0..).zip(&target.objects).all(|(role, &it)| it.is_none() || it == now.object(role));
    targets.iter().filter(agrees).fold(0, |all, target| all | 1 << target.mention)
}

pub(super) struct Delivery<'a, 's> {
    pub shared: &'a Shared,
    pub step: &'a mut Step<'s>,
    pub machine: &'a Machine,
    pub part: &'a Part,
    pub call: &'a OpenCall,
    /// The thread's open calls around this one.
    pub outer: &'a [OpenCall],
    /// Those around its lane.
    pub inherited: &'a [Frame],
    pub arguments: &'a [Value],
    /// `None` at entry.
    pub ending: Option<&'a CallOutcome>,
    pub thread: &'a ThreadName,
    pub scratch: &'a mut Scratch,
}

impl<'a> Delivery<'a, '_> {
    /// The call's own `visits` start at `self.call.visits`.
    pub fn run(&mut self, visits: &mut Vec<Visit>) {
        let part = self.part;
        if self.call.is_chained {
            return;
        }
        if let Some(field) = &part.field {
            return self.follow_field(field, visits);
        }
        if let Some(receiver) = self.call.frame.receiver.filter(|&receiver| self.is_inside(|it| it == receiver)) {
            if part.moves() {
                self.scratch.passed_over = Some(receiver);
            }
            return;
        }
        let (at_entry, first) = (self.ending.is_none(), self.call.visits);
        let waits = |visit: &Visit| visit.machine == part.machine && visit.needs_outcome();
        // Most calls have taken their transitions at entry.
        if at_entry || part.with_outcome != 0 || part.constructs || visits[first..].iter().any(waits) {
            match part.only_receiver {
                Some(mention) => self.reach_receiver(mention, visits),
                None => self.reach(visits),
            }
        }
        if !at_entry {
            visits[first..]
                .iter_mut()
                .filter(|visit| visit.machine == part.machine)
                .for_each(|visit| self.leave(visit));
        }
    }

    /// What `reach` comes to for a call that mentions only its receiver.
    fn reach_receiver(&mut self, mention: usize, visits: &mut Vec<Visit>) {
        if self.ending.is_some() {
            return self.resume(&mut visits[self.call.visits..], |_| 1 << mention);
        }
        let Some(receiver) = self.call.frame.receiver else { return };
        self.scratch.reached.clear();
        self.look_up(mention, |_| Some(receiver));
        if self.scratch.reached.len() > 1 {
            self.scratch.reached.sort_unstable_by_key(|reached| reached.handle);
        }
        for at in 0..self.scratch.reached.len() {
            self.arrive(self.scratch.reached[at], |_| 1 << mention, visits);
        }
    }

    /// Steps the instances that the call reaches now, and starts those that it creates.
    fn reach(&mut self, visits: &mut Vec<Visit>) {
        let (part, at_entry) = (self.part, self.ending.is_none());
        let known = if at_entry { !part.with_result } else { Mentions::MAX };
        let due = if at_entry { !part.with_outcome } else { part.with_outcome };
        let mut targets: SmallVec<[Target; 2]> = SmallVec::new();
        for mention in bits((part.mentions | part.creating) & known) {
            if let Some(target) = self.target(mention) {
                targets.push(target);
            }
        }

        // Instances are looked up first, so that the call does not also reach those that it creates.
        self.scratch.reached.clear();
        let sought = if at_entry { part.mentions } else { part.mentions & part.with_result };
        for target in targets.iter().filter(|target| sought >> target.mention & 1 == 1) {
            self.look_up(target.mention, |role| target.objects[role]);
        }
        let reached = &mut self.scratch.reached;
        reached.sort_unstable_by_key(|reached| reached.handle);
        reached.dedup_by_key(|reached| reached.handle);
        let earlier = self.call.visits..visits.len();
        reached.retain(|reached| visits[earlier.clone()].iter().all(|visit| visit.handle != reached.handle));

        for target in targets.iter().filter(|target| due >> target.mention & 1 == 1) {
            self.extend(target, visits);
            self.create(target, visits);
        }
        if let (true, Some(CallOutcome::Returned(Value::Object(object)))) = (part.constructs, self.ending) {
            visits.extend(self.construct(*object));
        }
        if !at_entry {
            self.resume(&mut visits[earlier], |now| agreeing(now, &targets));
        }
        for at in 0..self.scratch.reached.len() {
            self.arrive(self.scratch.reached[at], |now| agreeing(now, &targets), visits);
        }
    }

    /// Whether the thread is already in a call that this machine watches, on an object that passes the test.
    pub fn is_inside(&self, test: impl Fn(Object) -> bool) -> bool {
        let around = self.inherited.iter().chain(self.outer.iter().map(|outer| &outer.frame));
        around.rev().filter(|outer| outer.receiver.is_some_and(&test)).any(|outer| {
            self.step.linkage.dispatch(outer.dispatch).state.parts.iter().any(|part| part.machine == self.part.machine)
        })
    }

    /// `None` if something that it mentions is no object of its role's type.
    fn target(&mut self, mention: usize) -> Option<Target> {
        let (machine, linkage) = (self.machine, self.step.linkage);
        let mut objects: SmallVec<[Option<Object>; 3]> = SmallVec::new();
        machine.roles.iter().for_each(|_| objects.push(None));
        for &(role, source) in &machine.mentions[mention].parts {
            let object = match (source, self.ending) {
                (Source::Receiver, _) => self.call.frame.receiver?,
                (Source::Argument(at), _) => self.arguments.get(at)?.as_object()?,
                (Source::Result, Some(CallOutcome::Returned(result))) => result.as_object()?,
                (Source::Result, _) => return None,
            };
            if !linkage.types.covers(machine.roles[role].ty, object.ty)
                || linkage.types.decl(object.ty).kind == TypeKind::Proxy
            {
                return None;
            }
            let object = self.identify(role, object);
            if objects[role].replace(object).is_some_and(|other| other != object) {
                return None;
            }
        }
        Some(Target { mention, objects })
    }

    pub fn identify(&mut self, role: usize, object: Object) -> Object {
        let Some(name) = &self.machine.roles[role].identity else { return object };
        let field =
            self.step.linkage.types.fields(object.ty).find(|(_, field)| field.name == *name && !field.is_static);
        match field.map(|(field, _)| self.step.host.ask(&Question::Field { object: Some(object), field })) {
            Some(Answer::Value(Datum::Object(other))) => other,
            _ => object,
        }
    }

    /// Leaves in `scratch.found` the instances in an index that may have these objects for their roles.
    pub fn read(&mut self, index: usize, objects: impl Fn(usize) -> Option<Object>) {
        let key = Key::new(self.part.machine, index, self.machine.indexes[index].key, objects);
        self.scratch.found.clear();
        self.shared.table.lists.read(key, &mut self.scratch.found);
    }

    /// Adds to `scratch.reached`.
    fn look_up(&mut self, mention: usize, objects: impl Fn(usize) -> Option<Object> + Copy) {
        let machine = self.machine;
        for lookup in machine.mentions[mention].lookups.iter().filter(|lookup| !lookup.extends) {
            self.read(lookup.index, objects);
            if let (true, [], Some(object)) = (machine.is_for_every_object, &self.scratch.found[..], objects(0)) {
                self.meet(object);
                self.read(lookup.index, objects);
            }
            if let (true, Some(role)) = (self.scratch.found.len() > THRONG, machine.prospects.crowd_role)
                && machine.indexes[lookup.index].key >> role & 1 == 0
            {
                self.shared.gather(machine, role, &self.scratch.found, |object| self.is_inside(|it| it == object));
                self.read(lookup.index, objects);
            }
            for (at, &handle) in self.scratch.found.iter().enumerate() {
                self.scratch.reached.push(Reached { handle, crowded: (at >= CROWD).then_some(lookup.index) });
            }
        }
    }

    /// Whether the call is one that moves instances but never creates or violates one.
    pub fn is_exempt(&mut self) -> bool {
        if !self.part.is_platform && self.machine.exempt.is_empty() && !self.step.linkage.types.excludes_any() {
            return false;
        }
        let caller = match self.call.sender.ty() {
            Some(ty) => ty,
            None => match self.step.host.ask(&Question::Caller) {
                Answer::Type(ty) => ty,
                _ => return false,
            },
        };
        self.exempts(caller)
    }

    pub fn exempts(&self, caller: TypeId) -> bool {
        let linkage = self.step.linkage;
        (self.part.is_platform && linkage.types.decl(caller).origin == Origin::Platform)
            || linkage.types.is_excluded(caller)
            || self.machine.exempt.iter().any(|&exempt| match exempt {
                Exempt::Libraries => linkage.types.decl(caller).origin == Origin::Library,
                Exempt::Type(name) => linkage.types.covers_code_of(name, caller),
            })
    }

    /// Steps `scratch.now`.
    pub fn stepper(&mut self) -> Stepper<'_> {
        Stepper::new(self.machine, self.step.linkage, self.step.host, &mut self.scratch.now, &mut self.scratch.trail)
    }

    /// The call as an instance sees it whose objects are those of the `mentions`.
    pub fn offer_for(&self, mentions: Mentions) -> Offer<'a> {
        // At entry, a trigger that names a role in the result might still turn out to be about this instance.
        let pending = if self.ending.is_none() { self.part.with_result } else { 0 };
        self.offer(&self.part.triggers, mentions | pending)
    }

    /// The call as an instance sees it that has not seen it before.
    pub fn offer(&self, triggers: &'a [TriggerId], mentions: Mentions) -> Offer<'a> {
        Offer { triggers, mentions, arguments: self.arguments, ending: self.ending, is_untried: true, taken: &[] }
    }
}
