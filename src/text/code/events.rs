//! Events as instances of Hadoop's classes.

use super::Object;
use super::objects::status;
use crate::model::{
    AppId, AttemptId, Event, NodeId, PlacementTask, RmAppAttemptEvent, RmAppEvent, RmNodeEvent, RmStateStoreEvent,
    SchedulerEvent, Subject, TaggedRequest, units,
};
use crate::text::Words;

impl Words<'_> {
    pub(super) fn event_object(self, event: &Event) -> Object {
        let typed = |class| Object::new(class).with("type", event.name());
        match *event {
            Event::App(app, ref event) => self.app_event(app, event),
            Event::Attempt(attempt, ref event) => self.attempt_event(attempt, event),
            Event::Node(node, ref event) => self.node_event(node, event),
            Event::Scheduler(ref event) => self.scheduler_event_object(event),
            Event::NodesList(node, _) => typed("NodesListManagerEvent").with("node", self.place(node)),
            Event::AppManager(app, _) => typed("RMAppManagerEvent").with("appId", self.app(app)),
            Event::Launcher(attempt, _) => typed("AMLauncherEvent").with("appAttempt", self.attempt(attempt)),
            Event::Store(RmStateStoreEvent::StoreApp(app)) => {
                typed("RMStateStoreAppEvent").with("appState", self.app(app))
            }
            Event::Store(RmStateStoreEvent::UpdateApp { app, is_end }) => {
                typed("RMStateUpdateAppEvent").with("appState", self.app(app)).with("notifyApplication", is_end)
            }
            Event::Store(RmStateStoreEvent::RemoveApp(app)) => {
                typed("RMStateStoreRemoveAppEvent").with("appState", self.app(app))
            }
            Event::Store(RmStateStoreEvent::StoreAppAttempt(attempt)) => {
                typed("RMStateStoreAppAttemptEvent").with("attemptState", self.attempt(attempt))
            }
            Event::Store(RmStateStoreEvent::UpdateAppAttempt(attempt)) => {
                typed("RMStateUpdateAppAttemptEvent").with("attemptState", self.attempt(attempt))
            }
            Event::Placement(ref task) => self.placement_task_object(task),
        }
    }

    /// An event that is handed to its machine without passing through a queue.
    pub(super) fn direct_event(self, subject: Subject, on: &'static str) -> Object {
        let typed = |class| Object::new(class).with("type", on);
        match subject {
            Subject::App(app) if on == "NODE_UPDATE" => typed("RMAppNodeUpdateEvent").with("appId", self.app(app)),
            Subject::App(app) => typed("RMAppRecoverEvent").with("appId", self.app(app)),
            Subject::Attempt(attempt) => typed("RMAppAttemptEvent").with("appAttemptId", self.attempt(attempt)),
            Subject::Node(node) => typed("RMNodeEvent").with("nodeId", self.place(node)),
            Subject::Container(id) => typed(container_event_class(on)).with("containerId", id),
        }
    }

    fn attempt(self, attempt: AttemptId) -> String {
        self.subject(Subject::Attempt(attempt))
    }

    fn app_event(self, app: AppId, event: &RmAppEvent) -> Object {
        let of = |class| Object::new(class).with("type", <&str>::from(event)).with("appId", self.app(app));
        match *event {
            RmAppEvent::Kill { ref by } => of("RMAppKillByClientEvent").with("callerUGI", by),
            RmAppEvent::AppRejected { ref why } => of("RMAppEvent").with("diagnosticMsg", why),
            RmAppEvent::AttemptFailed { keep_containers } => {
                of("RMAppFailedAttemptEvent").with("transferStateFromPreviousAttempt", keep_containers)
            }
            RmAppEvent::NodeUpdate(node) => of("RMAppNodeUpdateEvent").with("node", self.place(node)),
            RmAppEvent::AppRunningOnNode(node) => of("RMAppRunningOnNodeEvent").with("node", self.place(node)),
            RmAppEvent::Recover => of("RMAppRecoverEvent"),
            RmAppEvent::Move { ref queue, .. } => of("RMAppMoveEvent").with("targetQueue", queue),
            _ => of("RMAppEvent"),
        }
    }

    fn attempt_event(self, attempt: AttemptId, event: &RmAppAttemptEvent) -> Object {
        let of =
            |class| Object::new(class).with("type", <&str>::from(event)).with("appAttemptId", self.attempt(attempt));
        match *event {
            RmAppAttemptEvent::Start { inherit } => {
                of("RMAppStartAttemptEvent").with("transferStateFromPreviousAttempt", inherit)
            }
            RmAppAttemptEvent::ContainerFinished(node, ref finished) => of("RMAppAttemptContainerFinishedEvent")
                .with("containerStatus", status(finished))
                .with("nodeId", self.place(node)),
            RmAppAttemptEvent::Registered => of("RMAppAttemptRegistrationEvent"),
            RmAppAttemptEvent::StatusUpdate { progress } => {
                of("RMAppAttemptStatusupdateEvent").with("progress", units::percent(progress))
            }
            RmAppAttemptEvent::Unregistered(status) => {
                of("RMAppAttemptUnregistrationEvent").with("finalStatus", status)
            }
            _ => of("RMAppAttemptEvent"),
        }
    }

    fn node_event(self, node: NodeId, event: &RmNodeEvent) -> Object {
        let of = |class| Object::new(class).with("type", <&str>::from(event)).with("nodeId", self.place(node));
        match *event {
            RmNodeEvent::Started { ref finished } => {
                of("RMNodeStartedEvent").with_list("containerStatuses", finished.iter().map(status))
            }
            RmNodeEvent::StatusUpdate { healthy, ref finished, ref resized } => of("RMNodeStatusEvent")
                .with("nodeStatus.nodeHealthStatus.isNodeHealthy", healthy)
                .with_list("nodeStatus.containersStatuses", finished.iter().map(status))
                .with_list("nodeStatus.increasedContainers", resized),
            RmNodeEvent::Reconnected { ref size, ref finished } => of("RMNodeReconnectEvent")
                .with("reconnectedNode.totalCapability", self.size(**size))
                .with_list("containerStatuses", finished.iter().map(status)),
            RmNodeEvent::GracefulDecommission(seconds) => {
                of("RMNodeDecommissioningEvent").with("decommissioningTimeout", seconds)
            }
            RmNodeEvent::ResourceUpdate(ref option) => {
                of("RMNodeResourceUpdateEvent").with("resourceOption", self.size(option.size))
            }
            RmNodeEvent::CleanupApp(app) => of("RMNodeCleanAppEvent").with("appId", self.app(app)),
            RmNodeEvent::CleanupContainer(id) => of("RMNodeCleanContainerEvent").with("contId", id),
            RmNodeEvent::UpdateContainer(id, ref size) => {
                of("RMNodeUpdateContainerEvent").with("toBeUpdatedContainers", format!("{id} to {}", self.size(**size)))
            }
            RmNodeEvent::FinishedContainersPulledByAm(ref ids) => {
                of("RMNodeFinishedContainersPulledByAMEvent").with_list("containers", ids)
            }
            RmNodeEvent::Expire
            | RmNodeEvent::Rebooting
            | RmNodeEvent::Shutdown
            | RmNodeEvent::Decommission
            | RmNodeEvent::Recommission => of("RMNodeEvent"),
        }
    }

    pub(super) fn scheduler_event_object(self, event: &SchedulerEvent) -> Object {
        let typed = |class| Object::new(class).with("type", <&str>::from(event));
        let of_node = |class, node: NodeId| typed(class).with("rmNode", self.place(node));
        match *event {
            SchedulerEvent::NodeAdded { node, ref containers, .. } => {
                of_node("NodeAddedSchedulerEvent", node).with_list("containerReports", &containers.launched)
            }
            SchedulerEvent::NodeRemoved(node) => of_node("NodeRemovedSchedulerEvent", node),
            SchedulerEvent::NodeUpdate(node, _) => of_node("NodeUpdateSchedulerEvent", node),
            SchedulerEvent::NodeResourceUpdate(node, ref option) => {
                of_node("NodeResourceUpdateSchedulerEvent", node).with("resourceOption", self.size(option.size))
            }
            SchedulerEvent::NodeLabelsUpdate(node) => {
                typed("NodeLabelsUpdateSchedulerEvent").with("nodeToLabels", self.place(node))
            }
            SchedulerEvent::AppAdded(ref added) => typed("AppAddedSchedulerEvent")
                .with("applicationId", self.app(added.app))
                .with("queue", &added.queue)
                .with("user", self.user(added.user))
                .with_some("reservationID", added.reservation)
                .with("appPriority", added.priority)
                .with("placementContext", if added.placed_by_rule { &added.queue } else { "null" })
                .with("unmanagedAM", added.am_resource.is_none()),
            SchedulerEvent::AppRemoved(app) => typed("AppRemovedSchedulerEvent").with("applicationId", self.app(app)),
            SchedulerEvent::AppAttemptAdded { attempt, inherit } => typed("AppAttemptAddedSchedulerEvent")
                .with("applicationAttemptId", self.attempt(attempt))
                .with("transferStateFromPreviousAttempt", inherit),
            SchedulerEvent::AppAttemptRemoved { attempt, keep_containers, .. } => {
                typed("AppAttemptRemovedSchedulerEvent")
                    .with("applicationAttemptId", self.attempt(attempt))
                    .with("keepContainersAcrossAppAttempts", keep_containers)
            }
            SchedulerEvent::ContainerExpired(id) => typed("ContainerExpiredSchedulerEvent").with("containerId", id),
            SchedulerEvent::ReleaseContainer(id) => typed("ReleaseContainerEvent").with("container", id),
            SchedulerEvent::MarkContainerForPreemption(id)
            | SchedulerEvent::MarkContainerForKillable(id)
            | SchedulerEvent::KillReservedContainer(id, _) => {
                typed("ContainerPreemptEvent").with("aid", self.attempt(id.attempt)).with("container", id)
            }
            SchedulerEvent::AutoQueueDeletion(ref queue) => {
                typed("AutoCreatedQueueDeletionEvent").with("checkQueue", queue)
            }
            SchedulerEvent::ManageQueue(ref queue) => typed("QueueManagementChangeEvent").with("parentQueue", queue),
        }
    }

    pub(super) fn placement_task_object(self, task: &PlacementTask) -> Object {
        match *task {
            PlacementTask::Place(ref batch) => Object::new("BatchedRequests")
                .with("applicationId", self.app(batch.app))
                .with("placementAttempt", batch.round)
                .with_list(
                    "requests",
                    batch.requests.iter().map(|it| format!("{} × {}", it.count, self.tagged_request(&it.request))),
                )
                .with_list(
                    "blacklist",
                    batch.avoided.iter().map(|&(tag, node)| format!("{}: {}", self.names().tag(tag), self.place(node))),
                ),
            PlacementTask::Commit { ref request, node, round, .. } => Object::new("PlacedSchedulingRequest")
                .with("request", self.tagged_request(request))
                .with("nodes", self.place(node))
                .with("placementAttempt", round),
        }
    }

    fn tagged_request(self, request: &TaggedRequest) -> String {
        let tags: Vec<_> = request.tags.iter().map(|&tag| &**self.names().tag(tag)).collect();
        format!("{}, tags [{}]", self.size(request.size), tags.join(", "))
    }
}

fn container_event_class(on: &str) -> &'static str {
    match on {
        "RESERVED" => "RMContainerReservedEvent",
        "RECOVER" => "RMContainerRecoverEvent",
        "FINISHED" | "RELEASED" | "EXPIRE" | "KILL" => "RMContainerFinishedEvent",
        "ACQUIRE_UPDATED_CONTAINER" => "RMContainerUpdatesAcquiredEvent",
        "NM_DONE_CHANGE_RESOURCE" => "RMContainerNMDoneChangeResourceEvent",
        _ => "RMContainerEvent",
    }
}
