//! The search for changes that end a wait. Each change is tried by running the whole scenario again, and is offered
//! only if it worked.
//!
//! The obstacles suggest candidates (`candidates`, `limits`, `room`), each with values that grow until a value is
//! enough. A candidate that removes its own obstacle and uncovers another is combined with the new obstacle's
//! candidates. One search serves several jobs that wait for the same cause: the first job leads the search, and every
//! rerun is judged for each job.

mod candidates;
mod change;
mod limits;
mod offer;
mod outcome;
mod proposal;
mod rerun;
mod room;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use candidates::{FixCandidate, FixCandidates, Step};
pub use change::ScenarioChange;
use offer::choose;
pub use offer::{Conclusion, Fix, Tried};
pub use outcome::{Cost, End, Gain, Loss, Outcome, Setback};
pub use proposal::{Direction, Proposal};
use rerun::{JobProgress, NOISE, Rerun, Status};

use crate::model::{Millis, Text};
use crate::scenario::Plan;
use crate::sim::{Stop, World};
use crate::whatif::Task;
use crate::why::settings::Keys;

/// How many reruns may go to combinations of candidates.
const MAX_COMBINED: usize = 32;
/// How many candidates one change may combine.
const MAX_DEPTH: usize = 4;
/// How many settings are tried on top of one candidate.
const MAX_FOLLOW_UPS: usize = 3;
/// How far runs go on past the moment, to see who pays: in time, and in steps beyond as many as led up to it.
const TIME_AFTER_MOMENT: Millis = 6 * 3_600_000;
const STEPS_AFTER_MOMENT: u64 = 30_000;
/// A rerun that takes so many times the steps of the original to get to the moment is given up.
const MAX_STEP_FACTOR: u64 = 20;
/// For how many queues besides the leader's the search takes up settings.
const MORE_QUEUES: usize = 2;
/// The number of the job that leads the search.
const LEADER: usize = 0;

/// A candidate on its way through its values, on top of the steps that it is combined with.
#[derive(Clone, Debug)]
struct CandidateSeries {
    base: Vec<Step>,
    steps: VecDeque<Step>,
    /// Whether the series leaves a step out of a combination that has worked.
    is_reduction: bool,
    /// For each job, by its number.
    best: BTreeMap<usize, Fix>,
    /// The candidates that build on this series, and get their turn after it.
    follow_ups: Vec<Self>,
}

/// One change, being rerun.
#[derive(Clone, Debug)]
struct Experiment {
    steps: Vec<Step>,
    rerun: Rerun,
    /// How each job stands at the moment, once the rerun has passed that.
    statuses: Option<Vec<Status>>,
    steps_to_moment: u64,
}

/// What has been found for one job.
#[derive(Clone, Debug)]
struct JobFixes {
    name: Text,
    found: Vec<Fix>,
    offered: Vec<Fix>,
    /// How many settings took the job further, but left it stranded.
    failed_settings: usize,
}

#[derive(Clone, Debug)]
pub struct FixSearch {
    plan: Arc<Plan>,
    jobs: Vec<JobFixes>,
    moment: Millis,
    baseline: Rerun,
    /// How each job stands in the baseline at the moment; empty until that has been reached.
    before: Vec<Status>,
    steps_to_moment: u64,
    series: VecDeque<CandidateSeries>,
    /// Every limit around the leader, for when the obstacles' own candidates come to nothing.
    last_resorts: Vec<FixCandidate>,
    experiment: Option<Box<Experiment>>,
    tried: Vec<ScenarioChange>,
    combined: usize,
    is_done: bool,
}

impl CandidateSeries {
    fn new(base: Vec<Step>, candidate: FixCandidate) -> Self {
        Self { base, steps: candidate.into(), is_reduction: false, best: BTreeMap::new(), follow_ups: Vec::new() }
    }

    /// Whether the series stems from a combination, and changes all that one of the complete fixes changes.
    fn builds_on_any(&self, fixes: &[Fix]) -> bool {
        let own: Vec<_> = self.base.iter().chain(self.steps.front()).flat_map(|step| step.change.targets()).collect();
        let is_part = |fix: &Fix| fix.is_complete && fix.change.targets().iter().all(|target| own.contains(target));
        (self.is_reduction || !self.base.is_empty()) && fixes.iter().any(is_part)
    }

