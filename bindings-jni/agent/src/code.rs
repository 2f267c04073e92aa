//! Gives the interpreter in `SeqwatchDryRun.java` the members, bytecode and constants of loaded classes.

use std::fmt::Write;

use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::{jboolean, jbyteArray, jlong, jmethodID, jstring};
use seqwatch_classfile::ClassFile;

use crate::agent::{Agent, guarded};
use crate::jvm::{Jvm, Member, Result};

/// What the JVM will not give ends one dry run, and is no fault of the agent's.
fn serve<'local, T>(env: JNIEnv<'local>, work: impl FnOnce(&mut Jvm<'local>) -> Result<T>) -> Option<T> {
    guarded(env, "reading a query's code", |_, jvm| Ok(work(jvm).ok())).flatten()
}

fn counted(jvm: &Jvm<'_>, (count, bytes): (u16, Vec<u8>)) -> Result<jbyteArray> {
    Ok(jvm.env.byte_array_from_slice(&[&count.to_be_bytes(), &bytes[..]].concat())?.into_raw())
}

fn joined<Id>(members: Vec<Member<*mut Id>>) -> String {
    members.into_iter().fold(String::new(), |mut text, Member { id, name, descriptor, flags }| {
        let _ = write!(text, "{name}.{descriptor}.{}.{}.", flags.0, id as jlong);
        text
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchDryClass_members(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    class: JClass<'_>,
    methods: jboolean,
) -> jstring {
    let list = |jvm: &mut Jvm<'_>| {
        let text = if methods != 0 { joined(jvm.tool().methods(&class)?) } else { joined(jvm.tool().fields(&class)?) };
        Ok(jvm.string(&text)?.into_raw())
    };
    serve(env, list).unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchDryMethod_code(env: JNIEnv<'_>, _: JClass<'_>, id: jlong) -> jbyteArray {
    serve(env, |jvm| counted(jvm, jvm.tool().bytecode(id as jmethodID)?)).unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchDryPool_constants(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    class: JClass<'_>,
) -> jbyteArray {
    serve(env, |jvm| counted(jvm, jvm.tool().constant_pool(&class)?)).unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchDryBootstraps_read(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    class: JClass<'_>,
) -> jbyteArray {
    let read = |agent: &Agent, jvm: &mut Jvm<'_>| {
        let class = agent.classes.of(jvm, &class).ok()?;
        let parts = ClassFile::parse(class.bytes()?).ok()?.bootstrap_methods().ok()??;
        Some(jvm.env.byte_array_from_slice(&parts.concat()).ok()?.into_raw())
    };
    guarded(env, "reading a query's code", |agent, jvm| Ok(read(agent, jvm))).flatten().unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchDryHeap_isOwned(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    monitor: JObject<'_>,
) -> jboolean {
    serve(env, |jvm| jvm.tool().is_owned(&monitor)).unwrap_or(true).into()
}
