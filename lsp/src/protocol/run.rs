//! The last run: a lens above each spec, a count after each arrow, and the replay page.

use std::collections::BTreeMap;

use lsp_types::{
    CodeLens, CodeLensParams, Command, ExecuteCommandParams, InlayHint, InlayHintParams, Label, Tooltip, Uri,
};

use super::{Session, position, range};
use crate::documents::{name_at, name_of};

pub const REPLAY: &str = "seqwatch.replay";

impl Session {
    pub fn lenses(&mut self, asked: &CodeLensParams) -> Option<Vec<CodeLens>> {
        let view = self.view(&asked.text_document.uri)?;
        let shares = view.analysis.headings();
        let mut by_line = BTreeMap::new();
        for heading in shares.iter().chain(&view.run.verdicts) {
            by_line
                .entry(heading.range.start.line)
                .or_insert((heading.range, Vec::new()))
                .1
                .push(heading.text.as_str());
        }
        let lens = |at, title: String, command: &str, arguments| CodeLens {
            range: range(at),
            command: Some(Command { title, tooltip: None, command: command.into(), arguments }),
            data: None,
        };
        // A lens without a command is only shown.
        let mut lenses = Vec::from_iter(by_line.values().map(|(at, texts)| lens(*at, texts.join(" · "), "", None)));
        let first = view.run.verdicts.iter().map(|it| it.range).min().filter(|_| view.project.replay_page().is_some());
        let file = vec![asked.text_document.uri.as_str().into()];
        lenses.extend(first.map(|at| lens(at, "replay".into(), REPLAY, Some(file))));
        Some(lenses)
    }

    pub fn counts(&mut self, asked: &InlayHintParams) -> Option<Vec<InlayHint>> {
        let view = self.view(&asked.text_document.uri)?;
        let lines = asked.range.start.line..=asked.range.end.line;
        let hints = view.run.counts.iter().filter(|it| lines.contains(&it.position.line)).map(|it| InlayHint {
            position: position(it.position),
            label: Label::String(if it.count == 0 { "not reached".into() } else { format!("{}×", it.count) }),
            kind: None,
            text_edits: None,
            tooltip: Some(Tooltip::String(it.details.join("\n"))),
            padding_left: Some(true),
            padding_right: None,
            data: None,
        });
        Some(hints.collect())
    }

    /// That of the project of the file in the first argument, or else of any.
    pub fn replay_page(&mut self, asked: &ExecuteCommandParams) -> Result<Uri, String> {
        if asked.command != REPLAY {
            return Err(format!("there is no command {}", asked.command));
        }
        let file = asked.arguments.iter().flatten().next().and_then(|it| name_at(&it.as_str()?.parse().ok()?));
        let projects = self.workspace.projects(file.as_deref());
        let mut named = projects.iter().filter_map(|project| project.settings.html.as_deref());
        match (named.clone().find(|page| page.is_file()), named.next()) {
            (Some(page), _) => self.uri(&name_of(page)).ok_or_else(|| format!("cannot open {}", page.display())),
            (None, Some(page)) => {
                Err(format!("there is no replay page yet: a run of the tests writes {}", page.display()))
            }
            (None, None) => Err(
                "there is no replay page: put `html = \"target/seqwatch.html\"` in seqwatch.toml, and run the tests"
                    .into(),
            ),
        }
    }
}
