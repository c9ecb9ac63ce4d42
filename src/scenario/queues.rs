//! Changes to the queue tree, as the keys that bring them about.

use super::{Configuration, Deed, FileKind, FileSpec, Generator, Overrides, Scalar, Scenario};
use crate::config::{CAPACITY, SCHEDULER_CLASS};
use crate::model::Millis;
use crate::scheduler::{QueueDetail, QueueView};

/// Whether `path` is `ancestor` or lies below it.
pub fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn split(path: &str) -> (&str, &str) {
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
    /// Each sibling's old and new guarantee, in words.
    pub rebalanced: Vec<String>,
}

impl<'a> QueueEdit<'a> {
    pub fn new(configuration: &'a Configuration, is_fair: bool, path: &'a str) -> Self {
        Self { configuration, is_fair, path, keys: Overrides::new(), rebalanced: Vec::new() }
    }

    pub fn add(&mut self, capacity: &str) {
        if self.is_fair {
            return self.set(format!("fair.{}.type", self.path), "leaf");
        }
        let names = [self.siblings(), vec![split(self.path).1.into()]].concat();
        self.set(self.list_key(), names.join(","));
        self.set(format!("{CAPACITY}{}.capacity", self.path), capacity);
    }

    pub fn remove(&mut self) {
        if self.is_fair {
            return self.set(format!("fair.{}.removed", self.path), "true");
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

    /// Scales the siblings to what `capacity` leaves them. Only percentages have to add up.
    pub fn rebalance(&mut self, capacity: &str) {
        let percent = |text: &str| text.trim().parse::<f64>().ok().filter(|percent| (0.0..=100.0).contains(percent));
        let siblings = self.siblings();
        let old: Option<Vec<_>> =
            siblings.iter().map(|name| percent(&self.sibling_setting(name, "capacity")?)).collect();
        let (Some(own), Some(old)) = (percent(capacity), old) else { return };
        for ((name, old), new) in siblings.iter().zip(&old).zip(divide(100.0 - own, &old)) {
            if new != *old {
                self.set(self.sibling_key(name, "capacity"), new.to_string());
                self.rebalanced.push(format!("{name} {old}% → {new}%"));
            }
            if self.sibling_setting(name, "maximum-capacity").and_then(|max| percent(&max)).is_some_and(|max| max < new)
            {
                self.set(self.sibling_key(name, "maximum-capacity"), new.to_string());
                self.rebalanced.push(format!("{name}’s maximum → {new}%"));
            }
        }
    }

    fn set(&mut self, key: String, value: impl Into<String>) {
        self.keys.insert(key, Scalar(value.into()));
    }

    fn list_key(&self) -> String {
        format!("{CAPACITY}{}.queues", split(self.path).0)
    }

    fn siblings(&self) -> Vec<String> {
        let list = self.configuration.get(&self.list_key()).unwrap_or_default();
        list.split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty() && *name != split(self.path).1)
            .map(Into::into)
            .collect()
    }

    fn sibling_key(&self, name: &str, setting: &str) -> String {
        format!("{CAPACITY}{}.{name}.{setting}", split(self.path).0)
    }

    fn sibling_setting(&self, name: &str, setting: &str) -> Option<String> {
        self.configuration.get(&self.sibling_key(name, setting))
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
            if let Deed::Move { queue, .. } = &mut action.deed {
                redirect(queue);
            }
        }
    }

    /// Moves the refreshes that have led to `present` from the actions into the set-up.
    pub(crate) fn absorb_refreshes(&mut self, now: Millis, present: &Configuration) {
        let holds = |set: &Overrides| {
            set.iter().all(|(key, value)| key.starts_with("fair.") || present.get(key).unwrap_or_default() == value.0)
        };
        for action in std::mem::take(&mut self.actions) {
            match action.deed {
                Deed::RefreshQueues { set } if action.at.0 <= now && holds(&set) => self.override_keys(set),
                _ => self.actions.push(action),
            }
        }
    }

    /// Changes to `capacity`, `fair` or `fifo`. Between the first two, the `queues` and their shares carry over.
    pub(crate) fn switch_scheduler(&mut self, scheduler: &str, queues: &[QueueView]) {
        // Hadoop does not start with Capacity's monitor under another scheduler, so preemption changes its switch.
        const SWITCHES: [(&str, &str); 2] =
            [("capacity", "yarn.resourcemanager.scheduler.monitor.enable"), ("fair", "yarn.scheduler.fair.preemption")];
        let is_on =
            |key| Configuration::of(self).is_ok_and(|old| old.get(key).is_some_and(|value| value.trim() == "true"));
        let preempts = SWITCHES.iter().any(|(_, key)| is_on(key));
        self.description = None;
        let has_tree = queues.iter().all(|queue| queue.detail != QueueDetail::Fifo);
        if has_tree && scheduler != "fifo" {
            self.forget_queues();
            for queue in queues.iter().filter(|queue| queue.is_leaf) {
                self.redirect_apps([queue].into_iter(), &queue.path);
            }
            for parent in queues.iter().filter(|queue| !queue.is_leaf) {
                let children: Vec<_> = queues.iter().filter(|queue| split(&queue.path).0 == &*parent.path).collect();
                self.override_keys(family_keys(scheduler == "fair", parent, &children));
            }
        }
        if preempts {
            self.override_keys(
                SWITCHES.map(|(owner, key)| (key.into(), Scalar((owner == scheduler).to_string()))).into(),
            );
        }
        if preempts && scheduler == "fair" {
            // Without a timeout, Fair never finds anybody starved.
            self.override_keys([("fair.defaultFairSharePreemptionTimeout".into(), Scalar("3".into()))].into());
        }
        self.override_keys([(SCHEDULER_CLASS.into(), Scalar(Configuration::scheduler_class(scheduler)))].into());
    }

