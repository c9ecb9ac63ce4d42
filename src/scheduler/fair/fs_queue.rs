//! One queue and its limits. Models `FSQueue`, `FSLeafQueue` and `FSParentQueue`.
//!
//! Transcript: `tests/transcripts/fair/max_share.txt`.

use std::sync::Arc;

use super::order_cache::OrderCache;
use crate::config::{FairPolicy, FairQueue, FairSize, UNLIMITED};
use crate::model::{AppId, Limit, Millis, QueueState, Refusal, RefusalKind, Resource, ResourceCalculator, Scale, Text};
use crate::scheduler::{Cluster, QueueDetail, QueueId, QueueView};

#[derive(Clone, Debug)]
pub struct FsQueue {
    pub path: Text,
    pub parent: Option<QueueId>,
    pub is_leaf: bool,
    /// Whether the queue is missing from the allocation file, and so is removed once it is empty.
    pub dynamic: bool,
    pub settings: Arc<FairQueue>,
    /// A reload can fail to change the policy, so this can differ from the settings.
    pub policy: FairPolicy,
    /// A parent's `maxChildResources` can make this differ from the settings.
    pub max: FairSize,
    /// In the order in which they were created.
    pub children: Vec<QueueId>,
    /// The queue's place among all queues by path, which breaks ties between siblings.
    pub name_rank: usize,
    /// A leaf's applications that may get containers.
    pub runnable_apps: Vec<AppId>,
    /// A leaf's applications that `maxRunningApps` stops.
    pub non_runnable_apps: Vec<AppId>,
    /// How many applications are runnable here or below.
    pub num_runnable_apps: usize,
    pub order: OrderCache,
    /// The queue's place in its parent's order cache.
    pub place: usize,
    pub used: Resource,
    pub am_resource_usage: Resource,
    pub demand: Resource,
    pub fair_share: Resource,
    pub steady_fair_share: Resource,
    /// When the queue was last seen with its minimum share, or with all that it wanted.
    pub last_time_at_min_share: Millis,
}

impl FsQueue {
    pub fn new(path: Text, parent: Option<QueueId>, is_leaf: bool, settings: Arc<FairQueue>) -> Self {
        Self {
            path,
            parent,
            is_leaf,
            dynamic: parent.is_some(),
            policy: settings.policy,
            max: settings.max,
            settings,
            children: Vec::new(),
            name_rank: 0,
            runnable_apps: Vec::new(),
            non_runnable_apps: Vec::new(),
            num_runnable_apps: 0,
            order: OrderCache::default(),
            place: 0,
            used: Resource::ZERO,
            am_resource_usage: Resource::ZERO,
            demand: Resource::ZERO,
            fair_share: Resource::ZERO,
            steady_fair_share: Resource::ZERO,
            last_time_at_min_share: 0,
        }
    }

    /// `getMaxShare`: `maxResources`, but never less than `minResources`.
    pub fn max_share(&self, cluster: &Cluster) -> Resource {
        self.max.within(cluster.size()).componentwise_max(self.settings.min)
    }

    /// How the queue's policy compares sizes.
    pub fn scale(&self, cluster: &Cluster) -> Scale {
        let calculator =
            if self.policy == FairPolicy::Drf { ResourceCalculator::Dominant } else { ResourceCalculator::Memory };
        Scale { calculator, ..cluster.scale }
    }

    /// `FSAppAttempt.isUsageBelowShare`: compares by memory, or under `drf` by the dominant type alone.
    pub fn is_usage_below_share(&self, used: Resource, share: Resource, cluster: &Cluster) -> bool {
        let dominant = |size: Resource| {
            let present = size.0.into_iter().zip(cluster.size().0).filter(|&(_, total)| total != 0);
            present.map(|(amount, total)| amount as f64 / total as f64).fold(0.0, f64::max)
        };
        match self.policy {
            FairPolicy::Drf => dominant(used) < dominant(share),
            FairPolicy::Fair | FairPolicy::Fifo => used.memory() < share.memory(),
        }
    }

    /// Whether the demand, as of the last update, is for more than the queue has.
    pub fn wants_more(&self) -> bool {
        self.demand != self.used
    }

    /// `fitsInMaxShare`: whether the queue stays within `maxResources` with `need` more.
    pub fn fits_in_max_share(&self, need: Resource, cluster: &Cluster) -> Result<(), Limit> {
        if matches!(self.max, FairSize::Fixed(UNLIMITED)) {
            return Ok(());
        }
        let limit = self.max_share(cluster);
        if (self.used + need).fits_in(limit) {
            return Ok(());
        }
        Err(Limit::QueueMax { queue: self.path.clone(), used: self.used, limit })
    }

    /// How many more applications `maxRunningApps` lets run. The number is negative after a reload has lowered the
    /// limit.
    pub fn vacancies(&self) -> i64 {
        i64::from(self.settings.max_running_apps) - self.num_runnable_apps as i64
    }

    /// `validateResourceRequestsAgainstQueueMaxResource`: refuses a container that needs a type of which the queue may
    /// have none.
    pub fn validate_against_queue_max(&self, size: Resource, cluster: &Cluster) -> Result<(), Refusal> {
        let max = self.max_share(cluster);
        let mut types = cluster.settings.resources.names.iter().enumerate();
        match types.find(|&(index, _)| size.0[index] > 0 && max.0[index] == 0) {
            Some((_, name)) => Err(RefusalKind::QueueMaximum
                .because(format!("{name} is asked for, and the maxResources of {} allows none", self.path))),
            None => Ok(()),
        }
    }

    pub fn view(&self, reserved: Resource, cluster: &Cluster) -> QueueView {
        QueueView {
            path: self.path.clone(),
            is_leaf: self.is_leaf,
            state: QueueState::Running,
            guaranteed: self.steady_fair_share,
            max: self.max_share(cluster).componentwise_min(cluster.size()),
            used: self.used,
            pending: (self.demand - self.used).componentwise_max(Resource::ZERO),
            reserved,
            detail: QueueDetail::Fair {
                fair_share: self.fair_share,
                demand: self.demand,
                min_share: self.settings.min,
                weight: self.settings.weight,
                policy: self.policy.name(),
                dynamic: self.dynamic,
                runnable_apps: self.num_runnable_apps,
                am_used: self.is_leaf.then_some(self.am_resource_usage),
            },
        }
    }
}
