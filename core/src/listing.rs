//! The patterns by which the settings `skip` and `examples` name files and diagrams.

use alloc::string::String;
use alloc::vec::Vec;

use crate::compile::glob;
use crate::model::Diagram;

/// Each pattern, and whether it has named anything yet.
#[derive(Default)]
pub(crate) struct Listing(Vec<(String, bool)>);

impl Listing {
    pub fn new(patterns: &[String]) -> Self {
        Self(patterns.iter().map(|pattern| (pattern.clone(), false)).collect())
    }

    /// Whether a pattern is a run of the path's parts. So it means the same from whichever folder the path starts.
    pub fn has_file(&mut self, path: &str) -> bool {
        let path = parts(path);
        self.has(|pattern| {
            let pattern = parts(pattern);
            (0..path.len()).any(|start| !pattern.is_empty() && starts_with(&path[start..], &pattern))
        })
    }

    pub fn has_diagram(&mut self, diagram: &Diagram) -> bool {
        let renamed = diagram.directives.iter().find_map(|text| text.text.trim().strip_prefix("name "));
        self.has(|pattern| glob(pattern, renamed.map_or(diagram.name.as_str(), str::trim)))
    }

    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, is_used)| !is_used).map(|(pattern, _)| pattern.as_str())
    }

    fn has(&mut self, fits: impl Fn(&str) -> bool) -> bool {
        let fitting = self.0.iter_mut().filter(|(pattern, _)| fits(pattern));
        fitting.map(|(_, is_used)| *is_used = true).count() > 0
    }
}

fn parts(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part)).collect()
}

/// `**` stands for any number of folders.
fn starts_with(path: &[&str], pattern: &[&str]) -> bool {
    match pattern {
        [] => true,
        ["**", rest @ ..] => (0..=path.len()).any(|skipped| starts_with(&path[skipped..], rest)),
        [first, rest @ ..] => path.first().is_some_and(|part| glob(first, part)) && starts_with(&path[1..], rest),
    }
}
