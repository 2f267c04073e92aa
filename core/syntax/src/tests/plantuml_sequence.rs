//! PlantUML's sequence diagrams.

use super::outline::Read;
use crate::model::sequence::Item;

#[test]
fn every_form_of_arrow_has_its_ends_and_kind() {
    for (written, read) in [
        ("a->b:m()", "a -> b: m()"),
        ("a <- b", "b -> a"),
        ("a <<-- b : ?x", "b --> a: ?x"),
        ("a ->> b", "a ->> b"),
        ("a -\\\\ b", "a ->> b"),
        ("a -/ b", "a -> b"),
        ("a -[#red]> b", "a -> b"),
        ("a -[#00f,bold]-> b", "a --> b"),
        ("a <-[#blue] b", "b -> a"),
        ("a [#gray]--x b", "a -->x b"),
        ("a -[dashed]> b", "a --> b"),
        ("a o->o b", "a -> b"),
        ("a ->x b", "a ->x b"),
        ("a x<- b", "b ->x a"),
        ("a x-> b", "a -> b"),
        ("[x-> a", "[ -> a"),
        ("a ->x : m()", "a -> x: m()"),
        ("x -> order", "x -> order"),
        ("a ->(10) b", "a -> b"),
        ("[-> a : m()", "[ -> a: m()"),
        ("[o-> a", "[ -> a"),
        ("[<--a:done", "a --> [: done"),
        ("a ->] : m()", "a -> [: m()"),
        ("a ->x]", "a ->x ["),
        ("a <-? : m()", "[ -> a: m()"),
        ("-> a : m()", "[ -> a: m()"),
        ("{start} a -> b", "a -> b"),
        ("\"the shop\" -> \"Käufer\" as k", "the shop -> k"),
        ("a -> b ** #gold : new()", "a -> *b: new()"),
        ("header -> page : m()", "header -> page: m()"),
    ] {
        assert_eq!(Read::plantuml(written).outline(), [read], "{written}");
    }
}

#[test]
fn a_hidden_arrow_is_no_message() {
    assert_eq!(Read::plantuml("a -> b\nb -[hidden]-> a").outline(), ["a -> b"]);
}

#[test]
fn return_answers_the_message_that_opened_the_innermost_bar() {
    let read =
        Read::plantuml("[-> a ++ : m()\na -> b : n()\nactivate b\nb -> c : o()\nreturn ?x\nreturn\na -> c\nreturn");
    let expected = [
        "[ -> a: m()",
        "+a",
        "a -> b: n()",
        "+b",
        "b -> c: o()",
        "b --> a: ?x",
        "-b",
        "a --> [",
        "-a",
        "a -> c",
        "c --> a",
    ];
    assert_eq!(read.outline(), expected);
    let automatic = Read::plantuml("autoactivate on\na -> b\nb -> c\nc --> b\nreturn");
    assert_eq!(automatic.outline(), ["a -> b", "+b", "b -> c", "+c", "c --> b", "-c", "b --> a", "-b"]);
}

#[test]
fn heads_lose_their_styling_and_keep_their_order() {
    let read = Read::plantuml(
        "participant \"<u>till: Till</u>\" as t order 2 #red\nactor Customer\n\
         database d as \"<<db>>\\n:List<B>\" <<position>>\nparticipant m [\n  m: Mailer\n]\nt -> d",
    );
    let lifelines = read.interaction().lifelines.iter();
    let heads: Vec<_> = lifelines.map(|line| (line.head.as_str(), line.is_actor, line.by_position)).collect();
    let expected = [
        ("Customer", true, false),
        (":List<B>", false, true),
        ("m: Mailer", false, false),
        ("till: Till", false, false),
    ];
    assert_eq!(heads, expected);
    assert_eq!(read.outline(), ["t -> d"]);
}

#[test]
fn labels_lose_their_styling_but_not_their_ocl() {
    for (written, read) in [
        ("**save**(<color:red>=id</color>)", "save(=id)"),
        ("\"\"save(=a < b, =c > d)\"\"", "save(=a < b, =c > d)"),
        ("<<indirect>> log(='a\\n<b>', =x--1)", "<<indirect>> log(='a\\n<b>', =x--1)"),
        ("~=ok", "=ok"),
        ("__init__(\\n?x)", "init( ?x)"),
        ("[[https://example.org save()]]", "save()"),
        ("<U+00E9>&#233;", "éé"),
    ] {
        assert_eq!(Read::plantuml(&format!("a -> b : {written}")).outline(), [format!("a -> b: {read}")]);
    }
}

