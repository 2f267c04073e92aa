//! Compiles a contract's filter to a class.
//!
//! Each reading becomes a method, and each query that it needs a [copy](copy). A formula only calls static methods of the
//! base class, one for each op, on `long`s. The JIT compiler inlines it all.

mod class;
mod copy;
mod query;

use seqwatch_core::filter::{Filter, Input, Op, Reading, Sort, Way};

use self::class::{CLASSES, Class, Code, OBJECT};
pub use self::query::{Body, Field, Loaded, Operand, Queries, Signature};
use crate::code::opcode::*;
use crate::{Flags, Obstacle};

// The parameters of `atExit`. `atEntry` lacks the last two.
const RECEIVER: usize = 1;
const BITS: usize = 2;
const REFERENCES: usize = 3;
const KNOWN_CLASSES: usize = 4;
const NESTED: usize = 5;
const RESULT: usize = 7;
const RESULT_REFERENCE: usize = 9;
/// What is read at the exit follows them, in two slots each.
const FRESH: usize = 10;

/// What a filter's class is to know of the JVM that it is for.
pub struct Layout<'a> {
    /// Its superclass, which has a static method for each op.
    pub base: &'a str,
    /// The class whose static methods look at objects.
    pub reads: &'a str,
    /// The number of arguments. The snapshot follows them in the same arrays.
    pub arity: usize,
    /// For each reading of the snapshot and then of the exit, its cases.
    pub members: &'a [Vec<Case>],
    pub queries: &'a Queries,
}

/// How to get a member from an object of a class, or of any.
pub type Case = (Option<usize>, Located);

#[derive(Clone, Copy)]
pub enum Located {
    Field(Field),
    /// One of the [`Queries`].
    Query(usize),
}

/// A class that has a constructor without parameters and these methods:
///
/// ```text
/// long atEntry(Object receiver, long[] bits, Object[] references, Object[] classes, long nested)
/// long atExit(Object receiver, long[] bits, Object[] references, Object[] classes, long nested, long result, Object reference)
/// ```
pub fn compile_filter(name: &str, filter: &Filter, layout: &Layout<'_>) -> Result<Vec<u8>, Obstacle> {
    let (mut class, mut code) = (Class::new(name, layout), Code::default());
    code.op(ALOAD_0);
    code.op_with(INVOKESPECIAL, class.constants.method(layout.base, "<init>", "()V")?);
    code.op(RETURN);
    class.add_method(0, ("<init>", "()V"), &code, [1, 1])?;

    layout.queries.copied.iter().try_for_each(|(&number, query)| class.copy(number, query))?;
    let readings = filter.snapshot.iter().chain(&filter.at_exit).zip(layout.members).enumerate();
    readings.into_iter().try_for_each(|(number, (reading, members))| class.reading(number, reading, members))?;

    let (parameters, mut code) = (format!("{OBJECT}[J[{OBJECT}{CLASSES}J"), Code::default());
    for (index, reading) in filter.snapshot.iter().enumerate() {
        element(&mut code, layout.arity + index, reading.sort)?;
        class.take(&mut code, index, reading)?;
        code.op(if reading.sort == Sort::Reference { AASTORE } else { LASTORE });
    }
    class.formula(code, &filter.entry, ("atEntry", &format!("({parameters})J")), RESULT)?;

    let mut code = Code::default();
    for (index, reading) in filter.at_exit.iter().enumerate() {
        class.take(&mut code, filter.snapshot.len() + index, reading)?;
        code.local(if reading.sort == Sort::Reference { ASTORE } else { LSTORE }, FRESH + 2 * index)?;
    }
    let locals = FRESH + 2 * filter.at_exit.len();
    class.formula(code, &filter.exit, ("atExit", &format!("({parameters}J{OBJECT})J")), locals)?;
    class.finish()
}

/// Pushes an array and an index.
fn element(code: &mut Code, index: usize, sort: Sort) -> Result<(), Obstacle> {
    code.local(ALOAD, if sort == Sort::Reference { REFERENCES } else { BITS })?;
    code.index(index)
}

fn descriptor_of(reading: &Reading) -> String {
    format!("({OBJECT}{CLASSES}){}", if reading.sort == Sort::Reference { OBJECT } else { "J" })
}

