//! One queue and its limits. Models `FSQueue`, `FSLeafQueue` and `FSParentQueue`.

use std::sync::Arc;

use super::bracket::Bracket;
use crate::config::{FairPolicy, FairQueue, FairSize, UNLIMITED};
use crate::model::{AppId, Limit, Millis, QueueState, Refusal, RefusalKind, Resource, ResourceCalculator, Scale, Text};
use crate::scheduler::policy::QueueId;
use crate::scheduler::{Cluster, QueueDetail, QueueView};

#[derive(Clone, Debug)]
pub struct Queue {
    pub path: Text,
    pub parent: Option<QueueId>,
    pub is_leaf: bool,
    /// Not declared in the file, and so removed once it is empty.
    pub dynamic: bool,
    pub settings: Arc<FairQueue>,
    /// These two can differ from the settings: a reload may fail to change the policy, and a parent may set the maximum.
    pub policy: FairPolicy,
    max: FairSize,
    has_max: bool,
    /// In the order in which they were created.
    pub children: Vec<QueueId>,
    /// Its place among all queues by path, which breaks ties between siblings.
    pub name_rank: usize,
    /// A leaf's applications: those that may get containers, and those that `maxRunningApps` holds back.
    pub runnable: Vec<AppId>,
    pub held: Vec<AppId>,
    /// How many are runnable here or below.
    pub running: usize,
    pub bracket: Bracket,
    /// In its parent's bracket.
    pub place: usize,
    pub used: Resource,
    pub masters_used: Resource,
    pub demand: Resource,
    pub share: Resource,
    pub steady_share: Resource,
    /// When it was last seen with its minimum, or all that it wanted.
    pub last_at_min: Millis,
}

fn is_limit(max: &FairSize) -> bool {
    !matches!(max, FairSize::Fixed(UNLIMITED))
}

impl Queue {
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
            runnable: Vec::new(),
            held: Vec::new(),
            running: 0,
            bracket: Bracket::default(),
            place: 0,
            used: Resource::ZERO,
            masters_used: Resource::ZERO,
            demand: Resource::ZERO,
            share: Resource::ZERO,
            steady_share: Resource::ZERO,
            last_at_min: 0,
        }
    }

    pub fn set_max(&mut self, max: FairSize) {
        (self.max, self.has_max) = (max, is_limit(&max));
    }

    #[inline]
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
    pub fn is_below(&self, used: Resource, share: Resource, cluster: &Cluster) -> bool {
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
    #[inline(always)]
    pub fn check_max(&self, need: &Resource, cluster: &Cluster) -> Result<(), Limit> {
        if self.has_max { self.check_max_share(*need, cluster) } else { Ok(()) }
    }

    #[inline(never)]
    fn check_max_share(&self, need: Resource, cluster: &Cluster) -> Result<(), Limit> {
        let limit = self.max_share(cluster);
        if (self.used + need).fits_in(limit) {
            return Ok(());
        }
        Err(Limit::QueueMax { queue: self.path.clone(), used: self.used, limit })
    }

    /// Whether another master fits. `available` stands in for each type that the queue has no share of.
    pub fn check_master(&self, need: Resource, available: Resource, cluster: &Cluster) -> Result<(), Limit> {
        let (share, used) = (self.settings.max_am_share, self.masters_used);
        if !self.limits_masters() {
            return Ok(());
        }
        let reachable = available.componentwise_min(self.max_share(cluster));
        let base = self.share.zip(reachable, |own, reachable| if own == 0 { reachable } else { own });
        let limit = base.map(|amount| self.part_for_masters(amount));
        if (used + need).fits_in(limit) {
            return Ok(());
        }
        Err(Limit::MaxAmShare { queue: self.path.clone(), need, used, share, base, limit })
    }

    /// Whether [`Self::check_master`] fails by a type that the queue has a share of, and so whatever is available.
    pub fn exceeds_master_share(&self, need: Resource) -> bool {
        let mut types = self.share.0.into_iter().zip((self.masters_used + need).0);
        self.limits_masters() && types.any(|(share, total)| share != 0 && total > self.part_for_masters(share))
    }

    /// A `maxAMShare` of -1 switches the limit off.
    fn limits_masters(&self) -> bool {
        (self.settings.max_am_share + 1.0).abs() >= 0.0001
    }

    fn part_for_masters(&self, amount: i64) -> i64 {
        (amount as f64 * f64::from(self.settings.max_am_share)).ceil() as i64
    }

    /// How many more applications may run; negative after a reload has lowered the limit.
    pub fn vacancies(&self) -> i64 {
        i64::from(self.settings.max_running_apps) - self.running as i64
    }

    /// Refuses a container that needs a type of which the queue may have none.
    pub fn check_types(&self, size: Resource, cluster: &Cluster) -> Result<(), Refusal> {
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
            guaranteed: self.steady_share,
            max: self.max_share(cluster).componentwise_min(cluster.size()),
            used: self.used,
            pending: (self.demand - self.used).componentwise_max(Resource::ZERO),
            reserved,
            detail: QueueDetail::Fair {
                fair_share: self.share,
                demand: self.demand,
                min_share: self.settings.min,
                weight: self.settings.weight,
                policy: self.policy.name(),
                dynamic: self.dynamic,
                runnable_apps: self.running,
                masters_used: self.is_leaf.then_some(self.masters_used),
            },
        }
    }
}
