//! The seqwatch engine: spec text goes in, and events turn it into verdicts.
//!
//! A [`Program`] is compiled from [`Source`]s. A [`Linkage`] resolves its names against the types that the host
//! declares, and says what to watch. A [`Monitor`] is fed [`Event`]s, asks its [`Host`] for anything else, and gives a
//! [`Report`]. The engine has no I/O, thread or global of its own, and time is a number in an event.
//!
//! This crate is the API for hosts, and what it names keeps working in later releases. The crates beneath it are its
//! layers, and may change at any time.

#![forbid(unsafe_code)]

pub use base::event::{
    Call, CallId, Context, Datum, Event, Object, ObjectId, PlaceId, ScopeId, Sender, TaskId, ThreadId, Time, Width,
};
pub use base::host::{Answer, Caution, Dissection, Host, NoHost, Part, Question};
pub use base::limits::Limits;
pub use base::plan::{CallSites, Callee, Plan, Reach};
pub use base::platform::{Builtin, Java, Platform};
pub use base::source::{Includes, Source};
pub use base::table::{Outline, Survey};
pub use base::types::{
    FieldDecl, FieldId, MethodDecl, MethodId, MethodKind, Origin, Shape, TypeDecl, TypeId, TypeKind, TypeRef, ValueKind,
};
pub use compile::{Compiler, Program};
pub use engine::{Linkage, Monitor, NextDeadline, Receivers, ThreadMonitor, Watch};
pub use ocl::{Evaluation, evaluate};
pub use syntax::{is_plain_java, shown_files};
pub use trace;

pub use self::report::{Notice, Report};

/// The result of a run, as data, as JSON and as text. Fields are only ever added.
pub mod report {
    pub use ::report::{
        Absence, Binding, Blame, Cause, Closest, Code, Data, Diagnostic, Edit, Element, ElementKind, Fix, Identity,
        Location, Mode, Note, Notice, Occurrence, Owned, Owners, Project, Report, Severity, SpecKind, SpecReport,
        Style, Verdict, Violation,
    };
}

/// For a host that runs inside the program, and keeps the calls that could find nothing away from the monitor.
pub mod filter {
    pub use engine::{AtEntry, Audience, Postponement};
    pub use ocl::filter::{Filter, Formula, Function, Getter, Input, Op, Passed, Reading, Sort, Way};
}

/// For such a host, the tables by which it follows state machines and sequence diagrams itself.
pub mod tier {
    pub use engine::tier::{Borrower, CountsId, Cue, History, MachineStep, Node, Outcome, Path, PathStep, Tier};
    pub use engine::{Concerns, Lowering, Obstacle};
}

/// Has the tests compile and run the manual's Rust example.
#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct Embedding;
