//! Who is offered a node first. Models the comparators of the `fair`, `drf` and `fifo` policies.

use std::cmp::Ordering;

use crate::config::FairPolicy;
use crate::java::tree_set;
use crate::model::{AppId, MAX_RESOURCE_TYPES, Millis, Resource, Scale};
use crate::scheduler::QueueId;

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

/// A queue or an application, as a policy sees it.
pub struct Schedulable<'a> {
    pub id: SchedulableId,
    pub used: &'a Resource,
    pub demand: &'a Resource,
    pub min: &'a Resource,
    pub weight: f32,
    /// The start time, then the place by name.
    pub tie_break: (Millis, usize),
}

/// A schedulable's place in the order: lower comes first, field by field.
#[derive(Clone, Copy, Debug)]
pub struct Rank {
    class: u8,
    ratios: Ratios,
    tie_break: (Millis, usize),
    pub id: SchedulableId,
}

type Ratios = [f64; MAX_RESOURCE_TYPES];

impl Schedulable<'_> {
    pub fn rank(&self, policy: FairPolicy, scale: &Scale) -> Rank {
        let (class, ratios) = match policy {
            FairPolicy::Fair => self.fair_share_rank(),
            FairPolicy::Drf => self.dominant_resource_fairness_rank(scale),
            FairPolicy::Fifo => (0, Ratios::default()),
        };
        Rank { class, ratios, tie_break: self.tie_break, id: self.id }
    }

    /// Those below their minimum, furthest first; then by memory per weight; those without demand last.
    fn fair_share_rank(&self) -> (u8, Ratios) {
        let (used, weight) = (self.used.memory() as f64, f64::from(self.weight));
        let due = self.min.memory().min(self.demand.memory());
        let needy = self.used.memory() < due;
        let mut ratios = Ratios::default();
        ratios[0] = if needy { used / due.max(1) as f64 } else { 0.0 };
        (ratios[1], ratios[2]) = if weight > 0.0 { (-1.0, used / weight) } else { (-weight, used) };
        (2 * u8::from(self.demand.memory() == 0) + u8::from(!needy), ratios)
    }

    /// The same by the type of which each uses the largest part of the cluster, and then by the next.
    fn dominant_resource_fairness_rank(&self, scale: &Scale) -> (u8, Ratios) {
        // Quirk: Hadoop computes in `double` with two types, and in `float` with more.
        let divide = |a: f64, b: f64| if scale.types == 2 { a / b } else { f64::from(a as f32 / b as f32) };
        let part = |kind: usize, whole: Resource| divide(self.used.0[kind] as f64, whole.0[kind] as f64);
        let of_cluster: Ratios = std::array::from_fn(|kind| part(kind, scale.cluster));
        let mut kinds: [usize; MAX_RESOURCE_TYPES] = std::array::from_fn(|kind| kind);
        for mut at in 1..scale.types {
            while at > 0 && of_cluster[kinds[at]] > of_cluster[kinds[at - 1]] {
                kinds.swap(at, at - 1);
                at -= 1;
            }
        }
        let needy = self.used.0[kinds[0]] < self.min.0[kinds[0]];
        let mut ratios = Ratios::default();
        for (ratio, &kind) in ratios.iter_mut().zip(&kinds[..scale.types]) {
            *ratio = if needy { part(kind, *self.min) } else { divide(of_cluster[kind], self.weight.into()) };
        }
        (u8::from(!needy), ratios)
    }
}

impl Rank {
    pub fn is_undefined(&self) -> bool {
        self.ratios.iter().any(|ratio| ratio.is_nan())
    }

    /// A ratio of 0 to 0 ties with any other.
    pub fn compare(&self, other: &Self) -> Ordering {
        if self.class != other.class {
            return self.class.cmp(&other.class);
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

/// Whether the same ratios are undefined in all of them, so that they are in a proper order.
fn are_comparable(ranks: &[Rank]) -> bool {
    let undefined = |rank: &Rank| rank.ratios.map(f64::is_nan);
    ranks.iter().all(|rank| undefined(rank) == undefined(&ranks[0]))
}

pub fn sort(ranks: &mut [Rank]) {
    if are_comparable(ranks) {
        ranks.sort_unstable_by(Rank::compare);
    } else {
        // Quirk: ties with 0 to 0, as an idle `drf` queue of weight 0 has, can make the order circular.
        tree_set::sort(ranks, Rank::compare);
    }
}
