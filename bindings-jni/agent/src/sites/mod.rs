//! What is remembered of each probe, until a receiver's class decides what it does.

mod platform;
mod receivers;

use std::sync::{Arc, OnceLock, Weak};

use jni::objects::JClass;
use seqwatch_classfile::{Flags, Invoke, LoopCall};
use seqwatch_core::{MethodId, PlaceId, Reach};

use crate::classes::{Class, Classes, Surveyed};
use crate::jvm::{Jvm, Result};
use crate::latest::Latest;

pub use platform::PlatformCallees;
pub use receivers::Receivers;

type OnRetransformed = fn(&Jvm<'_>, &[JClass<'_>]) -> Result<()>;

/// Where probes go, and those that have been placed.
pub struct Weaver {
    pub reach: Latest<Reach>,
    pub platform: Latest<PlatformCallees>,
    /// Not set under the console, whose later specs may name any type.
    pub receivers: OnceLock<Receivers>,
    /// The specs that the run began with follow work to other threads.
    pub follows_tasks: bool,
    /// Retransforming a class takes its breakpoints away, and this puts them back.
    pub on_retransformed: OnRetransformed,
    /// Site 0 is the runtime's own, so each entry's site is one more than its index.
    sites: boxcar::Vec<Site>,
}

impl Weaver {
    pub fn new(reach: Reach, follows_tasks: bool, on_retransformed: OnRetransformed) -> Self {
        Self {
            reach: Latest::new(reach),
            platform: Latest::new(Default::default()),
            receivers: OnceLock::new(),
            follows_tasks,
            on_retransformed,
            sites: boxcar::Vec::new(),
        }
    }

    /// From here on, call sites are chosen by their static types as well as by name.
    pub fn choose_by_type(&self, classes: &Classes, surveyed: Surveyed) {
        if !classes.has_console {
            self.receivers.get_or_init(|| Receivers::new(classes.linkage.callees(), surveyed));
        }
    }

    pub fn site(&self, number: i32) -> Option<&Site> {
        self.sites.get(usize::try_from(number).ok()?.checked_sub(1)?)
    }

    pub fn add(&self, site: Site) -> u32 {
        self.sites.push(site) as u32 + 1
    }
}

pub struct Site {
    /// The class whose code holds the probe. Its loader keeps it.
    pub class: Weak<Class>,
    pub kind: SiteKind,
}

pub enum SiteKind {
    /// At the entry of a method. A constructor learns its delegate when its code is read.
    Entry { method: MethodId, delegate: OnceLock<Callee> },
    /// Around a call. `text` is the place as a stack trace shows it, which a method reference does not have.
    /// `stubs` is set if the calling method also calls a mocking library. `is_hop` says that the calling method only
    /// passes the call on, so that its own caller is the sender.
    Call {
        invoke: Invoke,
        callee: Callee,
        text: Option<Box<str>>,
        place: OnceLock<PlaceId>,
        stubs: Arc<OnceLock<()>>,
        in_loop: Option<LoopCall>,
        is_hop: bool,
    },
    /// Around a wait, which has this many parameters.
    Wait(usize),
}

/// Whether a compiler made the method only as a way into `callee`: an accessor, a constructor that opens a private one
/// or fills in default arguments, Kotlin's `m$default`, or Scala's `m$`.
pub fn is_hop(method: &str, flags: Flags, callee: &str) -> bool {
    flags.has(Flags::SYNTHETIC)
        && (method.starts_with("access$")
            || (method, callee) == ("<init>", "<init>")
            || matches!(method.strip_prefix(callee), Some("$default" | "$")))
}

/// A method as an instruction names it.
pub struct Callee {
    pub owner: Box<str>,
    pub name: Box<str>,
    pub descriptor: Box<str>,
}
