//! Finds the class that a name means to the code of the current call.

use std::collections::HashMap;
use std::sync::LazyLock;

use jni::objects::JObject;
use parking_lot::RwLock;
use seqwatch_core::TypeId;

use super::LiveHost;
use crate::classes::spellings;
use crate::jvm::Result;

/// By name, and by the type whose code uses it. A loader always gives the same class for a name.
static MEANT: LazyLock<RwLock<HashMap<String, HashMap<TypeId, TypeId>>>> = LazyLock::new(RwLock::default);

impl LiveHost<'_, '_> {
    /// Loads the class as the watched method's own code would, then as its receiver's and its caller's, and failing that
    /// as the application does.
    pub(super) fn type_named(&mut self, name: &str) -> Result<TypeId> {
        let classes = &self.agent.classes;
        let owner = self.situation.target.and_then(|target| target.method).map(|method| method.owner);
        let users = [owner, self.situation.receiver_type, self.situation.caller].into_iter().flatten();
        for user in users.filter(|&user| !classes.ty(user).class.is_platform()) {
            if let Some(&known) = MEANT.read().get(name).and_then(|by_user| by_user.get(&user)) {
                return Ok(known);
            }
            let loader = classes.ty(user).class.loader(self.jvm)?;
            if let Some(found) = self.load(name, &loader)? {
                MEANT.write().entry(name.into()).or_default().insert(user, found);
                return Ok(found);
            }
        }
        if let Some(known) = classes.linkage.find(name) {
            return Ok(known);
        }
        let loader = self.jvm.call(&self.jvm.runtime.system_loader, &[])?.l()?;
        Ok(self.load(name, &loader)?.ok_or_else(|| format!("there is no class {name}"))?)
    }

    fn load(&mut self, name: &str, loader: &JObject<'_>) -> Result<Option<TypeId>> {
        for spelling in spellings(name) {
            if let Some(class) = self.agent.classes.named(self.jvm, &spelling, loader)? {
                return Ok(Some(self.agent.classes.declare(&class)));
            }
        }
        Ok(None)
    }
}
