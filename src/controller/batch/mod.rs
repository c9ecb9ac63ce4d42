//! Runs that nobody watches as they go, for the command and the Rust API: a plan goes in, and a report comes out.

mod explanation;
mod lesson;
mod migration;
mod resource_manager;
mod run;
mod steps;

pub use explanation::{AppExplanation, Explanation, MAX_SEARCHES, NotThere, Report, Why};
pub use lesson::lesson_runs;
pub use migration::{QueueMigration, migration};
pub use resource_manager::{BareResourceManager, ParsedCall, TracedResourceManager};
pub use run::{Event, Listener, Run, RunReport, WaitReason};

// Comparisons, sweeps and the solver are plain values already, and so is all that reports are made of.
pub use crate::sim::{AppSummary, Metrics, Stop, Summary};
pub use crate::whatif::{
    Alternative, Axis, Comparison, ComparisonReport, Measure, Objective, Row, RunLimits, Scope, Significance, Solution,
    Solver, Spread, Sweep, SweepReport, SweepRow, Tally, Task, export,
};
pub use crate::why::Setting;
