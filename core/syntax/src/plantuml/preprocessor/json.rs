//! The preprocessor's functions on JSON. Each gives a changed copy, and leaves its argument as it is.

use serde_json::Value;

use super::expression::{shown, truth};

#[rustfmt::skip]
pub(super) const NAMES: [&str; 8] = [
    "str2json", "get_json_type", "get_json_keys", "json_key_exists", "json_add", "json_remove", "json_set", "json_merge",
];

/// As deep as JSON is parsed. A loop could build deeper data, and copying that would use up the stack.
const DEEPEST: usize = 128;

/// Gives `None` for arguments that the function does not take.
pub(super) fn call(function: &str, arguments: &[Value]) -> Option<Value> {
    let (data, rest) = arguments.split_first()?;
    match (function, rest) {
        ("str2json", []) => Some(serde_json::from_str(&shown(data)).unwrap_or_else(|_| "".into())),
        ("get_json_type", []) => Some(type_of(data).into()),
        ("json_key_exists", [key]) => Some(truth(data.get(shown(key)).is_some())),
        ("get_json_keys", []) => {
            let objects = data.as_array().map(|items| &items[..]).or(data.is_object().then_some(&arguments[..1]))?;
            Some(objects.iter().filter_map(Value::as_object).flat_map(|members| members.keys().cloned()).collect())
        }
        _ => changed(function, data.clone(), rest).filter(|data| depth(data) <= DEEPEST),
    }
}

fn changed(function: &str, mut data: Value, arguments: &[Value]) -> Option<Value> {
    let place =
        |index: &Value, length| index.as_u64().and_then(|at| usize::try_from(at).ok()).filter(|&at| at < length);
    match (function, &mut data, arguments) {
        ("json_add", Value::Array(items), [item]) => items.push(item.clone()),
        ("json_add" | "json_set", Value::Object(members), [key, value]) => {
            members.insert(shown(key), value.clone());
        }
        ("json_set", Value::Array(items), [index, item]) => {
            place(index, items.len()).into_iter().for_each(|at| items[at] = item.clone());
        }
        ("json_set", data @ Value::Object(_), [other @ Value::Object(_)]) => merge_deeply(data, other),
        ("json_remove", Value::Array(items), [index]) => {
            place(index, items.len()).into_iter().for_each(|at| drop(items.remove(at)));
        }
        ("json_remove", Value::Object(members), [key]) => drop(members.remove(&shown(key))),
        ("json_merge", Value::Array(items), [Value::Array(others)]) => items.extend(others.iter().cloned()),
        ("json_merge", Value::Object(members), [Value::Object(others)]) => members.extend(others.clone()),
        ("json_merge" | "json_set", Value::Array(_) | Value::Object(_), [_]) => {}
        _ => return None,
    }
    Some(data)
}

fn merge_deeply(data: &mut Value, other: &Value) {
    match (data, other) {
        (Value::Object(members), Value::Object(others)) => {
            for (key, value) in others {
                merge_deeply(members.entry(key.as_str()).or_insert(Value::Null), value);
            }
        }
        (data, _) => *data = other.clone(),
    }
}

fn type_of(data: &Value) -> &'static str {
    match data {
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
        Value::Null => "json",
    }
}

fn depth(data: &Value) -> usize {
    match data {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
