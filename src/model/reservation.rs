//! Resources that are reserved in a plan for a time to come. Models `ReservationDefinition` and its parts.
//!
//! These have nothing to do with the reservation of a node for one container.

use serde::{Deserialize, Serialize};

use super::{Millis, Resource, Text, units};

/// When every run starts, in milliseconds since 1970, as Hadoop's ids have it. The oracle's clock starts there too.
pub const CLUSTER_TIMESTAMP: Millis = 1_700_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ReservationId(pub u32);

/// As Hadoop writes it, which is also the name of the reservation's queue.
impl std::fmt::Display for ReservationId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "reservation_{CLUSTER_TIMESTAMP}_{:04}", self.0)
    }
}

/// `ReservationSubmissionRequest`: some stages, to be placed between `arrival` and `deadline`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReservationDefinition {
    pub reservation: ReservationId,
    pub user: String,
    pub queue: String,
    pub arrival: Millis,
    pub deadline: Millis,
    #[serde(default)]
    pub stages: Vec<ReservationRequest>,
    #[serde(default)]
    pub interpreter: Interpreter,
}

/// So many containers, each for `duration`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReservationRequest {
    pub size: Resource,
    pub count: i32,
    /// `concurrency`: how many of the containers must run at the same time.
    #[serde(default = "one")]
    pub gang: i32,
    pub duration: Millis,
}

impl ReservationRequest {
    pub fn gangs_over(&self, span: std::ops::Range<Millis>, gangs: i32) -> ReservedInterval {
        ReservedInterval { from: span.start, to: span.end, size: self.size.times(self.gang * gangs) }
    }
}

fn one() -> i32 {
    1
}

/// `ReservationRequestInterpreter`: how a reservation's stages belong together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Interpreter {
    /// The first stage that can be placed is enough.
    #[serde(rename = "R_ANY", alias = "any")]
    Any,
    #[default]
    #[serde(rename = "R_ALL", alias = "all")]
    All,
    /// Each stage follows the stage before.
    #[serde(rename = "R_ORDER", alias = "order")]
    Order,
    #[serde(rename = "R_ORDER_NO_GAP", alias = "order-no-gap")]
    OrderNoGap,
}

impl Interpreter {
    pub fn is_ordered(self) -> bool {
        matches!(self, Self::Order | Self::OrderNoGap)
    }
}

/// `StageAllocator`: how an agent places each stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StageAllocator {
    LowCostAligned,
    Greedy,
}

/// Why a call to the reservation system is refused: `PlanningException`, and the checks before it.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum PlanningFailure {
    #[error("the reservation system is off; set yarn.resourcemanager.reservation-system.enable")]
    SystemOff,
    #[error("its queue is not reservable")]
    NoPlan,
    #[error("no plan has that reservation")]
    Unknown,
    #[error("another reservation has that id")]
    IdTaken,
    #[error("it asks for nothing")]
    NoStages,
    #[error("its deadline has passed")]
    DeadlinePassed,
    #[error("it needs {} between its arrival and its deadline", units::duration(*needed))]
    TooLittleTime { needed: Millis },
    #[error("its window holds its shortest stage more than {0} times, which is the most that the playground plans")]
    TooManyIntervals(u64),
    #[error("one gang needs {}, and the whole plan has {}", memory_and_vcores(gang), memory_and_vcores(plan))]
    GangOverPlan { gang: Resource, plan: Resource },
    #[error("the count of each stage must be a whole number of gangs")]
    UnevenGangs,
    #[error("its containers are larger than the maximum allocation")]
    OverMaxAllocation,
    #[error("the plan has no room for it, or its user's part of the plan has none")]
    NoRoom,
    #[error("its stages cannot be placed without a gap")]
    Gap,
    #[error("its user would hold more than {} on average over {}", memory_and_vcores(limit), units::duration(*window))]
    OverAverage { limit: Resource, window: Millis },
}

fn memory_and_vcores(size: &Resource) -> String {
    units::size(*size, &["memory-mb", "vcores"])
}

/// `ReservationInterval`, with what is reserved in it. `to` is not part of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReservedInterval {
    pub from: Millis,
    pub to: Millis,
    pub size: Resource,
}

/// A step of the reservation system.
#[derive(Clone, Debug)]
pub enum PlanStep {
    /// The agent has found room, and the policy has accepted the reservation.
    Placed {
        reservation: ReservationId,
        plan: Text,
        intervals: Vec<ReservedInterval>,
        by: StageAllocator,
    },
    /// The plan has become too small for all its reservations.
    Dropped {
        reservation: ReservationId,
        plan: Text,
    },
    QueueAdded(Text),
    /// A queue has been given this part of its plan.
    Entitled {
        queue: Text,
        capacity: f32,
    },
    /// The reservation behind a queue is over. Its applications have been moved, or else are being killed.
    Expired {
        queue: Text,
        apps: usize,
        moves: bool,
    },
}
