//! The search for values under which every expectation holds, with every seed.
//!
//! The combinations are put in order, the most wanted first. The search closes in on the first that holds as a
//! bisection would, so that a small budget gives a good answer. It then tries all that come before that one, since a
//! value that fails says nothing about its neighbours. A combination gets its other seeds only if it holds with the
//! first.

#[cfg(test)]
mod tests;

use serde::Serialize;

use super::run::SeedRun;
use super::sweep::{as_one_text, distinct};
use super::variant::{Grid, Variant};
use super::{Axis, Caveat, Measure, RunFigures, RunLimits, Scope, SeedRuns, Spread, Tally, Task, Verdict};
use crate::config::{CauseKind, Origin, Problem, Problems};
use crate::scenario::{Overrides, Plan, Scenario, is_same_value, magnitude};

const MAX_COMBINATIONS: usize = 10_000;
/// So many combinations are tried side by side. The number is fixed, so that the answer does not depend on the cores.
const ROUND: usize = 8;

/// Which of the combinations that hold is the answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Objective {
    /// The one nearest to the scenario's own values.
    LeastChange,
    /// With the place of an axis.
    Smallest(usize),
    Largest(usize),
    SmallestFigure(Scope, Measure),
    LargestFigure(Scope, Measure),
}

#[derive(Clone, Debug, PartialEq)]
pub enum SolveProblem {
    NothingExpected,
    NothingToVary,
    /// A budget must allow one run for each seed.
    BudgetBelowSeeds,
    UnknownObjective(String),
}

impl CauseKind for SolveProblem {}

#[derive(Clone, Debug)]
pub struct Solver {
    grid: Grid,
    objective: Objective,
    effort: RunLimits,
    /// How many runs may be made, and have been.
    budget: usize,
    runs: usize,
    /// The most wanted first.
    candidates: Vec<Candidate>,
    /// The runs under way, each with the place of its candidate.
    round: Vec<(usize, SeedRun)>,
    warnings: Vec<Problem>,
    cut_short: usize,
}

#[derive(Clone, Debug, Default)]
struct Candidate {
    /// In the grid.
    number: usize,
    set: Overrides,
    notes: Vec<Caveat>,
    refused: Option<Problems>,
    /// These two are by seed, as far as it has been run.
    verdicts: Vec<Vec<Verdict>>,
    figures: Vec<Option<f64>>,
}

/// It serializes to what `solve --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Solution {
    pub found: bool,
    #[serde(flatten)]
    pub answer: Trial,
    /// Beside the answer; or if there is none, the one that came closest.
    pub nearest_failing: Option<Trial>,
    /// One that fails although it is further than the answer from what was to be made smallest or largest.
    pub failing_beyond: Option<Trial>,
    /// Whether every combination that could have been a better answer was tried.
    pub exhaustive: bool,
    /// How many of those were not.
    pub untried: usize,
    pub combinations: usize,
    pub runs: usize,
    pub seeds: u32,
    pub caveats: Vec<Caveat>,
    #[serde(skip)]
    pub objective: Objective,
    #[serde(skip)]
    pub paths: Vec<String>,
}

/// A combination that has been tried.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Trial {
    /// The values, and the siblings that gave way to them.
    pub set: Overrides,
    #[serde(rename = "expectations")]
    pub tallies: Vec<Tally>,
    /// The mean of the figure that was to be made smallest or largest.
    pub figure: Option<f64>,
    pub notes: Vec<Caveat>,
    #[serde(serialize_with = "as_one_text")]
    pub refused: Option<Problems>,
}

