//! Exact numbers of any size, so that integers never wrap and sums of money never round.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigInt;
use num_traits::{Pow, Signed, ToPrimitive, Zero};

use crate::operation::Arithmetic;

/// A quotient is worked out to this many more places than its operands have.
const QUOTIENT_PLACES: u32 = 40;

/// `digits` × 10^-`scale`. It is an integer if it has no places.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decimal {
    digits: BigInt,
    scale: u32,
}

impl Decimal {
    pub const MAX_DIGITS: usize = syntax::expression::MAX_DIGITS;

    /// Reads `-12`, `1.50` or `1.5E+3`.
    pub fn parse(text: &str) -> Option<Self> {
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let scale = (fraction.len() as i64).checked_sub(exponent.parse().ok()?)?;
        if number.len() > Self::MAX_DIGITS || scale.unsigned_abs() > Self::MAX_DIGITS as u64 || number.contains('_') {
            return None;
        }
        let digits: BigInt = format!("{whole}{fraction}").parse().ok()?;
        Some(Self { digits: digits * power_of_ten((-scale).max(0) as u32), scale: scale.max(0) as u32 })
    }

    /// The shortest decimal that reads back as this real, which is what its author wrote.
    pub fn from_real(real: f64) -> Option<Self> {
        let exact = Self::parse(&format!("{real:e}"))?;
        let scale = exact.scale.max(1);
        Some(Self { digits: exact.at_scale(scale), scale })
    }

    pub fn is_integer(&self) -> bool {
        self.scale == 0
    }

    pub fn is_negative(&self) -> bool {
        self.digits.is_negative()
    }

    /// About how many machine words it takes to work with.
    pub fn words(&self) -> usize {
        1 + self.digits.bits() as usize / 64 + self.scale as usize / 16
    }

    pub fn to_i64(&self) -> Option<i64> {
        self.digits.to_i64().filter(|_| self.is_integer())
    }

    pub fn to_real(&self) -> f64 {
        format!("{}e-{}", self.digits, self.scale).parse().unwrap_or(f64::NAN)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let scale = self.scale.max(other.scale);
        self.at_scale(scale).cmp(&other.at_scale(scale))
    }

    pub fn floor(&self) -> Self {
        let unit = power_of_ten(self.scale);
        let below = self.is_negative() && !(&self.digits % &unit).is_zero();
        Self { digits: &self.digits / unit - u8::from(below), scale: 0 }
    }

    pub fn round(&self) -> Self {
        Self { digits: &self.digits + power_of_ten(self.scale) / 2, scale: self.scale }.floor()
    }

    /// The result, and whether it is exact. There is none for a division by zero.
    pub fn apply(&self, operator: Arithmetic, other: &Self) -> Option<(Self, bool)> {
        let scale = self.scale.max(other.scale);
        let (left, right) = (self.at_scale(scale), other.at_scale(scale));
        let (digits, scale) = match operator {
            Arithmetic::Add => (left + right, scale),
            Arithmetic::Subtract => (left - right, scale),
            Arithmetic::Multiply => (&self.digits * &other.digits, self.scale + other.scale),
            _ if right.is_zero() => return None,
            Arithmetic::Div => (left / right, 0),
            Arithmetic::Mod => (left % right, scale),
            Arithmetic::Divide => {
                let scale = QUOTIENT_PLACES + (right.bits() / 3) as u32;
                let left = left * power_of_ten(scale);
                return Some((Self { digits: &left / &right, scale }.trimmed(), (left % right).is_zero()));
            }
        };
        Some((Self { digits, scale }, true))
    }

    /// Without zeros at the end, but still a real.
    fn trimmed(self) -> Self {
        let text = self.digits.to_string();
        let zeros =
            if self.digits.is_zero() { u32::MAX } else { (text.len() - text.trim_end_matches('0').len()) as u32 };
        let dropped = zeros.min(self.scale - 1);
        Self { digits: self.digits / power_of_ten(dropped), scale: self.scale - dropped }
    }

    fn at_scale(&self, scale: u32) -> BigInt {
        &self.digits * power_of_ten(scale - self.scale)
    }
}

fn power_of_ten(exponent: u32) -> BigInt {
    Pow::pow(BigInt::from(10), exponent)
}

impl From<i64> for Decimal {
    fn from(value: i64) -> Self {
        Self { digits: value.into(), scale: 0 }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, scale) = (self.digits.magnitude().to_string(), self.scale as usize);
        let digits = "0".repeat((scale + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        let (sign, point) = (if self.is_negative() { "-" } else { "" }, if scale > 0 { "." } else { "" });
        write!(f, "{sign}{whole}{point}{fraction}")
    }
}
