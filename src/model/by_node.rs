//! Something for each node, found without hashing, since every heartbeat looks for its node many times.

use std::ops::{Deref, Index, IndexMut};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::NodeId;

const ABSENT: u32 = u32::MAX;

/// In the order in which they were added.
#[derive(Clone, Debug)]
pub struct ByNode<T> {
    values: IndexMap<NodeId, T, FxBuildHasher>,
    /// Each one's index in `values`, by its number.
    indexes: Vec<u32>,
}

impl<T> Default for ByNode<T> {
    fn default() -> Self {
        Self { values: IndexMap::default(), indexes: Vec::new() }
    }
}

impl<T> ByNode<T> {
    #[inline]
    fn index_of(&self, id: NodeId) -> usize {
        self.indexes.get(id.number()).copied().unwrap_or(ABSENT) as usize
    }

    #[inline]
    pub fn get(&self, id: &NodeId) -> Option<&T> {
        Some(self.values.get_index(self.index_of(*id))?.1)
    }

    #[inline]
    pub fn get_mut(&mut self, id: &NodeId) -> Option<&mut T> {
        Some(self.values.get_index_mut(self.index_of(*id))?.1)
    }

    #[inline]
    pub fn contains_key(&self, id: &NodeId) -> bool {
        self.get(id).is_some()
    }

    #[inline]
    pub fn get_or_default(&mut self, id: NodeId) -> &mut T
    where
        T: Default,
    {
        if !self.contains_key(&id) {
            self.insert(id, T::default());
        }
        &mut self[&id]
    }

    pub fn insert(&mut self, id: NodeId, value: T) {
        self.indexes.resize(self.indexes.len().max(id.number() + 1), ABSENT);
        self.indexes[id.number()] = self.values.insert_full(id, value).0 as u32;
    }

    pub fn remove(&mut self, id: &NodeId) -> Option<T> {
        let (index, _, value) = self.values.shift_remove_full(id)?;
        self.indexes[id.number()] = ABSENT;
        self.values.keys().skip(index).for_each(|later| self.indexes[later.number()] -= 1);
        Some(value)
    }
}

/// For going through them all.
impl<T> Deref for ByNode<T> {
    type Target = IndexMap<NodeId, T, FxBuildHasher>;

    fn deref(&self) -> &Self::Target {
        &self.values
    }
}

impl<T> Index<&NodeId> for ByNode<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: &NodeId) -> &T {
        self.get(id).expect("the node is known")
    }
}

impl<T> IndexMut<&NodeId> for ByNode<T> {
    #[inline]
    fn index_mut(&mut self, id: &NodeId) -> &mut T {
        self.get_mut(id).expect("the node is known")
    }
}
