//! Matches calls with the asynchronous messages that are due, and reports those that never come.

use std::sync::Arc;

use compile::sequence::graph::{DiagramId, MessageId};
use compile::term::Term;
use ocl::{Env, Value};
use report::{Code, Data};

use super::board::{Effect, PendingMessage, Posting, Priority, digest, fingerprint};
use super::explain::{self, Occasion, arrow, note};
use super::fit::Seen;
use super::matcher::{Compared, Failure, Limit};
use super::scenario::{Conclusion, Scenario, Source};
use super::{Local, Shared, example};
use crate::frame::{Details, FindingKey, FindingKind, Step};
use crate::link::sequence::Concern;

impl Local {
    /// Gives the call to the oldest scenario whose checks it meets.
    pub(super) fn receive(&mut self, shared: &Shared, concern: &Concern, seen: &Seen<'_>, step: &mut Step<'_>) {
        let (specs, board) = (&step.linkage.compiled().sequences, &shared.boards[concern.diagram]);
        let argument = |at: usize, _| seen.call.arguments.get(at).map_or(Value::Unknown, Value::from);
        let mut after: Option<Priority> = None;
        loop {
            let next = |&message: &MessageId| board.lock().next(message, digest(specs, message, argument), after);
            let Some((key, posting)) = concern.awaited.iter().filter_map(next).min_by_key(|(key, _)| key.priority)
            else {
                for &message in &concern.awaited {
                    let call = (message, fingerprint(specs, message, argument));
                    board.lock().note_stray(call, step.lane(), step.linkage.compiled().limits.awaited);
                }
                return;
            };
            after = Some(key.priority);
            let mut scenario = self.new_scenario(concern.diagram);
            let is_it = self.try_pending(&mut scenario, &posting, seen, step);
            if is_it && board.lock().take(&posting) {
                (scenario.source, scenario.group) = (Source::Awaited, Some(posting.group));
                self.start(scenario, Occasion::Call(seen.call, seen.number()), step);
                return posting.pending.for_each_object(specs, &mut |object| step.host.unpin(object.id));
            }

            self.retire(scenario, Conclusion::Dropped, step);
        }
    }

    fn try_pending(
        &mut self,
        scenario: &mut Scenario,
        posting: &Posting,
        seen: &Seen<'_>,
        step: &mut Step<'_>,
    ) -> bool {
        let PendingMessage { message: id, values, .. } = &*posting.pending;
        let message = &step.linkage.compiled().sequences.messages[*id];
        scenario.begin((message.diagram, message.part), values.iter().cloned().enumerate(), &mut self.spare, step);
        let (mut matcher, alternatives) = scenario.matcher(&mut self.spare, step);
        let differs = |(failure, _): &(Failure, _)| matches!(failure, Failure::Value { of: Compared::Argument(_), .. });
        matcher.offer(alternatives, seen, true) && !scenario.round.losses.iter().any(differs)
    }

    /// Tells the boards what this event's scenarios have sent, and counts those that are now complete.
    pub(super) fn update_boards(&mut self, shared: &Shared, step: &mut Step<'_>) {
        let (linkage, mut dropped) = (step.linkage, Vec::new());
        let program = linkage.compiled();
        for (diagram, group, change) in self.spare.changes.drain(..) {
            let (spec, bounds) =
                (program.sequences.diagrams[diagram].spec, (&program.sequences, program.limits.awaited));
            let effect = shared.boards[diagram].lock().apply(group, change, bounds, &mut dropped);
            match effect {
                Effect::None => {}
                Effect::Held => step.pass(spec),
                Effect::OverLimit => {
                    let key = FindingKey::new(FindingKind::Inconclusive, spec, program.spec(spec).span, Code::Limit);
                    step.find(key, |_| Details {
                        message: explain::limit(linkage, Limit::Awaited),
                        ..Details::default()
                    });
                }
            }
        }
        unpin(&dropped, step);
    }
}

/// Reports each scenario that is still waiting when the run ends.
pub(super) fn end_run(shared: &Shared, diagram: DiagramId, step: &mut Step<'_>) {
    let (linkage, mut dropped) = (step.linkage, Vec::new());
    let specs = &linkage.compiled().sequences;
    let pop = |dropped: &mut Vec<_>| shared.boards[diagram].lock().pop(dropped);
    while let Some((group, posting)) = pop(&mut dropped) {
        let pending = &posting.pending;
        let (message, spec) = (&specs.messages[pending.message], specs.diagrams[diagram].spec);
        if !step.work_on(spec) || explain::blames_type(pending.message, spec, step) {
            continue;
        }
        if specs.diagrams[diagram].is_example && !group.is_exact {
            example::note_closest(diagram, message.node, step, |step| {
                let lines = group.history.iter().flat_map(|it| it.lines(linkage, &mut Env::new(linkage, step.host)));
                ("the run ended".into(), lines.collect(), group.test.as_deref().map(Into::into))
            });
            continue;
        }
        if group.history.as_ref().is_some_and(|history| history.has_met_mock) {
            let key = FindingKey::new(FindingKind::Inconclusive, spec, specs.nodes[message.node].span, Code::Mocked);
            let message =
                format!("{} did not come, but a mock may have stood in its way", arrow(specs, pending.message));
            step.find(key, |_| Details { message, ..Details::default() });
            continue;
        }
        // The task may well have run before the call that queued it returned.
        if shared.boards[diagram].lock().came_early(specs, &posting) {
            let key = FindingKey::new(FindingKind::Inconclusive, spec, specs.nodes[message.node].span, Code::Undecided);
            let message = format!("another thread called {} before it was due", arrow(specs, pending.message));
            let help = "draw this arrow before the return of the call that starts the work".into();
            step.find(key, |_| Details {
                message,
                notes: Vec::from_iter(note("help", [help].into())),
                ..Details::default()
            });
            continue;
        }
        step.find(
            FindingKey::new(FindingKind::Violation, spec, specs.nodes[message.node].span, Code::MissingCall),
            |step| {
                let env = &mut Env::new(linkage, step.host);
                let shown = message.arguments.iter().map(|check| match check {
                    Term::Awaited(slot, _) => env.show(&pending.values[*slot]),
                    _ => "_".into(),
                });
                let (name, arguments) = (arrow(specs, pending.message), Vec::from_iter(shown).join(", "));
                let history = group.history.as_ref();
                let place = history.and_then(|history| linkage.place(history.first()?.place?));
                Details {
                    message: format!("the run ended while the asynchronous {name} was due"),
                    data: Data::comparing([format!("{name}({arguments})")], "the run ended"),
                    label: Some(format!("no thread called {name}({arguments})")),
                    notes: history
                        .and_then(|history| note("so far", history.lines(linkage, env)))
                        .into_iter()
                        .collect(),
                    thread: Some(group.thread.as_ref().into()),
                    test: group.test.clone(),
                    stack: Some(place.map(Into::into).into_iter().collect()),
                    ..Details::default()
                }
            },
        );
    }
    unpin(&dropped, step);
}

fn unpin(pending_messages: &[Arc<PendingMessage>], step: &mut Step<'_>) {
    let specs = &step.linkage.compiled().sequences;
    pending_messages
        .iter()
        .for_each(|pending| pending.for_each_object(specs, &mut |object| step.host.unpin(object.id)));
}
