//! Reads a program's diagrams with the classes of a class path at hand.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use seqwatch_core::{Origin, Program, Survey};

use crate::outline::{outline, supertypes};
use crate::{ClassFile, ClassPath, Flags};

impl ClassPath {
    /// The program as it reads with these classes. A class that cannot be read counts as missing: whoever loads it
    /// will say why.
    pub fn read(&self, program: &Arc<Program>) -> Arc<Program> {
        self.read_for(program, program.class_names())
    }

    /// The same, if only the classes with these simple names are sure to be here.
    pub fn read_for(&self, program: &Arc<Program>, names: &BTreeSet<String>) -> Arc<Program> {
        if names.is_empty() {
            return program.clone();
        }
        let mut survey = Survey::of(names.clone());
        for class in self.with_simple_names(names) {
            self.add_outline(&class, true, &mut survey);
        }
        let program = program.read_with(survey.clone());
        let lacking = program.lacking_methods();
        for class in self.recall(|memory| &memory.subtypes, lacking, || self.subtypes(lacking)) {
            self.add_outline(&class, false, &mut survey);
        }
        program.read_with(survey)
    }

    /// Adds a class and its supertypes. One that `is_named` by a diagram must be one that a diagram can mean.
    fn add_outline(&self, class: &str, is_named: bool, survey: &mut Survey) {
        let mut work = vec![(class.to_owned(), is_named)];
        while let Some((class, is_named)) = work.pop() {
            if survey.get(&class.replace('/', ".")).is_some() {
                continue;
            }
            let read = || {
                let found = self.find(&class).ok()??;
                // A folder on the path may hold other class folders, whose classes are not what their paths say.
                let file = ClassFile::parse(&found.bytes).ok().filter(|file| file.name == class)?;
                (!is_named || may_be_drawn(&file, found.origin)).then(|| outline(&file, found.origin, self).ok())?
            };
            if let Some(outline) = self.recall(|memory| &memory.outlines, &(class.clone(), is_named), read) {
                work.extend(outline.supertypes.iter().map(|parent| (parent.replace('.', "/"), false)));
                survey.add(outline);
            }
        }
    }

    /// The subtypes of the types, among the program's own classes and those in the same jar as one of the types.
    /// Opening every class of every library would take seconds.
    fn subtypes(&self, types: &BTreeSet<String>) -> Vec<String> {
        let mut found: Vec<String> = types.iter().map(|name| name.replace('.', "/")).collect();
        let mut children = HashMap::<String, Vec<String>>::new();
        for class in if found.is_empty() { Vec::new() } else { self.neighbours(&found) } {
            let read = || {
                let bytes = self.find_afresh(&class).ok().flatten().map(|found| found.bytes).unwrap_or_default();
                ClassFile::parse(&bytes).iter().flat_map(supertypes).map(String::from).collect()
            };
            for parent in self.recall(|memory| &memory.supertypes, &class, read) {
                children.entry(parent).or_default().push(class.clone());
            }
        }
        let mut next = 0;
        while let Some(parent) = found.get(next) {
            found.extend(children.remove(parent).unwrap_or_default());
            next += 1;
        }
        found
    }
}

/// An annotation gets no calls, and what the JDK keeps to itself is in nobody's diagram.
fn may_be_drawn(file: &ClassFile<'_>, origin: Origin) -> bool {
    let is_internal = file.name.starts_with("sun/") || file.name.contains("/internal/");
    let is_annotation = file.interfaces.iter().any(|parent| parent == "java/lang/annotation/Annotation");
    !is_annotation && (origin != Origin::Platform || (file.flags.has(Flags::PUBLIC) && !is_internal))
}
