//! `seqwatch: off`, which leaves a diagram out whole.

use super::outline::Read;
use super::pages::names;

#[test]
fn a_diagram_that_is_off_is_one_note_whatever_is_wrong_with_it() {
    let model = "<xmi:XMI xmlns:xmi='http://www.omg.org/XMI' xmlns:uml='http://www.omg.org/UML'><uml:Model>\
                 <packagedElement xmi:type='uml:Interaction' xmi:id='i'><message xmi:id='m' name='m()'/>\n\
                 <ownedComment xmi:type='uml:Comment' body='seqwatch: off'/></packagedElement></uml:Model></xmi:XMI>";
    for (name, text) in [
        ("a.puml", "@startuml\n' seqwatch: off\n!include gone\na -> b m()\n' seqwatch: wrong"),
        ("a.puml", "@startuml\n/' seqwatch: off, until the next release '/\nclass A\n@enduml"),
        ("a.mmd", "sequenceDiagram\n%% seqwatch: off\na=>b: m()"),
        ("a.ocl", "context A inv: (\n-- seqwatch: off"),
        ("a.md", "```ocl\n-- seqwatch: off\ncontext A inv: true\n```"),
        ("a.adoc", "[plantuml]\n' seqwatch: off\ninclude::gone.puml[]"),
        ("a.uml", model),
    ] {
        let read = Read::file(name, text);
        assert_eq!(read.diagnostics, ["2: note: skipped: it says `seqwatch: off`"], "{text}");
        assert!(read.diagrams.is_empty() && read.contracts.is_empty(), "{text}");
    }
}

#[test]
fn the_diagrams_after_it_keep_their_names() {
    let read = Read::file("a.puml", "@startuml\n' seqwatch: off\na -> b\n@enduml\n@startuml\na -> c\n@enduml");
    assert_eq!(names(&read), ["a-2"]);
}
