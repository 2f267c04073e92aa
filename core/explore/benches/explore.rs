//! Explores a buffer of capacity 4 with 4 producers and 4 consumers: `cargo xtask bench-explore`.

use std::sync::Arc;
use std::time::Instant;

use base::source::Source;
use compile::Program;
use seqwatch_explore::Model;

const BUFFER: &str = "@startuml Buffer
' seqwatch: context Buffer
' seqwatch: var items : Sequence(Integer) = Sequence{}
' seqwatch: threads p1, p2, p3, p4 as Producer : put(VALUES)
' seqwatch: threads c1, c2, c3, c4 as Consumer : get()
' seqwatch: exit items->isEmpty()
state Empty : get() / defer
state Full : put(..) / defer
[*] --> Empty
Empty --> Partial : put(?item) / items := Sequence{item}
Partial --> Partial : put(?item) [items->size() < 3] / items := items->append(item)
Partial --> Full : put(?item) [items->size() = 3] / items := items->append(item)
Full --> Partial : get() returns =items->first() / items := items->subSequence(2, 4)
Partial --> Partial : get() returns =items->first() [items->size() > 1] / items := items->subSequence(2, items->size())
Partial --> Empty : get() returns =items->first() [items->size() = 1] / items := Sequence{}
@enduml";

/// The result, the seconds, and the most megabytes on the heap at once. Counting the memory is part of the time.
fn measure<T>(work: impl FnOnce() -> T) -> (T, f64, f64) {
    let (start, mut result) = (Instant::now(), None);
    let heap = allocation_counter::measure(|| result = Some(work()));
    (result.expect("the work was done"), start.elapsed().as_secs_f64(), heap.bytes_max as f64 / 1e6)
}

fn main() {
    for values in ["0..2", "0..3"] {
        let program = Arc::new(Program::compile(&[Source::new("buffer.puml", BUFFER.replace("VALUES", values))]));
        let mut model = Model::all(&program).remove(0);
        let (survey, seconds, megabytes) = measure(|| model.survey().expect("a sound model"));
        assert!(survey.flaw.is_none() && survey.partial.is_none(), "the model was not explored in full");
        let (states, rate) = (survey.states, survey.states as f64 / seconds);
        println!(
            "put({values})\n  exploring   {states} states in {seconds:.2} s, {rate:.0} a second, {megabytes:.1} MB"
        );
        let (suite, seconds, megabytes) = measure(|| model.suite().expect("a sound model"));
        assert!(suite.partial.is_none(), "the search was cut short");
        let (tests, covered) = (suite.tests.len(), suite.covered);
        println!("  generating  {tests} tests for {covered} conditions in {seconds:.2} s, {megabytes:.1} MB");
    }
}
