//! Whose code makes a call, where that is not simply a lifeline's class: the platform's, a nested class's or a lambda's.

use alloc::boxed::Box;

use super::{CallSites, Directory, Linkage};
use crate::compile::dotted;
use crate::compile::sequence::graph::{Origin as From, Polarity};
use crate::event::{Call, Sender};
use crate::host::{Answer, Host, Question};
use crate::types::{MethodId, Origin, TypeDecl, TypeId, TypeKind};

/// On which objects of a platform type the platform's own calls are messages or actions.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Receivers {
    /// Those that an event has carried. A spec that says `List` is not about the lists inside `String.format`.
    Known,
    All,
}

impl Directory {
    /// The declared types that a type is written inside, innermost first.
    pub(super) fn enclosing(&self, decl: &TypeDecl) -> Box<[TypeId]> {
        let outer = decl.name.rmatch_indices('$').map(|(at, _)| dotted(&decl.name[..at]));
        outer.filter(|_| decl.origin != Origin::Platform).filter_map(|name| self.by_name.get(&name).copied()).collect()
    }
}

impl Linkage {
    /// Whether the call can be a message or an action whoever makes it, and so also when the platform does.
    #[doc(hidden)]
    pub fn counts_from_platform(&self, ty: TypeId, method: MethodId) -> Option<Receivers> {
        self.watch(ty, method)?;
        let (dispatch, specs) = (self.dispatch(self.dispatch_id(ty, method)), &self.program.sequences);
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
            concern.actions.iter().map(|&at| self.program.activities.0[concern.diagram].actions[at].call.ty)
        });
        let receivers = |name| match self.bound(name).map(|named| self.decl(named).kind) {
            Some(TypeKind::Interface) => Receivers::Known,
            _ => Receivers::All,
        };
        lifelines.chain(actions).map(receivers).max()
    }

    /// Whether a lambda of this interface must report the call itself, since its caller may be the platform. Bundled
    /// contracts are no reason: a sort calls its comparator far too often.
    #[doc(hidden)]
    pub fn matters_inside_lambdas(&self, interface: TypeId, method: MethodId) -> bool {
        let contracts = &self.program.contracts;
        let is_bundled = |spec| {
            let mut own = contracts.contracts.iter().filter(|contract| contract.spec == spec);
            own.any(|contract| contracts.clauses_of(contract).iter().any(|clause| clause.is_bundled))
        };
        self.watch(interface, method).is_some()
            && (self.is_recorded(interface, method)
                || self.dispatch(self.dispatch_id(interface, method)).specs.iter().any(|&spec| !is_bundled(spec)))
    }

    /// The direct calls that a `neg` forbids a type, and so the classes that are written inside it.
    #[doc(hidden)]
    pub fn forbidden_sends(&self, ty: TypeId) -> CallSites {
        let (specs, mut sends) = (&self.program.sequences, CallSites::default());
        for message in specs.messages.iter().filter(|message| !matches!(message.polarity, Polarity::Expected(_))) {
            if let From::Direct(sender) = message.origin
                && specs.diagrams[message.diagram].lifelines[sender].ty.is_some_and(|name| self.covers(name, ty))
            {
                message.signature.add_to(&mut sends);
            }
        }
        sends
    }

    /// Whether the platform's code is calling one of its own classes, which a diagram may draw but need not.
    pub(crate) fn is_within_platform(&self, call: &Call<'_>, host: &mut dyn Host) -> bool {
        let is_platform = |ty| self.decl(ty).origin == Origin::Platform;
        is_platform(call.target())
            && match call.sender {
                Sender::Object(sender) => is_platform(sender.ty),
                Sender::Type(code) => is_platform(code),
                Sender::Unknown => matches!(host.ask(&Question::Caller), Answer::Type(code) if is_platform(code)),
            }
    }

    /// Whether `code` is, or inherits from, the class that has the body of a lambda.
    pub(crate) fn has_body_of(&self, code: TypeId, lambda: TypeId) -> bool {
        let lambda = self.decl(lambda);
        lambda.kind == TypeKind::Lambda
            && lambda.name.rsplit_once("$$Lambda").is_some_and(|(writer, _)| {
                self.ty(code).ancestors.iter().any(|&ancestor| self.decl(ancestor).name == writer)
            })
    }
}
