//! The envelope of a binary trace: its header, and the compressed, checksummed frames that hold its records.

use crate::{SIZE_LIMIT, VERSION};

/// No text starts so, and a transfer that rewrites line ends breaks it.
pub(crate) const MAGIC: &[u8; 8] = b"\x89SQW\r\n\x1a\n";

/// The magic and the version.
pub(crate) const HEADER_SIZE: usize = MAGIC.len() + 4;

/// A frame's length, the length's complement, and the checksum of its contents.
const PREFIX_SIZE: usize = 12;

/// An LZ4 block never unpacks to more than this many times its size.
const BEST_RATIO: usize = 255;

pub(crate) fn write_header(out: &mut Vec<u8>) {
    out.extend(MAGIC.iter().chain(&VERSION.to_le_bytes()));
}

/// The version, or `None` if the header is not whole yet.
pub(crate) fn read_version(bytes: &[u8]) -> Option<u32> {
    word(bytes, MAGIC.len())
}

pub(crate) fn write(records: &[u8], out: &mut Vec<u8>) {
    let contents = lz4_flex::block::compress_prepend_size(records);
    let length = contents.len() as u32;
    out.extend([length, !length, crc32fast::hash(&contents)].into_iter().flat_map(u32::to_le_bytes));
    out.extend_from_slice(&contents);
}

/// The records in the frame that `bytes` start with, and the frame's size. `None` if it is not whole yet.
pub(crate) fn read(bytes: &[u8]) -> Result<Option<(Vec<u8>, usize)>, String> {
    let (Some(length), Some(complement), Some(checksum)) = (word(bytes, 0), word(bytes, 4), word(bytes, 8)) else {
        return Ok(None);
    };
    // Without this, a damaged length would reach past the end of the file, and pass for a cut.
    if length != !complement {
        return Err("the trace is corrupt: the length of a frame is damaged".into());
    }
    let too_large = || format!("a frame is past the limit of {} MiB", SIZE_LIMIT >> 20);
    if length as usize > SIZE_LIMIT + SIZE_LIMIT / 64 {
        return Err(too_large());
    }
    let Some(contents) = bytes[PREFIX_SIZE..].get(..length as usize) else { return Ok(None) };
    if crc32fast::hash(contents) != checksum {
        return Err("the trace is corrupt: a frame does not match its checksum".into());
    }
    let malformed = || String::from("the trace is corrupt: a frame cannot be unpacked");
    let size = word(contents, 0).filter(|&size| size as usize / BEST_RATIO <= contents.len()).ok_or_else(malformed)?;
    if size as usize > SIZE_LIMIT {
        return Err(too_large());
    }
    let records = lz4_flex::block::decompress_size_prepended(contents).map_err(|_| malformed())?;
    Ok(Some((records, PREFIX_SIZE + contents.len())))
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}
