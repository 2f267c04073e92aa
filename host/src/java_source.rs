//! What only the project's sources can tell before it is built, or at all: its packages, its enums, and the names of
//! parameters, which class files seldom have.
//!
//! It reads declarations and skips all else. Of a file in another language it gets the package and the classes.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::Path;

use base::names::dotted;
use regex_lite::Regex;

use crate::project;

/// A class, an interface, an enum or a record.
#[derive(Debug, Default, PartialEq)]
pub struct Type {
    pub package: String,
    /// With those of the types around it, as in `Order.Status`.
    pub name: String,
    pub is_test: bool,
    /// Those of an enum.
    pub constants: Vec<String>,
    /// Without the static ones.
    pub fields: Vec<Variable>,
    methods: Vec<Method>,
    /// Where its own name stands in the file's text.
    at: Range<usize>,
    /// The same for its fields, static ones too, its constants and a record's components.
    members: Vec<(String, Range<usize>)>,
}

#[derive(Debug, PartialEq)]
struct Method {
    /// A constructor's is `new`.
    name: String,
    parameters: Vec<Variable>,
    at: Range<usize>,
}

#[derive(Debug, PartialEq)]
pub struct Variable {
    /// Its simple name, without generic arguments.
    pub ty: String,
    pub name: String,
    is_array: bool,
}

pub struct JavaSources(pub Vec<Type>);

impl Type {
    pub fn qualified(&self) -> String {
        if self.package.is_empty() { self.name.clone() } else { format!("{}.{}", self.package, self.name) }
    }

    pub fn simple_name(&self) -> &str {
        base::names::simple_name(&self.name)
    }

    /// Where its name stands in the text.
    pub fn place(&self) -> Range<usize> {
        self.at.clone()
    }

    /// The same for the overload whose parameters have these simple types.
    pub fn place_of_method(&self, name: &str, types: &[String]) -> Option<Range<usize>> {
        self.overload(name, types).map(|method| method.at.clone())
    }

    pub fn place_of_field(&self, name: &str) -> Option<Range<usize>> {
        self.members.iter().find(|(own, _)| own == name).map(|(_, at)| at.clone())
    }

    /// The names of its fields, and those of its methods with the simple names of their parameters' types.
    pub fn members(&self) -> impl Iterator<Item = (&str, Option<Vec<&str>>)> {
        let methods = self
            .methods
            .iter()
            .map(|method| (method.name.as_str(), Some(method.parameters.iter().map(|it| it.ty.as_str()).collect())));
        self.members.iter().map(|(name, _)| (name.as_str(), None)).chain(methods)
    }

    fn overload(&self, name: &str, types: &[String]) -> Option<&Method> {
        let overloads = self.methods.iter().filter(|it| it.name == name && it.parameters.len() == types.len());
        let is_same = |(own, ty): &(&Variable, &String)| own.ty == ty.trim_end_matches("[]");
        let is_as_deep = |(own, ty): &(&Variable, &String)| own.is_array == ty.ends_with("[]");
        overloads.max_by_key(|it| {
            let pairs = it.parameters.iter().zip(types);
            (pairs.clone().filter(is_same).count(), pairs.filter(is_as_deep).count())
        })
    }
}

impl JavaSources {
    pub fn read(root: &Path) -> Self {
        let Ok(tokens) = Regex::new(TOKEN) else { return Self(Vec::new()) };
        let read = |file: std::path::PathBuf| {
            let folders =
                Vec::from_iter(file.strip_prefix(root).unwrap_or(&file).iter().map(|it| it.to_string_lossy()));
            let is_test = folders.windows(2).any(|pair| pair[0] == "src" && pair[1].to_lowercase().contains("test"));
            let types = types(&String::from_utf8_lossy(&fs::read(&file).unwrap_or_default()), &tokens);
            types.into_iter().map(move |ty| Type { is_test, ..ty })
        };
        Self(project::source_files(root).flat_map(read).collect())
    }

    /// Of one file.
    pub fn parse(text: &str) -> Self {
        Self(Regex::new(TOKEN).map(|tokens| types(text, &tokens)).unwrap_or_default())
    }

    /// The fewest patterns that cover all classes but the tests.
    pub fn patterns(&self) -> Vec<String> {
        let own = || self.0.iter().filter(|ty| !ty.is_test);
        let packages = BTreeSet::from_iter(own().map(|ty| ty.package.as_str()));
        let is_top =
            |name: &&&str| !name.is_empty() && name.match_indices('.').all(|(at, _)| !packages.contains(&name[..at]));
        let unpackaged =
            BTreeSet::from_iter(own().filter(|ty| ty.package.is_empty()).map(|ty| ty.simple_name().to_owned()));
        packages.iter().filter(is_top).map(|name| format!("{name}.*")).chain(unpackaged).collect()
    }

