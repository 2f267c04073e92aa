//! Tells the objects that a framework makes by reflection, the calls with which it fills them, and those
//! that its mocks answer.
//!
//! No framework is known by name. A library or the platform cannot have been compiled against one of the program's
//! classes, so if it calls such a constructor it does so by reflection. Between two libraries, the stack tells.

use base::event::{Datum, Sender};
use base::host::{Answer, Question};
use base::platform::Builtin;
use base::types::{Origin, TypeId};

use super::Step;
use crate::link::Linkage;

/// Whether the two are in packages that begin with the same two names, as the classes of one library are.
pub(crate) fn are_related(linkage: &Linkage, one: TypeId, other: TypeId) -> bool {
    let root = |ty| linkage.types.decl(ty).name.rsplit_once('.').map_or("", |(package, _)| package).split('.').take(2);
    root(one).eq(root(other))
}

impl Step<'_> {
    /// The framework's class that has called the current constructor of `ty`, unless the program has.
    pub fn builder(&mut self, ty: TypeId, sender: Sender) -> Option<TypeId> {
        let linkage = self.linkage;
        // Reflection has no call site.
        if sender != Sender::Unknown || linkage.types.decl(ty).origin == Origin::Platform {
            return None;
        }
        let Answer::Type(caller) = self.host.ask(&Question::Caller) else { return None };
        let is_reflective = match (linkage.types.decl(caller).origin, linkage.types.decl(ty).origin) {
            (Origin::Program, _) => false,
            (Origin::Library, Origin::Library) => {
                let is_reflection = |frame: &String| linkage.types.platform().is_reflection(frame);
                !are_related(linkage, caller, ty) && self.stack().get(1).is_some_and(is_reflection)
            }
            _ => true,
        };
        is_reflective.then_some(caller)
    }

    /// Whether the current call on a `receiver` comes from the library of the `builder`, or from the platform, which
    /// that works through.
    pub fn is_called_by(&mut self, builder: TypeId, receiver: TypeId) -> bool {
        let Answer::Type(caller) = self.host.ask(&Question::Caller) else { return false };
        match self.linkage.types.decl(caller).origin {
            // A host with filters may report a call only from a call beneath it, whose caller it then gives.
            _ if self.linkage.is_subtype(receiver, caller) => true,
            Origin::Program => false,
            Origin::Library => are_related(self.linkage, caller, builder),
            _ => true,
        }
    }

    /// How many calls mocks have answered on this thread. Where that grows, real code has been left out.
    pub fn mocked_calls(&mut self) -> i64 {
        if let Answer::Value(Datum::Int(count, _)) = self.host.ask(&Question::Mocked) { count } else { 0 }
    }

    /// Whether an object of the type may be part of a graph that this thread is deserializing.
    pub fn is_deserializing(&mut self, ty: TypeId) -> bool {
        let linkage = self.linkage;
        linkage.types.is_a(ty, Builtin::Serializable)
            && self.stack().iter().any(|frame| linkage.types.platform().is_deserialization(frame))
    }
}
