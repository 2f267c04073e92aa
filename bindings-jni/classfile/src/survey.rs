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
        let names = program.class_names();
        if names.is_empty() {
            return program.clone();
        }
        let mut survey = Survey::of(names.clone());
        for class in self.classes(|name| names.contains(name.rsplit('$').next().unwrap_or(name))) {
            self.add_outline(&class, true, &mut survey);
        }
        let program = program.read_with(survey.clone());
        for class in self.subtypes(program.lacking_methods()) {
            self.add_outline(&class, false, &mut survey);
        }
        program.read_with(survey)
    }

    /// Adds a class and its supertypes. One that `is_named` by a diagram must be one that a diagram can mean.
    fn add_outline(&self, class: &str, is_named: bool, survey: &mut Survey) {
        let mut work = vec![(class.to_owned(), is_named)];
        while let Some((class, is_named)) = work.pop() {
            let is_new = survey.get(&class.replace('/', ".")).is_none();
            let Some(found) = is_new.then(|| self.find(&class).ok().flatten()).flatten() else { continue };
            // A folder on the path may hold other class folders, whose classes are not what their paths say.
            let Some(file) = ClassFile::parse(&found.bytes).ok().filter(|file| file.name == class) else { continue };
            if is_named && !may_be_drawn(&file, found.origin) {
                continue;
            }
            if let Ok(outline) = outline(&file, found.origin, self) {
                survey.add(outline);
                work.extend(supertypes(&file).map(|parent| (parent.to_owned(), false)));
            }
        }
    }

    /// The subtypes of the types, among the program's own classes and those in the same jar as one of the types.
    /// Opening every class of every library would take seconds.
    fn subtypes(&self, types: &BTreeSet<String>) -> Vec<String> {
        let mut found: Vec<String> = types.iter().map(|name| name.replace('.', "/")).collect();
        let mut children = HashMap::<String, Vec<String>>::new();
        for class in if found.is_empty() { Vec::new() } else { self.neighbours(&found) } {
            let bytes = self.find(&class).ok().flatten().map(|found| found.bytes).unwrap_or_default();
            for parent in ClassFile::parse(&bytes).iter().flat_map(supertypes) {
                children.entry(parent.to_owned()).or_default().push(class.clone());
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
