//! The limits that have been recorded already. Meeting such a limit again is routine.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use crate::model::{AppId, Limit, Resource, ResourceCalculator, Text};

#[derive(Clone, Debug, Default)]
pub struct KnownLimits {
    /// The kinds of limit that each application has met since it last got anything.
    apps: FxHashMap<AppId, Vec<Discriminant<Limit>>>,
    /// The use and the maximum of each queue when it was last seen at its maximum.
    queues: FxHashMap<Text, [Resource; 2]>,
}

impl KnownLimits {
    /// Returns whether this is news, rather than the same limit at yet another heartbeat.
    pub fn insert(&mut self, app: Option<AppId>, limit: &Limit, calculator: ResourceCalculator) -> bool {
        match (app, limit) {
            (Some(app), _) => {
                let kinds = self.apps.entry(app).or_default();
                let is_news = !kinds.contains(&discriminant(limit));
                if is_news {
                    kinds.push(discriminant(limit));
                }
                is_news
            }
            (None, Limit::QueueMax { queue, used, limit }) => {
                let counted = [*used, *limit].map(|size| match calculator {
                    ResourceCalculator::Memory => Resource::new(size.memory(), 0),
                    ResourceCalculator::Dominant => size,
                });
                self.queues.insert(queue.clone(), counted) != Some(counted)
            }
            (None, _) => false,
        }
    }

    /// Returns whether the application had been held up.
    pub fn forget(&mut self, app: AppId) -> bool {
        self.apps.remove(&app).is_some()
    }
}
