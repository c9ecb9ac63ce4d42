//! Which applications wait for the same cause, so that it is told once and fixes for it are sought once.

use std::mem::{Discriminant, discriminant};

use super::Reason;
use super::diagnosis::{BlockedRequest, Obstacle};
use super::settings::Keys;
use crate::model::{Label, Limit, RefusalKind, Resource, Text, UserId};
use crate::scheduler::Finding;
use crate::sim::{Job, World};

/// Equal for the applications that one and the same limit, or lack of room, holds up first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CauseKey {
    reason: Reason,
    label: Label,
    scope: Scope,
}

/// Whom an obstacle affects alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Scope {
    Cluster,
    Queue(Text),
    User(UserId),
    UserInQueue(UserId, Text),
    /// Requests of this size.
    Size(Resource),
    /// The copies of the application with this name.
    Copies(String),
    Refused {
        kind: Discriminant<RefusalKind>,
        queue: Text,
        user: String,
    },
}

impl CauseKey {
    pub(super) fn new(world: &World, job: &Job, blocked: &BlockedRequest) -> Self {
        let own = || Scope::Copies(job.plan.spec.name.clone());
        let scope = match &blocked.obstacle {
            Obstacle::Found(Finding::Limit(limit)) | Obstacle::Nodes { limit: Some(limit), .. } => match limit {
                Limit::MaxRunningApps { user: Some(user), .. } => Scope::User(*user),
                Limit::AmLimit { queue, .. }
                | Limit::MaxAmShare { queue, .. }
                | Limit::MaxRunningApps { queue, .. }
                | Limit::QueueMax { queue, .. }
                | Limit::QueueHeadroom { queue, .. }
                | Limit::LabelClosed { queue, .. } => Scope::Queue(queue.clone()),
                Limit::UserAmLimit { queue, user, .. }
                | Limit::User { queue, user, .. }
                | Limit::UserForgotten { queue, user } => Scope::UserInQueue(*user, queue.clone()),
                Limit::Blacklisted | Limit::StrictLocality | Limit::Constraint(_) => own(),
                _ => Scope::Cluster,
            },
            Obstacle::Found(Finding::Miscounted { user: Some(user), .. }) => Scope::User(*user),
            Obstacle::Found(Finding::Maximum { queue, .. } | Finding::Miscounted { queue, .. })
            | Obstacle::StaleEntitlement(queue)
            | Obstacle::HeldBack { queue, .. } => Scope::Queue(queue.clone()),
            Obstacle::Found(Finding::NotRechecked { .. }) => Scope::Queue(Keys(world).queue_of(job)),
            Obstacle::EmptyRequest => own(),
            Obstacle::TooLarge { .. } => Scope::Size(blocked.need),
            Obstacle::Refused(why)
                if matches!(
                    why.kind,
                    RefusalKind::OverMaxAllocation
                        | RefusalKind::ExecutorTooLarge
                        | RefusalKind::OverMemoryLimit { .. }
                        | RefusalKind::NoPlacement
                        | RefusalKind::Other
                ) =>
            {
                own()
            }
            Obstacle::Refused(why) => Scope::Refused {
                kind: discriminant(&why.kind),
                queue: Keys(world).queue_of(job),
                user: if matches!(why.kind, RefusalKind::QueueAcl | RefusalKind::PriorityAcl(_)) {
                    job.plan.spec.user.clone()
                } else {
                    String::new()
                },
            },
            Obstacle::Placing
            | Obstacle::Executors(_)
            | Obstacle::AmSilent
            | Obstacle::Unreported(_)
            | Obstacle::RequestLost => own(),
            Obstacle::Found(Finding::Full { .. })
            | Obstacle::Scattered { .. }
            | Obstacle::Nodes { limit: None, .. }
            | Obstacle::Behind { .. }
            | Obstacle::Due(_)
            | Obstacle::Starting(_)
            | Obstacle::InTransit
            | Obstacle::Recovering => Scope::Cluster,
        };
        Self { reason: blocked.reason, label: blocked.label, scope }
    }
}
