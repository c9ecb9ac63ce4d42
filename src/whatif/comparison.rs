//! Scenarios side by side over several seeds, each against the first.

use std::sync::Arc;

use serde::Serialize;
use strum::IntoStaticStr;

use super::divergence::{DecisionLog, DivergenceSearch};
use super::figures::{Figures, Key, MAX_LISTED};
use super::release_difference::ReleaseSearch;
use super::run::{RunFigures, SeedRun};
use super::{
    Caveat, Difference, Divergence, Impact, Measure, QueueVerdict, RunLimits, Scope, SeedRuns, Spread, Tally, Task,
    differences,
};
use crate::config::Problems;
use crate::scenario::Plan;
use crate::sim::Metrics;

#[derive(Clone, Debug)]
pub struct Comparison {
    effort: RunLimits,
    plans: Vec<Arc<Plan>>,
    /// By scenario, then by seed.
    seed_runs: Vec<Vec<SeedRun>>,
    /// By alternative; `None` until every repeat is done.
    searches: Option<Vec<DivergenceSearch>>,
    /// By alternative, once there are `searches`.
    release_searches: Vec<Option<ReleaseSearch>>,
}

/// Lists "by scenario" include the baseline; lists "by alternative" leave it out.
#[derive(Clone, Debug, Serialize)]
pub struct ComparisonReport {
    pub seeds: u32,
    pub alternatives: Vec<Alternative>,
    pub rows: Vec<Row>,
    pub caveats: Vec<Caveat>,
    /// By scenario, under its own seed.
    #[serde(skip)]
    pub metrics: Vec<Arc<Metrics>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Alternative {
    /// The alternative's own expectations.
    #[serde(rename = "expectations")]
    pub goals: Vec<Goal>,
    pub impacts: Vec<Impact>,
    pub queues: Vec<QueueVerdict>,
    pub differences: Vec<Difference>,
    /// Under the first seed; `None` if every decision is the same.
    #[serde(rename = "parting")]
    pub divergence: Option<Divergence>,
}

/// An expectation after a change.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Goal {
    #[serde(flatten)]
    pub tally: Tally,
    /// `None` if the baseline does not have this expectation.
    pub met_in_baseline: Option<bool>,
}

