//! Who is offered a node first. Models the comparators of `FairSharePolicy`, `DominantResourceFairnessPolicy` and
//! `FifoPolicy`.
//!
//! The order goes by use, weight and minimum share. It does not look at the fair shares, which matter only for
//! preemption, headroom, reservations and `maxAMShare`.
//!
//! Transcripts: `tests/transcripts/fair/weights.txt`, `min_share.txt`, `drf.txt` and `fifo_policy.txt`.

use std::cmp::Ordering;

use super::{FairScheduler, FsAppAttempt};
use crate::config::FairPolicy;
use crate::java::tree_set;
use crate::model::{AppId, MAX_RESOURCE_TYPES, Millis, Resource, Scale};
use crate::scheduler::{Cluster, QueueId};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SchedulableId {
    Queue(QueueId),
    App(AppId),
}

impl SchedulableId {
    pub fn app(self) -> Option<AppId> {
        match self {
            Self::Queue(_) => None,
            Self::App(app) => Some(app),
        }
    }
}

/// `Schedulable`: a queue or an application, as a policy sees it.
struct Schedulable {
    id: SchedulableId,
    used: Resource,
    demand: Resource,
    min_share: Resource,
    weight: f32,
    tie_break: TieBreak,
}

/// A schedulable's place in the order. The lower rank comes first, field by field.
#[derive(Clone, Copy, Debug)]
pub struct Rank {
    lacks_demand: bool,
    /// A schedulable below its minimum share is _needy_, and goes before all others.
    has_min_share: bool,
    /// The policy's measures of use, the most significant first.
    ratios: Ratios,
    tie_break: TieBreak,
    pub id: SchedulableId,
}

type Ratios = [f64; MAX_RESOURCE_TYPES];

/// The older schedulable goes first, and then the first by name. Queues are all of one age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct TieBreak {
    started: Millis,
    by_name: usize,
}

impl Schedulable {
    fn rank(&self, policy: FairPolicy, scale: &Scale) -> Rank {
        match policy {
            FairPolicy::Fair => self.fair_share_rank(),
            FairPolicy::Drf => self.dominant_resource_fairness_rank(scale),
            FairPolicy::Fifo => self.fifo_rank(),
        }
    }

    /// `FifoComparator`: only the tie-break counts.
    fn fifo_rank(&self) -> Rank {
        Rank {
            lacks_demand: false,
            has_min_share: true,
            ratios: Ratios::default(),
            tie_break: self.tie_break,
            id: self.id,
        }
    }

    /// `FairShareComparator`, which looks only at memory. The needy come first, ordered by how much of their minimum
    /// share they have. The others follow, ordered by their use divided by their weight.
    fn fair_share_rank(&self) -> Rank {
        let used = self.used.memory() as f64;
        let weight = f64::from(self.weight);
        // `compareMinShareUsage`: nobody is due more than its demand.
        let due = self.min_share.memory().min(self.demand.memory());
        let has_min_share = self.used.memory() >= due;
        let min_share_usage = if has_min_share { 0.0 } else { used / due.max(1) as f64 };
        // `compareFairShareUsage`: all positive weights form one class, which comes before the other weights.
        let (weight_class, fair_share_usage) = if weight > 0.0 { (-1.0, used / weight) } else { (-weight, used) };
        let ratios = [min_share_usage, weight_class, fair_share_usage, 0.0, 0.0, 0.0];
        Rank { lacks_demand: self.demand.memory() == 0, has_min_share, ratios, ..self.fifo_rank() }
    }

    /// `DominantResourceFairnessComparator` (DRF): as under `fair`, but each schedulable is measured by its _dominant_
    /// resource, the type of which it uses the largest part of the cluster. Its next largest part breaks a tie.
    fn dominant_resource_fairness_rank(&self, scale: &Scale) -> Rank {
        // Quirk: `DominantResourceFairnessComparator2` computes in `double`, and `DominantResourceFairnessComparatorN`,
        // for more than two types, in `float`.
        let divide = |a: f64, b: f64| if scale.types == 2 { a / b } else { f64::from(a as f32 / b as f32) };
        let part = |kind: usize, whole: Resource| divide(self.used.0[kind] as f64, whole.0[kind] as f64);
        let of_cluster: Ratios = std::array::from_fn(|kind| part(kind, scale.whole));
        let mut kinds: [usize; MAX_RESOURCE_TYPES] = std::array::from_fn(|kind| kind);
        // `sortRatios`, the largest part first. An insertion sort copes with the undefined part of a type that the
        // cluster lacks.
        for mut at in 1..scale.types {
            while at > 0 && of_cluster[kinds[at]] > of_cluster[kinds[at - 1]] {
                kinds.swap(at, at - 1);
                at -= 1;
            }
        }
        let needy = self.used.0[kinds[0]] < self.min_share.0[kinds[0]];
        let mut ratios = Ratios::default();
        for (ratio, &kind) in ratios.iter_mut().zip(&kinds[..scale.types]) {
            *ratio = if needy { part(kind, self.min_share) } else { divide(of_cluster[kind], self.weight.into()) };
        }
        Rank { has_min_share: !needy, ratios, ..self.fifo_rank() }
    }
}

