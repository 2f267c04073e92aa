//! What the splicer asks its caller, and what it reports back.

use std::fmt;

use crate::{Flags, Malformed};

/// Says where probes go. Each answer is the `site` that the probe will pass, or `None` for no probe.
///
/// Each question is asked once, in class-file order: a method, then its calls.
pub trait Chooser {
    /// Whether this method reports its own entry and exit.
    fn method(&mut self, method: &Method<'_>) -> Option<u32>;

    /// Whether to ask about this method's calls at all. Saying no saves decoding its code.
    fn looks_into(&mut self, _method: &Method<'_>) -> bool {
        true
    }

    /// Whether this call is reported where it is made. `invokedynamic` names no method, and is not asked about.
    fn call(&mut self, call: &CallSite<'_>) -> Option<u32>;

    /// Whether to ask [`assignment`](Self::assignment) about this class at all.
    fn minds_assignments(&self) -> bool {
        false
    }

    /// Whether this [`Invoke::Store`] or [`Invoke::Aftermath`] is reported. It is asked after the method's calls.
    fn assignment(&mut self, _site: &CallSite<'_>) -> Option<u32> {
        None
    }
}

/// A method of the class being spliced.
#[derive(Clone, Copy, Debug)]
pub struct Method<'a> {
    pub name: &'a str,
    pub descriptor: &'a str,
    pub flags: Flags,
    /// The line of its first instruction.
    pub line: Option<u32>,
}

/// An invoke instruction.
#[derive(Clone, Copy, Debug)]
pub struct CallSite<'a> {
    pub caller: &'a Method<'a>,
    pub kind: Invoke,
    /// The static type of the receiver, which is a descriptor for a method of an array.
    pub owner: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
    pub line: Option<u32>,
    pub in_loop: Option<LoopCall>,
}

impl CallSite<'_> {
    /// The number of arguments. It is 0 for a descriptor that the JVM would refuse.
    pub fn arity(&self) -> usize {
        crate::descriptor::Descriptor::parse(self.descriptor.as_bytes()).map_or(0, |it| it.parameters.len())
    }
}

/// A call of a loop that shows its iterator to no other code, and loses it when it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopCall {
    /// Its `iterator()`.
    Opens,
    /// The `hasNext()` that ends it by returning false.
    Tests,
}

/// How a call finds its method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invoke {
    Virtual,
    Interface,
    Static,
    /// `invokespecial` of a method of the same class, as compilers before Java 11 call private methods.
    Private,
    /// `super.m()`.
    Super,
    /// The constructor call of `new C(..)`.
    New,
    /// `super(..)` or `this(..)`. No handler may span it, so a probe here never calls `threw`.
    Delegation,
    /// No call but a `putfield`, which is reported as a call on its object with the value as the argument.
    Store,
    /// The moment after a call has returned, which is reported as a call on `this` with the argument null.
    Aftermath,
}

/// The outcome of [`splice`](crate::splice).
#[derive(Debug, Default)]
pub struct Spliced {
    /// The new class file, or `None` if no probe was placed.
    pub bytes: Option<Vec<u8>>,
    /// The probes that were chosen and are not in it.
    pub unplaced: Vec<Unplaced>,
}

/// A probe that could not be placed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unplaced {
    pub site: u32,
    /// The name of the method that would have held it.
    pub method: String,
    pub descriptor: String,
    pub obstacle: Obstacle,
}

/// Why a method cannot take a probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Native,
    Abstract,
    CodeTooLarge,
    PoolFull,
    /// The code is legal, but of a shape that probes would break.
    Unsupported(&'static str),
    Malformed(Malformed),
}

impl From<Malformed> for Obstacle {
    fn from(malformed: Malformed) -> Self {
        Obstacle::Malformed(malformed)
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Obstacle::Native => f.write_str("the method is native"),
            Obstacle::Abstract => f.write_str("the method is abstract"),
            Obstacle::CodeTooLarge => f.write_str("with probes the method would pass the JVM's limit of 64 KB"),
            Obstacle::PoolFull => f.write_str("the class has no room for more constants"),
            Obstacle::Unsupported(shape) => f.write_str(shape),
            Obstacle::Malformed(malformed) => malformed.fmt(f),
        }
    }
}

impl std::error::Error for Obstacle {}
