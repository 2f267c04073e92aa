//! Writes a diagram as PlantUML that reads back with the same meaning.

mod activity;
mod sequence;
mod state;

use base::source::{Span, Text};
use hashbrown::HashSet;

use super::markup;
use super::scanner::is_word;
use crate::model::{Body, Diagram};

/// Indented lines.
#[derive(Default)]
struct Page {
    text: String,
    depth: usize,
}

impl Page {
    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("  ", self.depth).chain([line.trim_end(), "\n"]));
    }

    /// `start`, then the label after `separator` if there is one.
    fn labelled(&mut self, start: &str, separator: &str, label: &Text) {
        let separator = if label.text.is_empty() { "" } else { separator };
        self.line(&format!("{start}{separator}{}", escaped(label.as_str(), "")));
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.depth += 1;
        write(self);
        self.depth -= 1;
    }
}

pub fn plantuml(diagram: &Diagram) -> String {
    let mut page = Page::default();
    let name: String = diagram.name.chars().map(|c| if c.is_control() || c == '"' { ' ' } else { c }).collect();
    page.line(&if name.chars().all(is_word) { format!("@startuml {name}") } else { format!("@startuml \"{name}\"") });
    for directive in &diagram.directives {
        page.line(&format!("' seqwatch: {}", directive.text.replace(['\n', '\r'], " ")));
    }
    match &diagram.body {
        Body::Sequence(interaction) => sequence::write(interaction, &mut page),
        Body::State(machine) => state::write(machine, &mut page),
        Body::Activity(activity) => activity::write(activity, &mut page),
    }
    page.line("@enduml");
    page.text
}

/// The label on one line, with codes for the signs in `reserved` and for whatever would be taken for markup.
fn escaped(label: &str, reserved: &str) -> String {
    let lines: Vec<_> = label.split(['\n', '\r']).map(str::trim).collect();
    let written = |is_coded: &dyn Fn(char) -> bool| {
        let sign = |c: char| if is_coded(c) || c.is_control() { format!("&#{};", u32::from(c)) } else { c.into() };
        lines.iter().map(|line| line.chars().map(sign).collect::<String>()).collect::<Vec<_>>().join("\\n")
    };
    let plain = written(&|c| reserved.contains(c) || c == '%');
    let is_faithful =
        markup::plantuml(&Text::new(&plain, Span::default())).text.split('\n').map(str::trim).eq(lines.iter().copied());
    // These would start a colour, a comment or a continued line.
    if !is_faithful || plain.starts_with('#') || plain.ends_with('\\') || plain.ends_with("'/") {
        return written(&|c| reserved.contains(c) || "\\~*/\"_-[<&#%'".contains(c));
    }
    // A leading `=` would be drawn as a heading.
    if plain.starts_with('=') { format!("~{plain}") } else { plain }
}

/// The signs that PlantUML takes for quotes.
const QUOTES: &str = "\"\u{201c}\u{201d}\u{ab}\u{bb}";

fn quoted(label: &str) -> String {
    format!("\"{}\"", if label.is_empty() { " ".into() } else { escaped(label, QUOTES) })
}

/// Makes names that arrows can use. A name that is one already is kept.
fn identifiers<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let is_usable = |name: &str| {
        !name.is_empty() && name.chars().all(is_word) && !["return", "else", "as"].contains(&&*name.to_lowercase())
    };
    let reserved: HashSet<_> = names.clone().filter(|name| is_usable(name)).collect();
    let mut taken = HashSet::new();
    let identifiers = names.enumerate().map(|(index, name)| {
        let mut identifier: String = name.chars().map(|c| if is_word(c) { c } else { '_' }).collect();
        let is_free = |it: &str| is_usable(it) && (it == name || !reserved.contains(it));
        while !is_free(&identifier) || !taken.insert(identifier.clone()) {
            identifier += &format!("_{index}");
        }
        identifier
    });
    identifiers.collect()
}
