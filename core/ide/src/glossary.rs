//! What the directives and OCL's own operations mean, in a line each.

/// How it is written, and what it means.
pub(crate) type Entry = (&'static str, &'static str);

/// By its first word. `context` differs between the kinds of diagram, so it has no example.
pub(crate) const DIRECTIVES: &[Entry] = &[
    ("name N", "Gives the spec this name."),
    ("import a.b.*", "Says where simple type names are looked for first."),
    ("var x : T = expr", "Declares a variable."),
    ("off", "Leaves this out of the checks."),
    ("params x : T", "Gives the diagram parameters, so that it starts only from a `ref` or when it is armed."),
    ("ignore role.m(..)", "Allows these calls at any time."),
    ("rule", "Every scenario must follow the diagram."),
    ("example", "Some scenario must follow the diagram."),
    ("when expr", "Only a first call for which this is true starts a scenario."),
    ("context", "Names the type that a state machine watches, or the method that an activity describes."),
    ("state-is field", "Names the field or getter whose every change must be a drawn transition."),
    ("must-end-in A, B", "An object must be in one of these states when it is collected or the run ends."),
    ("unless-kept", "`must-end-in` does not bind an object that the program still uses when the run ends."),
    ("identify role by field", "An object that has this field stands for the object in it."),
    ("exempt A, B", "Calls that these types make move instances, and never create or violate one."),
    ("subject new T()", "For generated tests: the Java expression that builds the object."),
    ("threads a, b as Role : m(0..2)", "For generated tests: the threads, and the calls that they make."),
    ("exit expr", "For generated tests: what every test must end in."),
    ("condition Name : expr", "For generated tests: a situation that some test must reach."),
    ("outlives-call", "The activity may go on after its method has returned."),
    ("except A, B", "Leaves these types out of the contexts below."),
    ("outermost-calls", "Checks the operations below only as a thread's outermost call on the object."),
    ("skip-invalid", "A clause below that is null or invalid is not counted."),
];

pub(crate) const OF_CONTRACTS: [&str; 5] = ["import", "except", "outermost-calls", "skip-invalid", "off"];

pub(crate) const CLAUSES: &[Entry] = &[
    ("context Type::method(…)", "Names the class or the operation that the clauses below are about."),
    ("inv: expr", "Must hold after construction, and before and after each outermost call."),
    ("pre: expr", "Must hold when the call starts. The caller is to blame."),
    ("post: expr", "Must hold when the call returns. It sees `result` and `@pre`."),
    ("throws Type: expr", "Must hold when the call ends in this exception. It sees `exception`."),
    ("body: expr", "The result must equal this."),
    ("init: expr", "The property must equal this after construction."),
    ("derive: expr", "The property must always equal this."),
    ("def: name : Type = expr", "Adds an attribute or an operation that every spec can use."),
];

/// What any value has.
pub(crate) const UNIVERSAL: &[Entry] = &[
    ("oclIsUndefined() : Boolean", "Whether it is null or invalid."),
    ("oclIsInvalid() : Boolean", "Whether it is invalid."),
    ("oclIsKindOf(T) : Boolean", "Whether it is of the type or a subtype. It is true of null."),
    ("oclIsTypeOf(T) : Boolean", "Whether it is of this very type."),
    ("oclAsType(T) : T", "The same value as one of the type, or else invalid."),
    ("oclAsSet() : Set(T)", "A set of this one value, or an empty one for null."),
    ("oclIsSame(other) : Boolean", "Whether the two are one object."),
    ("oclIsNew() : Boolean", "Whether the object was made during the call."),
    ("oclType()", "Its type."),
];

