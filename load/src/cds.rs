//! Tells a JVM that writes a class-data sharing archive. HotSpot refuses to start one that has a native agent, before
//! it loads the agent, so whoever starts the JVM must leave the agent out.

use std::fs;
use std::path::Path;

pub const WHY_UNWATCHED: &str = "it writes a CDS archive, which a JVM cannot do with an agent";

/// The variables from which a JVM takes options.
pub const VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

const DUMPING: [&str; 7] = [
    "-Xshare:dump",
    "-XX:ArchiveClassesAtExit=",
    "-XX:+AutoCreateSharedArchive",
    "-XX:+RecordDynamicDumpInfo",
    "-XX:AOTMode=create",
    "-XX:AOTMode=record",
    "-XX:AOTCacheOutput=",
];

/// The launcher's options whose value is the next word.
const WITH_VALUE: [&str; 14] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--add-opens",
    "--add-exports",
    "--add-reads",
    "--patch-module",
    "--limit-modules",
    "--source",
    "--enable-native-access",
];

pub fn is_java(program: &str) -> bool {
    Path::new(program).file_stem().is_some_and(|name| name == "java")
}

/// Whether a command does. It may be `java`, a tool of the JDK with `-J` options, or a shell that is given one such
/// command, as Surefire's is. `options` are the values of [`VARIABLES`], and `folder` is where the command runs.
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
    let expand = |word: String| word.strip_prefix('@').map_or_else(|| vec![word.clone()], |file| read(folder, file));
    let mut all = options.iter().flat_map(|text| words(text)).chain(arguments.iter().cloned()).flat_map(expand);
    // What follows the main class is the program's.
    while let Some(option) = all.next().filter(|word| word.starts_with('-')) {
        if is_dumping(&option) {
            return true;
        }
        if WITH_VALUE.contains(&&*option) {
            all.next();
        }
    }
    false
}

fn read(folder: &Path, file: &str) -> Vec<String> {
    // Reading a pipe would take its contents from the JVM.
    let text = Some(folder.join(file)).filter(|file| file.is_file()).and_then(|file| fs::read_to_string(file).ok());
    text.iter()
        .flat_map(|text| text.lines())
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(words)
        .collect()
}

/// Splits at spaces outside quotes, and drops the quotes.
fn words(text: &str) -> Vec<String> {
    let mut is_quoted = false;
    let parts = text.split(|c: char| {
        is_quoted ^= c == '"' || c == '\'';
        c.is_whitespace() && !is_quoted
    });
    parts.filter(|part| !part.is_empty()).map(|part| part.replace(['"', '\''], "")).collect()
}
