//! What a running process has written so far, for tests that talk to one.

use std::io::Read;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

/// Only a process that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Transcript {
    chunks: Receiver<Vec<u8>>,
    bytes: Vec<u8>,
    seen: usize,
}

impl Transcript {
    pub fn of(mut output: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = channel();
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        Self { chunks, bytes: Vec::new(), seen: 0 }
    }

    /// Waits for the text to come after what was last waited for, and gives what came in between.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        loop {
            let rest = &self.bytes[self.seen..];
            if let Some(at) = rest.windows(text.len()).position(|window| window == text.as_bytes()) {
                self.seen += at + text.len();
                return String::from_utf8_lossy(&rest[..at]).into_owned();
            }
            match self.chunks.recv_timeout(PATIENCE) {
                Ok(chunk) => self.bytes.extend(chunk),
                Err(why) => panic!("{text:?} never came ({why}):\n{}", String::from_utf8_lossy(&self.bytes)),
            }
        }
    }
}
