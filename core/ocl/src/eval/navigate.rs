//! Evaluates `x.name` and `x.name(…)`: finds the receiver, and what the name means on it.

use base::host::Answer;
use base::names::NameId;
use base::platform::Builtin;
use base::types::TypeId;

use super::contents::unanswered;
use super::types::scalar_class;
use super::walk::{Arguments, invalid, read};
use super::{Evaluated, Run};
use crate::member::{self, Member, Resolved, View};
use crate::operation::Scalar;
use crate::tree::{Access, Node, Receiver};
use crate::value::{Collection, Number};
use crate::{Fault, Value};

/// A use of a member: its place in the tree, and the values of its arguments.
#[derive(Clone, Copy)]
pub(super) struct Use<'a> {
    pub access: &'a Access,
    pub node: &'a Node,
    pub arguments: &'a [Value],
}

impl<'r> Run<'r> {
    #[inline(never)]
    pub fn member(&mut self, access: &Access, node: &Node) -> Evaluated {
        let implicit = if access.implicit.is_empty() { None } else { self.implicit_receiver(access, node)? };
        let (receiver, context) = match (implicit, &access.receiver) {
            (Some(receiver), _) => (receiver, None),
            (_, Receiver::Value(source)) => (self.value(source)?, None),
            (_, Receiver::Own(Some(this), context)) => (self.untraced(this)?, *context),
            (_, Receiver::Own(None, context)) => (Value::Null, *context),
            (_, Receiver::Class(class)) => (Value::Null, Some(*class)),
            (_, Receiver::None) => (self.local(access.implicit[0]).clone(), None),
        };
        if let Some(taken) = access.taken_at_entry.and_then(|cell| self.captured.get(cell))
            && !matches!(taken, Value::Unknown)
        {
            return read(taken, node);
        }
        let arguments = match &access.arguments {
            _ if access.safe && matches!(receiver, Value::Null) => return Ok(Value::Null),
            Some(arguments) if !arguments.is_empty() => self.values(arguments)?,
            _ => Arguments::new(),
        };
        let it = Use { access, node, arguments: &arguments };
        match (&receiver, context) {
            (Value::Null, Some(class)) if !access.qualified => self.on_class(class, it),
            _ => self.navigate(&receiver, context.map_or(View::Object, View::Within), it),
        }
    }

