//! The structure of a class file (JVMS 4.1), borrowed from its bytes.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::{Malformed, Result};
use crate::pool::Pool;
use crate::reader::Reader;

/// The constant pool follows the magic number and the version.
const POOL_START: usize = 8;

/// The access flags of a class, field or method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags(pub u16);

impl Flags {
    pub const PUBLIC: Flags = Flags(0x1);
    pub const PRIVATE: Flags = Flags(0x2);
    pub const PROTECTED: Flags = Flags(0x4);
    pub const STATIC: Flags = Flags(0x8);
    pub const FINAL: Flags = Flags(0x10);
    pub const SYNCHRONIZED: Flags = Flags(0x20);
    pub const BRIDGE: Flags = Flags(0x40);
    pub const VARARGS: Flags = Flags(0x80);
    pub const TRANSIENT: Flags = Flags(0x80);
    pub const NATIVE: Flags = Flags(0x100);
    pub const INTERFACE: Flags = Flags(0x200);
    pub const ABSTRACT: Flags = Flags(0x400);
    pub const SYNTHETIC: Flags = Flags(0x1000);
    pub const ENUM: Flags = Flags(0x4000);

    pub fn has(self, flag: Flags) -> bool {
        self.0 & flag.0 != 0
    }
}

/// A class file whose header has been read. Fields and methods are read when asked for.
pub struct ClassFile<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) pool: Pool<'a>,
    pub(crate) pool_end: usize,
    pub(crate) fields_start: usize,
    pub(crate) this_class: u16,
    /// 45 for Java 1.1, 69 for Java 25.
    pub major_version: u16,
    pub flags: Flags,
    pub name: Cow<'a, str>,
    /// Absent only for `java/lang/Object` and module descriptors.
    pub super_name: Option<Cow<'a, str>>,
    pub interfaces: Vec<Cow<'a, str>>,
}

/// A field or a method.
pub struct Member<'a> {
    pub flags: Flags,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
    pub(crate) descriptor_index: u16,
    pub(crate) attributes: Attributes<'a>,
}

pub(crate) struct Attribute<'a> {
    pub name_index: u16,
    pub name: &'a [u8],
    pub body: &'a [u8],
    /// Where the body lies in the bytes that it was read from.
    pub range: Range<usize>,
}

pub(crate) struct Attributes<'a>(pub Vec<Attribute<'a>>);

/// All that follows the header.
pub(crate) struct Body<'a> {
    pub fields: Vec<Member<'a>>,
    pub fields_end: usize,
    pub methods: Vec<Member<'a>>,
    pub attributes: Attributes<'a>,
}

