//! Models the order of a Java `HashSet` of names, which is the same on every cluster.

/// Sorts by `String.hashCode` and the table's size. Items that share a bucket keep their order.
pub fn sort<'a, T>(items: &mut [T], name: impl Fn(&T) -> &'a str) {
    let buckets = (items.len() * 4).div_ceil(3).next_power_of_two().max(16);
    items.sort_by_cached_key(|item| {
        let hash = name(item).encode_utf16().fold(0_u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
        (hash ^ (hash >> 16)) as usize % buckets
    });
}
