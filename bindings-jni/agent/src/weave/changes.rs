//! Gives probes to the methods that change what a clause reads, although no contract is about them. With
//! `post: to.balance = to.balance@pre + 1`, that is `Account.deposit`. They call `SeqwatchChanges.java`, and have no part
//! in the events.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use jni::JNIEnv;
use jni::objects::{JClass, JObject};
use jni::sys::{jint, jlong};
use parking_lot::Mutex;
use seqwatch_classfile::{CallSite, Chooser, ClassFile, Flags, Method, splice};
use seqwatch_core::{MethodId, MethodKind, TypeId, TypeKind};

use super::clear_backlog;
use crate::agent::{Agent, guarded};
use crate::classes::Class;
use crate::classes::backlog::Changed;
use crate::jvm::{Jvm, Result};

const PROBE_CLASS: &str = "java/lang/SeqwatchChanges";
/// The site of the methods that change their own receiver.
const OWN: u32 = 0;

/// For each site from 1, an inner class and its field that has the object around it.
static INNER: Mutex<Vec<(Weak<Class>, String)>> = Mutex::new(Vec::new());

static HAS_ANY: AtomicBool = AtomicBool::new(false);

/// Whether any class has such probes.
pub fn notes_changes() -> bool {
    HAS_ANY.load(Ordering::Acquire)
}

/// For the type of an object that a clause looks into. The JDK's classes are left alone, since all code uses them.
pub fn follow(agent: &Agent, jvm: &mut Jvm<'_>, ty: TypeId) -> Result<()> {
    let ty = agent.classes.ty(ty);
    if ty.is_followed.load(Ordering::Relaxed) || ty.is_followed.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    // Rewriting a class would leave its running methods without their breakpoints.
    if agent.classes.has_console {
        return Ok(());
    }
    for class in ty.class.ancestors().iter().filter(|class| class.kind == TypeKind::Class && !class.is_platform()) {
        let is_modifiable = jvm.scoped(0, |jvm| {
            let mirror = class.mirror(jvm)?;
            jvm.tool().is_modifiable(&mirror)
        })?;
        if is_modifiable && choose(agent, class, OWN) {
            agent.classes.backlog.push(class);
        }
    }
    clear_backlog(agent, jvm)
}

/// For a class that is being defined, which may be an inner class of one with contracts, as an iterator is.
pub(super) fn follow_inner(
    agent: &Agent,
    jvm: &Jvm<'_>,
    (class, file): (&Arc<Class>, &ClassFile<'_>),
    loader: &JObject<'_>,
) -> Result<()> {
    let Some((name, _)) = class.name.rsplit_once('$') else { return Ok(()) };
    let outer = agent.classes.defined_by(jvm, loader, name)?.and_then(|outer| outer.declared());
    if outer.is_none_or(|outer| !agent.classes.linkage.checks_state_of(outer)) || class.weaving.lock().changed.is_some()
    {
        return Ok(());
    }
    let (mut fields, descriptor) = (file.fields().into_iter().flatten(), format!("L{name};"));
    if let Some(field) = fields.find(|field| field.flags.has(Flags::SYNTHETIC) && field.name.starts_with("this$"))
        && field.descriptor == descriptor
    {
        let mut inner = INNER.lock();
        inner.push((Arc::downgrade(class), field.name.into()));
        let site = inner.len() as u32;
        drop(inner);
        choose(agent, class, site);
    }
    Ok(())
}

/// Says whether the class needs probes that it did not before.
fn choose(agent: &Agent, class: &Arc<Class>, site: u32) -> bool {
    let owner = agent.classes.declare(class);
    let is_seen = |index| site == OWN && agent.classes.linkage.visits(owner, MethodId { owner, index });
    let all = (0..).zip(&agent.classes.ty(owner).decl.methods);
    let writers = all.filter(|&(index, it)| it.kind == MethodKind::Instance && it.writes_fields && !is_seen(index));
    let methods: Vec<_> = writers.map(|(_, it)| (it.name.clone(), it.descriptor.clone())).collect();
    let changed = &mut class.weaving.lock().changed;
    let is_new = changed.is_none() && !methods.is_empty();
    if is_new {
        HAS_ANY.store(true, Ordering::Release);
        *changed = Some(Changed { site, methods });
    }
    is_new
}

/// The class with these probes, if it needs any. `woven` is the class with its other probes, if it has any of those.
pub(super) fn add(class: &Class, file: &ClassFile<'_>, woven: Option<Vec<u8>>) -> Option<Vec<u8>> {
    let Some(mut changed) = class.weaving.lock().changed.clone() else { return woven };
    let parsed = woven.as_deref().and_then(|bytes| ClassFile::parse(bytes).ok());
    let noted = splice(parsed.as_ref().unwrap_or(file), PROBE_CLASS, &mut changed);
    noted.ok().and_then(|spliced| spliced.bytes).or(woven)
}

impl Chooser for Changed {
    fn method(&mut self, method: &Method<'_>) -> Option<u32> {
        let is_it = |(name, descriptor): &(String, String)| name == method.name && descriptor == method.descriptor;
        self.methods.iter().any(is_it).then_some(self.site)
    }

    fn looks_into(&mut self, _method: &Method<'_>) -> bool {
        false
    }

    fn call(&mut self, _call: &CallSite<'_>) -> Option<u32> {
        None
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_SeqwatchChanges_offsetOf(env: JNIEnv<'_>, _: JClass<'_>, site: jint) -> jlong {
    let offset = guarded(env, "finding an inner class's field", |_, jvm| {
        let known = INNER.lock().get(site as usize - 1).cloned();
        let Some((Some(class), field)) = known.map(|(class, field)| (class.upgrade(), field)) else { return Ok(0) };
        let offset = jvm.scoped(0, |jvm| {
            let (owner, name) = (class.mirror(jvm)?, jvm.string(&field)?);
            let (arguments, descriptor) = ([(&owner).into(), (&name).into()], "(Ljava/lang/Class;Ljava/lang/String;)J");
            Ok(jvm.env.call_static_method("java/lang/SeqwatchFilter", "offset", descriptor, &arguments)?.j()?)
        });
        // The stack may be nearly full, and then a later call finds it.
        Ok(offset.inspect_err(|_| jvm.forget_exception()).unwrap_or(0))
    });
    offset.unwrap_or(0)
}
