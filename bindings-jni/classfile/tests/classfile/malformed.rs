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
