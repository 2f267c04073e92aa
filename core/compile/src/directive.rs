//! Reads a diagram's `seqwatch:` comments.

use base::diagnostic::Diagnostic;
use base::names::Imports;
use base::nearest::suggest;
use base::source::Text;
use syntax::call::{after, find_outside, is_name, is_type, split};
use syntax::model::{Body, Diagram};

/// The directives that every kind of diagram takes.
const COMMON: [&str; 3] = ["name", "import", "var"];

/// The directives that a diagram of this kind takes, but for `off`, with which it never gets here.
pub fn keywords(body: &Body) -> impl Iterator<Item = &'static str> + Clone + use<> {
    let own: &[&str] = match body {
        Body::Sequence(_) => &["params", "ignore", "rule", "example", "when"],
        Body::State(_) => &[
            "context",
            "state-is",
            "must-end-in",
            "unless-kept",
            "identify",
            "exempt",
            "subject",
            "threads",
            "exit",
            "condition",
        ],
        Body::Activity(_) => &["context", "outlives-call"],
    };
    COMMON.iter().chain(own).copied()
}

#[derive(Clone, Debug)]
pub struct Directives {
    pub name: String,
    pub imports: Imports,
    pub variables: Vec<Variable>,
    /// Those that belong to the diagram's kind, in the order written.
    pub own: Vec<Directive>,
}

/// `name : Type = initial`.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Text,
    pub ty: Option<Text>,
    pub initial: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Directive {
    pub keyword: Text,
    pub rest: Text,
}

impl Directives {
    /// One that is not among its kind's [`keywords`] is an error.
    pub fn read(diagram: &Diagram, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let (mut name, mut imports, mut variables, mut others) = (None, Vec::new(), Vec::<Variable>::new(), Vec::new());
        for text in diagram.directives.iter().map(Text::trim) {
            let length = text.text.find(char::is_whitespace).unwrap_or(text.text.len());
            let (keyword, rest) = (text.slice(0..length), after(&text, length));
            let mut known = keywords(&diagram.body);
            let mut refuse = |span, message: String| diagnostics.push(Diagnostic::error(span, message));
            match keyword.as_str() {
                word if !known.clone().any(|known| known == word) => {
                    let message = format!("there is no directive `{word}` for this kind of diagram");
                    diagnostics.push(Diagnostic::error(keyword.span, message).with_help(suggest(word, &mut known)));
                }
                word if COMMON.contains(&word) && rest.text.is_empty() => {
                    refuse(keyword.span, format!("`{word}` needs something after it"));
                }
                "name" if name.is_some() => refuse(text.span, "the diagram already has a `name`".into()),
                "name" => name = Some(rest.text),
                "import" => {
                    for import in split(&rest, ",") {
                        match import.text.trim_end_matches(';').trim_end() {
                            path if is_type(path) => imports.push(String::from(path)),
                            _ => refuse(import.span, "an import is `a.b.Type` or `a.b.*`".into()),
                        }
                    }
                }
                "var" => variables.extend(variable(&rest, diagnostics)),
                _ => others.push(Directive { keyword, rest }),
            }
        }
        refuse_repeats(&variables, diagnostics);
        let imports = Imports::new(imports.iter().map(String::as_str));
        Self { name: name.unwrap_or_else(|| diagram.name.clone()), imports, variables, own: others }
    }

    /// What follows the keyword in each directive that has it.
    pub fn all<'a>(&'a self, keyword: &'a str) -> impl Iterator<Item = &'a Text> {
        self.own.iter().filter(move |directive| directive.keyword.text == keyword).map(|directive| &directive.rest)
    }
}

/// Reads `a: A, b: B`.
pub fn declarations(text: &Text, diagnostics: &mut Vec<Diagnostic>) -> Vec<Variable> {
    let declared: Vec<_> = split(text, ",").iter().filter_map(|part| variable(part, diagnostics)).collect();
    refuse_repeats(&declared, diagnostics);
    declared
}

fn variable(text: &Text, diagnostics: &mut Vec<Diagnostic>) -> Option<Variable> {
    let cut = |text: &Text, sign: &str| match find_outside(text.as_str(), sign) {
        Some(at) => (text.slice(0..at).trim(), Some(after(text, at + 1))),
        None => (text.clone(), None),
    };
    let (head, initial) = cut(text, "=");
    let (name, ty) = cut(&head, ":");
    if !is_name(name.as_str()) || ty.iter().chain(&initial).any(|part| part.text.is_empty()) {
        diagnostics.push(Diagnostic::error(text.span, "a declaration is `name : Type`, or `name : Type = value`"));
        return None;
    }
    Some(Variable { name, ty, initial })
}

fn refuse_repeats(variables: &[Variable], diagnostics: &mut Vec<Diagnostic>) {
    let mut seen = hashbrown::HashSet::new();
    for name in variables.iter().map(|variable| &variable.name).filter(|name| !seen.insert(name.as_str())) {
        diagnostics.push(Diagnostic::error(name.span, format!("`{}` is declared twice", name.text)));
    }
}
