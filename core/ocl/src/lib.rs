//! OCL, the expression language of every kind of spec.
//!
//! What the `syntax` crate has parsed is compiled in a [`Scope`] (`compile`) to a `tree`, checked against types as they are
//! declared (`check`), and evaluated against a host (`eval`). What a member's name means on a type is worked out once
//! (`member`).

#![forbid(unsafe_code)]

mod by_class;
mod check;
mod compile;
mod deferred;
mod eval;
pub mod filter;
mod formula;
mod lookup;
mod lowered;
mod member;
mod operation;
mod renaming;
mod resolver;
mod scope;
mod standalone;

#[cfg(test)]
mod tests;
mod tree;
mod ty;
mod unit;
mod value;

pub use compile::{Definition, compile, compile_block, compile_condition, compile_type, define};
pub use deferred::Known;
pub use lookup::{Lookup, Named};

pub use eval::{Effect, Env, Explanation, Functions, Halt, show_plain};
pub use formula::{Inputs, Translator};
pub use lowered::{Answers, Lowered, Subject};
pub use operation::{Loop, Operation, Scalar, Universal};
pub use resolver::Resolver;
pub use unit::{Beneath, Library, Unit};

use self::unit::MemberSite;

pub use scope::{Scope, Slot};
pub use standalone::{Evaluation, evaluate, evaluate_in};
pub use syntax::expression::{Syntax, TypeSyntax, parse_clause, parse_expression, parse_statements, parse_type};
pub use tree::{Block, Defined, Expr};
pub use ty::Type;
pub use value::{CollectionKind, Fault, FaultKind, Value};