impl Objective {
    /// Reads one of the axes' paths, or a figure: `length_ms`, `queue:etl:wait_ms` or `app:report:ended_ms`.
    pub fn parse(text: &str, axes: &[Axis], is_largest: bool) -> Result<Self, SolveProblem> {
        if let Some(axis) = axes.iter().position(|axis| axis.path == text) {
            return Ok(if is_largest { Self::Largest(axis) } else { Self::Smallest(axis) });
        }
        let unknown = || SolveProblem::UnknownObjective(text.into());
        let (owner, measure) = text.rsplit_once(':').unwrap_or(("", text));
        let scope = match owner.split_once(':') {
            Some(("queue", path)) => Scope::Queue(crate::config::rooted_path(path).into()),
            Some(("app", name)) => Scope::App(name.into()),
            None if owner.is_empty() => Scope::Cluster,
            _ => return Err(unknown()),
        };
        let measure = measure.parse().map_err(|_| unknown())?;
        Ok(if is_largest { Self::LargestFigure(scope, measure) } else { Self::SmallestFigure(scope, measure) })
    }

    pub fn figure(&self) -> Option<(Scope, Measure)> {
        let (Self::SmallestFigure(scope, measure) | Self::LargestFigure(scope, measure)) = self else { return None };
        Some((scope.clone(), *measure))
    }
}

impl Candidate {
    fn is_untried(&self) -> bool {
        self.refused.is_none() && self.verdicts.is_empty()
    }

    fn has_failed(&self) -> bool {
        self.refused.is_some() || self.verdicts.iter().flatten().any(|verdict| !verdict.met)
    }

    /// `None` unless every seed has the figure.
    fn figure(&self) -> Option<f64> {
        let figures: Vec<_> = self.figures.iter().copied().collect::<Option<_>>()?;
        Some(Spread::of(figures.into_iter())?.mean)
    }

    fn trial(&self) -> Trial {
        let tallies = Tally::all(&self.verdicts.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let Self { set, notes, refused, .. } = self.clone();
        Trial { set, tallies, figure: self.figure(), notes, refused }
    }
}

impl Solver {
    pub fn new(
        scenario: Scenario,
        mut axes: Vec<Axis>,
        objective: Objective,
        effort: RunLimits,
        budget: usize,
    ) -> Result<Self, Problems> {
        let refusal = |problem| Err(Origin::default().problem(problem).into());
        if axes.is_empty() {
            return refusal(SolveProblem::NothingToVary);
        } else if scenario.expect.is_empty() && objective.figure().is_none() {
            return refusal(SolveProblem::NothingExpected);
        } else if budget < effort.seeds as usize {
            return refusal(SolveProblem::BudgetBelowSeeds);
        }
        axes.iter_mut().for_each(put_in_order);
        let grid = Grid::new(scenario, axes, MAX_COMBINATIONS)?;
        let candidates =
            most_wanted_first(&grid, &objective).map(|number| Candidate { number, ..Candidate::default() });
        let (candidates, round, warnings) = (candidates.collect(), Vec::new(), Vec::new());
        Ok(Self { grid, objective, effort, budget, runs: 0, candidates, round, warnings, cut_short: 0 })
    }

    pub fn tasks(&mut self) -> Vec<&mut dyn Task> {
        self.seed_runs().map(|run| run as &mut dyn Task).collect()
    }

    /// How many runs have been made, and how many more there may be.
    pub fn progress(&self) -> (usize, usize) {
        let done = self.round.iter().filter(|(_, run)| run.is_done()).count();
        let most = self.runs + self.round.len() + self.open().len() + self.seeds();
        (self.runs + done, most.min(self.budget))
    }

    /// Takes in the runs of the last round, which must be done, and begins the next. Returns the solution in its place,
    /// once there is nothing left to try or to try it with.
    pub fn next_round(&mut self) -> Option<Solution> {
        for (place, run) in std::mem::take(&mut self.round) {
            self.take_in(place, &run);
        }
        let (open, seeds, left) = (self.open(), self.seeds(), self.budget - self.runs);
        let promising = open.iter().copied().find(|&place| !self.candidates[place].is_untried());
        if let Some(place) = promising.filter(|_| left + 1 >= seeds) {
            self.begin(place, 1..seeds);
            return None;
        }
        // Enough is kept back to run one more candidate with its other seeds.
        let probes = self.probes(&open, ROUND.min((left + 1).saturating_sub(seeds)));
        probes.iter().for_each(|&place| self.begin(place, 0..1));
        probes.is_empty().then(|| self.solution())
    }

