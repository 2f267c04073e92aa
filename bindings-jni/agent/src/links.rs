//! What a probe does for one class of receiver. `SeqwatchLink.java` keeps a copy, and explains the parts.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use jni::objects::{GlobalRef, JClass, JObject};
use parking_lot::Mutex;
use seqwatch_core::filter::Filter;
use seqwatch_core::tier::Concerns;
use seqwatch_core::{MethodId, PlaceId, TypeId};

use crate::jvm::constants::link;
use crate::jvm::{Jvm, Result, Tag};

#[derive(Clone, Copy, Default, PartialEq)]
#[repr(i32)]
pub enum Mode {
    #[default]
    Ignore = link::IGNORE,
    Report = link::REPORT,
    Announce = link::ANNOUNCE,
    Defer = link::DEFER,
    Wait = link::WAIT,
}

#[derive(Default)]
pub struct Link {
    pub mode: Mode,
    pub flags: i32,
    pub id: i32,
    pub site: i32,
    pub ty: i32,
    pub method: i32,
    pub shape: i32,
    pub delegate: i32,
    pub mock_type: i32,
    pub concerns: Concerns,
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
    bare: Mutex<HashMap<(TypeId, MethodId), i32>>,
    /// Small numbers from 1 that stand for texts, which Java compares.
    keys: Mutex<HashMap<String, i32>>,
}

impl Links {
    pub fn target(&self, id: i32) -> Option<&Target> {
        self.targets.get(usize::try_from(id).ok()?)
    }

    /// The target with its method, unless it is a wait.
    pub fn callee(&self, id: i32) -> Option<(&Target, MethodId)> {
        self.target(id).and_then(|target| Some((target, target.method?)))
    }

    pub fn call_site(&self, id: i32) -> Option<&CallSite> {
        self.target(id)?.call_site.as_ref()
    }

    pub fn add(&self, target: Target) -> i32 {
        self.targets.push(target) as i32
    }

    /// A link that reports a call without its values, for a call that no probe sees.
    pub fn bare(&self, ty: TypeId, method: MethodId, arity: usize) -> Link {
        let target = || Target { method: Some(method), arity, call_site: None, receiver: ty, filter: OnceLock::new() };
        let id = *self.bare.lock().entry((ty, method)).or_insert_with(|| self.add(target()));
        Link { mode: Mode::Report, id, ty: ty.0 as i32, tags: vec![Tag::UNKNOWN; arity + 1], ..Link::default() }
    }

    pub fn key(&self, text: String) -> i32 {
        let mut keys = self.keys.lock();
        let next = keys.len() as i32 + 1;
        *keys.entry(text).or_insert(next)
    }

    /// A constructor goes by name, since its delegating constructor knows no more of it.
    pub fn constructor_key(&self, owner: &str, descriptor: &str) -> i32 {
        self.key(format!("{owner}{descriptor}"))
    }
}

impl Link {
    pub fn to_java<'local>(&self, jvm: &mut Jvm<'local>, receiver: &JClass<'_>) -> Result<JObject<'local>> {
        let Concerns { machines, diagrams } = self.concerns;
        let numbers = [
            self.mode as i32,
            self.flags,
            self.id,
            self.site,
            self.ty,
            self.method,
            self.shape,
            self.delegate,
            self.mock_type,
            (machines >> 32) as i32,
            machines as i32,
            (diagrams >> 32) as i32,
            diagrams as i32,
        ];
        jvm.new_link(receiver, &numbers, &self.tags)
    }
}

#[derive(Default)]
pub struct Filters {
    by_number: boxcar::Vec<Filtered>,
    /// A class of the boot loader stays for ever, so filters with the same code share one.
    pub classes: Mutex<HashMap<Vec<u8>, GlobalRef>>,
}

/// The calls that one filter is for.
pub struct Filtered {
    pub ty: TypeId,
    pub method: MethodId,
    /// The link's first filter, and those that took its place. The calls that are only counted have none.
    pub versions: Mutex<Vec<Arc<Filter>>>,
    /// The filters have its address.
    pub clock: OnceLock<Arc<AtomicU64>>,
}

impl Filters {
    pub fn get(&self, number: usize) -> Option<&Filtered> {
        self.by_number.get(number)
    }

    /// The number under which threads count the calls of a link that they keep from the core.
    pub fn number(&self, target: &Target, method: MethodId) -> usize {
        let (versions, clock) = Default::default();
        *target.filter.get_or_init(|| self.by_number.push(Filtered { ty: target.receiver, method, versions, clock }))
    }

    pub fn is_empty(&self) -> bool {
        self.by_number.is_empty()
    }
}
