//! Gives up on a node, an AM or a container that has been silent for too long. Models `AbstractLivelinessMonitor`.
//!
//! Transcript: `tests/transcripts/rm/liveness.txt`.

use std::collections::BTreeMap;

use super::IdlePeriod;
use crate::model::Millis;

#[derive(Clone, Debug)]
pub struct LivelinessMonitor<K> {
    pub expire_interval: Millis,
    /// An application's containers come and go together. A tree keeps them close in memory, which a hash map does not.
    running: BTreeMap<K, LastPing>,
    registrations: u64,
}

#[derive(Clone, Copy, Debug)]
struct LastPing {
    /// The key's place in the order of registration.
    order: u64,
    last_heard: Millis,
}

impl<K: Copy + Ord> LivelinessMonitor<K> {
    pub fn new(expire_interval: Millis) -> Self {
        Self { expire_interval, running: BTreeMap::default(), registrations: 0 }
    }

    pub fn register(&mut self, key: K, now: Millis) {
        self.registrations += 1;
        self.running.entry(key).or_insert(LastPing { order: self.registrations, last_heard: now }).last_heard = now;
    }

    pub fn unregister(&mut self, key: K) {
        self.running.remove(&key);
    }

    pub fn received_ping(&mut self, key: K, now: Millis) {
        if let Some(ping) = self.running.get_mut(&key) {
            ping.last_heard = now;
        }
    }

    pub fn last_heard(&self, key: K) -> Option<Millis> {
        self.running.get(&key).map(|ping| ping.last_heard)
    }

    /// The moment after which a check would give up on `key`.
    pub fn deadline(&self, key: K) -> Option<Millis> {
        self.running.get(&key).map(|ping| ping.last_heard.saturating_add(self.expire_interval))
    }

    pub fn deadlines(&self) -> impl Iterator<Item = (K, Millis)> {
        self.running.iter().map(|(&key, ping)| (key, ping.last_heard.saturating_add(self.expire_interval)))
    }

    /// The last moment at which a check finds nothing overdue, if the idle period goes on.
    pub fn safe_until(&self, idle: &IdlePeriod) -> Millis {
        let is_safe = |ping: &LastPing| idle.renews(ping.last_heard) && self.expire_interval >= idle.period;
        // A key that is heard too seldom may be overdue at any check.
        let deadline = |ping: &LastPing| {
            if idle.renews(ping.last_heard) { idle.now } else { ping.last_heard.saturating_add(self.expire_interval) }
        };
        self.running.values().filter(|ping| !is_safe(ping)).map(deadline).min().unwrap_or(Millis::MAX)
    }

    /// Brings the time stamps to where they would be after `length` more idle time.
    pub fn skip(&mut self, idle: &IdlePeriod, length: Millis) {
        for ping in self.running.values_mut() {
            idle.advance(&mut ping.last_heard, length);
        }
    }

    /// One round of `PingChecker`: removes and returns the keys that are overdue, in order of registration.
    pub fn take_expired(&mut self, now: Millis) -> Vec<K> {
        let overdue =
            self.running.iter().filter(|(_, ping)| now.saturating_sub(ping.last_heard) > self.expire_interval);
        let mut expired: Vec<_> = overdue.map(|(&key, _)| key).collect();
        expired.sort_by_key(|key| self.running[key].order);
        for key in &expired {
            self.running.remove(key);
        }
        expired
    }
}
