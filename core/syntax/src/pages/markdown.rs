//! Finds the diagrams and contracts of a Markdown or MDX page.
//!
//! A CommonMark parser finds the fences, as only that gets lists and quotes right. What lies between them goes to
//! [`Prose`], which knows the forms that are not CommonMark.

use std::iter::repeat_n;

use base::source::Text;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::block::Found;
use super::prose::{Prose, component};
use crate::lines;

pub(super) fn find(page: &Text, is_mdx: bool) -> Found {
    let mut prose = Prose::new(is_mdx);
    let (mut open, mut read_to) = (None, 0);
    let copy = as_commonmark(&page.text, is_mdx);
    for (event, range) in Parser::new_ext(&copy, Options::empty()).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), _) => {
                prose.read(&unquoted(&page.slice(read_to.min(range.start)..range.start)));
                read_to = range.end;
                let length = page.text[range.clone()].find('\n').unwrap_or(range.len());
                open = Some((page.slice(range.start..range.start + length).trim(), Vec::new()));
            }
            (Event::Text(_), Some((_, lines))) if !range.is_empty() => {
                let length = page.text[range.clone()].strip_suffix('\n').map_or(range.len(), str::len);
                lines.extend(lines::split(&page.slice(range.start..range.start + length)));
            }
            (Event::End(TagEnd::CodeBlock), _) => {
                if let Some((opening, lines)) = open.take() {
                    prose.fence(&opening, &lines);
                }
            }
            _ => {}
        }
    }
    prose.read(&unquoted(&page.slice(read_to..page.text.len())));
    prose.found
}

/// A copy for the parser, in which every line has the length that it has in the page.
///
/// MkDocs indents what belongs to an admonition or a tab by four blanks. So does a list item whose text starts in the
/// fifth column, and so `!!! note` becomes `-   xxxx`. The parser then follows any nesting of these and real lists.
fn as_commonmark(page: &str, is_mdx: bool) -> String {
    let mut copy = String::with_capacity(page.len());
    for line in page.split('\n') {
        // CommonMark allows a tab after a closing fence, but the parser does not.
        let kept = line.trim_end_matches([' ', '\t']);
        let words = kept.trim_start_matches([' ', '\t', '>']);
        let (margin, end) = (&kept[..kept.len() - words.len()], copy.len() + line.len());
        copy.push_str(margin);
        if opens_container(words) {
            copy.push_str("-   ");
            copy.extend(repeat_n('x', words.len() - 4));
        } else if component(words).is_some() || (is_mdx && words.starts_with('<') && !words.starts_with("<!--")) {
            // As HTML, a tag would hide a fence on the next line.
            copy.extend(repeat_n('x', words.len()));
        } else {
            copy.push_str(words);
        }
        copy.extend(repeat_n(' ', end - copy.len()));
        copy.push('\n');
    }
    copy.pop();
    copy
}

/// `!!! note`, `???+ tip "Title"`, `=== "Tab"` and the like.
fn opens_container(line: &str) -> bool {
    let after = |mark: &str| line.strip_prefix(mark).map(|rest| rest.trim_start_matches(['+', '!']).trim_start());
    let is_admonition = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '"');
    line.len() > 4
        && (after("!!!").or_else(|| after("???")).is_some_and(is_admonition)
            || after("===").is_some_and(|rest| rest.starts_with('"')))
}

/// The lines, without the `>` of the quotes round them.
fn unquoted(text: &Text) -> Vec<Text> {
    let unquote = |line: Text| {
        let length = line.text.trim_start_matches(['>', ' ', '\t']).len();
        if length == line.text.len() { line } else { line.slice(line.text.len() - length..line.text.len()) }
    };
    lines::split(text).into_iter().map(unquote).collect()
}
