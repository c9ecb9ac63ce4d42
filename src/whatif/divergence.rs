//! The first decision on which two runs disagree.
//!
//! The runs that are made for the figures leave a `DecisionLog` each, which gives the instant at which they part.
//! Only if they do part are they run again, and watched side by side for the last moments before that instant.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Task;
use super::run::Run;
use crate::config::Change;
use crate::kernel::JournalEntry;
use crate::model::{AppId, Decision, Millis, NodeId, Note, PreemptionStep, Resource, Text};
use crate::scenario::Plan;
use crate::scheduler::{Finding, Inquiry};
use crate::sim::{Entry, Occurrence, RefusedAction, RunState, World};
use crate::trace::{Fact, RunNames, Tracer};

#[derive(Clone, Debug, Serialize)]
pub struct Divergence {
    #[serde(rename = "time_ms")]
    pub time: Millis,
    pub baseline: SideOutcome,
    pub other: SideOutcome,
    /// The difference between the runs' releases that makes them part, if that is the cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release_difference: Option<Change>,
}

/// What one of the two runs does at the instant at which they part.
#[derive(Clone, Debug)]
pub enum SideOutcome {
    /// A decision, or the limit that keeps the run from the other's decision. The run's world is gone, so its names are kept.
    Step(Box<Fact>, RunNames),
    Refused(RefusedAction),
    RunIsOver,
    Nothing,
}

