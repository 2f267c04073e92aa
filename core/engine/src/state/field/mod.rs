//! Runs the machines with `state-is`, whose state is read from the object.
//!
//! Such an instance does not step. It follows its object, and each [change] is compared with the arrows:
//!
//! ```text
//! New --> Paid : the customer pays
//! Paid --> Shipped : ship()
//!
//! event                    the field has    what follows
//! new Ticket() returns     NEW              the instance starts in New
//! status=(PAID)            NEW              New to Paid is drawn
//! status=(SHIPPED)         NEW              it was loaded meanwhile; New to Shipped is a violation
//! call ship                SHIPPED          its label is refused, which is reported when it ends
//! ```
//!
//! A store is judged by its two values alone, so neither loads nor other threads can make it look wrong. Where the host
//! reports no stores, the value is read as calls begin and end: see [`Sight`].

mod change;
mod label;
mod loading;
mod reading;

use base::event::Object;
use base::types::MethodKind;
use compile::state::{Machine, TransitionId, VertexId};
use smallvec::SmallVec;

use self::change::{Change, Judgement};
use self::label::Labelled;
pub(super) use self::reading::Constants;
use self::reading::{Reading, Sighting};
use super::Shared;
use super::delivery::Delivery;
use super::index::Key;
use super::instance::Instance;
use super::overlap::Arrival;
use super::table::Handle;
use super::visit::Visit;
use crate::frame::{Frame, Step};
use crate::link::state::{Access, FieldPart, Member, Sight};
use crate::stepper::{CallOutcome, Configuration};
use ocl::Value;

/// What an instance knows of its object's field.
#[derive(Clone, Default)]
pub(super) struct Tracking {
    last: Sighting,
    /// Counts the changes of `last`.
    changes: u32,
    /// How many threads are in a call on the object, and how many such calls have begun.
    open: u32,
    begun: u32,
    /// The program has neither constructed nor moved it, so it need not end anywhere.
    pub is_only_loaded: bool,
    /// The host does not report every store.
    pub misses_changes: bool,
    /// The first arrow of its last change.
    arrow: Option<TransitionId>,
    /// Oldest first.
    pub history: Vec<Change>,
}

/// What a call has seen of its object's state.
#[derive(Clone)]
pub(super) struct Watch {
    object: Object,
    /// No other call on the object is open on this thread.
    is_outermost: bool,
    /// Another thread was in a call on the object as the outermost began.
    was_busy: bool,
    /// What the instance's counts are unless other threads have come.
    begun: u32,
    changes: u32,
    /// The state at its start, and those that the thread has led the object to since.
    states: SmallVec<[VertexId; 4]>,
    has_changed: bool,
    /// A change beneath it has been reported, and that is enough.
    is_reported: bool,
    labelled: Option<Labelled>,
}

impl Watch {
    fn is_overlapped(&self, tracking: &Tracking) -> bool {
        self.was_busy || tracking.begun != self.begun
    }
}

/// The thread's open calls on one instance, outermost first.
fn watches(visits: &mut [Visit], handle: Handle) -> impl DoubleEndedIterator<Item = &mut Watch> {
    visits.iter_mut().filter(move |visit| visit.handle == handle).filter_map(|visit| visit.watch.as_deref_mut())
}

impl Delivery<'_, '_> {
    pub fn follow_field(&mut self, field: &FieldPart, visits: &mut Vec<Visit>) {
        match (self.part.constructs, self.ending, self.call.frame.receiver) {
            (true, Some(CallOutcome::Returned(Value::Object(object))), _) => self.finish_construction(*object, field),
            (false, None, Some(object)) if !self.is_under_construction(object) => self.begin(object, field, visits),
            (false, Some(_), _) => self.end(field, visits),
            _ => {}
        }
    }

    /// A superclass's constructor may call the object before it is known to be the one under construction.
    fn is_under_construction(&self, object: Object) -> bool {
        let linkage = self.step.linkage;
        let constructs = |frame: &Frame| {
            linkage.types.method(frame.method).kind == MethodKind::Constructor
                && frame.receiver.map_or_else(|| linkage.is_subtype(object.ty, frame.method.owner), |it| it == object)
        };
        self.inherited.iter().chain(self.outer.iter().map(|outer| &outer.frame)).any(constructs)
    }

    /// What a framework constructs has no state until it is loaded.
    fn finish_construction(&mut self, object: Object, field: &FieldPart) {
        if self.step.builder(object.ty, self.call.sender).is_some() || self.is_exempt() {
            return;
        }
        let Some(handle) = self.track(object, false) else { return };
        let sighting = self.look(object, field);
        self.take_note(handle, sighting, Judgement::Start, &mut []);
    }

    /// The object's instance, which is made if need be.
    fn track(&mut self, object: Object, is_first_sight: bool) -> Option<Handle> {
        let (key, machine) = (Key::new(self.part.machine, 0, 1, |_| Some(object)), self.machine);
        self.scratch.found.clear();
        self.shared.table.lists.read(key, &mut self.scratch.found);
        if let Some(&handle) = self.scratch.found.first() {
            return Some(handle);
        }
        let mut now = Configuration::new(machine);
        now.values[0] = Value::Object(object);
        for (slot, initial) in &machine.initial_values {
            let value = ocl::Env::new(self.step.linkage, self.step.host).evaluate(initial, &now.values);
            now.values[*slot] = value.unwrap_or_else(Value::Fault);
        }
        let now = if is_first_sight { now.without_variables(machine) } else { now };
        let mut instance = Instance::new(self.part.machine, now, self.birth(is_first_sight));
        let misses_changes = self.part.field.as_ref().is_some_and(|field| field.sight != Sight::Stores);
        instance.tracking =
            Some(Box::new(Tracking { is_only_loaded: is_first_sight, misses_changes, ..Tracking::default() }));
        let inserted = self.shared.table.insert(machine, instance, &mut self.scratch.found).map(|(handle, _)| handle);
        // Another thread may have been first.
        inserted.or_else(|| self.scratch.found.first().copied())
    }

