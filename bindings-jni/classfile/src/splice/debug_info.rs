//! Moves line numbers, local variable scopes and type annotations along with their instructions.

use super::handlers::Handlers;
use super::layout::Layout;
use super::original::Original;
use crate::annotation;
use crate::error::{Malformed, Result};
use crate::reader::{Put, Reader};

pub(super) struct DebugInfo<'a> {
    pub original: &'a Original<'a>,
    pub layout: &'a Layout<'a>,
    pub handlers: &'a Handlers,
}

impl DebugInfo<'_> {
    /// The name constant and new body of each attribute. An unknown one is dropped, as its addresses would be stale.
    pub fn attributes(&self) -> Result<Vec<(u16, Vec<u8>)>> {
        let old = &self.original.code.attribute.attributes;
        let mut new = Vec::new();
        if let Some(table) = old.named("LineNumberTable").next() {
            new.push((table.name_index, self.line_numbers()?));
        }
        for attribute in &old.0 {
            let relocate = match attribute.name {
                b"LocalVariableTable" | b"LocalVariableTypeTable" => Self::local_variable,
                b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations" => Self::type_annotation,
                _ => continue,
            };
            let mut body = attribute.body.to_vec();
            Reader::new(attribute.body).list(|reader| relocate(self, reader, &mut body))?;
            new.push((attribute.name_index, body));
        }
        Ok(new)
    }

    fn line_numbers(&self) -> Result<Vec<u8>> {
        let code = &self.original.code;
        let mut entries = Vec::new();
        for same_pc in self.original.lines.0.chunk_by(|one, next| one.0 == next.0) {
            let pc = same_pc[0].0;
            let start = self.boundary(pc);
            // Of several lines at one address HotSpot takes the first only for an exact hit, so keep that exact.
            let bare = code.index_at(pc).ok().map(|index| self.layout.bare(index).start);
            let again = bare.filter(|&bare| same_pc.len() > 1 && bare != start);
            let addresses = (pc < code.attribute.bytes.len()).then_some(start).into_iter().chain(again);
            entries.extend(addresses.flat_map(|pc| same_pc.iter().flat_map(move |&(_, line)| [pc as u16, line])));
        }
        let mut body = Vec::new();
        body.put_u16(u16::try_from(entries.len() / 2).map_err(|_| Malformed("a method has too many line numbers"))?);
        entries.into_iter().for_each(|half| body.put_u16(half));
        Ok(body)
    }

    /// A variable of the whole method stays in scope in the stubs, where a debugger meets an exception that leaves it.
    fn local_variable(&self, reader: &mut Reader<'_>, body: &mut [u8]) -> Result<()> {
        let mut ahead = reader.clone();
        if (ahead.u16()?, usize::from(ahead.u16()?)) == (0, self.original.code.attribute.bytes.len()) {
            reader.u16()?;
            replace(reader, body, |_| self.layout.end() + self.handlers.code.len())?;
        } else {
            self.scope(reader, body)?;
        }
        reader.take(6).map(drop)
    }

    /// JVMS 4.7.20.1 has the kinds of target.
    fn type_annotation(&self, reader: &mut Reader<'_>, body: &mut [u8]) -> Result<()> {
        let target = reader.u8()?;
        match target {
            0x40 | 0x41 => drop(reader.list(|reader| self.scope(reader, body).and_then(|()| reader.u16()))?),
            0x42 => replace(reader, body, |entry| self.handlers.moved.get(entry).copied().unwrap_or(entry))?,
            0x43..=0x4b => replace(reader, body, |pc| match self.original.code.index_at(pc) {
                Ok(index) => self.layout.bare(index).start,
                Err(_) => self.boundary(pc),
            })?,
            _ => return Err(Malformed("a type annotation in code has a target outside code")),
        }
        if target >= 0x47 {
            let _type_argument = reader.u8()?;
        }
        let path_length = usize::from(reader.u8()?);
        reader.take(2 * path_length)?;
        annotation::read(reader).map(drop)
    }

    /// A start address and a length.
    fn scope(&self, reader: &mut Reader<'_>, body: &mut [u8]) -> Result<()> {
        let start = usize::from(reader.clone().u16()?);
        replace(reader, body, |start| self.boundary(start))?;
        replace(reader, body, |length| self.boundary(start + length) - self.boundary(start))
    }

    /// What began at 0 still does, so the entry probe has the first line and sees the parameters' names. The JVM does
    /// not insist that debug information falls between instructions, so nor does this.
    fn boundary(&self, pc: usize) -> usize {
        let index = self.original.code.instructions.partition_point(|instruction| instruction.pc < pc);
        if pc == 0 { 0 } else { self.layout.start(index) }
    }
}

/// Reads 16 bits, and overwrites them in `body`, which is a copy of what is being read.
fn replace(reader: &mut Reader<'_>, body: &mut [u8], new: impl FnOnce(usize) -> usize) -> Result<()> {
    let position = reader.position();
    let value = new(reader.u16()?.into()) as u16;
    body[position..position + 2].copy_from_slice(&value.to_be_bytes());
    Ok(())
}
