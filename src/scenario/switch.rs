//! A change of scheduler, in which the queues and their shares carry over.

use indexmap::{IndexMap, IndexSet};

use super::queues::{divide, split_path};
use super::{
    ActionKind, Configuration, Conversion, ConversionLoss, FileKind, FileSpec, NodeSpec, Overrides, Plan, Scalar,
    Scenario, is_scheduler_key,
};
use crate::config::lint::queue_named_by;
use crate::config::{CAPACITY, MONITOR_SWITCH, Problems, SCHEDULER_CLASS, SchedulerSettings, is_about_scheduling};
use crate::model::Resource;
use crate::scheduler::{QueueDetail, QueueView};

impl Scenario {
    /// Changes to `capacity`, `fair` or `fifo`. Between the first two, the `queues` and their shares carry over.
    /// Returns what had to be assumed.
    pub(crate) fn switch_scheduler(&mut self, scheduler: &str, queues: &[QueueView]) -> Vec<Assumption> {
        if scheduler == "capacity" && self.convert_to_capacity(true).is_ok_and(|lost| lost.is_some()) {
            return vec![Assumption::NoUserLimit];
        }
        // Hadoop does not start with Capacity's monitor under another scheduler, so preemption changes its switch.
        const SWITCHES: [(&str, &str); 2] = [("capacity", MONITOR_SWITCH), ("fair", "yarn.scheduler.fair.preemption")];
        let is_on =
            |key| Configuration::of(self).is_ok_and(|old| old.get(key).is_some_and(|value| value.trim() == "true"));
        let preempts = SWITCHES.iter().any(|(_, key)| is_on(key));
        let has_tree = queues.iter().all(|queue| queue.detail != QueueDetail::Fifo);
        let mut assumed = Vec::new();
        if has_tree && scheduler == "fair" {
            self.forget_queues();
            for queue in queues.iter().filter(|queue| queue.is_leaf) {
                self.redirect_apps([queue].into_iter(), &queue.path);
            }
            for parent in queues.iter().filter(|queue| !queue.is_leaf) {
                let children: Vec<_> =
                    queues.iter().filter(|queue| split_path(&queue.path).0 == &*parent.path).collect();
                self.override_keys(fair_keys(parent, &children));
            }
        }
        if preempts {
            self.override_keys(
                SWITCHES.map(|(owner, key)| (key.into(), Scalar((owner == scheduler).to_string()))).into(),
            );
        }
        if preempts && scheduler == "fair" {
            assumed.push(Assumption::PreemptionTimeout);
            self.override_keys([("fair.defaultFairSharePreemptionTimeout".into(), Scalar("3".into()))].into());
        }
        self.override_keys([(SCHEDULER_CLASS.into(), Scalar(Configuration::scheduler_class(scheduler)))].into());
        assumed
    }

    /// Returns what is lost; `None`, with nothing changed, unless the scheduler is Fair. `knows_nodes` is false if the
    /// scenario's nodes are made up.
    pub(crate) fn convert_to_capacity(
        &mut self,
        knows_nodes: bool,
    ) -> Result<Option<Vec<(String, ConversionLoss)>>, Problems> {
        let configuration = Configuration::of(self)?;
        let settings = configuration.settings()?;
        let SchedulerSettings::Fair(fair) = &settings.scheduler else { return Ok(None) };
        let Conversion { keys, lost } =
            Conversion::of(&configuration, &settings, fair, knows_nodes.then(|| self.cluster_size()));
        self.forget_queues();
        self.override_keys(keys);
        self.override_keys([(SCHEDULER_CLASS.into(), Scalar(Configuration::scheduler_class("capacity")))].into());
        Ok(Some(lost))
    }

    fn cluster_size(&self) -> Resource {
        let sum = |each: fn(&NodeSpec) -> i64| {
            self.nodes.iter().map(|spec| each(spec).saturating_mul(spec.count.into())).fold(0, i64::saturating_add)
        };
        Resource::new(sum(|spec| spec.memory.0), sum(|spec| spec.vcores.into()))
    }

    /// Drops both schedulers' files and keys, and the refreshes of them. Other settings in those files stay.
    fn forget_queues(&mut self) {
        let before = Configuration::of(self).unwrap_or_default().properties;
        self.config.files.retain(|file| match file {
            FileSpec::Inline { name, text } => {
                !matches!(FileKind::of(name, text), Ok(FileKind::Capacity | FileKind::Allocations))
            }
            FileSpec::Path(_) => true,
        });
        self.config.set.retain(|key, _| !is_scheduler_key(key));
        self.actions.retain(|action| !matches!(action.kind, ActionKind::RefreshQueues { .. }));
        self.config.repairs.clear();
        let after = Configuration::of(self).unwrap_or_default().properties;
        let others = before.keys().filter(|key| is_about_scheduling(key) && !is_scheduler_key(key));
        let lost = others.filter(|key| before.raw(key) != after.raw(key));
        self.override_keys(lost.filter_map(|key| Some((key.into(), Scalar(before.get(key)?)))).collect());
    }
}

/// One kind of setting, such as `maxResources`.
pub struct LostSetting {
    pub name: String,
    /// The queues or users that have it; none for a setting of the whole scheduler.
    pub owners: Vec<String>,
}

