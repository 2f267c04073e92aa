//! What a message's label says, before any class is known.
//!
//! People put much around a call. `2. [if paid] «tx» void book(int item)\nrecords the sale` has a number, a condition,
//! a stereotype, a result type and a remark, and what is left is `book(int item)`. Whether `book` alone is a call
//! only the receiver's class can tell, so this gives the candidates.

use base::source::Text;
use syntax::call::{CallLabel, after, after_word, find_outside, generics_length, is_name, is_name_part, is_type};
use syntax::model::sequence::Operator;

/// A longer label is a call only in the plain notation, which keeps the search for calls in it linear.
const LONGEST: usize = 1000;

const MODIFIERS: [&str; 8] =
    ["public", "protected", "private", "static", "final", "abstract", "synchronized", "default"];
const PRIMITIVES: [&str; 10] = ["void", "boolean", "byte", "char", "short", "int", "long", "float", "double", "var"];
/// The words after which a method's name is the call that the arrow makes.
const CALL_VERBS: [&str; 10] = ["call", "calls", "calling", "invoke", "invokes", "do", "via", "run", "runs", "then"];
const CONDITIONS: [&str; 9] =
    ["if", "when", "unless", "optional", "optionally", "only", "may", "otherwise", "conditionally"];
const REPETITIONS: [&str; 7] = ["each", "every", "foreach", "repeatedly", "loop", "until", "times"];
const NEGATIONS: [&str; 6] = ["not", "never", "no", "without", "skip", "skips"];

#[derive(Clone, Debug, Default)]
pub(super) struct Wording {
    pub form: Form,
    pub is_indirect: bool,
    /// It has `<<create>>` or is only `new`, or its arrow points at the head.
    pub says_create: bool,
    /// The fragment that a condition or a repetition in the label stands for.
    pub fragment: Option<Operator>,
    /// What follows the call or the name.
    pub remark: Text,
    /// An annotation was passed over as decoration.
    has_decoration: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Form {
    /// It reads as this call, whether or not there is such a method. `is_undecorated` says that nothing is around it.
    Call { call: CallLabel, is_undecorated: bool },
    /// It is one of these calls, if the receiver has exactly one of them.
    Calls(Vec<CallLabel>),
    /// The same for names without brackets. `is_alone` says that the label is nothing but the first.
    Names { names: Vec<CallLabel>, is_alone: bool },
    /// A sentence that speaks of these calls, and may or may not mean that one is made.
    Mentions(Vec<CallLabel>),
    #[default]
    Prose,
}

impl Wording {
    pub fn read(label: &Text) -> Self {
        Self::read_with(label, true)
    }

    /// `*ById(..)` is a pattern, unless the receiver has a method `byId`, which it then calls again and again.
    pub fn reconsider(&mut self, label: &Text, knows: impl Fn(&str) -> bool) {
        if self
            .candidates()
            .iter()
            .any(|call| call.name.text.strip_prefix('*').is_some_and(|name| !name.contains('*') && knows(name)))
        {
            *self = Self { says_create: self.says_create, ..Self::read_with(label, false) };
        }
    }

    fn read_with(label: &Text, reads_suffixes: bool) -> Self {
        let mut wording = Self::default();
        let (label, is_undecorated) = wording.take_prefixes(label.trim(), reads_suffixes);
        let created = after_word(&label, "new");
        if let Some(call) = created.as_ref().and_then(generic_call).or_else(|| CallLabel::parse(&label)) {
            wording.form = Form::Call { call, is_undecorated };
        } else if created.is_some_and(|rest| rest.text.is_empty()) {
            wording.says_create = true;
        } else if label.text.len() <= LONGEST {
            wording.form = wording.calls(&label).unwrap_or_else(|| wording.names(&label));
            wording.fragment = wording.fragment.or_else(|| fragment(wording.remark.as_str()));
        }
        wording
    }

    /// Whether an annotation seems to narrow a pattern and does not, as in `@Transactional(readOnly = true) _(..)`.
    pub fn has_unread_annotation(&self) -> bool {
        self.has_decoration && self.candidates().iter().any(|call| call.is_pattern() || call.name.text == "_")
    }

    /// The calls and names that it may mean.
    pub fn candidates(&self) -> &[CallLabel] {
        match &self.form {
            Form::Call { call, .. } => std::slice::from_ref(call),
            Form::Calls(calls) | Form::Names { names: calls, .. } => calls,
            Form::Mentions(_) | Form::Prose => &[],
        }
    }

