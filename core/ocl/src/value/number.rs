//! Arithmetic and order across small integers, exact numbers and floating point.

use std::cmp::Ordering;
use std::sync::Arc;

use base::event::Width;
use num_traits::float::FloatCore;

use super::{Decimal, Value};
use crate::operation::Arithmetic;

#[derive(Clone, Debug)]
pub enum Number {
    Int(i64),
    Exact(Arc<Decimal>),
    Real(f64, Width),
}

/// The result of arithmetic, or why it is invalid.
type Computed = Result<Value, &'static str>;

const BY_ZERO: &str = "divides by zero";

impl Number {
    pub fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Int(value, _) => Some(Self::Int(*value)),
            Value::Real(value, width) => Some(Self::Real(*value, *width)),
            Value::Big(exact) => Some(Self::Exact(exact.clone())),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        match self {
            Self::Int(_) => true,
            Self::Exact(exact) => exact.is_integer(),
            Self::Real(..) => false,
        }
    }

    /// The steps that an operation on the two takes.
    pub fn cost(&self, other: &Self) -> usize {
        let words = |number: &Self| if let Self::Exact(exact) = number { exact.words() } else { 0 };
        (words(self) + words(other)).saturating_pow(2) / 4
    }

    pub fn to_real(&self) -> f64 {
        match self {
            Self::Int(value) => *value as f64,
            Self::Exact(exact) => exact.to_real(),
            Self::Real(value, _) => *value,
        }
    }

    fn to_exact(&self) -> Option<Arc<Decimal>> {
        match self {
            Self::Int(value) => Some(Arc::new((*value).into())),
            Self::Exact(exact) => Some(exact.clone()),
            Self::Real(value, _) => Decimal::from_real(*value).map(Arc::new),
        }
    }

    /// Numbers that are equal share it. Fractions go by what a `float` keeps of them, as a comparison may.
    pub fn fingerprint(&self) -> u64 {
        if let Self::Exact(exact) = self
            && let Some(whole) = exact.floor().to_i64().filter(|&whole| exact.compare(&whole.into()).is_eq())
        {
            return whole as u64;
        }
        match (self, self.to_real()) {
            (Self::Int(value), _) => *value as u64,
            (_, real) if real.is_nan() => 0,
            (_, real) if real == real as i64 as f64 => real as i64 as u64,
            (_, real) => (real as f32).to_bits().into(),
        }
    }

    /// There is no order if either is NaN.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            // A spec has no way to write `0.1f`, so its `0.1` means that when it meets a `float`.
            (Self::Real(a, Width::Bits32), Self::Real(b, Width::Any))
            | (Self::Real(a, Width::Any), Self::Real(b, Width::Bits32)) => (*a as f32).partial_cmp(&(*b as f32)),
            (Self::Real(a, _), Self::Real(b, _)) => a.partial_cmp(b),
            (Self::Int(a), Self::Real(b, _)) => {
                Some((*a as f64).partial_cmp(b)?.then(i128::from(*a).cmp(&(*b as i128))))
            }
            (Self::Real(a, _), Self::Exact(_)) if !a.is_finite() => a.partial_cmp(&0.0),
            (_, Self::Exact(b)) => Some(self.to_exact()?.compare(b)),
            (Self::Real(..) | Self::Exact(_), _) => other.compare(self).map(Ordering::reverse),
        }
    }

    /// NaN equals itself, as a boxed one does, so that `x = x@pre` holds of a field that has not changed.
    pub fn equals(&self, other: &Self) -> bool {
        self.compare(other).map_or_else(|| self.to_real().is_nan() && other.to_real().is_nan(), Ordering::is_eq)
    }

    /// The result if it is a small integer.
    #[inline]
    pub fn small(operator: Arithmetic, a: i64, b: i64) -> Option<i64> {
        match operator {
            Arithmetic::Add => a.checked_add(b),
            Arithmetic::Subtract => a.checked_sub(b),
            Arithmetic::Multiply => a.checked_mul(b),
            Arithmetic::Div => a.checked_div(b),
            Arithmetic::Mod => a.checked_rem(b),
            Arithmetic::Divide => None,
        }
    }

    pub fn apply(&self, operator: Arithmetic, other: &Self) -> Computed {
        let integers = self.is_integer() && other.is_integer();
        if matches!(operator, Arithmetic::Div | Arithmetic::Mod) && !integers {
            return Err("needs integers");
        }
        if let (Self::Int(a), Self::Int(b)) = (self, other)
            && let Some(result) = Self::small(operator, *a, *b)
        {
            return Ok(result.into());
        }
        let has_exact = matches!(self, Self::Exact(_)) || matches!(other, Self::Exact(_));
        if (has_exact || (integers && operator != Arithmetic::Divide))
            && let (Some(a), Some(b)) = (self.to_exact(), other.to_exact())
        {
            let (result, is_exact) = a.apply(operator, &b).ok_or(BY_ZERO)?;
            return Ok(if is_exact { result.into() } else { result.to_real().into() });
        }
        self.apply_real(operator, other)
    }

    fn apply_real(&self, operator: Arithmetic, other: &Self) -> Computed {
        let (a, b) = (self.to_real(), other.to_real());
        let result = match operator {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            _ if b == 0.0 => return Err(BY_ZERO),
            _ => a / b,
        };
        let has =
            |width: Width| [self, other].iter().any(|number| matches!(number, Self::Real(_, own) if *own == width));
        match (has(Width::Bits64), has(Width::Bits32)) {
            (true, _) => Ok(Value::Real(result, Width::Bits64)),
            // The program rounds after each operation on floats, and a postcondition has to arrive at the same.
            (_, true) if !has(Width::Any) => Ok(Value::Real((result as f32).into(), Width::Bits32)),
            _ if a.is_finite() && b.is_finite() && result.is_finite() => Ok(result.into()),
            _ => Err("has no finite result"),
        }
    }

    pub fn negate(&self) -> Computed {
        match self {
            Self::Real(value, width) if value.is_finite() || *width != Width::Any => Ok(Value::Real(-value, *width)),
            _ => Self::Int(0).apply(Arithmetic::Subtract, self),
        }
    }

    pub fn is_negative(&self) -> bool {
        self.compare(&Self::Int(0)) == Some(Ordering::Less)
    }

    pub fn floor(&self) -> Computed {
        match self {
            Self::Int(value) => Ok((*value).into()),
            Self::Real(value, _) if FloatCore::abs(*value) < 9e18 => Ok((FloatCore::floor(*value) as i64).into()),
            _ => Ok(self.to_exact().ok_or("needs a finite number")?.floor().into()),
        }
    }

    /// Of two integers that are equally near, the larger.
    pub fn round(&self) -> Computed {
        match self {
            Self::Int(value) => Ok((*value).into()),
            Self::Real(value, _) if FloatCore::abs(*value) < 9e18 => {
                let below = FloatCore::floor(*value);
                Ok((below as i64 + i64::from(value - below >= 0.5)).into())
            }
            Self::Real(..) => self.floor(),
            Self::Exact(exact) => Ok(exact.round().into()),
        }
    }
}
