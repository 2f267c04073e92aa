//! Generated expressions: none panics, and the results agree with plain Rust.

use std::collections::BTreeSet;

use base::source::{Span, Text};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::value;
use super::world::expression;
use crate::operation::{Loop, Operation, Scalar, Universal};
use crate::{Value, parse_statements};

const LEAVES: &str = "0 1 -1 2.5 9223372036854775807 100000000000000000000 * 'a' '' 'é😀' true false null invalid n x result \
    self count items stock sorted slots nested owner anything balance rate initial cursor hidden total price Item Integer \
    Set{} Sequence{1..12} OrderedSet{'a',null} Bag{1,1} Map{1<-2} Tuple{price=1}";
const MARKS: &str =
    "( ) { } [ ] , ; : :: := | . .. -> ?. <- @ pre = < - ' _' \\ /* if then else endif let in not for do é";
const OPERATORS: &[&str] = &["+", "-", "*", "/", "div", "=", "<>", "<", "and", "or", "xor", "implies"];

fn words(all: &'static str) -> impl Strategy<Value = String> {
    select(all.split_whitespace().map(String::from).collect::<Vec<_>>())
}

/// Expressions that parse, with no regard for types.
fn any_expression() -> impl Strategy<Value = String> {
    words(LEAVES).prop_recursive(4, 24, 3, |inner| {
        let arguments =
            |least: usize| prop::collection::vec(inner.clone(), least..least + 2).prop_map(|all| all.join(", "));
        let dotted = select([Scalar::NAMES, Universal::NAMES, &["get", "pick", "factorial"]].concat());
        prop_oneof![
            (inner.clone(), select(OPERATORS), inner.clone())
                .prop_map(|(a, operator, b)| format!("({a} {operator} {b})")),
            (inner.clone(), select(Operation::NAMES), arguments(0))
                .prop_map(|(a, name, b)| format!("({a})->{name}({b})")),
            (inner.clone(), select(Operation::NAMES), arguments(1))
                .prop_map(|(a, name, b)| format!("({a})->{name}({b})")),
            (inner.clone(), dotted, arguments(0)).prop_map(|(a, name, b)| format!("({a}).{name}({b})")),
            (
                inner.clone(),
                select(Loop::NAMES),
                select(&["", "x |", "x <- n |", "x, n |", "x; n = 0 |"][..]),
                inner.clone()
            )
                .prop_map(|(a, name, variables, b)| format!("({a})->{name}({variables} {b})")),
            (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("(let x = {a} in {b})")),
            inner.clone().prop_map(|a| format!("({a})@pre")),
        ]
    })
}

/// Takes an expression through all that a monitor does with one.
fn exercise(source: &str) {
    if let Ok(mut bench) = expression(source) {
        bench.compiled.check(&bench.world.resolver, &[]);
        bench.around(|_| Value::Null);
        bench.with_env(|mut env, expr, slots| env.explain(expr, slots));
    }
}

fn literal(kind: &str, items: impl IntoIterator<Item = i8>) -> String {
    format!("{kind}{{{}}}", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(24), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_panics(tokens in prop::collection::vec(prop_oneof![words(LEAVES), words(MARKS)], 0..8), glue in select(&["", " ", "\n"][..])) {
        let source = tokens.join(glue);
        exercise(&source);
        let _ = parse_statements(&Text::new(source, Span::default()), 64);
    }

    #[test]
    fn no_expression_panics(source in any_expression()) {
        // An endless closure would spend the whole limit on steps, which is slow here and tested elsewhere.
        exercise(&source.replace("->closure(", "->closure(y | 0)->collect("));
    }

    #[test]
    fn integers_agree_with_wider_ones(a in any::<i64>(), b in prop_oneof![any::<i64>(), -2..3i64]) {
        let (x, y) = (i128::from(a), i128::from(b));
        let wanted = format!("Sequence{{{}, {}, {}, {}}}", x + y, x - y, x * y, x * y < x);
        prop_assert_eq!(value(&format!("let a = {a}, b = {b} in Sequence{{a + b, a - b, a * b, a * b < a}}")), wanted);
        let quotient = (x * x).checked_div(y).map_or("invalid".into(), |it| it.to_string());
        prop_assert_eq!(value(&format!("({a} * {a}).div({b})")), quotient);
    }

    /// The sizes lie on both sides of where searching gives way to hashing.
    #[test]
    fn sets_agree_with_rusts(a in prop::collection::vec(-12..12i8, 0..24), b in prop::collection::vec(-12..12i8, 0..24)) {
        let (x, y): (BTreeSet<i8>, BTreeSet<i8>) = (a.iter().copied().collect(), b.iter().copied().collect());
        let parts = ["a->union(b)", "a->intersection(b)", "(a - b)", "a->symmetricDifference(b)"];
        let parts = parts.map(|part| format!("{part}->sortedBy(x | x)")).join(", ");
        let got = value(&format!("let a = {}, b = {} in Sequence{{{parts}, a->includesAll(b)}}", literal("Set", a), literal("Set", b)));
        let wanted = [&x | &y, &x & &y, &x - &y, &x ^ &y].map(|set| literal("OrderedSet", set)).join(", ");
        prop_assert_eq!(got, format!("Sequence{{{wanted}, {}}}", y.is_subset(&x)));
    }

    #[test]
    fn a_printed_string_reads_back(codes in prop::collection::vec(any::<char>(), 0..6)) {
        let escaped: String = codes.iter().collect::<String>().encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
        let printed = value(&format!("'{escaped}'"));
        prop_assert_eq!(value(&format!("{printed} = '{escaped}' and {printed}.size() = {}", codes.len())), "true");
    }
}
