//! The patterns by which the settings `skip`, `examples` and `state-is` name files and diagrams.

use base::names::glob;
use base::source::Text;
use syntax::model::{Body, Diagram};

/// Each pattern, and whether it has named anything yet.
#[derive(Default)]
pub(crate) struct Listing(Vec<(String, bool)>);

impl Listing {
    pub fn new(patterns: &[String]) -> Self {
        Self(patterns.iter().map(|pattern| (pattern.clone(), false)).collect())
    }

    /// Whether a pattern is a run of the path's parts. So it means the same from whichever folder the path starts.
    pub fn has_file(&mut self, path: &str, base: &str) -> bool {
        let is_absolute = path.starts_with(['/', '\\']) || path.contains(':');
        let (path, base) = (parts(path), if is_absolute { parts(base) } else { Vec::new() });
        let above = path.iter().zip(&base).take_while(|(own, of_base)| own == of_base).count();
        self.has(|pattern| {
            let pattern = parts(pattern);
            // A pattern may start among the base's own folders, as an absolute one does, but must go on below them.
            let first = (above + 1).saturating_sub(pattern.len()).min(above);
            (first..path.len()).any(|start| !pattern.is_empty() && starts_with(&path[start..], &pattern))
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

/// The setting `state-is`.
#[derive(Default)]
pub(crate) struct StateFields {
    pub listing: Listing,
    /// For each pattern, its `Type.field`.
    members: Vec<String>,
}

impl StateFields {
    pub fn new(settings: &[String]) -> Self {
        let parts = settings.iter().map(|setting| setting.rsplit_once('=').unwrap_or((setting, "")));
        let (patterns, members): (Vec<_>, _) = parts.map(|(pattern, member)| (pattern.into(), member.into())).unzip();
        Self { listing: Listing::new(&patterns), members }
    }

    /// Adds the directives that a state diagram lacks. They have no place of their own in its file.
    pub fn bind(&mut self, diagram: &mut Diagram, file: &str, base: &str) {
        for (entry, member) in self.listing.0.iter_mut().zip(&self.members) {
            let mut one = Listing::new(std::slice::from_ref(&entry.0));
            if !matches!(diagram.body, Body::State(_)) || !(one.has_diagram(diagram) || one.has_file(file, base)) {
                continue;
            }
            entry.1 = true;
            let (ty, field) = member.rsplit_once('.').unwrap_or((member, ""));
            for (keyword, rest) in [("context", ty), ("state-is", field)] {
                if diagram.directive(keyword).is_none() {
                    diagram.directives.push(Text::new(format!("{keyword} {rest}"), Text::empty_at(diagram.span).span));
                }
            }
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_names_a_path_from_any_folder_below_the_base() {
        let has = |pattern: &str, path: &str| Listing::new(&[pattern.into()]).has_file(path, "/home/drafts/shop");
        for path in ["docs/old/pay.puml", "../docs/old/pay.puml", "/home/drafts/shop/docs/old/pay.puml"] {
            for pattern in ["old", "docs/old/", "./docs/*/pay.*", "docs/**/*.puml"] {
                assert!(has(pattern, path), "{pattern} {path}");
            }
            for pattern in ["drafts", "shop", "ol", "docs/pay.puml", "."] {
                assert!(!has(pattern, path), "{pattern} {path}");
            }
        }
        assert!(has("/home/drafts/shop/docs", "/home/drafts/shop/docs/old/pay.puml"));
    }
}
