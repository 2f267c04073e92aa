//! Tells the patterns of methods, `delete*(..)` and `@GetMapping _(..)`, from the labels that only look like one.

use base::names::MethodPattern;
use base::names::dotted;
use base::source::Text;

use crate::call::{CallLabel, Wanted, after, is_name, is_type};

/// The methods that a name and the annotations before it stand for.
pub fn methods(name: &Text, annotations: &[Text]) -> MethodPattern {
    MethodPattern {
        name: (!matches!(name.as_str(), "_" | "*")).then(|| name.text.clone()),
        annotations: annotations.iter().map(|annotation| dotted(annotation.as_str())).collect(),
    }
}

/// Whether it is a name with a `*` in it. Two in a row are markup.
pub fn is_glob(name: &str) -> bool {
    name.contains('*') && !name.contains("**") && is_name(&name.replace('*', "_"))
}

/// Parts a label into the names of its leading annotations, and the rest.
pub(crate) fn annotations(label: &Text) -> (Vec<Text>, Text) {
    let (mut found, mut rest) = (Vec::new(), label.clone());
    while let Some((word, _)) = rest.text.split_once(char::is_whitespace)
        && word.starts_with('@')
        && is_type(word)
    {
        found.push(rest.slice(1..word.len()));
        rest = after(&rest, word.len());
    }
    (found, rest)
}

/// Whether a label's stars and annotations, if it has any, are the notation's. Those in `@Transactional save()`,
/// `*process()` and `n*log(n)` are not.
pub(crate) fn is_meant(call: &CallLabel) -> bool {
    let name = call.name.as_str();
    if !call.annotations.is_empty() {
        return name == "_" || name.contains('*');
    }
    let has_notation = call.arguments.iter().all(|it| it.slot != Wanted::Any || it.ty.is_some() || it.text.text == "_");
    !name.contains('*')
        || call.more
        || (name.ends_with('*') && name != "*")
        || (has_notation && (!name.starts_with('*') || call.qualifier.is_some()))
}

#[cfg(test)]
mod tests {
    use base::source::{FileId, Span};

    use super::*;
    use crate::markup;

    fn text(text: &str) -> Text {
        Text::new(text, Span::new(FileId(0), 0..text.len()))
    }

    fn read(label: &Text) -> Option<String> {
        CallLabel::parse(label).map(|call| methods(&call.name, &call.annotations).to_string())
    }

    #[test]
    fn patterns_survive_the_markup_of_both_tools() {
        for pattern in ["delete*", "*ById", "*By*", "find*By*", "@GetMapping _", "@a.Tx @*Mapping get*"] {
            let label = text(&format!("{pattern}(..)"));
            for plain in [markup::plantuml(&label), markup::mermaid(&label).text] {
                assert_eq!(read(&plain).as_deref(), Some(pattern));
            }
        }
    }

    #[test]
    fn decoration_and_arithmetic_are_no_patterns() {
        for label in ["@Transactional save()", "*process()", "n*log(n)", "2*f(..)", "retry* (twice)", "a**b(..)"] {
            assert_eq!(read(&text(label)), None, "{label}");
        }
    }
}
