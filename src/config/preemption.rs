//! When containers are taken back: the keys of Fair's preemption, and of the monitor that does it for Capacity. Models
//! the reading that `FairSchedulerConfiguration` and `ProportionalCapacityPreemptionPolicy` do.

use rustc_hash::FxHashMap;

use super::reader::Reader;
use super::{CAPACITY, Change, Expected, SchedulerSettings, SiteProblem};
use crate::model::Millis;

const FAIR: &str = "yarn.scheduler.fair.";
pub const MONITOR_SWITCH: &str = "yarn.resourcemanager.scheduler.monitor.enable";
const MONITOR_POLICIES: &str = "yarn.resourcemanager.scheduler.monitor.policies";
const MONITOR: &str = "yarn.resourcemanager.monitor.capacity.preemption.";
const PACKAGE: &str = "org.apache.hadoop.yarn.server.resourcemanager.";
const PREEMPTING_POLICY: &str = "monitor.capacity.ProportionalCapacityPreemptionPolicy";

#[derive(Clone, Debug)]
pub struct CapacityPreemption {
    pub interval: Millis,
    /// From being chosen to being killed, at the least.
    pub max_wait_before_kill: Millis,
    /// The part of the cluster that one round may take.
    pub total_preemption_per_round: f32,
    /// A queue keeps all it has until it is over its guarantee by this part.
    pub max_ignored_over_capacity: f64,
    /// The part of a queue's excess that one round takes; the rest is expected to end by itself.
    pub natural_termination_factor: f64,
    pub observe_only: bool,
    /// Whether a container is taken only while its queue is over in every resource type.
    pub conservative: bool,
    /// Whether reserved nodes are cleared, and whether reservations count as demand.
    pub for_reservations: bool,
    pub balances_reserved: bool,
    /// How long a reservation waits before queues of lower priority make room for it, if they ever do.
    pub for_priority_after: Option<Millis>,
    /// Set if queues that all have their guarantees are evened out too: the waiting time for that.
    pub beyond_guarantee_wait: Option<Millis>,
    pub intra_queue: Option<IntraQueuePreemption>,
}

/// Preemption among the applications of one leaf.
#[derive(Clone, Copy, Debug)]
pub struct IntraQueuePreemption {
    /// Preemption sets in once the leaf uses `threshold` of its guarantee. A round takes at most `max_allowable_limit`.
    pub threshold: f32,
    pub max_allowable_limit: f32,
    /// Whether a user's limit protects against another user's higher priority.
    pub user_limit_first: bool,
    pub conservative: bool,
}

/// The kinds of preemption that a Capacity queue is spared.
#[derive(Clone, Copy, Debug, Default)]
pub struct PreemptionDisabled {
    pub between_queues: bool,
    pub within_queue: bool,
}

impl PreemptionDisabled {
    /// `key_of` makes the queue's key for a setting.
    pub(super) fn read(reader: &mut Reader, key_of: impl Fn(&str) -> String, parent: Self) -> Self {
        Self {
            between_queues: reader.flag(&key_of("disable_preemption")).unwrap_or(parent.between_queues),
            within_queue: reader
                .flag(&key_of("intra-queue-preemption.disable_preemption"))
                .unwrap_or(parent.within_queue),
        }
    }
}

