//! Reads a `StackMapTable` (JVMS 4.7.4) into whole frames.

use std::rc::Rc;

use super::Code;
use crate::descriptor::{Kind, Parameter};
use crate::error::{Malformed, Result};
use crate::reader::Reader;

/// A verification type. `long` and `double` are one entry and two slots.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type<'a> {
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    /// A class constant.
    Class(u16),
    /// A class that may have no constant yet.
    Named(&'a [u8]),
    /// The result of the `new` with this index.
    Uninitialized(usize),
}

#[derive(Clone)]
pub(crate) struct Frame<'a> {
    pub locals: Rc<[Type<'a>]>,
    pub stack: Vec<Type<'a>>,
}

pub(crate) struct Frames<'a> {
    /// What the descriptor implies on entry.
    pub initial: Frame<'a>,
    /// With the index of each frame's instruction, in order.
    pub explicit: Vec<(usize, Frame<'a>)>,
}

/// Frames are kept whole, so their number times their width bounds the memory they take.
const MAX_SLOTS: usize = 1 << 24;

impl<'a> Frames<'a> {
    /// `None` if the method goes without frames: its class is older than Java 6, or a JVM that had no need to verify
    /// the class threw them away before handing it over for retransformation.
    pub fn read(code: &Code<'a>, major_version: u16, initial: Vec<Type<'a>>) -> Result<Option<Self>> {
        let table = code.attribute.attributes.reader("StackMapTable");
        let is_straight = || code.handlers.is_empty() && code.instructions.iter().all(|i| i.targets().next().is_none());
        if major_version < 50 || table.is_none() && !is_straight() {
            return Ok(None);
        }
        let initial = Frame { locals: initial.into(), stack: Vec::new() };
        let Some(mut reader) = table else { return Ok(Some(Frames { initial, explicit: Vec::new() })) };
        if usize::from(reader.clone().u16()?) * code.attribute.max_locals > MAX_SLOTS {
            return Err(Malformed("a method's stack map is too large"));
        }
        let (mut locals, mut next_pc) = (initial.locals.clone(), 0);
        let explicit = reader.list(|reader| {
            let (delta, frame) = read_frame(reader, &locals, code)?;
            if frame.locals.len() > code.attribute.max_locals {
                return Err(Malformed("a frame has more locals than its method"));
            }
            let pc = next_pc + usize::from(delta);
            (locals, next_pc) = (frame.locals.clone(), pc + 1);
            Ok((code.index_at(pc)?, frame))
        })?;
        Ok(Some(Frames { initial, explicit }))
    }

    pub fn at(&self, index: usize) -> Result<&Frame<'a>> {
        let found = self.explicit.binary_search_by_key(&index, |&(index, _)| index);
        found.map(|found| &self.explicit[found].1).map_err(|_| Malformed("a jump's target has no frame"))
    }
}

fn read_frame<'a>(reader: &mut Reader<'_>, previous: &Rc<[Type<'a>]>, code: &Code<'_>) -> Result<(u16, Frame<'a>)> {
    let form = reader.u8()?;
    let delta = if form < 128 { u16::from(form % 64) } else { reader.u16()? };
    let read_type = |reader: &mut Reader<'_>| Type::read(reader, code);
    let (locals, stack) = match form {
        0..64 | 251 => (previous.clone(), Vec::new()),
        64..128 | 247 => (previous.clone(), vec![read_type(reader)?]),
        248..251 => {
            let kept = previous.len().checked_sub((251 - form).into());
            (previous[..kept.ok_or(Malformed("a frame drops locals that are not there"))?].into(), Vec::new())
        }
        252..255 => {
            let added = (251..form).map(|_| read_type(reader));
            (previous.iter().copied().map(Ok).chain(added).collect::<Result<_>>()?, Vec::new())
        }
        255 => (reader.list(read_type)?.into(), reader.list(read_type)?),
        _ => return Err(Malformed("a frame has an unknown form")),
    };
    Ok((delta, Frame { locals, stack }))
}

impl<'a> Type<'a> {
    pub fn of(parameter: &Parameter<'a>) -> Self {
        match (parameter.kind, parameter.descriptor) {
            (Kind::Int, _) => Type::Int,
            (Kind::Long, _) => Type::Long,
            (Kind::Float, _) => Type::Float,
            (Kind::Double, _) => Type::Double,
            (Kind::Reference, [b'L', name @ .., b';'] | name) => Type::Named(name),
        }
    }

    fn read(reader: &mut Reader<'_>, code: &Code<'_>) -> Result<Self> {
        Ok(match reader.u8()? {
            0 => Type::Top,
            1 => Type::Int,
            2 => Type::Float,
            3 => Type::Double,
            4 => Type::Long,
            5 => Type::Null,
            6 => Type::UninitializedThis,
            7 => Type::Class(reader.u16()?),
            8 => Type::Uninitialized(code.index_at(reader.u16()?.into())?),
            _ => return Err(Malformed("a frame has an unknown type")),
        })
    }

    pub fn slots(self) -> usize {
        if matches!(self, Type::Long | Type::Double) { 2 } else { 1 }
    }

    /// The type of each slot that the entries take.
    pub fn by_slot(entries: &[Self]) -> impl Iterator<Item = Self> {
        entries.iter().flat_map(|&one| std::iter::repeat_n(one, one.slots()))
    }

    pub fn is_uninitialized(self) -> bool {
        matches!(self, Type::UninitializedThis | Type::Uninitialized(_))
    }
}
