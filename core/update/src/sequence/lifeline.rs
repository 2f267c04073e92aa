//! Gives a lifeline the new name of its class, and an arrow another lifeline.

use std::collections::{BTreeMap, BTreeSet};

use base::names::simple_name;
use base::source::{Span, Text};
use base::types::MethodKind;
use compile::sequence::script::Sense;
use syntax::model::sequence::LifelineId;

use super::evidence::Scene;
use super::plot::{ArrowId, Plot};
use super::{Offer, block};
use crate::document::{Document, MACRO, Refusal, XMI, occurrences, part, statement};
use crate::likeness::likeness;
use crate::patient::{Patient, Step};
use crate::run::{Call, ClassId, Run};

const DECLARATIONS: [&str; 8] =
    ["participant", "boundary", "control", "entity", "database", "collections", "queue", "create"];
const MENTIONS: [&str; 8] = ["activate", "deactivate", "destroy", "note", "hnote", "rnote", "ref", "link"];

/// Whether the lifeline is named like a class that the project does not have.
pub(super) fn is_gone(plot: &Plot<'_>, id: LifelineId, patient: &Patient<'_>) -> bool {
    let part = &plot.parts[id];
    let is_class_name = |name: &str| name.starts_with(char::is_uppercase) && !name.contains(['*', '@']);
    let name = part.ty.as_ref().map(|ty| simple_name(ty.as_str())).filter(|name| is_class_name(name));
    part.class.is_none() && name.is_some_and(|name| !patient.workshop.may_have(name))
}

/// The class to name a lifeline after for a call: one that has a lifeline already, if there is one.
pub(super) fn class_for(plot: &Plot<'_>, call: &Call, run: &Run) -> Option<ClassId> {
    let is_drawn = |&class: &ClassId| plot.parts.iter().any(|part| part.class.as_deref() == Some(run.name(class)));
    let drawn = run.classes[call.receiver].ancestors.iter().copied().find(is_drawn);
    drawn.or(run.namesakes(call).first().copied())
}

/// The classes that got the lifeline's calls in their places, with more to go on than one common name of a method.
pub(super) fn rename(plot: &Plot<'_>, id: LifelineId, patient: &Patient<'_>) -> Offer {
    let (run, old) = (patient.run, plot.class(Some(id)).map(simple_name).unwrap_or_default());
    let received = Vec::from_iter(plot.calls().filter(|&it| plot.arrows[it].to == Some(id) && !plot.is_forbidden(it)));
    // By class, how well each arrow fits one of its calls, and how unlikely it is as a name for a lifeline.
    // And the classes whose objects got those calls.
    let mut receivers = BTreeMap::<ClassId, BTreeSet<ClassId>>::new();
    let mut classes = BTreeMap::<ClassId, (Vec<u32>, usize)>::new();
    for (at, &arrow) in received.iter().enumerate() {
        let (scene, name) = (Scene::of(plot, arrow, run), &plot.arrows[arrow].line.name);
        let below = Vec::from_iter(
            plot.calls().filter(|&it| plot.caller(it) == Some(arrow) || plot.arrows[it].within == Some(arrow)),
        );
        let is_below = |call: &&Call| below.iter().any(|&it| run.method(call).name == plot.arrows[it].line.name);
        for &call in &scene.calls {
            let method = run.method(call);
            let is_placed = || match &scene.executions {
                Some(_) => scene.is_direct(call),
                None => run.beneath([call]).iter().any(is_below),
            };
            let fit = match method.kind {
                MethodKind::Constructor if name == "new" || name == old => {
                    u32::from(scene.executions.is_some() && is_placed())
                }
                _ if method.name == *name => 2 + 2 * u32::from(is_placed()),
                _ => u32::from(likeness(name, &method.name) == 2 && is_placed()),
            };
            for (rank, class) in run.namesakes(call).into_iter().enumerate().filter(|_| fit > 0) {
                let (fits, least) = classes.entry(class).or_insert((vec![0; received.len()], rank));
                (fits[at], *least) = (fits[at].max(fit), rank.min(*least));
                receivers.entry(class).or_default().insert(call.receiver);
            }
        }
    }
    let mut steps = Vec::new();
    for (class, (fits, rank)) in classes {
        let (new, total) = (simple_name(run.name(class)), fits.iter().sum::<u32>());
        let is_drawn = plot.parts.iter().any(|part| part.class.as_deref().is_some_and(|it| it == run.name(class)));
        let is_placed = fits.contains(&4) && 2 * total >= 4 * fits.len() as u32;
        let is_alone = receivers.values().all(|all| all.is_subset(&receivers[&class]));
        let is_likely =
            is_placed || likeness(old, new) > u32::from(total < 2) || (is_alone && total >= 2 * fits.len() as u32);
        // `Command` is no other name for `UndoCommand`, but what that would be one of.
        let is_general = receivers[&class].len() > 1 && (old.ends_with(new) || likeness(old, new) == 0);
        let is_sure =
            !fits.contains(&0) && ((is_placed && is_alone && likeness(old, new) > 0) || likeness(old, new) == 2);
        // Where several classes take turns, as commands do, any would fit. So it must also do what the lifeline does.
        let is_told_apart = is_alone || likeness(old, new) == 2 || acts_like(plot, id, &receivers[&class], run);
        if !is_drawn && is_likely && !is_general && is_told_apart {
            let mut document = Document::new(plot.files);
            retitle(plot, id, new, &mut document)?;
            let cost = 8 * (4 * fits.len() as u32 - total) + 2 * (2 - likeness(old, new)) + rank as u32;
            steps.push(Step {
                is_sure,
                ..patient.step(document, format!("rename the class `{old}` to `{new}`"), cost)?
            });
        }
    }
    let is_error = received.iter().any(|&it| plot.arrows[it].line.sense != Sense::Other)
        && plot.parts.iter().any(|it| it.class.is_some());
    if steps.is_empty() && is_error { Err("there is no such class, and no other got its calls") } else { Ok(steps) }
}

