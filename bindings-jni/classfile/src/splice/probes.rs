//! The code that goes at a method's entry, and before and after its calls and returns.
//!
//! None of it branches, so it needs no frames. Receivers and results stay on the stack and probes get copies, since
//! HotSpot words a `NullPointerException` after the instruction that pushed the null.

use super::assembler::{Assembler, Probe};
use super::original::{Original, Phase};
use super::{Invoke, Obstacle};
use crate::code::opcode::{ACONST_NULL, DUP};
use crate::descriptor::{Descriptor, Kind};

/// The most that probes put on the stack: a copy of a new object, then a token and a `long`.
pub(super) const EXTRA_STACK: usize = 4;

/// The chooser's answers for one method.
#[derive(Clone, Copy)]
pub(super) struct Choice<'a> {
    pub entry: Option<u32>,
    pub calls: &'a [ChosenCall],
}

pub(super) struct ChosenCall {
    pub index: usize,
    pub kind: Invoke,
    pub site: u32,
}

/// The local variables that probes add, after the method's own.
#[derive(Clone, Copy)]
pub(super) struct Locals {
    /// A copy of `this`, since a method may reuse local 0.
    pub this: Option<usize>,
    /// The token of the method's own activation, if it has a callee probe.
    pub token: Option<usize>,
    /// The token of the call in progress. That call's arguments are set aside in the locals after it.
    pub call_token: usize,
}

#[derive(Clone, Default)]
pub(super) struct Insert {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

pub(super) struct Probes {
    pub locals: Locals,
    pub max_locals: usize,
    pub prologue: Vec<u8>,
    /// One for each instruction.
    pub inserts: Vec<Insert>,
}

impl Probes {
    pub fn assemble(original: &Original<'_>, choice: Choice<'_>, asm: &mut Assembler<'_>) -> Result<Self, Obstacle> {
        let locals = Locals::allot(original, choice);
        let mut probes = Probes {
            locals,
            max_locals: locals.call_token,
            prologue: asm.snippet(|asm| prologue(asm, original, locals, choice.entry))?,
            inserts: vec![Insert::default(); original.code.instructions.len()],
        };
        if let Some(token) = locals.token {
            probes.add_exits(original, token, asm)?;
        }
        for call in choice.calls {
            match call.kind {
                Invoke::Aftermath => probes.add_aftermath(call, asm)?,
                _ => probes.add_call(original, call, asm)?,
            }
            probes.add_early_exits(original, call, asm)?;
        }
        Ok(probes)
    }

    fn add_exits(&mut self, original: &Original<'_>, token: usize, asm: &mut Assembler<'_>) -> Result<(), Obstacle> {
        let this = self.locals.this;
        let with_this = |asm: &mut Assembler<'_>, probe| {
            asm.load_or_null(this);
            asm.probe_with(probe, token)
        };
        for (index, insert) in self.inserts.iter_mut().enumerate() {
            if original.phases[index] == Phase::Delegating {
                insert.before = asm.snippet(|asm| asm.probe_with(Probe::Delegating, token))?;
                insert.after = asm.snippet(|asm| with_this(asm, Probe::Delegated))?;
            } else if original.code.instructions[index].is_return() {
                insert.before = asm.snippet(|asm| match original.is_constructor {
                    true => with_this(asm, Probe::Returned(Some(Kind::Reference))),
                    false => returned(asm, original.descriptor.result, token),
                })?;
            }
        }
        Ok(())
    }

    fn add_early_exits(
        &mut self,
        original: &Original<'_>,
        test: &ChosenCall,
        asm: &mut Assembler<'_>,
    ) -> Result<(), Obstacle> {
        let exits = original.early_exits(test.index).filter(|_| test.kind != Invoke::Aftermath);
        let Some((iterator, exits)) = exits else { return Ok(()) };
        for exit in exits {
            let left = asm.snippet(|asm| {
                asm.load(Kind::Reference, iterator);
                asm.site(test.site)?;
                asm.probe(Probe::Left)
            })?;
            self.inserts[exit].before.splice(..0, left);
        }
        Ok(())
    }

    fn add_aftermath(&mut self, call: &ChosenCall, asm: &mut Assembler<'_>) -> Result<(), Obstacle> {
        let after = asm.snippet(|asm| {
            asm.load_or_null(self.locals.this);
            asm.op(DUP);
            asm.site(call.site)?;
            asm.probe(Probe::Call)?;
            asm.op(ACONST_NULL);
            asm.probe(Probe::Arg(Kind::Reference))?;
            asm.probe(Probe::Start)?;
            asm.probe(Probe::Returned(None))
        })?;
        self.inserts[call.index].after.extend(after);
        Ok(())
    }

