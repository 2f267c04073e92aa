//! Draws the changes of an enum field as a machine with `state-is`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use seqwatch_core::ObjectId;

use super::Format;
use super::flags::{Flag, Flags};

/// From a state, or from the object's creation, to a state.
type Change = (Option<String>, String);

#[derive(Default)]
pub struct Changes {
    /// By field, each change with the methods that made it.
    by_field: BTreeMap<String, BTreeMap<Change, BTreeSet<String>>>,
    /// By trace and object, the last constant of each field.
    last: HashMap<(usize, ObjectId), BTreeMap<String, String>>,
}

impl Changes {
    /// Takes an object's flags. `method` is the one that has just ended, if one has.
    pub fn note(&mut self, object: (usize, ObjectId), flags: &Flags, method: Option<&str>) {
        for (field, flag) in flags.iter().filter(|(_, flag)| matches!(flag, Flag::Constant(_))) {
            let state = flag.word(field);
            let before = self.last.entry(object).or_default().insert(field.clone(), state.clone());
            if before.as_ref() != Some(&state) {
                let methods = self.by_field.entry(field.clone()).or_default().entry((before, state)).or_default();
                methods.extend(method.map(String::from));
            }
        }
    }

    pub fn forget(&mut self, object: (usize, ObjectId)) {
        self.last.remove(&object);
    }

    /// The directive and the arrows for the field with the most changes, if one has changed.
    pub fn lines(&self, format: Format) -> Option<Vec<String>> {
        let count = |changes: &BTreeMap<Change, _>| changes.keys().filter(|(from, _)| from.is_some()).count();
        let (field, changes) = self.by_field.iter().filter(|it| count(it.1) > 0).max_by_key(|it| count(it.1))?;
        let mut order = Vec::from_iter(changes.keys().filter(|(from, _)| from.is_none()).map(|(_, to)| to));
        // An entity that is loaded starts in any state, so only a state that nothing leads to is sure to be a first one.
        let is_entered = |state: &&String| changes.keys().any(|(from, to)| from.is_some() && to == *state);
        order.sort_by_key(is_entered);
        let firsts = order.iter().enumerate().filter(|(at, state)| *at == 0 || !is_entered(state));
        let mut lines = vec![format.directive(&format!("state-is {field}"))];
        lines.extend(firsts.map(|(_, first)| format!("[*] --> {first}")));
        for at in 0.. {
            let Some(&state) = order.get(at) else { break };
            for ((_, to), methods) in changes.iter().filter(|((from, _), _)| from.as_ref() == Some(state)) {
                let label = Vec::from_iter(methods.iter().map(String::as_str)).join(", ");
                lines.push(format!("{state} --> {to}{}{label}", if label.is_empty() { "" } else { " : " }));
                order.extend((!order.contains(&to)).then_some(to));
            }
        }
        Some(lines)
    }
}
