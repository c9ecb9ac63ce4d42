//! One path over several values, or two paths over all their combinations.

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::comparison::caveats;
use super::figures::{Figures, Key};
use super::run::SeedRun;
use super::variant::{Grid, Variant};
use super::{
    Axis, Caveat, Condition, Contrast, Measure, RunFigures, RunLimits, Scope, SeedRuns, Significance, Spread, Tally,
    Task,
};
use crate::config::{Origin, Problem, Problems};
use crate::scenario::{Scenario, ValuesProblem};

const MAX_COMBINATIONS: usize = 400;

#[derive(Clone, Debug)]
pub struct Sweep {
    grid: Grid,
    effort: RunLimits,
    /// By combination. Each is planned only when its turn comes, since that takes a while for a large scenario.
    trials: Vec<Option<Result<Trial, Problems>>>,
}

#[derive(Clone, Debug)]
struct Trial {
    variant: Variant,
    seed_runs: Vec<SeedRun>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SweepReport {
    pub key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_key: Option<String>,
    pub seeds: u32,
    /// With two paths, the second changes fastest.
    pub rows: Vec<SweepRow>,
    pub caveats: Vec<Caveat>,
    /// How many rows there are for each value of the first path.
    #[serde(skip)]
    pub columns: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct SweepRow {
    pub value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_value: Option<String>,
    /// Why the value could not be run; there are no figures then.
    #[serde(serialize_with = "as_one_text")]
    pub refused: Option<Problems>,
    /// Other keys that changed with the value, and warnings about the key.
    pub notes: Vec<Caveat>,
    #[serde(rename = "expectations")]
    pub tallies: Vec<Tally>,
    pub figures: Vec<Figure>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    #[serde(flatten)]
    pub scope: Scope,
    pub measure: Measure,
    #[serde(flatten)]
    pub spread: Spread,
}

impl SweepRow {
    pub fn get(&self, scope: &Scope, measure: Measure) -> Option<Spread> {
        self.figures.iter().find(|figure| figure.measure == measure && figure.scope == *scope).map(|it| it.spread)
    }

    /// `None` if it has no goals, or was refused.
    pub fn meets_goals(&self) -> Option<bool> {
        (!self.tallies.is_empty()).then(|| self.tallies.iter().all(Tally::is_met))
    }

    /// Which applications are missing from the means, which a value that starves them would otherwise improve.
    pub fn shortfall(&self, scope: &Scope) -> Option<Shortfall> {
        let most = |measure| self.get(scope, measure).map_or(0, |spread| spread.max as u64);
        if matches!(scope, Scope::App(_)) {
            let runs = self.get(&Scope::Cluster, Measure::Length)?.runs;
            let is_lacking = |measure| self.get(scope, measure).is_none_or(|spread| spread.runs < runs);
            let gaps = [(Measure::Wait, Shortfall::NeverStarted), (Measure::RunTime, Shortfall::DidNotSucceed)];
            return gaps.into_iter().find(|&(measure, _)| is_lacking(measure)).map(|(_, gap)| gap);
        }

        match (most(Measure::NotStarted), most(Measure::NotSucceeded)) {
            (0, 0) => None,
            (0, failed) => Some(Shortfall::SomeDidNotSucceed(failed)),
            (waiting, _) => Some(Shortfall::SomeNeverStarted(waiting)),
        }
    }
}

impl SweepReport {
    /// The one of these measures that the sweep moves most, with the spread of its means over the rows.
    pub fn most_moved(&self, scope: &Scope, measures: &[Measure]) -> Option<(Measure, Spread)> {
        let moved = measures.iter().filter_map(|&it| Some((it, self.means(scope, it).filter(|it| it.min < it.max)?)));
        moved.min_by(|(_, one), (_, other)| (one.min / one.max).total_cmp(&(other.min / other.max)))
    }

    pub fn means(&self, scope: &Scope, measure: Measure) -> Option<Spread> {
        Spread::of(self.rows.iter().filter_map(|row| Some(row.get(scope, measure)?.mean)))
    }

    /// The time that the first goal with a deadline is about.
    pub fn measure_of_goal(&self, scope: &Scope) -> Option<Measure> {
        let mut conditions = self.rows.iter().flat_map(|row| &row.tallies).flat_map(|tally| &tally.verdict.checks);
        let is_app = matches!(scope, Scope::App(_));
        conditions.find_map(|(condition, _)| match condition {
            Condition::StartsWithin(_) if !is_app => Some(Measure::LongestWait),
            Condition::StartsWithin(_) | Condition::MeanWaitWithin(_) => Some(Measure::Wait),
            Condition::EndsBy(_) | Condition::SucceedsBy(_) if is_app => Some(Measure::End),
            Condition::EndsBy(_) | Condition::SucceedsBy(_) if *scope == Scope::Cluster => Some(Measure::Length),
            _ => None,
        })
    }

    /// What a heat map of the scope shows: the time that a goal is about, or else the one that moves most.
    pub fn heat_map(&self, scope: &Scope) -> (Measure, Option<Spread>) {
        let moved = self.most_moved(scope, &[Measure::Wait, Measure::RunTime, Measure::Length]);
        let measure = self.measure_of_goal(scope).or(moved.map(|(measure, _)| measure)).unwrap_or(Measure::RunTime);
        (measure, self.means(scope, measure))
    }
}

impl Sweep {
    pub fn new(scenario: Scenario, axes: Vec<Axis>, effort: RunLimits) -> Result<Self, Problems> {
        if !(1..=2).contains(&axes.len()) {
            return Err(Origin::default().problem(ValuesProblem::NotOneOrTwoPaths).into());
        }
        let grid = Grid::new(scenario, axes, MAX_COMBINATIONS)?;
        Ok(Self { trials: vec![None; grid.size()], grid, effort })
    }

    /// Plans every value at once.
    pub fn tasks(&mut self) -> Vec<&mut dyn Task> {
        self.seed_runs().map(|run| run as &mut dyn Task).collect()
    }

    fn variants(&self) -> impl Iterator<Item = &Variant> {
        self.trials.iter().flatten().flatten().map(|trial| &trial.variant)
    }

    /// The warnings of all the values that have been planned, each once.
    pub fn warnings(&self) -> Vec<Problem> {
        distinct(self.variants().flat_map(|variant| &variant.plan.settings.warnings))
    }

    pub fn progress(&self) -> f32 {
        super::mean_progress(self.trials.iter().map(|trial| match trial {
            None => 0.0,
            Some(trial) => super::mean_progress(trial.iter().flat_map(|it| &it.seed_runs).map(Task::progress)),
        }))
    }

    /// `None` until the sweep is done. The report is worked out anew on each call.
    pub fn result(&self) -> Option<SweepReport> {
        let outcomes = self.trials.iter().map(|trial| match trial.as_ref()? {
            Ok(trial) => SeedRun::outcomes(&trial.seed_runs),
            Err(why) => Some(Err(why.clone())),
        });
        let outcomes: Vec<_> = outcomes.collect::<Option<_>>()?;
        let runs: Vec<_> = outcomes.iter().flatten().collect();
        let all: Vec<_> = runs.iter().copied().flatten().copied().collect();
        let keys = Figures::keys_of(all.iter().map(|run| &run.figures));
        let mut caveats = caveats(&all, self.effort);
        let is_same =
            |other: &&Vec<_>| keys.iter().all(|key| Contrast::of(key, runs[0], other).finding == Significance::Same);
        if runs.len() > 1 && runs[1..].iter().all(is_same) {
            // Equal figures say nothing about a key that the runs do not heed.
            let warnings = distinct(self.variants().flat_map(Variant::own_warnings));
            let conclusion = warnings.is_empty().then_some(Caveat::NoDifference);
            caveats.extend(warnings.into_iter().map(Caveat::Warning).chain(conclusion));
        }
        let axes = &self.grid.axes;
        Some(SweepReport {
            key: axes[0].path.clone(),
            second_key: axes.get(1).map(|axis| axis.path.clone()),
            seeds: self.effort.seeds.max(1),
            rows: outcomes.iter().enumerate().map(|(number, outcome)| self.row(number, outcome, &keys)).collect(),
            caveats,
            columns: axes.get(1).map_or(1, |axis| axis.values.len()),
        })
    }

    fn row(&self, number: usize, outcome: &Result<Vec<&RunFigures>, Problems>, keys: &[&Key]) -> SweepRow {
        let mut values = self.grid.values(number).into_values().map(|value| value.0);
        let notes = self.trials[number].iter().flatten().flat_map(|Trial { variant, .. }| {
            variant.notes.iter().cloned().chain(variant.own_warnings().cloned().map(Caveat::Warning))
        });
        SweepRow {
            value: values.next().unwrap_or_default(),
            second_value: values.next(),
            refused: outcome.as_ref().err().cloned(),
            notes: notes.collect(),
            tallies: outcome.iter().flat_map(|runs| RunFigures::tallies(runs)).collect(),
            figures: outcome.iter().flat_map(|runs| keys.iter().filter_map(|key| figure(key, runs))).collect(),
        }
    }
}

impl SeedRuns for Sweep {
    fn seed_runs(&mut self) -> impl Iterator<Item = &mut SeedRun> {
        let Self { grid, effort, trials } = self;
        trials.iter_mut().enumerate().flat_map(|(number, trial)| {
            let begin = |variant: Variant| Trial { seed_runs: SeedRun::all(&variant.plan, *effort, false), variant };
            trial.get_or_insert_with(|| grid.variant(number).map(begin)).iter_mut().flat_map(|it| &mut it.seed_runs)
        })
    }
}

pub(super) fn distinct<'a>(problems: impl Iterator<Item = &'a Problem>) -> Vec<Problem> {
    let mut by_key = FxHashMap::<_, Vec<_>>::default();
    let is_new = |problem: &&'a Problem| {
        let seen = by_key.entry(&problem.key).or_default();
        let is_new = !seen.contains(problem);
        if is_new {
            seen.push(*problem);
        }
        is_new
    };
    problems.filter(is_new).cloned().collect()
}

pub(super) fn as_one_text<S: Serializer>(problems: &Option<Problems>, serializer: S) -> Result<S::Ok, S::Error> {
    problems.as_ref().map(Problems::to_string).serialize(serializer)
}

fn figure(key: &Key, runs: &[&RunFigures]) -> Option<Figure> {
    let spread = Spread::of(runs.iter().filter_map(|run| run.figures.get(key)))?;
    Some(Figure { scope: key.0.clone(), measure: key.1, spread })
}

/// Applications that a mean leaves out.
#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    NeverStarted,
    DidNotSucceed,
    SomeDidNotSucceed(u64),
    SomeNeverStarted(u64),
}
