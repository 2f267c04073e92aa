//! What a scenario tells the world between events: counts, notices, asynchronous messages and pins.

use report::Notice;

use super::alternative::{Alternative, Entry};
use super::board::Change;
use super::matcher::Spare;
use super::scenario::{Scenario, Source};
use crate::frame::Step;

/// Alternatives that stay undecided for this many entries give up counting them exactly. What they have sent
/// stays due, and half this many of those make the scenario inconclusive.
const LONGEST_JOURNAL: usize = 1024;

impl Scenario {
    pub fn notify(&self, notice: Notice, step: &mut Step<'_>) {
        if let (Notice::Signal { name, .. }, Source::Armed(handle)) = (&notice, self.source) {
            step.notify(Notice::Armed { handle, signal: name.clone() });
        }
        step.notify(notice);
    }

    /// Lets other threads know of the asynchronous messages that have become due.
    pub fn post(&mut self, spare: &mut Spare, step: &mut Step<'_>) {
        let specs = &step.linkage.compiled().sequences;
        for mut pending in std::mem::take(&mut self.round.posted) {
            let mut readings = self.alternatives.iter().filter(|alt| !alt.is_forbidden());
            let has_sent = |alt: &Alternative| alt.journal.contains(&Entry::Sent(pending.serial));
            if !readings.clone().any(has_sent) {
                continue;
            }
            if readings.all(has_sent) {
                pending.deadline = self.deadline_of(&pending.timers, specs.messages[pending.message].node, step);
            }
            let group = *self.group.get_or_insert_with(|| {
                self.round.mocks.came_after_post = false;
                let name = spare.thread_name.get_or_insert_with(|| step.thread_name().into());
                let open = Change::Open(name.clone(), step.test(), self.attempt.is_exact);
                spare.changes.push((self.diagram, self.key, open));
                spare.changes.extend(self.has_tasks.then_some((self.diagram, self.key, Change::HandedOn)));
                self.key
            });
            pending.for_each_object(specs, &mut |object| step.host.pin(object.id));
            self.tentative.push(pending.serial);
            spare.changes.push((self.diagram, group, Change::Post(self.key, step.home(), pending)));
        }
    }

    /// Whether some reading has sent more than can be kept in mind until events decide.
    pub fn has_sent_too_much(&self) -> bool {
        self.tentative.len() > LONGEST_JOURNAL / 2
    }

    /// Acts on the journal entries that every alternative agrees on.
    pub fn publish(&mut self, spare: &mut Spare, step: &mut Step<'_>) {
        let mut journals = self.alternatives.iter().filter(|alt| !alt.is_forbidden()).map(|alt| &alt.journal);
        let Some(first) = journals.next() else { return };
        let common = |journal: &Vec<Entry>| first.iter().zip(journal).take_while(|(one, other)| one == other).count();
        let agreed = journals.map(common).min().unwrap_or(first.len());
        let is_too_long = self.alternatives.iter().any(|alt| alt.journal.len() > LONGEST_JOURNAL + agreed);
        let (key, group) = (self.key, self.group.unwrap_or_default());
        for (at, entry) in first.iter().enumerate().take(if is_too_long { first.len() } else { agreed }) {
            match entry {
                Entry::Reach(element) => step.reach(*element),
                Entry::Pass(spec) => step.pass(*spec),
                Entry::Notice(notice) => self.notify(notice.clone(), step),
                Entry::Sent(serial) if at < agreed => {
                    self.tentative.retain(|other| other != serial);
                    spare.changes.push((self.diagram, group, Change::Confirm(key, *serial)));
                }
                Entry::Sent(_) => {}
            }
        }
        for alt in &mut self.alternatives {
            let done = if alt.is_forbidden() { alt.journal.len() } else { agreed };
            alt.journal.drain(..done);
            if is_too_long {
                alt.journal.retain(|entry| matches!(entry, Entry::Sent(_)));
            }
        }
        let is_sent = |serial| self.alternatives.iter().any(|alt| alt.journal.contains(&Entry::Sent(serial)));
        let unsent = self.tentative.extract_if(.., |serial| !is_sent(*serial));
        spare.changes.extend(unsent.map(|serial| (self.diagram, group, Change::Withdraw(key, serial))));
    }

    /// Pins exactly the objects that expressions can still ask about.
    pub fn pin(&mut self, step: &mut Step<'_>) {
        if !std::mem::take(&mut self.round.has_stored) {
            return;
        }
        std::mem::swap(&mut self.pinned, &mut self.unpinned);
        let specs = &step.linkage.compiled().sequences;
        for alt in &self.alternatives {
            for (id, instance) in alt.instances.iter().enumerate() {
                let slots = specs.diagrams[instance.diagram].variables.iter().zip(alt.slots(id));
                for (_, value) in slots.filter(|(variable, _)| variable.is_read) {
                    value.for_each_object(&mut |object| self.pinned.push(object.id));
                }
            }
        }
        self.pinned.sort_unstable();
        self.pinned.dedup();
        let (now, before) = (&self.pinned, &self.unpinned);
        now.iter().filter(|object| before.binary_search(object).is_err()).for_each(|&object| step.host.pin(object));
        before.iter().filter(|object| now.binary_search(object).is_err()).for_each(|&object| step.host.unpin(object));
        self.unpinned.clear();
    }
}
