//! What is still open at the end of half-typed text, and which variables that gives.

use syntax::call::is_name_part;

#[derive(Default)]
pub(super) struct Nesting<'a> {
    open: Vec<Frame<'a>>,
    /// The names of `let` and `for` statements, and of `let`s whose `in` has come, outside all brackets.
    outermost: Vec<&'a str>,
    /// The quote of a string that has not ended.
    pub quote: Option<char>,
    pub is_in_comment: bool,
}

struct Frame<'a> {
    /// A bracket, or the last keyword so far of an `if` or a `let`.
    opener: &'a str,
    /// Those that are in scope.
    names: Vec<&'a str>,
    /// Those that a `|` would make the variables of a loop.
    listed: Vec<&'a str>,
}

impl<'a> Nesting<'a> {
    pub fn of(text: &'a str) -> Self {
        let (mut nesting, mut rest, mut before) = (Self::default(), text.trim_start(), "");
        while let Some(first) = rest.chars().next() {
            let length = match first {
                _ if rest.starts_with("--") || rest.starts_with("//") => rest.find('\n'),
                // An apostrophe in a word opens no string.
                '\'' | '"' if !text[..text.len() - rest.len()].ends_with(char::is_alphanumeric) => {
                    string_length(rest, first)
                }
                _ if is_name_part(first) => Some(rest.find(|c| !is_name_part(c)).unwrap_or(rest.len())),
                _ => Some(if rest.starts_with("<-") { 2 } else { first.len_utf8() }),
            };
            let Some(length) = length else {
                (nesting.quote, nesting.is_in_comment) =
                    (Some(first).filter(|c| "'\"".contains(*c)), "-/".contains(first));
                break;
            };
            nesting.take(&rest[..length], before);
            (before, rest) = (&rest[..length], rest[length..].trim_start());
        }
        nesting
    }

    fn take(&mut self, token: &'a str, before: &str) {
        let opener = self.open.last().map_or("", |frame| frame.opener);
        let is_name = token.starts_with(is_name_part);
        match (token, self.open.last_mut()) {
            (_, _) if is_name && before == "." => {}
            ("(" | "[" | "{" | "if" | "let", _) => {
                self.open.push(Frame { opener: token, names: Vec::new(), listed: Vec::new() })
            }
            (")" | "]" | "}", _) => {
                self.open.truncate(self.open.iter().rposition(|frame| "([{".contains(frame.opener)).unwrap_or(0));
            }
            ("then" | "else", Some(frame)) if ["if", "then"].contains(&opener) => frame.opener = token,
            ("elseif", Some(frame)) if opener == "then" => frame.opener = "if",
            ("endif", _) if ["then", "else"].contains(&opener) => drop(self.open.pop()),
            ("in" | ";", _) if opener == "let" => {
                let names = self.open.pop().map(|frame| frame.names).unwrap_or_default();
                self.names().extend(names);
            }
            ("|", Some(frame)) => frame.names.append(&mut frame.listed),
            (_, Some(frame)) if is_name && opener == "let" && ["let", ","].contains(&before) => frame.names.push(token),
            (_, Some(frame)) if is_name && ["(", ",", ";", "<-"].contains(&before) => frame.listed.push(token),
            _ if is_name && before == "for" => self.names().push(token),
            _ => {}
        }
    }

    fn names(&mut self) -> &mut Vec<&'a str> {
        self.open.last_mut().map_or(&mut self.outermost, |frame| &mut frame.names)
    }

    /// The variables of the loops and `let`s around the end, innermost first.
    pub fn variables(&self) -> impl Iterator<Item = &'a str> {
        self.outermost.iter().chain(self.open.iter().flat_map(|frame| &frame.names)).rev().copied()
    }

    pub fn is_in(&self, bracket: &str) -> bool {
        self.open.iter().any(|frame| frame.opener == bracket)
    }

    /// The least that would make the text whole.
    pub fn closers(&self) -> String {
        let closer = |frame: &Frame<'_>| match frame.opener {
            "(" => ")",
            "[" => "]",
            "{" => "}",
            "let" => " in true",
            "if" => " then true else true endif",
            "then" => " else true endif",
            _ => " endif",
        };
        String::from_iter(self.quote) + &String::from_iter(self.open.iter().rev().map(closer))
    }
}

fn string_length(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let is_end = |c: char| {
        let ends = c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        ends
    };
    Some(text[1..].find(is_end)? + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_closes_what_is_open_and_knows_the_variables_there() {
        let read = |text| (Nesting::of(text).closers(), Vec::from_iter(Nesting::of(text).variables()).join(" "));
        assert_eq!(
            read("a->exists(x | x) and b->forAll(p, q : T | if f(')') then p."),
            (" else true endif)".into(), "q p".into())
        );
        assert_eq!(read("let a = 1, b = g(c, d) in m->iterate(k <- v; n = 0 | "), (")".into(), "n v k b a".into()));
        assert_eq!(read("{let room = size() -- it's (\n + "), (" in true}".into(), "room".into()));
        assert_eq!(read("x.if = 'it\\'s"), ("'".into(), "".into()));
    }
}
