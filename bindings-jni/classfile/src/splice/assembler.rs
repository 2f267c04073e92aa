//! Writes the few instructions that probes are made of.

use super::Obstacle;
use super::constants::Constants;
use crate::code::opcode::*;
use crate::descriptor::Kind;
use crate::reader::Put;

/// A method of the probe class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Probe {
    Enter,
    Call,
    Arg(Kind),
    Start,
    Returned(Option<Kind>),
    Threw,
    Delegating,
    Delegated,
    Left,
}

impl Probe {
    fn name_and_descriptor(self) -> (&'static str, String) {
        const OBJECT: &str = "Ljava/lang/Object;";
        let value = |kind: Kind| ["I", "J", "F", "D", OBJECT][kind as usize];
        match self {
            Probe::Enter => ("enter", format!("({OBJECT}I){OBJECT}")),
            Probe::Call => ("call", format!("({OBJECT}{OBJECT}I){OBJECT}")),
            Probe::Arg(kind) => ("arg", format!("({OBJECT}{}){OBJECT}", value(kind))),
            Probe::Start => ("start", format!("({OBJECT}){OBJECT}")),
            Probe::Returned(kind) => ("returned", format!("({}{OBJECT})V", kind.map_or("", value))),
            Probe::Threw => ("threw", format!("(Ljava/lang/Throwable;{OBJECT})V")),
            Probe::Delegating => ("delegating", format!("({OBJECT})V")),
            Probe::Delegated => ("delegated", format!("({OBJECT}{OBJECT})V")),
            Probe::Left => ("left", format!("({OBJECT}I)V")),
        }
    }
}

/// Serves all the methods of one class.
pub(super) struct Assembler<'a> {
    pub constants: Constants,
    probe_class: &'a str,
    probes: Vec<(Probe, u16)>,
    code: Vec<u8>,
}

impl<'a> Assembler<'a> {
    pub fn new(constants: Constants, probe_class: &'a str) -> Self {
        Assembler { constants, probe_class, probes: Vec::new(), code: Vec::new() }
    }

    /// The instructions that `write` assembles.
    pub fn snippet(&mut self, write: impl FnOnce(&mut Self) -> Result<(), Obstacle>) -> Result<Vec<u8>, Obstacle> {
        let written = write(self);
        let code = std::mem::take(&mut self.code);
        written.map(|()| code)
    }

    pub fn op(&mut self, opcode: u8) {
        self.code.push(opcode);
    }

    pub fn duplicate(&mut self, kind: Kind) {
        self.op(if kind.slots() == 2 { DUP2 } else { DUP });
    }

    pub fn load(&mut self, kind: Kind, local: usize) {
        self.access(ILOAD, ILOAD_0, kind, local);
    }

    pub fn store(&mut self, kind: Kind, local: usize) {
        self.access(ISTORE, ISTORE_0, kind, local);
    }

    pub fn load_or_null(&mut self, local: Option<usize>) {
        match local {
            Some(local) => self.load(Kind::Reference, local),
            None => self.op(ACONST_NULL),
        }
    }

    pub fn site(&mut self, site: u32) -> Result<(), Obstacle> {
        let (opcode, operand) = match i16::try_from(site) {
            Ok(small) => (SIPUSH, small as u16),
            Err(_) => (LDC_W, self.constants.integer(site)?),
        };
        self.op(opcode);
        self.code.put_u16(operand);
        Ok(())
    }

    pub fn probe(&mut self, probe: Probe) -> Result<(), Obstacle> {
        let index = match self.probes.iter().find(|&&(known, _)| known == probe) {
            Some(&(_, index)) => index,
            None => {
                let (name, descriptor) = probe.name_and_descriptor();
                let index = self.constants.method(self.probe_class, name, &descriptor)?;
                self.probes.push((probe, index));
                index
            }
        };
        self.op(INVOKESTATIC);
        self.code.put_u16(index);
        Ok(())
    }

    /// Calls a probe whose last argument is the token in a local.
    pub fn probe_with(&mut self, probe: Probe, token: usize) -> Result<(), Obstacle> {
        self.load(Kind::Reference, token);
        self.probe(probe)
    }

    /// A local past 16 bits is cut short here, and the method refused when its locals are counted.
    fn access(&mut self, general: u8, first_short: u8, kind: Kind, local: usize) {
        match local {
            0..4 => self.op(first_short + 4 * kind as u8 + local as u8),
            4..256 => self.code.extend([general + kind as u8, local as u8]),
            _ => {
                self.code.extend([WIDE, general + kind as u8]);
                self.code.put_u16(local as u16);
            }
        }
    }
}
