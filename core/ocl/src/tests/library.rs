//! The grammar and the standard library, with no program.

use super::{table, value};

#[test]
fn operators_bind_as_ocl_says() {
    let lines = r"
        1 + 2 * 3 - 4 ==> 3
        10 - 3 - 2 ==> 5
        7 div 2 + 7 mod 2 ==> 4
        -2.abs() ==> -2
        not true = false ==> true
        1 < 2 = 2 < 3 ==> true
        true or true and false ==> true
        true xor true or true ==> false
        false implies false implies false ==> false
        let a = 1, b = a + 1 in let a = 5 in a * b ==> 10
        if false then 1 elseif true then 2 else 3 endif ==> 2
        1 /* one */ + 2 -- three ==> 3
        let _'a b' = 1, $c = 2, context = 3 in _'a b' + $c + context ==> 6
        let a = 0 in Sequence{a<-1} ==> Sequence{false}";
    table(lines, value);
}

#[test]
fn null_and_invalid_give_way_only_to_what_decides() {
    let lines = "
        1 / 0 > 0 and false ==> false
        1 / 0 > 0 or true ==> true
        1 / 0 > 0 implies true ==> true
        1 / 0 > 0 and true ==> invalid
        null and true ==> null
        null or invalid ==> invalid
        let x = 1 / 0 in 2 ==> 2
        (1 / 0).oclIsInvalid() ==> true
        if null then 1 else 2 endif ==> invalid
        null->isEmpty() ==> true
        let s : Set(Integer) = null in s->isEmpty() ==> invalid
        let s : String = null in s?.size() ==> null
        Sequence{'ab', null}?.size() ==> Sequence{2}
        Sequence{1, null}?->size() ==> 1
        Sequence{0, 1}->forAll(x | 1 / x < 1) ==> false
        Sequence{0, 1}->select(x | 1 / x < 1) ==> invalid";
    table(lines, value);
}

#[test]
fn integers_never_wrap() {
    let lines = "
        9223372036854775807 + 1 ==> 9223372036854775808
        9223372036854775807 * 9223372036854775807 div 9223372036854775807 ==> 9223372036854775807
        (-9223372036854775807 - 1).abs() ==> 9223372036854775808
        (-9223372036854775807 - 1).div(-1) ==> 9223372036854775808
        (-9223372036854775807 - 1).mod(-1) ==> 0
        9007199254740993 > 9007199254740992.0 ==> true
        100000000000000000000 / 8 ==> 12500000000000000000.0
        1e20.floor() ==> 100000000000000000000
        Sequence{9223372036854775807..9223372036854775808}->size() ==> 2
        Sequence{-2.5, 2.5, 0.49999999999999994}.round() ==> Sequence{-2, 3, 0}
        7 / 2 ==> 3.5
        7.5.mod(2) ==> invalid
        1e308 * 10 ==> invalid
        5 < * ==> true";
    table(lines, value);
}

#[test]
fn strings_count_characters_from_one() {
    let lines = r#"
        'né😀'.size() ==> 3
        'né😀'.length() ==> 4
        'né😀x'.substring(2, 3) ==> 'é😀'
        'né😀x'.indexOf('x') ==> 4
        'abc'.indexOf('z') ==> 0
        'ab'.characters() = Sequence{'a', 'b'} ==> true
        'it\'s' "\t" '\ud83d\ude00\u001b' ==> 'it\'s\t😀\u001b'
        '2024-01'.matches('\d+-\d\d') ==> true
        'ab'.matches('a|b') ==> false
        'a\r'.matches('a.') ==> false
        'ab'.matches('a)(b') ==> invalid
        'a\u2028'.matches('a.') ==> false
        'a\u2028'.matches('(?s)a.') ==> true
        'A.'.matches('(?i)^[a-c]{1,2}?[.]$') ==> true
        'aa'.matches('(?U)a+') ==> invalid
        'aa'.matches('a*+a') ==> invalid
        '\ud83d' = '\ud83e' ==> false
        '\ud83d' + '\ude00' + '\ud83d' ==> '😀\ud83d'
        '\ud83d'.length() ==> 1
        '1_0'.toInteger() ==> invalid
        'abc'.toInteger() <> 0 ==> invalid
        'abc'.toReal() <> 0 ==> invalid
        'abc'.toBoolean() <> true ==> invalid
        '-12'.toInteger() + '0.5'.toReal() ==> -11.5
        ' a '.trim().toUpperCase() + 1.5.toString() ==> 'A1.5'"#;
    table(lines, value);
}

