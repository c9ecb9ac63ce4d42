//! The search for changes that end a wait. Each is tried by running the whole scenario again, and offered only if it
//! worked.
//!
//! The obstacles suggest ideas (`ideas`, `limits`, `room`), each with values that grow until one is enough. An idea
//! that removes its own obstacle and uncovers another is combined with that one's ideas.

mod change;
mod ideas;
mod limits;
mod offer;
mod rerun;
mod room;

use std::collections::VecDeque;
use std::sync::Arc;

use change::Change;
use ideas::{Idea, Ideas, Step};
pub use offer::Fix;
use offer::choose;
use rerun::{Headway, NOISE, Rerun, Status};

use crate::model::{Millis, Text};
use crate::scenario::Plan;
use crate::sim::{Job, Stop, World};
use crate::whatif::Task;

/// How many reruns may go to combinations of ideas.
const MAX_COMBINED: usize = 32;
/// How many ideas one change may combine.
const MAX_DEPTH: usize = 4;
/// How far runs go on past the moment, to see who pays: in time, and in steps beyond as many as led up to it.
const AFTERMATH: Millis = 6 * 3_600_000;
const AFTERMATH_STEPS: u64 = 30_000;
/// A rerun that takes so many times the steps of the original to get to the moment is given up.
const RUNAWAY: u64 = 20;

/// An idea on its way through its values, on top of the steps that it is combined with.
#[derive(Clone, Debug)]
struct Trail {
    base: Vec<Step>,
    steps: VecDeque<Step>,
    best: Option<Fix>,
    /// The ideas that build on it, which get their turn once it is through.
    sequels: Vec<Self>,
}

/// One change, being rerun.
#[derive(Clone, Debug)]
struct Experiment {
    steps: Vec<Step>,
    rerun: Rerun,
    /// Known once it has passed the moment.
    status: Option<Status>,
    steps_to_moment: u64,
}

#[derive(Clone, Debug)]
pub struct FixSearch {
    plan: Arc<Plan>,
    name: Text,
    moment: Millis,
    baseline: Rerun,
    /// How the job stands in the baseline, and how many steps that took, once it has passed the moment.
    before: Option<(Status, u64)>,
    trails: VecDeque<Trail>,
    /// Every limit around the job, for when the obstacles' own ideas come to nothing.
    last_resorts: Vec<Idea>,
    experiment: Option<Box<Experiment>>,
    tried: Vec<Change>,
    combined: usize,
    found: Vec<Fix>,
    offered: Vec<Fix>,
    is_done: bool,
}

impl Trail {
    fn new(base: Vec<Step>, idea: Idea) -> Self {
        Self { base, steps: idea.into(), best: None, sequels: Vec::new() }
    }
}

/// The steps as one: later keys go over earlier ones.
fn merged(steps: &[Step]) -> Step {
    let mut whole = steps[0].clone();
    for Step { title, change } in &steps[1..] {
        whole.title += &format!(", and {}{}", title[..1].to_ascii_lowercase(), &title[1..]);
        if let (Change::Set(keys), Change::Set(more)) = (&mut whole.change, change) {
            keys.extend(more.clone());
        }
    }
    whole
}

fn shares_keys(a: &Step, b: &Step) -> bool {
    a.change.set().zip(b.change.set()).is_some_and(|(a, b)| b.keys().any(|key| a.contains_key(key)))
}

impl FixSearch {
    /// Looks for changes with which the job is better off at `moment`, which is the world's time or later.
    pub fn new(world: &World, job: &Job, moment: Millis) -> Self {
        Self {
            plan: world.plan.clone(),
            name: job.name.clone(),
            moment,
            baseline: Rerun::new(world.plan.clone(), job.name.clone(), None),
            before: None,
            trails: VecDeque::new(),
            last_resorts: Vec::new(),
            experiment: None,
            tried: Vec::new(),
            combined: 0,
            found: Vec::new(),
            offered: Vec::new(),
            is_done: false,
        }
    }

