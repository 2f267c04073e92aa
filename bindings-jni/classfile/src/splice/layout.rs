//! Gives every instruction its new address, and writes the code with its jumps mended.
//!
//! A conditional branch has no 32-bit form. The usual cure, the opposite branch over a `goto_w`, needs a frame for the
//! instruction after it, which only type inference could give. So in a method with frames such a branch goes to a
//! relay: a `goto_w` that borrows the frame of its target. Relays sit at both ends of the method, and no instruction
//! is more than 32 KB from both.

use std::ops::Range;

use super::Obstacle;
use super::original::Original;
use super::probes::Probes;
use crate::code::opcode::{self, GOTO, GOTO_W, JSR, JSR_W};
use crate::code::{Instruction, switch_padding};
use crate::reader::Put;

const WIDE_JUMP: usize = 5;
const NARROW_JUMP: usize = 3;

pub(super) struct Layout<'a> {
    original: &'a Original<'a>,
    probes: &'a Probes,
    /// Where each instruction's probes begin, and last where the body ends.
    starts: Vec<usize>,
    /// Whether each instruction is a 16-bit jump that no longer reaches.
    far: Vec<bool>,
    /// The targets of the relays before the body, and after it.
    head_relays: Vec<usize>,
    tail_relays: Vec<usize>,
}

/// A `goto_w` on the way to the instruction with the index `target`.
pub(super) struct Relay {
    pub pc: usize,
    pub target: usize,
}

impl<'a> Layout<'a> {
    pub fn new(original: &'a Original<'a>, probes: &'a Probes) -> Result<Self, Obstacle> {
        let far = vec![false; probes.inserts.len()];
        let mut layout =
            Layout { original, probes, starts: Vec::new(), far, head_relays: Vec::new(), tail_relays: Vec::new() };
        loop {
            layout.place();
            if layout.end() > u16::MAX.into() {
                return Err(Obstacle::CodeTooLarge);
            }
            if !layout.widen_jumps()? {
                return Ok(layout);
            }
        }
    }

    /// Where a jump to an instruction lands: on the probes before it. One past the last index is the body's end.
    pub fn start(&self, index: usize) -> usize {
        self.starts[index]
    }

    /// The instruction itself, without its probes.
    pub fn bare(&self, index: usize) -> Range<usize> {
        let insert = &self.probes.inserts[index];
        self.starts[index] + insert.before.len()..self.starts[index + 1] - insert.after.len()
    }

    /// The first address after the body and its relays.
    pub fn end(&self) -> usize {
        self.body_end() + WIDE_JUMP * self.tail_relays.len()
    }

    pub fn head_relays(&self) -> impl Iterator<Item = Relay> {
        relays(self.probes.prologue.len() + WIDE_JUMP, &self.head_relays)
    }

    pub fn tail_relays(&self) -> impl Iterator<Item = Relay> {
        relays(self.body_end(), &self.tail_relays)
    }

    pub fn write(&self) -> Result<Vec<u8>, Obstacle> {
        let mut out = self.probes.prologue.clone();
        if !self.head_relays.is_empty() {
            wide_jump(&mut out, GOTO_W, self.start(0));
        }
        self.head_relays().for_each(|relay| wide_jump(&mut out, GOTO_W, self.start(relay.target)));
        for (index, insert) in self.probes.inserts.iter().enumerate() {
            out.extend_from_slice(&insert.before);
            self.write_instruction(index, &mut out)?;
            out.extend_from_slice(&insert.after);
        }
        self.tail_relays().for_each(|relay| wide_jump(&mut out, GOTO_W, self.start(relay.target)));
        Ok(out)
    }

    fn body_end(&self) -> usize {
        self.starts[self.far.len()]
    }

    fn place(&mut self) {
        let head_jumps = if self.head_relays.is_empty() { 0 } else { 1 + self.head_relays.len() };
        let mut pc = self.probes.prologue.len() + WIDE_JUMP * head_jumps;
        self.starts.clear();
        for (index, insert) in self.probes.inserts.iter().enumerate() {
            self.starts.push(pc);
            pc += insert.before.len();
            pc += self.size(index, pc) + insert.after.len();
        }
        self.starts.push(pc);
    }

