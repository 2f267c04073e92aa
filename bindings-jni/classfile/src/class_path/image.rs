//! Reads classes from a JDK's `lib/modules`, the "jimage" file.
//!
//! After a header come a perfect hash table, the attributes of each resource, their strings, and then the resources.
//! Only the index is read on opening. Numbers outside the attributes are in the machine's byte order.

mod compression;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

const MAGIC: u32 = 0xCAFE_DADA;
const HEADER: usize = 28;
const HASH_MULTIPLIER: u32 = 0x0100_0193;

/// The classes of one JDK.
pub struct JdkImage {
    file: Mutex<File>,
    file_size: u64,
    index: Vec<u8>,
    table_length: usize,
    strings_start: usize,
}

/// The numbers of a [`Location`], by their kind.
type Attributes = [u64; 8];

/// The attributes of the resource `/module/parent/base.extension`.
struct Location<'a> {
    module: &'a str,
    parent: &'a str,
    base: &'a str,
    extension: &'a str,
    offset: u64,
    is_compressed: bool,
    /// As it is stored.
    size: u64,
}

impl JdkImage {
    pub fn open(java_home: &Path) -> io::Result<Self> {
        let path = java_home.join("lib").join("modules");
        let with_path =
            |error: io::Error| io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()));
        let image = File::open(&path).and_then(Self::read_index).map_err(with_path)?;
        // An image that cannot be read is better refused now than at some later class.
        image.find("java/lang/Object").and_then(|object| object.ok_or_else(damaged)).map_err(with_path)?;
        Ok(image)
    }

    /// The bytes of the class with this internal name, from whichever module has it.
    pub fn find(&self, class: &str) -> io::Result<Option<Vec<u8>>> {
        self.locate_class(class)?.map(|location| self.read(&location)).transpose()
    }

    /// The module that has the class with this internal name.
    pub fn module_of(&self, class: &str) -> Option<&str> {
        Some(self.locate_class(class).ok()??.module)
    }

    fn locate_class(&self, class: &str) -> io::Result<Option<Location<'_>>> {
        let Some((package, base)) = class.rsplit_once('/') else { return Ok(None) };
        let Some(modules) = self.locate(&format!("/packages/{}", package.replace('/', "."))) else { return Ok(None) };
        // Each module that has the package, or one inside it, is given as flags and a name.
        for entry in self.read(&modules)?.chunks_exact(8) {
            let module = word(entry, 1).and_then(|name| self.string(name.into())).ok_or_else(damaged)?;
            if let Some(location) = self.locate(&format!("/{module}/{package}/{base}.class")) {
                return Ok(Some(location));
            }
        }
        Ok(None)
    }

    /// The internal names of the classes whose name without its package `wanted` accepts.
    pub fn classes(&self, mut wanted: impl FnMut(&str) -> bool) -> Vec<String> {
        let mut class = |[_, _, parent, base, extension, ..]: Attributes| {
            // Every JVM that starts pays for this loop, so it decodes no string that it can do without.
            let is_class = self.index[self.strings_start..].get(extension as usize..)?.starts_with(b"class\0");
            let base = is_class.then(|| self.string(base))??;
            let parent = wanted(base).then(|| self.string(parent))??;
            (!parent.is_empty()).then(|| format!("{parent}/{base}"))
        };
        (0..self.table_length).filter_map(|slot| class(self.attributes(slot)?)).collect()
    }

    fn read_index(mut file: File) -> io::Result<Self> {
        let file_size = file.metadata()?.len();
        let mut header = [0; HEADER];
        file.read_exact(&mut header).map_err(|_| damaged())?;
        let [magic, version, _flags, _resources, table_length, locations, strings] =
            std::array::from_fn(|nth| word(&header, nth).map_or(0, u64::from));
        let strings_start = 8 * table_length + locations;
        if magic != u64::from(MAGIC) || version >> 16 != 1 || table_length == 0 || strings_start + strings > file_size {
            return Err(damaged());
        }
        let mut index = vec![0; (strings_start + strings) as usize];
        file.read_exact(&mut index)?;
        let (table_length, strings_start) = (table_length as usize, strings_start as usize);
        Ok(JdkImage { file: Mutex::new(file), file_size, index, table_length, strings_start })
    }

    fn locate(&self, path: &str) -> Option<Location<'_>> {
        let slot = |seed: u32| {
            let hash = path.bytes().fold(seed, |hash, byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte));
            (hash & 0x7FFF_FFFF) as usize % self.table_length
        };
        let location = match word(&self.index, slot(HASH_MULTIPLIER))? as i32 {
            0 => None,
            direct @ ..0 => self.location(!direct as usize),
            seed => self.location(slot(seed as u32)),
        };
        location.filter(|location| location.path() == path)
    }

    fn attributes(&self, slot: usize) -> Option<Attributes> {
        let start = 8 * self.table_length + word(&self.index, self.table_length + slot)? as usize;
        let mut rest = self.index.get(start..self.strings_start)?;
        let mut values = [0; 8];
        // Each attribute starts with its kind, which is 0 at the end, and its length less one.
        while let [head @ 8..=255, tail @ ..] = rest {
            let value;
            (value, rest) = tail.split_at_checked(usize::from(head & 7) + 1)?;
            if let Some(known) = values.get_mut(usize::from(head >> 3)) {
                *known = value.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
            }
        }
        Some(values)
    }

    fn location(&self, slot: usize) -> Option<Location<'_>> {
        let [_, module, parent, base, extension, offset, compressed_size, size] = self.attributes(slot)?;
        let [module, parent, base, extension] = [module, parent, base, extension].map(|offset| self.string(offset));
        let is_compressed = compressed_size != 0;
        let size = if is_compressed { compressed_size } else { size };
        Some(Location {
            module: module?,
            parent: parent?,
            base: base?,
            extension: extension?,
            offset,
            is_compressed,
            size,
        })
    }

    fn string(&self, offset: u64) -> Option<&str> {
        str::from_utf8(self.string_bytes(offset)?).ok()
    }

    /// In modified UTF-8, as in a class file.
    fn string_bytes(&self, offset: u64) -> Option<&[u8]> {
        let rest = self.index[self.strings_start..].get(usize::try_from(offset).ok()?..)?;
        Some(std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_bytes())
    }

    fn read(&self, location: &Location<'_>) -> io::Result<Vec<u8>> {
        let start = location.offset.saturating_add((HEADER + self.index.len()) as u64);
        if start.saturating_add(location.size) > self.file_size {
            return Err(damaged());
        }
        let mut bytes = vec![0; location.size as usize];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes)?;
        drop(file);
        if !location.is_compressed {
            return Ok(bytes);
        }
        compression::expand(bytes, &|offset| self.string_bytes(offset.into())).ok_or_else(damaged)
    }
}

impl Location<'_> {
    fn path(&self) -> String {
        let parts = [("/", self.module), ("/", self.parent), ("/", self.base), (".", self.extension)];
        parts.into_iter().filter(|(_, part)| !part.is_empty()).flat_map(|(mark, part)| [mark, part]).collect()
    }
}

fn word(bytes: &[u8], nth: usize) -> Option<u32> {
    bytes.as_chunks().0.get(nth).copied().map(u32::from_ne_bytes)
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the run-time image is damaged or of an unknown version")
}
