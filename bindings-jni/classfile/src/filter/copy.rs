//! Writes a query as a static method of the filter's class.
//!
//! Arithmetic and jumps stay as they are, so they overflow and round just as the query would. `return items.size();` is:
//!
//! ```text
//! static int q0(Object self, Object[] classes) {
//!     unchanged(classes, 0);
//!     Object items = fieldL(self, 12);
//!     if (isExactly(items, classes, 1)) return q1(items, classes);
//!     throw miss();
//! }
//! ```

use std::collections::HashMap;

use super::class::{CLASSES, Class, Code, Jump, OBJECT, erased, slots};
use super::query::{Field, Operand, Query, Signature, Step};
use crate::code::Instruction;
use crate::code::opcode::*;
use crate::{Flags, Obstacle};

/// What the code that stands for one instruction may put on the stack.
const SCRATCH: usize = 6;

impl Signature {
    fn slots(&self) -> usize {
        self.parameters.chars().map(slots).sum()
    }

    /// A copy takes the classes last.
    pub(super) fn of_copy(&self) -> String {
        format!("({}{CLASSES}){}", String::from_iter(self.parameters.chars().map(erased)), erased(self.result))
    }
}

/// What is added to `iload`, `istore` or `ireturn` for a type.
pub(super) fn variant(letter: char) -> u8 {
    "JFDL".find(letter).map_or(0, |at| at as u8 + 1)
}

impl Class<'_> {
    pub fn copy(&mut self, number: usize, Query { body, steps }: &Query) -> Result<(), Obstacle> {
        // Beyond the query's own locals lie the classes, and then the values that one instruction sets aside.
        let classes = body.locals.max(body.signature.slots() + 1);
        let mut copy = Copy { class: self, code: Code::default(), classes, locals: classes + 2, jumps: Vec::new() };
        copy.code.local(ALOAD, body.signature.slots())?;
        copy.code.local(ASTORE, classes)?;
        copy.with_class(body.owner, "unchanged", "", "V")?;
        let mut addresses = HashMap::new();
        for (&pc, step) in steps {
            addresses.insert(pc, copy.code.0.len());
            match step {
                Step::Plain => copy.plain(Instruction::decode(&body.code, pc)?)?,
                Step::With(operand) => copy.with(body.code[pc], operand)?,
                Step::Miss => copy.class.miss(&mut copy.code)?,
            }
        }
        let Copy { mut code, jumps, locals, .. } = copy;
        jumps.into_iter().for_each(|(jump, target)| code.aim(jump, addresses[&target]));
        // The JVM does not tell the depth of a method's stack. Without loops, no instruction adds to it twice.
        let room = [2 * steps.len() + SCRATCH, locals];
        self.add_method(Flags::STATIC.0, (&format!("q{number}"), &body.signature.of_copy()), &code, room)
    }

    /// Takes the object from the stack, unless the field is static. The classes are in that local.
    pub fn field(&mut self, code: &mut Code, field: Field, classes: usize) -> Result<(), Obstacle> {
        if let Some(class) = field.class {
            code.local(ALOAD, classes)?;
            code.index(class)?;
            self.read(code, "type", &format!("({CLASSES}I){OBJECT}"))?;
        }
        self.long(code, field.offset)?;
        self.read(code, &format!("field{}", field.letter), &format!("({OBJECT}J){}", on_stack(field.letter)))
    }
}

fn on_stack(letter: char) -> String {
    erased(if variant(letter) == 0 { 'I' } else { letter })
}

struct Copy<'a, 'b> {
    class: &'a mut Class<'b>,
    code: Code,
    /// The local that has them.
    classes: usize,
    locals: usize,
    /// Each with its target in the query.
    jumps: Vec<(Jump, usize)>,
}

impl Copy<'_, '_> {
    fn jump(&mut self, opcode: u8, target: usize) {
        let jump = self.code.jump(opcode);
        self.jumps.push((jump, target));
    }

    /// Calls a method that takes what is on the stack, and then the classes and an index.
    fn with_class(&mut self, index: usize, name: &str, first: &str, result: &str) -> Result<(), Obstacle> {
        self.code.local(ALOAD, self.classes)?;
        self.code.index(index)?;
        self.class.read(&mut self.code, name, &format!("({first}{CLASSES}I){result}"))
    }

