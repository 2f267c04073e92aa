//! Specs in XMI against a live JVM, a docs folder as people keep one, and `seqwatch print`.

use seqwatch_testkit::jdks;

use crate::project::{Outcome, Project};

/// Each violation's spec and element, in the order of the names.
fn violated(outcome: &Outcome) -> Vec<String> {
    let violations = outcome.report["violations"].as_array().into_iter().flatten();
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let mut found: Vec<_> = violations.map(|it| format!("{}: {}", text(&it["spec"]), text(&it["element"]))).collect();
    found.sort();
    found
}

#[test]
fn a_papyrus_model_of_each_kind_catches_its_fault_and_so_does_its_print() {
    let (project, jdk) = (Project::example("papyrus"), &jdks()[0]);
    project.write("shop.puml", &project.seqwatch(&["print", "shop.uml"]).exits(0).stdout);
    project.compile(jdk, &[]);
    assert_eq!(project.run(jdk, &["-s", "shop.uml"]).exits(0).verdicts(), ["held"; 5]);

    project.edit("Main.java", "payments.charge(cents);", "payments.charge(cents - 250);");
    project.edit("Main.java", "payments.settle();", "");
    project.edit("Main.java", "Till till = new Till();", "Till till = new Till(); new Drawer().close();");
    project.compile(jdk, &[]);
    let outcome = project.run(jdk, &["-s", "shop.uml"]);
    outcome.exits(1).says("in the model: message `charge(=due)` (id _message2)");
    let mut found = violated(&outcome);
    found.dedup();
    let expected = [
        "Checkout: message `charge(=due)` (id _message2)",
        "CloseDay: action `Payments.settle()` (id _settling)",
        "DrawerLife: state `Shut` (id _Shut)",
        "Payments::charge: constraint `positive` (id _positive)",
    ];
    assert_eq!(found, expected);
    assert_eq!(project.run(jdk, &["-s", "shop.puml"]).exits(1).verdicts(), ["violated"; 3]);
}

#[test]
fn a_docs_folder_may_hold_anything_beside_its_specs() {
    let project = Project::example("papyrus");
    let page = "# Till\n\n```plantuml\n!include <awslib/AWSCommon>\n!include calls.iuml\nSELL(Till)\n```\n\n\
                ```mermaid\nsequenceDiagram\nCustomer=>Till: pays\n```\n\n```mermaid\ngantt\n```\n";
    project.write("docs/till.md", page);
    project.write("docs/notes.md", "# Nothing here\n");
    project.write("docs/site.xml", "<site/>");
    project.write("docs/types.puml", "@startuml\nclass Till\n@enduml\n");
    project.write("shared/calls.iuml", "!define SELL(who) [-> who : checkout(=250)\n");
    let jdk = &jdks()[0];
    project.compile(jdk, &[]);
    let outcome = project.run(jdk, &["-s", "docs", "-I", "shared"]);
    outcome.says("seqwatch: skipped ");
    let lint = project.seqwatch(&["lint", "docs", "-I", "shared"]);
    lint.says("skipped: this is a class diagram").says("skipped: cannot read this line");
    assert_eq!(outcome.exits(1).verdicts(), ["violated"]);
    assert_eq!(outcome.report["violations"][0]["line"], 6);
}

#[test]
fn print_refuses_what_it_cannot_read() {
    let project = Project::new(&[("a.mmd", "sequenceDiagram\na->>b: m()\na=>b\n"), ("a.ocl", "context A inv: true")]);
    let outcome = project.seqwatch(&["print", "a.mmd"]);
    assert!(outcome.exits(2).says("a.mmd:3").stdout.contains("a -> b : m()"));
    project.seqwatch(&["print", "a.ocl"]).exits(2).says("no sequence, state or activity diagram");
}

#[test]
fn diagrams_in_pages_and_comments_are_checked_at_their_own_lines() {
    let main = "/**\n * @startuml\n * [-&gt; Main : order()\n * Main -&gt; Main : book()\n * @enduml\n */\n\
                public class Main {\n    void order() { book(); }\n    void book() {}\n    \
                public static void main(String[] args) { new Main().order(); }\n}\n";
    let project = Project::new(&[
        ("Main.java", main),
        ("docs/a.adoc", "= A\n\n[plantuml]\n----\n[-> Main : order()\nMain -> Main : book()\n----\n"),
        ("docs/b.rst", ".. uml::\n\n   [-> Main : order()\n   Main -> Main : book()\n\n.. uml:: c.puml\n"),
        ("docs/c.puml", "@startuml\n[-> Main : order()\nMain -> Main : book()\n@enduml\n"),
        ("docs/off.mmd", "sequenceDiagram\n%% seqwatch: off\nMain=>Main: gone()\n"),
    ]);
    let (jdk, specs) = (&jdks()[0], ["-s", "docs/off.mmd", "-s", "docs", "-s", "Main.java"]);
    project.compile(jdk, &[]);
    assert_eq!(project.run(jdk, &specs).exits(0).verdicts(), ["held"; 4]);

    project.edit("Main.java", "{ book(); }", "{}");
    project.compile(jdk, &[]);
    let outcome = project.run(jdk, &specs);
    outcome.exits(1).says("a.adoc:6:").says("b.rst:4:").says("c.puml:3:").says("--> Main.java:4:");
}
