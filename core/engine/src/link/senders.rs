//! Whose code makes a call, where that is not simply a lifeline's class: the platform's, a nested class's or a lambda's.

use base::event::Call;
use base::host::{Answer, Host, Question};
use base::plan::CallSites;
use base::types::{MethodId, Origin, TypeId, TypeKind};
use compile::sequence::graph::{Origin as From, Polarity};

use super::Linkage;
use crate::link::plan::is_recorded;

/// On which objects of a platform type the platform's own calls are messages or actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Receivers {
    /// Those that an event has carried. A spec that says `List` is not about the lists inside `String.format`.
    Known,
    All,
}

pub(crate) fn counts_from_platform(linkage: &Linkage, ty: TypeId, method: MethodId) -> Option<Receivers> {
    linkage.watch(ty, method)?;
    let (dispatch, specs) = (linkage.dispatch_of(ty, method), &linkage.compiled().sequences);
    let messages = dispatch.sequence.messages().iter().map(|&id| &specs.messages[id]);
    let messages = messages.filter(|message| match message.origin {
        From::Direct(_) => false,
        From::Indirect(_) => true,
        From::Anyone => {
            let is_asynchronous = message.part != specs.diagrams[message.diagram].nodes.start;
            is_asynchronous || !matches!(message.polarity, Polarity::Expected(_))
        }
    });
    let lifelines = messages.filter_map(|message| specs.diagrams[message.diagram].lifelines[message.to].ty);
    let actions = dispatch.activity.0.iter().flat_map(|concern| {
        concern.actions.iter().map(|&at| linkage.compiled().activities.0[concern.diagram].actions[at].call.ty)
    });
    let receivers = |name| match linkage.types.bound(name).map(|named| linkage.types.decl(named).kind) {
        Some(TypeKind::Interface) => Receivers::Known,
        _ => Receivers::All,
    };
    lifelines.chain(actions).map(receivers).max()
}

pub(crate) fn matters_inside_lambdas(linkage: &Linkage, interface: TypeId, method: MethodId) -> bool {
    let contracts = &linkage.compiled().contracts;
    let is_bundled = |spec| {
        let mut own = contracts.contracts.iter().filter(|contract| contract.spec == spec);
        own.any(|contract| contracts.clauses_of(contract).iter().any(|clause| clause.is_bundled))
    };
    linkage.watch(interface, method).is_some()
        && (is_recorded(linkage, interface, method)
            || linkage.dispatch_of(interface, method).specs.iter().any(|&spec| !is_bundled(spec)))
}

pub(crate) fn forbidden_sends(linkage: &Linkage, ty: TypeId) -> CallSites {
    let (specs, mut sends) = (&linkage.compiled().sequences, CallSites::default());
    for message in specs.messages.iter().filter(|message| !matches!(message.polarity, Polarity::Expected(_))) {
        if let From::Direct(sender) = message.origin
            && specs.diagrams[message.diagram].lifelines[sender].ty.is_some_and(|name| linkage.types.covers(name, ty))
        {
            message.signature.add_to(&mut sends);
        }
    }
    sends
}

/// Whether the platform's code is calling one of its own classes, which a diagram may draw but need not.
pub(crate) fn is_within_platform(linkage: &Linkage, call: &Call<'_>, host: &mut dyn Host) -> bool {
    let is_platform = |ty| linkage.types.decl(ty).origin == Origin::Platform;
    is_platform(call.target())
        && match call.sender.ty() {
            Some(code) => is_platform(code),
            None => matches!(host.ask(&Question::Caller), Answer::Type(code) if is_platform(code)),
        }
}
