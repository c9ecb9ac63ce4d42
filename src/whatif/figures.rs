//! A run boiled down to numbers, and those numbers over several seeds.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use serde_with::DeserializeFromStr;
use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::config::rooted_path;
use crate::model::Text;
use crate::sim::{AppRecord, Metrics, Work};

/// So many applications, and so many queues, have figures of their own. The totals count them all.
pub(super) const MAX_LISTED: usize = 1000;

/// What a figure is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "scope", content = "name", rename_all = "kebab-case")]
pub enum Scope {
    Cluster,
    Queue(Text),
    App(Text),
}

impl Scope {
    pub fn kind(&self) -> &'static str {
        ["cluster", "queue", "app"][self.rank()]
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Cluster => "cluster",
            Self::Queue(name) | Self::App(name) => name,
        }
    }

    fn rank(&self) -> usize {
        match self {
            Self::Cluster => 0,
            Self::Queue(_) => 1,
            Self::App(_) => 2,
        }
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    EnumString,
    IntoStaticStr,
    VariantNames,
    Serialize,
    DeserializeFromStr,
)]
#[strum(serialize_all = "snake_case")]
#[serde(into = "&str")]
pub enum Measure {
    /// From submission until the master registers; the mean over the applications that started.
    #[strum(serialize = "wait_ms")]
    Wait,
    #[strum(serialize = "longest_wait_ms")]
    LongestWait,
    /// From the master's registration until the end; the mean over the applications that succeeded.
    #[strum(serialize = "run_time_ms")]
    RunTime,
    /// When an application ended, if it succeeded.
    #[strum(serialize = "ended_ms")]
    End,
    NotStarted,
    NotSucceeded,
    /// The fraction of the cluster's memory that containers held, over the whole run.
    MemoryUse,
    VcoreUse,
    Preempted,
    #[strum(serialize = "lost_mb_seconds")]
    LostWork,
    /// When the run stopped.
    #[strum(serialize = "length_ms")]
    Length,
}

/// A figure over the seeds under which it has a value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    pub runs: u32,
}

impl Spread {
    pub fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let empty = (0.0, f64::MAX, f64::MIN, 0);
        let (sum, min, max, runs) =
            values.fold(empty, |(sum, min, max, runs), value| (sum + value, value.min(min), value.max(max), runs + 1));
        (runs > 0).then(|| Self { mean: (sum / f64::from(runs)).clamp(min, max), min, max, runs })
    }

    /// Where a value lies, from 0 at the lowest to 1 at the highest.
    pub fn place_of(self, value: f64) -> f64 {
        if self.min < self.max { (value - self.min) / (self.max - self.min) } else { 0.0 }
    }
}

pub type Key = (Scope, Measure);

/// A wait is `None` if nothing started, and a run time if nothing succeeded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Figures {
    #[serde(with = "indexmap::map::serde_seq")]
    values: IndexMap<Key, Option<f64>, FxBuildHasher>,
    pub is_abridged: bool,
}

impl Figures {
    pub fn of(metrics: &Metrics) -> Self {
        let mut queues = IndexMap::<String, (Vec<&AppRecord>, Work), FxBuildHasher>::default();
        metrics.apps().iter().for_each(|app| queues.entry(rooted_path(&app.queue)).or_default().0.push(app));
        metrics.work_by_queue().for_each(|(path, work)| queues.entry(rooted_path(path)).or_default().1 += work);
        let mut figures = Self { is_abridged: queues.len().max(metrics.apps().len()) > MAX_LISTED, ..Self::default() };
        figures.add_group(&Scope::Cluster, &metrics.apps().iter().collect::<Vec<_>>(), metrics.work(), metrics);
        figures.add(&Scope::Cluster, [(Measure::Length, Some(metrics.now() as f64))]);
        for (path, (apps, work)) in queues.into_iter().take(MAX_LISTED) {
            figures.add_group(&Scope::Queue(path.into()), &apps, work, metrics);
        }
        for app in metrics.apps().iter().take(MAX_LISTED) {
            let (scope, preempted) = (Scope::App(app.name.clone()), Some(app.preempted.into()));
            figures.add(&scope, [(Measure::Wait, wait(app)), (Measure::RunTime, run_time(app))]);
            let end = run_time(app).and(app.ended).map(|ended| ended as f64);
            figures.add(&scope, [(Measure::Preempted, preempted), (Measure::End, end)]);
        }
        figures
    }

    fn add<const N: usize>(&mut self, scope: &Scope, values: [(Measure, Option<f64>); N]) {
        self.values.extend(values.map(|(measure, value)| ((scope.clone(), measure), value)));
    }

    fn add_group(&mut self, scope: &Scope, apps: &[&AppRecord], work: Work, metrics: &Metrics) {
        let [waits, run_times] = [wait, run_time].map(|time| Spread::of(apps.iter().filter_map(|app| time(app))));
        let lacking = |spread: Option<Spread>| Some(apps.len() as f64 - spread.map_or(0.0, |times| times.runs.into()));
        let share = |of: fn(Work) -> f64| (of(metrics.capacity()) > 0.0).then(|| of(work) / of(metrics.capacity()));
        let values = [
            (Measure::Wait, waits.map(|waits| waits.mean)),
            (Measure::LongestWait, waits.map(|waits| waits.max)),
            (Measure::RunTime, run_times.map(|times| times.mean)),
            (Measure::NotStarted, lacking(waits)),
            (Measure::NotSucceeded, lacking(run_times)),
            (Measure::MemoryUse, share(Work::mb_seconds)),
            (Measure::VcoreUse, share(Work::vcore_seconds)),
            (Measure::Preempted, Some(apps.iter().map(|app| u64::from(app.preempted)).sum::<u64>() as f64)),
            (Measure::LostWork, Some(apps.iter().map(|app| app.lost).sum::<Work>().mb_seconds())),
        ];
        self.add(scope, values);
    }

    pub fn get(&self, key: &Key) -> Option<f64> {
        *self.values.get(key)?
    }

    /// What any of the runs has: the cluster's first, then the queues' by path, then the applications'.
    pub fn keys_of<'a>(runs: impl Iterator<Item = &'a Self>) -> Vec<&'a Key> {
        let keys: indexmap::IndexSet<_, FxBuildHasher> = runs.flat_map(|run| run.values.keys()).collect();
        let mut keys: Vec<_> = keys.into_iter().collect();
        keys.sort_by_cached_key(|&(scope, _)| (scope.rank(), matches!(scope, Scope::Queue(_)).then(|| scope.name())));
        keys
    }
}

fn wait(app: &AppRecord) -> Option<f64> {
    Some((app.started? - app.submitted) as f64)
}

fn run_time(app: &AppRecord) -> Option<f64> {
    let time = app.ended?.saturating_sub(app.started?);
    (app.status == "SUCCEEDED").then_some(time as f64)
}
