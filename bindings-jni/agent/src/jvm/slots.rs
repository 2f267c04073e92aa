//! Values as `SeqwatchSlots.java` writes them.

use seqwatch_core::{Datum, Object, ObjectId, TypeId, Width};

/// The tags that are not the descriptor letter of a primitive.
pub struct Tag;

impl Tag {
    pub const UNKNOWN: u8 = b'?';
    pub const NULL: u8 = b'V';
    pub const REFERENCE: u8 = b'L';
    pub const STRING: u8 = b'T';
    pub const TYPE: u8 = b'Y';

    /// The tag for values of the type that the core calls `name`.
    pub fn of(name: &str) -> u8 {
        match name {
            "void" => Self::NULL,
            "boolean" => b'Z',
            "byte" => b'B',
            "char" => b'C',
            "short" => b'S',
            "int" => b'I',
            "long" => b'J',
            "float" => b'F',
            "double" => b'D',
            _ => Self::REFERENCE,
        }
    }

    /// A primitive. A `float` comes in the bits of a `double`.
    pub fn datum(tag: u8, bits: i64) -> Datum {
        match tag {
            b'I' => Datum::Int(bits, Width::Bits32),
            b'J' => Datum::Int(bits, Width::Bits64),
            b'S' => Datum::Int(bits, Width::Bits16),
            b'B' => Datum::Int(bits, Width::Bits8),
            b'Z' => Datum::Bool(bits != 0),
            b'C' => Datum::Char(bits as u32),
            b'F' => Datum::Real(f64::from_bits(bits as u64), Width::Bits32),
            b'D' => Datum::Real(f64::from_bits(bits as u64), Width::Bits64),
            Self::NULL => Datum::Null,
            _ => Datum::Unknown,
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slot {
    pub bits: i64,
    /// An object's type, or a negated tag.
    tag: i32,
    /// Where the thread holds the object, string or box, or -1.
    pub held: i32,
}

impl Slot {
    /// # Safety
    /// The runtime must have written this slot at `address`, and not have run on this thread since.
    pub unsafe fn read(address: i64, index: usize) -> Self {
        // SAFETY: by the contract above.
        unsafe { (address as *const Self).add(index).read() }
    }

    pub fn object(self) -> Option<Object> {
        u32::try_from(self.tag).ok().map(|ty| Object { id: ObjectId(self.bits as u64), ty: TypeId(ty) })
    }

    /// Of a slot that holds no object.
    pub fn tag(self) -> u8 {
        self.tag.unsigned_abs() as u8
    }
}
