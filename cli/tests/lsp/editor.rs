//! An editor, as far as the protocol goes.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::project::Project;

/// It ends a test that would hang. No test is about speed.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Editor {
    server: Child,
    messages: Receiver<Value>,
    folder: PathBuf,
    texts: HashMap<String, String>,
    /// It numbers both requests and versions.
    count: i64,
    /// The server's notifications and requests so far.
    pub heard: Vec<Value>,
}

fn read(input: &mut impl BufRead) -> Option<Value> {
    let header: Vec<_> = input.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; header.first()?.strip_prefix("Content-Length: ").expect("a header").parse().unwrap()];
    input.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).expect("JSON"))
}

/// The offset of a position that counts UTF-16 code units.
fn offset(text: &str, at: &Value) -> usize {
    let start: usize = text.split_inclusive('\n').take(at["line"].as_u64().unwrap() as usize).map(str::len).sum();
    let mut units = at["character"].as_i64().unwrap();
    let mut rest = text[start..].char_indices().chain([(text.len() - start, '\n')]);
    let is_reached = |&(_, c): &(usize, char)| {
        units -= c.len_utf16() as i64;
        units < 0 || c == '\r' || c == '\n'
    };
    start + rest.find(is_reached).unwrap().0
}

pub fn position(before: &str) -> Value {
    json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
}

impl Editor {
    pub fn start(project: &Project) -> Self {
        Self::with(project.command(&["lsp"]), project.path(), json!({}))
    }

    /// One that can do all that the server makes use of.
    pub fn rich(project: &Project) -> Self {
        let refresh = json!({ "refreshSupport": true });
        let capabilities = json!({
            "textDocument": {
                "hover": { "contentFormat": ["markdown"] },
                "completion": { "completionItem": { "snippetSupport": true } },
            },
            "workspace": { "workspaceEdit": { "documentChanges": true }, "codeLens": refresh, "inlayHint": refresh },
            "window": { "showDocument": { "support": true } },
        });
        Self::with(project.command(&["lsp"]), project.path(), capabilities)
    }

