//! Changes to the queue tree, as the keys that bring them about.

use super::{Action, ActionKind, Configuration, Generator, Overrides, Plan, Scalar, Scenario};
use crate::config::{CAPACITY, SchedulerSettings};
use crate::scheduler::QueueView;

/// Whether `path` is `ancestor` or lies below it.
pub fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The parent's path, and the queue's own name.
pub(super) fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

/// `total` in proportion to `weights`, to two decimals, with nothing lost to rounding.
pub fn divide(total: f64, weights: &[f64]) -> Vec<f64> {
    let sum: f64 = weights.iter().sum();
    let (mut weight_so_far, mut given) = (0.0, 0.0);
    let shares = weights.iter().map(|weight| {
        weight_so_far += if sum > 0.0 { weight / sum } else { 1.0 / weights.len() as f64 };
        let before = std::mem::replace(&mut given, (total * weight_so_far * 100.0).round());
        (given - before) / 100.0
    });
    shares.collect()
}

/// The keys that add or remove one queue, and that make room for it among its siblings.
pub struct QueueEdit<'a> {
    configuration: &'a Configuration,
    is_fair: bool,
    path: &'a str,
    pub keys: Overrides,
    /// Each sibling's old and new guarantee.
    pub rebalanced: Vec<Rebalance>,
}

/// A change to a sibling that makes room for a queue. The figures are percentages.
#[derive(Clone, Debug, PartialEq)]
pub enum Rebalance {
    Capacity { queue: String, old: f64, new: f64 },
    Maximum { queue: String, new: f64 },
}

impl<'a> QueueEdit<'a> {
    pub fn new(configuration: &'a Configuration, is_fair: bool, path: &'a str) -> Self {
        Self { configuration, is_fair, path, keys: Overrides::new(), rebalanced: Vec::new() }
    }

    pub fn add(&mut self, capacity: &str) {
        if self.is_fair {
            self.set(format!("fair.{}.type", self.path), "leaf");
            return;
        }
        let names = [self.siblings(), vec![split_path(self.path).1.into()]].concat();
        self.set(self.list_key(), names.join(","));
        self.set(format!("{CAPACITY}{}.capacity", self.path), capacity);
    }

    pub fn remove(&mut self) {
        if self.is_fair {
            self.set(format!("fair.{}.removed", self.path), "true");
            return;
        }
        self.set(self.list_key(), self.siblings().join(","));
        let prefix = format!("{CAPACITY}{}.", self.path);
        // A refresh looks for the state of a queue that has gone.
        let own =
            self.configuration.properties.keys().filter(|key| key.starts_with(&prefix) && !key.ends_with(".state"));
        self.keys.extend(own.map(|key| (key.to_owned(), Scalar::default())));
    }

    /// An equal part for a new queue, in the terms that its siblings use.
    pub fn suggested_capacity(&self) -> String {
        let siblings = self.siblings();
        match siblings.first().and_then(|name| self.sibling_setting(name, "capacity")) {
            Some(capacity) if capacity.trim().ends_with('w') => "1w".into(),
            Some(capacity) if capacity.trim().starts_with('[') => "[memory=1024,vcores=1]".into(),
            _ => (100 / (siblings.len() + 1)).to_string(),
        }
    }

    /// The capacity that guarantees the queue so many percent of its parent, as a percentage or as a weight, whichever
    /// it and its siblings use. `None` if it has no siblings to give way, or they use amounts.
    pub fn capacity_for(&self, percent: u8) -> Option<String> {
        let names = [self.siblings(), vec![split_path(self.path).1.into()]].concat();
        let capacities: Vec<_> =
            names.iter().map(|name| self.sibling_setting(name, "capacity")).collect::<Option<_>>()?;
        let numbers =
            |unit| capacities.iter().map(|it| it.trim().strip_suffix(unit)?.parse().ok()).collect::<Option<Vec<f64>>>();
        match (numbers(""), numbers("w")) {
            _ if names.len() == 1 => None,
            (Some(_), _) => Some(percent.min(100).to_string()),
            (_, weights) => {
                let (others, part): (f64, _) =
                    (weights?[..names.len() - 1].iter().sum(), f64::from(percent.clamp(1, 99)));
                Some(format!("{}w", (others * part / (100.0 - part) * 100.0).round() / 100.0))
            }
        }
    }

