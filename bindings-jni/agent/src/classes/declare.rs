//! Declares classes to the core, and notes which probes their plans need.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use seqwatch_classfile::{ClassFile, describe, describe_assignments, describe_name};
use seqwatch_core::{FieldDecl, FieldId, MethodDecl, MethodId, MethodKind, TypeDecl, TypeId, TypeKind};

use super::handles::Handles;
use super::{Class, Classes, Source};

/// A declared class.
pub struct Type {
    pub class: Arc<Class>,
    pub decl: Arc<TypeDecl>,
    pub handles: Handles,
    /// Its objects would count a query among their calls.
    pub is_mock: bool,
    /// A clause has looked into one of its objects.
    pub is_followed: AtomicBool,
    /// Calls that its objects receive are seen inside the methods, and not only at call sites.
    probes_callees: AtomicBool,
}

impl Type {
    pub fn probes_callees(&self) -> bool {
        self.probes_callees.load(Ordering::Acquire)
    }
}

impl Classes {
    /// Declares the class and its supertypes, unless that is done. Its plan may add to the backlog.
    pub fn declare(&self, class: &Arc<Class>) -> TypeId {
        *class.ty.get_or_init(|| {
            let (mut decl, fault) = match &class.source {
                Source::Described(decl) => ((**decl).clone(), None),
                Source::Bytes(bytes) => match ClassFile::parse(bytes).and_then(|file| describe(&file)) {
                    Ok(decl) => (decl, None),
                    Err(malformed) => (describe_name(&class.name), Some(malformed)),
                },
            };
            decl.methods.extend(self.assignments(class));
            (decl.kind, decl.origin) = (class.kind, class.origin);
            self.annotate(class, &mut decl);
            decl.supertypes = class.supertypes.iter().map(|parent| self.declare(parent)).collect();
            if class.is_relevant() && !matches!(class.kind, TypeKind::Proxy | TypeKind::Interface) {
                class.note_implementation();
            }
            let ty = self.add_type(class, decl);
            if let Some(malformed) = fault.filter(|_| class.is_relevant()) {
                self.linkage.cannot_watch(ty, &malformed.to_string());
            }
            self.follow_plan(class, ty);
            ty
        })
    }

    /// A subtype for mocks that share their class with real objects, as Mockito's inline mocks do. It has
    /// a copy of each constructor and static method, to stand for the calls of those that a mock answers.
    pub fn declare_mock(&self, class: &Arc<Class>) -> TypeId {
        *class.mock.get_or_init(|| {
            let mut decl = describe_name(&format!("{}$Mock$", class.name));
            (decl.kind, decl.origin, decl.supertypes) = (TypeKind::Proxy, class.origin, vec![self.declare(class)]);
            let methods = self.ty(self.declare(class)).decl.methods.iter().filter(|_| !class.is_platform());
            decl.methods = methods.filter(|method| method.kind != MethodKind::Instance).cloned().collect();
            self.add_type(class, decl)
        })
    }

    /// A subtype for the objects of a proxy class that have no target but themselves, as with Guice's interceptors
    /// and subclass spies. They are checked like any other.
    pub fn declare_real(&self, class: &Arc<Class>) -> TypeId {
        *class.real.get_or_init(|| {
            let mut decl = describe_name(&format!("{}$Real$", class.name));
            (decl.kind, decl.origin, decl.supertypes) = (TypeKind::Class, class.origin, vec![self.declare(class)]);
            self.add_type(class, decl)
        })
    }

    /// A subtype for the objects of a proxy class that are the only implementation of their interface.
    pub fn declare_without_target(&self, class: &Arc<Class>) -> TypeId {
        *class.without_target.get_or_init(|| {
            let mut decl = describe_name(&format!("{}$Only$", class.name));
            (decl.kind, decl.origin, decl.supertypes) = (TypeKind::Proxy, class.origin, vec![self.declare(class)]);
            decl.has_no_target = true;
            self.add_type(class, decl)
        })
    }

    /// The type that a class's code was written in.
    pub fn declare_author(&self, class: &Arc<Class>) -> TypeId {
        let author = class.weaving.lock().author.clone();
        self.declare(author.as_ref().unwrap_or(class))
    }

