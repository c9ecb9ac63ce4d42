//! Who has posted each event. A record's `from` is the dispatcher that has delivered it.

use super::{Fact, Part, Record};
use crate::model::{Event, MoveStep, RmAppAttemptEvent, RmAppEvent, RmNodeEvent, SchedulerEvent, Subject};

impl Record {
    /// The part whose code has sent this step's call, reply or event; `None` for work within one part.
    pub fn sender(&self) -> Option<Part> {
        match &self.fact {
            Fact::Transition { event: Some(event), .. }
            | Fact::InvalidEvent { event: Some(event), .. }
            | Fact::EventDropped(_, event) => of_event(event),
            Fact::SchedulerEvent { event, .. } | Fact::EventForwarded(event) => Some(of_scheduler_event(event)),
            Fact::NodesListEvent(..) => Some(Part::NodeMachine),
            Fact::AppManagerEvent(..) => Some(Part::AppMachine),
            Fact::LauncherEvent(..) => Some(Part::AttemptMachine),
            Fact::StoreEvent { .. } if self.attempt.is_some() => Some(Part::AttemptMachine),
            Fact::StoreEvent { .. } => Some(Part::AppMachine),
            Fact::Move(_, MoveStep::Audited { .. }) => None,
            Fact::Move(..) if self.frames.iter().any(|frame| frame.is_of_2_6()) => Some(Part::AppMachine),
            Fact::PlacementTask(_) => Some(Part::MasterService),
            Fact::Transition { arc, .. } if matches!(arc.subject, Subject::Container(_)) => Some(Part::Scheduler),
            _ => self.from.filter(|from| from.lane().is_none()),
        }
    }
}

fn of_event(event: &Event) -> Option<Part> {
    match event {
        Event::App(_, event) => Some(of_app_event(event)),
        Event::Attempt(_, event) => Some(of_attempt_event(event)),
        Event::Node(_, event) => Some(of_node_event(event)),
        _ => None,
    }
}

fn of_app_event(event: &RmAppEvent) -> Part {
    use RmAppEvent::*;
    match event {
        Start | Recover => Part::AppManager,
        Kill { .. } | Move { .. } => Part::ClientService,
        AppNewSaved | AppUpdateSaved => Part::Store,
        AppAccepted | AppRejected { .. } => Part::Scheduler,
        AttemptLaunched
        | AttemptRegistered
        | AttemptUnregistered
        | AttemptFinished
        | AttemptFailed { .. }
        | AttemptKilled => Part::AttemptMachine,
        NodeUpdate(_) => Part::NodesList,
        AppRunningOnNode(_) => Part::ContainerMachine,
    }
}

fn of_attempt_event(event: &RmAppAttemptEvent) -> Part {
    use RmAppAttemptEvent::*;
    match event {
        Start { .. } | Kill | Recover => Part::AppMachine,
        AttemptAdded => Part::Scheduler,
        ContainerAllocated | ContainerFinished(..) => Part::ContainerMachine,
        AttemptNewSaved | AttemptUpdateSaved => Part::Store,
        Launched | LaunchFailed => Part::Launcher,
        Registered | StatusUpdate { .. } | Unregistered(_) => Part::MasterService,
        Expire => Part::Monitors,
    }
}

fn of_node_event(event: &RmNodeEvent) -> Part {
    use RmNodeEvent::*;
    match event {
        Started { .. } | StatusUpdate { .. } | Reconnected { .. } | Rebooting | Shutdown => Part::Tracker,
        ResourceUpdate(option) if option.kills_excess => Part::Scheduler,
        ResourceUpdate(_) => Part::AdminService,
        Decommission | GracefulDecommission(_) | Recommission => Part::NodesList,
        CleanupApp(_) => Part::AppMachine,
        CleanupContainer(_) => Part::ContainerMachine,
        UpdateContainer(..) => Part::Scheduler,
        FinishedContainersPulledByAm(_) => Part::AttemptMachine,
        Expire => Part::Monitors,
    }
}

fn of_scheduler_event(event: &SchedulerEvent) -> Part {
    use SchedulerEvent::*;
    match event {
        NodeAdded { .. } | NodeRemoved(_) | NodeUpdate(..) | NodeResourceUpdate(..) => Part::NodeMachine,
        NodeLabelsUpdate(_) => Part::AdminService,
        AppAdded(_) | AppRemoved(_) => Part::AppMachine,
        AppAttemptAdded { .. } | AppAttemptRemoved { .. } => Part::AttemptMachine,
        ContainerExpired(_) => Part::Monitors,
        ReleaseContainer(_)
        | MarkContainerForPreemption(_)
        | MarkContainerForKillable(_)
        | KillReservedContainer(..)
        | AutoQueueDeletion(_)
        | ManageQueue(_) => Part::Scheduler,
    }
}
