//! The program's values in JSON: plain where JSON has the very value, and otherwise an object with one key.

use base::event::{Datum, Width};
use serde_json::{Number, Value, json};

use crate::answers::plain_width;
use crate::catalog::Catalog;

/// Each size, with its key for a whole number and for a real one.
const SIZES: [(Width, &str, &str); 5] = [
    (Width::Any, "int", "real"),
    (Width::Bits8, "i8", "f8"),
    (Width::Bits16, "i16", "f16"),
    (Width::Bits32, "i32", "f32"),
    (Width::Bits64, "i64", "f64"),
];

#[deny(clippy::wildcard_enum_match_arm)]
pub(crate) fn write_value(value: &Datum, catalog: &Catalog) -> Value {
    let keys = |width| SIZES.into_iter().find(|size| size.0 == width).unwrap_or(SIZES[0]);
    match *value {
        Datum::Unknown => json!({"unknown": true}),
        Datum::Null => Value::Null,
        Datum::Bool(truth) => truth.into(),
        Datum::Int(number, width) if width == plain_width(number) => number.into(),
        Datum::Int(number, width) => json!({keys(width).1: number}),
        Datum::Real(number, Width::Bits64) if number.is_finite() => number.into(),
        Datum::Real(number, width) if number.is_finite() => json!({keys(width).2: number}),
        Datum::Real(number, width) => json!({keys(width).2: number.to_string()}),
        Datum::Char(code) => json!({"char": char::from_u32(code).map_or(json!(code), |letter| json!(letter))}),
        Datum::Str(ref text) => Value::String(text.to_string()),
        Datum::Object(object) => json!({"ref": catalog.write_object(object)}),
        _ => crate::unstored(),
    }
}

pub(super) fn write_values(values: &[Datum], catalog: &Catalog) -> Vec<Value> {
    values.iter().map(|value| write_value(value, catalog)).collect()
}

pub(super) fn read_value(value: &Value, catalog: &Catalog) -> Result<Datum, String> {
    let found = match value {
        Value::Null => Some(Datum::Null),
        Value::Bool(truth) => Some(Datum::Bool(*truth)),
        Value::Number(number) => plain_number(number),
        Value::String(text) => Some(Datum::Str(text.as_str().into())),
        Value::Object(keys) if keys.len() == 1 => match keys.iter().next() {
            Some((key, Value::String(object))) if key == "ref" => Some(Datum::Object(catalog.read_object(object)?)),
            entry => entry.and_then(|(key, inner)| tagged(key, inner)),
        },
        Value::Object(_) | Value::Array(_) => None,
    };
    found.ok_or_else(|| {
        let start: String = value.to_string().chars().take(60).collect();
        format!("{start} is not a value; an object or a collection is written as {{\"ref\":\"Stack#1\"}}")
    })
}

pub(super) fn read_values(values: &[Value], catalog: &Catalog) -> Result<Vec<Datum>, String> {
    values.iter().map(|value| read_value(value, catalog)).collect()
}

fn plain_number(number: &Number) -> Option<Datum> {
    if number.is_f64() {
        return number.as_f64().map(|real| Datum::Real(real, Width::Bits64));
    }
    number.as_i64().map(|whole| Datum::Int(whole, plain_width(whole)))
}

/// A number may be given as a string, for the infinities and NaN, and for writers whose numbers have 53 bits.
fn tagged(key: &str, inner: &Value) -> Option<Datum> {
    let text = inner.as_str();
    match (key, SIZES.into_iter().find(|size| size.1 == key || size.2 == key)) {
        ("unknown", _) => Some(Datum::Unknown),
        ("char", _) => {
            let code = inner.as_u64().and_then(|code| code.try_into().ok());
            code.or_else(|| text?.parse::<char>().ok().map(u32::from)).map(Datum::Char)
        }
        (_, Some((width, whole, _))) if key == whole => {
            Some(Datum::Int(inner.as_i64().or_else(|| text?.parse().ok())?, width))
        }
        (_, size) => Some(Datum::Real(inner.as_f64().or_else(|| text?.parse().ok())?, size?.0)),
    }
}
