//! The names and patterns by which specs refer to types, and which types each can mean.

mod method_pattern;

use std::sync::Arc;

use hashbrown::HashMap;

use crate::platform::Platform;
use crate::source::Span;
use crate::types::{Origin, TypeDecl};

pub use method_pattern::MethodPattern;
pub(crate) use method_pattern::has_annotation;

/// A spec's position in its program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SpecId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NameId(pub u32);

/// A spec's imports, each `a.b.Type` or `a.b.*`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Imports(Arc<[String]>);

impl Imports {
    pub fn new<'a>(imports: impl IntoIterator<Item = &'a str>) -> Self {
        Self(imports.into_iter().map(dotted).collect())
    }

    /// These and one more.
    #[must_use]
    pub fn with(&self, import: &str) -> Self {
        Self::new(self.0.iter().map(String::as_str).chain([import]))
    }

    pub fn all(&self) -> &[String] {
        &self.0
    }
}

/// How good a claim a type has to a name. The least wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Qualified,
    Imported,
    ImportedPackage,
    Implicit,
    Simple(Origin),
}

#[derive(Clone, Debug)]
pub struct TypeName {
    /// As written, with `.` for every separator.
    pub text: String,
    imports: Imports,
    platform: &'static dyn Platform,
    /// Each spec that uses the name, with its first mention there.
    pub uses: Vec<(SpecId, Span)>,
    /// Set if it stands for the types that may have such methods. Its text is then that of the call.
    pub methods: Option<MethodPattern>,
}

impl TypeName {
    pub fn new(text: &str, imports: &Imports, platform: &'static dyn Platform) -> Self {
        Self { text: dotted(text), platform, imports: imports.clone(), uses: Vec::new(), methods: None }
    }

    /// A pattern may mean any number of types, and a plain name only one.
    pub fn is_pattern(&self) -> bool {
        self.text.starts_with('@') || self.text.contains('*') || self.methods.is_some()
    }

    pub fn matches_pattern(&self, decl: &TypeDecl) -> bool {
        if let Some(methods) = &self.methods {
            return methods.may_fit_in(decl);
        }
        match self.text.strip_prefix('@') {
            Some(annotation) => decl.annotations.iter().any(|name| fits_name(annotation, name)),
            // `*Service` is about the program and its libraries, not about `ExecutorService`.
            None if decl.origin == Origin::Platform && self.text.starts_with('*') => false,
            None => fits_name(&self.text, &decl.name),
        }
    }

    /// The qualified names that this could stand for, best first.
    pub fn candidates(&self) -> impl Iterator<Item = (Rank, String)> + '_ {
        let text = &self.text;
        let first = text.split('.').next().unwrap_or_default();
        let qualified = text.contains('.').then(|| (Rank::Qualified, text.clone()));
        let imported = self.imports.0.iter().filter_map(move |import| {
            let package = import.strip_suffix(first)?;
            (package.is_empty() || package.ends_with('.')).then(|| (Rank::Imported, format!("{package}{text}")))
        });
        let packages = self.imports.0.iter().filter_map(move |import| {
            import.strip_suffix('*').map(|package| (Rank::ImportedPackage, format!("{package}{text}")))
        });
        let implicit =
            self.platform.implicit_packages().iter().map(move |package| (Rank::Implicit, format!("{package}.{text}")));
        qualified.into_iter().chain(imported).chain(packages).chain(implicit)
    }

    /// The claim that the type called `name` has to this plain name, if any.
    pub fn rank(&self, name: &str, origin: Origin) -> Option<Rank> {
        let qualified = dotted(name);
        let by_import = self.candidates().find(|(_, candidate)| *candidate == qualified).map(|(rank, _)| rank);
        by_import.or_else(|| {
            let unqualified = name.rsplit(['.', ':']).next().unwrap_or(name);
            let is_open = origin != Origin::Platform || self.platform.needs_no_import(name);
            (is_open && abbreviates(&self.text, unqualified)).then_some(Rank::Simple(origin))
        })
    }
}

/// Every name that a program's specs have for a type.
#[derive(Debug)]
pub struct TypeNames {
    pub platform: &'static dyn Platform,
    all: Vec<TypeName>,
    ids: HashMap<(String, Imports), NameId>,
    by_simple_name: HashMap<String, Vec<NameId>>,
    patterns: Vec<NameId>,
}

