//! Finds the loops whose iterator no other code ever gets, as in every `for (x : xs)` that javac compiles.

use std::ops::Range;

use super::LoopCall;
use super::original::Original;
use crate::code::Instruction;
use crate::code::frames::Type;
use crate::code::opcode::{
    ALOAD, ALOAD_0, ALOAD_3, ASTORE, ASTORE_0, ASTORE_3, GOTO, IFEQ, INVOKEINTERFACE, ISTORE, ISTORE_0,
};
use crate::descriptor::Kind;

/// From `iterator()`, past the store and the load of its result, to `hasNext()`.
const TO_TEST: usize = 3;

struct Loop {
    /// Where it keeps its iterator.
    local: usize,
    body: Range<usize>,
}

impl Original<'_> {
    /// What the invoke instruction at this index is to such a loop.
    pub fn loop_call(&self, index: usize) -> Option<LoopCall> {
        if self.opens_loop(index).is_some() {
            return Some(LoopCall::Opens);
        }
        self.opens_loop(index.checked_sub(TO_TEST)?).map(|_| LoopCall::Tests)
    }

    /// For the call that tests such a loop: the iterator's local, and each `return` or `goto` that leaves the loop early.
    pub fn early_exits(&self, test: usize) -> Option<(usize, Vec<usize>)> {
        let Loop { local, body } = self.opens_loop(test.checked_sub(TO_TEST)?)?;
        let (mut exits, mut has_iterator) = (Vec::new(), true);
        for index in body.clone() {
            // The jump that ends a loop may also pass over an `else`, where the local is something else.
            if let Ok(frame) = self.frames.as_ref()?.at(index) {
                has_iterator &= Type::by_slot(&frame.locals).nth(local).is_some_and(|ty| self.is_iterator(ty));
            }
            let instruction = &self.code.instructions[index];
            has_iterator &= !overwrites(instruction, local);
            let target = instruction.target().filter(|_| instruction.opcode == GOTO);
            let jumps_out = target.and_then(|pc| self.code.index_at(pc).ok()).is_some_and(|to| !body.contains(&to));
            if has_iterator && (instruction.is_return() || jumps_out) {
                exits.push(index);
            }
        }
        Some((local, exits))
    }

    fn is_iterator(&self, ty: Type<'_>) -> bool {
        matches!(ty, Type::Class(class) if self.class.pool.class_name(class).is_ok_and(|it| it == "java/util/Iterator"))
    }

    /// The loop may use its local only to call the iterator, and must lose it on every way out.
    fn opens_loop(&self, index: usize) -> Option<Loop> {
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
        (is_kept && body.contains(&(index + 4)) && self.is_lost_outside(local, &body)?).then_some(Loop { local, body })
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

fn overwrites(instruction: &Instruction<'_>, local: usize) -> bool {
    let (kind, first) = match instruction.opcode {
        long @ ISTORE..=ASTORE => (long - ISTORE, instruction.local()),
        short @ ISTORE_0..=ASTORE_3 => ((short - ISTORE_0) / 4, usize::from((short - ISTORE_0) % 4)),
        _ => return false,
    };
    let is_wide = kind == Kind::Long as u8 || kind == Kind::Double as u8;
    first == local || is_wide && first + 1 == local
}