#[test]
fn fragments_notes_and_refs_nest() {
    let read = Read::plantuml(
        "alt#gold #red {x}\ncreate b\na -> b : new()\nelse\ngroup neg [never]\na -> b & c : m()\nend group\nend\n\
         group loop [1, 3]\nref over a, b\n Other(x)\nend ref\nend\nhnote over a #red : {y}\nnote left\ndo: x := 1\nend note",
    );
    let expected = [
        "alt: {x}",
        "a -> *b: new()",
        "else",
        "group: neg",
        "par",
        "a -> b: m()",
        "else",
        "a -> c: m()",
        "end",
        "end",
        "end",
        "loop: 1, 3",
        "ref(a,b): Other(x)",
        "end",
        "note(a): {y}",
        "note(): do: x := 1",
    ];
    assert_eq!(read.outline(), expected);
}

#[test]
fn what_is_only_drawn_leaves_no_trace() {
    let read = Read::plantuml(
        "skinparam sequence {\n ArrowColor red\n}\n<style>\n a { b c }\n</style>\ntitle\n x -> y\nend title\n\
         legend top left\n x -> y\nendlegend\nbox \"B\" #red\nparticipant a\nend box\nautonumber 10\n== x -> y ==\n\
         ... later ...\n||45||\n/' x -> y\nx -> y '/\n' x -> y\na -> b /' why '/\nnewpage\nhide footbox",
    );
    assert_eq!(read.outline(), ["a -> b"]);
}

#[test]
fn words_keep_their_place_in_a_note_of_several_lines() {
    let read = Read::plantuml("a -> b\nnote right\n  do: x := 1\n  ' why\n\t  wrong := 2\nend note");
    let Item::Note { text, .. } = &read.interaction().items[1] else { panic!("not a note") };
    let at = text.text.find("wrong").unwrap();
    assert_eq!(read.files.slice(text.span_of(at..at + 5)), "wrong");
}

#[test]
fn every_fault_is_reported() {
    let read = Read::plantuml("participant a\nactivte a\nend\na => b\nreturn\nloop\nnote over a");
    let expected = [
        "3: error: cannot read this line of a PlantUML sequence diagram",
        "4: error: this `end` has nothing to close",
        "5: error: cannot read this line of a PlantUML sequence diagram",
        "6: error: this `return` has no message to answer",
        "7: warning: this is never closed with `end`, so it runs to the end of the diagram",
        "8: error: this is never closed with `end note`",
    ];
    assert_eq!(read.diagnostics, expected);
}

#[test]
fn what_may_be_misread_is_warned_of() {
    let read = Read::plantuml("a <-> b : m()\n& a -> c : n()\nparticipant \"b: B\" as b");
    assert_eq!(read.diagnostics.iter().filter(|found| found.contains(": warning: ")).count(), 3);
}

#[test]
fn a_group_is_the_operator_that_its_title_names() {
    for (title, read) in [
        ("opt", "opt"),
        ("OPT [paid]", "opt: paid"),
        ("opt {a[1] > 0}", "opt: {a[1] > 0}"),
        ("opt paid [{paid}]", "opt: {paid}"),
        ("**Alt**: in stock", "alt: in stock"),
        ("loop 1, 3 [{more}]", "loop: 1, 3 [{more}]"),
        ("Loop over items", "loop: over items"),
        ("Loop 2", "loop: Loop 2"),
        ("par", "par"),
        ("break declined", "break: declined"),
        ("Critical section", "critical: section"),
        ("optional steps", "opt: optional steps"),
        ("Payment (optional)", "opt: Payment (optional)"),
        ("Optional [{paid}]", "opt: {paid}"),
        ("Billing [for each item]", "loop: Billing [for each item]"),
        ("Retry [3]", "loop: Retry [3]"),
        ("if found", "alt: if found"),
        ("In parallel", "par: In parallel"),
        ("Break down the order", "group: Break down the order"),
        ("Opt-in mail", "group: Opt-in mail"),
        ("Parse options", "group: Parse options"),
        ("Payment [critical]", "group: Payment"),
        ("finally [if open]", "group: finally"),
    ] {
        assert_eq!(
            Read::plantuml(&format!("group {title}\na -> b\nend")).outline(),
            [read, "a -> b", "end"],
            "{title}"
        );
    }
}
