//! Tells from the stack who changes an object: a framework that fills it, a builder, or the program.
//!
//! ```text
//! Ticket.setStatus             Ticket.setStatus                    Ticket.setStatus
//! Method.invoke                Method.invoke                       Ticket.pay
//! MethodProperty.deserialize   ByteBuddyInterceptor.intercept      Method.invoke
//!                              Ticket$HibernateProxy.setStatus     ScheduledMethodRunnable.run
//!                              Desk.cancel
//! a load                       a change, made through a proxy      a change, since `pay` is no setter
//! ```

use base::event::Object;
use base::host::{Answer, Question};
use base::types::{Origin, TypeId};

use crate::frame::{Step, are_related};

/// How many frames a proxy's interceptors may take between it and its target.
const DEEPEST_PROXY: usize = 32;

/// The class and the method of a frame such as `shop.Ticket.pay(Ticket.java:7)`.
fn parts(frame: &str) -> (&str, &str) {
    let name = frame.split('(').next().unwrap_or(frame);
    name.rsplit_once('.').unwrap_or(("", name))
}

/// How many of the innermost frames are of the object's own methods.
pub(super) fn own_frames(stack: &[String], object: Object, step: &Step<'_>) -> usize {
    let types = &step.linkage.types;
    let is_own = |class: &str| types.ty(object.ty).ancestors.iter().any(|&ty| types.decl(ty).name == class);
    stack.iter().take_while(|frame| is_own(parts(frame).0)).count()
}

/// Whether the innermost frame is a setter of the object that other code has called.
pub(super) fn is_in_setter(stack: &[String], object: Object, step: &Step<'_>) -> bool {
    stack.len() > 1
        && own_frames(stack, object, step) == 1
        && step.linkage.types.platform().is_setter(parts(&stack[0]).1)
}

pub(super) fn is_in_builder(stack: &[String], object: Object, step: &Step<'_>) -> bool {
    let caller = stack.get(own_frames(stack, object, step)).map(|frame| parts(frame));
    caller.is_some_and(|(class, method)| step.linkage.types.platform().is_build(class, method))
}

/// The type of the nearest code that is not the object's own.
pub(super) fn outsider(stack: &[String], object: Object, step: &mut Step<'_>) -> Option<TypeId> {
    let (class, _) = parts(stack.get(own_frames(stack, object, step))?);
    if let Answer::Type(ty) = step.host.ask(&Question::Type(class)) { Some(ty) } else { None }
}

/// Whether a class is a generated one that has the object's setter from a type of the object. A service's proxy may have
/// a method of the same name.
fn stands_for(class: &str, setter: &str, object: Object, step: &mut Step<'_>) -> bool {
    let types = &step.linkage.types;
    let declares = |ty: &&TypeId| types.decl(**ty).methods.iter().any(|method| method.name == setter);
    let mut owners = types.ty(object.ty).ancestors.iter();
    let is_named_after =
        |&ty: &TypeId| class.strip_prefix(&types.decl(ty).name).is_some_and(|rest| rest.starts_with('$'));
    class.contains('$')
        && (owners.clone().any(is_named_after)
            || matches!(step.host.ask(&Question::Type(class)), Answer::Type(proxy)
                if owners.any(|owner| declares(&owner) && step.linkage.is_subtype(proxy, *owner))))
}

/// Whether the current call on the object, which has this stack, is part of loading it.
pub(super) fn is_load(stack: &[String], object: Object, step: &mut Step<'_>) -> bool {
    let (linkage, mut outside) = (step.linkage, own_frames(stack, object, step));
    let platform = linkage.types.platform();
    if let Some((_, entry)) = outside.checked_sub(1).map(|last| parts(&stack[last])) {
        if !platform.is_setter(entry) {
            return false;
        }
        let is_proxy = |frame: &String| matches!(parts(frame), (class, method) if method == entry && stands_for(class, entry, object, step));

        outside += stack[outside..].iter().take(DEEPEST_PROXY).rposition(is_proxy).map_or(0, |proxy| proxy + 1);
    }
    // In place of reflection, a framework may generate an accessor, which it names after the class.
    let is_accessor = |frame: &&String| {
        let mut classes = linkage.types.ty(object.ty).ancestors.iter().map(|&ty| &linkage.types.decl(ty).name);
        !frame.contains(':') && classes.any(|class| frame.starts_with(class.as_str()))
    };
    let accessors = stack[outside..].iter().take_while(is_accessor).count();
    let Some(caller) = stack.get(outside + accessors) else { return false };
    if platform.is_reflection(caller) {
        return true;
    }
    // A method handle leaves no frame. But a library cannot have been compiled against the program's class.
    (accessors > 0 || linkage.types.decl(object.ty).origin == Origin::Program)
        && matches!(step.host.ask(&Question::Type(parts(caller).0)), Answer::Type(ty)
            if linkage.types.decl(ty).origin == Origin::Library && !are_related(linkage, ty, object.ty))
}
