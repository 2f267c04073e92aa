//! A diagram's arrows in a row, each with the call and the fragments around it.

use std::collections::BTreeSet;

use base::source::{Files, Span, Text};
use compile::sequence::script::{Line, Part, Sense};
use compile::{Compiled, Program};
use syntax::call::{Wanted, after_word};
use syntax::model::Diagram;
use syntax::model::sequence::{Arrow as Style, Item, LifelineId, Operand, Operator};

use super::block;
use crate::document::Document;
use crate::patient::Patient;

pub(super) type ArrowId = usize;

pub(super) struct Arrow {
    pub line: Line,
    /// `None` for the border.
    pub from: Option<LifelineId>,
    pub to: Option<LifelineId>,
    pub span: Span,
    /// The solid arrow that it is drawn beneath. For a return, that is the one that it answers.
    pub within: Option<ArrowId>,
    /// The operands around it, outermost first, each as its fragment and its number there.
    pub path: Vec<(usize, usize)>,
    /// The note that hangs on it.
    pub note: Option<Span>,
}

pub(super) struct Fragment {
    /// Its first line.
    pub span: Span,
    /// The last thing that is drawn in it, and how many lines that say `end` come after that, up to its own.
    pub last: (Span, usize),
    /// It has a guard or a bound, or is a `finally`, and so says more than that its calls are made.
    pub is_strict: bool,
    pub is_neg: bool,
    /// Its calls must be made, whenever the call around them is.
    pub is_due: bool,
}

pub(super) struct Plot<'a> {
    pub diagram: &'a Diagram,
    pub files: &'a Files,
    pub parts: Vec<Part>,
    pub arrows: Vec<Arrow>,
    pub fragments: Vec<Fragment>,
    /// The notes that check something, and the `bind`s. Calls must keep their places around these.
    pub landmarks: Vec<Span>,
    pub has_ref: bool,
    /// The block comments, and the bodies of notes.
    pub prose: Vec<Span>,
}

/// Where a walk down the diagram is.
#[derive(Default)]
struct Walk {
    open: Vec<ArrowId>,
    /// Each bar with its lifeline, and the call that began it.
    bars: Vec<(LifelineId, Option<ArrowId>)>,
    path: Vec<(usize, usize)>,
    last: (Span, usize),
}

impl Arrow {
    pub fn is_stale(&self) -> bool {
        self.line.sense == Sense::Stale
    }

    pub fn is_solid(&self) -> bool {
        self.line.drawn.arrow != Style::Dashed
    }

    /// Whether it checks, stores or times anything.
    pub fn has_checks(&self, files: &Files) -> bool {
        let has_values = |label: &syntax::call::CallLabel| {
            label.outcome.is_some() || label.arguments.iter().any(|it| it.slot != Wanted::Any)
        };
        let is_outcome = !self.is_solid()
            && syntax::call::Outcome::parse(&self.line.drawn.label)
                .is_some_and(|it| it != syntax::call::Outcome::Returns(Wanted::Any));
        self.line.label.as_ref().is_some_and(has_values) || is_outcome || files.slice(self.span).contains('{')
    }
}

impl<'a> Plot<'a> {
    pub fn new(program: &'a Program, patient: &Patient<'_>) -> Option<Self> {
        let (diagram, program) = (patient.diagram(program)?, Compiled::of(program));
        let (parts, items) = program.script(diagram)?;
        let (arrows, fragments, landmarks, has_ref, prose) = Default::default();
        let mut plot = Self { diagram, files: &program.files, parts, arrows, fragments, landmarks, has_ref, prose };
        plot.add(items, &mut Walk::default());
        // A bare name whose method is gone reads as prose, and only the baseline knows better.
        for arrow in plot.arrows.iter_mut().filter(|it| it.line.sense == Sense::Other && it.is_solid()) {
            if arrow.to.is_some_and(|to| plot.parts[to].class.is_some())
                && patient.workshop.was_checked(&program.files.words(arrow.span))
            {
                arrow.line.sense = Sense::Stale;
            }
        }
        let included =
            BTreeSet::from_iter(plot.arrows.iter().map(|it| it.span.file).filter(|&it| it != diagram.span.file));
        let firsts = included
            .into_iter()
            .map(|file| Span::new(file, 0..0))
            .chain([Span { end: diagram.span.start, ..diagram.span }]);
        let document = Document::new(plot.files);
        plot.prose = firsts.flat_map(|first| block::prose(first, &document)).collect();
        Some(plot)
    }

    /// The arrows that are calls, or would be if their class or method were there.
    pub fn calls(&self) -> impl Iterator<Item = ArrowId> {
        (0..self.arrows.len()).filter(|&id| {
            let Arrow { line, to, .. } = &self.arrows[id];
            let lacks_class = to.is_some_and(|to| self.parts[to].class.is_none() && self.parts[to].ty.is_some());
            let is_prose_for_now = line.sense == Sense::Other && lacks_class && self.arrows[id].is_solid();
            !line.name.is_empty() && (matches!(line.sense, Sense::Call | Sense::Stale) || is_prose_for_now)
        })
    }

    /// What tells the arrow from others, also after edits elsewhere.
    pub fn key(&self, id: ArrowId) -> String {
        let words = |id: ArrowId| self.files.words(self.arrows[id].span);
        format!("{} {}", words(id), self.caller(id).map(words).unwrap_or_default())
    }

    /// The class of a lifeline as the run knows it, or else as it is written.
    pub fn class(&self, lifeline: Option<LifelineId>) -> Option<&str> {
        let part = &self.parts[lifeline?];
        part.class.as_deref().or(part.ty.as_ref().map(Text::as_str))
    }

