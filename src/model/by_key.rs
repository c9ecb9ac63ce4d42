//! Something for each of an application's request keys, in the order in which they are served.

use std::collections::VecDeque;

use super::SchedulerRequestKey;

/// Most applications have one key. Those with many add them at the back and use them up at the front.
#[derive(Clone, Debug)]
pub struct ByKey<T>(VecDeque<(SchedulerRequestKey, T)>);

impl<T> Default for ByKey<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> ByKey<T> {
    fn place(&self, key: &SchedulerRequestKey) -> Result<usize, usize> {
        match self.0.back() {
            None => Err(0),
            Some((last, _)) if last == key => Ok(self.0.len() - 1),
            Some(_) => self.search(key),
        }
    }

    fn search(&self, key: &SchedulerRequestKey) -> Result<usize, usize> {
        self.0.binary_search_by(|(other, _)| other.cmp(key))
    }

    pub fn get(&self, key: &SchedulerRequestKey) -> Option<&T> {
        Some(&self.0[self.place(key).ok()?].1)
    }

    pub fn get_mut(&mut self, key: &SchedulerRequestKey) -> Option<&mut T> {
        let place = self.place(key).ok()?;
        Some(&mut self.0[place].1)
    }

    pub fn contains_key(&self, key: &SchedulerRequestKey) -> bool {
        self.place(key).is_ok()
    }

    pub fn get_or_default(&mut self, key: SchedulerRequestKey) -> &mut T
    where
        T: Default,
    {
        let place = self.place(&key).unwrap_or_else(|place| self.insert_at(place, key, T::default()));
        &mut self.0[place].1
    }

    pub fn insert(&mut self, key: SchedulerRequestKey, value: T) {
        match self.place(&key) {
            Ok(place) => self.0[place].1 = value,
            Err(place) => _ = self.insert_at(place, key, value),
        }
    }

    fn insert_at(&mut self, place: usize, key: SchedulerRequestKey, value: T) -> usize {
        self.0.insert(place, (key, value));
        place
    }

    pub fn remove(&mut self, key: &SchedulerRequestKey) {
        if let Ok(place) = self.place(key) {
            self.0.remove(place);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// From the key after `previous` on, or from the first.
    pub fn after(&self, previous: Option<SchedulerRequestKey>) -> impl Iterator<Item = (SchedulerRequestKey, &T)> {
        let first = previous.map_or(0, |key| self.place(&key).map_or_else(|next| next, |place| place + 1));
        (first..self.0.len()).map(|place| (self.0[place].0, &self.0[place].1))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, value)| value)
    }
}
