//! Tells a JVM that writes a class-data sharing archive. HotSpot refuses to start one that has a native agent, before
//! it loads the agent, so whoever starts the JVM must leave the agent out.

use std::path::Path;

use crate::java_options::{among, is_java, read, words};

pub const WHY_UNWATCHED: &str = "it writes a CDS archive, which a JVM cannot do with an agent";

const DUMPING: [&str; 7] = [
    "-Xshare:dump",
    "-XX:ArchiveClassesAtExit=",
    "-XX:+AutoCreateSharedArchive",
    "-XX:+RecordDynamicDumpInfo",
    "-XX:AOTMode=create",
    "-XX:AOTMode=record",
    "-XX:AOTCacheOutput=",
];

/// Whether a command does. It may be `java`, a tool of the JDK with `-J` options, or a shell that is given one such
/// command, as Surefire's is. `options` are the values of [`VARIABLES`](crate::java_options::VARIABLES),
/// and `folder` is where the command runs.
pub fn writes_archive(command: &[String], options: &[String], folder: &Path) -> bool {
    if let [_, flag, script] = command
        && flag == "-c"
    {
        // A script that starts anything else beside it must stay watched.
        let mut commands = script.split([';', '&', '|', '\n']).map(words);
        let is_work = |command: &Vec<String>| command.first().is_some_and(|program| program != "cd");
        return match (commands.find(is_work), commands.find(is_work)) {
            (Some(only), None) => writes_archive(&only, options, folder),
            _ => false,
        };
    }
    let Some((program, arguments)) = command.split_first() else { return false };
    let is_dumping = |option: &str| {
        let from_file = option.strip_prefix("-XX:VMOptionsFile=").map(|file| read(folder, file)).unwrap_or_default();
        from_file.iter().map(String::as_str).chain([option]).any(|it| DUMPING.iter().any(|flag| it.starts_with(flag)))
    };
    if !is_java(program) {
        return arguments.iter().filter_map(|word| word.strip_prefix("-J")).any(is_dumping);
    }
    let all = Vec::from_iter(options.iter().flat_map(|text| words(text)).chain(arguments.iter().cloned()));
    among(&all, folder).iter().any(|(_, option)| is_dumping(option))
}
