//! Method descriptors (JVMS 4.3.3), as the operand stack and the local variables see them.

use crate::error::{Malformed, Result};

const BAD_DESCRIPTOR: Malformed = Malformed("a descriptor is not well-formed");

/// A computational type, in the order of the `iload` to `aload` opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Kind {
    /// The kind of a field descriptor; `None` for `void`.
    pub fn of(descriptor: &[u8]) -> Result<Option<Kind>> {
        Ok(Some(match descriptor.first() {
            Some(b'Z' | b'B' | b'C' | b'S' | b'I') => Kind::Int,
            Some(b'J') => Kind::Long,
            Some(b'F') => Kind::Float,
            Some(b'D') => Kind::Double,
            Some(b'L' | b'[') => Kind::Reference,
            Some(b'V') => return Ok(None),
            _ => return Err(BAD_DESCRIPTOR),
        }))
    }

    pub fn slots(self) -> usize {
        if matches!(self, Kind::Long | Kind::Double) { 2 } else { 1 }
    }
}

pub(crate) struct Parameter<'a> {
    pub kind: Kind,
    pub descriptor: &'a [u8],
    /// Counted from the first parameter.
    pub slot: usize,
}

pub(crate) struct Descriptor<'a> {
    pub parameters: Vec<Parameter<'a>>,
    pub parameter_slots: usize,
    pub result: Option<Kind>,
}

impl<'a> Descriptor<'a> {
    pub fn parse(text: &'a [u8]) -> Result<Self> {
        let mut rest = text.strip_prefix(b"(").ok_or(BAD_DESCRIPTOR)?;
        let (mut parameters, mut slot) = (Vec::new(), 0);
        while !rest.starts_with(b")") {
            let dimensions = rest.iter().position(|&byte| byte != b'[').ok_or(BAD_DESCRIPTOR)?;
            let last = match rest[dimensions] {
                b'L' => rest.iter().position(|&byte| byte == b';').ok_or(BAD_DESCRIPTOR)?,
                _ => dimensions,
            };
            let descriptor;
            (descriptor, rest) = rest.split_at(last + 1);
            let kind = Kind::of(descriptor)?.ok_or(BAD_DESCRIPTOR)?;
            parameters.push(Parameter { kind, descriptor, slot });
            slot += kind.slots();
            if slot > 255 {
                return Err(Malformed("a method has more than 255 parameters"));
            }
        }
        Ok(Descriptor { parameters, parameter_slots: slot, result: Kind::of(&rest[1..])? })
    }
}
