//! One queue and its limits. Models `FSQueue`, `FSLeafQueue` and `FSParentQueue`.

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
    /// Not declared in the file, and so removed once it is empty.
    pub dynamic: bool,
    pub settings: Arc<FairQueue>,
    /// These two can differ from the settings: a reload may fail to change the policy, and a parent may set the
    /// maximum.
    pub policy: FairPolicy,
    max: FairSize,
    has_max: bool,
    /// In the order in which they were created.
    pub children: Vec<QueueId>,
    /// Its place among all queues by path, which breaks ties between siblings.
    pub name_rank: usize,
    /// A leaf's applications: those that may get containers, and those that `maxRunningApps` holds back.
    pub runnable_apps: Vec<AppId>,
    pub non_runnable_apps: Vec<AppId>,
    /// How many are runnable here or below.
    pub num_runnable_apps: usize,
    pub order: OrderCache,
    /// In its parent's order cache.
    pub place: usize,
    pub used: Resource,
    pub am_resource_usage: Resource,
    pub demand: Resource,
    pub fair_share: Resource,
    pub steady_fair_share: Resource,
    /// When it was last seen with its minimum, or all that it wanted.
    pub last_time_at_min_share: Millis,
}

fn is_limit(max: &FairSize) -> bool {
    !matches!(max, FairSize::Fixed(UNLIMITED))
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
            has_max: is_limit(&settings.max),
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

    pub fn set_max(&mut self, max: FairSize) {
        (self.max, self.has_max) = (max, is_limit(&max));
    }

    pub fn max_share(&self, cluster: &Cluster) -> Resource {
        self.max.within(cluster.size()).componentwise_max(self.settings.min)
    }

    /// How the queue's policy compares sizes.
    pub fn scale(&self, cluster: &Cluster) -> Scale {
        let calculator =
            if self.policy == FairPolicy::Drf { ResourceCalculator::Dominant } else { ResourceCalculator::Memory };
        Scale { calculator, ..cluster.scale }
    }

    /// Compares by memory, or under `drf` by the dominant type alone.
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

    /// Whether it stays within its maximum with `need` more.
    pub fn fits_in_max_share(&self, need: &Resource, cluster: &Cluster) -> Result<(), Limit> {
        if self.has_max { self.check_max_share(*need, cluster) } else { Ok(()) }
    }

    fn check_max_share(&self, need: Resource, cluster: &Cluster) -> Result<(), Limit> {
        let limit = self.max_share(cluster);
        if (self.used + need).fits_in(limit) {
            return Ok(());
        }
        Err(Limit::QueueMax { queue: self.path.clone(), used: self.used, limit })
    }

    /// Whether another master fits. `available` stands in for each type that the queue has no share of.
    pub fn can_run_app_am(&self, need: Resource, available: Resource, cluster: &Cluster) -> Result<(), Limit> {
        let (share, used) = (self.settings.max_am_share, self.am_resource_usage);
        if !self.has_max_am_share() {
            return Ok(());
        }
        let reachable = available.componentwise_min(self.max_share(cluster));
        let base = self.fair_share.zip(reachable, |own, reachable| if own == 0 { reachable } else { own });
        let limit = base.map(|amount| self.compute_max_am_resource(amount));
        if (used + need).fits_in(limit) {
            return Ok(());
        }
        Err(Limit::MaxAmShare { queue: self.path.clone(), need, used, share, base, limit })
    }

    /// Whether [`Self::can_run_app_am`] fails by a type that the queue has a share of, and so whatever is available.
    pub fn exceeds_max_am_share(&self, need: Resource) -> bool {
        let mut types = self.fair_share.0.into_iter().zip((self.am_resource_usage + need).0);
        self.has_max_am_share() && types.any(|(share, total)| share != 0 && total > self.compute_max_am_resource(share))
    }

    /// A `maxAMShare` of -1 switches the limit off.
    fn has_max_am_share(&self) -> bool {
        (self.settings.max_am_share + 1.0).abs() >= 0.0001
    }

    fn compute_max_am_resource(&self, amount: i64) -> i64 {
        (amount as f64 * f64::from(self.settings.max_am_share)).ceil() as i64
    }

    /// How many more applications may run; negative after a reload has lowered the limit.
    pub fn vacancies(&self) -> i64 {
        i64::from(self.settings.max_running_apps) - self.num_runnable_apps as i64
    }

    /// Refuses a container that needs a type of which the queue may have none.
    pub fn validate_against_queue_max(&self, size: Resource, cluster: &Cluster) -> Result<(), Refusal> {
        let (max, mut types) = (self.max_share(cluster), cluster.settings.resources.names.iter().enumerate());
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
