//! What a failed condition is explained with: the part, what came of it, and the facts.

use super::table;
use super::world::expression;

#[test]
fn only_what_mattered_is_shown() {
    let lines = "
        open and count + 1 > MAX ==> count + 1 > MAX | 3 > 10 is false | count = 2; count + 1 = 3; MAX = 10
        open implies label = 'yours' ==> label = 'yours' | 'mine' = 'yours' is false | open = true; label = 'mine'
        count = 0 or not open ==> count = 0 or not open | this is false | count = 2; open = true
        slots->forAll(s | s < 8) ==> s < 8 | 8 < 8 is false | slots = int[]#8{7, 8}; s = 8
        items->forAll(price < 4) ==> price < 4 | 5 < 4 is false | items = List#3{Item#1, Gift#2}; the element = Gift#2; price = 5
        Set{1, 2}->forAll(a, b | a >= b) ==> a >= b | 1 >= 2 is false | a = 1; b = 2
        sorted->includesAll(Set{1, 2}) ==> sorted->includesAll(Set{1, 2}) | this is false | sorted = TreeSet#9{1, 3}; missing = 2…
        Sequence{1, 2, 3}->isUnique(x | x.mod(2)) ==> Sequence{1, 2, 3}->isUnique(x | x.mod(2)) | this is false | one element = 1; another = 3…
        isCheap(n) ==> isCheap(n) | this is false | n = 2; total = 8; bound = 2; isCheap(n) = false
        Sequence{1, 0}->forAll(x | 1 / x > 0) ==> 1 / x | `1 / x` divides by zero | x = 0";
    table(lines, |source| {
        let found = expression(source).unwrap().with_env(|mut env, expr, slots| env.explain(expr, slots));
        format!("{} | {} | {}", &source[found.span.range()], found.label, found.facts().join("; "))
    });
}

#[test]
fn large_values_are_cut_short() {
    let shown = super::world::outcome("Sequence{1..100000}");
    assert!(shown.starts_with("Sequence{1, 2, 3") && shown.ends_with(" more}") && shown.len() < 200, "{shown}");
}
