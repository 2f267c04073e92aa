//! Takes apart `trigger, … [guard] / statements`, and the lines in a state's box.

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};
use ocl::Syntax;
use syntax::call::{CallLabel, after, after_word, braced, find_outside, is_name, near_miss, split, unchecked_literal};
use syntax::duration::Duration;

/// The characters of a guard that reports repeat.
const LONGEST_GUARD: usize = 48;

#[derive(Clone, Debug, Default)]
pub(super) struct Label {
    /// Each call, with the words that it was read from.
    pub calls: Vec<(CallLabel, Text)>,
    /// The triggers that are not calls.
    pub prose: Option<Span>,
    /// Of those, the single words, which might be methods.
    pub words: Vec<Text>,
    pub guard: Option<GuardLabel>,
    pub effect: Option<Text>,
    /// With `state-is`, all of it on one line.
    pub caption: String,
}

#[derive(Clone, Debug)]
pub(super) struct GuardLabel {
    pub text: Text,
    pub meaning: Meaning,
}

#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Else,
    Test(Syntax),
    Prose,
}

/// One line in a state's box.
pub(super) enum Description {
    Invariant(Text),
    Duration(Duration),
    Entry(Text),
    Exit(Text),
    Deferral(Label),
    Internal(Label),
    Prose,
}

impl Label {
    pub fn read(text: &Text, nesting: usize, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let flat = Text::new(text.text.replace(['\n', '\r', '\t'], " "), text.span);
        let (head, effect) = match effect_sign(flat.as_str()) {
            Some(at) => (flat.slice(0..at).trim(), Some(after(text, at + 1)).filter(|effect| !effect.text.is_empty())),
            None => (flat.trim(), None),
        };
        let bracket = find_outside(head.as_str(), "[").filter(|_| head.text.ends_with(']'));
        let guard = bracket.map(|at| GuardLabel::read(head.slice(at + 1..head.text.len() - 1), nesting, diagnostics));
        let mut label = Self { guard, effect, ..Self::default() };
        for trigger in split(&head.slice(0..bracket.unwrap_or(head.text.len())), ",") {
            match CallLabel::parse(&trigger) {
                Some(call) => {
                    diagnostics.extend(call.literals.iter().map(unchecked_literal));
                    label.calls.push((call, trigger));
                }
                None if trigger.text.is_empty() => {}
                None => {
                    diagnostics.extend(near_miss(&trigger).or_else(|| begins_like_a_call(&trigger)));
                    label.words.extend(Some(trigger.clone()).filter(|word| is_name(word.as_str())));
                    label.prose = Some(label.prose.map_or(trigger.span, |earlier| earlier.to(trigger.span)));
                }
            }
        }
        label
    }

    /// The guard as reports show it after a trigger.
    pub fn guard_words(&self) -> String {
        let Some(guard) = &self.guard else { return String::new() };
        let words = guard.text.text.split_whitespace().collect::<Vec<_>>().join(" ");
        match words.char_indices().nth(LONGEST_GUARD) {
            Some((cut, _)) => format!(" [{}…]", &words[..cut]),
            None => format!(" [{words}]"),
        }
    }

    /// Where the guard is, if it is prose.
    pub fn prose_guard(&self) -> Option<Span> {
        self.guard.as_ref().filter(|guard| matches!(guard.meaning, Meaning::Prose)).map(|guard| guard.text.span)
    }
}

fn begins_like_a_call(trigger: &Text) -> Option<Diagnostic> {
    trigger.text.split_once('(').filter(|(callee, _)| callee.split('.').all(is_name)).map(|_| {
        let help = String::from("a label is `m(), n() returns =x [guard] / statements`");
        Diagnostic::unchecked(trigger.span, "this label is not a call, so it is not checked").with_help(help)
    })
}

/// Where the `/` before an effect stands. Blanks around it may be left out where it cannot be a division.
fn effect_sign(text: &str) -> Option<usize> {
    let tight = find_outside(text, "/").filter(|&at| {
        let head = text[..at].trim_end();
        head.is_empty() || head.ends_with(']') || (head.ends_with(')') && find_outside(head, "=").is_none())
    });
    tight.or_else(|| find_outside(text, " / ").map(|at| at + 1))
}

impl GuardLabel {
    fn read(text: Text, nesting: usize, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let text = braced(&text).unwrap_or_else(|| text.trim());
        if text.text == "else" {
            return Self { text, meaning: Meaning::Else };
        }
        let meaning = ocl::parse_expression(&text, nesting).map_or_else(
            |fault| {
                let message = "this guard is not OCL, so it is prose and is not checked";
                diagnostics.push(Diagnostic::unchecked(text.span, message).with_help(fault.message));
                Meaning::Prose
            },
            Meaning::Test,
        );
        Self { text, meaning }
    }
}

impl Description {
    pub fn read(text: &Text, nesting: usize, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let text = text.trim();
        match Duration::parse(&text) {
            Some(Ok(duration)) => return Self::Duration(duration),
            Some(Err(fault)) => {
                diagnostics.push(fault);
                return Self::Prose;
            }
            None => {}
        }
        let action =
            |word| after_word(&text, word).filter(|rest| rest.text.starts_with('/')).map(|rest| after(&rest, 1));
        let marked = braced(&text).map(Self::Invariant);
        if let Some(found) =
            marked.or_else(|| action("entry").map(Self::Entry)).or_else(|| action("exit").map(Self::Exit))
        {
            return found;
        }
        // Brackets in a line of prose are no guard, and deserve no warning.
        let mut warnings = Vec::new();
        let mut label = Label::read(&text, nesting, &mut warnings);
        if label.calls.is_empty() || label.prose.is_some() {
            diagnostics.extend(near_miss(&text));
            if text.text.starts_with('{') {
                let help = String::from("an invariant is one `{expression}` on a line of its own");
                diagnostics.push(Diagnostic::unchecked(text.span, "this line is not checked").with_help(help));
            } else {
                diagnostics.extend(crate::lookalike::duration(&text));
            }
            return Self::Prose;
        }
        diagnostics.append(&mut warnings);
        match label.effect.take_if(|effect| effect.text == "defer") {
            Some(_) => Self::Deferral(label),
            None => Self::Internal(label),
        }
    }
}
