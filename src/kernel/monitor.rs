//! Gives up on what has been silent for too long. Models `AbstractLivelinessMonitor`.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Lull;
use crate::model::Millis;

#[derive(Clone, Debug)]
pub struct Monitor<K> {
    pub patience: Millis,
    watched: FxHashMap<K, Watch>,
    registrations: u64,
}

#[derive(Clone, Copy, Debug)]
struct Watch {
    order: u64,
    last_heard: Millis,
}

impl<K: Copy + Eq + Hash> Monitor<K> {
    pub fn new(patience: Millis) -> Self {
        Self { patience, watched: FxHashMap::default(), registrations: 0 }
    }

    pub fn register(&mut self, key: K, now: Millis) {
        self.registrations += 1;
        self.watched.entry(key).or_insert(Watch { order: self.registrations, last_heard: now }).last_heard = now;
    }

    pub fn unregister(&mut self, key: K) {
        self.watched.remove(&key);
    }

    pub fn ping(&mut self, key: K, now: Millis) {
        if let Some(watch) = self.watched.get_mut(&key) {
            watch.last_heard = now;
        }
    }

    /// The moment after which a check would give up on `key`.
    pub fn deadline(&self, key: K) -> Option<Millis> {
        self.watched.get(&key).map(|watch| watch.last_heard.saturating_add(self.patience))
    }

    /// In no particular order.
    pub fn deadlines(&self) -> impl Iterator<Item = (K, Millis)> {
        self.watched.keys().filter_map(|&key| Some((key, self.deadline(key)?)))
    }

    /// The last moment at which a check finds nothing overdue, if the lull goes on.
    pub fn safe_until(&self, lull: &Lull) -> Millis {
        let is_safe = |watch: &Watch| lull.renews(watch.last_heard) && self.patience >= lull.period;
        // One that is heard too seldom may be overdue at any check.
        let deadline = |watch: &Watch| match lull.renews(watch.last_heard) {
            true => lull.now,
            false => watch.last_heard.saturating_add(self.patience),
        };
        self.watched.values().filter(|watch| !is_safe(watch)).map(deadline).min().unwrap_or(Millis::MAX)
    }

    pub fn skip(&mut self, lull: &Lull, length: Millis) {
        self.watched.values_mut().for_each(|watch| lull.carry(&mut watch.last_heard, length));
    }

    /// Removes and returns what is overdue, in order of registration.
    pub fn take_expired(&mut self, now: Millis) -> Vec<K> {
        let overdue = self.watched.extract_if(|_, watch| now - watch.last_heard > self.patience);
        let mut expired: Vec<_> = overdue.map(|(key, watch)| (watch.order, key)).collect();
        expired.sort_unstable_by_key(|&(order, _)| order);
        expired.into_iter().map(|(_, key)| key).collect()
    }
}
