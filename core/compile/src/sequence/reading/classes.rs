//! What the reading of a diagram asks about the classes at hand.

use std::collections::BTreeMap;

use base::names::glob;
use base::names::{Imports, Rank, TypeName, dotted, simple_name};
use base::platform::{Builtin, Platform};
use base::table::{Outline, Survey};
use base::types::{MethodDecl, MethodKind, Origin, ValueKind};
use syntax::call::CallLabel;

/// A survey, indexed.
pub(crate) struct Classes<'a> {
    survey: &'a Survey,
    platform: &'static dyn Platform,
    by_simple_name: BTreeMap<&'a str, Vec<&'a Outline>>,
}

/// A class with all that it inherits from.
#[derive(Clone)]
pub(super) struct Class<'a> {
    lineage: Vec<&'a Outline>,
    /// The name of the class that all others inherit from.
    root: &'static str,
    /// No supertype is missing, so a method that is not found is not there.
    pub is_whole: bool,
}

impl<'a> Classes<'a> {
    pub fn new(survey: &'a Survey, platform: &'static dyn Platform) -> Self {
        Self { survey, platform, by_simple_name: survey.by_simple_name() }
    }

    /// The classes that a name can mean, each with its claim. One of the platform's that needs an import has none.
    pub(super) fn named(&self, text: &str, imports: &Imports) -> Vec<(Class<'a>, Option<Rank>)> {
        let name = TypeName::new(text, imports, self.platform);
        let ends_so = |outline: &Outline| {
            dotted(&outline.decl.name)
                .strip_suffix(&name.text)
                .is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
        };
        let all = self.by_simple_name.get(simple_name(text)).into_iter().flatten().filter(|outline| ends_so(outline));
        all.map(|outline| (self.class(outline), name.rank(&outline.decl.name, outline.decl.origin))).collect()
    }

    pub(super) fn get(&self, qualified: &str) -> Option<Class<'a>> {
        self.survey.get(qualified).map(|outline| self.class(outline))
    }

    /// Whether every class of this name would be at hand.
    pub(super) fn has_looked_for(&self, text: &str) -> bool {
        self.survey.names.contains(simple_name(text))
    }

    /// The subtypes of an interface or an abstract class that are at hand.
    pub(super) fn implementations(&self, of: &Class<'a>) -> impl Iterator<Item = Class<'a>> {
        let all = self.survey.outlines.values().filter(|_| of.outline().is_abstract());
        all.map(|outline| self.class(outline)).filter(|class| class.is_below(of))
    }

    fn class(&self, outline: &'a Outline) -> Class<'a> {
        let (lineage, is_whole) = self.survey.lineage(outline);
        Class { lineage, root: self.platform.class(Builtin::Object).unwrap_or_default(), is_whole }
    }
}

impl<'a> Class<'a> {
    pub fn outline(&self) -> &'a Outline {
        self.lineage[0]
    }

    pub fn name(&self) -> &'a str {
        &self.outline().decl.name
    }

    pub fn origin(&self) -> Origin {
        self.outline().decl.origin
    }

    /// Its constructors, and its own and inherited methods.
    pub fn methods(&self) -> Vec<&'a MethodDecl> {
        let inherited = self.lineage[1..].iter().flat_map(|outline| &outline.decl.methods);
        let all = self.outline().decl.methods.iter().chain(inherited.filter(|it| it.kind != MethodKind::Constructor));
        all.filter(|method| method.is_nameable()).collect()
    }

    /// The overloads of a name. Those that every object has do not count: `notify` on an arrow is a plain verb.
    pub fn overloads<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s MethodDecl> {
        let own = self.lineage.iter().filter(|outline| outline.decl.name != self.root);
        own.flat_map(move |outline| outline.methods(name)).filter(|method| method.kind != MethodKind::Constructor)
    }

    pub fn has_method(&self, name: &str) -> bool {
        self.overloads(name).next().is_some()
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.lineage.iter().flat_map(|outline| &outline.decl.fields).any(|field| field.name == name)
    }

    /// Whether the call names one of its methods, or the class itself.
    pub fn knows(&self, call: &CallLabel) -> bool {
        self.has_method(call.name.as_str()) || call.name.text == simple_name(self.name())
    }

    /// Whether it is a subtype of the other, and not the same.
    pub fn is_below(&self, other: &Class<'_>) -> bool {
        self.lineage[1..].iter().any(|outline| outline.decl.name == other.name())
    }

    /// Whether a call of the method on one of its objects gets to the code that `above` has for it.
    pub fn passes_up(&self, name: &str, above: &Class<'_>) -> bool {
        let is_below = |outline: &&&Outline| above.lineage.iter().all(|upper| upper.decl.name != outline.decl.name);
        let mut overrides = self.lineage.iter().filter(is_below).filter(|outline| outline.implements(name));
        let is_declared_only = !above.lineage.iter().any(|outline| outline.implements(name));
        !is_declared_only && overrides.all(|outline| outline.calls_super.contains(name))
    }

    /// Whether a call of the method only asks something. Where that depends on other classes' code, as it does for an
    /// interface, Java's way to name such methods has to tell.
    pub fn is_query(&self, name: &str) -> bool {
        let is_getter = ["get", "is", "has"]
            .iter()
            .any(|verb| name.strip_prefix(verb).is_some_and(|rest| rest.starts_with(char::is_uppercase)));
        let mut owners = self.lineage.iter().filter(|outline| outline.methods(name).next().is_some());
        self.has_method(name)
            && self.overloads(name).all(|method| method.result.kind != ValueKind::Void && !method.writes_fields)
            && (is_getter || owners.all(|outline| outline.only_reads.contains(name)))
    }

    /// Whether it makes an object of this class or of a sibling, as the case may be.
    pub fn chooses(&self, made: &Class<'_>) -> bool {
        self.lineage.iter().any(|outline| outline.chooses.contains(made.name()))
    }

    /// Its methods without those that every object has, which nobody has misspelt.
    pub fn own_methods(&self) -> Vec<&'a MethodDecl> {
        let lineage = self.lineage.iter().copied().filter(|outline| outline.decl.name != self.root).collect();
        if self.name() == self.root { self.methods() } else { Self { lineage, ..*self }.methods() }
    }

    /// Whether its code calls a method of this name, if that is known.
    pub fn calls(&self, name: &str) -> Option<bool> {
        let own = self.lineage.iter().filter(|outline| outline.decl.origin != Origin::Platform);
        own.map(|outline| Some(outline.calls.as_ref()?.iter().any(|called| glob(name, called))))
            .try_fold(false, |any, has| Some(any || has?))
    }
}
