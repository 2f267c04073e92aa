//! The folder in which the JVMs of one command leave what they found.
//!
//! A JVM claims `PID.json`, which holds its [journal](crate::journal) and in the end its report. Beside that it leaves
//! `PID.absent`. A JVM that cannot be watched leaves `PID.unwatched`, with a sentence that says why.
//! `PID.child` says that the program itself started that JVM, and `PID.scope` has the report of a scope that the end
//! of the run closed.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use seqwatch_core::Report;
use seqwatch_core::report::Absence;

/// Makes a new, empty file: this one, or `PID-2.json` and so on if an earlier JVM had the same process id.
pub fn claim(file: &Path) -> io::Result<PathBuf> {
    let (stem, extension) = (file.file_stem().unwrap_or_default(), file.extension().unwrap_or_default());
    let (mut path, mut number) = (file.to_owned(), 1);
    loop {
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            created => return created.map(|_| path),
        }
        path = file.with_file_name(format!("{}-{number}.{}", stem.display(), extension.display()));
    }
}

/// The files with this extension, in the order of their last changes.
pub fn list(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files.sort_by_cached_key(|file| (file.metadata().and_then(|found| found.modified()).ok(), file.clone()));
    Ok(files)
}

pub fn note_unwatched(folder: &Path, program: &str, why: &str) -> io::Result<()> {
    let file = claim(&folder.join(format!("{}.unwatched", std::process::id())))?;
    fs::write(file, format!("{program} ran unwatched: {why}"))
}

pub fn note_child(folder: &Path, pid: i32) -> io::Result<()> {
    fs::write(folder.join(format!("{pid}.child")), "")
}

pub fn is_of_child(report: &Path) -> bool {
    report.with_extension("child").exists()
}

pub fn write_absences(report: &Path, absences: &[Absence]) -> io::Result<()> {
    fs::write(report.with_extension("absent"), serde_json::to_vec(absences)?)
}

/// A JVM that did not live to list them may have had any class.
pub fn read_absences(report: &Path) -> Vec<Absence> {
    serde_json::from_slice(&fs::read(report.with_extension("absent")).unwrap_or_default()).unwrap_or_default()
}

pub fn write_last_scope(report: &Path, scope: &Report) -> io::Result<()> {
    fs::write(report.with_extension("scope"), scope.to_json())
}

pub fn read_last_scope(report: &Path) -> io::Result<Report> {
    Ok(serde_json::from_slice(&fs::read(report.with_extension("scope"))?)?)
}
