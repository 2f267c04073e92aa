//! Lists the methods that specs name, each with its type, for a host that knows the static type at a call site.

use base::names::{NameId, fits_name, simple_name};
use base::plan::Callee;
use base::types::Origin;
use compile::{Compiled, Signature};

pub(super) fn callees(program: &Compiled) -> Vec<Callee> {
    let mut all = Vec::new();
    let mut add = |ty: NameId, signature: &Signature| {
        let (name, mut callee) = (program.names.get(ty), Callee::default());
        callee.ty = (!name.is_pattern()).then(|| simple_name(&name.text).into());
        signature.add_to(&mut callee.methods);
        (callee.parameters, callee.has_more, callee.may_widen) = signature.arity();
        all.push(callee);
    };
    for contract in &program.contracts.contracts {
        contract.operation.iter().for_each(|operation| add(contract.context, operation.signature()));
    }
    for message in &program.sequences.messages {
        program.sequences.type_of(message.diagram, message.to).into_iter().for_each(|ty| add(ty, &message.signature));
    }
    for trigger in program.machines.0.iter().flat_map(|machine| &machine.triggers) {
        add(trigger.owner, &trigger.signature);
    }
    for call in program.activities.0.iter().flat_map(|diagram| diagram.patterns()) {
        add(call.ty, &call.signature);
    }
    for beneath in &program.library.beneath {
        add(beneath.owner, &Signature::drawn(&beneath.call));
    }
    for machine in program.machines.0.iter().filter(|machine| machine.is_for_every_object) {
        let (name, mut callee) = (program.names.get(machine.roles[0].ty), Callee::default());
        callee.ty = (!name.is_pattern()).then(|| simple_name(&name.text).into());
        callee.has_more = true;
        callee.methods.names.insert("new".into());
        all.push(callee);
    }
    all
}

pub(super) fn may_record(program: &Compiled, ty: &str) -> bool {
    program.recorded.iter().map(|&name| program.names.get(name)).any(|name| match name.is_pattern() {
        true => fits_name(&name.text, ty),
        false => simple_name(&name.text) == simple_name(ty) && name.rank(ty, Origin::Program).is_some(),
    })
}
