//! PlantUML's state diagrams.

use super::outline::Read;

#[test]
fn every_form_of_arrow_has_its_ends() {
    for arrow in ["a->b", "a ---> b", "b <-- a", "b<-down-a", "a -up-> b", "a -r> b", "a x-->o b", "a -[#red]left-> b"]
    {
        let read = Read::plantuml(&format!("state a\n{arrow} : m() [x > 1] / y := 2"));
        assert_eq!(read.outline(), ["a -> b: m() [x > 1] / y := 2"], "{arrow}");
    }
    let read = Read::plantuml("down<--[*]\n[*]<-down\ndown -[hidden]-> up\ndown --> o : m()\nup #red --> o #blue:n()");
    assert_eq!(read.outline(), ["[*] -> down", "down -> [*]", "down -> o: m()", "up -> o: n()"]);
}

#[test]
fn a_declaration_places_a_state_before_any_arrow_does() {
    let read = Read::plantuml(
        "[*] --> Idle\nstate Open {\n[*] --> Busy\nstate Idle\nBusy --> Shut\nOpen --> Open\n--\n[*] --> Lit\n}\n\
         state \"is shut\" as Shut #red\nShut --> Open[H*]\nShut --> [H]",
    );
    let expected = [
        "[*] -> Open.Idle",
        "Open.[*] -> Open.Busy",
        "Open.Busy -> Shut",
        "Open -> Open",
        "Open.'[*] -> Open.'Lit",
        "Shut -> Open.[H*]",
        "Shut -> [H]",
    ];
    assert_eq!(read.outline(), expected);
}

#[test]
fn a_path_tells_states_of_one_name_apart() {
    let read = Read::plantuml("state A.X\nstate B.X\nA.X --> B.X\nstate B {\nX --> Y\n}");
    assert_eq!(read.outline(), ["A.X -> B.B.X", "B.B.X -> B.Y"]);
    assert_eq!(Read::plantuml("set separator none\n[*] --> A.X").outline(), ["[*] -> A.X"]);
}

#[test]
fn stereotypes_and_bars_are_pseudostates() {
    let read =
        Read::plantuml("a --> c\nstate c <<Choice>>\nc --> ==f==\n==f== --> ==j==\na --> ==j==\nstate a <<start>>");
    let expected = ["a<Initial> -> c<Choice>", "c<Choice> -> f<Fork>", "f<Fork> -> j<Join>", "a<Initial> -> j<Join>"];
    assert_eq!(read.outline(), expected);
}

#[test]
fn a_box_has_one_description_for_each_thing_that_it_says() {
    let read = Read::plantuml("state a : {x and\\ny}\\nentry / x := 1\\ny := 4 / 2\\nexit / stop\na :\na : prose");
    assert_eq!(read.outline(), ["a: {x and y}", "a: entry / x := 1 y := 4 / 2", "a: exit / stop", "a: prose"]);
}

#[test]
fn notes_are_only_drawn() {
    let read = Read::plantuml(
        "[*] --> a\nnote on link\nx --> y\nend note\nnote \"x\" as N\nN --> a\nnote left of a : {x > 0}",
    );
    assert_eq!(read.outline(), ["[*] -> a", "8: warning: this note is only drawn"]);
}

#[test]
fn every_fault_is_reported() {
    let read = Read::plantuml("[*] --> a\na => b\n}\nstate b {\nstat c\nb --> [*]");
    let expected = [
        "3: error: cannot read this line of a PlantUML state diagram",
        "4: error: there is no state to close here",
        "5: warning: this is never closed with `}`, so it runs to the end of the diagram",
        "6: error: cannot read this line of a PlantUML state diagram",
    ];
    assert_eq!(read.diagnostics, expected);
}

#[test]
fn without_a_line_of_its_own_kind_it_is_a_class_diagram() {
    let read = Read::plantuml("a -down-> b : m()\na : field");
    assert_eq!(read.outline(), ["1: error: nothing to check: this is a class diagram, as it has no `[*]` or `state`"]);
}
