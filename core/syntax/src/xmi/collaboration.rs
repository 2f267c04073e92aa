//! The order of a UML 1 interaction, whose messages only say which one they follow and which one they are made in.

use hashbrown::{HashMap, HashSet};

use super::element::Element;

pub(super) fn in_order(messages: Vec<Element<'_>>) -> Vec<Element<'_>> {
    let mut nested: HashMap<usize, Vec<_>> = HashMap::new();
    let mut pending = Vec::new();
    for message in after_predecessors(&messages).into_iter().rev() {
        match message.get("activator") {
            Some(activator) => nested.entry(activator.index).or_default().push(message),
            None => pending.push(message),
        }
    }
    let mut ordered = Vec::new();
    while let Some(message) = pending.pop() {
        ordered.push(message);
        pending.extend(nested.remove(&message.index).unwrap_or_default());
    }
    // Activators that go round in a circle leave some over.
    let placed: HashSet<_> = ordered.iter().map(|message| message.index).collect();
    ordered.extend(messages.into_iter().filter(|message| !placed.contains(&message.index)));
    ordered
}

/// The messages as written, except that each waits for its predecessors.
fn after_predecessors<'x>(messages: &[Element<'x>]) -> Vec<Element<'x>> {
    let mut unseen: HashSet<_> = messages.iter().map(|message| message.index).collect();
    let mut pending: Vec<_> = messages.iter().rev().map(|&message| (message, false)).collect();
    let mut ordered = Vec::new();
    while let Some((message, is_ready)) = pending.pop() {
        if is_ready {
            ordered.push(message);
        } else if unseen.remove(&message.index) {
            pending.push((message, true));
            pending.extend(message.all("predecessor").map(|predecessor| (predecessor, false)));
        }
    }
    ordered
}
