//! Tells a class from a jar from one of the program's own, by where its loader says that it came from.

use jni::objects::JObject;
use seqwatch_core::Origin;

use crate::jvm::{Jvm, Result};

/// The fields that lead from a protection domain to the path of its URL. Reading them runs no code.
const TO_PATH: [(&str, &str); 3] =
    [("codesource", "Ljava/security/CodeSource;"), ("location", "Ljava/net/URL;"), ("file", "Ljava/lang/String;")];

pub(super) fn of(jvm: &mut Jvm<'_>, domain: &JObject<'_>) -> Result<Origin> {
    jvm.scoped(0, |jvm| {
        let mut object = jvm.env.new_local_ref(domain)?;
        for (name, descriptor) in TO_PATH {
            if !object.is_null() {
                object = jvm.env.get_field(&object, name, descriptor)?.l()?;
            }
        }
        let path = if object.is_null() { String::new() } else { jvm.text(&object)?.to_lowercase() };
        // A jar inside a jar is `app.jar!/lib/a.jar!/`, and the application's classes there are `app.jar!/classes!/`.
        let path = path.trim_end_matches(['!', '/']);
        Ok(if path.ends_with(".jar") || path.ends_with(".zip") { Origin::Library } else { Origin::Program })
    })
}
