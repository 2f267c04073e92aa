//! Messages on standard input and output. The library's own reader would end at the first that it cannot parse.

use std::io::{self, BufRead, Read};
use std::thread::{self, JoinHandle};

use crossbeam_channel::unbounded;
use lsp_server::{Connection, Message};
use regex_lite::{Captures, Regex};

/// An escaped backslash, a pair of surrogates, or half a pair.
const ESCAPES: &str = r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)";

/// The thread has written all that was sent when the connection is dropped.
pub fn open() -> (Connection, JoinHandle<io::Result<()>>) {
    let ((sender, outgoing), (incoming, receiver)) = (unbounded::<Message>(), unbounded());
    thread::spawn(move || {
        let bodies = std::iter::from_fn(|| body(&mut io::stdin().lock()));
        bodies.filter_map(|body| parse(&body)).try_for_each(|message| incoming.send(message).ok())
    });
    let writer = thread::spawn(move || outgoing.into_iter().try_for_each(|message| message.write(&mut io::stdout())));
    (Connection { sender, receiver }, writer)
}

fn body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let headers = input.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let lengths = headers.filter_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let (length, mut body) = (lengths.last()?, Vec::new());
    input.take(length).read_to_end(&mut body).ok().map(|_| body)
}

/// An editor sends half an emoji as it stands in the text. It becomes U+FFFD, which has as many code units.
fn parse(body: &[u8]) -> Option<Message> {
    serde_json::from_slice(body).ok().or_else(|| {
        let mend = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned();
        let text = Regex::new(ESCAPES).ok()?.replace_all(&String::from_utf8_lossy(body), mend).into_owned();
        serde_json::from_str(&text).inspect_err(|fault| eprintln!("seqwatch: ignored a message: {fault}")).ok()
    })
}