    pub fn find(&self, class: &str) -> Option<&Type> {
        let class = dotted(class);
        self.0.iter().find(|ty| class.ends_with(&ty.name) && ty.qualified() == class)
    }

    /// For the overload whose parameters have these simple types.
    pub fn parameter_names(&self, class: &str, method: &str, types: &[String]) -> Option<Vec<String>> {
        Some(self.find(class)?.overload(method, types)?.parameters.iter().map(|it| it.name.clone()).collect())
    }
}

/// A comment, a literal, a word or a sign.
const TOKEN: &str = r#"//.*|(?s:/\*.*?\*/|""".*?""")|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w$\x{80}-\x{fefe}]+|\S"#;

fn is_word(token: &str) -> bool {
    token.starts_with(|it: char| it.is_alphabetic() || it == '_' || it == '$')
}

/// The tokens of a file, without its comments and annotations.
fn code<'a>(text: &'a str, tokens: &Regex) -> Vec<&'a str> {
    let is_comment = |token: &&str| token.starts_with("//") || token.starts_with("/*");
    let mut all = tokens.find_iter(text).map(|it| it.as_str()).filter(|it| !is_comment(it)).peekable();
    let mut kept = Vec::new();
    while let Some(token) = all.next() {
        if token != "@" || all.peek() == Some(&"interface") {
            kept.push(token);
            continue;
        }
        while all.next().is_some() && all.next_if_eq(&".").is_some() {}
        let mut depth = i32::from(all.next_if_eq(&"(").is_some());
        while let Some(token) = all.next_if(|_| depth > 0) {
            depth += i32::from(token == "(") - i32::from(token == ")");
        }
    }
    kept
}

fn types(text: &str, tokens: &Regex) -> Vec<Type> {
    let package = text.lines().find_map(|line| line.trim_start_matches('\u{feff}').trim().strip_prefix("package "));
    let package = package.and_then(|rest| rest.trim().split([';', ' ', '\r']).next()).unwrap_or_default();
    let place = |token: &str| {
        let start = token.as_ptr().addr() - text.as_ptr().addr();
        start..start + token.len()
    };
    // For each open brace, the type that it is the body of, and whether an enum's constants are still being listed.
    let (code, mut all, mut open) = (code(text, tokens), Vec::<Type>::new(), Vec::<Option<(usize, bool)>>::new());
    for statement in code.split_inclusive(|token| ["{", "}", ";"].contains(token)) {
        let Some((&end, words)) = statement.split_last() else { continue };
        let is_keyword =
            |pair: &[&str]| ["class", "interface", "enum", "record"].contains(&pair[0]) && is_word(pair[1]);
        let keyword =
            words.windows(2).position(is_keyword).filter(|&at| end == "{" && (at == 0 || words[at - 1] != "."));
        let mut body = None;
        if let Some(at) = keyword {
            let outer = open.iter().flatten().next_back().map(|&(outer, _)| format!("{}.", all[outer].name));
            let name = outer.unwrap_or_default() + words[at + 1];
            let mut ty = Type { package: package.into(), name, at: place(words[at + 1]), ..Type::default() };
            if let Some((name, all)) = parameters(words).filter(|_| words[at] == "record") {
                ty.members.extend(all.iter().filter_map(|it| declared_name(it)).map(|name| (name.into(), place(name))));
                ty.methods.push(Method { name: "new".into(), parameters: variables(&all), at: place(name) });
            }
            body = Some((all.len(), words[at] == "enum"));
            all.push(ty);
        } else if let Some(Some((ty, lists_constants))) = open.last_mut() {
            if *lists_constants {
                for name in list(words).into_iter().filter_map(|it| it.first().copied()) {
                    all[*ty].constants.push(name.into());
                    all[*ty].members.push((name.into(), place(name)));
                }
                *lists_constants = end != ";";
            } else {
                add_member(&mut all[*ty], words, place);
            }
        }
        match end {
            "{" => open.push(body),
            "}" => _ = open.pop(),
            _ => {}
        }
    }
    all
}

