//! Java, the JDK and HotSpot. No other file of the core names their classes, but for the stored form of a trace.

use super::{Builtin, Platform};

/// Java on HotSpot, and the other languages of that machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Java;

impl Platform for Java {
    fn class(&self, builtin: Builtin) -> Option<&'static str> {
        Some(match builtin {
            Builtin::Object => "java.lang.Object",
            Builtin::String => "java.lang.String",
            Builtin::Character => "java.lang.Character",
            Builtin::Boolean => "java.lang.Boolean",
            Builtin::Byte => "java.lang.Byte",
            Builtin::Short => "java.lang.Short",
            Builtin::Integer => "java.lang.Integer",
            Builtin::Long => "java.lang.Long",
            Builtin::Float => "java.lang.Float",
            Builtin::Double => "java.lang.Double",
            Builtin::Number => "java.lang.Number",
            Builtin::CharSequence => "java.lang.CharSequence",
            Builtin::Throwable => "java.lang.Throwable",
            Builtin::Serializable => "java.io.Serializable",
            Builtin::Iterable => "java.lang.Iterable",
            Builtin::Collection => "java.util.Collection",
            Builtin::Interruption => "java.lang.InterruptedException",
            Builtin::List => "java.util.List",
        })
    }

    fn implicit_packages(&self) -> &'static [&'static str] {
        &["java.lang", "java.util"]
    }

    /// The JDK's exceptions. A claim to a name is made before its class is declared, so there is only the name to go by.
    fn needs_no_import(&self, class: &str) -> bool {
        ["java.", "javax.", "org."].iter().any(|root| class.starts_with(root))
            && (class.ends_with("Exception") || class.ends_with("Error"))
            && !class.contains('$')
    }

    fn is_ubiquitous(&self, class: &str) -> bool {
        class.strip_prefix("java.lang.").is_some_and(|name| !name.contains('.'))
    }

    fn has_intrinsics(&self, class: &str) -> bool {
        const CLASSES: &str = "Math StrictMath System Thread Class String StringBuilder StringBuffer Character Byte \
                               Short Integer Long Float Double Arrays";
        let name = class.trim_start_matches("java.lang.").trim_start_matches("java.util.");
        CLASSES.split(' ').any(|known| known == name)
    }

    fn may_scalars_implement(&self, interface: &str) -> bool {
        interface.starts_with("java.")
    }

    fn is_mutable_value(&self, class: &str) -> bool {
        let starts = ["java.util.concurrent.atomic.", "java.lang.StringBu", "java.util.BitSet", "java.util.Date"];
        starts.iter().any(|start| class.starts_with(start))
    }

    /// The collections' interfaces have no code, and the code of the atomics shows no store.
    fn is_mutator(&self, class: &str, method: &str) -> bool {
        const STARTS: [&str; 10] =
            ["add", "put", "remove", "retain", "poll", "offer", "compute", "drain", "getAnd", "compareAnd"];
        const NAMES: [&str; 10] =
            ["set", "setValue", "replace", "merge", "push", "pop", "take", "next", "previous", "clear"];
        class.starts_with("java.util.")
            && (NAMES.contains(&method) || method.ends_with("AndGet") || STARTS.iter().any(|it| method.starts_with(it)))
    }

    fn caches_result(&self, method: &str) -> bool {
        ["hashCode", "toString", "keySet", "values", "entrySet"].contains(&method)
    }

    fn only_peeks(&self, method: &str) -> bool {
        const OTHERS: [&str; 7] =
            ["equals", "toString", "getClass", "nextIndex", "previousIndex", "estimateSize", "characteristics"];
        method.starts_with("has") || method.starts_with("is") || OTHERS.contains(&method)
    }

    fn finishes_object(&self, method: &str) -> bool {
        method == "readResolve"
    }

    fn is_setter(&self, method: &str) -> bool {
        let property = ["set", "with"].iter().find_map(|prefix| method.strip_prefix(prefix));
        // Tools that rewrite entities begin the names of their own accessors with a sign.
        property.is_some_and(|name| !name.starts_with(char::is_lowercase))
            || method.starts_with(['$', '_'])
            || ["readObject", "readExternal"].contains(&method)
    }

    fn is_build(&self, class: &str, method: &str) -> bool {
        method == "build" && class.trim_end_matches("Impl").ends_with("Builder")
    }

    fn is_reflection(&self, frame: &str) -> bool {
        frame.starts_with("java.lang.reflect.") || frame.starts_with("jdk.internal.reflect.")
    }

    fn is_deserialization(&self, frame: &str) -> bool {
        frame.starts_with("java.io.ObjectInputStream.readObject")
    }

    fn class_around<'a>(&self, lambda: &'a str) -> Option<&'a str> {
        lambda.rsplit_once("$$Lambda").map(|(class, _)| class)
    }
}
