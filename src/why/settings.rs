//! The keys behind each limit: where a key is set, and where to change it.

use std::str::FromStr;

use serde::Serialize;

use super::diagnosis::{BlockedRequest, Obstacle};
use crate::config::{
    CAPACITY, CapacitySettings, LABELS_ENABLED, MONITOR_SWITCH, MULTI_NODE, PLACEMENT_HANDLER, PMEM_CHECK,
    SchedulerSettings, VMEM_CHECK, VMEM_RATIO,
};
use crate::model::queue_path::{self, upwards};
use crate::model::{Label, Limit, RefusalKind, Text, UserId};
use crate::scheduler::{Finding, QueueView};
use crate::sim::{Job, World};

pub const AM_PERCENT: &str = "maximum-am-resource-percent";
pub const USER_FACTOR: &str = "user-limit-factor";
pub const USER_PERCENT: &str = "minimum-user-limit-percent";
pub const MIN_MEMORY: &str = "yarn.scheduler.minimum-allocation-mb";
pub const MAX_MEMORY: &str = "yarn.scheduler.maximum-allocation-mb";
pub const MAX_VCORES: &str = "yarn.scheduler.maximum-allocation-vcores";
pub const INCREMENT: &str = "yarn.scheduler.increment-allocation-mb";
pub const FAIR_PREEMPTION: &str = "yarn.scheduler.fair.preemption";
pub const AMS_BORROW: &str = "yarn.resourcemanager.node-labels.am.allow-non-exclusive-allocation";
pub const NODE_SORTING: &str = "yarn.scheduler.capacity.multi-node-sorting.policy";
pub const LOCALITY_WAITS: [&str; 2] =
    ["yarn.scheduler.fair.locality-delay-node-ms", "yarn.scheduler.fair.locality-delay-rack-ms"];
pub const CALCULATOR: &str = "yarn.scheduler.capacity.resource-calculator";

/// A configuration key with the value that is in force.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Setting {
    pub key: String,
    pub value: SettingValue,
    /// Whether nothing sets it, so that `value` is Hadoop's default.
    pub is_default: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SettingValue {
    /// As Hadoop's files have it.
    Written(String),
    // Defaults that cannot be written.
    Unlimited,
    Inherited,
    Nobody,
}

impl SettingValue {
    pub fn parse<T: FromStr>(&self) -> Option<T> {
        if let Self::Written(value) = self { value.parse().ok() } else { None }
    }
}

impl From<&str> for SettingValue {
    fn from(value: &str) -> Self {
        Self::Written(value.into())
    }
}

pub fn global(setting: &str) -> String {
    format!("{CAPACITY}{setting}")
}

/// A world's configuration, by key.
#[derive(Clone, Copy)]
pub struct Keys<'a>(pub &'a World);

