//! Gathers from a trace the classes that diagrams are read with.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::Record;
use crate::compile::simple_name;
use crate::program::Program;
use crate::types::{Outline, Survey, TypeDecl, TypeKind};

/// What a trace says of classes: the survey that its run made, and for any other name the types that it declares.
///
/// A [`Replay`](super::Replay) knows only of what comes before the first event. To check a diagram that was written
/// after the run, go through the whole trace with this first.
#[derive(Clone, Default)]
pub struct ClassesAtHand {
    survey: Survey,
    types: Vec<Arc<TypeDecl>>,
}

impl ClassesAtHand {
    pub fn note(&mut self, record: &Record) {
        match record {
            Record::Survey(survey) => self.survey.join(survey),
            Record::Type(decl) => self.types.push(decl.clone()),
            _ => {}
        }
    }

    /// Whether the run looked for every class that the program's diagrams name, so that its types add nothing.
    pub fn is_enough_for(&self, program: &Program) -> bool {
        program.class_names().is_subset(&self.survey.names)
    }

    /// Goes on with another trace, whose types are numbered afresh.
    pub(crate) fn end_trace(&mut self, program: &Program) {
        let is_wanted = |name: &str| program.class_names().contains(name) && !self.survey.names.contains(name);
        let named = |decl: &TypeDecl| {
            !matches!(decl.kind, TypeKind::Lambda | TypeKind::Proxy) && is_wanted(simple_name(&decl.name))
        };
        let mut work: Vec<_> = self.types.iter().filter(|decl| named(decl)).collect();
        while let Some(decl) = work.pop() {
            if self.survey.get(&decl.name).is_none() {
                let parents = decl.supertypes.iter().filter_map(|parent| self.types.get(parent.0 as usize));
                let supertypes: Vec<String> = parents.clone().map(|parent| parent.name.clone()).collect();
                let decl = TypeDecl { supertypes: Vec::new(), ..(**decl).clone() };
                self.survey.add(Outline { decl, supertypes, ..Outline::default() });
                work.extend(parents);
            }
        }
        self.types.clear();
    }

    /// The program as it reads with these classes.
    pub fn read(mut self, program: &Arc<Program>) -> Arc<Program> {
        self.end_trace(program);
        program.read_with(self.survey)
    }
}
