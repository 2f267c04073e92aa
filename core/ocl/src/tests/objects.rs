//! Expressions about the program's objects.

use super::shop::{ITEMS, text};
use super::table;
use super::world::{expression, outcome};
use crate::Value;

#[test]
fn names_reach_fields_getters_statics_and_definitions() {
    let lines = "
        count + self.count + this.count + n ==> 8
        label + initial ==> 'minec'
        open and isOpen() ==> true
        MAX + Cart::MAX + Cart.twelve() ==> 32
        colour ==> Colour::GREEN
        colour = Colour::GREEN and colour <> Colour.RED ==> true
        colour = Green ==> invalid: `colour = Green` compares an object with a type
        total ==> 8
        self.isCheap(9) ==> true
        factorial(25) ==> 15511210043330985984000000
        items->select(price > count + 1).name ==> Sequence{'pear'}
        items->select(oclIsKindOf(Gift)).oclAsType(Gift).wrapped ==> Sequence{true}
        items->selectByType(Item)->size() ==> 1
        anything.oclIsKindOf(never::Loaded) ==> false
        anything.oclType() = Gift ==> true
        Item.allInstances()->size() ==> 2
        Colour.allInstances() ==> Set{Colour::RED, Colour::GREEN}
        java.util.List.allInstances() ==> invalid: the instances of List cannot be listed…
        anything.Item::name ==> 'pear'
        anything.Item::compareTo(anything) ==> invalid: Gift overrides `compareTo`…
        items->first()->closure(next).name ==> Bag{'apple', 'pear'}
        items->first() < items->last() ==> true";
    table(lines, outcome);
}

#[test]
fn the_programs_collections_are_ocl_collections() {
    let lines = "
        items.size() + items->size() ==> 4
        items.get(0) = items->at(1) ==> true
        slots.length + slots->sum() ==> 17
        slots = Sequence{7, 8} and slots.oclIsKindOf(int[]) ==> true
        sorted = Set{3, 1} and sorted->first() = 1 ==> true
        stock->forAll(key <- item | item.name.startsWith(key)) ==> true
        favourite->exists(price = 5) ==> true
        nested->flatten()->size() ==> 2
        owner->isEmpty() ==> true
        unset->isEmpty() ==> invalid: `unset` is null, not a collection
        unset?->isEmpty() ==> true
        cursor.hasNext() ==> true
        cursor.next() ==> invalid: `next` would use up the program's Iterator
        cursor->size() ==> invalid: `cursor` would use up Iterator#12, which can be read only once";
    table(lines, outcome);
}

#[test]
fn numbers_are_worked_as_the_program_works_them() {
    let lines = "
        rate = 0.1 ==> true
        rate + rate + rate = 0.3 ==> true
        balance - fee - fee = fee ==> true
        balance = 0.3 and balance > 0 ==> true
        fee * 3 ==> 0.3
        balance / fee ==> 3.0
        (-balance).floor() + balance.round() ==> -1";
    table(lines, outcome);
}

#[test]
fn overloads_go_by_the_values() {
    let lines = "
        pick(count) ==> 'int Int(2, Bits32)'
        pick(5000000000) ==> 'long Int(5000000000, Any)'
        pick(initial) ==> 'char Char(99)'
        pick(anything).startsWith('Item') ==> true
        pick('word').startsWith('java.lang.Object') ==> true
        items.get('x') ==> invalid: `items.get('x')` has no method that takes ('x')";
    table(lines, outcome);
}

#[test]
fn faults_name_their_cause() {
    let lines = "
        owner.name = 'x' ==> invalid: `owner` is null, so it has no `name`
        explode() > 0 ==> invalid: `explode()` failed: it threw IllegalStateException
        explode().oclIsInvalid() ==> true
        anything.nmae.oclIsUndefined() ==> invalid: Gift has no field or getter `nmae`
        clear() ==> invalid: `clear` returns nothing, so it is not a query
        hidden > 0 ==> inconclusive: `hidden` was not recorded
        hidden.oclIsUndefined() ==> inconclusive: `hidden` was not recorded
        explode() > 0 and hidden > 0 ==> inconclusive: `hidden` was not recorded
        hidden > 0 and count = 0 ==> false";
    table(lines, outcome);
}

#[test]
fn large_collections_take_a_linear_number_of_questions() {
    let mut bench = expression("items->forAll(x | items->includes(x)) and items->asSet()->size() = 1000").unwrap();
    let world = &mut bench.world;
    let items = (0..2000).map(|i| world.create("Item", &[("name", text(&(i % 1000).to_string()))], &[])).collect();
    world.contents.insert(ITEMS, items);
    assert_eq!(bench.around(|_| Value::Null), "true");
    assert_eq!(bench.world.copies, 1);
    assert!(bench.world.questions < 20_000, "{} questions", bench.world.questions);
}

#[test]
fn a_scalar_clause_allocates_nothing() {
    let clause = "let room = MAX - count in room >= 0 and label <> '' and initial = 'c' and isOpen() and rate < 1
        and count = count@pre and items@pre.size() = items.size() and factorial(n) = 2 and owner.oclIsUndefined()";
    expression(clause).unwrap().with_env(|mut env, expr, slots| {
        let mut captured = Vec::new();
        env.capture(expr, slots, &mut captured);
        let mut again = Vec::with_capacity(captured.len());
        let mut env = env.with_pre(&captured);
        assert_eq!(env.test(expr, slots), Ok(true));
        let allocations = allocation_counter::measure(|| {
            env.capture(expr, slots, &mut again);
            assert_eq!(env.test(expr, slots), Ok(true));
        });
        assert_eq!(allocations.count_total, 0);
    });
}