impl<'a> Keys<'a> {
    pub fn capacity(self) -> Option<&'a CapacitySettings> {
        match &self.0.rm.settings.scheduler {
            SchedulerSettings::Capacity(capacity) => Some(capacity),
            _ => None,
        }
    }

    pub fn is_fair(self) -> bool {
        matches!(self.0.rm.settings.scheduler, SchedulerSettings::Fair(_))
    }

    pub fn is_fifo(self) -> bool {
        matches!(self.0.rm.settings.scheduler, SchedulerSettings::Fifo)
    }

    pub fn get(self, key: &str) -> Option<String> {
        self.0.configuration.get(key).map(|value| value.trim().to_owned())
    }

    /// The job's queue, by its full path if it exists.
    pub fn queue_of(self, job: &Job) -> Text {
        let name = self.0.job_status(job).map_or_else(|| job.plan.spec.queue.as_str().into(), |it| it.queue);
        match self.is_fair() {
            true => crate::config::rooted_path(&name).into(),
            false => self.0.rm.scheduler.policy().queue_path(&name).unwrap_or(name),
        }
    }

    pub fn views(self, label: Label) -> Vec<QueueView> {
        self.0.rm.scheduler.policy().queues_in(&self.0.rm.scheduler.cluster, label)
    }

    pub fn view(self, queue: &str, label: Label) -> Option<QueueView> {
        self.views(label).into_iter().find(|view| *view.path == *queue)
    }

    /// The key of a queue's setting. A Capacity queue that was made on demand has it from its parent's template, and
    /// a plan's leaf from the plan.
    pub fn of(self, queue: &str, setting: &str) -> String {
        let Some(capacity) = self.capacity() else { return format!("fair.{queue}.{setting}") };
        let is_plan = |parent: &&str| self.0.rm.reservation_system.plans.contains_key(*parent);
        let queue = queue_path::parent(queue).filter(is_plan).unwrap_or(queue);
        match queue_path::split(queue)
            .filter(|_| capacity.queue(queue).is_none() && self.0.rm.scheduler.policy().queue_path(queue).is_some())
        {
            Some((parent, _)) if self.get(&global(&format!("{parent}.auto-create-child-queue.enabled"))).is_some() => {
                global(&format!("{parent}.leaf-queue-template.{setting}"))
            }
            Some((parent, _)) => {
                let [any, leaves] = ["template", "leaf-template"]
                    .map(|kind| global(&format!("{parent}.auto-queue-creation-v2.{kind}.{setting}")));
                if self.get(&any).is_some() && self.get(&leaves).is_none() { any } else { leaves }
            }
            None => global(&format!("{queue}.{setting}")),
        }
    }

    pub fn labelled(self, queue: &str, label: Label, setting: &str) -> String {
        match label {
            Label::NONE => self.of(queue, setting),
            _ => self.of(queue, &format!("accessible-node-labels.{}.{setting}", self.0.rm.kernel.names.label(label))),
        }
    }

    /// The key that limits how many applications a queue, or else a user, may run.
    pub fn running_apps(self, queue: &str, user: Option<UserId>) -> String {
        match (user.map(|user| self.0.rm.kernel.names.user(user)), self.is_fair()) {
            (Some(user), true) => format!("fair.user.{user}.maxRunningApps"),
            (Some(user), false) => global(&format!("user.{user}.max-parallel-apps")),
            (None, true) => self.of(queue, "maxRunningApps"),
            (None, false) => self.of(queue, "max-parallel-apps"),
        }
    }

    pub fn running_limit(self, queue: &str, user: Option<UserId>) -> Setting {
        let fallback = match (self.is_fair(), user) {
            (true, Some(_)) => "fair.userMaxAppsDefault".into(),
            (true, None) => "fair.queueMaxAppsDefault".into(),
            (false, Some(_)) => global("user.max-parallel-apps"),
            (false, None) => global("max-parallel-apps"),
        };
        self.first(&[&self.running_apps(queue, user), &fallback], SettingValue::Unlimited)
    }

    /// The first of `keys` that is set, or else the last with its default.
    pub fn first(self, keys: &[&str], default: impl Into<SettingValue>) -> Setting {
        let set = keys.iter().find_map(|&key| {
            Some(Setting { key: key.into(), value: SettingValue::Written(self.get(key)?), is_default: false })
        });
        let last = keys.last().copied().unwrap_or_default();
        set.unwrap_or_else(|| Setting { key: last.into(), value: default.into(), is_default: true })
    }

    fn inherited(self, queue: &str, setting: &str, default: &str) -> Setting {
        self.first(&[&self.of(queue, setting), &global(setting)], default)
    }

    pub fn user_factor(self, queue: &str) -> Setting {
        self.inherited(queue, USER_FACTOR, "1")
    }

    pub fn user_percent(self, queue: &str) -> Setting {
        self.inherited(queue, USER_PERCENT, "100")
    }

    pub fn am_percent(self, queue: &str, label: Label) -> Setting {
        let keys = [self.labelled(queue, label, AM_PERCENT), self.of(queue, AM_PERCENT), global(AM_PERCENT)];
        self.first(&keys.each_ref().map(String::as_str), "0.1")
    }

    fn user_limits(self, queue: &str, label: Label) -> Vec<Setting> {
        let capacity = self.first(&[&self.labelled(queue, label, "capacity")], "0");
        vec![self.user_factor(queue), self.user_percent(queue), capacity]
    }

    pub fn maximum(self, queue: &str, label: Label) -> Setting {
        if !self.is_fair() {
            return self.first(&[&self.labelled(queue, label, "maximum-capacity")], "100");
        }
        let parent = self.of(queue.rsplit_once('.').map_or("root", |(parent, _)| parent), "maxChildResources");
        self.first(
            &[&self.of(queue, "maxResources"), &parent, "fair.queueMaxResourcesDefault"],
            SettingValue::Unlimited,
        )
    }

    pub fn preemption(self) -> Option<Setting> {
        match self.0.rm.settings.scheduler {
            SchedulerSettings::Capacity(_) => Some(self.first(&[MONITOR_SWITCH], "false")),
            SchedulerSettings::Fair(_) => Some(self.first(&[FAIR_PREEMPTION], "false")),
            SchedulerSettings::Fifo => None,
        }
    }

    /// Whether preemption is at work. The switch alone does not tell, since Capacity also needs the policy.
    pub fn preempts(self) -> bool {
        match &self.0.rm.settings.scheduler {
            SchedulerSettings::Capacity(capacity) => capacity.preemption.is_some(),
            SchedulerSettings::Fair(fair) => fair.preemption.is_some(),
            SchedulerSettings::Fifo => false,
        }
    }

    /// The queue's own caps on a container that are set, nearest first.
    pub fn container_caps(self, queue: &str) -> Vec<Setting> {
        let names: &[&str] = match self.is_fair() {
            true => &["maxContainerAllocation"],
            false => &["maximum-allocation", "maximum-allocation-mb", "maximum-allocation-vcores"],
        };
        let keys = upwards(queue).flat_map(|path| names.iter().map(move |name| self.of(path, name)));
        keys.map(|key| self.first(&[&key], "")).filter(|setting| !setting.is_default).collect()
    }

    /// The lifetimes that are set for the queue and above it.
    pub fn lifetimes(self, queue: &str) -> Vec<Setting> {
        let names = ["default-application-lifetime", "maximum-application-lifetime"];
        let keys = upwards(queue).flat_map(|path| names.map(|name| self.of(path, name)));
        keys.map(|key| self.first(&[&key], "-1")).filter(|setting| !setting.is_default).collect()
    }

    fn behind_limit(self, limit: &Limit, label: Label) -> Vec<Setting> {
        let one = |key: &str, default: &str| vec![self.first(&[key], default)];
        match *limit {
            Limit::AmLimit { ref queue, label, .. } => vec![self.am_percent(queue, label)],
            Limit::UserAmLimit { ref queue, label, .. } => {
                [vec![self.am_percent(queue, label)], self.user_limits(queue, label)].concat()
            }
            Limit::User { ref queue, .. } => self.user_limits(queue, label),
            Limit::MaxAmShare { ref queue, .. } => {
                vec![self.first(&[&self.of(queue, "maxAMShare"), "fair.queueMaxAMShareDefault"], "0.5")]
            }
            Limit::MaxRunningApps { ref queue, user, .. } => vec![self.running_limit(queue, user)],
            Limit::QueueMax { ref queue, .. } | Limit::QueueHeadroom { ref queue, .. } => {
                vec![self.maximum(queue, label)]
            }
            Limit::LabelClosed { ref queue, label, is_accessible: true } => {
                one(&self.labelled(queue, label, "capacity"), "0")
            }
            Limit::LabelClosed { ref queue, .. } => {
                vec![self.first(&[&self.of(queue, "accessible-node-labels")], SettingValue::Inherited)]
            }
            Limit::AmCannotBorrow { .. } => one(AMS_BORROW, "false"),
            Limit::LocalityDelay { .. } if self.is_fair() => ["node", "rack"]
                .map(|level| self.first(&[&format!("yarn.scheduler.fair.locality.threshold.{level}")], "-1"))
                .into(),
            Limit::LocalityDelay { .. } => {
                [one(&global("node-locality-delay"), "40"), one(&global("rack-locality-additional-delay"), "-1")]
                    .concat()
            }
            Limit::LocalityWait { .. } => LOCALITY_WAITS.map(|key| self.first(&[key], "-1")).into(),
            Limit::NotFirstNode => vec![self.first(&[MULTI_NODE], "false"), self.first(&[NODE_SORTING], "")],
            Limit::AlreadyReserved { .. } => one(&global("reservations-continue-look-all-nodes"), "true"),
            _ => Vec::new(),
        }
    }

    pub fn behind(self, blocked: &BlockedRequest, job: &Job) -> Vec<Setting> {
        match &blocked.obstacle {
            Obstacle::Found(Finding::Limit(limit)) | Obstacle::Nodes { limit: Some(limit), .. } => {
                self.behind_limit(limit, blocked.label)
            }
            Obstacle::Found(Finding::Maximum { queue, .. }) => vec![self.maximum(queue, blocked.label)],
            Obstacle::HeldBack { queue, .. } if blocked.reason == super::Reason::QueueMax => {
                upwards(queue).map(|path| self.maximum(path, blocked.label)).filter(|it| !it.is_default).collect()
            }
            Obstacle::Found(Finding::Full { .. }) | Obstacle::Scattered { .. } => {
                self.preemption().into_iter().collect()
            }
            Obstacle::Refused(_) if blocked.reason == super::Reason::OverMaxAllocation => {
                let cluster = vec![self.first(&[MAX_MEMORY], "8192"), self.first(&[MAX_VCORES], "4")];
                [self.container_caps(&self.queue_of(job)), cluster].concat()
            }
            Obstacle::Refused(why) => self.behind_refusal(&why.kind, &self.queue_of(job)),
            _ => Vec::new(),
        }
    }

    pub fn behind_refusal(self, kind: &RefusalKind, queue: &str) -> Vec<Setting> {
        let acl = if self.is_fair() { "aclSubmitApps" } else { "acl_submit_applications" };
        let limits = [self.of(queue, "maximum-applications"), global("maximum-applications")];
        vec![match *kind {
            RefusalKind::ConstraintsOff => self.first(&[PLACEMENT_HANDLER], "disabled"),
            RefusalKind::OverMemoryLimit { over, .. } if over.is_virtual => {
                return vec![self.first(&[VMEM_RATIO], "2.1"), self.first(&[VMEM_CHECK], "true")];
            }
            RefusalKind::OverMemoryLimit { .. } => self.first(&[PMEM_CHECK], "true"),
            RefusalKind::Lifetime => return self.lifetimes(queue),
            RefusalKind::LabelsOff => self.first(&[LABELS_ENABLED], "false"),
            RefusalKind::QueueAcl => self.first(&[&self.of(queue, acl)], SettingValue::Nobody),
            RefusalKind::PriorityAcl(_) => self.first(&[&self.of(queue, "acl_application_max_priority")], "*"),
            RefusalKind::ClusterApps(_) => self.first(&[&limits[1]], "10000"),
            RefusalKind::QueueApps(_) => self.first(&[&limits[0], &limits[1]], "10000"),
            RefusalKind::RunningApps(ref queue, user, limit) => {
                self.first(&[&self.running_apps(queue, user)], SettingValue::Written(limit.to_string()))
            }
            RefusalKind::QueueClosed => self.first(&[&self.of(queue, "state")], SettingValue::Inherited),
            RefusalKind::NoSuchQueue if !self.is_fair() => self.first(&[&global("root.queues")], "default"),
            _ => return Vec::new(),
        }]
    }
}
