//! The lines that each log statement writes.

use super::line::Logger;
use super::values::{Id, NODE_HTTP_PORT, NODE_PORT};
use super::{HadoopWords, LogLine};
use crate::model::{
    AppInQueue, ExitStatus, LeafCounts, LogStatement, NodeFigures, NodeId, NodeType, Resource, SchedulerKind, Subject,
};
use crate::trace::Record;

/// `ContainerExitStatus.INVALID`.
const NO_EXIT_STATUS: ExitStatus = ExitStatus(-1000);

impl HadoopWords<'_> {
    /// What Hadoop logs between this step and the next.
    pub fn lines(self, record: &Record) -> Vec<LogLine> {
        record.statements.iter().flat_map(|statement| self.lines_of(statement)).collect()
    }

    pub fn lines_of(self, statement: &LogStatement) -> Vec<LogLine> {
        use LogStatement::*;
        let line = match *statement {
            StateChanged { subject, from, on, to } => return self.state_changed(subject, from, on, to),
            InvalidEvent { subject, state, on } => return self.invalid_event(subject, state, on),
            Expired { subject, interval, is_increase } => {
                let key = match subject {
                    Subject::Container(id) => format!("<container={}, increase={is_increase}>", Id(id)),
                    _ => self.subject(subject),
                };
                Logger::MONITOR.info(format!("Expired:{key} Timed out after {} secs", interval / 1000))
            }

            Placed { app, ref queue, ref asked } => Logger::APP_MANAGER.info(format!(
                "Placed application with ID {} in queue: {queue}, original submission queue was: {asked}",
                Id(app)
            )),
            Submitted { ref to, ref label, ref refusal } => {
                let outcome = match refusal {
                    None => format!("Application with id {} submitted by user {}", to.app, to.user),
                    Some(_) => format!("Exception in submitting {}", Id(to.app)),
                };
                let audit = self.audit_submission(to, label.as_deref(), refusal.as_deref());
                return vec![Logger::CLIENT_SERVICE.info(outcome), audit];
            }
            ClientRequest { operation, app, ref user, ref refusal } => {
                self.audit_request(operation, app, user, refusal.as_deref())
            }
            AmRegistered { attempt, ref user } => {
                let registration = Logger::AMS_PROCESSOR.info(format!("AM registration {}", Id(attempt)));
                return vec![registration, self.audit_registration(attempt, user)];
            }
            NodeRegistered { node, size } => Logger::TRACKER.info(format!(
                "NodeManager from node {}(cmPort: {NODE_PORT} httpPort: {NODE_HTTP_PORT}) registered with capability: {}, \
                 assigned nodeId {}",
                self.0.place(node),
                self.resource(size),
                self.node(node)
            )),

            AttemptEndSaving { attempt, state, exit } => Logger::ATTEMPT.info(format!(
                "Updating application attempt {} with final state: {state}, and exit status: {}",
                Id(attempt),
                exit.unwrap_or(NO_EXIT_STATUS).0
            )),
            AttemptsCounted { app, max_attempts: 1, .. } => {
                Logger::APP.info(format!("Max app attempts is 1 for {}, preventing further attempts.", Id(app)))
            }
            AttemptsCounted { failures, max_attempts, .. } => Logger::APP
                .info(format!("The number of failed attempts is {failures}. The max attempts is {max_attempts}")),
            AppEndSaving { app, state } => {
                Logger::APP.info(format!("Updating application {} with final state: {state}", Id(app)))
            }
            AppKilled { app, ref by } => self.audit_kill(app, by),
            AppFailed(failure) => Logger::APP.info(self.final_failure(failure)),
            AppCompleted { app, ref user, state, ref failure } => self.audit_end(app, user, state, failure.as_deref()),
Summary(ref summary) => self.summary(summary),

            NodeAdded { by, node, cluster } => return Vec::from_iter(self.node_change("Added", by, node, cluster)),
            NodeRemoved { by, node, cluster } => return Vec::from_iter(self.node_change("Removed", by, node, cluster)),
            Accepted { by, to: AppInQueue { app, ref user, ref queue }, apps } => {
                let rest = match by {
                    SchedulerKind::Fifo => format!("currently num of applications: {apps}"),
                    SchedulerKind::Capacity => format!("in queue: {queue}"),
                    SchedulerKind::Fair => format!("in queue: {queue}, currently num of applications: {apps}"),
                };
                scheduler(by).info(format!("Accepted application {} from user: {user}, {rest}", Id(app)))
            }
            AttemptAdded { by, attempt, ref user, ref queue } => {
                let rest = match by {
                    SchedulerKind::Fifo => format!("user {user}"),
                    SchedulerKind::Capacity => format!("user {user} in queue {queue}"),
                    SchedulerKind::Fair => format!("user: {user}"),
                };
                scheduler(by).info(format!("Added Application Attempt {} to scheduler from {rest}", Id(attempt)))
            }
            AttemptDone { by, attempt, state } => {
                let noun = if by == SchedulerKind::Capacity { "Application Attempt" } else { "Application" };
                scheduler(by).info(format!("{noun} {} is done. finalState={state}", Id(attempt)))
            }
Allocated(ref container) => self.audit_container("AM Allocated Container", container),
Assigned { container, size, node } => Logger::FICA_NODE.info(format!(
                "Assigned container {} of capacity {} on host {}, which has {} containers, {} used and {} available \
                 after allocation",
Id(container), self.resource(size), self.node(node.id), node.containers, self.resource(node.used), self.resource(node.free))),
            Released(ref container) => self.audit_container("AM Released Container", container),
            UnknownReleased { container, may_be_reported: true, .. } => Logger::SCHEDULER.info(format!(
                "{} doesn't exist. Add the container to the release request cache as it maybe on recovery.",
                Id(container)
            )),
            UnknownReleased { app, ref user, container, .. } => self.audit_unknown_release(app, user, container),
            Unreserved { by, app, node, priority, others, reserved } => {
                let text = format!(
                    "Application {} unreserved  on node {}, currently has {others} at priority {priority}; \
                     currentReservation {}",
                    Id(app),
                    self.scheduler_node(node),
                    self.resource(reserved)
                );
                match by {
                    SchedulerKind::Fair => Logger::FAIR_APP.info(text),
                    _ => Logger::FICA_APP.info(format!("{text} on node-label={}", self.label(node.label))),
                }
            }
            Preempted { by, container, attempt, size, is_am } => {
                let kill = Logger::FAIR_PREEMPTION.info(format!("Killing container {}", Id(container)));
                let count = Logger::ATTEMPT_METRICS.info(format!(
                    "{} container preempted, current appAttemptId={}, containerId={}, resource={}",
                    if is_am { "AM" } else { "Non-AM" },
                    Id(attempt),
                    Id(container),
                    self.resource(size)
                ));
                return if by == SchedulerKind::Fair { vec![kill, count] } else { vec![count] };
            }

            NotRunnable(attempt) => Logger::LEAF_QUEUE
                .info(format!("Application attempt {} is not runnable, parallel limit reached", Id(attempt))),
            ActivationSkipped(attempt) => Logger::LEAF_QUEUE.info(format!(
                "Skipping activateApplications for {} since cluster resource is {}",
                Id(attempt),
                self.resource(Resource::ZERO)
            )),
            AmLimitWaived { is_users } => Logger::LEAF_QUEUE.warn(format!(
                "maximum-am-resource-percent is insufficient to start a single application in queue{}, it is likely set \
                 too low. skipping enforcement to allow at least one application to start",
                if is_users { " for user" } else { "" }
            )),
            Activated(AppInQueue { app, ref user, ref queue }) => {
                Logger::LEAF_QUEUE.info(format!("Application {} from user: {user} activated in queue: {queue}", Id(app)))
            }
            AddedToLeaf(AppInQueue { app, ref user, ref queue }, counts) => Logger::LEAF_QUEUE.info(format!(
                "Application added - appId: {} user: {user}, leaf-queue: {queue} {} #queue-nonrunnable-applications: {}",
                Id(app),
                leaf_counts(counts),
                counts.non_runnable
            )),
            RemovedFromLeaf(AppInQueue { app, ref user, ref queue }, counts) => Logger::LEAF_QUEUE
                .info(format!("Application removed - appId: {} user: {user} queue: {queue} {}", Id(app), leaf_counts(counts))),
            Proposed { attempt, reserved, ref queue, cluster, locality, label } => Logger::ALLOCATOR.info(format!(
                "assignedContainer application attempt={} container={} queue={queue} clusterResource={} type={} \
                 requestedPartition={}",
                Id(attempt),
                reserved.map_or("null".into(), |id| Id(id).to_string()),
                self.resource(cluster),
                node_type(locality),
                self.label(label)
            )),
            Moved { app, ref from, ref to } => {
                Logger::CAPACITY.info(format!("App: {} successfully moved from {from} to: {to}", Id(app)))
            }
            PriorityUpdated { of: AppInQueue { app, ref user, ref queue }, priority } => Logger::CAPACITY.info(format!(
                "Priority '{priority}' is updated in queue :{queue} for application: {} for the user: {user}",
                Id(app)
            )),

            MakingReservation { app, node } => {
                Logger::FAIR_APP.info(format!("Making reservation: node={} app_id={}", self.0.place(node), Id(app)))
            }
            Reserved { container, node, is_renewal } => Logger::FAIR_NODE.info(format!(
                "{} container {} on node {} for application {}",
                if is_renewal { "Updated reserved" } else { "Reserved" },
                Id(container),
                self.scheduler_node(node),
                Id(container.app())
            )),
            MarkedForPreemption { container, ref queue } => {
                Logger::FAIR_PREEMPTION.info(format!("Preempting container {} from queue: {queue}", Id(container)))
            }
        };
        vec![line]
    }

    fn subject(self, subject: Subject) -> String {
        match subject {
            Subject::App(id) => Id(id).to_string(),
            Subject::Attempt(id) => Id(id).to_string(),
            Subject::Container(id) => Id(id).to_string(),
            Subject::Node(id) => self.node(id),
        }
    }

    /// States and events have Hadoop's names.
    fn state_changed(self, subject: Subject, from: &str, on: &str, to: &str) -> Vec<LogLine> {
        let id = self.subject(subject);
        let state_change = || format!("{id} State change from {from} to {to} on event = {on}");
        match subject {
            // Hadoop logs the recovery of what had ended only for debugging.
            Subject::App(_) | Subject::Attempt(_)
                if on == "RECOVER" && matches!(to, "FINISHED" | "FAILED" | "KILLED") =>
            {
                Vec::new()
            }
            Subject::App(_) => vec![Logger::APP.info(state_change())],
            Subject::Attempt(_) => vec![Logger::ATTEMPT.info(state_change())],
            Subject::Container(_) => {
                vec![Logger::CONTAINER.info(format!("{id} Container Transitioned from {from} to {to}"))]
            }
            Subject::Node(_) => {
                let cause = match (to, on) {
                    ("LOST" | "REBOOTED" | "SHUTDOWN", _) => Some(format!("Deactivating Node {id} as it is now {to}")),
                    ("UNHEALTHY", "STATUS_UPDATE") => Some(format!("Node {id} reported UNHEALTHY with details: ")),
                    _ => None,
                };
                let change = format!("{id} Node Transitioned from {from} to {to}");
                cause.into_iter().chain([change]).map(|text| Logger::NODE.info(text)).collect()
            }
        }
    }

    fn invalid_event(self, subject: Subject, state: &str, on: &str) -> Vec<LogLine> {
        let id = self.subject(subject);
        let (logger, detail) = match subject {
            Subject::App(_) => {
                return vec![Logger::APP.error(format!("App: {id} can't handle this event at current state"))];
            }
            Subject::Attempt(_) => {
                return vec![
                    Logger::ATTEMPT.error(format!("App attempt: {id} can't handle this event at current state")),
                ];
            }
            Subject::Container(_) => (Logger::CONTAINER, format!("Invalid event {on} on container {id}")),
            Subject::Node(_) => (Logger::NODE, format!("Invalid event {on} on Node  {id} oldState {state}")),
        };
        vec![logger.error("Can't handle this event at current state".into()), logger.error(detail)]
    }

    fn node_change(self, verb: &str, by: SchedulerKind, node: NodeId, cluster: Resource) -> Option<LogLine> {
        let total = match by {
            SchedulerKind::Fifo => return None,
            SchedulerKind::Capacity => "clusterResource",
            SchedulerKind::Fair => "cluster capacity",
        };
        Some(scheduler(by).info(format!("{verb} node {} {total}: {}", self.node(node), self.resource(cluster))))
    }

    fn scheduler_node(self, NodeFigures { id, containers, used, free, .. }: NodeFigures) -> String {
        let (free, used) = (self.resource(free), self.resource(used));
        format!("host: {} #containers={containers} available={free} used={used}", self.node(id))
    }
}

fn scheduler(kind: SchedulerKind) -> Logger {
    match kind {
        SchedulerKind::Fifo => Logger::FIFO,
        SchedulerKind::Capacity => Logger::CAPACITY,
        SchedulerKind::Fair => Logger::FAIR,
    }
}

fn node_type(locality: NodeType) -> &'static str {
    match locality {
        NodeType::Node => "NODE_LOCAL",
        NodeType::Rack => "RACK_LOCAL",
        NodeType::OffSwitch => "OFF_SWITCH",
    }
}

fn leaf_counts(LeafCounts { user_pending, user_active, pending, active, .. }: LeafCounts) -> String {
    format!(
        "#user-pending-applications: {user_pending} #user-active-applications: {user_active} \
         #queue-pending-applications: {pending} #queue-active-applications: {active}"
    )
}
