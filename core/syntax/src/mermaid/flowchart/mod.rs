//! Mermaid's flowcharts and swimlane diagrams, read as activity diagrams.

mod remark;
mod statement;

use std::mem::take;

use base::source::{Span, Text};
use hashbrown::{HashMap, HashSet};

use super::{setting, styling, warn_of_undrawn};
use crate::flow::FlowBuilder;
use crate::lines::{self, Lines};
use crate::markup;
use crate::model::activity::{Activity, LaneId, NodeId, NodeKind};
use crate::scanner::{Scanner, is_word};

/// Each opening with its closings. `None` is a round shape, which may be a start or an end.
const BRACKETS: [(&str, &[&str], Option<NodeKind>); 12] = [
    ("(((", &[")))"], None),
    ("((", &["))"], None),
    ("([", &["])"], None),
    ("(", &[")"], Some(NodeKind::Action)),
    ("[[", &["]]"], Some(NodeKind::Action)),
    ("[(", &[")]"], Some(NodeKind::Action)),
    ("[/", &["/]", "\\]"], Some(NodeKind::Action)),
    ("[\\", &["\\]", "/]"], Some(NodeKind::Action)),
    ("[", &["]"], Some(NodeKind::Action)),
    ("{{", &["}}"], Some(NodeKind::Action)),
    ("{", &["}"], Some(NodeKind::Decision)),
    (">", &["]"], Some(NodeKind::Action)),
];

/// The names in `@{ shape: … }` that stand for something other than an action.
const SHAPES: [(&[&str], Option<NodeKind>); 7] = [
    (&["diam", "diamond", "decision", "question"], Some(NodeKind::Decision)),
    (&["fork", "join"], Some(NodeKind::Join)),
    (&["start", "sm-circ", "small-circle"], Some(NodeKind::Initial)),
    (&["stop", "fr-circ", "framed-circle"], Some(NodeKind::Final)),
    (&["cross-circ", "crossed-circle", "summary"], Some(NodeKind::FlowFinal)),
    (&["junction", "f-circ", "filled-circle"], Some(NodeKind::Merge)),
    (&["circle", "circ", "dbl-circ", "double-circle", "stadium", "pill", "terminal"], None),
];

/// The shapes that are meant for a remark.
const COMMENT_SHAPES: [&str; 6] = ["comment", "brace", "brace-l", "brace-r", "braces", "text"];

/// How far ahead the end of a label is looked for, which keeps a long line linear.
const REACH: usize = 4096;

struct Link {
    label: Text,
    /// How many ends have a head. `None` is an invisible link.
    heads: Option<usize>,
    is_dotted: bool,
}

/// One way along a link, which is an edge unless it leads to or from a remark.
struct Connection {
    from: NodeId,
    to: NodeId,
    label: Text,
    has_head: bool,
    is_dotted: bool,
    span: Span,
}

/// What the picture shows of a node, beyond its kind.
#[derive(Clone, Copy, Default)]
struct Look {
    is_round: bool,
    is_comment: bool,
}

pub(super) fn read(lines: &mut Lines<'_>, has_lanes: bool) -> Activity {
    let (graph, by_name, looks, connections, lane, other_names, subgraphs, open) = Default::default();
    let mut reader =
        Reader { lines, graph, by_name, looks, connections, has_lanes, lane, other_names, subgraphs, open };
    while let Some(line) = statement::next(reader.lines) {
        if reader.line(&line).is_none() {
            reader.lines.reject(&line, "a Mermaid flowchart", &["subgraph", "end", "classDef", "style"]);
        }
    }
    reader.finish()
}

struct Reader<'r, 'a> {
    lines: &'r mut Lines<'a>,
    graph: FlowBuilder,
    by_name: HashMap<String, NodeId>,
    looks: Vec<Look>,
    connections: Vec<Connection>,
    /// The outermost subgraphs are swimlanes.
    has_lanes: bool,
    /// The swimlane that is open.
    lane: Option<LaneId>,
    /// The names of links, which a later line may style like a node.
    other_names: HashSet<String>,
    subgraphs: Vec<Text>,
    open: Vec<Span>,
}

impl Reader<'_, '_> {
    fn line(&mut self, line: &Text) -> Option<()> {
        let mut scanner = Scanner::new(line);
        while !scanner.is_done() {
            let mut after = scanner;
            if let Some(keyword) = styling(&mut scanner) {
                if keyword == "class" {
                    self.class(after);
                }
                if keyword == "direction" {
                    warn_of_undrawn(keyword, scanner, line, self.lines);
                }
            } else if after.keyword("subgraph") {
                let heading = after.run(|c| c != ';').unwrap_or_default();
                self.subgraphs.extend(name(&mut Scanner::new(&heading)).filter(|name| {
                    heading.text[name.text.len()..].trim_start().chars().next().is_none_or(|next| next == '[')
                }));
                if self.has_lanes && self.open.is_empty() {
                    self.lane = Some(self.graph.activity.lanes.len());
                    self.graph.activity.lanes.push(title(&heading));
                }
                self.open.push(line.span);
                scanner = after;
            } else if after.peek().starts_with("end") && after.keyword("end") && is_over(after) {
                self.open.pop()?;
                self.lane.take_if(|_| self.open.is_empty());
                scanner = after;
            } else {
                self.chain(&mut scanner, line.span)?;
            }
            is_over(scanner).then(|| scanner.run(|c| c == ';' || c.is_whitespace()))?;
        }
        Some(())
    }