fn add_member(ty: &mut Type, words: &[&str], place: impl Fn(&str) -> Range<usize>) {
    let head = words.split(|&word| word == "=").next().unwrap_or_default();
    if let Some((written, all)) = parameters(head) {
        let name = if written == ty.simple_name() { "new" } else { written }.into();
        return ty.methods.push(Method { name, parameters: variables(&all), at: place(written) });
    }
    let declared = list(head);
    ty.fields.extend(declared.first().filter(|_| !head.contains(&"static")).and_then(|it| variable(it)));
    ty.members.extend(declared.iter().filter_map(|it| declared_name(it)).map(|name| (name.into(), place(name))));
}

/// The word before the first bracket, and what is declared in the brackets.
fn parameters<'a>(words: &[&'a str]) -> Option<(&'a str, Vec<Vec<&'a str>>)> {
    let open = words.iter().position(|&word| word == "(")?;
    let inside = words[open + 1..].split(|&word| word == ")").next()?;
    Some((words[..open].last()?, list(inside)))
}

/// The words and the marks of arrays between commas, without those in round and angle brackets.
fn list<'a>(words: &[&'a str]) -> Vec<Vec<&'a str>> {
    let (mut all, mut depth) = (vec![Vec::new()], 0);
    for &word in words {
        depth += i32::from(word == "(" || word == "<") - i32::from((word == ")" || word == ">") && depth > 0);
        match all.last_mut() {
            _ if depth == 0 && word == "," => all.push(Vec::new()),
            Some(last) if depth == 0 && (is_word(word) || ARRAY_MARKS.contains(&word)) => last.push(word),
            _ => {}
        }
    }
    all
}

/// The `[` of `[]`, and the dots of `...`.
const ARRAY_MARKS: [&str; 2] = ["[", "."];

fn declared_name<'a>(words: &[&'a str]) -> Option<&'a str> {
    words.iter().copied().rfind(|word| is_word(word))
}

fn variables(all: &[Vec<&str>]) -> Vec<Variable> {
    all.iter().filter_map(|it| variable(it)).collect()
}

fn variable(words: &[&str]) -> Option<Variable> {
    let mut names = words.iter().filter(|word| is_word(word)).rev();
    let (name, ty) = (names.next()?.to_string(), names.next()?.to_string());
    Some(Variable { ty, name, is_array: words.contains(&"[") || words.windows(2).any(|pair| pair == [".", "."]) })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORDER: &str = r#"package com.shop;
        /** class Not { } */
        @Entity(names = {"a", "}"})
        public class Order<T> {
            enum Status { NEW("{"), @Deprecated PAID { int größe; }, SHIPPED; static int count; }
            @Column(name = "s") private Status status = Status.NEW;
            static Status last;
            Order(int id) { Object kind = Order.class; }
            void add(final Map<String, List<T>> lines, @Min(1) int... größen) { int local; }
            void add(String note, int times) {}
            void add(String[] notes, int times) {}
            record Line(String item, int copies) {}
        }"#;

    #[test]
    fn declarations_are_found_among_comments_literals_and_annotations() {
        let sources = JavaSources(types(ORDER, &Regex::new(TOKEN).expect("a pattern")));
        let names = Vec::from_iter(sources.0.iter().map(Type::qualified));
        assert_eq!(names, ["com.shop.Order", "com.shop.Order.Status", "com.shop.Order.Line"]);
        assert_eq!(sources.0[1].constants, ["NEW", "PAID", "SHIPPED"]);
        assert_eq!(sources.0[0].fields, [Variable { ty: "Status".into(), name: "status".into(), is_array: false }]);
        let named = |class, method, types: &[&str]| {
            let types = Vec::from_iter(types.iter().map(|ty| ty.to_string()));
            sources.parameter_names(class, method, &types).expect("the method").join(" ")
        };
        assert_eq!(named("com.shop.Order", "add", &["Map", "int[]"]), "lines größen");
        assert_eq!(named("com.shop.Order", "add", &["String", "int"]), "note times");
        assert_eq!(named("com.shop.Order", "new", &["int"]), "id");
        assert_eq!(named("com.shop.Order$Line", "new", &["String", "int"]), "item copies");
        let order = sources.find("com.shop.Order").expect("the class");
        let after = |at: Option<Range<usize>>| ORDER[at.expect("a place").start..].lines().next().expect("a line");
        assert_eq!(
            after(order.place_of_method("add", &["String".into(), "int".into()])),
            "add(String note, int times) {}"
        );
        assert_eq!(
            after(order.place_of_method("add", &["String[]".into(), "int".into()])),
            "add(String[] notes, int times) {}"
        );
        assert_eq!(after(order.place_of_field("last")), "last;");
        assert_eq!(sources.patterns(), ["com.shop.*"]);
    }
}
