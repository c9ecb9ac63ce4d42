//! The methods that do the same job in each scheduler, and the scheduler's events.

use super::heartbeat::Phase;
use super::{Names, Stack, Thread, Walk, Work};
use crate::config::SchedulerSettings;
use crate::model::SchedulerEvent;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SchedulerKind {
    Capacity,
    Fair,
    Fifo,
}

pub(super) struct SchedulerFrames {
    pub kind: SchedulerKind,
    pub service_init: Names,
    pub service_start: Names,
    pub service_stop: Names,
    pub reinitialize: Names,
    pub handle: Names,
    pub resolve_queue_name: Names,
    pub add_application: Names,
    pub remove_application: Names,
    pub add_attempt: Names,
    pub remove_attempt: Names,
    pub add_node: Names,
    pub remove_node: Names,
    pub resize_node: Names,
    pub node_update: Names,
    pub allocate: Names,
    /// From `allocate` to where the answer is gathered.
    pub get_allocation: Names,
    pub normalize: Names,
    /// Inside `AbstractYarnScheduler.completedContainer`.
    pub completed_container: Names,
    pub unreserve: Names,
    pub pre_validate_move: Names,
    pub move_application: Names,
}

static CAPACITY: SchedulerFrames = SchedulerFrames {
    kind: SchedulerKind::Capacity,
    service_init: &["CapacityScheduler.serviceInit"],
    service_start: &["CapacityScheduler.serviceStart"],
    service_stop: &["CapacityScheduler.serviceStop"],
    reinitialize: &["CapacityScheduler.reinitialize"],
    handle: &["CapacityScheduler.handle"],
    resolve_queue_name: &["CapacityScheduler.resolveReservationQueueName"],
    add_application: &["CapacityScheduler.addApplication"],
    remove_application: &["CapacityScheduler.doneApplication"],
    add_attempt: &["CapacityScheduler.addApplicationAttempt"],
    remove_attempt: &["CapacityScheduler.doneApplicationAttempt"],
    add_node: &["CapacityScheduler.addNode"],
    remove_node: &["CapacityScheduler.removeNode"],
    resize_node: &["CapacityScheduler.updateNodeAndQueueResource"],
    node_update: &["CapacityScheduler.nodeUpdate"],
    allocate: &["CapacityScheduler.allocate"],
    get_allocation: &["FiCaSchedulerApp.getAllocation"],
    normalize: &["AbstractYarnScheduler.getNormalizedResource"],
    completed_container: &[
        "CapacityScheduler.completedContainerInternal",
        "AbstractLeafQueue.completedContainer",
        "FiCaSchedulerApp.containerCompleted",
    ],
    unreserve: &["FiCaSchedulerApp.unreserve"],
    pre_validate_move: &["CapacityScheduler.preValidateMoveApplication"],
    move_application: &["CapacityScheduler.moveApplication"],
};

static FAIR: SchedulerFrames = SchedulerFrames {
    kind: SchedulerKind::Fair,
    service_init: &["FairScheduler.serviceInit"],
    service_start: &["FairScheduler.serviceStart"],
    service_stop: &["FairScheduler.serviceStop"],
    reinitialize: &["FairScheduler.reinitialize"],
    handle: &["FairScheduler.handle"],
    resolve_queue_name: &["FairScheduler.resolveReservationQueueName"],
    add_application: &["FairScheduler.addApplication"],
    remove_application: &["FairScheduler.removeApplication"],
    add_attempt: &["FairScheduler.addApplicationAttempt"],
    remove_attempt: &["FairScheduler.removeApplicationAttempt"],
    add_node: &["FairScheduler.addNode"],
    remove_node: &["FairScheduler.removeNode"],
    resize_node: &["FairScheduler.updateNodeResource"],
    node_update: &["FairScheduler.nodeUpdate"],
    allocate: &["FairScheduler.allocate"],
    get_allocation: &[],
    normalize: &["FairScheduler.getNormalizedResource"],
    completed_container: &["FairScheduler.completedContainerInternal", "FSAppAttempt.containerCompleted"],
    unreserve: &["FSAppAttempt.unreserve"],
    pre_validate_move: &["FairScheduler.preValidateMoveApplication"],
    move_application: &["FairScheduler.moveApplication"],
};