    /// `class a,b name`.
    fn class(&mut self, mut scanner: Scanner<'_>) {
        scanner.keyword("class");
        let mut named = Vec::new();
        while let Some(node) = name(&mut scanner) {
            named.extend(self.by_name.get(node.as_str()).copied());
            if !scanner.eat(",") {
                break;
            }
        }
        if name(&mut scanner).is_some_and(|class| is_comment_class(&class)) {
            named.into_iter().for_each(|id| self.looks[id].is_comment = true);
        }
    }

    /// `a & b --> c --> d`.
    fn chain(&mut self, scanner: &mut Scanner<'_>, span: Span) -> Option<()> {
        if name(&mut { *scanner }).is_some_and(|name| self.other_names.contains(name.as_str())) {
            return scanner.until("}").map(drop);
        }
        let mut sources = self.nodes(scanner, span)?;
        while !is_over(*scanner) {
            self.other_names
                .extend(scanner.attempt(|scanner| name(scanner).filter(|_| scanner.eat("@")).map(|name| name.text)));
            let Link { label, heads, is_dotted } = link(scanner)?;
            let targets = self.nodes(scanner, span)?;
            let has_head = heads != Some(0);
            for (&from, &to) in sources.iter().flat_map(|from| targets.iter().map(move |to| (from, to))) {
                for (from, to) in [(from, to), (to, from)].into_iter().take(heads.map_or(0, |heads| heads.max(1))) {
                    self.connections.push(Connection { from, to, label: label.clone(), has_head, is_dotted, span });
                }
            }
            sources = targets;
        }
        Some(())
    }

    fn nodes(&mut self, scanner: &mut Scanner<'_>, span: Span) -> Option<Vec<NodeId>> {
        /// Each node before a link is joined to each after it, so the edges grow with the square of this.
        const MOST: usize = 32;
        let mut nodes = vec![self.node(scanner, span)?];
        while scanner.eat("&") {
            nodes.push(self.node(scanner, span)?);
        }
        if nodes.len() > MOST {
            self.lines.error(span, format!("more than {MOST} nodes are joined with `&`"));
            nodes.clear();
        }
        Some(nodes)
    }

    fn node(&mut self, scanner: &mut Scanner<'_>, span: Span) -> Option<NodeId> {
        let name = name(scanner)?;
        let add = || self.graph.node(NodeKind::Action, name.clone(), span);
        let id = *self.by_name.entry(name.text.clone()).or_insert_with(add);
        self.looks.resize(self.by_name.len(), Look::default());
        // A node lies in the first lane that names it.
        let lane = &mut self.graph.activity.nodes[id].lane;
        *lane = lane.or(self.lane);
        let mut drawn = None;
        if let Some(&(_, closings, kind)) = BRACKETS.iter().find(|(opening, ..)| scanner.eat(opening)) {
            drawn = Some((Some(label(scanner, closings)?), kind));
        }
        if scanner.eat(":::") {
            self.looks[id].is_comment |= is_comment_class(&self::name(scanner)?);
        }
        if scanner.eat("@{") {
            let settings = scanner.take(outside_quotes(scanner.peek(), &["}"])?.0);
            scanner.expect("}")?;
            let shape = setting(&settings, "shape").unwrap_or_default();
            self.looks[id].is_comment |= COMMENT_SHAPES.contains(&shape.as_str());
            let kind = SHAPES.iter().find(|(names, _)| names.contains(&shape.as_str())).map(|&(_, kind)| kind);
            let label = setting(&settings, "label").map(|label| markup::mermaid_with_escapes(&label));
            drawn = Some((label.or(drawn.and_then(|drawn| drawn.0)), kind.unwrap_or(Some(NodeKind::Action))));
        }
        if let Some((label, kind)) = drawn {
            let node = &mut self.graph.activity.nodes[id];
            (node.kind, node.span) = (kind.unwrap_or(NodeKind::Action), span);
            node.label = match node.kind {
                NodeKind::Action | NodeKind::Decision => label.unwrap_or_else(|| node.label.clone()),
                _ => Text::empty_at(span),
            };
            self.looks[id].is_round = kind.is_none();
        }
        Some(id)
    }

    /// Leaves out the remarks, and makes edges of the links between the other nodes.
    fn connect(&mut self) {
        let is_remark = remark::find(&self.graph.activity.nodes, &self.looks, &self.connections);
        let drawn = take(&mut self.graph.activity.nodes).into_iter().zip(take(&mut self.looks));
        let mut new_ids = vec![None; is_remark.len()];
        for (id, (node, look)) in drawn.enumerate().filter(|&(id, _)| !is_remark[id]) {
            new_ids[id] = Some(self.looks.len());
            self.graph.activity.nodes.push(node);
            self.looks.push(look);
        }
        let mut warned = None;
        for Connection { from, to, label, has_head, span, .. } in take(&mut self.connections) {
            let Some((from, to)) = new_ids[from].zip(new_ids[to]) else { continue };
            if !has_head && warned.replace(span) != Some(span) {
                self.lines.warn(span, "this line has no head, and is read as going to the second node", "write `-->`");
            }
            self.graph.edge(from, to, label, None, span);
        }
    }