impl CapacityPreemption {
    /// `None` while preemption is off.
    pub(super) fn read(reader: &mut Reader) -> Option<Self> {
        let key = |name: &str| format!("{MONITOR}{name}");
        let by_priority = format!("{CAPACITY}ordering-policy.priority-utilization.underutilized-preemption.");
        let lazy = format!("{CAPACITY}lazy-preemption-enabled");
        if !monitor_preempts(reader) {
            warn_of_idle_keys(reader, &[MONITOR.into(), by_priority, lazy], SiteProblem::NeedsPreemptingMonitor);
            return None;
        }
        let unmodelled = [
            (lazy, SiteProblem::LazyPreemption),
            (format!("{by_priority}allow-move-reservation"), SiteProblem::MoveReservation),
        ];
        for (key, cause) in unmodelled {
            if reader.flag(&key) == Some(true) {
                reader.warn(&key, cause);
            }
        }
        let max_wait_before_kill = reader.millis(&key("max_wait_before_kill")).unwrap_or(15_000);
        let balancing = |name: &str| key(&format!("preemption-to-balance-queue-after-satisfied.{name}"));
        let balancing_wait = reader.long(&balancing("max-wait-before-kill")).unwrap_or(300_000);
        let delay = reader.long(&format!("{by_priority}reserved-container-delay-ms")).unwrap_or(60_000);
        let interval = reader.parsed(&key("monitoring_interval"), Expected::PositiveMillis, |text| {
            text.parse().ok().filter(|&interval| interval > 0)
        });
        let mut is_on = |key: String| reader.flag(&key) == Some(true);
        Some(Self {
            interval: interval.unwrap_or(3000),
            max_wait_before_kill,
            observe_only: is_on(key("observe_only")),
            conservative: is_on(key("conservative-drf")),
            for_reservations: is_on(key("select_based_on_reserved_containers")),
            balances_reserved: is_on(key("additional_res_balance_based_on_reserved_containers")),
            for_priority_after: is_on(format!("{by_priority}enabled")).then_some(delay.max(0).unsigned_abs()),
            beyond_guarantee_wait: is_on(balancing("enabled")).then_some(if balancing_wait > 0 {
                balancing_wait.unsigned_abs()
            } else {
                max_wait_before_kill
            }),
            total_preemption_per_round: reader.float(&key("total_preemption_per_round")).unwrap_or(0.1),
            max_ignored_over_capacity: double(reader, &key("max_ignored_over_capacity")).unwrap_or(0.1),
            natural_termination_factor: double(reader, &key("natural_termination_factor")).unwrap_or(0.2),
            intra_queue: IntraQueuePreemption::read(reader),
        })
    }
}

impl IntraQueuePreemption {
    fn read(reader: &mut Reader) -> Option<Self> {
        let key = |name: &str| format!("{MONITOR}intra-queue-preemption.{name}");
        let order_key = key("preemption-order-policy");
        let order = reader.text(&order_key).map(|text| text.to_ascii_lowercase());
        if let Some(other) = order.as_deref().filter(|text| !["userlimit_first", "priority_first"].contains(text)) {
            reader.refuse(&order_key, SiteProblem::UnknownPreemptionOrder(other.into()));
        }
        let settings = Self {
            threshold: reader.float(&key("minimum-threshold")).unwrap_or(0.5),
            max_allowable_limit: reader.float(&key("max-allowable-limit")).unwrap_or(0.2),
            user_limit_first: order.as_deref() != Some("priority_first"),
            conservative: reader.flag(&key("conservative-drf")).unwrap_or(true),
        };
        reader.flag(&key("enabled"))?.then_some(settings)
    }
}

/// Whether the monitors are on, with the preempting policy among them.
fn monitor_preempts(reader: &mut Reader) -> bool {
    listed_policies(reader).iter().any(|policy| policy.strip_prefix(PACKAGE) == Some(PREEMPTING_POLICY))
}

/// The classes that the monitor runs; none while it is off.
fn listed_policies(reader: &mut Reader) -> Vec<String> {
    let policies = reader.list(MONITOR_POLICIES);
    match reader.flag(MONITOR_SWITCH) {
        Some(true) if reader.has_used(MONITOR_POLICIES) => policies,
        Some(true) => vec![format!("{PACKAGE}{PREEMPTING_POLICY}")],
        _ => Vec::new(),
    }
}

/// What a round of Capacity's monitor does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MonitorPolicy {
    Preemption,
    /// Passes capacity between the leaves of managed parents.
    QueueManagement {
        interval: Millis,
    },
    /// Removes the queues that were made on demand, once they have been idle for this long.
    QueueDeletion {
        expiration: Millis,
    },
}

