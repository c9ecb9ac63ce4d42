//! The comparison and the sweep, which are worked out in the background.

use std::rc::Rc;
use std::sync::Arc;

use crate::config::Problems;
use crate::playback::HORIZON;
use crate::scenario::{LostSetting, Plan, without_counterpart};
use crate::whatif::{Comparison, ComparisonReport, RunLimits, Sweep, SweepReport};

pub const EFFORT: RunLimits = RunLimits { seeds: 5, until: HORIZON };

pub type Compared = Result<ComparisonReport, Problems>;

pub enum Work<Task, Report> {
    Running(Box<Task>),
    Done(Rc<Report>),
    Cancelled,
}

#[derive(Default)]
pub struct WhatIf {
    /// Scenario A; the one on screen is B.
    pub baseline: Option<Arc<Plan>>,
    /// With the B that it is about.
    pub comparison: Option<(Arc<Plan>, Work<Comparison, Compared>)>,
    /// The settings of A's that B's scheduler does not read.
    pub without_counterpart: Vec<LostSetting>,
    pub sweep: Option<Work<Sweep, SweepReport>>,
}

impl WhatIf {
    pub fn keep(&mut self, baseline: Option<Arc<Plan>>) {
        *self = Self { baseline, ..Self::default() };
    }

    /// Starts comparing with `present`, unless that has been done.
    pub fn follow(&mut self, present: &Arc<Plan>) {
        let Some(baseline) = self.baseline.as_ref().filter(|baseline| !Arc::ptr_eq(baseline, present)) else {
            return self.comparison = None;
        };
        if !self.comparison.as_ref().is_some_and(|(compared, _)| Arc::ptr_eq(compared, present)) {
            self.without_counterpart = without_counterpart(baseline, present);
            let comparison = Comparison::new(baseline.clone(), vec![present.clone()], EFFORT);
            self.comparison = Some((present.clone(), Work::Running(Box::new(comparison))));
        }
    }

    pub fn is_busy(&self) -> bool {
        matches!(self.sweep, Some(Work::Running(_))) || matches!(self.comparison, Some((_, Work::Running(_))))
    }

    pub fn work(&mut self, has_time: impl Fn() -> bool) {
        if let Some(Work::Running(sweep)) = &mut self.sweep {
            if let Some(report) = sweep.work(has_time).then(|| sweep.result()).flatten() {
                self.sweep = Some(Work::Done(Rc::new(report)));
            }
        } else if let Some((_, work)) = &mut self.comparison
            && let Work::Running(comparison) = work
            && let Some(report) = comparison.work(has_time).then(|| comparison.result()).flatten()
        {
            *work = Work::Done(Rc::new(report));
        }
    }

    /// Ends the sweep, or else stops the comparison.
    pub fn cancel(&mut self) {
        if let (None, Some((_, work))) = (self.sweep.take(), &mut self.comparison) {
            *work = Work::Cancelled;
        }
    }
}
