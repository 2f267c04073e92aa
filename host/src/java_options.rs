//! Reads the options of a `java` command.

use std::fs;
use std::path::Path;

/// The variables from which a JVM takes options.
pub const VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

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

/// The JVM's options among the arguments of `java`, each with the position of the argument that is or holds it.
/// `folder` is where the command runs.
pub(crate) fn among(arguments: &[String], folder: &Path) -> Vec<(usize, String)> {
    let expand = |word: &String| word.strip_prefix('@').map_or_else(|| vec![word.clone()], |file| read(folder, file));
    let mut all = arguments.iter().enumerate().flat_map(|(at, word)| expand(word).into_iter().map(move |it| (at, it)));
    let mut options = Vec::new();
    // What follows the main class is the program's.
    while let Some((at, option)) = all.next().filter(|(_, it)| it.starts_with('-') && !it.starts_with("--module=")) {
        if WITH_VALUE.contains(&&*option) {
            all.next();
        }
        options.push((at, option));
    }
    options
}

pub(crate) fn read(folder: &Path, file: &str) -> Vec<String> {
    // Reading a pipe would take its contents from the JVM.
    let text = Some(folder.join(file)).filter(|file| file.is_file()).and_then(|file| fs::read_to_string(file).ok());
    text.iter()
        .flat_map(|text| text.lines())
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(words)
        .collect()
}

/// Splits at spaces outside quotes, and drops the quotes.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut is_quoted = false;
    let parts = text.split(|c: char| {
        is_quoted ^= c == '"' || c == '\'';
        c.is_whitespace() && !is_quoted
    });
    parts.filter(|part| !part.is_empty()).map(|part| part.replace(['"', '\''], "")).collect()
}
