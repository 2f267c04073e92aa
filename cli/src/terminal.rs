//! Writes to standard error, since standard output stays the program's.

use std::io::{IsTerminal, Write, stderr};

use seqwatch_core::report::{Cause, Diagnostic, Severity, Style};

/// Colour only on a terminal, and not under `NO_COLOR`.
pub fn style() -> Style {
    let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    if stderr().is_terminal() && !refused { Style::Coloured } else { Style::Plain }
}

pub fn show(text: &str) {
    // With standard error closed there is nobody to tell, and the exit status still counts.
    let _ = stderr().write_all(text.as_bytes());
}

/// One line, in which the words of a file or a program cannot steer the terminal.
pub fn tame(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn show_diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    let style = style();
    diagnostics.into_iter().for_each(|diagnostic| show(&diagnostic.render(style)));
}

pub fn show_error(message: &str) {
    show(Diagnostic::new(Severity::Error, Cause::Spec, message).render(style()).trim_end());
    show("\n");
}
