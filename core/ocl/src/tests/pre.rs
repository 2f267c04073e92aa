//! `@pre` and `oclIsNew`, around a call that raises the apple's price to 4 and adds a plum.

use super::shop::{APPLE, CART, ITEMS, int, text};
use super::table;
use super::world::{World, expression};
use crate::Value;

fn add_plum(world: &mut World) -> Value {
    let plum = world.create("Item", &[("name", text("plum")), ("price", int(1))], &[]);
    world.contents.get_mut(&ITEMS).unwrap().push(plum.clone());
    world.set(APPLE, "price", int(4));
    world.set(CART, "count", int(3));
    plum.into()
}

fn after(source: &str) -> String {
    expression(source).map_or_else(
        |error| error,
        |mut bench| {
            bench.compiled.check(&bench.world.resolver, &[]);
            bench.around(add_plum)
        },
    )
}

#[test]
fn pre_is_the_value_at_entry() {
    let lines = "
        count - count@pre ==> 1
        total - total@pre ==> 2
        (count * 2)@pre ==> 4
        items@pre.size() + items.size@pre() + items@pre->size() ==> 6
        items = items@pre ==> false
        items = items@pre->append(result) ==> true
        items.oclIsSame(items@pre) ==> true
        nested@pre->flatten()->size() ==> 2
        sorted = sorted@pre->including(3) ==> true
        items@pre.price ==> Sequence{4, 5}
        items.price@pre ==> Sequence{3, 5}
        anything@pre.next.price ==> 4
        items@pre.get(items@pre.size() - 1).name ==> 'pear'
        items@pre.get(count - 2).name ==> 'pear'
        Sequence{0, 1}->collect(i | items@pre.get(i).name) ==> Sequence{'apple', 'pear'}
        count > 0 or explode@pre() > 0 ==> true
        explode@pre() > 0 ==> invalid: `explode@pre()` failed…
        result.price@pre ==> error: this `@pre` depends on `result`, which cannot be known at entry";
    table(lines, after);
}

#[test]
fn pre_under_a_loop_is_taken_for_each_element() {
    let lines = "
        items@pre->collect(i | i.price - i.price@pre) ==> Sequence{1, 0}
        items@pre->select(price <> price@pre).name ==> Sequence{'apple'}
        let all = items@pre in all->forAll(a, b | (a.price + b.price)@pre <= a.price + b.price) ==> true
        stock->collect(k <- v | v.price@pre) ==> Bag{3, 5}
        items->forAll(i | i = result or i.price >= i.price@pre) ==> true
        items->forAll(i | i.price >= i.price@pre) ==> inconclusive: `i.price@pre` was not taken for Item#16…
        items->iterate(i; a = i0 | a.next@pre) ==> error: this `@pre` depends on an accumulator…";
    table(lines, after);
}

#[test]
fn a_collection_is_read_only_if_the_expression_needs_its_contents() {
    let reads = |source: &str| {
        let mut bench = expression(source).unwrap();
        let mut captured = Vec::new();
        bench.with_env(|mut env, expr, slots| env.capture(expr, slots, &mut captured));
        let kept = captured.iter().any(|value| matches!(value, Value::Collection(_)));
        format!("read {}, kept {kept}", bench.world.copies)
    };
    let lines = "
        items@pre.size() ==> read 0, kept false
        items@pre.get(n - 1) ==> read 0, kept false
        items@pre = null or items@pre.oclIsSame(items) ==> read 0, kept false
        endless = endless@pre ==> read 0, kept false
        items@pre->size() ==> read 1, kept false
        items = items@pre ==> read 1, kept true";
    table(lines, reads);
}

#[test]
fn new_objects_are_those_that_were_not_there_at_entry() {
    let lines = "
        items->collect(i : Item | i.oclIsNew()) ==> Sequence{false, false, true}
        Item.allInstances()->select(oclIsNew()).name ==> Bag{'plum'}
        items->last().oclIsNew() ==> invalid: `oclIsNew` needs to know…
        result.oclAsType(Item).oclIsNew() and not self.oclIsNew() ==> true
        result.oclIsNew() ==> invalid: `oclIsNew` needs to know the object's class beforehand";
    table(lines, after);
}
