//! Finds the methods that store into a field of an object that they did not just create, themselves or through other
//! methods of their class. Calling one of the JDK's mutators on a field counts as a store.

use std::collections::{HashMap, HashSet};

use seqwatch_core::{Java, Platform};

use crate::class::Body;
use crate::code::flow::{self, Marks, Subject};
use crate::code::opcode::{INVOKESTATIC, NEW, PUTFIELD, PUTSTATIC};
use crate::code::{Code, CodeAttribute, Instruction};
use crate::error::Result;
use crate::pool::Pool;
use crate::{ClassFile, Flags};

/// For each method in turn, whether it writes.
pub(super) fn writers(class: &ClassFile<'_>, body: &Body<'_>) -> Result<Vec<bool>> {
    let methods = body.methods.iter().enumerate();
    let own: HashMap<(&str, &str), usize> = methods.map(|(nth, one)| ((&*one.name, &*one.descriptor), nth)).collect();
    // Coverage tools and some compilers fill caches of their own from any method.
    let synthetic = body.fields.iter().filter(|field| field.flags.has(Flags::SYNTHETIC));
    let caches: HashSet<&str> = synthetic.map(|field| &*field.name).collect();

    let mut callers = vec![Vec::new(); body.methods.len()];
    let mut found = Vec::new();
    for (nth, method) in body.methods.iter().enumerate() {
        let Some(code) = CodeAttribute::of(method, &class.pool)?.filter(|_| !method.name.starts_with('<')) else {
            continue;
        };
        let code = code.decode()?;
        found.extend(mutates_a_field(&code, &class.pool)?.then_some(nth));
        for instruction in stores_and_calls_on_old_objects(&code, &class.pool)? {
            let member = class.pool.reference(instruction.operand())?;
            let is_own = member.owner == class.name;
            if !instruction.names_method() {
                found.extend((!is_own || !caches.contains(&*member.name)).then_some(nth));
            } else if let Some(&callee) = own.get(&(&*member.name, &*member.descriptor)).filter(|_| is_own) {
                callers[callee].push(nth);
            }
        }
    }
    let mut writes = vec![false; body.methods.len()];
    while let Some(writer) = found.pop() {
        writes[writer] = true;
        found.append(&mut callers[writer]);
    }
    Ok(writes)
}

/// A loop's own iterator, or a list that the method builds, is not in a field.
fn mutates_a_field(code: &Code<'_>, pool: &Pool<'_>) -> Result<bool> {
    let mut marks = None;
    let calls = code.instructions.iter().enumerate().filter(|(_, it)| it.names_method() && it.opcode != INVOKESTATIC);
    for (index, call) in calls {
        let member = pool.reference(call.operand())?;
        if member.owner.starts_with("java/") && Java.is_mutator(&member.owner.replace('/', "."), &member.name) {
            let marks = marks.get_or_insert_with(|| follow(Subject::FieldValues, code, pool));
            if let Some(Some(marks)) = marks.get(index)
                && marks.has_receiver_of(call, pool)?
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Where the flow cannot be followed, nothing is marked.
fn follow(subject: Subject, code: &Code<'_>, pool: &Pool<'_>) -> Vec<Option<Marks>> {
    flow::follow(subject, code, pool, vec![(0, Marks::default())]).unwrap_or_default()
}

fn stores_and_calls_on_old_objects<'a>(code: &Code<'a>, pool: &Pool<'_>) -> Result<Vec<Instruction<'a>>> {
    let marks = match code.instructions.iter().any(|instruction| instruction.opcode == NEW) {
        true => follow(Subject::NewObjects, code, pool),
        false => Vec::new(),
    };
    let mut kept = Vec::new();
    for (index, instruction) in code.instructions.iter().enumerate() {
        let keep = match (instruction.opcode, marks.get(index)) {
            (PUTSTATIC | INVOKESTATIC, _) => true,
            _ if instruction.opcode != PUTFIELD && !instruction.names_method() => false,
            (_, Some(Some(marks))) => !marks.has_receiver_of(instruction, pool)?,
            _ => true,
        };
        kept.extend(keep.then_some(*instruction));
    }
    Ok(kept)
}
