//! What every kind of monitor is handed with an event.

use std::sync::Arc;

use base::event::{Call, Datum, Object, PlaceId, TaskId, ThreadId};
use base::host::{Answer, Host, Question};
use base::names::{NameId, SpecId};
use base::types::MethodId;
use compile::ElementId;
use report::{Closest, Note, Notice};

use super::{Deadlines, Details, FindingKey, FindingKind, Ledger, own_code};
use crate::link::{DispatchId, Linkage};

/// Counts the calls as they start, so a call's is greater than those of the calls around it.
pub(crate) type CallNumber = u64;

/// An open call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub method: MethodId,
    /// For a constructor, the object from when it is known.
    pub receiver: Option<Object>,
    pub place: Option<PlaceId>,
    pub dispatch: DispatchId,

    pub number: CallNumber,
}

impl Frame {
    /// How many of the frames around its first call a lane has. A long chain of causes would cost its length squared.
    pub const INHERITED: usize = 64;
}

impl Frame {
    pub(crate) fn new(call: &Call<'_>, dispatch: DispatchId, number: CallNumber) -> Self {
        Self { method: call.method, receiver: call.receiver, place: call.place, dispatch, number }
    }
}

/// How a call ended.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Exit<'a> {
    Return(&'a Datum),
    Throw(&'a Datum),
}

pub(crate) struct Step<'a> {
    pub linkage: &'a Linkage,
    pub host: &'a mut dyn Host,
    pub(crate) ledger: &'a mut Ledger,
    pub(super) deadlines: &'a Deadlines,
}

impl<'a> Step<'a> {
    pub(crate) fn new(
        linkage: &'a Linkage,
        deadlines: &'a Deadlines,
        host: &'a mut dyn Host,
        ledger: &'a mut Ledger,
    ) -> Self {
        ledger.working_on = None;
        Self { linkage, host, ledger, deadlines }
    }

    /// The thread or, for a call that overlaps others of its thread, its lane.
    pub fn lane(&self) -> ThreadId {
        self.ledger.lane
    }

    pub fn thread(&self) -> ThreadId {
        self.ledger.context.thread
    }

    /// The task that the event names.
    #[inline]
    pub fn task(&self) -> Option<TaskId> {
        self.ledger.context.task
    }

    /// The thread whose scenarios the event is offered to. That of a lane is the one on which its first cause began.
    pub fn home(&self) -> ThreadId {
        self.ledger.home
    }

    /// Whether the spec is still to be checked. If so, a panic from here on is put down to it.
    #[inline]
    pub fn work_on(&mut self, spec: SpecId) -> bool {
        self.ledger.working_on = Some(spec);
        !self.linkage.is_disabled(spec)
    }

    /// Counts a check that passed.
    #[inline]
    pub fn pass(&mut self, spec: SpecId) {
        let passed = &mut self.ledger.tallies[spec.0 as usize].passed;
        *passed += 1;
        if *passed == 1 {
            self.ledger.note_pass(spec, self.linkage.compiled());
        }
    }

    /// Counts checks that passed in a host's filter.
    pub fn pass_filtered(&mut self, spec: SpecId, times: u64) {
        let tally = &mut self.ledger.tallies[spec.0 as usize];
        tally.passed += times;
        tally.filtered += times;
    }

    /// Counts checks of a bundled clause that were not made, to spare the program.
    pub fn leave_out(&mut self, spec: SpecId, times: u64) {
        self.ledger.tallies[spec.0 as usize].left_out += times;
    }

    /// Counts a call with clauses that a mock or a proxy has answered, so that they were not checked.
    pub fn skip_mocked(&mut self, spec: SpecId) {
        self.ledger.tallies[spec.0 as usize].mocked += 1;
    }

    /// Counts an element for coverage.
    #[inline]
    pub fn reach(&mut self, element: ElementId) {
        self.reach_times(element, 1);
    }

    #[inline]
    pub fn reach_times(&mut self, element: ElementId, times: u64) {
        self.ledger.reached.count(element, times);
    }

