//! Tells the classes that generators make for proxies and mocks, whatever they name them.

use std::ops::RangeInclusive;

use super::well_known;
use crate::code::CodeAttribute;
use crate::code::opcode::IINC;
use crate::error::Result;
use crate::{ClassFile, Flags};

/// From `iadd` on.
const ARITHMETIC: RangeInclusive<u8> = 96..=IINC;

impl ClassFile<'_> {
    /// Whether the class is generated, and its objects only hand their calls on.
    ///
    /// It has no source lines, and its methods make calls but compute nothing. A decorator that was compiled with
    /// `-g:none` looks the same, so the class must also be marked as synthetic, or be one that `lacks_file`.
    pub fn is_proxy(&self, lacks_file: impl FnOnce() -> bool) -> bool {
        !self.flags.has(Flags::INTERFACE)
            && !well_known::is_lambda(&self.name)
            && self.only_hands_on().unwrap_or(false)
            && (self.flags.has(Flags::SYNTHETIC) || lacks_file())
    }

    fn only_hands_on(&self) -> Result<bool> {
        let mut makes_calls = false;
        for method in self.methods()? {
            let Some(code) = CodeAttribute::of(&method, &self.pool)? else { continue };
            if code.attributes.named("LineNumberTable").next().is_some() {
                return Ok(false);
            }
            if !method.flags.has(Flags::STATIC) && method.name != "<init>" {
                let instructions = code.decode()?.instructions;
                if instructions.iter().any(|instruction| ARITHMETIC.contains(&instruction.opcode)) {
                    return Ok(false);
                }
                makes_calls |= instructions.iter().any(|instruction| instruction.names_method());
            }
        }
        Ok(makes_calls)
    }
}
