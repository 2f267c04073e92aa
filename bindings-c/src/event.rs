//! What the host tells a monitor.

use seqwatch_core::{self as engine, Call, Datum, MethodId, MethodKind, ObjectId, PlaceId, Sender, TypeId};

use crate::pointer::array;
use crate::status::{Outcome, bad_argument, stale_id};
use crate::value::{Ids, SEQWATCH_VALUE_NULL, SEQWATCH_VALUE_TYPE, SEQWATCH_VALUE_UNKNOWN, Value, declaration};

/// A call starts.
pub const SEQWATCH_EVENT_CALL: u32 = 0;
/// The thread's innermost open call returns `value`. A constructor returns its object.
pub const SEQWATCH_EVENT_RETURN: u32 = 1;
/// The thread's innermost open call throws the object in `value`.
pub const SEQWATCH_EVENT_THROW: u32 = 2;
/// The thread's innermost open call is a constructor, and the object in `value` exists from here on.
pub const SEQWATCH_EVENT_CONSTRUCTING: u32 = 3;
/// The thread is about to wait on a condition, which gives up its lock.
pub const SEQWATCH_EVENT_WAITING: u32 = 4;
/// The wait is over, and the thread holds the lock again.
pub const SEQWATCH_EVENT_WOKE: u32 = 5;
pub const SEQWATCH_EVENT_THREAD_END: u32 = 6;
/// The object whose id is in `value.object` is gone.
pub const SEQWATCH_EVENT_COLLECTED: u32 = 7;

/// One step of one thread. Start from zeros, and set `size` and what applies.
#[repr(C)]
pub struct Event {
    /// sizeof(seqwatch_event), so that later releases can add fields.
    pub size: usize,
    /// A SEQWATCH_EVENT_ constant.
    pub kind: u32,
    /// Chosen by the host.
    pub thread: u64,
    pub value: Value,
    /// The type that declares the method that runs. This field and those below are for a call.
    pub owner: u32,
    /// The method's position in the owner's declaration, from 0.
    pub method: u32,
    /// None for a static method or a constructor.
    pub receiver: Value,
    /// One for each parameter.
    pub arguments: *const Value,
    pub argument_count: usize,
    /// The object whose code made the call, or the type whose static code did, if known.
    pub sender: Value,
    /// The static type of the receiver where the call was made, if known.
    pub declared: Value,
    /// Where the call was made, from seqwatch_monitor_declare_place, or 0.
    pub place: u32,
    /// It is a constructor that another constructor of the same object called.
    pub chained: bool,
}

impl Event {
    /// The event's pointers must be valid. A call's arguments are put in `arguments`.
    pub(crate) unsafe fn read<'a>(&self, ids: Ids<'_>, arguments: &'a mut Vec<Datum>) -> Outcome<engine::Event<'a>> {
        // SAFETY: the caller vouches for the pointers.
        let datum = |value| unsafe { ids.datum(value) };
        Ok(match self.kind {
            SEQWATCH_EVENT_CALL => {
                arguments.clear();
                // SAFETY: as above.
                for argument in unsafe { array(self.arguments, self.argument_count, "arguments") }? {
                    arguments.push(datum(argument)?);
                }
                engine::Event::Call(self.call(ids, arguments)?)
            }
            SEQWATCH_EVENT_RETURN => engine::Event::Return(datum(&self.value)?),
            SEQWATCH_EVENT_THROW => engine::Event::Throw(datum(&self.value)?),
            SEQWATCH_EVENT_CONSTRUCTING => engine::Event::Constructing(ids.object(&self.value, "value")?),
            SEQWATCH_EVENT_WAITING => engine::Event::Waiting,
            SEQWATCH_EVENT_WOKE => engine::Event::Woke,
            SEQWATCH_EVENT_THREAD_END => engine::Event::ThreadEnd,
            SEQWATCH_EVENT_COLLECTED => engine::Event::Collected(ObjectId(self.value.object)),
            kind => return Err(bad_argument(format!("there is no event of kind {kind}"))),
        })
    }

    fn call<'a>(&self, ids: Ids<'_>, arguments: &'a [Datum]) -> Outcome<Call<'a>> {
        let owner = declaration(ids.linkage, self.owner)?;
        let missing = || stale_id(format!("{} has no method at position {}", owner.name, self.method));
        let method = owner.methods.get(self.method as usize).ok_or_else(missing)?;
        let (name, wanted, count) = (&method.name, method.parameters.len(), arguments.len());
        if wanted != count {
            return Err(bad_argument(format!("`argument_count` is {count}, and must be {wanted} for `{name}`")));
        }
        let receiver = match self.receiver.kind {
            _ if method.kind == MethodKind::Instance => Some(ids.object(&self.receiver, "receiver")?),
            SEQWATCH_VALUE_UNKNOWN | SEQWATCH_VALUE_NULL => None,
            _ => return Err(bad_argument(format!("`{name}` is static or a constructor, so it has no receiver"))),
        };
        let mut call = Call::new(MethodId { owner: TypeId(self.owner), index: self.method }, receiver, arguments);
        call.sender = match self.sender.kind {
            SEQWATCH_VALUE_UNKNOWN => Sender::Unknown,
            SEQWATCH_VALUE_TYPE => Sender::Type(ids.ty(self.sender.r#type)?),
            _ => Sender::Object(ids.object(&self.sender, "sender")?),
        };
        call.declared = match self.declared.kind {
            SEQWATCH_VALUE_UNKNOWN => None,
            SEQWATCH_VALUE_TYPE => Some(ids.ty(self.declared.r#type)?),
            _ => return Err(bad_argument("`declared` must be a type")),
        };
        call.place = self.place.checked_sub(1).map(PlaceId);
        if call.place.is_some_and(|place| ids.linkage.place(place).is_none()) {
            return Err(stale_id(format!("this monitor has declared no place {}", self.place)));
        }
        call.chained = self.chained;
        Ok(call)
    }
}
