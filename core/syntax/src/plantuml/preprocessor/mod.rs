//! PlantUML's preprocessor: runs the lines that start with `!`, and expands variables and macros in the others.
//!
//! A line from an included file keeps its place in that file. One that a macro made stands where the macro was called.

mod builtin;
mod control;
mod expression;
mod include;
mod json;
mod routine;
mod substitute;

use std::rc::Rc;

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};
use hashbrown::{HashMap, HashSet};
use serde_json::Value;

use self::include::Included;
use self::routine::Routine;
use super::comments;
use crate::reading::too_deep;
use crate::scanner::{Scanner, is_word};
use crate::size::Room;
use crate::{Reading, lines};

type Outcome<T = ()> = Result<T, Diagnostic>;

/// What a line costs beside its bytes, so that a loop of empty lines also runs out.
const LINE_COST: usize = 32;

/// What the diagrams of one file share.
pub(crate) struct Shared {
    included: Included,
    /// How many more bytes includes, macros and loops may work through.
    budget: usize,
    /// For the lines that come of them.
    pub(super) room: Room,
}

impl Shared {
    pub fn new(reading: &Reading<'_>) -> Self {
        Self { included: Included::default(), budget: reading.limits.expansion, room: Room::new(reading.limits) }
    }
}

struct Preprocessor<'r, 'a> {
    reading: &'r mut Reading<'a>,
    shared: &'r mut Shared,
    diagnostics: &'r mut Vec<Diagnostic>,
    output: Vec<Text>,
    globals: HashMap<String, Value>,
    /// The variables of each call that is running.
    locals: Vec<HashMap<String, Value>>,
    routines: HashMap<String, Vec<Rc<Routine>>>,
    /// The parts of this diagram that `!startsub` has named.
    parts: HashMap<String, Vec<Text>>,
    /// The files that are being included, from the outside in, and those that have been.
    including: Vec<String>,
    seen: HashSet<String>,
    /// The line that called the outermost macro.
    call_site: Option<Span>,
    depth: usize,
    /// Inside a loop or a call, the first error ends it, or else the error would repeat.
    repeating: usize,
    /// A limit has been passed, so nothing more is read.
    is_stopped: bool,
}

