//! Whether a call fits an arrow: by sender, receiver, name and overload, given the bindings so far.

use std::cell::OnceCell;

use base::event::{Call, Object, Sender};
use base::host::{Answer, Question};
use base::types::TypeId;
use compile::sequence::graph::{DiagramId, LifelineId, Lifelines, Message, MessageId, Origin, Polarity};
use ocl::Value;

use super::alternative::{Alternative, InstanceId};
use super::matcher::Matcher;
use crate::frame::{CallNumber, Frame};
use crate::link::sequence::Dispatch;

/// A call that is starting.
pub(super) struct Seen<'a> {
    pub call: &'a Call<'a>,
    /// The calls that are open around it.
    pub outer: &'a [Frame],
    /// Those that were open when its task was handed on.
    pub inherited: &'a [Frame],
    /// It has been offered to the asynchronous messages that are due, and is none of them.
    pub is_unawaited: bool,
    number: CallNumber,
    pub dispatch: &'a Dispatch,
    sender: OnceCell<Sender>,
}

impl<'a> Seen<'a> {
    pub fn new(call: &'a Call<'a>, number: CallNumber, outer: &'a [Frame], dispatch: &'a Dispatch) -> Self {
        Self { call, outer, inherited: &[], is_unawaited: false, number, dispatch, sender: OnceCell::new() }
    }

    pub fn number(&self) -> CallNumber {
        self.number
    }

    /// Whether a proxy has only handed it to a task, as Spring does with an `@Async` method.
    pub fn is_put_off(&self) -> bool {
        self.call.chained && self.call.receiver.is_some() && self.dispatch.is_opaque
    }

    /// Whether it may yet turn out to be an asynchronous message of the diagram, which no `neg` forbids.
    fn may_be_awaited(&self, diagram: DiagramId) -> bool {
        !self.is_unawaited && self.dispatch.concerns.iter().any(|it| it.diagram == diagram && !it.awaited.is_empty())
    }

    /// Whether the call with this number is around it, or handed its task on.
    pub fn is_beneath(&self, number: CallNumber) -> bool {
        self.outer.binary_search_by_key(&number, |it| it.number).is_ok()
            || self.inherited.iter().any(|it| it.number == number)
    }

    /// Whether the arrow has the call's name and overload, and its receiver's type.
    pub fn selects(&self, message: MessageId) -> bool {
        self.dispatch.messages.binary_search(&message).is_ok()
    }
}

/// A fit, with the object that it binds the sender to.
pub(super) struct Fit(pub Option<Object>);

impl Matcher<'_, '_> {
    pub fn fits(
        &mut self,
        alt: &Alternative,
        instance: InstanceId,
        id: MessageId,
        seen: &Seen<'_>,
        is_due: bool,
    ) -> Option<Fit> {
        let message = &self.specs.messages[id];
        let is_forbidden = !matches!(message.polarity, Polarity::Expected(_));
        if !self.fits_receiver(alt, instance, message, seen, is_due)
            || (message.follows_tasks && seen.may_be_awaited(message.diagram))
        {
            return None;
        }
        let fit = match message.origin {
            Origin::Anyone => Fit(None),
            Origin::Indirect(_) if is_forbidden && !message.follows_tasks && seen.is_put_off() => return None,

            Origin::Direct(sender) => self.fits_directly(alt, instance, message, sender, seen)?,
            Origin::Indirect(sender) => self.fits_indirectly(alt, instance, message, sender, seen)?,
        };
        let is_self = message.from == Some(message.to);
        let is_distinct = |sender: Object| {
            message.from.is_some_and(|from| self.may_bind(alt, instance, (message, from), sender, seen, is_due))
                && seen.call.receiver.is_none_or(|receiver| {
                    (receiver.id == sender.id) == is_self || (is_due && !is_self && message.is_template)
                })
        };
        fit.0.is_none_or(is_distinct).then_some(fit)
    }

    /// Whether a message may give the object to a lifeline at one of its ends. One that another lifeline has is
    /// shared only for an arrow that is due, so that sharing never makes a violation of a call that would be ignored.
    fn may_bind(
        &self,
        alt: &Alternative,
        instance: InstanceId,
        (message, lifeline): (&Message, LifelineId),
        object: Object,
        seen: &Seen<'_>,
        is_due: bool,
    ) -> bool {
        self.holders(alt, instance, object.id).next().is_none()
            || (is_due
                && matches!(message.polarity, Polarity::Expected(_))
                && self.rivals(alt, instance, lifeline, object.id).next().is_none()
                && !seen.is_passed_on(self.step.linkage))
    }

    pub fn fits_receiver(
        &self,
        alt: &Alternative,
        instance: InstanceId,
        message: &Message,
        seen: &Seen<'_>,
        is_due: bool,
    ) -> bool {
        match (seen.call.receiver, &alt.slots(instance)[message.to]) {
            (None, bound) if message.creates => !seen.call.chained && (is_due || *bound == Value::Null),
            (None, _) => !seen.call.chained,
            (Some(receiver), Value::Object(bound)) => {
                receiver.id == bound.id
                    || (is_due && message.rebinds && self.holders(alt, instance, receiver.id).next().is_none())
            }
            (Some(receiver), Value::Null) => {
                message.binds.has(message.to)
                    && self.may_bind(alt, instance, (message, message.to), receiver, seen, is_due)
            }
            (Some(receiver), Value::Unknown) => {
                is_due && alt.status.has_skipped && self.holders(alt, instance, receiver.id).next().is_none()
            }
            _ => false,
        }
    }