static FIFO: SchedulerFrames = SchedulerFrames {
    kind: SchedulerKind::Fifo,
    service_init: &["FifoScheduler.serviceInit"],
    service_start: &["FifoScheduler.serviceStart"],
    service_stop: &["FifoScheduler.serviceStop"],
    reinitialize: &[],
    handle: &["FifoScheduler.handle"],
    resolve_queue_name: &[],
    add_application: &["FifoScheduler.addApplication"],
    remove_application: &["FifoScheduler.doneApplication"],
    add_attempt: &["FifoScheduler.addApplicationAttempt"],
    remove_attempt: &["FifoScheduler.doneApplicationAttempt"],
    add_node: &["FifoScheduler.addNode"],
    remove_node: &["FifoScheduler.removeNode"],
    resize_node: &["AbstractYarnScheduler.updateNodeResource"],
    node_update: &["FifoScheduler.nodeUpdate"],
    allocate: &["FifoScheduler.allocate"],
    get_allocation: &[],
    normalize: &["AbstractYarnScheduler.getNormalizedResource"],
    completed_container: &["FifoScheduler.completedContainerInternal", "FiCaSchedulerApp.containerCompleted"],
    unreserve: &[],
    pre_validate_move: &["AbstractYarnScheduler.preValidateMoveApplication"],
    move_application: &[],
};

impl SchedulerFrames {
    pub fn of(settings: &SchedulerSettings) -> &'static Self {
        match settings {
            SchedulerSettings::Capacity(_) => &CAPACITY,
            SchedulerSettings::Fair(_) => &FAIR,
            SchedulerSettings::Fifo => &FIFO,
        }
    }
}

impl Walk<'_> {
    pub(super) fn take_scheduler_event(&mut self, event: &SchedulerEvent) -> Stack {
        let scheduler = self.scheduler;
        let handle =
            Stack::on(Thread::SchedulerDispatcher, &["EventDispatcher$EventProcessor.run"]).then(scheduler.handle);
        let (work, method): (_, Names) = match event {
            SchedulerEvent::AppAdded(_) => return self.begin(Work::Other, handle).then(scheduler.resolve_queue_name),
            SchedulerEvent::AppRemoved(_) => (Work::Other, scheduler.remove_application),
            SchedulerEvent::AppAttemptAdded { .. } => (Work::AddAttempt, scheduler.add_attempt),
            SchedulerEvent::AppAttemptRemoved { .. } => (Work::RemoveAttempt, scheduler.remove_attempt),
            SchedulerEvent::NodeAdded { .. } => (Work::ChangeCluster, scheduler.add_node),
            SchedulerEvent::NodeRemoved(_) => (Work::ChangeCluster, scheduler.remove_node),
            SchedulerEvent::NodeResourceUpdate(..) => (Work::ChangeCluster, scheduler.resize_node),
            SchedulerEvent::NodeUpdate(..) => (Work::Heartbeat(Phase::Arrival), scheduler.node_update),
            SchedulerEvent::ContainerExpired(_) | SchedulerEvent::ReleaseContainer(_) => (Work::Other, &[]),
            _ if scheduler.kind != SchedulerKind::Capacity => (Work::Other, &[]),
            SchedulerEvent::NodeLabelsUpdate(_) => {
                (Work::ChangeCluster, &["CapacityScheduler.updateNodeLabelsAndQueueResource"])
            }
            SchedulerEvent::MarkContainerForPreemption(_) => {
                (Work::Other, &["CapacityScheduler.markContainerForPreemption"])
            }
            SchedulerEvent::MarkContainerForKillable(_) => {
                (Work::Other, &["CapacityScheduler.markContainerForKillable"])
            }
            SchedulerEvent::KillReservedContainer(..) => (Work::Other, &["CapacityScheduler.killReservedContainer"]),
            SchedulerEvent::AutoQueueDeletion(_) => (Work::Other, &["CapacityScheduler.removeAutoCreatedQueue"]),
            SchedulerEvent::ManageQueue(_) => {
                (Work::Other, &["ManagedParentQueue.validateAndApplyQueueManagementChanges"])
            }
        };
        self.begin(work, handle.then(method))
    }
}
