//! Writes to standard error, since standard output stays the program's.

use std::any::Any;
use std::io::{Write, stderr};

use seqwatch_core::report::{Cause, Diagnostic, Severity, Style};

pub fn show_error(message: &str) {
    show_own(Severity::Error, message);
}

pub fn show_warning(message: &str) {
    show_own(Severity::Warning, message);
}

fn show_own(severity: Severity, message: &str) {
    let diagnostic = Diagnostic::new(severity, Cause::Spec, format!("seqwatch: {message}"));
    show(&format!("{}\n", diagnostic.render(Style::Plain).trim_end()));
}

pub fn show(text: &str) {
    // With standard error closed there is nobody to tell, and the report still counts.
    let _ = stderr().write_all(text.as_bytes());
}

pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")
}
