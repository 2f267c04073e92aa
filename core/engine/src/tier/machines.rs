//! State machines as one automaton for each object, whose nodes are the states of all its instances together.
//!
//! An object has the instances that hold it in their last role: a door its own, and an iterator that of itself with its
//! collection. A host gets them by a [birth](crate::Lowering::Birth), at the object's first call, or by
//! [borrowing](Tier::borrow). It must [give them back](Tier::give_back) before it feeds any event with that object, or with
//! another object of a new instance, and when it is [asked to](base::host::Question::Recall).

use std::sync::Arc;

use base::event::{Call, Datum, Event, Object, ObjectId, PlaceId, Sender, ThreadId};
use base::types::{MethodId, MethodKind, Origin, TypeId};
use compile::state::{Code, Machine, TriggerId};
use hashbrown::HashMap;
use ocl::Value;
use parking_lot::Mutex;

use super::{CountsId, FULL, Numbered, Rehearsal, Tier};
use crate::Monitor;
use crate::link::state::may_lend;
use crate::link::{Linkage, Obstacle};
use crate::state::{Detached, Taken};

/// A variable that counts without end would have a node for each value.
const MOST_NODES: usize = 4096;
const MOST_STEPS: usize = 8 * MOST_NODES;
/// The stand-in of the node's own object. Those of the others follow.
const OWN: ObjectId = ObjectId(0);
const EXCEPTION: ObjectId = ObjectId(1 + Node::OTHERS as u64);

/// The states of an object's instances. Each keeps its position, also once it has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Node {
    /// 0 for an object without instances.
    pub id: u32,
    /// How many of them are in the monitor's table. If its counter has more, the node is not all there is.
    pub lent: usize,
    /// The monitor has not heard of one that holds another object.
    pub has_parent: bool,
    /// The monitor need not hear of it if the object is collected.
    pub is_disposable: bool,
}

impl Node {
    pub const INSTANCES: usize = 4;
    /// How many other objects they may hold.
    pub const OTHERS: usize = 2;
}

/// A call whose step is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cue {
    pub method: MethodId,
    pub receiver: Option<TypeId>,
    /// The type whose code makes it, if that is known.
    pub caller: Option<TypeId>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// It has only begun. Such a step leads nowhere, and says that the host may let the call run.
    Open,
    /// With its result, if the plan wants that.
    Returned(Option<bool>),
    Threw(TypeId),
    /// It has returned an object of this type that has no instances. The step is that object's, and the receiver its first other.
    Made(TypeId),
}

#[derive(Clone, Copy, Debug)]
pub struct MachineStep {
    pub to: Node,
    pub counts: CountsId,
    /// For each instance, what to add to its [`History`], or 0.
    pub moves: [u16; Node::INSTANCES],
    /// It ends a lent instance, so the host must [`retire`](Tier::retire) that.
    pub retires: bool,
}

/// The last transitions that a host has taken of one instance.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Oldest first, each with how often in a row.
    pub moves: Vec<(u16, u32)>,
    /// There were more before those.
    pub has_gap: bool,
}

/// An object whose instances a host has.
pub struct Borrower<'a> {
    pub node: u32,
    /// The object, and then the others in the order that the host was given them.
    pub objects: &'a [ObjectId],
    /// The thread that has taken all their steps, and its name.
    pub thread: (ThreadId, &'a str),
}

#[derive(Default)]
pub(super) struct Tables {
    /// The node with the id `n` is the entry `n - 1`. An instance that has ended is `None`.
    nodes: Numbered<Vec<Option<Detached>>>,
    moves: Numbered<(TriggerId, Option<PlaceId>)>,
    steps: Mutex<HashMap<(u32, Cue), Result<Rehearsed, Obstacle>>>,
}

/// A step, wherever its call is made.
#[derive(Clone, Copy)]
struct Rehearsed {
    step: MachineStep,
    triggers: [Option<TriggerId>; Node::INSTANCES],
}

impl Tables {
    fn instances(&self, node: u32) -> &[Option<Detached>] {
        node.checked_sub(1).map_or(&[], |entry| self.nodes.get(entry))
    }

