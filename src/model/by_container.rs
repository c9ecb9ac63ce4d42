//! Something for each of an attempt's containers, in the order of their ids.

use std::collections::VecDeque;

use super::ContainerId;

/// New ones nearly always join at the back and old ones leave near the front, which beats a tree. They are boxed so
/// that making room moves little.
#[derive(Clone, Debug)]
pub struct ByContainer<T>(VecDeque<(ContainerId, Box<T>)>);

impl<T> Default for ByContainer<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> ByContainer<T> {
    #[inline]
    fn place(&self, id: ContainerId) -> Result<usize, usize> {
        let Some(&(last, _)) = self.0.back().filter(|&&(last, _)| id <= last) else { return Err(self.0.len()) };
        // Where it is if none after it has left.
        let guess = (self.0.len() - 1).wrapping_sub(last.number.wrapping_sub(id.number) as usize);
        match self.0.get(guess) {
            Some(&(there, _)) if there == id => Ok(guess),
            _ => self.0.binary_search_by_key(&id, |&(id, _)| id),
        }
    }

    pub fn get(&self, id: &ContainerId) -> Option<&T> {
        Some(&self.0[self.place(*id).ok()?].1)
    }

    pub fn get_mut(&mut self, id: &ContainerId) -> Option<&mut T> {
        let place = self.place(*id).ok()?;
        Some(&mut self.0[place].1)
    }

    pub fn contains_key(&self, id: &ContainerId) -> bool {
        self.place(*id).is_ok()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&ContainerId, &T)> {
        self.0.iter().map(|(id, value)| (id, &**value))
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.0.iter().map(|(_, value)| &**value)
    }

    pub fn insert(&mut self, id: ContainerId, value: Box<T>) {
        match self.place(id) {
            Ok(place) => self.0[place].1 = value,
            Err(place) if place == self.0.len() => self.0.push_back((id, value)),
            Err(place) => self.0.insert(place, (id, value)),
        }
    }

    pub fn remove(&mut self, id: &ContainerId) -> Option<Box<T>> {
        Some(self.0.remove(self.place(*id).ok()?)?.1)
    }
}
