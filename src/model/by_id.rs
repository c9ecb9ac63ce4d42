//! Something for each node or application, found without hashing, since every heartbeat looks for them many times.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use super::{AppId, NodeId};

pub type ByNode<T> = ById<NodeId, T>;
pub type ByApp<T> = ById<AppId, T>;

const ABSENT: u32 = u32::MAX;
/// A caller may number its applications as it likes. Beyond this, a list by number would take too much memory.
const MAX_LISTED: u32 = 1 << 18;

pub trait Numbered: Copy {
    fn number(self) -> u32;
}

impl Numbered for AppId {
    fn number(self) -> u32 {
        self.0
    }
}

/// In the order in which they were added, unless [`Self::swap_remove`] is used.
#[derive(Clone, Debug)]
pub struct ById<K, T> {
    keys: Vec<K>,
    values: Vec<T>,
    indexes: Indexes,
}

/// Where each number's value is.
#[derive(Clone, Debug, Default)]
struct Indexes {
    listed: Vec<u32>,
    beyond: BTreeMap<u32, u32>,
}

impl Indexes {
    fn get(&self, number: u32) -> usize {
        self.listed.get(number as usize).copied().unwrap_or_else(|| self.get_beyond(number)) as usize
    }

    fn get_beyond(&self, number: u32) -> u32 {
        self.beyond.get(&number).copied().unwrap_or(ABSENT)
    }

    fn set(&mut self, number: u32, index: u32) {
        if let Some(listed) = self.listed.get_mut(number as usize) {
            *listed = index;
        } else if number >= MAX_LISTED {
            self.beyond.insert(number, index);
        } else {
            self.listed.resize(number as usize + 1, ABSENT);
            self.listed[number as usize] = index;
        }
    }
}

impl<K, T> Default for ById<K, T> {
    fn default() -> Self {
        Self { keys: Vec::new(), values: Vec::new(), indexes: Indexes::default() }
    }
}

impl<K: Numbered, T> ById<K, T> {
    pub fn get(&self, id: &K) -> Option<&T> {
        self.values.get(self.indexes.get(id.number()))
    }

    pub fn get_mut(&mut self, id: &K) -> Option<&mut T> {
        self.values.get_mut(self.indexes.get(id.number()))
    }

    pub fn contains_key(&self, id: &K) -> bool {
        self.get(id).is_some()
    }

    pub fn get_or_default(&mut self, id: K) -> &mut T
    where
        T: Default,
    {
        if !self.contains_key(&id) {
            self.insert(id, T::default());
        }
        &mut self[&id]
    }

    /// Changes a value, if there is one.
    pub fn update(&mut self, id: K, change: impl FnOnce(&mut T)) {
        self.get_mut(&id).map(change);
    }

    pub fn insert(&mut self, id: K, value: T) {
        if let Some(old) = self.get_mut(&id) {
            return *old = value;
        }
        self.indexes.set(id.number(), self.values.len() as u32);
        self.keys.push(id);
        self.values.push(value);
    }

    /// For a new key, where all are kept in the order of their numbers.
    pub fn insert_sorted(&mut self, id: K, value: T) {
        let index = self.keys.partition_point(|key| key.number() < id.number());
        self.keys.insert(index, id);
        self.values.insert(index, value);
        self.renumber_from(index);
    }

    fn renumber_from(&mut self, first: usize) {
        for index in first..self.keys.len() {
            self.indexes.set(self.keys[index].number(), index as u32);
        }
    }

    /// Keeps the others in their order.
    pub fn remove(&mut self, id: &K) -> Option<T> {
        let index = self.forget(*id)?;
        self.keys.remove(index);
        self.renumber_from(index);
        Some(self.values.remove(index))
    }

    /// Quicker than [`Self::remove`]: the last takes its place.
    pub fn swap_remove(&mut self, id: &K) -> Option<T> {
        let index = self.forget(*id)?;
        self.keys.swap_remove(index);
        if let Some(moved) = self.keys.get(index) {
            self.indexes.set(moved.number(), index as u32);
        }
        Some(self.values.swap_remove(index))
    }

    fn forget(&mut self, id: K) -> Option<usize> {
        let index = Some(self.indexes.get(id.number())).filter(|&index| index < self.values.len())?;
        self.indexes.set(id.number(), ABSENT);
        Some(index)
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &T)> {
        self.keys.iter().zip(&self.values)
    }

    pub fn keys(&self) -> std::slice::Iter<'_, K> {
        self.keys.iter()
    }

    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.values.iter()
    }

    pub fn values_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.values.iter_mut()
    }

    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}

impl<K: Numbered, T> Index<&K> for ById<K, T> {
    type Output = T;

    fn index(&self, id: &K) -> &T {
        &self.values[self.indexes.get(id.number())]
    }
}

impl<K: Numbered, T> IndexMut<&K> for ById<K, T> {
    fn index_mut(&mut self, id: &K) -> &mut T {
        &mut self.values[self.indexes.get(id.number())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_is_found_again_after_others_have_left() {
        let mut apps = ByApp::default();
        let numbers = [7, u32::MAX, 0, MAX_LISTED, 3];
        for &number in numbers.iter() {
            apps.insert(AppId(number), number);
        }
        assert_eq!(apps.remove(&AppId(7)), Some(7));
        assert_eq!(apps.swap_remove(&AppId(u32::MAX)), Some(u32::MAX));
        assert_eq!(
            numbers.map(|number| apps.get(&AppId(number)).copied()),
            [None, None, Some(0), Some(MAX_LISTED), Some(3)]
        );
        assert!(apps.values().eq(&[3, 0, MAX_LISTED]));
        assert!(apps.indexes.listed.len() <= 8);
    }
}
