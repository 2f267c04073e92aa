//! PlantUML's activity diagrams, in both syntaxes.

use super::outline::Read;

fn assert_edges(diagram: &str, expected: &[&str]) {
    let (mut read, mut expected) = (Read::plantuml(diagram).outline(), expected.to_vec());
    read.sort();
    expected.sort_unstable();
    assert_eq!(read, expected);
}

#[test]
fn an_action_may_be_styled_and_run_over_lines() {
    assert_edges(
        "|#red|s| Shop\n#blue:a();\n|Bank|\n:b(\n1); <<task>>\n-> then;\n|s|\n:c(); [[https://example.org]]\nnote right\n:x;\nend note\n- d()",
        &[
            "initial -> a()@Shop",
            "a()@Shop -> b( 1)@Bank",
            "b( 1)@Bank -> c()@Shop: then",
            "c()@Shop -> d()@Shop",
            "d()@Shop -> flowfinal",
        ],
    );
}

#[test]
fn each_branch_of_an_if_has_its_answer() {
    assert_edges(
        "start\nif ({s->size() > (1)}) then (yes)\n:a;\n(no) elseif ({y}) is (no) then\n:b;\nstop\nelse\n:c;\nendif\nend",
        &[
            "initial -> <{s->size() > (1)}>",
            "<{s->size() > (1)}> -true> a: yes",
            "<{s->size() > (1)}> -false> <{y}>",
            "<{y}> -false> b: no",
            "<{y}> -true> c",
            "b -> final",
            "a -> flowfinal",
            "c -> flowfinal",
        ],
    );
    assert_edges(
        "#red:if () then ([{x}\n])\n:a;\nelse ([else])\nendif\nstop",
        &["initial -> decision", "decision -> a: {x}", "decision -> final: else", "a -> final"],
    );
}

#[test]
fn loops_go_back_and_break_leaves_them() {
    assert_edges(
        "while (w) is (more)\nif (i) then\nbreak\nendif\nbackward:back;\nendwhile (done)\n\
         repeat :r;\nrepeat while (again) is (no) not (yes)\nstop",
        &[
            "initial -> <w>",
            "<w> -true> <i>: more",
            "<i> -false> back",
            "back -> <w>",
            "<w> -false> merge: done",
            "<i> -true> merge",
            "merge -> r",
            "r -> <again>",
            "<again> -false> merge: no",
            "<again> -true> final: yes",
        ],
    );
}

#[test]
fn a_join_has_one_edge_for_each_branch_that_arrives() {
    assert_edges(
        "fork\nswitch (s)\ncase ({x})\n:a;\ncase (else)\nendswitch\nfork again\n:b;\nfork again\n:c;\nkill\nend fork\nstop",
        &[
            "initial -> fork",
            "fork -> <s>",
            "<s> -> a: {x}",
            "<s> -> merge: else",
            "a -> merge",
            "merge -> join",
            "fork -> b",
            "b -> join",
            "fork -> c",
            "c -> flowfinal",
            "join -> final",
        ],
    );
    let merged = ["initial -> fork", "fork -> a", "fork -> b", "a -> final", "b -> final"];
    assert_edges("fork\n:a;\nfork again\n:b;\nend merge\nstop", &merged);
}

#[test]
fn connectors_and_labels_carry_the_flow() {
    assert_edges(
        ":a;\n(A)\ndetach\npartition P {\n(A)\nlabel again\n}\n:b;\ngoto again",
        &["initial -> a", "a -> merge", "merge -> merge", "merge -> b", "b -> merge"],
    );
}

#[test]
fn a_block_that_is_left_open_keeps_its_other_branch() {
    let warning = "2: warning: this is never closed with `endif`, so it runs to the end of the diagram";
    assert_edges(
        "if (x) then\n:a;\nstop",
        &["initial -> <x>", "<x> -true> a", "a -> final", "<x> -false> flowfinal", warning],
    );
}

#[test]
fn every_fault_is_reported() {
    let read = Read::plantuml("start\n:a()\n:b();\nendif\nbreak\ngoto x\nwhile (x)\nstpo");
    let expected = [
        "3: warning: this action runs on into the next one",
        "5: error: this line belongs to no open `if`",
        "6: error: this `break` is outside any loop",
        "7: error: there is no `label x`",
        "8: warning: this is never closed with `endwhile`, so it runs to the end of the diagram",
        "9: error: cannot read this line of a PlantUML activity diagram",
    ];
    assert_eq!(read.diagnostics, expected);
}

#[test]
fn the_legacy_syntax_gives_the_same_kind_of_graph() {
    assert_edges(
        "(*) -down-> \"a(\n1)\" as A\nif \"{x}\" then\n--> ===B===\nelse\n-left->[later] Wait a bit\nendif\n\
         ===B=== --> b\n--> ===C===\n===B=== ..> c #red\n--> ===C===\n--> (*)\nA --> [retry] A",
        &[
            "initial -> a( 1)",
            "a( 1) -> decision",
            "decision -> a( 1): retry",
            "decision -> <{x}>",
            "<{x}> -true> fork",
            "<{x}> -false> Wait a bit: later",
            "7: warning: the labels do not say which branch is `yes`, so the first is taken when the guard is true",
            "Wait a bit -> flowfinal",
            "fork -> b",
            "fork -> c",
            "b -> join",
            "c -> join",
            "join -> final",
        ],
    );
}

#[test]
fn branches_of_a_guard_that_only_their_places_tell_apart_are_warned_of() {
    let warning = "warning: the labels do not say which branch is `yes`, so the first is taken when the guard is true";
    let branches = |question: &str, first: &str, second: &str| {
        Read::plantuml(&format!("if ({question}) then ({first})\n:a;\nelse ({second})\n:b;\nendif")).diagnostics
    };
    for (first, second, line) in
        [("nein", "ja", 2), ("not positive", "positive", 2), ("", "ja", 4), ("yes", "yes", 4), ("n != 0", "zero", 2)]
    {
        assert_eq!(branches("{n > 0}", first, second), [format!("{line}: {warning}")], "{first}");
        assert!(branches("positive?", first, second).is_empty());
    }
    for (first, second) in [("", ""), ("", "else"), ("no: nein", "ja"), ("few", "Yes."), ("{n > 1}", "else")] {
        assert!(branches("{n > 0}", first, second).is_empty(), "{first}");
    }
    for diagram in
        ["while ({done}) is (nein)\n:a;\nendwhile", "(*) --> if \"{x}\" then\n--> [nein] a\nelse\n--> b\nendif"]
    {
        assert!(Read::plantuml(diagram).diagnostics[0].ends_with(warning), "{diagram}");
    }
}

#[test]
fn only_a_semicolon_ends_an_action() {
    for sign in ["}", "]", "|", ">", "<", "/"] {
        let label = format!("a(x {sign} y {sign} )");
        let read = Read::plantuml(&format!("start\n:a(x {sign}\ny {sign}\n);\nstop"));
        assert_eq!(read.outline(), [format!("initial -> {label}"), format!("{label} -> final")]);
    }
}

#[test]
fn an_old_ending_counts_where_no_semicolon_can_be_meant() {
    assert_edges(
        "start\n:a()|\n#red:b(\n1)>\n-> next;\n:c()]\nstop",
        &[
            "initial -> a()",
            "a() -> b( 1)",
            "b( 1) -> c(): next",
            "c() -> final",
            "3: warning: PlantUML no longer ends an action at `|`, but it is read as ending here",
            "5: warning: PlantUML no longer ends an action at `>`, but it is read as ending here",
            "7: warning: PlantUML no longer ends an action at `]`, but it is read as ending here",
        ],
    );
}
