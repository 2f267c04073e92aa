//! Legal code that today's javac never writes, assembled by hand.

use seqwatch_classfile::Obstacle;
use seqwatch_testkit::jdks;

use crate::program::{Everything, Program, write_class};

const PUBLIC: u16 = 0x1;
const STATIC: u16 = 0x9;

/// A class named `Odd`.
struct Class {
    version: u16,
    pool: Vec<Vec<u8>>,
    methods: Vec<Vec<u8>>,
}

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

impl Class {
    fn new(version: u16) -> Self {
        Class { version, pool: Vec::new(), methods: Vec::new() }
    }

    fn constant(&mut self, tag: u8, contents: &[u8]) -> u16 {
        self.pool.push([&[tag], contents].concat());
        self.pool.len() as u16
    }

    fn text(&mut self, text: &str) -> u16 {
        self.constant(1, &[&words(&[text.len() as u16]), text.as_bytes()].concat())
    }

    fn class(&mut self, name: &str) -> u16 {
        let name = self.text(name);
        self.constant(7, &words(&[name]))
    }

    fn reference(&mut self, owner: &str, name: &str, descriptor: &str) -> [u8; 2] {
        let pair = [self.text(name), self.text(descriptor)];
        let parts = [self.class(owner), self.constant(12, &words(&pair))];
        self.constant(10, &words(&parts)).to_be_bytes()
    }

    fn attribute(&mut self, name: &str, body: &[u8]) -> Vec<u8> {
        [&words(&[self.text(name)]), &(body.len() as u32).to_be_bytes()[..], body].concat()
    }

    fn method(&mut self, flags: u16, signature: [&str; 2], code: &[u8], handlers: &[u16], frames: &[u8]) {
        let mut body = [words(&[4, 4, 0, code.len() as u16]), code.to_vec()].concat();
        body.extend(words(&[&[handlers.len() as u16 / 4], handlers, &[u16::from(!frames.is_empty())]].concat()));
        if !frames.is_empty() {
            body.extend(self.attribute("StackMapTable", frames));
        }
        let head = words(&[flags, self.text(signature[0]), self.text(signature[1]), 1]);
        let code = self.attribute("Code", &body);
        self.methods.push([head, code].concat());
    }

    fn main(&mut self, code: &[u8], handlers: &[u16]) {
        self.method(STATIC, ["main", "([Ljava/lang/String;)V"], code, handlers, &[]);
    }

    fn bytes(mut self, padded_pool: usize) -> Vec<u8> {
        let header = [PUBLIC, self.class("Odd"), self.class("java/lang/Object"), 0, 0, self.methods.len() as u16];
        self.pool.resize(self.pool.len().max(padded_pool), vec![3, 0, 0, 0, 0]);
        let start = words(&[0xCAFE, 0xBABE, 0, self.version, self.pool.len() as u16 + 1]);
        [start, self.pool.concat(), words(&header), self.methods.concat(), words(&[0])].concat()
    }

    fn assert_logs(self, expected: &[&str]) {
        let bytes = self.bytes(0);
        for jdk in jdks() {
            let mut program = Program::compile(jdk, &[], &[]);
            write_class(program.folder.path(), "Odd", &bytes);
            program.assert_unchanged("Odd");
            let log = program.run(&["-Dlog=true", "Odd"]).replace(":0", "");
            let kept = log.lines().filter(|line| !line.contains("main"));
            assert_eq!(kept.collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn subroutines_and_a_handler_over_a_return() {
    let mut class = Class::new(48);
    let [a, b] = class.reference("java/lang/Math", "abs", "(I)I");
    let [c, d] = class.reference("java/lang/Math", "floorDiv", "(II)I");
    #[rustfmt::skip]
    class.main(&[
        168, 0, 15,                // 0: jsr 15
        4, 3, 184, c, d, 87, 177,  // 3: floorDiv(1, 0); return
        87, 168, 0, 4, 177,        // 10: pop; jsr 15; return
        76, 2, 184, a, b, 87,      // 15: astore_1; abs(-1)
        169, 1,                    // 21: ret 1
    ], &[3, 10, 10, 0]);
    let abs = ["call Static abs on null from null, -1", "returned Static abs 1"];
    let divide =
        ["call Static floorDiv on null from null, 1, 0", "threw Static floorDiv java.lang.ArithmeticException"];
    class.assert_logs(&[abs, divide, abs].concat());
}

#[test]
fn two_super_calls_and_a_reused_local_0() {
    let mut class = Class::new(52);
    let [a, b] = class.reference("java/lang/Object", "<init>", "()V");
    let [c, d] = class.reference("java/lang/Math", "abs", "(I)I");
    let [e, f] = class.reference("Odd", "<init>", "(I)V");
    let [g, h] = class.class("Odd").to_be_bytes();
    #[rustfmt::skip]
    class.method(PUBLIC, ["<init>", "(I)V"], &[
        42, 27, 153, 0, 9,        // 0: this; if (n == 0) goto 11
        183, a, b, 167, 0, 6,     // 5: super(); goto 14
        183, a, b,                // 11: super()
        3, 59, 26, 184, c, d, 87, // 14: local 0 = 0; abs(local 0)
        177,
    ], &[], &[0, 2, 64 + 11, 6, 255, 0, 2, 0, 0, 0, 0]);
    class.main(&[187, g, h, 3, 183, e, f, 187, g, h, 4, 183, e, f, 177], &[]);
    let construct = |n: u8| {
        format!(
            "call New <init> on null from null, {n}|enter <init> on null, {n}|call Delegation <init> on null from null|\
             delegating <init>|delegated <init> Odd|returned Delegation <init> Odd|\
             call Static abs on null from Odd, 0|returned Static abs 0|returned <init> Odd|returned New <init> Odd"
        )
    };
    class.assert_logs(&[construct(0), construct(1)].join("|").split('|').collect::<Vec<_>>());
}

#[test]
fn a_full_constant_pool_is_reported() {
    let mut class = Class::new(52);
    class.main(&[177], &[]);
    let spliced = Everything::default().splice(&class.bytes(65_530), "Probe");
    assert_eq!(spliced.bytes, None);
    assert_eq!(spliced.unplaced.iter().map(|one| one.obstacle).collect::<Vec<_>>(), [Obstacle::PoolFull]);
}

#[test]
fn java_6_may_have_wrong_frames() {
    let mut class = Class::new(50);
    let [a, b] = class.reference("java/lang/Math", "abs", "(I)I");
    let inside_an_instruction = [0, 1, 2];
    class.method(STATIC, ["main", "([Ljava/lang/String;)V"], &[2, 184, a, b, 87, 177], &[], &inside_an_instruction);
    class.assert_logs(&["call Static abs on null from null, -1", "returned Static abs 1"]);
}
