//! Compiles a contract's filter to a class.
//!
//! Its code only calls static methods of the base class, one for each op, on `long`s. It never branches, so it needs
//! no frames, and the JIT compiler inlines it all.

use seqwatch_core::FieldId;
use seqwatch_core::filter::{Filter, Input, Op, Sort};

use crate::code::opcode::{ALOAD, ILOAD, INVOKESPECIAL, INVOKESTATIC, RETURN};
use crate::reader::Put;
use crate::splice::Constants;
use crate::{Flags, Obstacle};

const LDC2_W: u8 = 0x14;
const LLOAD: u8 = ILOAD + 1;
const LALOAD: u8 = 0x2f;
const AALOAD: u8 = 0x32;
const LASTORE: u8 = 0x50;
const AASTORE: u8 = 0x53;
const L2I: u8 = 0x88;
const LRETURN: u8 = 0xad;

const JAVA_17: u32 = 61;
const OBJECT: &str = "Ljava/lang/Object;";

// The parameters of both methods, of which `enter` lacks the last two.
const RECEIVER: u8 = 1;
const BITS: u8 = 2;
const REFERENCES: u8 = 3;
const NESTED: u8 = 4;
const RESULT: u8 = 6;
const RESULT_REFERENCE: u8 = 8;

/// Where the values of a call are.
pub struct Layout<'a> {
    /// The number of arguments. The snapshot follows them in the same arrays.
    pub arity: usize,
    /// Each field that the filter reads, with its offset and the first letter of its descriptor.
    pub fields: &'a [(FieldId, i64, char)],
}

/// The subclass `name` of `base`, which has a constructor without parameters and these methods:
///
/// ```text
/// long enter(Object receiver, long[] bits, Object[] references, long nested)
/// long exit(Object receiver, long[] bits, Object[] references, long nested, long result, Object reference)
/// ```
pub fn compile_filter(name: &str, base: &str, filter: &Filter, layout: &Layout<'_>) -> Result<Vec<u8>, Obstacle> {
    let mut writer = Writer { constants: Constants::none(), base, layout, code: Vec::new(), methods: Vec::new() };
    writer.code.extend([ALOAD, 0, INVOKESPECIAL]);
    writer.code.put_u16(writer.constants.method(base, "<init>", "()V")?);
    writer.end_method("<init>", "()V", RETURN, 1)?;

    let parameters = format!("{OBJECT}[J[{OBJECT}J");
    for (index, &(field, sort)) in filter.snapshot.iter().enumerate() {
        writer.element(layout.arity + index, sort)?;
        writer.field(field)?;
        writer.code.push(if sort == Sort::Reference { AASTORE } else { LASTORE });
    }
    let depth = writer.formula(&filter.entry)?;
    writer.end_method("enter", &format!("({parameters})J"), LRETURN, depth)?;
    let depth = writer.formula(&filter.exit)?;
    writer.end_method("exit", &format!("({parameters}J{OBJECT})J"), LRETURN, depth)?;

    let heading =
        [Flags::SYNTHETIC.0, writer.constants.class(name.as_bytes())?, writer.constants.class(base.as_bytes())?];
    let (interfaces, fields, methods, attributes) = (0, 0, 3, 0);
    let mut class = vec![0xca, 0xfe, 0xba, 0xbe];
    class.put_u32(JAVA_17);
    class.extend(writer.constants.alone());
    heading.into_iter().chain([interfaces, fields, methods]).for_each(|number| class.put_u16(number));
    class.extend(writer.methods);
    class.put_u16(attributes);
    Ok(class)
}

struct Writer<'a> {
    constants: Constants,
    base: &'a str,
    layout: &'a Layout<'a>,
    code: Vec<u8>,
    methods: Vec<u8>,
}

impl Writer<'_> {
    /// Gives how many values it has on the stack at most.
    fn formula(&mut self, formula: &[Op]) -> Result<usize, Obstacle> {
        let (mut depth, mut deepest) = (0, 0);
        for &op in formula {
            match op {
                Op::Constant(value) => self.constant(value)?,
                Op::IsNested => self.code.extend([LLOAD, NESTED]),
                Op::Read(input, sort) => self.read(input, sort)?,
                Op::Apply(function) => {
                    let mut name = format!("{function:?}");
                    name[..1].make_ascii_lowercase();
                    self.call(&name, &format!("({})J", "J".repeat(function.arity())))?;
                    depth -= function.arity();
                }
            }
            depth += 1;
            deepest = deepest.max(depth);
        }
        Ok(deepest)
    }

    fn read(&mut self, input: Input, sort: Sort) -> Result<(), Obstacle> {
        let is_reference = sort == Sort::Reference;
        match input {
            Input::Argument(index) | Input::Kept(index) => {
                self.element(index + if matches!(input, Input::Kept(_)) { self.layout.arity } else { 0 }, sort)?;
                self.code.push(if is_reference { AALOAD } else { LALOAD });
            }
            Input::Result => self.code.extend(if is_reference { [ALOAD, RESULT_REFERENCE] } else { [LLOAD, RESULT] }),
            Input::Field(field) => self.field(field)?,
        }
        if is_reference { self.call("isNull", &format!("({OBJECT})J")) } else { Ok(()) }
    }

    /// Pushes an array and an index.
    fn element(&mut self, index: usize, sort: Sort) -> Result<(), Obstacle> {
        self.code.extend([ALOAD, if sort == Sort::Reference { REFERENCES } else { BITS }]);
        self.constant(index as i64)?;
        self.code.push(L2I);
        Ok(())
    }

    fn field(&mut self, field: FieldId) -> Result<(), Obstacle> {
        let known = self.layout.fields.iter().find(|known| known.0 == field);
        let &(_, offset, letter) = known.ok_or(Obstacle::Unsupported("a filter reads a field that has no offset"))?;
        self.code.extend([ALOAD, RECEIVER]);
        self.constant(offset)?;
        self.call(&format!("read{letter}"), &format!("({OBJECT}J){}", if letter == 'L' { OBJECT } else { "J" }))
    }

    fn constant(&mut self, value: i64) -> Result<(), Obstacle> {
        self.code.push(LDC2_W);
        self.code.put_u16(self.constants.long(value)?);
        Ok(())
    }

    fn call(&mut self, name: &str, descriptor: &str) -> Result<(), Obstacle> {
        self.code.push(INVOKESTATIC);
        self.code.put_u16(self.constants.method(self.base, name, descriptor)?);
        Ok(())
    }

    fn end_method(&mut self, name: &str, descriptor: &str, last: u8, depth: usize) -> Result<(), Obstacle> {
        /// Past this size HotSpot leaves a method to the interpreter, which is slower than the core.
        const COMPILED: usize = 8000;
        /// Reading a field into the snapshot takes the most room beside the values.
        const SCRATCH: usize = 5;
        self.code.push(last);
        if self.code.len() >= COMPILED {
            return Err(Obstacle::CodeTooLarge);
        }
        let mut body = Vec::new();
        body.put_u16((2 * depth + SCRATCH) as u16);
        body.put_u16(u16::from(RESULT_REFERENCE) + 1);
        body.put_sized(&std::mem::take(&mut self.code));
        // No handlers and no attributes.
        body.put_u32(0);
        let (flags, attributes, pool) = (0, 1, &mut self.constants);
        let heading =
            [flags, pool.text(name.as_bytes())?, pool.text(descriptor.as_bytes())?, attributes, pool.text(b"Code")?];
        heading.into_iter().for_each(|number| self.methods.put_u16(number));
        self.methods.put_sized(&body);
        Ok(())
    }
}
