//! A world that is run towards the start of a segment unwatched, and from there step by step into a history.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::history::{History, Logged};
use super::segments::Segments;
use super::{Position, Stride};
use crate::model::Millis;
use crate::rm::Call;
use crate::scenario::Plan;
use crate::sim::{Occurrence, World};
use crate::trace::Tracer;

/// How many steps are taken unwatched between two looks at the wall clock.
const UNWATCHED_STEPS: u64 = 128;

#[derive(Clone, Debug)]
pub struct Replay {
    pub world: World,
    /// After the last line of the last step.
    pub position: Position,
    /// With the start of the segment that it has recorded all of so far. `None` while the world is not watched.
    tracer: Option<(Tracer, Millis)>,
}

impl Replay {
    /// Watched, and with nothing having happened yet.
    pub fn new(plan: Arc<Plan>) -> Self {
        let mut replay = Self { world: World::new(plan), position: Position::default(), tracer: None };
        replay.start_watching(0);
        replay
    }

    /// From a checkpoint, which is at the end of its instant.
    pub fn from_checkpoint(world: &World) -> Self {
        Self { world: world.clone(), position: Position::end_of(world.now), tracer: None }
    }

    pub fn is_watched(&self) -> bool {
        self.tracer.is_some()
    }

    /// Takes some steps without recording them, none after `until`.
    pub fn hurry(&mut self, until: Millis) {
        self.tracer = None;
        self.world.watch(false);
        let mut steps = 0;
        // Catching up goes over every node, so it must be earned by as many steps.
        let most_steps = UNWATCHED_STEPS.max(self.world.nodes.iter().len() as u64);
        while self.world.next_time() <= until && steps < most_steps {
            steps += self.world.step_batch(until);
        }
        self.world.catch_up();
        self.position = Position::end_of(self.world.now);
    }

    /// Works a little towards being watched from `start`, which begins a segment; returns whether it is there.
    pub fn approach(&mut self, start: Millis) -> bool {
        if self.world.next_time() < start {
            self.hurry(start - 1);
            return false;
        }
        if !self.is_watched() || self.world.now < start {
            self.start_watching(start);
        }
        true
    }

    fn start_watching(&mut self, start: Millis) {
        self.world.wait_until(start);
        self.world.watch(true);
        self.position = Position::start_of(start);
        self.tracer = Some((Tracer::default(), start));
    }

    /// Moves the clock on, but never past the next step.
    pub fn wait_until(&mut self, time: Millis, history: &mut History) {
        let before = self.world.now;
        self.world.wait_until(time);
        if self.is_watched() {
            history.mark_complete(before..self.world.next_time().min(self.world.now + 1));
        }
        self.position = self.position.max(Position::start_of(self.world.now));
    }

    /// Takes one step of a watched world; returns the stride whose call the step made, if any.
    pub fn step(&mut self, segments: &Segments, history: &mut History) -> Option<Stride> {
        let (tracer, segment) = self.tracer.as_mut().expect("only a watched world is stepped");
        let before = self.world.now;
        self.world.step();
        let (time, call) = (self.world.now, self.world.calls_this_instant);
        history.mark_complete(before..time);
        if segments.start_of(time) != *segment {
            *segment = segments.start_of(time);
            *tracer = Tracer::default();
        }
        let is_same_call = (self.position.time, self.position.call) == (time, call);
        self.position = Position { time, call, step: if is_same_call { self.position.step + 1 } else { 1 }, line: 0 };
        let entries = self.world.take_entries();
        let mut occurrences = FxHashMap::default();
        for record in tracer.records(&self.world, &entries) {
            let occurrence = *occurrences.entry(record.fact.kind()).and_modify(|count| *count += 1).or_insert(1);
            self.position.line += 1;
            history.add(Logged { position: self.position, occurrence, record });
        }
        entries.iter().find_map(|entry| match entry.what {
            Occurrence::Call(_, Call::Heartbeat { node, .. }) => Some(Stride::HeartbeatOf(node)),
            Occurrence::Call(_, Call::Allocate(ref call)) => Some(Stride::AllocateOf(call.attempt)),
            _ => None,
        })
    }
}
