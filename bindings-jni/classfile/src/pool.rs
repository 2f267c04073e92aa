//! The constant pool (JVMS 4.4), indexed in one pass and decoded on demand.

use std::borrow::Cow;

use crate::error::{Malformed, Result};
use crate::reader::Reader;

pub(crate) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD: u8 = 9;
    pub const METHOD: u8 = 10;
    pub const INTERFACE_METHOD: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

const BAD_INDEX: Malformed = Malformed("a constant is missing or of the wrong kind");

pub(crate) struct Pool<'a> {
    bytes: &'a [u8],
    /// Where each entry's tag lies in the class file; 0 for the indices that hold no entry.
    offsets: Vec<u32>,
}

/// The field or method that an instruction names.
pub(crate) struct Reference<'a> {
    pub owner: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
}

impl<'a> Pool<'a> {
    pub fn read(bytes: &'a [u8], reader: &mut Reader<'a>) -> Result<Self> {
        let count = usize::from(reader.u16()?);
        let mut offsets = vec![0; count];
        let mut index = 1;
        while index < count {
            offsets[index] = u32::try_from(reader.position()).map_err(|_| Malformed("it is too large"))?;
            let tag = reader.u8()?;
            let length = match tag {
                tag::UTF8 => usize::from(reader.u16()?),
                tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => 2,
                tag::METHOD_HANDLE => 3,
                tag::INTEGER | tag::FLOAT | tag::FIELD..=tag::NAME_AND_TYPE | tag::DYNAMIC | tag::INVOKE_DYNAMIC => 4,
                tag::LONG | tag::DOUBLE => 8,
                _ => return Err(Malformed("a constant has an unknown tag")),
            };
            reader.take(length)?;
            index += if matches!(tag, tag::LONG | tag::DOUBLE) { 2 } else { 1 };
        }
        if index > count {
            return Err(Malformed("the constants do not fit their count"));
        }
        Ok(Pool { bytes, offsets })
    }

    /// One more than the highest index.
    pub fn count(&self) -> u16 {
        self.offsets.len() as u16
    }

    /// An entry's tag, and a reader at its contents.
    pub fn entry(&self, index: u16) -> Result<(u8, Reader<'a>)> {
        let offset = self.offsets.get(usize::from(index)).filter(|&&offset| offset != 0).ok_or(BAD_INDEX)?;
        let mut reader = Reader::at(self.bytes, *offset as usize);
        Ok((reader.u8()?, reader))
    }

    fn expect(&self, index: u16, tags: &[u8]) -> Result<Reader<'a>> {
        let (tag, reader) = self.entry(index)?;
        if tags.contains(&tag) { Ok(reader) } else { Err(BAD_INDEX) }
    }

    pub fn raw_text(&self, index: u16) -> Result<&'a [u8]> {
        let mut reader = self.expect(index, &[tag::UTF8])?;
        let length = reader.u16()?;
        reader.take(length.into())
    }

    pub fn text(&self, index: u16) -> Result<Cow<'a, str>> {
        decode(self.raw_text(index)?)
    }

    pub fn class_name(&self, index: u16) -> Result<Cow<'a, str>> {
        self.text(self.expect(index, &[tag::CLASS])?.u16()?)
    }

    /// The name and descriptor of a field, method or dynamic constant.
    pub fn raw_name_and_type(&self, index: u16) -> Result<(&'a [u8], &'a [u8])> {
        let tags = [tag::FIELD, tag::METHOD, tag::INTERFACE_METHOD, tag::DYNAMIC, tag::INVOKE_DYNAMIC];
        let mut reader = self.expect(index, &tags)?;
        reader.u16()?;
        let mut pair = self.expect(reader.u16()?, &[tag::NAME_AND_TYPE])?;
        Ok((self.raw_text(pair.u16()?)?, self.raw_text(pair.u16()?)?))
    }

    pub fn reference(&self, index: u16) -> Result<Reference<'a>> {
        let owner = self.class_name(self.expect(index, &[tag::FIELD, tag::METHOD, tag::INTERFACE_METHOD])?.u16()?)?;
        let (name, descriptor) = self.raw_name_and_type(index)?;
        Ok(Reference { owner, name: decode(name)?, descriptor: decode(descriptor)? })
    }

    pub fn has_text(&self, text: &[u8]) -> bool {
        (1..self.count()).any(|index| self.raw_text(index).is_ok_and(|own| own == text))
    }

    /// Whether the code can load this text as a string.
    pub fn has_string(&self, text: &str) -> bool {
        let string = |index| self.text(self.expect(index, &[tag::STRING])?.u16()?);
        (1..self.count()).any(|index| string(index).is_ok_and(|own| own == text))
    }

    pub fn class_names(&self) -> impl Iterator<Item = Cow<'a, str>> {
        (1..self.count()).filter_map(|index| self.class_name(index).ok())
    }

    pub fn field_references(&self) -> impl Iterator<Item = Reference<'a>> {
        let is_field = |&index: &u16| matches!(self.entry(index), Ok((tag::FIELD, _)));
        (1..self.count()).filter(is_field).filter_map(|index| self.reference(index).ok())
    }

    pub fn method_references(&self) -> impl Iterator<Item = Reference<'a>> {
        let is_method = |&index: &u16| matches!(self.entry(index), Ok((tag::METHOD | tag::INTERFACE_METHOD, _)));
        (1..self.count()).filter(is_method).filter_map(|index| self.reference(index).ok())
    }
}

/// Decodes modified UTF-8, which differs from UTF-8 only in NUL and in characters beyond 16 bits.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Ok(Cow::Borrowed(text));
    }
    let mut units = Vec::with_capacity(bytes.len());
    let mut rest = bytes;
    let low = |byte: u8| u16::from(byte & 0x3f);
    while !rest.is_empty() {
        let (unit, length) = match *rest {
            [a @ 0..0x80, ..] => (a.into(), 1),
            [a @ 0xc0..0xe0, b, ..] => (low(a) << 6 | low(b), 2),
            [a @ 0xe0..0xf0, b, c, ..] => (u16::from(a & 0xf) << 12 | low(b) << 6 | low(c), 3),
            _ => return Err(Malformed("a name is not in modified UTF-8")),
        };
        units.push(unit);
        rest = &rest[length..];
    }
    Ok(Cow::Owned(String::from_utf16_lossy(&units)))
}
