//! Decides whether a JVM that has been given the agent is watched, and where its report goes.

use std::io::ErrorKind;
use std::path::Path;
use std::ptr::null_mut;

use jni::JavaVM;
use jni::sys::{JNI_OK, jint};
use seqwatch_host::reports;

use crate::jvm::Jvmti;
use crate::options::Options;
use crate::{build_tool, terminal};

/// A JVM gives an environment of its own release of JVMTI, or of an earlier one.
const JVMTI_17: jint = 0x3011_0000;
const TOO_OLD: &str = "the agent needs Java 17 or later";

/// The tool interface of a JVM that is to be watched, or `None` for one that runs as if it had no agent.
pub fn enlist(vm: &JavaVM, options: &mut Options) -> Result<Option<Jvmti>, String> {
    let folder = options.reports_folder().map(Path::to_owned);
    // The command removes its folder when it is over. A daemon may have kept its environment.
    if folder.as_ref().is_some_and(|it| is_gone(it) && it.parent().is_some_and(Path::exists)) {
        return Ok(None);
    }
    if is_too_old(vm) {
        if !options.launched && !options.policy.may_idle {
            return Err(format!("this JVM is too old: {TOO_OLD}"));
        }
        let program = std::env::current_exe().map_or("a JVM".into(), |path| path.display().to_string());
        if folder.is_none_or(|folder| reports::note_unwatched(&folder, &program, TOO_OLD).is_err()) {
            terminal::show_warning(&format!("{program} runs unwatched: {TOO_OLD}"));
        }
        return Ok(None);
    }
    let tool = Jvmti::new(vm).map_err(|failure| failure.to_string())?;
    if options.launched && tool.property("sun.java.command").is_some_and(|command| build_tool::is_daemon(&command)) {
        return Ok(None);
    }
    if let Some(folder) = folder {
        match reports::claim(&options.json[0]) {
            Ok(claimed) => options.json[0] = claimed,
            Err(error) => {
                let folder = folder.display();
                terminal::show_warning(&format!(
                    "cannot report to {folder} ({error}), so this JVM gives its own verdicts"
                ));
                options.json.remove(0);
                (options.launched, options.policy.may_idle) = (false, true);
            }
        }
    }
    Ok(Some(tool))
}

fn is_gone(folder: &Path) -> bool {
    folder.metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
}

fn is_too_old(vm: &JavaVM) -> bool {
    let (vm, mut tool) = (vm.get_java_vm_pointer(), null_mut());
    // SAFETY: the pointer is a live JVM's, and `GetEnv` writes one pointer.
    unsafe { (**vm).GetEnv.map(|get| get(vm, &mut tool, JVMTI_17)) != Some(JNI_OK) }
}
