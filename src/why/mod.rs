//! Why something waits, how long it has waited for what, and which changes would end the wait.
//!
//! The reasons are the scheduler's own verdicts (`diagnosis`), put into words (`sentences`) with the settings behind
//! their numbers (`settings`). Nothing here changes the world that it is asked about.

mod diagnosis;
mod dry_run;
mod fixes;
mod grouping;
mod history;
mod incidents;
mod places;
mod remarks;
mod sentences;
mod settings;
mod shared_figures;
#[cfg(test)]
mod tests;

use serde::Serialize;
use strum::IntoStaticStr;

use diagnosis::Diagnoser;
pub use fixes::{Fix, FixSearch};
pub use grouping::CauseKey;
pub use history::Waits;
pub use incidents::{INCIDENTS, Incident};
pub use places::{RequestAnswers, of_node, of_queue, verdicts};
pub use remarks::{Remark, Topic};
pub use settings::Setting;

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
    Rejected,
    MaxExecutors,
    MasterSilent,
    LostReport,
    LostRequest,
    Recovering,
    OthersFirst,
    NextHeartbeat,
    Starting,
}

impl Reason {
    pub fn code(self) -> &'static str {
        self.into()
    }

    /// A few words for a heading or a legend.
    pub fn label(self) -> &'static str {
        match self {
            Self::NoNodes => "No nodes",
            Self::AmLimit | Self::MaxAmShare => "Limit on masters",
            Self::UserAmLimit => "Limit on one user’s masters",
            Self::MaxRunningApps => "Limit on running applications",
            Self::UserLimit => "Limit on one user",
            Self::QueueMax => "Queue at its maximum",
            Self::ClusterFull => "Cluster full",
            Self::NoNodeFits => "No node has room",
            Self::NodeReserved => "Room is reserved",
            Self::LocalityDelay => "Waiting for a nearer node",
            Self::Label => "Node labels",
            Self::Constraint => "Placement constraint",
            Self::Blacklisted => "Blacklisted nodes",
            Self::OverMaxAllocation => "Request too large",
            Self::Rejected => "Refused",
            Self::MaxExecutors => "Limit on executors",
            Self::MasterSilent => "Master not calling",
            Self::LostReport => "End of a container not reported",
            Self::LostRequest => "Request dropped",
            Self::Recovering => "ResourceManager recovering",
            Self::OthersFirst => "Others go first",
            Self::NextHeartbeat => "Next heartbeat",
            Self::Starting => "Starting",
        }
    }

    /// Whether this is only the time that YARN's messages take.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::NextHeartbeat | Self::Starting)
    }

    /// Whether the application has failed, and waits no more.
    pub fn is_refusal(self) -> bool {
        matches!(self, Self::OverMaxAllocation | Self::Rejected)
    }
}

/// One thing that holds an application up.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cause {
    pub reason: Reason,
    /// Whole sentences, with the arithmetic.
    pub text: String,
    pub settings: Vec<Setting>,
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
        remarks::remarks(&self.0.figures, job)
    }
}

/// Everything that holds the job up, in the order in which it would be met; or why it was refused. Empty if neither.
pub fn of_job(world: &World, job: &Job) -> Vec<Cause> {
    Explainer::new(world).causes(job).map(|(_, causes)| causes).unwrap_or_default()
}

/// The job's refused actions, and its surprises.
pub fn remarks(world: &World, job: &Job) -> Vec<Remark> {
    Explainer::new(world).remarks(job)
}
