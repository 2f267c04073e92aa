//! Searches a folder for the files that may hold specs.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

use seqwatch_core::Program;
use walkdir::{DirEntry, WalkDir};

/// Folders that hold build output or other people's files, wherever they are.
const PASSED_OVER: [&str; 4] = ["node_modules", "target", "_build", "_site"];

const GRADLE: [&str; 4] = ["../build.gradle", "../build.gradle.kts", "../settings.gradle", "../settings.gradle.kts"];

/// Names that people also give to folders of their own, each with the paths that show a tool to have made it.
const OUTPUT: [(&str, &[&str]); 6] = [
    ("build", &GRADLE),
    // Ant, a Gradle module with no script of its own, Sphinx, and Docusaurus.
    ("build", &["../build.xml", "classes", "../source/conf.py", "../conf.py", "../docusaurus.config.js"]),
    // IntelliJ IDEA
    ("out", &["production", "../.idea"]),
    // Eclipse
    ("bin", &["../.classpath"]),
    ("site", &["../mkdocs.yml", "../mkdocs.yaml"]),
    ("venv", &["pyvenv.cfg"]),
];

/// The paths from `root`, by name. What only a link leads to comes last, so a file goes by its real path if it can.
pub fn files(root: &Path) -> io::Result<Vec<PathBuf>> {
    let real_root = root.canonicalize()?;
    let (mut files, mut entered) = (Vec::new(), HashSet::new());
    let mut folders = VecDeque::from([(PathBuf::new(), real_root.clone())]);
    while let Some((named, real)) = folders.pop_front() {
        // The walk follows no link, so its paths are real ones and each folder has only one.
        let mut is_new = |entry: &DirEntry| !entry.file_type().is_dir() || entered.insert(entry.path().to_owned());
        let walk = WalkDir::new(&real).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| is_searched(entry) && is_new(entry)) {
            let entry = entry?;
            let path = named.join(entry.path().strip_prefix(&real).unwrap_or(entry.path()));
            if entry.path_is_symlink() && entry.path().is_dir() {
                let linked = entry.path().canonicalize()?;
                // A link to a folder round the root is a loop, and would bring in all that lies beside the root.
                if !real_root.starts_with(&linked) {
                    folders.push_back((path, linked));
                }
            } else if has_extension(&path) && entry.path().is_file() {
                files.push(path);
            }
        }
    }
    Ok(files)
}

fn has_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    Program::EXTENSIONS.iter().chain(&["java"]).any(|known| extension.eq_ignore_ascii_case(known))
}

fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || !(name.starts_with('.') || (!entry.file_type().is_file() && is_output(entry, &name)))
}

fn is_output(entry: &DirEntry, name: &str) -> bool {
    let path = entry.path();
    let exists = |sign: &&str| match sign.strip_prefix("../") {
        Some(beside) => path.with_file_name(beside).exists(),
        None => path.join(sign).exists(),
    };
    (PASSED_OVER.contains(&name) && !(name == "target" && is_package(path)))
        || OUTPUT.iter().any(|(known, signs)| *known == name && signs.iter().any(exists))
        || (name.starts_with("bazel-") && entry.path_is_symlink())
}

/// Whether the folder lies below one such as `src/main/java`, and is no Maven module's output.
fn is_package(folder: &Path) -> bool {
    let is_source_root = |above: &Path| {
        above.ends_with("java") && above.ancestors().nth(2).is_some_and(|sources| sources.ends_with("src"))
    };
    folder.ancestors().any(is_source_root) && !folder.with_file_name("pom.xml").exists()
}
