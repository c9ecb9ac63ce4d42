//! Stable sorting for all but the heartbeat path. `slice::sort` compiles to several kilobytes for each type and
//! closure, which the page would have to download; these share one copy.

use std::cmp::Ordering;

pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let swaps = swaps(items.len(), &|a, b| compare(&items[a], &items[b]));
    swaps.into_iter().enumerate().for_each(|(place, other)| items.swap(place, other));
}

/// Works out each key once.
pub fn by_key<T, K: Ord>(items: &mut [T], key: impl FnMut(&T) -> K) {
    let keys: Vec<_> = items.iter().map(key).collect();
    let swaps = swaps(items.len(), &|a, b| keys[a].cmp(&keys[b]));
    swaps.into_iter().enumerate().for_each(|(place, other)| items.swap(place, other));
}

pub fn ascending<T: Ord>(items: &mut [T]) {
    by(items, T::cmp);
}

/// For each place in turn, the place to swap it with.
#[inline(never)]
fn swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<_> = (0..length).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..length {
        // What stood at an earlier place has been swapped away since.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use rand_core::{RngCore, SeedableRng};

    #[test]
    fn the_order_is_that_of_the_standard_stable_sort() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        for length in 0..200 {
            let mut items: Vec<_> = (0..length).map(|index| (random.next_u32() % 20, index)).collect();
            let (mut keyed, mut compared) = (items.clone(), items.clone());
            super::by_key(&mut keyed, |item| item.0);
            super::by(&mut compared, |a, b| a.0.cmp(&b.0));
            items.sort_by_key(|item| item.0);
            assert_eq!((&keyed, &compared), (&items, &items));
        }
    }
}
