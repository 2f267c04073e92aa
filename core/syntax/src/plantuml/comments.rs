//! PlantUML's comments and continued lines, which go before anything else is read.

use base::diagnostic::Diagnostic;
use base::source::Text;

use crate::lines;

/// What follows `seqwatch:` in a line that is a comment.
pub(super) fn directive(line: &Text) -> Option<Text> {
    lines::directive(&words(line)?)
}

/// What a line that is a comment says.
pub(super) fn words(line: &Text) -> Option<Text> {
    let comment = line.text.strip_prefix('\'')?.trim_start_matches('\'');
    Some(line.slice(line.text.len() - comment.len()..line.text.len()))
}

/// The lines without their comments. A directive stays, as a line that starts with `'`.
pub(super) fn strip(lines: &[Text], diagnostics: &mut Vec<Diagnostic>) -> Vec<Text> {
    let mut kept = Vec::new();
    let mut open_comment = None;
    let mut continued: Option<Text> = None;
    for line in lines {
        let mut line = line.clone();
        if open_comment.is_none() && line.text.starts_with("/'") {
            open_comment = Some(line.span);
            line = line.slice(2..line.text.len());
        }
        if open_comment.is_some() {
            let end = line.text.find("'/");
            kept.extend(as_directive(&line.slice(0..end.unwrap_or(line.text.len())), diagnostics));
            let Some(end) = end else { continue };
            open_comment = None;
            line = line.slice(end + 2..line.text.len()).trim();
        }
        if line.text.starts_with('\'') {
            diagnostics.extend(words(&line).as_ref().and_then(lines::missing_colon));
            kept.extend(directive(&line).map(|_| line));
            continue;
        }
        if let Some(start) = line.text.strip_suffix("'/").and_then(|before| before.rfind("/'")) {
            kept.extend(as_directive(&line.slice(start + 2..line.text.len() - 2), diagnostics));
            line = line.slice(0..start).trim();
        }
        if let Some(mut before) = continued.take() {
            if before.span.end + 2 < line.span.start {
                before.text.push(' ');
            }
            before.text.push_str(&line.text);
            line = Text::new(before.text, before.span.to(line.span));
        }
        if line.text.ends_with('\\') && !line.text.ends_with("\\\\") {
            line.text.pop();
            line.span.end -= 1;
            continued = Some(line);
        } else {
            kept.push(line);
        }
    }
    kept.extend(continued);
    diagnostics.extend(open_comment.map(|span| lines::unclosed(span, "'/")));
    kept
}

/// A directive in a block comment, rewritten as a line comment.
fn as_directive(comment: &Text, diagnostics: &mut Vec<Diagnostic>) -> Option<Text> {
    diagnostics.extend(lines::missing_colon(comment));
    lines::directive(comment)?;
    let mut span = comment.span;
    span.start = span.start.saturating_sub(1);
    Some(Text::new(format!("'{}", comment.text), span))
}
