//! The open visits of one shard. Each operation takes the same time however many threads are in an object.

use base::event::{ObjectId, ThreadId};
use hashbrown::HashMap;

#[derive(Clone, Default)]
pub(super) struct Open {
    /// Mostly a shard has one visit or none. That one is kept here, until anything else happens to the shard.
    sole: Option<(ObjectId, ThreadId)>,
    rooms: HashMap<ObjectId, Room>,
    visits: HashMap<(ObjectId, ThreadId), Visit>,
}

/// All the visits to one object.
#[derive(Clone, Copy, Default)]
struct Room {
    visits: u32,
    awake: u32,
    /// How often a thread has left the object, or begun to wait in it.
    departures: u32,
}

/// A thread's outermost open call on an object.
#[derive(Clone, Copy)]
struct Visit {
    /// It has given up the object's lock to wait.
    is_asleep: bool,
    /// The room's departures that came before this visit, or were its own.
    discounted: u32,
}

impl Open {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.sole.is_none() && self.rooms.is_empty()
    }

    /// Gives how often other threads have departed during the visit, or `None` if the visit begins here.
    #[inline]
    pub fn enter(&mut self, object: ObjectId, thread: ThreadId) -> Option<u32> {
        match self.sole {
            None if self.rooms.is_empty() => {
                self.sole = Some((object, thread));
                None
            }
            Some(sole) if sole == (object, thread) => Some(0),
            _ => {
                self.settle();
                self.enter_room(object, thread)
            }
        }
    }

    /// Moves the sole visit into the maps.
    fn settle(&mut self) {
        if let Some((object, thread)) = self.sole.take() {
            self.enter_room(object, thread);
        }
    }

    #[inline(never)]
    fn enter_room(&mut self, object: ObjectId, thread: ThreadId) -> Option<u32> {
        let room = self.rooms.entry(object).or_default();
        match self.visits.try_insert((object, thread), Visit { is_asleep: false, discounted: room.departures }) {
            Ok(_) => {
                (room.visits, room.awake) = (room.visits + 1, room.awake + 1);
                None
            }
            Err(own) => Some(room.departures.wrapping_sub(own.entry.get().discounted)),
        }
    }

    #[inline]
    pub fn leave(&mut self, object: ObjectId, thread: ThreadId) {
        if self.sole.take_if(|sole| *sole == (object, thread)).is_none() {
            self.leave_room(object, thread);
        }
    }

    #[inline(never)]
    fn leave_room(&mut self, object: ObjectId, thread: ThreadId) {
        let (Some(visit), Some(room)) = (self.visits.remove(&(object, thread)), self.rooms.get_mut(&object)) else {
            return;
        };
        (room.visits, room.awake) = (room.visits - 1, room.awake - u32::from(!visit.is_asleep));
        room.departures = room.departures.wrapping_add(1);
        if room.visits == 0 {
            self.rooms.remove(&object);
        }
    }

    pub fn sleep(&mut self, object: ObjectId, thread: ThreadId) {
        self.settle();
        if let Some((room, visit)) = self.rooms.get_mut(&object).zip(self.visits.get_mut(&(object, thread))) {
            room.awake -= u32::from(!std::mem::replace(&mut visit.is_asleep, true));
            (room.departures, visit.discounted) = (room.departures.wrapping_add(1), visit.discounted.wrapping_add(1));
        }
    }

    pub fn wake(&mut self, object: ObjectId, thread: ThreadId) {
        if let Some((room, visit)) = self.rooms.get_mut(&object).zip(self.visits.get_mut(&(object, thread))) {
            room.awake += u32::from(std::mem::take(&mut visit.is_asleep));
        }
    }

    /// How often other threads have departed during the thread's visit, if it has one.
    pub fn departures(&self, object: ObjectId, thread: ThreadId) -> Option<u32> {
        if self.sole == Some((object, thread)) {
            return Some(0);
        }
        Some(self.rooms.get(&object)?.departures.wrapping_sub(self.visits.get(&(object, thread))?.discounted))
    }

    pub fn has_other_awake(&self, object: ObjectId, thread: ThreadId) -> bool {
        if let Some(sole) = self.sole {
            return sole.0 == object && sole.1 != thread;
        }
        let is_awake = self.visits.get(&(object, thread)).is_some_and(|own| !own.is_asleep);
        self.rooms.get(&object).is_some_and(|room| room.awake > u32::from(is_awake))
    }
}
