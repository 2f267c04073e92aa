//! A test that misuses an object on purpose has found no fault.

use seqwatch_testkit::{jdks, maven_jar};

use super::run_and_replay;

#[test]
fn a_misuse_is_expected_only_if_a_test_takes_its_exception() {
    let jars = [
        "org.junit.platform:junit-platform-console-standalone:1.13.4",
        "org.assertj:assertj-core:3.27.3",
        "org.testng:testng:7.10.2",
        "org.slf4j:slf4j-api:1.7.36",
        "com.beust:jcommander:1.82",
    ];
    let (project, path) = super::compiled("expected", &jars.map(maven_jar));
    let console = ["org.junit.platform.console.ConsoleLauncher", "execute", "-c", "Misuses", "-c", "Misuses$Old"];
    for jdk in jdks() {
        let options = ["-s", "pile.ocl", "-s", "jdk:protocols"];
        let outcome = run_and_replay(&project, jdk, &options, &[&["-cp", &path], &console[..]].concat());
        assert!(outcome.stdout.contains(" 6 tests successful"), "{}", outcome.stdout);
        outcome.exits(1).says("11 checks, 2 violations, 9 expected by a test").says(", 1 expected by a test");
        assert_eq!(outcome.violations("test"), ["Misuses.theCallReturns", "Misuses.theProgramSwallowsIt"]);
    }
    let testng = ["-cp", &path, "org.testng.TestNG", "-usedefaultlisteners", "false", "-testclass", "Misuses$Ng"];
    let outcome = project.run_java(&jdks()[0], &["-s", "pile.ocl", "--strict", "--on-violation", "throw"], &testng);
    assert_eq!(outcome.exits(0).report["specs"][0]["expected"], 1);
    project.write("never.ocl", "context Pile::pop() post: false\ncontext Pile inv: false");
    let named = project.run_java(&jdks()[0], &["-s", "never.ocl"], &testng);
    assert_eq!(named.exits(1).violations("test")[0], "Misuses$Ng.declares");
}
