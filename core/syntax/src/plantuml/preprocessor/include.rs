//! `!include` and its relatives. Only local files are read: nothing is ever fetched.

use std::rc::Rc;

use base::diagnostic::Diagnostic;
use base::source::{FileId, Span, Text};
use hashbrown::HashMap;
use serde_json::Value;

use super::{Outcome, Preprocessor, command, control};
use crate::plantuml::{blocks, comments};
use crate::{decode, lines, markup};

/// A file's name, and those of its lines that an include asks for.
type Part = (String, Vec<Text>);

/// What has been read, so that including it again costs no more than its lines.
#[derive(Default)]
pub(super) struct Included {
    files: HashMap<String, Rc<Vec<Text>>>,
    parts: HashMap<(FileId, String), Rc<Part>>,
}

impl Preprocessor<'_, '_> {
    pub(super) fn include(&mut self, keyword: &str, target: &Text, span: Span) -> Outcome {
        let target = markup::unquoted(Text::new(self.substitute(target)?, span)).text;
        let elsewhere = match target.chars().next() {
            Some('<') => Some("PlantUML's standard library"),
            _ if target.contains("://") || keyword == "includeurl" => Some("a remote file"),
            _ => (keyword == "import").then_some("an archive"),
        };
        if let Some(what) = elsewhere {
            let note = Diagnostic::note(span, format!("this include is skipped: {what} is never read"));
            self.diagnostics.push(note.with_code(base::code::Code::Skipped));
            return Ok(());
        }
        if keyword == "includesub" && !target.contains('!') {
            let part =
                self.parts.get(&target).cloned().ok_or_else(|| missing(span, &target, "there is no such part"))?;
            return self.repeated(span, |this| this.run(&part)).map(drop);
        }
        let key = (span.file, format!("{keyword} {target}"));
        let part = match self.shared.included.parts.get(&key) {
            Some(part) => Rc::clone(part),
            None => Rc::new(self.load(&target, keyword == "includesub", span)?),
        };
        self.shared.included.parts.insert(key, Rc::clone(&part));
        let (name, lines) = &*part;
        if self.including.contains(name) {
            let chain = self.including.join(" includes ");
            let error = Diagnostic::error(span, format!("`{target}` includes itself"));
            return Err(error.with_help(format!("{chain} includes {name}")));
        }
        // PlantUML includes a file once, unless it is told otherwise.
        if !self.seen.insert(name.clone()) && matches!(keyword, "include" | "include_once") {
            return Ok(());
        }
        self.including.push(name.clone());
        let outcome = self.nested(span, |this| this.run(lines));
        self.including.pop();
        outcome.map(drop)
    }

    /// Reads `file`, `file!1` or `file!name`.
    fn load(&mut self, target: &str, is_sub: bool, span: Span) -> Outcome<Part> {
        let (path, choice) = target.rsplit_once('!').unwrap_or((target, ""));
        let found = self.reading.includes.resolve(self.reading.files.name(span.file), path);
        let source = found.map_err(|cause| missing(span, path, &cause))?;
        self.spend(source.contents().len(), span)?;
        let all = match self.shared.included.files.get(source.name()) {
            Some(lines) => Rc::clone(lines),
            None => Rc::new(lines::split(&decode::add(&source, self.reading.limits, self.reading.files)?)),
        };
        self.shared.included.files.insert(source.name().to_owned(), Rc::clone(&all));
        let blocks = blocks(&all, self.diagnostics);
        let chosen = match choice.parse::<usize>() {
            _ if is_sub => named_lines(&all, choice),
            _ if choice.is_empty() => Some(blocks.first().map_or(&all[..], |block| block.lines).to_vec()),
            Ok(index) => blocks.get(index).map(|block| block.lines.to_vec()),
            Err(_) => {
                blocks.iter().find(|block| block.name.as_deref() == Some(choice)).map(|block| block.lines.to_vec())
            }
        };
        let lines = chosen.ok_or_else(|| missing(span, target, "the file has no such part"))?;
        let name = if choice.is_empty() { source.name().to_owned() } else { format!("{}!{choice}", source.name()) };
        Ok((name, comments::strip(&lines, self.diagnostics)))
    }

    /// `!startsub name`, whose lines are drawn and can be included again.
    pub(super) fn named_part<'t>(&mut self, opening: &'t Text, rest: &mut &'t [Text]) -> Outcome<Option<Value>> {
        let body = self.body(opening, rest, "endsub")?;
        self.parts.entry(part_name(opening).unwrap_or_default()).or_default().extend_from_slice(body);
        self.nested(opening.span, |this| this.run(body))
    }
}

fn part_name(line: &Text) -> Option<String> {
    command(line).filter(|(word, _)| word == "startsub").map(|(_, mut scanner)| scanner.rest().text)
}

/// The lines of every part of that name.
fn named_lines(mut rest: &[Text], name: &str) -> Option<Vec<Text>> {
    let mut found: Option<Vec<Text>> = None;
    while let Some(line) = rest.split_off_first() {
        if part_name(line).as_deref() == Some(name) {
            found.get_or_insert_default().extend_from_slice(control::block(line, &mut rest, "endsub").ok()?[0].1);
        }
    }
    found
}

fn missing(span: Span, target: &str, cause: &str) -> Diagnostic {
    Diagnostic::error(span, format!("cannot include `{target}`: {cause}"))
}
