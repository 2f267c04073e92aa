//! A reader for each format. Reading always gives a tree and diagnostics, so one typo does not hide the next.

use alloc::string::String;
use alloc::vec::Vec;

use crate::diagnostic::Diagnostic;
use crate::limits::Limits;
use crate::model::Models;
use crate::program::Includes;
use crate::source::{Files, Source};

/// The extensions of files that a folder of specs is searched for.
pub(crate) const EXTENSIONS: &[&str] = &["puml", "ocl"];

/// What readers work with and add to.
pub(crate) struct Reading<'a> {
    pub limits: &'a Limits,
    pub includes: &'a mut dyn Includes,
    pub files: &'a mut Files,
    pub models: Models,
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

/// Decodes a file and reads the specs in it.
pub(crate) fn read(source: &Source, reading: &mut Reading<'_>) {
    reading.files.add(source.name.clone(), String::from_utf8_lossy(&source.bytes).into_owned());
}
