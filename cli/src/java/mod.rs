//! Writing Java source, and compiling and running it, for the commands that generate tests.

mod names;
mod text;
mod tools;

pub use names::Header;
pub use text::{argument, class_name, comment, literal, quoted};
pub use tools::{Workshop, finish_within};
