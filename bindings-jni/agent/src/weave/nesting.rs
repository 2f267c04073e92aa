//! Gives a nested class the call-site probes that it needs for the sake of the classes around it.

use jni::objects::JObject;

use crate::agent::Agent;
use crate::classes::Class;
use crate::jvm::{Jvm, Result};

/// Where Kotlin puts the bodies of an interface's methods.
const DEFAULT_METHODS: &str = "$DefaultImpls";

/// What the classes of Kotlin's lambdas extend.
const LAMBDAS: [&str; 2] = ["kotlin/coroutines/jvm/internal/SuspendLambda", "kotlin/jvm/internal/Lambda"];

pub(super) fn inherit(agent: &Agent, jvm: &mut Jvm<'_>, class: &Class, loader: &JObject<'_>) -> Result<()> {
    let classes = &agent.classes;
    let is_lambda = class.supertypes.first().is_some_and(|parent| LAMBDAS.contains(&&*parent.name));
    for (at, _) in class.name.match_indices('$') {
        let Some(outer) = classes.defined_by(jvm, loader, &class.name[..at])? else { continue };
        let mut sends = Vec::from_iter(outer.declared().map(|ty| classes.linkage.forbidden_sends(ty)));
        if class.name[at..] == *DEFAULT_METHODS || is_lambda {
            sends.push(outer.weaving.lock().wanted.sends.clone());
            let author = outer.weaving.lock().author.clone();
            class.weaving.lock().author = author.or(Some(outer));
        }
        sends.iter().for_each(|sends| class.weaving.lock().wanted.add_sends(sends));
    }
    Ok(())
}