    /// The supertypes of a proxy class that have a method like this one. It forwards such calls only to objects of those.
    pub fn made_for<'a>(&'a self, proxy: &'a Class, called: &'a MethodDecl) -> impl Iterator<Item = &'a Arc<Class>> {
        let is_like = |it: &MethodDecl| (&it.name, it.parameters.len()) == (&called.name, called.parameters.len());
        let has_method = move |class: &Arc<Class>| self.ty(self.declare(class)).decl.methods.iter().any(is_like);
        proxy.supertypes.iter().filter(move |parent| parent.ancestors().iter().any(has_method))
    }

    fn assignments(&self, class: &Class) -> Vec<MethodDecl> {
        let members = self.linkage.state_members();
        let bytes = class.bytes().filter(|_| !members.is_empty() && !class.is_platform());
        bytes.and_then(|bytes| describe_assignments(&ClassFile::parse(bytes).ok()?, &members).ok()).unwrap_or_default()
    }

    /// The assignment of the field that an instruction names, if its class declares one.
    pub fn assignment(&self, class: &Arc<Class>, field: &str) -> Option<MethodId> {
        let mut types = class.ancestors().into_iter().map(|ancestor| self.declare(&ancestor));
        let owner = types.find(|&ty| self.ty(ty).decl.fields.iter().any(|it| it.name == field))?;
        let index =
            self.ty(owner).decl.methods.iter().position(|it| it.assigned().is_some() && it.descriptor == field)?;
        Some(MethodId { owner, index: index as u32 })
    }

    /// That copy of a method.
    pub fn mocked(&self, method: MethodId) -> Option<MethodId> {
        let owner = self.declare_mock(&self.ty(method.owner).class);
        let index = self.ty(owner).decl.methods.iter().position(|copy| copy == self.method(method))?;
        Some(MethodId { owner, index: index as u32 })
    }

    pub fn method(&self, method: MethodId) -> &MethodDecl {
        &self.ty(method.owner).decl.methods[method.index as usize]
    }

    pub fn field(&self, field: FieldId) -> &FieldDecl {
        &self.ty(field.owner).decl.fields[field.index as usize]
    }

    /// Whether its class has another field of its name, as an obfuscator may make. `Unsafe` would confuse their offsets.
    pub fn has_namesake(&self, field: FieldId) -> bool {
        let name = &self.field(field).name;
        self.ty(field.owner).decl.fields.iter().filter(|other| other.name == *name).count() > 1
    }

    /// The entry comes first, because other threads can meet the type as soon as the linkage has it.
    fn add_type(&self, class: &Arc<Class>, decl: TypeDecl) -> TypeId {
        let (handles, decl) = (Handles::new(&decl), Arc::new(decl));
        let _in_order = self.declaring.lock();
        let is_of_mockito = class.supertypes.iter().any(|parent| parent.name.ends_with("bytebuddy/MockAccess"));
        let is_mock = decl.name.ends_with("$Mock$") || is_of_mockito;
        self.types.push(Type {
            class: class.clone(),
            decl: decl.clone(),
            handles,
            is_mock,
            is_followed: false.into(),
            probes_callees: false.into(),
        });
        self.linkage.declare(decl)
    }

    pub(super) fn follow_plan(&self, class: &Arc<Class>, ty: TypeId) {
        if !class.is_relevant() {
            return;
        }
        self.backlog.gaps.judge(self, class, ty);
        let mut plan = self.linkage.plan(ty);
        if class.is_jdk_proxy() {
            // Whether it has a target is settled at its first call.
            let counted = (0..self.ty(ty).decl.methods.len() as u32).map(|index| MethodId { owner: ty, index });
            plan.methods.extend(counted.filter(|&method| self.linkage.counts_as_mocked(ty, method)));
        }
        let probes_callees = !class.is_platform() || plan.inside_platform;
        self.ty(ty).probes_callees.store(probes_callees, Ordering::Release);
        if !probes_callees {
            return;
        }
        if class.is_platform() {
            plan.methods.retain(|&method| self.linkage.matters_inside_platform(ty, method));
        } else if self.has_console {
            self.probe_in_full(class, ty);
        }
        for ancestor in class.ancestors() {
            let owner = if Arc::ptr_eq(&ancestor, class) { Some(ty) } else { ancestor.declared() };
            if let Some(owner) = owner {
                self.backlog.want(&ancestor, (owner, &self.ty(owner).decl), &plan);
            }
        }
    }
}
