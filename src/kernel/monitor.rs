//! Gives up on what has been silent for too long. Models `AbstractLivelinessMonitor`.

use std::fmt::Debug;

use rustc_hash::FxHashMap;

use super::Lull;
use crate::model::{AttemptId, ByAnyContainer, ByNode, ContainerId, Millis, NodeId, sort};

#[derive(Clone, Debug)]
pub struct Monitor<K: Watched> {
    pub patience: Millis,
    watched: K::List,
    registrations: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Watch {
    order: u64,
    last_heard: Millis,
}

/// What can be watched, with the kind of map that finds it soonest.
pub trait Watched: Copy {
    type List: Clone + Debug + Default;

    fn get(self, list: &Self::List) -> Option<&Watch>;
    fn get_mut(self, list: &mut Self::List) -> Option<&mut Watch>;
    fn insert(self, list: &mut Self::List, watch: Watch);
    fn remove(self, list: &mut Self::List);
    fn all(list: &Self::List) -> impl Iterator<Item = (Self, Watch)>;
}

macro_rules! watched {
    ($key:ty, $list:ty, $remove:ident) => {
        impl Watched for $key {
            type List = $list;

            fn get(self, list: &$list) -> Option<&Watch> {
                list.get(&self)
            }

            #[inline]
            fn get_mut(self, list: &mut $list) -> Option<&mut Watch> {
                list.get_mut(&self)
            }

            #[inline]
            fn insert(self, list: &mut $list, watch: Watch) {
                list.insert(self, watch);
            }

            #[inline]
            fn remove(self, list: &mut $list) {
                list.$remove(&self);
            }

            fn all(list: &$list) -> impl Iterator<Item = (Self, Watch)> {
                list.iter().map(|(&key, &watch)| (key, watch))
            }
        }
    };
}

watched!(NodeId, ByNode<Watch>, swap_remove);
watched!(AttemptId, FxHashMap<AttemptId, Watch>, remove);
watched!(ContainerId, ByAnyContainer<Watch>, remove);

impl<K: Watched> Monitor<K> {
    pub fn new(patience: Millis) -> Self {
        Self { patience, watched: K::List::default(), registrations: 0 }
    }

    pub fn register(&mut self, key: K, now: Millis) {
        self.registrations += 1;
        match key.get_mut(&mut self.watched) {
            Some(watch) => watch.last_heard = now,
            None => key.insert(&mut self.watched, Watch { order: self.registrations, last_heard: now }),
        }
    }

    pub fn unregister(&mut self, key: K) {
        key.remove(&mut self.watched);
    }

    pub fn ping(&mut self, key: K, now: Millis) {
        if let Some(watch) = key.get_mut(&mut self.watched) {
            watch.last_heard = now;
        }
    }

    /// The moment after which a check would give up on `key`.
    pub fn deadline(&self, key: K) -> Option<Millis> {
        key.get(&self.watched).map(|watch| watch.last_heard.saturating_add(self.patience))
    }

    /// In no particular order.
    pub fn deadlines(&self) -> impl Iterator<Item = (K, Millis)> {
        K::all(&self.watched).map(|(key, watch)| (key, watch.last_heard.saturating_add(self.patience)))
    }

    /// The last moment at which a check finds nothing overdue, if the lull goes on.
    pub fn safe_until(&self, lull: &Lull) -> Millis {
        let is_safe = |watch: &Watch| lull.renews(watch.last_heard) && self.patience >= lull.period;
        // One that is heard too seldom may be overdue at any check.
        let deadline = |watch: &Watch| match lull.renews(watch.last_heard) {
            true => lull.now,
            false => watch.last_heard.saturating_add(self.patience),
        };
        K::all(&self.watched)
            .filter(|(_, watch)| !is_safe(watch))
            .map(|(_, watch)| deadline(&watch))
            .min()
            .unwrap_or(Millis::MAX)
    }

    pub fn skip(&mut self, lull: &Lull, length: Millis) {
        for (key, _) in K::all(&self.watched).collect::<Vec<_>>() {
            key.get_mut(&mut self.watched).into_iter().for_each(|watch| lull.carry(&mut watch.last_heard, length));
        }
    }

    /// Removes and returns what is overdue, in order of registration.
    pub fn take_expired(&mut self, now: Millis) -> Vec<K> {
        let overdue = K::all(&self.watched).filter(|(_, watch)| now - watch.last_heard > self.patience);
        let mut expired: Vec<_> = overdue.map(|(key, watch)| (watch.order, key)).collect();
        sort::by_key(&mut expired, |&(order, _)| order);
        expired.into_iter().map(|(_, key)| key).inspect(|&key| self.unregister(key)).collect()
    }
}
