//! Writes findings as a compiler writes its errors.

use std::fmt::Write;

use annotate_snippets::renderer::{AnsiColor, Style as Ansi};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Blame, Cause, Closest, Code, Diagnostic, Location, Note, Severity, Violation};

/// The frames of a stack that are shown. The JSON report has them all.
pub const FRAMES_SHOWN: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    Plain,
    /// With ANSI colours, for a terminal.
    Coloured,
}

impl Style {
    pub(crate) fn paint(self, colour: AnsiColor, text: &str) -> String {
        let ansi = if self == Style::Coloured { colour.on_default().bold() } else { Ansi::new() };
        format!("{ansi}{text}{ansi:#}")
    }
}

impl Violation {
    /// For a [`Notice::Repeat`](crate::Notice::Repeat), since only the first of a violation's repeats is worded.
    pub fn render_repeat(&self, style: Style) -> String {
        let first = self.render(style);
        format!("{}\nThis is a repeat, and the values and places above are those of the first time.", first.trim_end())
    }

    pub fn render(&self, style: Style) -> String {
        let blame = self.blame.map(|blame| match blame {
            Blame::Caller => "the caller is to blame".to_string(),
            Blame::Callee => "the callee is to blame".to_string(),
        });
        let mut footer = Vec::from_iter(self.test.iter().map(|test| format!("in the test {test}")));
        footer.extend(self.scope.iter().map(|scope| format!("in the scope {scope}")));
        footer.extend(whereabouts(Some(&self.thread), &self.stack));
        footer.extend(blame.into_iter().chain(self.notes.iter().map(Note::render)).chain(repeats(self.count)));
        let title = format!("{}: {}", self.spec, self.message);
        render(Level::ERROR.with_name("violation"), &title, &self.location, self.label.as_deref(), &footer, style)
    }
}

impl Diagnostic {
    pub fn render(&self, style: Style) -> String {
        let level = match self.severity {
            _ if self.cause == Cause::Inconclusive => Level::NOTE.with_name("inconclusive"),
            _ if self.code == Code::Stale => Level::ERROR.with_name("stale"),
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            _ => Level::NOTE,
        };
        let mut footer = Vec::from_iter(self.help.iter().map(|help| format!("help: {help}")));
        footer.extend(whereabouts(self.thread.as_ref(), &self.stack));
        footer.extend(self.notes.iter().map(Note::render).chain(repeats(self.count)));
        let title = self.spec.as_ref().map_or_else(|| self.message.clone(), |spec| format!("{spec}: {}", self.message));
        render(level, &title, &self.location, self.label.as_deref(), &footer, style)
    }
}

impl Note {
    fn render(&self) -> String {
        let indent = format!("\n{}", " ".repeat(self.title.chars().count() + 2));
        format!("{}: {}", self.title, self.lines.join(&indent))
    }
}

impl Closest {
    pub(crate) fn render(&self, spec: &str, style: Style) -> String {
        let title = format!("{spec}: the closest scenario got past {} of {} drawn calls", self.reached, self.calls);
        let mut footer = vec![format!("in its place: {}", self.instead)];
        footer.extend(self.test.iter().map(|test| format!("in the test {test}")));
        footer.push(Note::new("so far", self.so_far.clone()).render());
        render(Level::NOTE.with_name("unconfirmed"), &title, &self.due, Some("this was due"), &footer, style)
    }
}

fn repeats(count: u64) -> Option<String> {
    (count > 1).then(|| format!("{count} times in all"))
}

fn whereabouts(thread: Option<&String>, stack: &[String]) -> Option<String> {
    let mut text = format!("thread \"{}\"", thread.filter(|name| !name.is_empty())?);
    let indent = format!("\n{}", " ".repeat(text.chars().count() + 2));
    for (depth, frame) in stack.iter().take(FRAMES_SHOWN).enumerate() {
        let _ = write!(text, "{}at {frame}", if depth == 0 { ", " } else { &indent });
    }
    if stack.len() > FRAMES_SHOWN {
        let _ = write!(text, "{indent}and {} more", stack.len() - FRAMES_SHOWN);
    }
    Some(text)
}

fn render(level: Level, title: &str, at: &Location, label: Option<&str>, footer: &[String], style: Style) -> String {
    let mut group = Group::with_title(level.primary_title(title));
    if at.line > 0 && !at.excerpt.is_empty() && at.column <= at.excerpt.chars().count() + 1 {
        let offset = |column: usize| {
            at.excerpt.char_indices().nth(column.saturating_sub(1)).map_or(at.excerpt.len(), |(offset, _)| offset)
        };
        let marked = AnnotationKind::Primary.span(offset(at.column)..offset(at.end_column.max(at.column))).label(label);
        group = group.element(Snippet::source(&at.excerpt).path(&at.file).line_start(at.line).annotation(marked));
    } else if !at.file.is_empty() {
        let origin = Origin::path(&at.file);
        group = group.element(if at.line > 0 { origin.line(at.line) } else { origin });
        group = group.elements(label.map(|label| Level::NOTE.no_name().message(label)));
    }
    // The renderer trusts messages, but these hold the program's strings, which must not steer a terminal.
    let tame = |c: char| if c.is_control() && c != '\n' { char::REPLACEMENT_CHARACTER } else { c };
    let element = at.element.as_ref().map(|element| format!("in the model: {element}"));
    let footer = element
        .iter()
        .chain(footer)
        .map(|text| Level::NOTE.no_name().message(text.chars().map(tame).collect::<String>()));
    let renderer = if style == Style::Coloured { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group.elements(footer)]) + "\n\n"
}
