//! The containers of one node, in the order in which they came.

use rustc_hash::FxHashMap;

use super::ContainerId;

/// A list of up to so many is searched from its start, which is quicker than hashing.
const MAX_SEARCHED: usize = 32;

/// Most nodes hold a few containers, but one may hold a hundred thousand. Finding or removing a container takes
/// constant time either way.
#[derive(Clone, Debug)]
pub struct ContainerList<T = ()> {
    /// A container that leaves a long list makes a gap.
    entries: Vec<Option<(ContainerId, T)>>,
    /// Where each container is in `entries`. Only a long list has this.
    indexes: Option<Box<FxHashMap<ContainerId, usize>>>,
}

impl<T> Default for ContainerList<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), indexes: None }
    }
}

impl<T> ContainerList<T> {
    pub fn len(&self) -> usize {
        self.indexes.as_ref().map_or(self.entries.len(), |indexes| indexes.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn ids(&self) -> impl Iterator<Item = ContainerId> {
        self.entries.iter().flatten().map(|&(id, _)| id)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.entries.iter().flatten().map(|(_, value)| value)
    }

    pub fn contains(&self, id: ContainerId) -> bool {
        self.index_of(id).is_some()
    }

    pub fn get(&self, id: ContainerId) -> Option<&T> {
        self.entries[self.index_of(id)?].as_ref().map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, id: ContainerId) -> Option<&mut T> {
        let index = self.index_of(id)?;
        self.entries[index].as_mut().map(|(_, value)| value)
    }

    /// Adds a container that is not in the list yet.
    pub fn push(&mut self, id: ContainerId, value: T) {
        self.entries.push(Some((id, value)));
        if let Some(indexes) = &mut self.indexes {
            indexes.insert(id, self.entries.len() - 1);
        } else if self.entries.len() > MAX_SEARCHED {
            self.reindex();
        }
    }

    pub fn remove(&mut self, id: ContainerId) -> Option<T> {
        let entry = match &mut self.indexes {
            Some(indexes) => self.entries[indexes.remove(&id)?].take(),
            None => self.entries.remove(self.index_of(id)?),
        };
        if self.entries.len() > 2 * self.len() {
            self.reindex();
        }
        entry.map(|(_, value)| value)
    }

    fn index_of(&self, id: ContainerId) -> Option<usize> {
        match &self.indexes {
            Some(indexes) => indexes.get(&id).copied(),
            None => self.entries.iter().position(|entry| entry.as_ref().is_some_and(|(other, _)| *other == id)),
        }
    }

    /// Closes the gaps, and indexes the list if it is still long.
    fn reindex(&mut self) {
        self.entries.retain(Option::is_some);
        self.indexes = (self.entries.len() > MAX_SEARCHED).then(|| Box::new(self.ids().zip(0..).collect()));
    }
}

impl ContainerList {
    /// Returns whether the container is new to the list.
    pub fn insert(&mut self, id: ContainerId) -> bool {
        let is_new = !self.contains(id);
        if is_new {
            self.push(id, ());
        }
        is_new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_a_plain_list_would_as_it_grows_long_and_short_again() {
        let mut list = ContainerList::default();
        let mut plain = Vec::new();
        let mut lengths = Vec::new();
        for turn in 0..6000u32 {
            let id: ContainerId = format!("1.1.{}", turn * turn % 1009 % 211).parse().unwrap();
            let index = plain.iter().position(|&other| other == id);
            if turn % 1500 < 400 {
                assert_eq!(list.insert(id), index.is_none());
                plain.extend(index.is_none().then_some(id));
            } else {
                assert_eq!(list.remove(id).is_some(), index.map(|index| plain.remove(index)).is_some());
            }
            assert!(list.ids().eq(plain.iter().copied()) && list.len() == plain.len());
            assert!(list.entries.len() <= 2 * plain.len());
            lengths.push(plain.len());
        }
        assert!(lengths[399] > 4 * MAX_SEARCHED && lengths[1499] < MAX_SEARCHED / 2);
    }
}