    /// The series that each leave out one of the steps before the `last`, which may not have been needed.
    fn reductions(&self, last: &Step) -> Vec<Self> {
        let without = |index: usize| {
            let mut base = self.base.clone();
            base.remove(index);
            let candidate = [last].into_iter().chain(&self.steps).cloned().collect();
            Self { is_reduction: true, ..Self::new(base, candidate) }
        };
        (0..self.base.len()).map(without).collect()
    }
}

impl FixSearch {
    /// Looks for changes with which the jobs of these names, which wait for one cause, are better off at `moment`. The
    /// jobs go by their number in this list, and the first leads the search.
    pub fn new(plan: Arc<Plan>, jobs: impl IntoIterator<Item = Text>, moment: Millis) -> Self {
        let no_fixes = |name| JobFixes { name, found: Vec::new(), offered: Vec::new(), failed_settings: 0 };
        let jobs: Vec<_> = jobs.into_iter().map(no_fixes).collect();
        Self {
            baseline: Rerun::new(plan.clone(), jobs.iter().map(|job| (job.name.clone(), None))),
            plan,
            jobs,
            moment,
            before: Vec::new(),
            steps_to_moment: 0,
            series: VecDeque::new(),
            last_resorts: Vec::new(),
            experiment: None,
            tried: Vec::new(),
            combined: 0,
            is_done: false,
        }
    }

    /// Works while `has_time` says so, and a little in any case; returns whether the search is done.
    pub fn work(&mut self, has_time: impl Fn() -> bool) -> bool {
        while !self.is_done && self.step(&has_time) && has_time() {}
        self.is_done
    }

    /// The run without any change, which knows the names in the fixes.
    pub fn world(&self) -> &World {
        &self.baseline.world
    }

    /// A guess, from 0 to 1.
    pub fn progress(&self) -> f32 {
        let (done, left) =
            (self.tried.len() as f32, 1.0 + self.series.iter().map(|it| it.steps.len() as f32).sum::<f32>());
        if self.is_done { 1.0 } else { done / (done + left) }
    }

    /// The fixes found so far for the leader, the best first.
    pub fn fixes(&self) -> &[Fix] {
        self.fixes_for(LEADER)
    }

    pub fn fixes_for(&self, number: usize) -> &[Fix] {
        &self.jobs[number].offered
    }

    /// Once the search is done, what there is to say if no setting helps the leader.
    pub fn conclusion(&self) -> Option<Conclusion> {
        self.conclusion_for(LEADER)
    }

    pub fn conclusion_for(&self, number: usize) -> Option<Conclusion> {
        let JobFixes { offered, failed_settings, .. } = &self.jobs[number];
        let before =
            self.before.get(number).filter(|_| self.is_done && offered.iter().all(|fix| fix.set().is_none()))?;
        if !before.waits {
            return Some(Conclusion::EndsAtOnce);
        }
        let settings = self.tried.iter().filter(|change| change.set().is_some()).count();
        Some(Conclusion::NoSettingHelps {
            tried: if number == LEADER {
                Tried::Settings(settings)
            } else {
                Tried::ForLeader(self.jobs[LEADER].name.clone())
            },
            stranding_settings: *failed_settings,
            ends_at: self.baseline.followed[number].reached,
            others_failed: offered.is_empty() && settings < self.tried.len(),
        })
    }

    /// Returns whether a piece of work has been finished.
    fn step(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        if self.before.is_empty() {
            return self.baseline.advance(self.moment, u64::MAX, has_time) && self.begin();
        }
        let (horizon, steps) = (self.moment.saturating_add(TIME_AFTER_MOMENT), self.steps_to_moment);
        if self.tried.is_empty() && !self.baseline.advance(horizon, 2 * steps + STEPS_AFTER_MOMENT, has_time) {
            return false;
        }
        let Some(mut experiment) = self.experiment.take() else {
            self.experiment = self.next_experiment();
            return true;
        };
        let was_cut_short = self.baseline.stopped == Some(Stop::Time);
        let (until, most_steps) = match experiment.statuses {
            None => (self.moment, MAX_STEP_FACTOR * (steps + 10 * STEPS_AFTER_MOMENT)),
            Some(_) => (
                if was_cut_short { self.baseline.world.now } else { horizon },
                experiment.steps_to_moment + 2 * (steps + STEPS_AFTER_MOMENT),
            ),
        };
        let has_arrived = experiment.rerun.advance(until, most_steps, has_time);
        match &experiment.statuses {
            _ if !has_arrived => {}
            None if experiment.rerun.run_state.steps >= most_steps => return true,
            Some(after) => {
                self.evaluate(&experiment, after);
                return true;
            }
            None => {
                let after = experiment.rerun.statuses();
                self.find_follow_ups(&experiment, after[LEADER]);
                if !after.iter().enumerate().any(|(number, &after)| self.is_promising(number, after)) {
                    return true;
                }
                experiment.statuses = Some(after);
                experiment.steps_to_moment = experiment.rerun.run_state.steps;
            }
        }
        self.experiment = Some(experiment);
        has_arrived
    }

