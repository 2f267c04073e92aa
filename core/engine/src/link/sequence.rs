//! Joins diagrams to declared types: which methods are which arrows, and what the host must watch.

use std::ops::Range;

use base::diagnostic::Diagnostic;
use base::event::Datum;
use base::names::{NameId, SpecId};
use base::plan::{CallSites, Plan, Reach};
use base::platform::Builtin;
use base::problems::{Problem, Problems};
use base::source::Text;
use base::types::{self, MethodId, MethodKind, TypeId};
use compile::sequence::graph::{DiagramId, Lifeline, LifelineId, Message, MessageId, NodeId, Origin, Sites, Start};
use compile::term::Term;
use compile::{Compiled, Signature};

use crate::link::{Linkage, Watch};

/// What to do at a call of one method on one type of receiver.
#[derive(Debug, Default)]
pub(crate) struct Dispatch {
    /// The arrows that it can be, in order.
    pub(crate) messages: Vec<MessageId>,
    /// The lifelines on which an `ignore` names it.
    pub(crate) ignored: Vec<(DiagramId, LifelineId)>,
    pub(crate) concerns: Vec<Concern>,
    /// A mock answers it, or an excluded class.
    pub(crate) is_opaque: bool,
}

/// A diagram whose scenarios a call may matter to.
#[derive(Debug)]
pub(crate) struct Concern {
    pub diagram: DiagramId,
    /// It can be an arrow of the diagram, or of one that it uses.
    pub is_drawn: bool,
    pub may_be_first: bool,
    /// The asynchronous messages that it can be.
    pub awaited: Vec<MessageId>,
    /// It counts as a check of a standing prohibition.
    pub is_check: bool,
}

impl Dispatch {
    pub fn is_empty(&self) -> bool {
        self.concerns.is_empty()
    }

    pub fn messages(&self) -> &[MessageId] {
        &self.messages
    }

    /// Whether the spec is a diagram that cares about the call, but has no arrow with its name.
    pub fn is_only_any_call(&self, spec: SpecId, program: &Compiled) -> bool {
        let specs = &program.sequences;
        let mut arrows = self.messages.iter().map(|&id| &specs.messages[id]);
        let mut diagrams = self.concerns.iter().map(|concern| &specs.diagrams[concern.diagram]);
        diagrams.find(|diagram| diagram.spec == spec).is_some_and(|diagram| {
            arrows.all(|arrow| arrow.signature.name().is_none() || !diagram.uses.contains(&arrow.diagram))
        })
    }
}

/// The stale arrows of the diagrams that are about the program. Those about a library wait for [`link`], since a run may
/// have a class of that name by chance.
pub(crate) fn stale_arrows(program: &Compiled) -> Problems {
    let own = program.sequences.diagrams.iter().filter(|it| it.origin == types::Origin::Program);
    own.flat_map(|diagram| diagram.stale.iter().map(|missing| Problem::Stale(diagram.spec, missing.clone()))).collect()
}

/// Checks the specs that name a newly declared type against its members.
pub(crate) fn link(linkage: &Linkage, ty: TypeId, problems: &mut Problems) {
    let (program, named) = (linkage.compiled(), &linkage.types.ty(ty).named);
    let specs = &program.sequences;
    for id in linkage.by_name.unread.of(named) {
        for (_, name) in specs.diagrams[id].unread.iter().filter(|(class, _)| named.contains(class)) {
            warn_of_unread(linkage, ty, name, problems);
        }
    }
    for id in linkage.by_name.mentions.of(named) {
        let diagram = &specs.diagrams[id];
        // The platform's classes are declared in every run, also in one that is about something else.
        if linkage.types.decl(ty).origin != types::Origin::Platform || diagram.origin == types::Origin::Platform {
            diagram.stale.iter().for_each(|missing| problems.push(Problem::Stale(diagram.spec, missing.clone())));
        }
        for (lifeline, signature) in specs.signatures(diagram) {
            let name = specs.type_of(id, lifeline).filter(|name| named.contains(name));
            if let Some(name) = name.filter(|&name| !program.names.get(name).is_pattern()) {
                let problem =
                    signature.missing(&linkage.types, ty).or_else(|| inherited_static(linkage, ty, name, signature));
                problem.into_iter().for_each(|problem| problems.push(Problem::Refusal(diagram.spec, problem)));
            }
        }
        specs
            .expressions(id)
            .into_iter()
            .for_each(|expression| problems.extend(expression.check(&linkage.resolver, &[])));
        specs.blocks(id).for_each(|block| problems.extend(block.check(&linkage.resolver, &[])));
    }
}

