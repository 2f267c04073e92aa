//! Turns a class file into the declaration that the core links specs against.

mod annotations;
mod assignments;
mod generated;
mod signature;
mod well_known;
mod writes;

use seqwatch_core::{FieldDecl, MethodDecl, MethodKind, TypeDecl, TypeKind, TypeRef};

use crate::class::Attributes;
use crate::code::CodeAttribute;
use crate::error::{Malformed, Result};
use crate::{ClassFile, Flags, Member};

pub use self::annotations::Annotations;

pub use self::assignments::describe_assignments;

const BAD_DESCRIPTOR: Malformed = Malformed("a descriptor is not well-formed");

/// Declares a class. The caller fills in `supertypes` and `origin`, which the class file cannot tell.
///
/// Synthetic fields, the class initialiser and bridges to the same parameters are left out, so find a method again by
/// its name and `descriptor`, not by its place. A generic signature that does not parse is ignored, as the JVM does.
pub fn describe(class: &ClassFile<'_>) -> Result<TypeDecl> {
    let body = class.body()?;
    let mut decl = heading(class, &body.attributes)?;
    if let Some(generic) = generic(class, &body.attributes, signature::class) {
        decl.type_parameters = generic.type_parameters;
        decl.generic_supertypes = generic.supertypes.into_iter().filter(|one| !one.arguments.is_empty()).collect();
    }
    for member in body.fields.iter().filter(|field| !field.flags.has(Flags::SYNTHETIC)) {
        let field = decl.fields.push_mut(field(class, member)?);
        field.is_beside_constants = class.flags.has(Flags::ENUM) && !member.flags.has(Flags::ENUM);
    }
    for (member, writes_fields) in body.methods.iter().zip(writes::writers(class, &body)?) {
        decl.methods.extend(method(class, member, writes_fields)?);
    }
    Ok(decl)
}

/// The name, kind and annotations, which tell whether a spec can mean the class at a fraction of the cost.
pub fn describe_heading(class: &ClassFile<'_>) -> Result<TypeDecl> {
    heading(class, &class.body()?.attributes)
}

fn heading(class: &ClassFile<'_>, attributes: &Attributes<'_>) -> Result<TypeDecl> {
    let mut decl = describe_name(&class.name);
    decl.kind = kind_of(class, decl.kind);
    decl.annotations = annotations::written(class, attributes)?;
    Ok(decl)
}

/// What an internal name alone tells, for a class whose bytes are not to be had, such as a lambda's.
pub fn describe_name(class: &str) -> TypeDecl {
    let mut decl = TypeDecl::default();
    decl.name = class.replace('/', ".");
    decl.shape = well_known::shape(&decl.name);
    if well_known::is_lambda(&decl.name) {
        decl.kind = TypeKind::Lambda;
    }
    decl
}

/// What a method's name, descriptor and flags alone tell.
pub fn describe_method(name: &str, descriptor: &str, flags: Flags) -> Result<MethodDecl> {
    let erased = signature::method(descriptor).ok_or(BAD_DESCRIPTOR)?;
    let mut decl = MethodDecl::default();
    (decl.name, decl.kind) = match name {
        "<init>" => ("new".into(), MethodKind::Constructor),
        _ if flags.has(Flags::STATIC) => (name.into(), MethodKind::Static),
        _ => (name.into(), MethodKind::Instance),
    };
    (decl.parameters, decl.result) = (erased.parameters, erased.result);
    decl.descriptor = descriptor.into();
    decl.is_private = flags.has(Flags::PRIVATE);
    decl.is_abstract = flags.has(Flags::ABSTRACT);
    decl.is_synchronized = flags.has(Flags::SYNCHRONIZED);
    decl.is_synthetic = flags.has(Flags::SYNTHETIC);
    Ok(decl)
}