    /// Works while `has_time` says so, and a little in any case; returns whether it is done.
    pub fn work(&mut self, has_time: impl Fn() -> bool) -> bool {
        while !self.is_done && self.turn(&has_time) && has_time() {}
        self.is_done
    }

    /// A guess, from 0 to 1.
    pub fn progress(&self) -> f32 {
        let (done, left) =
            (self.tried.len() as f32, 1.0 + self.trails.iter().map(|it| it.steps.len() as f32).sum::<f32>());
        if self.is_done { 1.0 } else { done / (done + left) }
    }

    /// Those found so far: settings before other changes, and those that end the wait before those that shorten it.
    pub fn fixes(&self) -> &[Fix] {
        &self.offered
    }

    /// Once it is done, what there is to say if no setting helps.
    pub fn conclusion(&self) -> Option<String> {
        let (before, _) = self.before.filter(|_| self.is_done && self.offered.iter().all(|fix| fix.set().is_none()))?;
        let settings = match self.tried.iter().filter(|change| change.set().is_some()).count() {
            _ if !before.waits => return Some("The wait ends by itself within this instant.".into()),
            0 => "No setting bears on this.".into(),
            1 => "No setting helps: the one that might was tried.".into(),
            count => format!("No setting helps: {count} changes were tried."),
        };
        let anyway = match self.baseline.reached {
            Some(end) => format!(" As things are, the wait ends at {}.", rerun::rough(end)),
            None if self.offered.is_empty() && !self.tried.is_empty() => {
                " Nor does any other change that was tried.".into()
            }
            None => String::new(),
        };
        Some(settings + &anyway)
    }

    /// Returns whether it got to the end of a piece of work.
    fn turn(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        let Some((before, steps)) = self.before else {
            return self.baseline.advance(self.moment, u64::MAX, has_time) && self.begin();
        };
        let horizon = self.moment.saturating_add(AFTERMATH);
        if self.tried.is_empty() && !self.baseline.advance(horizon, 2 * steps + AFTERMATH_STEPS, has_time) {
            return false;
        }
        let Some(mut experiment) = self.experiment.take() else {
            self.experiment = self.next_experiment(before.goal());
            return true;
        };
        let was_cut_short = self.baseline.stopped == Some(Stop::Time);
        let (until, most_steps) = match experiment.status {
            None => (self.moment, RUNAWAY * (steps + 10 * AFTERMATH_STEPS)),
            Some(_) => (
                if was_cut_short { self.baseline.world.now } else { horizon },
                experiment.steps_to_moment + 2 * (steps + AFTERMATH_STEPS),
            ),
        };
        let has_arrived = experiment.rerun.advance(until, most_steps, has_time);
        match experiment.status {
            _ if !has_arrived => {}
            None if experiment.rerun.pace.steps >= most_steps => return true,
            Some(after) => {
                self.judge(&experiment, before, after);
                return true;
            }
            None => {
                let after = *experiment.status.insert(experiment.rerun.status());
                experiment.steps_to_moment = experiment.rerun.pace.steps;
                self.find_sequels(&experiment, before, after);
                let ends_soon = self.baseline.reached.is_some_and(|end| end <= self.moment + NOISE);
                let has_better = self.found.iter().any(|fix| fix.set().is_some() && !fix.is_late);
                if after.headway < before.headway || (after.headway == before.headway && (ends_soon || has_better)) {
                    return true;
                }
            }
        }
        self.experiment = Some(experiment);
        has_arrived
    }

    fn begin(&mut self) -> bool {
        let status = self.baseline.status();
        self.before = Some((status, self.baseline.pace.steps));
        self.baseline.goal = Some(status.goal());
        if let Some(job) = self.baseline.job().filter(|_| status.waits) {
            self.trails =
                Ideas::for_job(&self.baseline.world, job).into_iter().map(|it| Trail::new(Vec::new(), it)).collect();
            self.last_resorts = Ideas::last_resorts(&self.baseline.world, job);
        }
        true
    }

