//! Which loops keep their iterators to themselves.

use seqwatch_classfile::{CallSite, Chooser, ClassFile, Method, splice};
use seqwatch_testkit::jdks;

use crate::program::{Program, classes_in, source};

#[derive(Default)]
struct Marked(Vec<String>);

impl Chooser for Marked {
    fn method(&mut self, _: &Method<'_>) -> Option<u32> {
        None
    }

    fn call(&mut self, call: &CallSite<'_>) -> Option<u32> {
        self.0.extend(call.in_loop.map(|part| format!("{}: {} {part:?}", call.caller.name, call.name)));
        None
    }
}

#[test]
fn a_loop_is_marked_only_if_no_other_code_can_get_its_iterator() {
    for jdk in jdks() {
        let (program, mut marked) = (Program::compile(jdk, &[source("Loops")], &[]), Marked::default());
        for (_, bytes) in classes_in(program.folder.path()).iter().filter(|(name, _)| name == "Loops") {
            splice(&ClassFile::parse(bytes).unwrap(), "Probe", &mut marked).unwrap();
        }
        let both = |method| [format!("{method}: iterator Opens"), format!("{method}: hasNext Tests")];
        let confined = ["confinedPlain", "confinedWithWaysOut", "confinedByHand", "confinedBeforeElse"];
        assert_eq!(marked.0, confined.map(both).concat());
    }
}

#[test]
fn a_loop_that_is_left_early_says_so() {
    for jdk in jdks() {
        let mut program = Program::compile(jdk, &[source("Loops")], &[]);
        program.splice();
        let log = program.run(&["-Dloops=true", "Loops"]);
        assert!(
            log.lines().eq(["a break", "a return", "a return before an else"].map(|it| format!("left at {it}"))),
            "{log}"
        );
    }
}
