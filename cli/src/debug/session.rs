//! Passes commands to the agent while its program is stopped, and shows what it says.
//!
//! The command, the agent and the user each have a thread that waits for them, so that none is waited for in vain.

use std::collections::VecDeque;
use std::io::{BufReader, stdin};
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Child;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use anyhow::Result;
use seqwatch_host::console::{Command, Reply, is_complete, parse, receive, send, statements};

use super::help;
use super::prompt::{Prompt, TerminalModes};
use crate::{launch, terminal};

/// Where commands come from once the script has no more.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Terminal,
    Pipe,
    Nothing,
}

enum Happening {
    /// The program waits for a command. The names are for completion.
    Stopped(Arc<UnixStream>, Vec<String>),
    /// `None` at the end of the input.
    Typed(Option<String>),
    JvmGone,
    CommandEnded(Result<u8>),
}

pub struct Session {
    pub has_changed_specs: bool,
    queue: VecDeque<String>,
    input: Input,
    /// The agent and its names, while it waits for a command.
    stopped: Option<(Arc<UnixStream>, Vec<String>)>,
    modes: Option<TerminalModes>,
    ask_user: Sender<Vec<String>>,
    tell: Sender<Happening>,
    happenings: Receiver<Happening>,
}

impl Session {
    pub fn new(script: &str, input: Input) -> Result<Self> {
        let ((tell, happenings), (ask_user, requests)) = (channel(), channel());
        let (mut prompt, typed) = ((input == Input::Terminal).then(Prompt::new).transpose()?, tell.clone());
        thread::spawn(move || {
            let mut read = |names| prompt.as_mut().map_or_else(read_piped, |prompt| prompt.read(names));
            requests.into_iter().try_for_each(|names| typed.send(Happening::Typed(read(names))))
        });
        let (queue, stopped, modes) = (statements(script).into(), None, None);
        Ok(Self { has_changed_specs: false, queue, input, stopped, modes, ask_user, tell, happenings })
    }

    /// Gives the command's exit status.
    pub fn run(&mut self, listener: UnixListener, mut child: Child) -> Result<u8> {
        let (from_agent, from_child) = (self.tell.clone(), self.tell.clone());
        thread::spawn(move || {
            listen(listener, &from_agent);
            from_agent.send(Happening::JvmGone)
        });
        thread::spawn(move || from_child.send(Happening::CommandEnded(launch::wait(&mut child))));
        let mut has_met = false;
        loop {
            match self.happenings.recv()? {
                Happening::Stopped(agent, names) => (self.stopped, has_met) = (Some((agent, names)), true),
                Happening::Typed(text) => self.take(text),
                Happening::JvmGone => self.let_go(),
                Happening::CommandEnded(status) => {
                    self.let_go();
                    if !has_met {
                        terminal::show("No JVM reached a main method, so the console was never opened.\n");
                    } else if let Some(next) = self.queue.front() {
                        terminal::show(&format!("The program has ended before the command `{next}`.\n"));
                    }
                    return status;
                }
            }
            self.answer()?;
        }
    }

    fn take(&mut self, typed: Option<String>) {
        self.modes = None;
        match typed {
            Some(text) => self.queue.extend(statements(&text)),
            None if self.input == Input::Terminal => self.queue.push_back("quit".into()),
            None => self.input = Input::Nothing,
        }
    }

    fn let_go(&mut self) {
        if let Some(modes) = self.modes.take() {
            modes.restore();
        }
        if self.stopped.take().is_some() {
            terminal::show("The program has ended while it was stopped.\n");
        }
    }

    /// Gives a waiting agent its next command, or asks the user for one.
    fn answer(&mut self) -> Result<()> {
        let Some((agent, names)) = self.stopped.clone() else { return Ok(()) };
        let Some(command) = self.next_command().or((self.input == Input::Nothing).then_some(Command::Continue)) else {
            self.modes = (self.input == Input::Terminal).then(TerminalModes::save).transpose()?;
            return Ok(self.ask_user.send(names)?);
        };
        self.has_changed_specs |= matches!(command, Command::LoadSpec(_) | Command::DeleteSpec(_));
        // If it fails, the JVM has gone, and the listening thread is about to say so.
        if send(&mut &*agent, &command).is_ok() {
            self.stopped = None;
        }
        Ok(())
    }

    fn next_command(&mut self) -> Option<Command> {
        loop {
            match parse(&self.queue.pop_front()?) {
                Ok(Command::Help(topic)) => terminal::show(&help::about(&topic)),
                Ok(command) => return Some(command),
                Err(message) => terminal::show_error(&message),
            }
        }
    }
}

/// Serves the first JVM until it has gone. Later ones find nobody listening, and run without stopping.
fn listen(listener: UnixListener, tell: &Sender<Happening>) -> Option<()> {
    let agent = Arc::new(listener.accept().ok()?.0);
    drop(listener);
    let mut replies = BufReader::new(&*agent);
    loop {
        match receive(&mut replies)? {
            Reply::Say(text) => terminal::show(&format!("{}\n", text.trim_end_matches('\n'))),
            Reply::Error(message) => terminal::show_error(&message),
            Reply::Ready(names) => {
                tell.send(Happening::Stopped(agent.clone(), names)).ok()?;
                continue;
            }
        }
        send(&mut &*agent, &()).ok()?;
    }
}

fn read_piped() -> Option<String> {
    let mut text = String::new();
    let complain = |error: &std::io::Error| terminal::show_error(&format!("cannot read a command: {error}"));
    while stdin().read_line(&mut text).inspect_err(complain).ok()? > 0 && !is_complete(&text) {}
    Some(text).filter(|text| !text.is_empty())
}