    fn node(&self, linkage: &Linkage, instances: Vec<Option<Detached>>) -> Result<Node, Obstacle> {
        let (machines, live) = (&linkage.compiled().machines.0, || instances.iter().flatten());
        if instances.len() > Node::INSTANCES {
            return Err("its object has too many instances");
        } else if live().next().is_none() {
            return Ok(Node { is_disposable: true, ..Node::default() });
        }
        Ok(Node {
            lent: live().filter(|it| !it.is_new).count(),
            has_parent: live().any(|it| it.is_new && machines[it.machine].roles.len() > 1),
            is_disposable: live().all(|it| it.is_new && it.is_spent_alone(&machines[it.machine])),
            id: self.nodes.number(instances, MOST_NODES)? + 1,
        })
    }
}

impl Tier {
    /// Where a call that is made at a place leads from a node. It must be a [step](crate::Lowering::Step), or from the node 0
    /// a birth whose receiver is in no instance that could be copied. No call of its machines may be open on any of the objects.
    pub fn step(
        &self,
        monitor: &Monitor,
        from: u32,
        cue: Cue,
        place: Option<PlaceId>,
    ) -> Result<MachineStep, Obstacle> {
        let (tables, cue) = (&self.machines, Cue { caller: telling_caller(monitor.linkage(), cue), ..cue });
        let Rehearsed { mut step, triggers } = {
            let mut steps = tables.steps.lock();
            if steps.len() >= MOST_STEPS && !steps.contains_key(&(from, cue)) {
                return Err(FULL);
            }
            (*steps.entry((from, cue)).or_insert_with(|| self.rehearse(monitor, from, cue)))?
        };
        for (number, trigger) in step.moves.iter_mut().zip(triggers) {
            let Some(trigger) = trigger else { continue };
            *number = tables.moves.number((trigger, place), u16::MAX.into())? as u16 + 1;
        }
        Ok(step)
    }

    fn rehearse(&self, monitor: &Monitor, from: u32, cue: Cue) -> Result<Rehearsed, Obstacle> {
        let (linkage, before) = (monitor.linkage(), self.machines.instances(from));
        if is_first_sight_of_own(linkage, before, cue) {
            return Err("its object's construction was not seen");
        }
        let (program, mut rehearsal) = (linkage.compiled(), Rehearsal::of(monitor));
        for instance in before.iter().flatten() {
            let last = instance.last.map(|trigger| Taken { trigger, place: None, times: 1 });
            let new = Detached { is_new: true, ..instance.clone() };
            rehearsal.monitor.machines.restore(program, &new, (last.as_slice(), false), &Arc::default());
        }
        rehearsal.monitor.machines.release(program, OWN);

        let decl = linkage.types.method(cue.method);
        let id = if let Outcome::Made(_) = cue.outcome { ObjectId(1) } else { OWN };
        let arguments = vec![Datum::Unknown; decl.parameters.len()];
        let mut call = Call::new(cue.method, cue.receiver.map(|ty| Object { id, ty }), &arguments);
        call.sender = cue.caller.map_or(Sender::Unknown, Sender::Type);
        rehearsal.feed(&Event::Call(call))?;
        if let (Outcome::Made(ty), MethodKind::Constructor) = (cue.outcome, decl.kind) {
            rehearsal.feed(&Event::Constructing(Object { id: OWN, ty }))?;
        }
        let counts = rehearsal.feed(&match cue.outcome {
            // It reports what the call has run into.
            Outcome::Open => Event::ThreadEnd,
            Outcome::Returned(result) => Event::Return(result.map_or(Datum::Unknown, Datum::Bool)),
            Outcome::Threw(ty) => Event::Throw(Datum::Object(Object { id: EXCEPTION, ty })),
            Outcome::Made(ty) => Event::Return(Datum::Object(Object { id: OWN, ty })),
        })?;
        let (moves, mut triggers) = Default::default();
        let mut step =
            MachineStep { to: Node::default(), counts: self.number(monitor, counts)?, moves, retires: false };
        if cue.outcome == Outcome::Open {
            return Ok(Rehearsed { step, triggers });
        }

        let mut found = rehearsal.monitor.machines.detach_all(program, OWN).ok_or("it leaves the state uncertain")?;
        found.sort_by_key(|(instance, _)| instance.machine);
        let mut after = Vec::new();
        for old in before {
            let roles = |it: &Detached| it.now.values[..program.machines.0[it.machine].roles.len()].to_vec();
            let is_same =
                |it: &Detached| old.as_ref().is_some_and(|old| old.machine == it.machine && roles(old) == roles(it));
            after.push(found.iter().position(|(it, _)| is_same(it)).map(|at| found.remove(at)));
        }
        after.extend(found.into_iter().map(Some));
        let mut instances = Vec::new();
        for (at, new) in after.into_iter().enumerate() {
            let old = before.get(at).and_then(Option::as_ref);
            let Some((mut new, history)) = new else {
                step.retires |= old.is_some_and(|old| !old.is_new);
                instances.push(None);
                continue;
            };
            let machine = &program.machines.0[new.machine];
            let trigger = taken(machine, old, &new, &history)?;
            *triggers.get_mut(at).ok_or("its object has too many instances")? = trigger;
            new.is_new = old.is_none_or(|old| old.is_new);
            instances.push(Some(new));
        }
        step.to = self.machines.node(linkage, instances)?;
        Ok(Rehearsed { step, triggers })
    }

