//! Goes back over the JDK's loaded classes for the calls that need probes there.

use crate::agent::Agent;
use crate::jvm::{Jvm, Result};
use crate::sites::PlatformCallees;

/// Works out the callees from the specs, and lists the loaded classes that call them for retransforming.
pub(super) fn begin(agent: &Agent, jvm: &mut Jvm<'_>) -> Result<()> {
    let (classes, callees) = (&agent.classes, PlatformCallees::find(&agent.classes));
    if callees.is_empty() {
        return Ok(());
    }
    agent.weaver.platform.replace(callees);
    jvm.scoped(0, |jvm| {
        let loaded = jvm.tool().loaded_classes()?;
        jvm.env.ensure_local_capacity(loaded.len() as i32 + 32)?;
        for mirror in &loaded {
            let name = jvm.tool().class_name(mirror)?;
            let bytes = classes.platform_bytes(&name);
            if let Some(class) = bytes.and_then(|bytes| agent.weaver.platform.caller(classes, &name, &bytes)) {
                classes.backlog.push(&class);
            }
        }
        Ok(())
    })
}
