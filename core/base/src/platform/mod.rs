//! What the core has to know of the watched program's language and its standard library.

mod java;

use std::fmt::Debug;

pub use java::Java;

/// A language and its standard library. The host gives one to the compiler, and [`Java`] is the default.
///
/// Each method's default suits a language that has no such thing. Class names are qualified, and spelt as in
/// [`TypeDecl::name`](crate::types::TypeDecl::name).
pub trait Platform: Debug + Send + Sync {
    /// The class that plays this part, if the language has one.
    fn class(&self, _builtin: Builtin) -> Option<&'static str> {
        None
    }

    /// The packages whose types a spec can name without an import.
    fn implicit_packages(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether a spec can name this class of another package without an import, if no class of the program has its name.
    fn needs_no_import(&self, _class: &str) -> bool {
        false
    }

    /// Whether all the program's code runs through this class, so that no probe may go there for a subclass's sake.
    fn is_ubiquitous(&self, _class: &str) -> bool {
        false
    }

    /// Whether the compiler replaces this class's methods with its own code, so that only a call site can see a call.
    /// The name is the one that a spec has, and may be a simple one.
    fn has_intrinsics(&self, _class: &str) -> bool {
        false
    }

    /// Whether a string, a number or a truth value could implement this interface.
    fn may_scalars_implement(&self, _interface: &str) -> bool {
        false
    }

    /// Whether the class's objects stand for one value that changes, as an atomic number or a string builder does.
    fn is_mutable_value(&self, _class: &str) -> bool {
        false
    }

    /// Whether the method changes its object although its declaration cannot show that, as an interface's cannot.
    fn is_mutator(&self, _class: &str, _method: &str) -> bool {
        false
    }

    /// Whether the library's methods of this name write a field only to keep their result.
    fn caches_result(&self, _method: &str) -> bool {
        false
    }

    /// Whether the library's method of this name leaves an iterator or a stream where it is.
    fn only_peeks(&self, _method: &str) -> bool {
        false
    }

    /// Whether the platform calls a method of this name without arguments on an object that is still being rebuilt.
    fn finishes_object(&self, _method: &str) -> bool {
        false
    }

    /// Whether a framework may call a method of this name to fill an object with stored data.
    fn is_setter(&self, _method: &str) -> bool {
        false
    }

    /// Whether the method is that by which a builder makes its object.
    fn is_build(&self, _class: &str, _method: &str) -> bool {
        false
    }

    /// Whether a frame of a stack is part of a call by reflection.
    fn is_reflection(&self, _frame: &str) -> bool {
        false
    }

    /// Whether a frame of a stack is rebuilding objects that were stored.
    fn is_deserialization(&self, _frame: &str) -> bool {
        false
    }

    /// The class that has the body of the lambda whose own class has this name.
    fn class_around<'a>(&self, _lambda: &'a str) -> Option<&'a str> {
        None
    }
}

/// A class that OCL or a monitor has a use for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Builtin {
    /// What every class inherits from.
    Object,
    String,
    Character,
    Boolean,
    Byte,
    Short,
    Integer,
    Long,
    Float,
    Double,
    Number,
    CharSequence,
    Throwable,
    /// What a call that waits throws when its thread is interrupted.
    Interruption,
    Serializable,
    Iterable,
    Collection,
    List,
}

impl Builtin {
    /// The classes whose methods strings, truth values and numbers have. The numbers are in order of size.
    pub const SCALARS: [Self; 9] = [
        Self::String,
        Self::Character,
        Self::Boolean,
        Self::Byte,
        Self::Short,
        Self::Integer,
        Self::Long,
        Self::Float,
        Self::Double,
    ];
}

impl dyn Platform {
    /// Whether the class is the one that plays this part.
    pub fn is(&self, class: &str, builtin: Builtin) -> bool {
        self.class(builtin) == Some(class)
    }

    /// Which of [`Builtin::SCALARS`] the class is.
    pub fn scalar(&self, class: &str) -> Option<Builtin> {
        Builtin::SCALARS.into_iter().find(|&scalar| self.is(class, scalar))
    }
}
