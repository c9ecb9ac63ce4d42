//! The parts of a queue's path. Models `QueuePath`.

/// The parent's path and the queue's own name; `None` for root.
///
/// Quirk: `synchronizePlan` names a plan's default queue after the plan's whole path, as in
/// `root.plan.root.plan-default`. That is the only name with dots in it.
pub fn split(path: &str) -> Option<(&str, &str)> {
    let plan = path.strip_suffix("-default").and_then(|doubled| {
        let (first, second) = doubled.split_at_checked(doubled.len() / 2)?;
        (second.strip_prefix('.') == Some(first) && first.starts_with("root.")).then_some(first)
    });
    plan.map(|plan| (plan, &path[plan.len() + 1..])).or_else(|| path.rsplit_once('.'))
}

pub fn parent(path: &str) -> Option<&str> {
    split(path).map(|(parent, _)| parent)
}

pub fn name(path: &str) -> &str {
    split(path).map_or(path, |(_, name)| name)
}

/// The path itself, and then each path above it.
pub fn upwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

/// How many levels the queue is below root.
pub fn depth(path: &str) -> usize {
    upwards(path).count() - 1
}
