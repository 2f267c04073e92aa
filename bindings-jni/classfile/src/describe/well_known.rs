//! What is known about a Java class from its name.

use seqwatch_core::{Shape, ValueKind};

pub(super) fn value_kind(class: &str) -> ValueKind {
    match class.strip_prefix("java.lang.") {
        Some("Boolean") => ValueKind::Boolean,
        Some("Byte" | "Short" | "Integer" | "Long") => ValueKind::Integer,
        Some("Float" | "Double") => ValueKind::Real,
        Some("String" | "Character") => ValueKind::String,
        _ => ValueKind::Object,
    }
}

/// Subtypes take the shape of their nearest supertype with one.
pub(super) fn shape(class: &str) -> Option<Shape> {
    Some(match class {
        "java.lang.Iterable" | "java.util.List" => Shape::Sequence,
        "java.util.Set" => Shape::Set,
        "java.util.SortedSet" | "java.util.SequencedSet" | "java.util.LinkedHashSet" => Shape::OrderedSet,
        "java.util.Map" => Shape::Map,
        "java.util.Optional" | "java.util.OptionalInt" | "java.util.OptionalLong" | "java.util.OptionalDouble" => {
            Shape::Optional
        }
        "java.util.Iterator" | "java.util.Enumeration" | "java.util.Spliterator" => Shape::OneShot,
        "java.util.stream.BaseStream" | "java.nio.file.DirectoryStream" => Shape::OneShot,
        "java.math.BigInteger" | "java.math.BigDecimal" => Shape::Number,
        _ => return None,
    })
}

/// `Main$$Lambda$14/0x…` on JDK 17, and `Main$$Lambda/0x…` since 21.
pub(super) fn is_lambda(class: &str) -> bool {
    class.rsplit_once("$$Lambda").is_some_and(|(_, rest)| rest.is_empty() || rest.starts_with(['$', '.']))
}

/// The supertypes that generators give their proxies, whatever they name them. They also tell one that was
/// written to a class file during the build. Libraries that carry a copy of a generator move it to a package of their own.
pub(super) fn marks_proxies(supertype: &str) -> bool {
    const ENDINGS: [&str; 3] = ["cglib/proxy/Factory", "bytebuddy/MockAccess", "javassist/util/proxy/ProxyObject"];
    supertype == "java/lang/reflect/Proxy" || ENDINGS.iter().any(|ending| supertype.ends_with(ending))
}
