//! Lets the threads run freely, breadth first, and finds where the model itself leaves one waiting for ever.

use base::diagnostic::Diagnostic;
use base::source::Span;
use compile::state::Cause;
use hashbrown::{HashMap, HashSet};
use report::{Code, Note, Violation};

use crate::calls::CallId;
use crate::interner::Interner;
use crate::model::{ConfigurationId, Model};
use crate::monitor::{State, Status, Turn};
use crate::moves::Fate;
use crate::{Refusal, Result};

/// What exploring a model found.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// States that differ only in which thread of a role is which count once.
    pub states: usize,
    /// A lost wake-up or a deadlock, with a shortest trace.
    pub flaw: Option<Violation>,
    pub warnings: Vec<report::Diagnostic>,
    /// Set if a limit cut the exploration short.
    pub partial: Option<report::Diagnostic>,
}

#[derive(Default)]
struct Space {
    states: Interner<State>,
    /// By state, the one that it was first reached from, and after how many calls.
    origins: Vec<(u32, u32)>,
    limit: Option<(&'static str, usize)>,
    /// The first state in which a woken call is neither taken nor deferred.
    gap: Option<(u32, usize, CallId)>,
}

impl Model<'_> {
    pub fn survey(&mut self) -> std::result::Result<Survey, Refusal> {
        self.refusing(Self::find_flaws)
    }

    fn find_flaws(&mut self) -> Result<Survey> {
        let (mut space, mut survey) = (Space::default(), Survey::default());
        space.states.intern(self.first_state()?);
        space.origins.push((0, 0));
        let mut id = 0;
        while (id as usize) < space.states.len() && survey.flaw.is_none() {
            let state = space.states[id].clone();
            if let Some((thread, call)) = self.forgotten(&state)? {
                let problem = ("lost wake-up", "could go on, but nobody notifies it");
                survey.flaw = Some(self.flaw(Code::LostWakeUp, &space, (id, thread, call), problem)?);
            }
            self.expand(&mut space, id, &state)?;
            id += 1;
        }
        if survey.flaw.is_none()
            && space.limit.is_none()
            && let Some(stuck) = self.hopeless(&space)
        {
            survey.flaw = Some(self.flaw(
                Code::Deadlock,
                &space,
                stuck,
                ("deadlock", "waits, and no call can ever release it"),
            )?);
        }
        if let Some(gap) = space.gap {
            let problem = ("gap", "is woken in a state that neither takes nor defers it");
            survey.warnings.push(self.avoided(&space, gap, problem)?);
        }
        let is_exhausted = |state: &State| state.waiting().count() == state.threads.len();
        if let (None, Some(id)) = (&survey.flaw, space.states.items.iter().position(is_exhausted)) {
            let call = space.states.items[id].threads[0].call().unwrap_or_default();
            let problem = ("possible deadlock", "can wait while every other thread does too");
            survey.warnings.push(self.avoided(&space, (id as u32, 0, call), problem)?);
        }
        Ok(Survey { states: space.states.len(), partial: space.limit.map(|limit| self.partial(limit)), ..survey })
    }

    fn expand(&mut self, space: &mut Space, id: u32, state: &State) -> Result<()> {
        for (thread, call) in self.contenders(state)? {
            let (turns, is_new) = (self.turns_of(state, thread, call)?, state.threads[thread] == Status::Idle);
            if turns.is_empty() && !is_new {
                space.gap.get_or_insert((id, thread, call));
            }
            let calls = space.origins[id as usize].1;
            for Turn { after, .. } in turns {
                let after = self.canonical(after);
                if let Some(limit) = self.limit_met(space.states.len(), calls as usize, after.at) {
                    space.limit = space.limit.or(space.states.find(&after).is_none().then_some(limit));
                } else if space.states.intern(after) as usize == space.origins.len() {
                    space.origins.push((id, calls + u32::from(is_new)));
                }
            }
        }
        Ok(())
    }

    /// Who may get the lock next, and with which call. Of neighbours that are alike, the first will do.
    fn contenders(&mut self, state: &State) -> Result<Vec<(usize, CallId)>> {
        let mut contenders = Vec::new();
        for role in 0..self.roles.len() {
            let threads = self.roles[role].1.clone();
            for thread in
                threads.clone().filter(|&it| it == threads.start || state.threads[it - 1] != state.threads[it])
            {
                match state.threads[thread] {
                    Status::Idle => contenders.extend(self.offered(state.at, role)?.iter().map(|&call| (thread, call))),
                    Status::Blocked(call) => contenders.push((thread, call)),
                    _ => {}
                }
            }
        }
        Ok(contenders)
    }

    fn turns_of(&mut self, state: &State, thread: usize, call: CallId) -> Result<Vec<Turn>> {
        let mut state = state.clone();
        if state.threads[thread] == Status::Idle {
            state.lock_request(thread, call);
        }
        self.turns(&state, thread, false)
    }

