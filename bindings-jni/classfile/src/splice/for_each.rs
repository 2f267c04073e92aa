//! Finds the loops whose iterator no other code ever gets, as in every `for (x : xs)` that javac compiles.

use std::ops::Range;

use super::LoopCall;
use super::original::Original;
use crate::code::Instruction;
use crate::code::frames::Type;
use crate::code::opcode::{ALOAD, ALOAD_0, ALOAD_3, ASTORE, ASTORE_0, ASTORE_3, IFEQ, INVOKEINTERFACE};

/// From `iterator()`, past the store and the load of its result, to `hasNext()`.
const TO_TEST: usize = 3;

impl Original<'_> {
    /// What the invoke instruction at this index is to such a loop.
    pub fn loop_call(&self, index: usize) -> Option<LoopCall> {
        if self.opens_loop(index).is_some() {
            return Some(LoopCall::Opens);
        }
        self.opens_loop(index.checked_sub(TO_TEST)?).map(|()| LoopCall::Tests)
    }

    /// The loop may use its local only to call the iterator, and must lose it on every way out.
    fn opens_loop(&self, index: usize) -> Option<()> {
        let all = &self.code.instructions;
        let [open, store, load, test, branch, ..] = all.get(index..)? else { return None };
        let local = stored(store).filter(|&local| loaded(load) == Some(local) && branch.opcode == IFEQ)?;
        if self.callee(open)? != (b"iterator", b"()Ljava/util/Iterator;") || self.callee(test)? != (b"hasNext", b"()Z")
        {
            return None;
        }
        let body = index + 2..self.code.index_at(branch.target()?).ok()?;
        let mut uses = all.get(body.clone())?.windows(2).filter(|pair| loaded(&pair[0]) == Some(local));
        let is_kept = loaded(&all[body.end - 1]) != Some(local) && uses.all(|pair| self.is_iterator_call(&pair[1]));
        (is_kept && body.contains(&(index + 4)) && self.is_lost_outside(local, &body)?).then_some(())
    }

    fn callee(&self, instruction: &Instruction<'_>) -> Option<(&[u8], &[u8])> {
        instruction.names_method().then(|| self.class.pool.raw_name_and_type(instruction.operand()).ok())?
    }

    fn is_iterator_call(&self, instruction: &Instruction<'_>) -> bool {
        let calls: [(&[u8], &[u8]); 3] =
            [(b"hasNext", b"()Z"), (b"next", b"()Ljava/lang/Object;"), (b"remove", b"()V")];
        instruction.opcode == INVOKEINTERFACE && self.callee(instruction).is_some_and(|callee| calls.contains(&callee))
    }

    /// The verifier lets no code read a local that its frame lacks.
    fn is_lost_outside(&self, local: usize, body: &Range<usize>) -> Option<bool> {
        let jumps = self.code.instructions[body.clone()].iter().flat_map(Instruction::targets);
        let handlers = self.code.handlers.iter().filter(|it| it.covers.start < body.end && body.start < it.covers.end);
        for exit in jumps.map(|pc| self.code.index_at(pc).ok()).chain(handlers.map(|handler| Some(handler.target))) {
            if !body.contains(&exit?) {
                let locals = &self.frames.as_ref()?.at(exit?).ok()?.locals;
                if Type::by_slot(locals).nth(local).is_some_and(|kept| kept != Type::Top) {
                    return Some(false);
                }
            }
        }
        Some(true)
    }
}

fn loaded(instruction: &Instruction<'_>) -> Option<usize> {
    match instruction.opcode {
        ALOAD => Some(instruction.local()),
        short @ ALOAD_0..=ALOAD_3 => Some((short - ALOAD_0).into()),
        _ => None,
    }
}

fn stored(instruction: &Instruction<'_>) -> Option<usize> {
    match instruction.opcode {
        ASTORE => Some(instruction.local()),
        short @ ASTORE_0..=ASTORE_3 => Some((short - ASTORE_0).into()),
        _ => None,
    }
}
