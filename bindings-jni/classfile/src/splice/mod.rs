//! Splices probes into the methods of a class.
//!
//! For each chosen method: `original` studies it, `probes` assembles what goes in, `layout` gives out the new
//! addresses, `handlers`, `stack_map` and `debug_info` rebuild the tables, and `rewrite` joins them. No step needs
//! to know any other class.

mod assembler;
mod chooser;
mod constants;
mod debug_info;
mod field;
mod for_each;
mod handlers;
mod layout;
mod original;
mod probes;
mod rewrite;
mod stack_map;

use std::ops::Range;

pub use chooser::{CallSite, Chooser, Invoke, LoopCall, Method, Obstacle, Spliced, Unplaced};
pub use field::add_field;

use self::assembler::Assembler;
pub(crate) use self::constants::Constants;
use self::original::{Original, Phase};
use self::probes::{Choice, ChosenCall};
use crate::code::CodeAttribute;
use crate::code::opcode::{INVOKEVIRTUAL, PUTFIELD, RETURN};
use crate::error::Result;
use crate::reader::Put;
use crate::{ClassFile, Flags, Member};

/// Adds the probes that `chooser` asks for, as calls to `probe_class` (an internal name).
///
/// It adds no field or method, so the result is fit for retransformation. Probes that a method cannot take are left
/// out and listed, and the other methods keep theirs.
pub fn splice(class: &ClassFile<'_>, probe_class: &str, chooser: &mut dyn Chooser) -> Result<Spliced> {
    let asm = Assembler::new(Constants::new(class), probe_class);
    let mut splicer = Splicer { class, asm, rewritten: Vec::new(), unplaced: Vec::new() };
    for method in class.methods()? {
        splicer.visit(&method, chooser)?;
    }
    Ok(Spliced { bytes: splicer.write(), unplaced: splicer.unplaced })
}

struct Splicer<'a> {
    class: &'a ClassFile<'a>,
    asm: Assembler<'a>,
    /// New bodies of `Code` attributes, with the bytes that each replaces.
    rewritten: Vec<(Range<usize>, Vec<u8>)>,
    unplaced: Vec<Unplaced>,
}

impl<'a> Splicer<'a> {
    fn visit(&mut self, member: &Member<'a>, chooser: &mut dyn Chooser) -> Result<()> {
        let mut method = Method { name: &member.name, descriptor: &member.descriptor, flags: member.flags, line: None };
        let Some(code) = CodeAttribute::of(member, &self.class.pool)? else {
            let obstacle = if member.flags.has(Flags::NATIVE) { Obstacle::Native } else { Obstacle::Abstract };
            self.give_up(&method, chooser.method(&method), obstacle);
            return Ok(());
        };
        let lines = code.lines()?;
        method.line = lines.at(0);
        let entry = chooser.method(&method);
        if (method.name, method.descriptor, code.bytes) == ("finalize", "()V", &[RETURN]) {
            self.give_up(&method, entry, Obstacle::Unsupported("a probe in an empty `finalize` would make it run"));
            return Ok(());
        }
        let looks_inside = chooser.looks_into(&method);
        if entry.is_some() || looks_inside {
            let original = Original::study(self.class, member, code.decode()?, lines)?;
            let calls = if looks_inside { choose_calls(&original, &method, chooser)? } else { Vec::new() };
            self.place(&original, &method, Choice { entry, calls: &calls });
        }
        Ok(())
    }

    fn place(&mut self, original: &Original<'_>, method: &Method<'_>, choice: Choice<'_>) {
        if choice.entry.is_none() && choice.calls.is_empty() {
            return;
        }
        match rewrite::rewrite(original, choice, &mut self.asm) {
            Ok(body) => self.rewritten.push((original.code.attribute.range.clone(), body)),
            Err(obstacle) if choice.calls.is_empty() => self.give_up(method, choice.entry, obstacle),
            // The method's own probe is small, and may fit alone.
            Err(obstacle) => {
                self.place(original, method, Choice { calls: &[], ..choice });
                self.give_up(method, choice.calls.iter().map(|call| call.site), obstacle);
            }
        }
    }

    fn give_up(&mut self, method: &Method<'_>, sites: impl IntoIterator<Item = u32>, obstacle: Obstacle) {
        let unplaced =
            |site| Unplaced { site, method: method.name.into(), descriptor: method.descriptor.into(), obstacle };
        self.unplaced.extend(sites.into_iter().map(unplaced));
    }

    fn write(&self) -> Option<Vec<u8>> {
        if self.rewritten.is_empty() {
            return None;
        }
        let mut out = self.asm.constants.start_of(self.class);
        let mut copied = self.class.pool_end;
        for (old, body) in &self.rewritten {
            out.extend_from_slice(&self.class.bytes[copied..old.start - size_of::<u32>()]);
            out.put_sized(body);
            copied = old.end;
        }
        out.extend_from_slice(&self.class.bytes[copied..]);
        Some(out)
    }
}

fn choose_calls(original: &Original<'_>, caller: &Method<'_>, chooser: &mut dyn Chooser) -> Result<Vec<ChosenCall>> {
    let mut calls = Vec::new();
    for (index, instruction) in original.code.instructions.iter().enumerate().filter(|(_, one)| one.names_method()) {
        let callee = original.class.pool.reference(instruction.operand())?;
        let (kind, line) = (original.invoke_kind(index, &callee), original.lines.at(instruction.pc));
        let (owner, name, descriptor) = (&*callee.owner, &*callee.name, &*callee.descriptor);
        let call = CallSite { caller, kind, owner, name, descriptor, line, in_loop: original.loop_call(index) };
        calls.extend(chooser.call(&call).map(|site| ChosenCall { index, kind, site }));
    }
    if chooser.minds_assignments() {
        choose_assignments(original, caller, chooser, &mut calls)?;
    }
    Ok(calls)
}

/// Until `super(..)` has returned, `this` may be stored into and cannot be passed to a probe.
fn choose_assignments(
    original: &Original<'_>,
    caller: &Method<'_>,
    chooser: &mut dyn Chooser,
    calls: &mut Vec<ChosenCall>,
) -> Result<()> {
    for (index, instruction) in original.code.instructions.iter().enumerate() {
        let kind = match instruction.opcode {
            _ if original.phases[index] != Phase::Initialized => continue,
            PUTFIELD => Invoke::Store,
            INVOKEVIRTUAL if original.has_this => Invoke::Aftermath,
            _ => continue,
        };
        let (member, line) = (original.class.pool.reference(instruction.operand())?, original.lines.at(instruction.pc));
        let (owner, name, descriptor) = (&*member.owner, &*member.name, &*member.descriptor);
        let site = chooser.assignment(&CallSite { caller, kind, owner, name, descriptor, line, in_loop: None });
        calls.extend(site.map(|site| ChosenCall { index, kind, site }));
    }
    Ok(())
}
