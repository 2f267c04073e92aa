//! Parses XML, after refusing what would cost the parser too much stack or time.

use base::diagnostic::Diagnostic;
use base::source::Text;
use roxmltree::{Document, ParsingOptions};

use crate::reading::too_deep;

/// XMI 1 takes four levels of XML for each level of concurrent states.
const LEVELS_PER_NESTING: usize = 4;
/// The parser compares each attribute with every other.
const MOST_ATTRIBUTES: usize = 512;

pub(super) fn parse(text: &Text, nesting: usize) -> Result<Document<'_>, Diagnostic> {
    survey(text, nesting.saturating_mul(LEVELS_PER_NESTING))?;
    // A DTD that the file only names is never fetched.
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text.as_str(), options).map_err(|error| {
        let place = error.pos();
        let line: usize = text.text.split_inclusive('\n').take(place.row as usize - 1).map(str::len).sum();
        let at = text.text[line..].char_indices().nth(place.col as usize - 1).map_or(line, |(at, _)| line + at);
        let cause = format!("{error}").replace(&format!(" at {place}"), "");
        Diagnostic::error(text.span_of(at..at), format!("this is not well-formed XML: {cause}"))
    })
}

fn survey(text: &Text, deepest: usize) -> Result<(), Diagnostic> {
    let (mut at, mut depth) = (0, 0usize);
    while let Some(start) = text.text[at..].find('<').map(|start| at + start) {
        let (rest, span) = (&text.text[start..], text.span_of(start..start + 1));
        let opaque = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
        if let Some((opening, closing)) = opaque.into_iter().find(|(opening, _)| rest.starts_with(opening)) {
            at = start + opening.len() + rest[opening.len()..].find(closing).unwrap_or(rest.len() - opening.len());
            continue;
        }
        let (length, attributes) = tag(rest);
        let tag = &rest[..length];
        if tag.starts_with("<!ENTITY") {
            let help = String::from("export the model without entities, which can expand without bound");
            return Err(Diagnostic::error(span, "this declares an XML entity").with_help(help));
        }
        if attributes > MOST_ATTRIBUTES {
            return Err(Diagnostic::error(span, format!("this element has more than {MOST_ATTRIBUTES} attributes")));
        }
        if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with("<!") && !tag.ends_with('/') {
            depth += 1;
        }
        if depth > deepest {
            return Err(too_deep(span, "XML elements", deepest));
        }
        at = start + length;
    }
    Ok(())
}

/// The length of the tag that `text` starts with, up to its `>`, and how many attributes it has.
pub(super) fn tag(text: &str) -> (usize, usize) {
    let (mut quote, mut attributes) = (None, 0);
    let end = text.bytes().skip(1).position(|byte| {
        match (quote, byte) {
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') => (quote, attributes) = (Some(byte), attributes + 1),
            _ => {}
        }
        quote.is_none() && matches!(byte, b'>' | b'<')
    });
    (end.map_or(text.len(), |end| end + 1), attributes)
}