impl MonitorPolicy {
    /// In the order in which they run.
    pub(super) fn read_all(reader: &mut Reader) -> Vec<Self> {
        let mut policies = Vec::new();
        for class in listed_policies(reader) {
            let policy = match class.strip_prefix(PACKAGE) {
                Some(PREEMPTING_POLICY) => Ok(Self::Preemption),
                Some("scheduler.capacity.QueueManagementDynamicEditPolicy") => {
                    let interval =
                        reader.millis("yarn.resourcemanager.monitor.capacity.queue-management.monitoring-interval");
                    Ok(Self::QueueManagement { interval: interval.unwrap_or(1500).max(1) })
                }
                Some("scheduler.capacity.AutoCreatedQueueDeletionPolicy") => {
                    if !reader.has(Change::FlexibleQueueCreation) {
                        reader.refuse_without(Change::FlexibleQueueCreation, MONITOR_POLICIES);
                    }
                    let key = format!("{CAPACITY}auto-queue-creation-v2.queue-expiration-time");
                    let seconds =
                        reader.parsed(&key, Expected::PositiveInt, |text| text.parse().ok().filter(|&it| it > 0));
                    Ok(Self::QueueDeletion { expiration: seconds.map_or(300_000, |it: u32| u64::from(it) * 1000) })
                }
                _ => Err(SiteProblem::UnknownMonitorPolicy(class.clone())),
            };
            match policy {
                Ok(policy) => policies.extend(Some(policy).filter(|policy| !policies.contains(policy))),
                Err(cause) => reader.warn(MONITOR_POLICIES, cause),
            }
        }
        policies
    }
}

/// For the schedulers other than Capacity.
pub(super) fn refuse_monitor(reader: &mut Reader) {
    if monitor_preempts(reader) {
        let why = SiteProblem::MonitorWithoutCapacity;
        reader.refuse(MONITOR_SWITCH, why);
    }
}

fn double(reader: &mut Reader, key: &str) -> Option<f64> {
    reader.parsed(key, Expected::Number, |text| {
        text.trim_end_matches(['f', 'F', 'd', 'D']).parse().ok().filter(|it: &f64| it.is_finite())
    })
}

#[derive(Clone, Debug)]
pub struct FairPreemption {
    /// Nothing is preempted unless more than this part of the cluster's memory or vcores is in use.
    pub utilization: f32,
    /// From being chosen to being killed.
    pub wait_time_before_kill: Millis,
    /// How much longer a starved application is then left alone.
    pub delay_before_next_starvation_check: Millis,
    takes_ams: bool,
    takes_ams_in: FxHashMap<String, bool>,
}

/// How long a Fair queue puts up with being short. What a queue leaves open comes from its parent; a timeout that
/// nobody sets never ends.
#[derive(Clone, Copy, Debug, Default)]
pub struct PreemptionTimeouts {
    pub min_share_timeout: Option<Millis>,
    pub fair_share_timeout: Option<Millis>,
    pub fair_share_threshold: Option<f32>,
}

impl PreemptionTimeouts {
    pub fn or(self, inherited: Self) -> Self {
        Self {
            min_share_timeout: self.min_share_timeout.or(inherited.min_share_timeout),
            fair_share_timeout: self.fair_share_timeout.or(inherited.fair_share_timeout),
            fair_share_threshold: self.fair_share_threshold.or(inherited.fair_share_threshold),
        }
    }

    /// The part of its fair share below which an application starves.
    pub fn fair_share_part(&self) -> f32 {
        self.fair_share_threshold.unwrap_or(0.5).clamp(0.0, 1.0)
    }

    /// `None` if the queue has no timeout.
    pub fn longest(&self) -> Option<Millis> {
        self.min_share_timeout.max(self.fair_share_timeout)
    }
}

