//! The language server. [`ide`] says what a spec's text means, and this crate gives it files and an editor.
//!
//! [`server`] takes one message at a time. The [`workspace`] has the open [`documents`], and a snapshot of each
//! [`project`] that they lie in. A [`watcher`] thread makes the next snapshot after a build or a run, so typing never
//! waits for that. [`protocol`] puts the answers in the protocol's terms.
//!
//! Inside, a file's name is its canonical path. No build tool is started, and no class is loaded.

mod documents;
mod project;
mod protocol;
mod server;
mod settings;
mod transport;
mod view;
mod watcher;
mod workspace;

pub use server::serve;
