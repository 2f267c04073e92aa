//! Says how the arrows, lifelines and `ref`s of a sequence diagram were read.

use std::ops;
use std::sync::Arc;

use base::names::simple_name;
use base::source::Span;
use compile::sequence::graph::{self, Kind, Origin, Polarity};
use compile::sequence::script::{Line, Part as Lifeline, Sense};
use compile::term::{Outcome, Term};
use syntax::model::Diagram;
use syntax::model::sequence::{Item, Message};

use super::{Symbol, Target};
use crate::Analysis;
use crate::sites::{Part, Site};

impl Analysis {
    /// With the place of the method's name, or else of the label.
    pub(super) fn arrow(&self, diagram: &Diagram, arrow: &Message) -> Option<(Symbol, Span)> {
        let specs = &self.compiled().sequences;
        let mut nodes = specs.nodes.iter().filter(|node| node.span == arrow.span);
        let drawn = if arrow.label.text.is_empty() { arrow.span } else { arrow.label.span };
        let (lifelines, items) = self.script(diagram)?;
        let bare = Symbol::new(drawn.range(), Vec::new());
        if self.is_of_systems(diagram) {
            return Some((bare.saying("Not checked, as no lifeline of the diagram is a class of the project."), drawn));
        }
        let read = nodes.find_map(|node| match &node.kind {
            Kind::Call(id) => Some((&specs.messages[*id], None)),
            Kind::Return(reply) => Some((&specs.messages[reply.answers], Some(&reply.expected))),
            _ => None,
        });
        let Some((call, outcome)) = read else {
            let line = find(&items, arrow.span)?;
            return Some((bare.saying(self.no_call(line, &lifelines)?), Span { end: drawn.start, ..drawn }));
        };
        let symbol = Symbol { targets: self.called(call, &lifelines[call.to]), ..bare };
        Some(match outcome {
            None => (symbol.saying(self.as_call(call)), call.signature.span()),
            Some(outcome) => (symbol.saying(as_return(call, outcome)), Span { end: drawn.start, ..drawn }),
        })
    }

    fn called(&self, call: &graph::Message, receiver: &Lifeline) -> Vec<Target> {
        let owner = call.made.or(self.compiled().sequences.type_of(call.diagram, call.to));
        let own = owner.map(|owner| self.methods(owner, &call.signature)).unwrap_or_default();
        let (survey, Some(class), true) = (&self.compiled().survey, &receiver.class, own.is_empty()) else {
            return own;
        };
        // The lifeline of an interface may be drawn with a method of an implementation.
        let below =
            survey.outlines.values().filter(|it| survey.lineage(it).0.iter().any(|above| above.decl.name == *class));
        let methods =
            below.flat_map(|outline| outline.decl.methods.iter().enumerate().map(move |method| (outline, method)));
        let fitting = methods.filter(|(_, (_, method))| call.signature.is_among([*method].into_iter()));
        fitting.map(|(outline, (at, _))| Target::Method(Arc::new(outline.decl.clone()), at)).collect()
    }

    fn as_call(&self, call: &graph::Message) -> String {
        let diagram = &self.compiled().sequences.diagrams[call.diagram];
        let role = |id: usize| &diagram.lifelines[id].role;
        let what = match call.creates {
            true => format!("the creation of `{}`", role(call.to)),
            false => format!("a call of `{}` on `{}`", call.signature, role(call.to)),
        };
        let by = match call.origin {
            Origin::Anyone => "by any caller".into(),
            Origin::Direct(sender) => format!("by the code of `{}` itself", role(sender)),
            Origin::Indirect(sender) => format!("at any depth beneath `{}`", role(sender)),
        };
        let mut text = format!("Read as {what}, {by}.");
        for (at, argument) in call.arguments.iter().enumerate() {
            text.extend(treatment(argument).map(|treatment| format!(" Argument {} is {treatment}.", at + 1)));
        }
        if !call.arguments.is_empty() && call.arguments.iter().all(|argument| treatment(argument).is_none()) {
            text.push_str(" Its arguments may be any values.");
        }
        text + if matches!(call.polarity, Polarity::Expected(_)) {
            ""
        } else {
            " It is in a `neg`, which must not happen."
        }
    }

