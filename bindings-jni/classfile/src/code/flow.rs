//! Follows marked references through the operand stack and the local variables.
//!
//! A slot is marked only if it is on every path. That is enough to tell `super(..)` from `new`, and a store into a new
//! object from any other, and it needs no types.

use std::collections::BTreeSet;

use super::opcode::{self, *};
use super::{Code, Instruction};
use crate::descriptor::{Descriptor, Kind};
use crate::error::{Malformed, Result};
use crate::pool::Pool;

const BAD_STACK: Malformed = Malformed("the operand stack is inconsistent");
/// Slots copied plus handlers tried. Compiled code stays far below it.
const MAX_WORK: usize = 1 << 27;

/// The marked slots before an instruction.
#[derive(Clone, Default)]
pub(crate) struct Marks {
    pub stack: Vec<bool>,
    pub locals: Vec<usize>,
}

/// What is being followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    /// A constructor's `this`, up to the call that initialises it.
    UninitializedThis,
    /// The results of `new`.
    NewObjects,
    /// What is read from fields.
    FieldValues,
}

/// The marks before each instruction that can be reached from the `entries`.
pub(crate) fn follow(
    subject: Subject,
    code: &Code<'_>,
    pool: &Pool<'_>,
    mut entries: Vec<(usize, Marks)>,
) -> Result<Vec<Option<Marks>>> {
    let mut before: Vec<Option<Marks>> = vec![None; code.instructions.len()];
    let mut changed = BTreeSet::new();
    let mut work = 0;
    loop {
        for (index, marks) in entries.drain(..) {
            work += marks.stack.len() + marks.locals.len() + 1;
            if meet(before.get_mut(index).ok_or(Malformed("a method runs off its end"))?, marks)? {
                changed.insert(index);
            }
        }
        work += code.handlers.len();
        if work > MAX_WORK {
            return Err(Malformed("a method's control flow is too intricate to follow"));
        }
        let Some(index) = changed.pop_first() else { return Ok(before) };
        let (instruction, mut marks) = (&code.instructions[index], before[index].clone().unwrap_or_default());
        for handler in code.handlers_of(index) {
            entries.push((handler.target, Marks { stack: vec![false], locals: marks.locals.clone() }));
        }
        if subject == Subject::UninitializedThis && marks.is_initialized_by(instruction, pool)? {
            continue;
        }
        marks.step(subject, instruction, pool)?;
        for target in instruction.targets() {
            entries.push((code.index_at(target)?, marks.clone()));
        }
        if matches!(instruction.opcode, JSR | JSR_W) {
            marks.stack.pop();
        }
        if instruction.falls_through() {
            entries.push((index + 1, marks));
        }
    }
}

/// Keeps the marks that both have, and says whether `known` changed.
fn meet(known: &mut Option<Marks>, other: Marks) -> Result<bool> {
    let Some(known) = known else {
        *known = Some(other);
        return Ok(true);
    };
    if known.stack.len() != other.stack.len() {
        return Err(BAD_STACK);
    }
    let count = |marks: &Marks| marks.locals.len() + marks.stack.iter().filter(|&&marked| marked).count();
    let count_before = count(known);
    known.locals.retain(|local| other.locals.contains(local));
    known.stack.iter_mut().zip(other.stack).for_each(|(marked, also)| *marked &= also);
    Ok(count(known) != count_before)
}

impl Marks {
    /// Whether the object of a `putfield` or of an instance call is marked.
    pub fn has_receiver_of(&self, instruction: &Instruction<'_>, pool: &Pool<'_>) -> Result<bool> {
        let (popped, _) = stack_effect(instruction, pool)?;
        self.stack.get(self.below(popped)?).copied().ok_or(BAD_STACK)
    }

    /// Whether the instruction calls a constructor on a marked object.
    pub fn is_initialized_by(&self, instruction: &Instruction<'_>, pool: &Pool<'_>) -> Result<bool> {
        Ok(instruction.opcode == INVOKESPECIAL
            && pool.raw_name_and_type(instruction.operand())?.0 == b"<init>"
            && self.has_receiver_of(instruction, pool)?)
    }

    fn step(&mut self, subject: Subject, instruction: &Instruction<'_>, pool: &Pool<'_>) -> Result<()> {
        match instruction.opcode {
            op @ ILOAD..=ALOAD => self.load(op - ILOAD, instruction.local()),
            op @ ILOAD_0..=ALOAD_3 => self.load((op - ILOAD_0) / 4, usize::from(op - ILOAD_0) % 4),
            op @ ISTORE..=ASTORE => self.store(op - ISTORE, instruction.local())?,
            op @ ISTORE_0..=ASTORE_3 => self.store((op - ISTORE_0) / 4, usize::from(op - ISTORE_0) % 4)?,
            op @ DUP..=DUP_X2 => self.duplicate(1, (op - DUP).into())?,
            op @ DUP2..=DUP2_X2 => self.duplicate(2, (op - DUP2).into())?,
            SWAP => {
                let lower = self.below(2)?;
                self.stack.swap(lower, lower + 1);
            }
            NEW => self.stack.push(subject == Subject::NewObjects),
            _ => {
                let (popped, pushed) = stack_effect(instruction, pool)?;
                let kept = self.below(popped)?;
                self.stack.truncate(kept);
                let is_marked = subject == Subject::FieldValues && matches!(instruction.opcode, GETFIELD | GETSTATIC);
                self.stack.resize(kept + pushed, is_marked);
            }
        }
        Ok(())
    }

    fn load(&mut self, kind: u8, local: usize) {
        let marked = self.locals.contains(&local);
        self.stack.extend(std::iter::repeat_n(marked, slots_of(kind)));
    }

    fn store(&mut self, kind: u8, local: usize) -> Result<()> {
        let value = self.below(slots_of(kind))?;
        self.locals.retain(|marked| !(local..local + slots_of(kind)).contains(marked));
        if self.stack[value] {
            self.locals.push(local);
        }
        self.stack.truncate(value);
        Ok(())
    }

    fn duplicate(&mut self, slots: usize, under: usize) -> Result<()> {
        let place = self.below(slots + under)?;
        self.stack.extend_from_within(place + under..);
        self.stack[place..].rotate_right(slots);
        Ok(())
    }

    /// The height of the stack under its top `slots`.
    fn below(&self, slots: usize) -> Result<usize> {
        self.stack.len().checked_sub(slots).ok_or(BAD_STACK)
    }
}

fn slots_of(kind: u8) -> usize {
    if kind == Kind::Long as u8 || kind == Kind::Double as u8 { 2 } else { 1 }
}

fn stack_effect(instruction: &Instruction<'_>, pool: &Pool<'_>) -> Result<(usize, usize)> {
    let descriptor = || pool.raw_name_and_type(instruction.operand()).map(|(_, descriptor)| descriptor);
    let field = || Ok(Kind::of(descriptor()?)?.map_or(0, Kind::slots));
    Ok(match instruction.opcode {
        GETSTATIC => (0, field()?),
        PUTSTATIC => (field()?, 0),
        GETFIELD => (1, field()?),
        PUTFIELD => (1 + field()?, 0),
        op @ INVOKEVIRTUAL..=INVOKEDYNAMIC => {
            let method = Descriptor::parse(descriptor()?)?;
            let receiver = usize::from(!matches!(op, INVOKESTATIC | INVOKEDYNAMIC));
            (receiver + method.parameter_slots, method.result.map_or(0, Kind::slots))
        }
        MULTIANEWARRAY => (instruction.bytes[3].into(), 1),
        op => opcode::stack_effect(op),
    })
}
