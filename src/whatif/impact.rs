//! Who gains and who loses by a change, worst first.

use super::figures::Figures;
use super::{Measure, Milestone, RunFigures, Scope, Spread};

/// With more applications than this, queues are judged in their place.
const FEW_APPS: usize = 20;
/// Where heartbeats fall moves a time by so many milliseconds, so a smaller change is none.
const LEAST_CHANGE: f64 = 2000.0;
/// Nor is one below this part of the time that the application has taken.
const LEAST_PART: f64 = 0.02;

#[derive(Clone, Debug, PartialEq)]
pub struct Impact {
    pub scope: Scope,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// So many more applications never start, or do not succeed. A negative number is a gain.
    Missing { milestone: Milestone, more: f64 },
    /// By milliseconds; for a queue, its applications on average. A negative number is a gain.
    Later { milestone: Milestone, by: f64 },
}

impl Impact {
    /// The runs are by seed. A change counts only if every seed moves the same way.
    pub fn all(before: &[&RunFigures], after: &[&RunFigures]) -> Vec<Self> {
        let keys = Figures::keys_of(before.iter().chain(after).map(|run| &run.figures));
        let mut scopes: Vec<_> = keys.into_iter().filter(|key| key.1 == Measure::Wait).map(|key| &key.0).collect();
        let is_app = |scope: &Scope| matches!(scope, Scope::App(_));
        let has_few_apps = scopes.iter().filter(|scope| is_app(scope)).count() <= FEW_APPS;
        scopes.retain(|scope| **scope != Scope::Cluster && is_app(scope) == has_few_apps);
        let pairs: Vec<_> = before.iter().zip(after).map(|(before, after)| [&before.figures, &after.figures]).collect();
        let impact = |scope: &Scope| Some(Self { scope: scope.clone(), change: Change::of(scope, &pairs)? });
        let mut impacts: Vec<_> = scopes.into_iter().filter_map(impact).collect();
        impacts.sort_by(|one, other| one.is_gain().cmp(&other.is_gain()).then(other.size().total_cmp(&one.size())));
        impacts
    }

    pub fn is_gain(&self) -> bool {
        matches!(self.change, Change::Missing { more: amount, .. } | Change::Later { by: amount, .. } if amount < 0.0)
    }

    /// Not getting there at all outweighs any delay.
    pub(super) fn size(&self) -> f64 {
        match self.change {
            Change::Missing { more, .. } => more.abs() * 1e18,
            Change::Later { by, .. } => by.abs(),
        }
    }
}

impl Change {
    pub(super) fn of(scope: &Scope, pairs: &[[&Figures; 2]]) -> Option<Self> {
        // The mean of what `figure` changes by, if all seeds agree on the direction.
        let moved = |figure: &dyn Fn(&Figures) -> Option<f64>| {
            let change = Spread::of(pairs.iter().filter_map(|[before, after]| Some(figure(after)? - figure(before)?)))?;
            (change.min > 0.0 || change.max < 0.0).then_some(change.mean)
        };
        let taken: f64 =
            [Measure::Wait, Measure::RunTime].iter().filter_map(|&it| pairs[0][0].get(&(scope.clone(), it))).sum();
        let missing =
            |milestone| Some(Self::Missing { milestone, more: moved(&|run| missing(run, scope, milestone))? });
        let later = |milestone| {
            let by = moved(&|run| time(run, scope, milestone))?;
            (by.abs() >= LEAST_CHANGE.max(LEAST_PART * taken)).then_some(Self::Later { milestone, by })
        };
        let [start, end] = [Milestone::Start, Milestone::End];
        missing(start).or_else(|| missing(end)).or_else(|| later(end)).or_else(|| later(start))
    }
}

/// How many of the scope's applications never reached the milestone.
fn missing(run: &Figures, scope: &Scope, milestone: Milestone) -> Option<f64> {
    let get = |measure| run.get(&(scope.clone(), measure));
    match (scope, milestone) {
        (Scope::App(_), Milestone::Start) => Some(get(Measure::Wait).map_or(1.0, |_| 0.0)),
        (Scope::App(_), Milestone::End) => Some(get(Measure::End).map_or(1.0, |_| 0.0)),
        (_, Milestone::Start) => get(Measure::NotStarted),
        (_, Milestone::End) => get(Measure::NotSucceeded),
    }
}

/// An application's end counts from the start of the run, so that a delay upstream in a pipeline shows downstream.
fn time(run: &Figures, scope: &Scope, milestone: Milestone) -> Option<f64> {
    let get = |measure| run.get(&(scope.clone(), measure));
    match (scope, milestone) {
        (_, Milestone::Start) => get(Measure::Wait),
        (Scope::App(_), Milestone::End) => get(Measure::End),
        (_, Milestone::End) => Some(get(Measure::Wait)? + get(Measure::RunTime)?),
    }
}
