//! What the compiler says about machines that are wrong, doubtful or large.

use base::event::Datum;
use compile::Compiler;
use report::Severity::{self, Error, Warning};

use super::{Run, object, source};

fn lint(body: &str) -> Vec<(Severity, String)> {
    let diagnostics = Compiler::default().lenient().compile(&source(body)).report().diagnostics;
    diagnostics.into_iter().map(|diagnostic| (diagnostic.severity, diagnostic.message)).collect()
}

const FORK: &str = "state f <<fork>>\nstate j <<join>>\n[*] --> f\nf --> L\nf --> R\nL --> j : p()\nj --> Done\n";

#[test]
fn each_fault_is_named_and_nothing_else_is() {
    let cases = [
        ("[*] --> X\nX --> X : p()\nY --> X : p()", Warning, "`Y` is unreachable"),
        ("[*] --> X\nX --> Y : p(a)\nX --> Z : p(?b)", Warning, "conflicts with the one on line 4"),
        ("[*] --> X\nX --> Y : p() [a > 1]\nX --> Z : p() returns [a>1]", Warning, "conflicts"),
        ("[*] --> X\nX --> Y\nX --> X : p()", Warning, "conflicts with the others that leave `X`"),
        ("state X\nX --> Y : p()", Error, "no initial state"),
        ("state X {\nY --> Y : p()\n}\n[*] --> X\nX --> Y : q()", Warning, "`X` has no initial state"),
        (&format!("{FORK}R --> Stuck : q()"), Warning, "its branch to `R` reaches no join"),
        (
            "state j <<join>>\n[*] --> X\nX --> Y : p()\nX --> j : q()\nY --> j\nj --> Z",
            Warning,
            "never active together",
        ),
        ("[*] --> X\nX --> Y : p() [the moon is full]", Warning, "is prose"),
        ("[*] --> X\nX --> Y : p() / log the call", Warning, "is prose"),
        ("[*] --> X\nX --> Y : p() / n := 1 +", Error, "expected"),
        ("' seqwatch: must-end-in Clsoed\n[*] --> X\nX --> Closed : p()", Error, "no state `Clsoed`"),
        ("[*] --> X\nX --> X : p()\nX --> Y : q() or r()", Warning, "is not a call"),
        ("state c <<choice>>\n[*] --> X\nX --> c : p()\nc --> X : [level > 0]", Warning, "before the call"),
        ("[*] --> X\nX --> Y : p()\nY --> Z : [level > 0]", Warning, "before the call"),
        ("[*] --> X\nX --> Y : p() returns true", Warning, "`true` here stands for any value"),
        ("[*] --> X\nX --> Y : conn.p()", Error, "no role `conn`"),
        ("' seqwatch: threads p1, p2\n[*] --> X\nX --> Y : p()", Error, "write `threads"),
    ];
    for (body, severity, words) in cases {
        let found = lint(&format!("' seqwatch: context A\n{body}"));
        assert!(
            matches!(&found[..], [(own, message)] if *own == severity && message.contains(words)),
            "{body}\n{found:?}"
        );
    }
}

#[test]
fn sound_machines_raise_nothing() {
    let generation =
        "' seqwatch: subject new A(2)\n' seqwatch: threads p1, p2 as P : p(0..2), q()\n' seqwatch: exit n = 0
' seqwatch: condition Crowded : waiting(P) > 1\n[*] --> X\nX --> X : p(?n) / if n > 0 then notify endif";
    let selecting =
        "[*] --> X\nX --> X : p(=0), p(..), q() returns =true\nX --> Y : q() returns =false, q() throws\nY --> [*]";
    for body in [generation, selecting, &format!("{FORK}R --> j")] {
        assert_eq!(lint(&format!("' seqwatch: context A\n{body}")), [], "{body}");
    }
}

#[test]
fn a_drawing_without_a_context_has_only_warnings() {
    let found = lint("state X\nX --> Y : user clicks [twice, quickly] / n := oops +\nY : {not OCL at all}");
    assert!(found.len() > 1 && found.iter().all(|(severity, _)| *severity == Warning), "{found:?}");
}

#[test]
fn five_hundred_states_with_two_hundred_triggers_compile_and_run() {
    let mut body = String::from("' seqwatch: context a: A, b: B\n[*] --> S0 : a.q(_) returns ?b\n");
    for (state, key) in (0..500).flat_map(|state| (0..10).map(move |step| (state, (state + 20 * step) % 200))) {
        body += &format!("S{state} --> S{} : a.p(={key})\n", (state + 1) % 500);
    }
    let (mut run, a) = (Run::new(&body), object(0, 0));
    run.call(a, 1, Datum::Null, Datum::Object(object(1, 0)));
    let mut call = |key| run.call(a, 0, Datum::Int(key, base::event::Width::Any), Datum::Null);
    assert!((0..500).all(|state| call(state % 200).is_empty()));
    assert_eq!(call(1), ["!"]);
}
