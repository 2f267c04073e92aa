//! One object on several lifelines, and one call on several arrows.

use base::event::ObjectId;
use compile::sequence::graph::LifelineId;
use ocl::Value;

use super::alternative::{Alternative, InstanceId, StrandId};
use super::fit::Seen;
use super::matcher::Matcher;
use super::settle::Advance;
use crate::link::Linkage;

impl Matcher<'_, '_> {
    /// The lifelines that have the object and cannot share it with `lifeline`. Lifelines of one type are always
    /// different objects, while a class, its superclass and its interface may be one.
    pub fn rivals(
        &self,
        alt: &Alternative,
        instance: InstanceId,
        lifeline: LifelineId,
        object: ObjectId,
    ) -> impl Iterator<Item = LifelineId> {
        let (linkage, lifelines) = (self.step.linkage, &self.specs.diagrams[alt.instances[instance].diagram].lifelines);
        let class = move |id: LifelineId| {
            lifelines[id]
                .ty
                .filter(|&name| !linkage.compiled().names.get(name).is_pattern())
                .and_then(|name| linkage.types.bound(name))
        };
        self.holders(alt, instance, object).filter(move |&holder| {
            holder != lifeline && class(holder).zip(class(lifeline)).is_none_or(|(one, other)| one == other)
        })
    }

    /// Gives `to` the object of `from`, as the open call goes on there.
    pub fn continue_call(
        &mut self,
        alt: &mut Alternative,
        strand: StrandId,
        from: LifelineId,
        to: LifelineId,
    ) -> Option<Advance> {
        let instance = alt.strands[strand].instance;
        let object = alt.slots(instance)[from].as_object()?;
        let ty = self.specs.diagrams[alt.instances[instance].diagram].lifelines[to].ty?;
        if self.step.linkage.types.covers(ty, object.ty) {
            self.store(alt, instance, to, Value::from(object));
            return None;
        }
        // It is another implementation than the drawn one. If it is the scenario's own object, the diagram is not
        // about it. Any other stands in for the drawn one, as a mock does.
        match &mut alt.open[..] {
            [first, .., last] if first.receiver != Some(object) => {
                last.is_opaque = true;
                None
            }
            _ => Some(Advance::Redundant),
        }
    }
}

impl Seen<'_> {
    /// Whether the call is one overload passing its call on to another, where one arrow stands for both.
    pub fn is_passed_on(&self, linkage: &Linkage) -> bool {
        self.outer.last().is_some_and(|outer| {
            let is_same_receiver = match self.call.receiver {
                Some(receiver) => outer.receiver == Some(receiver),
                None => outer.receiver.is_none() && outer.method.owner == self.call.method.owner,
            };
            is_same_receiver
                && outer.method != self.call.method
                && linkage.types.method(outer.method).name == linkage.types.method(self.call.method).name
                && linkage.types.method(outer.method).name != "new"
                && linkage.dispatch(outer.dispatch).sequence.messages.iter().any(|&message| self.selects(message))
        })
    }
}
