//! What the agent keeps of one class.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use jni::objects::{JClass, JObject, WeakRef};
use parking_lot::Mutex;
use seqwatch_classfile::Annotations;
use seqwatch_core::{Origin, TypeDecl, TypeId, TypeKind};

use super::backlog::Weaving;
use crate::jvm::{Jvm, Result};

pub struct Class {
    /// The internal name, or an array's descriptor.
    pub name: String,
    pub origin: Origin,
    pub kind: TypeKind,
    /// The superclass comes first.
    pub supertypes: Vec<Arc<Class>>,
    /// It is the build tool's own, and no spec names it outright.
    pub is_tool: bool,
    /// A spec may cover it.
    pub(super) may_be_covered: bool,
    pub weaving: Mutex<Weaving>,
    pub(super) source: Source,
    /// What its declaration gains, if a spec asks about annotations.
    pub(super) annotations: Option<Box<Annotations>>,
    pub(super) ty: OnceLock<TypeId>,
    /// The type of those of its objects that turn out to be mocks.
    pub(super) mock: OnceLock<TypeId>,
    /// For a proxy class, the type of those of its objects that turn out to run the real code on themselves.
    pub(super) real: OnceLock<TypeId>,
    /// For a proxy class, the type of its objects if they have no target.
    pub(super) without_target: OnceLock<TypeId>,
    /// A class that is no proxy, or a lambda, is known to implement it.
    is_implemented: AtomicBool,
    pub(super) loader: Option<WeakRef>,
    mirror: OnceLock<WeakRef>,
}

/// What a declaration can be made from. Keeping a class's bytes costs far less time than describing it.
pub enum Source {
    Bytes(Vec<u8>),
    Described(Box<TypeDecl>),
}

impl Class {
    pub(super) fn new(
        name: &str,
        heading: &TypeDecl,
        supertypes: Vec<Arc<Class>>,
        may_be_covered: bool,
        source: Source,
    ) -> Self {
        let (is_tool, weaving, ty, mock, real, loader, mirror) = Default::default();
        let (name, origin, kind) = (name.into(), heading.origin, heading.kind);
        Self {
            name,
            origin,
            kind,
            supertypes,
            is_tool,
            may_be_covered,
            weaving,
            source,
            annotations: None,
            ty,
            mock,
            real,
            without_target: OnceLock::new(),
            is_implemented: false.into(),
            loader,
            mirror,
        }
    }

    /// For a class that may have been defined without the agent seeing it.
    pub(super) fn already_loaded(mut self) -> Self {
        self.weaving.get_mut().is_defined = true;
        self
    }

    /// Its class file as it was before any probe, unless it is known by reflection alone.
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Source::Bytes(bytes) = &self.source { Some(bytes) } else { None }
    }

    /// Notes that the class can have objects with code of their own, which a proxy could forward to.
    pub fn note_implementation(self: &Arc<Self>) {
        self.ancestors().iter().for_each(|class| class.is_implemented.store(true, Ordering::Relaxed));
    }

    pub fn is_jdk_proxy(&self) -> bool {
        self.supertypes.first().is_some_and(|parent| parent.name == "java/lang/reflect/Proxy")
    }

    /// Whether it may have an implementation. The JDK's interfaces have some that the agent never sees.
    pub fn may_be_implemented(&self) -> bool {
        self.is_platform() || self.is_implemented.load(Ordering::Relaxed)
    }

    /// Its type, if it has been declared.
    pub fn declared(&self) -> Option<TypeId> {
        self.ty.get().copied()
    }

    /// If not, no call that it receives is watched.
    pub fn is_relevant(&self) -> bool {
        self.may_be_covered && !self.is_tool
    }

    pub fn is_platform(&self) -> bool {
        self.origin == Origin::Platform
    }

    /// The class itself and all its supertypes, each once, superclasses before interfaces.
    pub fn ancestors(self: &Arc<Self>) -> Vec<Arc<Class>> {
        let mut all = vec![self.clone()];
        let mut next = 0;
        while let Some(class) = all.get(next).cloned() {
            for parent in &class.supertypes {
                if !all.iter().any(|known| Arc::ptr_eq(known, parent)) {
                    all.push(parent.clone());
                }
            }
            next += 1;
        }
        all[1..].sort_by_key(|class| class.kind == TypeKind::Interface);
        all
    }

    /// Its defining loader. For the JDK's classes it is the application's, which can find them all.
    pub fn loader<'local>(&self, jvm: &mut Jvm<'local>) -> Result<JObject<'local>> {
        match &self.loader {
            Some(loader) => loader.upgrade_local(&jvm.env)?.ok_or_else(|| self.is_gone()),
            None => Ok(jvm.call(&jvm.runtime.system_loader, &[])?.l()?),
        }
    }

    /// Its `java.lang.Class`. A JDK class is loaded if need be.
    pub fn mirror<'local>(&self, jvm: &mut Jvm<'local>) -> Result<JClass<'local>> {
        if let Some(mirror) = self.mirror.get() {
            return mirror.upgrade_local(&jvm.env)?.map(JClass::from).ok_or_else(|| self.is_gone());
        }
        let mut mirror = if self.is_platform() { jvm.load_class(&self.name, &JObject::null())? } else { None };
        if mirror.is_none() {
            let loader = self.loader(jvm)?;
            mirror = jvm.load_class(&self.name, &loader)?;
        }
        let mirror = mirror.ok_or_else(|| self.is_gone())?;
        self.meet(jvm, &mirror)?;
        Ok(mirror)
    }

    pub(super) fn meet(&self, jvm: &Jvm<'_>, mirror: &JClass<'_>) -> Result<()> {
        if self.mirror.get().is_none()
            && let Some(weak) = jvm.env.new_weak_ref(mirror)?
        {
            self.mirror.get_or_init(|| weak);
        }
        Ok(())
    }

    fn is_gone(&self) -> crate::jvm::Failure {
        format!("the class {} is not in the JVM", self.name.replace('/', ".")).into()
    }
}