    fn fits_directly(
        &mut self,
        alt: &Alternative,
        instance: InstanceId,
        message: &Message,
        lifeline: LifelineId,
        seen: &Seen<'_>,
    ) -> Option<Fit> {
        let linkage = self.step.linkage;
        let name = self.specs.diagrams[message.diagram].lifelines[lifeline].ty?;
        let bound = alt.slots(instance)[lifeline].as_object();
        // A call on the class, or a constructor whose object does not exist yet.
        let unbound_call = || alt.open.iter().rfind(|call| self.is_on(alt, call, instance, Lifelines::of(lifeline)));
        let class = if bound.is_none() { unbound_call().map(|call| call.ty) } else { None };
        if bound.is_none() && class.is_none() && (message.is_nested || !message.binds.has(lifeline)) {
            return None;
        }
        let runs_code_of = |ty: TypeId, code: TypeId| linkage.is_subtype(ty, code);
        let sender = self.sender(seen);
        let code = sender.ty()?;
        // The body of a lambda runs as code of the class that wrote it.
        let is_in_lambda = |lambda: Object| {
            linkage.types.has_body_of(code, lambda.ty)
                && seen.outer.last().is_some_and(|call| call.receiver == Some(lambda))
        };
        if bound.is_some_and(is_in_lambda) {
            return Some(Fit(None));
        }
        match (self.enclosing_sender(message, lifeline, code).map_or(sender, Sender::Type), bound, class) {
            (Sender::Object(sender), Some(bound), _) => (sender.id == bound.id).then_some(Fit(None)),
            (Sender::Type(code), Some(bound), _) => runs_code_of(bound.ty, code).then_some(Fit(None)),
            (Sender::Object(sender), _, _) => {
                linkage.types.covers(name, sender.ty).then(|| Fit(Some(sender).filter(|_| class.is_none())))
            }
            (Sender::Type(code), _, Some(class)) => {
                (runs_code_of(class, code) || linkage.types.covers(name, code)).then_some(Fit(None))
            }
            (Sender::Type(code), _, _) => {
                let owner = seen.outer.last().and_then(|frame| frame.receiver);
                let owner = owner.filter(|owner| linkage.types.covers(name, owner.ty) && runs_code_of(owner.ty, code));
                (owner.is_some() || linkage.types.covers(name, code)).then_some(Fit(owner))
            }
            _ => None,
        }
    }

    /// What a `neg` forbids a class, it forbids the classes inside it too, but for those with a lifeline of their own.
    fn enclosing_sender(&self, message: &Message, lifeline: LifelineId, code: TypeId) -> Option<TypeId> {
        if matches!(message.polarity, Polarity::Expected(_)) {
            return None;
        }
        let (linkage, lifelines) = (self.step.linkage, &self.specs.diagrams[message.diagram].lifelines);
        let is_on = |at: LifelineId, ty| lifelines[at].ty.is_some_and(|name| linkage.types.covers(name, ty));
        let mut outwards = std::iter::once(code).chain(linkage.types.ty(code).enclosing.iter().copied());
        let drawn = outwards.find(|&ty| (0..lifelines.len()).any(|at| is_on(at, ty)))?;
        (drawn != code && is_on(lifeline, drawn)).then_some(drawn)
    }

    fn fits_indirectly(
        &self,
        alt: &Alternative,
        instance: InstanceId,
        message: &Message,
        lifeline: LifelineId,
        seen: &Seen<'_>,
    ) -> Option<Fit> {
        if alt.open.iter().any(|call| self.is_on(alt, call, instance, Lifelines::of(lifeline))) {
            return Some(Fit(None));
        }
        let name = self.specs.diagrams[message.diagram].lifelines[lifeline].ty.filter(|_| !message.is_nested)?;
        let inherited = if message.follows_tasks || self.round.is_foreign { seen.inherited } else { &[] };
        let mut frames = inherited.iter().chain(seen.outer).rev();
        match alt.slots(instance)[lifeline].as_object() {
            Some(bound) => frames.any(|frame| frame.receiver == Some(bound)).then_some(Fit(None)),
            None if message.binds.has(lifeline) => {
                let ty = |frame: &Frame| frame.receiver.map_or(frame.method.owner, |receiver| receiver.ty);
                let is_other = |frame: &Frame| frame.receiver.is_none() || frame.receiver != seen.call.receiver;
                let is_self = lifeline == message.to;
                let found = frames
                    .find(|frame| self.step.linkage.types.covers(name, ty(frame)) && (is_self || is_other(frame)));
                found.map(|frame| Fit(frame.receiver))
            }
            None => None,
        }
    }

    /// Who made the call. Where the host cannot say, it is the innermost open call.
    pub fn sender(&mut self, seen: &Seen<'_>) -> Sender {
        *seen.sender.get_or_init(|| {
            let innermost = seen.outer.last();
            let innermost =
                innermost.map(|frame| frame.receiver.map_or(Sender::Type(frame.method.owner), Sender::Object));
            match seen.call.sender {
                Sender::Unknown => match self.step.host.ask(&Question::Caller) {
                    Answer::Type(code) => Sender::Type(code),
                    Answer::NotRecorded => innermost.unwrap_or_default(),
                    _ => Sender::Unknown,
                },
                known => known,
            }
        })
    }
}
