//! Turns an activity diagram's nested blocks into a graph.

use std::mem::{replace, take};

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};
use hashbrown::{HashMap, HashSet};

use super::statement::{Statement, Test};
use crate::flow::FlowBuilder;
use crate::model::activity::{Activity, LaneId, NodeId, NodeKind};
use crate::reading::too_deep;
use crate::{lines, markup};

/// An edge that waits for the next node.
struct Exit {
    from: NodeId,
    label: Text,
    answer: Option<bool>,
    span: Span,
}

impl Exit {
    fn of(from: NodeId, span: Span) -> Self {
        Self { from, label: Text::empty_at(span), answer: None, span }
    }

    fn answering(from: NodeId, answer: bool, label: Text, span: Span) -> Self {
        Self { from, label, answer: Some(answer), span }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    If,
    /// An `if` whose `else` has begun.
    Else,
    Switch,
    While,
    Repeat,
    Fork,
}

impl Kind {
    fn keywords(self) -> (&'static str, &'static str) {
        match self {
            Self::If | Self::Else => ("if", "endif"),
            Self::Switch => ("switch", "endswitch"),
            Self::While => ("while", "endwhile"),
            Self::Repeat => ("repeat", "repeat while"),
            Self::Fork => ("fork` or `split", "end fork` or `end split"),
        }
    }
}

struct Block {
    kind: Kind,
    /// The node that branches start from, or that a loop goes back to.
    head: NodeId,
    opening: Span,
    /// The edges that leave the block: from finished branches, or from `break`.
    exits: Vec<Exit>,
    /// The action on a loop's way back.
    backward: Option<NodeId>,
}

pub(super) struct Blocks {
    graph: FlowBuilder,
    exits: Vec<Exit>,
    open: Vec<Block>,
    lanes: HashMap<String, LaneId>,
    /// The nodes of labels, and of connectors with their brackets.
    places: HashMap<String, NodeId>,
    labels: HashSet<String>,
    gotos: Vec<Text>,
    nesting: usize,
}

impl Blocks {
    pub fn new(nesting: usize) -> Self {
        let (graph, lanes, places, labels) = Default::default();
        Self { graph, exits: Vec::new(), open: Vec::new(), lanes, places, labels, gotos: Vec::new(), nesting }
    }

    pub fn is_full(&self) -> bool {
        self.open.len() >= self.nesting
    }

    pub fn abandon(&mut self, span: Span) -> Diagnostic {
        self.open.clear();
        self.gotos.clear();
        too_deep(span, "blocks", self.nesting)
    }