    fn add_call(
        &mut self,
        original: &Original<'_>,
        call: &ChosenCall,
        asm: &mut Assembler<'_>,
    ) -> Result<(), Obstacle> {
        let (_, descriptor) =
            original.class.pool.raw_name_and_type(original.code.instructions[call.index].operand())?;
        let as_setter = (call.kind == Invoke::Store).then(|| [b"(", descriptor, b")V"].concat());
        let callee = Descriptor::parse(as_setter.as_deref().unwrap_or(descriptor))?;
        let token = self.locals.call_token;
        let sender = self.locals.this.filter(|_| original.phases[call.index] == Phase::Initialized);
        let before = asm.snippet(|asm| before_call(asm, call, &callee, sender, token))?;
        let after = asm.snippet(|asm| match call.kind {
            Invoke::New | Invoke::Delegation => asm.probe_with(Probe::Returned(Some(Kind::Reference)), token),
            _ => returned(asm, callee.result, token),
        })?;
        // `delegating` and `delegated` stay next to their call.
        let insert = &mut self.inserts[call.index];
        insert.before.splice(..0, before);
        insert.after.extend(after);
        self.max_locals = self.max_locals.max(token + 1 + callee.parameter_slots);
        Ok(())
    }
}

impl Locals {
    fn allot(original: &Original<'_>, choice: Choice<'_>) -> Self {
        let mut next = original.code.attribute.max_locals;
        let mut take_if = |needed: bool| {
            next += usize::from(needed);
            needed.then(|| next - 1)
        };
        let this = take_if(original.is_constructor || original.has_this && !choice.calls.is_empty());
        let token = take_if(choice.entry.is_some());
        Locals { this, token, call_token: next }
    }
}

fn prologue(
    asm: &mut Assembler<'_>,
    original: &Original<'_>,
    locals: Locals,
    site: Option<u32>,
) -> Result<(), Obstacle> {
    if let Some(this) = locals.this {
        asm.load(Kind::Reference, 0);
        asm.store(Kind::Reference, this);
    }
    let (Some(site), Some(token)) = (site, locals.token) else { return Ok(()) };
    asm.load_or_null((original.has_this && !original.is_constructor).then_some(0));
    asm.site(site)?;
    asm.probe(Probe::Enter)?;
    arguments_and_start(asm, &original.descriptor, original.has_this.into(), token)
}

fn before_call(
    asm: &mut Assembler<'_>,
    call: &ChosenCall,
    callee: &Descriptor<'_>,
    sender: Option<usize>,
    token: usize,
) -> Result<(), Obstacle> {
    let first = token + 1;
    for parameter in callee.parameters.iter().rev() {
        asm.store(parameter.kind, first + parameter.slot);
    }
    // This copy is the probe's receiver, or for a constructor the object that `returned` will get.
    if call.kind != Invoke::Static {
        asm.op(DUP);
    }
    if matches!(call.kind, Invoke::Static | Invoke::New | Invoke::Delegation) {
        asm.op(ACONST_NULL);
    }
    asm.load_or_null(sender);
    asm.site(call.site)?;
    asm.probe(Probe::Call)?;
    arguments_and_start(asm, callee, first, token)?;
    for parameter in &callee.parameters {
        asm.load(parameter.kind, first + parameter.slot);
        // In the interpreter a forgotten local would keep the argument from being collected.
        if parameter.kind == Kind::Reference {
            asm.op(ACONST_NULL);
            asm.store(Kind::Reference, first + parameter.slot);
        }
    }
    Ok(())
}

fn arguments_and_start(
    asm: &mut Assembler<'_>,
    method: &Descriptor<'_>,
    first: usize,
    token: usize,
) -> Result<(), Obstacle> {
    for parameter in &method.parameters {
        asm.load(parameter.kind, first + parameter.slot);
        asm.probe(Probe::Arg(parameter.kind))?;
    }
    asm.probe(Probe::Start)?;
    asm.store(Kind::Reference, token);
    Ok(())
}

fn returned(asm: &mut Assembler<'_>, result: Option<Kind>, token: usize) -> Result<(), Obstacle> {
    if let Some(kind) = result {
        asm.duplicate(kind);
    }
    asm.probe_with(Probe::Returned(result), token)
}
