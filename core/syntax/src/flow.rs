//! Puts an activity's graph together, and adds the nodes that a format leaves implied.

use base::diagnostic::Diagnostic;
use base::source::{Span, Text};

use crate::model::activity::{Activity, Edge, LaneId, Node, NodeId, NodeKind};
use crate::scanner::is_word;

#[derive(Default)]
pub(crate) struct FlowBuilder {
    pub activity: Activity,
    /// The swimlane of the nodes to come.
    pub lane: Option<LaneId>,
}

impl FlowBuilder {
    pub fn node(&mut self, kind: NodeKind, label: Text, span: Span) -> NodeId {
        self.activity.nodes.push(Node { kind, label, lane: self.lane, span });
        self.activity.nodes.len() - 1
    }

    pub fn control(&mut self, kind: NodeKind, span: Span) -> NodeId {
        self.node(kind, Text::empty_at(span), span)
    }

    /// `answer` is what the edge's place implies. A label such as `no` overrules it.
    pub fn edge(&mut self, from: NodeId, to: NodeId, label: Text, answer: Option<bool>, span: Span) {
        self.activity.edges.push(Edge { from, to, label: unbracketed(label), answer, span });
    }

    /// Lets each token pass these joins by itself. With `true`, a token may also end there.
    pub fn open_joins(&mut self, joins: &[(NodeId, bool)]) {
        let (_, outgoing) = self.adjacent();
        for &(join, may_end) in joins {
            let span = self.activity.nodes[join].span;
            self.activity.nodes[join].kind = NodeKind::Merge;
            if outgoing[join].len() > 1 {
                let fork = self.control(NodeKind::Fork, span);
                outgoing[join].iter().for_each(|&edge| self.activity.edges[edge].from = fork);
                self.edge(join, fork, Text::empty_at(span), None, span);
            }
            if may_end {
                let end = self.control(NodeKind::FlowFinal, span);
                self.edge(join, end, Text::empty_at(span), None, span);
            }
        }
    }

    /// By node, the edges that come in and those that go out.
    pub fn adjacent(&self) -> (Vec<Vec<usize>>, Vec<Vec<usize>>) {
        let mut incoming = vec![Vec::new(); self.activity.nodes.len()];
        let mut outgoing = incoming.clone();
        for (index, edge) in self.activity.edges.iter().enumerate() {
            incoming[edge.to].push(index);
            outgoing[edge.from].push(index);
        }
        (incoming, outgoing)
    }

    /// UML starts every action that no edge leads to, and has an action wait for all the edges that do.
    ///
    /// Many people draw several edges into an action for a merge, so it waits only for flows that run side by side.
    pub fn imply_starts_and_joins(&mut self, may_start: impl Fn(NodeId) -> bool) {
        let Activity { nodes, edges, .. } = &self.activity;
        let (incoming, outgoing) = self.adjacent();
        let mut is_guarded = vec![false; nodes.len()];
        for edge in edges {
            is_guarded[edge.from] |= !edge.label.text.is_empty() || nodes[edge.from].kind == NodeKind::Decision;
        }
        // Follows an edge back to where its flow last branched or came together.
        let runs_beside = |edge: usize, action: NodeId| {
            let mut node = edges[edge].from;
            while let ([_], [edge]) = (&outgoing[node][..], &incoming[node][..]) {
                node = edges[*edge].from;
            }
            let is_concurrent =
                outgoing[node].len() > 1 || incoming[node].is_empty() || nodes[node].kind == NodeKind::Join;
            node != action && is_concurrent && !is_guarded[node]
        };
        let actions = || (0..nodes.len()).filter(|&id| nodes[id].kind == NodeKind::Action);
        let waits = |&id: &NodeId| incoming[id].len() > 1 && incoming[id].iter().all(|&edge| runs_beside(edge, id));
        let starts = |&id: &NodeId| incoming[id].is_empty() && !outgoing[id].is_empty() && may_start(id);
        let implied: Vec<_> = actions().filter(|id| waits(id) || starts(id)).collect();
        for action in implied {
            let span = self.activity.nodes[action].span;
            let node = self.control(if incoming[action].is_empty() { NodeKind::Initial } else { NodeKind::Join }, span);
            incoming[action].iter().for_each(|&edge| self.activity.edges[edge].to = node);
            self.edge(node, action, Text::empty_at(span), None, span);
        }
    }

