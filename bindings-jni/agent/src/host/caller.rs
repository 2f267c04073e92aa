//! Finds on the stack whose code made a call that was not seen at its call site.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Weak};

use jni::sys::jmethodID;
use parking_lot::RwLock;
use seqwatch_classfile::Flags;
use seqwatch_core::{TypeId, TypeKind};

use super::LiveHost;
use crate::classes::Class;
use crate::jvm::Result;

const REFLECTION: [&str; 3] = ["java/lang/invoke/", "java/lang/reflect/", "jdk/internal/reflect/"];

/// By method id, which HotSpot never gives out twice.
static ROLES: LazyLock<RwLock<HashMap<usize, Role>>> = LazyLock::new(RwLock::default);

#[derive(Clone)]
enum Role {
    /// Our runtime's.
    Probe,
    /// A bridge, an accessor or reflection, which only passes a call on.
    Relay,
    Code(Weak<Class>),
}

impl LiveHost<'_, '_> {
    pub(super) fn caller(&mut self) -> Result<Option<TypeId>> {
        if self.situation.caller.is_some() || self.situation.target.is_none() {
            return Ok(self.situation.caller);
        }
        let (mut in_callee, mut in_handler) = (true, self.situation.through_proxy);
        for method in self.jvm.tool().stack() {
            let class = match self.role(method)? {
                Role::Probe => continue,
                _ if std::mem::take(&mut in_callee) => continue,
                Role::Relay => continue,
                Role::Code(class) => class.upgrade(),
            };
            match class {
                Some(class) if class.kind == TypeKind::Proxy => in_handler = false,
                Some(class) if !in_handler => return Ok(Some(self.agent.classes.declare(&class))),
                _ => {}
            }
        }
        Ok(None)
    }

    fn role(&mut self, method: jmethodID) -> Result<Role> {
        if let Some(known) = ROLES.read().get(&(method as usize)) {
            return Ok(known.clone());
        }
        let classes = &self.agent.classes;
        let role = self.jvm.scoped(0, |jvm| {
            let (member, mirror) = (jvm.tool().method(method)?, jvm.tool().declaring_class(method)?);
            let name = jvm.tool().class_name(&mirror)?;
            let is_accessor = member.flags.has(Flags::SYNTHETIC) && member.name.starts_with("access$");
            if name.starts_with("java/lang/Seqwatch") {
                return Ok(Role::Probe);
            }
            if is_accessor
                || member.flags.has(Flags::BRIDGE)
                || REFLECTION.iter().any(|prefix| name.starts_with(prefix))
            {
                return Ok(Role::Relay);
            }
            let mut class = classes.of(jvm, &mirror)?;
            // A method reference is code of the class that wrote it.
            if let Some((writer, _)) = name.rsplit_once("$$Lambda").filter(|_| class.kind == TypeKind::Lambda) {
                let loader = jvm.tool().loader(&mirror)?;
                class = classes.named(jvm, writer, &loader)?.unwrap_or(class);
            }
            Ok(Role::Code(Arc::downgrade(&class)))
        })?;
        ROLES.write().insert(method as usize, role.clone());
        Ok(role)
    }
}
