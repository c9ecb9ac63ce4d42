//! What would happen if: runs that are measured, compared, swept, solved, checked against expectations and exported.
//!
//! Whatever takes long is a plain value that works for as long as its caller has time, and can then go on.

mod comparison;
pub mod differences;
mod divergence;
mod expect;
pub mod export;
mod figures;
mod impact;
mod queue_verdict;
mod release_difference;
mod run;
mod solve;
mod sweep;
#[cfg(test)]
mod tests;
mod variant;

pub use comparison::{Alternative, Comparison, ComparisonReport, Contrast, Goal, Row, Significance};
pub use differences::Difference;
pub use divergence::{Divergence, SideOutcome};
pub use expect::{Check, Condition, Milestone, Observed, Tally, Verdict};
pub use figures::{Measure, Scope, Spread};
pub use impact::{Change, Impact};
pub use queue_verdict::QueueVerdict;
pub use run::{MeasuredRun, RunFigures, SeedRun, Venue};
pub use solve::{Objective, Solution, SolveProblem, Solver, Trial};
pub use sweep::{Shortfall, Sweep, SweepReport, SweepRow};
pub use variant::Axis;

use crate::config::Problem;
use crate::model::Millis;
use crate::scenario::Rebalance;

/// What a reader of the figures should know.
#[derive(Clone, Debug, PartialEq)]
pub enum Caveat {
    /// So many runs had not ended by `until`.
    CutShort { cut: usize, of: usize, until: Millis },
    /// Only so many applications and queues have figures of their own.
    Abridged { listed: usize },
    /// A warning about a key that differs between the runs.
    Warning(Problem),
    /// A sweep has changed a sibling's capacity along with its key.
    Rebalanced(Rebalance),
    /// Every value of a sweep gives the same figures.
    NoDifference,
    /// The runs that meet the expectations lack the figure that was to be made smallest or largest.
    NoSuchFigure,
}

/// How often and how far each scenario is run.
#[derive(Clone, Copy, Debug)]
pub struct RunLimits {
    /// So many, counting up from the scenario's own. At least one is run.
    pub seeds: u32,
    pub until: Millis,
}

/// A piece of work that depends on no other, so that the command line can give each to a thread.
pub trait Task: Send {
    /// Works while `has_time` says so, and a little in any case; returns whether the task is done.
    fn resume(&mut self, has_time: &dyn Fn() -> bool) -> bool;

    /// From 0 to 1. This is a guess, since nobody knows how long a run is before it has ended.
    fn progress(&self) -> f32;
}

/// A comparison, a sweep or a round of the solver, whose runs a caller may have made elsewhere.
pub trait SeedRuns {
    /// Always in the same order. A sweep plans each value only when the iterator gets to it.
    fn seed_runs(&mut self) -> impl Iterator<Item = &mut SeedRun>;
}

/// Works through tasks in order; returns whether all are done.
fn work_through(tasks: Vec<&mut dyn Task>, has_time: &dyn Fn() -> bool) -> bool {
    let mut open = tasks.into_iter().filter(|task| task.progress() < 1.0).peekable();
    while let Some(task) = open.next() {
        if !task.resume(has_time) || (open.peek().is_some() && !has_time()) {
            return false;
        }
    }
    true
}

fn mean_progress(parts: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = parts.fold((0.0, 0.0), |(sum, count), part| (sum + f64::from(part), count + 1.0));
    if count == 0.0 { 1.0 } else { (sum / count) as f32 }
}
