//! A full cluster in words: who holds it, and whether anything is taken back.

use std::collections::BTreeMap;

use super::{Teller, of_type, short_type};
use crate::explain::listed;
use crate::model::{Resource, sort};
use crate::scheduler::{Container, QueueDetail};
use crate::why::Reason;

/// How many holders a sentence names before it counts the rest.
const NAMED: usize = 3;

impl Teller<'_> {
    pub(super) fn full(&self, used: Resource, reserved: Resource, size: Resource) -> String {
        let (need, label, subject) = (self.snag.need, self.snag.label, self.subject());
        let (index, show) = (short_type(self.world, used + need, size), self.in_short_type(used + need, size));
        let free = (size - used + reserved).max_each(Resource::ZERO);
        let cluster = &self.world.rm.scheduler.cluster;
        if self.snag.reason == Reason::NodeReserved {
            let held = cluster.apps.values().flat_map(|app| &app.attempt.reserved);
            return format!(
                "{} is free, but {} is reserved for {}, and a reservation counts as used. That leaves no room for {subject} of {}.",
                show(free),
                show(reserved),
                listed(&self.holders(held, index).into_iter().map(|(name, _)| name).collect::<Vec<_>>()),
                show(need)
            );
        }
        let is_split = self.keys.capacity().is_some() && cluster.labels[label].nodes < cluster.nodes.len();
        let live = cluster.apps.values().flat_map(|app| app.attempt.live.values());
        let holders = self.holders(live.filter(|it| !is_split || cluster.label_of(it.node) == label), index);
        let holders: Vec<_> = holders.into_iter().map(|(name, size)| format!("{name} holds {}", show(size))).collect();
        format!(
            "{} {} free of {}, and {subject} needs {}{}{}.{}",
            if is_split { format!("The {} have", self.words.partition(label)) } else { "The cluster has".into() },
            show(free),
            show(size),
            show(need),
            if holders.is_empty() { "" } else { ": " },
            listed(&holders),
            self.entitlement(index)
        )
    }

    /// Whether the queue has less than it is promised, and what is done about that.
    fn entitlement(&self, index: usize) -> String {
        let view = self.keys.view(&self.keys.queue_of(self.job), self.snag.label);
        let (Some(view), Some(preemption)) = (view, self.keys.preemption()) else { return String::new() };
        if self.world.rm.scheduler.cluster.apps.len() == 1 {
            return String::new();
        }
        let (promise, what) = match view.detail {
            QueueDetail::Fair { fair_share, .. } => (fair_share, "fair share"),
            _ => (view.guaranteed, "guarantee"),
        };
        let [used, promised] = [view.used, promise].map(|size| of_type(self.world, size, index));
        let is_owed = (view.used + self.snag.need).0[index] <= promise.0[index];
        match (is_owed, preemption.value.eq_ignore_ascii_case("true")) {
            (true, true) => {
                format!(" {} uses {used} of its {what} of {promised}, so preemption may take the rest back.", view.path)
            }
            (true, false) => format!(
                " {} uses {used} of its {what} of {promised}, but preemption is off, so what others have borrowed comes back only as their containers end.",
                view.path
            ),
            (false, true) => format!(
                " {} has its {what} of {promised}, so nothing is preempted for it from other queues.",
                view.path
            ),
            (false, false) => " Preemption is off, so room comes only as containers end.".into(),
        }
    }

    /// The applications that hold the most of one type, and then the rest as one.
    fn holders<'a>(&self, containers: impl Iterator<Item = &'a Container>, index: usize) -> Vec<(String, Resource)> {
        let mut by_app = BTreeMap::<_, Resource>::new();
        containers.for_each(|container| *by_app.entry(container.id.app()).or_default() += container.size);
        let mut by_app: Vec<_> = by_app.into_iter().collect();
        sort::by_key(&mut by_app, |(_, size)| -size.0[index]);
        let rest = by_app.split_off(if by_app.len() > NAMED + 1 { NAMED } else { by_app.len() });
        let others =
            (!rest.is_empty()).then(|| (format!("a group of {} others", rest.len()), rest.iter().map(|it| it.1).sum()));
        by_app.into_iter().map(|(app, size)| (self.words.app(app), size)).chain(others).collect()
    }
}
