//! Works out which calls are open at each point of a diagram, since bars and returns need not be drawn.

use super::graph::{LifelineId, Lifelines, MessageId};

/// How many nested calls, and how many ways to one call, are kept in mind. It keeps huge diagrams linear.
const REMEMBERED: usize = 256;

/// A solid arrow that nothing has closed yet.
#[derive(Clone, Debug)]
pub(super) struct Open {
    /// `None` is the border or an actor.
    pub from: Option<LifelineId>,
    pub to: LifelineId,
    /// One for each way to get here. Prose has none.
    pub messages: Vec<MessageId>,
    /// The lifelines of the checked calls that a message from `to` may lie beneath.
    pub anchors: Lifelines,
    pub level: Level,
    /// It names a method that is not there.
    pub is_stale: bool,
}

/// How deep in fragments something is drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Level {
    pub fragments: usize,
    /// How many of them can be skipped.
    pub optional: usize,
}

/// What is known at a point, whichever way led there.
#[derive(Clone, Debug, Default)]
pub(super) struct Flow {
    open: Vec<Open>,
    /// The activation bars, each with the call that started it.
    bars: Vec<(LifelineId, Option<MessageId>)>,
    /// The receivers of the calls that some way has drawn a return for, although another leaves them open.
    returned: Lifelines,
    /// The lifelines that every way has bound by other means than a call.
    pub bound: Lifelines,
    /// The lifelines that every way has had at one end of a call.
    pub met: Lifelines,
}

impl Flow {
    /// The lifelines of the checked calls that a message from `sender` lies beneath.
    pub fn anchors(&self, sender: LifelineId) -> Lifelines {
        self.innermost(sender).map_or(Lifelines::NONE, |at| self.open[at].anchors)
    }

    /// Whether a checked call on the lifeline is open.
    pub fn is_called(&self, lifeline: LifelineId) -> bool {
        self.open.iter().any(|open| open.to == lifeline && !open.messages.is_empty())
    }

    pub fn receivers(&self) -> Lifelines {
        self.open.iter().map(|open| open.to).collect()
    }

    /// The receiver of the call around a note or a `ref` over these lifelines, if that call may be over already.
    pub fn perhaps_returned(&self, over: Lifelines) -> Lifelines {
        let mut checked = self.open.iter().filter(|open| !open.messages.is_empty());
        let around =
            checked.clone().find(|open| over.has(open.to)).or_else(|| checked.find(|open| open.from.is_none()));
        around.map_or(Lifelines::NONE, |open| Lifelines::of(open.to).common(self.returned))
    }

    /// Ends the calls that must have returned for the sender to go on. Prose ends only prose.
    pub fn resume(&mut self, sender: Option<LifelineId>, is_checked: bool) {
        let Some(kept) = sender.map_or(Some(0), |sender| self.innermost(sender).map(|at| at + 1)) else { return };
        while self.open.len() > kept && self.open.pop_if(|open| is_checked || open.messages.is_empty()).is_some() {}
    }

    pub fn call(&mut self, from: Option<LifelineId>, to: LifelineId, message: Option<MessageId>, level: Level) {
        let inherited = from.map_or(Lifelines::NONE, |from| self.anchors(from));
        let anchors = if message.is_some() { Lifelines::of(to) } else { inherited | self.anchors(to) };
        if message.is_some() && !self.is_called(to) {
            self.returned = self.returned.without(anchors);
        }
        self.open.push(Open { from, to, messages: message.into_iter().collect(), anchors, level, is_stale: false });
        self.forget_the_deepest();
    }

    /// Says so of the latest call.
    pub fn mark_stale(&mut self) {
        self.open.last_mut().into_iter().for_each(|open| open.is_stale = true);
    }

    /// Ends the call that a dashed arrow answers, if there is one.
    pub fn answer(&mut self, from: LifelineId, to: Option<LifelineId>, level: Level) -> Option<Open> {
        let at = self.open.iter().rposition(|open| open.to == from && open.from == to)?;
        if self.open[at].messages.is_empty() {
            return Some(self.open.remove(at));
        }
        let answered = self.open.drain(at..).next();
        if !self.is_called(from) && answered.as_ref().is_some_and(|open| open.level.fragments < level.fragments) {
            self.returned |= Lifelines::of(from);
        }
        answered
    }

    pub fn start_bar(&mut self, lifeline: LifelineId) {
        let call = self.open.last().filter(|open| open.to == lifeline).and_then(|open| open.messages.last());
        self.bars.push((lifeline, call.copied()));
        self.forget_the_deepest();
    }

    /// Ends the call of a bar that lies on another. Only there does a bar tell more than the arrows do.
    pub fn end_bar(&mut self, lifeline: LifelineId, is_answered_next: bool) -> Option<Open> {
        let bar = self.bars.iter().rposition(|&(on, _)| on == lifeline)?;
        let message = self.bars.remove(bar).1.filter(|_| !is_answered_next)?;
        let at = self.open.iter().rposition(|open| open.messages.contains(&message))?;
        self.open[..at].iter().any(|outer| outer.to == lifeline).then(|| self.open.drain(at..).next())?
    }

    /// Adds another way to get here.
    pub fn merge(&mut self, other: Flow) {
        let mut at = 0;
        for open in other.open {
            let is_like = |own: &Open| {
                (own.from, own.to, own.messages.is_empty()) == (open.from, open.to, open.messages.is_empty())
            };
            at = self.open[at..].iter().position(is_like).map_or(self.open.len(), |found| at + found);
            if let Some(own) = self.open.get_mut(at) {
                own.messages.extend(open.messages);
                own.messages.sort_unstable();
                own.messages.dedup();
                own.messages.drain(..own.messages.len().saturating_sub(REMEMBERED));
            } else {
                self.open.push(open);
            }
            at += 1;
        }
        if other.bars.len() < self.bars.len() {
            self.bars = other.bars;
        }
        self.returned |= other.returned;
        (self.bound, self.met) = (self.bound.common(other.bound), self.met.common(other.met));
        self.forget_the_deepest();
    }

    fn innermost(&self, lifeline: LifelineId) -> Option<usize> {
        self.open.iter().rposition(|open| open.to == lifeline)
    }

    fn forget_the_deepest(&mut self) {
        if let Some(excess @ 1..) = self.open.len().checked_sub(REMEMBERED) {
            self.open.drain(1..=excess);
        }
        if self.bars.len() > REMEMBERED {
            self.bars.remove(1);
        }
    }
}