    pub fn with(mut command: Command, folder: &Path, capabilities: Value) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it).ok()));
        let mut editor =
            Self { server, messages, folder: folder.into(), texts: HashMap::new(), count: 0, heard: Vec::new() };
        editor.ask("initialize", json!({ "rootUri": editor.uri(""), "capabilities": capabilities }));
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.join(name).display().to_string();
        let byte =
            |it: u8| if it.is_ascii_graphic() && it != b'%' { (it as char).into() } else { format!("%{it:02X}") };
        format!("file://{}", String::from_iter(path.bytes().map(byte)))
    }

    pub fn send(&mut self, message: impl ToString) {
        let text = message.to_string();
        let text = format!("Content-Length: {}\r\n\r\n{text}", text.len());
        self.server.stdin.as_mut().unwrap().write_all(text.as_bytes()).expect("a server that listens");
    }

    pub fn tell(&mut self, method: &str, parameters: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": parameters }));
    }

    #[track_caller]
    fn next(&mut self) -> Value {
        let message =
            self.messages.recv_timeout(PATIENCE).unwrap_or_else(|why| panic!("{why}, after {:#?}", self.heard.last()));
        self.heard.extend(message.get("method").map(|_| message.clone()));
        message
    }

    /// The whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        self.count += 1;
        self.send(json!({ "jsonrpc": "2.0", "id": self.count, "method": method, "params": parameters }));
        std::iter::repeat_with(|| self.next()).find(|message| message.get("method").is_none()).unwrap()
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, parameters: Value) -> Value {
        let mut response = self.request(method, parameters.clone());
        assert_eq!(response["error"], Value::Null, "{method} {parameters} in {:#?}", self.texts);
        response["result"].take()
    }

    pub fn text(&self, name: &str) -> String {
        self.texts
            .get(name)
            .cloned()
            .unwrap_or_else(|| std::fs::read_to_string(self.folder.join(name)).unwrap_or_default())
    }

    /// Opens the file with this text, or changes it to that, and does not wait.
    pub fn set(&mut self, name: &str, text: &str) {
        self.count += 1;
        let (uri, version) = (self.uri(name), self.count);
        if self.texts.insert(name.into(), text.into()).is_some() {
            let document = json!({ "uri": uri, "version": version });
            self.tell(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            );
        } else {
            let document = json!({ "uri": uri, "version": version, "languageId": "any", "text": text });
            self.tell("textDocument/didOpen", json!({ "textDocument": document }));
        }
    }

    /// The same, and gives the marks of this version.
    #[track_caller]
    pub fn write(&mut self, name: &str, text: &str) -> Vec<String> {
        self.set(name, text);
        let version = self.count;
        while self.published(name).is_none_or(|it| it["version"] != version) {
            self.next();
        }
        self.marks(name)
    }

    #[track_caller]
    pub fn open(&mut self, name: &str) -> Vec<String> {
        self.write(name, &self.text(name))
    }

    #[track_caller]
    pub fn replace(&mut self, name: &str, old: &str, new: &str) -> Vec<String> {
        let text = self.text(name);
        assert_eq!(text.matches(old).count(), 1, "{old:?} in {text}");
        self.write(name, &text.replace(old, new))
    }

    pub fn close(&mut self, name: &str) {
        self.texts.remove(name);
        self.tell("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// The last that the server has said of the file.
    pub fn published(&self, name: &str) -> Option<&Value> {
        let all = self.heard.iter().rev().filter(|it| it["method"] == "textDocument/publishDiagnostics");
        all.map(|it| &it["params"]).find(|it| it["uri"] == self.uri(name))
    }

    /// Each as ``error `the marked words`: the message``. Prose has no message.
    pub fn marks(&self, name: &str) -> Vec<String> {
        let mark = |it: &Value| {
            let level = ["error", "warning", "note", "hint"][it["severity"].as_u64().unwrap() as usize - 1];
            match (it["tags"] == json!([1]), self.words(name, &it["range"])) {
                (true, words) => format!("dim `{words}`"),
                (false, words) => format!("{level} `{words}`: {}", it["message"].as_str().unwrap()),
            }
        };
        self.published(name).iter().flat_map(|it| it["diagnostics"].as_array().unwrap()).map(mark).collect()
    }

    #[track_caller]
    pub fn until_published(&mut self, name: &str) {
        while self.published(name).is_none() {
            self.next();
        }
    }

    /// Waits for marks that come with no edit.
    #[track_caller]
    pub fn until(&mut self, name: &str, is_wanted: impl Fn(&str) -> bool) -> String {
        self.until_published(name);
        while !is_wanted(&self.marks(name).join("\n")) {
            self.next();
        }
        self.marks(name).join("\n")
    }

    pub fn words(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].into()
    }

    /// A location as `file:line word`.
    pub fn place(&self, location: &Value) -> String {
        let name = location["uri"].as_str().unwrap().strip_prefix(&self.uri("")).expect("a file of the project");
        let line = location["range"]["start"]["line"].as_u64().unwrap() + 1;
        format!("{}:{line} {}", name.rsplit('/').next().unwrap(), self.words(name, &location["range"])).trim().into()
    }

    /// Asks at the `▌` in some words that the file has.
    #[track_caller]
    pub fn ask_at(&mut self, method: &str, name: &str, words: &str) -> Value {
        let (text, (before, after)) = (self.text(name), words.split_once('▌').expect("a cursor"));
        let at = position(&text[..text.find(&[before, after].concat()).expect("the words") + before.len()]);
        let (document, range) = (json!({ "uri": self.uri(name) }), json!({ "start": at, "end": at }));
        let parameters = json!({ "textDocument": document, "position": at, "range": range, "context": { "diagnostics": [], "triggerKind": 1 } });
        self.ask(&format!("textDocument/{method}"), parameters)
    }

    #[track_caller]
    pub fn ask_of(&mut self, method: &str, name: &str) -> Vec<Value> {
        let range = json!({ "start": position(""), "end": position(&self.text(name)) });
        let all = self.ask(
            &format!("textDocument/{method}"),
            json!({ "textDocument": { "uri": self.uri(name) }, "range": range }),
        );
        all.as_array().cloned().unwrap_or_default()
    }

    /// The file's text after these edits.
    pub fn edited(&self, name: &str, edits: &[Value]) -> String {
        let mut text = self.text(name);
        let mut edits = Vec::from_iter(
            edits.iter().map(|it| (offset(&text, &it["range"]["start"]), offset(&text, &it["range"]["end"]), it)),
        );
        edits.sort_by_key(|(start, ..)| *start);
        edits
            .into_iter()
            .rev()
            .for_each(|(start, end, it)| text.replace_range(start..end, it["newText"].as_str().unwrap()));
        text
    }

    /// The server must end well, and must not have had a word for its log.
    #[track_caller]
    pub fn finish(mut self) {
        self.ask("shutdown", Value::Null);
        self.tell("exit", Value::Null);
        let mut log = String::new();
        self.server.stderr.take().unwrap().read_to_string(&mut log).unwrap();
        assert_eq!((self.server.wait().unwrap().code(), log.as_str()), (Some(0), ""));
    }

    /// As when the editor crashes.
    pub fn vanish(mut self) -> Option<i32> {
        drop(self.server.stdin.take());
        self.server.wait().unwrap().code()
    }
}
