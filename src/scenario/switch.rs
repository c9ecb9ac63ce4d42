//! A change of scheduler, in which the queues and their shares carry over.

use super::queues::{divide, split_path};
use super::{Configuration, Deed, FileKind, FileSpec, Overrides, Scalar, Scenario, is_scheduler_key};
use crate::config::{CAPACITY, MONITOR_SWITCH, SCHEDULER_CLASS};
use crate::scheduler::{QueueDetail, QueueView};

impl Scenario {
    /// Changes to `capacity`, `fair` or `fifo`. Between the first two, the `queues` and their shares carry over.
    pub(crate) fn switch_scheduler(&mut self, scheduler: &str, queues: &[QueueView]) {
        // Hadoop does not start with Capacity's monitor under another scheduler, so preemption changes its switch.
        const SWITCHES: [(&str, &str); 2] = [("capacity", MONITOR_SWITCH), ("fair", "yarn.scheduler.fair.preemption")];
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
                let children: Vec<_> =
                    queues.iter().filter(|queue| split_path(&queue.path).0 == &*parent.path).collect();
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
        self.config.set.retain(|key, _| !is_scheduler_key(key));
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
        let names: Vec<_> = children.iter().map(|child| split_path(&child.path).1).collect();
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
    use super::*;
    use crate::scenario::Plan;
    use crate::scenario::queues::tests::{first_look, guarantees, queues};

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