    /// Drops both schedulers' files and keys, and the refreshes of them.
    pub(crate) fn forget_queues(&mut self) {
        self.config.files.retain(|file| match file {
            FileSpec::Inline { name, text } => {
                !matches!(FileKind::of(name, text), Ok(FileKind::Capacity | FileKind::Allocations))
            }
            FileSpec::Path(_) => true,
        });
        self.config
            .set
            .retain(|key, _| !(key.starts_with(CAPACITY) || key.starts_with("fair.") || key == SCHEDULER_CLASS));
        self.actions.retain(|action| !matches!(action.deed, Deed::RefreshQueues { .. }));
    }
}

/// One parent's children, with the shares that they have now, in the other scheduler's terms.
fn family_keys(to_fair: bool, parent: &QueueView, children: &[&QueueView]) -> Overrides {
    let weight = |queue: &&QueueView| match queue.detail {
        QueueDetail::Fair { weight, .. } => weight.into(),
        _ => queue.guaranteed.memory() as f64,
    };
    let weights: Vec<_> = children.iter().map(weight).collect();
    let mut keys = Vec::new();
    if !to_fair && !children.is_empty() {
        let names: Vec<_> = children.iter().map(|child| split(&child.path).1).collect();
        keys.push((format!("{CAPACITY}{}.queues", parent.path), names.join(",")));
    }
    for (child, percent) in children.iter().zip(divide(100.0, &weights)) {
        let (path, is_capped) = (&child.path, child.max.memory() < parent.max.memory() && child.max.memory() > 0);
        if to_fair {
            keys.push((format!("fair.{path}.weight"), percent.to_string()));
            keys.extend(is_capped.then(|| {
                (format!("fair.{path}.maxResources"), format!("{} mb, {} vcores", child.max.memory(), i32::MAX))
            }));
        } else {
            keys.push((format!("{CAPACITY}{path}.capacity"), percent.to_string()));
            // Under Fair one user may fill the queue, which Capacity allows only when told to.
            keys.extend(child.is_leaf.then(|| (format!("{CAPACITY}{path}.user-limit-factor"), "-1".into())));
        }
    }
    keys.into_iter().map(|(key, value)| (key, Scalar(value))).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::scenario::Plan;
    use crate::sim::World;

    fn first_look() -> Scenario {
        Scenario::parse("first-look.toml", include_str!("../../examples/first-look.toml")).unwrap()
    }

    fn queues(scenario: &Scenario) -> Vec<QueueView> {
        let mut world = World::new(Arc::new(Plan::new(scenario.clone()).unwrap()));
        world.run(1000, |_| {});
        world.rm.scheduler.policy().queues(&world.rm.scheduler.cluster)
    }

    fn guarantees(scenario: &Scenario) -> Vec<String> {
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
        edit.rebalance("25");
        assert_eq!(edit.rebalanced, ["etl 60% → 45%", "ml 40% → 30%"]);
        scenario.override_keys(edit.keys);
        assert_eq!(guarantees(&scenario), ["root.etl 14", "root.ml 10", "root.adhoc 8"]);
    }

    #[test]
    fn a_sibling_that_outgrows_its_maximum_gets_a_higher_one() {
        let mut scenario = first_look();
        let configuration = Configuration::of(&scenario).unwrap();
        let mut edit = QueueEdit::new(&configuration, false, "root.ml");
        edit.remove();
        edit.rebalance("0");
        scenario.override_keys(edit.keys);
        assert_eq!(guarantees(&scenario), ["root.etl 32"]);
    }

    #[test]
    fn every_example_starts_under_the_other_schedulers() {
        let files = std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path());
        for path in files.filter(|path| path.extension().is_some_and(|it| it == "toml")) {
            let example = Scenario::parse("example.toml", &std::fs::read_to_string(&path).unwrap()).unwrap();
            let (queues, own) = (queues(&example), Plan::new(example.clone()).unwrap().settings.scheduler.name());
            for scheduler in ["capacity", "fair", "fifo"].into_iter().filter(|other| !other.eq_ignore_ascii_case(own)) {
                let mut scenario = example.clone();
                scenario.switch_scheduler(scheduler, &queues);
                assert_eq!(
                    Plan::new(scenario).err().map(|problems| problems.to_string()),
                    None,
                    "{path:?} under {scheduler}"
                );
            }
        }
    }

    #[test]
    fn shares_survive_a_change_of_scheduler() {
        let mut scenario = first_look();
        for scheduler in ["fair", "capacity"] {
            scenario.switch_scheduler(scheduler, &queues(&scenario));
            assert_eq!(Plan::new(scenario.clone()).unwrap().settings.scheduler.name().to_lowercase(), scheduler);
            assert_eq!(guarantees(&scenario), ["root.etl 19", "root.ml 13"]);
        }
    }
}
