//! Values and users' text as Java source, in which text stays text.

use std::fmt::Write;

use explore::{Argument, Literal};

/// Each primitive type, with its box.
const BOXES: [(&str, &str); 7] = [
    ("int", "Integer"),
    ("long", "Long"),
    ("short", "Short"),
    ("byte", "Byte"),
    ("double", "Double"),
    ("float", "Float"),
    ("char", "Character"),
];

/// A string literal in ASCII.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// javac reads `\u000a` as a line break even in a literal, so control characters are written in octal.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for unit in text.encode_utf16() {
        let _ = match u8::try_from(unit).map(char::from) {
            Ok(special @ ('"' | '\\')) => write!(escaped, "\\{special}"),
            Ok('\n') => write!(escaped, "\\n"),
            Ok(plain @ ' '..='~') => write!(escaped, "{plain}"),
            Ok('\0'..='\x7f') => write!(escaped, "\\{unit:03o}"),
            _ => write!(escaped, "\\u{unit:04x}"),
        };
    }
    escaped
}

/// Text for a `//` comment, which neither a line break nor a Unicode escape can end.
pub fn comment(text: &str) -> String {
    let tame = |c: char| if c == ' ' || c.is_ascii_graphic() { c } else { '?' };
    text.chars().map(tame).collect::<String>().replace("\\u", "\\ u")
}

/// The words of a spec's name, run together.
pub fn class_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) { name } else { format!("Spec{name}") }
}

/// `result` writes a reference to what a step returned.
pub fn literal(value: &Literal, result: &dyn Fn(&Literal) -> String) -> String {
    match value {
        Literal::Int(value) if i32::try_from(*value).is_err() => format!("{value}L"),
        Literal::Real(value) if value.is_nan() => "Double.NaN".into(),
        Literal::Real(value) if value.is_infinite() => {
            format!("Double.{}_INFINITY", if *value > 0.0 { "POSITIVE" } else { "NEGATIVE" })
        }
        Literal::Text(text) => quoted(text),
        Literal::List(items) if items[..] == [Literal::Null] => "java.util.Collections.singletonList(null)".into(),
        Literal::List(items) => {
            format!(
                "java.util.Arrays.asList({})",
                Vec::from_iter(items.iter().map(|it| literal(it, result))).join(", ")
            )
        }
        Literal::Bag(_) | Literal::ResultOf(_) | Literal::ResultAt(..) => result(value),
        plain => plain.to_string(),
    }
}

/// An argument of exactly its type, if it has one, so that it picks the overload.
pub fn argument(Argument { value, ty }: &Argument, result: &dyn Fn(&Literal) -> String) -> String {
    let plain = literal(value, result);
    let Some(ty) = ty.as_deref().filter(|ty| !ty.contains(['*', '@', ':'])) else { return plain };
    let simple = ty.strip_prefix("java.lang.").unwrap_or(ty);
    let primitive = BOXES.iter().find(|(own, boxed)| [*own, *boxed].contains(&simple)).map(|&(own, _)| own);
    let typed = match (primitive, value) {
        (Some("int"), Literal::Int(_)) | (Some("double"), Literal::Real(_)) => plain,
        (Some("long"), Literal::Int(value)) => format!("{value}L"),
        (Some("char"), Literal::Text(text)) => format!("'{}'", escaped(text).replace('\'', "\\'")),
        (Some(primitive), Literal::Int(_) | Literal::Real(_)) => format!("({primitive}) {plain}"),
        (None, Literal::Text(_)) if simple == "String" => plain,
        (None, Literal::Bool(_)) if simple == "boolean" => plain,
        (None, Literal::Constant(_)) => plain,
        _ if plain.starts_with('-') => return format!("({simple}) ({plain})"),
        _ => return format!("({simple}) {plain}"),
    };
    if primitive.is_some_and(|primitive| primitive != simple) { format!("{simple}.valueOf({typed})") } else { typed }
}
