//! Decides what a probe does, the first time that it meets a class of receiver.

use std::sync::{Arc, OnceLock};

use jni::objects::JClass;
use seqwatch_classfile::{Flags, Invoke};
use seqwatch_core::{MethodId, MethodKind, PlaceId, Receivers, TypeId, TypeKind, Watch};

use super::{filter, savings};
use crate::agent::Agent;
use crate::classes::{Class, Classes, handles};
use crate::jvm::constants::link::{
    AT_CALLEE, CONSTRUCTOR, DELEGATES_TO_OWN, HANDS_ON, IN_PLATFORM, MAY_FILTER, NO_SENDER, NO_TARGET, NOT_OVERRIDABLE,
    ONLY_KNOWN, REAL_CODE, STUBS, SUPER, SUSPENDS, VISITS,
};
use crate::jvm::{Jvm, Result, Tag};
use crate::links::{CallSite, Link, Mode, Target};
use crate::sites::{Callee, SiteKind};
use crate::weave;

pub(super) fn resolve(
    agent: &Agent,
    jvm: &mut Jvm<'_>,
    site: i32,
    receiver: &JClass<'_>,
    as_mock: bool,
) -> Result<Link> {
    let mut linker = Linker { agent, classes: &agent.classes, jvm, receiver, as_mock };
    let link = match agent.weaver.site(site).map(|site| (site.class.upgrade(), &site.kind)) {
        None => linker.type_alone()?,
        Some((_, SiteKind::Entry { method, delegate })) => linker.entry(*method, delegate.get())?,
        Some((Some(caller), SiteKind::Call { invoke, callee, text, place, stubs, in_loop, is_hop })) => {
            let declare = |text: &str| *place.get_or_init(|| agent.classes.linkage.declare_place(text.into()));
            let link = linker.call((&caller, *is_hop), *invoke, callee, || text.as_deref().map(declare))?;
            let stubs = if stubs.get().is_some() { STUBS } else { 0 };

            let in_loop = in_loop.map_or(0, |call| savings::for_loop(agent, call, &link));
            Link { flags: link.flags | stubs | in_loop | if text.is_none() { NO_SENDER } else { 0 }, ..link }
        }
        Some((_, &SiteKind::Wait(arity))) => {
            let id = agent.links.add(Target {
                method: None,
                arity,
                call_site: None,
                receiver: TypeId(0),
                filter: OnceLock::new(),
            });
            Link { mode: Mode::Wait, id, tags: vec![Tag::UNKNOWN; arity + 1], ..Link::default() }
        }
        Some((None, _)) => Link::default(),
    };
    agent.checker.show_link_problems();
    Ok(Link { site, ..link })
}

struct Linker<'a, 'local> {
    agent: &'a Agent,
    classes: &'a Classes,
    jvm: &'a mut Jvm<'local>,
    receiver: &'a JClass<'a>,
    as_mock: bool,
}

impl Linker<'_, '_> {
    fn type_alone(&mut self) -> Result<Link> {
        let class = self.classes.of(self.jvm, self.receiver)?;
        let mode = if class.is_relevant() { Mode::Report } else { Mode::Ignore };
        let mut ty = self.declare(&class)?;
        if self.as_mock {
            ty = self.classes.declare_mock(&class);
        }
        Ok(Link { mode, ty: ty.0 as i32, ..Link::default() })
    }

    fn entry(&mut self, method: MethodId, delegate: Option<&Callee>) -> Result<Link> {
        let mut ty = method.owner;
        if self.classes.method(method).kind == MethodKind::Instance {
            let class = self.classes.of(self.jvm, self.receiver)?;
            if !class.is_relevant() {
                return Ok(Link::default());
            }
            ty = self.declare(&class)?;
            if let Some(link) = self.real_code(&class, method)? {
                return Ok(link);
            }
        }
        if !self.classes.ty(ty).probes_callees() {
            return Ok(Link::default());
        }
        let mut link = self.watch(ty, method, self.reporting(ty, method), || None);
        link.flags |= AT_CALLEE | if self.skips_strangers(ty, method) { ONLY_KNOWN } else { 0 };
        link.flags |= if self.may_filter(ty) { MAY_FILTER } else { 0 };
        let own = &self.classes.ty(method.owner).class.name;
        link.flags |= if delegate.is_some_and(|it| *it.owner == **own) { DELEGATES_TO_OWN } else { 0 };
        link.delegate =
            delegate.map_or(0, |delegate| self.agent.links.constructor_key(&delegate.owner, &delegate.descriptor));
        Ok(link)
    }

