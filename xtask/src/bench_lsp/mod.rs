//! `cargo xtask bench-lsp`: how soon the language server answers in a large project, beside `seqwatch lint`.

mod project;

use std::fs;
use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use self::project::TYPED;
use crate::bench::medians;
use crate::{page, shell};

const STARTS: usize = 5;

pub fn run() -> Result<()> {
    page::build(true)?;
    shell::run(shell::cargo(&["build", "--release"]).args(page::FEATURE))?;
    let scratch = tempfile::tempdir()?;
    let (root, command) = (&scratch.path().canonicalize()?, shell::target().join("release/seqwatch"));
    let class_path = project::write(root)?;
    let lint = |specs: &str| {
        let start = Instant::now();
        shell::read(shell::command(&command, &["lint", "--classpath", &class_path, specs]).current_dir(root))?;
        Ok(milliseconds(start))
    };
    let first = || {
        let start = Instant::now();
        let mut editor = Editor::start(&command, root)?;
        editor.edit("docs/order0.puml", &fs::read_to_string(root.join("docs/order0.puml"))?, true)?;
        Ok(milliseconds(start))
    };
    let [first, of_all] = medians(STARTS, [true, false], |is_server| if is_server { first() } else { lint("docs") })?;
    println!("first diagnostics: {first:.0} ms, {:.2} of `lint` on all specs ({of_all:.0} ms)", first / of_all);

    // The typing starts at once, while the server still goes through the closed files.
    let mut editor = Editor::start(&command, root)?;
    for (name, marker, line) in TYPED {
        let text = fs::read_to_string(root.join(name))?;
        let (before, after) = text.split_at(text.rfind(marker).context("the place to type at")?);
        editor.edit(name, &text, true)?;
        let (mut marks, mut offers, mut errors) = (Vec::new(), Vec::new(), 0);
        for typed in (1..=line.len()).map(|length| &line[..length]) {
            let start = Instant::now();
            errors += usize::from(editor.edit(name, &format!("{before}{typed}\n{after}"), false)?);
            marks.push(milliseconds(start));
            let (start, at) =
                (Instant::now(), json!({ "line": before.matches('\n').count(), "character": typed.len() }));
            editor.ask(
                "textDocument/completion",
                json!({ "textDocument": { "uri": editor.uri(name) }, "position": at }),
            )?;
            offers.push(milliseconds(start));
        }
        ensure!(errors > 0 && !editor.edit(name, &format!("{before}{line}\n{after}"), false)?, "{name} is not checked");
        let ([of_one], [median, worst], offers) = (medians(STARTS, [name], lint)?, spread(marks), spread(offers));
        print!(
            "{name}: a keystroke {median:.1} ms, at worst {worst:.1} ms, {:.3} of `lint` on it ({of_one:.0} ms)",
            median / of_one
        );
        println!("; completion {:.1} ms, at worst {:.1} ms", offers[0], offers[1]);
    }
    let status = fs::read_to_string(format!("/proc/{}/status", editor.server.id())).unwrap_or_default();
    status.lines().filter_map(|line| line.strip_prefix("VmHWM:")).for_each(|peak| println!("memory: {}", peak.trim()));
    Ok(())
}

fn milliseconds(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

/// The median and the greatest.
fn spread(mut times: Vec<f64>) -> [f64; 2] {
    times.sort_by(f64::total_cmp);
    [times[times.len() / 2], times[times.len() - 1]]
}

struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    root: String,
    count: i32,
}

impl Editor {
    fn start(command: &Path, root: &Path) -> Result<Self> {
        let mut server = shell::command(command, &["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(server.stdout.take().context("the server's output")?);
        let mut editor = Self { server, output, root: format!("file://{}", root.display()), count: 0 };
        editor.ask("initialize", json!({ "rootUri": editor.root, "capabilities": {} }))?;
        editor.send(Notification::new("initialized".into(), json!({})).into())?;
        Ok(editor)
    }

    fn uri(&self, name: &str) -> String {
        format!("{}/{name}", self.root)
    }

    fn send(&mut self, message: Message) -> Result<()> {
        let mut bytes = Vec::new();
        message.write(&mut bytes)?;
        Ok(self.server.stdin.as_mut().context("the server's input")?.write_all(&bytes)?)
    }

    fn until<T>(&mut self, wanted: impl Fn(Message) -> Option<T>) -> Result<T> {
        loop {
            if let Some(found) = wanted(Message::read(&mut self.output)?.context("the server has ended")?) {
                return Ok(found);
            }
        }
    }

    fn ask(&mut self, method: &str, parameters: Value) -> Result<()> {
        self.count += 1;
        self.send(Request::new(self.count.into(), method.into(), parameters).into())?;
        let response = self.until(|message| if let Message::Response(it) = message { Some(it) } else { None })?;
        response.response_result.map(drop).map_err(|fault| anyhow::anyhow!(fault.message))
    }

    /// Waits for the diagnostics, and says whether one is an error.
    fn edit(&mut self, name: &str, text: &str, is_new: bool) -> Result<bool> {
        self.count += 1;
        let version = self.count;
        let document = json!({ "uri": self.uri(name), "version": version, "languageId": "", "text": text });
        let method = if is_new { "textDocument/didOpen" } else { "textDocument/didChange" };
        self.send(
            Notification::new(method.into(), json!({ "textDocument": document, "contentChanges": [{ "text": text }] }))
                .into(),
        )?;
        self.until(|message| match message {
            Message::Notification(it) if it.params["version"] == version => {
                Some(it.params["diagnostics"].as_array()?.iter().any(|found| found["severity"] == 1))
            }
            _ => None,
        })
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
