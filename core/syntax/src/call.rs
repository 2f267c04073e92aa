//! The notation for calls and their outcomes, which the labels of every kind of diagram share.

use crate::pattern;
use base::diagnostic::Diagnostic;
use base::source::{Span, Text};

/// A label that is a call: `qualifier.name(arguments) outcome`.
#[derive(Clone, Debug)]
pub struct CallLabel {
    /// The role or type before the name.
    pub qualifier: Option<Text>,
    /// The annotations that the method must have, without their `@`. Only a pattern has any.
    pub annotations: Vec<Text>,
    /// `_` is any method, and `new` a constructor. A `*` in it stands for any characters.
    pub name: Text,
    pub arguments: Vec<Argument>,
    /// The arguments end in `..`.
    pub more: bool,
    pub outcome: Option<Outcome>,
    /// The arguments and the result that are written as literals, and so stand for any value.
    pub literals: Vec<Text>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub slot: Wanted,
    /// The parameter's type, which picks an overload.
    pub ty: Option<Text>,
    /// The argument, if it is only a name, which stands for any value.
    pub bare: Option<Text>,
    /// All of it, as written.
    pub text: Text,
}

/// What is done with an argument or a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    Any,
    /// The expression after `=`.
    Equals(Text),
    /// The name after `?`.
    Store(Text),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Returns(Wanted),
    /// Any exception, if no type is given.
    Throws(Option<Text>),
}

impl CallLabel {
    /// Gives `None` for prose.
    pub fn parse(label: &Text) -> Option<Self> {
        let whole = without_number(&label.trim());
        let (annotations, label) = pattern::annotations(&whole);
        let text = label.as_str();
        let open = text.find('(')?;
        let close = open + 1 + find_outside(&text[open + 1..], ")")?;
        let callee = label.slice(0..text[..open].trim_end().len());
        let (qualifier, name) = match callee.text.rfind(['.', ':']) {
            Some(at) => (Some(callee.slice(0..callee.text[..at].trim_end_matches(':').len())), after(&callee, at + 1)),
            None => (None, callee),
        };
        let has_star = pattern::is_glob(name.as_str()) && !text[..open].ends_with(char::is_whitespace);
        if !(is_name(name.as_str()) || has_star)
            || qualifier.as_ref().is_some_and(|qualifier| !is_type(qualifier.as_str()))
        {
            return None;
        }
        let rest = after(&label, close + 1);
        let is_result_type =
            rest.text.strip_prefix(':').is_some_and(|ty| is_type(ty.split(['<', '[']).next().unwrap_or(ty).trim()));
        let outcome =
            if is_result_type || matches!(rest.as_str(), "" | ";") { None } else { Some(Outcome::parse(&rest)?) };
        let mut arguments = split(&label.slice(open + 1..close), ",");
        let more = arguments.pop_if(|last| is_ellipsis(last.as_str())).is_some();
        if arguments.iter().any(|argument| is_ellipsis(argument.as_str())) {
            return None;
        }
        let literals = arguments.iter().cloned().chain(after_word(&rest, "returns")).filter(is_literal).collect();
        let arguments: Vec<_> = arguments.iter().map(Argument::parse).collect();
        // `fails (twice)` is a word and an aside, while `getText (id)` and `save (=order)` are calls.
        let is_word = qualifier.is_none() && name.text.chars().skip(1).all(char::is_lowercase);
        let is_plain = |argument: &Argument| argument.slot == Wanted::Any && argument.ty.is_none();
        let is_aside = !more && outcome.is_none() && !arguments.is_empty() && arguments.iter().all(is_plain);
        if text[..open].ends_with(char::is_whitespace) && is_word && is_aside {
            return None;
        }
        let call = Self { qualifier, annotations, name, arguments, more, outcome, literals, span: whole.span };
        pattern::is_meant(&call).then_some(call)
    }

    /// `name` or `receiver.name`, as a call of any overload.
    pub fn bare(text: &Text) -> Option<Self> {
        let (qualifier, name) = match text.text.rfind('.') {
            Some(at) => (Some(text.slice(0..at)), after(text, at + 1)),
            None => (None, text.clone()),
        };
        let is_call = is_name(name.as_str()) && name.text != "_" && qualifier.iter().all(|it| is_type(it.as_str()));
        let (annotations, arguments, literals) = Default::default();
        is_call.then_some(Self {
            qualifier,
            annotations,
            name,
            arguments,
            more: true,
            outcome: None,
            literals,
            span: text.span,
        })
    }

    /// Whether it chooses methods by a part of their name, or by an annotation.
    pub fn is_pattern(&self) -> bool {
        self.name.text.contains('*') || !self.annotations.is_empty()
    }

    pub fn names_a_class(&self) -> bool {
        self.name.text.starts_with(char::is_uppercase)
    }

    /// Makes it stand for any overload, unless it checks or stores an argument by its position.
    pub fn widen(&mut self) {
        if self.arguments.iter().all(|argument| argument.slot == Wanted::Any) {
            (self.arguments, self.more) = (Vec::new(), true);
        }
    }
}

