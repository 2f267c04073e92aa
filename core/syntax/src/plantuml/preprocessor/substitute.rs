//! Puts the values of variables, functions and procedures into a line that draws.

use base::source::Text;

use super::expression::shown;
use super::routine::Kind;
use super::{Outcome, Preprocessor, builtin, identifier_length};
use crate::scanner::Scanner;

impl Preprocessor<'_, '_> {
    /// Adds the line to the diagram, as the several lines that a procedure in it may make.
    pub(super) fn emit(&mut self, line: &Text) -> Outcome {
        let is_plain = self.globals.is_empty() && self.routines.is_empty() && !line.text.contains('%');
        if is_plain || line.text.starts_with('\'') {
            self.output.push(line.clone());
            return Ok(());
        }
        let outer = self.call_site;
        let span = *self.call_site.get_or_insert(line.span);
        let text = self.substitute(line);
        self.call_site = outer;
        self.output.extend(text?.split('\n').map(|part| Text::new(part.trim(), span)));
        Ok(())
    }

    pub(super) fn substitute(&mut self, line: &Text) -> Outcome<String> {
        let mut text = String::new();
        let mut scanner = Scanner::new(line);
        while !scanner.is_done() {
            let blanks = scanner.ahead().len() - scanner.peek().len();
            text.push_str(&scanner.ahead()[..blanks]);
            let ahead = scanner.peek();
            let length = identifier_length(ahead);
            if length == 0 {
                // The letter of an escape such as `\n` does not start the word after it.
                let length = if ahead.starts_with("\\n") { 2 } else { ahead.ceil_char_boundary(1) };
                text.push_str(scanner.take(length).as_str());
                continue;
            }
            let word = scanner.take(length);
            let Some(value) = self.expand(&word, &mut scanner)? else {
                text.push_str(word.as_str());
                continue;
            };
            // `##` glues a value to the text beside it.
            text.truncate(text.strip_suffix("##").map_or(text.len(), str::len));
            text.push_str(&value);
            if !scanner.at_blank() {
                scanner.eat("##");
            }
        }
        Ok(text)
    }

    /// What the word stands for, if anything.
    fn expand(&mut self, word: &Text, scanner: &mut Scanner<'_>) -> Outcome<Option<String>> {
        let overloads = self.routines.get(word.as_str());
        let is_procedure = overloads.is_some_and(|all| all.iter().any(|routine| routine.kind == Kind::Procedure));
        let is_callable = overloads.is_some() || builtin::is_known(word.as_str());
        let before = self.output.len();
        let value = if is_callable && scanner.ahead().starts_with('(') {
            self.call(word, scanner)?
        } else if let Some(overloads) = overloads.filter(|_| is_procedure && !word.text.starts_with('$')).cloned() {
            Some(self.invoke(word, &overloads, &[])?)
        } else {
            self.look_up(word, scanner)?
        };
        let drawn: Vec<_> = self.output.drain(before..).map(|line| line.text).collect();
        let text = value.map(|value| drawn.join("\n") + &shown(&value));
        self.spend(text.as_ref().map_or(0, String::len), word.span)?;
        Ok(text)
    }
}
