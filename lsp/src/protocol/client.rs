//! What the editor can do, and how it spells paths.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use serde_json::Value;

use crate::documents::name_of;

#[derive(Default)]
pub struct Client {
    /// Each as the editor has it, and by its name here. They differ where a link leads to the folder.
    pub folders: Vec<(PathBuf, PathBuf)>,
    pub takes_snippets: bool,
    pub takes_markdown: bool,
    pub takes_versioned_edits: bool,
    pub shows_documents: bool,
    pub refreshes_lenses: bool,
    pub refreshes_hints: bool,
}

impl Client {
    /// Only what is needed is read of `initialize`, so no oddity elsewhere in it can keep an editor out.
    pub fn of(parameters: &Value) -> Self {
        let capability = |path: &str| parameters["capabilities"].pointer(path).unwrap_or(&Value::Null);
        let has = |path: &str| capability(path) == true;
        let mut formats = capability("/textDocument/hover/contentFormat").as_array().into_iter().flatten();
        let mut client = Self {
            folders: Vec::new(),
            takes_snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            takes_markdown: formats.any(|format| format == "markdown"),
            takes_versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            shows_documents: has("/window/showDocument/support"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
        };
        let folders =
            parameters["workspaceFolders"].as_array().map(|all| Vec::from_iter(all.iter().map(|it| &it["uri"])));
        for uri in
            folders.unwrap_or_else(|| vec![&parameters["rootUri"]]).iter().filter_map(|it| it.as_str()?.parse().ok())
        {
            client.add_folder(&uri);
        }
        client
    }

    pub fn add_folder(&mut self, uri: &Uri) -> Option<PathBuf> {
        let folder = uri.to_file_path().ok()?;
        self.folders.push((folder.clone(), name_of(&folder).into()));
        Some(folder)
    }

    pub fn uri(&self, name: &str) -> Option<Uri> {
        let spelt =
            self.folders.iter().find_map(|(spelt, real)| Some(spelt.join(Path::new(name).strip_prefix(real).ok()?)));
        Uri::from_file_path(spelt.unwrap_or_else(|| name.into())).ok()
    }
}