impl Argument {
    fn parse(text: &Text) -> Self {
        let typed = text.text.split_once(':').filter(|(name, ty)| {
            is_name(name.trim().trim_start_matches('?')) && ty.trim_start().starts_with(char::is_alphabetic)
        });
        let (value, ty) = match typed {
            Some((name, _)) => (text.slice(0..name.len()).trim(), Some(after(text, name.len() + 1))),
            None => (text.clone(), None),
        };
        let bare = is_name(text.as_str()).then(|| text.clone());
        Self { slot: Wanted::parse(&value).unwrap_or(Wanted::Any), ty, bare, text: text.clone() }
    }
}

impl Wanted {
    fn parse(text: &Text) -> Option<Self> {
        match text.text.bytes().next()? {
            b'=' => Some(Self::Equals(after(text, 1))),
            b'?' => Some(after(text, 1)).filter(|name| is_name(name.as_str())).map(Self::Store),
            _ => None,
        }
    }
}

impl Outcome {
    /// Gives `None` for prose.
    pub fn parse(label: &Text) -> Option<Self> {
        let label = label.trim();
        if let Some(ty) = after_word(&label, "throws") {
            return (ty.text.is_empty() || is_type(ty.as_str()))
                .then(|| Self::Throws(Some(ty).filter(|ty| !ty.text.is_empty())));
        }
        match after_word(&label, "returns") {
            Some(value) => Some(Self::Returns(Wanted::parse(&value).unwrap_or(Wanted::Any))),
            None => Wanted::parse(&label).map(Self::Returns),
        }
    }
}

fn is_literal(text: &Text) -> bool {
    let text = text.as_str();
    matches!(text, "true" | "false" | "null")
        || text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit() || matches!(first, '"' | '\''))
}

/// A literal looks as if it were checked.
pub fn unchecked_literal(literal: &Text) -> Diagnostic {
    let help = format!("write `={}` to check it, or else `_`", literal.text.replace('"', "'"));
    Diagnostic::unchecked(literal.span, format!("`{}` here stands for any value", literal.text)).with_help(help)
}

/// Warns of a return's label that was meant to check more than that the call returns.
pub fn missed_outcome(label: &Text) -> Option<Diagnostic> {
    let label = label.trim();
    let is_thrown = |ty: Text| is_type(ty.as_str()) && ty.text.contains(char::is_uppercase);
    if ["throw", "thrown", "Throws"].iter().filter_map(|word| after_word(&label, word)).any(is_thrown) {
        let warning = Diagnostic::unchecked(label.span, "this label is prose, so the arrow is a normal return");
        return Some(warning.with_help(Some("an exception is written `throws Type`".into())));
    }
    let is_alone = |text: &Text| !text.text.contains(' ') || text.text.starts_with('"') && text.text.ends_with('"');
    let value = after_word(&label, "returns").or(Some(label).filter(is_alone)).filter(is_literal)?;
    let help = format!("write `returns ={}` to check it", value.text.replace('"', "'"));
    Some(unchecked_literal(&value).with_help(help))
}

/// A label without UML's sequence number: `1.2: pay()`.
fn without_number(label: &Text) -> Text {
    let rest = label.text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let number = &label.text[..label.text.len() - rest.len()];
    let rest = rest.strip_prefix([':', ')']).or(number.ends_with('.').then_some(rest));
    rest.filter(|_| number.starts_with(|c: char| c.is_ascii_digit()))
        .map_or_else(|| label.clone(), |rest| after(label, label.text.len() - rest.len()))
}

/// Warns of prose that was meant to be checked: it uses the notation for arguments, or has a call among other signs.
pub fn near_miss(label: &Text) -> Option<Diagnostic> {
    let (before, arguments) = label.text.split_once('(')?;
    let lead = before.trim_end_matches(|c| is_name_part(c) || c == '.');
    let rest = find_outside(arguments, ")").map_or("", |close| arguments[close + 1..].trim());
    let has_signs =
        lead.trim_end().ends_with(['=', ']']) || (lead.is_empty() && rest.contains(['(', '{', '[', '\'', '=', '>']));
    let is_slot = |argument: &str| {
        let value = argument.trim_start().strip_prefix(['=', '?']);
        value.is_some_and(|value| value.starts_with(|first: char| first.is_alphanumeric() || first == '\''))
    };
    (arguments.split(',').any(is_slot) || (has_signs && lead != before)).then(|| {
        let help = "a call is `name(arguments)`, then at most `returns …` or `throws Type`; `..` is the last argument";
        Diagnostic::unchecked(label.span, "this label is not a call, so it is not checked").with_help(Some(help.into()))
    })
}

/// The trimmed text from a byte on.
pub fn after(text: &Text, start: usize) -> Text {
    text.slice(start..text.text.len()).trim()
}

/// What follows a leading word.
pub fn after_word(text: &Text, word: &str) -> Option<Text> {
    text.text.strip_prefix(word).filter(|rest| !rest.starts_with(is_name_part)).map(|_| after(text, word.len()))
}

