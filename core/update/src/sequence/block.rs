//! Where the parts of a diagram stand in its file, down to the lines that the reader keeps no place for.

use base::source::{Span, Text};

use super::plot::{ArrowId, Plot};
use crate::document::{Document, MACRO, Refusal, occurrences, part, statement};

const BARS: [&str; 3] = ["activate", "deactivate", "destroy"];

/// The first word of a line.
pub(super) fn keyword(line: &str) -> String {
    statement(line).split(|c: char| !c.is_alphabetic()).next().unwrap_or_default().to_lowercase()
}

/// The arrow's line, unless a macro or a loop has made the arrow.
pub(super) fn line(plot: &Plot<'_>, id: ArrowId, document: &Document<'_>) -> Result<Span, Refusal> {
    let span = plot.arrows[id].span;
    if document.is_xmi(span.file) {
        return Err(crate::document::XMI);
    }
    let text = plot.files.slice(span);
    let is_drawn = text.split(':').next().is_some_and(|ends| ends.contains('-'))
        || text.starts_with('"')
        || keyword(text) == "return";
    let is_shared = plot.arrows.iter().filter(|other| other.span == span).count() > 1;
    if is_drawn && !is_shared { Ok(span) } else { Err(MACRO) }
}

/// Where the label begins, or the line ends if there is none.
pub(super) fn label_start(plot: &Plot<'_>, id: ArrowId, document: &Document<'_>) -> Result<u32, Refusal> {
    let line = line(plot, id, document)?;
    let text = plot.files.slice(line);
    let mut is_quoted = false;
    let colon = text.find(|c| {
        is_quoted ^= c == '"';
        c == ':' && !is_quoted
    });
    let start = colon.map_or(text.len(), |at| text.len() - text[at + 1..].trim_start().len());
    Ok(line.start + if keyword(text) == "return" { 0 } else { start as u32 })
}

pub(super) fn word_in_label(
    plot: &Plot<'_>,
    id: ArrowId,
    word: &Text,
    document: &Document<'_>,
) -> Result<Span, Refusal> {
    document.find(word, Span { start: label_start(plot, id, document)?, ..plot.arrows[id].span })
}

/// The part of an arrow's line that names its ends.
pub(super) fn ends(plot: &Plot<'_>, id: ArrowId, document: &Document<'_>) -> Result<Span, Refusal> {
    Ok(Span { end: label_start(plot, id, document)?, ..plot.arrows[id].span })
}

/// The lines from a fragment's first to its `end`.
pub(super) fn of_fragment(plot: &Plot<'_>, id: usize, document: &Document<'_>) -> Result<Span, Refusal> {
    let (fragment, mut last) = (&plot.fragments[id], document.lines(plot.fragments[id].last.0));
    let is_end = |line: &str| {
        let mut words = statement(line).split_whitespace();
        words.next() == Some("end") && !matches!(words.next(), Some("note" | "hnote" | "rnote" | "ref" | "box"))
    };
    for _ in 0..fragment.last.1 {
        let mut following = std::iter::successors(document.line_after(last), |&it| document.line_after(it));
        last = following.find(|&it| is_end(plot.files.slice(it)) && !is_prose(plot, it)).ok_or(MACRO)?;
    }
    Some(document.lines(fragment.span).to(last)).filter(|_| fragment.span.file == last.file).ok_or(MACRO)
}

/// The lines of a call, with all that is drawn beneath it, its bars, its notes and its return.
pub(super) fn of_call(plot: &Plot<'_>, id: ArrowId, document: &Document<'_>) -> Result<Span, Refusal> {
    let (arrow, mut lines) = (&plot.arrows[id], document.lines(line(plot, id, document)?));
    let own = Vec::from_iter([id].into_iter().chain(plot.beneath(id)));
    for &inner in &own {
        let inside = plot.arrows[inner].path.get(arrow.path.len()).map(|&(it, _)| of_fragment(plot, it, document));
        let parts = [Some(line(plot, inner, document)?), plot.arrows[inner].note, inside.transpose()?];
        lines = parts.into_iter().flatten().fold(lines, |all, part| all.to(document.lines(part)));
    }
    let holds = |span: Span| span.file == lines.file && lines.range().contains(&(span.start as usize));
    let is_apart = |&other: &ArrowId| own.contains(&other) != holds(plot.arrows[other].span);
    if (0..plot.arrows.len()).any(|other| is_apart(&other))
        || own.iter().any(|&it| !plot.arrows[it].path.starts_with(&arrow.path))
    {
        return Err("its lines are mixed with those of other calls");
    }
    let names = |line: Span, lifeline: Option<usize>| {
        lifeline.is_some_and(|it| !occurrences(plot.files.slice(line), &plot.parts[it].drawn.alias).is_empty())
    };
    let is_own_bar = |&line: &Span| {
        let receives = own.iter().any(|&it| plot.arrows[it].is_solid() && names(line, plot.arrows[it].to));
        let is_senders = names(line, arrow.from) && !lines_open_bar(plot, lines, arrow.from);
        BARS.contains(&&*keyword(plot.files.slice(line)))
            && receives
            && (!is_senders || keyword(plot.files.slice(line)) == "activate")
    };
    let mut whole = lines;
    let following = std::iter::successors(document.line_after(lines), |&it| document.line_after(it));
    for line in following.filter(|&it| !statement(plot.files.slice(it)).is_empty()).take_while(is_own_bar) {
        whole = whole.to(line);
    }
    let creation =
        document.line_before(lines).filter(|&it| keyword(plot.files.slice(it)) == "create" && names(it, arrow.to));
    Ok(creation.map_or(whole, |it| whole.to(it)))
}

