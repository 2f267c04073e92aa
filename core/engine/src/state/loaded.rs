//! Tells where an object starts that the program did not construct.
//!
//! A clone or a deserialized object has run no constructor of its own, and may be in any state. A framework that calls a
//! constructor by reflection may go on to load the object with stored data, as an ORM does, or may leave it new, as a
//! container does. So its fields are noted, and compared at the first call.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base::event::{Datum, Object, ObjectId};
use base::host::{Answer, NoHost, Question};
use base::types::{MethodKind, Origin, TypeId, TypeKind, ValueKind};
use hashbrown::HashMap;

use super::delivery::Delivery;
use super::doubt::{Doubt, Why};
use super::instance::Instance;
use super::ways::Follower;
use crate::frame::shards::Shards;

#[derive(Clone)]
struct Built {
    builder: TypeId,
    /// As the constructor left them, unless the object may have had data by then or they cannot all be compared.
    fields: Option<Arc<[Datum]>>,
}

/// The live objects that frameworks have constructed.
#[derive(Default)]
pub(super) struct Loaded {
    objects: Shards<HashMap<ObjectId, Built>>,
    has_any: AtomicBool,
}

impl Clone for Loaded {
    fn clone(&self) -> Self {
        Self { objects: self.objects.clone(), has_any: self.has_any.load(Ordering::Relaxed).into() }
    }
}

impl Loaded {
    pub fn forget(&self, object: ObjectId) {
        if self.has_any.load(Ordering::Relaxed) {
            self.objects.of(object.0).remove(&object);
        }
    }
}

/// How an object stands that has no instance when it is called.
pub(super) enum Start {
    Initial,
    Anywhere,
    /// The platform has made it, and may have changed it since. Only the initial state's invariants can tell.
    WhereItFits,
    /// The call only fills it.
    NotYet,
}

impl Delivery<'_, '_> {
    /// Whether a framework has called the constructor that has just returned. Its object then starts at its first call.
    pub fn is_left_to_framework(&mut self, object: Object) -> bool {
        let linkage = self.step.linkage;
        // The platform's protocols are about things that are not stored, and that libraries make by the million.
        let builder = self.part.may_be_loaded.then(|| self.step.builder(object.ty, self.call.sender));
        let Some(builder) = builder.flatten() else { return false };
        let parameters = &linkage.types.method(self.call.frame.method).parameters;
        let is_constant =
            |it: &Datum| matches!(it, Datum::Object(it) if linkage.types.decl(it.ty).kind == TypeKind::Enum);
        let fields = self.fields(object).filter(|fields| {
            parameters.iter().all(|it| it.kind == ValueKind::Object)
                && (parameters.is_empty() || !fields.iter().any(is_constant))
        });
        let loaded = &self.shared.loaded;
        loaded.has_any.store(true, Ordering::Relaxed);
        loaded.objects.of(object.id.0).insert(object.id, Built { builder, fields });
        true
    }

    /// Strings are not read, since a recording would keep them, and they may be secrets that no spec speaks of.
    fn fields(&mut self, object: Object) -> Option<Arc<[Datum]>> {
        let linkage = self.step.linkage;
        let own =
            linkage.types.fields(object.ty).filter(|(id, _)| linkage.types.decl(id.owner).origin != Origin::Platform);
        let own: Vec<_> = own.filter(|(_, field)| !field.is_static).collect();
        if own.iter().any(|(_, field)| field.ty.kind == ValueKind::String) {
            return None;
        }
        let read = |(field, _)| match self.step.host.ask(&Question::Field { object: Some(object), field }) {
            Answer::Value(value) if value != Datum::Unknown => Some(value),
            _ => None,
        };
        own.into_iter().map(read).collect()
    }

    pub fn start_of(&mut self, object: Object) -> Start {
        let (linkage, loaded) = (self.step.linkage, &self.shared.loaded);
        let decl = linkage.types.decl(object.ty);
        if decl.origin == Origin::Platform {
            return match self.machine.is_bundled {
                true => Start::Initial,
                false if self.step.host.ask(&Question::Copied(object)) == Answer::Value(Datum::Bool(true)) => {
                    Start::Anywhere
                }
                false => Start::WhereItFits,
            };
        }
        // Of any other object, the constructor would have been seen.
        if !decl.methods.iter().any(|it| it.kind == MethodKind::Constructor) {
            return Start::Initial;
        }
        let built = loaded.objects.of(object.id.0).get(&object.id).cloned();
        let Some(Built { builder, fields }) = built else { return Start::Anywhere };
        if linkage.types.method(self.call.frame.method).name.starts_with("set")
            && self.step.is_called_by(builder, object.ty)
        {
            Start::NotYet
        } else if fields.is_some() && fields == self.fields(object) {
            Start::Initial
        } else {
            Start::Anywhere
        }
    }

    /// Whether a new instance is in a state whose invariants are false of its object.
    pub fn is_misplaced(&mut self, instance: &Instance) -> bool {
        let active = instance.now.active(&self.machine.chart);
        self.follower().holds(&instance.now, active) == Some(false)
    }

    /// Puts a new instance in every state that the object's invariants allow.
    pub fn start_anywhere(&mut self, instance: &mut Instance) {
        let (machine, linkage) = (self.machine, self.step.linkage);
        let all = Follower { machine, linkage, host: &mut NoHost }.anywhere(&instance.now).unwrap_or_default();
        let mut follower = self.follower();
        let mut states = all.clone();
        states.retain(|now| follower.holds(now, now.active(&machine.chart)) != Some(false));
        // An object that fits no state breaks an invariant wherever a call takes it.
        let states = if states.is_empty() { all } else { states };
        if let Some(first) = states.first().filter(|_| !states.iter().any(|state| state.covers(&instance.now))) {
            instance.now.clone_from(first);
        }
        instance.doubt = Some(Doubt::new(Why::Unconstructed, states));
    }
}
