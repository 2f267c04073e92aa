//! Findings as diagnostics, and their fixes as code actions.

use std::collections::HashMap;

use ide::{Finding, Fix, Level};
use lsp_types::{
    Code, CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, Diagnostic, DiagnosticRelatedInformation,
    DiagnosticSeverity, DiagnosticTag, DocumentChange, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit,
    TextDocumentIdentifier, TextEdit, Uri, WorkspaceEdit,
};
use seqwatch_core::report;

use super::{Session, range};
use crate::documents::{name_at, name_of};
use crate::project::Project;

/// How many lines of the project's code a violation lists.
const FRAMES: usize = 5;

impl Session {
    pub fn diagnostics(&mut self, name: &str) -> Vec<Diagnostic> {
        let (findings, project) = self.workspace.findings(name);
        findings.iter().map(|found| self.diagnostic(found, project.as_deref())).collect()
    }

    fn diagnostic(&self, found: &Finding, project: Option<&Project>) -> Diagnostic {
        let frames = Vec::from_iter(project.into_iter().flat_map(|project| self.frames(found, project)));
        Diagnostic { related_information: Some(frames).filter(|all| !all.is_empty()), ..bare(found) }
    }

    /// The innermost lines of the project's code, and the outermost, which is in the test.
    fn frames(&self, found: &Finding, project: &Project) -> Vec<DiagnosticRelatedInformation> {
        let locate = |frame: &String| {
            let (file, line) = project.sources.frames.locate(frame)?;
            let start = ide::Position { line: line.saturating_sub(1) as u32, character: 0 };
            let location = self.location(&name_of(file), ide::Range { start, end: start })?;
            Some(DiagnosticRelatedInformation { location, message: frame.clone() })
        };
        let mut frames = found.stack.iter().filter_map(locate);
        let mut all = Vec::from_iter(frames.by_ref().take(FRAMES - 1));
        all.extend(frames.next_back());
        all
    }

    pub fn quick_fixes(&mut self, asked: &CodeActionParams) -> Option<Vec<CodeActionResponse>> {
        let (uri, view) = (&asked.text_document.uri, self.view(&asked.text_document.uri)?);
        let lines = asked.range.start.line..=asked.range.end.line;
        let mut actions = Vec::new();
        for found in view.findings.iter().filter(|found| lines.contains(&found.range.start.line)) {
            actions.extend(found.fixes.iter().map(|fix| {
                CodeActionResponse::CodeAction(CodeAction {
                    title: fix.title.clone(),
                    kind: Some(CodeActionKind::QuickFix),
                    diagnostics: Some(vec![self.diagnostic(found, Some(&view.project))]),
                    edit: Some(self.edit(uri, fix)),
                    ..CodeAction::default()
                })
            }));
        }
        Some(actions)
    }

    /// With a version, the editor refuses the edit once the text has changed.
    fn edit(&self, uri: &Uri, fix: &Fix) -> WorkspaceEdit {
        let edits = fix.edits.iter().map(|(at, text)| TextEdit { range: range(*at), new_text: text.clone() });
        if !self.client.takes_versioned_edits {
            return WorkspaceEdit {
                changes: Some(HashMap::from([(uri.clone(), edits.collect())])),
                ..WorkspaceEdit::default()
            };
        }
        let version = name_at(uri).and_then(|name| Some(self.workspace.documents.get(&name)?.version));
        let text_document_identifier = TextDocumentIdentifier { uri: uri.clone() };
        let text_document = OptionalVersionedTextDocumentIdentifier { version, text_document_identifier };
        let change = TextDocumentEdit { text_document, edits: edits.map(Into::into).collect() };
        WorkspaceEdit {
            document_changes: Some(vec![DocumentChange::TextDocumentEdit(change)]),
            ..WorkspaceEdit::default()
        }
    }
}

/// Says that a file's silence is no pass.
pub fn failure() -> Diagnostic {
    let message = "seqwatch failed on this file, so it is not checked: see the server's log";
    bare(&Finding::new(ide::Range::default(), Level::Warning, Some(report::Code::InternalError), message))
}

fn bare(found: &Finding) -> Diagnostic {
    let severity = match found.level {
        Level::Error => DiagnosticSeverity::Error,
        Level::Warning => DiagnosticSeverity::Warning,
        Level::Note => DiagnosticSeverity::Information,
        Level::Hint | Level::Prose => DiagnosticSeverity::Hint,
    };
    Diagnostic {
        range: range(found.range),
        severity: Some(severity),
        code: found.code.map(|code| Code::String(code.name().into())),
        code_description: None,
        source: Some("seqwatch".into()),
        message: found.message.clone().into(),
        // Editors dim what has this tag.
        tags: (found.level == Level::Prose).then(|| vec![DiagnosticTag::Unnecessary]),
        related_information: None,
        data: None,
    }
}
