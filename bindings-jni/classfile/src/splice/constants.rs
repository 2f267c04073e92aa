//! The constants that splicing appends to a class's pool. Existing indices never move.

use std::collections::HashMap;

use super::Obstacle;
use crate::ClassFile;
use crate::pool::tag;
use crate::reader::Put;

pub(crate) struct Constants {
    count: u16,
    added: Vec<u8>,
    indices: HashMap<Vec<u8>, u16>,
}

impl Constants {
    pub fn new(class: &ClassFile<'_>) -> Self {
        Constants { count: class.pool.count(), added: Vec::new(), indices: HashMap::new() }
    }

    /// For a new class.
    pub fn none() -> Self {
        Constants { count: 1, added: Vec::new(), indices: HashMap::new() }
    }

    /// The pool of a new class, with its count.
    pub fn alone(&self) -> Vec<u8> {
        [&self.count.to_be_bytes(), &self.added[..]].concat()
    }

    /// The start of the class file, up to the end of the grown pool.
    pub fn start_of(&self, class: &ClassFile<'_>) -> Vec<u8> {
        const COUNT: usize = 8;
        let count = self.count.to_be_bytes();
        [&class.bytes[..COUNT], &count, &class.bytes[COUNT + 2..class.pool_end], &self.added].concat()
    }

    /// A text that is already in modified UTF-8.
    pub fn text(&mut self, text: &[u8]) -> Result<u16, Obstacle> {
        let mut entry = vec![tag::UTF8];
        entry.put_u16(u16::try_from(text.len()).map_err(|_| Obstacle::PoolFull)?);
        entry.extend_from_slice(text);
        self.add(entry)
    }

    pub fn integer(&mut self, value: u32) -> Result<u16, Obstacle> {
        let mut entry = vec![tag::INTEGER];
        entry.put_u32(value);
        self.add(entry)
    }

    pub fn long(&mut self, value: i64) -> Result<u16, Obstacle> {
        self.add([&[tag::LONG], &value.to_be_bytes()[..]].concat())
    }

    pub fn float(&mut self, bits: u32) -> Result<u16, Obstacle> {
        self.add([&[tag::FLOAT], &bits.to_be_bytes()[..]].concat())
    }

    pub fn double(&mut self, bits: i64) -> Result<u16, Obstacle> {
        self.add([&[tag::DOUBLE], &bits.to_be_bytes()[..]].concat())
    }

    pub fn class(&mut self, name: &[u8]) -> Result<u16, Obstacle> {
        let name = self.text(name)?;
        self.compound(tag::CLASS, &[name])
    }

    pub fn method(&mut self, class: &str, name: &str, descriptor: &str) -> Result<u16, Obstacle> {
        let class = self.class(class.as_bytes())?;
        let pair = [self.text(name.as_bytes())?, self.text(descriptor.as_bytes())?];
        let pair = self.compound(tag::NAME_AND_TYPE, &pair)?;
        self.compound(tag::METHOD, &[class, pair])
    }

    fn compound(&mut self, tag: u8, parts: &[u16]) -> Result<u16, Obstacle> {
        let mut entry = vec![tag];
        parts.iter().for_each(|&part| entry.put_u16(part));
        self.add(entry)
    }

    fn add(&mut self, entry: Vec<u8>) -> Result<u16, Obstacle> {
        if let Some(&index) = self.indices.get(&entry) {
            return Ok(index);
        }
        let index = self.count;
        self.count = index
            .checked_add(if matches!(entry[0], tag::LONG | tag::DOUBLE) { 2 } else { 1 })
            .ok_or(Obstacle::PoolFull)?;
        self.added.extend_from_slice(&entry);
        self.indices.insert(entry, index);
        Ok(index)
    }
}
