//! Annotations (JVMS 4.7.16): their types are read, and their values stepped over.

use crate::error::{Malformed, Result};
use crate::reader::Reader;

const MAX_DEPTH: usize = 64;

/// Reads one annotation, and gives the constant that holds its type's descriptor.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<u16> {
    read_nested(reader, 0)
}

/// Reads one annotation, and gives the constants that hold the names of its elements.
pub(crate) fn element_names(reader: &mut Reader<'_>) -> Result<Vec<u16>> {
    reader.u16()?;
    reader.list(|reader| reader.u16().and_then(|name| skip_value(reader, 0).map(|()| name)))
}

fn read_nested(reader: &mut Reader<'_>, depth: usize) -> Result<u16> {
    let descriptor = reader.u16()?;
    reader.list(|reader| reader.u16().and_then(|_name| skip_value(reader, depth)))?;
    Ok(descriptor)
}

fn skip_value(reader: &mut Reader<'_>, depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(Malformed("annotations are nested more than 64 deep"));
    }
    match reader.u8()? {
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'c' => reader.take(2).map(drop),
        b'e' => reader.take(4).map(drop),
        b'@' => read_nested(reader, depth + 1).map(drop),
        b'[' => reader.list(|reader| skip_value(reader, depth + 1)).map(drop),
        _ => Err(Malformed("an annotation's value has an unknown tag")),
    }
}
