//! A method's `Code` attribute (JVMS 4.7.3), and the instructions in it.

pub(crate) mod flow;
pub(crate) mod frames;
mod instruction;
pub(crate) mod opcode;

use std::ops::Range;

pub(crate) use instruction::{Instruction, switch_padding};

use crate::class::{Attributes, Member};
use crate::error::{Malformed, Result};
use crate::pool::Pool;
use crate::reader::Reader;

/// The attribute with its instructions still encoded.
pub(crate) struct CodeAttribute<'a> {
    /// Where its body lies in the class file.
    pub range: Range<usize>,
    pub max_stack: usize,
    pub max_locals: usize,
    pub bytes: &'a [u8],
    exception_table: &'a [u8],
    pub attributes: Attributes<'a>,
}

/// An entry of the exception table. Its places are instruction indices.
pub(crate) struct Handler {
    pub covers: Range<usize>,
    pub target: usize,
    /// A class constant, or [`ANY`].
    pub catches: u16,
}

/// The catch type of `finally`.
pub(crate) const ANY: u16 = 0;

pub(crate) struct Code<'a> {
    pub attribute: CodeAttribute<'a>,
    pub instructions: Vec<Instruction<'a>>,
    pub handlers: Vec<Handler>,
}

/// Pairs of address and source line, in order of address.
pub(crate) struct Lines(pub Vec<(usize, u16)>);

impl<'a> CodeAttribute<'a> {
    pub fn of(method: &Member<'a>, pool: &Pool<'a>) -> Result<Option<Self>> {
        let Some(attribute) = method.attributes.named("Code").next() else { return Ok(None) };
        let mut reader = Reader::new(attribute.body);
        let (max_stack, max_locals) = (reader.u16()?.into(), reader.u16()?.into());
        let length = u16::try_from(reader.u32()?).ok().filter(|&length| length > 0);
        let bytes = reader.take(length.ok_or(Malformed("a method's code is empty or over 64 KB"))?.into())?;
        let handlers = usize::from(reader.u16()?);
        let exception_table = reader.take(8 * handlers)?;
        let attributes = Attributes::read(&mut reader, pool)?;
        let range = attribute.range.clone();
        Ok(Some(CodeAttribute { range, max_stack, max_locals, bytes, exception_table, attributes }))
    }

    pub fn lines(&self) -> Result<Lines> {
        let mut lines = Vec::new();
        for table in self.attributes.named("LineNumberTable") {
            lines.extend(Reader::new(table.body).list(|reader| Ok((usize::from(reader.u16()?), reader.u16()?)))?);
        }
        lines.sort_by_key(|&(pc, _)| pc);
        Ok(Lines(lines))
    }

    pub fn decode(self) -> Result<Code<'a>> {
        let (mut instructions, mut pc) = (Vec::with_capacity(self.bytes.len() / 2), 0);
        while pc < self.bytes.len() {
            let instruction = Instruction::decode(self.bytes, pc)?;
            pc += instruction.bytes.len();
            instructions.push(instruction);
        }
        let mut code = Code { attribute: self, instructions, handlers: Vec::new() };
        code.handlers =
            code.attribute.exception_table.chunks(8).map(|entry| code.handler(entry)).collect::<Result<_>>()?;
        Ok(code)
    }
}

impl Code<'_> {
    /// The index of the instruction at an address.
    pub fn index_at(&self, pc: usize) -> Result<usize> {
        let found = self.instructions.binary_search_by_key(&pc, |instruction| instruction.pc);
        found.map_err(|_| Malformed("an address is not that of an instruction"))
    }

    /// The handlers that can catch what an instruction throws, in the order they are tried.
    pub fn handlers_of(&self, index: usize) -> impl Iterator<Item = &Handler> {
        let mut reachable = true;
        let covering = self.handlers.iter().filter(move |handler| handler.covers.contains(&index));
        covering.take_while(move |handler| std::mem::replace(&mut reachable, handler.catches != ANY))
    }

    fn handler(&self, entry: &[u8]) -> Result<Handler> {
        let mut reader = Reader::new(entry);
        let start = self.index_at(reader.u16()?.into())?;
        let end = match usize::from(reader.u16()?) {
            pc if pc == self.attribute.bytes.len() => self.instructions.len(),
            pc => self.index_at(pc)?,
        };
        Ok(Handler { covers: start..end, target: self.index_at(reader.u16()?.into())?, catches: reader.u16()? })
    }
}

impl Lines {
    /// The line that HotSpot puts in a stack trace: the first entry at this address, or else the last before it.
    pub fn at(&self, pc: usize) -> Option<u32> {
        let next = self.0.partition_point(|&(start, _)| start < pc);
        let exact = self.0.get(next).filter(|&&(start, _)| start == pc);
        exact.or(self.0[..next].last()).map(|&(_, line)| line.into())
    }
}
