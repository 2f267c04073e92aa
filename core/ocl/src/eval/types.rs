//! The operations that every value has: tests for null and `invalid`, type tests and casts.

use std::sync::atomic::Ordering::Relaxed;

use base::event::{Object, Width};
use base::host::{Answer, Question};
use base::names::{NameId, simple_name};
use base::platform::{Builtin, Platform};
use base::types::{Origin, TypeId};

use super::contents::unanswered;
use super::walk::invalid;
use super::{Evaluated, Run};
use crate::member::is_array;
use crate::operation::Universal;
use crate::tree::{Kind, Node};
use crate::value::Number;
use crate::{CollectionKind, Fault, FaultKind, Type, Value};

/// Which of [`Builtin::SCALARS`] the program would hold the value in.
pub(super) fn scalar_class(value: &Value) -> Option<usize> {
    Some(match value {
        Value::Str(_) => 0,
        Value::Char(_) => 1,
        Value::Bool(_) => 2,
        Value::Int(_, Width::Bits8) => 3,
        Value::Int(_, Width::Bits16) => 4,
        Value::Int(value, Width::Bits32 | Width::Any) if i32::try_from(*value).is_ok() => 5,
        Value::Int(..) => 6,
        Value::Real(_, Width::Bits32) => 7,
        Value::Real(..) => 8,
        _ => return None,
    })
}

/// Whether a scalar is an instance of the class that has this simple name.
pub(super) fn scalar_is_a(platform: &dyn Platform, value: &Value, class: &str, exactly: bool) -> bool {
    scalar_class(value).is_some_and(|own| match class {
        _ if platform.class(Builtin::SCALARS[own]).map(simple_name) == Some(class) => true,
        _ if exactly => false,
        "Object" | "Comparable" | "Serializable" => true,
        "CharSequence" => matches!(value, Value::Str(_)),
        "Number" => Number::of(value).is_some(),
        _ => false,
    })
}

