//! What a step was, with its numbers.

use super::{StartUpStep, StateChange};
use crate::model::{
    AllocateStep, AmLauncherEvent, AppCheck, AppId, AppManagerEvent, AttemptId, ContainerId, DispatcherStep, DrainStep,
    Event, EventType, Label, Limit, Millis, MoveStep, NodeId, NodeType, NodesListEvent, Place, PlacementStep,
    PlacementTask, PlanStep, PreemptionStep, RecoveryStep, Resource, RmStateStoreEvent, Scale, SchedulerEvent, Service,
    ServiceState, Subject, Text, Token, TransferStep, UpdateStep, UserId,
};
use crate::rm::{Call, Reply, YarnException};
use crate::scenario::ActionKind;
use crate::sim::AmNote;

#[derive(Clone, Debug)]
pub enum Fact {
    // What people do, calls, and their answers.
    Action(ActionKind),
    ImpossibleAction(ActionKind, &'static str),
    Call(Call),
    Reply(Reply),
    Exception(YarnException),

    // Events. A container's are handed over directly, so their `event` is `None`.
    /// A state machine has followed a row of its table, which may leave the machine in the same state.
    Transition {
        arc: StateChange,
        meaning: &'static str,
        event: Option<Event>,
    },
    /// The machine's table has no row for this event in this state.
    InvalidEvent {
        subject: Subject,
        state: &'static str,
        on: &'static str,
        event: Option<Event>,
    },
    /// The event's addressee no longer exists.
    EventDropped(Subject, Event),
    /// The main dispatcher has put an event on the scheduler's queue.
    EventForwarded(SchedulerEvent),
    /// `label` is what the scheduler finds on the node for a `NODE_LABELS_UPDATE`.
    SchedulerEvent {
        event: SchedulerEvent,
        label: Label,
    },
    NodesListEvent(NodeId, NodesListEvent),
    AppManagerEvent(AppId, AppManagerEvent),
    LauncherEvent(AttemptId, AmLauncherEvent),
    StoreEvent {
        event: RmStateStoreEvent,
        is_null_store: bool,
    },
    PlacementTask(PlacementTask),

    // The ResourceManager's services.
    Service(Service, ServiceState),
    HandlerRegistered {
        event_type: EventType,
        by: Service,
    },
    /// A master's call has reached the processor of this name.
    Processor(Text),
    TokenIssued(AttemptId, Token),
    /// A liveness monitor has given up.
    Expired(Service, Subject),
    /// The news of a container's end was thrown away before its master could fetch it.
    ReportDropped(ContainerId),
    Normalized {
        app: AppId,
        asked: Resource,
        granted: Resource,
        minimum: Resource,
    },
    Placement(AppId, PlacementStep),
    Update(ContainerId, UpdateStep),
    Move(AppId, MoveStep),
    Recovery(RecoveryStep),
    /// A check of an admission or of a move.
    AppCheck(Box<AppCheck>),
    /// The scheduler has made its record of a new application.
    Admitted {
        app: AppId,
        user: UserId,
        queue: Text,
    },
    StartUp(StartUpStep),
    /// The launcher's thread gives an order to its pool.
    LaunchHandedOver(AttemptId, AmLauncherEvent),
    AllocateStep(AttemptId, AllocateStep),
    PlacementDispatcher(AppId, DispatcherStep),
    Transfer(AppId, TransferStep),
    /// Capacity's search has found a container to allocate or to reserve, which the commit may yet refuse.
    Proposed {
        app: AppId,
        node: NodeId,
        size: Resource,
        is_reservation: bool,
        /// Whether the proposal goes into the committer's backlog. If not, it is committed at once.
        is_queued: bool,
    },

    /// The committer has taken a proposal out of the backlog, which holds so many more.
    Committing {
        app: AppId,
        node: NodeId,
        size: Resource,
        is_reservation: bool,
        backlog: usize,
    },
    Drain(NodeId, DrainStep),
    /// In seconds from the submission.
    LifetimeSet(AppId, i64),
    Plan(PlanStep),

    // The scheduler's decisions.
    Activated {
        app: AppId,
        queue: Text,
        is_waiting_for_am_container: bool,
    },
    QueueCreated {
        queue: Text,
        guaranteed: Resource,
    },
    QueueRemoved {
        queue: Text,
    },
    /// A managed parent's leaf has been given a guarantee in one partition, or has lost it.
    LeafCapacityChanged {
        queue: Text,
        label: Label,
        guaranteed: Option<Resource>,
    },
    /// The node is offered to a queue that uses this fraction of its share; `first` if no sibling came before.
    QueueTried {
        node: NodeId,
        queue: Text,
        used_share: f32,
        first: bool,
    },
    /// A step of the search for a container, or a check of an activation, which involves no node.
    Scheduling {
        node: Option<NodeId>,
        app: Option<AppId>,
        step: crate::model::SchedulingStep,
    },
    /// A limit has stopped an application, or else a whole queue or node.
    Blocked {
        node: Option<NodeId>,
        app: Option<AppId>,
        limit: ReachedLimit,
    },
    Allocated {
        container: ContainerId,
        node: NodeId,
        size: Resource,
        locality: NodeType,
        is_am: bool,
    },
    Reserved {
        container: ContainerId,
        node: NodeId,
        size: Resource,
    },
    Unreserved {
        container: ContainerId,
        node: NodeId,
    },
    Preemption(PreemptionStep),

    /// A step inside a master, which waits for `retry_interval` before it calls a silent node again.
    Master {
        attempt: AttemptId,
        note: AmNote,
        retry_interval: Millis,
    },
}

/// A limit, with what cannot be read from its numbers once the cluster has another size.
#[derive(Clone, Debug, PartialEq)]
pub struct ReachedLimit {
    pub limit: Limit,
    /// Whether a user limit is the user's share of the queue, rather than the ceiling of `user-limit-factor`.
    pub is_user_share: bool,
}

impl ReachedLimit {
    pub fn new(limit: Limit, scale: Scale) -> Self {
        let is_user_share =
            matches!(&limit, Limit::User { limit, .. } if scale.less_than(limit.user_share, limit.max_user_limit));
        Self { limit, is_user_share }
    }
}

impl Fact {
    /// The service that is set up or registers, or the monitor that gives up.
    pub fn service(&self) -> Option<Service> {
        match *self {
            Self::Service(service, _) | Self::HandlerRegistered { by: service, .. } | Self::Expired(service, _) => {
                Some(service)
            }
            _ => None,
        }
    }

    /// How many containers an allocate call wants or the placement algorithm has placed; or how many offers a request
    /// has let pass for the sake of locality.
    pub fn count(&self) -> Option<i64> {
        match self {
            Self::Call(Call::Allocate(call)) => {
                let totals = call.ask.iter().filter(|ask| ask.place() == Place::ANY).map(|ask| ask.count);
                Some(totals.chain(call.schedule.iter().map(|request| request.count)).map(i64::from).sum())
            }
            Self::Placement(_, PlacementStep::Planned { placed, .. }) => Some(*placed as i64),
            Self::Blocked { limit: ReachedLimit { limit: Limit::LocalityDelay { missed, .. }, .. }, .. } => {
                Some((*missed).into())
            }
            _ => None,
        }
    }

    /// How much is allocated or reserved, or how much a round of preemption sets out to take from a queue.
    pub fn size(&self) -> Option<Resource> {
        match self {
            Self::Allocated { size, .. } | Self::Reserved { size, .. } => Some(*size),
            Self::Preemption(PreemptionStep::OverIdeal(share)) => Some(share.to_take),
            _ => None,
        }
    }
}
