//! What holds for any input: readers survive damage, keep their promises to `compile`, and ignore how a file is saved.

use base::limits::Limits;
use base::source::Source;
use compile::Compiler;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::outline::{Folder, Read};
use super::samples;
use crate::model::Body;
use crate::model::activity::NodeKind;
use crate::print;

const SIGNS: [&str; 24] = [
    "\n", " ", "é", "\u{a0}", "\u{201c}", "\"", "'", "(", ")", "[", "]", "{", "}", "<", ">", "-", ":", ";", "#", "&",
    "\\", "$", "|", ".",
];

/// Cuts, copies and inserts a few pieces, which are whole lines half of the time.
fn damage(text: &str, random: &mut TestRng) -> String {
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let by_lines = below(2) == 0;
    let mut pieces: Vec<_> =
        text.split_inclusive(|c: char| c == '\n' || !(by_lines || c.is_ascii_alphabetic())).collect();
    for _ in 0..=below(4) {
        let (at, other) = (below(pieces.len()), below(pieces.len()));
        match below(4) {
            0 => pieces[at] = "",
            1 => pieces.swap(at, other),
            2 => pieces.insert(at, pieces[other]),
            _ => pieces.insert(at, SIGNS[below(SIGNS.len())]),
        }
    }
    pieces.concat()
}

fn check_promises(body: &Body) {
    match body {
        Body::Sequence(_) => {}
        Body::State(machine) => {
            for (id, region) in machine.regions.iter().enumerate() {
                assert!(machine.vertices.iter().any(|vertex| vertex.region == id), "an empty region");
                let outer = |&state: &usize| machine.regions[machine.vertices[state].region].state;
                assert!(std::iter::successors(region.state, outer).nth(64).is_none(), "a state inside itself");
            }
        }
        Body::Activity(activity) => {
            assert!(activity.nodes.is_empty() || activity.nodes.iter().any(|node| node.kind == NodeKind::Initial));
            for (id, node) in activity.nodes.iter().enumerate() {
                let allowed = match node.kind {
                    NodeKind::Final | NodeKind::FlowFinal => 0..=0,
                    NodeKind::Decision | NodeKind::Fork => 1..=usize::MAX,
                    _ => 1..=1,
                };
                assert!(allowed.contains(&activity.edges.iter().filter(|edge| edge.from == id).count()), "{node:?}");
            }
        }
    }
}

/// `SEQWATCH_ROUNDS` makes it a longer search.
#[test]
fn damaged_files_give_diagnostics_and_sound_models() {
    let rounds = std::env::var("SEQWATCH_ROUNDS").map_or(100, |rounds| rounds.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut limits = Limits::default();
    limits.set("expansion=50000").unwrap();
    for (name, sample) in samples::all() {
        for _ in 0..rounds {
            let text = damage(&sample, &mut random);
            let outcome = std::panic::catch_unwind(|| {
                let read = Read::with(&Source::new(name, text.as_str()), &mut Folder(&[]), &limits);
                assert!(
                    read.diagrams.len() + read.contracts.len() > 0 || !read.diagnostics.is_empty(),
                    "the file was passed over in silence"
                );
                for diagram in &read.diagrams {
                    check_promises(&diagram.body);
                    print::plantuml(diagram);
                }
                Compiler::default().limits(limits.clone()).compile(&[Source::new(name, text.as_str())]).report();
            });
            assert!(outcome.is_ok(), "{text}");
        }
    }
}

#[test]
fn how_a_file_is_saved_makes_no_difference() {
    for (name, text) in samples::all() {
        let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect();
        let texts = [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \t\n"),
            text.replace("\n  ", "\n\t"),
            text.trim_end().into(),
        ];
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(Read::file(name, bytes).outline(), Read::file(name, text.as_str()).outline(), "{text}");
        }
    }
}

#[test]
fn a_pasted_space_that_does_not_break_is_a_space() {
    let read =
        Read::file("a.mmd", "sequenceDiagram\nparticipant a as a: A\na->>a: m() returns =1".replace(' ', "\u{a0}"));
    assert_eq!(read.interaction().lifelines[0].head.text, "a: A");
    assert_eq!(read.outline(), ["a -> a: m() returns =1"]);
}

#[test]
fn a_file_that_is_no_spec_is_refused_with_the_cause() {
    for (name, bytes, cause) in [
        ("a.puml", vec![], "nothing to check: the file is empty"),
        ("a.png", vec![b'x'], "the file is an image"),
        ("a.mmd", b"\x89PNG\0".to_vec(), "the file is not text"),
        ("a.txt", vec![b'x'], "the file's extension is not that of a spec"),
    ] {
        assert_eq!(Read::file(name, bytes).outline(), [format!("1: error: {cause}")]);
    }
}

#[test]
fn nesting_past_the_limit_is_one_error() {
    for (name, start, opening, end) in [
        ("a.puml", "@startuml\n", "opt\n", "@enduml"),
        ("a.puml", "@startuml\n", "state s {\n", "@enduml"),
        ("a.puml", "@startuml\n", "while (x)\n", "@enduml"),
        ("a.mmd", "sequenceDiagram\n", "opt;", ""),
        ("a.mmd", "stateDiagram\n", "state s { ", ""),
    ] {
        let found = Read::file(name, format!("{start}{}{end}", opening.repeat(1000))).diagnostics;
        assert!(found.len() == 1 && found[0].ends_with("nested more than 64 deep"), "{opening}: {found:?}");
    }
}