    /// Gives the rest, and whether all that was taken is part of the notation.
    fn take_prefixes(&mut self, mut label: Text, reads_suffixes: bool) -> (Text, bool) {
        let mut is_undecorated = true;
        // No label has more than a few, and each step copies the rest.
        for _ in 0..8 {
            if let Some((inside, rest)) = stereotype(&label) {
                self.is_indirect |= inside.text == "indirect";
                let creates = ["create", "creates", "new"].iter().any(|word| inside.text.eq_ignore_ascii_case(word));
                self.says_create |= creates;
                is_undecorated &= creates || inside.text == "indirect";
                label = if inside.text.contains('(') || (rest.text.is_empty() && !creates) { inside } else { rest };
            } else if let Some(length) = number(label.as_str()) {
                label = after(&label, length);
            } else if leading_pattern(&label).is_some_and(|(_, call)| is_no_iteration(&label, &call, reads_suffixes)) {
                break;
            } else if let Some(length) = annotation(label.as_str()) {
                (label, is_undecorated) = (after(&label, length), false);
                self.has_decoration = true;
            } else if let Some((length, operator)) = recurrence(label.as_str()) {
                self.fragment = self.fragment.or(Some(operator));
                (label, is_undecorated) = (after(&label, length), false);
            } else {
                break;
            }
        }
        (label, is_undecorated)
    }

    /// `None` if there is no call with brackets before the label's remark.
    fn calls(&mut self, label: &Text) -> Option<Form> {
        let found = find_calls(label);
        let (range, call) = found.first()?.clone();
        let (lead, rest) = (label.slice(0..range.start).trim(), after(label, range.end));
        let (first_line, _) = lead.text.split_once('\n').unwrap_or_default();
        if is_name(first_line.trim()) && !is_declaration(lead.as_str(), &call) {
            return None;
        }
        self.remark = rest.clone();
        let line_end = label.text[range.end..].find('\n').map_or(label.text.len(), |at| range.end + at);
        let line = label.slice(range.start..line_end);
        let is_declared = is_declaration(lead.as_str(), &call);
        // After a result type, `throws` is part of a signature and not an outcome.
        let with_outcome = CallLabel::parse(&line).filter(|_| lead.text.is_empty() || lead.text.ends_with('='));
        let call = with_outcome.unwrap_or(call);
        let same_line = found.iter().skip(1).filter(|(at, _)| at.start < line_end);
        let is_chain = rest.text.starts_with('.');
        let others = same_line.filter(|_| !is_chain).map(|(_, call)| call.clone());
        let calls: Vec<_> = [call.clone()].into_iter().chain(others).collect();
        if words(&label.text[range.end..line_end]).any(|word| is_among(word, &NEGATIONS[..2])) {
            return Some(Form::Mentions(calls));
        }
        if is_declared && !is_chain && calls.len() == 1 {
            return Some(Form::Call { call, is_undecorated: false });
        }
        self.fragment = self.fragment.or_else(|| fragment(lead.as_str()));
        let last_word = words(lead.as_str()).last().unwrap_or_default();
        let introduces = lead.text.ends_with([':', ',', '-', '\u{2013}', '\u{2014}'])
            || label.text[..range.start].trim_end_matches(' ').ends_with('\n')
            || is_among(last_word, &CALL_VERBS)
            || is_type(lead.as_str()) && lead.text.starts_with(char::is_uppercase);
        if words(lead.as_str()).any(|word| is_among(word, &NEGATIONS)) {
            return Some(Form::Prose);
        }
        Some(if is_declared || introduces { Form::Calls(calls) } else { Form::Mentions(calls) })
    }

