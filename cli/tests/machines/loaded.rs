//! Objects that the program did not construct, or that another thread changes.

use std::collections::BTreeSet;

use seqwatch_testkit::{class_path, jdks, maven_class_path};

use crate::project::Project;

const DOOR: &str = "@startuml Door
' seqwatch: context Loaded.Door
state Shut : {not isOpen}
state Open : {isOpen}
[*] --> Shut
Shut --> Open : open()
Open --> Shut : close()
@enduml";

const CONTRACTS: &str = "context Loaded.Range inv: low <= high
context Loaded.Member inv: name <> null
context Loaded.Account::deposit(amount) pre: amount > 0
context Loaded.Bank::pay(to, meanwhile) post: to.balance = to.balance@pre + 1";

#[test]
fn only_the_marked_lines_are_violations_live_and_in_a_replay() {
    let source = include_str!("java/Loaded.java");
    let marked = (1..).zip(source.lines()).filter_map(|(line, text)| Some((text.split_once("; // ")?.1, line)));
    let marked: BTreeSet<_> = marked.map(|(spec, line)| format!("{spec} at Loaded.java:{line}")).collect();
    let project = Project::new(&[("Loaded.java", source), ("door.puml", DOOR), ("a.ocl", CONTRACTS)]);
    let jars = ["com.fasterxml.jackson.core:jackson-databind:2.18.2", "com.google.code.gson:gson:2.11.0"];
    let path = class_path(maven_class_path(&jars).into_iter().chain(["classes".into()]));
    project.compile(&jdks()[0], &["-cp", &path]);
    let options = ["-s", "door.puml", "-s", "a.ocl", "--record", "run.trace"];
    for (jdk, options) in jdks().iter().cycle().zip([&options[..4], &options]) {
        let live = project.run_java(jdk, options, &["-cp", &path, "Loaded"]);
        let reported = live.exits(1).report["violations"].as_array().into_iter().flatten().map(|violation| {
            assert_eq!(violation["count"], 1, "{}", live.stderr);
            let mut stack = violation["stack"].as_array().into_iter().flatten().filter_map(|frame| frame.as_str());
            let place = stack.find_map(|frame| frame.strip_prefix("Loaded.main(")?.strip_suffix(')'));
            format!("{} at {}", violation["spec"].as_str().unwrap_or_default(), place.unwrap_or_default())
        });
        assert_eq!(reported.collect::<BTreeSet<_>>(), marked, "{}", live.stderr);
        live.says("another thread called an object that it reads");
        if options.len() > 4 {
            let replayed =
                project.seqwatch(&[&["check"], &options[..4], &["--json", "report.json", "run.trace"]].concat());
            assert_eq!(replayed.report["violations"], live.report["violations"]);
        }
    }
}
