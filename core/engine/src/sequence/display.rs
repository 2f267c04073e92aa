//! Draws a scenario as text, with the position that it has reached and its bindings.

use base::source::Span;
use compile::Compiled;
use compile::sequence::graph::{DiagramId, Kind, NodeId, Specs};
use compile::sequence::sketch::Row;
use ocl::Env;
use syntax::model::sequence::Arrow;

use super::alternative::{Alternative, State};
use super::explain::{bindings, state};

/// The room to the left of the first lifeline, for arrows from the border.
const MARGIN: usize = 4;

/// The diagram, and under it the innermost one that a `ref` has entered. A `>` marks each line that may come next.
pub(super) fn draw(
    program: &Compiled,
    id: DiagramId,
    alternatives: &[Alternative],
    status: &str,
    env: &mut Env<'_>,
) -> String {
    let specs = &program.sequences;
    let alternatives: Vec<_> = alternatives.iter().filter(|alt| !alt.is_forbidden()).collect();
    let mut marked = Vec::new();
    for alt in &alternatives {
        let strands =
            (0..alt.strands.len()).filter(|&at| matches!(alt.strands[at].state, State::Resting | State::Moving));
        marked.extend(strands.flat_map(|strand| alt.positions(strand)).filter_map(|(_, node)| shown(specs, node)));
    }
    let name = |diagram: DiagramId| &program.spec(specs.diagrams[diagram].spec).name;
    let mut text = format!("{}: {status}\n", name(id));
    let Some(alt) = alternatives.first() else { return text + &sketch(specs, id, &marked) };
    let innermost = alt.strands.last().map(|strand| strand.instance).filter(|&instance| instance != 0);
    for instance in std::iter::once(0).chain(innermost) {
        let diagram = alt.instances[instance].diagram;
        if instance != 0 {
            text += &format!("in {}:\n", name(diagram));
        }
        text += &sketch(specs, diagram, &marked);
        for note in state(&bindings(specs, alt, instance, env)) {
            text += &format!("{}: {}\n", note.title, note.lines.join(" "));
        }
    }
    text
}

/// The line that stands for a node. The end of a diagram has none.
fn shown(specs: &Specs, node: NodeId) -> Option<Span> {
    Some(&specs.nodes[node]).filter(|node| !matches!(node.kind, Kind::End)).map(|node| node.span)
}

fn sketch(specs: &Specs, id: DiagramId, marked: &[Span]) -> String {
    let (diagram, mut heads, mut columns) = (&specs.diagrams[id], " ".repeat(MARGIN), Vec::new());
    for lifeline in &diagram.lifelines {
        columns.push(heads.chars().count());
        heads += &format!("{:6} ", lifeline.role);
    }
    let mut text = format!("  {}\n", heads.trim_end());
    for row in &diagram.sketch {
        let mark = if marked.contains(&row.span) { '>' } else { ' ' };
        let line = format!("{mark} {}  {}{}", picture(row, &columns), "  ".repeat(row.depth), row.text);
        text += line.trim_end();
        text.push('\n');
    }
    text
}

fn picture(row: &Row, columns: &[usize]) -> String {
    let mut cells = vec![' '; columns.last().map_or(MARGIN, |last| last + 3)];
    columns.iter().for_each(|&column| cells[column] = '|');
    if let Some((from, to, arrow)) = row.arrow {
        let [from, to] = [from, to].map(|end| end.map_or(0, |lifeline| columns[lifeline]));
        let shaft = match arrow {
            Arrow::Solid => '-',
            Arrow::Asynchronous => '~',
            Arrow::Dashed => '.',
        };
        let (left, right) = if from == to { (from, from + 3) } else { (from.min(to), from.max(to)) };
        cells[left + 1..right].fill(shaft);
        if to > from { cells[right - 1] = '>' } else { cells[left + 1] = '<' }
    }
    cells.into_iter().collect()
}
