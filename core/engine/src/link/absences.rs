//! Lists the classes that specs cannot start without, and that a run does not have.

use std::collections::{BTreeMap, BTreeSet};

use base::names::{NameId, SpecId, simple_name};
use compile::sequence::graph::{Diagram, Start};
use report::{Absence, SpecReport};

use super::Linkage;

pub(crate) fn absences(linkage: &Linkage) -> Vec<Absence> {
    let program = linkage.compiled();
    let mut needed: Vec<(SpecId, NameId, Vec<NameId>)> = Vec::new();
    needed.extend(program.contracts.contracts.iter().map(|it| (it.spec, it.context, Vec::new())));
    needed.extend(program.activities.0.iter().map(|it| (it.spec, it.context.ty, Vec::new())));
    for machine in &program.machines.0 {
        needed.extend(machine.roles.iter().map(|role| (machine.spec, role.ty, Vec::new())));
    }
    for diagram in &program.sequences.diagrams {
        let calls = program.sequences.messages[diagram.messages.clone()].iter();
        let receivers = BTreeSet::from_iter(calls.filter_map(|call| diagram.lifelines[call.to].ty));
        let others = || Vec::from_iter(receivers.iter().copied());
        needed.extend(openers(linkage, diagram).into_iter().map(|name| (diagram.spec, name, others())));
    }
    let uses = program.names.iter().flat_map(|(id, name)| name.uses.iter().map(move |&(spec, at)| ((spec, id), at)));
    let mut first_uses = BTreeMap::new();
    uses.for_each(|(key, at)| _ = first_uses.entry(key).or_insert(at));
    let absence = |(spec, id, others): (SpecId, NameId, Vec<NameId>)| {
        let name = Some(program.names.get(id)).filter(|name| !name.is_pattern() && linkage.types.is_unknown(id))?;
        let &span = first_uses.get(&(spec, id))?;
        let SpecReport { name: own, file, line, .. } = program.spec_report(program.spec(spec));
        let others = others.into_iter().map(|other| simple_name(&program.names.get(other).text).into()).collect();
        Some(Absence { spec: (own, file, line), class: name.text.clone(), at: program.files.locate(span), others })
    };
    needed.into_iter().filter_map(absence).collect()
}

/// The types at which a diagram's checks begin.
fn openers(linkage: &Linkage, diagram: &Diagram) -> BTreeSet<NameId> {
    let receiver = |&first: &usize| {
        let message = &linkage.compiled().sequences.messages[first];
        linkage.compiled().sequences.diagrams[message.diagram].lifelines[message.to].ty
    };
    match diagram.start {
        Start::Standing => diagram.lifelines.iter().filter_map(|lifeline| lifeline.ty).collect(),
        _ => diagram.first.iter().filter_map(receiver).collect(),
    }
}