    fn finish(mut self) -> Activity {
        self.lines.diagnostics.extend(self.open.iter().map(|&opening| lines::unclosed(opening, "end")));
        for &id in self.subgraphs.iter().filter_map(|name| self.by_name.get(name.as_str())) {
            let span = self.graph.activity.nodes[id].span;
            self.lines.error(span, "an arrow to or from a whole subgraph cannot be checked");
        }
        self.connect();
        let Activity { nodes, edges, .. } = &mut self.graph.activity;
        let sources: HashSet<_> = edges.iter().map(|edge| edge.from).collect();
        let targets: HashSet<_> = edges.iter().map(|edge| edge.to).collect();
        for id in (0..nodes.len()).filter(|&id| self.looks[id].is_round) {
            let node = &mut nodes[id];
            if sources.contains(&id) != targets.contains(&id) && !node.label.text.contains('(') {
                node.kind = if sources.contains(&id) { NodeKind::Initial } else { NodeKind::Final };
                node.label = Text::empty_at(node.span);
            }
        }
        self.graph.finish(NodeKind::Decision, &mut self.lines.diagnostics)
    }
}

fn is_comment_class(class: &Text) -> bool {
    let class = class.text.to_ascii_lowercase();
    let class = class.trim_end_matches("style").trim_end_matches("class").trim_end_matches(['s', '-', '_']);
    ["note", "sidenote", "comment", "remark", "annotation"].contains(&class)
}

/// What `subgraph name [Title]` or `subgraph Title` shows.
fn title(heading: &Text) -> Text {
    let mut scanner = Scanner::new(heading);
    let bracketed = name(&mut scanner).filter(|_| scanner.eat("[")).and_then(|_| label(&mut scanner, &["]"]));
    bracketed.unwrap_or_else(|| markup::mermaid_with_escapes(&markup::unquoted(heading.trim())))
}

fn is_over(scanner: Scanner<'_>) -> bool {
    scanner.is_done() || scanner.peek().starts_with(';')
}

/// A name may have a `-` or a `.`, unless that starts a link.
fn name(scanner: &mut Scanner<'_>) -> Option<Text> {
    let ahead = scanner.peek();
    let goes_on = |&(at, c): &(usize, char)| {
        is_word(c) || "$#!?*+/'".contains(c) || ("-.".contains(c) && at > 0 && ahead[at + 1..].starts_with(is_word))
    };
    let length = ahead.char_indices().find(|next| !goes_on(next)).map_or(ahead.len(), |(at, _)| at);
    (length > 0).then(|| scanner.take(length))
}

/// Where the first of `closings` stands outside quotes, and its length.
fn outside_quotes(text: &str, closings: &[&str]) -> Option<(usize, usize)> {
    let mut is_quoted = false;
    text.char_indices().take(REACH).find_map(|(at, c)| {
        is_quoted ^= c == '"';
        let closing = closings.iter().find(|closing| !is_quoted && text[at..].starts_with(**closing))?;
        Some((at, closing.len()))
    })
}

/// Takes a label and the sign that closes it.
fn label(scanner: &mut Scanner<'_>, closings: &[&str]) -> Option<Text> {
    let (at, length) = outside_quotes(scanner.peek(), closings)?;
    let text = scanner.take(at + length).slice(0..at);
    Some(markup::mermaid_with_escapes(&markup::unquoted(text.trim())))
}

/// `-->`, `-.->`, `==>`, `---`, `~~~`, `-- label -->` or `-->|label|`, with any length and heads.
fn link(scanner: &mut Scanner<'_>) -> Option<Link> {
    let strokes = |scanner: &mut Scanner<'_>| scanner.run(|c| "-=.~".contains(c));
    let head = |scanner: &mut Scanner<'_>| !scanner.at_blank() && scanner.one_of(&[">", "x", "o"]).is_some();
    let has_first_head = scanner.one_of(&["<", "x", "o"]).is_some();
    let line = strokes(scanner).filter(|line| line.text.len() > 1)?;
    let mut words = scanner.take(0);
    let mut has_second_head = head(scanner);
    if line.text.len() == 2 && line.text != ".-" && !has_second_head {
        let closing = if line.text == "-." { ".-" } else { line.as_str() };
        words = label(scanner, &[closing])?;
        words = words.slice(0..words.text.trim_end_matches([' ', '-']).len());
        if !scanner.at_blank() {
            strokes(scanner);
        }
        has_second_head = head(scanner);
    }
    if scanner.eat("|") {
        words = label(scanner, &["|"])?;
    }
    let heads = usize::from(has_second_head) + usize::from(has_first_head && has_second_head);
    Some(Link {
        label: words,
        heads: (!line.text.starts_with('~')).then_some(heads),
        is_dotted: line.text.contains('.'),
    })
}