impl TypeNames {
    pub fn new(platform: &'static dyn Platform) -> Self {
        let (all, ids, by_simple_name, patterns) = Default::default();
        Self { platform, all, ids, by_simple_name, patterns }
    }

    /// Numbers a name or pattern that `spec` mentions at `span`.
    pub fn intern(&mut self, text: &str, imports: &Imports, spec: SpecId, span: Span) -> NameId {
        let id = self.number(text, imports);
        let uses = &mut self.all[id.0 as usize].uses;
        if uses.last().is_none_or(|&(last, _)| last != spec) {
            uses.push((spec, span));
        }
        id
    }

    /// Numbers the pattern of all types that may have such methods.
    pub fn intern_owners(&mut self, methods: MethodPattern, spec: SpecId, span: Span) -> NameId {
        let id = self.intern(&format!("{methods}(..)"), &Imports::default(), spec, span);
        self.all[id.0 as usize].methods = Some(methods);
        if !self.patterns.contains(&id) {
            self.patterns.push(id);
        }
        id
    }

    /// Numbers a name or pattern, whether or not a spec mentions it.
    pub fn number(&mut self, text: &str, imports: &Imports) -> NameId {
        let text = dotted(text);
        let next = NameId(self.all.len() as u32);
        let id = *self.ids.entry((text.clone(), imports.clone())).or_insert(next);
        if id == next {
            let name = TypeName::new(&text, imports, self.platform);
            if name.is_pattern() {
                self.patterns.push(id);
            } else {
                self.by_simple_name.entry_ref(simple_name(&name.text)).or_default().push(id);
            }
            self.all.push(name);
        }
        id
    }

    pub fn get(&self, id: NameId) -> &TypeName {
        &self.all[id.0 as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (NameId, &TypeName)> {
        self.all.iter().enumerate().map(|(index, name)| (NameId(index as u32), name))
    }

    /// The plain names that end like the qualified name of a type.
    pub fn ending_like(&self, name: &str) -> &[NameId] {
        self.by_simple_name.get(simple_name(name)).map_or(&[], Vec::as_slice)
    }

    pub fn patterns(&self) -> &[NameId] {
        &self.patterns
    }
}

/// A name with `.` for each of `.`, `::` and `$`.
pub fn dotted(name: &str) -> String {
    name.replace("::", ".").replace('$', ".")
}

/// Whether `written` is a qualified name, or its last parts.
pub fn abbreviates(written: &str, qualified: &str) -> bool {
    dotted(qualified).strip_suffix(written).is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
}

/// The last part of a qualified name.
pub fn simple_name(name: &str) -> &str {
    name.rsplit(['.', ':', '$']).next().unwrap_or(name)
}

/// Whether a qualified name fits a pattern. One without a dot is about the simple name.
pub fn fits_name(pattern: &str, name: &str) -> bool {
    if pattern.contains('.') { glob(pattern, &dotted(name)) } else { glob(pattern, simple_name(name)) }
}

/// Whether `text` fits `pattern`, in which `*` stands for any characters.
pub fn glob(pattern: &str, text: &str) -> bool {
    let Some((head, pattern)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let inner = text.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
    inner.is_some_and(|inner| middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)).is_some())
}

/// Positions in one of the program's lists, by the type names that the items there have.
pub struct Positions(HashMap<NameId, Vec<usize>>);

impl Positions {
    pub fn new<'a, T, Names: IntoIterator<Item = NameId>>(items: &'a [T], names: impl Fn(&'a T) -> Names) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (position, item) in items.iter().enumerate() {
            names(item).into_iter().for_each(|name| by_name.entry(name).or_default().push(position));
        }
        by_name.values_mut().for_each(Vec::dedup);
        Self(by_name)
    }

    /// Of the items that have any of the names, in order.
    pub fn of(&self, names: &[NameId]) -> Vec<usize> {
        let mut found = Vec::from_iter(names.iter().filter_map(|name| self.0.get(name)).flatten().copied());
        found.sort_unstable();
        found.dedup();
        found
    }
}
