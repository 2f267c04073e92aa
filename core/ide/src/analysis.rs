//! One file of a program that is linked with the project's classes.

use std::collections::{BTreeMap, BTreeSet};

use base::names::simple_name;
use base::source::Span;
use base::types::Origin;
use compile::sequence::script::{Part as Lifeline, Script};
use compile::{Compiled, Program};
use engine::Linkage;
use ocl::Resolver;
use report::{Code, Mode, Report, SpecKind, SpecReport};
use syntax::model::{Diagram, Models};

use crate::sites::{self, Site};
use crate::{Classes, Lines, Range};

pub struct Analysis {
    pub(crate) linkage: Linkage,
    /// What `lint` would say. Each spec is at the index of its id.
    pub(crate) report: Report,
    pub(crate) file: String,
    pub(crate) lines: Lines,
    pub(crate) out_of_reach: BTreeSet<String>,
    pub(crate) is_built: bool,
    /// The members that are written and not yet built, each with its class.
    pub(crate) unbuilt: BTreeMap<String, String>,
    /// Every class that a pattern can mean was tried.
    pub(crate) has_all_classes: bool,
}

/// The first line of a spec, with how much of the spec is checked.
pub struct Heading {
    pub range: Range,
    pub text: String,
}

impl Analysis {
    /// `program` must have been compiled leniently. There is no analysis of a file that the compiler did not keep.
    pub fn new(program: Program, file: &str, classes: &dyn Classes) -> Option<Self> {
        let files = &Compiled::of(&program).files;
        let lines = Lines::new(files.text(files.named(file)?));
        let (program, out_of_reach) = classes.read(program);
        let linkage = Linkage::new(program);
        linkage.as_ref().keep_lookups();
        let names = Compiled::of(linkage.program()).names.iter();
        for (_, name) in names.filter(|(_, name)| !name.is_pattern() && out_of_reach.contains(simple_name(&name.text)))
        {
            // So it counts as a class that is there, and has yet to load.
            linkage.expect(&name.text, Origin::Program);
        }
        let has_all_classes = classes.declare(&linkage, &out_of_reach);
        let (report, is_built) = (linkage.report(), classes.are_built());
        let types: &Resolver = linkage.as_ref();
        let drawn = Compiled::of(linkage.program()).survey.outlines.values().map(|outline| &outline.decl);
        let unbuilt = types
            .ids()
            .map(|ty| types.decl(ty))
            .chain(drawn)
            .flat_map(|it| classes.unbuilt_members(it).into_iter().map(|name| (name, simple_name(&it.name).into())))
            .collect();
        Some(Self { linkage, report, file: file.into(), lines, out_of_reach, is_built, unbuilt, has_all_classes })
    }

    /// The first line of the first spec that a run would check.
    pub fn first_spec(&self) -> Option<Range> {
        self.specs().map(|(.., span)| self.lines.range_of_line(self.range(span).start.line)).min()
    }

    /// One for each diagram that is checked.
    pub fn headings(&self) -> Vec<Heading> {
        let diagrams = self.specs().filter(|(_, spec, _)| spec.kind != SpecKind::Contract);
        diagrams.filter_map(|(at, _, span)| Some(Heading { range: self.range(span), text: self.share(at)? })).collect()
    }

    /// `4 of 5 arrows checked`, unless that depends on classes which are out of reach.
    pub(crate) fn share(&self, at: usize) -> Option<String> {
        let (spec, span) = (&self.report.specs[at], self.compiled().specs[at].span);
        let diagram = self.models().diagrams.iter().find(|diagram| diagram.span == span)?;
        let lifelines = self.script(diagram).map(|(lifelines, _)| lifelines).unwrap_or_default();
        let awaits_build = !self.unbuilt.is_empty() && !spec.stale_at.is_empty();
        if awaits_build || lifelines.iter().any(|lifeline| self.is_out_of_reach(lifeline)) {
            return None;
        } else if self.is_only_drawn(diagram) {
            return Some("not checked".into());
        }
        let (drawn, noun) = (spec.drawn?, if spec.kind == SpecKind::Activity { "action" } else { "arrow" });
        let mut text = format!("{} of {drawn} {noun}{} checked", spec.checked?, if drawn == 1 { "" } else { "s" });
        text.extend((spec.mode == Some(Mode::Example)).then_some(" as an example"));
        text.extend((!spec.stale_at.is_empty()).then(|| format!(", {} stale", spec.stale_at.len())));
        Some(text)
    }

    pub(crate) fn compiled(&self) -> &Compiled {
        Compiled::of(self.linkage.program())
    }

    pub(crate) fn types(&self) -> &Resolver {
        self.linkage.as_ref()
    }

    pub(crate) fn models(&self) -> &Models {
        self.compiled().models()
    }

    pub(crate) fn is_here(&self, span: Span) -> bool {
        self.compiled().files.name(span.file) == self.file
    }

    pub(crate) fn range(&self, span: Span) -> Range {
        self.lines.range(span.range())
    }

    /// The specs that start in this file, each with its id and its first line.
    pub(crate) fn specs(&self) -> impl Iterator<Item = (usize, &SpecReport, Span)> {
        let all = self.report.specs.iter().zip(&self.compiled().specs).enumerate();
        all.map(|(at, (listed, spec))| (at, listed, spec.span)).filter(|&(.., span)| self.is_here(span))
    }

    pub(crate) fn sites(&self) -> Vec<Site<'_>> {
        sites::all(self.models()).into_iter().filter(|site| self.is_here(site.span)).collect()
    }

    pub(crate) fn script(&self, diagram: &Diagram) -> Option<Script> {
        self.compiled().script(diagram)
    }

    pub(crate) fn is_out_of_reach(&self, lifeline: &Lifeline) -> bool {
        let is_named = lifeline.ty.as_ref().is_some_and(|ty| self.out_of_reach.contains(simple_name(ty.as_str())));
        lifeline.class.is_none() && !lifeline.drawn.is_actor && (is_named || !self.is_built)
    }

    /// Whether a run would pass the diagram over: it has nothing to check, or is about no class of the project.
    pub(crate) fn is_only_drawn(&self, diagram: &Diagram) -> bool {
        let mut remarks = self.compiled().diagnostics.iter().filter(|found| found.span == diagram.span);
        remarks.any(|found| matches!(found.code, Code::Skipped | Code::NothingToCheck)) || self.is_of_systems(diagram)
    }

    /// A sequence diagram that was only found in a folder, and none of whose lifelines is a class, may be about whole systems.
    pub(crate) fn is_of_systems(&self, diagram: &Diagram) -> bool {
        let is_class = |lifeline: &Lifeline| {
            let is_pattern = lifeline.ty.as_ref().is_some_and(|ty| ty.text.contains(['*', '@']));
            lifeline.class.is_some() || is_pattern || self.is_out_of_reach(lifeline)
        };
        self.compiled().drawings.as_ref().is_some_and(|drawings| drawings.is_optional(diagram))
            && self.script(diagram).is_some_and(|(lifelines, _)| !lifelines.iter().any(is_class))
    }
}
