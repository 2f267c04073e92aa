//! Copies of the program's collections, which make them values for `@pre`.

use std::sync::Arc;

use base::event::ObjectId;

use super::navigate::Use;
use super::walk::invalid;
use super::{Evaluated, Run};
use crate::CollectionKind::Map;
use crate::Value;
use crate::member::is_container;
use crate::operation::Operation;
use crate::tree::Node;
use crate::value::Collection;

impl Run<'_> {
    /// The value with the contents of each of the program's collections in it, but for one that holds itself.
    pub fn copy(&mut self, value: Value, around: &mut Vec<ObjectId>, node: &Node) -> Evaluated {
        let is_open = |run: &Self, value: &Value, around: &[ObjectId]| match value {
            Value::Object(object) => is_container(run.resolver, object.ty) && !around.contains(&object.id),
            _ => matches!(value, Value::Collection(_)),
        };
        if !is_open(self, &value, around) {
            return Ok(value);
        }
        let all = self.coerce(value, node)?;
        around.extend(all.origin.map(|origin| origin.id));
        let copied = if all.items.iter().chain(&all.values).any(|part| is_open(self, part, around)) {
            self.deeper(1, node.span, |run| {
                let mut column = |parts: &[Value]| {
                    parts.iter().map(|it| run.copy(it.clone(), around, node)).collect::<Evaluated<_>>()
                };
                let (items, values) = (column(&all.items)?, column(&all.values)?);
                run.admit(Collection::new(all.kind, items, values, all.origin).into(), node.span)
            })
        } else {
            Ok(Value::Collection(all.clone()))
        };
        around.truncate(around.len() - usize::from(all.origin.is_some()));
        copied
    }

    /// The program's method of a collection, on a copy. The common ones can be answered from its contents.
    pub fn on_copy(&mut self, copy: &Arc<Collection>, Use { access, node, arguments }: Use<'_>) -> Evaluated {
        let is_map = copy.kind == Map;
        let operation = match (access.name.as_str(), arguments) {
            ("size" | "length", []) => Operation::Size,
            ("isEmpty" | "empty", []) => Operation::IsEmpty,
            ("isPresent" | "present", []) => Operation::NotEmpty,
            ("contains", [_]) if !is_map => Operation::Includes,
            ("containsKey", [_]) => Operation::Includes,
            ("containsAll", [_]) => Operation::IncludesAll,
            ("containsValue", [_]) => Operation::IncludesValue,
            ("keySet", []) => Operation::Keys,
            ("values", []) => Operation::Values,
            ("getFirst" | "firstElement" | "first" | "get", []) => Operation::First,
            ("getLast" | "lastElement" | "last", []) => Operation::Last,
            ("equals", [other]) => {
                return self.equal(&Value::Collection(copy.clone()), other, node.span).map(Value::Bool);
            }
            ("get", [key]) if is_map => {
                return Ok(self.locate(copy, key, node.span)?.map_or(Value::Null, |at| copy.values[at].clone()));
            }
            ("get" | "elementAt", [Value::Int(at, _)]) => {
                let item = usize::try_from(*at).ok().and_then(|at| copy.items.get(at));
                return item
                    .cloned()
                    .ok_or_else(|| invalid(node, format_args!("asks for index {at} of {}", copy.items.len())));
            }
            ("indexOf", [item]) => return Ok(self.locate(copy, item, node.span)?.map_or(-1, |at| at as i64).into()),
            _ => {
                let help =
                    format!("call it at entry, as `x.{}@pre(…)`, or use OCL's operations with `->`", access.name);
                return Err(invalid(node, "calls the program on a copy of a collection").with_help(help));
            }
        };
        self.apply(operation, copy, arguments, node)
    }
}
