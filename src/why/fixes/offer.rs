//! The changes that have helped, and which of them are offered.

use std::cmp::Reverse;

use super::change::{ScenarioChange, Target};
use super::rerun::{JobProgress, NOISE};
use super::{Cost, Outcome, Step};
use crate::model::{Millis, Text};
use crate::scenario::Overrides;

/// How many settings are offered at most, and how many other changes.
const MAX_OFFERED: usize = 3;
/// How many fixes are offered that only help, while there is none that ends the wait.
const MAX_PARTIAL: usize = 2;

/// A change to the set-up that a rerun has shown to help.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub steps: Vec<Step>,
    pub outcome: Outcome,
    pub cost: Cost,
    /// Whether the wait is over by the moment that was asked about. If not, the wait is shorter or fewer tasks wait.
    pub is_complete: bool,
    pub change: ScenarioChange,
    pub(super) job_progress: JobProgress,
    /// Whether a stronger change has nothing to add: nothing of the job waits, or what was too large runs to the end.
    pub(super) is_served: bool,
    /// Whether the gain shows only after the moment.
    pub(super) is_late: bool,
    pub(super) reached: Option<Millis>,
}

impl Fix {
    /// The keys, if the fix is a change to the configuration.
    pub fn set(&self) -> Option<&Overrides> {
        self.change.set()
    }

    /// Lower is less to ask of an operator: a repair, a setting, a change to the application, more machines.
    fn effort(&self) -> u8 {
        let effort = |target: &Target| match target {
            Target::Health => 0,
            Target::Key(_) | Target::Administration => 1,
            Target::Queue
            | Target::Size(_)
            | Target::Locality
            | Target::Executors
            | Target::SlowStart
            | Target::Lifetime => 2,
            Target::Nodes => 3,
        };
        self.change.targets().iter().map(effort).max().unwrap_or(0)
    }

    /// Lower is better. Of the fixes that end the wait the least is best, and of the others the furthest.
    fn order(&self) -> impl Ord + use<> {
        let job_progress = (!self.is_complete).then_some(Reverse(self.job_progress));
        (!self.is_complete, self.is_late, job_progress, self.effort(), !self.is_served, self.change.targets().len())
    }

    pub(super) fn beats(&self, other: &Self) -> bool {
        let is_sooner = self.reached.is_some_and(|own| other.reached.is_none_or(|other| own + NOISE < other));
        // Of two fixes that both end the wait, the stronger is worth its price only if it leaves nothing waiting.
        if self.is_complete && other.is_complete {
            return self.is_served && !other.is_served;
        }
        (self.is_complete, self.job_progress, is_sooner) > (other.is_complete, other.job_progress, false)
    }
}

/// Of each kind of fix, settings and others, the best sort that there is: complete, partial or late. The best
/// comes first.
pub(super) fn choose(found: &[Fix]) -> Vec<Fix> {
    let rank = |fix: &Fix| (fix.is_complete, !fix.is_late);
    let has_less = |fix: &Fix, other: &Fix| {
        let (own, other) = (fix.change.targets(), other.change.targets());
        other.len() < own.len() && other.iter().all(|target| own.contains(target))
    };
    let mut offered: Vec<Fix> = Vec::new();
    for is_setting in [true, false] {
        let rivals = found.iter().filter(|fix| !is_setting || fix.set().is_some());
        let best = rivals.map(rank).max().unwrap_or_default();
        let mut own: Vec<_> =
            found.iter().filter(|fix| fix.set().is_some() == is_setting && rank(fix) == best).collect();
        own.retain(|fix| !found.iter().any(|other| has_less(fix, other) && !fix.beats(other)));
        own.sort_by_key(|fix| fix.order());
        offered.extend(own.into_iter().take(if best.0 { MAX_OFFERED } else { MAX_PARTIAL }).cloned());
    }
    // A setting of another kind that gets the master started, or some tasks, may be all that an operator can have.
    let is_unlike = |fix: &&Fix| {
        fix.set().is_some_and(|own| {
            offered.iter().filter_map(Fix::set).all(|keys| keys.keys().all(|key| !own.contains_key(key)))
        })
    };
    // So may a change to the application, where all that is offered takes more machines.
    let is_cheaper = |fix: &&Fix| offered.iter().all(|other| other.effort() > fix.effort());
    let partial = found
        .iter()
        .filter(|fix| rank(fix) == (false, true))
        .filter(|fix| is_unlike(fix) || is_cheaper(fix))
        .max_by_key(|fix| fix.job_progress)
        .cloned();
    offered.extend(partial);
    offered.sort_by_key(Fix::order);
    offered
}

/// How a search has ended that found no setting.
#[derive(Clone, Debug, PartialEq)]
pub enum Conclusion {
    /// The wait ends by itself within the instant that was asked about.
    EndsAtOnce,
    NoSettingHelps {
        tried: Tried,
        /// How many settings take the job further, but leave it to fail or to wait for ever.
        stranding_settings: usize,
        /// When the wait ends without any change.
        ends_at: Option<Millis>,
        /// Whether changes of other kinds were tried too, all in vain.
        others_failed: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tried {
    Settings(usize),
    /// The settings were chosen for this other job, which waits for the same cause.
    ForLeader(Text),
}
