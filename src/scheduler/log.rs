//! What every scheduler writes to Hadoop's log. Nothing here runs unless somebody watches.

use super::{Cluster, RmContainer, Scheduler, SchedulerApplication};
use crate::config::SchedulerSettings;
use crate::kernel::Kernel;
use crate::model::{
    AppAddedEvent, AppId, AppInQueue, AuditedContainer, ContainerId, Label, LogStatement, Names, NodeFigures, NodeId,
    SchedulerKind, Text, queue_path,
};

impl Cluster {
    pub fn scheduler_kind(&self) -> SchedulerKind {
        match self.settings.scheduler {
            SchedulerSettings::Fifo => SchedulerKind::Fifo,
            SchedulerSettings::Capacity(_) => SchedulerKind::Capacity,
            SchedulerSettings::Fair(_) => SchedulerKind::Fair,
        }
    }

    pub(super) fn node_figures(&self, id: NodeId) -> NodeFigures {
        let node = &self.nodes[&id];
        NodeFigures { id, label: node.label, containers: node.containers.len(), used: node.used, free: node.free() }
    }

    /// Logs the container that has just been allocated: the `reserved` one, or else the application's newest.
    pub(super) fn log_allocated(
        &self,
        app: AppId,
        reserved: Option<ContainerId>,
        path: impl FnOnce() -> Text,
        kernel: &mut Kernel,
    ) {
        if !kernel.is_watched() {
            return;
        }
        let app = &self.apps[&app];
        let id = reserved.unwrap_or_else(|| app.attempt.latest_container_id());
        let container = app.attempt.live.get(&id).expect("it has just been allocated");
        let audit = |names: &Names| LogStatement::Allocated(self.audited(container, names.user(app.user), &path()));
        if self.scheduler_kind() == SchedulerKind::Capacity {
            self.log_assigned(container, kernel);
            kernel.log(audit);
        } else {
            kernel.log(audit);
            self.log_assigned(container, kernel);
        }
    }

    /// `FiCaSchedulerNode.allocateContainer`, for a container that has just been put on its node.
    pub(super) fn log_assigned(&self, container: &RmContainer, kernel: &mut Kernel) {
        if self.scheduler_kind() != SchedulerKind::Fair {
            let RmContainer { id, size, node, .. } = *container;
            kernel.log(|_| LogStatement::Assigned { container: id, size, node: self.node_figures(node) });
        }
    }

    /// Capacity gives a queue's short name, and is the only scheduler that gives the node's label.
    fn audited(&self, container: &RmContainer, user: &Text, path: &str) -> AuditedContainer {
        let (queue, label) = match self.scheduler_kind() {
            SchedulerKind::Capacity => (queue_path::name(path), self.label_of(container.node)),
            SchedulerKind::Fifo | SchedulerKind::Fair => (path, Label::NONE),
        };
        AuditedContainer { id: container.id, size: container.size, user: user.clone(), queue: queue.into(), label }
    }

    /// For a reservation that has just been taken off its node.
    pub(super) fn unreserved_statement(&self, container: &RmContainer, node: NodeFigures) -> LogStatement {
        let (by, attempt) = (self.scheduler_kind(), &self.apps[&container.id.app()].attempt);
        LogStatement::Unreserved {
            by,
            app: container.id.app(),
            node,
            priority: container.key.priority,
            others: attempt.reserved_for(container.key).count(),
            reserved: match by {
                SchedulerKind::Capacity => self.reserved_in(attempt, node.label),
                SchedulerKind::Fifo | SchedulerKind::Fair => attempt.reserved_size(),
            },
        }
    }
}

impl Scheduler {
    pub(super) fn log_accepted(&self, added: &AppAddedEvent, kernel: &mut Kernel) {
        kernel.log(|names| {
            let queue = match self.policy.capacity() {
                Some(capacity) => capacity.handle_move_to_plan_queue(&added.queue).into(),
                None => added.queue.clone(),
            };
            let to = AppInQueue { app: added.app, user: names.user(added.user).clone(), queue };
            LogStatement::Accepted { by: self.cluster.scheduler_kind(), to, apps: self.cluster.apps.len() }
        });
    }

    pub(super) fn log_attempt_added(&self, app: AppId, kernel: &mut Kernel) {
        kernel.log(|names| {
            let SchedulerApplication { attempt, user, queue, .. } = &self.cluster.apps[&app];
            let (user, queue) = (names.user(*user).clone(), self.policy.path_of(*queue));
            LogStatement::AttemptAdded { by: self.cluster.scheduler_kind(), attempt: attempt.id, user, queue }
        });
    }

    pub(super) fn log_released(&self, container: &RmContainer, kernel: &mut Kernel) {
        kernel.log(|names| {
            let app = &self.cluster.apps[&container.id.app()];
            LogStatement::Released(self.cluster.audited(
                container,
                names.user(app.user),
                &self.policy.path_of(app.queue),
            ))
        });
    }

    pub(super) fn log_unknown_release(&self, app: AppId, container: ContainerId, kernel: &mut Kernel) {
        let may_be_reported = kernel.now - self.cluster.started < self.cluster.settings.node_expiry;
        kernel.log(|names| {
            let user = names.user(self.cluster.apps[&app].user).clone();
            LogStatement::UnknownReleased { app, user, container, may_be_reported }
        });
    }

    pub(super) fn log_preempted(&self, container: &RmContainer, kernel: &mut Kernel) {
        kernel.log(|_| LogStatement::Preempted {
            by: self.cluster.scheduler_kind(),
            container: container.id,
            attempt: self.cluster.apps[&container.id.app()].attempt.id,
            size: container.size,
            is_am: container.is_am,
        });
    }
}
