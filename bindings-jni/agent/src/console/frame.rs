//! Reads the frames of the thread that has the session.

use jni::sys::{jint, jmethodID};
use seqwatch_core::{Datum, MethodId};

use super::Visit;
use crate::agent::Agent;
use crate::host::LiveHost;
use crate::jvm::{Jvm, Jvmti, Result, Tag, is_runtime_class};

/// The depths and methods of the thread's frames, without the agent's own on top.
pub(super) fn frames(tool: Jvmti, jvm: &mut Jvm<'_>) -> Vec<(jint, jmethodID)> {
    let mut is_ours = |method| {
        let class = jvm.scoped(0, |_| tool.class_name(&tool.declaring_class(method)?));
        class.is_ok_and(|class| is_runtime_class(&class))
    };
    (0..).zip(tool.stack()).skip_while(|&(_, method)| is_ours(method)).collect()
}

/// The outermost open call on an object that the newest specs watch, for a thread whose monitor knows of none.
///
/// Beneath such a call an invariant may be broken for the moment, and the monitor would not know that it may be.
pub(super) fn unseen_call(agent: &Agent, tool: Jvmti, host: &mut LiveHost<'_, '_>) -> Option<String> {
    outermost_watched(agent, tool, usize::from(host.is_in_callee()), host.jvm())
}

pub(super) fn outermost_watched(agent: &Agent, tool: Jvmti, skipped: usize, jvm: &mut Jvm<'_>) -> Option<String> {
    let classes = &agent.classes;
    frames(tool, jvm).into_iter().skip(skipped).rev().find_map(|(depth, method)| {
        let watched = jvm.scoped(0, |jvm| {
            let (receiver, running) = (jvm.env.get_object_class(tool.this(depth)?)?, tool.method(method)?);
            let ty = classes.declare(&classes.of(jvm, &receiver)?);
            let owner = classes.declare(&classes.of(jvm, &tool.declaring_class(method)?)?);
            let (decl, name) = (&classes.ty(owner).decl, running.name.replace("<init>", "new"));
            let index = decl.methods.iter().position(|own| own.name == name && own.descriptor == running.descriptor);
            let watch = index.and_then(|index| classes.linkage.watch(ty, MethodId { owner, index: index as u32 }));
            Ok(watch.map(|_| format!("{}.{name}", decl.name)))
        });
        watched.inspect_err(|_| jvm.forget_exception()).ok().flatten()
    })
}

impl Visit<'_, '_, '_> {
    pub(super) fn depth(&mut self) -> jint {
        frames(self.console.tool, self.host.jvm()).first().map_or(0, |&(depth, _)| depth)
    }

    pub(super) fn local_names(&mut self) -> Vec<String> {
        let locals = self.console.tool.locals(self.depth());
        locals.unwrap_or_default().into_iter().map(|local| local.name).collect()
    }

    /// A variable of the innermost frame, or `this`.
    pub(super) fn local(&mut self, name: &str) -> Result<Datum> {
        let (tool, depth) = (self.console.tool, self.depth());
        let object = if name == "this" {
            tool.this(depth).map_err(|_| "there is no `@this` in a static method".to_owned())?
        } else {
            let no_names =
                |_| format!("there is no `@{name}`: the class has no names of locals, so compile it with -g");
            let locals = tool.locals(depth).map_err(no_names)?;
            let Some(local) = locals.iter().find(|local| local.name == name) else {
                let known = Vec::from_iter(locals.iter().map(|local| format!("@{}", local.name))).join(", ");
                let known = if known.is_empty() { "none" } else { &known };
                return Err(format!("there is no local `@{name}` here; in scope: {known}").into());
            };
            if !b"L[".contains(&local.tag) {
                return Ok(Tag::datum(local.tag, tool.local_bits(depth, local)?));
            }
            tool.local_object(depth, local)?
        };
        let datum = self.host.datum_of(&object);
        self.host.jvm().env.delete_local_ref(object)?;
        datum
    }
}
