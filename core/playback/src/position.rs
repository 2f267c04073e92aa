//! What the pictures show at one event.

use base::event::ObjectId;
use engine::snapshot::{Counts, Snapshot, Spot};

use crate::Playback;
use crate::picture::Picture;
use crate::view::picture::Body;
use crate::view::position::{Light, Position, Scenario};
use crate::view::rows::Kind;

/// How many events back an object is looked for whose machine can be shown.
const RECENT: usize = 256;

impl Playback {
    /// `None` for an event that the scan has not come to. `rank` is handed back with it.
    pub(crate) fn position(&mut self, event: usize, rank: usize) -> Option<Position> {
        let nearest = self.scan.checkpoints.before(event).filter(|_| event < self.scan.events())?;
        let kept =
            self.cursor.take().filter(|it| it.trace == nearest.trace && (nearest.events..=event).contains(&it.events));
        let mut cursor = kept.unwrap_or_else(|| nearest.clone());
        let (thread, objects) = (self.log.origin(event).1, self.recent_objects(event));
        let [before, after] = [event, event + 1].map(|events| {
            cursor.run_to(events, &self.traces);
            (
                engine::snapshot::snapshot(cursor.replay.monitor(), thread, &objects),
                engine::snapshot::counts(cursor.replay.monitor()),
            )
        });
        self.cursor = Some(cursor);
        let scenarios = self.scan.scenarios.at(event, self.log.thread(event)).filter_map(|stretch| {
            let picture = self.pictures.iter().position(|picture| picture.spec == Some(stretch.spec))?;
            Some(Scenario { picture, scenario: stretch.number })
        });
        let violations: Vec<_> = self.scan.violations.at(event).collect();
        Some(Position {
            event,
            rank,
            row: self.log.row(event, !violations.is_empty()),
            stack: self.log.stack(event),
            violations,
            scenarios: Vec::from_iter(scenarios.take(16)),
            lights: lights(&self.pictures, self.log.entries[event].kind, &before, &after),
        })
    }

    /// The event's own object, and then those of the events before it. The end of a run is about no one object.
    fn recent_objects(&self, event: usize) -> Vec<ObjectId> {
        let (log, mut objects) = (&self.log, Vec::new());
        let count = if log.entries[event].kind == Kind::RunEnd { 0 } else { RECENT };
        for earlier in (0..=event).rev().take(count).take_while(|&earlier| log.origin(earlier).0 == log.origin(event).0)
        {
            let object = log.lifelines.get(log.entries[earlier].receiver as usize).and_then(|lifeline| lifeline.object);
            objects.extend(object.filter(|object| !objects.contains(object)));
        }
        objects
    }
}

type Seen = (Vec<Snapshot>, Counts);

/// Those that the event has a part in come first.
fn lights(pictures: &[Picture], kind: Kind, (before, reached): &Seen, (after, reaches): &Seen) -> Vec<Light> {
    let twin = |snapshot: &Snapshot, among: &'_ [Snapshot]| {
        among.iter().position(|other| (other.spec, other.identity) == (snapshot.spec, snapshot.identity))
    };
    let ended = before.iter().filter(|snapshot| twin(snapshot, after).is_none()).map(|snapshot| (snapshot, true));
    let mut lights = Vec::new();
    for (snapshot, has_ended) in after.iter().map(|snapshot| (snapshot, false)).chain(ended) {
        let Some(picture) = pictures.iter().position(|picture| picture.spec == Some(snapshot.spec)) else { continue };
        let parts = |spots: &[Spot]| Vec::from_iter(spots.iter().filter_map(|&spot| pictures[picture].part(spot)));
        let earlier = twin(snapshot, before).map(|at| &before[at]);
        let now = match kind {
            Kind::Call if !has_ended => parts(&snapshot.call),
            Kind::Return | Kind::Throw => earlier.map(|earlier| parts(&earlier.exit)).unwrap_or_default(),
            _ => Vec::new(),
        };
        let (active, next, passed) = (parts(&snapshot.active), parts(&snapshot.next), parts(&snapshot.passed));
        lights.push(Light { picture, now, active, next, passed, bindings: snapshot.bindings.clone(), has_ended });
    }
    // Machines and contracts count what they reach at once, so the counts say what the event did.
    for (picture, drawn) in
        pictures.iter().enumerate().filter(|(_, it)| matches!(it.view.body, Body::State(_) | Body::Contract { .. }))
    {
        let has_grown = |&part: &usize| drawn.anchors[part].element.is_some_and(|it| reaches.of(it) > reached.of(it));
        let now: Vec<_> = (0..drawn.anchors.len()).filter(has_grown).collect();
        match lights.iter_mut().find(|light| light.picture == picture) {
            Some(light) => light.now = now,
            None => lights.extend((!now.is_empty()).then(|| Light { picture, now, ..Light::default() })),
        }
    }
    lights.sort_by_key(|light| light.now.is_empty());
    lights
}
