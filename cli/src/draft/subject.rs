//! The method that `--method` names.

use std::fmt;

use anyhow::{Context, Result};

use super::run::simple;

pub struct Subject {
    pub ty: String,
    pub method: String,
    /// The simple names of the parameters' types, if an overload was chosen.
    pub parameters: Option<Vec<String>>,
}

impl Subject {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.replace(char::is_whitespace, "");
        let (name, list) = text.split_once('(').unwrap_or((&text, ".."));
        let name = name.replace("::", ".").replace(['$', '#'], ".");
        let (ty, method) = name.rsplit_once('.').context("--method takes a type and a method, as in Till.checkout")?;
        let list = erased(list.trim_end_matches(')'));
        let parameters = (list != "..").then(|| list.split_terminator(',').map(|ty| simple(ty).into()).collect());
        Ok(Self { ty: ty.into(), method: method.into(), parameters })
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.ty, self.method)?;
        self.parameters.iter().try_for_each(|parameters| write!(out, "({})", parameters.join(", ")))
    }
}

/// Without generic arguments, and with `[]` for `...`.
fn erased(types: &str) -> String {
    let mut depth = 0;
    let is_outside = |&letter: &char| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth == 0 && letter != '>'
    };
    types.replace("...", "[]").chars().filter(is_outside).collect()
}
