//! Instances that differ only in an object that a call does not mention.

use base::event::{Datum, Event, ThreadId, Width};
use base::host::{Answer, Host, Question};

use super::{Run, call, object};

const STALE: &str = "' seqwatch: context a: A, b: B
[*] --> Valid : a.p(_) returns ?b / seen := a.level
Valid --> Valid : b.q(_)
Valid --> Stale : a.r(_) returns [a.level <> seen]
Valid --> Valid : a.r(_) returns [else]
Stale --> Stale : a.r(_)";

#[derive(Default)]
struct Level {
    level: i64,
    readings: usize,
}

impl Host for Level {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        self.readings += usize::from(matches!(question, Question::Field { .. }));
        Answer::Value(Datum::Int(self.level, Width::Bits32))
    }
}

#[test]
fn a_call_steps_them_as_one_and_each_is_where_it_should_be_afterwards() {
    let (mut run, mut host, map) = (Run::new(STALE), Level::default(), object(0, 0));
    let rounds = |run: &mut Run, host: &mut Level, numbers: std::ops::Range<usize>| {
        for iterator in numbers.map(|number| object(1, number)) {
            for (receiver, method) in [(map, 0), (iterator, 1), (map, 2)] {
                run.0.feed(ThreadId(1), &call(receiver, method, &[Datum::Null]), host);
                run.0.feed(ThreadId(1), &Event::Return(Datum::Object(iterator)), host);
            }
        }
    };
    let next = |run: &mut Run, number| run.call(object(1, number), 1, Datum::Null, Datum::Null).len();
    rounds(&mut run, &mut host, 0..1000);
    assert!(host.readings < 12 * 1000, "{}", host.readings);
    assert_eq!((next(&mut run, 3), next(&mut run, 500)), (0, 0));

    host.level = 1;
    rounds(&mut run, &mut host, 1000..1100);
    assert_eq!((0..1000).map(|number| next(&mut run, number)).sum::<usize>(), 1000);
    assert_eq!((1000..1050).map(|number| next(&mut run, number)).sum::<usize>(), 0);
    let notes = &run.0.report().violations[0].notes;
    assert!(notes.iter().flat_map(|note| &note.lines).any(|line| line.starts_with("Valid -> Stale")), "{notes:?}");

    (0..1100).for_each(|number| run.feed(&Event::Collected(object(1, number).id)));
    assert_eq!(run.instances(), 0);
}

#[test]
fn the_bundled_rules_about_iterators_form_crowds() {
    let sources = [
        base::source::Source::new("a.puml", include_str!("../../../../../specs/jdk/protocols/stale-iterator.puml")),
        base::source::Source::new("b.puml", include_str!("../../../../../specs/jdk/protocols/stale-map-iterator.puml")),
    ];
    let program = compile::Program::compile(&sources);
    assert!(
        compile::Compiled::of(&program)
            .machines
            .0
            .iter()
            .map(|machine| machine.prospects.crowd_role)
            .eq([Some(1), Some(2)])
    );
}
