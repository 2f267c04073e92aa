//! What has to be known about a method before probes go in.

use crate::code::flow::{self, Marks, Subject};
use crate::code::frames::{Frame, Frames, Type};
use crate::code::opcode::{INVOKEINTERFACE, INVOKESTATIC, INVOKEVIRTUAL};
use crate::code::{Code, Lines};
use crate::descriptor::Descriptor;
use crate::error::Result;
use crate::pool::Reference;
use crate::{ClassFile, Flags, Invoke, Member};

/// Where an instruction stands in the construction of `this`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    /// In a constructor, before `super(..)` or `this(..)`.
    Uninitialized,
    /// That call itself.
    Delegating,
    /// After it, or in any other method.
    Initialized,
}

pub(super) struct Original<'a> {
    pub class: &'a ClassFile<'a>,
    pub code: Code<'a>,
    pub lines: Lines,
    pub descriptor: Descriptor<'a>,
    pub has_this: bool,
    pub is_constructor: bool,
    pub frames: Option<Frames<'a>>,
    /// One for each instruction.
    pub phases: Vec<Phase>,
}

impl<'a> Original<'a> {
    pub fn study(class: &'a ClassFile<'a>, method: &Member<'a>, code: Code<'a>, lines: Lines) -> Result<Self> {
        let descriptor = Descriptor::parse(class.pool.raw_text(method.descriptor_index)?)?;
        // Before Java 7 a class initialiser did not have to say that it is static.
        let has_this = !method.flags.has(Flags::STATIC) && method.name != "<clinit>";
        let is_constructor = has_this && method.name == "<init>";
        let delegates = is_constructor && class.super_name.is_some();
        let this = has_this.then_some(if delegates { Type::UninitializedThis } else { Type::Class(class.this_class) });
        let initial = this.into_iter().chain(descriptor.parameters.iter().map(Type::of)).collect();
        let frames = match Frames::read(&code, class.major_version, initial) {
            // For Java 6 alone, the JVM falls back on type inference when frames are wrong.
            Err(_) if class.major_version == 50 => None,
            frames => frames?,
        };
        let phases = vec![Phase::Initialized; code.instructions.len()];
        let mut original = Original { class, code, lines, descriptor, has_this, is_constructor, frames, phases };
        if delegates {
            original.find_delegations()?;
        }
        Ok(original)
    }

    pub fn invoke_kind(&self, index: usize, callee: &Reference<'_>) -> Invoke {
        match self.code.instructions[index].opcode {
            INVOKEVIRTUAL => Invoke::Virtual,
            INVOKEINTERFACE => Invoke::Interface,
            INVOKESTATIC => Invoke::Static,
            _ if self.phases[index] == Phase::Delegating => Invoke::Delegation,
            _ if callee.name == "<init>" => Invoke::New,
            _ if callee.owner == self.class.name => Invoke::Private,
            _ => Invoke::Super,
        }
    }

    fn find_delegations(&mut self) -> Result<()> {
        let mut entries = vec![(0, Marks { stack: Vec::new(), locals: vec![0] })];
        // The verifier checks dead code too, going by its frames.
        let frames = self.frames.iter().flat_map(|frames| &frames.explicit);
        let early = frames.filter(|(_, frame)| frame.locals.contains(&Type::UninitializedThis));
        entries.extend(early.map(|(index, frame)| (*index, marks_of(frame))));
        let pool = &self.class.pool;
        let reached = flow::follow(Subject::UninitializedThis, &self.code, pool, entries)?;
        for (index, marks) in reached.iter().enumerate() {
            if let Some(marks) = marks {
                let delegates = marks.is_initialized_by(&self.code.instructions[index], pool)?;
                self.phases[index] = if delegates { Phase::Delegating } else { Phase::Uninitialized };
            }
        }
        Ok(())
    }
}

fn marks_of(frame: &Frame<'_>) -> Marks {
    let slots =
        |types: &[Type<'_>]| -> Vec<bool> { Type::by_slot(types).map(|one| one == Type::UninitializedThis).collect() };
    let locals = slots(&frame.locals).into_iter().enumerate().filter_map(|(local, marked)| marked.then_some(local));
    Marks { stack: slots(&frame.stack), locals: locals.collect() }
}
