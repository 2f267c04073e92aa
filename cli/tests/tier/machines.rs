//! Random machines for `Gates.java`. Most calls are allowed in most states, so that runs get far.

use fastrand::Rng;

const STATES: usize = 3;

/// The ways in which a state may treat a method of a gate or a cursor.
const LABELS: [&[&[&str]]; 5] = [
    &[&["a()"]],
    &[&["b()"], &["b() returns =true", "b() returns =false"], &["b() returns"]],
    &[&["c()"], &["c()"], &["c() / n := (n + 1).mod(3)"], &["c() [n < 2]", "c() [else]"]],
    &[&["d(_)"], &["d(_) returns"]],
    &[&["e(_)"], &["e(_) returns", "e(_) throws"], &["e(_) [ROLE.level > 0]", "e(_) [else]"]],
];

fn arrows(random: &mut Rng, role: &str, more: &[&str]) -> String {
    let mut text = String::new();
    for from in 0..STATES {
        let own = LABELS.map(|ways| ways[random.usize(..ways.len())]).concat();
        for label in own.iter().map(|label| format!("ROLE.{label}")).chain(more.iter().map(|&label| label.into())) {
            let to = match random.usize(..40) {
                0 | 1 => continue,
                2 if !more.is_empty() => "[*]".into(),
                3..20 => format!("S{from}"),
                _ => format!("S{}", random.usize(..STATES)),
            };
            text += &format!("S{from} --> {to} : {}\n", label.replace("ROLE", role));
        }
    }
    text
}

pub fn generate(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let machine = |name: &str, context: &str, start: &str, arrows: String| {
        format!(
            "@startuml {name}\n' seqwatch: context {context}\n' seqwatch: var n : Integer = 0\n[*] --> S0{start}\n{arrows}@enduml\n"
        )
    };
    let born = " : box.cursor() returns ?it";
    let copied = format!("Viewed : shelf.box() returns ?box\nViewed --> S0{born}");
    [
        machine("Gate", "it: Gates.Gate", "", arrows(random, "it", &[])),
        machine("Part", "it: Gates.Part", "", arrows(random, "it", &[])),
        machine("Walk", "box: Gates.Box, it: Gates.Cursor", born, arrows(random, "it", &["box.change()"])),
        machine(
            "View",
            "shelf: Gates.Shelf, box: Gates.Box, it: Gates.Cursor",
            "",
            arrows(random, "it", &["shelf.tilt()"]),
        )
        .replace("[*] --> S0\n", &format!("[*] --> {copied}\n")),
    ]
    .concat()
}
