//! `seqwatch lsp`, spoken to as an editor does.

mod bad_input;
mod completion;
mod diagnostics;
pub mod editor;
mod last_run;
mod navigation;
#[cfg(target_os = "linux")]
mod neovim;

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use seqwatch_testkit::jdks;
use walkdir::WalkDir;

use crate::project::Project;

const CHECKOUT: &str = "docs/checkout.puml";
const CART: &str = "docs/cart.ocl";
const PROSE: [&str; 2] = ["dim `hands over the receipt`", "dim `the cart was a gift`"];

fn unbuilt() -> Project {
    Project::copy_of("cli/tests/lsp/shop")
}

fn files(project: &Project, folder: &str) -> Vec<PathBuf> {
    let all = WalkDir::new(project.path().join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    all.filter(|file| file.is_file()).collect()
}

fn compile(project: &Project) {
    jdks()[0].compile(files(project, "src/main"), &project.path().join("target/classes"), &[]);
}

/// Writes the classes of the shop as it is checked in.
fn build_into(project: &Project, folder: &str) {
    static CLASSES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
        let project = unbuilt();
        compile(&project);
        let read = |file: PathBuf| (file.file_name().unwrap().display().to_string(), fs::read(file).unwrap());
        files(&project, "target").into_iter().map(read).collect()
    });
    CLASSES.iter().for_each(|(name, bytes)| project.write(&format!("{folder}/shop/{name}"), bytes));
}

fn shop() -> Project {
    let project = unbuilt();
    build_into(&project, "target/classes");
    project
}

/// Each mark starts as the expected one does.
#[track_caller]
fn assert_marks(marks: &[String], expected: &[&str]) {
    let fit = marks.len() == expected.len() && marks.iter().zip(expected).all(|(mark, start)| mark.starts_with(start));
    assert!(fit, "{marks:#?}\nis not\n{expected:#?}");
}

fn problems(marks: Vec<String>) -> Vec<String> {
    marks.into_iter().filter(|mark| !mark.starts_with("dim")).collect()
}
