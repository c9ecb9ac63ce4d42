//! One configuration key over several values.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::comparison::caveats;
use super::figures::{Figures, Key};
use super::run::{Outcome, SeedRun};
use super::{Caveat, Contrast, Measure, RunLimits, Scope, SeedRuns, Significance, Spread, Task};
use crate::config::{CAPACITY, Origin, Problem, Problems};
use crate::scenario::{Configuration, Overrides, Plan, QueueEdit, Scalar, Scenario};

const MAX_VALUES: usize = 100;
/// Into how many steps a range is cut unless it names its own.
const STEPS: f64 = 4.0;

#[derive(Clone, Debug)]
pub struct Sweep {
    key: String,
    effort: RunLimits,
    variants: Vec<Variant>,
}

/// One value. The value is planned only when its turn comes, since that takes a while for a large scenario.
#[derive(Clone, Debug)]
struct Variant {
    value: String,
    scenario: Arc<Scenario>,
    keys: Overrides,
    effort: RunLimits,
    notes: Vec<Caveat>,
    /// All that the plan has, about any key.
    warnings: Vec<Problem>,
    seed_runs: Option<Result<Vec<SeedRun>, Problems>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SweepReport {
    pub key: String,
    pub seeds: u32,
    pub rows: Vec<SweepRow>,
    pub caveats: Vec<Caveat>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SweepRow {
    pub value: String,
    /// Why the value could not be run; there are no figures then.
    #[serde(serialize_with = "as_one_text")]
    pub refused: Option<Problems>,
    /// Other keys that changed with the value, and warnings about the key.
    pub notes: Vec<Caveat>,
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

impl Sweep {
    /// Reads `a,b,c`, or `a;b;c` where values have commas, or a range: `0.1..0.5`, `10%..50%:5%`.
    pub fn parse_values(text: &str) -> Result<Vec<String>, ValuesProblem> {
        let values = match text.split_once("..") {
            Some((from, rest)) if !text.contains([',', ';']) => range(from, rest)?,
            _ => text.split_terminator(if text.contains(';') { ';' } else { ',' }).map(|it| it.trim().into()).collect(),
        };
        match values.len() {
            0 => Err(ValuesProblem::Empty),
            1..=MAX_VALUES => Ok(values),
            _ => Err(ValuesProblem::TooMany { limit: MAX_VALUES }),
        }
    }

    /// A queue's percentage takes from its siblings in proportion, since Hadoop wants them to add up to 100.
    pub fn new(scenario: Scenario, key: &str, values: Vec<String>, effort: RunLimits) -> Result<Self, Problems> {
        let (configuration, scenario) = (Configuration::of(&scenario)?, Arc::new(scenario));
        let queue = key.strip_prefix(CAPACITY).and_then(|rest| rest.strip_suffix(".capacity"));
        let queue = queue.filter(|path| configuration.get(key).is_some() && !path.contains(".accessible-node-labels."));
        let variant = |value: String| {
            let mut edit = QueueEdit::new(&configuration, false, queue.unwrap_or_default());
            if queue.is_some() {
                edit.rebalance(&value, &[]);
            }
            edit.keys.insert(key.into(), Scalar(value.clone()));
            Variant {
                value,
                scenario: scenario.clone(),
                keys: edit.keys,
                effort,
                notes: edit.rebalanced.into_iter().map(Caveat::Rebalanced).collect(),
                warnings: Vec::new(),
                seed_runs: None,
            }
        };
        Ok(Self { key: key.into(), effort, variants: values.into_iter().map(variant).collect() })
    }

    /// Plans every value at once.
    pub fn tasks(&mut self) -> Vec<&mut dyn Task> {
        self.seed_runs().map(|run| run as &mut dyn Task).collect()
    }

    /// The warnings of all the values that have been planned, each once.
    pub fn warnings(&self) -> Vec<Problem> {
        distinct(self.variants.iter().flat_map(|variant| &variant.warnings))
    }

    pub fn progress(&self) -> f32 {
        super::mean_progress(self.variants.iter().map(Variant::progress))
    }

    /// `None` until the sweep is done. The report is worked out anew on each call.
    pub fn result(&self) -> Option<SweepReport> {
        let outcomes: Vec<_> = self.variants.iter().map(Variant::outcomes).collect::<Option<_>>()?;
        let runs: Vec<_> = outcomes.iter().flatten().collect();
        let all: Vec<_> = runs.iter().copied().flatten().copied().collect();
        let keys = Figures::keys_of(all.iter().map(|run| &run.figures));
        let mut caveats = caveats(&all, self.effort);
        let is_same =
            |other: &&Vec<_>| keys.iter().all(|key| Contrast::of(key, runs[0], other).finding == Significance::Same);
        if runs.len() > 1 && runs[1..].iter().all(is_same) {
            // Equal figures say nothing about a key that the runs do not heed.
            let warnings = distinct(self.variants.iter().flat_map(Variant::own_warnings));
            let conclusion = warnings.is_empty().then_some(Caveat::NoDifference);
            caveats.extend(warnings.into_iter().map(Caveat::Warning).chain(conclusion));
        }
        let rows = self.variants.iter().zip(&outcomes).map(|(variant, outcome)| SweepRow {
            value: variant.value.clone(),
            refused: outcome.as_ref().err().cloned(),
            notes: variant.notes.iter().cloned().chain(variant.own_warnings().cloned().map(Caveat::Warning)).collect(),
            figures: outcome.iter().flat_map(|runs| keys.iter().filter_map(|key| figure(key, runs))).collect(),
        });
        Some(SweepReport { key: self.key.clone(), seeds: self.effort.seeds.max(1), rows: rows.collect(), caveats })
    }
}

impl SeedRuns for Sweep {
    fn seed_runs(&mut self) -> impl Iterator<Item = &mut SeedRun> {
        self.variants.iter_mut().flat_map(Variant::seed_runs)
    }
}

fn distinct<'a>(problems: impl Iterator<Item = &'a Problem>) -> Vec<Problem> {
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

fn as_one_text<S: Serializer>(problems: &Option<Problems>, serializer: S) -> Result<S::Ok, S::Error> {
    problems.as_ref().map(Problems::to_string).serialize(serializer)
}

fn figure(key: &Key, runs: &[&Outcome]) -> Option<Figure> {
    let spread = Spread::of(runs.iter().filter_map(|run| run.figures.get(key)))?;
    Some(Figure { scope: key.0.clone(), measure: key.1, spread })
}

impl Variant {
    fn seed_runs(&mut self) -> impl Iterator<Item = &mut SeedRun> {
        let repeats = self.seed_runs.get_or_insert_with(|| {
            let mut scenario = Scenario::clone(&self.scenario);
            scenario.override_keys_from(self.keys.clone(), &Origin::default());
            let plan = Arc::new(Plan::new(scenario)?);
            self.warnings.clone_from(&plan.settings.warnings);
            Ok(SeedRun::all(&plan, self.effort, false))
        });
        repeats.iter_mut().flatten()
    }

    fn own_warnings(&self) -> impl Iterator<Item = &Problem> {
        let is_ours = |warning: &&Problem| warning.key.as_ref().is_some_and(|key| self.keys.contains_key(key));
        self.warnings.iter().filter(is_ours)
    }

    fn outcomes(&self) -> Option<Result<Vec<&Outcome>, Problems>> {
        self.seed_runs
            .as_ref()?
            .as_ref()
            .map_or_else(|why| Some(Err(why.clone())), |repeats| SeedRun::outcomes(repeats))
    }

    fn progress(&self) -> f32 {
        self.seed_runs
            .as_ref()
            .map_or(0.0, |repeats| super::mean_progress(repeats.iter().flatten().map(Task::progress)))
    }
}

/// Whole numbers stay whole unless the step says otherwise. Both ends must have the same unit, if any.
fn range(from: &str, rest: &str) -> Result<Vec<String>, ValuesProblem> {
    let unreadable = || ValuesProblem::NotARange { from: from.into(), rest: rest.into() };
    let split = |text: &'_ str| {
        let digits = text.trim().trim_end_matches(|letter: char| !letter.is_ascii_digit());
        let number = digits.parse::<f64>().ok().filter(|number| number.abs() < 1e12).ok_or_else(unreadable)?;
        Ok::<_, ValuesProblem>((number, text.trim()[digits.len()..].to_owned()))
    };
    let is_whole = !from.contains('.') && !rest.contains('.');
    let (to, step) = rest.split_once(':').map_or((rest, None), |(to, step)| (to, Some(step)));
    let ((from, unit), (to, other_unit), step) = (split(from)?, split(to)?, step.map(split).transpose()?);
    if unit != other_unit || step.as_ref().is_some_and(|(_, own)| !own.is_empty() && *own != unit) {
        return Err(ValuesProblem::MixedUnits);
    }
    let is_rounded = is_whole && step.is_none() && to - from > 1.0;
    let step = step.map_or((to - from) / STEPS, |(step, _)| step);
    if from >= to || step <= 0.0 {
        return Err(ValuesProblem::NotUpwards);
    }
    let count = ((to - from) / step + 1e-9) as usize;
    if count >= MAX_VALUES {
        return Err(ValuesProblem::TooMany { limit: MAX_VALUES });
    }
    let written = |index: usize| {
        let number = format!("{:.*}", if is_rounded { 0 } else { 9 }, from + index as f64 * step);
        let number = if is_rounded { &number } else { number.trim_end_matches('0').trim_end_matches('.') };
        format!("{}{unit}", if number == "-0" { "0" } else { number })
    };
    let mut values: Vec<_> = (0..=count).map(written).collect();
    values.dedup();
    Ok(values)
}

/// Applications that a mean leaves out.
#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    NeverStarted,
    DidNotSucceed,
    SomeDidNotSucceed(u64),
    SomeNeverStarted(u64),
}

/// Why a text gives no values to sweep.
#[derive(Clone, Debug, PartialEq)]
pub enum ValuesProblem {
    Empty,
    TooMany { limit: usize },
    NotARange { from: String, rest: String },
    MixedUnits,
    NotUpwards,
}
