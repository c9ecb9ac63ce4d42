//! The vocabulary that every other module shares: plain values, and Hadoop's arithmetic on resources. Most of it models
//! the records in `org.apache.hadoop.yarn.api.records`.

mod app_check;
mod app_usage;
mod by_container;
mod by_id;
mod by_key;
mod calculator;
mod container_list;
mod diagnostics;
mod event;
mod ids;
mod label;
mod limit;
mod log_statement;
mod names;
mod note;
mod placement;
mod preemption;
pub mod queue_path;
mod refusal;
mod refusal_message;
mod request;
mod reservation;
mod resource;
mod scheduling;
mod service;
mod state;
mod sub_steps;
pub mod units;
mod update;

pub use app_check::{AppCheck, CheckStage, Condition, ReachedAppLimit};
pub use app_usage::AppUsage;
pub use by_container::{ByAnyContainer, ByContainer};
pub use by_id::{ByApp, ByNode};
pub use by_key::ByKey;
pub use calculator::{ResourceCalculator, Scale};
pub use container_list::ContainerList;
pub use diagnostics::*;
pub use event::*;
pub(crate) use ids::index_id;
pub use ids::{AppId, AttemptId, ContainerId};
pub use label::{ByLabel, Label};
pub use limit::{Limit, Staleness, UserLimit};
pub use log_statement::*;
pub use names::{Names, NodeId, NodeSet, Place, RackId, Tag, UserId};
pub use note::{Decision, DrainStep, MoveStep, Note, RecoveryStep, Subject, Token};
pub use placement::*;
pub use preemption::{Beneficiary, IdealShare, PreemptionMetrics, PreemptionStep, Victim};
pub use refusal::{OverMemoryLimit, Refusal, RefusalKind};
pub use refusal_message::{AppInQueue, RefusalMessage};
pub use request::{Container, ContainerStatus, ExitStatus, NodeType, ResourceRequest, SchedulerRequestKey};
pub use reservation::*;
pub use resource::{MAX_RESOURCE_TYPES, Resource};
pub use scheduling::{Candidate, Check, LastRound, Order, OrderRule, Schedulable, SchedulingStep, Standing};
pub use service::{Service, ServiceState};
pub use state::{FinalApplicationStatus, NodeState, QueueState, RmAppAttemptState, RmAppState, RmContainerState};
pub use sub_steps::{AllocateStep, DispatcherStep, TransferStep};
pub use update::{ContainerUpdateType, UpdateContainerError, UpdateContainerRequest, UpdateStep, UpdatedContainer};

/// Virtual time, or a length of it, in milliseconds.
pub type Millis = u64;

/// Text that is cheap to copy into events and notes.
pub type Text = std::sync::Arc<str>;

/// A list that takes no allocation for `N` items. One is all the news that most heartbeats have.
pub type Few<T, const N: usize = 1> = smallvec::SmallVec<[T; N]>;
