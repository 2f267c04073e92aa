//! Takes the editor's messages one at a time, and between them publishes findings.
//!
//! Messages that are waiting come first. So of a burst of keystrokes only the last is analysed.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use crossbeam_channel::{select_biased, unbounded};
use lsp_server::{Connection, ErrorCode, Message, RequestId, Response};
use lsp_types::{
    CodeActionRequest, CodeLensRefreshRequest, CodeLensRequest, CompletionRequest, DefinitionRequest, Diagnostic,
    DidChangeTextDocumentNotification, DidChangeWatchedFilesNotification, DidChangeWorkspaceFoldersNotification,
    DidCloseTextDocumentNotification, DidOpenTextDocumentNotification, DidSaveTextDocumentNotification,
    ExecuteCommandParams, ExecuteCommandRequest, HoverRequest, InlayHintRefreshRequest, InlayHintRequest, Notification,
    PublishDiagnosticsNotification, PublishDiagnosticsParams, Request, ShowDocumentParams, ShowDocumentRequest,
    TextDocumentContentChangeEvent, Uri,
};
use serde_json::Value;

use crate::documents::name_at;
use crate::protocol::{self, Client, Session};
use crate::transport;
use crate::workspace::Workspace;

/// Speaks the protocol on standard input and output. It gives whether the editor asked it to shut down before the end.
pub fn serve() -> Result<bool> {
    let (connection, writer) = transport::open();
    let (id, parameters) = connection.initialize_start()?;
    connection.initialize_finish(id, protocol::introduction())?;
    let (updates, updated) = unbounded();
    let mut session = Session { client: Client::of(&parameters), workspace: Workspace::new(updates) };
    session.client.folders.clone().iter().for_each(|(folder, _)| session.workspace.add_folder(folder));
    let mut server = Server { connection, session, published: HashMap::new(), requests: 0, is_shut_down: false };
    let (idle, busy) = (crossbeam_channel::never(), crossbeam_channel::bounded::<()>(0).1);
    loop {
        // A channel whose sender is gone is always ready.
        let work = if server.session.workspace.has_due() { &busy } else { &idle };
        select_biased! {
            recv(server.connection.receiver) -> message => match message {
                Ok(Message::Request(request)) => server.answer(request),
                Ok(Message::Notification(it)) if it.method == "exit" => break,
                Ok(Message::Notification(it)) => _ = guarded(|| server.take(&it)),
                Ok(Message::Response(_)) => {}
                Err(_) => break,
            },
            recv(updated) -> project => project.into_iter().for_each(|project| {
                server.session.workspace.update(project);
                server.refresh();
            }),
            recv(work) -> _ => server.publish_next(),
        }
    }
    let is_shut_down = server.is_shut_down;
    drop(server);
    // An editor that has gone takes no more answers, which is no fault.
    let _ = writer.join();
    Ok(is_shut_down)
}

/// A fault of ours in one file must not cost the user the others. The panic's message goes to the editor's log.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

type Answer = Result<Value, (ErrorCode, String)>;

struct Server {
    connection: Connection,
    session: Session,
    /// What the editor was last told of each file, with the version of the file.
    published: HashMap<String, (Uri, Option<i32>, Vec<Diagnostic>)>,
    requests: i32,
    is_shut_down: bool,
}

impl Server {
    fn answer(&mut self, request: lsp_server::Request) {
        // An editor asks for completions at each keystroke, and the marks for that are quicker.
        if self.connection.receiver.is_empty() && !self.is_shut_down {
            self.publish_next();
        }
        let answer = guarded(|| self.dispatch(&request));
        let answer = answer.unwrap_or_else(|| Err((ErrorCode::InternalError, "seqwatch failed: see its log".into())));
        self.send(match answer {
            Ok(result) => Response::new_ok(request.id, result),
            Err((code, message)) => Response::new_err(request.id, code as i32, message),
        });
    }

    fn dispatch(&mut self, request: &lsp_server::Request) -> Answer {
        if self.is_shut_down {
            return Err((ErrorCode::InvalidRequest, "the server is shut down".into()));
        }
        self.is_shut_down = request.method == "shutdown";
        let session = &mut self.session;
        (self.is_shut_down.then_some(Ok(Value::Null)))
            .or_else(|| on::<HoverRequest>(request, |it| session.hover(&it)))
            .or_else(|| on::<CompletionRequest>(request, |it| session.completions(&it)))
            .or_else(|| on::<DefinitionRequest>(request, |it| session.definitions(&it)))
            .or_else(|| on::<CodeActionRequest>(request, |it| session.quick_fixes(&it)))
            .or_else(|| on::<CodeLensRequest>(request, |it| session.lenses(&it)))
            .or_else(|| on::<InlayHintRequest>(request, |it| session.counts(&it)))
            .or_else(|| Some(parameters::<ExecuteCommandRequest>(request)?.and_then(|it| self.execute(&it))))
            .unwrap_or_else(|| Err((ErrorCode::MethodNotFound, format!("there is no method {}", request.method))))
    }

