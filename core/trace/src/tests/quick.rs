//! Holds the quick reader of events to the types that define the format.

use super::*;
use crate::binary::{self, quick};
use crate::catalog::Catalog;

#[test]
fn what_the_quick_reader_takes_is_what_the_format_says() {
    let (mut random, mut catalog, mut taken) = (fastrand::Rng::with_seed(1), Catalog::default(), 0);
    // It is never cleared, as in a replay.
    let Record::Event(mut moment) = Record::blank() else { panic!("a blank record is an event") };
    for record in records(JSON_V4) {
        let mut body = Vec::new();
        binary::write(&record, &catalog, &mut body);
        catalog.note(&record);
        for flaws in (0..if matches!(record, Record::Event(_)) { 2000 } else { 1 }).map(|round| round % 4) {
            let (mut damaged, mut bytes) = (body.clone(), Vec::new());
            for _ in 0..flaws {
                let (at, any) = (random.usize(..damaged.len()), random.u8(..));
                match random.u8(..4) {
                    0 => _ = damaged.splice(at..at, vec![any | 0x80; random.usize(1..11)]),
                    1 => damaged.insert(at, any % 8),
                    2 => damaged[at] = any % 8,
                    _ => damaged[at] = any,
                }
            }
            binary::put(&damaged, &mut bytes);
            let Some(size) = quick::read(&bytes, &mut moment) else { continue };
            taken += usize::from(flaws > 0);
            // NaN is not equal to itself, but it is shown alike.
            let expected = format!("{:?}", binary::read(&bytes, &catalog));
            assert_eq!(format!("{:?}", Ok::<_, ()>((Record::Event(moment.clone()), size))), expected, "{bytes:?}");
        }
    }
    assert!(taken > 1000, "it took only {taken} of the changed records");
}
