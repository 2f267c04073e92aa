//! Reads commands from a terminal, with editing, history and completion.

use std::fs;
use std::io::stdin;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Behavior, CompletionType, Config, Context, Editor, Helper};
use seqwatch_host::console::is_complete;

use super::help;
use crate::terminal;

pub struct Prompt {
    editor: Editor<Names, FileHistory>,
    history: Option<PathBuf>,
}

impl Prompt {
    pub fn new() -> Result<Self> {
        // It draws on the terminal itself, since standard output stays the program's.
        let config = Config::builder().behavior(Behavior::PreferTerm).completion_type(CompletionType::List);
        let config = config.auto_add_history(true).max_history_size(1000)?.build();
        let mut editor = Editor::with_config(config).context("cannot use the terminal")?;
        let folder = dirs::state_dir().or_else(dirs::data_local_dir).map(|state| state.join("seqwatch"));
        let history = folder.filter(|folder| fs::create_dir_all(folder).is_ok()).map(|folder| folder.join("history"));
        // There is none at first, and the console works without.
        let _ = history.as_ref().map(|file| editor.load_history(file));
        Ok(Self { editor, history })
    }

    /// `None` at Ctrl-D, or if the terminal has gone.
    pub fn read(&mut self, names: Vec<String>) -> Option<String> {
        self.editor.set_helper(Some(Names(names)));
        let typed = self.editor.readline("seqwatch> ");
        let _ = self.history.as_ref().map(|file| self.editor.append_history(file));
        match typed {
            Err(ReadlineError::Interrupted) => Some(String::new()),
            typed => typed.ok(),
        }
    }
}

/// How the terminal was before the prompt, for when the program ends while a command is being typed.
pub struct TerminalModes(Termios);

impl TerminalModes {
    pub fn save() -> Result<Self> {
        Ok(Self(tcgetattr(stdin()).context("cannot use the terminal")?))
    }

    pub fn restore(self) {
        const END_BRACKETED_PASTE: &str = "\x1b[?2004l";
        // It fails only if the terminal has gone.
        let _ = tcsetattr(stdin(), OptionalActions::Now, &self.0);
        terminal::show(&format!("{END_BRACKETED_PASTE}\n"));
    }
}

/// The variables, locals, specs and methods that the agent knows where the program is stopped.
struct Names(Vec<String>);

impl Completer for Names {
    type Candidate = Pair;

    fn complete(&self, line: &str, at: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let command = line[..at].rsplit([';', '{', '\n']).next().unwrap_or_default().trim_start();
        if command.starts_with("load spec ") || command.starts_with("delete spec ") {
            return FilenameCompleter::new().complete_path(line, at);
        }
        let before = command.trim_end_matches(|next: char| next.is_alphanumeric() || "_$@.".contains(next));
        let word = &command[before.len()..];
        let keywords = help::words_after(before);
        let names =
            self.0.iter().filter(|name| if before.is_empty() { name.starts_with('$') } else { keywords.is_empty() });
        let mut found: Vec<_> = keywords.iter().map(|keyword| format!("{keyword} ")).chain(names.cloned()).collect();
        found.retain(|name| name.starts_with(word));
        found.sort();
        found.dedup();
        Ok((at - word.len(), found.into_iter().map(|name| Pair { display: name.clone(), replacement: name }).collect()))
    }
}

impl Validator for Names {
    fn validate(&self, typed: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        Ok(if is_complete(typed.input()) { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl Hinter for Names {
    type Hint = String;
}

impl Highlighter for Names {}

impl Helper for Names {}