    fn execute(&mut self, command: &ExecuteCommandParams) -> Answer {
        let uri = self.session.replay_page(command).map_err(|message| (ErrorCode::RequestFailed, message))?;
        if self.session.client.shows_documents {
            let (external, take_focus) = (Some(true), Some(true));
            self.ask::<ShowDocumentRequest>(ShowDocumentParams {
                uri: uri.clone(),
                external,
                take_focus,
                selection: None,
            });
        }
        Ok(uri.as_str().into())
    }

    fn take(&mut self, notification: &lsp_server::Notification) -> Option<()> {
        let Session { workspace, client } = &mut self.session;
        if let Some(opened) = of::<DidOpenTextDocumentNotification>(notification).map(|it| it.text_document) {
            workspace.edit(&name_at(&opened.uri)?, opened.uri, opened.version, opened.text);
        } else if let Some(mut changed) = of::<DidChangeTextDocumentNotification>(notification) {
            let (uri, version) = (changed.text_document.text_document_identifier.uri, changed.text_document.version);
            if let TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) =
                changed.content_changes.pop()?
            {
                workspace.edit(&name_at(&uri)?, uri, version, whole.text);
            }
        } else if let Some(closed) = of::<DidCloseTextDocumentNotification>(notification) {
            workspace.close(&name_at(&closed.text_document.uri)?);
        } else if let Some(changed) = of::<DidChangeWorkspaceFoldersNotification>(notification).map(|it| it.event) {
            changed
                .removed
                .iter()
                .filter_map(|it| it.uri.to_file_path().ok())
                .for_each(|it| workspace.remove_folder(&it));
            changed.added.iter().filter_map(|it| client.add_folder(&it.uri)).for_each(|it| workspace.add_folder(&it));
        } else if [DidSaveTextDocumentNotification::METHOD, DidChangeWatchedFilesNotification::METHOD]
            .iter()
            .any(|it| it.as_str() == notification.method)
        {
            workspace.wake();
        }
        Some(())
    }

    fn publish_next(&mut self) {
        let Some(name) = self.session.workspace.next_due() else { return };
        let diagnostics = guarded(|| self.session.diagnostics(&name)).unwrap_or_else(|| vec![protocol::failure()]);
        let version = self.session.workspace.documents.get(&name).map(|open| open.version);
        let has_specs = version.is_some() && guarded(|| self.session.workspace.view(&name)).flatten().is_some();
        let Some(uri) = self.session.uri(&name) else { return };
        let is_news = match self.published.get(&name) {
            Some((old_uri, old_version, old)) => {
                *old_uri != uri || *old != diagnostics || (has_specs && *old_version != version)
            }
            None => has_specs || !diagnostics.is_empty(),
        };
        if !is_news {
            return;
        }
        let earlier = self.published.insert(name, (uri.clone(), version, diagnostics.clone()));
        // The editor may have opened the file by another path.
        if let Some((uri, ..)) = earlier.filter(|(old, _, all)| *old != uri && !all.is_empty()) {
            self.tell(PublishDiagnosticsParams { uri, version: None, diagnostics: Vec::new() });
        }
        self.tell(PublishDiagnosticsParams { uri, version, diagnostics });
    }

    /// An editor asks for lenses and hints after an edit, and otherwise only when it is told to.
    fn refresh(&mut self) {
        if self.session.client.refreshes_lenses {
            self.ask::<CodeLensRefreshRequest>(());
        }
        if self.session.client.refreshes_hints {
            self.ask::<InlayHintRefreshRequest>(());
        }
    }

    fn tell(&self, findings: PublishDiagnosticsParams) {
        self.send(lsp_server::Notification::new(PublishDiagnosticsNotification::METHOD.as_str().into(), findings));
    }

    fn ask<R: Request>(&mut self, parameters: R::Params) {
        self.requests += 1;
        self.send(lsp_server::Request::new(RequestId::from(self.requests), R::METHOD.as_str().into(), parameters));
    }

    /// If the editor has gone, the next message is the end of the input.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }
}

fn of<N: Notification>(notification: &lsp_server::Notification) -> Option<N::Params> {
    (notification.method == N::METHOD.as_str()).then(|| serde_json::from_value(notification.params.clone()).ok())?
}

fn parameters<R: Request>(request: &lsp_server::Request) -> Option<Result<R::Params, (ErrorCode, String)>> {
    let read =
        || serde_json::from_value(request.params.clone()).map_err(|it| (ErrorCode::InvalidParams, it.to_string()));
    (request.method == R::METHOD.as_str()).then(read)
}

fn on<R: Request>(request: &lsp_server::Request, answer: impl FnOnce(R::Params) -> R::Result) -> Option<Answer> {
    Some(parameters::<R>(request)?.map(|it| serde_json::to_value(answer(it)).unwrap_or_default()))
}
