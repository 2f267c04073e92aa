//! The error for bytes that are not a well-formed class file.

use std::fmt;

/// What is wrong with a class file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed(pub(crate) &'static str);

pub(crate) type Result<T, E = Malformed> = std::result::Result<T, E>;

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "malformed class file: {}", self.0)
    }
}

impl std::error::Error for Malformed {}
