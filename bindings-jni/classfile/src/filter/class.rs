//! Writes the class file of a filter.

use super::Layout;
use crate::code::opcode::{ATHROW, INVOKESTATIC, LDC_W, LDC2_W, SIPUSH};
use crate::reader::Put;
use crate::splice::Constants;
use crate::{Flags, Obstacle};

/// The last version whose methods may branch without stack map frames.
const JAVA_5: u32 = 49;
/// Past this size HotSpot leaves a method to the interpreter, which is slower than the core.
const COMPILED: usize = 8000;

pub(super) const OBJECT: &str = "Ljava/lang/Object;";
/// The array of the classes that the code refers to.
pub(super) const CLASSES: &str = "[Ljava/lang/Object;";

/// The descriptor of a type that goes by a letter, which is `L` for every reference.
pub(super) fn erased(letter: char) -> String {
    if letter == 'L' { OBJECT.into() } else { letter.into() }
}

pub(super) fn slots(letter: char) -> usize {
    match letter {
        'V' => 0,
        'J' | 'D' => 2,
        _ => 1,
    }
}

pub(super) struct Class<'a> {
    pub name: &'a str,
    pub layout: &'a Layout<'a>,
    pub constants: Constants,
    methods: Vec<u8>,
    count: u16,
}

/// A method's instructions so far.
#[derive(Default)]
pub(super) struct Code(pub Vec<u8>);

/// A jump whose target is still to come.
pub(super) struct Jump(usize);

impl Code {
    pub fn op(&mut self, opcode: u8) {
        self.0.push(opcode);
    }

    pub fn op_with(&mut self, opcode: u8, operand: u16) {
        self.0.push(opcode);
        self.0.put_u16(operand);
    }

    pub fn local(&mut self, opcode: u8, index: usize) -> Result<(), Obstacle> {
        self.0.extend([opcode, u8::try_from(index).map_err(|_| Obstacle::CodeTooLarge)?]);
        Ok(())
    }

    pub fn index(&mut self, index: usize) -> Result<(), Obstacle> {
        self.op_with(SIPUSH, i16::try_from(index).map_err(|_| Obstacle::CodeTooLarge)? as u16);
        Ok(())
    }

    pub fn jump(&mut self, opcode: u8) -> Jump {
        self.op_with(opcode, 0);
        Jump(self.0.len() - 3)
    }

    pub fn land(&mut self, jump: Jump) {
        self.aim(jump, self.0.len());
    }

    /// A method that is too long for 16 bits is refused when it ends.
    pub fn aim(&mut self, Jump(from): Jump, to: usize) {
        self.0[from + 1..from + 3].copy_from_slice(&(to.wrapping_sub(from) as u16).to_be_bytes());
    }
}

impl<'a> Class<'a> {
    pub fn new(name: &'a str, layout: &'a Layout<'a>) -> Self {
        Self { name, layout, constants: Constants::none(), methods: Vec::new(), count: 0 }
    }

    pub fn int(&mut self, code: &mut Code, value: i32) -> Result<(), Obstacle> {
        code.op_with(LDC_W, self.constants.integer(value as u32)?);
        Ok(())
    }

    pub fn long(&mut self, code: &mut Code, value: i64) -> Result<(), Obstacle> {
        code.op_with(LDC2_W, self.constants.long(value)?);
        Ok(())
    }

    pub fn call(&mut self, code: &mut Code, owner: &str, name: &str, descriptor: &str) -> Result<(), Obstacle> {
        code.op_with(INVOKESTATIC, self.constants.method(owner, name, descriptor)?);
        Ok(())
    }

    /// Calls a method of the class that [reads](Layout::reads).
    pub fn read(&mut self, code: &mut Code, name: &str, descriptor: &str) -> Result<(), Obstacle> {
        self.call(code, self.layout.reads, name, descriptor)
    }

    pub fn miss(&mut self, code: &mut Code) -> Result<(), Obstacle> {
        self.read(code, "miss", "()Ljava/lang/RuntimeException;")?;
        code.op(ATHROW);
        Ok(())
    }

    /// `room` is for the operand stack and for the locals.
    pub fn add_method(
        &mut self,
        flags: u16,
        (name, descriptor): (&str, &str),
        code: &Code,
        room: [usize; 2],
    ) -> Result<(), Obstacle> {
        if code.0.len() >= COMPILED {
            return Err(Obstacle::CodeTooLarge);
        }
        let mut body = Vec::new();
        for slots in room {
            body.put_u16(u16::try_from(slots).map_err(|_| Obstacle::CodeTooLarge)?);
        }
        body.put_sized(&code.0);
        // No handlers and no attributes.
        body.put_u32(0);
        let (attributes, pool) = (1, &mut self.constants);
        let heading =
            [flags, pool.text(name.as_bytes())?, pool.text(descriptor.as_bytes())?, attributes, pool.text(b"Code")?];
        heading.into_iter().for_each(|number| self.methods.put_u16(number));
        self.methods.put_sized(&body);
        self.count += 1;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<u8>, Obstacle> {
        let (own, base) =
            (self.constants.class(self.name.as_bytes())?, self.constants.class(self.layout.base.as_bytes())?);
        let (interfaces, fields, attributes) = (0, 0, 0);
        let mut class = vec![0xca, 0xfe, 0xba, 0xbe];
        class.put_u32(JAVA_5);
        class.extend(self.constants.alone());
        [Flags::SYNTHETIC.0, own, base, interfaces, fields, self.count].into_iter().for_each(|it| class.put_u16(it));
        class.extend(self.methods);
        class.put_u16(attributes);
        Ok(class)
    }
}
