//! Reads fields, calls the program's queries with the overload that fits, and calls `def`s.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::contents::unanswered;
use super::navigate::Use;
use super::types::{scalar_class, scalar_is_a};
use super::walk::invalid;
use super::{Evaluated, Run};
use crate::compile::simple_name;
use crate::event::{Datum, Object, Width};
use crate::host::{Answer, Question};
use crate::ocl::member::{self, Member, Resolved, SCALAR_CLASSES, is_array};
use crate::ocl::tree::Defined;
use crate::ocl::{Fault, Value};
use crate::source::Span;
use crate::types::{MethodId, MethodKind, TypeId, TypeRef, ValueKind};

/// A call from this many levels down in a `def` counts as one more level of recursion, for the stack that it takes.
const LEVELS_PER_CALL: usize = 4;
/// How far an argument is from a parameter that takes anything.
const FARTHEST: usize = 1000;

impl Run<'_> {
    #[inline]
    pub fn use_member(&mut self, resolved: &Resolved, receiver: &Value, ty: TypeId, it: Use<'_>) -> Evaluated {
        match &resolved.member {
            Member::Definition(index) => {
                self.call_definition(&self.linkage.program().definitions[*index], receiver, it)
            }
            _ => self.ask_member(resolved, receiver, ty, it),
        }
    }

    #[inline(never)]
    fn ask_member(&mut self, resolved: &Resolved, receiver: &Value, ty: TypeId, it: Use<'_>) -> Evaluated {
        let (linkage, node) = (self.linkage, it.node);
        let (answer, declared) = match &resolved.member {
            Member::Field(field) => {
                let decl = linkage.field(*field);
                let object = receiver.as_object().filter(|_| !decl.is_static);
                (self.host.ask(&Question::Field { object, field: *field }), &decl.ty)
            }
            Member::Queries(overloads) => {
                let method = self.overload(overloads, it)?;
                if !resolved.warned.load(Relaxed) {
                    resolved.warned.store(overloads.len() == 1, Relaxed);
                    member::doubt(linkage, it.access, linkage.resolve(ty, method))
                        .into_iter()
                        .for_each(|it| linkage.advise(it));
                }
                (self.query(receiver, method, it.arguments), &linkage.method(method).result)
            }
            Member::Refused(why) => return Err(Fault::invalid(it.access.name_span, why.clone())),
            _ => return Ok(self.need_collection(receiver, node)?.items.len().into()),
        };
        match answer {
            Answer::Value(Datum::Null)
                if it.access.plural && resolved.is_collection.get_or_init(|| self.is_container(declared)) =>
            {
                Err(invalid(node, "is null, not a collection"))
            }
            Answer::Value(datum) if !matches!(datum, Datum::Unknown) => Ok(datum.into()),
            other => Err(unanswered(other, node.span, &format!("`{}`", node.words))),
        }
    }

    fn is_container(&mut self, declared: &TypeRef) -> bool {
        declared.name.ends_with("[]")
            || (declared.kind == ValueKind::Object
                && self.declared(&declared.name).is_ok_and(|ty| member::is_container(self.linkage, ty)))
    }

    fn query(&mut self, receiver: &Value, method: MethodId, arguments: &[Value]) -> Answer {
        let decl = self.linkage.method(method);
        let receiver = receiver.to_datum().filter(|_| decl.kind != MethodKind::Static).unwrap_or(Datum::Null);
        let arguments: SmallVec<[Datum; 3]> =
            arguments.iter().zip(&decl.parameters).map(|(it, ty)| pass(it, ty)).collect();
        self.host.ask(&Question::Query { receiver: &receiver, method, arguments: &arguments })
    }

    #[inline]
    fn overload(&mut self, overloads: &[MethodId], it: Use<'_>) -> Evaluated<MethodId> {
        if it.arguments.is_empty() {
            return Ok(overloads[0]);
        }
        let fitting = overloads.iter().filter_map(|&method| {
            let pairs = it.arguments.iter().zip(&self.linkage.method(method).parameters);
            Some((pairs.map(|(value, parameter)| self.distance(value, parameter)).sum::<Option<usize>>()?, method))
        });
        fitting
            .min_by_key(|&(distance, _)| distance)
            .map(|(_, method)| method)
            .ok_or_else(|| self.no_overload(overloads, it))
    }

    #[cold]
    fn no_overload(&mut self, overloads: &[MethodId], it: Use<'_>) -> Fault {
        let shown: Vec<String> = it.arguments.iter().map(|argument| self.show(argument)).collect();
        let signature = |&method: &MethodId| {
            let names: Vec<&str> = self.linkage.method(method).parameter_names().map(simple_name).collect();
            format!("{}({})", it.access.name, names.join(", "))
        };
        let help = if it.arguments.iter().any(|argument| matches!(argument, Value::Collection(_))) {
            "a collection that is OCL's own, or a copy made by `@pre`, cannot be handed to the program".into()
        } else {
            format!("there is {}", overloads.iter().map(signature).collect::<Vec<_>>().join(" and "))
        };
        invalid(it.node, format_args!("has no method that takes ({})", shown.join(", "))).with_help(help)
    }

    /// How well an argument fits a parameter, least first, much as Java ranks overloads.
    fn distance(&self, value: &Value, parameter: &TypeRef) -> Option<usize> {
        const NUMBERS: [&str; 6] = ["byte", "short", "int", "long", "float", "double"];
        let (name, own) = (parameter.name.as_str(), scalar_class(value));
        let is_primitive = parameter.kind != ValueKind::Object && !name.contains('.');
        match (value, parameter.kind) {
            (Value::Null, _) => (!is_primitive).then_some(0),
            (Value::Object(object), _) => self.inheritance(*object, parameter),
            (_, ValueKind::Object) if name == "java.lang.Object" => own.map(|_| FARTHEST),
            (Value::Char(_), ValueKind::Object) => {
                Some(FARTHEST - 1).filter(|_| scalar_is_a(&"".into(), simple_name(name), false))
            }
            (_, ValueKind::Object) => scalar_is_a(value, simple_name(name), false).then_some(FARTHEST - 1),
            (Value::Bool(_), ValueKind::Boolean) => Some(usize::from(!is_primitive)),
            (Value::Char(_), ValueKind::String) => Some(usize::from(!is_character(parameter))),
            (Value::Str(text), ValueKind::String) if is_character(parameter) => {
                (text.encode_utf16().count() == 1).then_some(1)
            }
            (Value::Str(_), ValueKind::String) => Some(0),
            (Value::Int(..), ValueKind::Integer | ValueKind::Real) | (Value::Real(..), ValueKind::Real) => {
                let by_box = SCALAR_CLASSES[3..].iter().position(|class| *class == name);
                // Another language's numbers have other names, and its host converts.
                let Some(size) = NUMBERS.iter().position(|it| *it == name).or(by_box) else { return Some(0) };
                let in_range =
                    !matches!(value, Value::Int(it, _) if size < 3 && !matches!(it >> ((8 << size) - 1), 0 | -1));
                let own = own? - 3;
                in_range.then(
                    || if size >= own { size - own } else { FARTHEST + own - size } + 10 * usize::from(!is_primitive),
                )
            }
            _ => None,
        }
    }

    fn inheritance(&self, object: Object, parameter: &TypeRef) -> Option<usize> {
        if parameter.name == "java.lang.Object" {
            return Some(FARTHEST);
        }
        let ancestors = &self.linkage.ty(object.ty).ancestors;
        let of_references = |name: &str| name.ends_with("[]") && (name.contains('.') || name.ends_with("[][]"));
        let widens = parameter.name == "java.lang.Object[]"
            && is_array(self.linkage, object.ty)
            && of_references(&self.linkage.decl(object.ty).name);
        ancestors.iter().position(|&ty| self.linkage.decl(ty).name == parameter.name).or(widens.then_some(1))
    }

    /// What `a.compareTo(b)` says, if `a` has such a method.
    pub fn compare_objects(&mut self, a: Object, b: Object, span: Span) -> Evaluated<Option<Ordering>> {
        let candidates = self.linkage.methods(a.ty).filter(|(_, method)| {
            method.name == "compareTo" && method.kind == MethodKind::Instance && method.parameters.len() == 1
        });
        let fitting = candidates.filter_map(|(id, method)| Some((self.inheritance(b, &method.parameters[0])?, id)));
        let Some((_, method)) = fitting.min() else { return Ok(None) };
        match self.query(&a.into(), method, &[b.into()]) {
            Answer::Value(Datum::Int(order, _)) => self.spend(1, span).map(|()| Some(order.cmp(&0))),
            other => Err(unanswered(other, span, &format!("`compareTo` of {}", self.linkage.object_label(a)))),
        }
    }

    #[inline(never)]
    fn call_definition(&mut self, definition: &Defined, receiver: &Value, it: Use<'_>) -> Evaluated {
        let (outer, base, before) = (self.work.locals.len(), self.work.base, self.mark());
        self.work.locals.push(receiver.clone());
        self.work.locals.extend(it.arguments.iter().cloned());
        self.work.base = outer;
        let levels = it.access.level.div_ceil(LEVELS_PER_CALL);
        let result = self.deeper(levels, it.node.span, |run| run.value(&definition.body));
        self.work.base = base;
        self.work.locals.truncate(outer);
        // A condition's own facts say why it failed. For any other value they would only be noise.
        if result.as_ref().is_ok_and(|value| !matches!(value, Value::Bool(_))) {
            self.forget(before..self.mark());
        }
        result
    }
}

fn is_character(parameter: &TypeRef) -> bool {
    parameter.name == "char" || parameter.name == "java.lang.Character"
}

/// The argument as the parameter takes it. It is known to fit.
fn pass(value: &Value, parameter: &TypeRef) -> Datum {
    let wants_text = parameter.name == "java.lang.String" || parameter.name == "java.lang.CharSequence";
    match value {
        Value::Int(whole, _) if parameter.kind == ValueKind::Real => Datum::Real(*whole as f64, Width::Any),
        Value::Str(text) if is_character(parameter) => Datum::Char(text.chars().next().map_or(0, u32::from)),
        Value::Char(_) if wants_text => Datum::Str(value.as_text(&mut [0; 4]).unwrap_or_default().into()),
        _ => value.to_datum().unwrap_or(Datum::Null),
    }
}
