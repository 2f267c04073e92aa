//! Finds the preconditions that are rules: those that say where a call may be made, or that bind many methods alike.
//! A rule is not what one type asks of its callers, so a subtype cannot weaken it, nor can it weaken a supertype's.

use base::source::Text;
use hashbrown::HashSet;
use syntax::expression::{Parser, TokenKind};
use syntax::model::contract::{Contract, Subject};

/// Whether the context has a pattern of methods or an annotation. A `*` in its type alone is neither.
pub(super) fn has_pattern(contract: &Contract) -> bool {
    let Subject::Operation(signature) = &contract.subject else { return false };
    let methods = syntax::pattern::methods(&signature.name, &signature.annotations);
    contract.ty.text.contains('@')
        || methods.name.is_none()
        || methods.glob().is_some()
        || !methods.annotations.is_empty()
}

/// The names of the definitions that lead to a `beneath`. Which `def` a name means depends on the receiver, so any counts.
#[derive(Default)]
pub(super) struct Asking<'a>(pub HashSet<&'a str>);

impl<'a> Asking<'a> {
    /// Adds the definitions that use those that it has.
    pub fn close(&mut self, models: &'a [Contract], nesting: usize) {
        let all = || models.iter().flat_map(|model| &model.definitions);
        while let Some(user) =
            all().find(|it| !self.0.contains(it.signature.name.as_str()) && self.is_used_in(&it.expression, nesting))
        {
            self.0.insert(user.signature.name.as_str());
        }
    }

    pub fn is_used_in(&self, expression: &Text, nesting: usize) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let mut parser = Parser::new(expression, nesting);
        let mut tokens = std::iter::from_fn(|| (!parser.at_end()).then(|| parser.advance()));
        tokens.any(|token| token.kind == TokenKind::Word && self.0.iter().any(|&name| token.text == name))
    }
}
