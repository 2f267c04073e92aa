//! Describes classes whose bytes the agent never saw: arrays, lambdas, and other hidden classes.

use jni::objects::{JClass, JObjectArray};
use seqwatch_classfile::{Flags, describe_field, describe_method, describe_name};
use seqwatch_core::{Origin, Shape, TypeDecl, TypeKind};

use super::{Class, Classes, Source};
use crate::jvm::{Jvm, Result};

impl Classes {
    pub(super) fn reflect(&self, jvm: &mut Jvm<'_>, mirror: &JClass<'_>, name: &str, origin: Origin) -> Result<Class> {
        let mut supertypes = Vec::new();
        for parent in direct_supertypes(jvm, mirror)? {
            supertypes.push(self.of(jvm, &parent)?);
        }
        let mut decl = describe(jvm, mirror, name)?;
        if supertypes.first().is_some_and(|parent| parent.name == "java/lang/reflect/Proxy") {
            decl.kind = TypeKind::Proxy;
        }
        Ok(self.new_class(decl.clone(), name, origin, supertypes, Source::Described(decl.into())).already_loaded())
    }
}

/// The superclass, and then the interfaces.
pub fn direct_supertypes<'local>(jvm: &mut Jvm<'local>, class: &JClass<'_>) -> Result<Vec<JClass<'local>>> {
    let interfaces = JObjectArray::from(jvm.env.call_method(class, "getInterfaces", "()[Ljava/lang/Class;", &[])?.l()?);
    let count = jvm.env.get_array_length(&interfaces)?;
    jvm.env.ensure_local_capacity(count + 16)?;
    let mut supertypes = Vec::from_iter(jvm.env.get_superclass(class)?);
    for index in 0..count {
        supertypes.push(jvm.env.get_object_array_element(&interfaces, index)?.into());
    }
    Ok(supertypes)
}

fn describe(jvm: &Jvm<'_>, mirror: &JClass<'_>, name: &str) -> Result<TypeDecl> {
    let (tool, mut decl) = (jvm.tool(), describe_name(name));
    if name.starts_with('[') {
        decl.name = describe_field("", name, Flags(0)).map_err(|error| error.to_string())?.ty.name;
        decl.shape = Some(Shape::Sequence);
    } else if decl.kind != TypeKind::Lambda && tool.is_prepared(mirror)? {
        let flags = tool.class_flags(mirror)?;
        if flags.has(Flags::INTERFACE) {
            decl.kind = TypeKind::Interface;
        } else if flags.has(Flags::ENUM) {
            decl.kind = TypeKind::Enum;
        }
        let fields = tool.fields(mirror)?.into_iter().filter(|field| !field.flags.has(Flags::SYNTHETIC));
        decl.fields = fields.flat_map(|field| describe_field(&field.name, &field.descriptor, field.flags)).collect();
        // Without its code there is no telling where a bridge leads.
        let methods = tool.methods(mirror)?.into_iter();
        let methods = methods.filter(|method| method.name != "<clinit>" && !method.flags.has(Flags::BRIDGE));
        decl.methods =
            methods.flat_map(|method| describe_method(&method.name, &method.descriptor, method.flags)).collect();
    }
    Ok(decl)
}
