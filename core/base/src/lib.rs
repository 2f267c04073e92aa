//! What every layer of the core speaks of: spec text and places in it, the watched program's types and events, and the
//! host that answers for that program.

#![forbid(unsafe_code)]

pub mod code;
pub mod diagnostic;
pub mod event;
pub mod host;
pub mod limits;
pub mod memo;
pub mod names;
pub mod nearest;
pub mod plan;
pub mod platform;
pub mod problems;
pub mod source;
pub mod table;
pub mod types;
pub mod utf16;
