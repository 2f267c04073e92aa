//! Picks out what is drawn beneath an asynchronous message, which runs on the thread that receives it.

use syntax::model::sequence::Arrow;

use super::graph::{Lifelines, NodeId, Order};
use super::label::flatten;
use super::reading::{Call, Item, Message};

/// An asynchronous message whose part of the graph is still to be built.
pub(super) struct Detached<'a> {
    pub message: &'a Message,
    pub call: &'a Call,
    pub beneath: Vec<&'a Item>,
    /// The node where it becomes due.
    pub post: NodeId,
    /// The lifelines that are bound there by other means than a call.
    pub bound: Lifelines,
    pub order: Option<Order>,
}

/// Takes those of the `later` items that the receiver, or a lifeline that it calls, sends. The `busy` lifelines are in
/// calls of the sending thread, so what they send stays there.
pub(super) fn beneath<'a>(message: &Message, busy: Lifelines, later: &[&'a Item], taken: &mut [bool]) -> Vec<&'a Item> {
    let busy = busy | message.from.into_iter().collect();
    let mut party = message.to.into_iter().collect::<Lifelines>().without(busy);
    let (mut beneath, mut follows) = (Vec::new(), true);
    for (&item, taken) in later.iter().zip(taken).filter(|(_, taken)| !**taken) {
        let (mut joined, mut all_sent, mut called) = (party, None, Lifelines::NONE);
        for inner in flatten([item]) {
            let Item::Message(message) = inner else { continue };
            all_sent = Some(all_sent.unwrap_or(true) && message.from.is_some_and(|from| joined.has(from)));
            if message.arrow != Arrow::Dashed {
                called |= message.to.into_iter().collect();
                joined = party | called.without(busy);
            }
        }
        *taken = match item {
            Item::Message(_) | Item::Fragment(_) => all_sent == Some(true),
            Item::Note { over, text, .. } if text.text.starts_with("do:") || over.is_empty() => follows,
            Item::Note { over, .. } | Item::Ref { over, .. } => over.iter().all(|&lifeline| party.has(lifeline)),
            Item::Activate(lifeline) | Item::Deactivate(lifeline) => party.has(*lifeline),
        };
        if all_sent.is_some() {
            follows = *taken;
            party = if *taken { joined } else { party.without(called) };
        }
        if *taken {
            beneath.push(item);
        } else if party == Lifelines::NONE {
            break;
        }
    }
    beneath
}
