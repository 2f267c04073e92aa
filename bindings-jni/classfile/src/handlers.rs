//! What a method does with an exception that comes out of one of its calls.

use std::collections::BTreeSet;

use crate::annotation;
use crate::class::{ClassFile, Member};
use crate::code::{ANY, Code, CodeAttribute};
use crate::error::Result;

/// A method's `catch` clauses. Probes move its addresses, so these go by source lines.
#[derive(Debug, Default)]
pub struct Handlers {
    /// In the order that they are tried.
    catches: Vec<Catch>,
    /// It is a TestNG test with `expectedExceptions`.
    pub expects_exception: bool,
}

#[derive(Debug)]
pub struct Catch {
    /// The internal name of the class that it takes.
    pub class: String,
    /// Every way through it ends in a `throw`, of the same exception or of another.
    pub throws: bool,
    /// Those of the calls that it covers.
    lines: BTreeSet<Option<u32>>,
}

impl Handlers {
    pub fn of(file: &ClassFile<'_>, name: &str, descriptor: &str) -> Result<Self> {
        let method = file.methods()?.into_iter().find(|it| it.name == name && it.descriptor == descriptor);
        let Some(method) = method else { return Ok(Self::default()) };
        let mut all = Self { catches: Vec::new(), expects_exception: expects_exception(&method, file)? };
        let Some(attribute) = CodeAttribute::of(&method, &file.pool)? else { return Ok(all) };
        let (lines, code) = (attribute.lines()?, attribute.decode()?);
        for handler in code.handlers.iter().filter(|handler| handler.catches != ANY) {
            let calls = code.instructions.get(handler.covers.clone()).into_iter().flatten();
            all.catches.push(Catch {
                class: file.pool.class_name(handler.catches)?.into_owned(),
                throws: !goes_on(&code, handler.target, handler.covers.start)?,
                lines: calls.filter(|it| it.names_method()).map(|call| lines.at(call.pc)).collect(),
            });
        }
        Ok(all)
    }

    pub fn is_empty(&self) -> bool {
        self.catches.is_empty()
    }

    /// Those around the calls on a line, innermost first. In a class without line numbers, that is all of them.
    pub fn around(&self, line: Option<u32>) -> impl Iterator<Item = &Catch> {
        self.catches.iter().filter(move |catch| catch.lines.contains(&line))
    }
}

/// Whether the code from the instruction `from` can return, or come round to `again`, without a `throw`.
fn goes_on(code: &Code<'_>, from: usize, again: usize) -> Result<bool> {
    let (mut seen, mut work) = (BTreeSet::from([from]), vec![from]);
    while let Some(at) = work.pop() {
        let Some(instruction) = code.instructions.get(at) else { continue };
        if instruction.is_return() || at == again {
            return Ok(true);
        }
        let mut next = instruction.targets().map(|pc| code.index_at(pc)).collect::<Result<Vec<_>>>()?;
        next.extend(instruction.falls_through().then_some(at + 1));
        work.extend(next.into_iter().filter(|&next| seen.insert(next)));
    }
    Ok(false)
}

fn expects_exception(method: &Member<'_>, file: &ClassFile<'_>) -> Result<bool> {
    let Some(mut reader) = method.attributes.reader("RuntimeVisibleAnnotations") else { return Ok(false) };
    let names = reader.list(annotation::element_names)?;
    Ok(names.into_iter().flatten().any(|name| file.pool.raw_text(name).is_ok_and(|it| it == b"expectedExceptions")))
}
