//! Lets instances go when their objects do, and checks the state that they end in.

use std::collections::BTreeMap;

use base::event::{Datum, ObjectId};
use base::host::{Answer, Question};
use compile::Compiled;
use compile::state::{Cause, Machine, Vertex, VertexKind};
use parking_lot::MutexGuard;
use report::{Code, Data, Note};

use super::crowd::Rank;
use super::doubt::Why;
use super::instance::{Fate, Instance};
use super::loan::recall;
use super::table::{Handle, TableShard};
use super::{Shared, words};
use crate::frame::{Details, FindingKey, FindingKind, Step};

impl Shared {
    pub(super) fn collected(&self, object: ObjectId, found: &mut Vec<Handle>, step: &mut Step<'_>) {
        let program = step.linkage.compiled();
        self.loaded.forget(object);
        found.clear();
        self.table.lists.read_all(object.0, found);
        found.sort_unstable();
        for &handle in &*found {
            let mut shard = self.table.lock(handle);

            if shard.get(handle).is_some_and(|instance| !instance.stays.is_empty()) {
                MutexGuard::unlocked(&mut shard, || self.end_stays(handle, "the object was collected in it", step));
            }
            let follower = shard.get(handle).filter(|instance| matches!(instance.rank, Rank::Follows(..)));
            if let Some(machine) = follower.map(|instance| &program.machines.0[instance.machine]) {
                MutexGuard::unlocked(&mut shard, || self.catch_up(machine, handle));
            }
            recall(&mut shard, handle, step);
            let Some(instance) = shard.get(handle) else { continue };
            for role in 0..program.machines.0[instance.machine].roles.len() {
                instance.gone |= u8::from(instance.now.object(role).is_some_and(|own| own.id == object)) << role;
            }
            let stranded = self.review(&mut shard, program, handle);
            drop(shard);
            if let Some(instance) = &stranded {
                report(instance, "was collected", step);
            }
        }
    }

    /// Removes the instance if nothing lies ahead of it, and gives it if it has ended in a wrong state.
    pub(super) fn review(&self, shard: &mut TableShard, program: &Compiled, handle: Handle) -> Option<Box<Instance>> {
        let instance = shard.get(handle)?;
        let machine = &program.machines.0[instance.machine];
        let fate = Some(instance.fate(machine)).filter(|&fate| fate != Fate::Lives)?;
        self.table.remove(shard, machine, handle).filter(|_| fate == Fate::Stranded).map(Box::new)
    }

    /// Ends the stays that are still timed, and reads the states that `must-end-in` would object to once more.
    fn take_last_look(&self, step: &mut Step<'_>) {
        let machines = &step.linkage.compiled().machines.0;
        let may_be_stale = |instance: &Instance| {
            let machine = &machines[instance.machine];
            machine.must_end.is_some()
                && instance.tracking.as_ref().is_some_and(|it| !it.is_only_loaded)
                && !instance.now.may_end(&machine.chart)
        };
        let first = |instance: &Instance| instance.now.values.iter().find_map(|it| it.as_object()).map(|it| it.id.0);
        let mut due = self.table.select(|it| first(it).filter(|_| !it.stays.is_empty() || may_be_stale(it)));
        due.sort_unstable();
        for (_, handle) in due {
            self.end_stays(handle, "the run ended in it", step);
            if self.table.lock(handle).get(handle).is_some_and(|instance| may_be_stale(instance)) {
                self.read_last_state(handle, step);
            }
        }
    }

    pub(super) fn end_run(&self, step: &mut Step<'_>) {
        let machines = &step.linkage.compiled().machines.0;
        self.settle_loans(step);
        if machines.iter().any(|machine| machine.is_timed || (machine.field.is_some() && machine.must_end.is_some())) {
            self.take_last_look(step);
        }
        let mut unfinished = self.table.select(|instance| {
            let machine = &machines[instance.machine];
            let youngest =
                (0..machine.roles.len()).filter_map(|role| instance.now.object(role)).map(|it| it.id.0).max();
            youngest
                .filter(|_| machine.must_end.is_some() && !instance.is_lost && !instance.now.may_end(&machine.chart))
        });
        unfinished.sort_unstable();
        let mut instances = Vec::new();
        for (_, handle) in unfinished {
            let mut shard = self.table.lock(handle);
            let machine = shard.get(handle).map(|instance| &machines[instance.machine]);
            instances.extend(machine.and_then(|machine| self.table.remove(&mut shard, machine, handle)));
        }
        let kept = kept(&instances, step);
        let mut from_line = BTreeMap::<_, usize>::new();
        for (instance, _) in instances.iter().zip(&kept).filter(|(_, kept)| **kept != Datum::Bool(false)) {
            *from_line.entry((instance.machine, instance.birth.place)).or_default() += 1;
        }
        for (instance, kept) in instances.iter().zip(kept) {
            // One log file is meant to stay. Many from one line may be a cache, or a leak into a collection.
            let is_alone = from_line.get(&(instance.machine, instance.birth.place)) == Some(&1);
            match kept {
                Datum::Bool(true) | Datum::Null if is_alone => {}
                Datum::Bool(true) => {
                    let excuse = ", but the program still keeps it, with others that were made at the same place";
                    report_excused(instance, "ended the run", Some(excuse), step);
                }
                _ => report(instance, "ended the run", step),
            }
        }
    }
}