    /// Lends a host all the instances that hold the object. It gives their node, and their other objects.
    pub fn borrow(&self, monitor: &Monitor, object: ObjectId) -> Option<(Node, Vec<ObjectId>)> {
        let (linkage, mut objects) = (monitor.linkage(), vec![object]);
        let node = monitor.machines.lend(linkage.compiled(), object, |mut instances| {
            instances.sort_by_key(|instance| instance.machine);
            for instance in &mut instances {
                let machine = &linkage.compiled().machines.0[instance.machine];
                may_lend(instance.machine, machine).ok()?;
                rename(instance, |id| {
                    let known = objects.iter().position(|&it| it == id);
                    objects.extend(known.is_none().then_some(id));
                    ObjectId(known.unwrap_or(objects.len() - 1) as u64)
                });
                hide_variables(machine, instance);
            }
            let instances = instances.into_iter().map(Some).collect();
            (objects.len() <= 1 + Node::OTHERS).then(|| self.machines.node(linkage, instances).ok())?
        })?;
        Some((node, objects.split_off(1)))
    }

    /// Puts an object's instances in the monitor's table as they are. If the thread is in an `open` call on the object, the
    /// node is that from before it, and the thread must still feed the call.
    pub fn give_back(&self, monitor: &Monitor, from: &Borrower<'_>, histories: &[History], open: Option<Call<'_>>) {
        let (program, name) = (monitor.linkage().compiled(), Arc::new(from.thread.1.to_owned()));
        for (instance, history) in self.machines.instances(from.node).iter().zip(histories) {
            let Some(mut instance) = instance.clone() else { continue };
            rename(&mut instance, |id| from.objects[id.0 as usize]);
            let taken = |&(number, times): &(u16, u32)| {
                let &(trigger, place) = self.machines.moves.get(u32::from(number) - 1);
                Taken { trigger, place, times }
            };
            let taken = Vec::from_iter(history.moves.iter().map(taken));
            monitor.machines.restore(program, &instance, (&taken, history.has_gap), &name);
        }
        open.into_iter().for_each(|call| monitor.feed_early(from.thread.0, name.clone(), call));
        monitor.machines.release(program, from.objects[0]);
    }

    /// Drops the lent instances that a step between two nodes has ended. The objects are as a [`Borrower`]'s.
    pub fn retire(&self, monitor: &Monitor, [from, to]: [u32; 2], objects: &[ObjectId]) {
        for (at, instance) in self.machines.instances(from).iter().enumerate() {
            let has_ended = self.machines.instances(to).get(at).is_none_or(Option::is_none);
            if let Some(mut instance) = instance.clone().filter(|it| has_ended && !it.is_new) {
                rename(&mut instance, |id| objects[id.0 as usize]);
                monitor.machines.retire(monitor.linkage().compiled(), &instance);
            }
        }
    }
}

