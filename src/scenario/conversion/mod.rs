//! The Fair scheduler's configuration as the Capacity scheduler's. Hadoop's `fs2cs` is the reference for what it
//! converts; `docs/migrate.md` lists where this differs from it, and why.

mod queues;
mod rules;
#[cfg(test)]
mod tests;

use super::{Configuration, Overrides, Scalar};
use crate::config::{CAPACITY, DOMINANT_CALCULATOR, FairPolicy, FairSettings, MONITOR_SWITCH, PerHeartbeat, Settings};
use crate::model::Resource;

const PREEMPTION: &str = "yarn.resourcemanager.monitor.capacity.preemption.";
const MINIMUMS: [&str; 2] = ["yarn.scheduler.minimum-allocation-mb", "yarn.scheduler.minimum-allocation-vcores"];
/// Capacity's own default for the containers of one heartbeat.
const MANY_ASSIGNMENTS: i32 = 100;

#[derive(Clone, Debug, Default)]
pub struct Conversion {
    pub keys: Overrides,
    /// Each with the key of Fair's that it is about.
    pub lost: Vec<(String, ConversionLoss)>,
}

/// What Capacity cannot do as Fair did.
#[derive(Clone, Debug, PartialEq)]
pub enum ConversionLoss {
    NoCounterpart,
    Minimum,
    /// A fixed maximum, for want of the cluster's size.
    FixedMaximum,
    MaximumBecomesPart {
        percent: f64,
        cluster_mb: i64,
    },
    MaximumOfVcores,
    PreemptionTiming,
    Increment,
    Locality,
    /// A policy of a parent, or memory alone beside queues that count vcores.
    Policy,
    NestedRule,
    NestedCreateFlags,
    UnqualifiedNewQueue,
}

struct Converter<'a> {
    configuration: &'a Configuration,
    settings: &'a Settings,
    fair: &'a FairSettings,
    cluster: Option<Resource>,
    conversion: Conversion,
}

impl Conversion {
    /// `cluster` is the size of all nodes together, if that is known.
    pub fn of(
        configuration: &Configuration,
        settings: &Settings,
        fair: &FairSettings,
        cluster: Option<Resource>,
    ) -> Self {
        let cluster = cluster.filter(|size| size.memory() > 0);
        let mut converter = Converter { configuration, settings, fair, cluster, conversion: Self::default() };
        converter.queues();
        converter.users();
        converter.rules();
        converter.site();
        converter.list_the_rest();
        converter.conversion
    }
}

impl Converter<'_> {
    /// `name` is what follows Capacity's prefix.
    fn set(&mut self, name: &str, value: impl ToString) {
        self.set_in_site(&format!("{CAPACITY}{name}"), value);
    }

    fn set_in_site(&mut self, key: &str, value: impl ToString) {
        self.conversion.keys.insert(key.into(), Scalar(value.to_string()));
    }

    fn lose(&mut self, key: impl Into<String>, loss: ConversionLoss) {
        self.conversion.lost.push((key.into(), loss));
    }

    fn counts_vcores(&self) -> bool {
        let mut queues = self.fair.queues.iter().chain([&self.fair.undeclared]);
        queues.any(|queue| queue.policy == FairPolicy::Drf) || self.settings.resources.names.len() > 2
    }

    fn users(&mut self) {
        let listing = self.configuration.listing();
        let named =
            listing.iter().filter_map(|(key, _)| key.strip_prefix("fair.user.")?.strip_suffix(".maxRunningApps"));
        for user in named {
            self.set(&format!("user.{user}.max-parallel-apps"), self.fair.max_apps_of(user));
        }
        let usual = self.fair.max_apps_of("");
        if usual != i32::MAX {
            self.set("user.max-parallel-apps", usual);
        }
    }

    fn site(&mut self) {
        if self.counts_vcores() {
            self.set("resource-calculator", DOMINANT_CALCULATOR);
        }
        self.set("schedule-asynchronously.enable", false);
        let most = match self.fair.per_heartbeat {
            PerHeartbeat::AtMost(most) => most.min(MANY_ASSIGNMENTS),
            PerHeartbeat::HalfOfFree => MANY_ASSIGNMENTS,
        };
        self.set("per-node-heartbeat.multiple-assignments-enabled", most > 1);
        if most > 1 {
            self.set("per-node-heartbeat.maximum-container-assignments", most);
            self.set("per-node-heartbeat.maximum-offswitch-assignments", most);
        }
        if self.fair.locality_delay.is_none() {
            self.set("node-locality-delay", -1);
        }
        if let Some(preemption) = &self.fair.preemption {
            self.set_in_site(MONITOR_SWITCH, true);
            self.set_in_site(&format!("{PREEMPTION}max_wait_before_kill"), preemption.wait_time_before_kill);
            self.set_in_site(
                &format!("{PREEMPTION}monitoring_interval"),
                preemption.delay_before_next_starvation_check.max(1),
            );
        }
        // Fair takes a minimum of 0, and Capacity does not start on it.
        for (index, key) in
            MINIMUMS.into_iter().enumerate().filter(|&(index, _)| self.settings.resources.min.0[index] == 0)
        {
            self.set_in_site(key, self.fair.increment.0[index].max(1));
        }
    }

    /// Whatever Fair's files set and nothing above has taken is lost, so that no setting goes without a word.
    fn list_the_rest(&mut self) {
        for (key, _) in self.configuration.listing() {
            let of_file = key.strip_prefix("fair.").map(|rest| rest.rsplit('.').next().unwrap_or(rest));
            let loss = match of_file.or(key.strip_prefix("yarn.scheduler.fair.")) {
                None if key.contains("increment-allocation") => ConversionLoss::Increment,
                None => continue,
                Some(name) if CARRIED.split_whitespace().any(|carried| carried == name) => continue,
                Some("minResources") => ConversionLoss::Minimum,
                Some(name) if name.contains("Preemption") || name.starts_with("preemption.") => {
                    ConversionLoss::PreemptionTiming
                }
                Some(name) if name.starts_with("locality") => ConversionLoss::Locality,
                Some(_) => ConversionLoss::NoCounterpart,
            };
            self.lose(key, loss);
        }
    }
}

/// The elements of the allocation file, and the keys after `yarn.scheduler.fair.`, that the conversion deals with.
const CARRIED: &str =
    "type weight maxResources maxRunningApps maxAMShare maxContainerAllocation schedulingPolicy schedulingMode
    aclSubmitApps aclAdministerApps allowPreemptionFrom queueMaxAppsDefault userMaxAppsDefault queueMaxAMShareDefault
    queueMaxResourcesDefault defaultQueueSchedulingPolicy defaultQueueSchedulingMode queuePlacementPolicy
    allocation.file user-as-default-queue allow-undeclared-pools preemption waitTimeBeforeKill
    waitTimeBeforeNextStarvationCheck assignmultiple dynamic.max.assign max.assign sizebasedweight";
