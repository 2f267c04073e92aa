//! The comments of a model that speak to seqwatch: directives, and the notes of interactions.

use base::diagnostic::Diagnostic;
use base::source::Text;
use hashbrown::HashMap;

use super::element::{Element, Model};
use super::is_behaviour;
use crate::lines;

/// Each by the index of the element that it is about.
#[derive(Default)]
pub(super) struct Comments {
    directives: HashMap<usize, Vec<Text>>,
    notes: HashMap<usize, Vec<Text>>,
}

impl Comments {
    pub fn new(model: &Model<'_>, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut comments = Self::default();
        for comment in model.elements().filter(|element| element.kind() == "Comment") {
            let mut texts = comment.texts("body").chain(comment.texts("name"));
            let Some(body) = texts.find(|text| !text.text.is_empty()) else { continue };
            let mut subjects: Vec<_> = comment.all("annotatedElement").collect();
            if lines::directive(&body).is_some() {
                subjects.extend(comment.owner());
                comments.add_directives(&body, &subjects, diagnostics);
            } else if body.text.starts_with(['{']) || body.text.starts_with("do:") {
                let subject = subjects.first().copied().or(comment.owner());
                subject.into_iter().for_each(|it| comments.notes.entry(it.index).or_default().push(body.clone()));
            } else if body.text.contains("seqwatch:") {
                let warning = Diagnostic::warning(comment.span(), "this comment is not read as a directive");
                diagnostics.push(warning.with_help(String::from("make it plain text that starts with `seqwatch:`")));
            } else {
                diagnostics.extend(lines::missing_colon(&body));
            }
        }
        comments
    }

    /// Each `seqwatch:` starts a directive, because an attribute's line breaks may be lost.
    fn add_directives(&mut self, body: &Text, subjects: &[Element<'_>], diagnostics: &mut Vec<Diagnostic>) {
        let mut starts: Vec<_> = body.text.match_indices("seqwatch:").map(|(at, _)| at).filter(|&at| at > 0).collect();
        starts.insert(0, 0);
        starts.push(body.text.len());
        let directives = starts.windows(2).filter_map(|ends| lines::directive(&body.slice(ends[0]..ends[1])));
        let behaviour = subjects.iter().find_map(|subject| subject.ancestry().find(|it| is_behaviour(*it)));
        match behaviour {
            Some(behaviour) => self.directives.entry(behaviour.index).or_default().extend(directives),
            None => diagnostics.push(
                Diagnostic::error(body.span, "this directive belongs to no interaction, state machine or activity")
                    .with_help(String::from("put the comment inside one, or attach it to an element of one")),
            ),
        }
    }

    pub fn directives(&self, behaviour: Element<'_>) -> &[Text] {
        self.directives.get(&behaviour.index).map_or(&[], Vec::as_slice)
    }

    /// The comments on the element that are an `{invariant}` or a `do:` block.
    pub fn notes(&self, element: Element<'_>) -> &[Text] {
        self.notes.get(&element.index).map_or(&[], Vec::as_slice)
    }
}
