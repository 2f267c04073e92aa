//! Puts what the workspace knows in the protocol's terms.

mod client;
mod completion;
mod diagnostics;
mod hover;
mod run;

use std::rc::Rc;

use ide::Destination;
use lsp_types::{Definition, DefinitionParams, DefinitionResponse, Location, Position, Range, Uri};
use serde_json::{Value, json};

pub use self::client::Client;
pub use self::diagnostics::failure;
use crate::documents::name_at;
use crate::view::View;
use crate::workspace::Workspace;

pub struct Session {
    pub client: Client,
    pub workspace: Workspace,
}

/// The answer to `initialize`.
pub fn introduction() -> Value {
    json!({
        "serverInfo": { "name": "seqwatch", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            // Each change brings the whole text, so the two sides cannot drift apart.
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "completionProvider": { "triggerCharacters": [".", ":", ">", "?", "@"] },
            "hoverProvider": true,
            "definitionProvider": true,
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "codeLensProvider": {},
            "inlayHintProvider": true,
            "executeCommandProvider": { "commands": [run::REPLAY] },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
    })
}

impl Session {
    /// The address by which the editor knows the file of this name.
    pub fn uri(&self, name: &str) -> Option<Uri> {
        self.workspace.documents.get(name).map(|open| open.uri.clone()).or_else(|| self.client.uri(name))
    }

    fn view(&mut self, uri: &Uri) -> Option<Rc<View>> {
        self.workspace.view(&name_at(uri)?)
    }

    fn location(&self, name: &str, at: ide::Range) -> Option<Location> {
        Some(Location { uri: self.uri(name)?, range: range(at) })
    }

    pub fn definitions(&mut self, asked: &DefinitionParams) -> Option<DefinitionResponse> {
        let asked = &asked.text_document_position_params;
        let view = self.view(&asked.text_document.uri)?;
        let locate = |destination| match destination {
            Destination::Java(class, member) => {
                view.project.sources.locate(&class, member.as_ref(), &view.classes.near, &self.workspace.documents)
            }
            Destination::Spec(name, at) => Some((name, at)),
        };
        let places = view.analysis.destinations(place(asked.position), &view.classes).into_iter().filter_map(locate);
        let mut all = Vec::from_iter(places.filter_map(|(name, at)| self.location(&name, at)));
        all.dedup();
        Some(DefinitionResponse::Definition(Definition::LocationList(all)))
    }
}

fn place(Position { line, character }: Position) -> ide::Position {
    ide::Position { line, character }
}

fn position(ide::Position { line, character }: ide::Position) -> Position {
    Position { line, character }
}

fn range(ide::Range { start, end }: ide::Range) -> Range {
    Range { start: position(start), end: position(end) }
}