impl FairPreemption {
    /// `None` while preemption is off. `all_timeouts` come from the allocation file.
    pub(super) fn read(
        reader: &mut Reader,
        mut all_timeouts: impl Iterator<Item = PreemptionTimeouts>,
    ) -> Option<Self> {
        let key = |name: &str| format!("{FAIR}{name}");
        let (switch, per_queue) = (key("preemption"), key("am.preemption."));
        if reader.flag(&switch) != Some(true) {
            let others = ["preemption.", "waitTimeBefore", "am.preemption"].map(key);
            warn_of_idle_keys(reader, &others, SiteProblem::NeedsFairPreemption);
            return None;
        }
        if all_timeouts.all(|timeouts| timeouts.longest().is_none()) {
            let why = SiteProblem::NoPreemptionTimeout;
            reader.warn(&switch, why);
        }
        let keys = reader.keys_under(&per_queue).into_iter();
        let by_queue = keys.map(|key| (key[per_queue.len()..].to_owned(), reader.flag(key).unwrap_or(true)));
        Some(Self {
            takes_ams_in: by_queue.collect(),
            takes_ams: reader.flag(&key("am.preemption")).unwrap_or(true),
            utilization: reader.float(&key("preemption.cluster-utilization-threshold")).unwrap_or(0.8),
            wait_time_before_kill: reader.millis(&key("waitTimeBeforeKill")).unwrap_or(15_000),
            delay_before_next_starvation_check: reader
                .long(&key("waitTimeBeforeNextStarvationCheck"))
                .map_or(10_000, |ms| ms.max(0) as Millis),
        })
    }

    pub fn takes_ams_in(&self, path: &str) -> bool {
        self.takes_ams_in.get(path).copied().unwrap_or(self.takes_ams)
    }
}

impl SchedulerSettings {
    /// The time between the rounds of Capacity's monitor. One call runs all its policies, so preemption sets the pace.
    pub fn monitor_interval(&self) -> Option<Millis> {
        let Self::Capacity(capacity) = self else { return None };
        let managing = capacity.monitors.iter().find_map(|policy| match *policy {
            MonitorPolicy::QueueManagement { interval } => Some(interval),
            MonitorPolicy::Preemption | MonitorPolicy::QueueDeletion { .. } => None,
        });
        capacity.preemption.as_ref().map(|preemption| preemption.interval).or(managing)
    }

    /// The time between the looks for idle queues that were made on demand, if anything looks for them.
    pub fn queue_check_interval(&self) -> Option<Millis> {
        match self {
            Self::Fifo => None,
            Self::Capacity(capacity) => capacity.queue_expiration(),
            Self::Fair(_) => Some(10_000),
        }
    }

    /// How long it can take, while nothing else changes, for preemption to kill a container.
    pub fn preemption_delay(&self) -> Millis {
        match self {
            Self::Fair(fair) => fair.preemption.as_ref().map_or(0, |preemption| {
                let all_timeouts =
                    fair.queues.iter().map(|queue| queue.preemption_timeouts).chain([fair.default_preemption_timeouts]);
                let timeout = all_timeouts.filter_map(|timeouts| timeouts.longest()).max().unwrap_or(0);
                let parts = [
                    timeout,
                    preemption.wait_time_before_kill,
                    preemption.delay_before_next_starvation_check,
                    preemption.wait_time_before_kill,
                    fair.update_interval,
                ];
                parts.into_iter().fold(0, Millis::saturating_add)
            }),
            Self::Capacity(capacity) => capacity.preemption.as_ref().map_or(0, |it| {
                let parts = [
                    it.for_priority_after.unwrap_or(0),
                    it.max_wait_before_kill,
                    it.max_wait_before_kill,
                    it.interval,
                    it.interval,
                ];
                parts.into_iter().fold(0, Millis::saturating_add)
            }),
            Self::Fifo => 0,
        }
    }
}

fn warn_of_idle_keys(reader: &mut Reader, prefixes: &[String], cause: SiteProblem) {
    for key in prefixes.iter().flat_map(|prefix| reader.keys_under(prefix)).collect::<Vec<_>>() {
        reader.text(key);
        reader.warn(key, cause.clone());
    }
}
