//! Puts call-site probes into the classes that the JDK spins for method references.
//!
//! The call in `streams.forEach(Stream::close)` is made by a hidden class, which never reaches the class hook, to a
//! JDK method that has no probe. Every hidden class passes through one native method of `ClassLoader`, and JVMTI lets
//! an agent bind that method to a function of its own.

use std::ffi::c_void;
use std::sync::OnceLock;

use jni::JNIEnv;
use jni::objects::{JByteArray, JClass, JObject};
use jni::sys::{self, jboolean, jbyteArray, jclass, jint, jmethodID, jobject};
use seqwatch_classfile::{ClassFile, describe_name};
use seqwatch_core::TypeKind;

use super::backlog::Probes;
use super::chooser::Choices;
use crate::agent::{Agent, guarded};
use crate::jvm::{Jvm, Jvmti, PROBE_CLASS, Result, VmEvent};

const NAME: &str = "defineClass0";
const DESCRIPTOR: &str = "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;[BII\
                          Ljava/security/ProtectionDomain;ZILjava/lang/Object;)Ljava/lang/Class;";
const HIDDEN_CLASS: jint = 2;

type Define = unsafe extern "system" fn(
    *mut sys::JNIEnv,
    jclass,
    jobject,
    jclass,
    jobject,
    jbyteArray,
    jint,
    jint,
    jobject,
    jboolean,
    jint,
    jobject,
) -> jclass;

static ORIGINAL: OnceLock<Define> = OnceLock::new();

/// The method may be bound already, so the natives of its class are unbound, to be found again at their next calls.
pub(super) fn begin(jvm: &mut Jvm<'_>) -> Result<()> {
    jvm.tool().enable(VmEvent::NativeBind)?;
    jvm.env.call_static_method(PROBE_CLASS, "rebindClassLoader", "()V", &[])?;
    Ok(())
}

/// The JVM warns when natives of the JDK are registered by anything but the JDK's own code, as our runtime is.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchProbe_rebindClassLoader(env: JNIEnv<'_>, _: JClass<'_>) {
    guarded(env, "starting", |_, jvm| {
        let class = jvm.env.find_class("java/lang/ClassLoader")?;
        jvm.env.unregister_native_methods(&class)?;
        Ok(jvm.env.call_static_method(&class, "registerNatives", "()V", &[]).map(drop)?)
    });
}

pub extern "system" fn on_native_bind(
    tool: Jvmti,
    _env: *mut sys::JNIEnv,
    _thread: jobject,
    method: jmethodID,
    address: *mut c_void,
    new_address: &mut *mut c_void,
) {
    if tool.method(method).is_ok_and(|method| method.name == NAME && method.descriptor == DESCRIPTOR) {
        // SAFETY: the function implements a static method with the descriptor that `Define` spells out.
        ORIGINAL.get_or_init(|| unsafe { std::mem::transmute::<*mut c_void, Define>(address) });
        *new_address = define as Define as *mut c_void;
    }
}

unsafe extern "system" fn define(
    env: *mut sys::JNIEnv,
    class: jclass,
    loader: jobject,
    writer: jclass,
    name: jobject,
    bytes: jbyteArray,
    offset: jint,
    length: jint,
    domain: jobject,
    initialize: jboolean,
    flags: jint,
    data: jobject,
) -> jclass {
    let Some(original) = ORIGINAL.get() else { return std::ptr::null_mut() };
    // SAFETY: the JVM passes its environment, a class and an array of bytes.
    let (own_env, own_writer, array) =
        unsafe { (JNIEnv::from_raw(env), JClass::from_raw(writer), JByteArray::from_raw(bytes)) };
    let may_need_probes = flags & HIDDEN_CLASS != 0 && offset == 0 && !loader.is_null() && !writer.is_null();
    let spliced = own_env.ok().filter(|_| may_need_probes).and_then(|env| {
        guarded(env, "loading a method reference", |agent, jvm| {
            let spliced = jvm.scoped(0, |jvm| weave(agent, jvm, &own_writer, &array))?;
            let to_java = |bytes: Vec<u8>| Ok((JObject::from(jvm.env.byte_array_from_slice(&bytes)?), bytes.len()));
            spliced.map(to_java).transpose()
        })
    });
    let (bytes, length) = spliced.flatten().map_or((bytes, length), |(new, length)| (new.into_raw(), length as jint));
    // SAFETY: these are the JVM's own arguments, but for an array and its length.
    unsafe { original(env, class, loader, writer, name, bytes, offset, length, domain, initialize, flags, data) }
}

/// The reference counts as code of the class that wrote it.
fn weave(agent: &Agent, jvm: &mut Jvm<'_>, writer: &JClass<'_>, bytes: &JByteArray<'_>) -> Result<Option<Vec<u8>>> {
    let bytes = jvm.env.convert_byte_array(bytes)?;
    let is_lambda = |file: &ClassFile<'_>| describe_name(&file.name).kind == TypeKind::Lambda;
    let Some(file) = ClassFile::parse(&bytes).ok().filter(is_lambda) else { return Ok(None) };
    if agent.classes.is_platform(&jvm.tool().class_name(writer)?, &jvm.tool().loader(writer)?) {
        return Ok(None);
    }
    let writer = agent.classes.of(jvm, writer)?;
    let wanted = Probes { sends: writer.weaving.lock().wanted.sends.clone(), ..Probes::default() };
    Ok(Choices::new(agent, &writer, &file, &wanted).splice().bytes)
}
