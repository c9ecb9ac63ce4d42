//! The search for changes that end a wait. Each is tried by running the whole scenario again, and offered only if it
//! worked.
//!
//! The obstacles suggest ideas (`ideas`, `limits`, `room`), each with values that grow until one is enough. An idea
//! that removes its own obstacle and uncovers another is combined with that one's ideas.

mod change;
mod ideas;
mod limits;
mod rerun;
mod room;

use std::collections::VecDeque;
use std::sync::Arc;

use change::Change;
use ideas::{Idea, Ideas, Step};
use rerun::{Headway, NOISE, Rerun, Status};

use crate::model::{Millis, Text, sort};
use crate::scenario::{Overrides, Plan, Scenario};
use crate::sim::{Job, Stop, World};
use crate::whatif::Task;

/// How many reruns may go to combinations of ideas.
const MAX_COMBINED: usize = 32;
/// How many ideas one change may combine.
const MAX_DEPTH: usize = 4;
/// How far runs go on past the moment, to see who pays: in time, and in steps beyond as many as led up to it.
const SEQUEL: Millis = 6 * 3_600_000;
const SEQUEL_STEPS: u64 = 30_000;
/// A rerun that takes so many times the steps of the original to get to the moment is given up.
const RUNAWAY: u64 = 20;
/// How many settings are offered at most, and how many other changes.
const MAX_OFFERED: usize = 3;
/// How many fixes are offered that only help, while there is none that ends the wait.
const MAX_PARTIAL: usize = 2;

/// A change to the set-up that a rerun has shown to help.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    /// What becomes of the job.
    pub outcome: String,
    /// Who pays.
    pub cost: String,
    /// Whether the wait is over by the moment that was asked about. If not, it is shorter or fewer tasks wait.
    pub is_complete: bool,
    change: Change,
    headway: Headway,
    /// Whether nothing of the job waits any more.
    is_served: bool,
    /// Whether it shows only after the moment.
    is_late: bool,
    reached: Option<Millis>,
}

impl Fix {
    /// Its keys, if it is a change to the configuration.
    pub fn set(&self) -> Option<&Overrides> {
        self.change.set()
    }

    pub fn xml(&self) -> Option<String> {
        self.set().map(change::as_xml)
    }

    pub fn apply(&self, scenario: &mut Scenario) {
        self.change.apply(scenario);
    }

    fn beats(&self, other: &Self) -> bool {
        let is_sooner = self.reached.is_some_and(|own| other.reached.is_none_or(|other| own + NOISE < other));
        // Of two that both end the wait, the stronger is worth its price only if it leaves nothing waiting.
        if self.is_complete && other.is_complete {
            return self.is_served && !other.is_served;
        }
        (self.is_complete, self.headway, is_sooner) > (other.is_complete, other.headway, false)
    }
}

/// An idea on its way through its values, on top of the steps that it is combined with.
#[derive(Clone, Debug)]
struct Trail {
    base: Vec<Step>,
    steps: VecDeque<Step>,
    best: Option<Fix>,
    sequels: Vec<Self>,
}

#[derive(Clone, Debug)]
struct Attempt {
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
    attempt: Option<Box<Attempt>>,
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
            attempt: None,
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
        let horizon = self.moment.saturating_add(SEQUEL);
        if self.tried.is_empty() && !self.baseline.advance(horizon, 2 * steps + SEQUEL_STEPS, has_time) {
            return false;
        }
        let Some(mut attempt) = self.attempt.take() else {
            self.attempt = self.next_attempt(before.goal());
            return true;
        };
        let was_cut_short = self.baseline.stopped == Some(Stop::Time);
        let (until, most_steps) = match attempt.status {
            None => (self.moment, RUNAWAY * (steps + 10 * SEQUEL_STEPS)),
            Some(_) => (
                if was_cut_short { self.baseline.world.now } else { horizon },
                attempt.steps_to_moment + 2 * (steps + SEQUEL_STEPS),
            ),
        };
        let has_arrived = attempt.rerun.advance(until, most_steps, has_time);
        match attempt.status {
            _ if !has_arrived => {}
            None if attempt.rerun.pace.steps >= most_steps => return true,
            Some(after) => {
                self.judge(&attempt, before, after);
                return true;
            }
            None => {
                let after = *attempt.status.insert(attempt.rerun.status());
                attempt.steps_to_moment = attempt.rerun.pace.steps;
                self.find_sequels(&attempt, before, after);
                let ends_soon = self.baseline.reached.is_some_and(|end| end <= self.moment + NOISE);
                let has_better = self.found.iter().any(|fix| fix.set().is_some() && !fix.is_late);
                if after.headway < before.headway || (after.headway == before.headway && (ends_soon || has_better)) {
                    return true;
                }
            }
        }
        self.attempt = Some(attempt);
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
    fn next_attempt(&mut self, goal: Headway) -> Option<Box<Attempt>> {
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
        Some(Box::new(Attempt {
            steps,
            rerun: Rerun::new(Arc::new(plan), self.name.clone(), Some(goal)),
            status: None,
            steps_to_moment: 0,
        }))
    }