    fn begin(&mut self) -> bool {
        self.before = self.baseline.statuses();
        self.steps_to_moment = self.baseline.run_state.steps;
        for (followed, status) in self.baseline.followed.iter_mut().zip(&self.before) {
            followed.goal = Some(status.goal);
        }
        let world = &self.baseline.world;
        let waiting = (0..self.jobs.len()).filter(|&number| self.before[number].waits);
        let mut queues = Vec::new();
        for job in waiting.filter_map(|number| self.baseline.job(number)) {
            let queue = Keys(world).queue_of(job);
            if queues.contains(&queue) || queues.len() > MORE_QUEUES {
                continue;
            }
            let mut candidates = FixCandidates::for_job(world, job);
            if queues.is_empty() {
                self.last_resorts = FixCandidates::last_resorts(world, job);
            } else {
                candidates.retain(|candidate| candidate[0].change.set().is_some());
            }
            self.series.extend(candidates.into_iter().map(|candidate| CandidateSeries::new(Vec::new(), candidate)));
            queues.push(queue);
        }
        true
    }

    /// Whether a rerun in which a job stands so at the moment is worth following to its end.
    fn is_promising(&self, number: usize, after: Status) -> bool {
        let ends_soon = self.baseline.followed[number].reached.is_some_and(|end| end <= self.moment + NOISE);
        let has_better = self.jobs[number].found.iter().any(|fix| fix.set().is_some() && !fix.is_late);
        let before = self.before[number].job_progress;
        after.job_progress > before || (after.job_progress == before && !ends_soon && !has_better)
    }

    /// `None` if this step went to tidying up, or to a change that Hadoop would not start on.
    fn next_experiment(&mut self) -> Option<Box<Experiment>> {
        let is_solved = self.jobs[LEADER].found.iter().any(|fix| fix.is_complete && fix.set().is_some());
        let Some(series) = self.series.front_mut() else {
            let candidates = std::mem::take(&mut self.last_resorts).into_iter().filter(|_| !is_solved);
            self.series.extend(candidates.map(|candidate| CandidateSeries::new(Vec::new(), candidate)));
            self.is_done = self.series.is_empty();
            return None;
        };
        let is_combination = !series.base.is_empty() && !series.is_reduction;
        let is_spare = (is_combination && (is_solved || self.combined >= MAX_COMBINED))
            || series.builds_on_any(&self.jobs[LEADER].found);
        let Some(step) = series.steps.pop_front().filter(|_| !is_spare) else {
            let CandidateSeries { best, follow_ups, .. } = self.series.pop_front()?;
            self.series.extend(follow_ups);
            for (number, fix) in best {
                let job = &mut self.jobs[number];
                job.found.push(fix);
                job.offered = choose(&job.found);
            }
            return None;
        };
        let steps = [&series.base[..], &[step]].concat();
        let (change, mut scenario) = (Step::merged(&steps), self.plan.scenario.draft());
        if self.tried.contains(&change) {
            return None;
        }
        change.apply(&mut scenario);
        let plan = Plan::with_extensions(scenario, self.plan.extensions.clone()).ok()?;
        self.tried.push(change);
        self.combined += usize::from(steps.len() > 1);
        let goals = self.jobs.iter().zip(&self.before).map(|(job, before)| (job.name.clone(), Some(before.goal)));
        Some(Box::new(Experiment {
            steps,
            rerun: Rerun::new(Arc::new(plan), goals),
            statuses: None,
            steps_to_moment: 0,
        }))
    }