    /// For a method of the program that runs on an object of a generated subclass, which makes that no mere proxy.
    fn real_code(&mut self, class: &Arc<Class>, method: MethodId) -> Result<Option<Link>> {
        let (classes, owner) = (self.classes, &self.classes.ty(method.owner).class);
        let mut superclasses = std::iter::successors(Some(class), |class| class.supertypes.first());
        let real = superclasses.find(|class| class.kind != TypeKind::Proxy);
        let Some(real) = real.filter(|real| class.kind == TypeKind::Proxy && !real.is_platform()) else {
            return Ok(None);
        };
        if owner.kind == TypeKind::Proxy {
            return Ok(None);
        }
        let ty = classes.declare_real(class);
        let mut link = self.watch(ty, method, Mode::Report, || None);
        // The proxy's override is not among those that a `super` call continues.
        if classes.linkage.resolve(classes.declare(real), method) == method {
            link.flags &= !SUPER;
        }
        let id = handles::method_id(self.classes, self.jvm, method)?;
        let flags = self.jvm.tool().method(id.into_raw())?.flags;
        link.flags |= if flags.has(Flags::FINAL) || flags.has(Flags::PRIVATE) { NOT_OVERRIDABLE } else { 0 };
        Ok(Some(Link { flags: link.flags | AT_CALLEE | REAL_CODE, ..link }))
    }

    fn may_filter(&self, ty: TypeId) -> bool {
        let class = &self.classes.ty(ty).class;
        filter::is_allowed(self.agent)
            && !class.is_platform()
            && !matches!(class.kind, TypeKind::Proxy | TypeKind::Lambda)
    }

    /// Whether the JDK's own calls can be dropped on objects that no instance holds, which spares nearly all of them.
    fn skips_strangers(&self, ty: TypeId, method: MethodId) -> bool {
        self.classes.ty(ty).class.is_platform()
            && self.agent.checker.options().recording.file.is_none()
            && self.classes.linkage.audience(ty, method).is_some()
    }

    fn call(
        &mut self,
        (caller, is_hop): (&Arc<Class>, bool),
        invoke: Invoke,
        callee: &Callee,
        place: impl Fn() -> Option<PlaceId>,
    ) -> Result<Link> {
        let has_receiver = !matches!(invoke, Invoke::Static | Invoke::New);
        let class = if has_receiver {
            // A null receiver comes as `Void`, and the call is about to throw.
            Some(self.classes.of(self.jvm, self.receiver)?).filter(|class| class.name != "java/lang/Void")
        } else {
            let loader = caller.loader(self.jvm)?;
            self.classes.named(self.jvm, &callee.owner, &loader)?
        };
        let Some(class) = class.filter(|class| class.is_relevant()) else { return Ok(Link::default()) };
        let mut ty = self.declare(&class)?;
        let owner =
            class.ancestors().into_iter().find(|ancestor| *ancestor.name == *callee.owner).unwrap_or(class.clone());
        let method = match invoke {
            Invoke::Store | Invoke::Aftermath if *owner.name != *callee.owner => None,
            Invoke::Store | Invoke::Aftermath => self.classes.assignment(&owner, &callee.name),
            _ => self.find_method(&owner, callee),
        };
        let Some(mut method) = method else { return Ok(Link::default()) };
        match invoke {
            Invoke::Virtual | Invoke::Interface => method = self.classes.linkage.resolve(ty, method),
            Invoke::Super => method = self.classes.linkage.resolve(self.classes.declare(&owner), method),
            Invoke::Static => ty = method.owner,
            _ => {}
        }
        // Any other receiver sees the JDK's calls in its own methods.
        let counts = || self.classes.linkage.counts_from_platform(ty, method).filter(|_| class.is_platform());
        let flags = match caller.is_platform().then(counts) {
            None => 0,
            Some(None) => return Ok(Link::default()),
            Some(Some(Receivers::Known)) if has_receiver => IN_PLATFORM | NO_SENDER | ONLY_KNOWN,
            Some(Some(_)) => IN_PLATFORM | NO_SENDER,
        };
        let mode = if self.as_mock && has_receiver {
            ty = self.classes.declare_mock(&class);
            Mode::Report
        } else if self.as_mock {
            let Some(mocked) = self.classes.mocked(method) else { return Ok(Link::default()) };
            (ty, method) = (mocked.owner, mocked);
            Mode::Report
        } else if self.callee_reports(ty, method) {
            Mode::Announce
        } else {
            self.reporting(ty, method)
        };
        let declared = has_receiver.then(|| self.classes.declare(&owner));
        let link = self.watch(ty, method, mode, || {
            (!is_hop).then(|| CallSite { caller: self.classes.declare_author(caller), declared, place: place() })
        });
        // The object of a Kotlin lambda is not the sender, as that of a Java lambda is not.
        let is_borrowed = caller.weaving.lock().author.is_some();
        Ok(Link { flags: link.flags | flags | if is_borrowed { NO_SENDER } else { 0 }, ..link })
    }

    /// A call is best reported inside its method, and so inside its lock. But a probe in a JDK method that the
    /// compiler treats as an intrinsic would vanish, and no such method is synchronized or a constructor that matters.
    fn callee_reports(&self, ty: TypeId, method: MethodId) -> bool {
        let (owner, decl) = (&self.classes.ty(method.owner).class, self.classes.method(method));
        self.classes.ty(ty).probes_callees()
            && owner.weaving.lock().has_probe(method)
            && (!owner.is_platform() || decl.is_synchronized || decl.kind == MethodKind::Constructor)
    }

