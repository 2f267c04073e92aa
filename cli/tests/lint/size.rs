//! Large input is read, or refused by the name of its limit.

use crate::project::Project;

fn repeat(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn too_much_spec_text_is_refused() {
    let arrows = "A -> B : m()\n".repeat(60);
    let project = Project::new(&[
        ("large.ocl", &"context A inv: true\n".repeat(110_000)),
        ("blocks.md", &format!("```mermaid\nsequenceDiagram\n{}```\n", arrows.replace("->", "->>")).repeat(2)),
        ("loop.puml", "@startuml\n!$n = 0\n!while $n < 200\nA -> B : m()\n!$n = $n + 1\n!endwhile\n@enduml\n"),
        ("lines.rst", &"x\n".repeat(2000)),
        ("tags.xmi", &format!("<a>{}</a>", "<b/>".repeat(2000))),
        ("prose.md", &format!("{}\n\n```plantuml\n{arrows}```\n", "words ".repeat(2000))),
    ]);
    project.seqwatch(&["lint", "large.ocl"]).exits(2).says("more than 2097152 bytes of specs");
    let lint = |file| project.seqwatch(&["lint", "--limit", "spec-size=1000", file]);
    for file in ["blocks.md", "loop.puml", "lines.rst", "tags.xmi"] {
        lint(file).exits(2).says("the limit `spec-size`");
    }
    lint("prose.md").exits(0);
}

#[test]
fn a_file_of_bad_lines_gets_a_hundred_errors() {
    let project =
        Project::new(&[("bad.puml", &format!("@startuml\nA -> B : m()\n{}@enduml\n", "?? x\n".repeat(5000)))]);
    let outcome = project.seqwatch(&["lint", "--json", "report.json", "bad.puml"]);
    outcome.exits(2).says("the errors from here on are left out: there are 901 more");
    assert_eq!(outcome.report["diagnostics"].as_array().map(Vec::len), Some(101));
}

#[test]
fn a_long_row_of_decisions_is_read() {
    let decisions = repeat(1500, |n| format!("if ({{size > {n}}}) then (yes)\n:m{n}();\nendif\n"));
    let activity = format!("@startuml\n' seqwatch: context A.run()\nstart\n{decisions}stop\n@enduml\n");
    Project::new(&[("row.puml", &activity)]).seqwatch(&["lint", "row.puml"]).exits(0).says("1500 checked");
}

#[test]
fn a_trace_with_too_many_open_threads_is_refused() {
    let trace = |end: &str| {
        let call =
            |n| format!("{{\"call\":\"run\",\"on\":\"A#1\",\"thread\":{n}}}\n{}", end.replace('N', &format!("{n}")));
        format!("{{\"seqwatch\":2}}\n{{\"type\":\"A\",\"methods\":[\"run()\"]}}\n{}{{\"end\":true}}\n", repeat(9, call))
    };
    let project = Project::new(&[
        ("run.ocl", "context A::run()\n  pre: true\n"),
        ("open.jsonl", &trace("")),
        ("ended.jsonl", &trace("{\"return\":null,\"thread\":N}\n{\"event\":\"thread_end\",\"thread\":N}\n")),
    ]);
    let check = |file| project.seqwatch(&["check", "--limit", "threads=8", "-s", "run.ocl", file]);
    check("open.jsonl").exits(2).says("the limit `threads` of 8");
    check("ended.jsonl").exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_thread_takes_no_room_for_the_specs_that_it_never_meets() {
    const COUNT: usize = 3000;
    let types = repeat(COUNT, |n| format!("{{\"type\":\"T{n}\",\"methods\":[\"run()\"]}}\n"));
    let calls = repeat(COUNT, |n| format!("{{\"call\":\"run\",\"on\":\"T{n}#{0}\",\"thread\":{0}}}\n", n + 1));
    let project = Project::new(&[
        ("all.ocl", &repeat(COUNT, |n| format!("context T{n}::run()\n  pre: {n} < 2000\n"))),
        ("all.puml", &repeat(COUNT, |n| format!("@startuml\n[-> T{n} : run()\n@enduml\n"))),
        ("open.jsonl", &format!("{{\"seqwatch\":2}}\n{types}{calls}{{\"end\":true}}\n")),
    ]);
    // A count for every spec on every thread would take 1.5 GB.
    let limited = "ulimit -v 600000; exec \"$0\" check -s all.ocl -s all.puml --json report.json open.jsonl";
    let mut command = std::process::Command::new("sh");
    let outcome = project.finish(command.args(["-c", limited, env!("CARGO_BIN_EXE_seqwatch")]));
    outcome.exits(1).says("6000 specs: 1000 violated, 2000 held, 3000 inconclusive");
}
