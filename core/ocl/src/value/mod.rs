//! The values of expressions.

mod collection;
mod decimal;
mod fault;
mod number;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use base::event::{Datum, Object, Width};
use base::utf16;
use syntax::expression::Literal;

use super::Type;

pub use collection::{Collection, Tuple};
pub use decimal::Decimal;
pub use fault::{Fault, FaultKind};
pub(super) use number::Number;
pub use syntax::expression::CollectionKind;

/// `==` and `Hash` go by structure and take objects by identity. OCL's `=` needs the host: see `Env::equal`.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    /// The host left it out. Like a fault, it is held by variables and never by collections.
    Unknown,
    /// What came of computing a variable's value. It counts only once the variable is read.
    Fault(Fault),
    Bool(bool),
    Int(i64, Width),
    Real(f64, Width),
    /// An integer beyond 64 bits, or a decimal fraction that the program keeps exactly.
    Big(Arc<Decimal>),
    /// A string of one character, which the program has as a `char`.
    Char(u32),
    Str(Arc<str>),
    Object(Object),
    Collection(Arc<Collection>),
    Tuple(Arc<Tuple>),
    Type(Arc<Type>),
}

impl Value {
    /// The `*` of `UnlimitedNatural`.
    pub const UNLIMITED: Value = Value::Real(f64::INFINITY, Width::Any);

    #[inline]
    pub fn as_object(&self) -> Option<Object> {
        if let Value::Object(object) = self { Some(*object) } else { None }
    }

    /// The value as the program could have it.
    pub fn to_datum(&self) -> Option<Datum> {
        Some(match self {
            Value::Null => Datum::Null,
            Value::Bool(value) => Datum::Bool(*value),
            Value::Int(value, width) => Datum::Int(*value, *width),
            Value::Real(value, width) => Datum::Real(*value, *width),
            Value::Char(code) => Datum::Char(*code),
            Value::Str(text) => Datum::Str(text.clone()),
            Value::Object(object) => Datum::Object(*object),
            _ => return None,
        })
    }

    /// Visits the objects that the host may be asked about when this value is used.
    #[inline]
    pub fn for_each_object(&self, visit: &mut (impl FnMut(Object) + ?Sized)) {
        match self {
            Value::Object(object) => visit(*object),
            Value::Collection(_) | Value::Tuple(_) => self.for_each_object_inside(&mut |object| visit(object)),
            _ => {}
        }
    }

    fn for_each_object_inside(&self, visit: &mut dyn FnMut(Object)) {
        self.parts().for_each(|part| part.for_each_object(visit));
    }

    /// The values directly inside a collection or a tuple.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Value> {
        let (first, second): (&[Value], &[Value]) = match self {
            Value::Collection(collection) => (&collection.items, &collection.values),
            Value::Tuple(tuple) => (&tuple.values, &[]),
            _ => (&[], &[]),
        };
        first.iter().chain(second)
    }

    /// The text of a string. A character is written into `buffer`.
    pub(super) fn as_text<'a>(&'a self, buffer: &'a mut [u8; 4]) -> Option<&'a str> {
        match self {
            Value::Str(text) => Some(text),
            Value::Char(code) => Some(utf16::character(*code).encode_utf8(buffer)),
            _ => None,
        }
    }

    pub(super) fn is_text(&self) -> bool {
        matches!(self, Value::Str(_) | Value::Char(_))
    }

    /// A hash that is the same in every run. Equal numbers share it, and so do equal strings.
    pub(super) fn fingerprint(&self) -> u64 {
        let mix = |hash: u64, next: u64| (hash ^ next).wrapping_mul(0x100_0000_01b3);
        match self {
            Value::Bool(value) => u64::from(*value),
            Value::Object(object) => object.id.0,
            Value::Int(..) | Value::Real(..) | Value::Big(_) => Number::of(self).map_or(0, |n| n.fingerprint()),
            Value::Str(_) | Value::Char(_) => {
                self.as_text(&mut [0; 4]).unwrap_or_default().bytes().map(u64::from).fold(7, mix)
            }
            _ => self.parts().map(Value::fingerprint).fold(11, mix),
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Value::Null, Value::Null) | (Value::Unknown, Value::Unknown) => true,
            (Value::Fault(a), Value::Fault(b)) => a == b,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a, _), Value::Int(b, _)) => a == b,
            (Value::Real(a, _), Value::Real(b, _)) => a.to_bits() == b.to_bits(),
            (Value::Big(a), Value::Big(b)) => a == b,
            (Value::Char(a), Value::Char(b)) => a == b,
            (Value::Str(a), Value::Str(b)) => a == b,
            (Value::Object(a), Value::Object(b)) => a.id == b.id,
            (Value::Collection(a), Value::Collection(b)) => a.kind == b.kind && self.parts().eq(other.parts()),
            (Value::Tuple(a), Value::Tuple(b)) => a.names == b.names && a.values == b.values,
            (Value::Type(a), Value::Type(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint());
    }
}

impl From<Datum> for Value {
    #[inline]
    fn from(datum: Datum) -> Self {
        match datum {
            Datum::Null => Value::Null,
            Datum::Bool(value) => Value::Bool(value),
            Datum::Int(value, width) => Value::Int(value, width),
            Datum::Real(value, width) => Value::Real(value, width),
            Datum::Char(code) => Value::Char(code),
            Datum::Str(text) => Value::Str(text),
            Datum::Object(object) => Value::Object(object),
            _ => Value::Unknown,
        }
    }
}

impl From<&Datum> for Value {
    #[inline]
    fn from(datum: &Datum) -> Self {
        match *datum {
            Datum::Int(value, width) => Value::Int(value, width),
            Datum::Object(object) => Value::Object(object),
            _ => datum.clone().into(),
        }
    }
}

macro_rules! values_from {
    ($($name:ident: $ty:ty => $value:expr;)*) => {$(
        impl From<$ty> for Value {
            #[inline]
            fn from($name: $ty) -> Self {
                $value
            }
        }
    )*};
}

values_from! {
    object: Object => Value::Object(object);
    value: bool => Value::Bool(value);
    value: i64 => Value::Int(value, Width::Any);
    count: usize => Value::Int(count as i64, Width::Any);
    value: f64 => Value::Real(value, Width::Any);
    text: &str => Value::Str(text.into());
    text: String => Value::Str(text.into());
    exact: Decimal => exact.to_i64().map_or_else(|| Value::Big(Arc::new(exact)), Value::from);
    collection: Collection => Value::Collection(Arc::new(collection));
    ty: Type => Value::Type(Arc::new(ty));
}

impl From<&Literal> for Value {
    fn from(literal: &Literal) -> Self {
        match literal {
            Literal::Null => Self::Null,
            Literal::Bool(truth) => Self::Bool(*truth),
            Literal::Integer(digits) => Decimal::parse(digits).map_or(Self::Unknown, Self::from),
            Literal::Real(real) => (*real).into(),
            Literal::Unlimited => Self::UNLIMITED,
            Literal::String(text) => Self::Str(text.clone()),
        }
    }
}