    fn has_complete_setting(&self) -> bool {
        self.found.iter().any(|fix| fix.is_complete && fix.set().is_some())
    }

    /// `None` if this turn went to tidying up, or to a change that Hadoop would not start on.
    fn next_experiment(&mut self, goal: Headway) -> Option<Box<Experiment>> {
        let is_solved = self.has_complete_setting();
        let Some(trail) = self.trails.front_mut() else {
            let ideas = std::mem::take(&mut self.last_resorts).into_iter().filter(|_| !is_solved);
            self.trails.extend(ideas.map(|idea| Trail::new(Vec::new(), idea)));
            self.is_done = self.trails.is_empty();
            return None;
        };
        let is_spare = !trail.base.is_empty() && (is_solved || self.combined >= MAX_COMBINED);
        let Some(step) = trail.steps.pop_front().filter(|_| !is_spare) else {
            let Trail { best, sequels, .. } = self.trails.pop_front()?;
            self.trails.extend(sequels);
            self.found.extend(best);
            self.offered = choose(&self.found);
            return None;
        };
        let steps = [&trail.base[..], &[step]].concat();
        let (change, mut scenario) = (merged(&steps).change, self.plan.scenario.draft());
        if self.tried.contains(&change) {
            return None;
        }
        change.apply(&mut scenario);
        let plan = Plan::with_extensions(scenario, self.plan.extensions.clone()).ok()?;
        self.tried.push(change);
        self.combined += usize::from(steps.len() > 1);
        Some(Box::new(Experiment {
            steps,
            rerun: Rerun::new(Arc::new(plan), self.name.clone(), Some(goal)),
            status: None,
            steps_to_moment: 0,
        }))
    }

    /// The first value with which an idea is no longer suggested has done its part, and is built on.
    fn find_sequels(&mut self, experiment: &Experiment, before: Status, after: Status) {
        let (Some(trail), Some(job), Some(own)) =
            (self.trails.front_mut(), experiment.rerun.job(), experiment.steps.last())
        else {
            return;
        };
        let can_grow = own.change.set().is_some() && experiment.steps.len() < MAX_DEPTH && trail.sequels.is_empty();
        if !can_grow || !after.waits || after.headway < before.headway {
            return;
        }
        let ideas = Ideas::for_job(&experiment.rerun.world, job);
        if trail.steps.is_empty() || !ideas.iter().any(|idea| shares_keys(own, &idea[0])) {
            let is_new = |idea: &Idea| {
                idea[0].change.set().is_some() && !experiment.steps.iter().any(|it| shares_keys(it, &idea[0]))
            };
            trail.sequels =
                ideas.into_iter().filter(is_new).take(3).map(|it| Trail::new(experiment.steps.clone(), it)).collect();
        }
    }

    fn judge(&mut self, Experiment { steps, rerun, .. }: &Experiment, before: Status, after: Status) {
        let helps = after.headway > before.headway.max(Headway::Submitted);
        let is_sooner = rerun
            .reached
            .is_some_and(|own| own > self.moment && self.baseline.reached.is_none_or(|old| own + NOISE < old));
        let Some(trail) = self.trails.front_mut().filter(|_| helps || (is_sooner && after.headway >= before.headway))
        else {
            return;
        };
        let Step { title, change } = merged(steps);
        let fix = Fix {
            title,
            outcome: rerun.outcome(&self.baseline, before, after, self.moment),
            cost: rerun.cost(&self.baseline),
            is_complete: helps && (!after.waits || after.headway >= before.goal()),
            change,
            headway: after.headway,
            is_served: helps && !after.waits,
            is_late: !helps,
            reached: rerun.reached,
        };
        if fix.is_complete {
            trail.sequels.clear();
        }
        if fix.is_served {
            trail.steps.clear();
        }
        if trail.best.as_ref().is_none_or(|best| fix.beats(best)) {
            trail.best = Some(fix);
        }
    }
}

impl Task for FixSearch {
    fn resume(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        self.work(has_time)
    }

    fn progress(&self) -> f32 {
        self.progress()
    }
}