    fn plain(&mut self, instruction: Instruction<'_>) -> Result<(), Obstacle> {
        let Self { class, code, .. } = self;
        match (instruction.opcode, instruction.target()) {
            (GOTO_W, Some(target)) => self.jump(GOTO, target),
            (opcode, Some(target)) => self.jump(opcode, target),
            (TABLESWITCH | LOOKUPSWITCH, _) => self.switch(instruction)?,
            (ARRAYLENGTH, _) => class.read(code, "length", &format!("({OBJECT})I"))?,
            (opcode @ IALOAD..=SALOAD, _) => {
                let letter = char::from(b"IJFDLBCS"[usize::from(opcode - IALOAD)]);
                class.read(code, &format!("element{letter}"), &format!("({OBJECT}I){}", on_stack(letter)))?;
            }
            (opcode @ (IDIV | LDIV | IREM | LREM), _) => {
                class.read(code, "divisor", if matches!(opcode, IDIV | IREM) { "(I)I" } else { "(J)J" })?;
                code.op(opcode);
            }
            _ => code.0.extend(instruction.bytes),
        }
        Ok(())
    }

    fn switch(&mut self, instruction: Instruction<'_>) -> Result<(), Obstacle> {
        let words: Vec<_> = instruction.switch_words().collect();
        let key_at = |at: usize| words[at].0.iter().fold(0_i32, |key, &byte| key << 8 | i32::from(byte));
        self.code.local(ISTORE, self.classes + 1)?;
        for (at, &(_, target)) in words.iter().enumerate().skip(1) {
            let Some(target) = target else { continue };
            let key =
                if instruction.opcode == TABLESWITCH { key_at(1).wrapping_add(at as i32 - 3) } else { key_at(at - 1) };
            self.code.local(ILOAD, self.classes + 1)?;
            self.class.int(&mut self.code, key)?;
            self.jump(IF_ICMPEQ, target);
        }
        words[0].1.into_iter().for_each(|default| self.jump(GOTO, default));
        Ok(())
    }

    fn with(&mut self, opcode: u8, operand: &Operand) -> Result<(), Obstacle> {
        let Self { class, code, .. } = self;
        match *operand {
            Operand::Number('I', bits) => class.int(code, bits as i32),
            Operand::Number('J', bits) => class.long(code, bits),
            Operand::Number(letter, bits) => {
                let index =
                    if letter == 'F' { class.constants.float(bits as u32) } else { class.constants.double(bits) };
                index.map(|index| code.op_with(if letter == 'F' { LDC_W } else { LDC2_W }, index))
            }
            Operand::Field(field) => class.field(code, field, self.classes),
            Operand::Class(index) if opcode == CHECKCAST => self.with_class(index, "cast", OBJECT, OBJECT),
            Operand::Class(index) => self.with_class(index, "isInstance", OBJECT, "Z"),
            Operand::Probe(ref signature) => {
                signature
                    .parameters
                    .chars()
                    .rev()
                    .for_each(|letter| code.op(if slots(letter) == 2 { POP2 } else { POP }));
                if signature.result != 'V' {
                    code.op(
                        [ICONST_0, LCONST_0, FCONST_0, DCONST_0, ACONST_NULL][usize::from(variant(signature.result))]
                    );
                }
                Ok(())
            }
            Operand::Call(ref signature, ref targets) => self.call(opcode != INVOKESTATIC, signature, targets),
        }
    }

    fn call(
        &mut self,
        has_receiver: bool,
        signature: &Signature,
        targets: &[(Option<usize>, usize)],
    ) -> Result<(), Obstacle> {
        // The receiver lies beneath the arguments, so all go into locals.
        let (first, mut places) = (self.classes + 1, Vec::new());
        let end = signature.parameters.chars().fold(first, |local, letter| {
            places.push((variant(letter), local));
            local + slots(letter)
        });
        self.locals = self.locals.max(end);
        places.iter().rev().try_for_each(|&(variant, local)| self.code.local(ISTORE + variant, local))?;
        let mut ends = Vec::new();
        for &(receiver, method) in targets {
            let mut other = None;
            if has_receiver {
                self.code.local(ALOAD, first)?;
                match receiver {
                    Some(index) => self.with_class(index, "isExactly", OBJECT, "Z")?,
                    None => self.class.read(&mut self.code, "isPresent", &format!("({OBJECT})Z"))?,
                }
                other = Some(self.code.jump(IFEQ));
            }
            places.iter().try_for_each(|&(variant, local)| self.code.local(ILOAD + variant, local))?;
            self.code.local(ALOAD, self.classes)?;
            self.class.call(&mut self.code, self.class.name, &format!("q{method}"), &signature.of_copy())?;
            ends.push(self.code.jump(GOTO));
            other.into_iter().for_each(|other| self.code.land(other));
        }
        self.class.miss(&mut self.code)?;
        ends.into_iter().for_each(|end| self.code.land(end));
        Ok(())
    }
}