impl Class<'_> {
    /// Ends a method with a formula.
    fn formula(&mut self, mut code: Code, formula: &[Op], name: (&str, &str), locals: usize) -> Result<(), Obstacle> {
        /// Taking a reading into the snapshot needs the most room beside the values.
        const SCRATCH: usize = 5;
        let (base, mut depth, mut deepest) = (self.layout.base, 0, 0);
        for &op in formula {
            match op {
                Op::Constant(value) => self.long(&mut code, value)?,
                Op::IsNested => code.local(LLOAD, NESTED)?,
                Op::Read(input, sort) => {
                    self.load(&mut code, input, sort)?;
                    if sort == Sort::Reference {
                        self.call(&mut code, base, "isNull", &format!("({OBJECT})J"))?;
                    }
                }
                Op::Same(left, right) => {
                    [left, right].into_iter().try_for_each(|input| self.load(&mut code, input, Sort::Reference))?;
                    self.call(&mut code, base, "same", &format!("({OBJECT}{OBJECT})J"))?;
                }
                Op::Apply(function) => {
                    let mut name = format!("{function:?}");
                    name[..1].make_ascii_lowercase();
                    self.call(&mut code, base, &name, &format!("({})J", "J".repeat(function.arity())))?;
                    depth -= function.arity();
                }
            }
            depth += 1;
            deepest = deepest.max(depth);
        }
        code.op(LRETURN);
        self.add_method(0, name, &code, [2 * deepest + SCRATCH, locals])
    }

    fn load(&self, code: &mut Code, input: Input, sort: Sort) -> Result<(), Obstacle> {
        let is_reference = sort == Sort::Reference;
        let (load, index) = match input {
            Input::Receiver => return code.local(ALOAD, RECEIVER),
            Input::Result if is_reference => return code.local(ALOAD, RESULT_REFERENCE),
            Input::Result => return code.local(LLOAD, RESULT),
            Input::Fresh(index) => return code.local(if is_reference { ALOAD } else { LLOAD }, FRESH + 2 * index),
            Input::Argument(index) => (if is_reference { AALOAD } else { LALOAD }, index),
            Input::Kept(index) => (if is_reference { AALOAD } else { LALOAD }, self.layout.arity + index),
        };
        element(code, index, sort)?;
        code.op(load);
        Ok(())
    }

    /// Calls the method of a reading.
    fn take(&mut self, code: &mut Code, number: usize, reading: &Reading) -> Result<(), Obstacle> {
        let of = match reading.way {
            Way::Own(_) | Way::Static(_) => Input::Receiver,
            Way::ByClass { of, .. } | Way::Size { of, .. } | Way::Characters { of, .. } | Way::Uncopied(of) => of,
        };
        self.load(code, of, Sort::Reference)?;
        code.local(ALOAD, KNOWN_CLASSES)?;
        self.call(code, self.name, &format!("r{number}"), &descriptor_of(reading))
    }

    /// Its method takes the object that it is of, and the classes.
    fn reading(&mut self, number: usize, reading: &Reading, members: &[Case]) -> Result<(), Obstacle> {
        let (code, is_reference) = (&mut Code::default(), reading.sort == Sort::Reference);
        let end = if is_reference { ARETURN } else { LRETURN };
        match reading.way {
            Way::Size { most, .. } | Way::Characters { most, .. } => {
                code.op(ALOAD_0);
                self.long(code, most.try_into().unwrap_or(i64::MAX))?;
                let name = if matches!(reading.way, Way::Size { .. }) { "size" } else { "characters" };
                self.read(code, name, &format!("({OBJECT}J)J"))?;
                code.op(end);
            }
            Way::Uncopied(_) => {
                code.op(ALOAD_0);
                self.read(code, "uncopied", &format!("({OBJECT}){OBJECT}"))?;
                code.op(end);
            }
            Way::ByClass { .. } => {
                code.op(ALOAD_0);
                let present = code.jump(IFNONNULL);
                code.0.extend([if is_reference { ACONST_NULL } else { LCONST_0 }, end]);
                code.land(present);
                code.op(ALOAD_0);
                self.read(code, "real", &format!("({OBJECT})V"))?;
                self.members(code, members, end)?;
            }
            Way::Own(_) | Way::Static(_) => self.members(code, members, end)?,
        }
        self.add_method(Flags::STATIC.0, (&format!("r{number}"), &descriptor_of(reading)), code, [4, 2])
    }

    fn members(&mut self, code: &mut Code, members: &[Case], end: u8) -> Result<(), Obstacle> {
        for &(class, member) in members {
            let Some(class) = class else { return self.member(code, member, end) };
            code.0.extend([ALOAD_0, ALOAD_0 + 1]);
            code.index(class)?;
            self.read(code, "isExactly", &format!("({OBJECT}{CLASSES}I)Z"))?;
            let other = code.jump(IFEQ);
            self.member(code, member, end)?;
            code.land(other);
        }
        self.miss(code)
    }

    /// Returns the member's value, with a number in the bits of a `long`.
    fn member(&mut self, code: &mut Code, member: Located, end: u8) -> Result<(), Obstacle> {
        let letter = match member {
            Located::Field(field) => {
                code.0.extend(field.class.is_none().then_some(ALOAD_0));
                self.field(code, field, 1)?;
                field.letter
            }
            Located::Query(number) => {
                let query = self.layout.queries.copied.get(&number);
                let signature =
                    &query.ok_or(Obstacle::Unsupported("a filter calls a query that has no copy"))?.body.signature;
                code.0.extend((!signature.parameters.is_empty()).then_some(ALOAD_0));
                code.op(ALOAD_0 + 1);
                self.call(code, self.name, &format!("q{number}"), &signature.of_copy())?;
                signature.result
            }
        };
        match letter {
            'J' | 'L' => {}
            'F' | 'D' => {
                code.0.extend((letter == 'F').then_some(F2D));
                self.read(code, "bits", "(D)J")?;
            }
            _ => code.op(I2L),
        }
        code.op(end);
        Ok(())
    }
}
