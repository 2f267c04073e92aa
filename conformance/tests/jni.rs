//! Runs `Conformance.java` on the agent, built with its entry point for tests.

#![cfg(test)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use seqwatch_conformance::{Case, cases, check_all};
use seqwatch_testkit::{jdks, stdout_of};
use serde_json::Value;

/// It builds in a folder of its own. Cargo gives a `cdylib` one file name whatever its features, so in the workspace's
/// folder this library would replace the one that the command carries.
fn build_agent() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("conformance-agent");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--package=seqwatch-agent", "--features=conformance", "--locked"]);
    let messages = stdout_of(cargo.args(["--message-format=json-render-diagnostics", "--target-dir"]).arg(folder));
    let mut messages = messages.lines().map(|line| serde_json::from_str::<Value>(line).expect("JSON"));
    let agent = messages.rfind(|message| message["target"]["name"] == "seqwatch_agent").expect("the agent");
    agent["filenames"][0].as_str().expect("its file").into()
}

fn option(name: &str, path: &Path) -> String {
    format!("{name}={}", path.display().to_string().replace('%', "%25").replace(',', "%2C"))
}

#[test]
fn every_case_gives_its_expected_report() {
    let agent = build_agent();
    for jdk in jdks() {
        let folder = tempfile::tempdir().unwrap();
        let report = |case: &Case| folder.path().join(case.name.replace(['/', '\\'], "+"));
        let mut java = jdk.tool("java");
        java.arg("-Xcheck:jni").arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/Conformance.java")).arg(&agent);
        for case in cases() {
            let mut options = vec![option("base", case.trace.parent().unwrap()), option("json", &report(&case))];
            options.extend(case.specs.iter().map(|spec| option("spec", spec.file_name().unwrap().as_ref())));
            java.arg(options.join(",")).arg(&case.trace).arg(report(&case));
        }
        assert_eq!(stdout_of(&mut java), "", "-Xcheck:jni has found fault");
        check_all(|case| fs::read_to_string(report(case)).map_err(|error| error.to_string()));
    }
}