impl Run<'_> {
    #[inline(never)]
    pub fn universal(&mut self, operation: Universal, operands: &[Node], node: &Node) -> Evaluated {
        let source = self.value(&operands[0]);
        if matches!(operation, Universal::IsUndefined | Universal::IsInvalid) {
            return match source {
                Err(fault) if fault.kind() == FaultKind::Invalid && !fault.is_mistake() => Ok(true.into()),
                _ => Ok((source? == Value::Null && operation == Universal::IsUndefined).into()),
            };
        }
        let (source, argument) = (source?, operands.get(1).map_or(Ok(Value::Null), |it| self.value(it))?);
        match (operation, &source) {
            (Universal::AsSet, _) => self.coerce(source, node).map(Value::Collection),
            (Universal::IsSame, _) => self.is_same(&source, &argument, node).map(Value::Bool),
            // After `.`, one of OCL's own collections stands for each of its elements.
            (_, Value::Collection(all)) if all.origin.is_none() && !matches!(operands[0].kind, Kind::Elements(_)) => {
                let each = all.items.iter().map(|item| self.on_type(operation, item, &argument, node));
                let results = each.collect::<Evaluated<Vec<_>>>()?;
                self.make(all.kind.collected(), results, node.span)
            }
            _ => self.on_type(operation, &source, &argument, node),
        }
    }

    fn is_same(&mut self, a: &Value, b: &Value, node: &Node) -> Evaluated<bool> {
        match (identity(a), identity(b)) {
            (None, None) => self.equal(a, b, node.span),
            (a, b) => Ok(a.map(|it| it.id) == b.map(|it| it.id)),
        }
    }

    fn on_type(&mut self, operation: Universal, value: &Value, argument: &Value, node: &Node) -> Evaluated {
        if operation == Universal::TypeOf {
            return Ok(type_of(value).into());
        }
        let ty = self.need_type(argument, node)?;
        match (operation, self.conforms(value, ty, operation == Universal::IsTypeOf)) {
            (Universal::AsType, true) => Ok(value.clone()),
            (Universal::AsType, false) => {
                let (value, ty) = (self.show(value), self.show(argument));
                Err(invalid(node, format_args!("casts {value}, which is no {ty}")))
            }
            (_, conforms) => Ok(conforms.into()),
        }
    }

    pub fn need_type<'v>(&mut self, value: &'v Value, node: &Node) -> Evaluated<&'v Type> {
        if let Value::Type(ty) = value { Ok(ty) } else { Err(self.needs(node, "a type", value)) }
    }

    /// Whether the value is of the type or, unless `exactly`, of a subtype. Null is of every type but `OclInvalid`.
    pub fn conforms(&mut self, value: &Value, ty: &Type, exactly: bool) -> bool {
        let (resolver, object, number) = (self.resolver, identity(value), Number::of(value));
        self.work.steps += 1;
        match (ty, value) {
            (_, Value::Null) => *ty == Type::Void || !(exactly || *ty == Type::Invalid),
            (Type::Any, _) => !exactly,
            (Type::Boolean, _) => matches!(value, Value::Bool(_)),
            (Type::String, _) => value.is_text(),
            (Type::Integer, _) => number.is_some_and(|number| number.is_integer()),
            (Type::Real, _) => number.is_some_and(|number| !(exactly && number.is_integer())),
            (Type::UnlimitedNatural, _) => {
                *value == Value::UNLIMITED || number.is_some_and(|it| !exactly && it.is_integer() && !it.is_negative())
            }
            (Type::Tuple(parts), Value::Tuple(tuple)) => {
                tuple.names.iter().eq(parts.iter().map(|(name, _)| name))
                    && tuple.values.iter().zip(parts).all(|(value, (_, ty))| self.conforms(value, ty, exactly))
            }
            (Type::Collection(kind, types), Value::Collection(all)) => {
                let mut columns = [&all.items, &all.values].into_iter().zip(types);
                is_kind(all.kind, *kind, exactly)
                    && columns.all(|(column, ty)| column.iter().all(|item| self.conforms(item, ty, false)))
            }
            // As in Java, a cast does not look inside the program's collections.
            (Type::Collection(kind, _), Value::Object(it)) => {
                self.kind_of(*it).is_some_and(|own| is_kind(own, *kind, exactly))
            }
            (Type::Array(..), _) => object.is_some_and(|object| self.is_array_of(object.ty, ty)),
            (Type::Declared(class), _) => {
                object.is_some_and(|it| it.ty == *class || (!exactly && resolver.is_subtype(it.ty, *class)))
            }
            (Type::Class(name), _) => {
                let class = simple_name(&resolver.names.get(*name).text);
                match (object, value) {
                    (Some(object), _) if exactly => resolver.ty(object.ty).named.contains(name),
                    (Some(object), _) => resolver.covers(*name, object.ty),
                    (_, Value::Collection(all)) => {
                        CollectionKind::named(class).is_some_and(|it| is_kind(all.kind, it, exactly))
                    }
                    _ => scalar_is_a(self.resolver.platform(), value, class, exactly),
                }
            }
            _ => false,
        }
    }

    /// An array's class is known only by its name.
    fn is_array_of(&self, class: TypeId, ty: &Type) -> bool {
        let (Type::Array(element, dimensions), true) = (ty, is_array(self.resolver, class)) else { return false };
        let name = &self.resolver.decl(class).name;
        let (inner, own) = (name.trim_end_matches("[]"), name.matches("[]").count());
        match &**element {
            Type::Class(wanted) if simple_name(&self.resolver.names.get(*wanted).text) == "Object" => {
                own > *dimensions
                    || (own == *dimensions
                        && (inner.contains('.') || Type::basic(inner, self.resolver.platform()).is_none()))
            }
            _ if own != *dimensions => false,
            Type::Class(wanted) => self.resolver.find(inner).is_some_and(|inner| self.resolver.covers(*wanted, inner)),
            basic => Type::basic(inner, self.resolver.platform()).as_ref() == Some(basic),
        }
    }

    pub fn same_type(&self, a: &Type, b: &Type) -> bool {
        match (a, b) {
            (Type::Class(name), Type::Declared(class)) | (Type::Declared(class), Type::Class(name)) => {
                self.resolver.ty(*class).named.contains(name)
            }
            _ => a == b,
        }
    }

    /// The type of this qualified name, which the host is asked to declare if need be. The error is its answer.
    pub fn declared(&mut self, name: &str) -> Result<TypeId, Answer> {
        match self.resolver.find(name).map_or_else(|| self.host.ask(&Question::Type(name)), Answer::Type) {
            Answer::Type(ty) => Ok(ty),
            other => Err(other),
        }
    }

    /// The type that a spec's name means.
    pub fn class(&mut self, name: NameId) -> Result<TypeId, Answer> {
        let resolver = self.resolver;
        if let Some(ty) = resolver.bound(name) {
            return Ok(self.own_copy(name, ty));
        }
        let written = resolver.names.get(name);
        let mut last = Answer::NotRecorded;
        let candidates = written.candidates().map(|(_, it)| it).chain([written.text.clone()]);
        for candidate in resolver.best_claimant(name).into_iter().chain(candidates) {
            last = self.declared(&candidate).err().unwrap_or(last);
            if let Some(ty) = resolver.bound(name) {
                return Ok(self.own_copy(name, ty));
            }
        }
        Err(last)
    }

    /// Each class loader's copy of a class has static fields of its own. The host knows which copy the call sees.
    fn own_copy(&mut self, name: NameId, first: TypeId) -> TypeId {
        let (resolver, decl) = (self.resolver, self.resolver.decl(first));
        if !resolver.has_namesakes.load(Relaxed) || decl.origin == Origin::Platform {
            return first;
        }
        match self.host.ask(&Question::Type(&decl.name)) {
            Answer::Type(own) if resolver.ty(own).named.contains(&name) => own,
            _ => first,
        }
    }

    pub fn no_class(&self, answer: Answer, name: NameId, node: &Node) -> Fault {
        let name = &self.resolver.names.get(name).text;
        match answer {
            Answer::Failed(_) => Fault::invalid(node.span, format!("no type `{name}` has been loaded"))
                .with_help(format!("with its qualified name or an import, `{name}` can be loaded when it is needed")),
            other => unanswered(other, node.span, &format!("the type `{name}`")),
        }
    }
}

