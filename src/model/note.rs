//! The sub-steps that the ResourceManager reports while somebody watches. This module models nothing in Hadoop.

use super::{
    AllocateStep, AppCheck, AppId, AttemptId, ContainerId, DispatcherStep, Event, EventQueue, EventType, Limit,
    LogStatement, NodeId, NodeType, PlacementStep, PreemptionStep, Resource, Service, ServiceState, Text, TransferStep,
    UpdateStep,
};

#[derive(Clone, Debug)]
pub enum Note {
    Service(Service, ServiceState),
    /// From now on `by` is given the events of this type.
    HandlerRegistered {
        event_type: EventType,
        by: Service,
    },
    /// The oldest event of a queue was taken out.
    Dispatched(EventQueue, Event),
    /// A state machine has followed a row of its table. `from` equals `to` if the state has not changed.
    Transition {
        subject: Subject,
        from: &'static str,
        on: &'static str,
        to: &'static str,
        meaning: &'static str,
    },
    /// The machine's table has no row for this event in this state.
    Invalid {
        subject: Subject,
        state: &'static str,
        on: &'static str,
    },
    /// A master's call reached this link of the processor chain.
    Processor {
        attempt: AttemptId,
        name: Text,
    },
    Issued(AttemptId, Token),
    /// A liveness monitor gave up on something.
    Expired(Service, Subject),
    /// The news of a container's end was thrown away before its master could fetch it.
    ReportDropped(ContainerId),
    /// A request was rounded to what the scheduler hands out.
    Normalized {
        app: AppId,
        asked: Resource,
        granted: Resource,
    },
    Decision(Decision),
    Placement(AppId, PlacementStep),
    Update(ContainerId, UpdateStep),
    Move(AppId, MoveStep),
    AppCheck(Box<AppCheck>),
    /// The application has passed the checks of admission, and the scheduler now keeps a record of it.
    Admitted(AppId),
    Allocate(AttemptId, AllocateStep),
    Dispatcher(AppId, DispatcherStep),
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
    /// The application will be killed if it still runs so many seconds after its submission.
    LifetimeSet(AppId, i64),
    Plan(super::PlanStep),
    Recovery(RecoveryStep),
    Preemption(PreemptionStep),
    /// Hadoop logs at this point. This is no step of its own, and belongs to the step before it.
    Logged(Box<LogStatement>),
}

/// A stage of moving an application to another queue.
#[derive(Clone, Debug)]
pub enum MoveStep {
    /// The user may move the application, and its state allows a move.
    Checked {
        user: Text,
        queue: Text,
    },
    /// The scheduler sees no reason why the move should fail.
    PreValidated,
    Stored {
        queue: Text,
    },
    Moved {
        from: Text,
        to: Text,
    },
    /// The move failed after all, so the state store gets the old queue back.
    RolledBack {
        queue: Text,
    },
    /// The line in the audit log; `failure` is why the move was refused.
    Audited {
        user: Text,
        failure: Option<Text>,
    },
}

/// What the watcher finds of a node that is being decommissioned. Models `DecommissioningNodeStatus`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DrainStep {
    WaitContainer(usize),
    /// No container runs, but applications that have had one here may still need what they left on the node.
    WaitApp(usize),
    Timeout,
    /// The same, found by the watcher's poll.
    TimeoutWhileSilent,
    Ready,
}

/// A step of getting back to where an earlier ResourceManager was.
#[derive(Clone, Copy, Debug)]
pub enum RecoveryStep {
    /// Recovery is off, so every application is forgotten.
    NothingStored,
    /// The state store was read. New container ids carry the `epoch`.
    Loaded { apps: usize, epoch: u32 },
    /// A node has reported a container that no running attempt owns, and is told to stop it.
    Orphan(ContainerId),
}

/// Something that has a state machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    App(AppId),
    Attempt(AttemptId),
    Container(ContainerId),
    Node(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    /// Lets a master talk to the ResourceManager.
    Am,
    /// Lets a master talk to one NodeManager.
    Node(NodeId),
    /// Lets a master start one container.
    Container(ContainerId),
}

/// A step of the scheduler's reasoning.
#[derive(Clone, Debug)]
pub enum Decision {
    /// The application's master may now be placed.
    Activated {
        app: AppId,
        queue: Text,
    },
    /// A queue was made for an application that was sent there.
    QueueCreated {
        queue: Text,
        guaranteed: Resource,
    },
    /// A queue that was made on demand has been idle for too long.
    QueueRemoved {
        queue: Text,
    },
    /// A managed parent's leaf has been given a guarantee in one partition, or has lost it.
    LeafCapacityChanged {
        queue: Text,
        label: super::Label,
        guaranteed: Option<Resource>,
    },
    /// The node's room is offered to a queue that uses this fraction of its share. The queue is `first` if no sibling
    /// came before.
    QueueTried {
        node: NodeId,
        queue: Text,
        used_share: f32,
        first: bool,
    },
    /// A step of the search for a container, or a check of an activation, which involves no node.
    Step {
        node: Option<NodeId>,
        app: Option<AppId>,
        step: super::SchedulingStep,
    },
    /// A limit has held. There is no `app` if the limit has stopped a whole queue or node.
    Blocked {
        node: Option<NodeId>,
        app: Option<AppId>,
        limit: Limit,
    },
    Allocated {
        container: ContainerId,
        node: NodeId,
        size: Resource,
        locality: NodeType,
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
}