    fn names(&mut self, label: &Text) -> Form {
        let verb = words(label.as_str()).next().filter(|word| is_among(word, &CALL_VERBS[..5]));
        let named = verb.and_then(|verb| after_word(label, verb)).filter(|rest| is_name(rest.as_str()));
        let text = named.as_ref().unwrap_or(label);
        let length = text.text.find(|c| !is_name_part(c) && c != '.').unwrap_or(text.text.len());
        let (name, rest) = (text.slice(0..text.text[..length].trim_end_matches('.').len()), &text.text[length..]);
        let remark = rest.trim_start_matches([' ', '\t']);
        let is_parted = ["\n", "(", "[", "//", "- ", ":", ";"].iter().any(|sign| remark.starts_with(sign));
        let Some(first) = CallLabel::bare(&name).filter(|_| remark.is_empty() || is_parted) else {
            let made = after_word(label, "new").and_then(|rest| CallLabel::bare(&rest));
            return made.filter(CallLabel::names_a_class).map_or(Form::Prose, |made| Form::Calls(vec![made]));
        };
        self.remark = after(text, length);
        if words(remark.lines().next().unwrap_or_default()).any(|word| is_among(word, &NEGATIONS[..2])) {
            return Form::Mentions(vec![first]);
        }
        let joined = Text::new(text.text.split('\n').map(str::trim).collect::<String>(), text.span);
        let wrapped = CallLabel::bare(&joined).filter(|_| remark.starts_with('\n'));
        let is_alone = named.is_none() && matches!(remark, "" | ";");
        Form::Names { names: wrapped.into_iter().chain([first]).collect(), is_alone }
    }
}

/// A call whose name may have generic arguments, as in `new Box<Item>(item)`.
fn generic_call(text: &Text) -> Option<CallLabel> {
    let open = text.text.find('(')?;
    let Some(generic) = text.text[..open].find('<') else { return CallLabel::parse(text) };
    let blanked = format!("{}{}{}", " ".repeat(open - generic), &text.text[..generic], &text.text[open..]);
    CallLabel::parse(&Text::new(blanked, text.span))
}

/// Each `name(arguments)` that stands outside any other, with its place.
fn find_calls(label: &Text) -> Vec<(std::ops::Range<usize>, CallLabel)> {
    let (mut found, text) = (Vec::from_iter(leading_pattern(label)), label.as_str());
    let mut from = found.first().map_or(0, |(range, _)| range.end);
    while let Some(open) = text[from..].find('(').map(|at| from + at) {
        let Some(close) = find_outside(&text[open + 1..], ")").map(|length| open + 1 + length) else { break };
        let before = &text[from..open];
        let before = before.strip_suffix('>').and_then(|rest| rest.split_once('<')).map_or(before, |(name, _)| name);
        let callee = &before[before.trim_end_matches(|c| is_name_part(c) || c == '.').len()..];
        let range = from + before.len() - callee.trim_start_matches('.').len()..close + 1;
        let call = Some(label.slice(range.clone())).filter(|_| !callee.is_empty()).as_ref().and_then(generic_call);
        found.extend(call.map(|call| (range, call)));
        from = close + 1;
    }
    found
}

/// The pattern of methods that a label starts with, and its place.
fn leading_pattern(label: &Text) -> Option<(std::ops::Range<usize>, CallLabel)> {
    let open = label.text.find('(').filter(|&open| label.text[..open].contains(['*', '@']))?;
    let range = 0..open + 2 + find_outside(&label.text[open + 1..], ")")?;
    CallLabel::parse(&label.slice(range.clone())).filter(CallLabel::is_pattern).map(|call| (range, call))
}

/// In `*load(..)` and `*store.load(..)`, the star is UML's sign for a repeated call.
fn is_no_iteration(label: &Text, call: &CallLabel, reads_suffixes: bool) -> bool {
    let Some(rest) = label.text.strip_prefix('*') else { return true };
    let is_suffix = reads_suffixes && rest.starts_with(char::is_uppercase);
    call.qualifier.is_none() && (is_suffix || call.name.text == "*" || call.name.text[1..].contains('*'))
}

/// Whether the words before a call are Java's: modifiers and a result type, `new`, or a variable that is assigned.
fn is_declaration(lead: &str, call: &CallLabel) -> bool {
    let lead = lead.trim_start_matches(['+', '-', '#', '~']).trim_start();
    let lead = lead.strip_suffix("new").filter(|rest| !rest.ends_with(is_name_part)).map_or(lead, str::trim_end);
    if let Some(target) = lead.strip_suffix('=') {
        let target = target.trim_end_matches(':').trim_end();
        let (ty, name) = target.rsplit_once(' ').unwrap_or(("", target));
        return is_name(name) && (ty.is_empty() || is_java_type(ty.trim()));
    }
    let mut ty = lead;
    while let Some(rest) = MODIFIERS.iter().find_map(|word| ty.strip_prefix(word)?.strip_prefix(' ')) {
        ty = rest.trim_start();
    }
    // `Reads save(x)` is a sentence, and `Order save(Order x)` is a signature.
    let is_word = ty.len() == lead.len() && ty.chars().skip(1).all(char::is_lowercase) && !PRIMITIVES.contains(&ty);
    let has_parameters = call.arguments.iter().any(|argument| parameter_type(&argument.text).is_some());
    ty.is_empty() || MODIFIERS.contains(&ty) || (is_java_type(ty) && (!is_word || has_parameters))
}

fn is_java_type(text: &str) -> bool {
    let text = text.trim_end_matches("...").trim_end_matches("[]");
    let (name, generics) = text.split_at(text.find('<').unwrap_or(text.len()));
    let is_class = is_type(name) && name.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase));
    (is_class || PRIMITIVES.contains(&name))
        && (generics.is_empty() || generics_length(generics) == Some(generics.len()))
}