    fn size(&self, index: usize, pc: usize) -> usize {
        let instruction = &self.original.code.instructions[index];
        match instruction.opcode {
            _ if instruction.is_switch() => {
                instruction.bytes.len() - switch_padding(instruction.pc) + switch_padding(pc)
            }
            _ if !self.far[index] || self.takes_relay(instruction) => instruction.bytes.len(),
            GOTO | JSR => WIDE_JUMP,
            _ => NARROW_JUMP + WIDE_JUMP,
        }
    }

    fn takes_relay(&self, far_jump: &Instruction<'_>) -> bool {
        opcode::is_conditional(far_jump.opcode) && self.original.frames.is_some()
    }

    /// Marks the jumps that no longer reach, and says whether there were any.
    fn widen_jumps(&mut self) -> Result<bool, Obstacle> {
        let (code, mut widened) = (&self.original.code, false);
        for (index, instruction) in code.instructions.iter().enumerate() {
            let is_narrow = instruction.bytes.len() == NARROW_JUMP && !self.far[index];
            let Some(target) = instruction.target().filter(|_| is_narrow) else { continue };
            let target = code.index_at(target)?;
            if i16::try_from(distance(self.bare(index).start, self.start(target))).is_ok() {
                continue;
            }
            (self.far[index], widened) = (true, true);
            if self.takes_relay(instruction) {
                let relays = if target > index { &mut self.head_relays } else { &mut self.tail_relays };
                if !relays.contains(&target) {
                    relays.push(target);
                }
            }
        }
        Ok(widened)
    }

    fn write_instruction(&self, index: usize, out: &mut Vec<u8>) -> Result<(), Obstacle> {
        let instruction = &self.original.code.instructions[index];
        if instruction.is_switch() {
            return self.write_switch(instruction, out);
        }
        let Some(target) = instruction.target() else {
            out.extend_from_slice(instruction.bytes);
            return Ok(());
        };
        let target = self.original.code.index_at(target)?;
        match instruction.opcode {
            op @ (GOTO_W | JSR_W) => wide_jump(out, op, self.start(target)),
            op if !self.far[index] => narrow_jump(out, op, self.start(target))?,
            GOTO => wide_jump(out, GOTO_W, self.start(target)),
            JSR => wide_jump(out, JSR_W, self.start(target)),
            op if self.takes_relay(instruction) => {
                let leads_there = |relay: &Relay| relay.target == target;
                let relay = if target > index {
                    self.head_relays().find(leads_there)
                } else {
                    self.tail_relays().find(leads_there)
                };
                narrow_jump(out, op, relay.ok_or(Obstacle::CodeTooLarge)?.pc)?;
            }
            op => {
                narrow_jump(out, opcode::negated(op), self.start(index + 1))?;
                wide_jump(out, GOTO_W, self.start(target));
            }
        }
        Ok(())
    }

    fn write_switch(&self, switch: &Instruction<'_>, out: &mut Vec<u8>) -> Result<(), Obstacle> {
        let pc = out.len();
        out.push(switch.opcode);
        out.resize(out.len() + switch_padding(pc), 0);
        for (word, target) in switch.switch_words() {
            match target {
                Some(target) => out.put_u32(distance(pc, self.start(self.original.code.index_at(target)?)) as u32),
                None => out.extend_from_slice(word),
            }
        }
        Ok(())
    }
}

fn relays(first_pc: usize, targets: &[usize]) -> impl Iterator<Item = Relay> {
    targets.iter().enumerate().map(move |(nth, &target)| Relay { pc: first_pc + WIDE_JUMP * nth, target })
}

fn distance(from: usize, to: usize) -> i32 {
    to as i32 - from as i32
}

fn narrow_jump(out: &mut Vec<u8>, opcode: u8, to: usize) -> Result<(), Obstacle> {
    let offset = i16::try_from(distance(out.len(), to)).map_err(|_| Obstacle::CodeTooLarge)?;
    out.push(opcode);
    out.put_u16(offset as u16);
    Ok(())
}

fn wide_jump(out: &mut Vec<u8>, opcode: u8, to: usize) {
    let offset = distance(out.len(), to);
    out.push(opcode);
    out.put_u32(offset as u32);
}
