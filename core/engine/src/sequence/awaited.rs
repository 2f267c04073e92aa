//! Matches calls with the asynchronous messages that are due, and reports those that never come.

use std::sync::Arc;

use compile::sequence::graph::{DiagramId, MessageId};
use compile::term::Term;
use ocl::{Env, Value};
use report::{Code, Data};

use super::board::{Effect, Group, GroupId, PendingMessage, Posting, Priority, Stray, digest, fingerprint};
use super::explain::{self, Occasion, note};
use super::fit::Seen;
use super::history::Happened;
use super::matcher::{Compared, Failure, Limit};
use super::scenario::{Conclusion, Scenario, Source};
use super::timers::abandon;
use super::{Local, Shared, example};
use crate::frame::{Details, FindingKey, FindingKind, Step};
use crate::link::sequence::Concern;

/// How many scenarios a call may pass over, because it is another's or too early for them.
const MOST_PASSED_OVER: usize = 64;

/// Among which pending messages a call is looked for. One with an `=` that the call meets is never passed over.
#[derive(Clone, Copy, PartialEq)]
enum Search {
    /// Those of the scenario that caused it.
    Own(GroupId),
    ByValue,
    /// Those of the scenarios that have handed on no task. Their work travels by a way that is not seen, perhaps to this task.
    WithoutTasks,
    /// Those that no `strict` holds back.
    InOrder,
    Oldest,
}

impl Local {
    /// Gives the call to the scenario whose task makes it, or else to the oldest whose checks it meets. Says whether one took it.
    pub(super) fn receive(&mut self, shared: &Shared, concern: &Concern, seen: &Seen<'_>, step: &mut Step<'_>) -> bool {
        let (specs, board) = (&step.linkage.compiled().sequences, &shared.boards[concern.diagram]);
        let (causes, is_task) = self.causes_of(concern.diagram, seen);

        if causes.iter().any(|&group| self.offer_among(shared, concern, Search::Own(group), seen, step)) {
            return true;
        }
        let searches: &[Search] = match is_task {
            // What is left of a scenario that has failed must not be taken for another's.
            true if causes.iter().any(|&group| board.lock().has_failed(group)) => &[Search::ByValue],
            true => &[Search::WithoutTasks],
            false => &[Search::InOrder, Search::Oldest],
        };
        let is_taken = searches.iter().any(|&search| self.offer_among(shared, concern, search, seen, step));
        for &message in concern.awaited.iter().filter(|_| !is_taken && !seen.is_put_off()) {
            let values = fingerprint(specs, message, |at, _| argument(seen, at));
            let (cause, receiver) = (causes.last().copied().filter(|_| is_task), seen.call.receiver.map(|it| it.id));
            let stray = Stray { message, values, receiver, cause };
            board.lock().note_stray(stray, step.lane(), step.linkage.compiled().limits.awaited);
        }
        is_taken
    }

    /// Says whether a pending message has taken the call.
    fn offer_among(
        &mut self,
        shared: &Shared,
        concern: &Concern,
        search: Search,
        seen: &Seen<'_>,
        step: &mut Step<'_>,
    ) -> bool {
        let (specs, board) = (&step.linkage.compiled().sequences, &shared.boards[concern.diagram]);
        let among = if let Search::Own(group) = search { Some(group) } else { None };
        let (mut after, mut passed_over): (Option<Priority>, _) = (None, 0);
        if search == Search::Oldest && concern.awaited.iter().all(|&id| specs.messages[id].order.is_none()) {
            return false;
        }
        while passed_over < MOST_PASSED_OVER {
            let digest = |message| digest(specs, message, |at, _| argument(seen, at));
            let next = |&message: &MessageId| board.lock().next(among, message, digest(message), after);
            let first = concern.awaited.iter().filter_map(next).min_by_key(|(key, _)| key.priority);
            let Some((key, posting)) = first else { break };
            after = Some(key.priority);
            let terms = &specs.messages[posting.pending.message].arguments;
            let is_guess = among.is_none() && !terms.iter().any(|term| matches!(term, Term::Awaited(..)));
            let overtaken = board.lock().overtaken(specs, key, &posting);
            let is_passed_over = match search {
                Search::Own(_) | Search::Oldest => false,
                Search::ByValue => true,
                Search::WithoutTasks => board.lock().has_tasks(posting.group),
                Search::InOrder => overtaken.is_some(),
            };
            // The message is the call that the proxy's task makes, unless its lifeline is bound to the proxy itself.
            let is_to_come = seen.is_put_off() && posting.pending.receiver(specs).is_none();
            if (is_guess && is_passed_over) || is_to_come {
                passed_over += 1;
                continue;
            }
            let mut scenario = self.new_scenario(concern.diagram, step);
            if !self.try_pending(&mut scenario, &posting, seen, step)
                || !board.lock().take(specs, key, &posting, is_guess)
            {
                self.retire(scenario, Conclusion::Dropped, step);
                continue;
            }
            (scenario.source, scenario.group) = (Source::Awaited, Some(posting.group));
            scenario.deadline = posting.pending.deadline;
            if let Some(first) = overtaken.filter(|_| !is_guess && !specs.diagrams[concern.diagram].is_example) {
                let group = board.lock().group(posting.group);
                report_overtaking(concern.diagram, (first, posting.pending.message), group, seen, step);
                self.retire(scenario, Conclusion::Violated, step);
            } else if overtaken.is_some() && !is_guess {
                self.retire(scenario, Conclusion::Dropped, step);
            } else {
                self.start(scenario, Occasion::Call(seen.call, seen.number()), step);
            }
            posting.pending.for_each_object(specs, &mut |object| step.host.unpin(object.id));
            return true;
        }
        false
    }