/// A diagram's lines as PlantUML's parsers get them, with its directives. `None` if a limit was passed.
pub(super) fn run(
    lines: &[Text],
    reading: &mut Reading<'_>,
    shared: &mut Shared,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Vec<Text>> {
    let lines = comments::strip(lines, diagnostics);
    let (globals, routines, parts, seen) = Default::default();
    let including = lines.first().map(|line| reading.files.name(line.span.file).into()).into_iter().collect();
    let mut preprocessor = Preprocessor {
        reading,
        shared,
        diagnostics,
        output: Vec::new(),
        globals,
        locals: Vec::new(),
        routines,
        parts,
        including,
        seen,
        call_site: None,
        depth: 0,
        repeating: 0,
        is_stopped: false,
    };
    let outcome = preprocessor.run(&lines);
    let output = preprocessor.output;
    outcome.map_err(|error| diagnostics.push(error)).ok().map(|_| output)
}

impl Preprocessor<'_, '_> {
    /// Gives the value of a `!return`, if it comes to one.
    fn run(&mut self, mut lines: &[Text]) -> Outcome<Option<Value>> {
        while let Some(line) = lines.split_off_first() {
            match self.line(line, &mut lines) {
                Ok(None) => {}
                Err(error) if self.repeating == 0 && !self.is_stopped => self.diagnostics.push(error),
                outcome => return outcome,
            }
        }
        Ok(None)
    }

    fn line<'t>(&mut self, line: &'t Text, rest: &mut &'t [Text]) -> Outcome<Option<Value>> {
        if self.repeating > 0 || self.including.len() > 1 {
            self.spend(LINE_COST + line.text.len(), line.span)?;
        }
        let Some((word, mut scanner)) = command(line) else {
            return self.emit(line).map(|()| None);
        };
        match word.as_str() {
            "if" | "ifdef" | "ifndef" => return self.choose(line, rest),
            "while" | "foreach" => return self.repeat(line, rest),
            "return" if !self.locals.is_empty() => return self.evaluate_all(&scanner.rest()).map(Some),
            "startsub" => return self.named_part(line, rest),
            "define" | "definelong" | "procedure" | "function" | "unquoted" | "final" => self.define(line, rest)?,
            "include" | "include_once" | "include_many" | "includesub" | "includeurl" | "import" => {
                self.include(&word, &scanner.rest(), line.span)?;
            }
            "undef" => {
                let name = scanner.rest().text;
                self.globals.remove(&name);
                self.routines.remove(&name);
            }
            "assert" => {
                if !expression::is_true(&self.evaluate(&mut scanner)?) {
                    return Err(Diagnostic::error(line.span, "this assertion fails"));
                }
            }
            "theme" | "log" | "dump_memory" | "option" | "pragma" | "assume" => {}
            "else" | "elseif" | "return" => return Err(stray(line, &word)),
            _ if word.starts_with("end") && scanner.is_done() => return Err(stray(line, &word)),
            _ => self.assign(line, rest).unwrap_or_else(|| self.emit(line))?,
        }
        Ok(None)
    }

    /// `!$name = value`, with `?=` to keep a value that is there, and with `local` or `global` before the name.
    fn assign(&mut self, line: &Text, rest: &mut &[Text]) -> Option<Outcome> {
        let mut scanner = Scanner::new(line);
        scanner.expect("!")?;
        let scope = scanner.keyword_in(&["local", "global"]);
        let name = identifier(&mut scanner)?.text;
        let is_default = scanner.one_of(&["?=", "="])? == "?=";
        let mut text = scanner.rest();
        // Data in JSON may run over several lines.
        let mut open = 0usize;
        let mut is_closed = |line: &Text| {
            open = (open + line.text.matches(['{', '[']).count()).saturating_sub(line.text.matches(['}', ']']).count());
            open == 0
        };
        if text.text.starts_with(['{', '[']) && !is_closed(&text) {
            let length = rest.iter().position(is_closed).map_or(rest.len(), |last| last + 1);
            text = lines::run_on(text, rest.split_off(..length)?);
        }
        if is_default && self.variable(&name).is_some() {
            return Some(Ok(()));
        }
        Some(self.evaluate_all(&text).map(|value| self.set(name, value, scope)))
    }

    fn variable(&self, name: &str) -> Option<&Value> {
        self.locals.last().and_then(|locals| locals.get(name)).or_else(|| self.globals.get(name))
    }

    fn set(&mut self, name: String, value: Value, scope: Option<&str>) {
        let is_global = |locals: &HashMap<_, _>| !locals.contains_key(&name) && self.globals.contains_key(&name);
        let locals = self.locals.last_mut().filter(|locals| scope.map_or(!is_global(locals), |scope| scope == "local"));
        locals.unwrap_or(&mut self.globals).insert(name, value);
    }

    fn spend(&mut self, bytes: usize, span: Span) -> Outcome {
        self.is_stopped |= bytes > self.shared.budget;
        self.shared.budget = self.shared.budget.saturating_sub(bytes);
        if !self.is_stopped {
            return Ok(());
        }
        let message = format!("includes, macros and loops come to more than {} bytes", self.reading.limits.expansion);
        let error = Diagnostic::error(self.call_site.unwrap_or(span), message);
        Err(error.with_help(String::from("look for a loop that never ends; the limit `expansion` sets the size")))
    }

    /// Runs `work` one level deeper. Blocks, calls, brackets and includes all count, as they share the stack.
    fn nested<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let limit = self.reading.limits.nesting;
        if self.depth >= limit {
            self.is_stopped = true;
            return Err(too_deep(self.call_site.unwrap_or(span), "macros, conditions and includes", limit));
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }

    fn repeated<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.repeating += 1;
        let outcome = self.nested(span, work);
        self.repeating -= 1;
        outcome
    }
}

/// The word after `!`, with `end if` as `endif`, and what follows it.
fn command(line: &Text) -> Option<(String, Scanner<'_>)> {
    let mut scanner = Scanner::new(line);
    scanner.expect("!")?;
    let mut word = scanner.run(is_word).unwrap_or_default().text;
    if word == "end" {
        word += scanner.run(is_word).unwrap_or_default().as_str();
    }
    Some((word, scanner))
}

/// The length of the name that `text` starts with, which may have a `$` or `%` first.
fn identifier_length(text: &str) -> usize {
    let bare = text.strip_prefix(['$', '%']).unwrap_or(text);
    let length = bare.find(|c| !is_word(c)).unwrap_or(bare.len());
    if length == 0 { 0 } else { text.len() - bare.len() + length }
}

fn identifier(scanner: &mut Scanner<'_>) -> Option<Text> {
    Some(identifier_length(scanner.peek())).filter(|&length| length > 0).map(|length| scanner.take(length))
}

fn stray(line: &Text, word: &str) -> Diagnostic {
    Diagnostic::error(line.span, format!("this `!{word}` belongs to nothing that is open"))
}
