//! What a probe does for one class of receiver. `SeqwatchLink.java` keeps a copy, and explains the parts.

use std::collections::HashMap;
use std::sync::OnceLock;

use jni::objects::{JClass, JObject};
use parking_lot::Mutex;
use seqwatch_core::{MethodId, PlaceId, TypeId};

use super::filter::Filters;
use crate::jvm::{Jvm, Result};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Mode {
    #[default]
    Ignore,
    Report,
    Announce,
    Defer,
    Wait,
}

pub(super) const AT_CALLEE: i32 = 1;
pub(super) const SUPER: i32 = 2;
pub(super) const CONSTRUCTOR: i32 = 4;
pub(super) const NO_SENDER: i32 = 8;
pub(super) const ONLY_KNOWN: i32 = 16;
pub(super) const STUBS: i32 = 32;
pub(super) const SUSPENDS: i32 = 64;
pub(super) const VISITS: i32 = 128;
pub(super) const MAY_FILTER: i32 = 256;
pub(super) const ONLY_MACHINES: i32 = 512;
pub(super) const LOW_CENSUS: i32 = 1024;
pub(super) const HIGH_CENSUS: i32 = 2048;
pub(super) const MAY_BE_IDLE: i32 = 4096;
pub(super) const OPENS_LOOP: i32 = 8192;
pub(super) const TESTS_LOOP: i32 = 16384;
pub(super) const ROUTINE: i32 = 1 << 15;
pub(super) const NEEDS_TRUE: i32 = 1 << 16;
pub(super) const BIRTH: i32 = 1 << 17;
pub(super) const OPTIONAL: i32 = 1 << 18;
pub(super) const BARRIER: i32 = 1 << 19;
pub(super) const IN_PLATFORM: i32 = 1 << 20;
pub(super) const REAL_CODE: i32 = 1 << 21;
pub(super) const NOT_OVERRIDABLE: i32 = 1 << 22;
pub(super) const SAMPLED: i32 = 1 << 23;

#[derive(Default)]
pub(super) struct Link {
    pub mode: Mode,
    pub flags: i32,
    pub id: i32,
    pub site: i32,
    pub ty: i32,
    pub method: i32,
    pub shape: i32,
    pub delegate: i32,
    pub tags: Vec<u8>,
}

/// What events need of a link.
pub struct Target {
    /// `None` for a wait.
    pub method: Option<MethodId>,
    pub arity: usize,
    pub call_site: Option<CallSite>,
    /// For a call without a receiver, the method's owner.
    pub receiver: TypeId,
    /// Its number among the [`Filters`], once it has one.
    pub filter: OnceLock<usize>,
}

pub struct CallSite {
    /// The type whose code makes the call.
    pub caller: TypeId,
    pub declared: Option<TypeId>,
    pub place: Option<PlaceId>,
}

#[derive(Default)]
pub struct Links {
    pub filters: Filters,
    targets: boxcar::Vec<Target>,
    /// Small numbers from 1 that stand for texts, which Java compares.
    keys: Mutex<HashMap<String, i32>>,
}

impl Links {
    pub fn target(&self, id: i32) -> Option<&Target> {
        self.targets.get(usize::try_from(id).ok()?)
    }

    pub(super) fn add(&self, target: Target) -> i32 {
        self.targets.push(target) as i32
    }

    pub(super) fn key(&self, text: String) -> i32 {
        let mut keys = self.keys.lock();
        let next = keys.len() as i32 + 1;
        *keys.entry(text).or_insert(next)
    }

    /// A constructor goes by name, since its delegating constructor knows no more of it.
    pub(super) fn constructor_key(&self, owner: &str, descriptor: &str) -> i32 {
        self.key(format!("{owner}{descriptor}"))
    }
}

impl Link {
    pub fn to_java<'local>(&self, jvm: &mut Jvm<'local>, receiver: &JClass<'_>) -> Result<JObject<'local>> {
        let numbers =
            [self.mode as i32, self.flags, self.id, self.site, self.ty, self.method, self.shape, self.delegate];
        jvm.new_link(receiver, &numbers, &self.tags)
    }
}
