//! Tells a class from a jar from one of the program's own, by where its loader says that it came from.

use jni::objects::JObject;
use seqwatch_core::Origin;

use crate::jvm::{Jvm, Result};

/// The fields that lead from a protection domain to the path of its URL. Reading them runs no code.
const TO_PATH: [(&str, &str); 3] =
    [("codesource", "Ljava/security/CodeSource;"), ("location", "Ljava/net/URL;"), ("file", "Ljava/lang/String;")];

/// In lower case, and empty if the loader did not say.
pub(super) struct Location(String);

pub(super) fn of(jvm: &mut Jvm<'_>, domain: &JObject<'_>) -> Result<Location> {
    jvm.scoped(0, |jvm| {
        let mut object = jvm.env.new_local_ref(domain)?;
        for (name, descriptor) in TO_PATH {
            if !object.is_null() {
                object = jvm.env.get_field(&object, name, descriptor)?.l()?;
            }
        }
        Ok(Location(if object.is_null() { String::new() } else { jvm.text(&object)?.to_lowercase() }))
    })
}

impl Location {
    pub fn origin(&self) -> Origin {
        // A jar inside a jar is `app.jar!/lib/a.jar!/`, and the application's classes there are `app.jar!/classes!/`.
        let path = self.0.trim_end_matches(['!', '/']);
        if path.ends_with(".jar") || path.ends_with(".zip") { Origin::Library } else { Origin::Program }
    }

    /// Whether `java Main.java` compiled the class.
    pub fn is_source(&self) -> bool {
        self.0.ends_with(".java")
    }
}