/// Whether the line lies in a block comment, or is the text of a note or the like. Such a line may begin with any word.
fn is_prose(plot: &Plot<'_>, line: Span) -> bool {
    plot.prose.iter().any(|prose| prose.file == line.file && prose.range().contains(&(line.start as usize)))
}

/// Those parts of a file, from a line on and as far as the diagram goes.
pub(super) fn prose(first: Span, document: &Document<'_>) -> Vec<Span> {
    const TEXTS: [&str; 8] = ["note", "hnote", "rnote", "ref", "legend", "title", "header", "footer"];
    let (mut all, mut open) = (Vec::new(), None::<(Span, bool)>);
    for line in std::iter::successors(Some(document.lines(first)), |&it| document.line_after(it)) {
        let (text, word) = (statement(document.files.slice(line)), keyword(document.files.slice(line)));
        let has_body = TEXTS.contains(&&*word)
            && if TEXTS[..4].contains(&&*word) { !text.contains(':') } else { text == word || word == "legend" };
        let ends_text = text.strip_prefix("end").is_some_and(|rest| TEXTS.contains(&rest.trim()));
        match open {
            Some((start, is_comment)) if (is_comment && text.contains("'/")) || (!is_comment && ends_text) => {
                all.push(Span { end: line.end + 1, ..start });
                open = None;
            }
            None if text.contains("@enduml") || text.starts_with("```") => break,
            None if text.starts_with("/'") && !text[2..].contains("'/") => open = Some((line, true)),
            None if has_body => open = Some((Span { start: line.end, ..line }, false)),
            _ => {}
        }
    }
    all
}

/// The lines with the comment that stands right above them.
pub(super) fn with_comment(plot: &Plot<'_>, lines: Span, document: &Document<'_>) -> Span {
    let is_comment = |&line: &Span| {
        let text = statement(plot.files.slice(line));
        (text.starts_with('\'') || text.starts_with("%%")) && !text.contains("seqwatch:") && !is_prose(plot, line)
    };
    let above = std::iter::successors(document.line_before(lines), |&it| document.line_before(it));
    above.take_while(is_comment).fold(lines, Span::to)
}

/// Whether the lines begin a bar on the lifeline, as those of a call on oneself do.
fn lines_open_bar(plot: &Plot<'_>, lines: Span, lifeline: Option<usize>) -> bool {
    let is_opening = |line: &str| {
        let names = lifeline.is_some_and(|it| !occurrences(line, &plot.parts[it].drawn.alias).is_empty());
        keyword(line) == "activate" && names
    };
    plot.files.slice(lines).lines().any(is_opening)
}

/// Takes out the arrows, bars and fragments among the lines. Comments and notes stay.
pub(super) fn remove(plot: &Plot<'_>, lines: Span, document: &mut Document<'_>) -> Result<(), Refusal> {
    let text = plot.files.slice(lines);
    if text.lines().any(|line| ["note", "hnote", "rnote", "ref"].contains(&&*keyword(line))) {
        return Err("the call is gone, but prose hangs on it");
    }
    let mut start = 0;
    for line in text.split('\n') {
        let is_remark = statement(line).is_empty() || statement(line).starts_with(['\'', '%', '/', '=', '.']);
        if !is_remark && !is_prose(plot, part(lines, start..start)) {
            document.remove_lines(part(lines, start..start + line.len()));
        }
        start += line.len() + 1;
    }
    Ok(())
}

/// The diagram's lines in its own file, as far as they may name a lifeline.
pub(super) fn all_lines(plot: &Plot<'_>, document: &Document<'_>) -> Vec<Span> {
    let lines =
        std::iter::successors(document.line_after(document.lines(plot.diagram.span)), |&it| document.line_after(it));
    let last =
        plot.arrows.iter().map(|it| it.span).filter(|it| it.file == plot.diagram.span.file).max().unwrap_or_default();
    let is_over = |line: Span| {
        let text = plot.files.slice(line).trim_start_matches([' ', '\t', '>']);
        line.start > last.start
            && (text.contains("@enduml")
                || ["```", "~~~", "----", "....", "*/", "</"].iter().any(|it| text.starts_with(it)))
    };
    lines.take_while(|&line| !is_over(line)).filter(|&line| !is_prose(plot, line)).collect()
}