/// Whether one of the classes makes a call much like one that the lifeline sends.
fn acts_like(plot: &Plot<'_>, id: LifelineId, classes: &BTreeSet<ClassId>, run: &Run) -> bool {
    let sent = Vec::from_iter(
        plot.calls().map(|it| &plot.arrows[it]).filter(|it| it.from == Some(id) && it.line.name != "new"),
    );
    let mut own = run.all().filter(|call| classes.iter().any(|&class| run.is_sent_by(call, class)));
    own.any(|call| sent.iter().any(|arrow| likeness(&arrow.line.name, &run.method(call).name) == 2))
}

/// Whether arrows call the lifeline by the name of its class, with no other head.
fn is_own_alias(plot: &Plot<'_>, id: LifelineId, document: &Document<'_>) -> bool {
    let drawn = &plot.parts[id].drawn;
    let line = plot.files.slice(document.lines(drawn.head.span));
    drawn.head.text == drawn.alias && !(DECLARATIONS.contains(&&*block::keyword(line)) && line.contains(" as "))
}

/// The lines that name the lifeline outside of arrows, each up to its text.
fn mentions(plot: &Plot<'_>, lines: impl IntoIterator<Item = Span>) -> Vec<Span> {
    let up_to_text = |line: Span| {
        let (text, keyword) = (plot.files.slice(line), block::keyword(plot.files.slice(line)));
        let is_arrow =
            plot.arrows.iter().any(|it| it.span.file == line.file && line.range().contains(&(it.span.start as usize)));
        let end = text.find(':').filter(|_| MENTIONS.contains(&&*keyword)).unwrap_or(text.len());
        (!is_arrow && DECLARATIONS.iter().chain(&MENTIONS).any(|it| *it == keyword)).then(|| part(line, 0..end))
    };
    lines.into_iter().filter_map(up_to_text).collect()
}

fn retitle(plot: &Plot<'_>, id: LifelineId, new: &str, document: &mut Document<'_>) -> Result<(), Refusal> {
    let (drawn, old) =
        (&plot.parts[id].drawn, plot.parts[id].ty.as_ref().map(|ty| simple_name(ty.as_str())).ok_or(MACRO)?);
    let head = document.lines(drawn.head.span);
    if document.is_xmi(head.file) {
        return Err(XMI);
    }
    let text = plot.files.slice(head);
    if is_own_alias(plot, id, document) {
        for arrow in (0..plot.arrows.len()).filter(|&it| [plot.arrows[it].from, plot.arrows[it].to].contains(&Some(id)))
        {
            document.replace_words(block::ends(plot, arrow, document)?, old, new);
        }
        for line in mentions(plot, block::all_lines(plot, document).into_iter().chain([head])) {
            document.replace_words(line, old, new);
        }
    } else {
        // In Mermaid the head follows the alias, and in PlantUML it is the part in quotes.
        let found = occurrences(text, old);
        let is_quoted = |&at: &usize| text[..at].matches('"').count() % 2 == 1;
        let is_exact = |&at: &usize| drawn.head.span.range().contains(&(head.start as usize + at));
        let at = found.iter().copied().find(is_quoted).or(found.iter().copied().rfind(is_exact));
        let at = at.filter(|_| DECLARATIONS.contains(&&*block::keyword(text)) || text.contains('-')).ok_or(MACRO)?;
        document.replace(part(head, at..at + old.len()), new);
    }
    for arrow in (0..plot.arrows.len()).filter(|&it| plot.arrows[it].to == Some(id)) {
        let label = plot.arrows[arrow].line.label.iter().flat_map(|label| label.qualifier.iter().chain([&label.name]));
        for word in label.filter(|word| word.text == old).cloned().collect::<Vec<Text>>() {
            document.replace(block::word_in_label(plot, arrow, &word, document)?, new);
        }
    }
    let is_import = |it: &&Text| ["import", "params"].iter().any(|word| it.text.trim().starts_with(word));
    plot.diagram.directives.iter().filter(is_import).for_each(|it| document.replace_words(it.span, old, new));
    Ok(())
}

