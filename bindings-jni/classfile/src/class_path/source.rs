//! The folder or jar that a loader says a class came from.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use seqwatch_core::Origin;

use super::jar::{Jar, path_of};

/// Where a build leaves the classes that it packs, seen from the folder of the jar: Maven's, and then Gradle's.
const BUILT: [&str; 5] =
    ["classes", "../classes/java/main", "../classes/kotlin/main", "../classes/groovy/main", "../classes/scala/main"];

/// Classes come in runs from one jar.
static LAST_JAR: Mutex<Option<(PathBuf, Jar)>> = Mutex::new(None);

/// The location of a `java.security.CodeSource`. It is empty if the loader did not say.
pub struct CodeSource(PathBuf);

impl CodeSource {
    /// From the path of its URL.
    pub fn new(url: &str) -> Self {
        // A jar inside a jar is `app.jar!/lib/a.jar!/`, and the application's classes there are `app.jar!/classes!/`.
        Self(path_of(url.trim_end_matches(['!', '/'])))
    }

    pub fn origin(&self, class: &str) -> Origin {
        if self.ends_in("jar") || self.ends_in("zip") { origin_in_jar(&self.0, class) } else { Origin::Program }
    }

    /// Whether `java Main.java` compiled the class.
    pub fn is_source(&self) -> bool {
        self.ends_in("java")
    }

    /// Whether the class is known to have no class file there, and so was made while the program ran.
    pub fn lacks(&self, class: &str) -> bool {
        if self.0.is_dir() {
            return !self.0.join(format!("{class}.class")).is_file();
        }
        let mut last = LAST_JAR.lock().unwrap_or_else(PoisonError::into_inner);
        if last.as_ref().is_none_or(|(path, _)| *path != self.0) {
            *last = Jar::open(&self.0, 0).ok().map(|jar| (self.0.clone(), jar));
        }
        self.0.as_os_str().is_empty() || last.as_mut().is_some_and(|(_, jar)| matches!(jar.find(class), Ok(None)))
    }

    fn ends_in(&self, extension: &str) -> bool {
        self.0.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }
}

/// Failsafe and Gradle put a project's jar on the class path in place of its class folder, which is still beside it.
pub(super) fn origin_in_jar(jar: &Path, class: &str) -> Origin {
    let is_built = BUILT.iter().any(|folder| jar.with_file_name(format!("{folder}/{class}.class")).is_file());
    if is_built { Origin::Program } else { Origin::Library }
}
