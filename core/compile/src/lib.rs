//! Turns models into a [`Program`]: reads the notation in labels, compiles expressions, and numbers every name.

#![forbid(unsafe_code)]

pub mod activity;
mod assembly;
mod builder;
mod compiler;
pub mod contract;
mod digest;
pub mod directive;
pub mod duration;
mod element;
mod listing;
mod lookalike;
mod patterns;
mod program;
pub mod sequence;
mod signature;
mod spec;
pub mod state;
pub mod term;

pub(crate) use builder::{Builder, Provenance};

pub use compiler::{Compiler, Drawings};
pub use element::{Element, ElementId};
pub use program::{Compiled, Program};
pub use signature::Signature;
pub use spec::Spec;
