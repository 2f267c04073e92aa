//! The compiled tier must change no finding and no count.

mod corners;
mod machines;

use seqwatch_testkit::{Jdk, jdks};
use serde_json::Value;

use crate::project::{Outcome, Project};

fn project() -> Project {
    let project = Project::new(&[
        ("Gates.java", include_str!("Gates.java")),
        ("Orders.java", include_str!("Orders.java")),
        ("orders.md", include_str!("orders.md")),
    ]);
    project.compile(&jdks()[0], &["--release", "17", "-Xlint:all", "-Werror"]);
    project
}

fn run(project: &Project, jdk: &Jdk, spec: &str, tier: &str, main: &str) -> Outcome {
    run_on(project, jdk, spec, tier, "classes", main)
}

fn run_on(project: &Project, jdk: &Jdk, spec: &str, tier: &str, path: &str, main: &str) -> Outcome {
    let agent = format!("-agentpath:{}=tier={tier}", project.seqwatch(&["agent-path"]).stdout.trim());
    let java = Vec::from_iter([&agent, "-cp", path].into_iter().chain(main.split(' ')));
    project.run_java(jdk, &["-s", spec, "--limit", "findings=1000"], &java)
}

/// Objects are numbered as the agent meets them, and the tier meets a few others.
fn without_numbers(entry: &Value) -> String {
    let (text, mut seen) = (entry.to_string(), Vec::new());
    let mut parts = text.split('#');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |whole, part| {
        let (number, rest) = part.split_at(part.find(|it: char| !it.is_ascii_digit()).unwrap_or(part.len()));
        let known = seen.iter().position(|&it| it == number).unwrap_or(seen.len());
        seen.push(number);
        format!("{whole}#{known}{rest}")
    })
}

/// One call may find faults in several instances, which the interpreter takes in the order in which it heard of them.
fn entries(part: &Value) -> Vec<String> {
    let mut all = part.as_array().unwrap().clone();
    for of_call in all.chunk_by_mut(|one, other| one["stack"].is_array() && one["stack"] == other["stack"]) {
        of_call.sort_by_key(|finding| finding["fingerprint"].to_string());
    }
    all.iter().map(without_numbers).collect()
}

/// Gives each spec's checks that passed in the tier, and the number of findings.
fn agree(project: &Project, jdk: &Jdk, spec: &str, main: &str) -> (Vec<u64>, usize) {
    let [mut on, off] = ["on", "off"].map(|tier| run(project, jdk, spec, tier, main));
    assert_eq!((on.status, &on.stdout), (off.status, &off.stdout), "{}", on.stderr);
    let specs = on.report["specs"].as_array_mut().expect(&on.stderr).iter_mut();
    let filtered =
        specs.map(|spec| spec.as_object_mut().unwrap().remove("filtered").map_or(0, |it| it.as_u64().unwrap()));
    let (filtered, mut findings) = (filtered.collect(), 0);
    for part in ["violations", "diagnostics", "specs"] {
        let [with, without] = [&on, &off].map(|it| entries(&it.report[part]));
        with.iter().zip(&without).for_each(|(with, without)| assert_eq!(with, without, "{main}"));
        assert_eq!(with.len(), without.len(), "{main}");
        findings += if part == "specs" { 0 } else { with.len() };
    }
    (filtered, findings)
}

fn machines_agree(jdk: &Jdk, seeds: std::ops::Range<u64>) {
    let (project, mut passed, mut found) = (project(), 0, 0);
    for seed in seeds.clone() {
        project.write("gates.puml", machines::generate(seed));
        let (filtered, findings) = agree(&project, jdk, "gates.puml", &format!("Gates {seed} 6000"));
        (passed, found) = (passed + filtered.iter().sum::<u64>(), found + findings);
    }
    assert!(passed > 1000 * seeds.clone().count() as u64 && found > seeds.count(), "{passed} passed, {found} found");
}

