//! The limits that have been told of already, so that meeting one again is no news.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use crate::model::{AppId, Limit, Text};

#[derive(Clone, Debug, Default)]
pub struct Obstacles {
    /// The kinds of limit that each has met since it last got anything.
    apps: FxHashMap<AppId, Vec<Discriminant<Limit>>>,
    /// Queues that were last seen at their maximum.
    queues: FxHashMap<Text, String>,
}

impl Obstacles {
    /// Returns whether this is news, not the same limit at yet another heartbeat.
    pub fn record(&mut self, app: Option<AppId>, limit: &Limit, why: &str) -> bool {
        match (app, limit) {
            (Some(app), _) => {
                let kinds = self.apps.entry(app).or_default();
                let is_news = !kinds.contains(&discriminant(limit));
                kinds.extend(is_news.then(|| discriminant(limit)));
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
