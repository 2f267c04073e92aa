//! Runs a compiled program: links it to the types that a host declares, and checks each event against it.

#![forbid(unsafe_code)]

#[cfg(test)]
mod fixtures;
pub mod inspect;
mod link;
mod monitor;

pub use link::{Declared, Linkage, Receivers, Watch};
pub use monitor::state::{Audience, Postponement, stepper};
pub use monitor::{Monitor, ThreadMonitor, glance};
