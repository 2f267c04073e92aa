//! Telling a mistyped diagram of behaviour from PlantUML's other kinds, which a folder may hold.

use base::limits::Limits;
use base::source::Source;

use super::outline::{Folder, Read};

fn in_folder(lines: &str) -> Vec<String> {
    let source = Source::new("a.puml", format!("@startuml\n{lines}\n@enduml\n")).found_in_folder();
    Read::with(&source, &mut Folder(&[]), &Limits::default()).diagnostics
}

#[test]
fn a_mistyped_message_is_an_error_at_its_line() {
    let typos = [
        "User -> D c()",
        "User -> D c(..)",
        "User -> D.c()",
        "User -> D (c)",
        "User -> D; c(x[0])",
        "User ?-> D : c()",
        "User D c()",
        "Agent > D : c()",
        "Agent D : c()",
        "D : c()",
        "Call(D)",
        "particpant D (the till)",
    ];
    for other in ["User -> D : b()", "D --> User -- : ok", "User o-> D : b()", "D ->]", "[o-> D : b(x[0])"] {
        for typo in typos {
            let found = in_folder(&format!("actor User\nUser -> D : a()\n{other}\n{typo}"));
            assert_eq!(found, ["5: error: cannot read this line of a PlantUML sequence diagram"], "{other}, {typo}");
        }
    }
    assert_eq!(in_folder("User -> D c()"), ["2: error: cannot read this line of a PlantUML sequence diagram"]);
}

#[test]
fn diagrams_of_structure_are_skipped() {
    for lines in [
        "class A {\n+m()\n}\nA --> B : m()",
        "A <|-- B\nA --> C : m()",
        "State \"1\" *-- \"many\" a.b.User : has(x)",
        "A [id] o-up- B : m()",
        "A..>B : m()",
        "A::x -[#red]left-|> B : m()",
        "A }o--o{ B : m()",
        "A o--> B\nA : m()",
        "(A, B) .. C",
        "A ()- B",
        "A||--o{B : m()",
        "A <|:-- B : m()",
        "A -UP- B : m()",
        "A--(B : m()",
        "<> d\nA --> d : m()",
        "actor User\nUser -> (Log in)\nUser --> D : m()",
        "actor User\nUser-->(Log in) : m()",
        ":User: --> (Pay)\n(Pay) .> (Log in) : <<include>>",
        "\"Pay the bill\" as (Pay)",
        "database D\n[Web] -(0- D : get(id)",
        "() HTTP\nHTTP --> D : get(id)",
        "[Web] as W <<app>>\nW --> D : get(id)",
        "node N [\n== Host ==\n...\n]\nN --> D : get(id)",
        "usecase U as \"Pay\n== Then ==\n(or not)\"",
        "package P {\nportin p\ncomponent C\n}\nC --> D : get(id)",
        "concise U\n@0\nU is Idle\nU -> W : get(id)",
        "Person(user, \"User\")\nRel(user, shop, \"buys\")",
        "!include <awslib/AWSCommon>\nEC2(web, \"Web\")\nweb --> db : get(id)",
    ] {
        let found = in_folder(lines);
        let is_skipped = found.first().is_some_and(|first| first.starts_with("1: note: skipped: this is a"));
        assert!(is_skipped && found.iter().all(|it| it.contains(": note: ")), "{lines}: {found:?}");
    }
}
