//! What an editor shows of a spec. It is the compiler's and the linker's own reading, put at places in the text.
//!
//! A host compiles the file with those that it [depends on](Dependencies), and links that in an [`Analysis`]. The analysis
//! gives findings, and says what stands at a position. [`complete`] compiles the text again with a made-up name at the cursor,
//! and offers what the compiler would have taken in its place. [`Analysis::last_run`] finds a report's places in the text as it is now.

#![forbid(unsafe_code)]

mod analysis;
mod completion;
mod dependencies;
mod findings;
mod glossary;
mod names;
mod run;
mod sites;
mod spelling;
mod symbols;
mod text;

use std::collections::BTreeSet;
use std::sync::Arc;

use base::types::{MethodDecl, Origin, TypeDecl};
use compile::Program;
use engine::Linkage;

pub use analysis::{Analysis, Heading};
pub use completion::{Completions, Offer, OfferKind, complete};
pub use dependencies::Dependencies;
pub use findings::{Finding, Fix, Level};
pub use run::{Count, LastRun, Unchanged};
pub use symbols::{Destination, Hover, Member};
pub use text::{Lines, Position, Range};

/// The project's classes, as far as the host can tell without running anything. Qualified names are spelt as in [`TypeDecl::name`].
pub trait Classes {
    /// The program as it reads with these classes, and the simple names in it that are *out of reach*: the project has
    /// or uses such a class, and it is not at hand. Nothing is said of those.
    fn read(&self, program: Program) -> (Arc<Program>, BTreeSet<String>);

    /// Declares the classes that the specs name. It says whether it has tried every class that their patterns can mean.
    fn declare(&self, linkage: &Linkage, out_of_reach: &BTreeSet<String>) -> bool;

    /// Whether the project has been built.
    fn are_built(&self) -> bool;

    /// The names of the methods and fields that the class's source has gained since it was built.
    fn unbuilt_members(&self, class: &TypeDecl) -> Vec<String>;

    /// The class that a name means with these imports, and then its supertypes.
    fn lineage(&self, name: &str, imports: &[String]) -> Vec<Arc<TypeDecl>>;

    /// The classes whose simple name starts so, in either case. With a package, they are those in it and below it.
    fn starting_with(&self, package: Option<&str>, start: &str) -> Vec<(String, Origin)>;

    /// Whether a spec can name the class, which it cannot if the platform keeps that to itself.
    fn is_visible(&self, class: &str) -> bool;

    fn parameter_names(&self, class: &str, method: &MethodDecl) -> Option<Vec<String>>;
}
