//! The start and the end of a diagram, on its own or in a `ref`.

use compile::sequence::graph::{Kind, Ref};
use ocl::Value;

use super::alternative::{Alternative, Entry, InstanceId, State, Strand, StrandId};
use super::matcher::{Compared, Failure, Limit, Matcher};
use super::settle::Advance;

impl Matcher<'_, '_> {
    pub fn enter(&mut self, alt: &mut Alternative, strand: StrandId, reference: &Ref) -> Result<Advance, Failure> {
        let Strand { node, instance: caller, .. } = alt.strands[strand];
        if alt.instances.len() > self.step.linkage.compiled().limits.scenarios {
            return Err(Failure::Limit(Limit::Refs));
        }
        let diagram = &self.specs.diagrams[reference.diagram];
        let instance = alt.add_instance(self.specs, reference.diagram, Some((caller, node)));
        alt.strands[strand].instance = instance;
        alt.strands[strand].node = diagram.nodes.start;
        for (&slot, &lifeline) in diagram.positions.iter().zip(&reference.positions) {
            self.store(alt, instance, slot, alt.slots(caller)[lifeline].clone());
        }
        for (&slot, argument) in diagram.parameters.iter().zip(&reference.arguments) {
            let value = self.evaluate(alt, caller, argument)?;
            self.store(alt, instance, slot, value);
            self.check_binding(alt, instance, slot, argument.span)?;
        }
        alt.reach(reference.element);
        self.initialize(alt, instance)?;
        Ok(Advance::Handled)
    }

    /// Gives the variables their first values.
    pub fn initialize(&mut self, alt: &mut Alternative, instance: InstanceId) -> Result<(), Failure> {
        for (slot, value) in &self.specs.diagrams[alt.instances[instance].diagram].initial {
            let value = self.evaluate(alt, instance, value)?;
            self.store(alt, instance, *slot, value);
        }
        Ok(())
    }

    pub fn end(&mut self, alt: &mut Alternative, strand: StrandId) -> Result<Advance, Failure> {
        let instance = alt.strands[strand].instance;
        self.check_invariants(alt, strand, |_, _, duty, _| duty.instance == instance)?;
        self.check_guards(alt, strand, |_, _, duty| duty.instance == instance)?;
        let Some((caller, node)) = alt.instances[instance].caller else {
            alt.strands[strand].state = State::Done;
            return Ok(Advance::Handled);
        };
        let diagram = &self.specs.diagrams[alt.instances[instance].diagram];
        if let (Kind::Ref(reference), Some(slot)) = (&self.specs.nodes[node].kind, diagram.result) {
            self.apply(alt, caller, &reference.result, Compared::Ref, alt.slots(instance)[slot].clone())?;
        }
        if alt.open.last().is_none_or(|call| !call.is_opaque || call.instance == instance) {
            alt.journal.push(Entry::Pass(diagram.spec));
        }
        // A `ref` that binds a lifeline of its caller does so for the caller too.
        if let Kind::Ref(reference) = &self.specs.nodes[node].kind {
            for (&slot, &lifeline) in diagram.positions.iter().zip(&reference.positions) {
                if alt.slots(caller)[lifeline] == Value::Null {
                    self.store(alt, caller, lifeline, alt.slots(instance)[slot].clone());
                }
            }
        }
        alt.strands[strand].instance = caller;
        alt.remove_instance(instance);
        Ok(Advance::To(self.specs.nodes[node].next))
    }
}
