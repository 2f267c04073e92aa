//! Activity diagrams on a live JVM, and what `lint` says of them.

use seqwatch_testkit::jdks;

use crate::project::Project;

#[test]
fn branches_on_other_threads_hold_live_and_replayed() {
    let project = Project::example("fulfil");
    project.compile(&jdks()[0], &[]);
    for jdk in jdks() {
        let live =
            project.run(jdk, &["-s", "fulfil.puml", "--record", "run.trace", "--strict", "--min-coverage", "100"]);
        assert_eq!(live.exits(0).report["specs"][0]["checks"], 100);
        let replayed = project.seqwatch(&["check", "-s", "fulfil.puml", "--json", "report.json", "run.trace"]);
        assert_eq!(replayed.exits(0).report, live.report);
    }
}

#[test]
fn a_branch_that_was_left_out_is_named() {
    let project = Project::example("fulfil");
    project.edit("Main.java", "() -> new Billing().charge(order)", "() -> {}");
    project.compile(&jdks()[0], &[]);
    let outcome = project.run(&jdks()[0], &["-s", "fulfil.puml"]);
    outcome
        .exits(1)
        .says("Courier.ship was called before Billing.charge")
        .says("fulfil.puml:7:")
        .says("Shop.fulfil(Main.java:");
}

#[test]
fn a_misspelt_action_names_the_nearest_method() {
    let project = Project::example("fulfil");
    project.edit("fulfil.puml", "Billing.charge", "Billing.chrage");
    project.compile(&jdks()[0], &[]);
    project.seqwatch(&["lint", "--classpath", "classes", "fulfil.puml"]).exits(2).says("`charge`");
    assert_eq!(project.run(&jdks()[0], &["-s", "fulfil.puml"]).exits(2).says("`charge`").verdicts(), ["error"]);
}

#[test]
fn lint_names_what_no_token_can_get_to() {
    let diagram = "@startuml\n' seqwatch: context Job.run()\n(*) --> \"a()\"\nif \"which\" then\n--> \"b()\"\n--> ===J===\n\
        else\n--> \"c()\"\n--> ===J===\nendif\n===J=== --> (*)\n\"lost()\" --> \"lost()\"\n@enduml";
    let project = Project::new(&[("job.puml", diagram)]);
    project.seqwatch(&["lint", "job.puml"]).exits(0).says("can never all arrive").says("no flow leads to this action");
}

#[test]
fn many_undecided_branches_stay_within_the_limits() {
    let branch = |n| format!("if (maybe) then\n:m{n}();\nendif\n");
    let branches = (0..40).map(branch).collect::<Vec<_>>().join("fork again\n");
    let diagram = format!("@startuml\n' seqwatch: context Job.run()\nstart\nfork\n{branches}end fork\nstop\n@enduml");
    let methods: String = (0..40).map(|n| format!(r#","m{n}()""#)).collect();
    let calls = ["run", "m30", "m2"].map(|name| format!(r#"{{"call":"{name}","on":"Job#1"}}"#)).join("\n");
    let returns = "{\"return\":null}\n".repeat(3);
    let trace = format!(
        "{{\"seqwatch\":1}}\n{{\"type\":\"Job\",\"methods\":[\"run()\"{methods}]}}\n{calls}\n{returns}{{\"end\":true}}"
    );
    let project = Project::new(&[("job.puml", &diagram), ("run.jsonl", &trace)]);
    project.seqwatch(&["check", "-s", "job.puml", "--strict", "run.jsonl"]).exits(0);
}