/// The expression of `{expression}`.
pub fn braced(text: &Text) -> Option<Text> {
    let text = text.trim();
    let inner = text.text.strip_prefix('{')?.strip_suffix('}')?;
    find_outside(inner, "}").is_none().then(|| text.slice(1..1 + inner.len()).trim())
}

/// The trimmed parts between the separators that stand outside brackets and quotes. Blank text has none.
pub fn split(text: &Text, separator: &str) -> Vec<Text> {
    let (mut parts, mut start) = (Vec::new(), 0);
    while let Some(length) = find_outside(&text.text[start..], separator) {
        parts.push(text.slice(start..start + length).trim());
        start += length + separator.len();
    }
    parts.extend(Some(after(text, start)).filter(|last| start > 0 || !last.text.is_empty()));
    parts
}

/// Where `needle` first stands outside brackets, generic arguments and quotes.
pub fn find_outside(text: &str, needle: &str) -> Option<usize> {
    let (mut depth, mut at) = (0usize, 0);
    while let Some(next) = text[at..].chars().next() {
        let rest = &text[at..];
        if depth == 0 && rest.starts_with(needle) {
            return Some(at);
        }
        let before = text[..at].chars().next_back();
        let mut length = next.len_utf8();
        match next {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            // An apostrophe inside a word opens no string.
            '\'' | '"' if !before.is_some_and(char::is_alphanumeric) => length = string_length(rest, next)?,
            '<' if before.is_some_and(char::is_alphanumeric) => length = generics_length(rest).unwrap_or(length),
            _ => {}
        }
        at += length;
    }
    None
}

fn string_length(text: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    for (at, c) in text.char_indices().skip(1) {
        if c == quote && !escaped {
            return Some(at + 1);
        }
        escaped = c == '\\' && !escaped;
    }
    None
}

/// The length of `<K, List<V>>`, which unlike a comparison holds nothing but type names.
pub fn generics_length(text: &str) -> Option<usize> {
    const LONGEST: usize = 256;
    let mut depth = 0;
    for (at, c) in text.char_indices().take(LONGEST) {
        match c {
            '<' => depth += 1,
            '>' if depth == 1 => return Some(at + 1),
            '>' => depth -= 1,
            _ if is_name_part(c) || ".,?[] ".contains(c) => {}
            _ => return None,
        }
    }
    None
}

fn is_ellipsis(text: &str) -> bool {
    matches!(text, ".." | "..." | "\u{2026}")
}

pub fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(is_name_part)
}

/// Whether the text is a type's name or a pattern of types.
pub fn is_type(text: &str) -> bool {
    let parts = text.strip_prefix('@').unwrap_or(text).split("::").flat_map(|part| part.split('.'));
    parts.into_iter().all(|part| is_name(&part.replace('*', "_")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use base::source::FileId;

    fn text(text: &str) -> Text {
        Text::new(text, Span::new(FileId(0), 0..text.len()))
    }

    #[test]
    fn reads_arguments_and_outcome() {
        let label = text("a.b.C.put(=f(1, ')'), ?x, m: Map<K, V>, user's id, ..) returns ?old");
        let call = CallLabel::parse(&label).expect("a call");
        assert_eq!((call.qualifier.expect("a qualifier").as_str(), call.name.as_str()), ("a.b.C", "put"));
        let slots: Vec<_> = call.arguments.iter().map(|argument| argument.slot.clone()).collect();
        assert_eq!(
            slots,
            [Wanted::Equals(label.slice(11..20)), Wanted::Store(label.slice(23..24)), Wanted::Any, Wanted::Any]
        );
        assert_eq!(call.arguments[2].ty.as_ref().map(Text::as_str), Some("Map<K, V>"));
        assert!(call.more);
        assert!(matches!(call.outcome, Some(Outcome::Returns(Wanted::Store(name))) if name.text == "old"));
    }

    #[test]
    fn leaves_prose_alone() {
        for prose in
            ["", "pays", "Fails (R1)", "set state (Running)", "load() is called", "f(", "(x)", "1(x)", "f(.., x)"]
        {
            assert!(CallLabel::parse(&text(prose)).is_none(), "{prose}");
            assert!(near_miss(&text(prose)).is_none(), "{prose}");
        }
        assert!(Outcome::parse(&text("throws it all away")).is_none());
        for meant in ["verify(=user, =passwd", "x = done()", "[ok] done()", "pay() {1 = 2}", "start() or finish()"] {
            assert!(near_miss(&text(meant)).is_some(), "{meant}");
        }
    }

    #[test]
    fn a_sequence_number_and_a_result_type_are_passed_over() {
        for label in ["1: done()", "1.2. done()", "3) done()", "done() : void", "done(): List<String>"] {
            assert_eq!(CallLabel::parse(&text(label)).expect(label).name.as_str(), "done");
        }
    }

    #[test]
    fn a_comparison_is_not_a_generic_argument() {
        assert_eq!(split(&text("=a<b, =c>d"), ",").len(), 2);
        assert!(braced(&text("{a} and {b}")).is_none());
        assert_eq!(braced(&text("{ s = Set{1} }")).expect("a guard").as_str(), "s = Set{1}");
    }
}
