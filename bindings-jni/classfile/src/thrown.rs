//! Finds the exceptions that specs name without an import, as in `throws IOException`.

use std::collections::BTreeSet;

use seqwatch_core::{Linkage, Origin};

use crate::error::Result;
use crate::outline::supertypes;
use crate::{ClassFile, ClassPath, Flags};

impl ClassPath {
    /// The classes that have the simple name of a type in the specs.
    pub fn mentioned(&self, linkage: &Linkage) -> Vec<String> {
        let simple = |name: &String| name.rsplit('.').next().unwrap_or(name).to_owned();
        self.with_simple_names(&linkage.candidates().iter().map(simple).collect())
    }

    /// The simple names in the specs that look like an exception's, and that no import or implicit package explains.
    pub fn unimported_exceptions(linkage: &Linkage, exists: impl Fn(&str) -> bool) -> BTreeSet<String> {
        let simple = |name: &String| name.rsplit('.').next().unwrap_or(name).to_owned();
        let candidates = linkage.candidates();
        let exceptions = candidates.iter().filter(|name| name.ends_with("Exception") || name.ends_with("Error"));
        let (found, missing): (Vec<_>, Vec<_>) = exceptions.partition(|name| exists(name));
        let found: BTreeSet<String> = found.into_iter().map(simple).collect();
        missing.into_iter().map(simple).filter(|name| !found.contains(name)).collect()
    }

    /// Lets the classes of these names claim them, before any is declared. One that a method of a class in the specs
    /// declares has the claim of the program's own classes, and so beats a namesake in a library or the JDK.
    pub fn expect_exceptions(&self, names: &BTreeSet<String>, linkage: &Linkage) {
        let simple = |class: &str| class.rsplit(['/', '$']).next().unwrap_or(class).to_owned();
        let mut work = self.mentioned(linkage);
        let (mut seen, mut declared, mut own) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        while let Some(class) = work.pop() {
            let Some(found) = seen.insert(class.clone()).then(|| self.find(&class).ok().flatten()).flatten() else {
                continue;
            };
            let Ok(file) = ClassFile::parse(&found.bytes) else { continue };
            if !names.contains(&simple(&class)) {
                declared.extend(thrown(&file).unwrap_or_default());
                work.extend(supertypes(&file).map(str::to_owned));
            } else if found.origin == Origin::Program {
                own.insert(simple(&class));
            } else if found.origin == Origin::Platform && file.flags.has(Flags::PUBLIC) {
                linkage.expect(&class.replace('/', "."), Origin::Platform);
            }
        }
        for class in declared.iter().filter(|class| names.contains(&simple(class)) && !own.contains(&simple(class))) {
            linkage.expect(&class.replace('/', "."), Origin::Program);
        }
    }
}

/// The classes in the `throws` clauses of its methods (JVMS 4.7.5).
fn thrown(file: &ClassFile<'_>) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for mut table in file.methods()?.iter().filter_map(|method| method.attributes.reader("Exceptions")) {
        all.extend(table.list(|table| Ok(file.pool.class_name(table.u16()?)?.into_owned()))?);
    }
    Ok(all)
}
