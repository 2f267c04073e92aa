//! Each limit stops what goes past it, and says its name.

use base::host::{Answer, Host, Question};
use base::limits::Limits;

use super::world::{expression, outcome};
use super::{table, value};
use crate::Env;

#[test]
fn size_and_recursion() {
    let lines = "
        Sequence{1..10000000000} ==> limit: this has more elements than the limit `collection-size` of 1000000
        Sequence{1..10000000000}.oclIsInvalid() or true ==> limit: this has more elements…
        Set{1..2000}->product(Set{1..2000}) ==> limit: this has more elements…
        endless->notEmpty() ==> limit: this has more elements…
        Sequence{1..99}->iterate(i; s = 'ab' | s + s) ==> limit: this has more elements…
        Sequence{1..99}->iterate(i; s = Set{} | Set{s}) ==> limit: this value is nested deeper than the limit `nesting` of 64
        Sequence{1..60}->iterate(i; s = Set{} | Sequence{s, s}) ==> limit: this value has more parts than the limit `steps`…
        Sequence{1..99}->iterate(i; k = 3 | k * k) ==> limit: this takes more steps than the limit `steps` of 10000000
        factorial(-1) ==> limit: this recurses deeper than the limit `recursion` of 100";
    table(lines, outcome);
}

#[test]
fn steps_can_be_adjusted() {
    let mut limits = Limits::default();
    limits.set("steps=5000").unwrap();
    for endless in ["Set{1..99}->forAll(a, b, c, d | true)", "Set{1}->closure(k | k + 1)"] {
        let stopped = crate::evaluate(endless, limits.clone());
        assert_eq!(stopped.literal, None);
        assert!(stopped.diagnostics[0].message.ends_with("the limit `steps` of 5000"));
    }
}

#[test]
fn deep_text_is_refused_and_long_text_is_not() {
    let around = |open: &str, close: &str| value(&format!("{}1{}", open.repeat(20_000), close.repeat(20_000)));
    let pairs = [("(", ")"), ("- ", ""), ("Set{", "}"), ("", ".abs()"), ("", "+1"), ("", "@pre"), ("Set(", ")")];
    let keywords = [("if true then ", " else 0 endif"), ("let a = ", " in a"), ("1 + let a = 1 in ", "")];
    for (open, close) in pairs.into_iter().chain(keywords) {
        assert_eq!(around(open, close), "error: this is nested deeper than the limit `nesting` of 64", "{open}{close}");
    }
    assert_eq!(value(&format!("{}true", "1 < 0 or ".repeat(20_000))), "true");
    assert_eq!(around("let a = 1 in ", ""), "1");
}

/// Notes how far down the stack it is asked.
struct Plumb<'a>(&'a mut dyn Host, usize);

impl Host for Plumb<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        self.1 = self.1.min(std::ptr::from_ref(&question).addr());
        self.0.ask(question)
    }
}

/// Evaluation runs on the program's own threads, and a JVM gives those 1 MB.
#[test]
fn runaway_recursion_stops_within_the_stack_of_a_java_thread() {
    let measure = || {
        let mut bench = expression("forever(0)").unwrap();
        let resolver = bench.world.resolver.clone();
        let mut plumb = Plumb(&mut bench.world, usize::MAX);
        assert!(Env::new(&resolver, &mut plumb).evaluate(&bench.compiled, &bench.slots).is_err());
        std::ptr::from_ref(&resolver).addr() - plumb.1
    };
    let used = std::thread::Builder::new().stack_size(16 << 20).spawn(measure).unwrap().join().unwrap();
    println!("stack used: {used}");
    assert!(used < 768 << 10, "{used} bytes");
}
