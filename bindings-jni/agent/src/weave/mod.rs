//! Splices probes into classes as they load, and into loaded ones when a later plan needs more.

mod archive;

mod assignments;
mod changes;
mod chooser;

mod hooks;
mod method_refs;
mod nesting;
mod origin;
mod platform;
mod retransform;
mod tasks;

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::sync::Arc;

use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::{jint, jobject};
use seqwatch_classfile::ClassFile;
use seqwatch_core::TypeKind;

use crate::agent::{Agent, guarded};
use crate::classes::gaps::Gap;
use crate::classes::{Class, direct_supertypes};
use crate::jvm::{Jvm, Jvmti, Result, VmEvent};
use chooser::Choices;

pub use archive::FIND;
pub use changes::{follow, notes_changes};
pub use hooks::{has_mocks, is_mocking};
pub use method_refs::DEFINE;
pub use retransform::clear_backlog;

thread_local! {
    /// The classes whose hooks are running. A virtual thread cannot leave its carrier while it is in native code.
    static DEFINING: RefCell<Vec<(String, i32)>> = const { RefCell::new(Vec::new()) };
}

/// Starts to see classes, and goes back over those that are loaded already, as another agent's are.
pub fn begin(agent: &Agent, jvm: &mut Jvm<'_>) -> Result<()> {
    let tool = jvm.tool();
    tool.enable(VmEvent::ClassFile)?;
    tool.enable(VmEvent::ClassPrepare)?;
    method_refs::begin(jvm)?;
    // The references to all loaded classes go first, or `-Xcheck:jni` counts them against each hook.
    let mut earlier = jvm.scoped(0, |jvm| {
        let loaded = tool.loaded_classes()?;
        jvm.env.ensure_local_capacity(loaded.len() as i32 + 32)?;
        let mut earlier = Vec::new();
        for class in loaded {
            let is_platform = |jvm: &mut Jvm<'_>| {
                let loader = jvm.env.auto_local(tool.loader(&class)?);
                let name = tool.class_name(&class)?;
                Ok::<_, crate::jvm::Failure>(
                    agent.classes.is_platform(&name, &loader) && !tasks::has_part(agent, &name),
                )
            };
            if !is_platform(jvm)? && tool.is_modifiable(&class)? {
                earlier.push((depth(jvm, &class)?, jvm.env.new_global_ref(class)?));
            }
        }
        Ok(earlier)
    })?;
    earlier.sort_by_key(|&(depth, _)| depth);
    // SAFETY: each is a class, and its global reference outlives the copy.
    let classes = Vec::from_iter(earlier.iter().map(|(_, class)| unsafe { JClass::from_raw(class.as_raw()) }));
    // One class that does not link fails the whole batch, and matters to nobody.
    if !classes.is_empty() && tool.retransform(&classes).is_err() {
        classes.chunks(1).for_each(|class| _ = tool.retransform(class));
    }
    platform::begin(agent, jvm)?;
    clear_backlog(agent, jvm)
}

/// Gives loaded classes the probes that new specs need, and has every probe decide again what it does.
pub fn catch_up(agent: &Agent, jvm: &mut Jvm<'_>) -> Result<()> {
    let reach = agent.classes.linkage.reach();
    if reach != *agent.weaver.reach {
        agent.weaver.reach.replace(reach);
        let may_lack =
            |class: &Class| !class.is_platform() && !class.weaving.lock().is_full && class.kind != TypeKind::Lambda;
        let lacking = agent.classes.declared().filter(|(class, _)| may_lack(class) && !class.name.starts_with('['));
        lacking.for_each(|(class, _)| agent.classes.backlog.push(class));
    }
    platform::begin(agent, jvm)?;
    clear_backlog(agent, jvm)?;
    jvm.call(&jvm.runtime.forget_links, &[]).map(drop)
}

fn depth(jvm: &mut Jvm<'_>, class: &JClass<'_>) -> Result<usize> {
    jvm.scoped(0, |jvm| {
        let supertypes = direct_supertypes(jvm, class)?;
        supertypes.iter().try_fold(0, |deepest, parent| Ok(deepest.max(1 + depth(jvm, parent)?)))
    })
}