    /// The first value with which an idea is no longer suggested has done its part, and is built on.
    fn find_sequels(&mut self, attempt: &Attempt, before: Status, after: Status) {
        let (Some(trail), Some(job), Some(own)) = (self.trails.front_mut(), attempt.rerun.job(), attempt.steps.last())
        else {
            return;
        };
        let can_grow = own.change.set().is_some() && attempt.steps.len() < MAX_DEPTH && trail.sequels.is_empty();
        if !can_grow || !after.waits || after.headway < before.headway {
            return;
        }
        let ideas = Ideas::for_job(&attempt.rerun.world, job);
        if trail.steps.is_empty() || !ideas.iter().any(|idea| shares_keys(own, &idea[0])) {
            let is_new = |idea: &Idea| {
                idea[0].change.set().is_some() && !attempt.steps.iter().any(|it| shares_keys(it, &idea[0]))
            };
            trail.sequels =
                ideas.into_iter().filter(is_new).take(3).map(|it| Trail::new(attempt.steps.clone(), it)).collect();
        }
    }

    fn judge(&mut self, Attempt { steps, rerun, .. }: &Attempt, before: Status, after: Status) {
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

/// Of each kind of fix, settings and others, the best sort that there is: complete, partial or late.
fn choose(found: &[Fix]) -> Vec<Fix> {
    let rank = |fix: &Fix| (fix.is_complete, !fix.is_late);
    let has_less = |fix: &Fix, other: &Fix| {
        let keys = fix.set().zip(other.set());
        keys.is_some_and(|(own, other)| other.len() < own.len() && other.keys().all(|key| own.contains_key(key)))
    };
    let mut offered: Vec<Fix> = Vec::new();
    for is_setting in [true, false] {
        let rivals = found.iter().filter(|fix| !is_setting || fix.set().is_some());
        let best = rivals.map(rank).max().unwrap_or_default();
        let mut own: Vec<_> =
            found.iter().filter(|fix| fix.set().is_some() == is_setting && rank(fix) == best).collect();
        own.retain(|fix| !found.iter().any(|other| has_less(fix, other) && !fix.beats(other)));
        if !best.0 {
            sort::by_key(&mut own, |fix| std::cmp::Reverse(fix.headway));
        }
        offered.extend(own.into_iter().take(if best.0 { MAX_OFFERED } else { MAX_PARTIAL }).cloned());
    }
    // A setting of another kind that gets the master started, or some tasks, may be the one that can be had.
    let is_unlike = |fix: &&Fix| {
        fix.set().is_some_and(|own| {
            offered.iter().filter_map(Fix::set).all(|keys| keys.keys().all(|key| !own.contains_key(key)))
        })
    };
    let partial =
        found.iter().filter(|fix| rank(fix) == (false, true)).filter(is_unlike).max_by_key(|fix| fix.headway).cloned();
    offered.extend(partial);
    sort::by_key(&mut offered, |fix| std::cmp::Reverse(rank(fix)));
    offered
}

impl Task for FixSearch {
    fn resume(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        self.work(has_time)
    }

    fn progress(&self) -> f32 {
        self.progress()
    }
}
