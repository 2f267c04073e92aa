//! Declares the assignments of the fields that hold a machine's state, or that its getter reads.

use std::collections::BTreeSet;

use seqwatch_core::MethodDecl;

use super::describe_field;
use crate::code::opcode::{ALOAD_0, GETFIELD};
use crate::code::{CodeAttribute, Instruction};
use crate::error::Result;
use crate::{ClassFile, Flags};

const HOLDER: &str = "Ljava/util/concurrent/atomic/AtomicReference;";

/// One for each of the class's fields that is among the `members`, or is read by a method among them. Its `descriptor`
/// is the field's name. It is named after a getter that only returns the field, and otherwise after the field. A field
/// that changes without a store is declared to take an atomic holder.
pub fn describe_assignments(class: &ClassFile<'_>, members: &BTreeSet<String>) -> Result<Vec<MethodDecl>> {
    let body = class.body()?;
    let is_getter = |nth: &usize| {
        let method = &body.methods[*nth];
        method.descriptor.starts_with("()") && !method.flags.has(Flags::STATIC) && members.contains(&*method.name)
    };
    let mut readers = Vec::from_iter((0..body.methods.len()).filter(is_getter));
    let (getters, mut next, mut read, mut returned) = (readers.len(), 0, BTreeSet::new(), Vec::new());
    while let Some(method) = readers.get(next).map(|&nth| &body.methods[nth]) {
        next += 1;
        let Some(code) = CodeAttribute::of(method, &class.pool)? else { continue };
        let code = code.decode()?;
        for instruction in code.instructions.iter().filter(|it| it.opcode == GETFIELD || it.names_method()) {
            let member = class.pool.reference(instruction.operand())?;
            if member.owner != class.name {
                continue;
            }
            if instruction.names_method() {
                let callee =
                    body.methods.iter().position(|it| it.name == member.name && it.descriptor == member.descriptor);
                readers.extend(callee.filter(|callee| !readers.contains(callee)));
            } else if next <= getters && only_returns_a_field(&code.instructions) {
                returned.push((member.name, &method.name));
            } else {
                read.insert(member.name);
            }
        }
    }
    let mut assignments = Vec::new();
    for field in body.fields.iter().filter(|it| !it.flags.has(Flags::STATIC) && !it.flags.has(Flags::SYNTHETIC)) {
        let getter = returned.iter().find(|(name, _)| *name == field.name).map(|&(_, getter)| getter);
        let own = Some(&field.name).filter(|name| members.contains(&***name));
        if let Some(name) = own.or(getter).or(read.get(&field.name)) {
            let descriptor = if has_handle(class, &field.name) { HOLDER } else { &field.descriptor };
            let mut decl = MethodDecl::assignment(name, describe_field(&field.name, descriptor, field.flags)?.ty);
            decl.descriptor = field.name.to_string();
            assignments.push(decl);
        }
    }
    Ok(assignments)
}

/// Whether the class makes a `VarHandle` or a field updater, and has the field's name to make it with.
fn has_handle(class: &ClassFile<'_>, field: &str) -> bool {
    let makes_one =
        |owner: &str, name: &str| name == "findVarHandle" || (name == "newUpdater" && owner.starts_with("java/"));
    class.refers_to_method(makes_one) && class.pool.has_string(field)
}

fn only_returns_a_field(code: &[Instruction<'_>]) -> bool {
    matches!(code, [this, read, end] if this.opcode == ALOAD_0 && read.opcode == GETFIELD && end.is_return())
}
