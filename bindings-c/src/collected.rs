//! The ids of the objects that were collected last. To keep them all would take memory by the length of the run.

use hashbrown::HashSet;

const REMEMBERED: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct Collected {
    recent: HashSet<u64>,
    earlier: HashSet<u64>,
}

impl Collected {
    pub fn add(&mut self, id: u64) {
        if self.recent.len() == REMEMBERED {
            std::mem::swap(&mut self.recent, &mut self.earlier);
            self.recent.clear();
        }
        self.recent.insert(id);
    }

    pub fn contains(&self, id: u64) -> bool {
        self.recent.contains(&id) || self.earlier.contains(&id)
    }
}
