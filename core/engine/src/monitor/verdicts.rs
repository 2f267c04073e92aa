//! Turns counts and findings into a report.

use std::collections::BTreeSet;

use base::names::{NameId, SpecId};
use base::types::TypeKind;
use compile::ElementId;
use report::{Element, Report, Verdict};

use crate::frame::{Finding, Findings, Tally};
use crate::link::Linkage;

pub(super) fn report(linkage: &Linkage, findings: &Findings) -> Report {
    drop_unchecked(report_by_id(linkage, findings), linkage)
}

/// It leaves out what the compiler has said, and what linking had found before the scope was opened.
pub(super) fn of_scope(linkage: &Linkage, findings: &Findings, earlier_problems: usize) -> Report {
    let mut report = report(linkage, findings);
    let found = findings.found.iter().filter_map(|(finding, count)| match finding {
        Finding::Diagnostic(first) => Some((first, *count)),
        Finding::Violation(_) => None,
    });
    report.diagnostics = linkage.diagnostics_from(earlier_problems);
    found.for_each(|(first, count)| report.diagnostics.push_mut((**first).clone()).count = count);
    report
}

/// Each spec is at the index of its id.
pub(super) fn report_by_id(linkage: &Linkage, findings: &Findings) -> Report {
    let program = linkage.compiled();
    let names = names_by_spec(linkage);
    let with_when = program.sequences.diagrams.iter().filter(|it| it.when.is_some());
    let with_when: BTreeSet<SpecId> = with_when.map(|it| it.spec).collect();
    let specs = (0..program.specs.len() as u32).map(SpecId).map(|id| {
        let tally = &findings.tallies[id.0 as usize];
        let mut spec = program.spec_report(program.spec(id));
        let has_failed = linkage.problems.is_stale(id) || (linkage.is_disabled(id) && !program.spec(id).is_stopped);
        let (verdict, names) = (verdict(tally, has_failed), &names[id.0 as usize]);
        spec.verdict = Some(verdict);
        spec.checks = Some(tally.passed + tally.expected + tally.violated + tally.errors + tally.inconclusive);
        spec.inconclusive = Some(tally.inconclusive);
        spec.expected = Some(tally.expected).filter(|&count| count > 0);
        spec.left_out = Some(tally.left_out).filter(|&count| count > 0);
        spec.mocked = Some(tally.mocked).filter(|&count| count > 0);
        spec.filtered = Some(tally.filtered).filter(|&count| count > 0);
        if verdict == Verdict::Unexercised {
            spec.closest = findings.closest.get(&id).cloned();
            let unconfirmed = spec.closest.as_ref().map(|_| "no scenario confirmed this example".into());
            let spared = spec.left_out.map(|count| format!("no check could be made unnoticed, {count} left out"));
            let mocked = spec.mocked.map(|_| "no call reached a real object".into());
            spec.reason = Some(
                unconfirmed
                    .or(spared)
                    .or(mocked)
                    .unwrap_or_else(|| why_unexercised(linkage, names, with_when.contains(&id))),
            );
        }
        if matches!(verdict, Verdict::Held | Verdict::Violated) && !spec.is_bundled() {
            let unknown = names.iter().copied().filter(|&(name, _)| linkage.types.is_unknown(name));
            spec.unknown_types = unknown.map(|(_, text)| text.into()).collect();
        }
        spec.excluded = excluded_from(linkage, id);
        spec
    });
    let mut report = Report::new(specs.collect(), program.resolved_diagnostics());
    linkage.add_problems(&mut report);
    for (id, element) in (0..).map(ElementId).zip(&program.elements) {
        let spec = &mut report.specs[element.spec.0 as usize];
        let position = program.files.position(element.span);
        let mut listed = Element::new(spec.coverage.len(), element.kind, position, element.label.clone());
        listed.file = Some(program.files.name(element.span.file)).filter(|&file| file != spec.file).map(String::from);
        listed.count = findings.reached.get(id);
        spec.coverage.push(listed);
    }
    let mut violations = Vec::new();
    for (finding, count) in &findings.found {
        match finding {
            Finding::Violation(first) => violations.push_mut((**first).clone()).count = *count,
            Finding::Diagnostic(first) => report.diagnostics.push_mut((**first).clone()).count = *count,
        }
    }
    report.add_violations(violations);
    report
}

/// Leaves out the contexts that only define things for others, and the diagrams that turned out to be all prose. After
/// this, a spec's id is no longer its index.
pub fn drop_unchecked(mut report: Report, linkage: &Linkage) -> Report {
    let (mut ids, program) = ((0..).map(SpecId), linkage.compiled());
    let is_listed = |id| {
        program.spec(id).nothing_to_check.is_none() && (!program.contracts.only_defines(id) || linkage.is_disabled(id))
    };
    report.specs.retain(|_| ids.next().is_some_and(is_listed));
    let prose = program.specs.iter().filter_map(|spec| spec.nothing_to_check.as_ref());
    report.diagnostics.extend(prose.map(|found| report::Diagnostic::of_spec(found, &program.files)));
    report
}

fn verdict(tally: &Tally, disabled: bool) -> Verdict {
    if tally.violated > 0 {
        Verdict::Violated
    } else if tally.errors > 0 || disabled {
        Verdict::Error
    } else if tally.passed + tally.expected > 0 {
        Verdict::Held
    } else if tally.inconclusive > 0 {
        Verdict::Inconclusive
    } else {
        Verdict::Unexercised
    }
}

/// The type names that each spec uses.
fn names_by_spec(linkage: &Linkage) -> Vec<Vec<(NameId, &str)>> {
    let mut by_spec = vec![Vec::new(); linkage.compiled().specs.len()];
    for (id, name) in linkage.compiled().names.iter() {
        name.uses.iter().for_each(|(spec, _)| by_spec[spec.0 as usize].push((id, &*name.text)));
    }
    by_spec.iter_mut().for_each(Vec::dedup);
    by_spec
}

fn why_unexercised(linkage: &Linkage, names: &[(NameId, &str)], has_when: bool) -> String {
    let unmet: Vec<&str> =
        names.iter().filter(|&&(id, _)| linkage.types.bound(id).is_none()).map(|&(_, text)| text).collect();
    match unmet.split_at(unmet.len().min(4)) {
        ([], _) if has_when => "no call matched it and its `when`".into(),
        ([], _) => "no call matched it".into(),
        (named, others) => {
            let others = if others.is_empty() { String::new() } else { format!(" or {} more", others.len()) };
            format!("no call matched it, and the run never met the type {}{others}", named.join(" or "))
        }
    }
}

/// The names of the excluded classes that a spec covers. Generated ones have no name that lasts.
fn excluded_from(linkage: &Linkage, spec: SpecId) -> Vec<String> {
    if !linkage.types.excludes_any() {
        return Vec::new();
    }
    let is_used = |&name| linkage.compiled().names.get(name).uses.iter().any(|&(user, _)| user == spec);
    let types = linkage.types.ids().map(|ty| linkage.types.ty(ty)).filter(|ty| ty.is_excluded);
    let classes = types.filter(|ty| matches!(ty.decl.kind, TypeKind::Class | TypeKind::Enum));
    let names = classes.filter(|ty| ty.covered_by.iter().any(is_used)).map(|ty| ty.decl.name.clone());
    BTreeSet::from_iter(names).into_iter().collect()
}
