//! The cluster and its queues over time, sampled ever more thinly as the run grows. This module models nothing in
//! Hadoop.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::{Amount, World};
use crate::model::{Millis, Text};

pub(super) const MAX_POINTS: u64 = 1024;
const MAX_QUEUES: usize = 500;
const FINEST_RESOLUTION: Millis = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct ClusterPoint {
    #[serde(rename = "time_ms")]
    pub time: Millis,
    pub size: Amount,
    /// Held by containers; reservations do not count.
    pub used: Amount,
    pub pending: Amount,
}

/// A queue's figures as its scheduler reports them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct QueuePoint {
    #[serde(rename = "time_ms")]
    pub time: Millis,
    pub used: Amount,
    pub guaranteed: Amount,
    /// At most the cluster's size.
    pub max: Amount,
    pub pending: Amount,
}

#[derive(Clone, Debug, Serialize)]
pub struct QueueSeries {
    pub path: Text,
    pub is_leaf: bool,
    /// Each point holds until the next. A point of all zeros follows a queue's removal.
    pub points: Vec<QueuePoint>,
}

#[derive(Clone, Debug)]
pub(super) struct Series {
    pub cluster: Vec<ClusterPoint>,
    pub queues: IndexMap<Text, QueueSeries, FxBuildHasher>,
    pub lacks_queues: bool,
    pub resolution: Millis,
    /// The end of the stretch that is to be sampled next.
    due: Millis,
    /// The first moment whose steps the latest sample has not seen.
    unsampled: Millis,
}

impl Default for Series {
    fn default() -> Self {
        Self {
            cluster: Vec::new(),
            queues: IndexMap::default(),
            lacks_queues: false,
            resolution: FINEST_RESOLUTION,
            due: FINEST_RESOLUTION,
            unsampled: 0,
        }
    }
}

trait Point: Copy + PartialEq {
    fn time(&self) -> Millis;
    fn at(self, time: Millis) -> Self;

    /// Adds the point unless it says nothing new. The point replaces an earlier point of the same stretch.
    fn add_to(self, points: &mut Vec<Self>, resolution: Millis) {
        if points.last().is_some_and(|last| last.at(self.time()) == self) {
            return;
        }
        points.pop_if(|last| last.time() / resolution == self.time() / resolution);
        points.push(self);
    }

    fn thin(points: &mut Vec<Self>, resolution: Millis) {
        for point in std::mem::take(points) {
            point.add_to(points, resolution);
        }
    }
}

impl Point for ClusterPoint {
    fn time(&self) -> Millis {
        self.time
    }

    fn at(self, time: Millis) -> Self {
        Self { time, ..self }
    }
}

impl Point for QueuePoint {
    fn time(&self) -> Millis {
        self.time
    }

    fn at(self, time: Millis) -> Self {
        Self { time, ..self }
    }
}

impl Series {
    /// If the state may be new, the time before which it must be sampled: the end of its stretch, or the start of an
    /// idle period. No sample falls within an idle period, so skipping such a period changes nothing.
    pub fn deadline(&self, world: &World) -> Option<Millis> {
        let last_activity = world.last_activity();
        (last_activity >= self.unsampled).then(|| self.due.min(last_activity + world.plan.settings.node_heartbeat))
    }

    pub fn sample(&mut self, world: &World, used: Amount) {
        self.record(world, used);
        self.unsampled = world.next_time();
        self.due = (world.next_time() / self.resolution).saturating_add(1).saturating_mul(self.resolution);
    }

    pub fn record(&mut self, world: &World, used: Amount) {
        let time = world.now;
        let cluster = &world.rm.scheduler.cluster;
        while time / self.resolution >= MAX_POINTS {
            self.resolution *= 2;
            Point::thin(&mut self.cluster, self.resolution);
            for queue in self.queues.values_mut() {
                Point::thin(&mut queue.points, self.resolution);
            }
        }
        let views = world.rm.scheduler.policy().queues(cluster);
        let pending = views.first().map(|root| root.pending.into()).unwrap_or_default();
        ClusterPoint { time, size: cluster.size().into(), used, pending }.add_to(&mut self.cluster, self.resolution);
        let mut latest = vec![QueuePoint { time, ..QueuePoint::default() }; self.queues.len()];
        for view in views {
            let point = QueuePoint {
                time,
                used: view.used.into(),
                guaranteed: view.guaranteed.into(),
                max: view.max.componentwise_min(cluster.size()).into(),
                pending: view.pending.into(),
            };
            if let Some((index, _, queue)) = self.queues.get_full_mut(&view.path) {
                latest[index] = point;
                queue.is_leaf = view.is_leaf;
            } else if self.queues.len() < MAX_QUEUES {
                let queue = QueueSeries { path: view.path.clone(), is_leaf: view.is_leaf, points: Vec::new() };
                self.queues.insert(view.path, queue);
                latest.push(point);
            } else {
                self.lacks_queues = true;
            }
        }
        for (queue, point) in self.queues.values_mut().zip(latest) {
            point.add_to(&mut queue.points, self.resolution);
        }
    }
}
