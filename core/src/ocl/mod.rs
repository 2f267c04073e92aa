//! OCL, the expression language of every kind of spec.
//!
//! Text is parsed (`syntax`), compiled in a [`Scope`] (`compile`) to a `tree`, checked against types as they are
//! declared (`check`), and evaluated against a host (`eval`). What a member's name means on a type is worked out once
//! (`member`).

mod by_class;
mod check;
mod compile;
mod eval;
mod formula;
mod member;
mod operation;
mod scope;
mod standalone;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod ty;
mod value;

pub(crate) use check::{Known, link};
pub(crate) use compile::{Definition, compile, compile_block, compile_condition, define};
pub use eval::Dissection;
pub(crate) use eval::{Effect, Env, Explanation, Functions, Halt, show_plain};
pub(crate) use formula::{Inputs, Translator};
pub(crate) use member::Members;
pub(crate) use scope::{Scope, Slot};
pub use standalone::{Evaluation, evaluate};
pub(crate) use syntax::{Parser, Syntax, Token, TokenKind, TypeSyntax, parse_expression, parse_statements, parse_type};
pub(crate) use tree::{Block, Defined, Expr};
pub(crate) use ty::{Type, compile_type};
pub(crate) use value::{CollectionKind, Fault, FaultKind, Value};
