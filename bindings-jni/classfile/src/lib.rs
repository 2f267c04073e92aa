//! Reads Java class files and splices probes into them. It needs no JVM, and never panics on a malformed class.
//!
//! [`ClassFile::parse`] indexes the constant pool and reads the header, which is cheap enough for every class that a
//! JVM loads. [`splice`] asks a [`Chooser`] where probes go, and numbers each with the chooser's `site`. Class names
//! are in the JVM's internal form here: `java/util/Map$Entry`.
//!
//! [`ClassPath`] finds classes that are not loaded, and [`describe`] declares a class to the core.
//! [`compile_filter`] writes a class of its own for a method's contracts.
//!
//! # The probe protocol
//!
//! Probes are calls to these static methods of the probe class. A token is opaque, and may be null anywhere. `X` is
//! each of `int` (which also carries `boolean`, `byte`, `char` and `short`), `long`, `float`, `double` and `Object`.
//!
//! | Method | When |
//! |---|---|
//! | `Object enter(Object receiver, int site)` | On entry to a method. The receiver is null in static methods and constructors |
//! | `Object call(Object receiver, Object sender, int site)` | Before a call. The receiver is null for static methods and constructors. The sender is the caller's `this`: null in static methods and before `super(..)` |
//! | `Object arg(Object token, X value)` | Next, for each argument in order |
//! | `Object start(Object token)` | Next. Its result is the token of the probes below |
//! | `void returned(Object token)`, `void returned(X value, Object token)` | On return. A constructor's value is the new object |
//! | `void threw(Throwable thrown, Object token)` | On an exception, before any handler of the caller runs |
//! | `void delegating(Object token)` | In a probed constructor, just before `super(..)` or `this(..)` |
//! | `void delegated(Object self, Object token)` | Just after that call |
//! | `void left(Object iterator, int site)` | Before a `return` or `break` leaves a loop that [keeps its iterator](LoopCall) to itself. The site is that of its `hasNext()` |
//!
//! The JVM lets no handler span a constructor's `super(..)` or `this(..)` call, so when that call throws, `threw` is
//! not called for the constructor: `delegating` is the last that is heard of it.

#![forbid(unsafe_code)]

mod annotation;
mod class;
mod class_path;
mod code;
mod describe;
mod descriptor;
mod error;
mod filter;
mod handlers;
mod outline;
mod pool;
mod reader;
mod splice;
mod survey;
mod thrown;

pub use class::{ClassFile, Flags, Member};
pub use class_path::{ClassPath, CodeSource, Found, JdkImage, Memo, simple_name};
pub use describe::{
    Annotations, describe, describe_assignments, describe_field, describe_heading, describe_method, describe_name,
};
pub use error::Malformed;
pub use filter::{Body, Case, Field, Layout, Loaded, Located, Operand, Queries, Signature, compile_filter};
pub use handlers::{Catch, Handlers};
pub use splice::{CallSite, Chooser, Invoke, LoopCall, Method, Obstacle, Spliced, Unplaced, add_field, splice};