/// What a field's name, descriptor and flags alone tell.
pub fn describe_field(name: &str, descriptor: &str, flags: Flags) -> Result<FieldDecl> {
    let mut decl = FieldDecl::default();
    decl.name = name.into();
    decl.is_static = flags.has(Flags::STATIC);
    decl.ty = signature::field(descriptor).ok_or(BAD_DESCRIPTOR)?;
    Ok(decl)
}

fn kind_of(class: &ClassFile<'_>, by_name: TypeKind) -> TypeKind {
    let mut supertypes = class.super_name.iter().chain(&class.interfaces);
    if class.flags.has(Flags::INTERFACE) {
        TypeKind::Interface
    } else if class.flags.has(Flags::ENUM) && class.super_name.as_deref() == Some("java/lang/Enum") {
        TypeKind::Enum
    } else if supertypes.any(|supertype| well_known::marks_proxies(supertype)) {
        TypeKind::Proxy
    } else if by_name == TypeKind::Lambda {
        // A lambda that a desugaring tool made into a class file has code that can be probed.
        TypeKind::Class
    } else {
        by_name
    }
}

fn field(class: &ClassFile<'_>, member: &Member<'_>) -> Result<FieldDecl> {
    let mut decl = describe_field(&member.name, &member.descriptor, member.flags)?;
    if let Some(generic) = generic(class, &member.attributes, signature::field) {
        refine(&mut decl.ty, generic);
    }
    Ok(decl)
}

fn method<'a>(class: &ClassFile<'a>, member: &Member<'a>, writes_fields: bool) -> Result<Option<MethodDecl>> {
    if member.name == "<clinit>" {
        return Ok(None);
    }
    let mut decl = describe_method(&member.name, &member.descriptor, member.flags)?;
    decl.writes_fields = writes_fields;
    if let Some(generic) = generic(class, &member.attributes, signature::method) {
        refine(&mut decl.result, generic.result);
        // The signature of an inner class's or enum's constructor leaves out the parameters that the compiler added.
        if generic.parameters.len() == decl.parameters.len() {
            decl.parameters.iter_mut().zip(generic.parameters).for_each(|(erased, generic)| refine(erased, generic));
        }
    }
    decl.forwards_to = bridge_target(class, member)?;
    let own_parameters = || decl.parameters.iter().map(|parameter| &parameter.name);
    let is_redundant = decl.forwards_to.as_ref().is_some_and(|target| own_parameters().eq(target));
    Ok((!is_redundant).then_some(decl))
}

/// The parameter types of the method that a bridge calls. Kotlin also flags as a bridge a `size` that calls `getSize`,
/// and that one is a method like any other.
fn bridge_target<'a>(class: &ClassFile<'a>, member: &Member<'a>) -> Result<Option<Vec<String>>> {
    if !member.flags.has(Flags::BRIDGE) {
        return Ok(None);
    }
    let Some(code) = CodeAttribute::of(member, &class.pool)? else { return Ok(None) };
    for call in code.decode()?.instructions.iter().rev().filter(|instruction| instruction.names_method()) {
        let callee = class.pool.reference(call.operand())?;
        if callee.name == member.name {
            let target = signature::method(&callee.descriptor).ok_or(BAD_DESCRIPTOR)?;
            return Ok(Some(target.parameters.into_iter().map(|parameter| parameter.name).collect()));
        }
    }
    Ok(None)
}

fn generic<T>(class: &ClassFile<'_>, attributes: &Attributes<'_>, parse: fn(&str) -> Option<T>) -> Option<T> {
    parse(&class.pool.text(attributes.reader("Signature")?.u16().ok()?).ok()?)
}

/// Adds what a signature tells. The name stays the descriptor's, which is a type variable's bound.
fn refine(erased: &mut TypeRef, generic: TypeRef) {
    erased.variable = generic.variable;
    match erased.arguments.first_mut() {
        Some(element) => generic.arguments.into_iter().take(1).for_each(|generic| refine(element, generic)),
        None => erased.arguments = generic.arguments,
    }
}
