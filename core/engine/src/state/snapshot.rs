//! The states that some objects are in.

use base::event::ObjectId;
use compile::state::Cause;
use ocl::Env;

use super::Shared;
use super::crowd::Rank;
use crate::frame::Step;
use crate::frame::snapshot::{Snapshot, Spot};

/// The most instances of one object that are looked at. A collection has one for each of its iterators.
const SHOWN: usize = 8;

impl Shared {
    /// For each machine, the instances of the first of `objects` that has any.
    pub fn snapshot(&self, objects: &[ObjectId], step: &mut Step<'_>, into: &mut Vec<Snapshot>) {
        let (machines, env) = (&step.linkage.compiled().machines.0, &mut Env::new(step.linkage, step.host));
        let mut shown_for = vec![None; machines.len()];
        for object in objects {
            let mut handles = Vec::new();
            self.table.lists.read_all(object.0, &mut handles);
            handles.sort_unstable();
            handles.dedup();
            for handle in handles.into_iter().take(SHOWN) {
                let Some(instance) = self.table.lock(handle).get(handle).cloned() else { continue };
                let ahead = match instance.rank {
                    Rank::Leads(_) => continue,
                    Rank::Follows(leader, _) => self.table.lock(leader).get(leader).map(|it| it.now.clone()),
                    Rank::Alone => None,
                };
                if *shown_for[instance.machine].get_or_insert(object) != object {
                    continue;
                }
                let (machine, now) = (&machines[instance.machine], &instance.now);
                let last = (0..machine.roles.len()).rev().find_map(|role| now.object(role));
                let mut snapshot = Snapshot::new(machine.spec, (object.0, last.map_or(0, |it| it.id.0), 0));
                for state in ahead.as_ref().unwrap_or(now).active(&machine.chart).filter(|_| !instance.is_lost) {
                    let drawn = |&&id: &&usize| {
                        let transition = &machine.chart.transitions[id];
                        (transition.cause == Cause::Call || machine.field.is_some()) && !transition.is_internal
                    };
                    let vertex = &machine.chart.vertices[state];
                    snapshot.active.extend(vertex.is_drawn.then_some(Spot::Node(state)));
                    snapshot.next.extend(vertex.outgoing.iter().filter(drawn).map(|&id| Spot::Edge(id)));
                }
                let roles = machine.roles.iter().enumerate().filter(|&(role, _)| now.object(role).is_some());
                snapshot.bindings.extend(roles.map(|(at, role)| (role.name.clone(), env.show(&now.values[at]))));
                let variables = machine.variables.iter().zip(&now.values).skip(machine.roles.len());
                snapshot.bindings.extend(variables.map(|(name, value)| (name.clone(), env.show(value))));
                into.push(snapshot);
            }
        }
    }

    pub fn population(&self) -> usize {
        self.table.select(|_| Some(0)).len()
    }
}
