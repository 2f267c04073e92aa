//! Writes a model's references and expressions in the notation of labels, as a person would have drawn them.

use base::source::Text;

use super::element::Element;
use crate::scanner::is_word;

pub(super) const CLASSIFIERS: [&str; 7] =
    ["Class", "Interface", "Enumeration", "DataType", "Component", "AssociationClass", "PrimitiveType"];

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.starts_with(|c: char| c.is_ascii_digit()) && text.chars().all(|c| is_word(c) || c == '$')
}

/// The words of an expression, a constraint or a behaviour.
pub(super) struct Expression {
    pub text: Text,
    /// It is marked as OCL, or as seqwatch's own notation.
    pub is_ocl: bool,
    /// The language that it is marked as instead, such as Java.
    pub other_language: Option<String>,
    /// It is a number or a truth value.
    pub is_literal: bool,
}

impl Expression {
    pub fn of(element: Element<'_>) -> Option<Self> {
        let inner = |element: &Element<'_>| element.is(&["Constraint", "InteractionConstraint", "Guard"]);
        let holders = ["specification", "expression", "body", "script", "value", "defaultValue", "changeExpression"];
        let held = holders
            .into_iter()
            .find_map(|feature| element.get(feature).filter(|it| it.index > element.index && !inner(it)));
        let source = held.unwrap_or(element);
        let ocl = source.texts("language").position(|language| {
            let language = language.text.to_ascii_lowercase();
            language.starts_with("ocl") || language == "seqwatch"
        });
        let is_literal = source.is(&["LiteralInteger", "LiteralBoolean", "LiteralReal", "LiteralUnlimitedNatural"]);
        // A literal's default value is not written.
        let default =
            || is_literal.then(|| source.label(if source.kind() == "LiteralBoolean" { "false" } else { "0" }));
        let plain = || ["value", "specification"].into_iter().find_map(|feature| source.texts(feature).next());
        let text = source.texts("body").nth(ocl.unwrap_or(0)).or_else(plain).or_else(default)?;
        // These mean the same in every language.
        let is_universal = ocl.is_some() || matches!(text.as_str(), "true" | "false" | "else");
        let language = source.texts("language").next().map(|language| language.text);
        let other_language = language.filter(|language| !language.is_empty() && !is_universal);
        (!text.text.is_empty()).then_some(Self { text, is_ocl: ocl.is_some(), other_language, is_literal })
    }

    /// As the guard of a transition, where whatever parses is OCL. Many tools have no field for the language.
    ///
    /// `in Java: …` never parses, so it is prose. It keeps no sign that could hide the label's closing bracket.
    pub fn bracketed(&self) -> String {
        let Some(language) = &self.other_language else { return self.text.text.clone() };
        format!("in {language}: {}", self.text.text)
            .replace(['(', ')', '[', ']', '{', '}', '\'', '"'], " ")
            .trim()
            .into()
    }

    /// As the guard of a fragment or an edge, or an invariant: OCL goes in braces, and anything else is prose.
    pub fn braced(&self) -> String {
        let text = self.text.as_str();
        if self.is_ocl && text != "else" && !text.starts_with('{') { format!("{{{text}}}") } else { text.into() }
    }

    /// As an argument or a result, if it says which value is due.
    pub fn slot(&self) -> Option<String> {
        let text = self.text.as_str();
        if text.starts_with(['=', '?']) || text == ".." {
            return Some(text.into());
        }
        (self.is_ocl || self.is_literal).then(|| format!("={text}"))
    }
}

/// The statements of an effect. One in another language, such as Java, is only drawn.
pub(super) fn statements(behaviour: Element<'_>) -> Option<String> {
    let written = Expression::of(behaviour);
    if let Some(expression) = written.as_ref().filter(|expression| expression.is_ocl) {
        return Some(expression.text.text.clone());
    }
    let text = written.map_or_else(|| behaviour.name().into(), |expression| expression.text.text);
    let is_ours = text.contains(":=") || ["assert ", "print ", "signal "].iter().any(|word| text.starts_with(word));
    (is_ours && !behaviour.has("language")).then_some(text)
}