    /// Scales the siblings to what `capacity` leaves them. Only percentages have to add up.
    ///
    /// `typed` has the keys that the user has set herself, oldest first. These keys give way only if the others
    /// cannot.
    pub fn rebalance(&mut self, capacity: &str, typed: &[String]) {
        let percent = |text: &str| text.trim().parse::<f64>().ok().filter(|percent| (0.0..=100.0).contains(percent));
        let share = |name: String| Some((percent(&self.sibling_setting(&name, "capacity")?)?, name));
        let siblings: Option<Vec<_>> = self.siblings().into_iter().map(share).collect();
        let (Some(own), Some(siblings)) = (percent(capacity), siblings) else { return };
        let keeping = |kept: &[String]| {
            let is_kept = |(_, name): &&(f64, String)| kept.contains(&self.sibling_key(name, "capacity"));
            let (fixed, free): (Vec<_>, Vec<_>) = siblings.iter().partition(is_kept);
            let left = 100.0 - own - fixed.iter().map(|(share, _)| share).sum::<f64>();
            (left > -0.005 && (!free.is_empty() || left < 0.005)).then(|| (left.max(0.0), free))
        };
        let Some((left, free)) = (0..=typed.len()).find_map(|oldest| keeping(&typed[oldest..])) else { return };
        let old: Vec<_> = free.iter().map(|(share, _)| *share).collect();
        for ((old, name), new) in free.into_iter().zip(divide(left, &old)) {
            if new != *old {
                self.set(self.sibling_key(name, "capacity"), new.to_string());
                self.rebalanced.push(Rebalance::Capacity { queue: name.clone(), old: *old, new });
            }
            if self.sibling_setting(name, "maximum-capacity").and_then(|max| percent(&max)).is_some_and(|max| max < new)
            {
                self.set(self.sibling_key(name, "maximum-capacity"), new.to_string());
                self.rebalanced.push(Rebalance::Maximum { queue: name.clone(), new });
            }
        }
    }

    fn set(&mut self, key: String, value: impl Into<String>) {
        self.keys.insert(key, Scalar(value.into()));
    }

    fn list_key(&self) -> String {
        format!("{CAPACITY}{}.queues", split_path(self.path).0)
    }

    fn siblings(&self) -> Vec<String> {
        let list = self.configuration.get(&self.list_key()).unwrap_or_default();
        list.split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty() && *name != split_path(self.path).1)
            .map(Into::into)
            .collect()
    }

    fn sibling_key(&self, name: &str, setting: &str) -> String {
        format!("{CAPACITY}{}.{name}.{setting}", split_path(self.path).0)
    }

    fn sibling_setting(&self, name: &str, setting: &str) -> Option<String> {
        self.configuration.get(&self.sibling_key(name, setting))
    }
}

impl Plan {
    /// Whether the queue is configured, or lies where queues may come about while the run goes on.
    pub fn may_have_queue(&self, path: &str) -> bool {
        let is_refreshed =
            self.scenario.actions.iter().any(|action| matches!(action.kind, ActionKind::RefreshQueues { .. }));
        let (parent, name) = split_path(path);
        match &self.settings.scheduler {
            SchedulerSettings::Fifo => path == "default",
            _ if path == "root" || is_refreshed => true,
            SchedulerSettings::Fair(_) => is_within(path, "root"),
            SchedulerSettings::Capacity(_) => {
                let children = self.configuration.get(&format!("{CAPACITY}{parent}.queues")).unwrap_or_default();
                let makes_queues = |key: &str| {
                    key.contains(".auto-create-child-queue")
                        || key.contains(".auto-queue-creation")
                        || key.ends_with(".reservable")
                };
                children.split(',').any(|child| child.trim() == name)
                    || self.configuration.properties.keys().any(makes_queues)
            }
        }
    }
}

