//! Models the search of Java's `ConcurrentSkipListSet`, along its lowest level.

use std::cmp::Ordering;

/// Where `item` is among `items`, or else where it belongs. The search stops at the first item that is not smaller, so
/// it can miss `item` if the others have changed since they were sorted.
pub fn find<'a, T: 'a>(
    items: impl ExactSizeIterator<Item = &'a T>,
    item: &T,
    order: impl Fn(&T, &T) -> Ordering,
) -> Result<usize, usize> {
    let end = items.len();
    match items.map(|other| order(item, other)).enumerate().find(|(_, ordering)| ordering.is_le()) {
        Some((place, Ordering::Equal)) => Ok(place),
        found => Err(found.map_or(end, |(place, _)| place)),
    }
}
