//! The explorer by example, and against a naive reference.

mod models;
mod reference;

use std::sync::Arc;

use base::limits::Limits;
use base::source::Source;
use compile::Compiler;

use super::Model;

/// Lines that start with `!` are directives.
fn with_limits<T>(limits: &[&str], body: &str, work: impl FnOnce(Model<'_>) -> T) -> T {
    let mut settings = Limits::default();
    limits.iter().for_each(|limit| settings.set(limit).unwrap());
    let text = format!("@startuml M\n!context M\n{body}\n@enduml").replace("\n!", "\n' seqwatch: ");
    let program = Arc::new(Compiler::default().limits(settings).compile(&[Source::new("m.puml", text)]));
    assert!(!program.has_errors(), "{:#?}", program.report().diagnostics);
    work(Model::all(&program).remove(0))
}

fn with_model<T>(body: &str, work: impl FnOnce(Model<'_>) -> T) -> T {
    with_limits(&[], body, work)
}

/// `wake` is what each effect ends in.
fn buffer(capacity: usize, producers: &str, consumers: &str, values: &str, wake: &str) -> String {
    format!(
        "!var items : Sequence(Integer) = Sequence{{}}
!threads {producers} as Producer : put({values})
!threads {consumers} as Consumer : get()
!exit items->isEmpty()
[*] --> Open
Open : put(..) / defer
Open : get() / defer
Open --> Open : put(?item) [items->size() < {capacity}] / items := items->append(item); item := null{wake}
Open --> Open : get() returns =items->first() [items->notEmpty()] / \
items := Sequence{{2..items->size()}}->collect(i | items->at(i)){wake}"
    )
}
