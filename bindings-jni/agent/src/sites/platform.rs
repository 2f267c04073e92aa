//! Chooses the call sites in the JDK's own code that get probes.
//!
//! For `neg <<indirect>> sleep(..)` on `Thread`, that is the call in `TimeUnit.sleep`. A probe in the callee would not
//! do: `Thread.sleep` is native, and a lifeline of `OutputStream` stands for classes that no spec names.

use std::collections::BTreeSet;
use std::sync::Arc;

use seqwatch_classfile::ClassFile;
use seqwatch_core::MethodId;

use crate::classes::backlog::may_be_spliced;
use crate::classes::{Class, Classes};

/// The JDK's types that specs name, each with the methods that count whoever calls them.
#[derive(Default)]
pub struct PlatformCallees(Vec<(Arc<Class>, BTreeSet<String>)>);

impl PlatformCallees {
    pub fn find(classes: &Classes) -> Self {
        let mut callees = Vec::new();
        for (class, ty) in classes.declared().filter(|(class, _)| class.is_platform() && class.is_relevant()) {
            let mut names = BTreeSet::new();
            for owner in class.ancestors().iter().filter_map(|ancestor| ancestor.declared()) {
                for (index, method) in (0..).zip(&classes.ty(owner).decl.methods) {
                    if classes.linkage.counts_from_platform(ty, MethodId { owner, index }).is_some() {
                        names.insert(if method.name == "new" { "<init>".into() } else { method.name.clone() });
                    }
                }
            }
            callees.extend((!names.is_empty()).then(|| (class.clone(), names)));
        }
        Self(callees)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether an instruction that names this method may call one of them.
    pub fn has(&self, classes: &Classes, owner: &str, name: &str) -> bool {
        self.0.iter().filter(|(_, names)| names.contains(name)).any(|(class, _)| {
            let inherits = |class: &Arc<Class>, from: &str| class.ancestors().iter().any(|it| it.name == from);
            (owner != "java/lang/Object" && name != "<init>" && inherits(class, owner))
                || classes.platform(owner).is_some_and(|owner| inherits(&owner, &class.name))
        })
    }

    /// The class, if it is one of the JDK's that makes such a call.
    pub fn caller(&self, classes: &Classes, name: &str, bytes: &[u8]) -> Option<Arc<Class>> {
        let file = (!self.0.is_empty() && may_be_spliced(name)).then(|| ClassFile::parse(bytes).ok())??;
        file.refers_to_method(|owner, name| self.has(classes, owner, name)).then(|| classes.platform(name))?
    }
}