    fn reporting(&self, ty: TypeId, method: MethodId) -> Mode {
        let is_proxy = |ty| self.classes.ty(ty).decl.kind == TypeKind::Proxy;
        let decl = self.classes.method(method);
        let is_generated = is_proxy(method.owner) || (is_proxy(ty) && decl.is_abstract);
        if is_generated && decl.kind == MethodKind::Instance { Mode::Defer } else { Mode::Report }
    }

    /// The method that an instruction names. A covariant bridge is not declared, so the result's type plays no part.
    fn find_method(&self, owner: &Arc<Class>, callee: &Callee) -> Option<MethodId> {
        let name = if &*callee.name == "<init>" { "new" } else { &callee.name };
        let parameters = &callee.descriptor[..=callee.descriptor.rfind(')')?];
        owner.ancestors().iter().find_map(|class| {
            let owner = self.classes.declare(class);
            let methods = &self.classes.ty(owner).decl.methods;
            let index =
                methods.iter().position(|method| method.name == name && method.descriptor.starts_with(parameters));
            index.map(|index| MethodId { owner, index: index as u32 })
        })
    }

    fn declare(&mut self, class: &Arc<Class>) -> Result<TypeId> {
        let ty = self.classes.declare(class);
        weave::clear_backlog(self.agent, self.jvm)?;
        Ok(ty)
    }

    fn watch(&self, ty: TypeId, method: MethodId, mode: Mode, call_site: impl FnOnce() -> Option<CallSite>) -> Link {
        let (links, linkage, decl) = (&self.agent.links, &self.classes.linkage, self.classes.method(method));
        let ignored = Link { ty: ty.0 as i32, ..Link::default() };
        let (own, only) = (ty, (mode == Mode::Defer).then(|| self.without_target(ty, method)).flatten());
        let ty = only.unwrap_or(ty);
        let is_counted = || {
            mode == Mode::Defer && self.classes.ty(own).class.is_jdk_proxy() && linkage.counts_as_mocked(own, method)
        };
        let watch = linkage.watch(ty, method).or_else(|| is_counted().then(Watch::default));
        let Some(watch) = watch.filter(|_| !decl.is_synthetic || decl.assigned().is_some()) else { return ignored };
        let tag = |wanted, name: &str| if wanted || name == "void" { Tag::of(name) } else { Tag::UNKNOWN };
        let parameters = decl.parameters.iter().enumerate();
        let mut tags: Vec<u8> =
            parameters.map(|(index, parameter)| tag(watch.argument(index), &parameter.name)).collect();
        let (arity, virtual_call) = (tags.len(), linkage.resolve(ty, method));
        let (mut flags, key, shape) = if decl.kind == MethodKind::Constructor {
            tags.push(Tag::REFERENCE);
            (CONSTRUCTOR, links.constructor_key(&self.classes.ty(method.owner).class.name, &decl.descriptor), 0)
        } else {
            tags.push(tag(watch.result(), &decl.result.name));
            let shape = if decl.kind == MethodKind::Instance { links.key(format!("{}/{arity}", decl.name)) } else { 0 };
            (if virtual_call == method { 0 } else { SUPER }, links.key(format!("{virtual_call:?}")), shape)
        };
        if decl.descriptor.ends_with("Lkotlin/coroutines/Continuation;)Ljava/lang/Object;") {
            (flags, tags[arity - 1]) = (flags | SUSPENDS, Tag::REFERENCE);
        }
        let visits = decl.kind == MethodKind::Instance && self.may_filter(ty) && linkage.visits(ty, method);
        let (savings, concerns) = savings::for_call(self.agent, ty, method);
        let flags = flags | if visits { VISITS } else { 0 } | savings;
        let flags = flags
            | if linkage.follows_tasks(ty, method) { HANDS_ON } else { 0 }
            | if only.is_some() { NO_TARGET } else { 0 };
        let id = links.add(Target {
            method: Some(method),
            arity,
            call_site: call_site(),
            receiver: ty,
            filter: OnceLock::new(),
        });
        Link {
            mode,
            flags,
            id,
            method: key,
            shape,
            tags,
            ty: ty.0 as i32,
            mock_type: own.0 as i32,
            concerns,
            ..ignored
        }
    }

    /// The type for a proxy's calls of a method, if no class is known that they could be forwarded to. Mocking libraries
    /// make subclasses, but for the few whose mocks the runtime knows by their hooks.
    fn without_target(&self, ty: TypeId, method: MethodId) -> Option<TypeId> {
        let class = Some(&self.classes.ty(ty).class).filter(|class| class.is_jdk_proxy())?;
        let has_target = self.classes.made_for(class, self.classes.method(method)).any(|it| it.may_be_implemented());
        (!has_target).then(|| self.classes.declare_without_target(class))
    }
}
