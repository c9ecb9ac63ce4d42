//! Gives up on what has been silent for too long. Models `AbstractLivelinessMonitor`.

use std::fmt::Debug;

use rustc_hash::FxHashMap;

use super::IdlePeriod;
use crate::model::{AttemptId, ByAnyContainer, ByNode, ContainerId, Millis, NodeId};

#[derive(Clone, Debug)]
pub struct LivelinessMonitor<K: MonitorKey> {
    pub expire_interval: Millis,
    running: K::List,
    registrations: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct LastPing {
    order: u64,
    last_heard: Millis,
}

/// What can be watched, with the kind of map that finds it soonest.
pub trait MonitorKey: Copy {
    type List: Clone + Debug + Default;

    fn get(self, list: &Self::List) -> Option<&LastPing>;
    fn get_mut(self, list: &mut Self::List) -> Option<&mut LastPing>;
    fn insert(self, list: &mut Self::List, ping: LastPing);
    fn remove(self, list: &mut Self::List);
    fn all(list: &Self::List) -> impl Iterator<Item = (Self, LastPing)>;
}

macro_rules! running {
    ($key:ty, $list:ty, $remove:ident) => {
        impl MonitorKey for $key {
            type List = $list;

            fn get(self, list: &$list) -> Option<&LastPing> {
                list.get(&self)
            }

            fn get_mut(self, list: &mut $list) -> Option<&mut LastPing> {
                list.get_mut(&self)
            }

            fn insert(self, list: &mut $list, watch: LastPing) {
                list.insert(self, watch);
            }

            fn remove(self, list: &mut $list) {
                list.$remove(&self);
            }

            fn all(list: &$list) -> impl Iterator<Item = (Self, LastPing)> {
                list.iter().map(|(&key, &watch)| (key, watch))
            }
        }
    };
}

running!(NodeId, ByNode<LastPing>, swap_remove);
running!(AttemptId, FxHashMap<AttemptId, LastPing>, remove);
running!(ContainerId, ByAnyContainer<LastPing>, remove);

impl<K: MonitorKey> LivelinessMonitor<K> {
    pub fn new(expire_interval: Millis) -> Self {
        Self { expire_interval, running: K::List::default(), registrations: 0 }
    }

    pub fn register(&mut self, key: K, now: Millis) {
        self.registrations += 1;
        match key.get_mut(&mut self.running) {
            Some(ping) => ping.last_heard = now,
            None => key.insert(&mut self.running, LastPing { order: self.registrations, last_heard: now }),
        }
    }

    pub fn unregister(&mut self, key: K) {
        key.remove(&mut self.running);
    }

    pub fn received_ping(&mut self, key: K, now: Millis) {
        if let Some(ping) = key.get_mut(&mut self.running) {
            ping.last_heard = now;
        }
    }

    /// The moment after which a check would give up on `key`.
    pub fn deadline(&self, key: K) -> Option<Millis> {
        key.get(&self.running).map(|ping| ping.last_heard.saturating_add(self.expire_interval))
    }

    /// In no particular order.
    pub fn deadlines(&self) -> impl Iterator<Item = (K, Millis)> {
        K::all(&self.running).map(|(key, ping)| (key, ping.last_heard.saturating_add(self.expire_interval)))
    }

    /// The last moment at which a check finds nothing overdue, if the idle period goes on.
    pub fn safe_until(&self, idle: &IdlePeriod) -> Millis {
        let is_safe = |ping: &LastPing| idle.renews(ping.last_heard) && self.expire_interval >= idle.period;
        // One that is heard too seldom may be overdue at any check.
        let deadline = |ping: &LastPing| match idle.renews(ping.last_heard) {
            true => idle.now,
            false => ping.last_heard.saturating_add(self.expire_interval),
        };
        K::all(&self.running)
            .filter(|(_, ping)| !is_safe(ping))
            .map(|(_, ping)| deadline(&ping))
            .min()
            .unwrap_or(Millis::MAX)
    }

    pub fn skip(&mut self, idle: &IdlePeriod, length: Millis) {
        for (key, _) in K::all(&self.running).collect::<Vec<_>>() {
            key.get_mut(&mut self.running).into_iter().for_each(|ping| idle.advance(&mut ping.last_heard, length));
        }
    }

    /// Removes and returns what is overdue, in order of registration.
    pub fn take_expired(&mut self, now: Millis) -> Vec<K> {
        let overdue = K::all(&self.running).filter(|(_, ping)| now - ping.last_heard > self.expire_interval);
        let mut expired: Vec<_> = overdue.map(|(key, ping)| (ping.order, key)).collect();
        expired.sort_by_key(|&(order, _)| order);
        expired.into_iter().map(|(_, key)| key).inspect(|&key| self.unregister(key)).collect()
    }
}
