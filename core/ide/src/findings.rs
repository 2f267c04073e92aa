//! What is marked in the text: `lint`'s findings as far as they are certain, and the prose.

use std::collections::BTreeSet;
use std::ops;

use base::names::simple_name;
use base::source::{Location, Span};
use report::{Code, Diagnostic, Severity};
use syntax::model::Diagram;

use crate::sites::{Part, Site};
use crate::{Analysis, Range};

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub range: Range,
    pub level: Level,
    /// Prose has none.
    pub code: Option<Code>,
    pub message: String,
    pub fixes: Vec<Fix>,
    /// For a finding of a run, the stack from the line that is to blame outwards.
    pub stack: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    Note,
    /// It is no problem, and is told to whoever looks.
    Hint,
    /// The text is drawn and never checked.
    Prose,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    /// Each part of this file, with its replacement.
    pub edits: Vec<(Range, String)>,
}

impl Finding {
    pub fn new(range: Range, level: Level, code: Option<Code>, message: impl Into<String>) -> Self {
        Self { range, level, code, message: message.into(), fixes: Vec::new(), stack: Vec::new() }
    }
}

impl From<Severity> for Level {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Error,
            Severity::Warning => Self::Warning,
            _ => Self::Note,
        }
    }
}

/// How far what is said of a diagram can be trusted.
struct Standing {
    /// From its first line to the end of its last part in this file.
    extent: ops::Range<usize>,
    is_only_drawn: bool,
    is_of_systems: bool,
    /// The heads of the lifelines that are out of reach, with their types.
    heads: Vec<(Span, String)>,
    /// The lines of the arrows to and from those.
    arrows: Vec<Span>,
}

impl Analysis {
    /// In the order of the text.
    pub fn findings(&self) -> Vec<Finding> {
        let sites = self.sites();
        let by_spec = sites.chunk_by(|one, next| one.owner.span() == next.owner.span());
        let standings = by_spec.clone().filter_map(|sites| Some(self.standing(sites[0].owner.diagram()?, sites)));
        let standings = Vec::from_iter(standings);
        let patterns = self.doubtful_patterns();
        let mut all = Vec::new();
        for found in self.report.diagnostics.iter().filter(|found| found.location.file == self.file) {
            let bytes = self.bytes(&found.location);
            let standing = standings.iter().find(|standing| standing.extent.contains(&bytes.start));
            let level = level(found, bytes.start, standing);
            let level = level.filter(|_| found.code != Code::Advice || !patterns.contains(&bytes.start));
            all.extend(
                level.map(|level| self.unbuilt(found, &bytes).unwrap_or_else(|| self.finding(found, bytes, level))),
            );
        }
        all.extend(self.unreached(&standings));
        let arrows =
            BTreeSet::from_iter(standings.iter().flat_map(|it| &it.arrows).map(|it| self.range(*it).start.line));
        let prose = self.prose(&sites, &standings).into_iter().map(|span| self.range(span));
        let prose = prose.filter(|range| range.start < range.end && !arrows.contains(&range.start.line));
        all.extend(prose.map(|range| Finding::new(range, Level::Prose, None, "prose: drawn, and not checked")));
        all.sort_by(|one, other| (one.range, &one.message).cmp(&(other.range, &other.message)));
        all.dedup();
        all
    }

    pub(crate) fn finding(&self, found: &Diagnostic, bytes: ops::Range<usize>, level: Level) -> Finding {
        let message = [Some(&found.message), found.label.as_ref(), found.help.as_ref()].into_iter().flatten();
        let message = Vec::from_iter(message.map(String::as_str)).join("\n");
        Finding {
            fixes: self.fixes(&found.fixes),
            ..Finding::new(self.lines.range(bytes), level, Some(found.code), message)
        }
    }

    /// A member that is missed here may have been written since the last build.
    fn unbuilt(&self, found: &Diagnostic, bytes: &ops::Range<usize>) -> Option<Finding> {
        let marked = self.lines.text()[bytes.clone()].split('(').next()?.trim();
        let class = self.unbuilt.get(marked).filter(|_| found.severity == Severity::Error)?;
        let message =
            format!("`{class}.{marked}` is in the source and not built yet, so `{marked}` is not checked here");
        Some(Finding::new(self.lines.range(bytes.clone()), Level::Hint, Some(found.code), message))
    }

    /// Those that edit only this file.
    pub(crate) fn fixes(&self, fixes: &[report::Fix]) -> Vec<Fix> {
        let edit = |edit: &report::Edit| {
            let bytes = self.lines.offset_of(edit.start())..self.lines.offset_of(edit.end());
            (edit.file == self.file).then(|| (self.lines.range(bytes), edit.text.clone()))
        };
        let fix = |fix: &report::Fix| {
            Some(Fix { title: fix.description.clone(), edits: fix.edits.iter().map(edit).collect::<Option<_>>()? })
        };
        fixes.iter().filter_map(fix).collect()
    }

