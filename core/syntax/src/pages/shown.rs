//! The files that a page takes a diagram from, as with `plantuml::login.puml[]` or `.. uml:: login.puml`.
//!
//! Such a file often lies in the searched folder too, or is shown by several pages, and must be one spec all the same.
//! So if it can be read alone and the page adds nothing to it, the page leaves it to whoever finds the files, who
//! knows which paths are the same file. Anything else is pasted into the page's block.

use std::collections::{BTreeMap, BTreeSet};

use base::diagnostic::Diagnostic;
use base::limits::Limits;
use base::source::{Includes, Source, Text};

use super::block::{Block, Excerpt, Insert, Language, directive, is_end, is_start};
use crate::scanner::Scanner;
use crate::{Reading, decode, lines};

/// Antora's names for the folders of a module, as in `example$login.puml`.
const FAMILIES: [(&str, &str); 4] =
    [("example$", "examples"), ("partial$", "partials"), ("attachment$", "attachments"), ("image$", "images")];

/// What pages put round a diagram to suit it to their look.
const STYLING: [&str; 8] = ["skinparam", "!theme", "!pragma", "scale", "hide", "autonumber", "title", "caption"];

pub(super) enum Content {
    Lines(Vec<Text>),
    /// See [`whole_files`].
    FileOfItsOwn,
}

/// The names of the files that these blocks show and do not read.
pub(super) fn whole_files(blocks: &[Block], page: &str, includes: &mut dyn Includes) -> Vec<String> {
    let mut files = BTreeMap::new();
    for block in blocks {
        if let Some(insert) = only_insert(block) {
            let whole = || {
                find(page, &insert.path, includes)
                    .ok()
                    .filter(|file| stands_alone(file, block.language))
                    .map(|file| file.name().to_owned())
            };
            files.entry(insert.path.as_str()).or_insert_with(whole);
        }
    }
    files.into_values().flatten().collect()
}

/// The files of one page.
pub(super) struct Files<'a> {
    page: &'a str,
    /// How many more bytes may be pasted.
    budget: usize,
    /// By path, those that were found to stand alone.
    whole: BTreeSet<&'a str>,
}

impl<'a> Files<'a> {
    pub fn new(page: &'a str, limits: &Limits) -> Self {
        Self { page, budget: limits.expansion, whole: BTreeSet::new() }
    }

    pub fn content(&mut self, block: &'a Block, reading: &mut Reading<'_>) -> Result<Content, Diagnostic> {
        let is_only = only_insert(block).is_some();
        let (mut lines, mut taken) = (Vec::new(), 0);
        for Insert { before, path, excerpt } in &block.inserts {
            if is_only && self.whole.contains(path.as_str()) {
                return Ok(Content::FileOfItsOwn);
            }
            let fault = |cause: &str| Diagnostic::error(path.span, format!("cannot include `{}`: {cause}", path.text));
            let too_much = || {
                fault(&format!("the page's includes come to more than {} bytes", reading.limits.expansion))
                    .with_help(String::from("the limit `expansion` sets the size"))
            };
            if self.budget == 0 {
                return Err(too_much());
            }
            let file = find(self.page, path, reading.includes).map_err(|cause| fault(&cause))?;
            if is_only && stands_alone(&file, block.language) {
                self.whole.insert(path.as_str());
                return Ok(Content::FileOfItsOwn);
            }
            self.budget = self.budget.saturating_sub(file.contents().len());
            if self.budget == 0 {
                return Err(too_much());
            }
            let all = lines::split(&decode::add(&file, reading.limits, reading.files)?);
            let pasted = select(all, excerpt).ok_or_else(|| fault("the file has no such part"))?;
            lines.extend_from_slice(&block.lines[taken..*before]);
            // The page's own lines would otherwise lie outside the diagram.
            let is_bare = is_only && !block.lines.iter().any(is_start);
            lines.extend(pasted.into_iter().filter(|line| is_bare || !(is_start(line) || is_end(line))));
            taken = *before;
        }
        lines.extend_from_slice(&block.lines[taken..]);
        Ok(Content::Lines(lines))
    }
}

/// The block's file, if the page adds nothing to it that could be checked.
fn only_insert(block: &Block) -> Option<&Insert> {
    let is_nothing = |line: &Text| {
        let is_remark = line.text.starts_with(['\'', '%']) && directive(line).is_none();
        let is_style = Scanner::new(line).keyword_in(&STYLING).is_some();
        line.text.is_empty() || is_start(line) || is_end(line) || is_remark || is_style
    };
    match &block.inserts[..] {
        [insert] if block.lines.iter().all(is_nothing) => Some(insert),
        _ => None,
    }
}

/// Whether the file gives the same diagram when it is read by its extension.
fn stands_alone(file: &Source, language: Language) -> bool {
    Language::of_file(file.name()) == Some(language)
        && (language != Language::PlantUml || decode::peek(file, |text| text.contains("@start")).is_some())
}

/// Looks beside the page, and then in the folders above it: generators start many paths at the root of the site.
fn find(page: &str, path: &Text, includes: &mut dyn Includes) -> Result<Source, String> {
    let mut path = path.text.clone();
    if path.contains("://") {
        return Err("a remote file is never read".into());
    }
    if let Some((file, folder)) = FAMILIES.iter().find_map(|(mark, folder)| Some((path.strip_prefix(mark)?, folder))) {
        path = format!("{folder}/{file}");
    }
    let path = path.trim_start_matches("./");
    // One more than the name shows, for a page that is named from its own folder.
    let mut above = (0..page.matches(['/', '\\']).count() + 2).map(|levels| "../".repeat(levels));
    let mut cause = String::new();
    let found = above.find_map(|up| {
        let outcome = includes.resolve(page, &format!("{up}{}", path.trim_start_matches('/')));
        outcome.map_err(|error| cause = error).ok()
    });
    found.ok_or(cause)
}

/// The lines that are meant, or `None` if there are none.
fn select(mut lines: Vec<Text>, excerpt: &Excerpt) -> Option<Vec<Text>> {
    match excerpt {
        Excerpt::All => return Some(lines),
        Excerpt::Tags(tags) => {
            let (tags, mut open) = (tags.split([';', ',']).collect::<BTreeSet<_>>(), 0usize);
            lines.retain(|line| {
                let tag = |mark: &str| line.text.strip_suffix("[]")?.rsplit_once(mark).map(|(_, tag)| tag);
                let is_meant = |tag: Option<&str>| usize::from(tag.is_some_and(|tag| tags.contains(tag)));
                let (start, end) = (tag("tag::"), tag("end::"));
                open = (open + is_meant(start)).saturating_sub(is_meant(end));
                open > 0 && start.or(end).is_none()
            });
        }
        Excerpt::Lines(ranges) => {
            let ranges = ranges.split([';', ',']).filter_map(|range| {
                let (first, last) = range.trim().split_once("..").unwrap_or((range.trim(), range.trim()));
                Some((first.parse::<usize>().ok()?, last.parse().unwrap_or(usize::MAX)))
            });
            let mut ranges = ranges.collect::<BTreeSet<_>>().into_iter().peekable();
            let (mut number, mut wanted_to) = (0, 0);
            lines.retain(|_| {
                number += 1;
                while let Some((_, last)) = ranges.next_if(|&(first, _)| first <= number) {
                    wanted_to = last.max(wanted_to);
                }
                number <= wanted_to
            });
        }
    }
    Some(lines).filter(|lines| !lines.is_empty())
}