    /// Counts a check that did not pass, or a warning. `describe` runs only the first time that the thread meets the
    /// key, so a clause that fails on every call stays cheap.
    pub fn find(&mut self, key: FindingKey, describe: impl FnOnce(&mut Self) -> Details) {
        if self.ledger.is_known(&key, self.linkage.compiled()) {
            return self.ledger.pending.push((key, None));
        }
        // Describing it runs queries again, and one of those may never return.
        let bare =
            || Details { message: "a check did not pass, and its thread never said why".into(), ..Details::default() };
        self.ledger.note_unfiled(key, bare);
        let mut details = describe(self);
        if key.kind == FindingKind::Violation && details.thread.is_none() {
            details.test = self.test();
        }
        if key.kind != FindingKind::Inconclusive {
            details.thread = details.thread.or_else(|| Some(self.thread_name()));
            details.stack = details.stack.or_else(|| Some(self.stack()));
        }
        if let (FindingKind::Violation, Some(method), Some(stack)) =
            (key.kind, details.within.or(key.method), &details.stack)
            && let Some(note) = own_code::note(self.linkage.types.decl(method.owner), stack)
        {
            details.notes.insert(0, note);
        }
        self.ledger.note_unfiled(key, || details.clone());
        self.ledger.pending.push((key, Some(details)));
    }

    /// Whether a scenario that got past so many of an example's calls is the closest on this thread, and matters.
    pub fn is_closer(&self, spec: SpecId, reached: usize) -> bool {
        self.ledger.tallies[spec.0 as usize].passed == 0
            && self.ledger.closest.get(&spec).is_none_or(|known| reached > known.reached)
    }

    pub fn keep_closest(&mut self, spec: SpecId, closest: Closest) {
        self.ledger.closest.insert(spec, closest);
    }

    /// A key that blames the caller. It keeps callers apart, even where calls are not watched, at the price of a stack.
    pub fn by_caller(&mut self, key: FindingKey, frame: &Frame) -> FindingKey {
        let stack = if frame.place.is_none() { self.stack() } else { Vec::new() };
        let caller = stack.get(1).map(|caller| crc32fast::hash(caller.as_bytes()));
        FindingKey { caller, blames_caller: true, ..key.at(frame.method, frame.place) }
    }

    pub fn notify(&mut self, notice: Notice) {
        self.ledger.notices.push(notice);
    }

    pub fn thread_name(&mut self) -> String {
        match self.host.ask(&Question::ThreadName) {
            Answer::Value(Datum::Str(name)) => name.to_string(),
            _ => self.ledger.context.thread.0.to_string(),
        }
    }

    pub fn test(&mut self) -> Option<Arc<str>> {
        if let Answer::Value(Datum::Str(name)) = self.host.ask(&Question::Test) { Some(name) } else { None }
    }

    /// Whether the current call was made by a class that the run does not check.
    pub fn is_caller_excluded(&mut self) -> bool {
        self.linkage.types.excludes_any()
            && matches!(self.host.ask(&Question::Caller), Answer::Type(caller) if self.linkage.types.is_excluded(caller))
    }

    pub fn stack(&mut self) -> Vec<String> {
        let Answer::Values(frames) = self.host.ask(&Question::Stack) else { return Vec::new() };
        let text = |frame| if let Datum::Str(text) = frame { Some(text.to_string()) } else { None };
        frames.into_iter().filter_map(text).collect()
    }

    pub(crate) fn has_findings(&self) -> bool {
        !self.ledger.pending.is_empty()
    }
}

/// The words for a call that was due and could not have come, because its type is unknown.
pub(crate) fn blame_unknown(linkage: &Linkage, name: NameId) -> Option<Details> {
    let written = linkage.compiled().names.get(name);
    if written.is_pattern() || !linkage.types.is_unknown(name) {
        return None;
    }
    let help = [
        "`seqwatch lint --classpath` finds the nearest name",
        "a type of the JDK outside java.lang and java.util needs `seqwatch: import`",
    ];
    Some(Details {
        message: format!("this run has no type `{}`", written.text),
        label: Some("this was due".into()),
        notes: [Note::new("help", help.map(String::from))].into(),
        ..Details::default()
    })
}
