//! The preprocessor's macros, procedures and functions: their definitions and calls.

use std::rc::Rc;

use base::diagnostic::Diagnostic;
use base::source::Text;
use hashbrown::HashMap;
use serde_json::Value;

use super::expression::unreadable;
use super::{LINE_COST, Outcome, Preprocessor, identifier};
use crate::scanner::Scanner;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// `!define name(…) text`.
    Macro,
    /// It draws lines.
    Procedure,
    Function,
}

pub(super) struct Routine {
    pub kind: Kind,
    /// Each with its default.
    parameters: Vec<(String, Option<Value>)>,
    /// Its arguments are text, not expressions.
    is_unquoted: bool,
    body: Vec<Text>,
}

/// An argument, with its parameter's name if it has one.
type Argument = (Option<String>, Value);

impl Preprocessor<'_, '_> {
    pub(super) fn define<'t>(&mut self, line: &'t Text, rest: &mut &'t [Text]) -> Outcome {
        let wrong = || Diagnostic::error(line.span, "cannot read this definition");
        let mut scanner = Scanner::new(line);
        scanner.eat("!");
        let mut is_unquoted = false;
        while let Some(word) = scanner.keyword_in(&["unquoted", "final"]) {
            is_unquoted |= word == "unquoted";
        }
        let keyword = scanner.keyword_in(&["define", "definelong", "procedure", "function"]).ok_or_else(wrong)?;
        let is_one_line = keyword == "define" || line.text.contains("!return") || line.text.contains(") return ");
        let lines = if is_one_line { None } else { Some(self.body(line, rest, &format!("end{keyword}"))?) };
        let name = identifier(&mut scanner).ok_or_else(wrong)?.text;
        if keyword == "define" && !scanner.ahead().starts_with('(') {
            let value = self.substitute(&scanner.rest())?;
            self.globals.insert(name, value.into());
            return Ok(());
        }
        let mut parameters = Vec::new();
        while scanner.one_of(&["(", ","]).is_some() && !scanner.peek().starts_with(')') {
            let name = identifier(&mut scanner).ok_or_else(wrong)?.text;
            parameters.push((name, if scanner.eat("=") { Some(self.evaluate(&mut scanner)?) } else { None }));
        }
        scanner.eat(")");
        let mut text = scanner.rest();
        let kind = match keyword {
            "define" => Kind::Macro,
            "function" => Kind::Function,
            _ => Kind::Procedure,
        };
        if kind == Kind::Function && text.text.starts_with("return") {
            text.text.insert(0, '!');
        }
        let body = lines.map_or_else(|| vec![text], <[Text]>::to_vec);
        let overloads = self.routines.entry(name).or_default();
        overloads.retain(|known| known.parameters.len() != parameters.len());
        is_unquoted |= keyword.starts_with("define");
        overloads.push(Rc::new(Routine { kind, parameters, is_unquoted, body }));
        Ok(())
    }

    /// Calls `name` with the arguments that come next, if it is known. A procedure gives an empty text.
    pub(super) fn call(&mut self, name: &Text, scanner: &mut Scanner<'_>) -> Outcome<Option<Value>> {
        let Some(overloads) = self.routines.get(name.as_str()).cloned() else {
            return self.call_builtin(name, scanner);
        };
        let arguments = self.arguments(scanner, overloads.iter().any(|routine| routine.is_unquoted))?;
        self.invoke(name, &overloads, &arguments).map(Some)
    }

    pub(super) fn invoke(&mut self, name: &Text, overloads: &[Rc<Routine>], arguments: &[Argument]) -> Outcome<Value> {
        let size: usize = overloads.iter().map(|routine| 1 + routine.parameters.len()).sum();
        self.spend(size * (LINE_COST + arguments.len()), name.span)?;
        let fitting = overloads.iter().filter_map(|routine| Some((routine, bind(routine, arguments)?)));
        let (routine, variables) = fitting.min_by_key(|(routine, _)| routine.parameters.len()).ok_or_else(|| {
            Diagnostic::error(name.span, format!("`{}` does not take these {} arguments", name.text, arguments.len()))
        })?;
        self.locals.push(variables);
        let outcome = self.repeated(name.span, |this| match routine.kind {
            Kind::Macro => this.substitute(&routine.body[0]).map(|text| Some(text.into())),
            _ => this.run(&routine.body),
        });
        self.locals.pop();
        let silent = || Diagnostic::error(name.span, format!("the function `{}` returns nothing", name.text));
        outcome?.or((routine.kind == Kind::Procedure).then(|| "".into())).ok_or_else(silent)
    }

    pub(super) fn arguments(&mut self, scanner: &mut Scanner<'_>, is_unquoted: bool) -> Outcome<Vec<Argument>> {
        let span = scanner.take(0).span;
        let mut arguments = Vec::new();
        while scanner.one_of(&["(", ","]).is_some() && !(arguments.is_empty() && scanner.peek().starts_with(')')) {
            let name = scanner.attempt(|scanner| {
                let name = identifier(scanner).filter(|name| name.text.starts_with('$'))?;
                (scanner.eat("=") && !scanner.ahead().starts_with('=')).then_some(name.text)
            });
            let value = if is_unquoted {
                let text = unquoted_argument(scanner);
                self.nested(span, |this| this.substitute(&text))?.into()
            } else {
                self.evaluate(scanner)?
            };
            arguments.push((name, value));
        }
        scanner.expect(")").map(|()| arguments).ok_or_else(|| unreadable(span))
    }
}

/// A string, or the text up to the next comma outside brackets.
fn unquoted_argument(scanner: &mut Scanner<'_>) -> Text {
    let quoted = scanner.attempt(|scanner| {
        let text = scanner.between("\"", "\"").or_else(|| scanner.between("'", "'"))?;
        scanner.peek().starts_with([',', ')']).then_some(text)
    });
    quoted.unwrap_or_else(|| {
        let mut open = 0usize;
        let length = scanner.peek().find(|c| {
            let ends = open == 0 && (c == ',' || c == ')');
            open = (open + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            ends
        });
        scanner.take(length.unwrap_or(scanner.peek().len())).trim()
    })
}

/// The routine's variables at its start, if the arguments fit it.
fn bind(routine: &Routine, arguments: &[Argument]) -> Option<HashMap<String, Value>> {
    let mut by_position = arguments.iter().filter(|(name, _)| name.is_none());
    let variables = routine.parameters.iter().map(|(parameter, default)| {
        let named = arguments.iter().find(|(name, _)| name.as_ref() == Some(parameter));
        let given = named.or_else(|| by_position.next()).map(|(_, value)| value);
        Some((parameter.clone(), given.or(default.as_ref())?.clone()))
    });
    let variables = variables.collect::<Option<_>>()?;
    by_position.next().is_none().then_some(variables)
}