    /// There is nothing to say of an arrow whose reading depends on a class that is out of reach.
    fn no_call(&self, line: &Line, lifelines: &[Lifeline]) -> Option<String> {
        let ends = [line.drawn.from, line.drawn.to].map(|end| end.map(|id| &lifelines[id]));
        let is_prose = self.compiled().specs.iter().flat_map(|spec| &spec.prose).any(|it| line.drawn.span.holds(*it));
        let why = match (line.sense, ends[1].map(|to| (to, &to.class))) {
            _ if ends.iter().flatten().any(|end| self.is_out_of_reach(end)) => return None,
            (Sense::Stale, _) => return Some(format!("Read as a call of `{}`, which is not there.", line.name)),
            (Sense::Bind, _) => return Some("Read as a binding: the lifeline is this value from here on.".into()),
            (Sense::Continuation, _) => return Some("Read as the open call going on in the same object.".into()),
            _ if !is_prose => return Some("Read as the return of the open call.".into()),
            _ if line.drawn.is_cancelled => "It is struck through or lost.".into(),
            (_, None) => "It goes to the diagram's border.".into(),
            (_, Some((to, None))) => format!("`{}` is no class.", to.drawn.alias),
            (_, Some((_, Some(class)))) => format!("It is not read as a call of a method of `{}`.", simple_name(class)),
        };
        Some(format!("Prose: drawn, and not checked. {why}"))
    }

    /// A lifeline, in its head or by its alias at an end of an arrow.
    pub(super) fn lifeline(&self, site: Site<'_>, word: ops::Range<usize>) -> Option<Symbol> {
        let (lifelines, _) = self.script(site.owner.diagram()?)?;
        let lifeline = match site.part {
            Part::Head(id) => &lifelines[id],
            Part::Arrow(arrow) => {
                let mut ends = arrow.from.into_iter().chain(arrow.to).map(|id| &lifelines[id]);
                ends.find(|end| end.drawn.alias == self.lines.text()[word.clone()])?
            }
            _ => return None,
        };
        let class = lifeline.class.as_ref().and_then(|class| self.compiled().survey.get(class));
        let is_pattern = lifeline.ty.as_ref().is_some_and(|ty| ty.text.contains(['*', '@']));
        let symbol = Symbol::new(word, Vec::from_iter(class.map(|class| Target::Class(Arc::new(class.decl.clone())))));
        Some(match class {
            None if is_pattern => symbol.saying("A pattern: it stands for every class that fits."),
            None if !self.is_out_of_reach(lifeline) => symbol.saying("No class, so it stands for any caller."),
            _ => symbol,
        })
    }

    pub(super) fn reference(&self, label: Span, bare: Symbol) -> Symbol {
        let program = self.compiled();
        let mut nodes = program.sequences.nodes.iter().filter(|node| node.span.holds(label));
        let used = nodes.find_map(|node| if let Kind::Ref(used) = &node.kind { Some(used.diagram) } else { None });
        match used.map(|id| program.spec(program.sequences.diagrams[id].spec)) {
            Some(spec) => {
                let text = format!("Read as a use of the diagram `{}`.", spec.name);
                Symbol { targets: vec![Target::Spec(spec.span)], ..bare }.saying(text)
            }
            None => bare.saying("Prose: it names no sequence diagram that is checked."),
        }
    }
}

fn as_return(call: &graph::Message, outcome: &Outcome) -> String {
    let name = call.signature.methods();
    match outcome {
        Outcome::Throws(_) => format!("Read as `{name}` ending in an exception."),
        Outcome::Returns(term) => {
            format!("Read as the return of `{name}`. Its result is {}.", treatment(term).unwrap_or("not checked"))
        }
    }
}

fn treatment(term: &Term) -> Option<&'static str> {
    match term {
        Term::Any => None,
        Term::Store(..) => Some("stored"),
        _ => Some("compared"),
    }
}

fn find(items: &[Item<Line>], span: Span) -> Option<&Line> {
    items.iter().find_map(|item| match item {
        Item::Message(line) => (line.drawn.span == span).then_some(line),
        Item::Fragment(fragment) => fragment.operands.iter().find_map(|operand| find(&operand.items, span)),
        _ => None,
    })
}
