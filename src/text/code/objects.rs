//! The requests, responses and records that steps carry, with the names that Hadoop gives their classes and fields.

use serde::Serialize;

use crate::model::{
    AttemptId, Container, ContainerStatus, Event, EventType, NodeId, PlacementStep, ResourceRequest, Subject, Token,
    units,
};
use crate::rm::{AllocateRequest, AllocateResponse, ApplicationSubmissionContext, Call, Reply, SchedulingRequest};
use crate::sim::{AmNote, ClientEvent, ThreadStep};
use crate::text::{Words, strings};
use crate::trace::{Fact, Record, StartUpStep};

/// How many items of a list are written out.
const MOST_ITEMS: usize = 8;

/// An instance of one of Hadoop's classes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Object {
    /// An inner class is `Outer$Inner`.
    pub class: &'static str,
    /// The fields that the simulation has, by Hadoop's names. Empty lists are left out.
    #[serde(serialize_with = "as_map")]
    pub fields: Vec<(&'static str, String)>,
}

fn as_map<S: serde::Serializer>(fields: &[(&'static str, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields.iter().map(|(name, value)| (name, value)))
}

impl Object {
    pub(super) fn new(class: &'static str) -> Self {
        Self { class, fields: Vec::new() }
    }

    pub(super) fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.fields.push((name, value.to_string()));
        self
    }

    pub(super) fn with_some(self, name: &'static str, value: Option<impl ToString>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    pub(super) fn with_list(self, name: &'static str, items: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut items = items.into_iter();
        let mut shown = strings(items.by_ref().take(MOST_ITEMS));
        match items.count() {
            0 => {}
            more => shown.push(format!("and {more} more")),
        }
        self.with_some(name, (!shown.is_empty()).then(|| shown.join("; ")))
    }
}

impl Words<'_> {
    /// The request, response or event that a step carries, or the record that the step makes.
    pub fn object(self, record: &Record) -> Option<Object> {
        Some(match record.fact {
            Fact::Call(ref call) => self.request(call)?,
            Fact::Reply(ref reply) => self.response(reply)?,
            Fact::Exception(ref exception) => Object::new(exception.class).with("message", &exception.why),
            Fact::Transition { event: Some(ref event), .. }
            | Fact::InvalidEvent { event: Some(ref event), .. }
            | Fact::EventDropped(_, ref event) => self.event_object(event),
            Fact::Transition { arc, .. } => self.direct_event(arc.subject, arc.on),
            Fact::InvalidEvent { subject, on, .. } => self.direct_event(subject, on),
            Fact::EventForwarded(ref event) | Fact::SchedulerEvent { ref event, .. } => {
                self.scheduler_event_object(event)
            }
            Fact::NodesListEvent(node, event) => self.event_object(&Event::NodesList(node, event)),
            Fact::AppManagerEvent(app, event) => self.event_object(&Event::AppManager(app, event)),
            Fact::LauncherEvent(attempt, event) => self.event_object(&Event::Launcher(attempt, event)),
            Fact::StoreEvent { event, .. } => self.event_object(&Event::Store(event)),
            Fact::PlacementTask(ref task) => self.placement_task_object(task),
            Fact::TokenIssued(attempt, token) => self.token(attempt, token),
            Fact::Admitted { user, ref queue, .. } => {
                Object::new("SchedulerApplication").with("queue", queue).with("user", self.user(user))
            }
            Fact::Allocated { container, node, size, .. } | Fact::Reserved { container, node, size } => {
                Object::new("Container")
                    .with("id", container)
                    .with("nodeId", self.place(node))
                    .with("resource", self.size(size))
            }
            Fact::Placement(app, PlacementStep::Batched { round, requests }) => Object::new("BatchedRequests")
                .with("applicationId", self.app(app))
                .with("placementAttempt", round)
                .with("requests", units::counted(requests, "request")),
            Fact::Placement(app, PlacementStep::Planned { placed, unplaced }) => {
                Object::new("ConstraintPlacementAlgorithmOutput")
                    .with("applicationId", self.app(app))
                    .with("placedRequests", units::counted(placed, "container"))
                    .with("rejectedRequests", units::counted(unplaced, "container"))
            }
            Fact::Placement(_, PlacementStep::Rejected(rejected)) => Object::new("RejectedSchedulingRequest")
                .with("reason", <&str>::from(rejected.reason))
                .with("request", format!("{} of request {}", rejected.count, rejected.key.request)),
            Fact::Master { note: AmNote::RequestsAdded { size, .. }, .. } => {
                Object::new("AMRMClient$ContainerRequest").with("capability", self.size(size))
            }
            Fact::Master { note: AmNote::NmClient { container, node, on, .. }, .. } => {
                Object::new(container_event_class(on))
                    .with("type", on)
                    .with("containerId", container)
                    .with("nodeId", self.place(node))
            }
            Fact::Master {
                note: AmNote::Thread(ThreadStep::EventQueued(container, on) | ThreadStep::EventTaken(container, on)),
                ..
            } => Object::new(container_event_class(on)).with("type", on).with("containerId", container),
            Fact::StartUp(StartUpStep::NullStoreCreated) => Object::new("NullRMStateStore"),
            Fact::HandlerRegistered { event_type, .. } => handler(event_type),
            _ => return None,
        })
    }

    fn request(self, call: &Call) -> Option<Object> {
        let of_node = |class, node: NodeId| Object::new(class).with("nodeId", self.place(node));
        let of_app = |class, app| Object::new(class).with("applicationId", self.app(app));
        Some(match *call {
            Call::RegisterNode { node, size, .. } => {
                of_node("RegisterNodeManagerRequest", node).with("resource", self.size(size))
            }
            Call::Heartbeat { node, ref launched, ref finished, ref resized, healthy } => {
                let launched = launched.iter().map(|id| format!("{id} RUNNING"));
                Object::new("NodeHeartbeatRequest")
                    .with("nodeStatus.nodeId", self.place(node))
                    .with("nodeStatus.nodeHealthStatus.isNodeHealthy", healthy)
                    .with_list("nodeStatus.containersStatuses", launched.chain(finished.iter().map(status)))
                    .with_list("nodeStatus.increasedContainers", resized)
            }
            Call::UnregisterNode { node } => of_node("UnRegisterNodeManagerRequest", node),
            Call::ResizeNode { node, size } => Object::new("UpdateNodeResourceRequest")
                .with("nodeResourceMap", format!("{}: {}", self.place(node), self.size(size))),
            Call::RefreshQueues { .. } => Object::new("RefreshQueuesRequest"),
            Call::AddLabel { ref label, exclusive } => Object::new("AddToClusterNodeLabelsRequest")
                .with("nodeLabels", format!("{label}, {}exclusive", if exclusive { "" } else { "not " })),
            Call::LabelNode { node, ref label } => Object::new("ReplaceLabelsOnNodeRequest")
                .with("nodeToLabels", format!("{}: {}", self.place(node), label.as_deref().unwrap_or("none"))),
            Call::RefreshNodes { graceful, .. } => Object::new("RefreshNodesRequest")
                .with("decommissionType", if graceful { "GRACEFUL" } else { "NORMAL" }),
            Call::SubmitReservation(ref it) => Object::new("ReservationSubmissionRequest")
                .with("reservationId", it.reservation)
                .with("queue", &it.queue)
                .with("reservationDefinition.arrival", units::clock(it.arrival))
                .with("reservationDefinition.deadline", units::clock(it.deadline))
                .with_list(
                    "reservationDefinition.reservationRequests",
                    it.stages.iter().map(|stage| self.stage(stage)),
                ),
            Call::DeleteReservation { reservation, .. } => {
                Object::new("ReservationDeleteRequest").with("reservationId", reservation)
            }
            Call::Submit(ref submission) => self.submission(submission),
            Call::Kill { app, .. } => of_app("KillApplicationRequest", app),
            Call::Move { app, ref queue, .. } => {
                of_app("MoveApplicationAcrossQueuesRequest", app).with("targetQueue", queue)
            }
            Call::SetPriority { app, priority, .. } => {
                of_app("UpdateApplicationPriorityRequest", app).with("applicationPriority", priority)
            }
            Call::AmLaunched { attempt, .. } => {
                Object::new("StartContainersRequest").with("startContainerRequests", self.master(attempt))
            }
            Call::RegisterAm(ref call) => Object::new("RegisterApplicationMasterRequest")
                .with_list("placementConstraints", call.constraints.iter().map(|(tag, rule)| format!("{tag}: {rule}"))),
            Call::Allocate(ref call) => self.allocate_request(call),
            Call::FinishAm { status, .. } => {
                Object::new("FinishApplicationMasterRequest").with("finalApplicationStatus", status)
            }
            Call::Start(_)
            | Call::Restart
            | Call::Advance { .. }
            | Call::Report
            | Call::CheckLiveness
            | Call::UpdateShares
            | Call::CheckQueues
            | Call::Schedule { .. }
            | Call::Commit { .. }
            | Call::CheckDecommissioning
            | Call::FollowPlans
            | Call::Preempt => return None,
        })
    }

    fn submission(self, submission: &ApplicationSubmissionContext) -> Object {
        Object::new("ApplicationSubmissionContext")
            .with("applicationName", &submission.name)
            .with("queue", &submission.queue)
            .with_some("resource", submission.am.map(|size| self.size(size)))
            .with("unmanagedAM", submission.am.is_none())
            .with_some("priority", submission.priority)
            .with_some("nodeLabelExpression", submission.label.as_ref())
            .with_some("maxAppAttempts", (submission.max_attempts > 0).then_some(submission.max_attempts))
            .with_some("applicationTimeouts", submission.lifetime.map(|seconds| format!("LIFETIME: {seconds}")))
            .with_some("reservationID", submission.reservation)
            .with("keepContainersAcrossApplicationAttempts", submission.keep_containers)
    }

    fn allocate_request(self, call: &AllocateRequest) -> Object {
        let updates = call.update.iter().map(|update| format!("{} to {}", update.id, self.size(update.size)));
        Object::new("AllocateRequest")
            .with_some("responseId", call.response_id)
            .with("progress", units::percent(call.progress))
            .with_list("askList", call.ask.iter().map(|ask| self.resource_request(ask)))
            .with_list("schedulingRequests", call.schedule.iter().map(|request| self.scheduling_request(request)))
            .with_list("releaseList", &call.release)
            .with_list("updateRequests", updates)
            .with_list("resourceBlacklistRequest.blacklistAdditions", call.blacklist.iter().map(|&at| self.place(at)))
            .with_list("resourceBlacklistRequest.blacklistRemovals", call.unblacklist.iter().map(|&at| self.place(at)))
    }

    fn resource_request(self, ask: &ResourceRequest) -> String {
        let ResourceRequest { count, priority, .. } = ask;
        let strictness = if ask.relax { "" } else { ", not relaxed" };
        let label = ask.label.as_ref().map(|label| format!(", label {label}")).unwrap_or_default();
        format!(
            "{count} × {} at {}, priority {priority}{strictness}{label}",
            self.size(ask.size),
            self.place(ask.place())
        )
    }

    fn scheduling_request(self, request: &SchedulingRequest) -> String {
        let constraint = request.constraint.as_ref().map(|text| format!(", {text}")).unwrap_or_default();
        format!("{} × {}, tags [{}]{constraint}", request.count, self.size(request.size), request.tags.join(", "))
    }

    fn response(self, reply: &Reply) -> Option<Object> {
        Some(match *reply {
            Reply::None | Reply::Report | Reply::Backlog(_) => return None,
            Reply::NodeRegistered(action) => {
                Object::new("RegisterNodeManagerResponse").with("nodeAction", <&str>::from(action))
            }
            Reply::Heartbeat(ref reply) => Object::new("NodeHeartbeatResponse")
                .with("nodeAction", <&str>::from(reply.action))
                .with_list("containersToCleanup", &reply.kill)
                .with_list("applicationsToCleanup", reply.finished_apps.iter().map(|&app| self.app(app)))
                .with_list(
                    "containersToUpdate",
                    reply.resize.iter().map(|&(id, size)| format!("{id} to {}", self.size(size))),
                ),
            Reply::Killed { done } => Object::new("KillApplicationResponse").with("isKillCompleted", done),
            Reply::Priority(priority) => {
                Object::new("UpdateApplicationPriorityResponse").with("applicationPriority", priority)
            }
            Reply::AmRegistered(ref reply) => Object::new("RegisterApplicationMasterResponse")
                .with("maximumResourceCapability", self.size(reply.max))
                .with("queue", &reply.queue)
                .with("schedulerResourceTypes", if reply.counts_vcores { "MEMORY; CPU" } else { "MEMORY" })
                .with_list("resourceTypes", &reply.resource_types)
                .with_list("resourceProfiles", reply.profiles.keys())
                .with_list("containersFromPreviousAttempts", reply.previous.iter().map(|it| self.grant(it)))
                .with_list("nmTokensFromPreviousAttempts", reply.nm_tokens.iter().map(|&node| self.place(node))),
            Reply::Allocated(ref reply) => self.allocate_response(reply),
            Reply::Unregistered(done) => Object::new("FinishApplicationMasterResponse").with("isUnregistered", done),
        })
    }

    fn allocate_response(self, reply: &AllocateResponse) -> Object {
        let rejected =
            reply.rejected.iter().map(|it| format!("request {}: {}", it.key.request, <&str>::from(it.reason)));
        Object::new("AllocateResponse")
            .with_list("allocatedContainers", reply.allocated.iter().map(|it| self.grant(it)))
            .with_list("completedContainersStatuses", reply.completed.iter().map(status))
            .with_list("updatedContainers", reply.updated.iter().map(|it| self.grant(&it.container)))
            .with_list(
                "updateErrors",
                reply.update_errors.iter().map(|(id, why)| format!("{id}: {}", <&str>::from(why))),
            )
            .with_list("rejectedSchedulingRequests", rejected)
            .with_list("containersFromPreviousAttempts", reply.previous.iter().map(|it| self.grant(it)))
            .with_list("preemptionMessage", &reply.preempt)
            .with_list(
                "updatedNodes",
                reply.updated_nodes.iter().map(|&(node, state)| format!("{} {state}", self.place(node))),
            )
            .with_list("nmTokens", reply.nm_tokens.iter().map(|&node| self.place(node)))
            .with_some("availableResources", reply.headroom.map(|size| self.size(size)))
            .with("numClusterNodes", reply.nodes)
    }

    fn grant(self, container: &Container) -> String {
        format!("{} on {} ({})", container.id, self.place(container.node), self.size(container.size))
    }

    fn token(self, attempt: AttemptId, token: Token) -> Object {
        let attempt = self.subject(Subject::Attempt(attempt));
        match token {
            Token::Am => Object::new("AMRMTokenIdentifier").with("applicationAttemptId", attempt),
            Token::Node(node) => {
                Object::new("NMTokenIdentifier").with("applicationAttemptId", attempt).with("nodeId", self.place(node))
            }
            Token::Container(id) => Object::new("ContainerTokenIdentifier").with("containerID", id),
        }
    }
}