    /// The first waiting call that would stay deferred however many threads there were to make other calls.
    fn hopeless(&self, space: &Space) -> Option<(u32, usize, CallId)> {
        let mut sources = vec![Vec::new(); self.configurations.len()];
        let mut releases = HashMap::<CallId, Vec<ConfigurationId>>::new();
        for (attempt, fate) in self.fates.iter().filter(|(attempt, _)| !attempt.is_interrupted) {
            if let Fate::Ends(moves) = fate {
                moves.iter().for_each(|next| sources[next.to as usize].push(attempt.at));
            }
            if !matches!(fate, Fate::Waits) {
                releases.entry(attempt.call).or_default().push(attempt.at);
            }
        }
        let mut hopeful = HashMap::<CallId, HashSet<ConfigurationId>>::new();
        let mut has_hope = |call: CallId, at| {
            let flood = || {
                let (mut reached, mut due) = (HashSet::new(), releases.remove(&call).unwrap_or_default());
                while let Some(next) = due.pop() {
                    due.extend(reached.insert(next).then(|| &sources[next as usize]).into_iter().flatten());
                }
                reached
            };
            hopeful.entry(call).or_insert_with(flood).contains(&at)
                || self.can_interrupt(&self.call(call).method, self.call(call).arguments.len())
        };
        (0..).zip(&space.states.items).find_map(|(id, state)| {
            state.waiting().find(|&(_, call)| !has_hope(call, state.at)).map(|(thread, call)| (id, thread, call))
        })
    }

    fn flaw(
        &mut self,
        code: Code,
        space: &Space,
        found: (u32, usize, CallId),
        problem: (&str, &str),
    ) -> Result<Violation> {
        let (span, message, trace) = self.describe(space, found, problem)?;
        Ok(self.violation(code, self.program.files.locate(span), message, vec![("shortest trace", trace)]))
    }

    fn avoided(
        &mut self,
        space: &Space,
        found: (u32, usize, CallId),
        problem: (&str, &str),
    ) -> Result<report::Diagnostic> {
        let (span, message, trace) = self.describe(space, found, problem)?;
        let help = String::from("the generated tests stay clear of this");
        let mut warning = self.resolve(&Diagnostic::warning(span, message).with_help(help));
        warning.notes.push(Note::new("shortest trace", trace));
        Ok(warning)
    }

    /// Replays the way to a state with named threads, since the stored states have lost who is who.
    fn describe(
        &mut self,
        space: &Space,
        (id, thread, call): (u32, usize, CallId),
        (title, problem): (&str, &str),
    ) -> Result<(Span, String, Vec<String>)> {
        let earlier = |&id: &u32| (id > 0).then(|| space.origins[id as usize].0);
        let way: Vec<u32> = std::iter::successors(Some(id), earlier).collect();
        let (mut state, mut lines) = (space.states[0].clone(), Vec::new());
        for &next in way.iter().rev().skip(1) {
            for (thread, call) in self.contenders(&state)? {
                let mut turns = self.turns_of(&state, thread, call)?.into_iter();
                if let Some(turn) = turns.find(|turn| self.canonical(turn.after.clone()) == space.states[next]) {
                    lines.push(self.events(&state, thread, call, &turn));
                    state = turn.after;
                    break;
                }
            }
        }
        let mut peers = self.roles[self.role_of(thread)].1.clone();
        let named = peers.find(|&it| state.threads[it] == space.states[id].threads[thread]).unwrap_or(thread);
        let message = format!("{title} in the model: {}.{} {problem}", self.thread_name(named), self.call_text(call));
        let (machine, triggers) = (self.machine, self.triggers_of(self.call(call)));
        let deferrals = triggers.iter().map(|&id| &machine.triggers[id]);
        let deferrals = deferrals.filter(|it| machine.chart.transitions[it.transition].cause == Cause::Deferral);
        let nearest = deferrals.min_by_key(|it| !self.configurations[state.at].is_active(&machine.chart, it.source));
        Ok((nearest.map_or(self.span(), |trigger| trigger.span), message, lines))
    }

    fn events(&self, before: &State, thread: usize, call: CallId, turn: &Turn) -> String {
        let start = if before.threads[thread] == Status::Idle { "gets the lock" } else { "gets the lock back" };
        let mut parts = vec![format!("{}.{} {start}", self.thread_name(thread), self.call_text(call))];
        let arrows = turn.ended.iter().filter_map(|ended| ended.arrows).flat_map(|id| &self.arrows[id]);
        parts.extend(arrows.map(|&arrow| format!("takes {}", self.arrow_ends(arrow))));
        let woken = before.waiting().filter(|&(other, _)| turn.after.threads[other] != before.threads[other]);
        parts.extend(woken.map(|(other, _)| format!("notifies {}", self.thread_name(other))));
        parts.push(if turn.ended.is_some() { "releases the lock" } else { "waits" }.into());
        parts.join(", ")
    }
}
