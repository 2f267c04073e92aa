//! Sequence diagrams as a tree of *paths*: the calls that a thread makes from an outermost watched call to its end.
//!
//! A host keeps each distinct number, text and object of a path in a register. It describes an event with a
//! [stand-in](Path::stand_in) for each register, so events that differ only in their values take the same step. The path and
//! the registers are also its log, from which it [catches up](Tier::catch_up) when it falls back.

use base::event::{Datum, Event, Object, ObjectId, Sender};
use parking_lot::Mutex;

use super::{CountsId, FULL, Rehearsal, Tier};
use crate::Monitor;
use crate::link::Obstacle;

/// Each step takes a rehearsal, which must stay a small part of a short run.
const MOST_STEPS: usize = 4096;
/// The events of one path. A rehearsal goes through all of them.
const LONGEST: usize = 128;

/// The events of a thread since it was last outside every watched call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Path(pub u32);

impl Path {
    pub const EMPTY: Self = Self(0);
    pub const REGISTERS: usize = 16;

    /// The value of the same kind as `like` that stands for a register's. Those that fit no register stay as they are.
    pub fn stand_in(like: &Datum, register: usize) -> Datum {
        match *like {
            Datum::Int(_, width) => Datum::Int(register as i64, width),
            // No whole number's stand-in equals it.
            Datum::Real(_, width) => Datum::Real(register as f64 + 0.5, width),
            Datum::Str(_) => Datum::Str(register.to_string().into()),
            Datum::Object(object) => Datum::Object(Object { id: ObjectId(register as u64), ..object }),
            _ => like.clone(),
        }
    }

    fn register(stand_in: &Datum) -> Option<usize> {
        match stand_in {
            &Datum::Int(register, _) => Some(register as usize),
            &Datum::Real(register, _) => Some(register as usize),
            Datum::Str(register) => register.parse().ok(),
            Datum::Object(object) => Some(object.id.0 as usize),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PathStep {
    pub to: Path,
    /// A bit for each register whose object must be kept alive from here on.
    pub pinned: u32,
    /// Set if the outermost call has returned. The host counts that, and the next path is empty again.
    pub counts: Option<CountsId>,
}

#[derive(Default)]
pub(super) struct Tables {
    /// The path with the number `n` ends in the entry `n - 1`.
    steps: boxcar::Vec<Entry>,
    rehearsals: Mutex<usize>,
}

struct Entry {
    from: Path,
    event: Event<'static>,
    arguments: Vec<Datum>,
}

impl Tables {
    fn events(&self, path: Path) -> Vec<Event<'_>> {
        let entry = |path: Path| self.steps.get((path.0 as usize).checked_sub(1)?);
        let entries = std::iter::successors(entry(path), |last| entry(last.from));
        let mut events = Vec::from_iter(entries.map(|entry| entry.event.with_arguments(&entry.arguments)));
        events.reverse();
        events
    }
}

impl Tier {
    /// Where an event leads. Its calls must be [messages](crate::Lowering::Message) of diagrams that are
    /// [settled](crate::ThreadMonitor::unsettled_diagrams) on the thread, and its values stand-ins. Ask once, and keep the answer.
    pub fn extend(&self, monitor: &Monitor, from: Path, event: &Event<'_>) -> Result<PathStep, Obstacle> {
        let earlier = self.paths.events(from);
        if earlier.len() >= LONGEST {
            return Err("its outermost call has too many watched calls beneath it");
        }
        match &mut *self.paths.rehearsals.lock() {
            &mut MOST_STEPS => return Err(FULL),
            count => *count += 1,
        }
        let mut rehearsal = Rehearsal::of(monitor);
        earlier.iter().try_for_each(|event| rehearsal.feed(event).map(drop))?;
        let counts = rehearsal.feed(event)?;
        if rehearsal.thread.open_call().is_none() {
            if rehearsal.thread.unsettled_diagrams() != 0 {
                return Err("its scenario goes on after the outermost call");
            }
            return Ok(PathStep { to: Path::EMPTY, pinned: 0, counts: Some(self.number(monitor, counts)?) });
        }
        let entry = Entry { from, event: event.with_arguments(&[]), arguments: event.arguments().into() };
        let pinned = rehearsal.stage.pinned.iter().fold(0, |all, object| all | 1 << object.0);
        Ok(PathStep { to: Path(self.paths.steps.push(entry) as u32 + 1), pinned, counts: None })
    }

    /// Gives `feed` the real events of a path. `value` gives what a register holds, as a value like its stand-in.
    pub fn catch_up(
        &self,
        path: Path,
        mut value: impl FnMut(usize, &Datum) -> Datum,
        mut feed: impl FnMut(&Event<'_>),
    ) {
        let mut real = |datum: &Datum| Path::register(datum).map_or_else(|| datum.clone(), |at| value(at, datum));
        for event in self.paths.events(path) {
            let arguments = Vec::from_iter(event.arguments().iter().map(&mut real));
            let mut event = event.with_arguments(&arguments);
            let mut realize = |object: &mut Object| {
                if let Datum::Object(real) = real(&Datum::Object(*object)) {
                    *object = real;
                }
            };
            match &mut event {
                Event::Call(call) => {
                    call.receiver.iter_mut().for_each(&mut realize);
                    if let Sender::Object(sender) = &mut call.sender {
                        realize(sender);
                    }
                }
                Event::Constructing(made) => realize(made),
                Event::Return(result) => *result = real(result),
                _ => {}
            }
            feed(&event);
        }
    }
}
