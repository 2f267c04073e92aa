//! The side of seqwatch that has files. The command and the agent both stand on it, so they read and judge alike.
//!
//! In the order of a run: [`settings`] and [`Specs`] say what to check, [`class_path`] and [`project`] what it is
//! checked against. [`reports`] merges what the JVMs found, and [`replay`] what their traces show. [`baseline`] marks
//! what is known, [`outcome`] decides the exit status, and [`exports`] writes the report. Nothing here prints.

pub mod baseline;
pub mod cds;
pub mod class_path;
pub mod console;
pub mod exports;
pub mod files;
pub mod handover;
pub mod java_options;
pub mod java_source;
pub mod journal;
pub mod outcome;
pub mod outputs;
pub mod project;
pub mod replay;
pub mod reports;
pub mod settings;
pub mod source_names;
mod specs;
pub mod stack;
pub mod trace_files;
pub mod trace_input;

pub use specs::{Gathered, Specs, class_pattern, state_field};