    fn bytes(&self, at: &Location) -> ops::Range<usize> {
        self.lines.offset_of((at.line, at.column))..self.lines.offset_of((at.line, at.end_column.max(at.column)))
    }

    fn standing(&self, diagram: &Diagram, sites: &[Site<'_>]) -> Standing {
        let lifelines = self.script(diagram).map(|(lifelines, _)| lifelines).unwrap_or_default();
        let is_out = Vec::from_iter(lifelines.iter().map(|lifeline| self.is_out_of_reach(lifeline)));
        let arrows = sites.iter().filter(|site| match site.part {
            Part::Arrow(arrow) => arrow.from.into_iter().chain(arrow.to).any(|end| is_out[end]),
            _ => false,
        });
        let out = lifelines.iter().zip(&is_out).filter(|(_, is_out)| **is_out);
        let types = out.filter_map(|(lifeline, _)| lifeline.ty.as_ref());
        let spans = || sites.iter().map(|site| site.span.range());
        Standing {
            extent: spans().map(|it| it.start).min().unwrap_or(0)..spans().map(|it| it.end + 1).max().unwrap_or(0),
            is_only_drawn: self.is_only_drawn(diagram),
            is_of_systems: self.is_of_systems(diagram),
            heads: types.map(|ty| (ty.span, ty.text.clone())).collect(),
            arrows: arrows.map(|site| site.span).collect(),
        }
    }

    /// Where each pattern starts that might fit a class which was not tried.
    fn doubtful_patterns(&self) -> BTreeSet<usize> {
        let program = self.compiled();
        let types = program.names.patterns().iter().flat_map(|&id| &program.names.get(id).uses).map(|&(_, span)| span);
        let methods = program.owned_signatures().filter(|(.., it)| it.is_annotated()).map(|(.., it)| it.span());
        let all = types.chain(methods).chain(program.library.beneath.iter().map(|it| it.call.name.span));
        all.filter(|&span| !self.has_all_classes && self.is_here(span)).map(|span| span.start as usize).collect()
    }

    /// Says of each class that is out of reach that nothing is known of it. Before a build, that goes for all.
    fn unreached(&self, standings: &[Standing]) -> Vec<Finding> {
        let names = self.compiled().names.iter().map(|(_, name)| name);
        let names = names.filter(|name| !name.is_pattern() && self.out_of_reach.contains(simple_name(&name.text)));
        let uses = names.flat_map(|name| name.uses.iter().map(|&(_, span)| (span, name.text.clone())));
        let all = uses.chain(standings.iter().flat_map(|standing| standing.heads.iter().cloned()));
        let finding = |(span, name)| {
            let message = format!(
                "`{name}` is not built yet, or is in a library or module that is not at hand, so only a run checks its names"
            );
            Finding::new(self.range(span), Level::Hint, Some(Code::UnknownType), message)
        };
        all.filter(|&(span, _)| self.is_built && self.is_here(span)).map(finding).collect()
    }

    fn prose(&self, sites: &[Site<'_>], standings: &[Standing]) -> Vec<Span> {
        let mut all = Vec::from_iter(self.compiled().specs.iter().flat_map(|spec| spec.prose.iter().copied()));
        let is_idle = |span: Span| {
            standings
                .iter()
                .any(|it| it.is_only_drawn && it.arrows.is_empty() && it.extent.contains(&span.range().start))
        };
        let is_prose = |site: &&Site<'_>| match site.part {
            Part::Guard(label) => !label.text.contains('{') && label.text.trim() != "else",
            Part::Label(_) | Part::Trigger | Part::Action(_) => is_idle(site.span),
            _ => false,
        };
        all.retain(|&span| self.is_here(span) && !is_idle(span));
        all.extend(sites.iter().filter(is_prose).map(|site| site.span));
        all
    }
}

/// How much to make of a finding that starts at the offset, if anything.
fn level(found: &Diagnostic, offset: usize, standing: Option<&Standing>) -> Option<Level> {
    let is_idle = matches!(found.code, Code::Skipped | Code::NothingToCheck);
    let own = if found.code == Code::Skipped { Level::Hint } else { found.severity.into() };
    let Some(standing) = standing else { return Some(own) };
    let is_unsure = standing.arrows.iter().any(|arrow| arrow.range().contains(&offset));
    match found.code {
        _ if is_idle && !standing.arrows.is_empty() => None,
        Code::Unchecked | Code::Reading if is_unsure => None,
        // A name that is nearly a class's was most likely meant to be that.
        _ if standing.is_of_systems && !found.fixes.is_empty() => Some(Level::Warning),
        _ if standing.is_of_systems && !is_idle && found.spec.is_some() => Some(Level::Hint),
        _ if standing.is_only_drawn && !is_idle && own != Level::Error => Some(Level::Hint),
        _ => Some(own),
    }
}
