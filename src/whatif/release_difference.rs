//! Which of the differences between two releases makes two runs part.
//!
//! The older release is given more and more of the changes that it lacks, by bisection. The answer is the change with
//! which it first decides as the newer release does, up to the instant at which the runs part.

use std::sync::Arc;

use super::divergence::DecisionLog;
use super::{MeasuredRun, Task};
use crate::config::Change;
use crate::model::Millis;
use crate::scenario::{Plan, Scenario};

#[derive(Clone, Debug)]
pub(super) struct ReleaseSearch {
    older: Arc<Plan>,
    missing: Vec<Change>,
    newer: DecisionLog,
    instant: Millis,
    /// With so many of the missing changes, the runs are known to part.
    too_few: usize,
    /// With so many they are known to agree. This is one more than there are until a run has agreed.
    enough: usize,
    probe: Option<Box<MeasuredRun>>,
}

impl ReleaseSearch {
    /// `None` if both runs are of one release, or never part.
    pub fn new(sides: [(&Arc<Plan>, &DecisionLog); 2]) -> Option<Self> {
        let instant = sides[0].1.diverges_from(sides[1].1)?;
        [[0, 1], [1, 0]].into_iter().find_map(|[older, newer]| {
            let ((older, _), (newer, decisions)) = (sides[older], sides[newer]);
            let missing = older.settings.hadoop.missing_from(newer.settings.hadoop);
            let enough = missing.len() + 1;
            (!missing.is_empty()).then(|| Self {
                older: older.clone(),
                missing,
                newer: decisions.clone(),
                instant,
                too_few: 0,
                enough,
                probe: None,
            })
        })
    }

    /// The inner `None` says that the runs part for another reason than their releases.
    pub fn found(&self) -> Option<Option<Change>> {
        (self.too_few + 1 == self.enough).then(|| self.missing.get(self.too_few).copied())
    }

    /// `None` if Hadoop would not start with just these changes.
    fn probe_with(&self, count: usize) -> Option<Box<MeasuredRun>> {
        let scenario = Scenario { backports: self.missing[..count].to_vec(), ..self.older.scenario.clone() };
        let plan = Plan::with_extensions(scenario, self.older.extensions.clone()).ok()?;
        Some(Box::new(MeasuredRun::with_decisions(Arc::new(plan), self.instant)))
    }
}

impl Task for ReleaseSearch {
    fn resume(&mut self, has_time: &dyn Fn() -> bool) -> bool {
        while self.found().is_none() {
            let count = self.too_few.midpoint(self.enough);
            self.probe = self.probe.take().or_else(|| self.probe_with(count));
            if self.probe.as_mut().is_some_and(|probe| !probe.advance(has_time)) {
                return false;
            }
            let agrees = |own: DecisionLog| own.diverges_from(&self.newer).is_none_or(|time| time > self.instant);
            if self.probe.take().and_then(|probe| probe.decisions).is_some_and(agrees) {
                self.enough = count;
            } else {
                self.too_few = count;
            }
            if !has_time() {
                break;
            }
        }
        self.found().is_some()
    }

    fn progress(&self) -> f32 {
        1.0 / (self.enough - self.too_few) as f32
    }
}