impl Rank {
    /// Whether the schedulable is below its minimum share. Under `fifo` nobody is.
    pub fn is_needy(&self) -> bool {
        !self.has_min_share
    }

    pub fn is_undefined(&self) -> bool {
        self.ratios.iter().any(|ratio| ratio.is_nan())
    }

    /// A ratio of 0 to 0 ties with any other ratio. So this is not a total order, and `Rank` cannot derive `Ord`.
    pub fn compare(&self, other: &Self) -> Ordering {
        let by_need = (self.lacks_demand, self.has_min_share).cmp(&(other.lacks_demand, other.has_min_share));
        if by_need.is_ne() {
            return by_need;
        }
        for (own, theirs) in self.ratios.iter().zip(&other.ratios) {
            if own < theirs {
                return Ordering::Less;
            } else if own > theirs {
                return Ordering::Greater;
            }
        }
        self.tie_break.cmp(&other.tie_break)
    }
}

/// Whether the same ratios are undefined in all the ranks, so that the ranks are in a proper order.
fn are_comparable(ranks: &[Rank]) -> bool {
    let undefined = |rank: &Rank| rank.ratios.map(f64::is_nan);
    ranks.iter().all(|rank| undefined(rank) == undefined(&ranks[0]))
}

pub fn sort(ranks: &mut [Rank]) {
    if are_comparable(ranks) {
        ranks.sort_unstable_by(Rank::compare);
    } else {
        // Quirk: an idle `drf` queue of weight 0 has a ratio of 0 to 0, which can make the order circular. The outcome
        // then depends on the `TreeSet` in `FSParentQueue.assignContainer`.
        tree_set::sort(ranks, Rank::compare);
    }
}

impl FairScheduler {
    /// A parent's children, or a leaf's applications that want something (`fetchAppsWithDemand`), in the order of the
    /// queue's policy. `counts` can leave applications out.
    pub(super) fn sort_schedulables(
        &self,
        id: QueueId,
        cluster: &Cluster,
        counts: impl Fn(&FsAppAttempt) -> bool,
    ) -> Vec<Rank> {
        let queue = &self.queues[id];
        let children = queue.children.iter().map(|&child| self.rank_queue(child, queue.policy, cluster));
        let apps = queue.runnable_apps.iter().filter(|app| counts(&self.attempts[app]));
        let mut ranks: Vec<_> =
            children.chain(apps.filter_map(|&app| self.rank_app(app, queue.policy, cluster))).collect();
        sort(&mut ranks);
        ranks
    }

    pub(super) fn rank_queue(&self, id: QueueId, policy: FairPolicy, cluster: &Cluster) -> Rank {
        let queue = &self.queues[id];
        let schedulable = Schedulable {
            id: SchedulableId::Queue(id),
            used: queue.used,
            demand: queue.demand,
            min_share: queue.settings.min,
            weight: queue.settings.weight,
            tie_break: TieBreak { started: 0, by_name: queue.name_rank },
        };
        schedulable.rank(policy, &cluster.scale)
    }

    /// `None` if the application wants nothing.
    pub(super) fn rank_app(&self, app: AppId, policy: FairPolicy, cluster: &Cluster) -> Option<Rank> {
        let attempt = &cluster.apps[&app].attempt;
        let fs_attempt = &self.attempts[&app];
        // Quirk: `fetchAppsWithDemand` goes by the demand as of the last `update`. So new asks are not seen until the
        // next update, unless the application's use changes first.
        if fs_attempt.demand == attempt.used || attempt.scheduling_info.next_key(None).is_none() {
            return None;
        }
        let schedulable = Schedulable {
            id: SchedulableId::App(app),
            used: attempt.used,
            demand: fs_attempt.demand,
            min_share: Resource::ZERO,
            weight: fs_attempt.weight,
            tie_break: TieBreak { started: fs_attempt.started, by_name: app.0 as usize },
        };
        Some(schedulable.rank(policy, &cluster.scale))
    }
}