/// # Safety
/// Only the JVM may call it, as its `ClassFileLoadHook`.
pub unsafe extern "system" fn on_class_file(
    tool: Jvmti,
    env: JNIEnv<'_>,
    _redefined: JClass<'_>,
    loader: JObject<'_>,
    name: *const c_char,
    domain: JObject<'_>,
    length: jint,
    bytes: *const u8,
    new_length: &mut jint,
    new_bytes: &mut *mut u8,
) {
    // SAFETY: the JVM passes that many bytes, and a name that is null or ends in a zero.
    let (bytes, name) = unsafe {
        (std::slice::from_raw_parts(bytes, length as usize), (!name.is_null()).then(|| CStr::from_ptr(name)))
    };
    let name = name.unwrap_or_default().to_string_lossy();
    guarded(env, "loading a class", |agent, jvm| {
        let is_platform = agent.classes.is_platform(&name, &loader);
        let caller = || agent.weaver.platform.caller(&agent.classes, &name, bytes);
        let platform = if is_platform { agent.classes.known_platform(&name).or_else(caller) } else { None };
        if is_platform
            && platform.is_none()
            && !hooks::is_copier(&name, &agent.classes.linkage)
            && !tasks::has_part(agent, &name)
        {
            return Ok(());
        }
        // The JVM will refuse what does not parse, with a better message than ours.
        let Ok(file) = ClassFile::parse(bytes) else { return Ok(()) };
        let class = if is_platform { platform } else { define(agent, jvm, (&file, bytes), &loader, &domain)? };
        let is_tool = class.as_ref().is_some_and(|class| class.is_tool);
        let woven = class.and_then(|class| changes::add(&class, &file, weave(agent, &class, &file)));
        let woven = if is_tool { woven } else { tasks::add(agent, &file, woven, is_platform) };
        if let Some(spliced) = hooks::add(&file, woven, is_platform, &agent.classes.linkage) {
            (*new_bytes, *new_length) = (tool.hand_over(&spliced)?, spliced.len() as jint);
        }
        Ok(())
    });
}

fn define(
    agent: &Agent,
    jvm: &mut Jvm<'_>,
    (file, bytes): (&ClassFile<'_>, &[u8]),
    loader: &JObject<'_>,
    domain: &JObject<'_>,
) -> Result<Option<Arc<Class>>> {
    let key = (file.name.to_string(), if loader.is_null() { 0 } else { jvm.tool().identity_hash(loader)? });
    // A class that inherits from itself is left for the JVM to refuse.
    if DEFINING.with_borrow(|defining| defining.contains(&key)) {
        return Ok(None);
    }
    let location = origin::of(jvm, domain)?;
    if location.is_source() {
        agent.classes.survey_source(file, loader);
    }
    DEFINING.with_borrow_mut(|defining| defining.push(key));
    let class = agent.classes.defining(jvm, (file, bytes), loader, &location);
    DEFINING.with_borrow_mut(Vec::pop);
    let Some(class) = class? else { return Ok(None) };
    changes::follow_inner(agent, jvm, (&class, file), loader)?;
    admit(agent, jvm, &class, loader)?;
    Ok(Some(class))
}

/// Works out which probes a new class needs.
fn admit(agent: &Agent, jvm: &mut Jvm<'_>, class: &Arc<Class>, loader: &JObject<'_>) -> Result<()> {
    nesting::inherit(agent, jvm, class, loader)?;
    if class.is_relevant() {
        let is_recorded = agent.classes.linkage.records(agent.classes.declare(class));
        if let Some(receivers) = agent.weaver.receivers.get() {
            receivers.admit(&agent.classes, &class.ancestors(), is_recorded);
        }
        agent.checker.show_link_problems();
    }
    Ok(())
}

/// The class with its probes, if it needs any.
fn weave(agent: &Agent, class: &Arc<Class>, file: &ClassFile<'_>) -> Option<Vec<u8>> {
    let wanted = class.weaving.lock().wanted.clone();
    let woven = Choices::new(agent, class, file, &wanted).splice();
    class.weaving.lock().record(wanted, woven.probed);
    for (missed, reason) in woven.faults {
        agent.classes.backlog.gaps.add(&agent.classes, Gap { class: class.clone(), missed, reason });
        agent.checker.show_link_problems();
    }
    woven.bytes
}

/// A class cannot be retransformed from the hook of its subclass, for verifying it may need that very subclass. By
/// now the subclass is defined, and has no objects yet.
pub extern "system" fn on_class_prepare(tool: Jvmti, env: JNIEnv<'_>, _thread: jobject, class: JClass<'_>) {
    guarded(env, "preparing a class", |agent, jvm| {
        let is_of_jdk = |loader: JObject<'_>| {
            Ok::<_, crate::jvm::Failure>(
                loader.is_null() && agent.classes.is_platform(&tool.class_name(&class)?, &loader),
            )
        };
        if agent.classes.backlog.is_empty() || is_of_jdk(tool.loader(&class)?)? {
            return Ok(());
        }
        clear_backlog(agent, jvm)
    });
}