/// The object that the value is, or that it is a copy of.
fn identity(value: &Value) -> Option<Object> {
    if let Value::Collection(copy) = value { copy.origin } else { value.as_object() }
}

fn is_kind(own: CollectionKind, wanted: CollectionKind, exactly: bool) -> bool {
    own == wanted || (!exactly && wanted == CollectionKind::Any && own != CollectionKind::Map)
}

fn type_of(value: &Value) -> Type {
    let common = |items: &[Value]| {
        items.iter().map(type_of).reduce(|a, b| if a == b { a } else { Type::Any }).unwrap_or(Type::Void)
    };
    match value {
        _ if let Some(object) = identity(value) => Type::Declared(object.ty),
        _ if let Some(number) = Number::of(value) => {
            if number.is_integer() {
                Type::Integer
            } else {
                Type::Real
            }
        }
        Value::Null => Type::Void,
        Value::Bool(_) => Type::Boolean,
        Value::Str(_) | Value::Char(_) => Type::String,
        Value::Collection(map) if map.kind == CollectionKind::Map => {
            Type::Collection(map.kind, [common(&map.items), common(&map.values)].into())
        }
        Value::Collection(all) => Type::Collection(all.kind, [common(&all.items)].into()),
        Value::Tuple(tuple) => Type::Tuple(tuple.names.iter().cloned().zip(tuple.values.iter().map(type_of)).collect()),
        _ => Type::Any,
    }
}