    fn seeds(&self) -> usize {
        self.effort.seeds.max(1) as usize
    }

    fn holds(&self, candidate: &Candidate) -> bool {
        !candidate.has_failed() && candidate.verdicts.len() == self.seeds()
    }

    /// The place of the answer so far.
    fn best(&self) -> Option<usize> {
        let mut holding = self.candidates.iter().enumerate().filter(|(_, candidate)| self.holds(candidate));
        let sign = match self.objective {
            Objective::SmallestFigure(..) => 1.0,
            Objective::LargestFigure(..) => -1.0,
            _ => return holding.next().map(|(place, _)| place),
        };
        let figures = holding.filter_map(|(place, candidate)| Some((place, sign * candidate.figure()?)));
        figures.min_by(|(_, one), (_, other)| one.total_cmp(other)).map(|(place, _)| place)
    }

    /// The places of the candidates that could still turn out to be a better answer.
    fn open(&self) -> Vec<usize> {
        let end = self.best().filter(|_| self.objective.figure().is_none()).unwrap_or(self.candidates.len());
        (0..end).filter(|&place| !self.candidates[place].has_failed() && !self.holds(&self.candidates[place])).collect()
    }

    /// So many untried candidates, evenly spread over the gap just before the answer, or else over all that are open.
    fn probes(&self, open: &[usize], count: usize) -> Vec<usize> {
        let untried: Vec<_> = open.iter().copied().filter(|&place| self.candidates[place].is_untried()).collect();
        let last_gap = untried.chunk_by(|place, next| place + 1 == *next).next_back().unwrap_or_default();
        let is_before_answer = last_gap.last().is_some_and(|last| Some(last + 1) == self.best());
        let among = if is_before_answer { last_gap } else { &untried };
        let count = count.min(among.len());
        (1..=count).map(|step| among[step * among.len() / count - 1]).collect()
    }

    fn begin(&mut self, place: usize, seeds: std::ops::Range<usize>) {
        let candidate = &mut self.candidates[place];
        match self.grid.variant(candidate.number) {
            Ok(variant) => {
                self.warnings = distinct(self.warnings.iter().chain(variant.own_warnings()));
                let Variant { plan, set, notes } = variant;
                (candidate.set, candidate.notes) = (set, notes);
                let runs = SeedRun::all(&plan, self.effort, false).into_iter().take(seeds.end).skip(seeds.start);
                self.round.extend(runs.map(|run| (place, run)));
            }
            Err(problems) => (candidate.set, candidate.refused) = (self.grid.values(candidate.number), Some(problems)),
        }
    }

    fn take_in(&mut self, place: usize, run: &SeedRun) {
        let candidate = &mut self.candidates[place];
        self.runs += 1;
        match SeedRun::outcomes(std::slice::from_ref(run)).expect("the round is done").map(|runs| runs[0]) {
            Ok(RunFigures { figures, verdicts, was_cut_short }) => {
                candidate.verdicts.push(verdicts.clone());
                candidate.figures.push(self.objective.figure().and_then(|key| figures.get(&key)));
                self.cut_short += usize::from(*was_cut_short);
            }
            Err(problems) => candidate.refused = Some(problems),
        }
    }

    fn solution(&self) -> Solution {
        let (best, untried) = (self.best(), self.open().len());
        let cut_short = Caveat::CutShort { cut: self.cut_short, of: self.runs, until: self.effort.until };
        let lacks_figure = best.is_none() && self.candidates.iter().any(|candidate| self.holds(candidate));
        let caveats =
            self.warnings.iter().cloned().map(Caveat::Warning).chain((self.cut_short > 0).then_some(cut_short));
        Solution {
            found: best.is_some(),
            answer: best.map(|place| self.candidates[place].trial()).unwrap_or_default(),
            nearest_failing: best
                .map_or_else(|| self.closest_miss(), |best| self.failing_beside(best))
                .map(Candidate::trial),
            failing_beyond: best.and_then(|best| self.failing_beyond(best)).map(Candidate::trial),
            exhaustive: untried == 0,
            untried,
            combinations: self.candidates.len(),
            runs: self.runs,
            seeds: self.effort.seeds.max(1),
            caveats: caveats.chain(lacks_figure.then_some(Caveat::NoSuchFigure)).collect(),
            objective: self.objective.clone(),
            paths: self.grid.axes.iter().map(|axis| axis.path.clone()).collect(),
        }
    }

