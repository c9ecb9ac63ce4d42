//! Merging lists of non-runnable applications, for Capacity and Fair alike. Models `MultiListStartTimeIterator`.

use crate::java::PriorityQueue;
use crate::model::{AppId, Millis};

/// A list, with the start time of its first application.
type Head<'a> = (Millis, &'a [AppId]);

/// Always takes the oldest application at the head of any list. Attempts that were recovered together are of one age,
/// so the order of Java's heap shows at ties.
pub fn by_start_time(lists: &[Vec<AppId>], started: impl Fn(AppId) -> Millis) -> impl Iterator<Item = AppId> {
    let by_age = |a: &Head, b: &Head| a.0.cmp(&b.0);
    let head_time = move |list: &[AppId]| list.first().map_or(Millis::MAX, |&app| started(app));
    let mut heads = PriorityQueue::default();
    for list in lists {
        heads.push((head_time(list), list.as_slice()), by_age);
    }
    std::iter::from_fn(move || {
        let (&first, rest) = heads.pop(by_age)?.1.split_first()?;
        heads.push((head_time(rest), rest), by_age);
        Some(first)
    })
}
