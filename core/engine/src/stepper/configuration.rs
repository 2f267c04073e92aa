//! All that decides what an instance does next.

use base::event::Object;
use compile::state::{Chart, Machine, RegionId, Roles, VertexId, VertexKind};
use ocl::Value;
use smallvec::SmallVec;

const NOWHERE: u32 = u32::MAX;

/// The active vertex of each region, then what histories remember.
pub type Places = SmallVec<[u32; 4]>;

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Configuration {
    places: Places,
    /// The object of each role, or null, then the variables.
    pub values: SmallVec<[Value; 4]>,
}

impl Clone for Configuration {
    fn clone(&self) -> Self {
        Self { places: SmallVec::from_slice(&self.places), values: self.values.clone() }
    }

    /// Reuses the storage, so that stepping a large machine allocates nothing.
    fn clone_from(&mut self, source: &Self) {
        self.places.clone_from(&source.places);
        self.values.clone_from(&source.values);
    }
}

impl Configuration {
    /// No state is active yet, and no slot is set.
    pub fn new(machine: &Machine) -> Self {
        let mut blank = Self::default();
        blank.reset(machine);
        blank
    }

    /// Makes it like a new one.
    pub fn reset(&mut self, machine: &Machine) {
        self.places.clear();
        self.values.clear();
        (0..machine.chart.regions.len() + machine.memories).for_each(|_| self.places.push(NOWHERE));
        (0..machine.slots).for_each(|_| self.values.push(Value::Null));
    }

    /// The active vertex of a region, or the state in a region's memory.
    pub fn at(&self, place: usize) -> Option<VertexId> {
        Some(self.places[place]).filter(|&vertex| vertex != NOWHERE).map(|vertex| vertex as VertexId)
    }

    pub fn set(&mut self, place: usize, vertex: Option<VertexId>) {
        self.places[place] = vertex.map_or(NOWHERE, |vertex| vertex as u32);
    }

    /// Makes a state and those around it the only active ones, without a transition.
    pub fn place_at(&mut self, chart: &Chart, state: Option<VertexId>) {
        self.places.fill(NOWHERE);
        for around in state.into_iter().flat_map(|state| chart.lineage(state)) {
            self.set(chart.vertices[around].region, Some(around));
        }
    }

    pub fn copy_places(&self, into: &mut Places) {
        into.clear();
        into.extend_from_slice(&self.places);
    }

    /// The same values at other places, if those were ever noted.
    pub fn back_at(&self, places: &Places) -> Option<Self> {
        (places.len() == self.places.len()).then(|| Self { places: places.clone(), values: self.values.clone() })
    }

    /// Makes unknown the variables that calls can change.
    #[must_use]
    pub fn without_variables(mut self, machine: &Machine) -> Self {
        machine.changing.iter().for_each(|&slot| self.values[slot] = Value::Unknown);
        self
    }

    /// Makes unknown the variables that could not be computed.
    #[must_use]
    pub fn without_faults(mut self) -> Self {
        self.values.iter_mut().filter(|it| matches!(it, Value::Fault(_))).for_each(|it| *it = Value::Unknown);
        self
    }

    /// Whether the other is this one, but for the values that are unknown here.
    pub fn covers(&self, other: &Self) -> bool {
        let mut values = self.values.iter().zip(&other.values);
        self.places == other.places && values.all(|(own, other)| *own == Value::Unknown || own == other)
    }

    pub fn is_active(&self, chart: &Chart, vertex: VertexId) -> bool {
        self.at(chart.vertices[vertex].region) == Some(vertex)
    }

    pub fn active(&self, chart: &Chart) -> impl Iterator<Item = VertexId> + Clone {
        (0..chart.regions.len()).filter_map(|region| self.at(region))
    }

    /// The active states with no active state inside.
    pub fn innermost(&self, chart: &Chart) -> impl Iterator<Item = VertexId> + Clone {
        self.active(chart).filter(|&state| chart.vertices[state].regions.iter().all(|&inner| self.at(inner).is_none()))
    }

    pub fn object(&self, role: usize) -> Option<Object> {
        self.values[role].as_object()
    }

    pub fn bound(&self, machine: &Machine) -> Roles {
        (0..machine.roles.len()).fold(0, |bound, role| bound | Roles::from(self.object(role).is_some()) << role)
    }

    /// Whether every role has its object.
    pub fn is_whole(&self, machine: &Machine) -> bool {
        (0..machine.roles.len()).all(|role| self.object(role).is_some())
    }

    /// Whether each of the regions has reached its final state.
    pub fn has_completed(&self, chart: &Chart, regions: &[RegionId]) -> bool {
        regions.iter().all(|&region| self.at(region).is_none_or(|at| chart.vertices[at].kind == VertexKind::Final))
    }

    /// Whether `must-end-in` allows the run to end here. Regions in which it names no state may be anywhere.
    pub fn may_end(&self, chart: &Chart) -> bool {
        self.has_completed(chart, &chart.top) || self.ends_well(chart, &chart.top)
    }

    fn ends_well(&self, chart: &Chart, regions: &[RegionId]) -> bool {
        let mut concerned = regions.iter().filter(|&&region| chart.regions[region].has_end).peekable();
        let allows = |id: VertexId| {
            let state = &chart.vertices[id];
            state.is_end || state.kind == VertexKind::Final || self.ends_well(chart, &state.regions)
        };
        concerned.peek().is_some() && concerned.all(|&region| self.at(region).is_some_and(allows))
    }
}