    /// The element of the innermost loop around a bare name that has a member of that name.
    #[inline(never)]
    fn implicit_receiver(&mut self, access: &Access, node: &Node) -> Evaluated<Option<Value>> {
        for &index in &access.implicit {
            let element = read(self.local(index), node)?;
            if self.has_member(&element, access) {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    /// Null has every member, so that a name meant for the elements never falls to `self` unnoticed.
    pub fn has_member(&mut self, value: &Value, access: &Access) -> bool {
        let found = |run: &Self, ty, view| !matches!(run.resolved(access, ty, view).member, Member::Missing);
        match (value, access.scalar) {
            (Value::Null, _) => true,
            (Value::Object(object), _) => found(self, object.ty, View::Object),
            (Value::Tuple(tuple), _) => access.arguments.is_none() && tuple.part(&access.name).is_some(),
            (Value::Collection(copy), _) => copy.origin.is_some_and(|object| found(self, object.ty, View::Object)),
            (_, Some(Scalar::ToString)) => true,
            (_, Some(operation)) if value.is_text() && !operation.is_for_numbers() => true,
            (_, Some(operation)) if Number::of(value).is_some() && operation.is_for_numbers() => true,
            _ => self.class_of_scalar(value).is_ok_and(|ty| found(self, ty, View::Scalar)),
        }
    }

    #[inline]
    fn resolved(&self, access: &Access, ty: TypeId, view: View) -> &'r Resolved {
        member::resolved(self.resolver, access, ty, view)
    }

    #[inline]
    pub fn navigate(&mut self, receiver: &Value, view: View, it: Use<'_>) -> Evaluated {
        if let Value::Object(object) = receiver {
            let resolved = self.resolved(it.access, object.ty, view);
            if !matches!(resolved.member, Member::Missing) {
                return self.use_member(resolved, receiver, object.ty, it);
            }
        }
        self.navigate_otherwise(receiver, it)
    }

    #[inline(never)]
    fn navigate_otherwise(&mut self, receiver: &Value, it: Use<'_>) -> Evaluated {
        let Use { access, node, .. } = it;
        match receiver {
            Value::Object(object) => match self.number(receiver, node.span)? {
                Some(Number::Exact(exact)) if access.scalar.is_some() => self.on_scalar(&Value::Big(exact), it),
                // A misspelt name is no reason to go through an iterable, nor should it pass on an empty one.
                _ if self.could_collect(object.ty, access)
                    && let Some(all) = self.nested_contents(receiver, node)? =>
                {
                    self.collect_member(&all, it)
                }
                _ => Err(self.missing(access, object.ty, View::Object)),
            },
            Value::Collection(copy) if self.has_member(receiver, access) => self.on_copy(copy, it),
            Value::Collection(all) => self.collect_member(all, it),
            Value::Tuple(tuple) => match tuple.part(&access.name).filter(|_| access.arguments.is_none()) {
                Some(part) => Ok(part.clone()),
                None => Err(Fault::mistake(access.name_span, format!("the tuple has no part `{}`", access.name))
                    .with_help(base::nearest::suggest(&access.name, tuple.names.iter().map(|name| name.as_str())))),
            },
            Value::Null if access.scalar == Some(Scalar::ToString) => Ok("null".into()),
            Value::Null => Err(match &access.receiver {
                Receiver::Value(source) | Receiver::Own(Some(source), _) if access.implicit.is_empty() => {
                    invalid(source, format_args!("is null, so it has no `{}`", access.name))
                }
                _ => invalid(node, "is asked of an element that is null"),
            }),
            _ => self.on_scalar(receiver, it),
        }
    }

    fn could_collect(&self, ty: TypeId, access: &Access) -> bool {
        member::is_container(self.resolver, ty) && !matches!(access.receiver, Receiver::Own(..))
    }

    fn collect_member(&mut self, all: &Collection, it: Use<'_>) -> Evaluated {
        let mut results = Vec::with_capacity(all.items.len());
        for item in all.items.iter().filter(|item| !(it.access.safe && **item == Value::Null)) {
            if *item == Value::Null {
                return Err(invalid(it.node, "meets an element that is null"));
            }
            let result = self.deeper(1, it.node.span, |run| run.navigate(item, View::Object, it))?;
            self.flatten(result, &mut results, it.node)?;
        }
        self.make(all.kind.collected(), results, it.node.span)
    }

    fn on_scalar(&mut self, receiver: &Value, it: Use<'_>) -> Evaluated {
        let Use { access, node, arguments } = it;
        if let Some(text) = receiver.as_text(&mut [0; 4]) {
            if let Some(result) = self.on_text(access, text, arguments, node)? {
                return Ok(result);
            }
        } else if access.scalar == Some(Scalar::ToString) {
            self.spend(receiver.bulk().steps, node.span)?;
            return Ok(self.show_within(receiver, usize::MAX).into());
        } else if let Some(result) = access.scalar.and_then(|it| self.on_number(it, receiver, arguments, node)) {
            return result;
        }
        let ty = self.class_of_scalar(receiver).map_err(|answer| {
            unanswered(answer, access.name_span, &format!("looking for `{}` on {}", access.name, self.show(receiver)))
        })?;
        self.on_type_member(receiver, ty, View::Scalar, it)
    }

    fn class_of_scalar(&mut self, value: &Value) -> Result<TypeId, Answer> {
        let has_none = || Answer::Failed("it has no class in the program".into());
        let (class, resolver) = (scalar_class(value).ok_or_else(has_none)?, self.resolver);
        let mut find = || self.declared(resolver.platform().class(Builtin::SCALARS[class]).ok_or_else(has_none)?);
        resolver.scalar_classes[class].get_or_try_init(|| find().map(Box::new)).copied()
    }

    #[inline(never)]
    fn on_class(&mut self, class: NameId, it: Use<'_>) -> Evaluated {
        let ty = self.class(class).map_err(|answer| self.no_class(answer, class, it.node))?;
        self.on_type_member(&Value::Null, ty, View::Class, it)
    }

    fn on_type_member(&mut self, receiver: &Value, ty: TypeId, view: View, it: Use<'_>) -> Evaluated {
        match self.resolved(it.access, ty, view) {
            Resolved { member: Member::Missing, .. } => Err(self.missing(it.access, ty, view)),
            resolved => self.use_member(resolved, receiver, ty, it),
        }
    }

    #[cold]
    fn missing(&mut self, access: &Access, ty: TypeId, view: View) -> Fault {
        let elements = access.implicit.iter().filter_map(|&index| self.local(index).as_object());
        let types: Vec<TypeId> = elements.map(|object| object.ty).chain([ty]).collect();
        let (message, help) = member::missing(self.resolver, access, &types, view);
        Fault::mistake(access.name_span, message).with_help(help)
    }
}
