//! What a node's next heartbeat would do, played once on a copy of the scheduler for all the applications that ask.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{AppId, Decision, Limit, Resource, Text};
use crate::scenario::is_within;

#[derive(Default)]
pub struct DryRun {
    served: FxHashSet<AppId>,
    /// The applications that get a container or a reservation, in order.
    takers: Vec<AppId>,
    too_large: Vec<TooLarge>,
    /// The first limit that each application meets, and each queue that is full, with the number of the decision.
    limits: FxHashMap<AppId, (usize, Limit)>,
    full_queues: Vec<(usize, Limit)>,
}

/// A request that does not fit in what its queue can grow by.
#[derive(Clone)]
pub struct TooLarge {
    pub app: AppId,
    pub queue: Text,
    pub need: Resource,
    pub headroom: Resource,
}

impl DryRun {
    pub fn new(decisions: Vec<Decision>) -> Self {
        let mut dry_run = Self::default();
        for (number, decision) in decisions.into_iter().enumerate() {
            match decision {
                Decision::Allocated { container, .. } => {
                    dry_run.served.insert(container.app());
                    dry_run.takers.push(container.app());
                }
                Decision::Reserved { container, .. } => dry_run.takers.push(container.app()),
                Decision::Blocked { app: Some(app), limit, .. } => {
                    if let Limit::QueueHeadroom { ref queue, need, headroom } = limit {
                        dry_run.too_large.push(TooLarge { app, queue: queue.clone(), need, headroom });
                    }
                    dry_run.limits.entry(app).or_insert((number, limit));
                }
                Decision::Blocked { app: None, limit, .. } => dry_run.full_queues.push((number, limit)),
                _ => {}
            }
        }
        dry_run
    }

    pub fn serves(&self, app: AppId) -> bool {
        self.served.contains(&app)
    }

    /// The first other application that gets anything.
    pub fn ahead_of(&self, app: AppId) -> Option<AppId> {
        self.takers.iter().copied().find(|&other| other != app)
    }

    /// The first request of another application for which room is kept.
    pub fn too_large_besides(&self, app: AppId) -> Option<TooLarge> {
        self.too_large.iter().find(|request| request.app != app).cloned()
    }

    /// The first limit that stops the application, or a queue that contains its leaf at `path`.
    pub fn limit_of(&self, app: AppId, path: &str) -> Option<Limit> {
        let is_above =
            |(_, limit): &&(_, Limit)| matches!(limit, Limit::QueueMax { queue, .. } if is_within(path, queue));
        let limits = self.limits.get(&app).into_iter().chain(self.full_queues.iter().find(is_above));
        limits.min_by_key(|(number, _)| number).map(|(_, limit)| limit.clone())
    }
}
