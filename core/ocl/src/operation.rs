//! The operators and the standard library, by name.

use std::ops::RangeInclusive;

pub(crate) use syntax::expression::{Arithmetic, Binary, Comparison, Logic};

/// An enum of operations, each with its names and how many arguments it takes.
macro_rules! operations {
    ($(#[$doc:meta])* $family:ident { $($variant:ident $($name:literal)|+ => $arity:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $family { $($variant,)* }

        impl $family {
            pub const NAMES: &[&str] = &[$($($name,)+)*];

            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($($name)|+ => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn arity(self) -> RangeInclusive<usize> {
                match self { $(Self::$variant => $arity,)* }
            }
        }
    };
}

operations! {
    /// What every value has, `null` included.
    Universal {
        IsUndefined "oclIsUndefined" => 0..=0,
        IsInvalid "oclIsInvalid" => 0..=0,
        IsKindOf "oclIsKindOf" => 1..=1,
        IsTypeOf "oclIsTypeOf" => 1..=1,
        AsType "oclAsType" => 1..=1,
        AsSet "oclAsSet" => 0..=0,
        IsSame "oclIsSame" => 1..=1,
        IsNew "oclIsNew" => 0..=0,
        TypeOf "oclType" => 0..=0,
    }
}

operations! {
    /// What strings, numbers and booleans have. On any other receiver the name means a method of the program.
    Scalar {
        Abs "abs" => 0..=0,
        Floor "floor" => 0..=0,
        Round "round" => 0..=0,
        Max "max" => 1..=1,
        Min "min" => 1..=1,
        Div "div" => 1..=1,
        Mod "mod" => 1..=1,
        ToString "toString" => 0..=0,
        ToInteger "toInteger" => 0..=0,
        ToReal "toReal" => 0..=0,
        ToBoolean "toBoolean" => 0..=0,
        Size "size" => 0..=0,
        Concat "concat" => 1..=1,
        Substring "substring" => 2..=2,
        At "at" => 1..=1,
        Characters "characters" => 0..=0,
        IndexOf "indexOf" => 1..=1,
        LastIndexOf "lastIndexOf" => 1..=1,
        ToUpperCase "toUpperCase" | "toUpper" => 0..=0,
        ToLowerCase "toLowerCase" | "toLower" => 0..=0,
        EqualsIgnoreCase "equalsIgnoreCase" => 1..=1,
        Matches "matches" => 1..=1,
        // These mean what they do in Java. They are here to spare a question to the host.
        Length "length" => 0..=0,
        IsEmpty "isEmpty" => 0..=0,
        StartsWith "startsWith" => 1..=1,
        EndsWith "endsWith" => 1..=1,
        Contains "contains" => 1..=1,
        Trim "trim" => 0..=0,
    }
}

impl Scalar {
    /// Whether only numbers have it.
    pub fn is_for_numbers(self) -> bool {
        matches!(self, Self::Abs | Self::Floor | Self::Round | Self::Max | Self::Min | Self::Div | Self::Mod)
    }
}

operations! {
    /// What follows `->` and takes plain arguments.
    Operation {
        Size "size" => 0..=0,
        IsEmpty "isEmpty" => 0..=0,
        NotEmpty "notEmpty" => 0..=0,
        Includes "includes" => 1..=2,
        Excludes "excludes" => 1..=2,
        Count "count" => 1..=1,
        IncludesAll "includesAll" => 1..=1,
        ExcludesAll "excludesAll" => 1..=1,
        Max "max" => 0..=0,
        Min "min" => 0..=0,
        Sum "sum" => 0..=0,
        Product "product" => 1..=1,
        SelectByKind "selectByKind" => 1..=1,
        SelectByType "selectByType" => 1..=1,
        AsSet "asSet" => 0..=0,
        AsOrderedSet "asOrderedSet" => 0..=0,
        AsSequence "asSequence" => 0..=0,
        AsBag "asBag" => 0..=0,
        Flatten "flatten" => 0..=0,
        Union "union" => 1..=1,
        Intersection "intersection" => 1..=1,
        SymmetricDifference "symmetricDifference" => 1..=1,
        Including "including" => 1..=2,
        IncludingAll "includingAll" => 1..=1,
        Excluding "excluding" => 1..=2,
        ExcludingAll "excludingAll" => 1..=1,
        Append "append" => 1..=1,
        AppendAll "appendAll" => 1..=1,
        Prepend "prepend" => 1..=1,
        PrependAll "prependAll" => 1..=1,
        InsertAt "insertAt" => 2..=2,
        Slice "subSequence" | "subOrderedSet" => 2..=2,
        At "at" => 1..=1,
        IndexOf "indexOf" => 1..=1,
        First "first" => 0..=0,
        Last "last" => 0..=0,
        Reverse "reverse" => 0..=0,
        Keys "keys" => 0..=0,
        Values "values" => 0..=0,
        IncludesValue "includesValue" => 1..=1,
        ExcludesValue "excludesValue" => 1..=1,
        IncludesMap "includesMap" => 1..=1,
        ExcludesMap "excludesMap" => 1..=1,
        IncludingMap "includingMap" => 1..=1,
        ExcludingMap "excludingMap" => 1..=1,
    }
}

operations! {
    /// What follows `->` and evaluates its body for each element. Here the range counts its variables.
    Loop {
        ForAll "forAll" => 0..=usize::MAX,
        Exists "exists" => 0..=usize::MAX,
        One "one" => 0..=1,
        Any "any" => 0..=1,
        Select "select" => 0..=1,
        Reject "reject" => 0..=1,
        Collect "collect" => 0..=1,
        CollectNested "collectNested" => 0..=1,
        IsUnique "isUnique" => 0..=1,
        SortedBy "sortedBy" => 0..=1,
        Closure "closure" => 0..=1,
        Iterate "iterate" => 0..=1,
    }
}
