//! Keeps the events that touch the same shared state one after the other, and lets all others run side by side.
//!
//! A replay takes whole events in turn, so the run must have been *some* such sequence. Noting the order in which each
//! instance was changed is not enough for that. One call may step two instances, and two threads can step them in opposite
//! orders, which no sequence of events reproduces. So an event claims the cells of its [`Footprint`] before its second
//! phase, in rising order, and keeps them until it has its place in the trace. Contracts need no claim, and a machine with
//! one role needs only its object's. An activity, and a machine whose instances no one object finds, claim their whole spec.
//!
//! A guard may run the program's code during a claim, and that code may wait for a thread that waits for the claim. A
//! recording must not hang a program that would have run. So a thread that has waited through one and the same question
//! for too long goes on without the cell, and the report says that the order may be wrong.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use engine::inspect::Footprint;
use parking_lot::{Condvar, Mutex, MutexGuard};
use smallvec::SmallVec;

/// Long enough to sit out a pause of the garbage collector. It halves with each question that outlasts it, since a query
/// that blocks once will do so at every call.
const FIRST_PATIENCE: Duration = Duration::from_secs(1);
const LEAST_PATIENCE: Duration = Duration::from_millis(10);

/// How often a wait for another thread looks whether it is over.
const NAP: Duration = Duration::from_micros(100);

/// On cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Cell {
    lock: Mutex<()>,
    /// Goes up as its holder asks a question and again at the answer, so it is odd in between.
    questions: AtomicU64,
    /// The last question that outlasted a thread's patience.
    stuck_at: AtomicU64,
}

pub(super) struct Claims {
    cells: Box<[Cell]>,
    stuck_questions: AtomicU64,
}

/// The cells that one event holds.
#[derive(Default)]
pub(super) struct Claim<'a>(SmallVec<[(&'a Cell, MutexGuard<'a, ()>); 2]>);

impl Claims {
    pub fn new() -> Self {
        Self { cells: (0..Footprint::CELLS).map(|_| Cell::default()).collect(), stuck_questions: AtomicU64::new(0) }
    }

    pub fn claim(&self, footprint: Footprint) -> Claim<'_> {
        let cells = footprint.cells().map(|at| &self.cells[at]);
        Claim(cells.filter_map(|cell| Some((cell, cell.lock.try_lock().or_else(|| self.wait_for(cell))?))).collect())
    }

    /// Whether any event has gone on without a cell.
    pub fn has_lost_order(&self) -> bool {
        self.stuck_questions.load(Ordering::Relaxed) > 0
    }

    /// Waits for what another thread is about to do, and says whether it has. A debugger may have stopped that thread.
    #[cold]
    pub fn wait_until(&self, is_done: impl Fn() -> bool) -> bool {
        let (nobody, alone) = (Condvar::new(), Mutex::new(()));
        let mut naps = 0..self.patience().as_micros() / NAP.as_micros();
        while !is_done() {
            if naps.next().is_none() {
                self.stuck_questions.fetch_add(1, Ordering::Relaxed);
                return false;
            }
            nobody.wait_for(&mut alone.lock(), NAP);
        }
        true
    }

    fn patience(&self) -> Duration {
        let halvings = self.stuck_questions.load(Ordering::Relaxed).min(16);
        (FIRST_PATIENCE / (1 << halvings)).max(LEAST_PATIENCE)
    }

    #[cold]
    fn wait_for<'a>(&self, cell: &'a Cell) -> Option<MutexGuard<'a, ()>> {
        loop {
            let question = Some(cell.questions.load(Ordering::Relaxed)).filter(|count| count % 2 == 1);
            if question == Some(cell.stuck_at.load(Ordering::Relaxed)) {
                return None;
            }
            if let Some(guard) = cell.lock.try_lock_for(self.patience()) {
                return Some(guard);
            }
            if let Some(question) = question.filter(|&count| count == cell.questions.load(Ordering::Relaxed)) {
                let is_news = cell.stuck_at.swap(question, Ordering::Relaxed) != question;
                self.stuck_questions.fetch_add(is_news.into(), Ordering::Relaxed);
            }
        }
    }
}

impl Claim<'_> {
    /// Says that the holder is about to ask the program, or no longer is.
    pub fn set_asking(&self, is_asking: bool) {
        for (cell, _) in &self.0 {
            let count = cell.questions.load(Ordering::Relaxed);
            cell.questions.store(count + u64::from((count % 2 == 1) != is_asking), Ordering::Relaxed);
        }
    }
}

impl Drop for Claim<'_> {
    /// A host may have panicked while it answered.
    fn drop(&mut self) {
        self.set_asking(false);
    }
}
