//! Hovers, in which the user's own words stay text.

use lsp_types::{Contents, Hover, HoverParams, MarkupContent, MarkupKind};

use super::{Session, place, range};

impl Session {
    pub fn hover(&mut self, asked: &HoverParams) -> Option<Hover> {
        let asked = &asked.text_document_position_params;
        let view = self.view(&asked.text_document.uri)?;
        let ide::Hover { range: at, code, mut text } = view.analysis.hover(place(asked.position), &view.classes)?;
        let counts = view.run.counts.iter().filter(|count| count.position.line == asked.position.line);
        text.extend(counts.flat_map(|count| count.details.clone()));
        let contents = match self.client.takes_markdown {
            true => MarkupContent { kind: MarkupKind::Markdown, value: markdown(&code, &text) },
            false => MarkupContent { kind: MarkupKind::PlainText, value: [code, text].concat().join("\n") },
        };
        Some(Hover { contents: Contents::MarkupContent(contents), range: Some(range(at)) })
    }
}

fn markdown(code: &[String], paragraphs: &[String]) -> String {
    let code = code.join("\n");
    let fence = "`".repeat(code.matches('`').count().max(2) + 1);
    let block = (!code.is_empty()).then(|| format!("{fence}java\n{code}\n{fence}"));
    Vec::from_iter(block.into_iter().chain(paragraphs.iter().map(|text| paragraph(text)))).join("\n\n")
}

/// What stands between backticks is code, and nothing else is markup.
fn paragraph(text: &str) -> String {
    // Two backticks in a row would open a span that one does not close.
    let text = text.replace(['\n', '\r'], " ").replace("``", "");
    let part = |(at, part): (usize, &str)| match at % 2 {
        0 => part.chars().flat_map(|c| "\\*_[]<>&#!~|$".contains(c).then_some('\\').into_iter().chain([c])).collect(),
        _ => format!("`{part}`"),
    };
    text.split('`').enumerate().map(part).collect()
}
