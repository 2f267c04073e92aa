//! A real editor, set up as the manual says.

use std::env;
use std::path::Path;
use std::process::Command;

use seqwatch_testkit::conda_environment;

use super::last_run::{SETTINGS, run_tests};
use super::{CHECKOUT, shop};
use crate::project::checkout;

#[test]
fn neovim_marks_mends_completes_and_goes_to_the_java() {
    let project = shop();
    project.write("seqwatch.toml", SETTINGS);
    run_tests(&project, "");
    let manual = std::fs::read_to_string(checkout().join("docs/editors.md")).unwrap();
    project.write("init.lua", manual.split("```lua\n").nth(1).unwrap().split("```").next().unwrap());
    let command = Path::new(env!("CARGO_BIN_EXE_seqwatch")).parent().unwrap().to_owned();
    let path = env::join_paths([command].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
    let mut neovim = Command::new(conda_environment("nvim", "0.12.2").join("bin/nvim"));
    neovim
        .args(["--headless", "-n", "-i", "NONE", "-u", "init.lua", CHECKOUT, "-S"])
        .arg(checkout().join("cli/tests/lsp/session.lua"));
    let outcome = project.finish(neovim.env("PATH", path).env("XDG_STATE_HOME", project.path().join(".state")));
    let seen = Vec::from_iter(outcome.exits(0).stdout.lines());
    let expected = [
        "violation at line 11, from Till.java",
        "dimmed: hands over the receipt",
        "count: not reached",
        "lens: 6 of 7 arrows checked · last run: violated, 2 checks",
        "error: totl",
        "mended: till -> cart : total() 😀",
        "offered: add close total",
        "went to: Ledger.java:10",
    ];
    assert_eq!(seen, expected, "{}", outcome.stderr);
}
