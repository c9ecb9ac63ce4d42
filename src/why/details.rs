//! Reads off the world the numbers that explain an obstacle.

use super::diagnosis::{BlockedRequest, Obstacle};
use super::settings::Keys;
use super::shared_figures::{Holding, SharedFigures};
use super::{AbsentNodes, AmUsage, Cause, Detail, Entitlement, Prospect, Reason, RefusalContext};
use crate::model::{Beneficiary, Label, Limit, RefusalKind, Resource, ResourceCalculator, Text};
use crate::scheduler::{Cluster, Finding, Inquiry, QueueDetail};
use crate::sim::{Job, World};
use crate::trace::ReachedLimit;

/// How many leaves are named when a job has asked for a queue that does not exist.
const NAMED_LEAVES: usize = 8;

impl BlockedRequest {
    pub fn cause(&self, figures: &SharedFigures, job: &Job) -> Cause {
        let world = figures.world;
        let (cluster, keys) = (&world.rm.scheduler.cluster, Keys(world));
        let has_labels = self.label != Label::NONE || cluster.labels[self.label].nodes < cluster.nodes.len();
        let is_partitioned = keys.capacity().is_some() && has_labels;
        Cause {
            reason: self.reason,
            job: job.name.clone(),
            is_am: self.is_am,
            need: self.need,
            label: self.label,
            is_partitioned,
            detail: DetailReader { world, cluster, figures, keys, job, blocked: self, is_partitioned }.detail(),
            settings: keys.behind(self, job),
        }
    }
}

struct DetailReader<'a> {
    world: &'a World,
    cluster: &'a Cluster,
    figures: &'a SharedFigures<'a>,
    keys: Keys<'a>,
    job: &'a Job,
    blocked: &'a BlockedRequest,
    is_partitioned: bool,
}

