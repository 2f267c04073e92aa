//! A model's interactions.

use hashbrown::{HashMap, HashSet};

use super::element::Element;
use super::layout::Page;
use super::message::{self, Sort};
use super::notation::{self, Expression};
use super::{Sheet, collaboration};
use crate::interaction::InteractionBuilder;
use crate::lines::unclosed;
use crate::markup::stereotype;
use crate::model::sequence::{Fragment, Interaction, Item, LifelineId, Message, Operand, Operator};
use crate::reading::too_deep;

/// What one fragment draws, with the number of its first message if the tool numbers them.
type Drawn = (Option<u32>, Vec<Item>);

/// Gives `None` for an interaction without a message.
pub(super) fn read(interaction: Element<'_>, page: &Page<'_>, sheet: &mut Sheet<'_>) -> Option<Interaction> {
    let messages: Vec<_> = interaction.all("message").filter(|message| page.shows(*message)).collect();
    messages.first()?;
    let ends =
        |&message: &_| ["sendEvent", "receiveEvent"].map(|end| Some((Element::get(message, end)?.index, message)));
    let (lifelines, placed, bars, open_bars) = Default::default();
    let mut reader = Reader {
        interaction,
        page,
        diagram: InteractionBuilder::new(sheet.nesting),
        sheet,
        by_end: messages.iter().flat_map(ends).flatten().collect(),
        lifelines,
        placed,
        bars,
        open_bars,
    };
    for lifeline in interaction.all("lifeline").filter(|lifeline| page.shows(*lifeline)) {
        reader.lifeline(lifeline);
    }
    let mut drawn = reader.fragments(interaction, 0);
    let loose: Vec<_> = messages.into_iter().filter(|message| !reader.placed.contains(&message.index)).collect();
    if let (Some(&first), false) = (loose.first(), reader.placed.is_empty()) {
        let message = "the model gives this message no place among the others, so it is read as coming last";
        reader.sheet.warn(first, message, "draw it again between two lifelines");
    }
    drawn.extend(collaboration::in_order(loose).into_iter().map(|message| reader.message(message)));
    in_order(drawn).1.into_iter().for_each(|item| reader.diagram.push(item));
    Some(reader.diagram.finish(unclosed, &mut reader.sheet.diagnostics))
}

/// What has no number stays behind what the file puts before it.
fn in_order(mut drawn: Vec<Drawn>) -> Drawn {
    let first = drawn.iter().filter_map(|(number, _)| *number).min();
    let mut last = None;
    for (number, _) in &mut drawn {
        last = number.or(last);
        *number = last;
    }
    drawn.sort_by_key(|(number, _)| *number);
    (first, drawn.into_iter().flat_map(|(_, items)| items).collect())
}

struct Reader<'x, 'r, 's> {
    interaction: Element<'x>,
    page: &'r Page<'r>,
    sheet: &'r mut Sheet<'s>,
    diagram: InteractionBuilder,
    lifelines: HashMap<usize, (LifelineId, Option<Element<'x>>)>,
    /// The message that each occurrence sends or receives.
    by_end: HashMap<usize, Element<'x>>,
    placed: HashSet<usize>,
    /// The executions that each occurrence starts or finishes.
    bars: HashMap<usize, Vec<Element<'x>>>,
    open_bars: HashSet<usize>,
}

