//! Mermaid's sequence diagrams, state diagrams and flowcharts.

use super::outline::Read;

fn read(kind: &str, lines: &str) -> Vec<String> {
    Read::file("a.mmd", format!("{kind}\n{lines}\n")).outline()
}

#[test]
fn every_form_of_arrow_has_its_ends_and_kind() {
    for (written, expected) in [
        ("a->>b:m()", "a -> b: m()"),
        ("a -> b : m()", "a -> b: m()"),
        ("a-->>b: ?x", "a --> b: ?x"),
        ("a-)b: m()", "a ->> b: m()"),
        ("a--)b:", "a --> b"),
        ("a-xb: m()", "a ->x b: m()"),
        ("a/|-b: m()", "b -> a: m()"),
        ("a()->>()b: m()", "a -> b: m()"),
        ("my-xml db->>/etc/a-b: wrap: m(<br/>=a #lt; b#59;)", "my-xml db -> /etc/a-b: m( =a < b;)"),
        ("end->>loop: m(); ", "end -> loop: m()"),
        ("alt-svc ->> note: m() # why", "alt-svc -> note: m()"),
        ("link service->>b: m() %% why", "link service -> b: m()"),
    ] {
        assert_eq!(read("sequenceDiagram", written), [expected], "{written}");
    }
}

#[test]
fn settings_and_comments_leave_only_the_directives() {
    let read = Read::file(
        "a.mmd",
        "---\ntitle: a->>b\n---\n%%{init: {\n'theme': 'dark'}}%%\n%% seqwatch: name N\nsequenceDiagram; autonumber\n\
         accDescr {\na->>b: x\n}\nbox Aqua B\nparticipant b@{ \"type\": \"actor\" }\nend\n\
         participant a as till: Till\nrect rgb(1,2,3)\na->>+b: m()\nend\nb-->>-a: ok\nlink a: x @ y",
    );
    assert_eq!(read.outline(), ["a -> b: m()", "+b", "b --> a: ok", "-b"]);
    assert_eq!(read.diagrams[0].directives[0].text, "name N");
    let heads: Vec<_> = read.interaction().lifelines.iter().map(|line| (line.head.as_str(), line.is_actor)).collect();
    assert_eq!(heads, [("b", true), ("till: Till", false)]);
}

#[test]
fn fragments_nest() {
    let lines = "par x\ncreate actor b\na->>b: new()\nand\ncritical c\nNote over a,b: {x}\noption o\noption p\nend\nend\n\
                 critical neg\nend";
    let expected = [
        "par: x",
        "a -> *b: new()",
        "else",
        "critical: c",
        "note(a,b): {x}",
        "end",
        "opt: o",
        "else: p",
        "end",
        "end",
        "group: neg",
        "end",
    ];
    assert_eq!(read("sequenceDiagram", lines), expected);
}

#[test]
fn every_fault_in_a_sequence_diagram_is_reported() {
    let read =
        Read::file("a.mmd", "sequenceDiagram\nopt\nelse\na=>b: x\nNote over a: do: x := 1; y := 2\na->>b: m(='#')");
    let expected = [
        "2: error: this is never closed with `end`",
        "3: error: this `else` is not directly inside `alt`",
        "4: error: cannot read this line of a Mermaid sequence diagram",
        "5: error: cannot read this line of a Mermaid sequence diagram",
        "6: warning: Mermaid cuts this label off at the `#`",
    ];
    assert_eq!(read.diagnostics, expected);
}

#[test]
fn a_state_lies_in_the_last_composite_state_that_mentions_it() {
    let lines = "direction LR\n[*]-->half-open:::red : m() [a > 1];\nstate \"The A\" as A {\nhalf-open --> note\n--\n\
                 [*] --> y\n}\nstate c <<choice>>\nstate B\n{\nnote --> class\n}\nc --> [*]\ny : {x}\n\
                 note left of y\na --> b\nend note\nclassDef red fill:#f00";
    let expected = [
        "[*] -> A.half-open: m() [a > 1]",
        "A.half-open -> B.note",
        "A.'[*] -> A.'y",
        "B.note -> B.class",
        "c<Choice> -> [*]",
        "A.'y: {x}",
    ];
    assert_eq!(read("stateDiagram-v2", lines), expected);
}

#[test]
fn every_fault_in_a_state_diagram_is_reported() {
    let read = Read::file("a.mmd", "stateDiagram\na -> b\nIdle state --> b\n}\na --> b : / x := 1; y := 2");
    let expected = [
        "2: error: cannot read this line of a Mermaid state diagram",
        "3: error: cannot read this line of a Mermaid state diagram",
        "4: error: there is no state to close here",
        "5: warning: Mermaid ends the label at this `;`, but all of it is checked",
    ];
    assert_eq!(read.diagnostics, expected);
}

#[test]
fn a_flowchart_with_a_context_is_an_activity() {
    let lines = "%% seqwatch: context A.m()\ns([Start]) --> a-1[\"A.a(=x[1])\"] ==> q{\"{ok}\"}; q -- No --> e((End))\n\
                 subgraph S [Some]\nq -.->|so| f@{ shape: fork } --> b(b) & c\nend\nb ~~~ c\nb & c --> j@{shape: join}-->e\n\
                 style b fill:#f00";
    let expected = [
        "initial -> A.a(=x[1])",
        "A.a(=x[1]) -> <{ok}>",
        "<{ok}> -false> final: No",
        "<{ok}> -true> fork: so",
        "fork -> b",
        "fork -> c",
        "b -> join",
        "c -> join",
        "join -> final",
    ];
    assert_eq!(read("flowchart TD", lines), expected);
    assert_eq!(read("graph", "a --> b"), ["1: error: nothing to check: this is a flowchart without a `context`"]);
}

#[test]
fn an_arrow_to_a_subgraph_is_refused() {
    let read = Read::file("a.mmd", "graph LR\n%% seqwatch: context A.m()\nsubgraph S\na\nend\nb --> S");
    assert_eq!(read.diagnostics, ["6: error: an arrow to or from a whole subgraph cannot be checked"]);
}

#[test]
fn styling_ends_at_its_semicolon() {
    let flowchart = |line: &str| read("graph", &format!("%% seqwatch: context A.m()\n{line}"));
    let edges = ["a -> b", "b -> c", "initial -> a", "c -> flowfinal"];
    for styling in [
        "classDef x stroke-width:2px",
        "style a fill:#f00;stroke:rgb(1, 2, 3)",
        "class a x; linkStyle 0 stroke:red",
        "click a \"https://example.org/a;b\"",
        "click a call f(x;y)",
    ] {
        assert_eq!(flowchart(&format!("{styling}; a --> b --> c")), edges, "{styling}");
        assert_eq!(flowchart(&format!("a --> b; {styling}; b --> c; {styling};")), edges, "{styling}");
    }
    let warning = "3: warning: Mermaid does not draw what follows `direction` on this line, but it is checked";
    assert_eq!(flowchart("direction LR; a --> b --> c"), [&edges[..], &[warning]].concat());
    let warning = "3: warning: Mermaid does not draw what follows `classDef` on this line, but it is checked";
    let lines = "hide empty description; [*] --> a\nclassDef x fill:red; a --> b : m()\nstyle a fill:red;color:blue;";
    assert_eq!(read("stateDiagram", lines), ["[*] -> a", "a -> b: m()", warning]);
}
