//! Something for each container, in the order of their ids.

use super::{ByApp, ContainerId};

/// So many gaps are put up with, however few containers there are.
const SPARE_GAPS: usize = 16;

/// For one application. New containers nearly always join at the back, and one that leaves only makes a gap. So a
/// container's number tells where it is, and a copy of the whole takes no allocation for each.
#[derive(Clone, Debug)]
pub struct ByContainer<T> {
    ids: Vec<ContainerId>,
    values: Vec<Option<T>>,
    len: usize,
}

impl<T> Default for ByContainer<T> {
    fn default() -> Self {
        Self { ids: Vec::new(), values: Vec::new(), len: 0 }
    }
}

fn place(ids: &[ContainerId], id: ContainerId) -> Result<usize, usize> {
    let Some(last) = ids.last() else { return Err(0) };
    // Where it is if no number after its own is missing.
    let guess = (ids.len() - 1).wrapping_sub(last.number.wrapping_sub(id.number) as usize);
    if ids.get(guess) == Some(&id) { Ok(guess) } else { search(ids, id) }
}

fn search(ids: &[ContainerId], id: ContainerId) -> Result<usize, usize> {
    if ids.last().is_some_and(|&last| last < id) { Err(ids.len()) } else { ids.binary_search(&id) }
}

impl<T> ByContainer<T> {
    pub fn get(&self, id: &ContainerId) -> Option<&T> {
        self.values[place(&self.ids, *id).ok()?].as_ref()
    }

    pub fn get_mut(&mut self, id: &ContainerId) -> Option<&mut T> {
        self.values[place(&self.ids, *id).ok()?].as_mut()
    }

    pub fn contains_key(&self, id: &ContainerId) -> bool {
        self.get(id).is_some()
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (&ContainerId, &T)> {
        self.ids.iter().zip(&self.values).filter_map(|(id, value)| Some((id, value.as_ref()?)))
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.values.iter().flatten()
    }

    /// Makes room for so many more at once.
    pub fn reserve(&mut self, more: usize) {
        self.ids.reserve(more);
        self.values.reserve(more);
    }

    pub fn insert(&mut self, id: ContainerId, value: T) {
        if self.ids.last().is_some_and(|&last| id <= last) {
            return self.insert_inside(id, value);
        }
        self.ids.push(id);
        self.values.push(Some(value));
        self.len += 1;
    }

    fn insert_inside(&mut self, id: ContainerId, value: T) {
        let place = place(&self.ids, id).unwrap_or_else(|place| {
            self.ids.insert(place, id);
            self.values.insert(place, None);
            place
        });
        self.len += usize::from(self.values[place].replace(value).is_none());
    }

    pub fn remove(&mut self, id: &ContainerId) -> Option<T> {
        let place = place(&self.ids, *id).ok()?;
        let value = self.values[place].take()?;
        self.len -= 1;
        if self.ids.len() > 2 * self.len + SPARE_GAPS {
            self.close_gaps();
        }
        Some(value)
    }

    fn close_gaps(&mut self) {
        let mut values = self.values.iter();
        self.ids.retain(|_| values.next().is_some_and(Option::is_some));
        self.values.retain(Option::is_some);
        if self.values.capacity() > 16 * (self.len + SPARE_GAPS) {
            self.ids.shrink_to_fit();
            self.values.shrink_to_fit();
        }
    }
}

/// The same for a whole cluster. An application's containers come and go together, so they are kept together.
#[derive(Clone, Debug)]
pub struct ByAnyContainer<T>(ByApp<ByContainer<T>>);

impl<T> Default for ByAnyContainer<T> {
    fn default() -> Self {
        Self(ByApp::default())
    }
}

impl<T> ByAnyContainer<T> {
    pub fn get(&self, id: &ContainerId) -> Option<&T> {
        self.0.get(&id.app())?.get(id)
    }

    pub fn insert(&mut self, id: ContainerId, value: T) {
        self.0.get_or_default(id.app()).insert(id, value);
    }

    pub fn remove(&mut self, id: &ContainerId) -> Option<T> {
        let of_app = self.0.get_mut(&id.app())?;
        let value = of_app.remove(id);
        if of_app.is_empty() {
            self.0.swap_remove(&id.app());
        }
        value
    }

    /// Applications come in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&ContainerId, &T)> {
        self.0.values().flat_map(ByContainer::iter)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_holds_what_a_sorted_map_would() {
        let mut ours = ByContainer::default();
        let mut map = BTreeMap::new();
        for turn in 0..6000u32 {
            let id = |step| format!("1.{}.{}", 1 + turn / 7 % 2, turn * step % 211).parse().unwrap();
            if turn % 1000 < 400 {
                ours.insert(id(1), turn);
                map.insert(id(1), turn);
            } else {
                assert_eq!(ours.remove(&id(5)), map.remove(&id(5)));
            }
            assert_eq!((ours.len(), ours.get(&id(3))), (map.len(), map.get(&id(3))));
            assert!(ours.iter().eq(&map) && ours.ids.len() <= 2 * map.len() + SPARE_GAPS);
        }
    }
}