/// For each instance, what [`Question::Kept`] gives for its last object. It is false where the machine does not ask.
fn kept(instances: &[Instance], step: &mut Step<'_>) -> Vec<Datum> {
    let machines = &step.linkage.compiled().machines.0;
    let mut by_machine = BTreeMap::<usize, (Vec<usize>, Vec<Datum>)>::new();
    for (at, instance) in instances.iter().enumerate().filter(|(_, it)| machines[it.machine].may_be_kept) {
        if let Some(object) = (0..machines[instance.machine].roles.len()).rev().find_map(|it| instance.now.object(it)) {
            let (positions, objects) = by_machine.entry(instance.machine).or_default();
            positions.push(at);
            objects.push(Datum::Object(object));
        }
    }
    let mut kept = vec![Datum::Bool(false); instances.len()];
    for (positions, objects) in by_machine.values() {
        if let Answer::Values(answers) = step.host.ask(&Question::Kept(objects)) {
            positions.iter().zip(answers).for_each(|(&at, answer)| kept[at] = answer);
        }
    }
    kept
}

/// Reports an instance that ended where `must-end-in` does not allow, at the place where its object was made.
pub(super) fn report(instance: &Instance, how: &str, step: &mut Step<'_>) {
    report_excused(instance, how, excuse(instance, &step.linkage.compiled().machines.0[instance.machine]), step);
}

fn report_excused(instance: &Instance, how: &str, excuse: Option<&str>, step: &mut Step<'_>) {
    let linkage = step.linkage;
    let machine = &linkage.compiled().machines.0[instance.machine];
    let (Some(span), true) = (machine.must_end, step.work_on(machine.spec)) else { return };
    if instance.tracking.as_ref().is_some_and(|tracking| tracking.is_only_loaded) {
        return;
    }
    let (kind, code) = if excuse.is_some() {
        (FindingKind::Inconclusive, Code::UncertainState)
    } else {
        (FindingKind::Violation, Code::WrongEnd)
    };
    let birth = &instance.birth;
    step.find(FindingKey { place: birth.place, ..FindingKey::new(kind, machine.spec, span, code) }, |_| {
        let (objects, state) =
            (words::objects(instance, machine, linkage), words::state(&instance.now, &machine.chart));
        let ends: Vec<&str> = machine.chart.vertices.iter().filter(|it| it.is_end).map(|it| it.name.as_str()).collect();
        let place = birth.place.and_then(|place| linkage.place(place)).map(String::from);
        let stack: Vec<String> = birth.stack.iter().flat_map(|stack| stack.iter().cloned()).chain(place).collect();
        let title = if birth.is_first_sight { "first seen" } else { "made" };
        let made = Note::new(title, [words::whereabouts(&birth.thread, birth.place, linkage)]);
        let mut data = Data::comparing(ends.iter().map(|&end| end.into()), &state);
        words::identify(&mut data, instance, machine, linkage);
        Details {
            data,
            message: format!("{objects} {how} in {state}{}", excuse.unwrap_or_default()),
            label: Some(format!("it must end in {}", ends.join(" or "))),
            notes: birth.place.map(|_| made).into_iter().chain(words::background(instance, machine, linkage)).collect(),
            thread: Some(birth.thread.to_string()),
            test: birth.test.clone(),
            stack: Some(stack),
            ..Details::default()
        }
    });
}

/// Why the instance might have ended well after all.
fn excuse(instance: &Instance, machine: &Machine) -> Option<&'static str> {
    let chart = &machine.chart;
    let states = instance.doubt.as_ref().and_then(|doubt| doubt.states());
    // With several objects, those that are left might still bring another state to a good end.
    let is_proven = machine.roles.len() == 1
        && !machine.has_prose
        && states.is_some_and(|all| !all.iter().any(|it| it.may_end(chart)));
    match instance.why().filter(|_| !is_proven).or(instance.overlap.is_busy().then_some(Why::Overlap)) {
        Some(Why::Overlap) => return Some(", but calls on it overlapped or never ended"),
        Some(why) => return Some(why.words()),
        None => {}
    }
    if !machine.has_prose || machine.field.is_some() {
        return None;
    }
    let unseen = |vertex| {
        let is_active = instance.now.is_active(chart, vertex);
        let taken = chart
            .outgoing(vertex)
            .filter(move |it| it.cause == Cause::Prose || (it.cause == Cause::Automatic && !is_active));
        taken.map(|transition| transition.to).chain(chart.implied(vertex).filter(move |_| !is_active))
    };
    let reached = chart.flood(instance.now.active(chart), unseen);
    let ends = |(id, vertex): (usize, &Vertex)| {
        let is_over = vertex.kind == VertexKind::Final && chart.parent(id).is_none();
        reached[id] && !instance.now.is_active(chart, id) && (vertex.is_end || is_over)
    };
    chart.vertices.iter().enumerate().any(ends).then_some(", but a transition that is prose may have ended it")
}
