//! Comments that look like a directive and are none.

use super::outline::Read;

/// What is said of the comment, in each place where it can stand. It is always on line 2.
fn findings(comment: &str) -> [Vec<String>; 6] {
    [
        Read::plantuml(&format!("' {comment}\na -> b")),
        Read::plantuml(&format!("/' {comment} '/\na -> b")),
        Read::plantuml(&format!("a -> b /' {comment} '/")),
        Read::file("a.puml", format!("\n'{comment}\n@startuml\na -> b\n@enduml")),
        Read::file("a.mmd", format!("sequenceDiagram\n%% {comment}\na->>b: m()")),
        Read::file("a.mmd", format!("sequenceDiagram\na->>b: m() %% {comment}")),
    ]
    .map(|read| read.diagnostics)
}

#[test]
fn a_directive_without_its_colon_is_warned_of() {
    let warning = "2: warning: this comment is not read as a directive, as it has no colon after `seqwatch`";
    for comment in [
        "seqwatch ignore x",
        "seqwatch context Shop.order(?a, ?b, ?c)",
        "seqwatch context: Shop",
        "Seqwatch var total : Integer = 0",
        "@seqwatch example",
        "seqwatch - must-end-in Closed, Failed, Gone",
    ] {
        assert_eq!(findings(comment), [[warning]; 6], "{comment}");
    }
}

#[test]
fn a_sentence_about_seqwatch_is_not() {
    for comment in [
        "seqwatch",
        "seqwatch checks this diagram (see the README)",
        "seqwatch ignores x",
        "seqwatch example from the manual",
        "seqwatch context is not needed here.",
        "run seqwatch when needed",
    ] {
        assert!(findings(comment).iter().all(Vec::is_empty), "{comment}");
    }
}
