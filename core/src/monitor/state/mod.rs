//! Runs a state machine for each watched object.

use alloc::vec::Vec;

use super::{Exit, Frame, Step};
use crate::event::{Call, Event, Object};
use crate::link::{Linkage, Plan, Reach, Watch};
use crate::program::{Program, SpecId};
use crate::types::{MethodId, TypeId};

/// The compiled specs of this kind.
#[derive(Debug, Default)]
pub(crate) struct Specs;

/// What to do at a call of one method on one type of receiver.
#[derive(Debug)]
pub(crate) struct Dispatch;

/// What threads share.
#[derive(Clone, Default)]
pub(crate) struct Shared;

/// One thread's state.
#[derive(Clone, Default)]
pub(crate) struct Local;

/// Checks the specs that name a newly declared type against its members.
pub(crate) fn link(linkage: &Linkage, ty: TypeId) {}

pub(crate) fn reach(program: &Program, reach: &mut Reach) {}

/// Adds to a type's plan what the dispatches do not say.
pub(crate) fn plan(linkage: &Linkage, ty: TypeId, plan: &mut Plan) {}

/// Adds the values that it needs to `watch`, and the specs that have work at the call to `specs`.
pub(crate) fn dispatch(
    linkage: &Linkage,
    ty: TypeId,
    method: MethodId,
    watch: &mut Watch,
    specs: &mut Vec<SpecId>,
) -> Dispatch {
    Dispatch
}

impl Local {
    pub fn call(&mut self, shared: &Shared, frame: &Frame, call: &Call<'_>, step: &mut Step<'_>) {}

    pub fn exit(&mut self, shared: &Shared, frame: &Frame, exit: Exit<'_>, step: &mut Step<'_>) {}

    pub fn constructing(&mut self, frame: &Frame, object: Object) {}

    pub fn end_thread(&mut self, shared: &Shared, step: &mut Step<'_>) {}

    /// For a host that keeps order: asks now what `share` will want to know, and changes nothing.
    pub fn rehearse(&mut self, shared: &Shared, event: &Event<'_>, step: &mut Step<'_>) {}

    /// The event's second phase.
    pub fn share(&mut self, shared: &Shared, event: &Event<'_>, step: &mut Step<'_>) {}
}