    fn tracking<T>(&self, handle: Handle, act: impl FnOnce(&mut Tracking) -> T) -> Option<T> {
        self.shared.table.lock(handle).get(handle)?.tracking.as_deref_mut().map(act)
    }

    fn begin(&mut self, object: Object, field: &FieldPart, visits: &mut Vec<Visit>) {
        let Some(handle) = self.track(object, true) else { return };
        let outer = watches(visits, handle).next().map(|outer| (outer.was_busy, outer.begun));
        let is_outermost = outer.is_none();
        let Some(((was_busy, begun), changes)) = self.tracking(handle, |tracking| {
            tracking.open += u32::from(is_outermost);
            tracking.begun = tracking.begun.wrapping_add(u32::from(is_outermost));
            (outer.unwrap_or((tracking.open > 1, tracking.begun)), tracking.changes)
        }) else {
            return;
        };
        let (states, has_changed, is_reported, labelled) = Default::default();
        let watch =
            Watch { object, is_outermost, was_busy, begun, changes, states, has_changed, is_reported, labelled };
        let is_beneath_label = watches(visits, handle).any(|outer| outer.labelled.is_some());
        let at = visits.len();
        visits.push(Visit::new(self.part.machine, handle, Arrival::default()));
        visits[at].watch = Some(Box::new(watch));

        let found = match (field.access, field.sight, is_outermost) {
            (Access::Aftermath, ..) => return,
            (_, Sight::Stores, _) | (_, Sight::Calls, true) => self.observe(handle, field, Judgement::Load, visits),
            (_, Sight::Holder, true) => self.observe(handle, field, Judgement::Unseen, visits),
            _ => self.observe(handle, field, Judgement::Midway, visits),
        };
        if field.access == Access::Store {
            let new = self.reading_of(self.arguments.first().unwrap_or(&Value::Unknown));
            self.store(handle, &found, new, visits);
        } else if let Reading::State(state) = found {
            let labelled = (!is_beneath_label).then(|| self.offer_label(handle, state, field)).flatten();
            if let Some(watch) = &mut visits[at].watch {
                (watch.labelled, watch.has_changed) = (labelled, false);
                watch.states = SmallVec::from_slice(&[state]);
            }
        }
    }

    fn end(&mut self, field: &FieldPart, visits: &mut [Visit]) {
        let (first, machine) = (self.call.visits, self.part.machine);
        let Some(at) = (first..visits.len()).find(|&at| visits[at].machine == machine) else { return };
        let (handle, Some(is_outermost)) = (visits[at].handle, visits[at].watch.as_ref().map(|it| it.is_outermost))
        else {
            return;
        };
        let judgement = match (field.access, field.sight, is_outermost) {
            (_, Sight::Stores, _) => Judgement::Load,
            (Access::Aftermath, _, true) => Judgement::Unseen,
            (_, Sight::Holder, _) | (_, Sight::Calls, true) => Judgement::Made,
            (_, Sight::Calls, false) => Judgement::Midway,
        };
        let is_overlapped = |watch: &Watch| self.tracking(handle, |it| watch.is_overlapped(it)) == Some(true);
        // A store that nothing has raced with has left its value.
        let is_known = field.access == Access::Store && !visits[at].watch.as_deref().is_some_and(is_overlapped);
        let found = if is_known { Reading::Unknown } else { self.observe(handle, field, judgement, visits) };
        let Some(watch) = visits[at].watch.take() else { return };
        let (is_overlapped, has_others_changes) = self
            .tracking(handle, |tracking| {
                tracking.open -= u32::from(is_outermost);
                (watch.is_overlapped(tracking), tracking.changes != watch.changes)
            })
            .unwrap_or_default();
        if let Some(labelled) = &watch.labelled {
            let is_disturbed = if field.sight == Sight::Stores { has_others_changes } else { is_overlapped };
            self.judge_label(handle, (&watch, labelled), (&found, is_disturbed), field);
        }
        if is_outermost && watch.has_changed && !watch.is_reported {
            self.check_state(&mut visits[at], is_overlapped);
        }
    }
}

/// Whether the object is in the state or in one inside it, or `None` if it cannot be read. No lock may be held.
pub(super) fn is_in(object: Object, state: VertexId, machine: &Machine, step: &mut Step<'_>) -> Option<bool> {
    let field = machine.field.as_ref()?;
    let member = Member::of(field, &step.linkage.types, object.ty)?;
    match reading::look(object, member, field, &mut Constants::default(), step).reading {
        Reading::Unknown => None,
        Reading::State(found) => Some(machine.chart.lineage(found).any(|around| around == state)),
        Reading::Null | Reading::Undrawn(_) => Some(false),
    }
}

impl Shared {
    /// Brings an instance up to date before its end is judged, since its object may have been loaded again.
    pub(super) fn read_last_state(&self, handle: Handle, step: &mut Step<'_>) {
        let known = self.table.lock(handle).get(handle).and_then(|it| Some((it.machine, it.now.object(0)?)));
        let Some((machine, object)) = known.map(|(at, object)| (&step.linkage.compiled().machines.0[at], object))
        else {
            return;
        };
        let Some(field) = &machine.field else { return };
        let Some(member) = Member::of(field, &step.linkage.types, object.ty) else { return };
        if let Reading::State(state) = reading::look(object, member, field, &mut Constants::default(), step).reading
            && let Some(instance) = self.table.lock(handle).get(handle)
        {
            instance.now.place_at(&machine.chart, Some(state));
        }
    }
}
