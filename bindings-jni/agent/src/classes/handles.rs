//! JNI's ids for the members that specs ask about, looked up once.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;

use jni::objects::{JFieldID, JMethodID, JStaticFieldID, WeakRef};
use seqwatch_core::{FieldId, MethodId, MethodKind, TypeDecl};

use super::Classes;
use crate::jvm::{Jvm, Result, Tag};

/// By the members' indices in the type's declaration. Most types are never asked about, so they come when needed.
pub struct Handles {
    counts: (usize, usize),
    fields: OnceLock<Box<[OnceLock<FieldHandle>]>>,
    methods: OnceLock<Box<[OnceLock<MethodHandle>]>>,
}

pub struct FieldHandle {
    pub id: FieldKey,
    pub tag: u8,
}

#[derive(Clone, Copy)]
pub enum FieldKey {
    Instance(JFieldID),
    Static(JStaticFieldID),
}

pub struct MethodHandle {
    pub id: JMethodID,
    pub result: u8,
    /// The class of each parameter, once an object has been passed for it.
    pub parameters: Box<[OnceLock<WeakRef>]>,
    /// The last kind of receiver on which it was found to need no dry run, or 0.
    pub leaf_for: AtomicU32,
}

impl Handles {
    pub fn new(decl: &TypeDecl) -> Self {
        Self { counts: (decl.fields.len(), decl.methods.len()), fields: OnceLock::new(), methods: OnceLock::new() }
    }

    pub fn known_field(&self, index: u32) -> Option<&FieldHandle> {
        self.fields.get()?.get(index as usize)?.get()
    }

    pub fn known_method(&self, index: u32) -> Option<&MethodHandle> {
        self.methods.get()?.get(index as usize)?.get()
    }
}

fn cells<T>(count: usize) -> Box<[OnceLock<T>]> {
    (0..count).map(|_| OnceLock::new()).collect()
}

pub fn field<'a>(classes: &'a Classes, jvm: &mut Jvm<'_>, field: FieldId) -> Result<&'a FieldHandle> {
    let owner = classes.ty(field.owner);
    if let Some(known) = owner.handles.known_field(field.index) {
        return Ok(known);
    }
    let (decl, class) = (classes.field(field), owner.class.mirror(jvm)?);
    let id = if decl.is_static {
        // This initialises the class, as reading the field in Java would.
        FieldKey::Static(jvm.env.get_static_field_id(&class, &decl.name, descriptor(&decl.ty.name))?)
    } else {
        let found = jvm.tool().fields(&class)?.into_iter().find(|found| found.name == decl.name);
        // SAFETY: the JVM gave the id.
        FieldKey::Instance(unsafe { JFieldID::from_raw(found.ok_or_else(|| missing(&decl.name))?.id) })
    };
    let cell = &owner.handles.fields.get_or_init(|| cells(owner.handles.counts.0))[field.index as usize];
    Ok(cell.get_or_init(|| FieldHandle { id, tag: Tag::of(&decl.ty.name) }))
}

pub fn method<'a>(classes: &'a Classes, jvm: &mut Jvm<'_>, method: MethodId) -> Result<&'a MethodHandle> {
    let owner = classes.ty(method.owner);
    if let Some(known) = owner.handles.known_method(method.index) {
        return Ok(known);
    }
    let (decl, class) = (classes.method(method), owner.class.mirror(jvm)?);
    let name = if decl.kind == MethodKind::Constructor { "<init>" } else { &decl.name };
    let id = if decl.kind == MethodKind::Static {
        jvm.env.get_static_method_id(&class, name, &decl.descriptor)?.into_raw()
    } else {
        // JNI's own look-up would initialise an interface, which calling its method in Java does not.
        let mut methods = jvm.tool().methods(&class)?.into_iter();
        methods.find(|found| found.name == name && found.descriptor == decl.descriptor).ok_or_else(|| missing(name))?.id
    };
    // SAFETY: the JVM gave the id.
    let id = unsafe { JMethodID::from_raw(id) };
    let cell = &owner.handles.methods.get_or_init(|| cells(owner.handles.counts.1))[method.index as usize];
    Ok(cell.get_or_init(|| MethodHandle {
        id,
        result: Tag::of(&decl.result.name),
        parameters: cells(decl.parameters.len()),
        leaf_for: AtomicU32::new(0),
    }))
}

pub fn method_id(classes: &Classes, jvm: &mut Jvm<'_>, id: MethodId) -> Result<JMethodID> {
    Ok(method(classes, jvm, id)?.id)
}

/// The descriptor of the type that the core calls `name`.
pub fn descriptor(name: &str) -> String {
    match (name.strip_suffix("[]"), Tag::of(name)) {
        (Some(element), _) => format!("[{}", descriptor(element)),
        (None, Tag::REFERENCE) => format!("L{};", name.replace('.', "/")),
        (None, primitive) => char::from(primitive).into(),
    }
}

fn missing(name: &str) -> String {
    format!("the class in the JVM has no member `{name}`")
}