    /// The nearest call around the arrow that an object does not make on itself.
    pub fn caller(&self, id: ArrowId) -> Option<ArrowId> {
        let is_call = |&it: &ArrowId| {
            let Arrow { line, from, to, .. } = &self.arrows[it];
            (from != to || self.arrows[it].within.is_none()) && line.sense != Sense::Continuation
        };
        self.around(id).find(is_call).filter(|&it| matches!(self.arrows[it].line.sense, Sense::Call | Sense::Stale))
    }

    /// Innermost first.
    pub fn around(&self, id: ArrowId) -> impl Iterator<Item = ArrowId> {
        std::iter::successors(self.arrows[id].within, |&it| self.arrows[it].within)
    }

    /// The arrows at any depth beneath a call, with its return.
    pub fn beneath(&self, id: ArrowId) -> impl Iterator<Item = ArrowId> {
        (id + 1..self.arrows.len()).filter(move |&other| self.around(other).any(|it| it == id))
    }

    pub fn fragments_of(&self, id: ArrowId) -> impl Iterator<Item = &Fragment> {
        self.arrows[id].path.iter().map(|&(fragment, _)| &self.fragments[fragment])
    }

    pub fn is_forbidden(&self, id: ArrowId) -> bool {
        self.fragments_of(id).any(|fragment| fragment.is_neg)
    }

    fn add(&mut self, items: Vec<Item<Line>>, walk: &mut Walk) {
        for item in items {
            match item {
                Item::Message(line) => self.add_arrow(line, walk),
                Item::Fragment(fragment) => self.add_fragment(fragment.operator, fragment.operands, walk),
                Item::Ref { span, .. } => {
                    (self.has_ref, walk.last) = (true, (span, 0));
                    self.landmarks.push(span);
                }
                Item::Note { over, text, span } => {
                    walk.last = (span, 0);
                    self.landmarks.extend((text.text.starts_with('{') || text.text.starts_with("do:")).then_some(span));
                    self.arrows.last_mut().filter(|_| over.is_empty()).into_iter().for_each(|it| it.note = Some(span));
                }
                Item::Activate(lifeline) => {
                    let call = self
                        .arrows
                        .last()
                        .filter(|it| it.to == Some(lifeline) && it.is_solid())
                        .map(|_| self.arrows.len() - 1);
                    walk.open.extend(call.filter(|call| !walk.open.contains(call)));
                    walk.bars.push((lifeline, call));
                }
                Item::Deactivate(lifeline) => {
                    let call =
                        walk.bars.iter().rposition(|bar| bar.0 == lifeline).and_then(|at| walk.bars.remove(at).1);
                    let open = walk.open.iter().position(|&it| Some(it) == call);
                    walk.open.truncate(open.unwrap_or(walk.open.len()));
                }
            }
        }
    }

    fn add_arrow(&mut self, line: Line, walk: &mut Walk) {
        let (id, from, to, span) = (self.arrows.len(), line.drawn.from, line.drawn.to, line.drawn.span);
        let mut arrow = Arrow { line, from, to, span, within: None, path: walk.path.clone(), note: None };
        let is_actor = |end: Option<LifelineId>| end.is_none_or(|it| self.parts[it].drawn.is_actor);
        let answers = |open: &ArrowId| {
            let call = &self.arrows[*open];
            call.to == from && (call.from == to || (is_actor(call.from) && is_actor(to)))
        };
        let is_back = !arrow.is_solid() && arrow.line.sense != Sense::Bind;
        let answered = walk.open.iter().rposition(answers).filter(|_| is_back);
        let sender = walk.open.iter().rposition(|&it| self.arrows[it].to == from);
        arrow.within = answered.or(sender).map(|at| walk.open[at]);
        if is_back && from == to && answered.is_none() {
            arrow.within =
                id.checked_sub(1).filter(|&it| self.arrows[it].from == to && self.arrows[it].to == to).or(arrow.within);
        }
        if let Some(at) = answered {
            walk.open.truncate(at);
        } else if arrow.is_solid() {
            walk.open.truncate(sender.map_or(0, |at| at + 1));
            // What follows a call on oneself lies beneath it only if it has a bar.
            walk.open.extend((from != to || arrow.within.is_none()).then_some(id));
        }
        self.landmarks.extend((arrow.line.sense == Sense::Bind).then_some(span));
        walk.last = (span, 0);
        self.arrows.push(arrow);
    }

    fn add_fragment(&mut self, operator: Operator, operands: Vec<Operand<Line>>, walk: &mut Walk) {
        let (id, before, first) = (self.fragments.len(), walk.open.clone(), &operands[0]);
        let is_group = |word| operator == Operator::Group && after_word(&first.label, word).is_some();
        let has_bound = operator == Operator::Loop && compile::sequence::script::is_bound(&first.label);
        let is_strict = has_bound || is_group("finally") || operands.iter().any(|it| it.label.text.contains('{'));
        let (span, is_neg) = (first.span, is_group("neg"));
        let is_due = matches!(operator, Operator::Group | Operator::Par | Operator::Critical) && !is_neg;
        // A label such as `[paid] book()` makes a fragment that has no lines of its own.
        let has_end = !matches!(&first.items[..], [Item::Message(only)] if only.drawn.span == span);
        self.fragments.push(Fragment { span, last: walk.last, is_strict, is_neg, is_due });
        for (number, operand) in operands.into_iter().enumerate() {
            (walk.open, walk.last) = (before.clone(), (operand.span, 0));
            walk.path.push((id, number));
            self.add(operand.items, walk);
            walk.path.pop();
        }
        walk.last.1 += usize::from(has_end);
        self.fragments[id].last = walk.last;
        if walk.open.len() < before.len() {
            walk.open = before;
        }
    }
}