    pub fn add(&mut self, statement: Statement, span: Span) -> Result<(), Diagnostic> {
        match statement {
            Statement::Action(label) => _ = self.append(NodeKind::Action, label, span),
            Statement::Terminal(NodeKind::Initial) => {
                self.detach(span);
                self.exits = vec![Exit::of(self.graph.control(NodeKind::Initial, span), span)];
            }
            Statement::Terminal(kind) => {
                self.append(kind, Text::empty_at(span), span);
                self.exits.clear();
            }
            Statement::Detach => self.detach(span),
            Statement::Arrow(label) => self.label_arrow(label, span),
            Statement::Lane { name, head } => self.lane(&name, head),
            Statement::If(test) => self.open_test(Kind::If, test, span),
            Statement::While(test) => self.open_test(Kind::While, test, span),
            Statement::ElseIf(Test { question, yes, .. }) => {
                let mut block = self.next_branch(&[Kind::If], span)?;
                self.exits = vec![Exit::answering(block.head, false, Text::empty_at(span), span)];
                block.head = self.append(NodeKind::Decision, question, span);
                self.exits = vec![Exit::answering(block.head, true, yes, span)];
                self.open.push(block);
            }
            Statement::Else(label) => {
                let block = self.next_branch(&[Kind::If], span)?;
                self.exits = vec![Exit::answering(block.head, false, label, span)];
                self.open.push(Block { kind: Kind::Else, ..block });
            }
            Statement::EndIf => {
                let Block { kind, head, exits, .. } = self.next_branch(&[Kind::If, Kind::Else], span)?;
                self.exits = exits;
                self.exits.extend((kind == Kind::If).then(|| Exit::answering(head, false, Text::empty_at(span), span)));
            }
            Statement::Switch(question) => {
                self.open(Kind::Switch, NodeKind::Decision, question, span);
                self.exits.clear();
            }
            Statement::Case(label) => {
                let block = self.next_branch(&[Kind::Switch], span)?;
                self.exits = vec![Exit { label, ..Exit::of(block.head, span) }];
                self.open.push(block);
            }
            Statement::EndSwitch => self.exits = self.next_branch(&[Kind::Switch], span)?.exits,
            Statement::EndWhile(label) => {
                let block = self.close(&[Kind::While], span)?;
                let exit = Exit::answering(block.head, false, label, block.opening);
                self.go_back(block, exit, span);
            }
            Statement::Repeat(action) => {
                self.open(Kind::Repeat, NodeKind::Merge, Text::empty_at(span), span);
                action.into_iter().for_each(|label| _ = self.append(NodeKind::Action, label, span));
            }
            Statement::RepeatWhile(Test { question, yes, no }) => {
                let block = self.close(&[Kind::Repeat], span)?;
                let decision = self.append(NodeKind::Decision, question, span);
                self.exits = vec![Exit::answering(decision, true, yes, span)];
                self.go_back(block, Exit::answering(decision, false, no, span), span);
            }
            Statement::Backward(label) => {
                let action = self.graph.node(NodeKind::Action, label, span);
                self.innermost_loop("backward", span)?.backward = Some(action);
            }
            Statement::Break => {
                let exits = take(&mut self.exits);
                self.innermost_loop("break", span)?.exits.extend(exits);
            }
            Statement::Fork => self.open(Kind::Fork, NodeKind::Fork, Text::empty_at(span), span),
            Statement::ForkAgain => {
                self.gather(span);
                let block = self.next_branch(&[Kind::Fork], span)?;
                self.exits = vec![Exit::of(block.head, span)];
                self.open.push(block);
            }
            Statement::EndFork { joins } => {
                self.gather(span);
                self.exits = self.next_branch(&[Kind::Fork], span)?.exits;
                if joins && self.exits.len() > 1 {
                    self.append(NodeKind::Join, Text::empty_at(span), span);
                }
            }
            Statement::Connector(name) => self.pass(format!("({})", name.text), span),
            Statement::Label(name) => {
                self.labels.insert(name.text.clone());
                self.pass(name.text, span);
            }
            Statement::Goto(name) => {
                self.pass(name.text.clone(), span);
                self.exits.clear();
                self.gotos.push(name);
            }
            Statement::DrawnOnly => {}
        }
        Ok(())
    }

    /// The first node follows the initial one, whether or not that is drawn.
    fn begin(&mut self, span: Span) {
        if self.graph.activity.nodes.is_empty() {
            self.exits = vec![Exit::of(self.graph.control(NodeKind::Initial, span), span)];
        }
    }

    fn append(&mut self, kind: NodeKind, label: Text, span: Span) -> NodeId {
        self.begin(span);
        let node = self.graph.node(kind, label, span);
        self.go_to(node, span);
        node
    }

    fn go_to(&mut self, node: NodeId, span: Span) {
        for Exit { from, label, answer, span } in replace(&mut self.exits, vec![Exit::of(node, span)]) {
            self.graph.edge(from, node, label, answer, span);
        }
    }

    /// Goes through a label or a connector, which is one node wherever it is written.
    fn pass(&mut self, place: String, span: Span) {
        self.begin(span);
        let node = *self.places.entry(place).or_insert_with(|| self.graph.control(NodeKind::Merge, span));
        self.exits.retain(|exit| exit.from != node);
        self.go_to(node, span);
    }

    /// Ends the flow, unless it goes on at the connector's other half.
    fn detach(&mut self, span: Span) {
        let nodes = &self.graph.activity.nodes;
        self.exits.retain(|exit| nodes[exit.from].kind != NodeKind::Merge);
        if !self.exits.is_empty() {
            self.append(NodeKind::FlowFinal, Text::empty_at(span), span);
            self.exits.clear();
        }
    }

