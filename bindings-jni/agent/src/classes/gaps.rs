//! The probes that could not be placed, and the types whose calls are missed for that.
//!
//! A huge method of a generated parser may call `List.add` while a machine watches `Cart.add`. Its call sites go
//! without probes, and nothing is lost: `Cart` sees its own calls. So a gap stops a spec only once a type is declared
//! that depends on the probe, which may be long after.

use std::sync::Arc;

use parking_lot::Mutex;
use seqwatch_core::{MethodId, Plan, TypeId, TypeKind};

use crate::classes::{Class, Classes};

#[derive(Clone)]
pub enum Missed {
    /// What the objects of the class and of its subclasses do in its methods.
    Code,
    /// Calls that the class makes, as the instruction names them.
    Calls { owner: Box<str>, name: Box<str> },
}

#[derive(Clone)]
pub struct Gap {
    pub class: Arc<Class>,
    pub missed: Missed,
    pub reason: String,
}

#[derive(Default)]
pub struct Gaps(Mutex<Vec<Gap>>);

impl Gaps {
    pub fn add(&self, classes: &Classes, gap: Gap) {
        self.0.lock().push(gap.clone());
        classes.declared().for_each(|(class, ty)| gap.judge(classes, class, ty));
    }

    /// For a type that is declared, or that new specs are linked to.
    pub fn judge(&self, classes: &Classes, class: &Arc<Class>, ty: TypeId) {
        let gaps = self.0.lock().clone();
        gaps.iter().for_each(|gap| gap.judge(classes, class, ty));
    }
}

impl Gap {
    fn judge(&self, classes: &Classes, class: &Arc<Class>, ty: TypeId) {
        if !class.is_relevant() {
            return;
        }
        let (linkage, ancestors) = (&classes.linkage, class.ancestors());
        match &self.missed {
            Missed::Code => {
                if ancestors.iter().any(|it| Arc::ptr_eq(it, &self.class)) && linkage.plan(ty) != Plan::default() {
                    linkage.cannot_watch(ty, &self.reason);
                }
            }
            Missed::Calls { owner, name } => {
                let has_no_probes = class.is_platform() || matches!(class.kind, TypeKind::Interface | TypeKind::Lambda);
                let name = if &**name == "<init>" { "new" } else { name };
                let is_missed_in = |ancestor: &Arc<Class>| {
                    let owner = if Arc::ptr_eq(ancestor, class) { Some(ty) } else { ancestor.declared() };
                    owner.is_some_and(|owner| {
                        let mut methods = (0..).zip(&classes.ty(owner).decl.methods);
                        methods.any(|(index, method)| {
                            method.name == name && linkage.watch(ty, MethodId { owner, index }).is_some()
                        })
                    })
                };
                let stores = || {
                    let mut types =
                        ancestors.iter().filter_map(|it| if Arc::ptr_eq(it, class) { Some(ty) } else { it.declared() });
                    types.any(|owner| {
                        let mut methods = (0..).zip(&classes.ty(owner).decl.methods);
                        methods.any(|(index, it)| {
                            it.descriptor == name && linkage.watch(ty, MethodId { owner, index }).is_some()
                        })
                    })
                };
                if ancestors.iter().any(|it| *it.name == **owner) && stores() {
                    let writer = self.class.name.replace('/', ".");
                    linkage.cannot_watch(ty, &format!("{writer} assigns its `{name}` {}", self.reason));
                }
                if has_no_probes && ancestors.iter().any(|it| *it.name == **owner) && ancestors.iter().any(is_missed_in)
                {
                    let caller = self.class.name.replace('/', ".");
                    linkage.cannot_watch(ty, &format!("{caller} calls its `{name}` {}", self.reason));
                }
            }
        }
    }
}
