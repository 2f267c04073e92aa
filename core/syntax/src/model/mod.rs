//! One tree for each kind of spec, whatever format it came from.
//!
//! A model holds what was drawn. Labels, guards and notes stay text here, so that their notation is read in one place,
//! `compile`, for every format.

pub mod activity;
pub mod contract;
pub mod sequence;
pub mod state;

use base::source::{Span, Text};

use crate::call::after_word;

#[derive(Clone, Debug)]
pub struct Diagram {
    /// The name that the format gives it, or else the file's stem. A `name` directive overrides it.
    pub name: String,
    /// The diagram's first line.
    pub span: Span,
    /// What follows `seqwatch:` in each directive.
    pub directives: Vec<Text>,
    pub body: Body,
}

impl Diagram {
    /// What follows the keyword in the first directive that has it.
    pub fn directive(&self, keyword: &str) -> Option<Text> {
        self.directives.iter().find_map(|text| after_word(&text.trim(), keyword))
    }
}

#[derive(Clone, Debug)]
pub enum Body {
    Sequence(sequence::Interaction),
    State(state::Machine),
    Activity(activity::Activity),
}

/// Everything that the readers found.
#[derive(Clone, Debug, Default)]
pub struct Models {
    pub diagrams: Vec<Diagram>,
    pub contracts: Vec<contract::Contract>,
    /// The OCL documents that have been read.
    pub ocl_documents: Vec<Span>,
}