/// A decision in terms that both runs share: their ids may differ.
#[derive(Clone, Debug, PartialEq, Hash)]
struct DecisionKey {
    verb: Verb,
    app: Option<Text>,
    node: Option<Text>,
    size: Resource,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Verb {
    Allocate,
    Reserve,
    Preempt,
    /// With the name of the action.
    Refuse(&'static str),
}

impl DecisionKey {
    fn new(world: &World, verb: Verb, app: AppId, node: Option<NodeId>, size: Resource) -> Self {
        let app = world.job_of(app).map(|job| job.name.clone());
        Self { verb, app, node: node.map(|node| world.rm.kernel.names.place(node).clone()), size }
    }

    fn of_journal_entry(world: &World, entry: &JournalEntry) -> Option<Self> {
        match *entry {
            JournalEntry::Placed { container, node, size, is_reserved } => {
                let verb = if is_reserved { Verb::Reserve } else { Verb::Allocate };
                Some(Self::new(world, verb, container.app(), Some(node), size))
            }
            JournalEntry::Preempted(container) => {
                Some(Self::new(world, Verb::Preempt, container.app(), None, Resource::ZERO))
            }
            _ => None,
        }
    }

    fn of_refusal(refusal: &RefusedAction) -> Self {
        Self { verb: Verb::Refuse(refusal.action), app: refusal.app.clone(), node: None, size: Resource::ZERO }
    }
}

/// Each instant in which a run decided anything, with a hash of all its decisions up to then.
#[derive(Clone, Debug, Default)]
pub(super) struct DecisionLog {
    instants: Vec<(Millis, u64)>,
    hasher: DefaultHasher,
    refusals_seen: usize,
}

impl DecisionLog {
    /// To be called after every batch of a world's steps, before its metrics empty the journal.
    pub fn observe(&mut self, world: &World) {
        if !world.is_between_calls() {
            return;
        }
        let from_journal =
            world.rm.kernel.journal.unread().iter().filter_map(|entry| DecisionKey::of_journal_entry(world, entry));
        for key in from_journal.chain(world.refusals[self.refusals_seen..].iter().map(DecisionKey::of_refusal)) {
            key.hash(&mut self.hasher);
            self.instants.pop_if(|(time, _)| *time == world.now);
            self.instants.push((world.now, self.hasher.finish()));
        }
        self.refusals_seen = world.refusals.len();
    }

    /// The first instant in which the two runs decided differently.
    pub fn diverges_from(&self, other: &Self) -> Option<Millis> {
        let shared = self.instants.iter().zip(&other.instants).take_while(|(own, theirs)| own == theirs).count();
        [self, other].iter().filter_map(|log| log.instants.get(shared)).map(|&(time, _)| time).min()
    }
}

#[derive(Clone, Debug)]
struct Side {
    run: Run,
    /// The decisions of the instant at which the runs part.
    decisions: Vec<(DecisionKey, Decided)>,
    /// The latest limit that stopped each application since it last got anything; under `None`, a whole queue.
    obstacles: FxHashMap<Option<AppId>, Entry>,
}

#[derive(Clone, Debug)]
enum Decided {
    Step(Box<Fact>),
    Refusal(RefusedAction),
}

/// Finds what two runs do at the instant at which they part.
#[derive(Clone, Debug)]
pub(super) struct DivergenceSearch {
    plans: [Arc<Plan>; 2],
    until: Millis,
    /// There only while the search is under way.
    sides: Option<Box<[Side; 2]>>,
    instant: Millis,
    /// The inner `None` says that the runs never part.
    pub found: Option<Option<Divergence>>,
}

/// The fact of a decision that `world` has just logged.
fn fact_of(world: &World, entry: &Entry) -> Box<Fact> {
    Box::new(Tracer::default().records(world, std::slice::from_ref(entry)).remove(0).fact)
}

impl Side {
    fn new(plan: Arc<Plan>, until: Millis) -> Self {
        Self { run: Run::new(plan, until), decisions: Vec::new(), obstacles: FxHashMap::default() }
    }

    /// One batch of steps towards the end of `instant`; returns how many steps that took.
    fn step(&mut self, instant: Millis) -> u64 {
        let Run { world, run_state, stopped, .. } = &mut self.run;
        let steps_before = run_state.steps;
        // Each node heartbeats within this stretch, so each limit that heartbeats meet shows in it.
        let watch_from = instant.saturating_sub(world.plan.settings.node_heartbeat);
        if world.next_time() < watch_from {
            *stopped = world.batch_towards(watch_from - 1, run_state, |_| {});
            return run_state.steps - steps_before;
        }
        let refusals_before = world.refusals.len();
        world.watch(true);
        self.run.step(|_| {});
        let entries = self.run.world.take_entries();
        let world = &self.run.world;
        for entry in entries {
            let Occurrence::Inside(note) = &entry.what else { continue };
            let (verb, app, node, size) = match *note {
                Note::Decision(Decision::Allocated { container, node, size, .. }) => {
                    self.obstacles.remove(&Some(container.app()));
                    (Verb::Allocate, container.app(), Some(node), size)
                }
                Note::Decision(Decision::Reserved { container, node, size }) => {
                    (Verb::Reserve, container.app(), Some(node), size)
                }
                Note::Preemption(PreemptionStep::Killed(container)) => {
                    (Verb::Preempt, container.app(), None, Resource::ZERO)
                }
                Note::Decision(Decision::Blocked { app, .. }) => {
                    self.obstacles.insert(app, entry);
                    continue;
                }
                _ => continue,
            };
            if world.now == instant {
                self.decisions
                    .push((DecisionKey::new(world, verb, app, node, size), Decided::Step(fact_of(world, &entry))));
            }
        }
        for refusal in world.refusals[refusals_before..].iter().filter(|refusal| refusal.time_ms == instant) {
            self.decisions.push((DecisionKey::of_refusal(refusal), Decided::Refusal(refusal.clone())));
        }
        1
    }

    /// The `index`th decision of the instant, or else why this run does not do what the `other` does.
    fn outcome(&self, index: usize, other: &Self, instant: Millis) -> SideOutcome {
        let world = &self.run.world;
        let step = |fact| SideOutcome::Step(fact, RunNames::of(world));
        let missed = match self.decisions.get(index) {
            Some((_, Decided::Step(fact))) => return step(fact.clone()),
            Some((_, Decided::Refusal(refusal))) => return SideOutcome::Refused(refusal.clone()),
            None => &other.decisions[index].0,
        };
        let app = world.jobs.iter().find(|job| Some(&job.name) == missed.app.as_ref()).and_then(|job| job.app);
        let own = app.and_then(|app| self.obstacles.get(&Some(app)));
        let present = [own, self.obstacles.get(&None)].into_iter().flatten().find(|entry| entry.time == instant);
        let obstacle = present.or(own).cloned().or_else(|| limit_on_admission(world, app?));
        match obstacle.filter(|_| matches!(missed.verb, Verb::Allocate | Verb::Reserve)) {
            Some(obstacle) if self.run.stopped.is_none() => step(fact_of(world, &obstacle)),
            _ if self.run.stopped.is_some() && world.now < instant => SideOutcome::RunIsOver,
            _ => SideOutcome::Nothing,
        }
    }
}

/// The limit that keeps nodes from being offered to an application. Heartbeats do not tell of such a limit.
fn limit_on_admission(world: &World, id: AppId) -> Option<Entry> {
    let app = world.rm.scheduler.cluster.apps.get(&id)?;
    Inquiry::new(&world.rm.scheduler, &world.rm.kernel).admission(app).into_iter().find_map(|finding| {
        let Finding::Limit(limit) = finding else { return None };
        let decision = Decision::Blocked { node: None, app: Some(id), limit };
        Some(Entry { time: world.now, what: Occurrence::Inside(Note::Decision(decision)) })
    })
}

impl DivergenceSearch {
    /// `instant` is `None` for runs that never part, and the search is then done already.
    pub fn new(plans: [Arc<Plan>; 2], until: Millis, instant: Option<Millis>) -> Self {
        Self { plans, until, sides: None, instant: instant.unwrap_or(0), found: instant.is_none().then_some(None) }
    }

    /// Returns how many steps were taken.
    fn step(&mut self) -> u64 {
        let begin = || Box::new(self.plans.clone().map(|plan| Side::new(plan, self.until)));
        let (sides, time) = (self.sides.get_or_insert_with(begin), self.instant);
        if let Some(side) = sides.iter_mut().find(|side| side.run.next_time().is_some_and(|next| next <= time)) {
            return side.step(time);
        }
        let [first, second] = &**sides;
        let agree = first.decisions.iter().zip(&second.decisions).take_while(|(one, other)| one.0 == other.0).count();
        let divergence = (agree < first.decisions.len().max(second.decisions.len())).then(|| Divergence {
            time,
            baseline: first.outcome(agree, second, time),
            other: second.outcome(agree, first, time),
            release_difference: None,
        });
        debug_assert!(divergence.is_some(), "watching has changed a run");
        self.found = Some(divergence);
        self.sides = None;
        1
    }
}

impl Task for DivergenceSearch {
    fn resume(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        let mut run_state = RunState::default();
        while self.found.is_none() && !run_state.must_pause(has_time) {
            run_state.steps += self.step();
        }
        self.found.is_some()
    }

    fn progress(&self) -> f32 {
        let part = |side: &Side| side.run.world.now as f32 / self.instant.max(1) as f32;
        let both = |sides: &[Side; 2]| ((part(&sides[0]) + part(&sides[1])) / 2.0).min(0.99);
        if self.found.is_some() { 1.0 } else { self.sides.as_deref().map_or(0.0, both) }
    }
}