/// What follows `->`.
pub(crate) const OF_COLLECTIONS: &[Entry] = &[
    ("size() : Integer", "How many elements it has."),
    ("isEmpty() : Boolean", "Whether it has no element."),
    ("notEmpty() : Boolean", "Whether it has an element."),
    ("includes(element) : Boolean", "Whether it has the element. A map takes a key, or a key and a value."),
    ("excludes(element) : Boolean", "Whether it lacks the element. A map takes a key, or a key and a value."),
    ("count(element) : Integer", "How often it has the element."),
    ("includesAll(others) : Boolean", "Whether it has each of the others."),
    ("excludesAll(others) : Boolean", "Whether it has none of the others."),
    ("max() : T", "The greatest element."),
    ("min() : T", "The least element."),
    ("sum() : T", "The sum of the elements."),
    ("product(others) : Set(Tuple(first, second))", "Each pair of an element and one of the others."),
    ("selectByKind(T) : Collection(T)", "The elements of the type or a subtype."),
    ("selectByType(T) : Collection(T)", "The elements of this very type."),
    ("asSet() : Set(T)", "The elements without repeats or order."),
    ("asOrderedSet() : OrderedSet(T)", "The elements in order, without repeats."),
    ("asSequence() : Sequence(T)", "The elements in order."),
    ("asBag() : Bag(T)", "The elements without order."),
    ("flatten() : Collection(T)", "The elements, with each collection among them replaced by its own."),
    ("union(others) : Collection(T)", "The elements of both."),
    ("intersection(others) : Collection(T)", "The elements that both have."),
    ("symmetricDifference(others) : Set(T)", "The elements that only one has."),
    ("including(element) : Collection(T)", "A copy with the element. A map takes a key and a value."),
    ("includingAll(others) : Collection(T)", "A copy with the others."),
    ("excluding(element) : Collection(T)", "A copy without the element."),
    ("excludingAll(others) : Collection(T)", "A copy without the others."),
    ("append(element) : Sequence(T)", "A copy with the element at its end."),
    ("appendAll(others) : Sequence(T)", "A copy with the others at its end."),
    ("prepend(element) : Sequence(T)", "A copy with the element at its start."),
    ("prependAll(others) : Sequence(T)", "A copy with the others at its start."),
    ("insertAt(position, element) : Sequence(T)", "A copy with the element at the position, counted from 1."),
    ("subSequence(first, last) : Sequence(T)", "The elements at these positions and between them, counted from 1."),
    ("subOrderedSet(first, last) : OrderedSet(T)", "The elements at these positions and between them, counted from 1."),
    ("at(position) : T", "The element at the position, counted from 1, or a map's value for a key."),
    ("indexOf(element) : Integer", "The element's position, counted from 1."),
    ("first() : T", "The first element."),
    ("last() : T", "The last element."),
    ("reverse() : Sequence(T)", "The elements from the last to the first."),
    ("keys() : Set(K)", "A map's keys."),
    ("values() : Bag(V)", "A map's values."),
    ("includesValue(value) : Boolean", "Whether a map has the value."),
    ("excludesValue(value) : Boolean", "Whether a map lacks the value."),
    ("includesMap(other) : Boolean", "Whether a map has each entry of the other."),
    ("excludesMap(other) : Boolean", "Whether a map has no entry of the other."),
    ("includingMap(other) : Map(K, V)", "A copy of a map with the entries of the other."),
    ("excludingMap(other) : Map(K, V)", "A copy of a map without the entries of the other."),
    ("forAll(x | condition) : Boolean", "Whether the condition holds for each element."),
    ("exists(x | condition) : Boolean", "Whether the condition holds for some element."),
    ("one(x | condition) : Boolean", "Whether the condition holds for just one element."),
    ("any(x | condition) : T", "An element for which the condition holds."),
    ("select(x | condition) : Collection(T)", "The elements for which the condition holds."),
    ("reject(x | condition) : Collection(T)", "The elements for which the condition does not hold."),
    ("collect(x | value) : Collection(V)", "The value for each element, flattened."),
    ("collectNested(x | value) : Collection(V)", "The value for each element."),
    ("isUnique(x | value) : Boolean", "Whether no two elements have the same value."),
    ("sortedBy(x | value) : Sequence(T)", "The elements in the order of their values."),
    ("closure(x | next) : Set(T)", "The elements, and all that can be reached from them step by step."),
    ("iterate(x; total = start | next)", "The last total, when each element in turn has given the next."),
];

/// What numbers, strings and booleans have.
pub(crate) const OF_SCALARS: &[Entry] = &[
    ("abs()", "The number without its sign."),
    ("floor() : Integer", "The greatest whole number that is not greater."),
    ("round() : Integer", "The nearest whole number."),
    ("max(other)", "The greater of the two."),
    ("min(other)", "The lesser of the two."),
    ("div(other) : Integer", "How often the other fits into it."),
    ("mod(other) : Integer", "What is left when it is divided by the other."),
    ("toString() : String", "The value as text."),
    ("toInteger() : Integer", "The whole number that it stands for, or else invalid."),
    ("toReal() : Real", "The number that it stands for, or else invalid."),
    ("toBoolean() : Boolean", "The truth value that it stands for, or else invalid."),
    ("size() : Integer", "The string's length."),
    ("length() : Integer", "The string's length."),
    ("concat(other) : String", "The two strings as one."),
    ("substring(first, last) : String", "The characters at these positions and between them, counted from 1."),
    ("at(position) : String", "The character at the position, counted from 1."),
    ("characters() : Sequence(String)", "The string's characters."),
    ("indexOf(part) : Integer", "Where the part first stands, counted from 1."),
    ("lastIndexOf(part) : Integer", "Where the part last stands, counted from 1."),
    ("toUpperCase() : String", "The string in capitals."),
    ("toUpper() : String", "The string in capitals."),
    ("toLowerCase() : String", "The string in small letters."),
    ("toLower() : String", "The string in small letters."),
    ("equalsIgnoreCase(other) : Boolean", "Whether the two differ at most in case."),
    ("matches(pattern) : Boolean", "Whether the whole string fits the regular expression."),
    ("isEmpty() : Boolean", "Whether the string has no character."),
    ("startsWith(part) : Boolean", "Whether the string starts so."),
    ("endsWith(part) : Boolean", "Whether the string ends so."),
    ("contains(part) : Boolean", "Whether the part stands in the string."),
    ("trim() : String", "The string without blanks at its ends."),
];

pub(crate) fn name((written, _): &Entry) -> &'static str {
    written.split([' ', '(', ':']).next().unwrap_or(written)
}

pub(crate) fn find(entries: &[Entry], word: &str) -> Option<Entry> {
    entries.iter().copied().find(|entry| name(entry) == word)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use ocl::{Loop, Operation, Scalar, Universal};
    use syntax::model::Body;
    use syntax::model::sequence::Interaction;

    use super::*;

    fn names(entries: &[Entry]) -> BTreeSet<&'static str> {
        entries.iter().map(name).collect()
    }

    #[test]
    fn it_has_what_the_compiler_has() {
        assert_eq!(names(UNIVERSAL), Universal::NAMES.iter().copied().collect());
        assert_eq!(names(OF_SCALARS), Scalar::NAMES.iter().copied().collect());
        assert_eq!(names(OF_COLLECTIONS), Operation::NAMES.iter().chain(Loop::NAMES).copied().collect());
        let sequence = Interaction { lifelines: Vec::new(), items: Vec::new(), intervals: Vec::new() };
        let kinds = [Body::Sequence(sequence), Body::State(Default::default()), Body::Activity(Default::default())];
        assert_eq!(
            names(DIRECTIVES),
            kinds.iter().flat_map(compile::directive::keywords).chain(OF_CONTRACTS).collect()
        );
    }
}