/// Whether a name that someone typed uses the notation, and so says more than the model's references do.
pub(super) fn has_notation(name: &str) -> bool {
    let arguments = name.split_once('(').map_or("", |(_, arguments)| arguments);
    arguments.split([',', '(']).any(|argument| ["=", "?", ".."].iter().any(|sign| argument.trim().starts_with(sign)))
        || arguments.contains(") returns")
        || arguments.contains(") throws")
}

/// The type of an attribute, a parameter or a role.
pub(super) fn type_of(typed: Element<'_>) -> Option<Element<'_>> {
    let ty = ["type", "base", "classifier"].into_iter().find_map(|feature| typed.get(feature))?;
    Some(ty.get("classifier").filter(|_| ty.kind() == "InstanceSpecification").unwrap_or(ty))
}

/// The simple name of that type, which may be in a library.
pub(super) fn type_name(typed: Element<'_>) -> Option<&str> {
    let in_library =
        || typed.foreign("type").map(|name| name.trim_start_matches("EAJava_").trim_start_matches("EAnone_"));
    let is_readable = |name: &&str| is_name(name) && !name.starts_with('_') && !name.starts_with("EAID");
    type_of(typed).map(Element::name).or_else(|| in_library().filter(is_readable)).filter(|name| !name.is_empty())
}

/// `a.b.*`, if the packages round a type have the names of Java packages. Those further out only arrange the model.
pub(super) fn import(ty: Element<'_>) -> Option<String> {
    let is_java = |name: &&str| {
        name.len() < 256
            && name.starts_with(char::is_lowercase)
            && name.split(['.', ':']).all(|part| part.is_empty() || is_name(part))
    };
    let packages = ty.ancestry().skip_while(|it| it.is(&CLASSIFIERS)).take_while(|it| it.kind() == "Package");
    let mut names: Vec<_> = packages.map(Element::name).take_while(is_java).collect();
    names.reverse();
    (!names.is_empty()).then(|| format!("{}.*", names.join(".").replace("::", ".")))
}

pub(super) fn operations(ty: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    ty.all("ownedOperation").chain(ty.all("feature").filter(|feature| feature.kind() == "Operation"))
}

/// The type's operation of that name, if it has just one.
pub(super) fn operation_named<'x>(ty: Element<'x>, name: &str) -> Option<Element<'x>> {
    let mut named = operations(ty).filter(|operation| !name.is_empty() && operation.name() == name);
    named.next().filter(|_| named.next().is_none())
}

/// The parameters that take arguments.
pub(super) fn parameters(operation: Element<'_>) -> Vec<Element<'_>> {
    let all = operation.all("ownedParameter").chain(operation.all("parameter"));
    all.filter(|parameter| parameter.word("direction") != "return" && parameter.word("kind") != "return").collect()
}

/// Whether only the types of its parameters tell the operation from another.
pub(super) fn is_overloaded(operation: Element<'_>) -> bool {
    let (name, count) = (operation.name(), parameters(operation).len());
    let is_twin =
        |other: Element<'_>| other.index != operation.index && other.name() == name && parameters(other).len() == count;
    count > 0 && operation.owner().is_some_and(|ty| operations(ty).any(is_twin))
}

/// `name(arguments)`. `slot` is asked what to check or store for each parameter, by its position and name.
pub(super) fn call(operation: Element<'_>, name: &str, mut slot: impl FnMut(usize, &str) -> Option<String>) -> String {
    // Some people type the parameters into the operation's name.
    if name.contains('(') {
        return name.into();
    }
    let is_overloaded = is_overloaded(operation);
    let mut arguments = vec![];
    for (index, parameter) in parameters(operation).into_iter().enumerate() {
        let name = Some(parameter.name()).filter(|name| is_name(name)).unwrap_or("_");
        let argument = slot(index, name).unwrap_or_else(|| name.to_string());
        let ty = type_name(parameter).filter(|_| is_overloaded && !argument.starts_with(['=', '.']));
        arguments.push(ty.map_or_else(|| argument.clone(), |ty| format!("{argument}: {ty}")));
    }
    format!("{name}({})", arguments.join(", "))
}

/// A [`call`]'s `slot` that stores the parameters which `user` mentions.
pub(super) fn stored_for(user: &str) -> impl FnMut(usize, &str) -> Option<String> {
    let words: hashbrown::HashSet<_> = user.split(|c| !is_word(c)).collect();
    move |_, name| (name != "_" && words.contains(name)).then(|| format!("?{name}"))
}
