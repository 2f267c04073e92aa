//! Offers classes and packages.

use std::collections::{BTreeMap, BTreeSet};

use base::names::{Imports, TypeName, dotted, simple_name};
use base::platform::Java;
use base::types::Origin;

use super::{Completions, Cursor, Offer, OfferKind};

/// How many classes are offered at a time.
const MOST: usize = 100;

impl Cursor<'_> {
    /// `first`, and then the classes that start as the word does. One that its simple name would not mean comes with its package.
    pub(super) fn types(&self, imports: &[String], first: Vec<Offer>) -> Completions {
        let imports = Imports::new(imports.iter().map(String::as_str));
        match self.qualifier().map(dotted) {
            Some(qualifier) => self.inside(&qualifier, &imports, first),
            None => self.by_simple_name(Some(&imports), first),
        }
    }

    pub(super) fn imports(&self) -> Completions {
        match self.qualifier().map(dotted) {
            Some(package) => self.inside(&package, &Imports::default(), Vec::new()),
            None => self.by_simple_name(None, Vec::new()),
        }
    }

    /// Without imports to go by, each has its package.
    fn by_simple_name(&self, imports: Option<&Imports>, first: Vec<Offer>) -> Completions {
        let mut found = self.classes.starting_with(None, self.typed);
        // A library has thousands of classes for each letter.
        found.retain(|(_, origin)| *origin == Origin::Program || self.typed.len() > 1);
        let mut namesakes = BTreeMap::<_, Vec<_>>::new();
        found.iter().for_each(|class| namesakes.entry(simple_name(&class.0)).or_default().push(class));
        let rank = |(class, origin): &(String, Origin)| {
            TypeName::new(simple_name(class), imports?, &Java).rank(class, *origin)
        };
        let is_meant = |class: &(String, Origin)| {
            let mut rivals = namesakes[simple_name(&class.0)].iter().filter(|rival| rival.0 != class.0);
            rank(class).is_some_and(|own| rivals.all(|rival| rank(rival).is_none_or(|theirs| own < theirs)))
        };
        let mut best = Vec::from_iter(&found);
        best.sort_by_key(|(class, origin)| {
            (*origin != Origin::Program, class.contains('$'), simple_name(class).len(), *origin != Origin::Platform)
        });
        let offers = best.into_iter().filter(|(class, _)| self.classes.is_visible(class)).take(MOST).map(|class| {
            let offer = Offer::new(simple_name(&class.0), OfferKind::Class, Some(dotted(&class.0)));
            if is_meant(class) { offer } else { Offer { text: dotted(&class.0), ..offer } }
        });
        Completions { is_partial: true, ..self.offer(first.into_iter().chain(offers)) }
    }

    /// The classes and packages right inside a package, or the classes inside a class.
    fn inside(&self, qualifier: &str, imports: &Imports, first: Vec<Offer>) -> Completions {
        let outer = self.classes.lineage(qualifier, imports.all()).first().map(|class| class.name.clone());
        let package =
            outer.as_ref().map_or(qualifier, |outer| outer.rsplit_once('.').map_or("", |(package, _)| package));
        let start = outer.as_ref().map_or(format!("{package}."), |outer| format!("{outer}$"));
        let (mut classes, mut packages) = (Vec::new(), BTreeSet::new());
        for (class, _) in self.classes.starting_with(Some(package), "") {
            match class.strip_prefix(&start).map(|rest| (rest, rest.split_once('.'))) {
                Some((_, Some((package, _)))) => _ = packages.insert(String::from(package)),
                Some((name, None)) if !name.contains('$') && self.classes.is_visible(&class) => {
                    classes.push(Offer::new(name, OfferKind::Class, Some(dotted(&class))));
                }
                _ => {}
            }
        }
        let packages = packages.into_iter().map(|name| Offer::new(name, OfferKind::Package, None));
        self.offer(first.into_iter().chain(classes).chain(packages))
    }
}
