//! Starts instances: for a new object, for one seen for the first time, at an initial trigger, or as a copy.

use base::event::Object;
use base::types::MethodKind;
use ocl::Value;

use super::delivery::{Delivery, Reached, Target};
use super::deviation::{Deviation, DeviationKind};
use super::doubt::Why;
use super::instance::{Birth, Instance};
use super::loaded::Start;
use super::overlap::Arrival;
use super::table::Handle;
use super::visit::Visit;
use crate::stepper::{Reaction, Stop, Trail};

impl Delivery<'_, '_> {
    /// The object's constructor has returned.
    pub fn construct(&mut self, object: Object) -> Option<Visit> {
        let object = self.identify(0, object);
        self.blank(&[Some(object)]);
        if self.step.linkage.types.is_excluded(object.ty) || self.is_exempt() || self.is_left_to_framework(object) {
            return None;
        }
        let started = self.stepper().start();
        let mut instance = self.instance(false);
        instance.birth.had_calls = self.scratch.passed_over == Some(object);
        self.admit(instance, started.err())
    }

    /// A call has come for an object whose construction started no instance, or was not seen.
    pub fn meet(&mut self, object: Object) {
        // Its superclass's constructor may call it before it is known to be the object under construction.
        let linkage = self.step.linkage;
        let is_unfinished = self.outer.last().is_some_and(|outer| {
            let (frame, is_constructor) =
                (outer.frame, linkage.types.method(outer.frame.method).kind == MethodKind::Constructor);
            is_constructor && frame.receiver.is_none() && linkage.is_subtype(object.ty, frame.method.owner)
        });
        if is_unfinished || linkage.is_late || linkage.types.is_excluded(object.ty) || self.is_exempt() {
            return;
        }
        let start = self.start_of(object);
        if matches!(start, Start::NotYet) {
            return;
        }
        self.blank(&[Some(object)]);
        let started = self.stepper().start();
        let mut instance = self.instance(true);
        if started.is_ok()
            && (matches!(start, Start::Anywhere)
                || (matches!(start, Start::WhereItFits) && self.is_misplaced(&instance)))
        {
            self.start_anywhere(&mut instance);
            // It has not been seen to enter any state.
            self.scratch.now.clone_from(&instance.now);
            self.scratch.trail = Trail::default();
        }
        if let Some(mut visit) = self.admit(instance, started.err()) {
            self.close(&mut visit);
        }
    }

    /// The call may be the trigger of an initial transition.
    pub fn create(&mut self, target: &Target, visits: &mut Vec<Visit>) {
        let is_excluded =
            || target.objects.iter().flatten().any(|object| self.step.linkage.types.is_excluded(object.ty));
        if self.part.creating >> target.mention & 1 == 0 || is_excluded() || self.is_exempt() {
            return;
        }
        self.blank(&target.objects);
        if let Some(handle) = self.existing() {
            let is_new = self.scratch.reached.iter().all(|reached| reached.handle != handle);
            if self.part.restarts >> target.mention & 1 == 1 && is_new {
                self.scratch.reached.push(Reached { handle, crowded: None });
            }
            return;
        }
        let offer = self.offer(&self.part.creators, 1 << target.mention);
        let mut stepper = self.stepper();
        let stop = match stepper.start().and_then(|()| stepper.react(&offer)) {
            Ok(Reaction::Moved { .. }) => None,
            Ok(_) => return,
            Err(stop) => Some(stop),
        };
        let instance = self.instance(false);
        visits.extend(self.admit(instance, stop));
    }

    /// The call may bring an object to instances that lack it, each of which then has a copy with that object.
    pub fn extend(&mut self, target: &Target, visits: &mut Vec<Visit>) {
        let lookups = self.machine.mentions[target.mention].lookups.iter().filter(|lookup| lookup.extends);
        for lookup in lookups.filter(|_| self.part.mentions >> target.mention & 1 == 1) {
            self.read(lookup.index, |role| target.objects[role]);
            let parents: smallvec::SmallVec<[Handle; 4]> = self.scratch.found.as_slice().into();
            for parent in parents {
                let copy = self.shared.table.lock(parent).get(parent).filter(|parent| !parent.is_lost).cloned();
                visits.extend(copy.and_then(|copy| self.branch(copy, target)));
            }
        }
    }

    fn branch(&mut self, mut copy: Instance, target: &Target) -> Option<Visit> {
        for (role, object) in target.objects.iter().enumerate().filter_map(|(role, object)| Some((role, (*object)?))) {
            if copy.now.object(role).is_some_and(|own| own != object) {
                return None;
            }
            copy.now.values[role] = Value::Object(object);
        }
        self.scratch.now.clone_from(&copy.now);
        if self.is_exempt() || self.existing().is_some() {
            return None;
        }
        // The calls that are open, or that have changed it since this one began, might belong before or after the copy.
        let has_changed = self.ending.is_some() && copy.changed_at >= self.call.began;
        if has_changed || copy.overlap.is_moving() || copy.doubt.is_some() {
            copy.doubt_everything(Why::Overlap);
        }
        (copy.overlap, copy.quiet_places, copy.parked, copy.stays) = Default::default();
        copy.birth = self.birth(false);
        let offer = self.offer(&self.part.triggers, 1 << target.mention);
        let kind = match self.stepper().react(&offer) {
            Ok(Reaction::Moved { .. }) => {
                copy.now.clone_from(&self.scratch.now);
                return self.admit(copy, None);
            }
            Ok(Reaction::Refused) => self.explain(&offer),
            Ok(_) => return None,
            Err(stop) => DeviationKind::Stopped(stop),
        };
        let deviation = Deviation { kind, instance: copy };
        self.report(&deviation, deviation.instance.why());
        None
    }

    /// Makes `scratch.now` a configuration that has only these objects.
    fn blank(&mut self, objects: &[Option<Object>]) {
        self.scratch.now.reset(self.machine);
        for (slot, object) in self.scratch.now.values.iter_mut().zip(objects) {
            *slot = object.map_or(Value::Null, Value::Object);
        }
    }

    fn existing(&mut self) -> Option<Handle> {
        self.shared.table.find(self.machine, self.part.machine, &self.scratch.now, &mut self.scratch.found)
    }

    pub fn birth(&mut self, is_first_sight: bool) -> Birth {
        let place = self.call.frame.place;
        let stack = (place.is_none() && self.machine.must_end.is_some()).then(|| self.step.stack().into());
        let test = self.machine.must_end.and_then(|_| self.step.test());
        Birth { thread: self.thread.clone(), place, stack, test, is_first_sight, had_calls: false }
    }

    fn instance(&mut self, is_first_sight: bool) -> Instance {
        Instance::new(self.part.machine, self.scratch.now.clone(), self.birth(is_first_sight))
    }

    /// Adds an instance that has just taken its first step, or has come to a `stop` in it.
    fn admit(&mut self, mut instance: Instance, stop: Option<Stop>) -> Option<Visit> {
        (instance.is_lost, instance.changed_at) = (stop.is_some(), self.shared.time());
        let deviation = stop.map(|stop| Deviation { kind: DeviationKind::Stopped(stop), instance: instance.clone() });

        let (handle, mut shard) = self.shared.table.insert(self.machine, instance, &mut self.scratch.found)?;
        let instance = shard.get(handle)?;
        let mut visit = Visit::new(self.part.machine, handle, Arrival::default());
        match deviation {
            Some(deviation) => visit.deviations.push(deviation),
            None => self.follow_trail(instance, &mut visit),
        }
        Some(visit)
    }
}
