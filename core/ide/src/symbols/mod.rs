//! What stands at a position: for a hover, and for going there.

mod arrows;
mod labels;
mod members;
mod words;

use std::ops;
use std::sync::Arc;

use base::names::simple_name;
use base::source::Span;
use base::types::TypeDecl;

use crate::{Analysis, Classes, Lines, Position, Range, glossary, sites, spelling};

/// How many overloads, or methods that fit a pattern, a hover lists.
const LISTED: usize = 8;

pub struct Hover {
    pub range: Range,
    /// Declarations, one a line.
    pub code: Vec<String>,
    /// Paragraphs. What stands between backticks is code.
    pub text: Vec<String>,
}

pub enum Destination {
    /// A class by its qualified name, or one of its members.
    Java(String, Option<Member>),
    /// A place in the file of this name.
    Spec(String, Range),
}

pub enum Member {
    /// With the simple names of its parameters' types.
    Method(String, Vec<String>),
    Field(String),
}

#[derive(Default)]
struct Symbol {
    pub bytes: ops::Range<usize>,
    pub targets: Vec<Target>,
    /// It comes before the targets' declarations.
    pub code: Option<String>,
    pub text: Vec<String>,
}

enum Target {
    Class(Arc<TypeDecl>),
    Method(Arc<TypeDecl>, usize),
    Field(Arc<TypeDecl>, usize),
    Spec(Span),
}

impl Symbol {
    pub fn new(bytes: ops::Range<usize>, targets: Vec<Target>) -> Self {
        Self { bytes, targets, ..Self::default() }
    }

    #[must_use]
    pub fn saying(mut self, text: impl Into<String>) -> Self {
        self.text.push(text.into());
        self
    }

    fn of_entry(bytes: ops::Range<usize>, (written, meaning): glossary::Entry) -> Self {
        Self { bytes, code: Some(written.into()), ..Self::default() }.saying(meaning)
    }
}

impl Analysis {
    pub fn hover(&self, at: Position, classes: &dyn Classes) -> Option<Hover> {
        let Symbol { bytes, targets, code, mut text } = self.symbol(self.lines.offset(at), classes)?;
        let declare = |target: &Target| match target {
            Target::Class(class) => Some(spelling::class(class)),
            Target::Method(class, at) => {
                let method = &class.methods[*at];
                Some(spelling::method(class, method, classes.parameter_names(&class.name, method).as_deref()))
            }
            Target::Field(class, at) => Some(spelling::field(class, &class.fields[*at])),
            Target::Spec(_) => None,
        };
        if let more @ 1.. = targets.len().saturating_sub(LISTED) {
            text.insert(0, format!("And {more} more."));
        }
        let code = Vec::from_iter(code.into_iter().chain(targets.iter().take(LISTED).filter_map(declare)));
        (!code.is_empty() || !text.is_empty()).then(|| Hover { range: self.lines.range(bytes), code, text })
    }

    pub fn destinations(&self, at: Position, classes: &dyn Classes) -> Vec<Destination> {
        let files = &self.compiled().files;
        let destination = |target| match target {
            Target::Class(class) => Destination::Java(class.name.clone(), None),
            Target::Method(class, at) => {
                let types = class.methods[at].parameter_names().map(|ty| simple_name(ty).into()).collect();
                Destination::Java(class.name.clone(), Some(Member::Method(class.methods[at].name.clone(), types)))
            }
            Target::Field(class, at) => {
                Destination::Java(class.name.clone(), Some(Member::Field(class.fields[at].name.clone())))
            }
            Target::Spec(span) => {
                Destination::Spec(files.name(span.file).into(), Lines::new(files.text(span.file)).range(span.range()))
            }
        };
        self.symbol(self.lines.offset(at), classes).into_iter().flat_map(|it| it.targets).map(destination).collect()
    }

    fn symbol(&self, offset: usize, classes: &dyn Classes) -> Option<Symbol> {
        let (site, word) = (sites::at(&self.sites(), offset)?, self.lines.word(offset));
        let named = || {
            self.looked_up(Span::new(site.span.file, word.clone()))
                .or_else(|| self.built_in(site, word.clone()))
                .or_else(|| self.lifeline(site, word.clone()))
                .or_else(|| self.named_type(site, word.clone(), classes))
                .or_else(|| self.variable(site, word.clone(), classes))
        };
        let call = self.call_at(site, offset);
        // The name of a method may be that of a variable or a class too.
        let is_on_name = call.as_ref().is_some_and(|(_, name)| name.range() == word);
        let whole = || call.map(|(symbol, _)| symbol).or_else(|| self.whole(site));
        if is_on_name || word.is_empty() { whole() } else { named().or_else(whole) }
    }
}