    fn try_pending(
        &mut self,
        scenario: &mut Scenario,
        posting: &Posting,
        seen: &Seen<'_>,
        step: &mut Step<'_>,
    ) -> bool {
        let PendingMessage { message: id, values, timers, .. } = &*posting.pending;
        let message = &step.linkage.compiled().sequences.messages[*id];
        scenario.begin((message.diagram, message.part), values.iter().cloned().enumerate(), &mut self.spare, step);
        let (mut matcher, alternatives) = scenario.matcher(&mut self.spare, step);
        alternatives.iter_mut().for_each(|alt| alt.timers.clone_from(timers));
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
                Effect::Guessed(message) => {
                    let at = program.sequences.nodes[program.sequences.messages[message].node].span;
                    let message =
                        "nothing says which scenario a call belongs to, so the order of this `strict` is not known"
                            .into();
                    step.find(FindingKey::new(FindingKind::Inconclusive, spec, at, Code::NotRecorded), |_| Details {
                        message,
                        ..Details::default()
                    });
                }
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
        if !step.work_on(spec) || abandon(pending.deadline, step) || explain::blames_type(pending.message, spec, step) {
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
                format!("{} did not come, but a mock may have stood in its way", specs.arrow(pending.message));
            step.find(key, |_| Details { message, ..Details::default() });
            continue;
        }
        // The task may well have run before the call that queued it returned.
        let (board, name) = (shared.boards[diagram].lock(), specs.arrow(pending.message));
        let doubt = if board.came_early(specs, &posting) {
            let help = "draw this arrow before the return of the call that starts the work";
            Some((format!("another thread called {name} before it was due"), help))
        } else {
            let help = "tie the call to its scenario with a check such as `=order`";
            let message = format!("{name} did not come, but another scenario's task made one more than its own");
            board.came_in_batch(specs, &posting).then_some((message, help))
        };
        drop(board);
        if let Some((message, help)) = doubt {
            let at = specs.nodes[specs.messages[pending.message].node].span;
            let (key, help) = (FindingKey::new(FindingKind::Inconclusive, spec, at, Code::Undecided), help.into());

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
                let arguments = Vec::from_iter(shown).join(", ");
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

fn argument(seen: &Seen<'_>, at: usize) -> Value {
    seen.call.arguments.get(at).map_or(Value::Unknown, Value::from)
}

/// Reports a call that came before one that a `strict` puts first.
fn report_overtaking(
    diagram: DiagramId,
    (first, early): (MessageId, MessageId),
    group: Option<Group>,
    seen: &Seen<'_>,
    step: &mut Step<'_>,
) {
    let (linkage, specs) = (step.linkage, &step.linkage.compiled().sequences);
    let at = specs.nodes[specs.messages[first].node].span;
    let key = FindingKey::new(FindingKind::Violation, specs.diagrams[diagram].spec, at, Code::UnexpectedCall);
    step.find(key.at(seen.call.method, seen.call.place), |step| {
        let (first, early, env) = (specs.arrow(first), specs.arrow(early), &mut Env::new(linkage, step.host));
        let call = Happened::new(seen.call, seen.number(), Vec::new()).show(linkage, env);
        let so_far = group.iter().flat_map(|group| &group.history).flat_map(|history| history.lines(linkage, env));
        Details {
            message: format!("{early} was called while {first} was due, which a `strict` puts before it"),
            label: Some("this was due".into()),
            notes: note("the call", vec![call]).into_iter().chain(note("so far", so_far.collect())).collect(),
            data: Data::comparing([first], format!("{early} was called")),
            ..Details::default()
        }
    });
}

fn unpin(pending_messages: &[Arc<PendingMessage>], step: &mut Step<'_>) {
    pending_messages.iter().for_each(|pending| _ = abandon(pending.deadline, step));
    let specs = &step.linkage.compiled().sequences;
    pending_messages
        .iter()
        .for_each(|pending| pending.for_each_object(specs, &mut |object| step.host.unpin(object.id)));
}
