//! A damaged class file gives an error or a result, and never a panic.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use seqwatch_classfile::{ClassFile, JdkImage, add_field, describe, splice};
use seqwatch_testkit::jdks;

use crate::program::Everything;

static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let image = JdkImage::open(&jdks()[0].home).expect("the JDK's image");
    let names = ["java/io/PipedReader", "java/util/Optional", "java/util/Timer", "java/time/Month", "java/util/UUID"];
    names.iter().map(|name| image.find(name).expect("a readable class").expect("a class of the JDK")).collect()
});

/// Whether the class could be spliced.
fn exercise(bytes: &[u8]) -> bool {
    let Ok(class) = ClassFile::parse(bytes) else { return false };
    let _ = (describe(&class), add_field(&class, "id", "J"), class.source_file(), class.refers_to_method(|_, _| false));
    let Ok(spliced) = splice(&class, "Probe", &mut Everything::default()) else { return false };
    if let Some(bytes) = spliced.bytes {
        ClassFile::parse(&bytes).and_then(|class| class.methods()).expect("what is written can be read");
    }
    true
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn changed_bytes_never_panic(sample: Index, changes in prop::collection::vec((any::<Index>(), any::<u8>()), 1..4)) {
        let mut bytes = sample.get(&SAMPLES).clone();
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        exercise(&bytes);
    }
}

#[test]
fn a_truncated_class_is_an_error() {
    let bytes = &SAMPLES[0];
    assert!(exercise(bytes));
    assert!((0..bytes.len()).step_by(3).all(|length| !exercise(&bytes[..length])));
}

#[test]
fn a_last_constant_without_its_second_index_is_an_error() {
    let class = |count: u8| {
        let pool = [&[1, 0, 1, b'A', 7, 0, 1, 5][..], &[0; 8]].concat();
        [&[0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, 52, 0, count][..], &pool, &[0, 0, 0, 2], &[0; 10]].concat()
    };
    assert_eq!([5, 4].map(|count| ClassFile::parse(&class(count)).is_ok()), [true, false]);
}
