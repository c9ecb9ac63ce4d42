//! The containers and queues that a fact mentions.

use super::Fact;
use crate::model::{
    Beneficiary, ContainerId, Few, Limit, MoveStep, PlacementStep, PlanStep, PreemptionStep, RecoveryStep,
    SchedulerEvent, Text, Token,
};
use crate::rm::{Call, Reply};
use crate::scenario::ActionKind;
use crate::sim::{AmNote, ThreadStep};

impl Fact {
    /// Leaves out a container that the whole step is about, which `Record::of_container` adds.
    pub(super) fn containers(&self) -> Few<ContainerId> {
        match self {
            Self::Call(Call::Heartbeat { launched, finished, resized, .. }) => {
                launched.iter().chain(resized).copied().chain(finished.iter().map(|status| status.id)).collect()
            }
            Self::Call(Call::Allocate(call)) => {
                call.release.iter().copied().chain(call.update.iter().map(|update| update.id)).collect()
            }
            Self::Reply(Reply::Heartbeat(reply)) => {
                reply.kill.iter().copied().chain(reply.resize.iter().map(|&(id, _)| id)).collect()
            }
            Self::Reply(Reply::Allocated(reply)) => {
                let allocated = reply.allocated.iter().map(|container| container.id);
                let completed = reply.completed.iter().map(|status| status.id);
                allocated.chain(completed).chain(reply.preempt.iter().copied()).collect()
            }
            Self::SchedulerEvent { event: SchedulerEvent::NodeUpdate(_, Some(news)), .. } => {
                news.launched.iter().copied().chain(news.finished.iter().map(|status| status.id)).collect()
            }
            Self::Action(
                ActionKind::QueryContainer { container }
                | ActionKind::StopContainer { container }
                | ActionKind::ResizeContainer { container, .. },
            )
            | Self::TokenIssued(_, Token::Container(container))
            | Self::Recovery(RecoveryStep::Orphan(container))
            | Self::Master {
                note:
                    AmNote::RequestSatisfied { container, .. }
                    | AmNote::Surplus { container, .. }
                    | AmNote::NmClient { container, .. }
                    | AmNote::NodeUnreachable { container, .. }
                    | AmNote::Thread(
                        ThreadStep::LaunchThreadStarted(container)
                        | ThreadStep::EventQueued(container, _)
                        | ThreadStep::EventTaken(container, _),
                    )
                    | AmNote::ExecutorIdle(container)
                    | AmNote::ReducePreempted(container)
                    | AmNote::PreemptionHeeded(container)
                    | AmNote::KilledForMemory(container, _),
                ..
            } => Few::from([*container]),
            _ => Few::new(),
        }
    }

    pub(super) fn queues(&self) -> Few<Text> {
        match self {
            Self::Call(Call::Submit(submission)) => Few::from([submission.queue.as_str().into()]),
            Self::Call(Call::Move { queue, .. }) => Few::from([queue.as_str().into()]),
            Self::Reply(Reply::AmRegistered(reply)) => Few::from([reply.queue.clone()]),
            Self::SchedulerEvent { event: SchedulerEvent::AppAdded(event), .. } => Few::from([event.queue.clone()]),
            Self::Move(_, MoveStep::Moved { from, to }) => [from, to].into_iter().cloned().collect(),
            Self::Preemption(PreemptionStep::OverIdeal(share)) => Few::from([share.queue.clone()]),
            Self::Preemption(PreemptionStep::Chosen(victim) | PreemptionStep::Observed(victim)) => {
                match &victim.beneficiary {
                    Beneficiary::Queue(queue) => queue.iter().cloned().collect(),
                    _ => Few::new(),
                }
            }
            Self::AppCheck(check) => check.condition.queue().into_iter().cloned().collect(),
            Self::Blocked { limit, .. } => queue_of(&limit.limit).into_iter().cloned().collect(),
            Self::Placement(
                _,
                PlacementStep::Verdict { limit: Some(limit), .. }
                | PlacementStep::CommitRefused { limit: Some(limit), .. },
            ) => queue_of(limit).into_iter().cloned().collect(),
            Self::SchedulerEvent {
                event: SchedulerEvent::ManageQueue(queue) | SchedulerEvent::AutoQueueDeletion(queue),
                ..
            }
            | Self::Plan(
                PlanStep::Placed { plan: queue, .. }
                | PlanStep::Dropped { plan: queue, .. }
                | PlanStep::QueueAdded(queue)
                | PlanStep::Entitled { queue, .. }
                | PlanStep::Expired { queue, .. },
            )
            | Self::QueueRemoved { queue }
            | Self::Move(
                _,
                MoveStep::Checked { queue, .. } | MoveStep::Stored { queue } | MoveStep::RolledBack { queue },
            )
            | Self::Admitted { queue, .. }
            | Self::Activated { queue, .. }
            | Self::QueueCreated { queue, .. }
            | Self::LeafCapacityChanged { queue, .. }
            | Self::QueueTried { queue, .. } => Few::from([queue.clone()]),
            _ => Few::new(),
        }
    }
}

fn queue_of(limit: &Limit) -> Option<&Text> {
    match limit {
        Limit::QueueMax { queue, .. }
        | Limit::QueueHeadroom { queue, .. }
        | Limit::User { queue, .. }
        | Limit::UserForgotten { queue, .. }
        | Limit::AmLimit { queue, .. }
        | Limit::UserAmLimit { queue, .. }
        | Limit::MaxRunningApps { queue, user: None, .. }
        | Limit::MaxAmShare { queue, .. }
        | Limit::LabelClosed { queue, .. } => Some(queue),
        _ => None,
    }
}
