//! Puts a sequence diagram together line by line, for the formats that are written that way.

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};
use hashbrown::{HashMap, HashSet};

use crate::lines::{Lines, Unclosed};
use crate::markup::{Label, stereotype};
use crate::model::sequence::{
    Arrow, Fragment, Interaction, Interval, Item, Lifeline, LifelineId, Message, Operand, Operator,
};
use crate::reading::too_deep;

/// A message's sender and receiver.
pub(crate) type Ends = (Option<LifelineId>, Option<LifelineId>);

pub(crate) struct InteractionBuilder {
    lifelines: Vec<Lifeline>,
    by_alias: HashMap<String, LifelineId>,
    stereotypes: HashSet<(LifelineId, String)>,
    /// Where each lifeline stands: its `order`, then when it was placed.
    places: Vec<(i64, usize)>,
    placed: usize,
    /// The lifelines that the next message to reach them creates.
    unborn: HashSet<LifelineId>,
    items: Vec<Item>,
    /// Those of the next message.
    pub anchors: Vec<String>,
    pub intervals: Vec<Interval>,
    open: Vec<Fragment>,
    nesting: usize,
}

impl InteractionBuilder {
    pub fn new(nesting: usize) -> Self {
        Self {
            lifelines: Vec::new(),
            by_alias: HashMap::new(),
            stereotypes: HashSet::new(),
            places: Vec::new(),
            placed: 0,
            unborn: HashSet::new(),
            items: Vec::new(),
            anchors: Vec::new(),
            intervals: Vec::new(),
            open: Vec::new(),
            nesting,
        }
    }

    pub fn find(&self, alias: &str) -> Option<LifelineId> {
        self.by_alias.get(alias).copied()
    }

    /// The lifeline of that alias, which is added with `head` if it is new.
    pub fn mention(&mut self, alias: &str, head: impl FnOnce() -> Text) -> LifelineId {
        self.find(alias).unwrap_or_else(|| {
            let id = self.lifelines.len();
            self.lifelines.push(Lifeline {
                alias: alias.into(),
                head: Text::default(),
                stereotypes: Vec::new(),
                is_actor: false,
                by_position: false,
            });
            self.by_alias.insert(alias.into(), id);
            self.places.push((0, 0));
            self.place(id, 0);
            self.set_head(id, head());
            id
        })
    }

    pub fn lifeline(&mut self, id: LifelineId) -> &mut Lifeline {
        &mut self.lifelines[id]
    }

    /// Takes what the head shows, which may have stereotypes anywhere.
    pub fn set_head(&mut self, id: LifelineId, head: Text) {
        let (name, stereotypes) = stereotype::split(head);
        self.lifelines[id].head = name;
        stereotypes.iter().for_each(|words| self.add_stereotype(id, words));
    }

    /// Takes what stands between `<<` and `>>`.
    pub fn add_stereotype(&mut self, id: LifelineId, words: &Text) {
        let words = stereotype::without_spot(words);
        if words.text == "position" {
            self.lifelines[id].by_position = true;
        } else if !words.text.is_empty() && self.stereotypes.insert((id, words.text.clone())) {
            self.lifelines[id].stereotypes.push(words);
        }
    }

    /// Moves the lifeline to the right of all others of that `order`.
    pub fn place(&mut self, id: LifelineId, order: i64) {
        self.placed += 1;
        self.places[id] = (order, self.placed);
    }

    /// The first lifeline and the last.
    pub fn outermost(&self) -> Vec<LifelineId> {
        let mut ends: Vec<_> = self.lifelines.len().checked_sub(1).into_iter().flat_map(|last| [0, last]).collect();
        ends.dedup();
        ends
    }

    pub fn create(&mut self, id: LifelineId) {
        self.unborn.insert(id);
    }

    /// A message `is_lost` if its arrow ends in a cross.
    pub fn message(&mut self, (from, to): Ends, arrow: Arrow, is_lost: bool, label: Label, span: Span) {
        let creates = to.is_some_and(|to| self.unborn.remove(&to));
        let is_cancelled = is_lost || label.is_struck;
        let anchors = std::mem::take(&mut self.anchors);
        self.push(Item::Message(Message { from, to, arrow, creates, is_cancelled, label: label.text, anchors, span }));
    }

    pub fn push(&mut self, item: Item) {
        let operand = self.open.last_mut().and_then(|fragment| fragment.operands.last_mut());
        operand.map_or(&mut self.items, |operand| &mut operand.items).push(item);
    }

    pub fn open(&mut self, operator: Operator, label: Text, span: Span) -> Result<(), Diagnostic> {
        if self.open.len() >= self.nesting {
            self.open.clear();
            return Err(too_deep(span, "fragments", self.nesting));
        }
        self.open.push(Fragment { operator, operands: vec![Operand { label, span, items: Vec::new() }] });
        Ok(())
    }

    /// Starts the next operand of the innermost fragment, at a `keyword` such as `else`.
    pub fn divide(&mut self, keyword: &str, label: Text, span: Span) -> Result<(), Diagnostic> {
        let outside = || Diagnostic::error(span, format!("this `{keyword}` is outside any fragment"));
        self.open.last_mut().ok_or_else(outside)?.operands.push(Operand { label, span, items: Vec::new() });
        Ok(())
    }

    pub fn close(&mut self, span: Span) -> Result<(), Diagnostic> {
        let fragment = self.open.pop().ok_or_else(|| Diagnostic::error(span, "this `end` has nothing to close"))?;
        self.push(Item::Fragment(fragment));
        Ok(())
    }

    pub fn finish(mut self, unclosed: Unclosed, diagnostics: &mut Vec<Diagnostic>) -> Interaction {
        while let Some(fragment) = self.open.pop() {
            diagnostics.push(unclosed(fragment.operands[0].span, "end"));
            self.push(Item::Fragment(fragment));
        }
        let mut lifelines: Vec<_> = self.lifelines.into_iter().enumerate().collect();
        lifelines.sort_by_key(|&(id, _)| self.places[id]);
        let mut new_ids = vec![0; lifelines.len()];
        for (new, (old, _)) in lifelines.iter().enumerate() {
            new_ids[*old] = new;
        }
        renumber(&mut self.items, &new_ids);
        Interaction {
            lifelines: lifelines.into_iter().map(|(_, lifeline)| lifeline).collect(),
            items: self.items,
            intervals: self.intervals,
        }
    }
}

fn renumber(items: &mut [Item], new_ids: &[LifelineId]) {
    let update = |id: &mut LifelineId| *id = new_ids[*id];
    for item in items {
        match item {
            Item::Message(message) => message.from.iter_mut().chain(&mut message.to).for_each(update),
            Item::Ref { over, .. } | Item::Note { over, .. } => over.iter_mut().for_each(update),
            Item::Activate(id) | Item::Deactivate(id) => update(id),
            Item::Fragment(fragment) => {
                fragment.operands.iter_mut().for_each(|operand| renumber(&mut operand.items, new_ids));
            }
        }
    }
}

/// Warns that a call on an arrow with two heads has to be given a direction.
pub(crate) fn warn_of_two_heads(label: &Text, span: Span, lines: &mut Lines<'_>) {
    if label.text.contains('(') {
        lines.warn(span, "this arrow has two heads, and is read as going to the second name", "draw one head");
    }
}
