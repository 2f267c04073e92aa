//! The check against declared types.

use base::problems::Problem;

use super::shop::declare;
use super::table;
use super::world::{World, expression};
use crate::Value;

fn first_finding(world: &World) -> String {
    let problems = [world.problems.borrow().clone(), world.resolver.take_warnings()].concat();
    problems.first().map_or("fine".into(), |problem| {
        let (Problem::Refusal(_, found) | Problem::Stale(_, found) | Problem::Advice(found)) = problem;
        let help = found.help.text.as_ref().map_or(String::new(), |help| format!(" | {help}"));
        format!("{:?}: {}{help}", found.severity, found.message)
    })
}

fn checked(source: &str) -> String {
    let bench = expression(source).unwrap();
    bench.world.problems.borrow_mut().extend(bench.compiled.check(&bench.world.resolver, &[]));
    first_finding(&bench.world)
}

#[test]
fn a_typo_gets_the_nearest_name() {
    let lines = "
        cuont > 0 ==> Error: Cart has no field or getter `cuont` | did you mean `count`?
        items->forAll(i | i.prise > 0) ==> Error: Item has no field or getter `prise` | did you mean `price`?
        items->forAll(prise > 0) ==> Error: Item has no field or getter `prise` | did you mean `price`?
        items.prise ==> Error: Item has no field or getter `prise`…
        items.sise() ==> Error: List has no method `sise` | did you mean `size`?
        items.get(0).nmae ==> Error: Item has no field or getter `nmae`…
        stock->at('a').next@pre.nmae ==> Error: Item has no field or getter `nmae`…
        Colour::GREN ==> Error: Colour has no static field `GREN` | did you mean `GREEN`?
        items.get() ==> Error: List has no method `get` that takes 0 arguments
        Cart::count ==> Error: Cart has no static field `count` | `count` needs an object, and there is none here
        Tuple{first = 1}.frist ==> Error: the tuple has no part `frist` | did you mean `first`?";
    table(lines, checked);
}

#[test]
fn only_what_is_certainly_wrong_is_refused() {
    let lines = "
        anything.whatever() and n.whatever and later.whatever ==> fine
        items->selectByKind(Gift)->forAll(wrapped and count > 0) ==> fine
        balance + 1 > fee and label.size() = slots.length and isCheap(total) ==> fine
        count and true ==> Error: `count` is an integer, not true or false
        items->select(price) ==> Error: `price` is an integer, not true or false
        label + count ==> Error: `+` does not apply to a string and an integer…
        label < count ==> Error: this compares a string with an integer
        colour = 'GREEN' ==> Warning: this compares an object of type Colour with a string | they are never equal
        let a : String = count in a ==> Error: `count` is an integer, not a string";
    table(lines, checked);
}

#[test]
fn queries_must_not_change_the_program() {
    let lines = "
        clear() ==> Error: `clear` returns nothing, so it is not a query…
        cursor.next() ==> Error: `next` would use up the program's Iterator…
        cursor->isEmpty() ==> Error: `->` would use up `cursor`, which can be read only once…
        lazy() ==> Warning: the query `Cart.lazy` writes a field…
        locked ==> Warning: the query `Cart.locked` is synchronized…";
    table(lines, checked);
    let mut unchecked = expression("lazy()").unwrap();
    assert_eq!(unchecked.around(|_| Value::Null), "1");
    assert!(first_finding(&unchecked.world).starts_with("Warning: the query `Cart.lazy` writes a field"));
}

#[test]
fn a_check_goes_on_when_its_class_is_declared() {
    let bench = expression("later.dya > 0").unwrap();
    bench.world.problems.borrow_mut().extend(bench.compiled.check(&bench.world.resolver, &[]));
    assert_eq!(first_finding(&bench.world), "fine");
    declare(&bench.world, "Later", None, "int day");
    assert_eq!(first_finding(&bench.world), "Error: Later has no field or getter `dya` | did you mean `day`?");
}
