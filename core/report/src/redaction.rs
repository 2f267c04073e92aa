//! Takes the program's values out of a finding. It still says which clause or arrow failed, in which call and where.
//!
//! A finding may show a secret whole, in part or as what was computed from it, so searching its text is not enough.
//! Whoever words a finding says which of its parts hold no value, and all others go.

use crate::{Closest, Code, Data, Diagnostic, Note, Violation};

pub const REDACTED: &str = "(redacted)";

impl Violation {
    pub fn redact(&mut self) {
        self.message = self.redacted_message.clone().unwrap_or_else(|| self.message.clone());
        redact(self.code, &mut self.label, &mut self.notes, &mut self.data);
    }
}

impl Diagnostic {
    pub fn redact(&mut self) {
        self.message = self.redacted_message.clone().unwrap_or_else(|| self.message.clone());
        redact(self.excused.unwrap_or(self.code), &mut self.label, &mut self.notes, &mut self.data);
    }
}

impl Closest {
    pub fn redact(&mut self) {
        self.so_far = vec![REDACTED.into()];
    }
}

fn redact(code: Code, label: &mut Option<String>, notes: &mut Vec<Note>, data: &mut Data) {
    label.iter_mut().for_each(|label| *label = "the values are redacted".into());
    notes.retain(|note| note.is_plain);
    let Data { instance, states, actual, .. } = std::mem::take(data);
    // That is the name of a drawn state, and a part of the finding's identity.
    let actual = actual.filter(|_| code == Code::UndrawnTransition);
    *data = Data { instance, states, actual, ..Data::default() };
}
