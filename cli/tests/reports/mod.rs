//! What a build server gets and gives: baselines, coverage, JUnit XML, SARIF and `seqwatch.toml`.

mod bare_agent;
mod exports;
#[cfg(unix)]
mod files;
mod findings;
#[cfg(unix)]
mod jvms;
mod outcomes;
mod redaction;
mod renamed;

use seqwatch_testkit::jdks;
use serde_json::Value;

use crate::project::Project;

const PROGRAM: &str = "
class Counter {
    int count;
    void add(int amount) { count += amount; }
    void reset() { count = 0; }
}
public class Main {
    public static void main(String[] args) {
        Counter counter = new Counter();
        Runnable old = () -> counter.add(-1);
        old.run();
        counter.add(1);
    }
}";
const ADD: &str = "context Counter::add(amount : Integer)\n  pre positive: amount > 0\n";
const RESET: &str = "context Counter::reset()\n  post: count = 0\n";
const BASELINE: &str = include_str!("samples/baseline-v1.json");

fn counter() -> Project {
    let project = Project::new(&[("Main.java", PROGRAM), ("specs/add.ocl", ADD)]);
    project.compile(&jdks()[0], &[]);
    project
}

#[test]
fn a_baseline_survives_edits_and_fails_only_on_what_is_new() {
    let (project, jdk) = (counter(), &jdks()[0]);
    let known = ["-s", "specs", "--baseline", "known.json"];
    project.run(jdk, &known).exits(2).says("--update-baseline makes it");
    project.run(jdk, &[&known[..], &["--update-baseline"]].concat()).exits(0);
    assert_eq!(project.read("known.json"), BASELINE);

    project.edit("specs/add.ocl", "context", "-- moved down\n\ncontext");
    project.edit("Main.java", "Runnable old", "Runnable first = () -> {};\n\nRunnable old");
    project.compile(jdk, &[]);
    let outcome = project.run(jdk, &known);
    assert_eq!(outcome.exits(0).says("1 in the baseline").report["violations"][0]["known"], true);
    assert!(!outcome.stderr.contains("violation:"), "{}", outcome.stderr);

    project.edit("Main.java", "counter.add(1)", "counter.add(0)");
    project.edit("Main.java", "counter.add(-1)", "counter.add(2)");
    project.compile(jdk, &[]);
    project.run(jdk, &known).exits(1).says("violation:").says("fixed: Counter::add: pre positive");

    project.write("known.json", BASELINE.replace("\"version\": 1", "\"version\": 3"));
    project.run(jdk, &known).exits(2).says("version 3");
}

#[test]
fn a_run_that_did_not_check_an_entry_keeps_it() {
    let project = counter();
    project.write("known.json", format!("\u{feff}{}", BASELINE.replace('\n', "\r\n")));
    project.write("any.ocl", "context Counter inv: true");
    let outcome = project.run(&jdks()[0], &["-s", "any.ocl", "--baseline", "known.json", "--update-baseline"]);
    assert!(!outcome.exits(0).stderr.contains("fixed"), "{}", outcome.stderr);
    assert_eq!(project.read("known.json"), BASELINE);
}

#[test]
fn coverage_is_shown_exported_and_demanded() {
    let project = counter();
    project.write("specs/add.ocl", format!("{}{RESET}", ADD.replace("> 0", "<> 0")));
    let run = |least| project.run(&jdks()[0], &["-s", "specs", "--lcov", "lcov.info", "--min-coverage", least]);
    assert_eq!(run("50").exits(0).says("reached 1/1 clauses").report["specs"][0]["coverage"][0]["count"], 2);
    assert_eq!(
        project.read("lcov.info"),
        "TN:\nSF:specs/add.ocl\nBRF:0\nBRH:0\nDA:2,2\nDA:4,0\nLF:2\nLH:1\nend_of_record\n"
    );
    run("50.1").exits(3).says("coverage is 50% (1 of 2 elements)");
    run("101").exits(2);
}

#[test]
fn junit_and_sarif_keep_text_as_text() {
    let project = counter();
    project.write("my specs/a&b.ocl", format!("{}{RESET}", ADD.replace("> 0", "> 0 or '<b>]]>' = '{0}'")));
    project.run(&jdks()[0], &["-s", "my specs", "--junit", "out/junit.xml", "--sarif", "out/report.sarif"]).exits(1);

    let xml = project.read("out/junit.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let cases: Vec<_> = xml.descendants().filter(|node| node.has_tag_name("testcase")).collect();
    let results: Vec<_> = cases.iter().map(|case| case.first_element_child().unwrap()).collect();
    assert_eq!(results.iter().map(|result| result.tag_name().name()).collect::<Vec<_>>(), ["failure", "skipped"]);
    assert_eq!(cases[0].attribute("classname"), Some("my specs/a&b.ocl"));
    assert!(results[0].text().unwrap().contains("'<b>]]>'"));

    let sarif: Value = serde_json::from_str(&project.read("out/report.sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!((&result["ruleId"], &result["level"]), (&"Counter::add".into(), &"error".into()));
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
        (&"my%20specs/a%26b.ocl".into(), &2.into())
    );
}

#[test]
fn a_run_without_a_jvm_is_not_green_in_junit() {
    let project = Project::new(&[("add.ocl", ADD)]);
    project.seqwatch(&["run", "-s", "add.ocl", "--junit", "junit.xml", "--", "true"]).exits(3);
    assert!(project.read("junit.xml").contains("errors=\"1\""));
}

#[test]
fn settings_stand_for_options_from_any_folder_below() {
    let project = counter();
    project
        .write("seqwatch.toml", format!("\u{feff}{}", include_str!("samples/seqwatch-v1.toml").replace('\n', "\r\n")));
    project.write("known.json", BASELINE);
    let mut command = project.command(&["run", "--"]);
    let output = command
        .arg(jdks()[0].home.join("bin/java"))
        .arg("Main")
        .current_dir(project.path().join("classes"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(0), "{}", String::from_utf8_lossy(&output.stderr));
    for written in ["report.json", "out/junit.xml", "out/report.sarif", "out/lcov.info", "run.trace"] {
        assert!(project.path().join(written).metadata().unwrap().len() > 0, "{written}");
    }
    project.seqwatch(&["check", "run.trace"]).exits(0).says("in the baseline");
    project.seqwatch(&["lint"]).exits(0).says("Counter::add");
    project.write("reset.ocl", RESET);
    assert_eq!(project.seqwatch(&["check", "-s", "reset.ocl", "run.trace"]).exits(3).verdicts(), ["unexercised"]);

    for (text, cause) in [
        ("spec = 'a'", "no setting `spec`"),
        ("strict = 'yes'", "`strict` has the wrong"),
        ("specs = [", "line 1"),
        ("limits = { nesting = 9, steps = 'many' }", "the limit `steps` must be"),
    ] {
        project.write("seqwatch.toml", text);
        project.seqwatch(&["check", "run.trace"]).exits(2).says("seqwatch.toml").says(cause);
        project.seqwatch(&["check", "--help"]).exits(0);
    }
}

#[test]
fn every_command_has_an_example_and_completes() {
    let project = Project::new(&[]);
    let (help, script) = (project.seqwatch(&["--help"]).stdout, project.seqwatch(&["completions", "bash"]).stdout);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(commands.contains(&"run"), "{help}");
    for name in commands {
        assert!(project.seqwatch(&[name, "--help"]).stdout.contains("Example"), "{name}");
        assert!(script.contains(&format!("seqwatch,{name})")), "{name}");
    }
}
