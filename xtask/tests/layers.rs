//! Holds the source to the invariants of `docs/architecture.md` that the compiler does not keep.

#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use walkdir::WalkDir;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn core_crates() -> Vec<PathBuf> {
    let folders = fs::read_dir(root().join("core")).unwrap().map(|entry| entry.unwrap().path().join("src"));
    let found = Vec::from_iter(folders.filter(|source| source.is_dir()));
    assert!(found.len() > 5, "{found:?}");
    found
}

/// Each file's path from the folder and its code, without comments and tests.
fn code(folder: &Path) -> Vec<(String, String)> {
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let files = WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    let named = files.map(|file| (file.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/"), file));
    let sources = named.filter(|(name, _)| name.ends_with(".rs") && !name.contains("tests") && name != "fixtures.rs");
    let read = |file| fs::read_to_string(file).unwrap().split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
    sources.map(|(name, file)| (name, comment.replace_all(&read(file), "").into())).collect()
}

/// The first names of the paths that follow a prefix such as `crate::`.
fn names_after(prefix: &str, code: &str) -> Vec<String> {
    let paths = Regex::new(&format!(r"(?:^|[^\w:]){prefix}(\w+|\{{[^;]*)")).unwrap();
    let first = Regex::new(r"[{,]\s*(\w+)(::\{[^}]*\})?").unwrap();
    let names = |path: &str| match path.starts_with('{') {
        true => first.captures_iter(path).map(|found| found[1].to_owned()).collect(),
        false => vec![path.to_owned()],
    };
    paths.captures_iter(code).flat_map(|found| names(&found[1])).collect()
}

/// By a crate's top module, the others that it uses. What `lib.rs` itself defines counts as the module `lib`.
fn imports(files: &[(String, String)]) -> BTreeMap<String, BTreeSet<String>> {
    let module = |file: &str| file.split(['/', '.']).next().unwrap().to_owned();
    let modules = BTreeSet::from_iter(files.iter().map(|(file, _)| module(file)));
    let export = Regex::new(r"pub(?:\(crate\))? use (\w+)::([^;]*);").unwrap();
    let lib = &files.iter().find(|(file, _)| file == "lib.rs").unwrap().1;
    let home = |name: String| {
        let has_it = |list: &str| list.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        let exporter = export.captures_iter(lib).find(|found| has_it(&found[2])).map(|found| found[1].to_owned());
        if modules.contains(&name) { name } else { exporter.unwrap_or("lib".into()) }
    };
    let mut graph = BTreeMap::<_, BTreeSet<_>>::new();
    for (file, code) in files {
        let depth = file.trim_end_matches("/mod.rs").split('/').count();
        let mut used = [names_after("crate::", code), names_after(&"super::".repeat(depth), code)].concat();
        if file == "lib.rs" {
            let own = export.replace_all(code, "");
            used.extend(modules.iter().filter(|name| own.contains(&format!("{name}::"))).cloned());
        }
        graph.entry(module(file)).or_default().extend(used.into_iter().map(home).filter(|used| *used != module(file)));
    }
    graph
}

/// A shortest way from a module back to itself.
fn cycle(start: &str, graph: &BTreeMap<String, BTreeSet<String>>) -> Option<String> {
    let (mut ways, mut seen, mut next) = (vec![vec![start]], BTreeSet::new(), 0);
    while let Some(way) = ways.get(next).cloned() {
        next += 1;
        for used in graph.get(way[way.len() - 1]).into_iter().flatten().filter(|used| seen.insert(used.as_str())) {
            if used == start {
                return Some(way.join(" -> ") + " -> " + start);
            }
            ways.push([&way[..], &[used.as_str()]].concat());
        }
    }
    None
}

fn cycles(files: &[(String, String)]) -> Vec<String> {
    let folders = BTreeSet::from_iter(files.iter().filter_map(|(file, _)| Some(file.split_once('/')?.0)));
    let graph = imports(files);
    folders.into_iter().filter_map(|folder| cycle(folder, &graph)).collect()
}

#[test]
fn no_folder_is_part_of_an_import_cycle() {
    let crates = core_crates()
        .into_iter()
        .chain(["bindings-jni/agent/src", "host/src", "lsp/src"].map(|path| root().join(path)));
    let found = crates.flat_map(|folder| cycles(&code(&folder)).into_iter().map(move |it| (folder.clone(), it)));
    assert_eq!(Vec::from_iter(found), []);
}

#[test]
fn a_cycle_through_an_export_is_seen() {
    let files =
        [("lib.rs", "pub use top::Top;"), ("top.rs", "use crate::{low::{A, B}};"), ("low/mod.rs", "use super::Top;")];
    assert_eq!(cycles(&files.map(|(file, code)| (file.into(), code.into()))), ["low -> top -> low"]);
}

/// The places in the core, outside the files that are allowed it, where the code fits the pattern.
fn uses_of(pattern: &str, allowed: &[&str]) -> Vec<String> {
    let (pattern, mut found) = (Regex::new(pattern).unwrap(), Vec::new());
    for folder in core_crates() {
        let name = folder.parent().unwrap().file_name().unwrap().to_string_lossy().into_owned();
        for (file, code) in code(&folder).into_iter().map(|(file, code)| (format!("{name}/{file}"), code)) {
            let matches = pattern.find_iter(&code).filter(|_| !allowed.contains(&&*file));
            found.extend(matches.map(|it| format!("{file}: {}", it.as_str())));
        }
    }
    found
}

#[test]
fn the_core_has_no_io_clock_thread_or_global() {
    let outside = r"std::(\{[^;]*)?\b(fs|io|net|env|process|thread|os)\b|Instant|SystemTime|thread_local|\be?print(ln)?!|(?m)^\s*(pub )?static ";
    assert_eq!(uses_of(outside, &[]), [""; 0]);
    assert_eq!(uses_of("std::time|try_lock_for", &["engine/sequence/tasks.rs", "trace/recorder/claims.rs"]), [""; 0]);
}

#[test]
fn only_the_platform_names_the_classes_of_java() {
    // JSON Lines gives the names of Java's types a default kind, which is part of the released format.
    let allowed = ["base/platform/java.rs", "trace/json/signature.rs"];
    assert_eq!(uses_of(r#""(java|javax|jdk|sun)\.\w[^"]*"|"\w+Exception"|"readResolve""#, &allowed), [""; 0]);
}

#[test]
fn nothing_is_hidden_from_the_docs() {
    assert_eq!(uses_of(r"doc\(hidden\)", &[]), [""; 0]);
}
