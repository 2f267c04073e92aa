//! Starts the user's command with the agent in every JVM, and waits for it.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use anyhow::{Context, Result};
use seqwatch_load::cds;

use crate::agent::unpack;

const TOOL_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
const GRADLE_SCRIPT: &str = include_str!("launch.gradle");
/// Where that script looks for the agent's option. The script itself never changes, so Gradle compiles it once.
const GRADLE_VARIABLE: &str = "SEQWATCH_TOOL_OPTION";

/// The user's command, with `agent` among the JVM's options.
///
/// `java` itself takes it as an argument, which leaves the program's environment as it is, and the agent passes itself
/// on to its children. Gradle gets a script. Any other command passes it on through the environment, and each JVM
/// then prints a line that says so.
pub fn command(words: &[OsString], agent: &str) -> Result<Command> {
    let (program, arguments) = words.split_first().context("there is no command to run")?;
    let mut command = Command::new(program);
    let quote = if agent.contains('"') { '\'' } else { '"' };
    let quoted = format!("{quote}{agent}{quote}");
    match Path::new(program).file_stem().and_then(|name| name.to_str()) {
        Some("java") => command.arg(agent),
        Some("gradle" | "gradlew") => {
            let script = unpack("seqwatch.gradle", GRADLE_SCRIPT.as_bytes())?;
            command.arg("--init-script").arg(script).env(GRADLE_VARIABLE, quoted)
        }
        _ => {
            let mut options = env::var_os(TOOL_OPTIONS).unwrap_or_default();
            options.push(if options.is_empty() { quoted } else { format!(" {quoted}") });
            command.env(TOOL_OPTIONS, options)
        }
    };
    command.args(arguments);
    Ok(command)
}

/// The command as it is, and why, if its JVM would refuse to start with an agent.
pub fn without_agent(words: &[OsString]) -> Option<(Command, &'static str)> {
    let texts = Vec::from_iter(words.iter().map(|word| word.to_string_lossy().into_owned()));
    let options = Vec::from_iter(cds::VARIABLES.iter().filter_map(|name| env::var(name).ok()));
    let (program, arguments) = words.split_first().filter(|_| cds::writes_archive(&texts, &options, ".".as_ref()))?;
    let mut command = Command::new(program);
    command.args(arguments);
    Some((command, cds::WHY_UNWATCHED))
}

pub fn start(command: &mut Command) -> Result<Child> {
    command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))
}

/// Waits for the command, and gives its status as a shell would.
///
/// Ctrl-C reaches the command from the terminal, and a request to end is passed on to it. Either way we outlive it,
/// to give the report.
#[cfg(unix)]
pub fn wait(child: &mut Child) -> Result<u8> {
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use std::os::unix::process::ExitStatusExt;

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGHUP])?;
    let (handle, pid) = (signals.handle(), Pid::from_child(child));
    std::thread::spawn(move || {
        for _ in signals.forever().filter(|signal| matches!(*signal, SIGTERM | SIGHUP)) {
            // It fails only if the command has just ended.
            let _ = kill_process(pid, Signal::TERM);
        }
    });
    let status = child.wait()?;
    handle.close();
    Ok(status.signal().map_or_else(|| code(status), |signal| 128 + signal as u8))
}

/// Waits for the command, and gives its status.
#[cfg(not(unix))]
pub fn wait(child: &mut Child) -> Result<u8> {
    Ok(code(child.wait()?))
}

fn code(status: ExitStatus) -> u8 {
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX)
}
