//! The project's classes for an analysis, and which of them are out of reach.
//!
//! The class path is only what a build has left, so a class that is not on it may well exist. The sources tell: if they
//! declare, import or use a name, then a build has such a class, and nothing is held against a spec that names it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use base::names::{Imports, Rank, TypeName, dotted, fits_name, simple_name};
use compile::Compiled;
use seqwatch_core::{Java, Linkage, MethodDecl, Origin, Program, TypeDecl, TypeRef};

use super::built::{Built, MOST_FITTING};
use super::sources::Sources;

/// As one spec file has them.
pub struct Classes {
    /// There is none without a JDK.
    pub built: Option<Arc<Built>>,
    pub sources: Arc<Sources>,
    /// Of two sources that declare one class, the one nearer to this is meant.
    pub near: PathBuf,
}

impl Classes {
    /// The JDK's best known classes need no build.
    fn is_of_platform(&self, name: &str) -> bool {
        self.built
            .as_deref()
            .is_some_and(|built| built.classes.path().named(name).iter().any(|class| needs_no_import(class)))
    }

    fn is_out_of_reach(&self, name: &str) -> bool {
        let (Some(built), sources) = (self.built.as_deref(), &self.sources.names) else { return true };
        if !own_classes(built, name).is_empty() {
            return is_in_doubt(built, name);
        }
        let found = built.classes.path().named(name);
        sources.declared.contains_key(name)
            || sources.imported.get(name).is_some_and(|imports| imports.iter().any(|import| !is_at_hand(built, import)))
            || (sources.used.contains(name) && !found.iter().any(|class| self.is_open(built, class)))
    }

    /// Whether a simple name can mean the class without an import.
    fn is_open(&self, built: &Built, class: &str) -> bool {
        built.origin(class) != Some(Origin::Platform)
            || needs_no_import(class)
            || self.sources.names.imported.contains_key(seqwatch_classfile::simple_name(class))
    }

    /// Whether the name, with its package or by an import, means a class that only the sources have.
    fn is_only_written(&self, built: &Built, name: &TypeName) -> bool {
        name.candidates()
            .any(|(_, class)| !is_at_hand(built, &class) && self.sources.declaring(&class, &self.near).is_some())
    }

    /// Whether the name may be that of a class in a package of which nothing is at hand.
    fn is_in_unknown_package(&self, built: &Built, name: &TypeName) -> bool {
        let is_unknown = |(_, candidate): (_, String)| {
            let package = candidate.rsplit_once('.').map_or("", |(package, _)| package);
            !package.contains(char::is_uppercase) && built.under(package).next().is_none()
        };
        let mut written = name.candidates().filter(|(rank, _)| *rank != Rank::Implicit);
        !built.has_libraries && written.any(is_unknown) && own_classes(built, simple_name(&name.text)).is_empty()
    }
}

impl ide::Classes for Classes {
    fn read(&self, program: Program) -> (Arc<Program>, BTreeSet<String>) {
        let mut settled = BTreeMap::<String, bool>::new();
        for (_, name) in Compiled::of(&program).names.iter().filter(|(_, name)| !name.is_pattern()) {
            let so_far = settled.entry(simple_name(&name.text).into()).or_insert(true);
            *so_far = *so_far && self.built.as_deref().is_some_and(|built| is_settled(built, name));
        }
        let is_out = |name: &str| {
            !self.are_built() && !self.is_of_platform(name)
                || settled.get(name) != Some(&true) && self.is_out_of_reach(name)
        };
        let (mut out, within): (BTreeSet<_>, BTreeSet<_>) =
            program.class_names().iter().cloned().partition(|name| is_out(name));
        let program = Arc::new(program);
        let program =
            self.built.as_deref().map_or(program.clone(), |built| built.classes.path().read_for(&program, &within));
        let names = Compiled::of(&program).names.iter().map(|(_, name)| name).filter(|name| !name.is_pattern());
        let is_far = |name: &TypeName| {
            let built = self.built.as_deref().filter(|built| !is_settled(built, name));
            built.is_some_and(|built| self.is_in_unknown_package(built, name) || self.is_only_written(built, name))
        };
        let far = names.filter(|name| is_out(simple_name(&name.text)) || is_far(name));
        out.extend(far.map(|name| simple_name(&name.text).into()));
        (program, out)
    }

    fn declare(&self, linkage: &Linkage, out_of_reach: &BTreeSet<String>) -> bool {
        let Some(built) = self.built.as_deref() else { return false };
        let names = &Compiled::of(linkage.program()).names;
        let patterns = Vec::from_iter(names.patterns().iter().map(|&id| names.get(id)));
        let fitting = Vec::from_iter(patterns.iter().map(|pattern| built.fitting(pattern)));
        let further = Vec::from_iter(fitting.iter().flat_map(|all| all.iter().take(MOST_FITTING).cloned()));
        let suggestions = || {
            let is_likely = |(class, origin): &&(String, Origin)| match origin {
                Origin::Program => !seqwatch_classfile::simple_name(class).starts_with(char::is_numeric),
                Origin::Platform => {
                    needs_no_import(class) && built.classes.standing(class).is_some_and(|(_, is_public)| is_public)
                }
                _ => self.sources.names.used.contains(seqwatch_classfile::simple_name(class)),
            };
            built
                .listing()
                .iter()
                .filter(is_likely)
                .map(|(class, _)| seqwatch_classfile::simple_name(class).into())
                .collect()
        };
        built.classes.declare(linkage, out_of_reach, &further, || built.suggestions.get_or_init(suggestions).clone());
        let may_fit_more = |pattern: &TypeName| {
            let names = &self.sources.names;
            let mut known = names.imported.values().flatten().chain(&names.used);
            known.any(|name| fits_name(&pattern.text, name) && self.is_out_of_reach(simple_name(name)))
        };
        let is_whole = |(pattern, all): (&&TypeName, &Arc<[String]>)| {
            all.len() <= MOST_FITTING && (!all.is_empty() || !may_fit_more(pattern))
        };
        self.are_built() && patterns.iter().zip(&fitting).all(is_whole)
    }

