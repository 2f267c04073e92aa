//! The Maven and Gradle plug-ins, as `docs/plugins.md` sets them up.

use std::fs;

use seqwatch_testkit::{Jdk, jdks};
use serde_json::Value;

use super::gradle::Build;
use super::repository::{maven_options, mvn, set_up};
use super::{QUICK, assert_all_modules_checked, mend, shop};
use crate::lsp::editor::Editor;
use crate::project::{Outcome, Project};

const SETTINGS: &str = "specs = [\"specs\"]\njson = \"report.json\"\nstrict = true\n";
/// Only the second module exercises it.
const TILL: &str = "context Till inv: true\n";
const STALE: &str = "@startuml\n[-> Till : checkout(..)\nTill -> Cart : sum()\n@enduml\n";

#[track_caller]
fn shows<'a>(outcome: &'a Outcome, status: i32, text: &str) -> &'a Outcome {
    let said = format!("{}{}", outcome.stdout, outcome.stderr);
    assert!(said.contains(text), "no `{text}` in\n{said}");
    outcome.exits(status)
}

#[track_caller]
fn assert_both_modules_merged(project: &Project) {
    let report: Value = serde_json::from_str(&project.read("report.json")).unwrap();
    let tests = Vec::from_iter(report["violations"].as_array().unwrap().iter().map(|it| it["test"].as_str().unwrap()));
    assert_eq!(tests, ["shop.GiftTest.addsAGift", "shop.TillTest.takesOffADiscount"]);
    assert_eq!(report["specs"][0]["checks"], 4);
}

/// With only what the build has left in its own folders.
fn assert_editor_has_run_and_libraries(project: &Project) {
    let report = project.read("report.json");
    fs::remove_file(project.path().join("report.json")).unwrap();
    let mut editor = Editor::start(project);
    let marks = editor.open("specs/cart.ocl").join("\n");
    assert!(marks.contains("shop.GiftTest.addsAGift") && marks.contains("shop.TillTest.takesOffADiscount"), "{marks}");
    let marks = editor.write("specs/library.ocl", "context org::junit::Assert::fial() pre: true");
    assert!(marks[0].starts_with("error `fial`"), "{marks:?}");
    editor.finish();
    project.write("report.json", report);
}

fn maven_shop() -> Project {
    let project = shop();
    let [repository, plugin] = &set_up("plugins.md", "xml")[..] else { panic!("two blocks of XML") };
    project.edit("pom.xml", "<plugins>", &format!("<plugins>{plugin}"));
    project.edit("pom.xml", "<build>", &format!("{repository}<build>"));
    project.write(".git/HEAD", "");
    project
}

/// One module has plain JUnit 4, which the dependency cannot reach, and one test needs the POM's own `argLine`.
fn maven(jdk: &Jdk) {
    let project = maven_shop();
    let build = |arguments: &[&str]| mvn(&project, jdk, arguments);
    shows(&build(&["test"]), 1, "seqwatch checked nothing: error: there is no seqwatch.toml");
    project.write("seqwatch.toml", SETTINGS);
    shows(&build(&["test", "-DforkCount=2", "-T2"]), 1, "BUILD FAILURE");
    assert_both_modules_merged(&project);
    assert_editor_has_run_and_libraries(&project);

    project.write("specs/till.ocl", TILL);
    shows(&build(&["seqwatch:adopt", "-Dseqwatch.write"]), 0, "wrote seqwatch.toml and seqwatch-baseline.json");
    shows(&build(&["test", "-pl", "cart"]), 0, "only some tests ran");
    shows(&build(&["test", "-f", "cart"]), 0, "only some tests ran");
    project.write("specs/idle.ocl", "context java::util::BitSet::flip(index : Integer) pre: index > 0\n");
    shows(&build(&["test"]), 1, "--strict allows no unexercised spec (BitSet::flip)");
}

