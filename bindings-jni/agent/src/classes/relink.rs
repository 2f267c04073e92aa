//! Links new specs to the classes of a running JVM, for the console.

use std::sync::Arc;

use seqwatch_core::report::{Cause, Severity, Style};
use seqwatch_core::{Linkage, MethodId, Origin, Plan, TypeId, TypeKind};

use super::survey::class_path;
use super::{Class, Classes};
use crate::jvm::Jvmti;

impl Classes {
    /// Under the console, the program's own classes get every probe as they load. So new specs need not rewrite them,
    /// which would leave running methods, `main` among them, without the new probes and without their breakpoints.
    pub(super) fn probe_in_full(&self, class: &Arc<Class>, ty: TypeId) {
        let (decl, mut plan) = (&self.ty(ty).decl, Plan::default());
        let is_own = class.origin == Origin::Program || decl.methods.iter().any(|method| method.name == "main");
        if !is_own || matches!(class.kind, TypeKind::Proxy | TypeKind::Lambda) {
            return;
        }
        class.weaving.lock().is_full = true;
        let with_code = (0..).zip(&decl.methods).filter(|(_, method)| !method.is_abstract && !method.is_synthetic);
        plan.methods = with_code.map(|(index, _)| MethodId { owner: ty, index }).collect();
        (plan.sends.all, plan.waits) = (true, true);
        self.backlog.want(class, (ty, decl), &plan);
    }

    /// Every type keeps its id. If the specs do not fit the classes, nothing changes.
    pub fn relink(&self, linkage: Linkage, tool: Jvmti, adopt: impl FnOnce(Arc<Linkage>)) -> Result<(), String> {
        let linkage = Arc::new(linkage);
        for class in self.claim(&linkage, &mut class_path(tool), tool) {
            self.declare(&class);
        }
        let in_order = self.declaring.lock();
        linkage.take_over(&self.linkage);
        let errors = linkage
            .diagnostics_from(0)
            .into_iter()
            .filter(|found| (found.severity, found.cause) == (Severity::Error, Cause::Spec));
        let errors: String = errors.map(|error| error.render(Style::Plain)).collect();
        if !errors.is_empty() {
            return Err(format!("the specs do not fit the classes, so the earlier ones stay\n{errors}"));
        }
        adopt(linkage.clone());
        self.linkage.replace(linkage);
        drop(in_order);
        for (class, ty) in self.declared() {
            self.follow_plan(class, ty);
        }
        Ok(())
    }

    pub fn declared(&self) -> impl Iterator<Item = (&Arc<Class>, TypeId)> {
        self.types.iter().filter_map(|(_, ty)| Some((&ty.class, ty.class.declared()?)))
    }
}
