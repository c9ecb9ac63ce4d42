//! What an application is waiting for, going by the limits that the scheduler last ran into.

use std::collections::BTreeMap;
use std::mem::{Discriminant, discriminant};

use super::{Narrator, Words, sentence};
use crate::model::{AppId, AppState, AttemptState, Limit, Text};
use crate::sim::{Job, World};

#[derive(Clone, Debug, Default)]
pub struct Obstacles {
    apps: BTreeMap<AppId, Obstacle>,
    /// Queues that were last seen at their maximum.
    queues: BTreeMap<Text, String>,
}

#[derive(Clone, Debug, Default)]
struct Obstacle {
    latest: String,
    /// The kinds of limit that it has met since it last got anything.
    kinds: Vec<Discriminant<Limit>>,
}

impl Obstacles {
    /// Returns whether this is news, not the same limit at yet another heartbeat.
    pub fn record(&mut self, app: Option<AppId>, limit: &Limit, why: &str) -> bool {
        match (app, limit) {
            (Some(app), _) => {
                let obstacle = self.apps.entry(app).or_default();
                obstacle.latest = why.into();
                let is_news = !obstacle.kinds.contains(&discriminant(limit));
                obstacle.kinds.extend(is_news.then(|| discriminant(limit)));
                is_news
            }
            (None, Limit::QueueMax { queue, .. }) => {
                self.queues.insert(queue.clone(), why.into()).as_deref() != Some(why)
            }
            (None, _) => false,
        }
    }

    /// Returns whether the application had been held up.
    pub fn clear(&mut self, app: AppId) -> bool {
        self.apps.remove(&app).is_some()
    }
}

impl Narrator {
    /// What the job is waiting for, if it waits for its master or for tasks.
    pub fn why_waiting(&self, world: &World, job: &Job) -> Option<String> {
        let app =
            world.rm.apps.get(&job.app?).filter(|app| matches!(app.state, AppState::Accepted | AppState::Running))?;
        let cluster = &world.rm.scheduler.cluster;
        match app.attempts.last()?.state {
            AttemptState::Scheduled => {}
            AttemptState::Running if world.master_of(job)?.waiting_tasks() > 0 => {}
            _ => return None,
        }
        let wants = cluster.scale.calculator.any_above_zero(cluster.apps.get(&app.id)?.attempt.demand.pending);
        let has_room =
            |node: &crate::scheduler::Node| cluster.scale.calculator.fits(cluster.min_allocation(), node.free());
        let obstacle = self.obstacles.apps.get(&app.id).map(|obstacle| obstacle.latest.clone());
        let is_held_back = app.state == AppState::Accepted && obstacle.is_some();
        Some(sentence(&if cluster.nodes.is_empty() {
            "there are no healthy nodes".into()
        } else if let Err(limit) = world.rm.scheduler.policy().check_labels(cluster, &cluster.apps[&app.id]) {
            Words(world).limit(&limit, "the node")
        } else if wants && !is_held_back && !cluster.nodes.values().any(has_room) {
            format!("no node has room for even {}: the cluster is full", Words(world).amount(cluster.min_allocation()))
        } else if let Some(why) = self.full_queue(world, &app.queue).filter(|_| wants && !is_held_back).or(obstacle) {
            why
        } else if wants {
            "its request has yet to be served; nodes are offered as they heartbeat, and others may be ahead of it"
                .into()
        } else {
            "the scheduler has no open request of it just now; its master’s next allocate call moves things on".into()
        }))
    }

    /// Why the queue or one above it is full, if that is still so.
    fn full_queue(&self, world: &World, path: &str) -> Option<String> {
        let cluster = &world.rm.scheduler.cluster;
        let encloses =
            |queue: &str| path.strip_prefix(queue).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let (queue, why) = self.obstacles.queues.iter().rfind(|(queue, _)| encloses(queue))?;
        let view = world.rm.scheduler.policy().queues(cluster).into_iter().find(|view| view.path == *queue)?;
        (!cluster.scale.calculator.fits(view.used + cluster.min_allocation(), view.max)).then(|| why.clone())
    }
}