impl<'x> Reader<'x, '_, '_> {
    /// The lifeline and its type.
    fn lifeline(&mut self, lifeline: Element<'x>) -> (LifelineId, Option<Element<'x>>) {
        if let Some(&known) = self.lifelines.get(&lifeline.index) {
            return known;
        }
        let part = lifeline.get("represents").unwrap_or(lifeline);
        let written = [lifeline.name(), part.name()].into_iter().find(|name| !name.is_empty()).unwrap_or_default();
        let owner = self.interaction.owner().filter(|owner| written == "self" && owner.is(&notation::CLASSIFIERS));
        let ty = notation::type_of(part)
            .or(Some(part).filter(|it| it.is(&notation::CLASSIFIERS) || it.kind() == "Actor"))
            .or(owner);
        let is_actor = ty.is_some_and(|ty| ty.kind() == "Actor");
        let role = [written.split([':', '<']).next().unwrap_or_default().trim(), part.name()];
        let role = role.into_iter().find(|role| notation::is_name(role) && !is_made_up(role)).unwrap_or_default();
        let head = match ty
            .filter(|_| !is_actor)
            .map(|ty| self.sheet.use_type(ty))
            .or_else(|| notation::type_name(part).filter(|_| !is_actor))
        {
            Some(ty) if role.is_empty() => format!(":{ty}"),
            Some(ty) => format!("{role}: {ty}"),
            None => written.into(),
        };
        self.sheet.name(lifeline, "lifeline", &head);
        if ty.is_none() && part.has("type") && notation::type_name(part).is_none() {
            self.sheet.warn(
                lifeline,
                "this lifeline's type is in another file, which is not read",
                "name it `role: Type`",
            );
        }
        let mut alias = String::from(if role.is_empty() { "lifeline" } else { role });
        while self.diagram.find(&alias).is_some() {
            alias += &format!("_{}", self.lifelines.len() + 1);
        }
        let id = self.diagram.mention(&alias, || lifeline.label(head));
        self.diagram.lifeline(id).is_actor = is_actor;
        let (_, stereotypes) = stereotype::split(lifeline.label(written));
        stereotypes.iter().for_each(|words| self.diagram.add_stereotype(id, words));
        *self.lifelines.entry(lifeline.index).or_insert((id, ty))
    }

    fn covered(&mut self, fragment: Element<'x>) -> Vec<LifelineId> {
        fragment.all("covered").map(|lifeline| self.lifeline(lifeline).0).collect()
    }

    fn fragments(&mut self, holder: Element<'x>, depth: usize) -> Vec<Drawn> {
        let fragments: Vec<_> = holder.all("fragment").filter(|fragment| fragment.index > holder.index).collect();
        for &execution in fragments.iter().filter(|fragment| fragment.kind().ends_with("ExecutionSpecification")) {
            if let (Some(start), Some(finish)) = (execution.get("start"), execution.get("finish")) {
                [start, finish].into_iter().for_each(|end| self.bars.entry(end.index).or_default().push(execution));
            }
        }
        fragments.into_iter().map(|fragment| self.fragment(fragment, depth)).collect()
    }

    fn fragment(&mut self, fragment: Element<'x>, depth: usize) -> Drawn {
        let span = fragment.span();
        let item = match fragment.kind() {
            "CombinedFragment" | "ConsiderIgnoreFragment" => return self.combined(fragment, depth),
            "InteractionUse" | "InteractionOccurrence" if self.page.shows(fragment) => {
                let label = reference(fragment);
                self.sheet.name(fragment, "interaction use", &label);
                Item::Ref { over: self.covered(fragment), label: fragment.label(label), span }
            }
            "StateInvariant" if self.page.shows(fragment) => {
                let invariant = fragment.get("invariant").and_then(Expression::of);
                self.sheet.warn_of_language(fragment, "invariant", invariant.as_ref());
                let text = invariant.map(|invariant| invariant.braced());
                self.sheet.name(fragment, "state invariant", fragment.name());
                Item::Note {
                    over: self.covered(fragment),
                    text: fragment.label(text.unwrap_or(fragment.name().into())),
                    span,
                }
            }
            _ => return self.occurrence(fragment),
        };
        (None, vec![item])
    }

    /// A message is drawn at the first of its two ends.
    fn occurrence(&mut self, occurrence: Element<'x>) -> Drawn {
        let message = self.by_end.get(&occurrence.index).copied().filter(|it| !self.placed.contains(&it.index));
        let (number, mut items) = message.map(|message| self.message(message)).unwrap_or_default();
        for execution in self.bars.remove(&occurrence.index).unwrap_or_default() {
            let Some(&id) = self.covered(execution).first().or(self.covered(occurrence).first()) else { continue };
            if self.open_bars.remove(&execution.index) {
                items.push(Item::Deactivate(id));
            } else if execution.get("start").is_some_and(|start| start.index == occurrence.index) {
                self.open_bars.insert(execution.index);
                items.push(Item::Activate(id));
            }
        }
        (number, items)
    }