impl Scenario {
    /// Sends the applications of these queues, and the moves into them, to the queue at `heir`.
    pub(crate) fn redirect_apps<'a>(&mut self, queues: impl Iterator<Item = &'a QueueView>, heir: &str) {
        let paths: Vec<_> = queues.map(|queue| &*queue.path).collect();
        let redirect = |name: &mut String| {
            if paths.iter().any(|path| path == name || path.ends_with(&format!(".{name}"))) {
                *name = heir.into();
            }
        };
        self.app_specs_mut().for_each(|spec| redirect(&mut spec.queue));
        self.generate.iter_mut().flat_map(Generator::queues_mut).for_each(redirect);
        for action in &mut self.actions {
            if let ActionKind::Move { queue, .. } = &mut action.kind {
                redirect(queue);
            }
        }
    }

    /// Moves the refreshes that have led to `present` from the actions into the set-up.
    pub(crate) fn absorb_refreshes(&mut self, present: &Configuration) {
        for accepted in &present.refreshes {
            let is_it = |action: &Action| matches!(&action.kind, ActionKind::RefreshQueues { set } if set == accepted);
            if let Some(index) = self.actions.iter().position(is_it) {
                self.actions.remove(index);
            }
            self.override_keys(accepted.clone());
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::sim::World;
    use crate::text::strings;

    pub fn first_look() -> Scenario {
        Scenario::parse("first-look.toml", include_str!("../../examples/first-look.toml")).unwrap()
    }

    pub fn queues(scenario: &Scenario) -> Vec<QueueView> {
        let mut world = World::new(Arc::new(Plan::new(scenario.clone()).unwrap()));
        world.run(1000, |_| {});
        world.rm.scheduler.policy().queues(&world.rm.scheduler.cluster)
    }

    pub fn guarantees(scenario: &Scenario) -> Vec<String> {
        let leaves = queues(scenario).into_iter().filter(|queue| queue.is_leaf && &*queue.path != "root.default");
        leaves.map(|queue| format!("{} {}", queue.path, (queue.guaranteed.memory() + 512) / 1024)).collect()
    }

    #[test]
    fn shares_add_up_however_they_round() {
        assert_eq!(divide(100.0, &[1.0; 3]), [33.33, 33.34, 33.33]);
        assert_eq!(divide(50.0, &[0.0, 0.0]), [25.0, 25.0]);
    }

    #[test]
    fn a_new_queue_takes_from_its_siblings_in_proportion() {
        let mut scenario = first_look();
        let configuration = Configuration::of(&scenario).unwrap();
        let mut edit = QueueEdit::new(&configuration, false, "root.adhoc");
        edit.add("25");
        edit.rebalance("25", &[]);
        assert_eq!(strings(edit.rebalanced), ["etl 60% → 45%", "ml 40% → 30%"]);
        scenario.override_keys(edit.keys);
        assert_eq!(guarantees(&scenario), ["root.etl 14", "root.ml 10", "root.adhoc 8"]);
    }

    #[test]
    fn shares_that_were_typed_give_way_last() {
        let configuration = Configuration::of(&first_look()).unwrap();
        let rebalanced = |capacity, typed: &[&str]| {
            let mut edit = QueueEdit::new(&configuration, false, "root.adhoc");
            let typed: Vec<_> = typed.iter().map(|name| format!("{CAPACITY}root.{name}.capacity")).collect();
            edit.rebalance(capacity, &typed);
            strings(edit.rebalanced)
        };
        assert_eq!(rebalanced("25", &["etl"]), ["ml 40% → 15%"]);
        assert_eq!(rebalanced("25", &["etl", "ml"]), ["etl 60% → 35%"]);
        assert_eq!(rebalanced("50", &["etl"]), ["etl 60% → 30%", "ml 40% → 20%"]);
    }

    #[test]
    fn a_sibling_that_outgrows_its_maximum_gets_a_higher_one() {
        let mut scenario = first_look();
        let configuration = Configuration::of(&scenario).unwrap();
        let mut edit = QueueEdit::new(&configuration, false, "root.ml");
        edit.remove();
        edit.rebalance("0", &[]);
        scenario.override_keys(edit.keys);
        assert_eq!(guarantees(&scenario), ["root.etl 32"]);
    }
}
