//! Finds on the stack whose code made a call that was not seen at its call site, and what for.

use std::sync::{Arc, Weak};

use jni::JNIEnv;
use jni::objects::JClass;
use jni::sys::{jboolean, jmethodID};
use seqwatch_classfile::Flags;
use seqwatch_core::{TypeId, TypeKind};

use super::LiveHost;
use super::by_method::ByMethod;
use crate::agent::guarded;
use crate::classes::{Class, Classes};
use crate::jvm::{Jvm, Result, is_runtime_class};
use crate::sites::is_hop;

const REFLECTION: [&str; 3] = ["java/lang/invoke/", "java/lang/reflect/", "jdk/internal/reflect/"];
/// What the JVM calls to link a lambda, a string concatenation or a method handle.
const LINKER: &str = "java/lang/invoke/MethodHandleNatives";

static ROLES: ByMethod<Role> = ByMethod::new();

#[derive(Clone)]
enum Role {
    /// Our runtime's.
    Probe,
    /// A bridge or reflection, which only passes a call on.
    Relay,
    Linker,
    /// A method of this name and these flags.
    Code(Weak<Class>, Arc<str>, Flags),
}

impl LiveHost<'_, '_> {
    pub(super) fn caller(&mut self) -> Result<Option<TypeId>> {
        let (classes, None, Some(target)) = (&self.agent.classes, self.situation.caller, self.situation.target) else {
            return Ok(self.situation.caller);
        };
        let callee = target.method.map_or("", |method| &classes.method(method).name);
        let callee = if callee == "new" { "<init>" } else { callee };
        let (mut in_callee, mut in_handler) = (true, self.situation.through_proxy);
        for method in self.jvm.tool().stack() {
            let (class, name) = match role(classes, self.jvm, method)? {
                Role::Probe => continue,
                _ if std::mem::take(&mut in_callee) => continue,
                Role::Code(class, name, flags) if !is_hop(&name, flags, callee) => (class.upgrade(), name),
                _ => continue,
            };
            match class {
                Some(class) if class.kind == TypeKind::Proxy && *name == *callee => in_handler = false,
                // The way by which an interceptor reaches the real code of its own object.
                Some(class) if class.kind == TypeKind::Proxy && name.contains('$') => {
                    in_handler |= classes.ty(target.receiver).class.name == class.name;
                }
                Some(class) if class.kind == TypeKind::Proxy => {}
                Some(class) if !in_handler => return Ok(Some(classes.declare_author(&class))),
                _ => {}
            }
        }
        Ok(None)
    }
}

/// Whether the JDK's code is running for the JVM, and not for its caller: to load, link or initialise a class. A
/// prohibition of reading files is not broken by the first use of a class.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchCalls_servesTheJvm(env: JNIEnv<'_>, _: JClass<'_>) -> jboolean {
    let serves = guarded(env, "reading the stack", |agent, jvm| {
        for method in jvm.tool().stack() {
            let (class, name) = match role(&agent.classes, jvm, method)? {
                Role::Linker => return Ok(true),
                Role::Code(class, name, _) => (class.upgrade(), name),
                Role::Probe | Role::Relay => continue,
            };
            let Some(class) = class else { continue };
            let is_loader = || class.ancestors().iter().any(|it| it.name == "java/lang/ClassLoader");
            if (matches!(&*name, "loadClass" | "findClass" | "loadLibrary") && is_loader())
                || (&*name == "<clinit>" && class.is_platform())
            {
                return Ok(true);
            }
            if !class.is_platform() && !is_loader() {
                break;
            }
        }
        Ok(false)
    });
    serves.unwrap_or(false).into()
}

fn role(classes: &Classes, jvm: &mut Jvm<'_>, method: jmethodID) -> Result<Role> {
    let find = |jvm: &mut Jvm<'_>| {
        let (member, mirror) = (jvm.tool().method(method)?, jvm.tool().declaring_class(method)?);
        let name = jvm.tool().class_name(&mirror)?;
        if is_runtime_class(&name) {
            return Ok(Role::Probe);
        }
        if name == LINKER {
            return Ok(Role::Linker);
        }
        if member.flags.has(Flags::BRIDGE) || REFLECTION.iter().any(|prefix| name.starts_with(prefix)) {
            return Ok(Role::Relay);
        }
        let mut class = classes.of(jvm, &mirror)?;
        // A method reference is code of the class that wrote it.
        if let Some((writer, _)) = name.rsplit_once("$$Lambda").filter(|_| class.kind == TypeKind::Lambda) {
            let loader = jvm.tool().loader(&mirror)?;
            class = classes.named(jvm, writer, &loader)?.unwrap_or(class);
        }
        Ok(Role::Code(Arc::downgrade(&class), member.name.into(), member.flags))
    };
    ROLES.get_or(method, || jvm.scoped(0, find))
}
