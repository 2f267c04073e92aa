//! `seqwatch run -- mvn test`, and the agent in Surefire's `argLine`.

use std::fs;

use seqwatch_testkit::{Jdk, jdks};

use super::{QUICK, assert_all_modules_checked, recipe, shop};
use crate::project::{Outcome, Project};

fn run(project: &Project, jdk: &Jdk, options: &[&str], maven: &[&str]) -> Outcome {
    let mut command = project.command(&["run", "-s", "specs", "--json", "report.json"]);
    command.args(options).args(["--", "mvn", "-B", "-ntp", "clean", "test"]).args(maven);
    project.finish(command.env("JAVA_HOME", &jdk.home).env("MAVEN_OPTS", QUICK))
}

/// One of the tests passes only if the build's own `argLine` is kept.
fn forks(jdk: &Jdk) {
    let project = shop();
    let outcome = run(&project, jdk, &["--record", "target/run.trace"], &["-DforkCount=2", "-DreuseForks=false"]);
    assert_all_modules_checked(&outcome);
    assert!(outcome.says("run.jvm3.trace;").stdout.contains("BUILD SUCCESS"), "{}", outcome.stdout);
    assert_all_modules_checked(&project.seqwatch(&[
        "check",
        "-s",
        "specs",
        "--json",
        "report.json",
        "target/run.trace",
    ]));
}

fn no_fork(jdk: &Jdk) {
    let maven = ["-DforkCount=0", "-Dshop.name=corner", "-Dmaven.test.failure.ignore"];
    let outcome = run(&shop(), jdk, &["--on-violation", "throw"], &maven);
    assert_all_modules_checked(&outcome);
    assert_eq!(outcome.stdout.matches("[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0\n").count(), 2);
}

fn direct(jdk: &Jdk) {
    let project = shop();
    project.edit("pom.xml", "<argLine>-Dshop.name=corner</argLine>", &recipe("xml"));
    project.write(".mvn/maven.config", "");
    let mut maven = std::process::Command::new("mvn");
    maven.args(["-B", "-ntp", "test", "-pl", "cart"]).env("JAVA_HOME", &jdk.home).env("MAVEN_OPTS", QUICK);
    maven.env("SEQWATCH_AGENT", project.seqwatch(&["agent-path"]).stdout.trim());
    project.finish(&mut maven).exits(1).says("in the test shop.GiftTest.addsAGift");
    let reports = fs::read_dir(project.path().join("cart/target")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(reports.filter(|name| name.to_string_lossy().starts_with("seqwatch-")).count(), 1);

    project.edit("cart/src/test/java/shop/GiftTest.java", "add(0)", "add(1)");
    project.finish(&mut maven).exits(0).says("1 held");

    // A module's JVM may exercise nothing.
    project.write("specs/cart.ocl", "context Till inv: true");
    project.finish(&mut maven).exits(0).says("1 unexercised");
}

#[test]
fn every_fork_of_every_module_is_in_one_report() {
    forks(&jdks()[0]);
}

#[test]
fn tests_in_mavens_own_jvm_are_checked_and_can_be_failed() {
    no_fork(jdks().last().unwrap());
}

#[test]
fn the_agent_in_arg_line_decides_the_build() {
    direct(&jdks()[0]);
}

#[test]
fn under_failsafe_the_projects_jar_is_no_library() {
    let project = shop();
    let plugins = "<plugin><artifactId>maven-jar-plugin</artifactId><version>3.4.2</version></plugin>
        <plugin><artifactId>maven-failsafe-plugin</artifactId><version>3.5.3</version></plugin></plugins>";
    project.edit("pom.xml", "</plugins>", plugins);
    let machine = "@startuml\n' seqwatch: context Cart\n' seqwatch: exempt libraries
        [*] --> Empty\nEmpty --> Filled : add(..)\n@enduml\n";
    project.write("once.puml", machine);
    let filler = "package shop; class Filler { static void fill(Cart cart) { cart.add(1); cart.add(2); } }";
    project.write("cart/src/main/java/shop/Filler.java", filler);
    let test = r#"package shop; public class FillerIT { @org.junit.Test public void fills() {
        System.out.println(Filler.class.getProtectionDomain().getCodeSource().getLocation());
        Filler.fill(new Cart());
    } }"#;
    project.write("cart/src/test/java/shop/FillerIT.java", test);
    let mut command = project.command(&["run", "-s", "once.puml", "--json", "report.json", "--", "mvn", "-B", "-ntp"]);
    command.args(["-pl", "cart", "test-compile", "jar:jar", "failsafe:integration-test"]);
    let outcome = project.finish(command.env("JAVA_HOME", &jdks()[0].home).env("MAVEN_OPTS", QUICK));
    assert_eq!(outcome.exits(1).violations("test"), ["shop.FillerIT.fills"], "{}", outcome.stdout);
    assert!(outcome.stdout.contains("target/cart-1.jar\n"), "{}", outcome.stdout);
}

#[test]
#[ignore = "takes minutes"]
fn soak_maven_on_every_jdk() {
    for jdk in jdks() {
        [forks, no_fork, direct].iter().for_each(|variant| variant(jdk));
    }
}
