//! One instruction: its extent, its operands and where it can jump.

use super::opcode::{self, *};
use crate::error::{Malformed, Result};
use crate::reader::Reader;

#[derive(Clone, Copy)]
pub(crate) struct Instruction<'a> {
    pub pc: usize,
    /// For `wide`, the opcode that it modifies.
    pub opcode: u8,
    pub bytes: &'a [u8],
}

/// The bytes that align the operands of a switch at `pc`.
pub(crate) fn switch_padding(pc: usize) -> usize {
    3 - pc % 4
}

impl<'a> Instruction<'a> {
    pub fn decode(code: &'a [u8], pc: usize) -> Result<Self> {
        let mut reader = Reader::at(code, pc);
        let mut opcode = reader.u8()?;
        let size = match opcode {
            WIDE => {
                opcode = reader.u8()?;
                match opcode {
                    IINC => 6,
                    ILOAD..=ALOAD | ISTORE..=ASTORE | RET => 4,
                    _ => return Err(Malformed("`wide` modifies an instruction that has no wide form")),
                }
            }
            TABLESWITCH | LOOKUPSWITCH => {
                reader.take(switch_padding(pc) + 4)?;
                let first = i64::from(reader.u32()? as i32);
                let words = if opcode == TABLESWITCH { i64::from(reader.u32()? as i32) - first + 1 } else { 2 * first };
                let words = u16::try_from(words).map_err(|_| Malformed("a switch has an impossible size"))?;
                reader.position() - pc + 4 * usize::from(words)
            }
            _ => opcode::size(opcode).ok_or(Malformed("an opcode is unknown"))?,
        };
        Ok(Instruction { pc, opcode, bytes: Reader::at(code, pc).take(size)? })
    }

    /// The 16 bits after the opcode, for the instructions that have them.
    pub fn operand(&self) -> u16 {
        u16::from_be_bytes([self.bytes[1], self.bytes[2]])
    }

    /// The local variable of a load or store that spells it out.
    pub fn local(&self) -> usize {
        match *self.bytes {
            [WIDE, _, high, low, ..] => u16::from_be_bytes([high, low]).into(),
            _ => self.bytes[1].into(),
        }
    }

    pub fn is_switch(&self) -> bool {
        matches!(self.opcode, TABLESWITCH | LOOKUPSWITCH)
    }

    pub fn is_return(&self) -> bool {
        matches!(self.opcode, IRETURN..=RETURN)
    }

    pub fn names_method(&self) -> bool {
        matches!(self.opcode, INVOKEVIRTUAL..=INVOKEINTERFACE)
    }

    /// Whether the next instruction can follow it. After a `jsr` it does, when the subroutine returns.
    pub fn falls_through(&self) -> bool {
        !matches!(self.opcode, GOTO | GOTO_W | RET..=RETURN | ATHROW)
    }

    /// The target of a jump that is not a switch.
    pub fn target(&self) -> Option<usize> {
        match self.opcode {
            IFEQ..=JSR | IFNULL | IFNONNULL => Some(self.relative((self.operand() as i16).into())),
            GOTO_W | JSR_W => Some(self.relative(word(&self.bytes[1..]))),
            _ => None,
        }
    }

    /// The 32-bit operands of a switch, each with the address it jumps to unless it is a key, bound or count.
    pub fn switch_words(&self) -> impl Iterator<Item = (&'a [u8], Option<usize>)> {
        let words = if self.is_switch() { &self.bytes[1 + switch_padding(self.pc)..] } else { &[] };
        words.chunks_exact(4).enumerate().map(|(index, bytes)| {
            let jumps = index == 0 || index >= 3 && (self.opcode == TABLESWITCH || index % 2 == 1);
            (bytes, jumps.then(|| self.relative(word(bytes))))
        })
    }

    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.target().into_iter().chain(self.switch_words().filter_map(|(_, target)| target))
    }

    /// An address before the start wraps round, and so is no instruction's.
    fn relative(&self, offset: i32) -> usize {
        self.pc.wrapping_add_signed(offset as isize)
    }
}

fn word(bytes: &[u8]) -> i32 {
    i32::from_be_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])
}
