//! What holds for pages of every markup, and the ways in which their tests read them.

use base::limits::Limits;
use base::source::Source;

use super::outline::{Folder, Read};
use super::{asciidoc, javadoc, markdown, sphinx};
use crate::model::Body;
use crate::model::sequence::Item;

const PAGES: [(&str, &str); 6] = [
    ("a.md", markdown::MKDOCS),
    ("a.md", markdown::UNFENCED),
    ("a.mdx", markdown::MDX),
    ("a.adoc", asciidoc::PAGE),
    ("a.rst", sphinx::PAGE),
    ("A.java", javadoc::FILE),
];

pub(super) fn in_folder(name: &str, contents: impl Into<Vec<u8>>) -> Vec<String> {
    Read::with(&Source::new(name, contents).found_in_folder(), &mut Folder(&[]), &Limits::default()).outline()
}

pub(super) fn with_files(name: &str, page: &str, files: &[(&str, &str)]) -> Read {
    Read::with(&Source::new(name, page), &mut Folder(files), &Limits::default())
}

/// Each message as `line:column label`, and then the diagnostics.
pub(super) fn messages(name: &str, contents: impl Into<Vec<u8>>) -> Vec<String> {
    let read = Read::file(name, contents);
    let items = read.diagrams.iter().flat_map(|diagram| match &diagram.body {
        Body::Sequence(interaction) => &interaction.items[..],
        _ => &[],
    });
    let labels = items.filter_map(|item| if let Item::Message(message) = item { Some(&message.label) } else { None });
    let placed = labels.map(|label| {
        let (line, column) = read.files.position(label.span);
        format!("{line}:{column} {}", label.text)
    });
    placed.chain(read.diagnostics.iter().cloned()).collect()
}

pub(super) fn names(read: &Read) -> Vec<&str> {
    read.diagrams.iter().map(|diagram| diagram.name.as_str()).collect()
}

#[test]
fn how_a_page_is_saved_makes_no_difference() {
    for (name, text) in PAGES {
        let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        let texts = [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', " \t\n")];
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(in_folder(name, bytes), in_folder(name, text), "{text}");
        }
    }
}

#[test]
fn only_the_diagrams_of_a_page_must_be_utf8() {
    assert_eq!(in_folder("A.java", b"/** Ren\xe9\n@startuml\na -> b : m()\n@enduml */"), ["a -> b: m()"]);
    let found = in_folder("a.md", b"caf\xe9\n```plantuml\na -> b : m('\xe9')\n```");
    assert_eq!(found[1..], ["3: error: the file is not valid UTF-8"]);
    assert_eq!(in_folder("a.adoc", b"[plantuml]\na -> b : caf\xe9"), ["2: note: skipped: the file is not valid UTF-8"]);
    assert_eq!(in_folder("a.rst", b"\0\x01"), ["1: note: skipped: the file is not text"]);
}

#[test]
fn a_page_may_be_cut_or_have_a_wide_character_anywhere() {
    for (name, text) in PAGES {
        for (at, _) in text.char_indices() {
            in_folder(name, &text[..at]);
            in_folder(name, format!("{}\u{2003}é{}", &text[..at], &text[at..]));
        }
    }
}

/// A finder that went back over the page for each of these lines would take minutes.
#[test]
fn marks_that_are_never_closed_cost_no_more_than_their_lines() {
    let lines = [
        "@startuml is a word\n",
        "<!--\n",
        "<pre class=\"x\">&\n",
        "/*",
        "\"\\",
        "///\n",
        "[a=b]\n",
        ":a: {a}{a}x\n",
        ".. note::\n",
        "!!! note\n",
        "````{note}\n",
    ];
    for name in ["a.md", "a.mdx", "a.adoc", "a.rst", "A.java"] {
        for line in lines {
            assert_eq!(in_folder(name, format!("uml\n{}", line.repeat(20_000))), [""; 0], "{name}: {line}");
        }
    }
}