/// The type in an argument that is written as Java declares a parameter: `final List<Item> items`.
pub(super) fn parameter_type(argument: &Text) -> Option<Text> {
    let argument = after_word(argument, "final").unwrap_or_else(|| argument.clone());
    let argument = annotation(argument.as_str()).map_or(argument.clone(), |length| after(&argument, length));
    let (ty, name) = argument.text.rsplit_once(' ')?;
    (is_name(name) && is_java_type(ty.trim())).then(|| argument.slice(0..ty.len()).trim())
}

/// The words of a leading `<<stereotype>>`, and what follows it.
fn stereotype(label: &Text) -> Option<(Text, Text)> {
    [("<<", ">>"), ("\u{ab}", "\u{bb}")].into_iter().find_map(|(open, close)| {
        let length = find_outside(label.text.strip_prefix(open)?, close)?;
        Some((label.slice(open.len()..open.len() + length).trim(), after(label, open.len() + length + close.len())))
    })
}

/// The length of a leading sequence number: `2`, `1.2a:`, `(3)`, `[04]` or `①`.
fn number(text: &str) -> Option<usize> {
    let inner = text.strip_prefix(['(', '[', '#']).unwrap_or(text);
    let digits = inner.trim_start_matches(|c: char| c.is_numeric() || c == '.');
    inner.starts_with(char::is_numeric).then_some(())?;
    let ends = ['.', ':', ')', ']'];
    let lettered = digits.strip_prefix(char::is_lowercase).filter(|rest| rest.starts_with(ends));
    let rest = lettered.unwrap_or(digits).trim_start_matches(ends);
    let taken = &text[..text.len() - rest.len()];
    let is_parted = rest.starts_with(char::is_whitespace) || !taken.ends_with(|c: char| c.is_ascii_digit());
    let rest = rest.trim_start().strip_prefix("- ").unwrap_or(rest);
    (is_parted && !rest.trim().is_empty()).then_some(text.len() - rest.len())
}

/// The length of a leading `@Transactional(readOnly = true)`.
fn annotation(text: &str) -> Option<usize> {
    let rest = text.strip_prefix('@')?.trim_start_matches(|c| is_name_part(c) || c == '.');
    let arguments = rest.strip_prefix('(').and_then(|inside| find_outside(inside, ")")).map_or(0, |length| length + 2);
    (!rest[arguments..].trim().is_empty()).then_some(text.len() - rest.len() + arguments)
}

/// UML's `[condition]` and `*[iteration]` before a message: their length, and the fragment that they stand for.
fn recurrence(text: &str) -> Option<(usize, Operator)> {
    let starred = text.strip_prefix('*').map(str::trim_start);
    let rest = starred.unwrap_or(text);
    let bracketed = rest.strip_prefix('[').and_then(|inside| find_outside(inside, "]")).map(|length| length + 2);
    let length = text.len() - rest.len() + bracketed.or(starred.map(|_| 0))?;
    let repeats = starred.is_some() || fragment(&text[..length]) == Some(Operator::Loop);
    (!text[length..].trim().is_empty()).then_some((length, if repeats { Operator::Loop } else { Operator::Opt }))
}

/// The fragment that the words around a call amount to, as in `save() if it has changed`.
fn fragment(remark: &str) -> Option<Operator> {
    let has = |list: &[&str]| words(remark).any(|word| is_among(word, list));
    if has(&REPETITIONS) { Some(Operator::Loop) } else { has(&CONDITIONS).then_some(Operator::Opt) }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_part(c)).filter(|word| !word.is_empty())
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether prose on an arrow back says that the caller's code runs inside the call.
pub(super) fn says_callback(label: &str) -> bool {
    words(label).any(|word| is_among(word, &["back", "callback", "lambda"]) || is_among(word, &CALL_VERBS))
}
