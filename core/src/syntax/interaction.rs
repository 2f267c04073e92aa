//! Puts a sequence diagram together line by line, for the formats that are written that way.

use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};

use super::lines::{Lines, Unclosed};
use super::too_deep;
use crate::diagnostic::Diagnostic;
use crate::model::sequence::{Arrow, Fragment, Interaction, Item, Lifeline, LifelineId, Message, Operand, Operator};
use crate::source::{Span, Text};

pub(super) struct InteractionBuilder {
    lifelines: Vec<Lifeline>,
    by_alias: HashMap<String, LifelineId>,
    /// Where each lifeline stands: its `order`, then when it was placed.
    places: Vec<(i64, usize)>,
    placed: usize,
    /// The lifelines that the next message to reach them creates.
    unborn: HashSet<LifelineId>,
    items: Vec<Item>,
    open: Vec<Fragment>,
    nesting: usize,
}

impl InteractionBuilder {
    pub fn new(nesting: usize) -> Self {
        Self {
            lifelines: Vec::new(),
            by_alias: HashMap::new(),
            places: Vec::new(),
            placed: 0,
            unborn: HashSet::new(),
            items: Vec::new(),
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

    /// Takes what the head shows, which may have stereotypes before or after the name.
    pub fn set_head(&mut self, id: LifelineId, mut head: Text) {
        for (open, close) in [("<<", ">>"), ("\u{ab}", "\u{bb}")] {
            let text = head.as_str();
            let leading = text.strip_prefix(open).and_then(|rest| rest.split_once(close));
            let trailing = || text.strip_suffix(close).and_then(|rest| rest.rsplit_once(open));
            let (stereotype, name) = match (leading, trailing()) {
                (Some((stereotype, name)), _) => (stereotype, text.len() - name.len()..text.len()),
                (_, Some((name, stereotype))) => (stereotype, 0..name.len()),
                _ => continue,
            };
            self.lifelines[id].by_position |= stereotype.trim() == "position";
            if !name.is_empty() {
                head = head.slice(name).trim();
            }
        }
        self.lifelines[id].head = head;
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

    pub fn message(&mut self, from: Option<LifelineId>, to: Option<LifelineId>, arrow: Arrow, label: Text, span: Span) {
        let creates = to.is_some_and(|to| self.unborn.remove(&to));
        self.push(Item::Message(Message { from, to, arrow, creates, label, span }));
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

    pub fn change_operator(&mut self, operator: Operator) {
        self.open.last_mut().into_iter().for_each(|fragment| fragment.operator = operator);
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
        Interaction { lifelines: lifelines.into_iter().map(|(_, lifeline)| lifeline).collect(), items: self.items }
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
pub(super) fn warn_of_two_heads(label: &Text, span: Span, lines: &mut Lines<'_>) {
    if label.text.contains('(') {
        lines.warn(span, "this arrow has two heads, and is read as going to the second name", "draw one head");
    }
}