/// A class that a loader of the program's own finds was not at hand when the diagram was read.
fn warn_of_unread(linkage: &Linkage, ty: TypeId, name: &Text, problems: &mut Problems) {
    let is_own = |id: MethodId| !linkage.types.is(id.owner, Builtin::Object);
    if linkage.types.methods(ty).any(|(id, method)| method.name == name.text && is_own(id)) {
        let (class, name, span) = (linkage.types.type_label(ty), name.as_str(), name.span);
        let message = format!("`{name}` is not checked, as `{class}` was not at hand when the diagram was read");
        let help = format!("give the class's folder or jar with `--classpath`, or write `{name}(..)`");
        problems.push(Problem::Advice(Diagnostic::unchecked(span, message).with_help(help)));
    }
}

/// A static call goes to the type that declares the method, so a subtype's lifeline would never get it.
fn inherited_static(linkage: &Linkage, ty: TypeId, name: NameId, signature: &Signature) -> Option<Diagnostic> {
    let mut selected = linkage
        .types
        .methods(ty)
        .filter(|&(id, _)| signature.name().is_some() && signature.selects(&linkage.types, ty, id));
    let (first, _) = selected.next().filter(|(id, method)| method.kind == MethodKind::Static && id.owner != ty)?;
    let (written, owner) = (&linkage.compiled().names.get(name).text, linkage.types.type_label(first.owner));
    selected.all(|(_, method)| method.kind == MethodKind::Static).then(|| {
        Diagnostic::error(
            signature.span(),
            format!("`{signature}` is a static method of `{owner}`, not of `{written}`"),
        )
        .with_help(format!("draw the call to a lifeline of `{owner}`"))
    })
}

pub(crate) fn reach(program: &Compiled, reach: &mut Reach) {
    for message in &program.sequences.messages {
        match message.sites {
            Sites::None => {}
            Sites::ThroughInterfaces if message.signature.has_only_annotations() => {}
            Sites::ThroughInterfaces => message.signature.add_to(&mut reach.through_interfaces),
            Sites::Everywhere => message.signature.add_to(&mut reach.everywhere),
        }
    }
}

/// Adds to a type's plan what the dispatches do not say.
pub(crate) fn plan(linkage: &Linkage, ty: TypeId, plan: &mut Plan) {
    plan.sends.add(&sends(linkage, ty, |_| true));
}

/// The calls that the chosen specs, and the diagrams that they use, draw from a type, unless they are watched anyway.
pub(crate) fn sends(linkage: &Linkage, ty: TypeId, is_chosen: impl Fn(SpecId) -> bool) -> CallSites {
    let (specs, mut sends) = (&linkage.compiled().sequences, CallSites::default());
    let near = linkage.by_name.lifelines.of(&linkage.types.ty(ty).covered_by).into_iter().map(|id| &specs.diagrams[id]);
    let chosen = near.filter(|diagram| is_chosen(diagram.spec));
    for message in chosen.flat_map(|diagram| specs.used_messages(diagram)) {
        if let Some(sender) = message.sender().filter(|_| message.sites == Sites::None)
            && specs.type_of(message.diagram, sender).is_some_and(|name| linkage.types.covers(name, ty))
        {
            message.signature.add_to(&mut sends);
        }
    }
    sends
}

