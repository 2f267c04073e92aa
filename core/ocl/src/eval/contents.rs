//! Reads the program's collections, big numbers and instances as OCL values.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::event::{Datum, Object};
use base::host::{Answer, Question};
use base::names::NameId;
use base::source::Span;
use base::types::{Origin, Shape, TypeId, TypeKind};

use super::walk::{invalid, not_recorded};
use super::{Evaluated, Run};
use crate::member::{constants, is_container};
use crate::tree::{Elements, Node};
use crate::value::{Collection, Decimal, Number};
use crate::{CollectionKind, Fault, Type, Value};

/// The fault of an answer that is not the one asked for. `what` names the question.
#[cold]
pub(super) fn unanswered(answer: Answer, span: Span, what: &str) -> Fault {
    match answer {
        Answer::NotRecorded | Answer::Value(Datum::Unknown) => not_recorded(span, what),
        Answer::Withheld(why) => Fault::withheld(span, format!("{what} {why}")),
        Answer::Failed(why) => Fault::of_host(span, format!("{what} failed: {why}")),
        _ => Fault::invalid(span, format!("the host gave the wrong kind of answer for {what}")),
    }
}

impl Run<'_> {
    pub fn shape(&self, object: Object) -> Option<Shape> {
        self.resolver.ty(object.ty).shape
    }

    /// The kind of collection that the object is, if it is one.
    pub fn kind_of(&self, object: Object) -> Option<CollectionKind> {
        self.shape(object).and_then(CollectionKind::of)
    }

    pub fn list(
        &mut self,
        question: &Question<'_>,
        span: Span,
        what: impl FnOnce() -> String,
    ) -> Evaluated<Vec<Value>> {
        match self.host.ask(question) {
            Answer::Values(all) if all.contains(&Datum::Unknown) => Err(not_recorded(span, &what())),
            Answer::Values(all) => self.spend(all.len(), span).map(|()| all.into_iter().map(Value::from).collect()),
            other => Err(unanswered(other, span, &what())),
        }
    }

    /// What the object's iterator yields, even if a set yields something twice. It is read once in an evaluation.
    pub fn contents(&mut self, object: Object, kind: CollectionKind, span: Span) -> Evaluated<Arc<Collection>> {
        if let Some(known) = self.seen().contents.get(&object.id) {
            return Ok(known.clone());
        }
        let width = if kind == CollectionKind::Map { 2 } else { 1 };
        let limit = self.limits().collection_size.saturating_add(1).saturating_mul(width);
        let resolver = self.resolver;
        let what = || format!("reading the elements of {}", resolver.object_label(object));
        let mut items = self.list(&Question::Contents { object, limit }, span, what)?;
        self.room_for(items.len() / width, span)?;
        let mut values = Vec::new();
        if kind == CollectionKind::Map {
            (items, values) = items.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).unzip();
        }
        let contents = Arc::new(Collection::new(kind, items, values, Some(object)));
        self.seen().contents.insert(object.id, contents.clone());
        Ok(contents)
    }

    /// The value as a collection, if it is one of OCL's or of the program's.
    pub fn contents_of(&mut self, value: &Value, node: &Node) -> Evaluated<Option<Arc<Collection>>> {
        match value {
            Value::Collection(collection) => Ok(Some(collection.clone())),
            Value::Object(object) if self.shape(*object) == Some(Shape::OneShot) => {
                let label = self.resolver.object_label(*object);
                Err(invalid(node, format_args!("would use up {label}, which can be read only once")))
            }
            Value::Object(object) => {
                self.kind_of(*object).map(|kind| self.contents(*object, kind, node.span)).transpose()
            }
            _ => Ok(None),
        }
    }

    /// As [`contents_of`](Self::contents_of), for an element that may be flattened. A mere iterable stays whole.
    pub fn nested_contents(&mut self, value: &Value, node: &Node) -> Evaluated<Option<Arc<Collection>>> {
        match value {
            Value::Object(object) if !is_container(self.resolver, object.ty) => Ok(None),
            _ => self.contents_of(value, node),
        }
    }

    /// Anything that is not a collection is a set of itself, and null an empty one.
    pub fn coerce(&mut self, value: Value, node: &Node) -> Evaluated<Arc<Collection>> {
        Ok(self.contents_of(&value, node)?.unwrap_or_else(|| {
            let items = Some(value).into_iter().filter(|value| *value != Value::Null).collect();
            Arc::new(Collection::new(CollectionKind::Set, items, Vec::new(), None))
        }))
    }

    pub fn collection(&mut self, node: &Node) -> Evaluated<Arc<Collection>> {
        let value = self.value(node)?;
        self.coerce(value, node)
    }

    #[inline(never)]
    pub fn elements(&mut self, Elements { source, declared, safe }: &Elements) -> Evaluated {
        let value = self.value(source)?;
        if value == Value::Null && declared.as_ref().is_some_and(|ty| self.is_collection_type(ty)) {
            return Err(invalid(source, "is null, not a collection"));
        }
        let collection = self.coerce(value, source)?;
        if *safe && collection.items.contains(&Value::Null) {
            return self.filter(&collection, source, |_, index| Ok(collection.items[index] != Value::Null));
        }
        Ok(Value::Collection(collection))
    }

    fn is_collection_type(&mut self, ty: &Type) -> bool {
        match ty {
            Type::Class(name) => self.class(*name).is_ok_and(|class| is_container(self.resolver, class)),
            _ => matches!(ty, Type::Collection(..) | Type::Array(..)),
        }
    }

    /// The value as a number, if it is one of OCL's or a big one of the program's.
    pub fn number(&mut self, value: &Value, span: Span) -> Evaluated<Option<Number>> {
        let Some(object) = value.as_object().filter(|&object| self.shape(object) == Some(Shape::Number)) else {
            return Ok(Number::of(value));
        };
        let resolver = self.resolver;
        let what = || format!("reading the number {}", resolver.object_label(object));
        match self.list(&Question::Contents { object, limit: 1 }, span, what)?.as_slice() {
            [Value::Str(text)] if let Some(exact) = Decimal::parse(text) => Ok(Some(Number::Exact(exact.into()))),
            _ => Err(Fault::invalid(span, format!("{} failed: it has over {} digits", what(), Decimal::MAX_DIGITS))),
        }
    }

    pub fn instances(&mut self, ty: TypeId, span: Span) -> Evaluated<Vec<Value>> {
        let (limit, resolver) = (self.limits().collection_size.saturating_add(1), self.resolver);
        let what = || format!("listing the instances of {}", resolver.type_label(ty));
        if resolver.decl(ty).kind == TypeKind::Enum {
            let fields =
                constants(resolver, ty).map(|field| match self.host.ask(&Question::Field { object: None, field }) {
                    Answer::Value(Datum::Object(constant)) => Ok(constant),
                    other => Err(unanswered(other, span, &what())),
                });
            // A static field such as `DEFAULT` repeats a constant.
            let mut seen = BTreeSet::new();
            return fields
                .filter(|it| it.as_ref().map_or(true, |it| seen.insert(it.id)))
                .map(|it| it.map(Value::from))
                .collect();
        } else if resolver.decl(ty).origin == Origin::Platform {
            let message =
                format!("the instances of {} cannot be listed: the JDK makes them unwatched", resolver.type_label(ty));
            let help = String::from("to say that a result is a fresh copy, write `not result.oclIsSame(field)`");
            return Err(Fault::mistake(span, message).with_help(help));
        }
        let instances = self.list(&Question::Instances { ty, limit }, span, what)?;
        self.room_for(instances.len(), span).map(|()| instances)
    }

    /// Each instance is an element, even if another equals it.
    #[inline(never)]
    pub fn all_instances(&mut self, class: NameId, node: &Node) -> Evaluated {
        if let Some(known) = self.seen().instances.get(&class) {
            return Ok(known.clone());
        }
        let instances =
            if Type::basic(&self.resolver.names.get(class).text, self.resolver.platform()) == Some(Type::Boolean) {
                Vec::from([false.into(), true.into()])
            } else {
                let ty = self.class(class).map_err(|answer| self.no_class(answer, class, node))?;
                self.instances(ty, node.span)?
            };
        let set = self.make(CollectionKind::Set, instances, node.span)?;
        self.seen().instances.insert(class, set.clone());
        Ok(set)
    }
}
