//! Says of a class what the reading of a diagram needs to know: its methods, and a few facts about their code.

use std::collections::{BTreeSet, HashMap};

use seqwatch_core::{Origin, Outline};

use crate::code::opcode::{IASTORE, INVOKEDYNAMIC, INVOKESPECIAL, NEW, PUTFIELD, PUTSTATIC, SASTORE};
use crate::code::{CodeAttribute, Instruction};
use crate::error::Result;
use crate::{ClassFile, ClassPath, describe};

pub(crate) fn outline(file: &ClassFile<'_>, origin: Origin, path: &ClassPath) -> Result<Outline> {
    let mut outline = Outline::default();
    outline.decl = describe(file)?;
    // Reading a diagram needs no fields or descriptors, and a trace holds every outline.
    (outline.decl.origin, outline.decl.fields) = (origin, Vec::new());
    outline.decl.methods.retain(|method| !method.is_synthetic);
    outline.decl.methods.iter_mut().for_each(|method| method.descriptor.clear());
    outline.supertypes = supertypes(file).map(|parent| parent.replace('/', ".")).collect();
    if origin == Origin::Platform {
        return Ok(outline);
    }
    let called = file.pool.method_references().map(|method| method.name.into_owned());
    outline.calls = Some(called.filter(|name| name != "<init>").collect());
    let (mut acts, mut parents) = (BTreeSet::new(), Parents { path, known: HashMap::new() });
    for method in file.methods()? {
        let Some(code) = CodeAttribute::of(&method, &file.pool)? else { continue };
        let (instructions, name) = (code.decode()?.instructions, method.name.to_string());
        let mut made = BTreeSet::new();
        for instruction in instructions.iter().filter(|it| it.opcode == INVOKESPECIAL || it.opcode == NEW) {
            if instruction.opcode == NEW {
                made.insert(file.pool.class_name(instruction.operand())?.into_owned());
                continue;
            }
            let callee = file.pool.reference(instruction.operand())?;
            if callee.name == name && name != "<init>" && callee.owner != file.name {
                outline.calls_super.insert(name.clone());
            }
        }
        if origin == Origin::Program {
            outline.chooses.extend(parents.siblings(&made));
        }
        if instructions.iter().any(has_effect) { &mut acts } else { &mut outline.only_reads }.insert(name);
    }
    outline.only_reads.retain(|name| !acts.contains(name));
    Ok(outline)
}

pub(crate) fn supertypes<'a>(file: &'a ClassFile<'_>) -> impl Iterator<Item = &'a str> {
    file.super_name.iter().chain(&file.interfaces).map(|name| &**name)
}

fn has_effect(instruction: &Instruction<'_>) -> bool {
    instruction.names_method() || matches!(instruction.opcode, PUTFIELD | PUTSTATIC | INVOKEDYNAMIC | IASTORE..=SASTORE)
}

/// The direct supertypes of classes, without the JDK's: that two classes are both `Serializable` says nothing.
struct Parents<'a> {
    path: &'a ClassPath,
    known: HashMap<String, Vec<String>>,
}

impl Parents<'_> {
    /// The qualified names of those classes that have a supertype in common with another of them.
    fn siblings(&mut self, classes: &BTreeSet<String>) -> Vec<String> {
        let mut children = HashMap::<String, Vec<&String>>::new();
        for class in classes.iter().filter(|class| classes.len() > 1 && !is_of_jdk(class)) {
            let parents = self.known.entry(class.clone()).or_insert_with(|| {
                let bytes = self.path.find(class).ok().flatten().map(|found| found.bytes).unwrap_or_default();
                let file = ClassFile::parse(&bytes);
                file.iter().flat_map(supertypes).filter(|parent| !is_of_jdk(parent)).map(String::from).collect()
            });
            parents.iter().for_each(|parent| children.entry(parent.clone()).or_default().push(class));
        }
        children.into_values().filter(|all| all.len() > 1).flatten().map(|class| class.replace('/', ".")).collect()
    }
}

fn is_of_jdk(class: &str) -> bool {
    class.starts_with("java/")
}