/// Adds the values that it needs to `watch`, and the specs that have work at the call to `concerned`.
pub(crate) fn dispatch(
    linkage: &Linkage,
    ty: TypeId,
    method: MethodId,
    watch: &mut Watch,
    concerned: &mut Vec<SpecId>,
) -> Dispatch {
    let (specs, declared, mut dispatch) =
        (&linkage.compiled().sequences, linkage.types.method(method), Dispatch::default());
    dispatch.is_opaque = linkage.is_opaque(ty, method);
    let is_on = |diagram, lifeline| specs.type_of(diagram, lifeline).is_some_and(|name| linkage.types.covers(name, ty));
    let near = linkage.by_name.lifelines.of(&linkage.types.ty(ty).covered_by);
    for id in near.iter().flat_map(|&diagram| specs.diagrams[diagram].messages.clone()) {
        let message = &specs.messages[id];
        let is_made = || message.made.is_none_or(|made| linkage.types.covers(made, ty));
        if is_on(message.diagram, message.to) && is_made() && message.signature.selects(&linkage.types, ty, method) {
            dispatch.messages.push(id);
            if specs.diagrams[message.diagram].first.contains(&id) {
                message.literals.iter().for_each(|&(at, _)| watch.want_argument(at));
            }
            let checked = message.arguments.iter().enumerate().filter(|(_, check)| !matches!(check, Term::Any));
            checked.for_each(|(at, _)| watch.want_argument(at));
            if message.wants_result {
                watch.want_result();
            }
        }
    }
    dispatch.messages.sort_unstable();
    for id in near {
        let diagram = &specs.diagrams[id];
        for ignored in diagram.ignored.iter().filter(|ignored| ignored.signature.selects(&linkage.types, ty, method)) {
            let receivers = (0..diagram.lifelines.len()).filter(|&to| ignored.receivers.has(to) && is_on(id, to));
            dispatch.ignored.extend(receivers.map(|to| (id, to)));
        }
        let used = diagram.uses.iter().flat_map(|&used| specs.diagrams[used].messages.clone());
        let mut selected = Vec::from_iter(used.filter(|id| dispatch.messages.binary_search(id).is_ok()));
        selected.sort_unstable();
        let is_awaited = |&id: &MessageId| {
            let message = &specs.messages[id];
            message.node == message.part && message.part != specs.diagrams[message.diagram].nodes.start
        };
        let sends = |message: &Message| {
            declared.is_nameable()
                && !message.is_nested
                && message.sender().is_some_and(|from| is_on(message.diagram, from))
        };
        let is_check = diagram.start == Start::Standing
            && declared.kind != MethodKind::Constructor
            && diagram.first.iter().any(|&first| {
                let message = &specs.messages[first];
                (sends(message) && !dispatch.is_opaque) || (message.sender().is_none() && selected.contains(&first))
            });
        // Without a drawn call on its sender, an indirect message needs to know of any.
        let may_send =
            specs.used_messages(diagram).any(|message| matches!(message.origin, Origin::Indirect(_)) && sends(message));
        let is_drawn = !selected.is_empty();
        if is_drawn || is_check || may_send {
            let may_be_first = selected.iter().any(|id| diagram.first.contains(id));
            let awaited = selected.into_iter().filter(is_awaited).collect();
            dispatch.concerns.push(Concern { diagram: id, is_drawn, may_be_first, awaited, is_check });
            concerned.push(diagram.spec);
        }
    }
    dispatch
}

/// Whether all that some nodes send to a lifeline are static calls.
pub(crate) fn is_class(linkage: &Linkage, diagram: DiagramId, lifeline: LifelineId, nodes: &Range<NodeId>) -> bool {
    let specs = &linkage.compiled().sequences;
    let Some(ty) = specs.type_of(diagram, lifeline).and_then(|name| linkage.types.bound(name)) else { return false };
    let messages = specs.messages[specs.diagrams[diagram].messages.clone()].iter();
    let mut received = messages.filter(|message| message.to == lifeline && nodes.contains(&message.node)).peekable();
    let is_static = |message: &Message| {
        let signature = &message.signature;
        let mut named = linkage.types.methods(ty).filter(|(_, method)| {
            signature.name() == Some(&method.name) || (signature.is_pattern() && signature.methods().names(method))
        });
        named.all(|(_, method)| method.kind == MethodKind::Static)
    };
    received.peek().is_some() && received.all(is_static)
}

/// The diagram of this name, if it can be armed with these arguments.
pub(crate) fn armable(linkage: &Linkage, name: &str, arguments: &[Datum]) -> Result<DiagramId, String> {
    let program = linkage.compiled();
    let id = program.armable(name, arguments.len())?;
    let diagram = &program.sequences.diagrams[id];
    for (&slot, argument) in diagram.parameters.iter().chain(&diagram.positions).zip(arguments) {
        let Some(Lifeline { role, ty: Some(ty) }) = diagram.lifelines.get(slot) else { continue };
        if !matches!(argument, Datum::Object(object) if linkage.types.covers(*ty, object.ty)) {
            return Err(format!("`{role}` of `{name}` must be an object of type {}", program.names.get(*ty).text));
        }
    }
    Ok(id)
}
