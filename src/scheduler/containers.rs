//! An attempt's containers, in the order of their ids.

use std::collections::VecDeque;

use super::Container;
use crate::model::ContainerId;

/// New ones nearly always join at the back and old ones leave near the front, which beats a tree. They are boxed so
/// that making room moves little.
#[derive(Clone, Debug, Default)]
pub struct Containers(VecDeque<(ContainerId, Box<Container>)>);

impl Containers {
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

    pub fn get(&self, id: &ContainerId) -> Option<&Container> {
        Some(&self.0[self.place(*id).ok()?].1)
    }

    pub(super) fn get_mut(&mut self, id: &ContainerId) -> Option<&mut Container> {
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

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Container> + Clone {
        self.0.iter().map(|(_, container)| &**container)
    }

    pub(super) fn insert(&mut self, container: Box<Container>) {
        match self.place(container.id) {
            Ok(place) => self.0[place].1 = container,
            Err(place) if place == self.0.len() => self.0.push_back((container.id, container)),
            Err(place) => self.0.insert(place, (container.id, container)),
        }
    }

    pub(super) fn remove(&mut self, id: &ContainerId) -> Option<Box<Container>> {
        Some(self.0.remove(self.place(*id).ok()?)?.1)
    }
}
