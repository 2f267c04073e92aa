//! Finds the methods that store into a field of an object that they did not just create, themselves or through other
//! methods of their class.

use std::collections::{HashMap, HashSet};

use crate::class::Body;
use crate::code::flow::{self, Marks, Subject};
use crate::code::opcode::{INVOKESTATIC, NEW, PUTFIELD, PUTSTATIC};
use crate::code::{CodeAttribute, Instruction};
use crate::error::Result;
use crate::{ClassFile, Flags, Member};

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
        for instruction in stores_and_calls_on_old_objects(class, method)? {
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

fn stores_and_calls_on_old_objects<'a>(class: &ClassFile<'a>, method: &Member<'a>) -> Result<Vec<Instruction<'a>>> {
    let pool = &class.pool;
    let Some(code) = CodeAttribute::of(method, pool)?.filter(|_| !method.name.starts_with('<')) else {
        return Ok(Vec::new());
    };
    let code = code.decode()?;
    // Where the flow cannot be followed, no object counts as new.
    let marks = match code.instructions.iter().any(|instruction| instruction.opcode == NEW) {
        true => flow::follow(Subject::NewObjects, &code, pool, vec![(0, Marks::default())]).unwrap_or_default(),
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
