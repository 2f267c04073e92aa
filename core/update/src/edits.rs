//! Says how two texts of a file differ, as the edits of a report.

use report::Edit;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use syntax::call::is_name_part;

pub(crate) fn between(file: &str, old: &str, new: &str) -> Vec<Edit> {
    let (old, new) = (Vec::from_iter(old.split('\n')), Vec::from_iter(new.split('\n')));
    let mut edits = Vec::new();
    for (tag, gone, come) in capture_diff_slices(Algorithm::Myers, &old, &new).iter().map(|it| it.as_tag_tuple()) {
        if tag == DiffTag::Equal {
            continue;
        }
        if gone.len() == come.len() {
            edits.extend(gone.zip(come).map(|(line, other)| in_line(file, line + 1, old[line], new[other])));
        } else if gone.end < old.len() {
            let text = String::from_iter(new[come].iter().map(|line| format!("{line}\n")));
            edits.push(Edit::new(file, (gone.start + 1, 1), (gone.end + 1, 1), text));
        } else {
            // The last line has no line break of its own, so each takes the one before it.
            let end_of = |line: usize| (line, old[line - 1].chars().count() + 1);
            let text = String::from_iter(new[come].iter().map(|line| format!("\n{line}")));
            edits.push(Edit::new(file, end_of(gone.start.max(1)), end_of(gone.end), text));
        }
    }
    edits
}

/// It replaces whole words.
fn in_line(file: &str, line: usize, old: &str, new: &str) -> Edit {
    let (old, new) = (Vec::from_iter(old.chars()), Vec::from_iter(new.chars()));
    let mut start = old.iter().zip(&new).take_while(|(one, other)| one == other).count();
    let is_in_word = |text: &[char], at: usize| at > 0 && text.get(at - 1..=at).is_some_and(is_word);
    while is_in_word(&old, start) || is_in_word(&new, start) {
        start -= 1;
    }
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let mut kept = ends.take_while(|(one, other)| one == other).count();
    while kept > 0 && (is_in_word(&old, old.len() - kept) || is_in_word(&new, new.len() - kept)) {
        kept -= 1;
    }
    Edit::new(file, (line, start + 1), (line, old.len() - kept + 1), String::from_iter(&new[start..new.len() - kept]))
}

fn is_word(letters: &[char]) -> bool {
    letters.iter().copied().all(is_name_part)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(old: &str, new: &str) -> Vec<(usize, usize, Option<usize>, usize, String)> {
        between("a", old, new).into_iter().map(|it| (it.line, it.column, it.end_line, it.end_column, it.text)).collect()
    }

    #[test]
    fn words_lines_and_the_last_line() {
        assert_eq!(shown("a\né : book(x)\n", "a\né : look(x)\n"), [(2, 5, None, 9, "look".into())]);
        assert_eq!(shown("a\nb\nc", "a\nc"), [(2, 1, Some(3), 1, String::new())]);
        assert_eq!(shown("a\nbb", "a"), [(1, 2, Some(2), 3, String::new())]);
        assert_eq!(shown("a\nbb", "a\nbb\nc"), [(2, 3, None, 3, "\nc".into())]);
    }
}