#[test]
fn collections_maps_and_tuples() {
    let lines = "
        Sequence{1, 2}->union(Sequence{2}) ==> Sequence{1, 2, 2}
        Bag{1, 1, 2}->intersection(Bag{1, 1, 1}) ==> Bag{1, 1}
        Set{1, 2}->symmetricDifference(Set{2, 3}) ==> Set{1, 3}
        OrderedSet{1, 2, 3}->prependAll(Sequence{3, 4}) ==> OrderedSet{3, 4, 1, 2}
        Set{1..20, 1.0, 20.0}->size() ==> 20
        Set{Set{1, 2}, Set{2, 1}}->size() ==> 1
        Sequence{1, Set{2, Sequence{3}}}->flatten() ==> Sequence{1, 2, 3}
        Set{1}->first() ==> invalid
        Set{1, 2}->collectNested(x | Sequence{x}) ==> Bag{Sequence{1}, Sequence{2}}
        Set{1, 2, 3}->forAll(a, b | a + b < 6) ==> false
        Set{1, 2, 3}->exists(a, b | a * b = 6) ==> true
        Sequence{'bb', 'a', 'cc', 'd'}->sortedBy(size()) ==> Sequence{'a', 'd', 'bb', 'cc'}
        Sequence{1}->closure(x | Sequence{2 * x, 2 * x + 1}->select(y | y < 6)) ==> OrderedSet{1, 2, 4, 5, 3}
        Sequence{1..4}->iterate(x; product : Integer = 1 | product * x) ==> 24
        Sequence{1, 3}->isUnique(x | x.mod(2)) ==> false
        Sequence{5, 6}->collect(x with at | x * at) ==> Sequence{5, 12}
        Map{1 <- 'a', 2 with 'b', 1 <- 'c'} ==> Map{1 <- 'c', 2 <- 'b'}
        Map{1 <- 2, 3 <- 4}->select(k <- v | v > 2)->including(5, 6) ==> Map{3 <- 4, 5 <- 6}
        Map{1 <- 2, 3 <- 4} = Map{3 <- 4, 1 <- 2} ==> true
        Map{1 <- 2, 3 <- 4}->excludingMap(Map{1 <- 2, 3 <- 0})->values() ==> Bag{4}
        Map{1 <- 2}->at(2) ==> invalid
        Tuple{b = 1, a : String = 'x'} ==> Tuple{a = 'x', b = 1}
        Sequence{Tuple{a = 1}, Tuple{a = 2}}->select(a > 1).a ==> Sequence{2}
        Set{1}->oclType() ==> Set(Integer)
        Boolean.allInstances() ==> Set{false, true}";
    table(lines, value);
}

#[test]
fn mistakes_are_named() {
    let lines = "
        1 == 1 ==> error: expected an operator or the end of the expression, found `==`
        1 + ==> error: expected an expression, but the text ends
        'abc ==> error: this quote is never closed
        x ==> error: there is no variable `x`
        Set{}->sise() ==> error: OCL's collections have no operation `sise`
        Set{}->includes() ==> error: `includes` takes one argument…
        Set{}->select(a, b | true) ==> error: `select` takes only one variable
        Tuple{a = 1, a = 2} ==> error: the tuple has two parts called `a`
        Tuple{a = 1}.b.oclIsUndefined() ==> invalid
        1@pre ==> error: `@pre` can only be used in a postcondition
        1^send() ==> error: message expressions (`^` and `^^`) are not supported
        Money{cents = 5}.cents ==> error: object construction (`Type{…}`) is not supported
        Set{ecore::EDate{'2000-01-01'}} ==> error: object construction (`Type{…}`) is not supported
        1.oclIsInState(Open) ==> error: `oclIsInState` is not supported
        Sequence{1}[1] ==> error: qualifiers and indexes in `[…]` are not supported
        Integer.allInstances() ==> error: `allInstances` of `Integer` cannot be listed";
    table(lines, value);
}
