//! Finds diagrams line by line in the text of a Markdown page or of a Java comment.
//!
//! It knows a bare `@startuml`, the marks of wikis and site generators, HTML elements, and what a fence's label means.

use std::slice;

use base::source::Text;

use super::block::{Block, Excerpt, Found, Language, is_end, is_start, take_until};
use super::{html, sphinx};
use crate::markup;
use crate::scanner::Scanner;

const HELP: &str = "put it in a block that starts with ```plantuml or ```mermaid";

/// What stands before a language's name, and what then closes the block. A space stands for any blanks, or none.
const MARKS: [(&str, &str); 4] = [
    // Azure DevOps
    (":::", ":::"),
    // Python-Markdown
    ("::", "::end-uml::"),
    // Jekyll and Hexo
    ("{%", "{% end"),
    // Hugo
    ("{{<", "{{< /"),
];

/// Labels of fences that hold more Markdown, in MyST and Docusaurus.
const CONTAINERS: [&str; 11] = [
    "{admonition}",
    "{note}",
    "{tip}",
    "{hint}",
    "{important}",
    "{warning}",
    "{dropdown}",
    "{tab}",
    "{tab-set}",
    "{tab-item}",
    "mdx-code-block",
];

/// Each container needs a longer fence than those inside it, so people do not nest them deeply.
const MOST_CONTAINERS: usize = 8;

#[derive(Default)]
pub(super) struct Prose {
    pub found: Found,
    /// In CommonMark an indented fence only quotes one. MDX and Java comments have no such rule.
    reads_every_fence: bool,
    /// How many JSX components are open. Docusaurus takes them in `.md` files too, and a fence in one is read.
    components: usize,
    containers: usize,
    /// What ends the comment that is open.
    comment: Option<&'static str>,
}

impl Prose {
    pub fn new(reads_every_fence: bool) -> Self {
        Self { reads_every_fence, ..Self::default() }
    }

    /// A block that these lines leave open ends with them.
    pub fn read(&mut self, mut rest: &[Text]) {
        while let Some(line) = rest.split_off_first() {
            if let Some(mark) = fence_mark(line) {
                let closes = |line: &Text| line.text.starts_with(mark) && fence_mark(line) == Some(line.as_str());
                let body = take_until(&mut rest, closes);
                let is_read = self.reads_every_fence || self.components + self.containers > 0;
                if line.text == mark || (is_read && self.comment.is_none()) {
                    self.fence(line, body);
                } else {
                    self.found.pass_over(body, HELP);
                }
                body.iter().for_each(|line| self.end_comment(line));
            } else if is_start(line) {
                // PlantUML draws these in comments too, where people hide the source of an image.
                self.bare(line, &mut rest);
            } else if let Some(block) = self.comment.is_none().then(|| marked(line, &mut rest)).flatten() {
                self.found.blocks.push(block);
            } else {
                self.plain(line);
            }
        }
    }

    /// Takes a fenced block. One in another language, such as `text`, may quote a diagram or a directive.
    pub fn fence(&mut self, opening: &Text, lines: &[Text]) {
        if self.comment == Some("*/") {
            return;
        }
        let mut scanner = Scanner::new(opening);
        scanner.run(|c| c == '`' || c == '~');
        if scanner.is_done() {
            return self.found.unlabelled(opening.span, lines.to_vec(), HELP);
        }
        if scanner.one_of(&CONTAINERS).is_some() && self.containers < MOST_CONTAINERS {
            self.containers += 1;
            self.read(lines);
            self.containers -= 1;
        } else {
            self.found.blocks.extend(labelled(opening, scanner, lines));
        }
    }

