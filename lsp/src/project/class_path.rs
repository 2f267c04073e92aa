//! Puts a class path together from what the build has left. Asking the build tool would run the project's scripts.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::layout::Classes;
use crate::settings::Settings;

pub struct ClassPath {
    pub entries: OsString,
    /// Whether anything has told of the libraries.
    pub has_libraries: bool,
}

impl ClassPath {
    pub fn of(built: &Classes, settings: &Settings) -> Self {
        let of_maven = built.surefire_reports.keys().filter_map(|file| in_surefire_report(file));
        let of_gradle = built.class_path_files.keys().filter_map(|file| fs::read_to_string(file).ok());
        let of_tests = Vec::from_iter(of_maven.chain(of_gradle));
        let has_libraries = !of_tests.is_empty() || built.jars().next().is_some() || !settings.class_path.is_empty();
        // A folder that the tests had may be that of another checkout, from which this one was copied.
        let libraries = of_tests.iter().flat_map(env::split_paths).filter(|entry| entry.is_file());
        let own = settings.class_path.iter().chain(&built.folders).chain(built.jars()).cloned();
        let all = own.chain(libraries).filter(|entry: &PathBuf| env::join_paths([entry]).is_ok());
        Self { entries: env::join_paths(all).unwrap_or_default(), has_libraries }
    }
}

/// The report starts with the JVM's properties, one a line, and may go on with all that the tests printed.
fn in_surefire_report(file: &Path) -> Option<String> {
    let lines = BufReader::new(fs::File::open(file).ok()?).split(b'\n').map_while(Result::ok);
    let mut properties =
        lines.filter_map(|line| String::from_utf8(line).ok()).take_while(|line| !line.contains("</properties>"));
    let line = properties.find(|line| line.contains("\"surefire.test.class.path\""))?;
    roxmltree::Document::parse(&line).ok()?.root_element().attribute("value").map(String::from)
}
