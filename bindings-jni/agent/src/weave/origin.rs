//! Reads where a class's loader says that it came from.

use jni::objects::JObject;
use seqwatch_classfile::CodeSource;

use crate::jvm::{Jvm, Result};

/// The fields that lead from a protection domain to the path of its URL. Reading them runs no code.
const TO_PATH: [(&str, &str); 3] =
    [("codesource", "Ljava/security/CodeSource;"), ("location", "Ljava/net/URL;"), ("file", "Ljava/lang/String;")];

pub(super) fn of(jvm: &mut Jvm<'_>, domain: &JObject<'_>) -> Result<CodeSource> {
    jvm.scoped(0, |jvm| {
        let mut object = jvm.env.new_local_ref(domain)?;
        for (name, descriptor) in TO_PATH {
            if !object.is_null() {
                object = jvm.env.get_field(&object, name, descriptor)?.l()?;
            }
        }
        Ok(CodeSource::new(&if object.is_null() { String::new() } else { jvm.text(&object)? }))
    })
}