impl DetailReader<'_> {
    fn detail(&self) -> Detail {
        let (need, settings) = (self.blocked.need, &self.world.rm.settings);
        match self.blocked.obstacle.clone() {
            Obstacle::Found(Finding::Limit(limit)) => self.limit(limit),
            Obstacle::Found(Finding::Maximum { queue, used, max }) => Detail::QueueMaximum {
                setting: self.keys.maximum(&queue, self.blocked.label),
                queue,
                used,
                max,
                short: self.short_type(used + need, max),
                limits_memory: max.memory() <= self.cluster.size().memory(),
            },
            Obstacle::Found(Finding::Full { used, reserved, size }) => self.full(used, reserved, size),
            Obstacle::Found(Finding::NotRechecked { for_am_limit }) => Detail::NotRechecked { for_am_limit },
            Obstacle::Found(Finding::Miscounted { queue, user, counted, running }) => {
                Detail::Miscounted { queue, user, counted, running }
            }
            Obstacle::TooLarge { largest } => {
                Detail::TooLarge { largest, short: self.short_type(need, largest), absent: AbsentNodes::of(self.world) }
            }
            Obstacle::Scattered { free, best } => {
                let most = self.cluster.nodes[&best].free().componentwise_max(Resource::ZERO);
                let app = self.job.app.and_then(|id| self.cluster.apps.get(&id));
                let own_reservations = app.iter().flat_map(|app| &app.attempt.reserved).map(|it| it.node).collect();
                let (short, absent) = (self.short_type(need, most), AbsentNodes::of(self.world));
                let is_all_but_full = free.0[short].saturating_mul(20) < self.cluster.size().0[short];
                let entitlement = is_all_but_full.then(|| self.entitlement(short)).flatten();
                Detail::Scattered { free, best, most, short, own_reservations, absent, entitlement }
            }
            Obstacle::Nodes { count, example, limit } => {
                Detail::Nodes { count, example, limit: limit.map(|limit| ReachedLimit::new(limit, self.cluster.scale)) }
            }
            Obstacle::HeldBack { by, queue, need, headroom, .. } => {
                Detail::HeldBack { by, queue, need, headroom, short: self.short_type(need, headroom) }
            }
            Obstacle::Behind { other, node } => Detail::Behind { other, node },
            Obstacle::Due(node) => Detail::Due {
                node,
                node_heartbeat: settings.node_heartbeat,
                pass_interval: settings.scheduler.pass_interval(),
            },
            Obstacle::StaleEntitlement(queue) => Detail::StaleEntitlement(queue),
            Obstacle::Starting(stage) => Detail::Starting(stage),
            Obstacle::InTransit => Detail::InTransit { am_heartbeat: self.job.plan.heartbeat },
            Obstacle::Placing => Detail::Placing { rounds: settings.am_service.placement_rounds },
            Obstacle::Executors(max) => Detail::MaxExecutors(max),
            Obstacle::AmSilent => Detail::AmSilent { expiry: settings.am_expiry },
            Obstacle::Unreported(container) => Detail::Unreported(container),
            Obstacle::EmptyRequest => Detail::EmptyRequest,
            Obstacle::RequestLost => Detail::RequestLost,
            Obstacle::Recovering => Detail::Recovering { scheduling_wait: settings.scheduling_wait },
            Obstacle::Refused(why) => {
                let context = self.refusal_context(&why.kind);
                Detail::Refused(why, context)
            }
        }
    }

    /// The first type that the scheduler counts of which `need` is more than `room`; memory if there is no such type.
    fn short_type(&self, need: Resource, room: Resource) -> usize {
        let scale = self.cluster.scale;
        let counted = if scale.calculator == ResourceCalculator::Memory { 1 } else { scale.types };
        (0..counted).find(|&index| need.0[index] > room.0[index]).unwrap_or(0)
    }

    fn limit(&self, limit: Limit) -> Detail {
        match limit {
            Limit::NoNodes => Detail::NoNodes(AbsentNodes::of(self.world)),
            Limit::NoNodeWithLabel { label } => Detail::NoNodeWithLabel(label, AbsentNodes::of(self.world)),
            Limit::AmLimit { queue, label, need, used, percent, base, limit } => Detail::AmLimit {
                ams: self.am_usage(&queue, used),
                short: self.short_type(used + need, limit),
                is_exceeded: !self.cluster.scale.calculator.fits_in(used, limit),
                queue,
                label,
                need,
                percent,
                base,
                limit,
            },
            Limit::UserAmLimit { queue, label, user, need, used, limit } => Detail::UserAmLimit {
                short: self.short_type(used + need, limit),
                guarantee: self.guarantee(&queue),
                am_percent: self.keys.am_percent(&queue, label).value,
                user_factor: self.keys.user_factor(&queue).value,
                user_percent: self.keys.user_percent(&queue).value,
                queue,
                label,
                user,
                need,
                used,
                limit,
            },
            Limit::MaxAmShare { queue, need, used, share, base, limit } => {
                let short = self.short_type(used + need, limit);
                let has_share = self.figures.queue(&queue, Label::NONE).is_some_and(
                    |view| matches!(view.detail, QueueDetail::Fair { fair_share, .. } if fair_share.0[short] > 0),
                );
                let (ams, active_queues) =
                    (self.am_usage(&queue, used), has_share.then(|| self.figures.active_queues()));
                Detail::MaxAmShare { queue, need, ams, share, base, limit, short, active_queues }
            }
            Limit::MaxRunningApps { queue, user, running, limit } => {
                Detail::MaxRunningApps { queue, user, running, limit, is_fair: self.keys.is_fair() }
            }
            Limit::User { queue, user, used, limit } => {
                let scale = self.cluster.scale_of(self.blocked.label);
                let is_user_share = scale.less_than(limit.user_share, limit.max_user_limit);
                Detail::UserLimit {
                    short: self.short_type(used, limit.limit),
                    guarantee: self.guarantee(&queue),
                    user_percent: is_user_share.then(|| self.keys.user_percent(&queue).value),
                    queue,
                    user,
                    used,
                    limit: *limit,
                }
            }
            _ => Detail::Limit(ReachedLimit::new(limit, self.cluster.scale)),
        }
    }

    fn guarantee(&self, queue: &str) -> Resource {
        self.figures.queue(queue, self.blocked.label).map_or(Resource::ZERO, |view| view.guaranteed)
    }

    fn am_usage(&self, queue: &str, used: Resource) -> AmUsage {
        let placed = self.figures.ams_in(queue);
        let held: Resource = placed.iter().map(|&(_, size)| size).sum();
        let sole_holder = match placed {
            &[(only, size)] if size == used => Some(only),
            _ => None,
        };
        AmUsage { used, are_all_placed: held.memory() >= used.memory(), sole_holder }
    }

    fn full(&self, used: Resource, reserved: Resource, size: Resource) -> Detail {
        let short = self.short_type(used + self.blocked.need, size);
        let free = (size - used + reserved).componentwise_max(Resource::ZERO);
        if self.blocked.reason == Reason::NodeReserved {
            return Detail::Reserved { free, reserved, short, holders: self.figures.holders(Holding::Reserved, short) };
        }
        let holders = self.figures.holders(Holding::Live(self.is_partitioned.then_some(self.blocked.label)), short);
        let (absent, entitlement) = (AbsentNodes::of(self.world), self.entitlement(short));
        Detail::Full { free, size, short, holders, absent, entitlement }
    }

    fn entitlement(&self, short: usize) -> Option<Entitlement> {
        if self.keys.is_fifo() || self.cluster.apps.len() == 1 {
            return None;
        }
        let view = self.figures.queue(&self.keys.queue_of(self.job), self.blocked.label)?;
        let (promised, resource_type) = match view.detail {
            // Only `drf` gives shares of anything but memory.
            QueueDetail::Fair { fair_share, .. } if fair_share.0[short] == 0 => (fair_share, 0),
            QueueDetail::Fair { fair_share, .. } => (fair_share, short),
            _ => (view.guaranteed, short),
        };
        Some(Entitlement {
            used: view.used,
            promised,
            is_fair: self.keys.is_fair(),
            resource_type,
            is_owed: (view.used + self.blocked.need).0[resource_type] <= promised.0[resource_type],
            prospect: self.prospect(&view.path),
            queue: view.path,
        })
    }

    fn prospect(&self, queue: &Text) -> Prospect {
        if !self.keys.preempts() {
            return Prospect::PreemptionOff;
        }
        let Some(app) = self.job.app.and_then(|id| self.cluster.apps.get(&id)) else { return Prospect::Unknown };
        if Inquiry::new(&self.world.rm.scheduler, &self.world.rm.kernel).lacks_preemption_timeout(app) {
            return Prospect::NoTimeout;
        }
        let Some(round) = self.figures.preemption() else { return Prospect::Unknown };
        let is_own = |beneficiary: &Beneficiary| match beneficiary {
            Beneficiary::Starved(id) | Beneficiary::SameQueue(id) | Beneficiary::Reservation(id) => *id == app.id,
            Beneficiary::Queue(path) => path.as_ref() == Some(queue),
        };
        if round.served.iter().any(is_own) {
            Prospect::VictimsChosen
        } else if round.due.iter().any(is_own) {
            Prospect::VictimsDue
        } else if !round.served.is_empty() || !round.due.is_empty() {
            Prospect::OnlyForOthers
        } else if round.starved.binary_search(&app.id).is_ok() {
            Prospect::StarvedInVain
        } else {
            Prospect::Nothing
        }
    }

    fn refusal_context(&self, kind: &RefusalKind) -> Option<RefusalContext> {
        let settings = &self.world.rm.settings;
        match kind {
            RefusalKind::OverMaxAllocation | RefusalKind::ExecutorTooLarge => Some(RefusalContext::MaxAllocation {
                configured: settings.resources.max,
                largest_node: self.cluster.nodes.values().map(|node| node.size).reduce(Resource::componentwise_max),
                scheduling_wait: settings.scheduling_wait,
                has_usual_overhead: self.job.plan.executors.is_some()
                    && self.job.plan.spec.executors.as_ref().is_none_or(|it| it.overhead.is_none()),
            }),
            RefusalKind::NoSuchQueue => {
                let leaves = self.keys.views(Label::NONE).into_iter().filter(|view| view.is_leaf);
                let examples = leaves.take(NAMED_LEAVES).map(|view| view.path).collect();
                Some(RefusalContext::Leaves { examples, asked_for_default: self.job.plan.spec.queue == "default" })
            }
            RefusalKind::NoPlacement => Some(RefusalContext::NoPlacement),
            _ => None,
        }
    }
}