/// Whether a machine would start an instance for an object that a framework may have made. That depends on what the real
/// monitor has noted of it, and on its fields before the call runs.
fn is_first_sight_of_own(linkage: &Linkage, instances: &[Option<Detached>], cue: Cue) -> bool {
    let Some(ty) = cue.receiver.filter(|_| !matches!(cue.outcome, Outcome::Made(_))) else { return false };
    let (decl, machines) = (linkage.types.decl(ty), &linkage.compiled().machines.0);
    let lacks = |machine: usize| {
        machines[machine].is_for_every_object && instances.iter().flatten().all(|it| it.machine != machine)
    };
    decl.origin != Origin::Platform
        && decl.methods.iter().any(|method| method.kind == MethodKind::Constructor)
        && linkage.dispatch_of(ty, cue.method).state.parts.iter().any(|part| lacks(part.machine))
}

/// The trigger that a rehearsed instance has taken, unless the step depends on more than its node says.
fn taken(
    machine: &Machine,
    old: Option<&Detached>,
    new: &Detached,
    history: &[TriggerId],
) -> Result<Option<TriggerId>, Obstacle> {
    let last = old.and_then(|old| old.last);
    let mut values = old.iter().flat_map(|old| old.now.values.iter().zip(&new.now.values));
    if values.any(|(old, new)| *old == Value::Unknown && old != new) {
        return Err("it sets a variable that comes from the program");
    } else if old.is_none() && machine.must_end.is_some() {
        return Err("`must-end-in` needs to know where each object was made");
    }
    let trigger = match history[usize::from(last.is_some())..] {
        [] => return Ok(None),
        [trigger] => trigger,
        _ => return Err("it moves several regions"),
    };
    // The pair that it completes would be looked for further back.
    let transition = |trigger: TriggerId| machine.triggers[trigger].transition;
    let pairs = &machine.chart.transitions[transition(trigger)].pairs;
    match last {
        Some(last) if !pairs.is_empty() && pairs.iter().all(|pair| pair.0 != transition(last)) => {
            Err("its last transition was in another region")
        }
        _ => Ok(Some(trigger)),
    }
}

fn rename(instance: &mut Detached, mut id: impl FnMut(ObjectId) -> ObjectId) {
    for value in &mut instance.now.values {
        if let Value::Object(object) = value {
            object.id = id(object.id);
        }
    }
}

/// Leaves out the variables that only code which asks the host has a use for. No step can depend on those, and a size
/// that is kept in one would make a node for each of its values.
fn hide_variables(machine: &Machine, instance: &mut Detached) {
    for slot in machine.roles.len()..machine.slots {
        let uses = |code: Code<'_>| {
            code.reads().contains(&slot) || matches!(code, Code::Block(block) if block.writes().contains(&slot))
        };
        if machine.code().all(|(code, _)| code.asks_host() || !uses(code)) {
            instance.now.values[slot] = Value::Unknown;
        }
    }
}

/// A caller that stands for all that the call's machines treat alike. It is `None` where they may go by the class of the
/// sending object, which its site does not tell: they then ask, so the step is refused if it matters.
fn telling_caller(linkage: &Linkage, cue: Cue) -> Option<TypeId> {
    let parts = &linkage.dispatch_of(cue.receiver.unwrap_or(cue.method.owner), cue.method).state.parts;
    let exempts = parts.iter().any(|part| !linkage.compiled().machines.0[part.machine].exempt.is_empty());
    let is_platform = |ty: &TypeId| linkage.types.decl(*ty).origin == Origin::Platform;
    let caller = cue.caller.filter(|_| !exempts && !linkage.types.excludes_any())?;
    linkage.types.ids().find(|ty| is_platform(ty) == is_platform(&caller))
}
