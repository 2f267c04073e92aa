//! The classes that each loader has defined. Neither is kept alive.

use std::collections::HashMap;
use std::sync::Arc;

use jni::objects::{JObject, WeakRef};

use super::Class;
use crate::jvm::{Jvm, Result};

#[derive(Default)]
pub(super) struct Loaders {
    /// By the loader's identity hash.
    by_hash: HashMap<i32, Vec<Loader>>,
    /// The size at which to look for loaders that were collected.
    purge_at: usize,
    /// The classes from `-Xbootclasspath/a`, whose loader is null.
    boot: HashMap<String, Arc<Class>>,
}

struct Loader {
    object: WeakRef,
    classes: HashMap<String, Arc<Class>>,
}

impl Loaders {
    pub fn find(&mut self, jvm: &Jvm<'_>, loader: &JObject<'_>, name: &str) -> Result<Option<Arc<Class>>> {
        Ok(self.classes(jvm, loader)?.get(name).cloned())
    }

    /// Gives the class that the loader has under that name, which is an earlier one if two threads raced.
    pub fn add(&mut self, jvm: &Jvm<'_>, loader: &JObject<'_>, mut class: Class) -> Result<Arc<Class>> {
        class.loader = self.reference(jvm, loader)?;
        self.add_as(jvm, loader, class.name.clone(), Arc::new(class))
    }

    pub fn add_as(
        &mut self,
        jvm: &Jvm<'_>,
        loader: &JObject<'_>,
        name: String,
        class: Arc<Class>,
    ) -> Result<Arc<Class>> {
        Ok(self.classes(jvm, loader)?.entry(name).or_insert(class).clone())
    }

    pub fn reference(&mut self, jvm: &Jvm<'_>, loader: &JObject<'_>) -> Result<Option<WeakRef>> {
        Ok(if loader.is_null() { None } else { Some(self.entry(jvm, loader)?.object.clone()) })
    }

    fn classes(&mut self, jvm: &Jvm<'_>, loader: &JObject<'_>) -> Result<&mut HashMap<String, Arc<Class>>> {
        Ok(if loader.is_null() { &mut self.boot } else { &mut self.entry(jvm, loader)?.classes })
    }

    fn entry(&mut self, jvm: &Jvm<'_>, loader: &JObject<'_>) -> Result<&mut Loader> {
        if self.by_hash.len() > self.purge_at {
            self.by_hash.retain(|_, loaders| {
                loaders.retain(|loader| !loader.object.is_garbage_collected(&jvm.env).unwrap_or(false));
                !loaders.is_empty()
            });
            self.purge_at = 2 * self.by_hash.len() + 16;
        }
        let loaders = self.by_hash.entry(jvm.tool().identity_hash(loader)?).or_default();
        let known = loaders.iter().position(|known| known.object.is_same_object(&jvm.env, loader).unwrap_or(false));
        if known.is_none() {
            let object = jvm.env.new_weak_ref(loader)?.ok_or("a class has no loader".to_owned())?;
            loaders.push(Loader { object, classes: HashMap::new() });
        }
        let index = known.unwrap_or(loaders.len() - 1);
        Ok(&mut loaders[index])
    }
}
