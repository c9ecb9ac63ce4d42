//! Models Java's `Collections.sort`, which sorts a short list by binary insertion.

use std::cmp::Ordering;

/// A stable sort that copes with an order that goes round in circles.
pub fn sort<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    for next in 1..items.len() {
        let place = items[..next].partition_point(|earlier| order(&items[next], earlier).is_ge());
        items[place..=next].rotate_right(1);
    }
}