/// The handler that registers for a type of events. The field is the key under which the dispatcher files it.
fn handler(event_type: EventType) -> Object {
    let class = match event_type {
        EventType::App => "ResourceManager$ApplicationEventDispatcher",
        EventType::Attempt => "ResourceManager$ApplicationAttemptEventDispatcher",
        EventType::Node => "ResourceManager$NodeEventDispatcher",
        EventType::Scheduler => "ResourceManager$SchedulerEventDispatcher",
        EventType::NodesList => "NodesListManager",
        EventType::AppManager => "RMAppManager",
        EventType::Launcher => "ApplicationMasterLauncher",
        EventType::Store => "RMStateStore$ForwardingEventHandler",
        EventType::Placement => "PlacementDispatcher",
    };
    Object::new(class).with("eventType", format!("{event_type}EventType"))
}

pub(super) fn status(status: &ContainerStatus) -> String {
    format!("{} COMPLETE, exit status {}", status.id, status.exit.0)
}

fn container_event_class(event: ClientEvent) -> &'static str {
    match event {
        ClientEvent::Start => "NMClientAsyncImpl$StartContainerEvent",
        ClientEvent::Update => "NMClientAsyncImpl$UpdateContainerResourceEvent",
        ClientEvent::Query | ClientEvent::Stop => "NMClientAsyncImpl$ContainerEvent",
    }
}