    fn message(&mut self, element: Element<'x>) -> Drawn {
        self.placed.insert(element.index);
        let [from, to] = message::ends(element).map(|end| end.map(|lifeline| self.lifeline(lifeline)));
        let (sort, span) = (Sort::of(element), element.span());
        let label = element.label(message::label(element, sort, to.and_then(|(_, ty)| ty)));
        self.sheet.name(element, "message", label.as_str());
        let (from, to) = (from.map(|(id, _)| id), to.map(|(id, _)| id));
        if from.is_none() && to.is_none() {
            self.sheet.warn(element, "this message touches no lifeline, so it is not checked", "attach both its ends");
            return Drawn::default();
        }
        let creates = sort == Sort::Creation && to.is_some();
        // What UML calls a lost message goes to a receiver that is not drawn, which is the border.
        let message =
            Message { from, to, arrow: sort.arrow(), creates, is_cancelled: false, label, anchors: Vec::new(), span };
        let mut items = vec![Item::Message(message)];
        for text in self.sheet.comments.notes(element) {
            let over = to.filter(|_| text.text.starts_with('{')).into_iter().collect();
            items.push(Item::Note { over, text: text.clone(), span: text.span });
        }
        (self.page.number(element), items)
    }

    fn combined(&mut self, fragment: Element<'x>, depth: usize) -> Drawn {
        let keyword = fragment.word("interactionOperator");
        self.sheet.name(fragment, "fragment", keyword);
        if depth >= self.sheet.nesting {
            self.sheet.diagnostics.push(too_deep(fragment.span(), "fragments", self.sheet.nesting));
            return Drawn::default();
        }
        let (mut first, mut operands) = (None, Vec::new());
        for operand in fragment.all("operand") {
            let (number, items) = in_order(self.fragments(operand, depth + 1));
            let label = guard(operand, keyword == "loop");
            self.sheet.warn_of_language(operand, "guard", operand.get("guard").and_then(Expression::of).as_ref());
            self.sheet.name(operand, "operand", &label);
            first = first.into_iter().chain(number).min();
            operands.push(Operand { label: operand.label(label), span: operand.span(), items });
        }
        if operands.iter().all(|operand| operand.items.is_empty()) {
            if self.page.shows(fragment) {
                let message = "this fragment is empty in the model, so messages drawn over it are read as outside it";
                self.sheet.warn(fragment, message, "move the messages into its operands");
            }
            return Drawn::default();
        }
        let operator = match keyword {
            "alt" => Operator::Alt,
            "opt" => Operator::Opt,
            "loop" => Operator::Loop,
            "break" => Operator::Break,
            "par" => Operator::Par,
            "critical" => Operator::Critical,
            _ => Operator::Group,
        };
        if matches!(keyword, "ignore" | "consider") {
            let message = "this fragment's list of messages is only drawn";
            self.sheet.warn(fragment, message, "name the calls to ignore in a `seqwatch: ignore` comment");
        }
        if operator == Operator::Group {
            let title = if fragment.name() == "finally" { "finally" } else { keyword };
            let items = operands.into_iter().flat_map(|operand| operand.items).collect();
            operands = vec![Operand { label: fragment.label(title), span: fragment.span(), items }];
        }
        (first, vec![Item::Fragment(Fragment { operator, operands })])
    }
}

/// A name such as `Lifeline2`, which a tool gave.
fn is_made_up(name: &str) -> bool {
    matches!(name.trim_end_matches(|c: char| c.is_ascii_digit()), "self" | "Lifeline")
}

fn guard(operand: Element<'_>, is_loop: bool) -> String {
    let Some(guard) = operand.get("guard") else { return String::new() };
    let bound = |feature| guard.get(feature).and_then(Expression::of).map(|bound| bound.text.text).filter(|_| is_loop);
    let condition = Expression::of(guard).filter(|it| it.text.text != "true").map(|it| it.braced()).unwrap_or_default();
    match (bound("minint"), bound("maxint")) {
        (None, None) => condition,
        (least, most) => {
            let most = most.filter(|most| most != "-1").unwrap_or("*".into());
            format!("{}, {most} {condition}", least.unwrap_or("0".into())).trim_end().into()
        }
    }
}

fn reference(fragment: Element<'_>) -> String {
    let Some(target) = fragment.get("refersTo").filter(|_| !fragment.name().contains('(')) else {
        return fragment.name().into();
    };
    let arguments = fragment.all("argument").filter_map(Expression::of).map(|argument| argument.text.text);
    format!("{}({})", target.name(), arguments.collect::<Vec<_>>().join(", "))
}
