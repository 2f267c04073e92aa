//! The connection to `seqwatch debug`: a socket in a folder that only its user can enter.

use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use seqwatch_load::console::{Command, Reply, receive, send};

trait Stream: Read + Write + Send {}

impl<T: Read + Write + Send> Stream for T {}

#[derive(Default)]
pub(super) struct Channel(Option<BufReader<Box<dyn Stream>>>);

impl Channel {
    #[cfg(unix)]
    pub fn connect(socket: &Path) -> io::Result<Self> {
        Ok(Self(Some(BufReader::new(Box::new(std::os::unix::net::UnixStream::connect(socket)?)))))
    }

    #[cfg(not(unix))]
    pub fn connect(_socket: &Path) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.send(&Reply::Say(text.into()));
    }

    pub fn send(&mut self, reply: &Reply) {
        if self.0.as_mut().is_some_and(|stream| send(stream.get_mut(), reply).is_err()) {
            self.lose();
        }
    }

    /// Waits for the next command. There is none once the console has gone.
    pub fn ask(&mut self, names: Vec<String>) -> Option<Command> {
        self.send(&Reply::Ready(names));
        let command = receive(self.0.as_mut()?);
        if command.is_none() {
            self.lose();
        }
        command
    }

    fn lose(&mut self) {
        self.0 = None;
        crate::output::show_error("the console has gone, so the program runs on without it");
    }
}
