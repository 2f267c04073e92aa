//! Finds the part of a query's code that a filter can copy: what only reads and computes.
//!
//! An instruction that writes, allocates, locks or throws becomes a *miss*, and so does a call that no copy can take. So
//! `int size() { if (items == null) load(); return items.size(); }` is copied, and misses until the items are loaded. A
//! method that loops, or that can only miss, is not copied at all.

use std::collections::{BTreeMap, HashMap};

use crate::code::Instruction;
use crate::code::opcode::*;

/// How many methods one filter may copy, and how deep their calls may go.
const MOST_METHODS: usize = 64;
const DEEPEST: usize = 8;
const LONGEST: usize = 1000;

/// The code that a JVM has loaded. Methods and classes go by numbers of its choosing.
pub trait Loaded {
    fn body(&mut self, method: usize) -> Option<Body>;

    /// What the instruction at `pc` refers to, if a filter may use that.
    fn operand(&mut self, method: usize, pc: usize) -> Option<Operand>;
}

/// Types as the letters of their descriptors, with `L` for every reference.
#[derive(Clone)]
pub struct Signature {
    pub result: char,
    /// The receiver is the first.
    pub parameters: String,
}

pub struct Body {
    pub signature: Signature,
    pub locals: usize,
    /// The class whose redefinition makes the copy stale.
    pub owner: usize,
    pub code: Vec<u8>,
}

pub enum Operand {
    /// Its letter, and its bits.
    Number(char, i64),
    Field(Field),
    Class(usize),
    /// A method of the agent's, which does nothing during a query.
    Probe(Signature),
    /// The method that runs for each class of receiver, or for any.
    Call(Signature, Vec<(Option<usize>, usize)>),
}

#[derive(Clone, Copy)]
pub struct Field {
    pub letter: char,
    pub offset: i64,
    /// The class of a static field.
    pub class: Option<usize>,
}

pub(super) enum Step {
    /// It needs nothing from the constant pool.
    Plain,
    With(Operand),
    Miss,
}

pub(super) struct Query {
    pub body: Body,
    /// The instructions that can be reached, by their addresses.
    pub steps: BTreeMap<usize, Step>,
}

/// The methods that a filter copies.
#[derive(Default)]
pub struct Queries {
    pub(super) copied: BTreeMap<usize, Query>,
    /// The methods that cannot be copied, and those that are being looked at, since recursion is a loop too.
    refused: Vec<usize>,
    depth: usize,
}

impl Queries {
    /// Whether the method can be copied, with those that it calls.
    pub fn add(&mut self, method: usize, loaded: &mut dyn Loaded) -> bool {
        if self.copied.contains_key(&method) {
            return true;
        } else if self.refused.contains(&method) || self.refused.len() >= MOST_METHODS || self.depth >= DEEPEST {
            return false;
        }
        self.refused.push(method);
        self.depth += 1;
        let query = self.study(method, loaded);
        self.depth -= 1;
        query.map(|query| self.copied.insert(method, query)).is_some()
    }

    fn study(&mut self, method: usize, loaded: &mut dyn Loaded) -> Option<Query> {
        let body = loaded.body(method).filter(|body| body.code.len() <= LONGEST)?;
        let (mut steps, mut returns) = (BTreeMap::new(), false);
        // A search in depth, in which an address is `true` while it is on the path. Probes may jump back without a loop.
        let (mut on_path, mut pending) = (HashMap::new(), vec![(0, false)]);
        while let Some((pc, is_done)) = pending.pop() {
            match on_path.get(&pc) {
                Some(true) if !is_done => return None,
                Some(false) => continue,
                _ => on_path.insert(pc, !is_done),
            };
            if is_done {
                continue;
            }
            pending.push((pc, true));
            let instruction = Instruction::decode(&body.code, pc).ok()?;
            let step = self.step(method, instruction, loaded);
            if !matches!(step, Step::Miss) {
                returns |= instruction.is_return();
                let next = instruction.falls_through().then_some(pc + instruction.bytes.len());
                pending.extend(instruction.targets().chain(next).map(|pc| (pc, false)));
            }
            steps.insert(pc, step);
        }
        returns.then_some(Query { body, steps })
    }

    fn step(&mut self, method: usize, instruction: Instruction<'_>, loaded: &mut dyn Loaded) -> Step {
        let operand = match instruction.opcode {
            LDC..=LDC2_W | GETSTATIC | GETFIELD | INVOKEVIRTUAL..=INVOKEINTERFACE | CHECKCAST | INSTANCEOF => {
                loaded.operand(method, instruction.pc)
            }
            IASTORE..=SASTORE | JSR | RET => None,
            ..=RETURN | ARRAYLENGTH | IFNULL | IFNONNULL | GOTO_W => return Step::Plain,
            _ => None,
        };
        match operand {
            Some(Operand::Call(signature, mut targets)) => {
                targets.retain(|&(_, target)| self.add(target, loaded));
                if targets.is_empty() { Step::Miss } else { Step::With(Operand::Call(signature, targets)) }
            }
            Some(operand) => Step::With(operand),
            None => Step::Miss,
        }
    }
}
