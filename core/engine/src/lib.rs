//! Runs a compiled program: links it to the types that a host declares, and checks each event against it.
//!
//! Each folder uses only those before it. `stepper` takes a machine from one configuration to the next. `link` works out,
//! once for each method and type of receiver, what each kind of spec has to do at a call. `frame` is what the four
//! monitors have in common, and `contract`, `sequence`, `state` and `activity` are the four. `monitor` takes an event
//! through them all. `tier` has a monitor rehearse calls, and gives hosts the results as tables.

#![forbid(unsafe_code)]

mod activity;
mod contract;
#[cfg(test)]
mod fixtures;
mod frame;
pub mod inspect;
mod link;
mod monitor;
mod sequence;
mod state;
pub mod stepper;
pub mod tier;

pub use frame::NextDeadline;
pub use link::contract::AtEntry;
pub use link::state::{Audience, Postponement};
pub use link::{Concerns, Declared, Linkage, Lowering, Obstacle, Receivers, Watch};
pub use monitor::{Monitor, ThreadMonitor, plain, snapshot};
