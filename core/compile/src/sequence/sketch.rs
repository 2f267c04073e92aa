//! What is kept of a diagram to draw it as text.

use base::source::{Files, Span};
use syntax::model::sequence::{Arrow, Item};

use super::graph::LifelineId;

#[derive(Debug)]
pub struct Row {
    pub span: Span,
    /// How many fragments are around it.
    pub depth: usize,
    pub arrow: Option<(Option<LifelineId>, Option<LifelineId>, Arrow)>,
    pub text: String,
}

pub(super) fn rows(items: &[Item], files: &Files) -> Vec<Row> {
    let mut rows = Vec::new();
    add(items, 0, files, &mut rows);
    rows
}

fn add(items: &[Item], depth: usize, files: &Files, rows: &mut Vec<Row>) {
    let row =
        |span, text: &str| Row { span, depth, arrow: None, text: Vec::from_iter(text.split_whitespace()).join(" ") };
    for item in items {
        match item {
            Item::Message(message) => {
                let arrow = Some((message.from, message.to, message.arrow));
                rows.push(Row { arrow, ..row(message.span, message.label.as_str()) });
            }
            Item::Fragment(fragment) => {
                for operand in &fragment.operands {
                    rows.push(row(operand.span, files.slice(operand.span).lines().next().unwrap_or_default()));
                    add(&operand.items, depth + 1, files, rows);
                }
                rows.push(row(Span::default(), "end"));
            }
            Item::Ref { label, span, .. } => rows.push(row(*span, &format!("ref {}", label.text))),
            Item::Note { text, .. } if text.text.starts_with('{') => rows.push(row(text.span, text.as_str())),
            _ => {}
        }
    }
}
