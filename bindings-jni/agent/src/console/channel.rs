//! The connection to `seqwatch debug`: a socket in a folder that only its user can enter.

use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use seqwatch_host::console::{Command, Message, Reply, receive, send};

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

    /// Waits until the text has been shown, so that it stays in order with the program's own output.
    pub fn say(&mut self, text: impl Into<String>) {
        self.exchange::<()>(&Reply::Say(text.into()));
    }

    pub fn complain(&mut self, message: String) {
        self.exchange::<()>(&Reply::Error(message));
    }

    /// Waits for the next command. There is none once the console has gone.
    pub fn ask(&mut self, names: Vec<String>) -> Option<Command> {
        self.exchange(&Reply::Ready(names))
    }

    fn exchange<T: Message>(&mut self, reply: &Reply) -> Option<T> {
        let stream = self.0.as_mut()?;
        let answer = send(stream.get_mut(), reply).ok().and_then(|()| receive(stream));
        if answer.is_none() {
            self.0 = None;
            crate::terminal::show_error("the console has gone, so the program runs on without it");
        }
        answer
    }
}
