//! The seqwatch engine: spec text goes in, and events turn it into verdicts.
//!
//! A [`Program`] is compiled from [`Source`]s. A [`Linkage`] resolves its names against the types that the host
//! declares, and says what to watch. A [`Monitor`] is fed [`Event`]s, asks its [`Host`] for anything else, and gives a
//! [`Report`]. The crate has no I/O, clock, thread or global of its own.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod compile;
mod diagnostic;
mod event;
#[doc(hidden)]
pub mod explore;
#[doc(hidden)]
pub mod filter;
mod host;
mod limits;
mod link;
mod listing;
mod model;
mod monitor;
mod nearest;
mod ocl;
mod picture;
#[doc(hidden)]
pub mod playback;
mod program;
pub mod report;
mod source;
mod syntax;
pub mod trace;
mod types;

pub use event::{Call, Datum, Event, Object, ObjectId, PlaceId, Sender, ThreadId, Width};
pub use host::{Answer, Caution, Host, NoHost, Question};
pub use limits::Limits;
pub use link::{CallSites, Linkage, Plan, Reach, Receivers, Watch};
pub use monitor::{Monitor, Notice, ThreadMonitor};
pub use ocl::{Evaluation, evaluate};
pub use program::{Compiler, Includes, Program};
pub use report::Report;
pub use source::Source;
pub use types::{
    FieldDecl, FieldId, MethodDecl, MethodId, MethodKind, Origin, Outline, Shape, Survey, TypeDecl, TypeId, TypeKind,
    TypeRef, ValueKind, is_known_mutator,
};
