//! Why something waits, how long it has waited for what, and which changes would end the wait.
//!
//! The reasons are the scheduler's own verdicts (`diagnosis`), with the numbers that explain them (`details`) and the
//! settings behind those numbers (`settings`). Nothing here changes the world that it is asked about.

mod absent_nodes;
mod cause;
mod details;
mod diagnosis;
mod dry_run;
mod fixes;
mod grouping;
mod history;
mod incidents;
mod places;
mod remark;
mod settings;
mod shared_figures;
mod surprises;
#[cfg(test)]
mod tests;

use serde::Serialize;
use strum::IntoStaticStr;

pub use absent_nodes::{Absence, AbsentNodes};
pub use cause::{AmUsage, Cause, Detail, Entitlement, Prospect, RefusalContext};
pub use diagnosis::AmStage;
use diagnosis::{Diagnoser, reason_of};
pub use fixes::{
    Conclusion, Cost, Direction, End, Fix, FixSearch, Gain, Loss, Outcome, Proposal, ScenarioChange, Setback, Tried,
};
pub use grouping::CauseKey;
pub use history::{Waits, WorstWait};
pub use incidents::INCIDENTS;
pub use places::{NodeVerdict, RequestVerdicts, of_node, of_queue, verdicts};
pub use remark::{Grant, Observation, Remark, Topic};
pub use settings::{Setting, SettingValue};
pub use shared_figures::Holders;

use crate::sim::{Job, World};

/// The kind of thing that holds an application up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    NoNodes,
    AmLimit,
    UserAmLimit,
    MaxRunningApps,
    MaxAmShare,
    UserLimit,
    QueueMax,
    ClusterFull,
    NoNodeFits,
    NodeReserved,
    LocalityDelay,
    Label,
    Constraint,
    Blacklisted,
    OverMaxAllocation,
    OverMemoryLimit,
    Rejected,
    MaxExecutors,
    MasterSilent,
    LostReport,
    LostRequest,
    Recovering,
    OthersFirst,
    NextHeartbeat,
    Starting,
    Decommissioning,
    NodeOrder,
    Lifetime,
    PlanQueue,
}

impl Reason {
    pub fn code(self) -> &'static str {
        self.into()
    }

    /// Whether this is only the time that YARN's messages take.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::NextHeartbeat | Self::Starting)
    }

    /// Whether the application has failed, and waits no more.
    pub fn is_refusal(self) -> bool {
        matches!(self, Self::OverMaxAllocation | Self::OverMemoryLimit | Self::Rejected | Self::Lifetime)
    }
}

/// A kind of container that a job asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JobPart {
    Am,
    Executors,
    Tasks,
}

/// Explains any number of jobs at one moment, and shares the work between them.
pub struct Explainer<'a>(Diagnoser<'a>);

impl<'a> Explainer<'a> {
    pub fn new(world: &'a World) -> Self {
        Self(Diagnoser::new(world))
    }

    /// As [`of_job`], with the key of the first cause; `None` if there is no cause.
    pub fn causes(&mut self, job: &Job) -> Option<(CauseKey, Vec<Cause>)> {
        let (blocked_requests, figures) = (self.0.blocked_requests(job), &self.0.figures);
        let key = CauseKey::new(figures.world, job, blocked_requests.first()?);
        Some((key, blocked_requests.iter().map(|blocked| blocked.cause(figures, job)).collect()))
    }

    /// The job's refused actions, and its surprises.
    pub fn remarks(&self, job: &Job) -> Vec<Remark> {
        surprises::remarks(&self.0.figures, job)
    }
}

/// Everything that holds the job up, in the order in which the scheduler would meet it; or why the job was refused.
pub fn of_job(world: &World, job: &Job) -> Vec<Cause> {
    Explainer::new(world).causes(job).map(|(_, causes)| causes).unwrap_or_default()
}

/// The job's refused actions, and its surprises.
pub fn remarks(world: &World, job: &Job) -> Vec<Remark> {
    Explainer::new(world).remarks(job)
}