    /// The first value with which a candidate is no longer suggested has done its part, and is built on. Settings are
    /// combined with settings. A container that is too large may also take a change of another kind.
    fn find_follow_ups(&mut self, Experiment { steps, rerun, .. }: &Experiment, now: Status) {
        let (Some(series), Some(job), Some(own)) = (self.series.front_mut(), rerun.job(LEADER), steps.last()) else {
            return;
        };
        let is_set_back = now.job_progress < self.before[LEADER].job_progress && !now.is_oversize;
        if steps.len() >= MAX_DEPTH || series.is_reduction || !series.follow_ups.is_empty() || !now.waits || is_set_back
        {
            return;
        }
        let candidates = FixCandidates::for_job(&rerun.world, job);
        if series.steps.is_empty() || !candidates.iter().any(|candidate| own.change.overlaps(&candidate[0].change)) {
            let goes_with = |candidate: &FixCandidate| {
                let are_settings = steps.iter().chain(candidate).all(|step| step.change.set().is_some());
                (are_settings || now.is_oversize)
                    && !steps.iter().any(|step| step.change.overlaps(&candidate[0].change))
            };
            let most = if now.is_oversize { candidates.len() } else { MAX_FOLLOW_UPS };
            series.follow_ups = candidates
                .into_iter()
                .filter(goes_with)
                .take(most)
                .map(|it| CandidateSeries::new(steps.clone(), it))
                .collect();
        }
    }

    /// Takes in a rerun that has ended, and in which the jobs stood at `after` at the moment.
    fn evaluate(&mut self, experiment: &Experiment, after: &[Status]) {
        let ends = experiment.rerun.statuses();
        if ends[LEADER].is_stranded {
            self.find_follow_ups(experiment, ends[LEADER]);
        }
        let fixes: Vec<_> = (0..after.len()).map(|it| self.fix_for(it, experiment, after[it], ends[it])).collect();
        let (Some(series), Some(last)) = (self.series.front_mut(), experiment.steps.last()) else { return };
        let was_complete = series.best.get(&LEADER).is_some_and(|fix| fix.is_complete);
        if fixes[LEADER].as_ref().is_some_and(|fix| fix.is_complete) && !was_complete {
            series.follow_ups = series.reductions(last);
        }
        if fixes.iter().all(|fix| fix.as_ref().is_some_and(|fix| fix.is_served)) {
            series.steps.clear();
        }
        for (number, fix) in fixes.into_iter().enumerate() {
            if let Some(fix) = fix.filter(|fix| series.best.get(&number).is_none_or(|best| fix.beats(best))) {
                series.best.insert(number, fix);
            }
        }
    }

    /// The change as a fix for one job, if the job gains and goes on to run its tasks.
    fn fix_for(&mut self, number: usize, experiment: &Experiment, after: Status, end: Status) -> Option<Fix> {
        let (rerun, before) = (&experiment.rerun, self.before[number]);
        let (reached, reached_before) = (rerun.followed[number].reached, self.baseline.followed[number].reached);
        let helps = after.job_progress > before.job_progress.max(JobProgress::Submitted);
        let is_sooner =
            reached.is_some_and(|own| own > self.moment && reached_before.is_none_or(|old| own + NOISE < old));
        if !(helps || (is_sooner && after.job_progress >= before.job_progress)) {
            return None;
        }
        let change = Step::merged(&experiment.steps);
        if end.is_stranded {
            self.jobs[number].failed_settings += usize::from(change.set().is_some());
            return None;
        }
        let runs_tasks = matches!(before.job_progress, JobProgress::Tasks(_)) || reached.is_some() || !end.waits;
        let is_complete = helps && (!after.waits || after.job_progress >= before.goal);
        if !runs_tasks {
            return None;
        }
        Some(Fix {
            steps: experiment.steps.clone(),
            outcome: rerun.outcome(number, &self.baseline, before, after, self.moment)?,
            cost: rerun.cost(number, &self.baseline),
            is_complete,
            change,
            job_progress: after.job_progress,
            is_served: is_complete && (!after.waits || (before.is_oversize && !end.waits)),
            is_late: !helps,
            reached,
        })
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
