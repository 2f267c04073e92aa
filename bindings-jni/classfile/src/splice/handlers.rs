//! The new exception table, and the stubs that report an exception and throw it on.
//!
//! An exception from a probed call goes to a stub made for the handler that would have caught it. The stub borrows
//! that handler's frame, so no types are inferred, and reaches it by `athrow`, because C1 will not compile a handler
//! that is also jumped to. No probe is put inside the method's own handlers, so one that covers itself, as javac's do
//! for `synchronized`, cannot loop on a probe that overflows the stack.

use std::collections::BTreeMap;
use std::ops::Range;

use super::assembler::{Assembler, Probe};
use super::layout::Layout;
use super::original::{Original, Phase};
use super::probes::{ChosenCall, Locals};
use super::{Invoke, Obstacle};
use crate::code::opcode::{ATHROW, DUP};
use crate::code::{ANY, Handler};

/// What a stub is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stub {
    /// A probed call threw, and this handler of the method takes the exception.
    Caught { target: usize, catches: u16 },
    /// A probed call threw, and no handler of the method takes the exception.
    Uncaught(Phase),
    /// The method ends with an exception.
    Exit(Phase),
}

pub(super) struct Entry {
    pub covers: Range<usize>,
    pub target: usize,
    pub catches: u16,
}

#[derive(Default)]
pub(super) struct Handlers {
    pub table: Vec<Entry>,
    /// Where each entry of the old table is in the new.
    pub moved: Vec<usize>,
    /// The code of all stubs, which follows the body.
    pub code: Vec<u8>,
    pub stubs: BTreeMap<Stub, usize>,
}

struct Builder<'a, 'b> {
    original: &'a Original<'a>,
    layout: &'a Layout<'a>,
    locals: Locals,
    asm: &'a mut Assembler<'b>,
    handlers: Handlers,
}

impl Handlers {
    pub fn build<'a>(
        original: &'a Original<'a>,
        layout: &'a Layout<'a>,
        locals: Locals,
        calls: &[ChosenCall],
        asm: &'a mut Assembler<'_>,
    ) -> Result<Self, Obstacle> {
        let mut builder = Builder { original, layout, locals, asm, handlers: Handlers::default() };
        for call in calls.iter().filter(|call| !matches!(call.kind, Invoke::Delegation | Invoke::Aftermath)) {
            builder.cover_call(call.index)?;
        }
        builder.keep_own_handlers()?;
        if locals.token.is_some() {
            builder.cover_body()?;
        }
        Ok(builder.handlers)
    }
}

impl Builder<'_, '_> {
    fn cover_call(&mut self, index: usize) -> Result<(), Obstacle> {
        let call = self.layout.bare(index);
        for &Handler { target, catches, .. } in self.original.code.handlers_of(index) {
            self.send_to_stub(call.clone(), Stub::Caught { target, catches }, catches)?;
            if catches == ANY {
                return Ok(());
            }
        }
        self.send_to_stub(call, Stub::Uncaught(self.original.phases[index]), ANY)
    }

    /// Probed returns are left out: the method has reported its exit, and must not run on.
    fn keep_own_handlers(&mut self) -> Result<(), Obstacle> {
        let code = &self.original.code;
        let is_exit = |&index: &usize| self.locals.token.is_some() && code.instructions[index].is_return();
        let exits: Vec<usize> = (0..code.instructions.len()).filter(is_exit).collect();
        for handler in &code.handlers {
            self.handlers.moved.push(self.handlers.table.len());
            let Range { mut start, end } = handler.covers;
            let inside = exits[exits.partition_point(|&exit| exit < start)..].iter().take_while(|&&exit| exit < end);
            for &stop in inside.chain([&end]) {
                if start < stop {
                    self.send_to_handler(
                        self.layout.start(start)..self.layout.start(stop),
                        handler.target,
                        handler.catches,
                    )?;
                }
                start = stop + 1;
            }
        }
        Ok(())
    }

    /// Covers all but the returns and the `super(..)` calls, with one entry for each stretch of one phase.
    fn cover_body(&mut self) -> Result<(), Obstacle> {
        let mut stretches: Vec<(Range<usize>, Phase)> = Vec::new();
        let mut extend = |covers: Range<usize>, phase| match stretches.last_mut() {
            Some((last, last_phase)) if last.end == covers.start && *last_phase == phase => last.end = covers.end,
            _ => stretches.push((covers, phase)),
        };
        for (index, instruction) in self.original.code.instructions.iter().enumerate() {
            let (start, end) = (self.layout.start(index), self.layout.start(index + 1));
            match self.original.phases[index] {
                _ if instruction.is_return() => {}
                Phase::Delegating => {
                    extend(start..self.layout.bare(index).start, Phase::Uninitialized);
                    extend(self.layout.bare(index).end..end, Phase::Initialized);
                }
                phase => extend(start..end, phase),
            }
        }
        stretches.into_iter().try_for_each(|(covers, phase)| self.send_to_stub(covers, Stub::Exit(phase), ANY))
    }

    fn send_to_handler(&mut self, covers: Range<usize>, target: usize, catches: u16) -> Result<(), Obstacle> {
        self.add(Entry { covers, target: self.layout.start(target), catches })
    }

    fn send_to_stub(&mut self, covers: Range<usize>, stub: Stub, catches: u16) -> Result<(), Obstacle> {
        let target = match self.handlers.stubs.get(&stub) {
            Some(&pc) => pc,
            None => self.add_stub(stub)?,
        };
        self.add(Entry { covers, target, catches })
    }

    fn add(&mut self, entry: Entry) -> Result<(), Obstacle> {
        self.handlers.table.push(entry);
        if self.handlers.table.len() > u16::MAX.into() { Err(Obstacle::CodeTooLarge) } else { Ok(()) }
    }

    fn add_stub(&mut self, stub: Stub) -> Result<usize, Obstacle> {
        let token = self.locals.token.filter(|_| matches!(stub, Stub::Exit(_))).unwrap_or(self.locals.call_token);
        let code = self.asm.snippet(|asm| {
            asm.op(DUP);
            asm.probe_with(Probe::Threw, token)?;
            asm.op(ATHROW);
            Ok(())
        })?;
        let pc = self.layout.end() + self.handlers.code.len();
        self.handlers.code.extend_from_slice(&code);
        self.handlers.stubs.insert(stub, pc);
        self.cover_stub(stub, pc..pc + code.len())?;
        Ok(pc)
    }

    /// A stub is covered as if it stood at the start of its handler, so that monitors and `finally` blocks are not
    /// skipped should the probe itself throw.
    fn cover_stub(&mut self, stub: Stub, covers: Range<usize>) -> Result<(), Obstacle> {
        let phase = match stub {
            Stub::Exit(_) => return Ok(()),
            Stub::Uncaught(phase) => phase,
            Stub::Caught { target, catches } => {
                let outer = self.original.code.handlers_of(target).map(|outer| (outer.target, outer.catches));
                for (target, catches) in [(target, catches)].into_iter().chain(outer) {
                    self.send_to_handler(covers.clone(), target, catches)?;
                    if catches == ANY {
                        return Ok(());
                    }
                }
                self.original.phases[target]
            }
        };
        if self.locals.token.is_some() { self.send_to_stub(covers, Stub::Exit(phase), ANY) } else { Ok(()) }
    }
}
