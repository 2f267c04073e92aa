//! The preprocessor's conditions and loops.

use base::diagnostic::Diagnostic;
use base::source::Text;
use serde_json::Value;

use super::expression::is_true;
use super::{LINE_COST, Outcome, Preprocessor, command, identifier};
use crate::lines;

/// A line that opens or divides a block, and the lines that it governs.
type Branch<'t> = (&'t Text, &'t [Text]);

/// Takes the lines up to the `end` that belongs to `opening`, split at any `else` or `elseif` if it is a condition.
pub(super) fn block<'t>(opening: &'t Text, rest: &mut &'t [Text], end: &str) -> Outcome<Vec<Branch<'t>>> {
    let openers: &[&str] = match end {
        "endif" => &["if", "ifdef", "ifndef"],
        "endwhile" => &["while"],
        "endfor" => &["foreach"],
        _ => &[],
    };
    let all = std::mem::take(rest);
    let (mut branches, mut head, mut start, mut depth) = (vec![], opening, 0, 0);
    for (index, line) in all.iter().enumerate() {
        let Some((word, _)) = command(line) else { continue };
        let divides = end == "endif" && matches!(word.as_str(), "else" | "elseif");
        if depth == 0 && (divides || word == end) {
            branches.push((head, &all[start..index]));
            (head, start) = (line, index + 1);
            if !divides {
                *rest = &all[start..];
                return Ok(branches);
            }
        } else if word == end {
            depth -= 1;
        } else if openers.contains(&word.as_str()) {
            depth += 1;
        }
    }
    Err(lines::unclosed(opening.span, &format!("!{end}")))
}

impl Preprocessor<'_, '_> {
    /// Like [`block`]. Lines that a loop passes over again and again are work too.
    fn branches<'t>(&mut self, opening: &'t Text, rest: &mut &'t [Text], end: &str) -> Outcome<Vec<Branch<'t>>> {
        let before = rest.len();
        let branches = block(opening, rest, end)?;
        if self.repeating > 0 || self.including.len() > 1 {
            self.spend((before - rest.len()) * LINE_COST / 4, opening.span)?;
        }
        Ok(branches)
    }

    pub(super) fn choose<'t>(&mut self, opening: &'t Text, rest: &mut &'t [Text]) -> Outcome<Option<Value>> {
        for (head, body) in self.branches(opening, rest, "endif")? {
            if self.holds(head)? {
                return self.nested(head.span, |this| this.run(body));
            }
        }
        Ok(None)
    }

    fn holds(&mut self, head: &Text) -> Outcome<bool> {
        let Some((word, mut scanner)) = command(head) else { return Ok(false) };
        let condition = scanner.rest();
        let is_defined = |name: &str| {
            let name = name.trim_matches([' ', '\t', '(', ')']);
            let bare = name.trim_start_matches('!');
            (self.variable(bare).is_some() || self.routines.contains_key(bare)) == (bare == name)
        };
        let are_defined = || condition.text.split("||").any(|names| names.split("&&").all(is_defined));
        Ok(match word.as_str() {
            "else" if condition.text.is_empty() => true,
            "else" => return Err(Diagnostic::error(head.span, "`!else` takes no condition: write `!elseif`")),
            "ifdef" => are_defined(),
            "ifndef" => !are_defined(),
            _ => is_true(&self.evaluate_all(&condition)?),
        })
    }

    /// `!while condition` or `!foreach $name in list`.
    pub(super) fn repeat<'t>(&mut self, opening: &'t Text, rest: &mut &'t [Text]) -> Outcome<Option<Value>> {
        let Some((word, mut scanner)) = command(opening) else { return Ok(None) };
        let body = self.body(opening, rest, if word == "while" { "endwhile" } else { "endfor" })?;
        self.repeated(opening.span, |this| {
            let mut items = None;
            if word == "foreach" {
                let wrong = || Diagnostic::error(opening.span, "this is not of the form `!foreach $name in list`");
                let name = identifier(&mut scanner).filter(|_| scanner.keyword("in")).ok_or_else(wrong)?;
                let Value::Array(list) = this.evaluate_all(&scanner.rest())? else { return Err(wrong()) };
                items = Some((name.text, list.into_iter()));
            }
            loop {
                this.spend(LINE_COST + opening.text.len(), opening.span)?;
                match items.as_mut().map(|(name, items)| (name.clone(), items.next())) {
                    Some((name, Some(item))) => this.set(name, item, None),
                    None if this.holds(opening)? => {}
                    _ => return Ok(None),
                }
                if let Some(value) = this.run(body)? {
                    return Ok(Some(value));
                }
            }
        })
    }

    /// Takes the lines of a block that has no branches.
    pub(super) fn body<'t>(&mut self, opening: &'t Text, rest: &mut &'t [Text], end: &str) -> Outcome<&'t [Text]> {
        Ok(self.branches(opening, rest, end)?[0].1)
    }
}