    /// Brings the waiting edges together into one.
    fn gather(&mut self, span: Span) {
        if self.exits.len() > 1 {
            self.append(NodeKind::Merge, Text::empty_at(span), span);
        }
    }

    fn label_arrow(&mut self, label: Text, span: Span) {
        if label.text.is_empty() {
            return;
        }
        if self.exits.len() > 1 || self.exits.iter().any(|exit| !exit.label.text.is_empty()) {
            self.append(NodeKind::Merge, Text::empty_at(span), span);
        }
        if let Some(exit) = self.exits.first_mut() {
            (exit.label, exit.span) = (label, span);
        }
    }

    fn lane(&mut self, name: &Text, head: Text) {
        let heads = &mut self.graph.activity.lanes;
        let lane = *self.lanes.entry(name.text.clone()).or_insert_with(|| {
            heads.push(markup::plantuml(name));
            heads.len() - 1
        });
        if !head.text.is_empty() {
            heads[lane] = head;
        }
        self.graph.lane = Some(lane);
    }

    fn open(&mut self, kind: Kind, node: NodeKind, label: Text, span: Span) {
        let head = self.append(node, label, span);
        self.open.push(Block { kind, head, opening: span, exits: Vec::new(), backward: None });
    }

    fn open_test(&mut self, kind: Kind, test: Test, span: Span) {
        self.open(kind, NodeKind::Decision, test.question, span);
        self.exits = vec![Exit::answering(self.exits[0].from, true, test.yes, span)];
    }

    fn close(&mut self, kinds: &[Kind], span: Span) -> Result<Block, Diagnostic> {
        let innermost = self.open.last().map(|block| block.kind);
        self.open.pop_if(|block| kinds.contains(&block.kind)).ok_or_else(|| {
            let error = Diagnostic::error(span, format!("this line belongs to no open `{}`", kinds[0].keywords().0));
            error.with_help(innermost.map(|kind| format!("`{}` is due first", kind.keywords().1)))
        })
    }

    /// Takes the innermost block, with the branch that ends here among its exits.
    fn next_branch(&mut self, kinds: &[Kind], span: Span) -> Result<Block, Diagnostic> {
        let mut block = self.close(kinds, span)?;
        block.exits.append(&mut self.exits);
        Ok(block)
    }

    fn innermost_loop(&mut self, keyword: &str, span: Span) -> Result<&mut Block, Diagnostic> {
        let found = self.open.iter_mut().rfind(|block| matches!(block.kind, Kind::While | Kind::Repeat));
        found.ok_or_else(|| Diagnostic::error(span, format!("this `{keyword}` is outside any loop")))
    }

    fn go_back(&mut self, block: Block, exit: Exit, span: Span) {
        block.backward.into_iter().chain([block.head]).for_each(|node| self.go_to(node, span));
        self.exits = vec![exit];
        self.exits.extend(block.exits);
    }

    pub fn finish(mut self, diagnostics: &mut Vec<Diagnostic>) -> Activity {
        while let Some(&Block { kind, opening, .. }) = self.open.last() {
            let none = || Text::empty_at(opening);
            let end = match kind {
                Kind::If | Kind::Else => Statement::EndIf,
                Kind::Switch => Statement::EndSwitch,
                Kind::While => Statement::EndWhile(none()),
                Kind::Repeat => Statement::RepeatWhile(Test { question: none(), yes: none(), no: none() }),
                Kind::Fork => Statement::EndFork { joins: true },
            };
            diagnostics.push(lines::left_open(opening, kind.keywords().1));
            diagnostics.extend(self.add(end, opening).err());
        }
        let lost = self.gotos.iter().filter(|name| !self.labels.contains(name.as_str()));
        diagnostics.extend(lost.map(|name| Diagnostic::error(name.span, format!("there is no `label {}`", name.text))));
        if let Some(last) = self.exits.last() {
            self.detach(last.span);
        }
        self.graph.finish(NodeKind::Decision, diagnostics)
    }
}
