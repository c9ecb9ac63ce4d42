//! Taking containers back from the queues and applications that have too much. Hadoop has no classes for these figures,
//! and only logs them.

use super::{AppId, ContainerId, Label, Millis, NodeId, Resource, Text};

/// A container that has been chosen to make room.
#[derive(Clone, Debug, PartialEq)]
pub struct Victim {
    pub container: ContainerId,
    pub node: NodeId,
    pub size: Resource,
    pub beneficiary: Beneficiary,
    pub chosen: Millis,
    /// When the container's time is up. Fair kills it then, whatever has changed. Capacity kills it in the first round
    /// from then on that chooses it again.
    pub due: Millis,
}

/// For whom room is made.
#[derive(Clone, Debug, PartialEq)]
pub enum Beneficiary {
    /// Fair: an application that has been below its share for too long. The room is kept for it.
    Starved(AppId),
    /// Capacity: the leaf furthest below its ideal share. The room goes to whoever the next heartbeat picks.
    Queue(Option<Text>),
    /// Capacity: an application of the same queue that has a higher priority, or whose user has less.
    SameQueue(AppId),
    /// Capacity: an application that has reserved the node.
    Reservation(AppId),
}

/// What a queue would have if room could change hands at once, as of Capacity's latest round.
#[derive(Clone, Debug, PartialEq)]
pub struct IdealShare {
    pub queue: Text,
    pub partition: Label,
    pub used: Resource,
    pub ideal: Resource,
    /// How much of the excess that round set out to take back.
    pub to_take: Resource,
}

/// What preemption has cost an application. As in Hadoop's metrics, a container counts from its allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PreemptionMetrics {
    pub containers: u32,
    /// The containers' sizes, each times the milliseconds for which it was held.
    pub work: Resource,
}

impl std::ops::AddAssign for PreemptionMetrics {
    fn add_assign(&mut self, more: Self) {
        self.containers += more.containers;
        self.work += more.work;
    }
}

#[derive(Clone, Debug)]
pub enum PreemptionStep {
    /// The application lacks so much of its fair share, and so much of its queue's minimum share.
    Starved {
        app: AppId,
        of_fair_share: Resource,
        of_min_share: Resource,
    },
    /// No node has enough containers that may be taken.
    NothingToTake {
        app: AppId,
        need: Resource,
    },
    /// Every queue's figures in a round that sets out to take something.
    IdealShares(std::sync::Arc<[IdealShare]>),
    OverIdeal(IdealShare),
    Chosen(Victim),
    /// The same choice, while `observe_only` keeps anything from coming of it.
    Observed(Victim),
    /// Later rounds have not chosen the container again.
    Spared(ContainerId),
    /// The kill went to the reservation that the container began as.
    Missed(ContainerId),
    Killed(ContainerId),
}
