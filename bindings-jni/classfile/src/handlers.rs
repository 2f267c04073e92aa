//! What a method does with an exception that comes out of one of its calls.

use std::collections::BTreeSet;

use crate::annotation;
use crate::class::{ClassFile, Member};
use crate::code::opcode::{ALOAD, ALOAD_0, ALOAD_3, ASTORE, ASTORE_0, ASTORE_3, ATHROW};
use crate::code::{ANY, Code, CodeAttribute};
use crate::error::Result;
use crate::pool::Reference;

const FRAMEWORKS: [&str; 4] = ["junit/framework/", "org/junit/", "org/assertj/", "org/testng/"];

/// A method's `catch` clauses. Probes move its addresses, so these go by source lines.
#[derive(Debug, Default)]
pub struct Handlers {
    /// In the order that they are tried.
    catches: Vec<Catch>,
    /// It is a TestNG test with `expectedExceptions`.
    pub expects_exception: bool,
    /// It calls a test framework's assertions, so it is a test's code whichever class it is in.
    pub asserts: bool,
}

#[derive(Debug)]
pub struct Catch {
    /// The internal name of the class that it takes.
    pub class: String,
    /// Every way through it ends in a `throw`, of the same exception or of another, or some way passes this one on.
    pub throws: bool,
    /// Those of the calls that it covers.
    lines: BTreeSet<Option<u32>>,
}

impl Handlers {
    /// `lineage` is the method's class, and then its supertypes.
    pub fn of(lineage: &[ClassFile<'_>], name: &str, descriptor: &str) -> Result<Self> {
        let Some(file) = lineage.first() else { return Ok(Self::default()) };
        let method = file.methods()?.into_iter().find(|it| it.name == name && it.descriptor == descriptor);
        let Some(method) = method else { return Ok(Self::default()) };
        let mut all = Self { expects_exception: expects_exception(&method, file)?, ..Self::default() };
        let Some(attribute) = CodeAttribute::of(&method, &file.pool)? else { return Ok(all) };
        let (lines, code) = (attribute.lines()?, attribute.decode()?);
        let calls = code.instructions.iter().filter(|it| it.names_method());
        all.asserts = calls.filter_map(|call| file.pool.reference(call.operand()).ok()).any(|it| is_assertion(&it));
        for handler in code.handlers.iter().filter(|handler| handler.catches != ANY) {
            let calls = code.instructions.get(handler.covers.clone()).into_iter().flatten();
            let reached = reachable(&code, handler.target)?;
            let goes_on = |&at: &usize| at == handler.covers.start || code.instructions[at].is_return();
            all.catches.push(Catch {
                class: file.pool.class_name(handler.catches)?.into_owned(),
                throws: !reached.iter().any(goes_on) || passes_on(&code, reached.range(handler.target..), lineage)?,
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

/// The instructions that can follow the one at `from` without an exception, and that one.
fn reachable(code: &Code<'_>, from: usize) -> Result<BTreeSet<usize>> {
    let (mut seen, mut work) = (BTreeSet::new(), vec![from]);
    while let Some(at) = work.pop() {
        let Some(instruction) = code.instructions.get(at).filter(|_| seen.insert(at)) else { continue };
        for target in instruction.targets() {
            work.push(code.index_at(target)?);
        }
        work.extend(instruction.falls_through().then_some(at + 1));
    }
    Ok(seen)
}

/// Whether a handler keeps its exception to throw it later, or gives it to a method that throws, as in
/// `catch (IOException e) { handle(e); return -1; }`.
fn passes_on<'a>(code: &Code<'_>, path: impl Iterator<Item = &'a usize>, lineage: &[ClassFile<'_>]) -> Result<bool> {
    let (mut holders, mut is_on_top) = (BTreeSet::new(), true);
    for instruction in path.map(|&at| code.instructions[at]) {
        let local = |first: u8| usize::from(instruction.opcode - first);
        let stored = match instruction.opcode {
            ASTORE => Some(instruction.local()),
            ASTORE_0..=ASTORE_3 => Some(local(ASTORE_0)),
            _ => None,
        };
        match stored {
            Some(local) if is_on_top => _ = holders.insert(local),
            Some(local) => _ = holders.remove(&local),
            None if is_on_top && instruction.opcode == ATHROW => return Ok(true),
            None if is_on_top && instruction.names_method() && may_throw(instruction.operand(), lineage)? => {
                return Ok(true);
            }
            None => {}
        }
        is_on_top = match instruction.opcode {
            ALOAD => holders.contains(&instruction.local()),
            ALOAD_0..=ALOAD_3 => holders.contains(&local(ALOAD_0)),
            _ => false,
        };
    }
    Ok(false)
}

/// Whether a method that the first class calls is its own or inherited, and declares an exception or has a `throw`.
fn may_throw(constant: u16, lineage: &[ClassFile<'_>]) -> Result<bool> {
    let callee = lineage[0].pool.reference(constant)?;
    for file in lineage.iter().skip_while(|file| file.name != callee.owner) {
        let methods = file.methods()?;
        let Some(method) = methods.iter().find(|it| it.name == callee.name && it.descriptor == callee.descriptor)
        else {
            continue;
        };
        let code = CodeAttribute::of(method, &file.pool)?.map(CodeAttribute::decode).transpose()?;
        let has_throw = code.is_some_and(|code| code.instructions.iter().any(|it| it.opcode == ATHROW));
        return Ok(has_throw || method.attributes.reader("Exceptions").is_some());
    }
    Ok(false)
}

fn is_assertion(callee: &Reference<'_>) -> bool {
    FRAMEWORKS.iter().any(|package| callee.owner.starts_with(package))
        && (callee.name.starts_with("assert") || callee.name == "fail")
}

fn expects_exception(method: &Member<'_>, file: &ClassFile<'_>) -> Result<bool> {
    let Some(mut reader) = method.attributes.reader("RuntimeVisibleAnnotations") else { return Ok(false) };
    let names = reader.list(annotation::element_names)?;
    Ok(names.into_iter().flatten().any(|name| file.pool.raw_text(name).is_ok_and(|it| it == b"expectedExceptions")))
}
