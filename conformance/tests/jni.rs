//! Runs `Conformance.java` on the agent, built with its entry point for tests.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use seqwatch_conformance::{Case, cases, check_all};
use seqwatch_testkit::{jdks, stdout_of};

fn build_agent() -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("");
    let build = ["build", "--package", "seqwatch-agent", "--features", "conformance", "--target-dir"];
    stdout_of(Command::new(env!("CARGO")).args(build).arg(&target));
    target.join(format!("debug/{DLL_PREFIX}seqwatch_agent{DLL_SUFFIX}"))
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
