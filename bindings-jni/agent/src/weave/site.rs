//! What is remembered of each probe, until a receiver's class decides what it does.

use std::sync::{Arc, OnceLock, Weak};

use seqwatch_classfile::{Invoke, LoopCall};
use seqwatch_core::{MethodId, PlaceId};

use crate::classes::Class;

pub struct Site {
    /// The class whose code holds the probe. Its loader keeps it.
    pub class: Weak<Class>,
    pub kind: SiteKind,
}

pub enum SiteKind {
    /// At the entry of a method. A constructor learns its delegate when its code is read.
    Entry { method: MethodId, delegate: OnceLock<Callee> },
    /// Around a call. `text` is the place as a stack trace shows it, which a method reference does not have.
    /// `stubs` is set if the calling method also calls a mocking library.
    Call {
        invoke: Invoke,
        callee: Callee,
        text: Option<Box<str>>,
        place: OnceLock<PlaceId>,
        stubs: Arc<OnceLock<()>>,
        in_loop: Option<LoopCall>,
    },
    /// Around a wait, which has this many parameters.
    Wait(usize),
}

/// A method as an instruction names it.
pub struct Callee {
    pub owner: Box<str>,
    pub name: Box<str>,
    pub descriptor: Box<str>,
}