impl<'a> ClassFile<'a> {
    /// Indexes the constant pool and reads the name, superclass and interfaces.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        if reader.u32()? != 0xCAFE_BABE {
            return Err(Malformed("it does not start with 0xCAFEBABE"));
        }
        let (_minor_version, major_version) = (reader.u16()?, reader.u16()?);
        let pool = Pool::read(bytes, &mut reader)?;
        let pool_end = reader.position();
        let flags = Flags(reader.u16()?);
        let this_class = reader.u16()?;
        let name = pool.class_name(this_class)?;
        let super_name = match reader.u16()? {
            0 => None,
            index => Some(pool.class_name(index)?),
        };
        let interfaces = reader.list(|reader| pool.class_name(reader.u16()?))?;
        let fields_start = reader.position();
        Ok(ClassFile {
            bytes,
            pool,
            pool_end,
            fields_start,
            this_class,
            major_version,
            flags,
            name,
            super_name,
            interfaces,
        })
    }

    /// Whether the constant pool refers to a method that `wanted(owner, name)` accepts. If not, the class has no
    /// call to one.
    pub fn refers_to_method(&self, mut wanted: impl FnMut(&str, &str) -> bool) -> bool {
        self.pool.method_references().any(|method| wanted(&method.owner, &method.name))
    }

    /// Whether the constant pool has this text, as it has the name and the descriptor of each of its members.
    pub fn has_text(&self, text: &str) -> bool {
        self.pool.has_text(text.as_bytes())
    }

    /// Gives `visit` the owner, name and descriptor of each field that the constant pool refers to.
    pub fn for_each_field_reference(&self, mut visit: impl FnMut(&str, &str, &str)) {
        self.pool.field_references().for_each(|field| visit(&field.owner, &field.name, &field.descriptor));
    }

    /// The classes that its code uses, that it inherits from, and that are nested with it.
    pub fn named_classes(&self) -> impl Iterator<Item = Cow<'a, str>> {
        self.pool.class_names()
    }

    /// The [named classes](Self::named_classes), and those in the constant pool's descriptors. Some come more than once.
    pub fn mentioned_classes(&self) -> Vec<String> {
        let texts = Vec::from_iter((1..self.pool.count()).filter_map(|index| self.pool.text(index).ok()));
        let descriptors = texts.iter().filter(|text| text.starts_with(['(', '[', 'L']));
        let parts = descriptors.flat_map(|text| text.split_inclusive(';')).filter_map(|part| part.strip_suffix(';'));
        // Before its `L` stand only brackets, and the letters of primitive types.
        let described = parts.filter_map(|part| Some(part.split_once('L')?.1.to_owned()));
        described.chain(self.named_classes().map(String::from)).collect()
    }

    pub fn fields(&self) -> Result<Vec<Member<'a>>> {
        self.members(&mut Reader::at(self.bytes, self.fields_start))
    }

    pub fn methods(&self) -> Result<Vec<Member<'a>>> {
        Ok(self.body()?.methods)
    }

    /// The file that stack traces name, unless the class was compiled without it.
    pub fn source_file(&self) -> Result<Option<Cow<'a, str>>> {
        self.body()?.attributes.text("SourceFile", &self.pool)
    }

    /// The constant pool with its count, and the body of the `BootstrapMethods` attribute, which refers to it.
    pub fn bootstrap_methods(&self) -> Result<Option<[&'a [u8]; 2]>> {
        let table = self.body()?.attributes.named("BootstrapMethods").next().map(|attribute| attribute.body);
        Ok(table.map(|table| [&self.bytes[POOL_START..self.pool_end], table]))
    }

    pub(crate) fn body(&self) -> Result<Body<'a>> {
        let mut reader = Reader::at(self.bytes, self.fields_start);
        let fields = self.members(&mut reader)?;
        let fields_end = reader.position();
        let methods = self.members(&mut reader)?;
        Ok(Body { fields, fields_end, methods, attributes: Attributes::read(&mut reader, &self.pool)? })
    }

    fn members(&self, reader: &mut Reader<'a>) -> Result<Vec<Member<'a>>> {
        reader.list(|reader| {
            let (flags, name, descriptor_index) = (Flags(reader.u16()?), self.pool.text(reader.u16()?)?, reader.u16()?);
            Ok(Member {
                flags,
                name,
                descriptor: self.pool.text(descriptor_index)?,
                descriptor_index,
                attributes: Attributes::read(reader, &self.pool)?,
            })
        })
    }
}

impl<'a> Attributes<'a> {
    pub fn read(reader: &mut Reader<'a>, pool: &Pool<'a>) -> Result<Self> {
        let attributes = reader.list(|reader| {
            let name_index = reader.u16()?;
            let length = reader.u32()?;
            let start = reader.position();
            let body = reader.take(length as usize)?;
            Ok(Attribute { name_index, name: pool.raw_text(name_index)?, body, range: start..reader.position() })
        });
        attributes.map(Attributes)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Attribute<'a>> {
        self.0.iter().filter(move |attribute| attribute.name == name.as_bytes())
    }

    pub fn reader(&self, name: &str) -> Option<Reader<'a>> {
        self.named(name).next().map(|attribute| Reader::new(attribute.body))
    }

    /// The text of an attribute whose body is one constant, such as `Signature`.
    pub fn text(&self, name: &str, pool: &Pool<'a>) -> Result<Option<Cow<'a, str>>> {
        self.reader(name).map(|mut reader| pool.text(reader.u16()?)).transpose()
    }
}
