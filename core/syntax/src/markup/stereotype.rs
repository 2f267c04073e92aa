//! Parts the stereotypes of a head, such as `<<Service>>`, from its name.

use std::iter::repeat_n;

use base::source::Text;

use super::near;

/// The name, and the words of each stereotype. A head that has no name is left as it is.
pub(crate) fn split(head: Text) -> (Text, Vec<Text>) {
    let (mut name, mut stereotypes) = (String::new(), Vec::new());
    while let Some(c) = head.text[name.len()..].chars().next() {
        let (at, rest) = (name.len(), near(&head.text[name.len()..]));
        let found = [("<<", ">>"), ("\u{ab}", "\u{bb}")].into_iter().find_map(|(open, close)| {
            let (words, after) = rest.strip_prefix(open)?.split_once(close)?;
            // In `<<List<T>>>`, the first `>` belongs to the words.
            let length = words.len() + after.len() - after.trim_start_matches('>').len();
            Some((at + open.len()..at + open.len() + length, open.len() + length + close.len()))
        });
        let Some((words, mut length)) = found.filter(|(words, _)| head.text.is_char_boundary(words.end)) else {
            name.push(c);
            continue;
        };
        stereotypes.push(head.slice(words));
        // A stereotype on a line of its own leaves no empty line behind.
        let after = rest[length..].trim_start_matches(' ');
        if after.starts_with('\n') && super::marks::is_line_start(&name) {
            length = rest.len() - after.len() + 1;
        }
        // Blanks keep the name's columns exact.
        name.extend(repeat_n(' ', length));
    }
    let name = Text::new(name, head.span).trim();
    (if name.text.is_empty() { head } else { name }, stereotypes)
}

/// The words without the spot that may come first, as in `(C,#ADD1B2) Ledger` or `($icon) Ledger`.
pub(crate) fn without_spot(stereotype: &Text) -> Text {
    let words = stereotype.trim();
    let spot = words.text.strip_prefix('(').and_then(|rest| rest.split_once(')')).map(|(spot, _)| spot);
    let is_spot = |spot: &&str| {
        let sign = spot.split(',').next().unwrap_or_default().trim();
        sign.starts_with('$') || sign.chars().count() == 1
    };
    words.slice(spot.filter(is_spot).map_or(0, |spot| spot.len() + 2)..words.text.len()).trim()
}
