//! The first decision on which two runs disagree. They are watched side by side, an instant at a time.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Task;
use super::trial::Run;
use crate::explain::Narrator;
use crate::model::{AppId, Decision, Millis, NodeId, Note, PreemptionStep, Resource, Text};
use crate::scenario::Plan;
use crate::sim::{Entry, Happening, Pace, World};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Parting {
    #[serde(rename = "time_ms")]
    pub time: Millis,
    /// What the first scenario does at that moment, as sentences.
    pub baseline: String,
    pub other: String,
}

/// A decision in terms that both runs share: their ids may differ.
#[derive(Clone, Debug, PartialEq)]
struct Gist {
    verb: &'static str,
    app: Option<Text>,
    node: Option<Text>,
    size: Resource,
}

#[derive(Clone, Debug)]
struct Side {
    run: Run,
    /// Those of the present instant, each with its sentence.
    decisions: Vec<(Gist, String)>,
    /// The latest limit that stopped each application since it last got anything; under `None`, a whole queue.
    obstacles: FxHashMap<Option<AppId>, Entry>,
    refusals_seen: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Search {
    plans: [Arc<Plan>; 2],
    until: Millis,
    /// There only while it is under way.
    sides: Option<Box<[Side; 2]>>,
    instant: Millis,
    /// The inner `None` says that they never part.
    pub found: Option<Option<Parting>>,
}

fn sentence(world: &World, entry: &Entry) -> String {
    Narrator::default().narrate(world, std::slice::from_ref(entry)).pop().map(|line| line.text).unwrap_or_default()
}

impl Side {
    fn new(plan: Arc<Plan>, until: Millis) -> Self {
        let mut run = Run::new(plan, until);
        run.world.watch(true);
        Self { run, decisions: Vec::new(), obstacles: FxHashMap::default(), refusals_seen: 0 }
    }

    fn step(&mut self) {
        self.run.step(|_| {});
        for entry in self.run.world.take_entries() {
            let Happening::Inside(note) = &entry.what else { continue };
            match *note {
                Note::Decision(Decision::Allocated { container, node, size, .. }) => {
                    self.obstacles.remove(&Some(container.app()));
                    self.decide("allocate", container.app(), Some(node), size, &entry);
                }
                Note::Decision(Decision::Reserved { container, node, size }) => {
                    self.decide("reserve", container.app(), Some(node), size, &entry);
                }
                Note::Preemption(PreemptionStep::Killed(container)) => {
                    self.decide("preempt", container.app(), None, Resource::ZERO, &entry);
                }
                Note::Decision(Decision::Blocked { app, .. }) => _ = self.obstacles.insert(app, entry),
                _ => {}
            }
        }
        for refusal in &self.run.world.refusals[self.refusals_seen..] {
            let gist = Gist { verb: refusal.action, app: refusal.app.clone(), node: None, size: Resource::ZERO };
            let whose = refusal.app.as_ref().map_or("The".into(), |app| format!("{app}’s"));
            self.decisions.push((gist, format!("{whose} {} is refused: {}.", refusal.action, refusal.text)));
            self.refusals_seen += 1;
        }
    }

    fn decide(&mut self, verb: &'static str, app: AppId, node: Option<NodeId>, size: Resource, entry: &Entry) {
        let world = &self.run.world;
        let (app, node) = (world.job_of(app), node.map(|node| world.rm.kernel.names.place(node).clone()));
        self.decisions.push((Gist { verb, app: app.map(|job| job.name.clone()), node, size }, sentence(world, entry)));
    }

    /// What it does as the `index`th decision of the instant, or else why it does not do what the `other` does.
    fn account(&self, index: usize, other: &Self, instant: Millis) -> String {
        if let Some((_, sentence)) = self.decisions.get(index) {
            return sentence.clone();
        }
        let (world, missed) = (&self.run.world, &other.decisions[index].0);
        let app = world.jobs.iter().find(|job| Some(&job.name) == missed.app.as_ref()).and_then(|job| job.app);
        let own = app.and_then(|app| self.obstacles.get(&Some(app)));
        let present = [own, self.obstacles.get(&None)].into_iter().flatten().find(|entry| entry.time == instant);
        match present.or(own).filter(|_| matches!(missed.verb, "allocate" | "reserve")) {
            Some(obstacle) if self.run.stopped.is_none() => sentence(world, obstacle),
            _ if self.run.stopped.is_some() && world.now < instant => "The run is already over.".into(),
            _ => "That does not happen at this moment.".into(),
        }
    }
}

impl Search {
    pub fn new(plans: [Arc<Plan>; 2], until: Millis) -> Self {
        Self { plans, until, sides: None, instant: 0, found: None }
    }

    fn step(&mut self) {
        let begin = || Box::new(self.plans.clone().map(|plan| Side::new(plan, self.until)));
        let (sides, time) = (self.sides.get_or_insert_with(begin), self.instant);
        if let Some(side) = sides.iter_mut().find(|side| side.run.next_time().is_some_and(|next| next <= time)) {
            return side.step();
        }
        let [first, second] = &**sides;
        let agree = first.decisions.iter().zip(&second.decisions).take_while(|(one, other)| one.0 == other.0).count();
        if agree < first.decisions.len().max(second.decisions.len()) {
            let (baseline, other) = (first.account(agree, second, time), second.account(agree, first, time));
            (self.found, self.sides) = (Some(Some(Parting { time, baseline, other })), None);
        } else if let Some(next) = sides.iter().filter_map(|side| side.run.next_time()).min() {
            sides.iter_mut().for_each(|side| side.decisions.clear());
            self.instant = next;
        } else {
            (self.found, self.sides) = (Some(None), None);
        }
    }
}

impl Task for Search {
    fn resume(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        let mut pace = Pace::default();
        while self.found.is_none() && !pace.must_pause(has_time) {
            self.step();
            pace.steps += 1;
        }
        self.found.is_some()
    }

    fn progress(&self) -> f32 {
        let slower = |sides: &[Side; 2]| sides[0].run.progress().min(sides[1].run.progress()).min(0.99);
        if self.found.is_some() { 1.0 } else { self.sides.as_deref().map_or(0.0, slower) }
    }
}
