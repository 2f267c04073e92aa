//! Reads a project again when its files have changed.
//!
//! It looks for itself, and does not ask the editor to: editors leave build folders unwatched, and a system's own
//! notices are lost when `clean` removes the watched folder.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};

use crate::project::Project;

const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
/// A pause is this many times as long as a look took, so a large project costs 2% of a core.
const PAUSE_FACTOR: u32 = 50;
/// Files count as written when two looks this far apart find them the same.
const SETTLING: Duration = Duration::from_millis(150);
/// A file that is written all the time must not hold back the others.
const MOST_LOOKS: usize = 20;

/// Its thread ends when it is dropped.
pub struct Watcher(Sender<()>);

impl Watcher {
    pub fn start(project: Arc<Project>, updates: Sender<Arc<Project>>) -> Self {
        let (alarm, woken) = bounded(1);
        thread::spawn(move || watch(project, &woken, &updates));
        Self(alarm)
    }

    /// Has it look now.
    pub fn wake(&self) {
        let _ = self.0.try_send(());
    }
}

fn watch(mut project: Arc<Project>, woken: &Receiver<()>, updates: &Sender<Arc<Project>>) {
    let mut pause = SHORTEST_PAUSE;
    while woken.recv_timeout(pause) != Err(RecvTimeoutError::Disconnected) {
        let start = Instant::now();
        let mut found = project.place.scan();
        pause = SHORTEST_PAUSE.max(start.elapsed() * PAUSE_FACTOR);
        if found.1 == project.layout {
            continue;
        }
        for _ in 0..MOST_LOOKS {
            thread::sleep(SETTLING);
            let before = std::mem::replace(&mut found, project.place.scan());
            if before.1 == found.1 {
                break;
            }
        }
        if let Ok(next) = catch_unwind(AssertUnwindSafe(|| Project::read(&project.place, found, Some(&project)))) {
            project = Arc::new(next);
            let _ = updates.send(project.clone());
        }
    }
}
