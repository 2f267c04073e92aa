//! Writes the new `StackMapTable`: the old frames with the probes' locals added, and frames for relays and stubs.

use super::Obstacle;
use super::constants::Constants;
use super::handlers::{Handlers, Stub};
use super::layout::Layout;
use super::original::{Original, Phase};
use super::probes::Locals;
use crate::Malformed;
use crate::code::ANY;
use crate::code::frames::{Frame, Frames, Type};
use crate::reader::Put;

const OBJECT: Type<'_> = Type::Named(b"java/lang/Object");
const THROWABLE: Type<'_> = Type::Named(b"java/lang/Throwable");

pub(super) struct StackMap<'a> {
    original: &'a Original<'a>,
    layout: &'a Layout<'a>,
    locals: Locals,
    /// The frames so far, by new address.
    frames: Vec<(usize, Frame<'a>)>,
}

impl<'a> StackMap<'a> {
    pub fn new(original: &'a Original<'a>, layout: &'a Layout<'a>, locals: Locals) -> Self {
        StackMap { original, layout, locals, frames: Vec::new() }
    }

    /// The attribute's body, or `None` if the method needs no frames.
    pub fn write(mut self, handlers: &Handlers, constants: &mut Constants) -> Result<Option<Vec<u8>>, Obstacle> {
        let Some(old) = &self.original.frames else { return Ok(None) };
        for (index, frame) in &old.explicit {
            self.copy(self.layout.start(*index), frame)?;
        }
        self.add_relays(old)?;
        for (&stub, &pc) in &handlers.stubs {
            self.add_stub(old, stub, pc)?;
        }
        self.frames.sort_by_key(|&(pc, _)| pc);
        (!self.frames.is_empty()).then(|| self.encode(old, constants)).transpose()
    }

    fn add_relays(&mut self, old: &Frames<'a>) -> Result<(), Obstacle> {
        let layout = self.layout;
        for relay in layout.head_relays() {
            let frame = old.at(relay.target)?;
            // The way to such a relay is a backward branch, which HotSpot forbids to uninitialised objects.
            if frame.locals.iter().chain(&frame.stack).any(|one| one.is_uninitialized()) {
                return Err(Obstacle::Unsupported("with probes a branch inside a constructor call would pass 32 KB"));
            }
            self.copy(relay.pc, frame)?;
        }
        if layout.head_relays().next().is_some() && old.at(0).is_err() {
            self.copy(layout.start(0), &old.initial)?;
        }
        layout.tail_relays().try_for_each(|relay| self.copy(relay.pc, old.at(relay.target)?))
    }

    fn add_stub(&mut self, old: &Frames<'a>, stub: Stub, pc: usize) -> Result<(), Obstacle> {
        let (own, phase, catches) = match stub {
            Stub::Caught { target, catches } => (&*old.at(target)?.locals, self.original.phases[target], catches),
            Stub::Uncaught(phase) | Stub::Exit(phase) => (&[][..], phase, ANY),
        };
        let mut locals = self.extended(own, phase == Phase::Initialized)?;
        if !matches!(stub, Stub::Exit(_)) {
            locals.push(OBJECT);
        }
        let stack = vec![if catches == ANY { THROWABLE } else { Type::Class(catches) }];
        self.frames.push((pc, Frame { locals: locals.into(), stack }));
        Ok(())
    }

    fn copy(&mut self, pc: usize, frame: &Frame<'a>) -> Result<(), Obstacle> {
        let locals = self.extended(&frame.locals, !frame.locals.contains(&Type::UninitializedThis))?;
        self.frames.push((pc, Frame { locals: locals.into(), stack: frame.stack.clone() }));
        Ok(())
    }

    fn extended(&self, own: &[Type<'a>], is_initialized: bool) -> Result<Vec<Type<'a>>, Malformed> {
        let unused = self.original.code.attribute.max_locals.checked_sub(own.iter().map(|one| one.slots()).sum());
        let mut locals = own.to_vec();
        locals.resize(own.len() + unused.ok_or(Malformed("a frame has more locals than its method"))?, Type::Top);
        locals.extend(self.locals.this.map(|_| if is_initialized { OBJECT } else { Type::UninitializedThis }));
        locals.extend(self.locals.token.map(|_| OBJECT));
        Ok(locals)
    }

    fn encode(&self, old: &Frames<'a>, constants: &mut Constants) -> Result<Vec<u8>, Obstacle> {
        const SAME_WITH_ONE_ITEM: u8 = 247;
        const SAME: u8 = 251;
        const FULL: u8 = 255;
        let mut out = Vec::new();
        out.put_u16(self.frames.len() as u16);
        let (mut previous, mut next_pc) = (&old.initial.locals, 0);
        for (pc, frame) in &self.frames {
            let form = match frame.stack.len() {
                0 if frame.locals == *previous => SAME,
                1 if frame.locals == *previous => SAME_WITH_ONE_ITEM,
                _ => FULL,
            };
            out.push(form);
            out.put_u16((pc - next_pc) as u16);
            if form == FULL {
                out.put_u16(frame.locals.len() as u16);
                self.encode_types(&frame.locals, constants, &mut out)?;
                out.put_u16(frame.stack.len() as u16);
            }
            self.encode_types(&frame.stack, constants, &mut out)?;
            (previous, next_pc) = (&frame.locals, pc + 1);
        }
        Ok(out)
    }

    fn encode_types(&self, types: &[Type<'_>], constants: &mut Constants, out: &mut Vec<u8>) -> Result<(), Obstacle> {
        for &one in types {
            let (tag, operand) = match one {
                Type::Top => (0, None),
                Type::Int => (1, None),
                Type::Float => (2, None),
                Type::Double => (3, None),
                Type::Long => (4, None),
                Type::Null => (5, None),
                Type::UninitializedThis => (6, None),
                Type::Class(class) => (7, Some(class)),
                Type::Named(name) => (7, Some(constants.class(name)?)),
                Type::Uninitialized(new) => (8, Some(self.layout.bare(new).start as u16)),
            };
            out.push(tag);
            operand.into_iter().for_each(|operand| out.put_u16(operand));
        }
        Ok(())
    }
}
