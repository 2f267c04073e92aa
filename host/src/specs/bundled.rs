//! The specs that come with seqwatch.

use seqwatch_core::Source;

macro_rules! bundled {
    ($set:literal, $file:literal) => {
        ($set, concat!("jdk:", $file), include_str!(concat!("../../../specs/jdk/", $file)))
    };
}

/// The name that `-s` takes, the file name that reports show, and the text.
const BUNDLED: &[(&str, &str, &str)] = &[
    bundled!("jdk:contracts", "contracts.ocl"),
    bundled!("jdk:protocols", "protocols/stale-iterator.puml"),
    bundled!("jdk:protocols", "protocols/stale-map-iterator.puml"),
    bundled!("jdk:protocols", "protocols/iterator-remove.puml"),
    bundled!("jdk:protocols", "protocols/file-stream.puml"),
    bundled!("jdk:protocols", "protocols/file-channel.puml"),
    bundled!("jdk:protocols", "protocols/file-walk.puml"),
    bundled!("jdk:protocols", "protocols/jdbc.puml"),
    bundled!("jdk:protocols", "protocols/executor.puml"),
    bundled!("jdk:protocols", "protocols/matcher.puml"),
];

/// The files that a name such as `jdk:contracts` stands for, or `None` if it is not that kind of name. `jdk` is all.
pub(crate) fn named(name: &str) -> Option<Result<Vec<Source>, String>> {
    if name != "jdk" && !name.starts_with("jdk:") {
        return None;
    }
    let chosen = BUNDLED.iter().filter(|(set, ..)| name == "jdk" || name == *set);
    let sources: Vec<Source> = chosen.map(|&(_, file, text)| Source::new(file, text)).collect();
    if sources.is_empty() {
        let mut sets: Vec<&str> = BUNDLED.iter().map(|&(set, ..)| set).collect();
        sets.dedup();
        return Some(Err(format!("there are no bundled specs `{name}`; there are {}", sets.join(", "))));
    }
    Some(Ok(sources))
}
