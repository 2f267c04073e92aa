//! PlantUML's activity diagrams in the legacy syntax, which is written as arrows.

use base::source::{Span, Text};
use hashbrown::HashMap;

use crate::flow::FlowBuilder;
use crate::lines::{self, Lines};
use crate::markup;
use crate::model::activity::{Activity, NodeId, NodeKind};
use crate::plantuml::{link, styling};
use crate::scanner::{Scanner, is_only, is_word};

/// One end of an arrow, as written.
struct End {
    /// The name by which other arrows find it. A decision may have none.
    key: Option<String>,
    kind: NodeKind,
    label: Text,
}

/// Gives `None` if no line is one that only such a diagram has.
pub(in crate::plantuml) fn read(lines: &mut Lines<'_>) -> Option<Activity> {
    let (graph, by_key) = Default::default();
    let mut reader = Reader { lines, graph, by_key, last: None, decisions: Vec::new(), is_activity: false };
    while let Some(line) = reader.lines.next() {
        if reader.line(line).is_none() {
            reader.lines.reject(line, "a PlantUML activity diagram", &["else", "endif", "partition", "note"]);
        }
    }
    reader.is_activity.then(|| reader.graph.finish(NodeKind::Decision, &mut reader.lines.diagnostics))
}

struct Reader<'r, 'a> {
    lines: &'r mut Lines<'a>,
    graph: FlowBuilder,
    by_key: HashMap<String, NodeId>,
    /// Where an arrow without a source starts.
    last: Option<NodeId>,
    /// The open `if`s, each with whether its `else` is still to come.
    decisions: Vec<(NodeId, bool)>,
    is_activity: bool,
}

impl Reader<'_, '_> {
    fn line(&mut self, line: &Text) -> Option<()> {
        let mut scanner = Scanner::new(line);
        if is_only(line, &["else", "end if"]) {
            let Some((decision, _)) = self.decisions.pop() else {
                self.lines.unknown += 1;
                self.lines.error(line.span, "this line belongs to no open `if`");
                return Some(());
            };
            if scanner.keyword("else") {
                self.decisions.push((decision, false));
                self.last = Some(decision);
            }
            return Some(());
        }
        self.arrow(scanner, line).or_else(|| {
            let is_partition = { scanner }.keyword("partition") || is_only(line, &["}", "end partition"]);
            (is_partition || styling::skip(line, self.lines) || link::note(scanner, line, self.lines).is_some())
                .then_some(())
        })
    }

    fn arrow(&mut self, mut scanner: Scanner<'_>, line: &Text) -> Option<()> {
        let starts_with_if = { scanner }.keyword("if");
        let source = if starts_with_if { None } else { named_end(&mut scanner, NodeKind::Initial) };
        styling::skip_decorations(&mut scanner);
        let shaft = link::shaft(&mut scanner, &['-', '.']).filter(|shaft| !shaft.is_reversed);
        let label = scanner.between("[", "]").map_or(Text::empty_at(line.span), |label| markup::plantuml(&label));
        let target = if scanner.keyword("if") {
            decision(scanner)?
        } else {
            shaft.as_ref().and_then(|_| self.target(scanner))?
        };
        let is_if = target.kind == NodeKind::Decision;
        self.is_activity |= source.as_ref().is_none_or(|source| source.kind != NodeKind::Action);
        self.is_activity |= target.kind != NodeKind::Action;
        let from = source.map(|source| self.node(source, line.span)).or(self.last);
        let is_final = target.kind == NodeKind::Final;
        let to = self.node(target, line.span);
        let answer = self.decisions.last().filter(|(decision, _)| Some(*decision) == from).map(|&(_, answer)| answer);
        match from {
            Some(_) if shaft.is_some_and(|shaft| shaft.is_hidden) => {}
            Some(from) => self.graph.edge(from, to, label, answer, line.span),
            None => {
                self.lines.unknown += 1;
                self.lines.error(line.span, "this arrow has no activity to start from");
            }
        }
        self.decisions.extend(is_if.then_some((to, true)));
        self.last = Some(to).filter(|_| !is_final);
        Some(())
    }

    fn target(&mut self, mut scanner: Scanner<'_>) -> Option<End> {
        let whole = |mut scanner: Scanner<'_>| {
            let end = named_end(&mut scanner, NodeKind::Final)?;
            styling::skip_decorations(&mut scanner);
            if scanner.keyword("in") {
                scanner.quoted().or_else(|| scanner.run(|c| !c.is_whitespace()))?;
            }
            styling::skip_decorations(&mut scanner);
            scanner.is_done().then_some(end)
        };
        if let Some(end) = whole(scanner) {
            return Some(end);
        }
        let text = scanner.rest();
        if text.text.starts_with('"') && text.text.matches('"').count() == 1 {
            let further = self.lines.soon_through(|line| line.text.contains('"'))?;
            return whole(Scanner::new(&lines::run_on(text, further)));
        }
        // Any words may follow the arrow, but ` : ` shows that a state or sequence diagram is meant.
        let name = text.slice(0..text.text.find(" #").or_else(|| text.text.find("<<")).unwrap_or(text.text.len()));
        let is_name = name.text.starts_with(is_word) && !name.text.split('(').next()?.contains(':');
        is_name.then(|| action(name.trim(), None))
    }

    fn node(&mut self, End { key, kind, label }: End, span: Span) -> NodeId {
        let add = || self.graph.node(kind, label, span);
        match key {
            Some(key) => *self.by_key.entry(key).or_insert_with(add),
            None => add(),
        }
    }
}

fn action(label: Text, alias: Option<Text>) -> End {
    End { label: markup::plantuml(&label), key: Some(alias.unwrap_or(label).text), kind: NodeKind::Action }
}

/// `(*)`, which is a node of kind `star`, `===bar===`, `name`, or `"label" as name`.
fn named_end(scanner: &mut Scanner<'_>, star: NodeKind) -> Option<End> {
    let control = |kind, key, at: &Text| End { key: Some(key), kind, label: Text::empty_at(at.span) };
    if let Some(which) = scanner.between("(*", ")") {
        return Some(control(star, format!("({star:?})"), &which));
    }
    if let Some(name) = link::bar(scanner) {
        return Some(control(NodeKind::Join, name.text.clone(), &name));
    }
    let Some(label) = scanner.quoted() else {
        // A dot may also be the start of the arrow.
        let ahead = scanner.peek();
        let name = ahead[..ahead.find(|c| !is_word(c) && c != '.').unwrap_or(ahead.len())].trim_end_matches('.');
        return name.starts_with(is_word).then(|| action(scanner.take(name.len()), None));
    };
    Some(action(label, scanner.attempt(|scanner| scanner.keyword("as").then(|| styling::code(scanner))?)))
}

/// What follows `if`: `"question" as name then`, or `question then`.
fn decision(mut scanner: Scanner<'_>) -> Option<End> {
    let (question, alias) = match scanner.quoted() {
        Some(question) => {
            let alias = if scanner.keyword("as") { Some(styling::code(&mut scanner)?) } else { None };
            scanner.keyword("then");
            scanner.is_done().then_some((question, alias))?
        }
        None => {
            let text = Some(scanner.rest()).filter(|text| !text.text.is_empty() && !text.text.starts_with('('))?;
            (text.slice(0..text.text.trim_end_matches("then").len()), None)
        }
    };
    Some(End { key: alias.map(|alias| alias.text), kind: NodeKind::Decision, label: markup::plantuml(&question) })
}