    /// `branching` is what several edges out of an action mean: a decision or a fork.
    pub fn finish(mut self, branching: NodeKind, diagnostics: &mut Vec<Diagnostic>) -> Activity {
        self.start();
        let (incoming, outgoing) = self.adjacent();
        for (id, edges) in outgoing.into_iter().enumerate() {
            let Node { kind, span, .. } = &mut self.activity.nodes[id];
            match (*kind, edges.len()) {
                (NodeKind::Final | NodeKind::FlowFinal, 0) => continue,
                (NodeKind::Final | NodeKind::FlowFinal, _) => *kind = NodeKind::Merge,
                (NodeKind::Join, 2..) if incoming[id].len() < 2 => *kind = NodeKind::Fork,
                _ => {}
            }
            let (kind, span) = (*kind, *span);
            let implied = match (kind, edges.len()) {
                (_, 0) => NodeKind::FlowFinal,
                (NodeKind::Decision, _) => {
                    diagnostics.extend(self.doubt(id, &edges));
                    self.answer(id, &edges);
                    continue;
                }
                (NodeKind::Fork, _) | (_, 1) => continue,
                (NodeKind::Join, _) => NodeKind::Fork,
                (NodeKind::Merge, _) => NodeKind::Decision,
                _ if edges.iter().any(|&edge| !self.activity.edges[edge].label.text.is_empty()) => NodeKind::Decision,
                _ => branching,
            };
            let implied = self.control(implied, span);
            edges.iter().for_each(|&edge| self.activity.edges[edge].from = implied);
            self.edge(id, implied, Text::empty_at(span), None, span);
        }
        self.activity
    }

    /// Without an initial node, the flow starts at the first node that no edge leads to, or else at the first.
    fn start(&mut self) {
        let Activity { nodes, edges, .. } = &self.activity;
        if nodes.is_empty() || nodes.iter().any(|node| node.kind == NodeKind::Initial) {
            return;
        }
        let (mut is_reached, mut leads_on) = (vec![false; nodes.len()], vec![false; nodes.len()]);
        edges.iter().for_each(|edge| (is_reached[edge.to], leads_on[edge.from]) = (true, true));
        let first = (0..nodes.len()).find(|&id| leads_on[id] && !is_reached[id]);
        let first = first.or(edges.first().map(|edge| edge.from)).unwrap_or(0);
        let span = nodes[first].span;
        let initial = self.control(NodeKind::Initial, span);
        self.edge(initial, first, Text::empty_at(span), None, span);
    }

    /// A warning if a guard's branches have words that we do not know, and which might mean the reverse of their places.
    fn doubt(&self, decision: NodeId, outgoing: &[usize]) -> Option<Diagnostic> {
        let Activity { nodes, edges, .. } = &self.activity;
        let placed = || outgoing.iter().map(|&edge| &edges[edge]).filter(|edge| edge.answer.is_some());
        let mut said = placed().map(|edge| yes_or_no(&edge.label));
        let first = said.next()?;
        if !nodes[decision].label.text.starts_with('{') || said.any(|other| other != first) {
            return None;
        }
        let is_clear = |edge: &&Edge| {
            let is_else =
                ["else", "otherwise", "default"].iter().any(|word| edge.label.text.eq_ignore_ascii_case(word));
            let meaning = yes_or_no(&edge.label).or(is_else.then_some(false));
            edge.label.text.is_empty() || edge.label.text.starts_with('{') || meaning == edge.answer
        };
        let label = &placed().find(|edge| !is_clear(edge))?.label;
        let message = "the labels do not say which branch is `yes`, so the first is taken when the guard is true";
        let help = "start a label with `yes` or `no`, as in `yes: in stock`";
        Some(Diagnostic::warning(label.span, message).with_help(String::from(help)))
    }

    /// Works out which way a decision goes when its question is true.
    fn answer(&mut self, decision: NodeId, outgoing: &[usize]) {
        let Activity { nodes, edges, .. } = &mut self.activity;
        let said: Vec<_> = outgoing.iter().map(|&edge| yes_or_no(&edges[edge].label)).collect();
        for (index, &edge) in outgoing.iter().enumerate() {
            let edge = &mut edges[edge];
            edge.answer = match said[..] {
                _ if nodes[decision].label.text.is_empty() => None,
                [first, second] if first == second => edge.answer,
                [_, _] => said[index].or(said[1 - index].map(|other| !other)),
                _ => said[index].or(edge.answer),
            };
        }
    }
}

pub(crate) fn yes_or_no(label: &Text) -> Option<bool> {
    // The sign must end the word, or `n != 0` and `y.isEmpty()` would be answers.
    let (word, rest) = label.text.split_at(label.text.find([':', ',', '.', '!']).unwrap_or(label.text.len()));
    let goes_on = rest.starts_with("!=") || rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_word));
    let word = if goes_on { "" } else { word.trim() };
    let is_among = |words: [&str; 3]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    is_among(["yes", "y", "true"]).then_some(true).or(is_among(["no", "n", "false"]).then_some(false))
}

/// People write `[else]` where the tool does not add the brackets.
fn unbracketed(label: Text) -> Text {
    match label.text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(inner) if !inner.contains(']') => label.slice(1..1 + inner.len()).trim(),
        _ => label,
    }
}
