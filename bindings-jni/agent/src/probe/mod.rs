//! The native methods of the Java runtime. `linker` decides what each probe does, and `event` takes what they see.

mod event;
mod explain;
mod filter;
mod linker;
mod machines;
mod paths;
mod savings;
mod tape;

use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::{jboolean, jint};
use seqwatch_core::TypeId;

use crate::agent::guarded;
use crate::classes::handles;
use crate::jvm::headroom;
use crate::links::Link;
use crate::sites::SiteKind;

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchLinks_resolve<'local>(
    env: JNIEnv<'local>,
    _: JClass<'_>,
    site: jint,
    receiver: JClass<'_>,
    as_mock: jboolean,
) -> JObject<'local> {
    if headroom::is_lacking() {
        return JObject::null();
    }
    // SAFETY: the copy is used on this thread, and only after the original is done with.
    let again = unsafe { env.unsafe_clone() };
    let link = guarded(env, "linking a probe", |agent, jvm| {
        let link = jvm.scoped(0, |jvm| linker::resolve(agent, jvm, site, &receiver, as_mock != 0));
        match link.and_then(|link| link.to_java(jvm, &receiver)) {
            // The program was about to meet this error itself, and the next call will try again.
            Err(_) if jvm.is_exhausted() => Ok(JObject::null()),
            link => link,
        }
    });
    link.or_else(|| guarded(again, "linking a probe", |_, jvm| Link::default().to_java(jvm, &receiver)))
        .unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchCalls_isRunning(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    site: jint,
    activations: jint,
) -> jboolean {
    let is_running = guarded(env, "reading the stack", |agent, jvm| {
        let Some(SiteKind::Entry { method, .. }) = agent.weaver.site(site).map(|site| &site.kind) else {
            return Ok(true);
        };
        let constructor = jvm.scoped(0, |jvm| handles::method_id(&agent.classes, jvm, *method))?.into_raw();
        Ok(jvm.tool().stack().filter(|&running| running == constructor).nth(activations as usize - 1).is_some())
    });
    is_running.unwrap_or(true).into()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchCalls_inherits(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    ty: jint,
    supertype: jint,
) -> jboolean {
    let (ty, supertype) = (TypeId(ty as u32), TypeId(supertype as u32));
    let inherits = guarded(env, "comparing types", |agent, _| Ok(agent.classes.linkage.is_subtype(ty, supertype)));
    inherits.unwrap_or(false).into()
}

/// A proxy stands for its target only if they share a type that the proxy was made for, and that has the method. A
/// Spring Data repository calls a general implementation, which is no object of the repository's own interface.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchCalls_standsFor(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    link: jint,
    proxy: jint,
    target: jint,
) -> jboolean {
    let stands_for = guarded(env, "comparing types", |agent, _| {
        let classes = &agent.classes;
        let Some(called) = agent.links.target(link).and_then(|link| link.method) else { return Ok(false) };
        let mut made_for = classes.made_for(&classes.ty(TypeId(proxy as u32)).class, classes.method(called));
        let found =
            made_for.find(|made_for| classes.linkage.is_subtype(TypeId(target as u32), classes.declare(made_for)));
        Ok(found.inspect(|made_for| made_for.note_implementation()).is_some())
    });
    stands_for.unwrap_or(false).into()
}
