//! Who gets which container. This module does the bookkeeping that all schedulers share, and models
//! `AbstractYarnScheduler`. The choices are left to `fifo`, `capacity` or `fair`, behind [`YarnScheduler`].
//!
//! A container comes about in three calls:
//!
//! 1. An AM's `allocate` call records asks in the application's `app_scheduling_info`.
//! 2. A node's heartbeat (`nodes`) has the scheduler place containers on that node.
//! 3. The AM's next `allocate` call fetches the containers.
//!
//! `applications` and `containers` handle the other events. `queues`, `labels` and `preemption` hold what only some
//! schedulers do. `inquiry` and `idle` serve the playground, and model nothing in Hadoop.
//!
//! Each rule has a transcript in `tests/transcripts`, which shows the rule at work on a small scenario.

#![allow(clippy::result_large_err, reason = "boxing a `Limit` would allocate on the heartbeat path")]

mod activities;
mod allocate;
mod app_scheduling_info;
mod applications;
mod attempt_allocation;
mod capacity;
mod cluster;
mod container_update_context;
mod containers;
mod fair;
mod fifo;
mod idle;
mod inquiry;
mod labels;
mod log;
mod node_labels_manager;
mod nodes;
mod overcommit;
mod passes;
mod preemption;
mod queues;
mod recovery;
mod rm_container;
mod scheduler_application;
mod scheduler_node;
mod start_time;
mod usage;
mod view;
mod yarn_scheduler;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use allocate::{Allocation, SchedulerRequest};
pub use app_scheduling_info::PendingAsk;
pub use attempt_allocation::AllocationOutcome;
pub use capacity::PlanQueue;
pub use cluster::Cluster;
pub use inquiry::{Finding, Inquiry, PreemptionRound};
pub use node_labels_manager::{Exclusivity, NodeLabelsManager};
pub use queues::{PlacementContext, QueueAccess};
pub use rm_container::{RmContainer, arcs as container_arcs};
pub use scheduler_application::{SchedulerApplication, SchedulerApplicationAttempt};
pub use scheduler_node::{ContainerInfo, SchedulerNode};
pub use view::{QueueDetail, QueueView};
pub use yarn_scheduler::Policy;

use crate::config::{Groups, Settings};
use crate::kernel::Kernel;
use crate::model::{AppId, PreemptionMetrics, RmContainerEvent, SchedulerEvent};
use queues::QueueId;

use yarn_scheduler::YarnScheduler;

#[derive(Clone, Debug)]
pub struct Scheduler {
    pub cluster: Cluster,
    policy: Policy,
    /// What preemption has cost each application since the caller last emptied this map.
    pub preemption_metrics: BTreeMap<AppId, PreemptionMetrics>,
}

impl Scheduler {
    pub fn new(settings: Arc<Settings>, groups: Arc<Groups>, kernel: &mut Kernel) -> Self {
        let cluster = Cluster::new(settings, groups, kernel.now);
        Self { policy: Policy::new(&cluster, kernel), cluster, preemption_metrics: BTreeMap::new() }
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// `handle`: acts on one event of the scheduler's queue.
    pub fn handle(&mut self, event: &SchedulerEvent, kernel: &mut Kernel) {
        match *event {
            SchedulerEvent::NodeAdded { node, rack, ref size, .. } => {
                self.add_node(SchedulerNode::new(node, rack, **size, kernel.now), kernel)
            }
            SchedulerEvent::NodeRemoved(node) => self.remove_node(node, kernel),
            SchedulerEvent::NodeUpdate(node, ref updates) => self.node_update(node, updates.as_deref(), kernel),
            SchedulerEvent::NodeResourceUpdate(node, ref option) => self.update_node_resource(node, **option, kernel),
            SchedulerEvent::NodeLabelsUpdate(node) => self.update_labels_on_node(node, kernel),
            SchedulerEvent::AppAdded(ref added) => self.add_application(added, kernel),
            SchedulerEvent::AppRemoved(app) => self.done_application(app, kernel),
            SchedulerEvent::AppAttemptAdded { attempt, inherit } => {
                self.add_application_attempt(attempt, inherit, kernel)
            }
            SchedulerEvent::AppAttemptRemoved { attempt, keep_containers, has_failed } => {
                self.cluster.apps.update(attempt.app, |app| app.is_ending = !has_failed);
                self.done_application_attempt(attempt.app, keep_containers, kernel);
            }
            SchedulerEvent::ContainerExpired(id) => self.container_expired(id, kernel),
            SchedulerEvent::ReleaseContainer(id) => {
                self.completed_container(id, &RmContainerEvent::Released, kernel);
            }
            SchedulerEvent::MarkContainerForPreemption(id) => self.mark_container_for_preemption(id),
            SchedulerEvent::MarkContainerForKillable(id) => self.kill_preempted_container(id, kernel),
            SchedulerEvent::KillReservedContainer(id, _) => self.kill_reserved_container(id, kernel),
            SchedulerEvent::ManageQueue(ref parent) => self.manage_queue(parent, kernel),
            SchedulerEvent::AutoQueueDeletion(ref queue) => self.remove_auto_created_queue(queue, kernel),
        }
    }
}
