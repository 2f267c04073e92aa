//! Runs transitions to completion: exits, effects, entries, and the vertices that are only passed through.

use compile::state::{Guard, RegionId, TransitionId, VertexId, VertexKind};
use ocl::{Block, Env, Halt, Value};
use smallvec::{SmallVec, smallvec};

use super::{Stepper, Stop};

/// Transitions in one step, beyond the number that the machine has, after which it counts as going round for ever.
const LONGEST_DETOUR: usize = 10_000;

type Vertices = SmallVec<[VertexId; 4]>;

impl Stepper<'_> {
    /// Whether its guard holds, and those on some way through the junctions that follow. `depth` counts those passed.
    pub(super) fn is_open(&mut self, id: TransitionId, depth: usize) -> Result<bool, Stop> {
        let chart = &self.machine.chart;
        let transition = &chart.transitions[id];
        let holds = match &transition.guard {
            Guard::Test(guard) => Env::new(self.resolver, self.host).test(guard, &self.now.values).map_err(Stop::from),
            Guard::Undecidable(span) => Err(Stop::Undecided(*span)),
            _ => Ok(true),
        };
        if !self.decide(holds)? {
            return Ok(false);
        }
        let target = &chart.vertices[transition.to];
        if target.kind != VertexKind::Junction || target.rests || target.automatic.is_empty() {
            return Ok(true);
        }
        self.junctions += 1;
        if depth > self.resolver.limits().nesting || self.junctions > LONGEST_DETOUR {
            return Err(Stop::Endless(target.span));
        }
        let branch = self.first_open(transition.to, depth + 1)?;
        self.route.extend(branch);
        Ok(branch.is_some())
    }

    fn first_open(&mut self, vertex: VertexId, depth: usize) -> Result<Option<TransitionId>, Stop> {
        let chart = &self.machine.chart;
        for &id in &chart.vertices[vertex].automatic {
            let join = &chart.vertices[chart.transitions[id].to];
            if if join.kind == VertexKind::Join {
                self.can_join(chart.transitions[id].to)?
            } else {
                self.is_open(id, depth)?
            } {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn can_join(&mut self, join: VertexId) -> Result<bool, Stop> {
        let chart = &self.machine.chart;
        for &id in chart.vertices[join].incoming.iter().filter(|&&id| !chart.transitions[id].is_internal) {
            let source = chart.transitions[id].from;
            let has_arrived =
                self.now.is_active(chart, source) && self.now.has_completed(chart, &chart.vertices[source].regions);
            if !has_arrived || !self.is_open(id, 0)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes the transition, and passes on until every region is in a state.
    pub(super) fn fire(&mut self, id: TransitionId) -> Result<(), Stop> {
        self.cross(&[id])?;
        self.pass_through()
    }

    /// Takes the transitions that need no trigger, until there is none.
    pub(super) fn settle(&mut self) -> Result<(), Stop> {
        let chart = &self.machine.chart;
        self.pass_through()?;
        while !self.completed.is_empty() {
            let state = self.completed.remove(0);
            let is_due =
                self.now.is_active(chart, state) && self.now.has_completed(chart, &chart.vertices[state].regions);
            let Some(id) = (if is_due { self.first_open(state, 0)? } else { None }) else { continue };
            let target = &chart.vertices[chart.transitions[id].to];
            let arrows = if target.kind == VertexKind::Join { &target.incoming[..] } else { &[id] };
            self.cross(arrows)?;
            self.pass_through()?;
        }
        Ok(())
    }

    fn pass_through(&mut self) -> Result<(), Stop> {
        let chart = &self.machine.chart;
        while !self.passing.is_empty() {
            let id = self.passing.remove(0);
            let vertex = &chart.vertices[id];
            if !self.now.is_active(chart, id) {
                continue;
            }
            let is_history = matches!(vertex.kind, VertexKind::ShallowHistory | VertexKind::DeepHistory);
            let mut remembered = Vertices::new();
            if is_history {
                self.recall(vertex.region, vertex.kind == VertexKind::DeepHistory, &mut remembered);
            }
            if !remembered.is_empty() || (is_history && vertex.automatic.is_empty()) {
                self.enter(Some(vertex.region), &remembered)?;
            } else if vertex.kind == VertexKind::Fork && !vertex.automatic.is_empty() {
                self.cross(&vertex.automatic)?;
            } else if !vertex.automatic.is_empty() {
                let planned = self.route.iter().rposition(|&branch| chart.transitions[branch].from == id);
                let branch = match planned {
                    Some(at) => self.route.remove(at),
                    None => self.first_open(id, 0)?.ok_or(Stop::NoBranch(id))?,
                };
                self.cross(&[branch])?;
            }
        }
        Ok(())
    }

    fn recall(&self, region: RegionId, is_deep: bool, into: &mut Vertices) {
        let chart = &self.machine.chart;
        let Some(state) = chart.regions[region].memory.and_then(|memory| self.now.at(memory)) else { return };
        into.push(state);
        chart.vertices[state].regions.iter().filter(|_| is_deep).for_each(|&inner| self.recall(inner, true, into));
    }

    /// Takes one arrow, or together those of a fork or a join.
    fn cross(&mut self, arrows: &[TransitionId]) -> Result<(), Stop> {
        let chart = &self.machine.chart;
        let first = &chart.transitions[arrows[0]];
        if self.trail.transitions.len() > chart.transitions.len() + LONGEST_DETOUR {
            return Err(Stop::Endless(first.span));
        }
        self.trail.transitions.extend(arrows);
        let transitions = arrows.iter().map(|&id| &chart.transitions[id]);
        if first.is_internal {
            self.trail.entered.push(first.to);
            return self.run(first.effect.as_slice());
        }
        let (scope, targets): (_, Vertices) = if let [_] = arrows {
            (first.scope, smallvec![first.to])
        } else {
            let ends = transitions.clone().flat_map(|transition| [transition.from, transition.to]);
            (chart.scope(first.from, ends), transitions.clone().map(|transition| transition.to).collect())
        };
        self.exit(if scope.is_some() { scope.as_slice() } else { &chart.top })?;
        for transition in transitions {
            self.run(transition.effect.as_slice())?;
        }
        self.enter(scope, &targets)
    }

    fn exit(&mut self, regions: &[RegionId]) -> Result<(), Stop> {
        let chart = &self.machine.chart;
        for &region in regions {
            let Some(id) = self.now.at(region) else { continue };
            let vertex = &chart.vertices[id];
            self.exit(&vertex.regions)?;
            self.run(&vertex.exit)?;
            self.now.set(region, None);
            if let Some(memory) = chart.regions[region].memory.filter(|_| vertex.rests) {
                self.now.set(memory, (vertex.kind != VertexKind::Final).then_some(id));
            }
        }
        Ok(())
    }

    /// Enters the scope down to the `targets`, and every region that holds none by its initial state.
    pub(super) fn enter(&mut self, scope: Option<RegionId>, targets: &[VertexId]) -> Result<(), Stop> {
        let chart = &self.machine.chart;
        for &region in if scope.is_some() { scope.as_slice() } else { &chart.top } {
            let target = targets.iter().find_map(|&target| chart.within(region, target));
            let entered = target.or(chart.regions[region].initial);
            self.now.set(region, entered);
            let Some(id) = entered else { continue };
            let vertex = &chart.vertices[id];
            if !vertex.rests {
                self.passing.push(id);
                continue;
            }
            // Forgetting what will be overwritten makes configurations that behave alike equal.
            chart.regions[region].memory.into_iter().for_each(|memory| self.now.set(memory, None));
            self.trail.entered.push(id);
            self.run(&vertex.entry)?;
            for &inner in &vertex.regions {
                self.enter(Some(inner), targets)?;
            }
            let completes = if vertex.kind == VertexKind::Final { chart.parent(id) } else { Some(id) };
            self.completed.extend(completes.filter(|&state| !chart.vertices[state].automatic.is_empty()));
        }
        Ok(())
    }

    /// A failed `assert` ends its block, and the transition goes on.
    fn run(&mut self, blocks: &[Block]) -> Result<(), Stop> {
        for block in blocks {
            match Env::new(self.resolver, self.host).execute(block, &mut self.now.values, &mut self.trail.effects) {
                Ok(()) => {}
                Err(Halt::Assertion(span, explanation)) => self.trail.failed_assertions.push((span, explanation)),
                Err(Halt::Fault(fault)) => {
                    self.choices.as_mut().ok_or(fault)?.has_skipped = true;
                    block.writes().iter().for_each(|&slot| self.now.values[slot] = Value::Unknown);
                }
            }
        }
        Ok(())
    }
}
