//! The flow of an activity, and the ways in which its tokens can get somewhere.
//!
//! Tokens move lazily. They rest just behind the last action that finished, and when an action starts, a search runs
//! backwards from it to find one. So undecided branches cost nothing, where moving every token as far as it can go
//! would multiply the choices of parallel branches.

use smallvec::{SmallVec, smallvec};

pub use syntax::model::activity::NodeId;

pub type EdgeId = u32;

/// The edges that hold a token, sorted, once for each token.
pub type Tokens = SmallVec<[EdgeId; 4]>;

/// How many forks and joins one token may pass between two actions. The search recurses at each.
const DEPTH: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Start,
    /// An index into the diagram's actions.
    Action(usize),
    /// A decision, a merge or prose: a token goes from any edge in to any edge out.
    Pass,
    Fork,
    Join,
    Final,
    FlowFinal,
}

#[derive(Debug)]
pub struct Node {
    pub role: Role,
    pub incoming: Vec<EdgeId>,
    pub outgoing: Vec<EdgeId>,
}

#[derive(Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// Where each edge comes from and goes to.
    pub edges: Vec<(NodeId, NodeId)>,
    /// The final nodes, and then the flow finals.
    ends: Vec<NodeId>,
    pub start: Tokens,
}

impl Graph {
    pub fn new(roles: impl Iterator<Item = Role>, edges: Vec<(NodeId, NodeId)>) -> Self {
        let mut nodes: Vec<_> = roles.map(|role| Node { role, incoming: Vec::new(), outgoing: Vec::new() }).collect();
        for (id, &(from, to)) in (0..).zip(&edges) {
            nodes[from].outgoing.push(id);
            nodes[to].incoming.push(id);
        }
        let with = |role| (0..nodes.len()).filter(|&node| nodes[node].role == role).collect::<Vec<_>>();
        let ends = [with(Role::Final), with(Role::FlowFinal)].concat();
        let start = (0..).zip(&edges).filter(|(_, edge)| nodes[edge.0].role == Role::Start).map(|(id, _)| id).collect();
        Self { nodes, edges, ends, start }
    }

    pub fn source(&self, edge: EdgeId) -> NodeId {
        self.edges[edge as usize].0
    }

    pub fn target(&self, edge: EdgeId) -> NodeId {
        self.edges[edge as usize].1
    }

    /// The edges that a token on one of `from` can come to, going on through the nodes that `passes` accepts.
    pub fn ahead(&self, from: &[EdgeId], mut passes: impl FnMut(EdgeId, Role) -> bool) -> Vec<EdgeId> {
        let mut found = from.to_vec();
        let mut seen: hashbrown::HashSet<NodeId> = hashbrown::HashSet::new();
        let mut next = 0;
        while let Some(&edge) = found.get(next) {
            let node = self.target(edge);
            if passes(edge, self.nodes[node].role) && seen.insert(node) {
                found.extend(&self.nodes[node].outgoing);
            }
            next += 1;
        }
        found
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The node takes a token.
    Node(NodeId),
    /// A final node takes a token.
    Final,
    /// That, or flow finals take them all.
    End,
}

/// One way to a goal.
#[derive(Clone, Debug, Default)]
pub struct Route {
    /// What is left afterwards.
    pub tokens: Tokens,
    /// The edges passed, in order.
    pub edges: SmallVec<[EdgeId; 8]>,
}

pub type Routes = SmallVec<[Route; 1]>;

/// The search would take more steps than it was given, or go too deep.
#[derive(Debug)]
pub struct Exhausted;

pub struct Search<'a> {
    graph: &'a Graph,
    is_open: &'a mut dyn FnMut(EdgeId) -> bool,
    skips_actions: bool,
    steps: usize,
    /// The forks and joins that the search is behind.
    within: SmallVec<[NodeId; 8]>,
}

impl<'a> Search<'a> {
    pub fn new(graph: &'a Graph, steps: usize, is_open: &'a mut dyn FnMut(EdgeId) -> bool) -> Self {
        Self { graph, is_open, skips_actions: false, steps, within: SmallVec::new() }
    }

    /// Lets tokens pass through actions, and gives just one route, with few of them on it.
    #[must_use]
    pub fn skipping_actions(self) -> Self {
        Self { skips_actions: true, ..self }
    }