impl Goal {
    /// Each side is a plan with its runs. Those that are missed come first.
    pub fn all(baseline: Option<(&Plan, &[&RunFigures])>, plan: &Plan, runs: &[&RunFigures]) -> Vec<Self> {
        let before = baseline.map(|(plan, runs)| (&plan.scenario.expect, RunFigures::tallies(runs)));
        let goal = |(expectation, tally)| {
            let same = |(expected, tallies): &(&Vec<_>, Vec<Tally>)| {
                Some(tallies[expected.iter().position(|other| other == expectation)?].is_met())
            };
            Self { tally, met_in_baseline: before.as_ref().and_then(same) }
        };
        let mut goals: Vec<_> = plan.scenario.expect.iter().zip(RunFigures::tallies(runs)).map(goal).collect();
        goals.sort_by_key(|goal| (goal.tally.is_met(), goal.met_in_baseline == Some(goal.tally.is_met())));
        goals
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub scope: Scope,
    pub measure: Measure,
    /// By scenario; `None` where no seed gave a value, as for the wait of an application that never starts.
    pub values: Vec<Option<Spread>>,
    /// By alternative.
    pub contrasts: Vec<Contrast>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Contrast {
    /// The alternative minus the baseline, seed by seed. Pairing them takes out the luck of the workload.
    pub change: Option<Spread>,
    pub finding: Significance,
}

#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr, Serialize)]
#[strum(serialize_all = "kebab-case")]
#[serde(into = "&str")]
pub enum Significance {
    Same,
    /// Not every seed moves it the same way.
    WithinSpread,
    Lower,
    Higher,
    /// The figure differs, but one pair of runs cannot tell that from chance.
    OneRun,
    /// Under some seed only one of the two has a value.
    Incomparable,
}

impl Contrast {
    pub(super) fn of(key: &Key, baseline: &[&RunFigures], other: &[&RunFigures]) -> Self {
        let pairs = || baseline.iter().zip(other).map(|(from, to)| (from.figures.get(key), to.figures.get(key)));
        let change = Spread::of(pairs().filter_map(|(from, to)| Some(to? - from?)));
        let finding = match change {
            _ if pairs().any(|(from, to)| from.is_some() != to.is_some()) => Significance::Incomparable,
            None | Some(Spread { min: 0.0, max: 0.0, .. }) => Significance::Same,
            Some(Spread { runs: 1, .. }) => Significance::OneRun,
            Some(change) if change.max < 0.0 => Significance::Lower,
            Some(change) if change.min > 0.0 => Significance::Higher,
            Some(_) => Significance::WithinSpread,
        };
        Self { change, finding }
    }
}

impl Row {
    /// Whether there is nothing to see: no value but zero anywhere.
    pub fn is_blank(&self) -> bool {
        self.values.iter().any(Option::is_some) && self.values.iter().flatten().all(|spread| spread.max == 0.0)
    }
}

impl Comparison {
    pub fn new(baseline: Arc<Plan>, alternatives: Vec<Arc<Plan>>, effort: RunLimits) -> Self {
        let plans = [vec![baseline], alternatives].concat();
        let seed_runs = plans.iter().map(|plan| SeedRun::all(plan, effort, true)).collect();
        Self { effort, seed_runs, searches: None, release_searches: Vec::new(), plans }
    }

    /// Returns whether the comparison is done.
    pub fn work(&mut self, has_time: impl Fn() -> bool) -> bool {
        while super::work_through(self.tasks(), &has_time) {
            if self.tasks().is_empty() {
                return true;
            } else if !has_time() {
                break;
            }
        }
        false
    }

    /// The open tasks that can be worked on now. Others may follow from them; the comparison is done once there are
    /// none.
    pub fn tasks(&mut self) -> Vec<&mut dyn Task> {
        if self.searches.is_none() && self.seed_runs.iter().flatten().all(|repeat| repeat.outcome.is_some()) {
            self.searches = Some((1..self.plans.len()).map(|index| self.search(index)).collect());
            self.release_searches = (1..self.plans.len()).map(|index| self.release_search(index)).collect();
        }
        let repeats = self.seed_runs.iter_mut().flatten().map(|repeat| repeat as &mut dyn Task);
        let searches = self.searches.iter_mut().flatten().map(|search| search as &mut dyn Task);
        let of_releases = self.release_searches.iter_mut().flatten().map(|search| search as &mut dyn Task);
        repeats.chain(searches).chain(of_releases).filter(|task| task.progress() < 1.0).collect()
    }

    /// Of the scenario at `index`, under the first seed.
    fn decisions(&self, index: usize) -> Option<&DecisionLog> {
        self.seed_runs[index][0].outcome.as_ref()?.as_ref().ok()?.decisions.as_ref()
    }

    fn release_search(&self, index: usize) -> Option<ReleaseSearch> {
        ReleaseSearch::new([(&self.plans[0], self.decisions(0)?), (&self.plans[index], self.decisions(index)?)])
    }

    /// The search for where the scenario at `index` parts from the baseline.
    fn search(&self, index: usize) -> DivergenceSearch {
        let instant =
            self.decisions(0).zip(self.decisions(index)).and_then(|(baseline, other)| baseline.diverges_from(other));
        DivergenceSearch::new([self.plans[0].clone(), self.plans[index].clone()], self.effort.until, instant)
    }

    pub fn progress(&self) -> f32 {
        let search = |index: usize| self.searches.as_ref().map_or(0.0, |searches| searches[index].progress());
        let repeats = self.seed_runs.iter().flatten().map(Task::progress);
        super::mean_progress(repeats.chain((0..self.plans.len() - 1).map(search)))
    }

    /// `None` until the comparison is done. The report is worked out anew on each call.
    pub fn result(&self) -> Option<Result<ComparisonReport, Problems>> {
        let searches = self.searches.as_ref()?;
        let divergence = |(search, of_releases): (&DivergenceSearch, &Option<ReleaseSearch>)| {
            let release_difference = of_releases.as_ref().map_or(Some(None), ReleaseSearch::found)?;
            Some(search.found.clone()?.map(|found| Divergence { release_difference, ..found }))
        };
        let divergences: Vec<_> = searches.iter().zip(&self.release_searches).map(divergence).collect::<Option<_>>()?;
        let runs: Vec<_> = self.seed_runs.iter().map(|repeats| SeedRun::outcomes(repeats)).collect::<Option<_>>()?;
        Some(runs.into_iter().collect::<Result<Vec<_>, _>>().map(|runs| self.report(&runs, divergences)))
    }

    fn report(&self, runs: &[Vec<&RunFigures>], divergences: Vec<Option<Divergence>>) -> ComparisonReport {
        let row = |key: &Key| Row {
            scope: key.0.clone(),
            measure: key.1,
            values: runs.iter().map(|seeds| Spread::of(seeds.iter().filter_map(|run| run.figures.get(key)))).collect(),
            contrasts: runs[1..].iter().map(|other| Contrast::of(key, &runs[0], other)).collect(),
        };
        let metrics: Vec<_> = self.seed_runs.iter().filter_map(|seeds| seeds[0].metrics()).collect();
        let alternative = |(index, divergence): (usize, _)| Alternative {
            goals: Goal::all(Some((&self.plans[0], &runs[0])), &self.plans[index], &runs[index]),
            impacts: Impact::all(&runs[0], &runs[index]),
            queues: QueueVerdict::all(&runs[0], &runs[index], [&metrics[0], &metrics[index]]),
            differences: differences::between(&self.plans[0], &self.plans[index]),
            divergence,
        };
        let alternatives: Vec<_> = (1..).zip(divergences).map(alternative).collect();
        // A key that the runs do not heed would otherwise look like a key that makes no difference.
        let warnings = self.plans[1..].iter().zip(&alternatives).flat_map(|(plan, Alternative { differences, .. })| {
            let differs = |key: &String| differences.iter().any(|difference| difference.key == *key);
            plan.settings.warnings.iter().filter(move |warning| warning.key.as_ref().is_some_and(differs))
        });
        let caveats = warnings.cloned().map(Caveat::Warning).chain(caveats(&runs.concat(), self.effort)).collect();
        ComparisonReport {
            seeds: runs[0].len() as u32,
            alternatives,
            rows: Figures::keys_of(runs.iter().flatten().map(|run| &run.figures)).into_iter().map(row).collect(),
            caveats,
            metrics,
        }
    }
}

impl SeedRuns for Comparison {
    fn seed_runs(&mut self) -> impl Iterator<Item = &mut SeedRun> {
        self.seed_runs.iter_mut().flatten()
    }
}

pub(super) fn caveats(runs: &[&RunFigures], effort: RunLimits) -> Vec<Caveat> {
    let cut = runs.iter().filter(|run| run.was_cut_short).count();
    let cut = (cut > 0).then_some(Caveat::CutShort { cut, of: runs.len(), until: effort.until });
    let abridged = runs.iter().any(|run| run.figures.is_abridged).then_some(Caveat::Abridged { listed: MAX_LISTED });
    cut.into_iter().chain(abridged).collect()
}