    /// One that would have been a better answer goes before one that would not.
    fn failing_beside(&self, best: usize) -> Option<&Candidate> {
        let answer = self.grid.places(self.candidates[best].number);
        let failed = self.candidates.iter().enumerate().filter(|(_, candidate)| candidate.has_failed());
        let remoteness = |(place, it): &(usize, &Candidate)| {
            (*place > best && self.objective.figure().is_none(), distance(&self.grid.places(it.number), &answer))
        };
        failed.min_by_key(remoteness).map(|(_, candidate)| candidate)
    }

    /// One that differs from the answer only in the path that the objective is about.
    fn failing_beyond(&self, best: usize) -> Option<&Candidate> {
        let (Objective::Smallest(axis) | Objective::Largest(axis)) = self.objective else { return None };
        let answer = self.grid.places(self.candidates[best].number);
        self.candidates[best..].iter().filter(|candidate| candidate.has_failed()).find(|candidate| {
            let places = self.grid.places(candidate.number);
            distance(&places, &answer) == places[axis].abs_diff(answer[axis])
        })
    }

    fn closest_miss(&self) -> Option<&Candidate> {
        self.candidates.iter().filter(|candidate| candidate.has_failed()).min_by_key(|candidate| {
            let missed: Vec<_> = candidate.trial().tallies.into_iter().filter(|tally| !tally.is_met()).collect();
            let lateness = missed.iter().map(|tally| tally.verdict.lateness()).fold(0, u64::saturating_add);
            (candidate.refused.is_some(), missed.len(), lateness)
        })
    }
}

impl SeedRuns for Solver {
    fn seed_runs(&mut self) -> impl Iterator<Item = &mut SeedRun> {
        self.round.iter_mut().map(|(_, run)| run)
    }
}

/// Numbers go upwards, however they were listed. Words keep their order.
fn put_in_order(Axis { path, values }: &mut Axis) {
    if values.iter().all(|value| magnitude(path, value).is_some()) {
        values
            .sort_by(|one, other| magnitude(path, one).partial_cmp(&magnitude(path, other)).expect("no value is NaN"));
    }
    values.dedup();
}

/// In steps along the axes.
fn distance(places: &[usize], others: &[usize]) -> usize {
    places.iter().zip(others).map(|(place, other)| place.abs_diff(*other)).sum()
}

/// The numbers of the combinations by the objective, and then by how little they change.
fn most_wanted_first(grid: &Grid, objective: &Objective) -> impl Iterator<Item = usize> + use<> {
    let plan = Plan::new(grid.scenario.clone()).ok();
    let own_place = |Axis { path, values }: &Axis| {
        let own = plan.as_ref()?.value_at(path).ok()??;
        let is_not_below =
            |value: &String| magnitude(path, value).zip(magnitude(path, &own)).is_some_and(|(it, own)| it >= own);
        let place = values.iter().position(|value| is_same_value(path, value, &own) || is_not_below(value));
        place.or(magnitude(path, &own).map(|_| values.len() - 1))
    };
    let own: Vec<_> = grid.axes.iter().map(|axis| own_place(axis).unwrap_or(0)).collect();
    let mut numbers: Vec<_> = (0..grid.size()).collect();
    numbers.sort_by_cached_key(|&number| {
        let places = grid.places(number);
        let rank = match *objective {
            Objective::Smallest(axis) => places[axis],
            Objective::Largest(axis) => grid.axes[axis].values.len() - places[axis],
            _ => 0,
        };
        (rank, distance(&places, &own))
    });
    numbers.into_iter()
}
