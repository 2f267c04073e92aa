//! The real prompt, through a pseudo-terminal.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Child, Command};

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, tcgetattr};
use seqwatch_testkit::jdks;

use super::deaths::kill_jvm;
use super::{bank, debug};
use crate::project::Project;
use crate::transcript::Transcript;

struct Terminal {
    console: Child,
    keyboard: File,
    screen: Transcript,
}

impl Terminal {
    /// The program's standard output goes to the file `stdout`.
    fn open(project: &Project) -> Self {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).expect("a pseudo-terminal");
        grantpt(&master).and_then(|()| unlockpt(&master)).expect("its other end");
        let name = ptsname(&master, Vec::new()).expect("its name").into_string().expect("its name");
        let end = || File::options().read(true).write(true).open(&name).expect("its other end");
        fs::create_dir_all(project.path().join("tmp")).expect("a folder");
        let inner = debug(project, &jdks()[0], &["-s", "deposit.puml"]);
        // In a session of its own, the pseudo-terminal is its `/dev/tty`.
        let mut command = Command::new("setsid");
        command.args(["--ctty", "--wait"]).arg(inner.get_program()).args(inner.get_args()).current_dir(project.path());
        command.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.env("TERM", "xterm").env("XDG_STATE_HOME", project.path()).env("TMPDIR", project.path().join("tmp"));
        command.stdin(end()).stderr(end()).stdout(File::create(project.path().join("stdout")).expect("a file"));
        let (console, keyboard) = (command.spawn().expect("setsid, from util-linux"), File::from(master));
        Self { console, screen: Transcript::of(keyboard.try_clone().expect("a copy")), keyboard }
    }

    /// Waits for the prompt, types, and waits for the answer.
    #[track_caller]
    fn types(&mut self, keys: &str, answer: &str) {
        self.screen.wait_for("seqwatch> ");
        self.keyboard.write_all(keys.as_bytes()).expect("the terminal takes keys");
        self.screen.wait_for(answer);
    }
}

#[test]
fn completes_and_remembers_what_is_typed() {
    let project = bank();
    let mut terminal = Terminal::open(&project);
    terminal.types("help\r", "Evaluate OCL");
    terminal.types("on rea\tMain.25: {\rstop }\r", "Rule 1: on reach Main.25.");
    terminal.types("cont\t\r", "Hit breakpoint at Main.25");
    terminal.types("print 1111 * @ro\t\r", "\n1111\r\n");
    terminal.types("on exit Account.dep\t\r", "Rule 2: on exit Account.deposit.");
    terminal.types("delete 2; continue\r", "Hit breakpoint at Main.25");
    terminal.types("\x1b[A\x1b[A\x1b[A\r", "\n2222\r\n");
    terminal.types("not this\x03", "\n");
    terminal.types("delete 1; continue\r", "1 held");
    assert_eq!(terminal.console.wait().expect("it ends").code(), Some(0));
    assert_eq!(fs::read_to_string(project.path().join("stdout")).expect("a file"), "refused\nbalance 59\n");

    let mut terminal = Terminal::open(&project);
    terminal.types("\x1b[A\x1b[A\r", "there is no local `@round`");
    terminal.types("\x04", "unexercised");
    assert_eq!(terminal.console.wait().expect("it ends").code(), Some(3));
}

#[test]
fn gives_the_terminal_back_when_the_program_dies() {
    let project = bank();
    let mut terminal = Terminal::open(&project);
    let echoes =
        |terminal: &Terminal| tcgetattr(&terminal.keyboard).expect("modes").local_modes.contains(LocalModes::ECHO);
    terminal.types("half a comm", "half a comm");
    assert!(!echoes(&terminal));
    kill_jvm(&project);
    terminal.screen.wait_for("The program has ended while it was stopped");
    assert_eq!(terminal.console.wait().expect("it ends").code(), Some(3));
    assert!(echoes(&terminal));
}
