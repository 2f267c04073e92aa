//! Tests of the language, on its own and against a small program that the tests hold in memory.

mod checks;
mod explanations;
mod library;
mod limits;
mod objects;
mod pre;
mod properties;
mod shop;
mod statements;
mod world;

use base::limits::Limits;

/// The literal that an expression gives, or else its first error.
fn value(expression: &str) -> String {
    let evaluation = crate::evaluate(expression, Limits::default());
    evaluation.literal.unwrap_or_else(|| format!("error: {}", evaluation.diagnostics[0].message))
}

/// Checks each line, `expression ==> outcome`, and reports all that differ. An outcome may end in `…`.
#[track_caller]
fn table(lines: &str, mut outcome: impl FnMut(&str) -> String) {
    let mut wrong = String::new();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (expression, wanted) = line.split_once(" ==> ").expect("an arrow in each line");
        let got = outcome(expression);
        if !wanted.strip_suffix('…').map_or(got == wanted, |start| got.starts_with(start)) {
            wrong += &format!("\n{expression}\n    wanted {wanted}\n       got {got}");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
