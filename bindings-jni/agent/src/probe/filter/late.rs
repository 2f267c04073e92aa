//! Feeds the start of a call that a filter has kept back, as if it were just beginning.

use std::sync::Arc;

use jni::objects::JValue;
use seqwatch_core::filter::{AtEntry, Filter};
use seqwatch_core::{Answer, Caution, Datum, Event, Host, Linkage, Notice, Object, ObjectId, Question};

use crate::agent::Agent;
use crate::checker::Checked;
use crate::host::LiveHost;
use crate::jvm::{Result, Slot};
use crate::links::Target;

/// The slots have the receiver, the sender and the arguments, and then the values that `SeqwatchFilter.java` adds.
pub(in crate::probe) fn feed_late(
    agent: &Agent,
    target: Option<&Target>,
    slot: impl Fn(usize) -> Slot,
    (checked, event): (&mut Checked, &Event<'_>),
    host: &mut LiveHost<'_, '_>,
) -> Result<Vec<Notice>> {
    let filtered = target.and_then(|target| agent.links.filters.get(*target.filter.get()?));
    let filters = filtered.map(|filtered| filtered.versions.lock().clone()).unwrap_or_default();
    let (Some(filter), Event::Call(call)) = (filters.first(), event) else {
        return Ok(agent.checker.feed(checked, event, host));
    };
    let kept = 2 + call.arguments.len()..2 + call.arguments.len() + filter.snapshot.len();
    let began = filter.looks_back.then(|| slot(kept.end).bits as u64);
    let snapshot = kept.map(|at| host.datum(slot(at))).collect::<Result<Vec<Datum>>>()?;
    let values = AtEntry { receiver: call.receiver, arguments: call.arguments, snapshot: &snapshot };
    let mut late = Late { host, linkage: &agent.classes.linkage, filters: &filters, values: &values, began };
    let notices = agent.checker.feed(checked, event, &mut late);
    for neighbour in filter.neighbours.iter().filter_map(|&input| values.object(input)) {
        let (jvm, id) = (host.jvm(), JValue::Long(neighbour.id.0 as i64));
        // With a full stack the visit stays open, which can only make a failure inconclusive.
        if jvm
            .scoped(0, |jvm| {
                Ok(jvm.env.call_static_method("java/lang/SeqwatchNeighbours", "handOver", "(J)V", &[id])?.v()?)
            })
            .is_err()
        {
            jvm.forget_exception();
        }
    }
    Ok(notices)
}

struct Late<'a> {
    host: &'a mut dyn Host,
    linkage: &'a Linkage,
    /// Any of them may have taken the snapshot.
    filters: &'a [Arc<Filter>],
    values: &'a AtEntry<'a>,
    began: Option<u64>,
}

impl Host for Late<'_> {
    fn ask(&mut self, question: &Question<'_>) -> Answer {
        let kept = self.filters.iter().find_map(|filter| self.values.answer(filter, question, self.linkage));
        kept.unwrap_or_else(|| self.host.ask(question))
    }

    fn began(&self) -> Option<u64> {
        self.began
    }

    fn has_stack_left(&self) -> Option<bool> {
        self.host.has_stack_left()
    }

    fn set_caution(&mut self, caution: Caution) {
        self.host.set_caution(caution);
    }

    fn follow(&mut self, object: Object) {
        self.host.follow(object);
    }

    fn pin(&mut self, object: ObjectId) {
        self.host.pin(object);
    }

    fn unpin(&mut self, object: ObjectId) {
        self.host.unpin(object);
    }
}
