//! Undoes what `jlink --compress` did to a resource of a run-time image.
//!
//! Each layer of compression has a header that names its plugin. `zip` is a zlib stream. `compact-cp` is a class file
//! whose constant pool refers to the image's strings: `(Ljava/util/List;)V` is kept as `(L;)V`, `java/util` and `List`.

use std::io::Read;

use flate2::read::ZlibDecoder;

const MAGIC: u32 = 0xCAFE_FAFA;
/// The magic number, two sizes of 64 bits, the plugin's name, a word that is not used, and a flag.
const HEADER: usize = 29;
/// The most that one resource may inflate to.
const LARGEST: u64 = 64 << 20;
/// `jlink` has two plugins, so more layers than this are damage.
const MOST_LAYERS: usize = 4;

const UTF8: u8 = 1;
const SHARED_STRING: u8 = 23;
const SHARED_DESCRIPTOR: u8 = 25;

/// Gives the image's string at an offset.
type Strings<'a> = &'a dyn Fn(u32) -> Option<&'a [u8]>;

/// `None` if the resource is damaged, or compressed in an unknown way.
pub(super) fn expand(mut resource: Vec<u8>, strings: Strings<'_>) -> Option<Vec<u8>> {
    for _ in 0..MOST_LAYERS {
        if !resource.starts_with(&MAGIC.to_ne_bytes()) {
            return Some(resource);
        }
        let (header, body) = resource.split_at_checked(HEADER)?;
        let size = u64::from_ne_bytes(*header[12..].first_chunk()?);
        resource = match strings(u32::from_ne_bytes(*header[20..].first_chunk()?))? {
            b"zip" => inflate(body, size)?,
            b"compact-cp" => unshare(body, strings)?,
            _ => return None,
        };
    }
    None
}

fn inflate(stream: &[u8], size: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = ZlibDecoder::new(stream).take(size.min(LARGEST)).read_to_end(&mut bytes).ok()?;
    (read as u64 == size).then_some(bytes)
}

fn unshare(mut rest: &[u8], strings: Strings<'_>) -> Option<Vec<u8>> {
    let mut class = rest.split_off(..10)?.to_vec();
    let (count, mut slot) = (usize::from(u16::from_be_bytes([class[8], class[9]])), 1);
    while slot < count {
        let tag = *rest.split_off_first()?;
        if let SHARED_STRING | SHARED_DESCRIPTOR = tag {
            let text = strings(number(&mut rest)?)?;
            let text = if tag == SHARED_STRING { text.to_vec() } else { descriptor(text, &mut rest, strings)? };
            class.push(UTF8);
            class.extend(u16::try_from(text.len()).ok()?.to_be_bytes());
            class.extend(text);
        } else {
            let size = match tag {
                UTF8 => 2 + usize::from(u16::from_be_bytes(*rest.first_chunk()?)),
                7 | 8 | 16 | 19 | 20 => 2,
                15 => 3,
                3 | 4 | 9..=12 | 17 | 18 => 4,
                5 | 6 => 8,
                _ => return None,
            };
            class.push(tag);
            class.extend(rest.split_off(..size)?);
        }
        // A long or a double takes two slots.
        slot += 1 + usize::from(matches!(tag, 5 | 6));
    }
    class.extend(rest);
    Some(class)
}

/// Puts a package and a class after each `L` of the outline.
fn descriptor(outline: &[u8], rest: &mut &[u8], strings: Strings<'_>) -> Option<Vec<u8>> {
    let length = number(rest)? as usize;
    let (mut names, mut text) = (rest.split_off(..length)?, Vec::new());
    for &letter in outline {
        text.push(letter);
        if letter == b'L' {
            let package = strings(number(&mut names)?)?;
            text.extend(package);
            text.extend((!package.is_empty()).then_some(b'/'));
            text.extend(strings(number(&mut names)?)?);
        }
    }
    Some(text)
}

/// Four bytes, or if the top bit is set, as many as the next two bits say.
fn number(rest: &mut &[u8]) -> Option<u32> {
    let head = *rest.split_off_first()?;
    let (length, top) = if head < 0x80 { (4, head) } else { (usize::from(head >> 5 & 3), head & 0x1F) };
    Some(rest.split_off(..length.checked_sub(1)?)?.iter().fold(top.into(), |all, &byte| all << 8 | u32::from(byte)))
}