#[test]
fn machines_give_the_same_report() {
    jdks().iter().zip(0..).for_each(|(jdk, turn)| machines_agree(jdk, 3 * turn..3 * turn + 3));
}

fn scenarios_agree(jdk: &Jdk, seed: u64) {
    let (filtered, findings) = agree(&project(), jdk, "orders.md", &format!("Orders {seed} 3000"));
    assert!(
        filtered.iter().filter(|&&count| count > 200).count() >= 4 && findings > 8,
        "{filtered:?} passed, {findings} found"
    );
}

#[test]
fn diagrams_contracts_and_activities_give_the_same_report() {
    jdks().iter().zip(1..).for_each(|(jdk, seed)| scenarios_agree(jdk, seed));
}

#[test]
#[ignore = "takes minutes"]
fn soak_the_tier_on_many_more_runs() {
    for (jdk, turn) in jdks().iter().zip(1..) {
        machines_agree(jdk, 100 * turn..100 * turn + 30);
        (10 * turn..10 * turn + 5).for_each(|seed| scenarios_agree(jdk, seed));
    }
}

const SWING: &str = "@startuml Swing
' seqwatch: context Gates.Gate
[*] --> Shut
Shut --> Ajar : a()
Ajar --> Shut : c()
@enduml
@startuml Walk
' seqwatch: context box: Gates.Box, cursor: Gates.Cursor
[*] --> Valid : box.cursor() returns ?cursor
Valid --> Valid : cursor.a(), cursor.c()
Valid --> Stale : box.change()
Stale --> Stale : box.change()
@enduml";

#[test]
fn threads_that_take_objects_from_each_other_lose_no_check() {
    let project = project();
    project.write("swing.puml", SWING);
    for jdk in jdks() {
        let outcome = run(&project, jdk, "swing.puml", "on", "Gates race 4000");
        let [swing, walk] = [0, 1].map(|at| &outcome.exits(0).report["specs"][at]);
        assert_eq!(swing["checks"].to_string(), outcome.stdout.trim());
        assert!(swing["inconclusive"] == 0 && swing["filtered"].as_u64() > Some(0), "{swing}");
        assert!(walk["filtered"].as_u64() > Some(0), "{walk}");
    }
}

#[test]
fn a_full_stack_in_a_compiled_call_raises_no_alarm() {
    let project = project();
    project.write("swing.puml", SWING);
    for jdk in jdks() {
        let outcome = run(&project, jdk, "swing.puml", "on", "-Xss256k Gates overflow 20");
        assert!(outcome.exits(0).report["specs"][1]["filtered"].as_u64() > Some(1000), "{}", outcome.stderr);
    }
}

#[test]
fn explain_says_which_tier_has_a_method_and_why() {
    run(&project(), &jdks()[0], "orders.md", "explain", "Orders 1 2000")
        .says("tier: Orders$Stock.reserve(int): compiled")
        .says("tier: Orders$Courier.send(int): interpreted, since an activity watches it")
        .says("tier: Orders$Ledger.post(int): compiled")
        .says("a call falls back, since it does not simply pass");
}

#[test]
fn explain_tells_a_contract_of_another_method_from_the_methods_own() {
    let java = "public class Main { java.util.List<String> names = new java.util.ArrayList<>(); void rename() {} void open() {}
        public static void main(String[] none) { new Main().rename(); new Main().open(); } }";
    let specs = "```ocl\ncontext Main::rename() post: names->isEmpty()\n```\n\n\
        ```plantuml\n@startuml\n' seqwatch: context Main\n[*] --> Open\nOpen --> Open : open()\n@enduml\n```\n";
    let project = Project::new(&[("Main.java", java), ("specs.md", specs)]);
    project.compile(&jdks()[0], &[]);
    run(&project, &jdks()[0], "specs.md", "explain", "Main")
        .says("tier: Main.open(): interpreted, since a diagram watches it, and another method's contract must know");
}
