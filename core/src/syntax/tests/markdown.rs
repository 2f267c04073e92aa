//! Fenced blocks in Markdown pages, and what is passed over in a folder.

use alloc::string::String;
use alloc::vec::Vec;

use super::outline::{Folder, Read};
use crate::limits::Limits;
use crate::source::Source;

fn in_folder(name: &str, contents: impl Into<Vec<u8>>) -> Vec<String> {
    Read::with(&Source::new(name, contents).found_in_folder(), &mut Folder(&[]), &Limits::default()).outline()
}

#[test]
fn blocks_keep_the_lines_of_the_page() {
    let page = "# T\n\n> ```mermaid\n> sequenceDiagram\n>\n> a->>b: m()\n> wrong\n> ```\n\n1. x\n\n   ~~~{.plantuml}\n\
                \x20  a -> c\n\twrong\n   ~~~\n\n````text\n```mermaid\nwrong\n```\n````\n<!--\n```mermaid\nwrong\n```\n-->\n\
                ```mermaid\npie\n```\n```puml\n@startuml N\n[*] --> s\n@enduml\n```";
    let read = Read::file("docs/page.md", page);
    let expected = [
        "a -> b: m()",
        "a -> c",
        "[*] -> s",
        "7: error: cannot read this line of a Mermaid sequence diagram",
        "14: error: cannot read this line of a PlantUML sequence diagram",
        "28: note: skipped: this is a Mermaid `pie` diagram",
    ];
    assert_eq!(read.outline(), expected);
    assert_eq!(read.diagrams.iter().map(|diagram| diagram.name.as_str()).collect::<Vec<_>>(), ["page", "page-2", "N"]);
}

#[test]
fn a_page_without_specs_is_refused_only_if_it_was_named() {
    let refusal = "1: error: nothing to check: the page has no fenced `mermaid`, `plantuml` or `ocl` block";
    assert_eq!(Read::file("a.md", "# T").outline(), [refusal]);
    assert!(in_folder("a.md", "# T").is_empty());
    assert!(in_folder("a.md", b"caf\xe9").is_empty());
    assert_eq!(in_folder("a.md", b"caf\xe9\n```mermaid\n```"), ["1: error: the file is not valid UTF-8"]);
}

#[test]
fn in_a_folder_only_a_diagram_that_could_be_checked_must_be_right() {
    let fault = "cannot read this line of a Mermaid sequence diagram";
    let picture = in_folder("a.mmd", "sequenceDiagram\na=>b: hello");
    assert_eq!(picture, [alloc::format!("2: warning: skipped a diagram with nothing to check: {fault}")]);
    assert_eq!(in_folder("a.mmd", "sequenceDiagram\na=>b: m()"), [alloc::format!("2: error: {fault}")]);
    let misspelt = in_folder("a.mmd", "sequencediagram\na->>b: m()");
    assert_eq!(misspelt[0], "1: warning: Mermaid has no such kind of diagram");
}

#[test]
fn a_directive_outside_a_block_that_is_read_is_warned_of() {
    let page =
        "```\n' seqwatch: name A\n```\n\n```text\n' seqwatch: name B\n```\n\n::: mermaid\n%% seqwatch: name C\n:::";
    let expected =
        [2, 10].map(|line| alloc::format!("{line}: warning: the diagram with this directive is not checked"));
    assert_eq!(in_folder("a.md", page), expected);
}
