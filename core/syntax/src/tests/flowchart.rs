//! The remarks, lanes and run-on lines of Mermaid's flowcharts.

use super::outline::Read;

const FLOW: &str = "s([Start]) --> a[\"a()\"] --> b[\"b()\"] --> e([End])";

fn read(kind: &str, lines: &str) -> Vec<String> {
    Read::file("a.mmd", format!("{kind}\n%% seqwatch: context A.m()\n{lines}\n")).outline()
}

#[test]
fn a_remark_is_no_part_of_the_flow() {
    for remark in [
        "a -.-> n[see ADR 7]",
        "a --- n[slow (at times)]",
        "a & b -.- n[slow]",
        "n[slow] -.-> s",
        "e -.- n[slow]",
        "a -. why .-> n[history]",
        "a -.-> n[slow] -.-> m[very slow]",
        "a --> n@{ shape: brace-r, label: \"slow\" }",
        "a -.- n@{ shape: comment, label: \"slow\" } -.- e",
        "a --> n[slow]:::note",
        "a --> n([slow]); class m,n noteStyle",
        "a --> n[Note: slow]",
    ] {
        for lines in [format!("{FLOW}\n{remark}"), format!("{remark}\n{FLOW}")] {
            assert_eq!(read("graph", &lines), ["initial -> a()", "a() -> b()", "b() -> final"], "{lines}");
        }
    }
    let edges = read("graph", "q{ok} -- yes --> a\nq -- no --> b\nq -.- n[slow]");
    assert!(edges.iter().all(|edge| !edge.contains("slow")), "{edges:?}");
}

#[test]
fn a_way_out_is_not_taken_for_a_remark() {
    for (way, edge) in [
        ("a --> n[tell the user]", "decision -> tell the user"),
        ("a -.-> n[\"log()\"]", "decision -> log()"),
        ("a -.->|sold out| n[tell the user]", "decision -> tell the user: sold out"),
        ("a -.-> n[Abort]", "decision -> Abort"),
        ("a -.-> n([Sold out])", "decision -> final"),
        ("a -.-> n[wait] -.-> e", "decision -> wait"),
        ("a --> q{ok} --> b\nq -.-> n[tell the user]", "<ok> -> tell the user"),
    ] {
        let edges = read("graph", &format!("{FLOW}\n{way}"));
        assert!(edges.iter().any(|found| found == edge), "{edges:?}");
    }
    assert!(read("graph", "a -.-> b\na -.-> c").contains(&"decision -> c".into()));
    assert!(read("graph", "b --> a --> b\nclicked -.-> a").contains(&"initial -> clicked".into()));
}

#[test]
fn a_link_or_a_label_may_run_on() {
    for (lines, edge) in [
        ("a\n--> b", "a -> b"),
        ("a -->\n\n%% why\nb", "a -> b"),
        ("a\n==>\nb", "a -> b"),
        ("a -->\n|so| b", "a -> b: so"),
        ("a --\nso\n--> b", "a -> b: so"),
        ("a -->|and\nso| b", "a -> b: and so"),
        ("a --> b[one\ntwo]", "a -> one two"),
        ("a --> b[\"one\ntwo\"]\n--> c", "one two -> c"),
        ("a --> b\nx-->a", "x -> a"),
    ] {
        let edges = read("graph", lines);
        assert!(edges.iter().any(|found| found == edge) && !edges.concat().contains("error"), "{edges:?}");
    }
    let error = "4: error: cannot read this line of a Mermaid flowchart";
    assert_eq!(read("graph", "style a fill:red\n--> b"), [error]);
}

#[test]
fn the_outermost_subgraphs_of_a_swimlane_diagram_are_lanes() {
    let lines = "a --> b\nsubgraph Stock\na\nsubgraph inner\nb\nend\nend\nsubgraph l [\"books: Ledger\"]\nb --> c\nend\nc --> d";
    let expected = ["a@Stock -> b@Stock", "b@Stock -> c@books: Ledger", "c@books: Ledger -> d"];
    assert_eq!(read("swimlane-beta LR", lines)[..3], expected);
    assert_eq!(read("flowchart LR", lines)[..3], ["a -> b", "b -> c", "c -> d"]);
}
