//! Tells the contracts of a call that a Mockito mock has answered. No probe sees one, as the mock runs no code of its class.

use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::jmethodID;
use seqwatch_classfile::{ClassFile, Flags};
use seqwatch_core::{MethodId, TypeId};

use super::by_method::ByMethod;
use crate::agent::{Agent, guarded};
use crate::jvm::{Jvm, Result};
use crate::weave;

/// Each method's name, and whether its class uses a mocking library. A bridge has none.
static CALLERS: ByMethod<Option<(Box<str>, bool)>> = ByMethod::new();

/// The link by which `SeqwatchHooks.java` is to report the call, or null if no contract would count it.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchHooks_linkOfMocked<'local>(
    env: JNIEnv<'local>,
    _: JClass<'_>,
    ty: jni::sys::jint,
    class: JClass<'_>,
    method: JObject<'_>,
) -> JObject<'local> {
    let link = guarded(env, "counting a mock's call", |agent, jvm| {
        let ty = TypeId(ty as u32);
        let Some(method) = jvm.scoped(0, |jvm| counted(agent, jvm, ty, &method))? else { return Ok(JObject::null()) };
        agent.links.bare(ty, method, agent.classes.method(method).parameters.len()).to_java(jvm, &class)
    });
    link.unwrap_or_default()
}

/// Whether the call of a mock that is under way is a test's, which stubs or verifies.
#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchHooks_isStubbing(
    env: JNIEnv<'_>,
    _: JClass<'_>,
    name: JObject<'_>,
) -> jni::sys::jboolean {
    let is_stubbing = guarded(env, "counting a mock's call", |agent, jvm| {
        let (name, mut is_past_callee) = (jvm.text(&name)?, false);
        for method in jvm.tool().stack() {
            match CALLERS.get_or(method, || jvm.scoped(0, |jvm| describe(agent, jvm, method)))? {
                Some((_, uses_mocks)) if is_past_callee => return Ok(uses_mocks),
                Some((own, _)) => is_past_callee = *own == *name,
                None => {}
            }
        }
        Ok(false)
    });
    is_stubbing.unwrap_or(true).into()
}

fn counted(agent: &Agent, jvm: &mut Jvm<'_>, ty: TypeId, reflected: &JObject<'_>) -> Result<Option<MethodId>> {
    let (classes, id) = (&agent.classes, jvm.method_of(reflected)?);
    let (member, owner) = (jvm.tool().method(id)?, jvm.tool().declaring_class(id)?);
    let owner = classes.declare(&classes.of(jvm, &owner)?);
    let mut methods = classes.ty(owner).decl.methods.iter();
    let index = methods.position(|it| it.name == member.name && it.descriptor == member.descriptor);
    // A call that other specs watch is reported by their probes.
    let is_counted =
        |&it: &MethodId| classes.linkage.counts_as_mocked(ty, it) && classes.linkage.watch(ty, it).is_none();
    Ok(index.map(|index| MethodId { owner, index: index as u32 }).filter(is_counted))
}

fn describe(agent: &Agent, jvm: &mut Jvm<'_>, method: jmethodID) -> Result<Option<(Box<str>, bool)>> {
    let (member, class) = (jvm.tool().method(method)?, jvm.tool().declaring_class(method)?);
    let class = agent.classes.of(jvm, &class)?;
    let file = class.bytes().and_then(|bytes| ClassFile::parse(bytes).ok());
    let uses_mocks = file.is_some_and(|file| file.refers_to_method(|owner, _| weave::is_mocking(owner)));
    Ok((!member.flags.has(Flags::BRIDGE)).then(|| (member.name.into(), uses_mocks)))
}
