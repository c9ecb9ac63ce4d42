//! How each queue fares under a change, as a move to another scheduler needs to know.

use rustc_hash::FxHashMap;

use super::figures::Figures;
use super::impact::Change;
use super::{Impact, Measure, RunFigures, Scope};
use crate::model::{Millis, Text};
use crate::sim::{AppRecord, Metrics};

#[derive(Clone, Debug, PartialEq)]
pub struct QueueVerdict {
    pub queue: Text,
    /// `None` if the queue neither gains nor loses.
    pub impact: Option<Impact>,
    /// If it loses, the application that is set back most under the first seed.
    pub worst_app: Option<Text>,
}

impl QueueVerdict {
    /// For each queue that has had an application, worst first. The runs are by seed, and the metrics of the first.
    pub fn all(before: &[&RunFigures], after: &[&RunFigures], [old, new]: [&Metrics; 2]) -> Vec<Self> {
        let keys = Figures::keys_of(before.iter().chain(after).map(|run| &run.figures));
        let pairs: Vec<_> = before.iter().zip(after).map(|(before, after)| [&before.figures, &after.figures]).collect();
        let outcomes: FxHashMap<_, _> = new.apps().iter().map(|app| (&app.name, app)).collect();
        let mut apps_by_queue = FxHashMap::<&Text, Vec<&AppRecord>>::default();
        old.apps().iter().for_each(|app| apps_by_queue.entry(&app.queue).or_default().push(app));
        let verdict = |(scope, measure): &(Scope, Measure)| {
            let (Scope::Queue(queue), Measure::Wait) = (scope, measure) else { return None };
            let apps = apps_by_queue.get(queue)?;
            let impact = Change::of(scope, &pairs).map(|change| Impact { scope: scope.clone(), change });
            let setback = |app: &&&AppRecord| outcomes.get(&app.name).map(|later| setback(app, later));
            let worst = apps.iter().max_by_key(setback).filter(|_| impact.as_ref().is_some_and(|it| !it.is_gain()));
            Some(Self { queue: queue.clone(), impact, worst_app: worst.map(|app| app.name.clone()) })
        };
        let mut verdicts: Vec<_> = keys.into_iter().filter_map(verdict).collect();
        verdicts.sort_by(|one, other| other.loss().total_cmp(&one.loss()));
        verdicts
    }

    /// Negative for a gain.
    pub fn loss(&self) -> f64 {
        self.impact.as_ref().map_or(0.0, |impact| if impact.is_gain() { -impact.size() } else { impact.size() })
    }
}

/// By how much later it succeeds, and then by how much later it starts.
fn setback(before: &AppRecord, after: &AppRecord) -> (Millis, Millis) {
    let success = |app: &AppRecord| app.ended.filter(|_| app.status == "SUCCEEDED").unwrap_or(Millis::MAX);
    let start = |app: &AppRecord| app.started.unwrap_or(Millis::MAX);
    (success(after).saturating_sub(success(before)), start(after).saturating_sub(start(before)))
}