    fn are_built(&self) -> bool {
        self.built.as_deref().is_some_and(|built| !built.own.is_empty() || built.has_libraries)
    }

    fn unbuilt_members(&self, class: &TypeDecl) -> Vec<String> {
        let written = self.built.as_deref().and_then(|built| built.written.get(class.name.rsplit('.').next()?));
        let is_edited = class.origin == Origin::Program
            && written.is_some_and(|&time| self.sources.saved(&class.name, &self.near) > Some(time));
        let file = is_edited.then(|| self.sources.declaring(&class.name, &self.near)).flatten();
        let Some(ty) = file.as_ref().and_then(|file| file.find(&class.name)) else { return Vec::new() };
        let is_written_as = |(ty, written): (&TypeRef, &&str)| {
            let element = ty.arguments.first().filter(|_| ty.name.ends_with("[]")).unwrap_or(ty);
            element.variable.as_deref().unwrap_or(simple_name(&element.name)).trim_end_matches("[]") == *written
        };
        let is_built = |(name, parameters): &(&str, Option<Vec<&str>>)| match parameters {
            Some(types) => class.methods.iter().any(|it| {
                it.name == *name
                    && it.parameters.len() == types.len()
                    && it.parameters.iter().zip(types).all(is_written_as)
            }),
            None => class.fields.iter().any(|it| it.name == *name),
        };
        let with_accessors = |(name, parameters): (&str, Option<_>)| {
            // An annotation processor may make those of a field.
            let (first, rest) = name.split_at(name.ceil_char_boundary(1));
            let verbs = ["get", "is", "set"].into_iter().filter(|_| parameters.is_none());
            Vec::from_iter(verbs.map(|verb| format!("{verb}{}{rest}", first.to_uppercase())).chain([name.into()]))
        };
        ty.members().filter(|member| !is_built(member)).flat_map(with_accessors).collect()
    }

    fn lineage(&self, name: &str, imports: &[String]) -> Vec<Arc<TypeDecl>> {
        let read = |Built { classes, .. }: &Built| classes.lineage(&classes.resolve(name, imports).ok()??.0).ok();
        self.built.as_deref().and_then(read).unwrap_or_default()
    }

    fn starting_with(&self, package: Option<&str>, start: &str) -> Vec<(String, Origin)> {
        let fits = |(class, _): &&(String, Origin)| {
            let name = seqwatch_classfile::simple_name(class);
            // Anonymous and local classes are numbered.
            name.starts_with(char::is_alphabetic)
                && name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
        };
        let all = self.built.as_deref().into_iter().flat_map(|built| built.under(package.unwrap_or_default()));
        all.filter(fits).map(|(class, origin)| (class.replace('/', "."), *origin)).collect()
    }

    fn is_visible(&self, class: &str) -> bool {
        // The JDK's modules keep such packages to themselves, but for a few like `sun.misc`.
        if class.starts_with("sun.")
            || (class.starts_with("jdk.") || class.starts_with("com.sun.")) && class.contains(".internal.")
        {
            return false;
        }
        let class = class.replace('.', "/");
        let is_public = |built: &Built| built.classes.standing(&class).is_some_and(|(_, is_public)| is_public);
        self.built.as_deref().is_some_and(|built| built.origin(&class) == Some(Origin::Program) || is_public(built))
    }

    fn parameter_names(&self, class: &str, method: &MethodDecl) -> Option<Vec<String>> {
        let types = Vec::from_iter(method.parameter_names().map(|ty| simple_name(ty).into()));
        self.sources.declaring(class, &self.near)?.parameter_names(class, &method.name, &types)
    }
}

/// The internal names of the project's classes that have this simple name.
fn own_classes(built: &Built, name: &str) -> Vec<String> {
    let mut found = built.classes.path().named(name);
    found.retain(|class| built.origin(class) == Some(Origin::Program));
    found
}

/// By its qualified name, with dots throughout.
fn is_at_hand(built: &Built, class: &str) -> bool {
    built.classes.path().named(simple_name(class)).iter().any(|it| dotted(&it.replace('/', ".")) == class)
}

/// Whether the name's package or its import picks a class that is at hand, whatever other classes are called.
fn is_settled(built: &Built, name: &TypeName) -> bool {
    let written = Vec::from_iter(name.candidates().filter(|(rank, _)| *rank <= Rank::ImportedPackage));
    let is_imported = written.iter().any(|(rank, _)| *rank == Rank::Imported);
    let mut best = written.iter().filter(|(rank, _)| !is_imported || *rank <= Rank::Imported);
    best.any(|(_, class)| is_at_hand(built, class)) && !is_in_doubt(built, simple_name(&name.text))
}

/// Which of two modules' classes of one package and simple name is meant cannot be told. And a build may have removed
/// the file since it was listed, or be writing it.
fn is_in_doubt(built: &Built, name: &str) -> bool {
    let is_readable = |class: &String| built.classes.describe(class, false).is_ok_and(|it| it.is_some());
    built.modules.is_repeated(name) || !own_classes(built, name).iter().all(is_readable)
}

/// Whether a spec's simple name can mean the JDK's class of this internal name.
fn needs_no_import(class: &str) -> bool {
    let name = TypeName::new(seqwatch_classfile::simple_name(class), &Imports::default(), &Java);
    name.rank(&class.replace('/', "."), Origin::Platform).is_some()
}
