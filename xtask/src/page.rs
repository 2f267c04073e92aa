//! Builds, lints and tests the replay page, which the command carries if it is built with the feature `page`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::wasm::Profile;
use crate::{npm, shell};

const PAGE: &str = "bindings-wasm/page";

/// What turns the page on in a build of the whole workspace.
pub const FEATURE: [&str; 2] = ["--features", "seqwatch/page"];

/// Builds the page where the command's feature `page` looks for it, and gives that path.
pub fn build(optimised: bool) -> Result<PathBuf> {
    npm::build(if optimised { Profile::Release } else { Profile::Debug })?;
    bundle()
}

/// Checks the types, and leaves a page around the module that [`npm::lint`] built. That lints the page's files too.
pub fn lint() -> Result<()> {
    npm::tool("tsc", &["--project", "page"])?;
    bundle().map(drop)
}

fn bundle() -> Result<PathBuf> {
    let (fresh, page) = (shell::target().join("page"), shell::root().join(PAGE).join("dist/index.html"));
    npm::tool("vite", &["build", "page", "--logLevel=warn", "--emptyOutDir", "--outDir", &fresh.to_string_lossy()])?;
    // Cargo would build the command again for a file that is only newer.
    let html = fs::read(fresh.join("index.html"))?;
    if !fs::read(&page).is_ok_and(|old| old == html) {
        fs::create_dir_all(page.with_file_name(""))?;
        fs::write(&page, html)?;
    }
    Ok(page)
}

/// Tests the page in the debug build of the command, which must have the feature.
pub fn test() -> Result<()> {
    let files = fs::read_dir(Path::new(PAGE).join("test"))?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    let tests = files.iter().filter(|file| file.to_string_lossy().ends_with(".test.js"));
    let mut node = shell::command("node", &["--test", "--test-reporter=spec", "--test-concurrency=2"]);
    shell::run(node.args(tests).env("SEQWATCH", shell::target().join("debug/seqwatch")))
}

/// Everything that [`test`] needs, and then that.
pub fn test_alone() -> Result<()> {
    npm::lint()?;
    lint()?;
    shell::run(shell::cargo(&["build", "--locked"]).args(FEATURE))?;
    test()
}