/// Sends a call to the class with this qualified name.
pub(super) fn retarget(plot: &Plot<'_>, id: ArrowId, class: &str, document: &mut Document<'_>) -> Result<(), Refusal> {
    let (to, own) = (plot.arrows[id].to.ok_or(MACRO)?, Vec::from_iter([id].into_iter().chain(plot.beneath(id))));
    let touches = |it: &ArrowId| [plot.arrows[*it].from, plot.arrows[*it].to].contains(&Some(to));
    let is_only_use =
        (0..plot.arrows.len()).filter(touches).all(|it| own.contains(&it)) && plot.arrows[id].from != Some(to);
    let new = match plot.parts.iter().find(|part| part.class.as_deref() == Some(class)) {
        Some(part) => part.drawn.alias.clone(),
        None if is_only_use => return retitle(plot, to, simple_name(class), document),
        None => declare(plot, to, simple_name(class), document)?,
    };
    let old = &plot.parts[to].drawn.alias;
    for arrow in own.iter().copied().filter(touches) {
        let ends = block::ends(plot, arrow, document)?;
        let found = occurrences(plot.files.slice(ends), old);
        // Of a call on oneself only the head moves, and of its return only the tail.
        let is_outer = plot.arrows[id].from == Some(to)
            && (arrow == id || (!plot.arrows[arrow].is_solid() && plot.arrows[arrow].within == Some(id)));
        let moved = if is_outer { Vec::from_iter(found.get(usize::from(arrow == id)).copied()) } else { found };
        moved.into_iter().for_each(|at| document.replace(part(ends, at..at + old.len()), &new));
    }
    let lines = block::of_call(plot, id, document)?;
    let inside = block::all_lines(plot, document).into_iter().filter(|it| lines.range().contains(&(it.start as usize)));
    mentions(plot, inside).into_iter().for_each(|line| document.replace_words(line, old, &new));
    if let Some(qualifier) = plot.arrows[id].line.label.as_ref().and_then(|label| label.qualifier.as_ref()) {
        document.replace(block::word_in_label(plot, id, qualifier, document)?, &new);
    }
    Ok(())
}

/// Adds a lifeline in the style of another, and gives its alias.
fn declare(plot: &Plot<'_>, like: LifelineId, class: &str, document: &mut Document<'_>) -> Result<String, Refusal> {
    let (model, head) = (&plot.parts[like].drawn, document.lines(plot.parts[like].drawn.head.span));
    let text = statement(plot.files.slice(head));
    if !DECLARATIONS[..7].contains(&&*block::keyword(text)) {
        return Ok(class.into());
    }
    if is_own_alias(plot, like, document) {
        document.add_line(head, &format!("participant {class}"));
        return Ok(class.into());
    }
    let small = String::from_iter(class.chars().take(1).flat_map(char::to_lowercase).chain(class.chars().skip(1)));
    let stem = if model.alias.starts_with(char::is_uppercase) { class } else { &small };
    let mut names = (1..).map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}{number}") });
    let alias = names.find(|name| plot.parts.iter().all(|part| part.drawn.alias != *name)).unwrap_or_default();
    let shown = match model.head.text.trim().split_once(':') {
        Some(_) => format!(":{class}"),
        None => class.into(),
    };
    let is_head_first = text.find('"').is_some_and(|quote| text.find(" as ").is_none_or(|it| quote < it));
    let line = match text.contains('"') {
        true if is_head_first => format!("participant \"{shown}\" as {alias}"),
        true => format!("participant {alias} as \"{shown}\""),
        false if text.split_whitespace().nth(1) == Some(&model.alias) => format!("participant {alias} as {shown}"),
        false => format!("participant {shown} as {alias}"),
    };
    document.add_line(head, &line);
    Ok(alias)
}