fn maven_in_depth(jdk: &Jdk) {
    let project = maven_shop();
    let build = |arguments: &[&str]| mvn(&project, jdk, arguments);
    project.write("seqwatch.toml", "specs = [\"specs\"]\njson = \"report.json\"\nrecord = \"run.trace\"\n");
    shows(&build(&["test-compile", "surefire:test"]), 1, "1 spec: 1 violated");
    assert_all_modules_checked(&project.seqwatch(&["check", "run.trace"]));
    shows(&build(&["test", "test", "-pl", "cart"]), 1, "1 spec: 1 violated");
    // So many options go through a file.
    let skips = Vec::from_iter((0..200).map(|number| format!("\"no such diagram {number}\""))).join(", ");
    project.write("cart/seqwatch.toml", format!("specs = [\"../specs\"]\nskip = [{skips}]\n"));
    shows(&build(&["test", "-f", "cart"]), 1, "1 spec: 1 violated");
    assert!(project.path().join("cart/target/seqwatch-reports/test-default-test/jvm-options").exists());
    fs::remove_file(project.path().join("cart/seqwatch.toml")).unwrap();
    assert!(!build(&["test", "-DskipTests"]).exits(0).stdout.contains("1 spec"));
    shows(&build(&["test", "-DforkCount=0"]), 1, "set forkCount to 1");
    build(&["test", "-Dseqwatch.skip"]).exits(0);
    shows(&build(&["test", "-Dtest=None", "-Dsurefire.failIfNoSpecifiedTests=false"]), 0, "1 unexercised");

    // The first module is not installed with its violation.
    let plugins = "<plugin><artifactId>maven-jar-plugin</artifactId><version>3.4.2</version></plugin>
        <plugin><artifactId>maven-install-plugin</artifactId><version>3.1.4</version></plugin>
        <plugin><artifactId>maven-failsafe-plugin</artifactId><version>3.5.3</version>
        <executions><execution><goals><goal>integration-test</goal></goals></execution></executions></plugin></plugins>";
    let pom = project.read("pom.xml");
    project.edit("pom.xml", "</plugins>", plugins);
    shows(&build(&["install"]), 1, "on project cart: seqwatch: 1 spec: 1 violated");
    assert!(!project.path().join(".local/shop/cart").exists());
    project.write("cart/seqwatch.toml", SETTINGS.replace("[\"", "[\"../"));
    shows(&build(&["test", "-f", "cart"]), 1, "only some tests ran");
    assert!(!build(&["verify", "-f", "cart"]).exits(1).stdout.contains("only some tests ran"));
    fs::remove_file(project.path().join("cart/seqwatch.toml")).unwrap();
    project.write("pom.xml", pom);

    // With the dependency too, the build stops at the first module, and still has its report.
    let [repository, dependency] = &set_up("junit.md", "xml")[..] else { panic!("two blocks of XML") };
    project.edit("pom.xml", "<build>", &format!("{repository}<dependencies>{dependency}</dependencies><build>"));
    shows(&build(&["test"]), 1, "TillTest.takesOffADiscount violation: Cart::add");
    assert_both_modules_merged(&project);
    let mut command = project.command(&["run", "--", "mvn", "test", "-Dmaven.test.failure.ignore"]);
    command.args(maven_options(&project)).env("JAVA_HOME", &jdk.home).env("MAVEN_OPTS", QUICK);
    assert_all_modules_checked(&project.finish(&mut command));

    mend(&project);
    project.write("specs/till.puml", STALE);
    shows(&build(&["seqwatch:lint"]), 1, "`Cart` has no method `sum");
    shows(&build(&["seqwatch:update"]), 1, "+Till -> Cart : total()");
    build(&["seqwatch:update", "-Dseqwatch.write"]).exits(0);
    assert_eq!(fs::read_dir(project.path().join("till/target/seqwatch-reports/test-default-test")).unwrap().count(), 0);
    shows(&build(&["test"]), 0, "2 specs: 2 held");
}

fn gradle_shop<'a>(jdk: &'a Jdk, version: &'a str) -> Build<'a> {
    let mut build = Build::new(jdk);
    build.version = version;
    let [settings, root] = &set_up("plugins.md", "groovy")[..] else { panic!("two blocks of Groovy") };
    build.project.write("settings.gradle", settings.clone() + &build.project.read("settings.gradle"));
    build.project.write("build.gradle", root);
    build.project.write(".git/HEAD", "");
    build.project.write("seqwatch.toml", SETTINGS);
    build
}

fn gradle(jdk: &Jdk, version: &str) {
    let build = gradle_shop(jdk, version);
    let (project, run) = (&build.project, |tasks: &[&str]| build.gradle(&[tasks, &["--configuration-cache"]].concat()));
    project.edit("till/build.gradle", "jvmArgs '-Dshop.name=corner'", "allJvmArgs = ['-Dshop.name=corner']");
    shows(&run(&["test"]), 1, "1 spec: 1 violated");
    assert_both_modules_merged(project);
    assert_editor_has_run_and_libraries(project);

    project.edit("till/src/test/java/shop/TillTest.java", "class TillTest {", "class TillTest { int more;");
    fs::remove_file(project.path().join("report.json")).unwrap();
    shows(shows(&run(&["test"]), 1, ":cart:test UP-TO-DATE"), 1, "Reusing configuration cache");
    assert_both_modules_merged(project);

    project.edit("specs/cart.ocl", "price > 0", "price > -9");
    project.write("specs/till.ocl", TILL);
    shows(shows(&run(&["test"]), 0, "2 specs: 2 held"), 0, "Reusing configuration cache");
    shows(&run(&[":cart:test"]), 0, "only some tests ran");
}