/// The settings of `old` that the scheduler of `new` does not read, the commonest first; none if the scheduler is the same.
///
/// Shares are not listed, since a change of scheduler carries shares over.
pub fn without_counterpart(old: &Plan, new: &Plan) -> Vec<LostSetting> {
    let prefixes: &[_] = match old.settings.scheduler {
        _ if old.settings.scheduler.name() == new.settings.scheduler.name() => &[],
        SchedulerSettings::Fifo => &[],
        SchedulerSettings::Capacity(_) => &[CAPACITY, "yarn.resourcemanager.monitor.capacity."],
        SchedulerSettings::Fair(_) => &["fair.", "yarn.scheduler.fair.", "yarn.scheduler.increment-allocation-"],
    };
    let has_queues = !matches!(new.settings.scheduler, SchedulerSettings::Fifo);
    let mut owners = IndexMap::<String, Vec<String>>::new();
    let keys: IndexSet<_> = match (&old.settings.scheduler, &new.settings.scheduler) {
        (SchedulerSettings::Fair(fair), SchedulerSettings::Capacity(_)) => {
            let conversion = Conversion::of(&old.configuration, &old.settings, fair, Some(old.scenario.cluster_size()));
            // A maximum that has become a part of the cluster is the same on these nodes.
            let lost = conversion
                .lost
                .into_iter()
                .filter(|(_, loss)| !matches!(loss, ConversionLoss::MaximumBecomesPart { .. }));
            lost.map(|(key, _)| key).collect()
        }
        _ => old.configuration.listing().into_iter().map(|(key, _)| key).collect(),
    };
    for key in keys {
        let of_fair = key.strip_prefix("fair.").map(|rest| rest.rsplit_once('.').unwrap_or(("", rest)));
        let of_capacity = queue_named_by(&key).map(|path| (path, &key[CAPACITY.len() + path.len() + 1..]));
        let (owner, setting) = of_fair.or(of_capacity).unwrap_or(("", &key));
        let is_carried = match setting {
            "type" | "queues" | "yarn.scheduler.fair.allocation.file" => true,
            "weight" | "capacity" | "yarn.scheduler.fair.preemption" => has_queues,
            "maximum-capacity" => new.configuration.get(&format!("fair.{owner}.maxResources")).is_some(),
            _ => false,
        };
        if !is_carried && prefixes.iter().any(|prefix| key.starts_with(prefix)) {
            owners.entry(setting.into()).or_default().extend((!owner.is_empty()).then(|| owner.into()));
        }
    }
    let mut lost: Vec<_> = owners.into_iter().map(|(name, owners)| LostSetting { name, owners }).collect();
    lost.sort_by_key(|setting| std::cmp::Reverse(setting.owners.len()));
    lost
}

/// One parent's children, with the shares that they have now, in Fair's terms.
fn fair_keys(parent: &QueueView, children: &[&QueueView]) -> Overrides {
    let weights: Vec<_> = children.iter().map(|queue| queue.guaranteed.memory() as f64).collect();
    let mut keys = Vec::new();
    for (child, percent) in children.iter().zip(divide(100.0, &weights)) {
        let (path, is_capped) = (&child.path, child.max.memory() < parent.max.memory() && child.max.memory() > 0);
        keys.push((format!("fair.{path}.weight"), percent.to_string()));
        keys.extend(
            is_capped.then(|| {
                (format!("fair.{path}.maxResources"), format!("{} mb, {} vcores", child.max.memory(), i32::MAX))
            }),
        );
    }
    keys.into_iter().map(|(key, value)| (key, Scalar(value))).collect()
}

/// What a change of scheduler has had to assume.
#[derive(Clone, Debug, PartialEq)]
pub enum Assumption {
    NoUserLimit,
    PreemptionTimeout,
}

#[cfg(test)]
mod tests {
    use super::*;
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
    fn a_change_of_scheduler_lists_what_it_loses_and_keeps_the_rest_of_a_wrapper() {
        let leaf = |number: usize| {
            let max = if number < 16 { "<maxResources>20%</maxResources>" } else { "" };
            let min = "<minResources>1024 mb, 1 vcores</minResources>";
            format!("<queue name='q{number}'><weight>2</weight>{min}{max}<aclSubmitApps>ann</aclSubmitApps></queue>")
        };
        let pools: String = (0..26).map(leaf).collect();
        let pools =
            format!("<allocations><queue name='root'><aclSubmitApps> </aclSubmitApps>{pools}</queue></allocations>");
        let settings = [("resourcemanager_fair_scheduler_configuration", &*pools), ("yarn_acl_enable", "true")];
        let text = serde_json::json!({ "items": settings.map(|(name, value)| serde_json::json!({ "name": name, "value": value })) });
        let mut fair = Scenario::parse("", "version = 1\nnodes = [{ count = 9 }]").unwrap();
        fair.config.files.push(FileSpec::Inline { name: "cloudera.json".into(), text: text.to_string() });
        let mut capacity = fair.clone();
        capacity.switch_scheduler("capacity", &queues(&fair));
        let [fair, capacity] = [fair, capacity].map(|scenario| Plan::new(scenario).unwrap());
        let lost: Vec<_> = without_counterpart(&fair, &capacity).iter().map(LostSetting::to_string).collect();
        assert_eq!(lost, ["26 × `minResources`", "`queuePlacementPolicy`"]);
        assert!(capacity.settings.admins.is_some());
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