    fn bare(&mut self, opening: &Text, rest: &mut &[Text]) {
        let end = rest.iter().position(|line| is_start(line) || is_end(line));
        let length = match end.filter(|&end| is_end(&rest[end])) {
            Some(end) => end + 1,
            // With no `@enduml`, this is a sentence that starts with the word, or a diagram that is to be reported.
            None if opening.text.split_whitespace().count() > 2 => return,
            None => rest.iter().position(|line| line.text.is_empty() || is_start(line)).unwrap_or(rest.len()),
        };
        let lines = [slice::from_ref(opening), rest.split_off(..length).unwrap_or_default()].concat();
        lines.last().into_iter().for_each(|last| self.end_comment(last));
        self.found.blocks.push(Block::new(Language::PlantUml, opening.span, lines));
    }

    fn plain(&mut self, line: &Text) {
        if self.comment.is_none() {
            let comments = [("<!--", "-->"), ("{/*", "*/")];
            self.comment = comments.iter().find(|(start, _)| line.text.starts_with(start)).map(|&(_, end)| end);
            self.components = self.components.saturating_add_signed(component(line.as_str()).unwrap_or(0));
        }
        self.end_comment(line);
        self.found.pass_over(slice::from_ref(line), HELP);
    }

    fn end_comment(&mut self, line: &Text) {
        self.comment.take_if(|end| line.text.contains(*end));
    }
}

/// If the line starts with a tag of a JSX component, such as `<Tabs>`: how many more are open after it.
pub(super) fn component(line: &str) -> Option<isize> {
    let name = line.strip_prefix("</").or_else(|| line.strip_prefix('<'))?;
    let mut letters = name.chars();
    (letters.next()?.is_ascii_uppercase() && letters.next()?.is_ascii_lowercase())
        .then(|| if line.starts_with("</") { -1 } else { isize::from(!line.ends_with("/>") && !line.contains("</")) })
}

/// The backticks or tildes, if the line is a fence.
fn fence_mark(line: &Text) -> Option<&str> {
    let sign = line.text.chars().next().filter(|sign| matches!(sign, '`' | '~'))?;
    let info = line.text.trim_start_matches(sign);
    let mark = &line.text[..line.text.len() - info.len()];
    (mark.len() >= 3 && !info.contains(sign)).then_some(mark)
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '-'
}

/// The block of a fence whose label `info` is about to read. It may be `{.plantuml}` or `puml title="…"` too.
fn labelled(opening: &Text, mut info: Scanner<'_>, lines: &[Text]) -> Option<Block> {
    let myst = info.attempt(|info| info.between("{", "}").filter(|name| name.text.chars().all(is_name)));
    if let Some(name) = myst {
        return sphinx::directive(opening.span, name.as_str(), &info.rest(), lines);
    }
    info.run(|c| "{. ".contains(c));
    let mut block = Block::new(Language::named(info.run(is_name)?.as_str())?, opening.span, Vec::new());
    for line in lines {
        let mut scanner = Scanner::new(line);
        // MkDocs' Kroki plugin and its snippets both take the text from a file.
        if scanner.one_of(&["@from_file:", "--8<--"]).is_some() && !scanner.is_done() {
            block.insert(markup::unquoted(scanner.rest()), Excerpt::All);
        } else {
            block.lines.push(line.clone());
        }
    }
    Some(block)
}

/// The block that the line opens with one of the [`MARKS`] or an HTML tag.
fn marked(line: &Text, rest: &mut &[Text]) -> Option<Block> {
    let mut scanner = Scanner::new(line);
    let Some((_, close)) = MARKS.iter().find(|(open, _)| scanner.eat(open)) else { return html::element(line, rest) };
    scanner.run(|c| c == ':' || c == '{');
    // In MkDocs, `::: uml.model` documents a Python module.
    let language = Language::named(scanner.run(|c| is_name(c) || c == '.' || c == '_')?.as_str())?;
    let body = take_until(rest, |line| {
        let mut scanner = Scanner::new(line);
        close.split(' ').all(|word| scanner.eat(word))
    });
    Some(Block::new(language, line.span, sphinx::split_options(body).1.to_vec()))
}