fn gradle_in_depth(jdk: &Jdk, version: &str) {
    let build = gradle_shop(jdk, version);
    let (project, run) = (&build.project, |tasks: &[&str]| build.gradle(&[tasks, &["--configuration-cache"]].concat()));
    assert_all_modules_checked(&build.watched(None, &["test"]));
    run(&["test", "--build-cache"]).exits(1);
    shows(&run(&["clean", "test", "--build-cache"]), 1, ":till:test FROM-CACHE");
    assert_both_modules_merged(project);
    shows(&run(&["seqwatchCheck"]), 1, "run `gradle test seqwatchCheck`");
    run(&["test", "-Pseqwatch.skip"]).exits(0);

    project.write("seqwatch.toml", format!("{SETTINGS}baseline = \"known.json\"\n"));
    shows(&run(&["test"]), 1, "--update-baseline makes it");
    shows(&run(&["test", "seqwatchCheck", "--update-baseline"]), 0, "violations listed in known.json: 2");
    mend(project);
    project.write("specs/till.puml", STALE);
    shows(&run(&["seqwatchLint"]), 1, "`Cart` has no method `sum");
    shows(&run(&["seqwatchUpdate", "--write"]), 0, "updated 1 diagram");
    fs::remove_file(project.path().join("seqwatch.toml")).unwrap();
    shows(&run(&["test"]), 1, "there is no seqwatch.toml");
    project.edit("cart/src/test/java/shop/GiftTest.java", "add(1)", "add(1 / 0)");
    shows(&run(&["seqwatchAdopt", "--write"]), 1, "nothing was written");
    assert_eq!(fs::read_dir(project.path().join("cart/build/seqwatch-reports/test")).unwrap().count(), 0);
    project.edit("cart/src/test/java/shop/GiftTest.java", "add(1 / 0)", "add(1)");
    // One project runs a second task in `check`, and the other only by hand.
    let slow = "\ntasks.register('slow', Test) { testClassesDirs = sourceSets.test.output.classesDirs; classpath = sourceSets.test.runtimeClasspath }\n";
    project.write("cart/build.gradle", project.read("cart/build.gradle") + slow + "check.dependsOn 'slow'\n");
    project.write("till/build.gradle", project.read("till/build.gradle") + slow);
    shows(shows(&run(&["seqwatchAdopt", "--write"]), 0, "wrote seqwatch.toml"), 0, ":cart:slow");
    project.write("seqwatch.toml", format!("strict = true\n{}", project.read("seqwatch.toml")));
    shows(&run(&["test"]), 0, "only some tests ran");
    run(&["test", "slow", "--test-dry-run", "-x", ":till:slow"]).exits(0);

    // The second project's folder still has the violation of an earlier build, which this one does not get to.
    project.edit(
        "till/src/test/java/shop/TillTest.java",
        "5, new Till().checkout(cart, 0)",
        "3, new Till().checkout(cart, 2)",
    );
    run(&["test"]).exits(1);
    project.edit("till/src/test/java/shop/TillTest.java", "class TillTest {", "class TillTest { !");
    shows(&run(&["test", "--continue"]), 1, "1 held, 1 unexercised");
}

#[test]
fn the_maven_plugin_judges_all_modules_together() {
    maven(jdks().last().unwrap());
}

#[test]
fn the_gradle_plugin_counts_tasks_that_are_up_to_date_and_sees_new_specs() {
    gradle(&jdks()[0], "9.3.1");
}

#[cfg(feature = "page")]
#[test]
fn a_build_that_fails_has_its_page() {
    let project = maven_shop();
    project.write("seqwatch.toml", "specs = [\"specs\"]\nhtml = \"target/run.html\"\n");
    shows(&mvn(&project, &jdks()[0], &["clean", "test"]), 1, "wrote target/run.html");
    assert_eq!(
        project.read("target/run.html").matches(r#"<script type="application/octet-stream" data-role="trace""#).count(),
        2
    );
}

#[test]
#[ignore = "takes minutes"]
fn soak_the_maven_plugin_on_every_jdk() {
    jdks().iter().for_each(|jdk| [maven, maven_in_depth].iter().for_each(|build| build(jdk)));
}

#[test]
#[ignore = "takes minutes"]
fn soak_the_gradle_plugin_on_every_jdk() {
    for (jdk, version) in [(&jdks()[0], "8.9.0"), (jdks().last().unwrap(), "9.3.1")] {
        [gradle, gradle_in_depth].iter().for_each(|build| build(jdk, version));
    }
}
