//! Gathers from a trace the classes that diagrams are read with.

use std::sync::Arc;

use base::names::simple_name;
use base::table::{Outline, Survey};
use base::types::{TypeDecl, TypeKind};
use compile::Program;

use crate::Record;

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

    /// Whether the run's survey has all that the program's diagrams need, so that its types add nothing. It reads
    /// the diagrams, so ask once.
    pub fn is_enough_for(&self, program: &Arc<Program>) -> bool {
        program.class_names().is_subset(&self.survey.names)
            && program.read_with(self.survey.clone()).lacking_methods().is_empty()
    }

    /// Goes on with another trace, whose types are numbered afresh.
    pub fn end_trace(&mut self, program: &Arc<Program>) {
        let types = std::mem::take(&mut self.types);
        let classes =
            || types.iter().enumerate().filter(|(_, decl)| !matches!(decl.kind, TypeKind::Lambda | TypeKind::Proxy));
        let is_wanted = |name: &str| program.class_names().contains(name) && !self.survey.names.contains(name);
        let named = classes().filter(|(_, decl)| is_wanted(simple_name(&decl.name))).map(|(id, _)| id).collect();
        self.add_outlines(named, &types);
        let read = program.read_with(self.survey.clone());
        // A type is declared after its supertypes, so one pass finds the subtypes at any depth.
        let mut is_below = Vec::with_capacity(types.len());
        for decl in &types {
            let is_inherited = decl.supertypes.iter().any(|parent| is_below.get(parent.0 as usize) == Some(&true));
            is_below.push(is_inherited || read.lacking_methods().contains(&decl.name));
        }
        self.add_outlines(classes().map(|(id, _)| id).filter(|&id| is_below[id]).collect(), &types);
    }

    /// Adds the types of these numbers, and their supertypes.
    fn add_outlines(&mut self, mut work: Vec<usize>, types: &[Arc<TypeDecl>]) {
        while let Some(decl) = work.pop().and_then(|id| types.get(id)) {
            if self.survey.get(&decl.name).is_none() {
                let parents = decl.supertypes.iter().map(|parent| parent.0 as usize);
                let supertypes: Vec<String> =
                    parents.clone().filter_map(|id| Some(types.get(id)?.name.clone())).collect();
                self.survey.add(Outline::new((**decl).clone(), supertypes));
                work.extend(parents);
            }
        }
    }

    /// The program as it reads with these classes.
    pub fn read(mut self, program: &Arc<Program>) -> Arc<Program> {
        self.end_trace(program);
        program.read_with(self.survey)
    }
}
