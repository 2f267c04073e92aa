//! AsciiDoc's attributes: those of a block, as in `[plantuml,login,svg]`, and those of the page, as in `:uml: ../uml`.

use std::collections::BTreeMap;

use crate::pages::block::Language;

/// The attributes of one block or macro.
#[derive(Default)]
pub(super) struct List {
    positional: Vec<String>,
    named: BTreeMap<String, String>,
}

impl List {
    pub fn new(text: &str) -> Self {
        let (mut list, mut is_quoted) = (Self::default(), false);
        let unquoted = |value: &str| String::from(value.trim().trim_matches(['"', '\'']));
        for item in text.split(|c| {
            is_quoted ^= c == '"';
            c == ',' && !is_quoted
        }) {
            match item.split_once('=') {
                Some((name, value)) => drop(list.named.insert(name.trim().into(), unquoted(value))),
                None => list.positional.push(unquoted(item)),
            }
        }
        list
    }

    /// The list of a line that is nothing else. An anchor, `[[name]]`, is one that says nothing.
    pub fn in_brackets(line: &str) -> Option<Self> {
        let text = line.strip_prefix('[')?.strip_suffix(']')?;
        Some(if text.starts_with('[') { Self::default() } else { Self::new(text) })
    }

    /// What a fence with this label stands for.
    pub fn of_source(label: &str) -> Self {
        if label.is_empty() { Self::default() } else { Self::new(&format!("source,{label}")) }
    }

    /// Adds a further line's attributes. One with only an id or a role leaves the style as it is.
    pub fn merge(&mut self, later: Self) {
        if !later.style().is_empty() || later.positional.len() > 1 {
            self.positional = later.positional;
        }
        self.named.extend(later.named);
    }

    /// The first attribute, without the `#id`, `.role` and `%option` that may follow it.
    pub fn style(&self) -> &str {
        self.positional.first().and_then(|first| first.split(['#', '.', '%']).next()).unwrap_or_default()
    }

    pub fn named(&self, name: &str) -> Option<&str> {
        self.named.get(name).map(String::as_str)
    }

    fn second(&self, name: &str) -> Option<&str> {
        self.named(name).or(self.positional.get(1).map(String::as_str)).filter(|value| !value.is_empty())
    }

    pub fn is_source(&self) -> bool {
        matches!(self.style(), "" | "source" | "listing" | "literal")
    }

    pub fn language(&self) -> Option<Language> {
        Language::named(if self.is_source() { self.second("language")? } else { self.style() })
    }

    pub fn is_unlabelled(&self) -> bool {
        self.is_source() && self.second("language").is_none()
    }

    /// The name of the image that a diagram is drawn to.
    pub fn target(&self) -> Option<String> {
        self.second("target").filter(|target| !self.is_source() && !target.contains('{')).map(String::from)
    }
}

/// The attributes that the page has set so far.
#[derive(Default)]
pub(super) struct Document(BTreeMap<String, String>);

impl Document {
    /// A value may use others, so without a bound each line could double the last. Paths and labels are shorter.
    const LONGEST_VALUE: usize = 256;

    /// Takes a line such as `:name: value` or `:name!:`, if it is one.
    pub fn define(&mut self, line: &str) -> bool {
        let entry = line.strip_prefix(':').and_then(|rest| rest.split_once(':'));
        let Some((name, value)) = entry.filter(|(_, value)| value.is_empty() || value.starts_with([' ', '\t'])) else {
            return false;
        };
        let value = self.substitute(value.trim());
        if name.contains('!') || value.len() > Self::LONGEST_VALUE {
            self.0.remove(name.trim_matches('!'));
        } else {
            self.0.insert(name.into(), value);
        }
        true
    }

    /// Whether any of `a,b` is set, or all of `a+b`.
    pub fn has(&self, names: &str) -> bool {
        names.split(',').any(|all| all.split('+').all(|name| self.0.contains_key(name)))
    }

    /// The text with a value for each `{name}` that has one.
    pub fn substitute(&self, text: &str) -> String {
        let mut parts = text.split('{');
        let mut result = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let value = |name: &str| self.0.get(name).map(String::as_str).or((name == "docdir").then_some("."));
            match part.split_once('}').and_then(|(name, after)| Some([value(name)?, after])) {
                Some(pieces) => result.extend(pieces),
                None => result.extend(["{", part]),
            }
        }
        result
    }
}
