//! Measurements of a run, kept outside the world so that cloning the world stays cheap. The metrics model nothing in
//! Hadoop.

mod series;
#[cfg(test)]
mod tests;
mod usage;

use serde::Serialize;

pub use series::{ClusterPoint, QueuePoint, QueueSeries};
pub use usage::{ContainerSpan, Work};

use super::World;
use crate::model::{AppId, Millis, Resource, Text};
use series::Series;
use usage::Usage;

/// The two resource types that are charted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Amount {
    /// In megabytes.
    pub memory: i64,
    pub vcores: i64,
}

impl From<Resource> for Amount {
    fn from(size: Resource) -> Self {
        Self { memory: size.memory(), vcores: size.vcores() }
    }
}

/// A submitted application.
#[derive(Clone, Debug, PartialEq)]
pub struct AppRecord {
    pub id: AppId,
    pub name: Text,
    pub user: Text,
    /// The queue that the application is in, or ended in.
    pub queue: Text,
    pub state: &'static str,
    pub status: &'static str,
    pub submitted: Millis,
    /// When the application's first AM registered.
    pub started: Option<Millis>,
    pub ended: Option<Millis>,
    pub work: Work,
    pub preempted: u32,
    /// The work of the containers that were preempted.
    pub lost: Work,
}

/// The size of the metrics depends on the scenario, but not on how long the run is.
#[derive(Clone, Debug, Default)]
pub struct Metrics {
    series: Series,
    usage: Usage,
    apps: Vec<AppRecord>,
    now: Millis,
}

impl Metrics {
    /// To be called after every batch of a world's steps, from its first on.
    pub fn observe(&mut self, world: &mut World) {
        // Measuring only between calls gives the same figures whether a batch is one step or a whole call.
        if world.is_between_calls() {
            self.usage.follow(world);
            if self.series.deadline(world).is_some_and(|deadline| world.next_time() >= deadline) {
                self.series.sample(world, self.usage.held());
            }
            if let Some(deadline) = self.series.deadline(world) {
                world.pause_at(deadline);
            }
        }
    }

    /// Brings everything up to the world's present; to be called before reading. The run may go on afterwards.
    pub fn catch_up(&mut self, world: &World) {
        self.now = world.now;
        self.usage.count_up_to(world.now);
        if world.rm.is_started() {
            self.series.record(world, self.usage.held());
        }
        let records = (1..).map(AppId).map_while(|id| Some((id, world.job_of(id)?))).filter_map(|(id, job)| {
            let job_status = world.job_status(job)?;
            Some(AppRecord {
                id,
                name: job.name.clone(),
                user: job.plan.spec.user.as_str().into(),
                state: job_status.state_name(),
                status: job_status.status.into(),
                queue: job_status.queue,
                submitted: job.due,
                started: job.started,
                ended: job_status.ended,
                work: self.usage.of_app(id),
                preempted: job.preempted.containers,
                lost: Work::of(job.preempted.work.into(), 1),
            })
        });
        self.apps = records.collect();
    }

    /// The time of the latest [`Self::catch_up`].
    pub fn now(&self) -> Millis {
        self.now
    }

    /// Each point holds until the next.
    pub fn cluster(&self) -> &[ClusterPoint] {
        &self.series.cluster
    }

    /// In the order in which they appeared; parents before their children.
    pub fn queues(&self) -> impl Iterator<Item = &QueueSeries> {
        self.series.queues.values()
    }

    /// The series have about one point for each stretch of this length. The length doubles as the run goes on.
    pub fn resolution(&self) -> Millis {
        self.series.resolution
    }

    /// In order of submission.
    pub fn apps(&self) -> &[AppRecord] {
        &self.apps
    }

    pub fn app(&self, id: AppId) -> Option<&AppRecord> {
        self.apps.get(self.apps.binary_search_by_key(&id, |app| app.id).ok()?)
    }

    /// In order of their starts.
    pub fn spans(&self) -> &[ContainerSpan] {
        &self.usage.spans
    }

    /// What containers have held in each leaf queue that has had any. Exact, whatever was left out of the charts.
    pub fn work_by_queue(&self) -> impl Iterator<Item = (&Text, Work)> {
        self.usage.by_queue()
    }

    /// What all containers have held.
    pub fn work(&self) -> Work {
        self.work_by_queue().map(|(_, work)| work).sum()
    }

    /// What the cluster's nodes had to offer.
    pub fn capacity(&self) -> Work {
        self.usage.capacity
    }

    /// A sentence on what the charts leave out, if anything.
    pub fn omissions(&self) -> Option<String> {
        let spans = self.usage.spans.len() as u64;
        let left_out = self.usage.spans_left_out;
        let containers = (left_out > 0).then(|| format!("the first {spans} of {} containers", spans + left_out));
        let queues = self.series.lacks_queues.then(|| format!("the first {} queues", self.series.queues.len()));
        let parts: Vec<_> = containers.into_iter().chain(queues).collect();
        (!parts.is_empty()).then(|| format!("Only {} are shown; the totals count them all.", parts.join(" and ")))
    }
}