    /// The routes that leave different tokens. For an end, any one route.
    pub fn routes(&mut self, goal: Goal, tokens: &Tokens) -> Result<Routes, Exhausted> {
        let from = Route { tokens: tokens.clone(), ..Route::default() };
        if let Goal::Node(node) = goal {
            return self.fire(node, &from);
        }
        let graph = self.graph;
        let (finals, flow_finals) =
            graph.ends.split_at(graph.ends.partition_point(|&end| graph.nodes[end].role == Role::Final));
        for &end in finals {
            let routes = self.fire(end, &from)?;
            if !routes.is_empty() {
                return Ok(routes);
            }
        }
        if goal == Goal::End { self.drain(flow_finals, from) } else { Ok(Routes::new()) }
    }

    fn drain(&mut self, flow_finals: &[NodeId], from: Route) -> Result<Routes, Exhausted> {
        let mut seen = SmallVec::<[Tokens; 4]>::new();
        let mut open: Routes = smallvec![from];
        while let Some(route) = open.pop() {
            if route.tokens.is_empty() {
                return Ok(smallvec![route]);
            }
            for &end in flow_finals {
                for next in self.fire(end, &route)? {
                    self.spend(seen.len())?;
                    if !seen.contains(&next.tokens) {
                        seen.push(next.tokens.clone());
                        open.push(next);
                    }
                }
            }
        }
        Ok(Routes::new())
    }

    /// The ways in which a node gets what it needs to go ahead.
    fn fire(&mut self, node: NodeId, from: &Route) -> Result<Routes, Exhausted> {
        let Node { role, incoming, .. } = &self.graph.nodes[node];
        if self.within.contains(&node) || incoming.is_empty() {
            return Ok(Routes::new());
        }
        if self.within.len() == DEPTH {
            return Err(Exhausted);
        }
        self.within.push(node);
        let mut routes: Routes = smallvec![from.clone()];
        for edges in incoming.chunks(if *role == Role::Join { 1 } else { incoming.len() }) {
            let mut next = Routes::new();
            for route in &routes {
                self.pull(edges, route, &mut next)?;
            }
            routes = next;
        }
        self.within.pop();
        Ok(routes)
    }

    /// Adds the ways to bring a token along any one of `edges`.
    fn pull(&mut self, edges: &[EdgeId], from: &Route, routes: &mut Routes) -> Result<(), Exhausted> {
        let graph = self.graph;
        // Each edge comes with the place in the queue of the edge that follows it.
        let mut queue: SmallVec<[(EdgeId, Option<u32>); 16]> = edges.iter().map(|&edge| (edge, None)).collect();
        let mut behind_actions = SmallVec::<[(EdgeId, Option<u32>); 4]>::new();
        let mut seen: SmallVec<[u64; 4]> = smallvec![0; graph.nodes.len().div_ceil(64)];
        let known = routes.len();
        for at in 0.. {
            if at == queue.len() {
                queue.append(&mut behind_actions);
            }
            let Some(&(edge, _)) = queue.get(at).filter(|_| !self.skips_actions || routes.len() == known) else {
                break;
            };
            self.spend(1)?;
            if !(self.is_open)(edge) {
                continue;
            }
            let node = graph.source(edge);
            let Node { role, incoming, outgoing } = &graph.nodes[node];
            let mut found = Routes::new();
            if let Ok(place) = from.tokens.binary_search(&edge) {
                found.push(from.clone());
                found[0].tokens.remove(place);
            }
            // Even with a token at hand: in a loop, the fork's next round leaves other tokens than this round does.
            if matches!(role, Role::Fork | Role::Join) && (found.is_empty() || !self.skips_actions) {
                for mut route in self.fire(node, from)? {
                    route.tokens.extend(outgoing.iter().copied().filter(|&other| other != edge));
                    route.tokens.sort_unstable();
                    found.push(route);
                }
            } else if found.is_empty()
                && seen[node / 64] >> (node % 64) & 1 == 0
                && (*role == Role::Pass || self.skips_actions)
            {
                seen[node / 64] |= 1 << (node % 64);
                let before = incoming.iter().map(|&edge| (edge, Some(at as u32)));
                if *role == Role::Pass { queue.extend(before) } else { behind_actions.extend(before) }
            }
            for mut route in found {
                self.spend(routes.len() + route.edges.len())?;
                if routes.iter().all(|other| other.tokens != route.tokens) {
                    let onward = std::iter::successors(Some(queue[at]), |&(_, next)| Some(queue[next? as usize]));
                    route.edges.extend(onward.map(|(edge, _)| edge));
                    routes.push(route);
                }
            }
        }
        Ok(())
    }

    fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        self.steps = self.steps.checked_sub(steps).ok_or(Exhausted)?;
        Ok(())
    }
}
